// Filament's shaders come compiled, so its normals are read from how it lights a white material.
// Under a sky that is brighter by n.x in red, n.y in green and n.z in blue, the ratio to an even
// sky is 1 + n / 2.
import { captured, script } from "./capture.js";

const EVEN = [1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0];
const GRADED = [1, 1, 1, 0, 0.5, 0, 0, 0, 0.5, 0.5, 0, 0]; // the harmonics 1, y, z and x

export async function start(canvas) {
  await script("packages/filament/filament.js");
  await new Promise((ready) => Filament.init([], ready));
  const engine = Filament.Engine.create(canvas);
  const [renderer, chain, view] = [
    engine.createRenderer(),
    engine.createSwapChain(),
    engine.createView(),
  ];
  const camera = engine.createCamera(Filament.EntityManager.get().create());
  view.setCamera(camera);
  view.setViewport([0, 0, canvas.width, canvas.height]);
  view.setPostProcessingEnabled(false);
  const loader = engine.createAssetLoader();
  const skies = [EVEN, GRADED].map((harmonics) =>
    Filament.IndirectLight.Builder().irradianceSh(2, new Float32Array(harmonics)).build(engine),
  );

  return async ({ file, eye, reach }) => {
    const asset = loader.createAsset(new Uint8Array(await (await fetch(file)).arrayBuffer()));
    await new Promise((done) => asset.loadResources(done));
    const scene = engine.createScene();
    scene.addEntities(asset.getEntities());
    view.setScene(scene);
    camera.setProjection(Filament.Camera$Projection.ORTHO, -reach, reach, -reach, reach, 0.1, 100);
    camera.lookAt(eye, [0, 0, 0], [0, 1, 0]);
    const images = [];
    for (const sky of skies) {
      scene.setIndirectLight(sky);
      let image;
      do {
        await new Promise((later) => setTimeout(later, 10)); // it skips frames that come too soon
        image = captured(canvas, () => renderer.render(chain, view));
      } while (!image.some(Boolean));
      images.push(image);
    }
    const [even, graded] = images;
    return [graded.map((value, k) => (k % 4 === 3 ? value : 2 * (value / (even[k] || 1) - 1)))];
  };
}
