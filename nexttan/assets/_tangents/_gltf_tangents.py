"""Adding tangents to a glTF or GLB file, and changing nothing else."""

from dataclasses import dataclass, field

import numpy as np

from nexttan._base._checks import Indices
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan.assets._tangents._gltf_frames import VertexFrames, compute_frames
from nexttan.assets._tangents._report import PrimitiveReport, TangentReport
from nexttan.io._budget import DECODED_BYTES
from nexttan.io._files import PathLike
from nexttan.io.scenes.gltf._accessors import INDEX_COMPONENTS, element_size
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._images import embed_images
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._load import opened
from nexttan.io.scenes.gltf._materials import tangent_uv_sets
from nexttan.io.scenes.gltf._primitives import TRIANGLES, Primitive
from nexttan.io.scenes.gltf._save import save, wants_glb

#: What the budget counts in a morph target: deltas for a vertex, and an index for a corner.
_TARGET_VERTEX_BYTES, _TARGET_CORNER_BYTES = 24, 4


@dataclass
class _Group:
    """Primitives that share all their vertex data, and still will. They are listed by indices."""

    first: Primitive
    uv_name: str
    members: dict[tuple[str, int], list[Primitive]] = field(default_factory=dict)

    @property
    def primitives(self) -> list[Primitive]:
        return [primitive for twins in self.members.values() for primitive in twins]

    @property
    def triangle_count(self) -> int:
        return sum(twins[0].triangle_count for twins in self.members.values())


def add_gltf_tangents(
    source: PathLike,
    destination: PathLike,
    *,
    overwrite: bool = False,
    normal_mapped_only: bool = False,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> TangentReport:
    """Write `source` to `destination` with MikkTSpace tangents. Progress is in triangles."""
    to_glb = wants_glb(destination)
    with opened(source, max_bytes, allow_outside) as document:
        names = _names(document.root)
        notes: list[str] = []
        groups, reports = _plan(document, names, overwrite, normal_mapped_only, notes)
        editor = Editor(document)
        done, total = 0, sum(group.triangle_count for group in groups)
        for group in groups:
            reports |= _add_to_group(editor, group, names, notes)
            done += group.triangle_count
            if progress is not None:
                progress(done, total)
        if to_glb and not document.is_glb:
            notes += embed_images(document, editor)
        editor.finish()
        notes += save(document, destination)
    return TangentReport(tuple(reports[path] for path in names), tuple(notes))


def _names(root: Entry) -> dict[str, str]:
    """What the report calls each primitive, by its path."""
    names = {}
    for mesh in root.items("meshes"):
        name, primitives = mesh.text("name", "") or mesh.path, mesh.items("primitives")
        for index, primitive in enumerate(primitives):
            names[primitive.path] = name if len(primitives) == 1 else f"{name}/{index}"
    return names


def _plan(
    document: Document, names: dict[str, str], overwrite: bool, mapped_only: bool, notes: list[str]
) -> tuple[list[_Group], dict[str, PrimitiveReport]]:
    """The work, paid for before any of it starts, and a report on each primitive left alone."""
    groups: dict[object, _Group] = {}
    skipped = {}
    for entry in document.primitives():
        primitive, name = Primitive(document, entry), names[entry.path]
        sets = tangent_uv_sets(document.root, entry)
        uv_name = f"TEXCOORD_{sets[0] if sets else 0}"
        reason = primitive.why_no_triangles or _why_not(primitive, uv_name, overwrite)
        if not reason and mapped_only and not sets:
            reason = "no normal map"
        if reason:
            skipped[entry.path] = PrimitiveReport(name, "skipped", reason, primitive.triangle_count)
            continue
        if len(sets) > 1:
            notes.append(
                f"the materials of {quoted(name)} use UV sets {sets}; tangents follow {uv_name}"
            )
        tables = (primitive.attributes, *primitive.targets)
        key = uv_name, *(frozenset((k, a.path) for k, a in table.items()) for table in tables)
        triangles = primitive.indices.path if primitive.indices else "", primitive.mode
        group = groups.setdefault(key, _Group(primitive, uv_name))
        group.members.setdefault(triangles, []).append(primitive)

    for group in groups.values():
        corner_bytes = DECODED_BYTES + _TARGET_CORNER_BYTES * len(group.first.targets)
        size = 3 * group.triangle_count * corner_bytes
        size += group.first.vertex_count * _vertex_bytes(group.first)
        document.spend(size, group.first.entry.path)
    return list(groups.values()), skipped


def _why_not(primitive: Primitive, uv_name: str, overwrite: bool) -> str:
    if uv_name not in primitive.attributes:
        return "no UVs" if uv_name == "TEXCOORD_0" else f"no {uv_name}, which its material uses"
    return "already has tangents" if _has_tangents(primitive) and not overwrite else ""


def _has_tangents(primitive: Primitive) -> bool:
    """Viewers must ignore tangents that come without normals."""
    return "TANGENT" in primitive.attributes and "NORMAL" in primitive.attributes


def _vertex_bytes(primitive: Primitive) -> int:
    tables = (primitive.attributes, *primitive.targets)
    stored = sum(element_size(accessor) for table in tables for accessor in table.values())
    return stored + DECODED_BYTES + _TARGET_VERTEX_BYTES * len(primitive.targets)


def _add_to_group(
    editor: Editor, group: _Group, names: dict[str, str], notes: list[str]
) -> dict[str, PrimitiveReport]:
    first = group.first
    triangle_lists = [twins[0].corners() for twins in group.members.values()]
    frames = compute_frames(first, triangle_lists, group.uv_name)
    added = len(frames.source) - first.vertex_count
    first.document.spend(added * _vertex_bytes(first), f"the split of {first.entry.path}")
    if added:
        _carry_attributes(editor, group, frames)
    for (target, name), values in frames.attributes.items():
        sparse = target is not None and _is_sparse(first.targets[target])
        editor.assign(editor.floats(values, sparse=sparse), _places(group, target, name))
    if frames.mirrored_targets:
        notes.append(
            f"{quoted(names[first.entry.path])} has UVs mirrored by {frames.mirrored_targets} of "
            "its morph targets, but glTF cannot morph a tangent's sign"
        )

    reports, start = {}, 0
    counted = np.zeros(len(frames.source), bool)
    counted[: first.vertex_count] = True
    for twins, before in zip(group.members.values(), triangle_lists, strict=True):
        span = slice(start, start := start + len(before))
        after = frames.corners[span]
        if added and (twins[0].indices is None or not np.array_equal(before, after)):
            _set_indices(editor, twins, after, len(frames.source))
        new = np.unique(after[~counted[after]])
        counted[new] = True
        for twin in twins:
            reports[twin.entry.path] = PrimitiveReport(
                names[twin.entry.path],
                "replaced" if "TANGENT" in twin.attributes else "added",
                triangles=len(after) // 3,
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
