import { captured, script, show } from "./capture.js";

export async function start(canvas) {
  await script("packages/babylonjs/babylon.js");
  await script("packages/babylonjs-loaders/babylonjs.loaders.min.js");
  // Its scene is left-handed by default, and the loader negates x.
  show("vec3 geometricNormalW", "glFragColor", "normalW * vec3(-1.0, 1.0, 1.0)");
  const engine = new BABYLON.Engine(canvas, false);
  engine.setSize(canvas.width, canvas.height);

  return async ({ file, eye: [x, y, z], reach }) => {
    const scene = new BABYLON.Scene(engine);
    const camera = new BABYLON.FreeCamera("", new BABYLON.Vector3(-x, y, z), scene);
    camera.setTarget(BABYLON.Vector3.Zero());
    camera.mode = BABYLON.Camera.ORTHOGRAPHIC_CAMERA;
    camera.orthoLeft = camera.orthoBottom = -reach;
    camera.orthoRight = camera.orthoTop = reach;
    await BABYLON.AppendSceneAsync(file, scene);
    await scene.whenReadyAsync();
    const normals = captured(canvas, () => scene.render());
    scene.dispose();
    return [normals];
  };
}
