"""Gives primitives tangents, and splits their vertices where those differ."""

from dataclasses import dataclass

import numpy as np

from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan.io._limits import DECODED_BYTES
from nexttan.io.scenes._scene_file import TangentHolder, WrittenTangents
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._json import quoted
from nexttan.io.scenes.gltf._materials import tangent_uv_sets, turned_material
from nexttan.io.scenes.gltf._moved_looks import about_moved_looks
from nexttan.io.scenes.gltf._primitives import Primitive
from nexttan.io.scenes.gltf._vertex_frames import compute_frames
from nexttan.io.scenes.gltf._vertex_groups import VertexGroup, spans_of, vertex_key

#: What the budget counts for a corner's index in a morph target.
_TARGET_CORNER_BYTES = 4


@dataclass(kw_only=True)
class _Group(VertexGroup):
    uv_name: str
    rule: TangentRule


def tangent_holder(geometry: Geometry, primitive: Primitive) -> TangentHolder:
    sets = tangent_uv_sets(primitive.document.root, primitive.entry)
    obstacle, uv_name = primitive.why_no_triangles, _uv_name(sets)
    if not obstacle and uv_name not in primitive.attributes:
        obstacle = "no UVs" if uv_name == "TEXCOORD_0" else f"no {uv_name}, which its material uses"
    # Viewers must ignore tangents that come without normals.
    occupant = "already has tangents" * (primitive.attributes.keys() >= {"TANGENT", "NORMAL"})
    turned = turned_material(primitive.document.root, primitive.entry)
    return TangentHolder(geometry, primitive.triangle_count, bool(sets), obstacle, occupant, turned)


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
        name, uv_name, rule = quoted(geometry.name), _uv_name(sets), rules[geometry]
        if len(sets) > 1:
            text = f"the materials of {name} use UV sets {sets}; tangents follow {uv_name}"
            notes.append(Note("several-uv-sets", text))
        key = uv_name, rule, vertex_key(primitive)
        groups.setdefault(key, _Group(primitive, uv_name=uv_name, rule=rule)).add(primitive)
    for group in groups.values():
        corner_bytes = DECODED_BYTES + _TARGET_CORNER_BYTES * len(group.first.targets)
        size = 3 * group.triangle_count * corner_bytes
        size += group.first.vertex_count * group.vertex_bytes
        group.first.document.spend(size, group.first.entry.path)
    return list(groups.values())


def _add_to_group(
    editor: Editor, group: _Group, label: str, remade: set[tuple[str, str]], notes: list[Note]
) -> dict[Primitive, WrittenTangents]:
    first = group.first
    triangle_lists = group.triangle_lists()
    frames = compute_frames(first, triangle_lists, group.uv_name, group.rule)
    spans = spans_of(triangle_lists)
    for twins, span in zip(group.members.values(), spans, strict=True):
        tangents, corners = frames.attributes[None, "TANGENT"], frames.corners[span]
        notes += about_moved_looks(twins, tangents, corners, group.uv_name, group.rule, remade)
    notes += group.store(editor, triangle_lists, frames.corners, frames.source, frames.attributes)
    if frames.mirrored_targets:
        text = (
            f"{quoted(label)} has UVs mirrored by {frames.mirrored_targets} of "
            "its morph targets, but glTF cannot morph a tangent's sign"
        )
        notes.append(Note("morph-mirrors-uvs", text))

    reports = {}
    counted = np.zeros(len(frames.source), bool)
    counted[: first.vertex_count] = True
    for twins, span in zip(group.members.values(), spans, strict=True):
        after = frames.corners[span]
        new = np.unique(after[~counted[after]])
        counted[new] = True
        for twin in twins:
            reports[twin] = WrittenTangents(
                replaced="TANGENT" in twin.attributes,
                vertices_added=len(new) if twin is twins[0] else 0,
                corners_repaired=int(np.count_nonzero(frames.repaired[span])),
            )
    return reports
