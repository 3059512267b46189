"""Which channels of an image hold the normal. No header says, so the values have to.

Three things are true of a tangent-space map: x and y gather around 0 inside the unit disc, z
completes a unit vector, and x and y are the two slopes of one surface. The answer is red, green and
blue unless the texels plainly say otherwise.
"""

from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats
from nexttan._maps._channel_layout import DATA, ChannelLayout, Channels, as_layout
from nexttan.io.images._image import Texels
from nexttan.io.images._map_layout import LEAN, fractions, sample_rows
from nexttan.io.images.oiio import full_scale

# As fractions of full scale: how far lossy compression lifts an empty channel, at worst and on
# average, and how far it parts a copy from its original.
_EMPTY_WORST, _EMPTY_MEAN, _COPY_MEAN = 0.35, 0.03, 0.015
# The correlation above which two channels are taken for the slopes of one surface.
_ONE_SURFACE = 0.25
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
    vectors = _sampled_vectors(texels, signed)
    if texels.shape[2] == 4 and not signed and (found := _with_x_in_alpha(texels, vectors)):
        return found
    if _has_empty_blue(texels, signed):
        return FoundLayout(2)
    vectors = _without_grey(vectors)
    if not _are_slopes(vectors[:, :2]):
        return FoundLayout(3)
    if not _blue_varies_where_flat(vectors, by=0.25, outliers=5):
        # Occlusion is often white but for a few crevices.
        return FoundLayout(3, is_sure=not _blue_varies_where_flat(vectors, by=0.12, outliers=0.5))
    is_flat = np.ptp(vectors[:, :2], axis=0).max() < 0.02
    if is_flat or (not _may_be_filtered(vectors) and _surface_share(texels, _RED) > _ONE_SURFACE):
        return FoundLayout("x,y,data")
    return FoundLayout(3, is_sure=False)


def off_unit_share(texels: Texels, layout: ChannelLayout) -> float:
    """The share of the texels whose z, if they store one, is far from what x and y imply."""
    if not layout.has_z:
        return 0
    vectors = _without_grey(_sampled_vectors(texels, layout.signed)[:, layout.places])
    return float(np.mean(np.abs(np.linalg.norm(vectors, axis=1) - 1) > 0.1)) if len(vectors) else 0


def holds_xy_as_grey(texels: Texels) -> bool:
    """Whether one axis fills red, green and blue, and the other alpha. The format says which."""
    if texels.shape[2] != 4:
        return False
    values = sample_rows(texels)
    is_grey = np.abs(values[:, :3] - values[:, [_GREEN]]).mean() < _COPY_MEAN
    return bool(is_grey) and _are_slopes(2 * values[:, [_GREEN, _ALPHA]] - 1, lean=3 * LEAN)


def _sampled_vectors(texels: Texels, signed: bool) -> Floats:
    """Each channel from -1 to 1, without a baker's black background."""
    values = sample_rows(texels)
    return values if signed else 2 * values[np.abs(values[:, :3]).max(axis=1) > 0.02] - 1


def _without_grey(vectors: Floats) -> Floats:
    """Other bakers leave zero vectors between the islands."""
    return vectors.compress(np.abs(vectors[:, :3]).max(axis=1) > 0.04, axis=0)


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


def _blue_varies_where_flat(vectors: Floats, by: float, outliers: float) -> bool:
    """A z that is scaled or miscoded is still the same in all flat texels.

    `outliers` is the percentage that is passed over at each end.
    """
    blue = np.abs(vectors[np.hypot(*vectors[:, :2].T) < _FLAT, _BLUE])
    if len(blue) < max(32, len(vectors) / 50):
        return False
    low, high = np.percentile(blue, (outliers, 100 - outliers))
    return bool(high - low > by)


def _may_be_filtered(vectors: Floats) -> bool:
    """Filtering a rough map shortens its vectors, but never makes them long or turns them down."""
    tilted = vectors[np.hypot(*vectors[:, :2].T) > _FLAT, :3]
    too_long = np.count_nonzero(np.linalg.norm(tilted, axis=1) > 1.06)
    return bool(too_long <= len(tilted) / 10 and np.mean(vectors[:, _BLUE] < 0.1) < 0.02)


def _surface_share(texels: Texels, x: int) -> float:
    """How well the channel `x` and green keep to d2h/dudv = d2h/dvdu, from 0 to 1, in any sign.

    Noise and compression hide it at the finest scale, so the best of several counts.
    """
    steps = [step for step in (1, 2, 4) if 4 * step <= min(texels.shape[:2])]
    return max((_surface_share_at(texels, x, step) for step in steps), default=0)


def _surface_share_at(texels: Texels, x: int, step: int) -> float:
    """Around squares of `step` texels a side, whose edges are summed by the trapezoid rule."""
    rows, columns = (np.arange(0, side - step, side // 64 + 1) for side in texels.shape[:2])
    offsets, weights = np.arange(step + 1), np.r_[0.5, np.ones(step - 1), 0.5]
    squares = fractions(
        texels[(rows[:, None] + offsets)[:, None, :, None], (columns[:, None] + offsets)[:, None]]
    )
    down = (squares[..., -1, :, x] - squares[..., 0, :, x]) @ weights
    across = (squares[..., :, -1, _GREEN] - squares[..., :, 0, _GREEN]) @ weights
    # Square roots keep the few large steps at the borders of islands from outvoting the rest.
    x_down, y_across = (np.sign(change) * np.sqrt(np.abs(change)) for change in (down, across))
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
