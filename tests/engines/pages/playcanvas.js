import * as pc from "./packages/playcanvas/build/playcanvas.mjs";
import { captured, show } from "./capture.js";

export async function start(canvas) {
  show("litArgs_worldNormal", "gl_FragColor", "litArgs_worldNormal");
  const app = new pc.Application(canvas, { graphicsDeviceOptions: { antialias: false } });
  const camera = new pc.Entity();
  camera.addComponent("camera", { projection: pc.PROJECTION_ORTHOGRAPHIC });
  app.root.addChild(camera);

  return async ({ file, eye, reach }) => {
    const asset = await new Promise((resolve, reject) => {
      app.assets.loadFromUrl(file, "container", (error, found) =>
        error ? reject(error) : resolve(found),
      );
    });
    const model = asset.resource.instantiateRenderEntity();
    app.root.addChild(model);
    camera.camera.orthoHeight = reach;
    camera.setPosition(...eye);
    camera.lookAt(0, 0, 0);
    app.render();
    const normals = captured(canvas, () => app.render());
    model.destroy();
    return [normals];
  };
}
