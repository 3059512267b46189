"""glTF 2.0 and GLB, read and edited as the JSON document itself so that nothing in it is lost."""

from nexttan.io.scenes.gltf._read_scene import read_parts as read_parts
from nexttan.io.scenes.gltf._write_scene import write_parts as write_parts

SUFFIXES = (".gltf", ".glb")
