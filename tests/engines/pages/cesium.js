import { captured, script, show } from "./capture.js";

export async function start(canvas) {
  window.CESIUM_BASE_URL = "packages/cesium/Build/Cesium/";
  await script(`${CESIUM_BASE_URL}Cesium.js`);
  const { Cartesian3, Color, Model, OrthographicFrustum, Scene } = Cesium;
  const toWorld = "czm_inverseViewRotation"; // it sets this uniform in any shader that has it
  show("void materialStage(", "out_FragColor", `${toWorld} * material.normalEC`, (source) =>
    source.replace("void materialStage(", `uniform mat3 ${toWorld};\n$&`),
  );
  const scene = new Scene({ canvas, msaaSamples: 1, orderIndependentTranslucency: false });
  scene.backgroundColor = Color.TRANSPARENT;
  scene.logarithmicDepthBuffer = false;
  const render = () => {
    scene.initializeFrame();
    scene.render();
  };

  return async ({ file, eye, reach }) => {
    const model = await Model.fromGltfAsync({
      url: file,
      upAxis: Cesium.Axis.Z, // with this forward axis, the file's axes are kept
      forwardAxis: Cesium.Axis.X,
      incrementallyLoadTextures: false,
      environmentMapOptions: { enabled: false },
    });
    scene.primitives.add(model);
    const { camera } = scene;
    camera.position = Cartesian3.fromArray(eye);
    Cartesian3.normalize(Cartesian3.fromArray(eye.map((x) => -x)), camera.direction);
    Cartesian3.cross(camera.direction, Cartesian3.UNIT_Y, camera.right);
    Cartesian3.normalize(camera.right, camera.right);
    Cartesian3.cross(camera.right, camera.direction, camera.up);
    camera.frustum = new OrthographicFrustum({ width: 2 * reach, aspectRatio: 1, near: 1, far: 99 });
    while (!model.ready) {
      await new Promise((later) => setTimeout(later, 10));
      render();
    }
    render();
    const normals = captured(canvas, render);
    scene.primitives.remove(model);
    return [normals];
  };
}
