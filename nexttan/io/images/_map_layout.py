"""What kind of image some texels are: heights, normals or neither, and signed or not."""

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._progress import steps
from nexttan._maps._channel_layout import ChannelLayout
from nexttan.io.images._image import Texels
from nexttan.io.images.oiio import full_scale, rescaled

# How far lossy compression moves a grey texel's channels apart, as a fraction of full scale.
_GREY_SPREAD = 3.5 / 255
# How far the median x and y of a tangent-space map may be from 0.
LEAN = 0.15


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
    if texels.shape[2] == 2 and np.median(np.abs(sample_rows(texels)[:, 1] - 0.5)) != 0.5:
        return False
    return is_grey(texels)


def seems_signed(texels: Texels) -> bool:
    """Whether floats run from -1 to 1."""
    xy = sample_rows(texels)[:, :2]
    return bool((xy < 0).mean() > 0.05 or np.median(np.abs(xy).max(axis=1)) < 0.05)


def holds_normals(texels: Texels, layout: ChannelLayout) -> bool:
    """Whether the texels are those of a normal map, and not of colour, roughness or masks.

    In tangent space they gather around +z. A map that leans as a whole, or is in object space,
    passes only if it has many directions and nearly all are of unit length.
    """
    vectors = _foreground(sample_rows(texels), layout)
    if not len(vectors):
        return False
    lengths, lean = np.linalg.norm(vectors, axis=1), np.hypot(*np.median(vectors[:, :2], axis=0))
    if not layout.has_z:
        return bool(lean < LEAN and np.mean(lengths < 1.05) > 0.9)
    x, y, z = vectors.T
    is_unit_or_full_blue = (np.abs(lengths - 1) < 0.15) | (z > 0.98) & (np.hypot(x, y) < 1.05)
    if lean < LEAN and np.mean(is_unit_or_full_blue & (z > 0)) > 0.75:
        return True
    # A map that was scaled down as a colour has short vectors. So has a blue-grey picture, but its
    # red and green rise and fall together.
    if lean < LEAN / 3 and np.median(z) > 0.4 and np.mean((z > 0) & (lengths < 1.15)) > 0.9:
        return bool(np.std(x - y) > 0.5 * np.std(x + y))
    unit = vectors[np.abs(lengths - 1) < 0.05]
    return len(unit) > 0.9 * len(vectors) and len(np.unique(np.rint(8 * unit), axis=0)) >= 16


def _foreground(sample: Floats, layout: ChannelLayout) -> Floats:
    """As vectors, without the black or the zero vectors that bakers leave between islands."""
    values = sample[:, layout.places]
    vectors = as_vectors(sample, layout)
    if not layout.signed:
        vectors = vectors[np.abs(values).max(axis=1) > 0.02]
    return vectors[np.abs(vectors).max(axis=1) > 0.02] if layout.has_z else vectors


def as_vectors(values: Floats, layout: ChannelLayout) -> Floats:
    """Fractions of full scale as x, y and any z, at the length that they are stored with."""
    axes = values[..., layout.places]
    if not layout.signed:
        axes = np.where([layout.slots[p] == "z01" for p in layout.places], axes, 2 * axes - 1)
    return axes * np.array(layout.signs, np.float32)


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


def sample_grid(texels: Texels) -> Texels:
    """At most 128 x 128 of them, evenly spread."""
    down, across = (side // 128 + 1 for side in texels.shape[:2])
    return texels[::down, ::across]


def sample_rows(texels: Texels) -> Floats:
    """A grid of the texels, as rows of `fractions`."""
    return fractions(sample_grid(texels)).reshape(-1, texels.shape[2])


def fractions(texels: Texels) -> Floats:
    """Of full scale, and safe to take statistics of."""
    return np.nan_to_num(rescaled(texels, np.float32), nan=0.5).clip(-2, 2)
