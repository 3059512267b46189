"""What a vertex split does to the extensions that count vertices."""

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Indices
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan.io.scenes.gltf._accessors import read_indices
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._primitives import Primitive
from nexttan.io.scenes.gltf._references import accessor_references

_OUTLINE = "CESIUM_primitive_outline"

#: These hold, since triangles keep their order, vertices their numbers and copies their attributes.
_UNHARMED = {
    "KHR_materials_variants",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "EXT_mesh_primitive_edge_visibility",
    "EXT_structural_metadata",
}
#: These state a mesh's indices a second time, and a mesh looks the same without them.
_RESTATEMENTS = ("EXT_mesh_manifold", "EXT_mesh_primitive_restart")


def carry_outline(editor: Editor, primitive: Primitive, corners: Indices, source: Indices) -> None:
    """An outline is drawn only between two vertices of one triangle, so each copy is listed."""
    if _OUTLINE not in primitive.entry.child("extensions"):
        return
    document, outline = primitive.document, primitive.entry.extension(_OUTLINE)
    if "indices" not in outline:
        return
    accessor = outline.follow("indices", document.root, "accessors")
    if (count := accessor.integer("count")) % 2:
        raise InputError(f"{outline.path} has {count} indices, but must have two for each edge")
    document.spend(16 * count, outline.path)
    lines = read_indices(document, accessor, primitive.vertex_count).reshape(-1, 2)
    edges = corners.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    edges = edges[np.isin(_edge_keys(source[edges]), _edge_keys(lines))]
    edges = edges[np.unique(_edge_keys(edges), return_index=True)[1]]
    if len(copies := edges[~np.isin(_edge_keys(edges), _edge_keys(lines))]):
        is_gone = np.isin(_edge_keys(lines), _edge_keys(source[copies]))
        is_gone &= ~np.isin(_edge_keys(lines), _edge_keys(edges))
        carried = np.vstack([lines[~is_gone], copies]).reshape(-1)
        editor.assign(editor.indices(carried, len(source)), [(outline.data, "indices")])


def drop_restatements(editor: Editor, mesh: Entry) -> list[Note]:
    """Remove from a mesh that is about to be split what would then contradict it."""
    notes = []
    for name in _RESTATEMENTS:
        if name in mesh.child("extensions"):
            alone = {"meshes": [{"extensions": {name: mesh.take_extension(name).data}}]}
            editor.release(list(accessor_references(alone)))
            text = (
                f"{name} is removed from {_label(mesh)}, since it does not hold for the "
                "vertices that tangents split; keep the input if you need it"
            )
            notes.append(Note("extension-dropped", text))
    return notes


def forget_restatements(root: Entry) -> None:
    """Take those that no mesh has any more off the file's lists."""
    used = {name for mesh in root.items("meshes") for name in mesh.child("extensions").data}
    root.drop_extension_names(set(_RESTATEMENTS) - used)


def about_others(primitive: Primitive) -> list[Note]:
    """On each extension that a split may have outdated."""
    owners = primitive.mesh, primitive.entry, *primitive.attributes.values()
    names = {name: None for owner in owners for name in owner.child("extensions").data}
    ids = primitive.entry.extension("EXT_mesh_features").items("featureIds")
    if all("attribute" in each or "texture" in each for each in ids):  # else the vertex number
        names.pop("EXT_mesh_features", None)
    return [
        Note(
            "extension-not-updated",
            f"vertices of {_label(primitive.mesh)} are split, and its extension {quoted(name)} "
            "is kept as it was; anything that it holds for each vertex misses the new ones",
        )
        for name in names
        if name not in _UNHARMED and name != _OUTLINE
    ]


def _edge_keys(edges: Indices) -> NDArray[np.uint64]:
    """Equal for the two directions of an edge."""
    keys: NDArray[np.uint64] = np.ascontiguousarray(np.sort(edges, axis=1)).view(np.uint64)[:, 0]
    return keys


def _label(mesh: Entry) -> str:
    return quoted(mesh.text("name", "") or mesh.path)
