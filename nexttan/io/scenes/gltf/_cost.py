"""A bound on what any command spends on a file, so that advice on max_bytes holds to the end."""

from pathlib import Path

from nexttan.io._limits import DECODED_BYTES, PART_BYTES
from nexttan.io.scenes.gltf import _uris
from nexttan.io.scenes.gltf._json import Entry

#: No element of an accessor is larger.
_ELEMENT_BYTES = 64


def most_bytes(root: Entry, folder: Path) -> int:
    """Nothing is decoded. It allows for every corner becoming a vertex."""
    stores = root.items("buffers") + root.items("bufferViews")
    stored = sum(each.integer("byteLength", 0) for each in stores)
    decoded = sum(_ELEMENT_BYTES * each.integer("count") for each in root.items("accessors"))
    meshes = [mesh.items("primitives") for mesh in root.items("meshes")]
    geometry = sum(_geometry_bytes(root, primitive) for mesh in meshes for primitive in mesh)
    uses = [sum(1 + _variant_count(primitive) for primitive in mesh) for mesh in meshes]
    parts = sum(uses)
    for node in root.items("nodes"):
        if "mesh" in node:
            instances = _count(root, node.extension("EXT_mesh_gpu_instancing").child("attributes"))
            parts += uses[node.index("mesh", root, "meshes")] * max(instances, 1)
    return 2 * (stored + decoded + PART_BYTES * parts) + geometry + _linked_bytes(root, folder)


def _linked_bytes(root: Entry, folder: Path) -> int:
    uris = (image.text("uri", "") for image in root.items("images"))
    paths = (_uris.local_path(uri, folder) for uri in uris if _uris.names_a_file(uri, folder))
    return sum(path.stat().st_size for path in paths if path)


def _geometry_bytes(root: Entry, primitive: Entry) -> int:
    tables = [primitive.child("attributes"), *primitive.items("targets")]
    vertices = corners = _count(root, tables[0])
    if "indices" in primitive:
        corners = primitive.follow("indices", root, "accessors").integer("count")
    if primitive.integer("mode", 4) > 4:  # a strip or a fan
        corners *= 3
    row = DECODED_BYTES * (2 + len(tables)) + 16 * sum(len(table.data) for table in tables)
    return (vertices + corners) * row


def _variant_count(primitive: Entry) -> int:
    return len(primitive.extension("KHR_materials_variants").array("mappings"))


def _count(root: Entry, table: Entry) -> int:
    return max((table.follow(k, root, "accessors").integer("count") for k in table.data), default=0)
