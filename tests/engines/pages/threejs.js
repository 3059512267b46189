import * as THREE from "three";
import { GLTFLoader } from "./packages/three/examples/jsm/loaders/GLTFLoader.js";
import { captured, show } from "./capture.js";

export async function start(canvas) {
  const position = "(inverse(viewMatrix) * vec4(-vViewPosition, 1.0)).xyz";
  const normal = "inverse(mat3(viewMatrix)) * normal";
  show("SHOWS_POSITION", "gl_FragColor", `SHOWS_POSITION == 1 ? ${position} : ${normal}`);
  const renderer = new THREE.WebGLRenderer({ canvas });

  return async ({ file, eye, reach }) => {
    const { scene } = await new GLTFLoader().loadAsync(file);
    const camera = new THREE.OrthographicCamera(-reach, reach, reach, -reach, 0.01, 100);
    camera.position.set(...eye);
    camera.lookAt(0, 0, 0);
    return [0, 1].map((SHOWS_POSITION) => {
      scene.traverse(({ material }) => {
        if (!material) return;
        material.defines = { ...material.defines, SHOWS_POSITION };
        material.needsUpdate = true;
      });
      return captured(canvas, () => renderer.render(scene, camera));
    });
  };
}
