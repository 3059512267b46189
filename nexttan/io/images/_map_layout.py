"""Which channels of an image hold the normal. No header says, so the values have to."""

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._progress import steps
from nexttan._maps._texels import Channels
from nexttan.io.images._image import Texels
from nexttan.io.images.oiio import full_scale, rescaled

# As fractions of full scale: how far lossy compression moves a grey texel's channels apart, and
# how far it lifts an empty channel, at worst and on average.
_GREY_SPREAD, _EMPTY_WORST, _EMPTY_MEAN = 3.5 / 255, 0.35, 0.03
# How far the median x and y of a tangent-space map may be from 0.
_LEAN = 0.15


def is_grey(texels: Texels) -> bool:
    """Whether the image has no colour, however many channels it was saved with."""
    if texels.shape[2] < 3:
        return True
    strips = (texels[rows, :, :3].astype(np.float32) for rows in steps(len(texels), 32, None))
    spread = _GREY_SPREAD * full_scale(texels.dtype)
    with np.errstate(invalid="ignore", over="ignore"):
        return not any((np.abs(s[..., 1:] - s[..., :1]) > spread).any() for s in strips)


def is_height_map(texels: Texels) -> bool:
    """`is_grey`, unless its grey and alpha are the x and y of a normal map."""
    # Two channels are stored as grey and alpha. Real alpha is nearly all clear or opaque, and as y
    # that would lay every normal flat in the plane.
    if texels.shape[2] == 2 and np.median(np.abs(_sample(texels)[:, 1] - 0.5)) != 0.5:
        return False
    return is_grey(texels)


def seems_signed(texels: Texels) -> bool:
    """Whether floats run from -1 to 1."""
    xy = _sample(texels)[:, :2]
    return bool((xy < 0).mean() > 0.05 or np.median(np.abs(xy).max(axis=1)) < 0.05)


def holds_normals(texels: Texels, channels: Channels, signed: bool) -> bool:
    """Whether the texels are those of a normal map, and not of colour, roughness or masks.

    In tangent space they gather around +z. A map that leans as a whole, or is in object space,
    passes only if it has many directions and nearly all are of unit length.
    """
    vectors = _foreground(_sample(texels), channels, signed)
    if not len(vectors):
        return False
    lengths, lean = np.linalg.norm(vectors, axis=1), np.hypot(*np.median(vectors[:, :2], axis=0))
    if channels != 3:
        return bool(lean < _LEAN and np.mean(lengths < 1.05) > 0.9)
    x, y, z = vectors.T
    is_unit_or_full_blue = (np.abs(lengths - 1) < 0.15) | (z > 0.98) & (np.hypot(x, y) < 1.05)
    if lean < _LEAN and np.mean(is_unit_or_full_blue & (z > 0)) > 0.75:
        return True
    # A map that was scaled down as a colour has short vectors. So has a blue-grey picture, but its
    # red and green rise and fall together.
    if lean < _LEAN / 3 and np.median(z) > 0.4 and np.mean((z > 0) & (lengths < 1.15)) > 0.9:
        return bool(np.std(x - y) > 0.5 * np.std(x + y))
    unit = vectors[np.abs(lengths - 1) < 0.05]
    return len(unit) > 0.9 * len(vectors) and len(np.unique(np.rint(8 * unit), axis=0)) >= 16


def _foreground(sample: Floats, channels: Channels, signed: bool) -> Floats:
    """As vectors, without the black or the zero vectors that bakers leave between islands."""
    values = sample[:, [3, 1]] if channels == "dxt5nm" else sample[:, :channels]
    vectors: Floats = values if signed else 2 * values - 1
    if not signed:
        vectors = vectors[np.abs(values).max(axis=1) > 0.02]
    return vectors[np.abs(vectors).max(axis=1) > 0.02] if channels == 3 else vectors


def refuse_grey(texels: Texels) -> None:
    if is_height_map(texels):
        raise InputError(
            "is grey, so it is probably a height map; "
            "from_height or `nexttan map from-height` makes normals from one"
        )


def refuse_signed(texels: Texels) -> None:
    """Floats from -1 to 1 that were read as 0 to 1 would all lean one way, without a word."""
    if seems_signed(texels):
        raise InputError(
            "holds floats that seem to run from -1 to 1, not from 0 to 1; "
            "say which with signed=, or in a command with --input-range"
        )


def find_channels(texels: Texels, signed: bool) -> Channels:
    """2 if blue is missing or empty, "dxt5nm" if x has been moved to alpha, and else 3."""
    if texels.shape[2] == 2 or _has_empty_blue(texels, signed):
        return 2
    if texels.shape[2] == 4:
        red, alpha = texels[..., 0], texels[..., 3]
        if red.min() == full_scale(texels.dtype) > alpha.min():
            return "dxt5nm"
    return 3


def _has_empty_blue(texels: Texels, signed: bool) -> bool:
    """Black; or the middle grey of unpacked signed BC5, where x and y are too short for z = 0."""
    sample, blue, scale = _sample(texels), texels[..., 2], full_scale(texels.dtype)
    if signed:
        return not sample[:, 2].any() and not blue.any()
    if sample[:, 2].mean() <= _EMPTY_MEAN:
        return bool(blue.max() <= _EMPTY_WORST * scale)
    if np.abs(sample[:, 2] - 0.5).max() > 1 / 255:
        return False
    return bool(blue.min() == blue.max() and np.median(np.hypot(*(sample[:, :2].T - 0.5))) < 0.45)


def sample_grid(texels: Texels) -> Texels:
    """At most 128 x 128 of them, evenly spread."""
    down, across = (side // 128 + 1 for side in texels.shape[:2])
    return texels[::down, ::across]


def _sample(texels: Texels) -> Floats:
    """A grid of the texels, as rows of fractions that are safe to take statistics of."""
    grid = rescaled(sample_grid(texels), np.float32).reshape(-1, texels.shape[2])
    return np.nan_to_num(grid, nan=0.5).clip(-2, 2)
