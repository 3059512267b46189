"""A strategy for small meshes with the quirks that break tangent code."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from nexttan._base._checks import Doubles, choice
from nexttan._base._errors import import_extra
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._geometry._normals import normals
from nexttan._geometry._split import split_attributes
from nexttan.testing._strategies import generators, strategies

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

FaceKind = Literal["triangles", "quads", "polygons"]


def meshes(*, faces: FaceKind = "polygons", degenerate: bool = True) -> SearchStrategy[Mesh]:
    """Small meshes with UVs, unit normals and no tangents, and any mix of awkward quirks.

    A failure shrinks towards one face and the fewest quirks, and names those that are left.

    Parameters
    ----------
    faces : {"triangles", "quads", "polygons"}
        The largest kind of face. Smaller ones are mixed in.
    degenerate : bool
        Whether faces may be without area in space or in UV, repeated, or wound backwards.

    Raises
    ------
    InputError
        If `faces` is none of its three names.
    ImportError
        Without the ``testing`` extra.
    """
    largest = choice("faces", faces, get_args(FaceKind))
    st, note = strategies(), import_extra("hypothesis", "testing").note
    offered = [*_SOUND, *_DEGENERATE] if degenerate else _SOUND

    def build(draw: Any) -> Mesh:
        columns, rows, random = draw(st.integers(1, 6)), draw(st.integers(1, 4)), draw(generators())
        sheet = _grid(columns, rows, draw(st.integers(0, largest)), random)
        quirks = [quirk for quirk in offered if draw(st.integers(0, 3)) == 3]
        for quirk in quirks:
            quirk(sheet, random)
        names = ", ".join(quirk.__name__.strip("_").replace("_", " ") for quirk in quirks)
        note(f"The mesh is a {columns} x {rows} grid with {names or 'no quirks'}.")
        return sheet.mesh()

    found: SearchStrategy[Mesh] = st.composite(build)()
    return found


@dataclasses.dataclass
class _Sheet:
    """A mesh under construction: each face is its vertex numbers and its corners' UVs."""

    positions: Doubles
    faces: list[list[int]]
    uvs: list[Doubles]
    crease_angle: float = 180
    uv_origin: UVOrigin = "bottom-left"
    split: bool = False

    def mesh(self) -> Mesh:
        sizes = [len(face) for face in self.faces]
        bare = Mesh(self.positions, np.concatenate(self.faces), face_sizes=sizes)
        whole = Mesh(
            bare.positions,
            bare.indices,
            face_sizes=sizes,
            uvs=np.concatenate(self.uvs),
            uv_indices="corner",
            normals=normals(bare, per="corner", crease_angle=self.crease_angle),
            normal_indices="corner",
            uv_origin=self.uv_origin,
        )
        return split_attributes(whole) if self.split else whole

    def some(self, random: np.random.Generator) -> list[int]:
        """About a quarter of the faces, and at least one."""
        count = len(self.faces)
        return list(random.permutation(count)[: 1 + count // 4])


def _grid(columns: int, rows: int, largest: int, random: np.random.Generator) -> _Sheet:
    """The unit square, with cells whole, cut in two, or (for `largest` 2) joined to the next."""
    v, u = np.indices((rows + 1, columns + 1)).reshape(2, -1) / [[rows], [columns]]
    faces = []
    for row in range(rows):
        column = 0
        while column < columns:
            a = row * (columns + 1) + column
            d = a + columns + 1
            kind = min(largest, int(random.integers(4)), columns - column)
            if kind == 0:
                halves = [[a, a + 1, d + 1], [a, d + 1, d]], [[a, a + 1, d], [a + 1, d + 1, d]]
                faces += halves[random.integers(2)]
            else:
                faces.append([*range(a, a + kind + 1), *range(d + kind, d - 1, -1)])
            column += max(kind, 1)
    uvs = np.stack([u, v], -1)
    return _Sheet(np.stack([u, v, 0 * u], -1), faces, [uvs[face] for face in faces])


def _bumps(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.positions += random.uniform(-1, 1, sheet.positions.shape) * (0.04, 0.04, 0.15)


def _a_curl(sheet: _Sheet, random: np.random.Generator) -> None:
    x, y, z = sheet.positions.T
    turn = x * random.uniform(0.5, 2.5)
    sheet.positions = np.stack([(1 + z) * np.sin(turn), y, (1 + z) * np.cos(turn)], -1)


def _a_fan(sheet: _Sheet, random: np.random.Generator) -> None:
    """A cone whose tip has another u in each triangle, as at a sphere's pole."""
    count, tip = int(random.integers(3, 40)), len(sheet.positions)
    turns = np.arange(count) * (2 * np.pi / count)
    ring = np.stack([np.cos(turns), np.sin(turns), 0 * turns + 2], -1)
    sheet.positions = np.vstack([sheet.positions, (0, 0, 2.5), ring])
    for k in range(count):
        sheet.faces.append([tip, tip + 1 + k, tip + 1 + (k + 1) % count])
        sheet.uvs.append(np.array([[k + 0.5, count], [k, 0], [k + 1, 0]]) / count)


def _mirrored_uvs(sheet: _Sheet, random: np.random.Generator) -> None:
    """Folds the UVs along a line of the grid, as on a symmetrical model."""
    fold = random.choice([uvs[:, 0].min() for uvs in sheet.uvs])
    for uvs in sheet.uvs:
        if uvs[:, 0].min() >= fold:
            uvs[:, 0] = 2 * fold - uvs[:, 0]


def _uv_islands(sheet: _Sheet, random: np.random.Generator) -> None:
    for face in sheet.some(random):
        u, v = sheet.uvs[face].T
        sheet.uvs[face] = np.stack([-v, u], -1) + random.integers(-2, 3, 2)


def _stretched_uvs(sheet: _Sheet, random: np.random.Generator) -> None:
    matrix = np.array([[1, 0], [random.uniform(-2, 2), 1]]) * 2.0 ** random.integers(-4, 5, 2)
    sheet.uvs = [uvs[:, :1] * matrix[0] + uvs[:, 1:] * matrix[1] for uvs in sheet.uvs]


def _hard_edges(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.crease_angle = random.choice([0, 20])


def _v_down(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.uv_origin = "top-left"


def _split_vertices(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.split = True


def _an_unused_vertex(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.positions = np.vstack([random.normal(size=3), sheet.positions])
    sheet.faces = [[vertex + 1 for vertex in face] for face in sheet.faces]


def _an_extreme_size(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.positions *= random.choice([1e-4, 1e4])


def _a_distant_place(sheet: _Sheet, random: np.random.Generator) -> None:
    sheet.positions += np.ptp(sheet.positions) * random.uniform(-1000, 1000, 3)


def _collapsed_faces(sheet: _Sheet, random: np.random.Generator) -> None:
    for face in sheet.some(random):
        first, second = sheet.faces[face][:2]
        sheet.positions[first] = sheet.positions[second]


def _collinear_corners(sheet: _Sheet, random: np.random.Generator) -> None:
    first, second, third = sheet.faces[random.integers(len(sheet.faces))][:3]
    sheet.positions[second] = (sheet.positions[first] + sheet.positions[third]) / 2


def _collapsed_uvs(sheet: _Sheet, random: np.random.Generator) -> None:
    for face in sheet.some(random):
        sheet.uvs[face][: random.integers(2, 5)] = sheet.uvs[face][0]


def _repeated_faces(sheet: _Sheet, random: np.random.Generator, step: int = 1) -> None:
    for face in sheet.some(random):
        sheet.faces.append(sheet.faces[face][::step])
        sheet.uvs.append(sheet.uvs[face][::step].copy())


def _two_sided_faces(sheet: _Sheet, random: np.random.Generator) -> None:
    _repeated_faces(sheet, random, step=-1)


_Quirk = Callable[[_Sheet, np.random.Generator], None]
_SOUND: list[_Quirk] = [
    _bumps,
    _a_curl,
    _mirrored_uvs,
    _a_fan,
    _uv_islands,
    _stretched_uvs,
    _hard_edges,
    _v_down,
    _split_vertices,
    _an_unused_vertex,
    _an_extreme_size,
    _a_distant_place,
]
_DEGENERATE: list[_Quirk] = [
    _collapsed_faces,
    _collinear_corners,
    _collapsed_uvs,
    _repeated_faces,
    _two_sided_faces,
]
