"""Gives primitives tangents, and splits their vertices where those differ."""

from dataclasses import dataclass, field

import numpy as np

from nexttan._base._checks import Indices
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._mesh_arrays import TangentMethod
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan.io._limits import DECODED_BYTES
from nexttan.io.scenes._scene_file import TangentHolder, WrittenTangents
from nexttan.io.scenes.gltf._accessors import INDEX_COMPONENTS, element_size
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._materials import tangent_uv_sets
from nexttan.io.scenes.gltf._moved_looks import about_moved_looks
from nexttan.io.scenes.gltf._primitives import TRIANGLES, Primitive
from nexttan.io.scenes.gltf._split_extensions import (
    about_others,
    carry_outline,
    drop_restatements,
    forget_restatements,
)
from nexttan.io.scenes.gltf._vertex_frames import VertexFrames, compute_frames

#: What the budget counts in a morph target: deltas for a vertex, and an index for a corner.
_TARGET_VERTEX_BYTES, _TARGET_CORNER_BYTES = 24, 4


@dataclass
class _Group:
    """Primitives that share all their vertex data, and still will. They are listed by indices."""

    first: Primitive
    uv_name: str
    method: TangentMethod
    members: dict[tuple[str, int], list[Primitive]] = field(default_factory=dict)

    @property
    def primitives(self) -> list[Primitive]:
        return [primitive for twins in self.members.values() for primitive in twins]

    @property
    def triangle_count(self) -> int:
        return sum(twins[0].triangle_count for twins in self.members.values())


def tangent_holder(geometry: Geometry, primitive: Primitive) -> TangentHolder:
    sets = tangent_uv_sets(primitive.document.root, primitive.entry)
    obstacle, uv_name = primitive.why_no_triangles, _uv_name(sets)
    if not obstacle and uv_name not in primitive.attributes:
        obstacle = "no UVs" if uv_name == "TEXCOORD_0" else f"no {uv_name}, which its material uses"
    # Viewers must ignore tangents that come without normals.
    occupant = "already has tangents" * (primitive.attributes.keys() >= {"TANGENT", "NORMAL"})
    return TangentHolder(geometry, primitive.triangle_count, bool(sets), obstacle, occupant)


def write_tangents(
    editor: Editor,
    primitives: dict[Geometry, Primitive],
    rules: dict[Geometry, TangentRule],
    remade: set[tuple[str, str]],
    progress: Progress | None,
) -> tuple[list[Note], dict[Geometry, WrittenTangents]]:
    """`remade` has the material's path and the slot of each new map. Progress is in triangles."""
    notes: list[Note] = []
    geometries = {primitive: geometry for geometry, primitive in primitives.items()}
    groups = _plan(primitives, rules, notes)
    written: dict[Primitive, WrittenTangents] = {}
    done, total = 0, sum(group.triangle_count for group in groups)
    for group in groups:
        written |= _add_to_group(editor, group, geometries[group.first].name, remade, notes)
        done += group.triangle_count
        if progress is not None:
            progress(done, total)
    if groups and any(note.code == "extension-dropped" for note in notes):
        forget_restatements(groups[0].first.document.root)
    return notes, {geometries[primitive]: counts for primitive, counts in written.items()}


def _uv_name(sets: list[int]) -> str:
    return f"TEXCOORD_{sets[0] if sets else 0}"


def _plan(
    primitives: dict[Geometry, Primitive], rules: dict[Geometry, TangentRule], notes: list[Note]
) -> list[_Group]:
    """The work, paid for before any of it starts."""
    groups: dict[object, _Group] = {}
    for geometry, primitive in primitives.items():
        sets = tangent_uv_sets(primitive.document.root, primitive.entry)
        name, uv_name, method = quoted(geometry.name), _uv_name(sets), rules[geometry].method
        if len(sets) > 1:
            text = f"the materials of {name} use UV sets {sets}; tangents follow {uv_name}"
            notes.append(Note("several-uv-sets", text))
        tables = (primitive.attributes, *primitive.targets)
        stored = (frozenset((k, a.path) for k, a in table.items()) for table in tables)
        triangles = primitive.indices.path if primitive.indices else "", primitive.mode
        group = groups.setdefault((uv_name, method, *stored), _Group(primitive, uv_name, method))
        group.members.setdefault(triangles, []).append(primitive)
    for group in groups.values():
        corner_bytes = DECODED_BYTES + _TARGET_CORNER_BYTES * len(group.first.targets)
        size = 3 * group.triangle_count * corner_bytes
        size += group.first.vertex_count * _vertex_bytes(group.first)
        group.first.document.spend(size, group.first.entry.path)
    return list(groups.values())


def _vertex_bytes(primitive: Primitive) -> int:
    tables = (primitive.attributes, *primitive.targets)
    stored = sum(element_size(accessor) for table in tables for accessor in table.values())
    return stored + DECODED_BYTES + _TARGET_VERTEX_BYTES * len(primitive.targets)


def _add_to_group(
    editor: Editor, group: _Group, label: str, remade: set[tuple[str, str]], notes: list[Note]
) -> dict[Primitive, WrittenTangents]:
    first = group.first
    triangle_lists = [twins[0].corners() for twins in group.members.values()]
    frames = compute_frames(first, triangle_lists, group.uv_name, group.method)
    added = len(frames.source) - first.vertex_count
    first.document.spend(added * _vertex_bytes(first), f"the split of {first.entry.path}")
    ends = np.cumsum([len(corners) for corners in triangle_lists]).tolist()
    spans = list(map(slice, [0, *ends], ends))
    for twins, span in zip(group.members.values(), spans, strict=True):
        tangents, corners = frames.attributes[None, "TANGENT"], frames.corners[span]
        notes += about_moved_looks(twins, tangents, corners, group.uv_name, group.method, remade)
        for twin in twins if added else ():
            notes += drop_restatements(editor, twin.mesh) + about_others(twin)
            carry_outline(editor, twin, corners, frames.source)
    if added:
        _carry_attributes(editor, group, frames)
    for (target, name), values in frames.attributes.items():
        sparse = target is not None and _is_sparse(first.targets[target])
        editor.assign(editor.floats(values, sparse=sparse), _places(group, target, name))
    if frames.mirrored_targets:
        text = (
            f"{quoted(label)} has UVs mirrored by {frames.mirrored_targets} of "
            "its morph targets, but glTF cannot morph a tangent's sign"
        )
        notes.append(Note("morph-mirrors-uvs", text))

    reports = {}
    counted = np.zeros(len(frames.source), bool)
    counted[: first.vertex_count] = True
    for twins, before, span in zip(group.members.values(), triangle_lists, spans, strict=True):
        after = frames.corners[span]
        if added and (twins[0].indices is None or not np.array_equal(before, after)):
            _set_indices(editor, twins, after, len(frames.source))
        new = np.unique(after[~counted[after]])
        counted[new] = True
        for twin in twins:
            reports[twin] = WrittenTangents(
                replaced="TANGENT" in twin.attributes,
                vertices_added=len(new) if twin is twins[0] else 0,
                corners_repaired=int(np.count_nonzero(frames.repaired[span])),
            )
    return reports


def _carry_attributes(editor: Editor, group: _Group, frames: VertexFrames) -> None:
    """Extend all that is not being replaced to the new vertices. Shared accessors stay shared."""
    uses: dict[str, tuple[Entry, list[tuple[Json, str]]]] = {}
    for target, table in [(None, group.first.attributes), *enumerate(group.first.targets)]:
        for name, accessor in table.items():
            if (target, name) not in frames.attributes:
                places = uses.setdefault(accessor.path, (accessor, []))[1]
                places += _places(group, target, name)
    for accessor, places in uses.values():
        editor.assign(editor.gathered(accessor, frames.source), places)


def _set_indices(editor: Editor, twins: list[Primitive], corners: Indices, count: int) -> None:
    old = twins[0].indices
    width = INDEX_COMPONENTS[1] if old is None else old.integer("componentType")
    accessor = editor.indices(corners, count, at_least=width)
    if old is not None and ("min" in old or "max" in old):
        accessor |= {"min": [int(corners.min())], "max": [int(corners.max())]}
    editor.assign(accessor, [(twin.entry.data, "indices") for twin in twins])
    for twin in twins:
        if twin.mode != TRIANGLES:  # a strip or a fan cannot give one corner another vertex
            twin.entry.data["mode"] = TRIANGLES


def _places(group: _Group, target: int | None, name: str) -> list[tuple[Json, str]]:
    entries = [primitive.entry.data for primitive in group.primitives]
    return [(e["attributes"] if target is None else e["targets"][target], name) for e in entries]


def _is_sparse(target: dict[str, Entry]) -> bool:
    return all("bufferView" not in accessor for accessor in target.values())
