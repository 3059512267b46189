"""Takes every texel into world space through one frame, and back through another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Mask, number, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE, MAX_REBASE_LAYERS
from nexttan._base._progress import Progress
from nexttan._geometry._angles import angular_error
from nexttan._maps._blend import strength
from nexttan._maps._raster import checked_tile, pad
from nexttan._rebasing._layout import Layout
from nexttan._rebasing._pairs import paired_places
from nexttan._rebasing._reading import Reading


@dataclass(frozen=True, eq=False)
class Rebased:
    """What `rebase` returns. Each array's leading axes are the map's (height, width)."""

    normals: Floats
    """Unit normals. In tangent space y is up, whatever the target."""
    covered: Mask
    """The texels whose centres some face covers."""
    errors: Floats
    """Degrees between the shading before and after, on the worst face of each texel."""
    conflicts: Mask
    """The texels that faces share, and on which one is off by more than the tolerance."""
    unchecked: Mask
    """The texels with more than 16 faces, of which the rest were not compared."""


@dataclass
class Change:
    """The options of `rebase`, checked. `is_foreign` says that `onto` was given."""

    before: Reading
    after: Reading
    is_foreign: bool
    tile: int | None
    padding: int
    tolerance: float

    def __post_init__(self) -> None:
        self.tile = None if self.tile is None else checked_tile(self.tile)
        self.padding = whole_number("padding", self.padding, minimum=0, maximum=MAX_IMAGE_SIDE)
        self.tolerance = number("tolerance", self.tolerance, minimum=0, maximum=180)


def rewrite(
    image: Floats, old: Layout, new: Layout, change: Change, progress: Progress | None
) -> Rebased:
    """`image` is of unit normals, and is left as it is. A texel serves the first of its faces."""
    before, after, padding = change.before, change.after, change.padding
    height, width = image.shape[:2]
    normals, errors = image.copy(), np.zeros((height, width), np.float32)
    covered, shared, unchecked = (np.zeros((height, width), bool) for _ in range(3))
    pairs = paired_places(old, new, (width, height), progress, change.is_foreign)
    for was, now, rows, depths in pairs:
        strengths = old.strengths[was.triangles]
        world = before.to_world(_at(image, was.texels), old, was, strengths)
        needed = after.to_map(world, new, now, strengths)
        firsts = np.flatnonzero(np.diff(now.texels, prepend=-1))
        texels = now.texels[firsts]
        normals.reshape(-1, 3)[texels] = needed.take(firsts, axis=0)
        shown = after.to_world(_at(normals, now.texels), new, now, strengths)
        errors.reshape(-1)[texels] = np.maximum.reduceat(angular_error(world, shown), firsts)
        covered.reshape(-1)[texels] = True
        shared[rows], unchecked[rows] = depths > 1, depths > MAX_REBASE_LAYERS
    if not covered.any():
        raise InputError(
            "no face covers a texel of the map; are the UVs sound, and the tile right?"
        )

    sound = covered & ~np.isnan(errors)
    if before.space == after.space == "tangent":
        _carry_margins(normals, image, covered, sound, padding)
    else:
        lost = np.nonzero(covered & ~sound)
        pad(normals, sound, padding, unit=True)
        normals[lost] = np.nan
    return Rebased(
        normals, covered, np.nan_to_num(errors), shared & (errors > change.tolerance), unchecked
    )


def _at(image: Floats, texels: NDArray[np.int64]) -> Floats:
    return image.reshape(-1, 3).take(texels, axis=0)


def _carry_margins(
    normals: Floats, image: Floats, covered: Mask, sound: Mask, padding: int
) -> None:
    """Change each texel around an island as the nearest one inside was changed.

    Padding afresh would lose what the baker put there, and overwrite the rest of a shared atlas.
    """
    changes = normals - image
    pad(changes, sound, padding)
    margin = np.flatnonzero(_grown(covered, padding) & ~covered)
    normals.reshape(-1, 3)[margin] = strength(_at(image, margin) + _at(changes, margin), 1)


def _grown(mask: Mask, reach: int) -> Mask:
    grown = mask.copy()
    for lines in (grown, grown.T):
        done = 0
        while done < reach:
            step = min(done + 1, reach - done)
            lines[step:] |= lines[:-step]
            lines[:-step] |= lines[step:]
            done += step
    return grown
