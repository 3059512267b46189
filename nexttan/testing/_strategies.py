"""Strategies for directions, frames and transforms.

An array is filled from a drawn seed, so that a large one costs Hypothesis only a few choices.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nexttan._base._checks import Doubles, Floats, number, whole_number
from nexttan._base._errors import import_extra
from nexttan._base._vectors import perpendicular, unit
from nexttan._geometry._transform import Transform

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Shape = int | tuple[int, ...]


class Frames(NamedTuple):
    """Normals (..., 3), tangents with their signs (..., 4), and bitangents (..., 3)."""

    normals: Floats
    tangents: Floats
    bitangents: Floats


def unit_vectors(shape: Shape = (), *, max_tilt: float = 180) -> SearchStrategy[Floats]:
    """A strategy for float32 unit directions.

    They are spread evenly, except that in most examples some lie on or just beside an axis or a
    diagonal, or on the rim.

    Parameters
    ----------
    shape : int or tuple of int
        The leading axes. The arrays drawn are ``(*shape, 3)``.
    max_tilt : float
        The largest angle from +Z, in degrees.

    Raises
    ------
    InputError
        If a side is negative, or `max_tilt` is outside 0..180.
    ImportError
        Without the ``testing`` extra.
    """
    sides = _sides(shape)
    limit = np.radians(number("max_tilt", max_tilt, minimum=0, maximum=180))

    def build(random: np.random.Generator, awkward: float) -> Floats:
        return _directions(random, sides, awkward, limit).astype(np.float32)

    return _from_seeds(build)


def frames(shape: Shape = (), *, skew: float = 0) -> SearchStrategy[Frames]:
    """A strategy for orthonormal float32 frames of either sign, some of them along the axes.

    Parameters
    ----------
    shape : int or tuple of int
        The leading axes of the normals, tangents and bitangents.
    skew : float
        The most that each component is then moved, as interpolation across a triangle would. Such
        frames are neither unit nor perpendicular, but still have an inverse.

    Raises
    ------
    InputError
        If a side is negative, or `skew` is outside 0..0.3.
    ImportError
        Without the ``testing`` extra.
    """
    sides = _sides(shape)
    skew = number("skew", skew, minimum=0, maximum=0.3)

    def build(random: np.random.Generator, awkward: float) -> Frames:
        t, b, n = np.moveaxis(_rotations(random, sides, awkward), -1, 0)
        signs = random.choice([1, -1], (*sides, 1))
        n, t, b = np.array([n, t, signs * b]) + random.uniform(-skew, skew, (3, *sides, 3))
        return Frames(*(v.astype(np.float32) for v in (n, np.concatenate([t, signs], -1), b)))

    return _from_seeds(build)


def transforms(
    shape: Shape = (), *, mirrors: bool | None = None, max_scale: float = 3
) -> SearchStrategy[Transform]:
    """A strategy for a `Transform` that turns, scales, shears, moves and may mirror.

    Parameters
    ----------
    shape : int or tuple of int
        The shape of the stack. By default there is a single transform.
    mirrors : bool, optional
        True draws only transforms that mirror, and False only those that do not.
    max_scale : float
        The most that any direction is stretched or shrunk, so 1 gives rigid motions.

    Raises
    ------
    InputError
        If a side is negative, or `max_scale` is outside 1..1,000.
    ImportError
        Without the ``testing`` extra.
    """
    sides = _sides(shape)
    reach = np.log(number("max_scale", max_scale, minimum=1, maximum=1000))

    def build(random: np.random.Generator, awkward: float) -> Transform:
        scales = np.exp(random.uniform(-reach, reach, (*sides, 1, 3)))
        scales = np.where(random.random((*sides, 1, 1)) < awkward / 2, scales[..., :1], scales)
        mirrored = random.random(sides) < 0.5 if mirrors is None else mirrors
        scales[..., 0, 0] *= np.where(mirrored, -1, 1)
        left, right = (_rotations(random, sides, awkward) for _ in range(2))
        offsets = random.normal(size=(*sides, 3, 1))
        return Transform(np.concatenate([left * scales @ right, offsets], -1))

    return _from_seeds(build)


def strategies() -> Any:
    """The module ``hypothesis.strategies``."""
    return import_extra("hypothesis.strategies", "testing")


def generators() -> SearchStrategy[np.random.Generator]:
    """Seeded random generators."""
    found: SearchStrategy[Any] = strategies().integers(0, 2**32 - 1).map(np.random.default_rng)
    return found


def _from_seeds(build: Any) -> SearchStrategy[Any]:
    """`build` takes a generator, and the share of its elements that are to be special cases."""
    st = strategies()
    found: SearchStrategy[Any] = st.builds(build, generators(), st.sampled_from([1, 0.25, 0]))
    return found


def _sides(shape: Shape) -> tuple[int, ...]:
    sides = shape if isinstance(shape, (tuple, list)) else (shape,)
    return tuple(whole_number("shape", side, minimum=0) for side in sides)


def _directions(
    random: np.random.Generator, shape: tuple[int, ...], awkward: float, max_tilt: float = np.pi
) -> Doubles:
    z = random.uniform(np.cos(max_tilt), 1, shape)[..., None]
    special = random.random((*shape, 1)) < awkward
    heading = random.normal(size=(*shape, 2))
    even = np.concatenate([unit(heading) * np.sqrt(1 - z * z), z], -1)

    lattice = random.choice([0.0, 0, 1, -1], (*shape, 3))
    lattice[..., 2] += ~lattice.any(axis=-1)
    nudges = random.choice([0, 0, 1e-7, 1e-3], (*shape, 1)) * random.normal(size=(*shape, 3))
    near_axis = unit(lattice + nudges)
    rim = np.concatenate([unit(heading) * np.sin(max_tilt), 0 * z + np.cos(max_tilt)], -1)
    return np.where(special, np.where(near_axis[..., 2:] < np.cos(max_tilt), rim, near_axis), even)


def _rotations(random: np.random.Generator, shape: tuple[int, ...], awkward: float) -> Doubles:
    z = _directions(random, shape, awkward)
    x = np.cross(_directions(random, shape, awkward), z)
    parallel = np.linalg.norm(x, axis=-1, keepdims=True) < 1e-2
    x = unit(np.where(parallel, perpendicular(z), x))
    return np.stack([x, np.cross(z, x), z], -1)
