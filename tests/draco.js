// Compresses a GLB with Draco, as glTF Transform does. Only remaking tests/data/compressed/ needs
// it, with the npm packages @gltf-transform/core, @gltf-transform/extensions and draco3dgltf.
const { NodeIO } = require("@gltf-transform/core");
const { ALL_EXTENSIONS, KHRDracoMeshCompression } = require("@gltf-transform/extensions");

require("draco3dgltf").createEncoderModule().then(async (encoder) => {
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
  io.registerDependencies({ "draco3d.encoder": encoder });
  const document = await io.read(process.argv[2]);
  document.createExtension(KHRDracoMeshCompression).setRequired(true);
  await io.write(process.argv[3], document);
});
