"""Stands a projection's surface around some points."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, choice, finite, reals
from nexttan._base._errors import InputError

AxisName = Literal["x", "y", "z", "-x", "-y", "-z"]
Axis = AxisName | ArrayLike

_NAMED_AXES = np.concatenate([np.eye(3), 0 - np.eye(3)])
#: Directions this many radians apart, or fewer, count as parallel.
_PARALLEL = 1e-6


class Placement(NamedTuple):
    """The core's ``nt_placement``: three unit axes, a centre, and half sizes along the axes."""

    meridian: Doubles
    east: Doubles
    axis: Doubles
    center: Doubles
    half: Doubles

    def local(self, points: ArrayLike) -> Doubles:
        """`points` from the centre, along the three axes."""
        offsets = np.subtract(points, self.center)
        return np.stack([(offsets * along).sum(axis=-1) for along in self[:3]], axis=-1)


class Extent(NamedTuple):
    """The core's ``nt_extent``, in a placement's local coordinates."""

    low: Doubles
    high: Doubles
    sum: Doubles
    reach: Doubles


def place(
    points: Floats,
    onto: str,
    axis: Axis,
    meridian: Axis | None,
    center: ArrayLike | None,
    size: ArrayLike | None,
) -> Placement:
    """What the caller chose, and for the rest the tightest fit around the packed `points`."""
    placement = Placement(*_axes(axis, meridian), center=np.zeros(3), half=np.zeros(3))
    if center is None:
        extent = measure(points, placement)
        middle = (extent.low + extent.high) / 2
        center = (middle[:, None] * placement[:3]).sum(axis=0)
        placement = placement._replace(center=np.asarray(center))
    else:
        placement = placement._replace(center=one_vector("center", center))

    if size is None:
        extent = measure(points, placement)
        half, (from_axis, from_center, _) = np.maximum(-extent.low, extent.high), extent.reach
    else:
        half = _size(size) / 2
        from_axis, from_center = half[:2].max(), half.max()
    if onto == "cylinder":
        half[:2] = from_axis
    elif onto == "sphere":
        half[:] = from_center
    return placement._replace(half=half)


def measure(points: Floats, placement: Placement) -> Extent:
    rows = np.empty((4, 3))
    _core.measure_points(points, points.size // 3, np.array(placement), rows)
    return Extent(*rows)


def one_vector(name: str, value: ArrayLike) -> Doubles:
    """Three numbers that are finite as float32, like the points that they go with."""
    vector: Doubles = reals(name, value, np.float64)
    if vector.shape != (3,):
        raise InputError(f"{name} has shape {vector.shape}, but must be three numbers")
    finite(name, reals(name, vector))
    return vector


def _axes(axis: Axis, meridian: Axis | None) -> tuple[Doubles, Doubles, Doubles]:
    pole = _direction("axis", axis)
    for candidate in ("x", "-z") if meridian is None else (meridian,):
        east = np.cross(pole, _direction("meridian", candidate))
        if (length := np.sqrt((east * east).sum())) > _PARALLEL:
            return np.cross(east / length, pole), east / length, pole
    raise InputError(f"meridian is {meridian!r}, which is parallel to axis; it must point across")


def _direction(name: str, value: Axis) -> Doubles:
    if isinstance(value, str):
        return np.array(_NAMED_AXES[choice(name, value, get_args(AxisName))])
    vector = one_vector(name, value)
    if not vector.any():
        raise InputError(f"{name} is zero, but must be a direction")
    vector = vector / np.abs(vector).max()
    return np.asarray(vector / np.sqrt((vector * vector).sum()))


def _size(value: ArrayLike) -> Doubles:
    size = reals("size", value, np.float64)
    size = one_vector("size", size if size.ndim else np.full(3, size))
    if size.min() < 0 or not size.any():
        raise InputError(f"size is {value!r}, but must be positive")
    return size
