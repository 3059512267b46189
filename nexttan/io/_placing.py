"""Where two files meet: one's units and axes, and an origin that is near both."""

import functools
import itertools
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._base._notes import Note
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._origin import far_centre
from nexttan.io._scene import Space, Use

T = TypeVar("T")

_UNITS = {1: "metres", 0.01: "centimetres", 0.001: "millimetres", 0.0254: "inches", 0.3048: "feet"}
#: Within so many times its size of the origin, a model loses at most four bits to its place.
_NEAR = 16
#: A guess gives way to the next only if that one halves the gap between the two models' bounds.
_CLEARLY = 0.5
#: The gap between two models' bounds, as a share of their size, up to which they fit.
_FITS = 1
#: An up axis is turned only if that leaves at most this share of the distance between the models.
_CLOSER = 0.75
_POINTS_TRIED, _POINTS_OF_A_SURFACE = 256, 16_384


def local_origin(uses: Sequence[Use]) -> Doubles:
    """A point to work about in float32: the world's origin, unless the uses are far from it."""
    points = _outline(uses)
    centre = far_centre(points, _NEAR) if len(points) else None
    return np.zeros(3) if centre is None else centre


def matrices_into(
    space: Space,
    uses: Sequence[Use],
    other_space: Space,
    other_uses: Sequence[Use],
    names: tuple[str, str] = ("the first file", "the second file"),
) -> tuple[Doubles, list[Note]]:
    """The matrix that takes the other file's world into the first's, which shows the same model.

    What one leaves unstated is tried as the other has it, in metres, and with Y or Z up.
    """
    guesses = list(
        dict.fromkeys(
            (Space(units[0], ups[0]), Space(units[1], ups[1]))
            for units, ups in itertools.product(
                _guesses(space.metres, other_space.metres, 1.0),
                _guesses(space.up, other_space.up, "y", "z"),
            )
        )
    )
    matrices = [theirs.matrix_to(ours) for ours, theirs in guesses]
    if len(guesses) == 1:
        return matrices[0], []
    target, points = _bounds(_outline(uses)), _outline(other_uses)
    gaps = [np.abs(_bounds(points @ m[:3, :3].T) - target).sum() for m in matrices]
    size = np.ptp(target, axis=0).sum()
    best = _first_good(range(len(guesses)), gaps, size)
    unturned = [k for k, (ours, theirs) in enumerate(guesses) if ours.up == theirs.up]
    if unturned and best not in unturned:  # a box says little about a model that is nearly a cube
        rival = _first_good(unturned, gaps, size)
        best = best if _is_closer(uses, other_uses, matrices[best], matrices[rival]) else rival
    if best == 0 and all(s.metres in (1, None) and s.up in ("y", None) for s in guesses[0]):
        return matrices[0], []  # the usual case needs no word
    verdict = "fit" if gaps[best] <= _FITS * size else "come closest, but the models do not line up"
    notes = [
        Note(
            "space-guessed",
            f"{name} does not state its {_unstated(own)}; {_worded(taken)} {verdict}",
        )
        for name, own, taken in zip(names, (space, other_space), guesses[best], strict=True)
        if own != taken
    ]
    return matrices[best], notes


def _first_good(among: Sequence[int], gaps: Sequence[float], size: float) -> int:
    least = min(gaps[k] for k in among)
    return next(k for k in among if _CLEARLY * gaps[k] <= least + 0.01 * size)


def _is_closer(
    uses: Sequence[Use], other_uses: Sequence[Use], matrix: Doubles, rival: Doubles
) -> bool:
    """Whether `matrix` brings the other model's vertices clearly nearer than `rival` does."""
    few, many = _sample(uses, _POINTS_TRIED), _sample(other_uses, _POINTS_OF_A_SURFACE)

    def distance(placing: Doubles) -> float:
        placed = many @ placing[:3, :3].T
        return float(np.mean([np.abs(placed - point).sum(axis=1).min() for point in few]))

    return distance(matrix) < _CLOSER * distance(rival)


def _sample(uses: Sequence[Use], count: int) -> Doubles:
    points = _outline(uses, count // max(len(uses), 1) + 1)
    return points[:: len(points) // count + 1] if len(points) else np.zeros((1, 3))


def _guesses(ours: T | None, theirs: T | None, *usual: T) -> list[tuple[T | None, T | None]]:
    if (ours is None) == (theirs is None):
        return [(ours, theirs)]
    return [(ours or guess, theirs or guess) for guess in (ours or theirs, *usual)]


def _unstated(space: Space) -> str:
    return " or ".join(["units"] * (space.metres is None) + ["up axis"] * (space.up is None))


def _worded(space: Space) -> str:
    units = (
        _UNITS.get(round(space.metres, 6), f"units of {space.metres:g} m") if space.metres else ""
    )
    return " and ".join(filter(None, [units, space.up and f"{space.up.upper()} up"]))


def _outline(uses: Sequence[Use], count: int = _POINTS_TRIED) -> Doubles:
    """Points in the world whose bounds are about those of the uses."""
    points_of = functools.cache(_telling_points)
    sound = (use for use in uses if np.isfinite(use.matrix).all())
    with np.errstate(over="ignore", invalid="ignore"):
        placed = [points_of(u.mesh, count) @ u.matrix[:3, :3].T + u.matrix[:3, 3] for u in sound]
    points = np.concatenate([np.empty((0, 3)), *placed])
    finite: Doubles = points[np.isfinite(points).all(axis=1)]
    return finite


def _telling_points(mesh: Mesh, count: int) -> Floats:
    """The extremes along each axis, and some others in case the mesh is turned."""
    points = mesh.positions
    if len(points) <= count:
        return points
    extremes = [find(column) for column in points.T for find in (np.argmin, np.argmax)]
    return np.concatenate([points[extremes], points[:: len(points) // count]])


def _bounds(points: Doubles) -> Doubles:
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))
