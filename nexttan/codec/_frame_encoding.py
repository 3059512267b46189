"""A normal, a tangent and the bitangent's sign in one or two 32-bit words."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import (
    Floats,
    choice,
    element,
    finite,
    packed,
    real_array,
    vectors,
    whole_number,
)
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, output
from nexttan._geometry._angles import refuse_zero
from nexttan._maps._texels import directions

FrameName = Literal["quaternion", "octahedral-angle", "octahedral-pair", "10-10-10-2"]
Words = NDArray[np.uint32]

#: Every name that `FrameEncoding` takes.
FRAME_NAMES: tuple[FrameName, ...] = get_args(FrameName)

FRAME_BITS = range(4, 17)


class _FieldCounts(NamedTuple):
    usual_bits: int
    components: int
    other_bits: int


_FIELDS = {
    "quaternion": _FieldCounts(16, 4, 0),
    "octahedral-angle": _FieldCounts(10, 3, 2),
    "octahedral-pair": _FieldCounts(16, 4, 0),
    "10-10-10-2": _FieldCounts(10, 6, 4),
}


class DecodedFrames(NamedTuple):
    """Unit normals (..., 3), and unit tangents (..., 4) whose last component is 1 or -1."""

    normals: Floats
    tangents: Floats


@dataclass(frozen=True, init=False)
class FrameEncoding:
    """One way to store a vertex's normal, tangent and sign.

    Its codes are the same on every platform and in every version. docs/frame-encodings.md gives
    each bit layout and its decoder in GLSL.

    Parameters
    ----------
    name : {"quaternion", "octahedral-angle", "octahedral-pair", "10-10-10-2"}
        The first two store a rotation, so they make the tangent perpendicular to the normal. The
        last two store each vector as it is.
    bits : int, optional
        The bits of each component, from 4 to 16. The default is 16 for "quaternion" and
        "octahedral-pair", and 10 for "octahedral-angle". "10-10-10-2" takes only 10.

    Raises
    ------
    InputError
        If the name is unknown, or it cannot have that many bits.

    Examples
    --------
    >>> encoding = nt.codec.FrameEncoding("octahedral-angle")
    >>> codes = encoding.encode([0, 0, 1], [0, 1, 0, -1])
    >>> encoding.frame_bits, hex(codes[0])
    (32, '0xcff00000')
    >>> normals, tangents = encoding.decode(codes)
    >>> normals.tolist(), tangents.tolist()
    ([0.0, 0.0, 1.0], [0.0, 1.0, 0.0, -1.0])
    """

    name: FrameName
    bits: int

    def __init__(self, name: FrameName, bits: int | None = None) -> None:
        choice("name", name, FRAME_NAMES)
        wanted = _FIELDS[name].usual_bits if bits is None else whole_number("bits", bits)
        if name == "10-10-10-2" and wanted != 10:
            raise InputError(f"bits is {bits}, but each component of {name} has 10")
        if wanted not in FRAME_BITS:
            raise InputError(f"bits is {bits}, but must be from 4 to 16; it counts one component")
        vars(self).update(name=name, bits=wanted)

    def __str__(self) -> str:
        if self.name == "10-10-10-2":
            return self.name
        return f"{self.name} {_FIELDS[self.name].components}x{self.bits}"

    @property
    def frame_bits(self) -> int:
        """How many bits a whole frame takes. A code is that, rounded up to 32-bit words."""
        fields = _FIELDS[self.name]
        return fields.components * self.bits + fields.other_bits

    def encode(self, normals: ArrayLike, tangents: ArrayLike, *, out: Words | None = None) -> Words:
        """Pack frames into uint32 codes of shape ``(..., 1)``, or ``(..., 2)`` above 32 bits.

        Parameters
        ----------
        normals : (..., 3) array_like
            Vectors of any length.
        tangents : (..., 4) array_like
            Vectors of any length, each with the bitangent's sign. The leading axes broadcast.
        out : uint32 array, optional
            Where to write the result.

        Raises
        ------
        InputError
            If a vector or a sign is zero or not finite. An encoding that stores a rotation also
            refuses a tangent that is parallel to its normal.
        """
        given = {
            "normals": directions("normals", normals),
            "tangents": vectors("tangents", tangents, 4),
        }
        shape, rows = broadcast_rows(given)
        with output(out, (*shape, self._words()), np.uint32, given.values()) as codes:
            bad = _core.encode_frames(*rows, *self._format(), codes, math.prod(shape))
            if bad is not None:
                refuse_broken_frames(**given)
                raise InputError(
                    f"{element('tangents', bad, shape)} is parallel to its normal, which {self} "
                    "cannot hold; compute the tangents again with nt.tangents"
                )
        return codes if out is None else out

    def decode(self, codes: ArrayLike) -> DecodedFrames:
        """Unpack codes into the named tuple ``(normals, tangents)``.

        Parameters
        ----------
        codes : (..., 1) or (..., 2) array_like
            32-bit words, as `encode` gives them.

        Raises
        ------
        InputError
            If the codes have the wrong shape or type, or one of them stands for no frame.
        """
        stored = self._checked(real_array("codes", codes))
        shape = stored.shape[:-1]
        frames = DecodedFrames(*(np.empty((*shape, width), np.float32) for width in (3, 4)))
        bad = _core.decode_frames(stored, *self._format(), *frames, math.prod(shape))
        if bad is not None:
            raise InputError(
                f"{element('codes', bad, shape)} holds a zero vector or more than "
                f"{self.frame_bits} bits, so it is no frame of {self}; check name and bits"
            )
        return frames

    def _format(self) -> tuple[int, int]:
        return FRAME_NAMES.index(self.name), self.bits

    def _words(self) -> int:
        return math.ceil(self.frame_bits / 32)

    def _checked(self, codes: NDArray[np.generic]) -> Words:
        if codes.shape[-1:] != (self._words(),):
            raise InputError(
                f"codes has shape {codes.shape}, but its last axis must be {self._words()} long, "
                f"for the 32-bit words of {self}"
            )
        if codes.dtype.kind not in "iu" or codes.itemsize < 4:
            raise InputError(f"codes is of dtype {codes.dtype}, but must hold 32-bit words")
        words = codes.astype(np.uint32, copy=False)
        if codes.itemsize > 4 and (changed := words != codes).any():
            first = int(np.argmax(changed))
            where = element("codes", first, codes.shape)
            raise InputError(f"{where} is {codes.flat[first]}, which is not a uint32")
        return packed(words)


def refuse_broken_frames(normals: Floats, tangents: Floats) -> None:
    """Raise for the first vector or sign that is zero or not finite, if any is."""
    refuse_zero("normals", finite("normals", normals))
    refuse_zero("tangents", finite("tangents", tangents)[..., :3])
    if (unsigned := tangents[..., 3] == 0).any():
        where = element("tangents", int(np.argmax(unsigned)), unsigned.shape)
        raise InputError(f"{where} has the sign 0, but its last component must be 1 or -1")
