"""All that can be measured, and what comes back from it."""

import inspect
import math
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from nexttan._base._checks import Floats, real_array, vectors
from nexttan._base._errors import InputError
from nexttan._maps._texels import directions
from nexttan.codec import FRAME_NAMES, NAMES, Encoding, FrameEncoding
from nexttan.codec._block_formats import MAP_FORMATS


@runtime_checkable
class Codec(Protocol):
    """It encodes normals, or normals and tangents, and decodes to the same."""

    def encode(self, *args: Any, **kwargs: Any) -> Any: ...
    def decode(self, *args: Any, **kwargs: Any) -> Any: ...


@runtime_checkable
class AnyArray(Protocol):
    """NumPy's, or any other that DLPack can read."""

    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


#: A string names a block format. An array holds decoded normals, and a tuple decoded frames.
AnyEncoding = Codec | str | AnyArray | tuple[AnyArray, AnyArray]

#: The types whose error can be found for any direction, and those that need a map.
FOR_ANY_DIRECTION = (Encoding, Codec)
FOR_A_MAP = (*FOR_ANY_DIRECTION, str, AnyArray, tuple)


class RoundTrip(NamedTuple):
    normals: Floats
    tangents: Floats | None
    #: For each direction or frame; NaN if that cannot be told.
    bits: float


def is_decoded(encoding: object) -> bool:
    return isinstance(encoding, (AnyArray, tuple))


def stores_frames(encoding: object) -> bool:
    """Whether its ``encode`` cannot be called with normals alone."""
    if not isinstance(encoding, Codec):
        return False
    try:
        inspect.signature(encoding.encode).bind(None)
    except TypeError:
        return True
    except ValueError:  # a compiled function need not have a signature
        pass
    return False


def label(encoding: AnyEncoding) -> str:
    """A name for tables and figures."""
    if is_decoded(encoding):
        return "decoded"
    has_own_name = type(encoding).__str__ is not object.__str__
    return str(encoding) if has_own_name else type(encoding).__name__


def max_tilt(encoding: AnyEncoding) -> float:
    """The domain of any encoding, in degrees from +Z."""
    if isinstance(encoding, str) and encoding in MAP_FORMATS:
        return MAP_FORMATS[encoding].max_tilt
    if isinstance(encoding, Codec) or is_decoded(encoding):
        return float(getattr(encoding, "max_tilt", 180))
    for kind, names in (("Encoding", NAMES), ("FrameEncoding", FRAME_NAMES)):
        if isinstance(encoding, str) and encoding in names:
            raise InputError(f"encoding is only a name; pass nt.codec.{kind}({encoding!r})")
    found = repr(encoding) if isinstance(encoding, str) else f"a {type(encoding).__name__}"
    raise InputError(
        f"encoding is {found}, but must be an nt.codec.Encoding, another object with encode and "
        "decode, an array of decoded normals, 'bc5' or 'bc5-signed', or another block format: "
        "'bc1', 'bc3nm', 'bc7', 'eac-rg11', 'astc-4x4' to 'astc-12x12'"
    )


def round_trip(encoding: AnyEncoding, normals: Floats, tangents: Floats | None) -> RoundTrip:
    """Directions inside the encoding's domain, or whole frames, as they come back from storage."""
    if tangents is not None and isinstance(encoding, (Encoding, str)):
        raise InputError(f"tangents are given, but {encoding} stores only normals")
    if isinstance(encoding, str):
        stored = MAP_FORMATS[encoding]
        return RoundTrip(stored.round_trip(normals), None, stored.blocks.bits)
    decoded, bits = encoding, math.nan
    if isinstance(encoding, Codec):
        # A codec that is not ours may work in place, which would hide its error.
        ours = isinstance(encoding, (Encoding, FrameEncoding))
        given = [a if ours else a.copy() for a in (normals, tangents) if a is not None]
        codes = encoding.encode(*given)
        decoded, bits = encoding.decode(codes), _bits(encoding, codes, normals.size // 3)
    return _checked(decoded, normals.shape, tangents is not None, bits)


def measured_directions(name: str, value: Any) -> Floats:
    """Normals, or tangents without their sign. A map must have been decoded."""
    array = real_array(name, value)
    found = directions(name, array[..., :3] if array.shape[-1:] == (4,) else array)
    if found.ndim == 3 and found.size and _are_float_texels(found):
        raise InputError(f"{name} holds texels from 0 to 1, not vectors; decode them first")
    return found


def _are_float_texels(image: Floats) -> bool:
    """Whether most are of unit length once they are decoded, and not as they are."""
    some = image[:: len(image) // 64 + 1, :: image.shape[1] // 64 + 1]
    if not (some.min() >= 0 and some.max() <= 1):
        return False
    is_unit, would_be = (abs(np.linalg.norm(v, axis=-1) - 1) < 0.05 for v in (some, 2 * some - 1))
    return bool((would_be & ~is_unit).mean() > 0.5)


def _checked(decoded: Any, shape: tuple[int, ...], has_tangents: bool, bits: float) -> RoundTrip:
    if isinstance(decoded, tuple) != has_tangents or (has_tangents and len(decoded) != 2):
        raise InputError(
            "what is decoded must be the tuple (normals, tangents) if tangents are given, "
            "and else one array of normals"
        )
    normals = measured_directions("decoded normals", decoded[0] if has_tangents else decoded)
    tangents = vectors("decoded tangents", decoded[1], 4) if has_tangents else None
    for found in (normals, tangents):
        if found is not None and found.shape[:-1] != shape[:-1]:
            raise InputError(
                f"what is decoded has shape {found.shape}, but normals has {shape}; "
                "a mesh has one for each corner"
            )
    return RoundTrip(normals, tangents, bits)


def _bits(encoding: Codec, codes: Any, count: int) -> float:
    if isinstance(encoding, Encoding):
        return encoding.bits * encoding.components
    if isinstance(encoding, FrameEncoding):
        return encoding.frame_bits
    return 8 * _byte_count(codes) / count


def _byte_count(codes: Any) -> float:
    if isinstance(codes, tuple):  # a buffer for the normals and one for the tangents
        return sum(map(_byte_count, codes))
    return len(codes) if isinstance(codes, bytes) else getattr(codes, "nbytes", math.nan)
