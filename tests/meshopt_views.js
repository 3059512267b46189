// Writes the decoded meshopt bufferViews of a GLB to stdout, with the decoder that three.js ships.
const fs = require("fs");
const { pathToFileURL } = require("url");

const glb = fs.readFileSync(process.argv[2]);
const jsonEnd = 20 + glb.readUInt32LE(12);
const decoder = require.resolve("three/examples/jsm/libs/meshopt_decoder.module.js");

import(pathToFileURL(decoder)).then(async ({ MeshoptDecoder }) => {
  await MeshoptDecoder.ready;
  for (const view of JSON.parse(glb.subarray(20, jsonEnd)).bufferViews) {
    for (const stream of Object.values(view.extensions ?? {})) {
      const { byteOffset = 0, byteLength, count, byteStride, mode, filter } = stream;
      const source = glb.subarray(jsonEnd + 8 + byteOffset).subarray(0, byteLength);
      const out = new Uint8Array(view.byteLength);
      MeshoptDecoder.decodeGltfBuffer(out, count, byteStride, source, mode, filter);
      process.stdout.write(out);
    }
  }
});
