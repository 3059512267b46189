"""A mesh from a function of two parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Indices, finite, reals, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_CORNERS
from nexttan._base._vectors import unit
from nexttan._geometry._mesh import Mesh
from nexttan.mapping._functions import STEP, evaluate

#: Borders this close, as a share of the mesh's size, are one seam or one pole.
_SAME_PLACE = 1e-6
#: Normals that meet at more than this are a real crease or tip, and stay apart.
_SMOOTH = math.cos(math.radians(1))

Surface = Callable[[Doubles, Doubles], Doubles]
#: A border of the (rows + 1, columns + 1) grid, as an index into it.
Border = tuple[int | slice, int | slice]
_ALL, _BACKWARD = slice(None), slice(None, None, -1)
_LEFT, _RIGHT, _BOTTOM, _TOP = (_ALL, 0), (_ALL, -1), (0, _ALL), (-1, _ALL)


def parametric_mesh(
    function: Callable[[Doubles, Doubles], Any],
    columns: int,
    rows: int,
    *,
    u_range: ArrayLike = (0, 1),
    v_range: ArrayLike = (0, 1),
    quads: bool = False,
) -> Mesh:
    """The surface ``function(u, v)`` as a grid of cells, with UVs and normals.

    Parameters
    ----------
    function : callable
        Takes two flat float64 arrays and gives (n, 3) points, or a tuple (x, y, z). It is called
        a few times, never outside the ranges.
    columns, rows : int
        The number of cells along u and along v.
    u_range, v_range : (first, last)
        The parameters at which the UVs are 0 and 1. Reversing one turns the surface inside out.
    quads : bool
        One quad a cell. Otherwise two triangles, or one where the cell touches a pole, which
        leaves one of the pole's vertices unused.

    Returns
    -------
    Mesh
        Vertex ``row * (columns + 1) + column`` has the UV ``(column / columns, row / rows)``.
        Its normal is the surface's own, ``cross(dP/du, dP/dv)``, and faces wind to match. Borders
        that meet in a seam or shrink to a pole get exactly equal positions, and equal normals
        unless the surface has a crease or a tip there.

    Raises
    ------
    InputError
        If a count is below 1, the grid has too many corners, a range is not two different numbers,
        or `function` does not give one finite point for each (u, v).

    Examples
    --------
    >>> tube = nt.mapping.parametric_mesh(
    ...     lambda u, v: (np.cos(u), np.sin(u), v), 16, 2, u_range=(0, 2 * np.pi), quads=True
    ... )
    >>> tube
    <Mesh: 51 vertices, 32 faces, 128 corners, uvs, normals>
    >>> tube.positions[0].tolist() == tube.positions[16].tolist()
    True
    """
    columns = whole_number("columns", columns, minimum=1)
    rows = whole_number("rows", rows, minimum=1)
    if 6 * columns * rows > MAX_CORNERS:
        raise InputError(
            f"{columns:,} columns by {rows:,} rows is past the limit of {MAX_CORNERS:,} corners"
        )
    surface = _on_unit_square(function, _range("u_range", u_range), _range("v_range", v_range))
    us, vs = np.arange(columns + 1) / columns, np.arange(rows + 1) / rows

    positions = surface(us, vs)
    poles, seams = _close_borders(positions)
    normals = _normals(surface, us, vs, positions, poles)
    _share_normals(normals, poles, seams)
    return Mesh(
        positions.reshape(-1, 3),
        _faces(columns, rows, poles, quads),
        uvs=np.stack(np.meshgrid(us, vs), axis=-1).reshape(-1, 2),
        normals=normals.reshape(-1, 3),
    )


def _range(name: str, value: ArrayLike) -> Doubles:
    ends = finite(name, reals(name, value, np.float64))
    if ends.shape != (2,) or ends[0] == ends[1]:
        raise InputError(f"{name} is {value!r}, but must be two different numbers")
    return ends


def _on_unit_square(function: Callable[..., Any], u_range: Doubles, v_range: Doubles) -> Surface:
    """`function` as a map from columns and rows in 0..1 to their grid of points."""

    def surface(us: Doubles, vs: Doubles) -> Doubles:
        u, v = np.meshgrid(np.interp(us, (0, 1), u_range), np.interp(vs, (0, 1), v_range))
        return evaluate(function, u.ravel(), v.ravel()).reshape(*u.shape, 3)

    return surface


def _close_borders(positions: Doubles) -> tuple[list[Border], list[tuple[Border, Border]]]:
    """Find the poles and seams, and remove the rounding that keeps them open."""
    tolerance = _SAME_PLACE * max(np.ptp(positions[..., k]) for k in range(3))
    poles: list[Border] = []
    for border in (_LEFT, _RIGHT, _BOTTOM, _TOP):
        if np.ptp(positions[border], axis=0).max() <= tolerance:
            positions[border] = positions[border][0]
            poles.append(border)
    seams = []
    for first, last in _possible_seams():
        if np.abs(positions[first] - positions[last]).max() <= tolerance:
            positions[last] = positions[first]
            seams.append((first, last))
    return poles, seams


def _possible_seams() -> Iterator[tuple[Border, Border]]:
    for along in (_ALL, _BACKWARD):  # a Moebius strip closes with a half turn
        yield _LEFT, (along, -1)
        yield _BOTTOM, (-1, along)


def _normals(
    surface: Surface, us: Doubles, vs: Doubles, positions: Doubles, poles: list[Border]
) -> Doubles:
    u_step, v_step = (min(STEP, float(ticks[1]) / 8) for ticks in (us, vs))
    # One derivative vanishes on a pole, so its normals come from just beside it.
    us = np.clip(us, u_step * (_LEFT in poles), 1 - u_step * (_RIGHT in poles))
    vs = np.clip(vs, v_step * (_BOTTOM in poles), 1 - v_step * (_TOP in poles))
    along_u = _derivative(lambda ticks: surface(ticks, vs).swapaxes(0, 1), us, u_step)
    along_v = _derivative(lambda ticks: surface(us, ticks), vs, v_step)
    normals = unit(np.cross(along_u.swapaxes(0, 1), along_v))
    pinched = ~normals.any(axis=-1)
    if pinched.any():
        normals[pinched] = _cell_normals(positions)[pinched]
    return normals


def _derivative(lines: Callable[[Doubles], Doubles], ticks: Doubles, step: float) -> Doubles:
    """``2 * step`` times the derivative along the first axis, to second order, within 0..1."""
    difference = lines(np.minimum(ticks + step, 1)) - lines(np.maximum(ticks - step, 0))
    for end, inward in ((0, 1), (-1, -1)):
        at, near, far = lines(ticks[end] + inward * step * np.arange(3))
        difference[end] = inward * (4 * (near - at) - (far - at))
    return difference


def _cell_normals(grid: Doubles) -> Doubles:
    """For each vertex, the normal of a cell that touches it, or +z if that has no area."""
    normals = np.cross(grid[1:, 1:] - grid[:-1, :-1], grid[1:, :-1] - grid[:-1, 1:])
    return np.pad(unit(normals, (0, 0, 1)), ((0, 1), (0, 1), (0, 0)), mode="edge")


def _share_normals(
    normals: Doubles, poles: list[Border], seams: list[tuple[Border, Border]]
) -> None:
    for first, last in seams:
        smooth = (normals[first] * normals[last]).sum(axis=-1) >= _SMOOTH
        shared = unit(normals[first] + normals[last])[smooth]
        normals[first][smooth] = normals[last][smooth] = shared
    for pole in poles:
        shared = unit(normals[pole][1:].sum(axis=0))  # on a seam, the first is the last
        if (normals[pole] * shared).sum(axis=-1).min() >= _SMOOTH:
            normals[pole] = shared


def _faces(columns: int, rows: int, poles: list[Border], quads: bool) -> Indices:
    stride = columns + 1
    firsts = np.arange(rows * stride, dtype=np.uint32).reshape(rows, stride)[:, :-1, None]
    if quads:
        return (firsts + np.array([0, 1, stride + 1, stride], np.uint32)).reshape(-1, 4)

    halves = np.array([[0, 1, stride + 1], [0, stride + 1, stride]], np.uint32)
    has_area = np.ones((rows, columns, 2), bool)
    for pole in poles:
        has_area[pole][:, int(pole in (_LEFT, _TOP))] = False
    triangles: Indices = (firsts[..., None] + halves)[has_area]
    return triangles
