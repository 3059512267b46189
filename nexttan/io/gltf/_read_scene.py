"""A file's default scene as parts."""

import numpy as np

from nexttan._checks import Doubles
from nexttan._limits import MAX_BYTES
from nexttan._mesh import Mesh
from nexttan._normals import normals as compute_normals
from nexttan.io._files import PathLike
from nexttan.io._scene import Material, Part
from nexttan.io.gltf._accessors import read_floats
from nexttan.io.gltf._document import Document
from nexttan.io.gltf._json import Entry
from nexttan.io.gltf._load import opened
from nexttan.io.gltf._materials import MaterialReader
from nexttan.io.gltf._nodes import instance_count, instance_matrices, placed_nodes
from nexttan.io.gltf._primitives import DECODED_BYTES, Primitive

#: What the budget counts for the Python objects of one part.
_PART_BYTES = 1024


def read_parts(
    path: PathLike, *, max_bytes: int = MAX_BYTES, allow_outside: bool = False
) -> list[Part]:
    """One part for each triangle primitive of each node. Instances share their `Mesh`."""
    with opened(path, max_bytes, allow_outside) as document:
        placements = _placements(document.root)
        primitives = _affordable_primitives(document, placements)
        materials = MaterialReader(document)
        surfaces = {
            mesh: [_surface(primitive, materials) for primitive in members]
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


def _affordable_primitives(
    document: Document, placements: list[tuple[Entry, Entry, Doubles]]
) -> dict[str, list[Primitive]]:
    """The triangle primitives of each mesh, once the budget has paid for every instance."""
    primitives: dict[str, list[Primitive]] = {}
    sizes = {}
    for node, mesh, _ in placements:
        if mesh.path not in primitives:
            members = [Primitive(document, entry) for entry in mesh.items("primitives")]
            primitives[mesh.path] = [p for p in members if not p.why_no_triangles]
            sizes[mesh.path] = sum(
                _PART_BYTES + DECODED_BYTES * (p.vertex_count + 3 * p.triangle_count)
                for p in primitives[mesh.path]
            )
        size = sizes[mesh.path] * instance_count(document.root, node)
        document.spend(size, node.path or mesh.path)
    return primitives


def _name(node: Entry, mesh: Entry) -> str:
    return node.text("name", "") or mesh.text("name", "") or node.path or mesh.path


def _surface(primitive: Primitive, materials: MaterialReader) -> tuple[Mesh, Material | None]:
    material, uv_set = materials.read(primitive.entry)
    attributes, uv_name = primitive.attributes, f"TEXCOORD_{uv_set}"
    positions, corners = primitive.values("POSITION"), primitive.corners()
    tangents = normal_indices = None
    if "NORMAL" in attributes:
        normals = primitive.values("NORMAL")
        if "TANGENT" in attributes:
            tangents = read_floats(primitive.document, attributes["TANGENT"], 4)[corners]
    else:  # the specification asks for flat normals, and that stored tangents be ignored
        normals = compute_normals(positions, corners, per="face")
        normal_indices = np.arange(len(corners), dtype=np.uint32) // 3
    mesh = Mesh(
        positions,
        corners,
        uvs=primitive.values(uv_name) if uv_name in attributes else None,
        normals=normals,
        normal_indices=normal_indices,
        tangents=tangents,
        uv_origin="top-left",
    )
    return mesh, material
