import { captured, show } from "./capture.js";

const DIST = "./packages/@khronosgroup/gltf-viewer/dist";

export async function start(canvas) {
  const { GltfView, ResourceLoader } = await import(`${DIST}/gltf-viewer.module.js`);
  show("getNormalInfo", "g_finalColor", "n");
  const view = new GltfView(canvas.getContext("webgl2", { antialias: false }));
  const loader = new ResourceLoader(view, `${DIST}/libs/`);

  return async ({ file, eye, reach }) => {
    const state = view.createState();
    view.renderer.applyEnvironmentMap = (_, slot) => slot; // there is none
    state.gltf = await loader.loadGltf(file);
    Object.assign(state.renderingParameters, { useIBL: false, renderEnvironmentMap: false });
    const [x, y, z] = eye;
    state.userCamera.setRotation(Math.atan2(x, z), -Math.atan2(y, Math.hypot(x, z)));
    state.userCamera.setPosition(eye);
    const projection = [1 / reach, 0, 0, 0, 0, 1 / reach, 0, 0, 0, 0, -0.01, 0, 0, 0, 0, 1];
    state.userCamera.getProjectionMatrix = () => new Float32Array(projection);
    return [captured(canvas, () => view.renderFrame(state, canvas.width, canvas.height))];
  };
}
