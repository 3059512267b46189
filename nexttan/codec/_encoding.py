"""A unit vector as two or three small integers."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import (
    Floats,
    choice,
    element,
    number,
    packed,
    real_array,
    whole_number,
)
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, output
from nexttan._maps._texels import directions
from nexttan.codec._domain import refusal

Name = Literal["xyz", "xy", "octahedral", "hemi-octahedral", "spherical", "stereographic"]

#: Every name that `Encoding` takes.
NAMES: tuple[Name, ...] = get_args(Name)

_WHOLE_SPHERE = ("xyz", "octahedral", "spherical")


@dataclass(frozen=True)
class Encoding:
    """One way to store a direction. Its codes are the same on every platform and in every version.

    Parameters
    ----------
    name
        One of `NAMES`; docs/encodings.md gives each formula.
    bits
        For each component, from 2 to 16.
    signed
        Signed codes (SNORM) hold the axes exactly. Unsigned ones (UNORM) have no code for zero.
    precise
        Take whichever neighbouring code decodes closest, instead of rounding each component.
        Decoding is the same either way.
    cap
        For ``"stereographic"`` only: the tilt from +Z that it covers, in degrees; 90 by default.

    Raises
    ------
    InputError
        If the name is unknown, or `bits` or `cap` is out of range.

    Examples
    --------
    >>> octahedral = nt.codec.Encoding("octahedral", 8)
    >>> octahedral.encode([[0, 0, 1], [0.6, 0, -0.8]]).tolist()
    [[0, 0], [127, 73]]
    >>> octahedral.decode([0, -127]).tolist()
    [0.0, -1.0, 0.0]
    """

    name: Name
    bits: int = 8
    _: KW_ONLY
    signed: bool = True
    precise: bool = False
    cap: float | None = None

    def __post_init__(self) -> None:
        choice("name", self.name, NAMES)
        object.__setattr__(self, "bits", whole_number("bits", self.bits, minimum=2, maximum=16))
        if self.name == "stereographic":
            cap = 90 if self.cap is None else self.cap
            object.__setattr__(self, "cap", number("cap", cap, minimum=1, maximum=179))
        elif self.cap is not None:
            raise InputError(f"cap is {self.cap!r}, but only 'stereographic' has one")

    def __str__(self) -> str:
        words = [self.name, f"{self.components}x{self.bits}"]
        words += ["unsigned"] * (not self.signed) + ["precise"] * bool(self.precise)
        return " ".join(words if self.cap in (None, 90) else [*words, f"cap {self.cap:g}"])

    @property
    def components(self) -> int:
        """How many integers make a code."""
        return 3 if self.name == "xyz" else 2

    @property
    def max_tilt(self) -> float:
        """The domain: how many degrees from +Z a direction may be."""
        return self.cap or (180.0 if self.name in _WHOLE_SPHERE else 90.0)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The smallest integer type that holds a component."""
        return np.dtype(f"{'i' if self.signed else 'u'}{1 if self.bits <= 8 else 2}")

    def encode(self, normals: ArrayLike, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Integer codes of shape ``(..., components)``.

        Parameters
        ----------
        normals : (..., 3) array_like
            Vectors of any length.
        out : array of `dtype`, optional
            Where to write the result.

        Raises
        ------
        InputError
            If a vector is zero, is not finite or is tilted past `max_tilt`.
        """
        given = directions("normals", normals)
        shape, (rows,) = broadcast_rows({"normals": given})
        with output(out, (*shape, self.components), self.dtype, [given]) as codes:
            bad = _core.encode_units(rows, self._format(), codes, math.prod(shape))
            if bad is not None:
                limit = f"{self.name} stops at {self.max_tilt:g}; octahedral holds any direction"
                raise refusal("normals", given, bad, limit)
        return codes if out is None else out

    def decode(self, codes: ArrayLike, *, out: Floats | None = None) -> Floats:
        """Unit vectors of shape ``(..., 3)``.

        Parameters
        ----------
        codes : (..., components) array_like
            Integers, as `encode` gives them.
        out : float32 array, optional
            Where to write the result.

        Raises
        ------
        InputError
            If a code is not an integer, is out of range or stands for the zero vector.
        """
        stored = self._checked(real_array("codes", codes))
        shape = stored.shape[:-1]
        with output(out, (*shape, 3), np.float32, [stored]) as normals:
            bad = _core.decode_units(stored, self._format(), normals, math.prod(shape))
            if bad is not None:
                raise InputError(f"{element('codes', bad, shape)} is zero, which has no direction")
        return normals if out is None else out

    def _format(self) -> tuple[int, int, bool, bool, float]:
        return NAMES.index(self.name), self.bits, self.signed, self.precise, self.max_tilt

    def _checked(self, codes: NDArray[Any]) -> NDArray[Any]:
        if codes.shape[-1:] != (self.components,):
            raise InputError(
                f"codes has shape {codes.shape}, but its last axis must be {self.components} long"
            )
        if codes.dtype.kind not in "iu":
            raise InputError(f"codes is of dtype {codes.dtype}, but must hold integers")
        if codes.dtype.kind == "u" and self.signed:
            raise InputError(
                f"codes is of dtype {codes.dtype}, but {self} is signed; "
                f"make the Encoding with signed=False, or view the codes as {self.dtype}"
            )
        low = -(2 ** (self.bits - 1)) if self.signed else 0
        high = low + 2**self.bits - 1
        if codes.size and not low <= int(codes.min()) <= int(codes.max()) <= high:
            first = int(np.argmax((codes < low) | (codes > high)))
            raise InputError(
                f"{element('codes', first, codes.shape)} is {codes.flat[first]}, "
                f"but {self} runs from {low} to {high}; check bits and signed"
            )
        return packed(codes.astype(self.dtype, copy=False))
