"""Gives primitives new normals, and splits their vertices where those differ."""

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._notes import Note
from nexttan._base._vectors import unit_rows
from nexttan._geometry._split import split_vertices
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._primitives import Primitive
from nexttan.io.scenes.gltf._vertex_groups import VertexGroup, vertex_key


def write_normals(editor: Editor, normals: dict[Primitive, Floats]) -> list[Note]:
    """They are per corner. Primitives that share all their vertex data still will."""
    groups: dict[object, VertexGroup] = {}
    for primitive, own in normals.items():
        group = groups.setdefault(vertex_key(primitive), VertexGroup(primitive))
        group.add(primitive, hash(own.tobytes()))
    return [note for group in groups.values() for note in _write(editor, group, normals)]


def _write(editor: Editor, group: VertexGroup, normals: dict[Primitive, Floats]) -> list[Note]:
    first, before = group.first, group.triangle_lists()
    values = np.concatenate([normals[twins[0]] for twins in group.members.values()])
    split = split_vertices(np.concatenate(before), values, vertex_count=first.vertex_count)
    unused = np.ones(len(split.source), bool)
    unused[split.indices] = False
    kept = unit_rows(first.values("NORMAL")[split.source[unused]])
    split.values[unused] = np.where(np.any(kept, axis=1, keepdims=True), kept, (0, 0, 1))
    new = {(None, "NORMAL"): split.values}
    return group.store(editor, before, split.indices, split.source, new)
