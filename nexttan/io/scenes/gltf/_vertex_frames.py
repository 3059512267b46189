"""Tangents for glTF primitives that share vertices, and the one split that serves them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats, Indices, Mask
from nexttan._base._vectors import perpendicular, unit_rows
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import normals as compute_normals
from nexttan._geometry._objects import TangentRule
from nexttan._geometry._split import split_vertices
from nexttan.io.scenes.gltf._accessors import read_floats
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._primitives import Primitive, used_vertices


@dataclass(frozen=True)
class VertexFrames:
    """`attributes` maps (morph target or None, name) to a row for each vertex after the split.

    `corners` and `repaired` run through the triangle lists in turn. `source` is the vertex that
    each vertex is a copy of, and `mirrored_targets` counts the targets that flip a sign.
    """

    attributes: dict[tuple[int | None, str], Floats]
    corners: Indices
    repaired: Mask
    source: Indices
    mirrored_targets: int


class _Shape(NamedTuple):
    positions: Floats
    uvs: Floats
    normals: Floats | None
    rule: TangentRule
    shipped: Floats | None = None


class _CornerFrames(NamedTuple):
    """`flat_normals` has no columns when the shape has normals of its own."""

    tangents: Floats
    flat_normals: Floats
    repaired: Mask


def compute_frames(
    primitive: Primitive, triangle_lists: list[Indices], uv_name: str, rule: TangentRule
) -> VertexFrames:
    """Frames for each list of corners over the vertices and morph targets of `primitive`."""
    normals = unit_rows(primitive.values("NORMAL")) if "NORMAL" in primitive.attributes else None
    shape = _Shape(primitive.values("POSITION"), primitive.values(uv_name), normals, rule)
    if rule.signs and normals is not None and "TANGENT" in primitive.attributes:
        shipped = read_floats(primitive.document, primitive.attributes["TANGENT"], 4)
        shape = shape._replace(shipped=shipped)
    base = _corner_frames(shape, triangle_lists)

    split = _Split(np.concatenate(triangle_lists), primitive.vertex_count)
    split.add((None, "TANGENT"), base.tangents)
    if normals is None:
        split.add((None, "NORMAL"), base.flat_normals)
    mirrored = 0
    for index, target in enumerate(primitive.targets if shape.shipped is None else ()):
        morphed = _morphed(shape, primitive, target, uv_name)
        if morphed is None and "TANGENT" not in target and "NORMAL" not in target:
            continue
        frames = base if morphed is None else _corner_frames(morphed, triangle_lists)
        split.add((index, "TANGENT"), frames.tangents[:, :3] - base.tangents[:, :3])
        if normals is None:
            split.add((index, "NORMAL"), frames.flat_normals - base.flat_normals)
        mirrored += not np.array_equal(frames.tangents[:, 3], base.tangents[:, 3])

    attributes, source = split.finish()
    _fill_unused(attributes, split.corners, None if normals is None else normals[source])
    return VertexFrames(attributes, split.corners, base.repaired, source, mirrored)


class _Split:
    """Splits by one attribute after another, so that only one is ever held per corner."""

    def __init__(self, corners: Indices, vertex_count: int) -> None:
        self.corners, self._count = corners, vertex_count
        self._steps: list[tuple[tuple[int | None, str], Floats, Indices]] = []

    def add(self, key: tuple[int | None, str], values: Floats) -> None:
        step = split_vertices(self.corners, values, vertex_count=self._count)
        self.corners, self._count = step.indices, len(step.source)
        self._steps.append((key, step.values, step.source))

    def finish(self) -> tuple[dict[tuple[int | None, str], Floats], Indices]:
        """Each attribute on the last step's vertices, and the original of each of those."""
        attributes = {}
        source = np.arange(self._count, dtype=np.uint32)
        while self._steps:
            key, values, step_source = self._steps.pop()
            attributes[key] = values.take(source, axis=0)
            source = step_source[source]
        return dict(reversed(attributes.items())), source


def _corner_frames(shape: _Shape, triangle_lists: list[Indices]) -> _CornerFrames:
    """Each primitive is a mesh of its own to MikkTSpace, as it is to a viewer."""
    pieces = list(_frames_of_each(shape, triangle_lists))
    if len(pieces) == 1:
        return pieces[0]
    tangents, flat_normals, repaired = zip(*pieces, strict=True)
    return _CornerFrames(np.vstack(tangents), np.vstack(flat_normals), np.concatenate(repaired))


def _frames_of_each(shape: _Shape, triangle_lists: list[Indices]) -> Iterator[_CornerFrames]:
    for triangles in triangle_lists:
        used, corners = used_vertices(triangles, len(shape.positions))
        positions = shape.positions[used]
        if shape.normals is None:
            flat = normals = compute_normals(positions, corners, per="face").repeat(3, axis=0)
        else:
            flat, normals = np.empty((len(corners), 0), np.float32), shape.normals[used]
        mesh = Mesh(
            positions,
            corners,
            uvs=shape.uvs[used],
            normals=normals,
            normal_indices="corner" if shape.normals is None else None,
            tangents=None if shape.shipped is None else shape.shipped[triangles],
            uv_origin="top-left",
        )
        tangents, repaired = shape.rule.tangents(mesh)
        yield _CornerFrames(tangents, flat, repaired)


def _morphed(
    shape: _Shape, primitive: Primitive, target: dict[str, Entry], uv_name: str
) -> _Shape | None:
    """The shape at the target's full weight, or None if the target leaves it as it is."""
    deltas = {
        n: primitive.values(n, target) for n in ("POSITION", uv_name, "NORMAL") if n in target
    }
    if not any(delta.any() for delta in deltas.values()):
        return None
    with np.errstate(over="ignore", invalid="ignore"):  # Mesh refuses what is not finite
        normals = shape.normals
        if normals is not None and "NORMAL" in deltas:
            normals = unit_rows(normals + deltas["NORMAL"])
        positions = shape.positions + deltas.get("POSITION", np.float32(0))
        return _Shape(
            positions, shape.uvs + deltas.get(uv_name, np.float32(0)), normals, shape.rule
        )


def _fill_unused(
    attributes: dict[tuple[int | None, str], Floats], corners: Indices, normals: Floats | None
) -> None:
    """glTF wants a valid frame even on a vertex that no triangle uses."""
    tangents = attributes[None, "TANGENT"]
    unused = np.ones(len(tangents), bool)
    unused[corners] = False
    if normals is None:
        normals = attributes[None, "NORMAL"]
        normals[unused] = 0, 0, 1
    across = perpendicular(normals[unused])
    across[~np.any(across, axis=1)] = 1, 0, 0
    tangents[unused, :3] = unit_rows(across, tolerance=0)
    tangents[unused, 3] = 1
