"""Stored texels to unit normals and back."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, element, image_size, number, real_array, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, map_rows, output
from nexttan._maps._channel_layout import ChannelLayout, Channels, as_layout
from nexttan._maps._conventions import Green

__all__ = [
    "Channels", "decode", "decode_as", "directions", "encode", "normal_image", "texel_dtype",
]  # fmt: skip

# Both in the order of the core's enums. The core takes these layouts without a copy.
_TYPES = ("uint8", "int8", "uint16", "int16", "float16", "float32", "float64")
_PLACES = ((0, 1), (0, 1, 2), (3, 1))
_SLOTS = (("x", "y"), ("x", "y", "z"), ("1", "y", "1", "x"))

_RANGE_SAMPLES = 251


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
    channels : {2, 3, "dxt5nm"} or str, optional
        2 reads red and green and rebuilds z, whatever blue holds. "dxt5nm" does the same with x
        from alpha. A layout such as "y,-x,data" says what each channel holds. The default is 3 if
        there is a blue channel.
    signed : bool, optional
        True if floats run from -1 to 1 and not from 0 to 1.
    out : float32 (..., 3), optional
        Where to put the result.

    Raises
    ------
    InputError
        If the texels lack a channel, or are floats that plainly do not run from 0 to 1.

    Examples
    --------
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
    layout = _typed_layout(array.dtype, channels, signed, green)
    if array.shape[-1] <= max(layout.places):
        raise InputError(
            f"texels has {array.shape[-1]} channels, but channels={channels!r} "
            f"needs {max(layout.places) + 1}"
        )
    if array.dtype.kind == "f" and not layout.signed:
        _refuse_out_of_range(array, layout, may_be_signed=signed is None)
    return decode_as(array, layout, out)


def decode_as(texels: NDArray[Any], layout: ChannelLayout, out: Floats | None = None) -> Floats:
    """`decode` for texels that are known to fit the layout."""
    native, places = texels.astype(texels.dtype.name, copy=False), layout.places
    if "z01" in layout.slots and not layout.signed:
        native, places = native[..., places] / np.float32(_full_scale(native.dtype)), (0, 1, 2)
        native[..., 2] = (native[..., 2] + 1) / 2
    elif places not in _PLACES:
        native, places = native[..., places], (0, 1, 2)[: len(places)]
    format = _TYPES.index(native.dtype.name), _PLACES.index(places), layout.signed
    x, y, z = (*layout.signs, 1)[:3]
    normals = map_rows(_core.decode_texels, {"texels": native}, *format, y < 0, out=out)
    if min(x, z) < 0:
        normals *= np.array([x, 1, z], np.float32)
    return normals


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
        The type of the texels.
    channels : {2, 3, "dxt5nm"} or str
        "dxt5nm" gives four: (1, y, 1, x). A layout such as "y,-x,0" says what each channel holds,
        and its "data" channels are filled with 1. A layout without z refuses z < 0.
    green : {"up", "down"}
        The convention to store.
    signed : bool, optional
        True to store floats from -1 to 1 and not from 0 to 1.
    dither : bool
        Round integers up or down by a fixed noise pattern, which trades bands for grain.
    max_tilt : float, optional
        Degrees from +Z. A normal that leans further is brought back to it, keeping its heading.
    out : array, optional
        Where to put the result.

    Raises
    ------
    InputError
        If the layout or the dtype cannot hold a normal.

    Examples
    --------
    >>> nt.encode([0, 0, 1]).tolist()
    [128, 128, 255]
    >>> nt.encode([0.6, 0, -0.8], channels=2, max_tilt=90).tolist()
    [255, 128]
    """
    array = directions("normals", normals)
    stored = texel_dtype(dtype)
    layout = _typed_layout(stored, channels, signed, green)
    tilt = 180.0 if max_tilt is None else number("max_tilt", max_tilt, minimum=0, maximum=180)
    slots = layout.with_green("up").slots
    if slots in _SLOTS:
        return _encoded(array, stored, layout, _SLOTS.index(slots), dither, tilt, out)

    x, _, z = (*layout.signs, 1)[:3]
    kind = int(layout.holds_any_direction)
    if z < 0:  # the tilt is from +z, so it is limited first
        array, tilt = encode(array, dtype=np.float32, signed=True, max_tilt=tilt), 180
    axes = _encoded(array * np.array([x, 1, z], np.float32), stored, layout, kind, dither, tilt)
    if "z01" in slots:
        heights = encode(array, dtype=np.float32, signed=True, max_tilt=tilt)[..., 2:]
        heights = heights * _full_scale(stored)
        axes = np.concatenate([axes, heights if stored.kind == "f" else np.rint(heights)], axis=-1)
    with output(out, (*axes.shape[:-1], len(slots)), stored, [axes]) as texels:
        for channel, slot in enumerate(slots):
            axis, filler = layout.axis(channel), 0 if slot == "0" else _full_scale(stored)
            texels[..., channel] = filler if axis is None else axes[..., axis]
    return texels if out is None else out


def _encoded(
    normals: Floats,
    dtype: np.dtype[Any],
    layout: ChannelLayout,
    kind: int,
    dither: bool,
    tilt: float,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]:
    """In the core's layout number `kind`, with the range and the green of `layout`."""
    format = _TYPES.index(dtype.name), kind, layout.signed, layout.green == "down"
    limit = tilt < 180, math.cos(math.radians(tilt)), math.sin(math.radians(tilt))
    shape, rows = broadcast_rows({"normals": normals})
    with output(out, (*shape, len(_SLOTS[kind])), dtype, [normals], in_place=True) as texels:
        refused = _core.encode_texels(*rows, *format, dither, *limit, texels, math.prod(shape))
        if refused is not None:
            normal = normals[np.unravel_index(refused, shape)]
            raise InputError(f"{element('normals', refused, shape)} {_refusal(normal, dtype)}")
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


def _typed_layout(
    dtype: np.dtype[Any], channels: Channels, signed: bool | None, green: Green
) -> ChannelLayout:
    layout = as_layout(channels, signed or dtype.kind == "i", green)
    if (dtype.kind == "u" and layout.signed) or (dtype.kind == "i" and signed not in (None, True)):
        raise InputError(
            f"signed is {dtype.kind == 'u'}, but for integers the dtype decides: {dtype}"
        )
    return layout


def _full_scale(dtype: np.dtype[Any]) -> int:
    return 1 if dtype.kind == "f" else int(np.iinfo(dtype).max)


def _refuse_out_of_range(texels: NDArray[Any], layout: ChannelLayout, may_be_signed: bool) -> None:
    """Judged by a sample. Filtering overshoots a little, and only near edges, so it passes."""
    count, width = math.prod(texels.shape[:-1]), texels.shape[-1]
    sample = texels
    if count > _RANGE_SAMPLES:  # by the golden ratio, which falls in step with no pattern
        rows = (np.arange(_RANGE_SAMPLES) * 0.6180339887 % 1 * count).astype(np.intp)
        sample = texels[np.unravel_index(rows, texels.shape[:-1])]
    if not count or (sample.min() >= 0 and sample.max() <= 1):
        return
    xy = sample.reshape(-1, width)[:, layout.places[:2]].astype(np.float64)
    sizes = np.abs(xy).max(axis=1)
    xy, sizes = xy[sizes > 0], sizes[sizes > 0]  # without NaN, or a black background
    if np.count_nonzero((sizes > 2) & (sizes < 2**17)) > len(xy) / 2:
        scale = ((255, 65535), (127, 32767))[int(np.median(xy) < 2)][int(np.median(sizes) > 300)]
        raise InputError(
            f"texels holds floats such as {xy.max():.4g}, but floats must run from 0 to 1; "
            f"if they were sampled or resized from integers, divide them by {scale}"
        )
    is_signed = (sizes <= 2) & (xy.min(axis=1) < 0) & (np.hypot(*(xy - 0.5).T) > 0.6)
    if may_be_signed and np.count_nonzero(is_signed) > len(xy) / 3:
        raise InputError(
            f"texels holds floats as low as {xy.min():.2g}, so they seem to run from -1 to 1 and "
            "not from 0 to 1; say which with signed=True or signed=False"
        )


def _refusal(normal: Floats, dtype: np.dtype[Any]) -> str:
    if not np.isfinite(normal).all():
        return f"is {normal.tolist()}, which {dtype} cannot hold"
    return (
        f"has z = {normal[2]:.3g}, but two channels cannot hold z < 0; "
        "limit the tilt with max_tilt=90 (--max-tilt 90) or less, or keep three channels"
    )
