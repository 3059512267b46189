"""Parts as a new glTF or GLB file."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nexttan._base._checks import Doubles, Floats, finite, reals
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._vectors import unit_rows
from nexttan._geometry._gpu_mesh import indexed
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._transform import Transform
from nexttan.io._files import PathLike, blaming, folder_of
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._scene import Part
from nexttan.io.scenes._delivery import SideFiles
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._save import save, wants_glb
from nexttan.io.scenes.gltf._write_materials import MaterialWriter


def write_parts(
    path: PathLike,
    parts: Iterable[Part],
    *,
    add_tangents: bool = True,
    limits: ReadLimits = DEFAULT_LIMITS,
) -> list[Note]:
    """Write the parts, and give notes on what could not be carried.

    Each is a node, but those with one name, owner and matrix share theirs: an importer that
    recomputes tangents then finds them on the whole object, as the baker did.

    A normal-mapped mesh without tangents gets them, so that no viewer has to guess, unless
    `add_tangents` is off because its map is in the derivative basis.
    """
    wants_glb(path)
    root = Entry({"asset": {"version": "2.0", "generator": "nexttan"}, "scene": 0, "scenes": [{}]})
    document = Document(root, folder_of(path))
    editor = Editor(document)
    materials = MaterialWriter(root, editor, limits)
    meshes: dict[tuple[tuple[Mesh, int | None], ...], int] = {}
    for members in _by_node(parts):
        name = members[0].name
        with blaming(f"{path}: part {quoted(name)}"):
            drawn = {}
            for part in members:
                node, mesh = _node(part)  # the node is alike for all members
                if mesh.face_count:
                    index = materials.write(part.material, mesh) if part.material else None
                    drawn[mesh, index] = part
            if key := tuple(drawn):
                if key not in meshes:
                    primitives = [
                        _primitive(editor, _drawable(mesh, part, add_tangents), material)
                        for (mesh, material), part in drawn.items()
                    ]
                    meshes[key] = root.append("meshes", {"name": name, "primitives": primitives})
                node["mesh"] = meshes[key]
        root.item("scenes", 0).append("nodes", root.append("nodes", node))
    editor.finish()
    return materials.notes + save(document, SideFiles(path))


def _by_node(parts: Iterable[Part]) -> Iterable[list[Part]]:
    nodes: dict[object, list[Part]] = {}
    for place, part in enumerate(parts):
        key = place if part.owner is None else (part.name, part.owner, part.matrix.tobytes())
        nodes.setdefault(key, []).append(part)
    return nodes.values()


def _node(part: Part) -> tuple[Json, Mesh]:
    """A node and its mesh, which takes a shear that the node cannot hold.

    The translation stays in the node, since far from the origin float32 would lose the shape.
    """
    matrix = finite("matrix", reals("matrix", part.matrix, np.float64))
    if matrix.shape != (4, 4):
        raise InputError(f"matrix has shape {matrix.shape}, but must be (4, 4)")
    mesh = part.mesh
    if not _fits_a_node(matrix):
        linear, shift = matrix.copy(), np.eye(4)
        linear[:3, 3], shift[:3, 3] = 0, matrix[:3, 3]
        mesh, matrix = Transform(linear).mesh(mesh), shift
    if np.array_equal(matrix, np.eye(4)):
        return {"name": part.name}, mesh
    return {"name": part.name, "matrix": matrix.T.reshape(-1).tolist()}, mesh


def _fits_a_node(matrix: Doubles) -> bool:
    """Whether it is a translation, a rotation and a scale, as glTF demands."""
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    if not lengths.all() or matrix[3].tolist() != [0, 0, 0, 1]:
        return False
    axes = matrix[:3, :3] / lengths
    return bool(np.abs(axes.T @ axes - np.eye(3)).max() < 1e-6)


def _drawable(mesh: Mesh, part: Part, add_tangents: bool) -> Mesh:
    """Triangles with attributes per vertex, and with the normals that tangents need."""
    mesh = checked_mesh(mesh)
    normal_mapped = part.material is not None and part.material.normal_texture is not None
    if add_tangents and normal_mapped and mesh.uvs is not None and mesh.tangents is None:
        return mesh.with_tangents()
    if mesh.tangents is not None:
        mesh = replace(mesh, tangents=_unit_tangents(mesh.tangents))
    elif mesh.normals is None:
        return indexed(mesh)
    return indexed(with_unit_normals(mesh))


def _unit_tangents(tangents: Floats) -> Floats:
    usable = np.isfinite(tangents).all(axis=1) & np.any(tangents[:, :3], axis=1)
    if not usable.all():
        first = int(np.argmin(usable))
        raise InputError(
            f"tangents[{first}] is {tangents[first].tolist()}, which has no direction; "
            "mesh.with_tangents() or --overwrite computes new ones"
        )
    signs = np.where(tangents[:, 3:] < 0, np.float32(-1), np.float32(1))
    return np.hstack([unit_rows(tangents[:, :3]), signs])


def _primitive(editor: Editor, mesh: Mesh, material: int | None) -> Json:
    bounds = {
        "min": mesh.positions.min(axis=0).tolist(),
        "max": mesh.positions.max(axis=0).tolist(),
    }
    accessors = {"POSITION": editor.floats(mesh.positions) | bounds}
    if mesh.normals is not None:
        accessors["NORMAL"] = editor.floats(mesh.normals)
    if mesh.tangents is not None:
        accessors["TANGENT"] = editor.floats(mesh.vertex_tangents())
    if mesh.uvs is not None:
        uvs = mesh.uvs.copy()
        if mesh.uv_origin == "bottom-left":  # tangents follow the image, and so stay as they are
            uvs[:, 1] = 1 - uvs[:, 1]
        accessors["TEXCOORD_0"] = editor.floats(uvs)
    if mesh.colors is not None:
        accessors["COLOR_0"] = editor.floats(np.nan_to_num(mesh.colors, nan=1).clip(0, 1))

    primitive: Json = {"attributes": {}}
    for name, accessor in accessors.items():
        editor.assign(accessor, [(primitive["attributes"], name)])
    editor.assign(editor.indices(mesh.indices, mesh.vertex_count), [(primitive, "indices")])
    return primitive if material is None else primitive | {"material": material}
