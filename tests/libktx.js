// Loads a KTX2 file in Khronos's libktx, and prints what it would upload to WebGL.
const fs = require("fs");
const path = require("path");

const folder = process.env.NODE_PATH.split(path.delimiter)
  .map((root) => path.join(root, "@khronosgroup/gltf-viewer/dist/libs"))
  .find(fs.existsSync);
const loaded = { exports: {} }; // the package is a module of the other kind, so `require` fails
new Function("module", "exports", "require", "__dirname", fs.readFileSync(`${folder}/libktx.js`))(
  loaded, loaded.exports, require, folder,
);

const levels = [];
function keep(level, width, height, heap, start, size) {
  const data = Buffer.from(heap.buffer, start, size).toString("base64");
  levels[level] = { width, height, data };
}
const calls = {
  compressedTexImage2D: (_, level, format, width, height, border, heap, start, size) =>
    keep(level, width, height, heap, start, size),
  texImage2D: (_, level, internal, width, height, border, format, type, heap, start) => {
    const bytes = heap.BYTES_PER_ELEMENT;
    keep(level, width, height, heap, start * bytes, 4 * width * height * bytes);
  },
  currentPixelUnpackBufferBinding: 0,
  getError: () => 0,
  getParameter: (name) => (name === 0x0cf5 ? 4 : "WebGL 2.0"),
  getSupportedExtensions: () => [],
  createTexture: () => ({}),
};
const gl = new Proxy(calls, { get: (known, name) => known[name] ?? (() => null) });

loaded.exports({ wasmBinary: fs.readFileSync(`${folder}/libktx.wasm`) }).then((ktx) => {
  ktx.GL.makeContextCurrent(ktx.GL.registerContext(gl, { majorVersion: 2 }));
  const texture = new ktx.ktxTexture(fs.readFileSync(process.argv[2]));
  texture.glUpload();
  console.log(JSON.stringify({ format: texture.vkFormat, levels }));
});
