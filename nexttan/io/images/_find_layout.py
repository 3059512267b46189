"""Which channels of an image hold the normal. No header says, so the values have to.

Three things are true of a tangent-space map: x and y gather around 0 inside the unit disc, z
completes a unit vector, and x and y are the two slopes of one surface. The answer is red, green and
blue unless the texels plainly say otherwise.
"""

from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats
from nexttan._maps._channel_layout import DATA, Channels, as_layout
from nexttan.io.images._image import Texels
from nexttan.io.images._map_layout import LEAN, fractions, sample_rows
from nexttan.io.images.oiio import full_scale

# As fractions of full scale: how far lossy compression lifts an empty channel, at worst and on
# average, and how far it parts a copy from its original.
_EMPTY_WORST, _EMPTY_MEAN, _COPY_MEAN = 0.35, 0.03, 0.015
# The correlation above which two channels are taken for the slopes of one surface.
_ONE_SURFACE = 0.35
# The sine of the tilt below which z is 1, however the map was made.
_FLAT = 0.2
_RED, _GREEN, _BLUE, _ALPHA = range(4)


class FoundLayout(NamedTuple):
    channels: Channels
    is_sure: bool = True
    """False if another layout fits the texels too."""


def find_layout(texels: Texels, signed: bool) -> FoundLayout:
    """The likeliest layout. The signs and the order of x and y are left to `check`."""
    if texels.shape[2] == 2:
        return FoundLayout(2)
    values = sample_rows(texels)
    values = values[np.abs(values[:, :3]).max(axis=1) > 0.02] if not signed else values
    vectors = values if signed else 2 * values - 1
    if texels.shape[2] == 4 and not signed and (found := _with_x_in_alpha(texels, vectors)):
        return found
    if _has_empty_blue(texels, signed):
        return FoundLayout(2)
    vectors = vectors[np.abs(vectors[:, :3]).max(axis=1) > 0.04]  # a baker's grey background
    if not _are_slopes(vectors[:, :2]) or not _blue_is_not_z(vectors):
        return FoundLayout(3)
    is_flat = np.ptp(vectors[:, :2], axis=0).max() < 0.02
    if is_flat or _surface_share(texels, _RED) > _ONE_SURFACE:
        return FoundLayout("x,y,data")
    return FoundLayout(3, is_sure=False)


def _with_x_in_alpha(texels: Texels, vectors: Floats) -> FoundLayout | None:
    """DXT5nm and its kin, whose red and blue hold fillers, z or other data."""
    if not len(vectors) or texels[..., _ALPHA].min() == full_scale(texels.dtype):
        return None
    red, blue = (_filler(vectors, channel) for channel in (_RED, _BLUE))
    is_plain = red == "1" == blue and texels[..., _RED].min() == full_scale(texels.dtype)
    if not is_plain and not _are_slopes(vectors[:, [_ALPHA, _GREEN]], lean=3 * LEAN):
        return None
    if red == DATA:
        in_red, in_alpha = (_surface_share(texels, channel) for channel in (_RED, _ALPHA))
        if _are_unit(vectors[:, :3]) or in_alpha < max(_ONE_SURFACE, 2 * in_red):
            return None
    if blue == DATA and _are_unit(vectors[:, [_ALPHA, _GREEN, _BLUE]]):
        blue = "z"
    return FoundLayout(as_layout(f"{red},y,{blue},x").channels, is_sure=red != "y")


def _filler(vectors: Floats, channel: int) -> str:
    """The slot of a channel that holds no axis of its own."""
    values = vectors[:, channel]
    for slot, filler in (("0", -1), ("1", 1), ("y", vectors[:, _GREEN])):
        distance = np.abs(values - filler) / 2
        # A flat map's red equals its green too, but then its blue does not.
        is_possible = slot != "y" or channel == _BLUE or not _are_unit(vectors[:, :3])
        if is_possible and distance.mean() < _COPY_MEAN and distance.max() < 0.1:
            return slot
    return DATA


def _are_slopes(xy: Floats, lean: float = LEAN) -> bool:
    """Whether two channels can be x and y. Those of a picture rise and fall together."""
    if not len(xy) or np.hypot(*np.median(xy, axis=0)) > lean:
        return False
    x, y = xy.T
    return bool(np.mean(np.hypot(x, y) < 1.05) > 0.95 and np.std(x - y) >= 0.4 * np.std(x + y))


def _are_unit(vectors: Floats) -> bool:
    return bool(np.median(np.abs(np.linalg.norm(vectors, axis=1) - 1)) < 0.05)


def _blue_is_not_z(vectors: Floats) -> bool:
    """Whether blue varies among flat texels. A scaled or miscoded z is still the same in all."""
    blue = np.abs(vectors[np.hypot(*vectors[:, :2].T) < _FLAT, _BLUE])
    if len(blue) < max(32, len(vectors) / 50):
        return False
    low, high = np.percentile(blue, (5, 95))
    return bool(high - low > 0.25)


def _surface_share(texels: Texels, x: int) -> float:
    """How well the channel `x` and green keep to d2h/dudv = d2h/dvdu, from 0 to 1, in any sign."""
    height, width = texels.shape[:2]
    if min(height, width) < 4:
        return 0
    rows, columns = (np.arange(0, side - 1, side // 128 + 1) for side in (height, width))
    a, b, c, d = (
        fractions(texels[rows[:, None] + down, columns + across])
        for down, across in ((0, 0), (0, 1), (1, 0), (1, 1))
    )
    # Square roots keep the few large steps at the borders of islands from outvoting the rest.
    x_down, y_across = (
        np.sign(step) * np.sqrt(np.abs(step), dtype=np.float64)
        for step in ((c + d - a - b)[..., x], (b + d - a - c)[..., _GREEN])
    )
    energy = np.sqrt(np.sum(x_down**2) * np.sum(y_across**2))
    return float(abs(np.sum(x_down * y_across)) / energy) if energy else 0


def _has_empty_blue(texels: Texels, signed: bool) -> bool:
    """Black; or the middle grey of unpacked signed BC5, where x and y are too short for z = 0."""
    sample, blue, scale = sample_rows(texels), texels[..., _BLUE], full_scale(texels.dtype)
    if signed:
        return not sample[:, _BLUE].any() and not blue.any()
    if sample[:, _BLUE].mean() <= _EMPTY_MEAN:
        return bool(blue.max() <= _EMPTY_WORST * scale)
    if np.abs(sample[:, _BLUE] - 0.5).max() > 1 / 255:
        return False
    return bool(blue.min() == blue.max() and np.median(np.hypot(*(sample[:, :2].T - 0.5))) < 0.45)
