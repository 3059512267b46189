"""glTF 2.0 and GLB, read and edited as the JSON document itself so that nothing in it is lost."""

from nexttan.io.scenes.gltf._file import SPACE, GltfFile
from nexttan.io.scenes.gltf._write_scene import write_parts

__all__ = ["SPACE", "SUFFIXES", "GltfFile", "write_parts"]

SUFFIXES = (".gltf", ".glb")
