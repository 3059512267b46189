"""Stored texels to unit normals and back."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, element, image_size, number, real_array, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, map_rows, output
from nexttan._maps._conventions import Green, is_green_down

Channels = Literal[2, 3, "dxt5nm"]

# Both in the order of the core's enums. Each layout comes with the channels that it takes up.
_TYPES = ("uint8", "int8", "uint16", "int16", "float16", "float32", "float64")
_WIDTHS: dict[Channels, int] = {2: 2, 3: 3, "dxt5nm": 4}


def decode(
    texels: ArrayLike,
    *,
    green: Green = "up",
    channels: Channels | None = None,
    signed: bool | None = None,
    out: Floats | None = None,
) -> Floats:
    """Unit tangent-space normals, float32 ``(..., 3)``, from the texels of a normal map.

    Parameters
    ----------
    texels : (..., 2), (..., 3) or (..., 4)
        8- or 16-bit integers, whose dtype gives their range, or floats.
    green : {"up", "down"}
        The texels' convention: OpenGL's or DirectX's. The result always has y up.
    channels : {2, 3, "dxt5nm"}, optional
        2 reads red and green and rebuilds z, whatever blue holds. "dxt5nm" does the same with x
        from alpha. The default is 3 if there is a blue channel.
    signed : bool, optional
        True if floats run from -1 to 1 and not from 0 to 1.

    >>> nt.decode(np.uint8([255, 255])).astype(float).round(4).tolist()
    [0.7071, 0.7071, 0.0]
    >>> nt.decode([0.5, 0.8, 0.9], green="down").astype(float).round(4).tolist()
    [0.0, -0.6, 0.8]
    """
    array = real_array("texels", texels)
    if array.dtype.kind == "f" and array.dtype.name not in _TYPES:
        array = reals("texels", array, np.float64)
    if array.dtype.name not in _TYPES:
        raise InputError(
            f"texels is of dtype {array.dtype}, which does not say what range they have; pass 8- "
            "or 16-bit integers, such as np.array(texels, np.uint8), or floats from 0 to 1"
        )
    if array.shape[-1:] not in ((2,), (3,), (4,)):
        raise InputError(
            f"texels has shape {array.shape}, but its last axis must hold 2, 3 or 4 channels; "
            "a grey image is probably a height map, which from_height takes"
        )
    if channels is None:
        channels = 2 if array.shape[-1] == 2 else 3
    texel_format = _format(array.dtype, channels, signed, green)
    if array.shape[-1] < _WIDTHS[channels]:
        raise InputError(
            f"texels has {array.shape[-1]} channels, but channels={channels!r} "
            f"needs {_WIDTHS[channels]}"
        )
    native = array.astype(array.dtype.name, copy=False)
    return map_rows(_core.decode_texels, {"texels": native}, *texel_format, out=out)


def encode(
    normals: ArrayLike,
    *,
    dtype: DTypeLike = np.uint8,
    channels: Channels = 3,
    green: Green = "up",
    signed: bool | None = None,
    dither: bool = False,
    max_tilt: float | None = None,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """The texels that store tangent-space normals; the opposite of `decode`.

    Parameters
    ----------
    normals : (..., 3)
        With y up. They are normalised first, and zero counts as flat.
    dtype : uint8, int8, uint16, int16, float16, float32 or float64
    channels : {2, 3, "dxt5nm"}
        "dxt5nm" gives four: (1, y, 1, x). Only 3 can hold z < 0; the others refuse it.
    green : {"up", "down"}
        The convention to store.
    signed : bool, optional
        True to store floats from -1 to 1 and not from 0 to 1.
    dither : bool
        Round integers up or down by a fixed noise pattern, which trades bands for grain.
    max_tilt : float, optional
        Degrees from +Z. A normal that leans further is brought back to it, keeping its heading.

    >>> nt.encode([0, 0, 1]).tolist()
    [128, 128, 255]
    >>> nt.encode([0.6, 0, -0.8], channels=2, max_tilt=90).tolist()
    [255, 128]
    """
    array = directions("normals", normals)
    stored = texel_dtype(dtype)
    texel_format = _format(stored, channels, signed, green)
    tilt = 180.0 if max_tilt is None else number("max_tilt", max_tilt, minimum=0, maximum=180)
    limit = tilt < 180, math.cos(math.radians(tilt)), math.sin(math.radians(tilt))

    shape, rows = broadcast_rows({"normals": array})
    with output(out, (*shape, _WIDTHS[channels]), stored, [array], in_place=True) as texels:
        refused = _core.encode_texels(
            *rows, *texel_format, dither, *limit, texels, math.prod(shape)
        )
        if refused is not None:
            normal = array[np.unravel_index(refused, shape)]
            raise InputError(f"{element('normals', refused, shape)} {_refusal(normal, stored)}")
    return texels if out is None else out


def directions(name: str, value: ArrayLike) -> Floats:
    """Three-vectors, which must not be the texels of an image that was never decoded."""
    array = real_array(name, value)
    if array.dtype.name in ("uint8", "uint16") and array.max(initial=0) > 127:
        raise InputError(f"{name} holds {array.dtype} texels, not vectors; decode them first")
    return vectors(name, array)


def normal_image(name: str, value: ArrayLike) -> Floats:
    """`directions` that make a whole map, within the limit."""
    image = directions(name, value)
    if image.ndim != 3:
        raise InputError(f"{name} has shape {image.shape}, but must be (height, width, 3)")
    image_size(f"the size of {name}", image.shape[1::-1])
    return image


def texel_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """The native dtype for a ``dtype=`` argument."""
    try:
        name = np.dtype(dtype).name
    except TypeError:
        name = repr(dtype)
    if name not in _TYPES:
        raise InputError(f"dtype is {name}, but must be one of {', '.join(_TYPES)}")
    return np.dtype(name)


def check_channels(channels: object) -> None:
    if channels not in tuple(_WIDTHS):
        raise InputError(f"channels is {channels!r}, but must be 2, 3 or 'dxt5nm'")


def _format(
    dtype: np.dtype[Any], channels: Channels, signed: bool | None, green: Green
) -> tuple[int, int, bool, bool]:
    """The fields of the core's nt_texel_format."""
    check_channels(channels)
    if dtype.kind != "f":
        if signed is not None and signed != (dtype.kind == "i"):
            raise InputError(f"signed is {signed}, but for integers the dtype decides: {dtype}")
        signed = dtype.kind == "i"
    layout = list(_WIDTHS).index(channels)
    return _TYPES.index(dtype.name), layout, bool(signed), is_green_down(green)


def _refusal(normal: Floats, dtype: np.dtype[Any]) -> str:
    if not np.isfinite(normal).all():
        return f"is {normal.tolist()}, which {dtype} cannot hold"
    return (
        f"has z = {normal[2]:.3g}, but two channels cannot hold z < 0; "
        "limit the tilt with max_tilt=90 (--max-tilt 90) or less, or keep three channels"
    )
