"""The orthonormal frame that places a patch on the sphere."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Doubles, finite, reals
from nexttan._base._errors import InputError

#: `frame` stays within 1e-9 of orthonormal, even at a microradian; float32 does not.
_ORTHONORMAL_TOLERANCE = 1e-8

_LENGTH_RULE = "but its squared length must not be zero, subnormal or infinite"
_FAULTS = (  # nt_frame_fault
    "",
    "the centre c is {c}, " + _LENGTH_RULE,
    "the along direction e1 is {e1}, " + _LENGTH_RULE,
    "the along direction e1 is {e1}, which is parallel to the centre c, {c}, within a "
    "microradian; choose one that points across it",
    "the along direction e1 is {e1}, whose part across the centre has a subnormal squared "
    "length; scale it up",
)


class HasXYZ(Protocol):
    """A host application's vector."""

    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def z(self) -> float: ...


VectorLike = ArrayLike | Mapping[str, float] | HasXYZ


@dataclasses.dataclass(frozen=True, init=False, repr=False, eq=False)
class Frame:
    """A patch's centre `c` and its axes `e1` and ``e2 = cross(c, e1)``, as read-only float64.

    Make one with `nexttan.frame`. This constructor restores a stored frame: it checks the three
    vectors and keeps their every bit, which passing them through `nexttan.frame` again would not.
    Frames are equal when their bits are.

    Parameters
    ----------
    c, e1, e2 : sequence of three numbers, or a mapping or object with x, y and z
        The vectors of a frame that was stored.

    Raises
    ------
    InputError
        If they are not orthonormal in float64, with ``e2 = cross(c, e1)``.
    """

    c: Doubles
    e1: Doubles
    e2: Doubles

    def __init__(self, c: VectorLike, e1: VectorLike, e2: VectorLike) -> None:
        axes = np.array([_vector("c", c), _vector("e1", e1), _vector("e2", e2)])
        _require_orthonormal(axes)
        axes.flags.writeable = False
        vars(self).update(c=axes[0], e1=axes[1], e2=axes[2])

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, (self.c.tolist(), self.e1.tolist(), self.e2.tolist())

    def __repr__(self) -> str:
        return f"Frame(c={self.c.tolist()}, e1={self.e1.tolist()}, e2={self.e2.tolist()})"

    def __eq__(self, other: object) -> bool:
        return self._bytes() == other._bytes() if isinstance(other, Frame) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._bytes())

    def _bytes(self) -> bytes:
        return self.c.tobytes() + self.e1.tobytes() + self.e2.tobytes()


def frame(c: VectorLike, e1: VectorLike) -> Frame:
    """The frame of a patch centred on `c`, whose columns run along `e1`.

    Parameters
    ----------
    c, e1 : sequence of three numbers, or a mapping or object with x, y and z
        Neither need be unit length, nor `e1` perpendicular to `c`.

    Raises
    ------
    InputError
        If a vector is zero or not finite, or `e1` is parallel to `c` within a microradian.

    Examples
    --------
    >>> nt.frame((0, 0, 2), {"x": 1, "y": 0, "z": 5})
    Frame(c=[0.0, 0.0, 1.0], e1=[1.0, 0.0, 0.0], e2=[0.0, 1.0, 0.0])
    """
    centre, along, axes = _vector("c", c), _vector("e1", e1), np.empty((3, 3))
    if fault := _core.make_frame(centre, along, axes):
        raise InputError(_FAULTS[fault].format(c=centre.tolist(), e1=along.tolist()))
    return Frame(*axes)


def _vector(name: str, value: Any) -> Doubles:
    if isinstance(value, Mapping):
        if missing := [key for key in "xyz" if key not in value]:
            raise InputError(f"{name} has no key {missing[0]!r}, but a mapping needs x, y and z")
        value = [value[key] for key in "xyz"]
    elif all(hasattr(value, key) for key in "xyz"):
        parts = [getattr(value, key) for key in "xyz"]
        value = [part() if callable(part) else part for part in parts]  # methods in Houdini and Qt
    elif not hasattr(value, "__len__"):
        raise InputError(
            f"{name} is {value!r}, but must be a sequence, mapping or object with x, y and z"
        )
    vector = reals(name, value, np.float64)
    if vector.shape != (3,):
        raise InputError(f"{name} has shape {vector.shape}, but must be three numbers")
    return finite(name, vector.copy())


def _require_orthonormal(axes: Doubles) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        errors = axes @ axes.T - np.eye(3), np.cross(axes[0], axes[1]) - axes[2]
    if not all((np.abs(error) <= _ORTHONORMAL_TOLERANCE).all() for error in errors):
        raise InputError(
            "c, e1 and e2 must be orthonormal in float64, with e2 = cross(c, e1); "
            "make a new frame with nt.frame(c, e1)"
        )
