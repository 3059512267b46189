"""A file's default scene as parts."""

from collections import Counter

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._limits import MAX_BYTES
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import normals as compute_normals
from nexttan.io._budget import DECODED_BYTES, PART_BYTES
from nexttan.io._files import PathLike
from nexttan.io._scene import Material, Part
from nexttan.io.scenes.gltf._accessors import ALL, read_floats
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._load import opened
from nexttan.io.scenes.gltf._materials import MaterialReader
from nexttan.io.scenes.gltf._nodes import instance_count, instance_matrices, placed_nodes
from nexttan.io.scenes.gltf._packed_uvs import UvUnpacker
from nexttan.io.scenes.gltf._primitives import Primitive, used_vertices


def read_parts(
    path: PathLike, *, max_bytes: int = MAX_BYTES, allow_outside: bool = False
) -> list[Part]:
    """One part for each triangle primitive of each node. Instances share their `Mesh`."""
    with opened(path, max_bytes, allow_outside) as document:
        placements = _placements(document.root)
        borrowers = _borrowers(document)
        primitives = _affordable_primitives(document, placements, borrowers)
        materials, unpacker = MaterialReader(document), UvUnpacker(document.root)
        surfaces = {
            mesh: [_surface(p, materials, unpacker, p.entry.path in borrowers) for p in members]
            for mesh, members in primitives.items()
        }
        return [
            Part(_name(node, mesh), surface, matrix.copy(), material)
            for node, mesh, world in placements
            if surfaces[mesh.path]
            for matrix in instance_matrices(document, node, world)
            for surface, material in surfaces[mesh.path]
        ]


def _placements(root: Entry) -> list[tuple[Entry, Entry, Doubles]]:
    """(node, mesh, world matrix). A file without nodes shows each mesh at the origin."""
    if not root.array("nodes"):
        return [(Entry({}), mesh, np.eye(4)) for mesh in root.items("meshes")]
    return [
        (node, node.follow("mesh", root, "meshes"), world)
        for node, world in placed_nodes(root)
        if "mesh" in node
    ]


def _borrowers(document: Document) -> set[str]:
    """The primitives that index into shared positions. Each is given only the vertices it uses."""
    positions = {
        entry.path: entry.child("attributes").integer("POSITION")
        for entry in document.primitives()
        if "indices" in entry and "POSITION" in entry.child("attributes")
    }
    users = Counter(positions.values())
    return {path for path, accessor in positions.items() if users[accessor] > 1}


def _affordable_primitives(
    document: Document, placements: list[tuple[Entry, Entry, Doubles]], borrowers: set[str]
) -> dict[str, list[Primitive]]:
    """The triangle primitives of each mesh, once the budget has paid for every instance."""
    primitives: dict[str, list[Primitive]] = {}
    sizes = {}
    for node, mesh, _ in placements:
        if mesh.path not in primitives:
            members = [Primitive(document, entry) for entry in mesh.items("primitives")]
            primitives[mesh.path] = [p for p in members if not p.why_no_triangles]
            sizes[mesh.path] = sum(
                _part_bytes(p, p.entry.path in borrowers) for p in primitives[mesh.path]
            )
        size = sizes[mesh.path] * instance_count(document.root, node)
        document.spend(size, node.path or mesh.path)
    return primitives


def _part_bytes(primitive: Primitive, borrows: bool) -> int:
    vertices, corners = primitive.vertex_count, 3 * primitive.triangle_count
    if borrows and not any("sparse" in accessor for accessor in primitive.attributes.values()):
        vertices = min(vertices, corners)
    return PART_BYTES + DECODED_BYTES * (vertices + corners)


def _name(node: Entry, mesh: Entry) -> str:
    return node.text("name", "") or mesh.text("name", "") or node.path or mesh.path


def _surface(
    primitive: Primitive, materials: MaterialReader, unpacker: UvUnpacker, borrows: bool
) -> tuple[Mesh, Material | None]:
    material, uv_set = materials.read(primitive.entry)
    attributes, uv_name = primitive.attributes, f"TEXCOORD_{uv_set}"
    corners = primitive.corners()
    used, corners = used_vertices(corners, primitive.vertex_count) if borrows else (ALL, corners)
    positions = primitive.values("POSITION", which=used)
    tangents = normal_indices = None
    if "NORMAL" in attributes:
        normals = primitive.values("NORMAL", which=used)
        if "TANGENT" in attributes:
            tangents = read_floats(primitive.document, attributes["TANGENT"], 4, used)[corners]
    else:  # the specification asks for flat normals, and that stored tangents be ignored
        normals = compute_normals(positions, corners, per="face")
        normal_indices = np.arange(len(corners), dtype=np.uint32) // 3
    mesh = Mesh(
        positions,
        corners,
        uvs=primitive.values(uv_name, which=used) if uv_name in attributes else None,
        normals=normals,
        normal_indices=normal_indices,
        tangents=tangents,
        uv_origin="top-left",
    )
    if material and uv_name in attributes:
        return unpacker.unpack(mesh, material, attributes[uv_name])
    return mesh, material
