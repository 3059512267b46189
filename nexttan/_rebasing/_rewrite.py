"""Takes every texel into world space through one frame, and back through another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Mask, number, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE, MAX_REBASE_LAYERS
from nexttan._base._progress import Progress, steps
from nexttan._base._publishing import top_level
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._angles import angular_error
from nexttan._maps._blend import strength
from nexttan._maps._raster import checked_tile, pad
from nexttan._rebasing._layout import Layout
from nexttan._rebasing._pairs import paired_places
from nexttan._rebasing._shader import Shader

#: Gives some rows of a map as new unit normals, so that the whole is never held twice.
RowReader = Callable[[slice], Floats]

_STRIP_ROWS = 256


@top_level
@dataclass(frozen=True, eq=False)
class Rebased:
    """What `rebase` returns. Each array's leading axes are the map's (height, width).

    Attributes
    ----------
    normals
        Unit normals. In tangent space y is up, whatever the target.
    covered
        The texels whose centres some face covers.
    errors
        Degrees between the shading before and after, on the worst face of each texel.
    conflicts
        The texels that faces share, and on which one is off by more than the tolerance.
    unchecked
        The texels with more than 16 faces, of which the rest were not compared.
    """

    normals: Floats
    covered: Mask
    errors: Floats
    conflicts: Mask
    unchecked: Mask


@dataclass
class Change:
    """The options of `rebase`, checked. `is_foreign` says that `onto` was given."""

    before: MapFrame
    after: MapFrame
    is_foreign: bool
    tile: int | None
    padding: int
    tolerance: float

    def __post_init__(self) -> None:
        self.tile = None if self.tile is None else checked_tile(self.tile)
        self.padding = whole_number("padding", self.padding, minimum=0, maximum=MAX_IMAGE_SIDE)
        self.tolerance = number("tolerance", self.tolerance, minimum=0, maximum=180)


class Band(NamedTuple):
    """The covered texels of some rows, with their normals, and then as in `Rebased`."""

    texels: NDArray[np.int64]
    before: Floats
    after: Floats
    errors: Floats
    conflicts: Mask
    unchecked: Mask


def rewrite(
    read: RowReader,
    old: Layout,
    new: Layout,
    change: Change,
    record: Callable[[Band], None],
    progress: Progress | None,
) -> Floats:
    """The new map. A texel serves the first of its faces."""
    normals = read(slice(None))
    height, width = normals.shape[:2]
    flat, covered = normals.reshape(-1, 3), np.zeros((height, width), bool)
    pairs = paired_places(old, new, (width, height), progress, change.is_foreign)
    for was, now, rows, depths in pairs:
        if not len(now.texels):
            continue
        firsts = np.flatnonzero(np.diff(now.texels, prepend=-1))
        texels, values = now.texels[firsts], flat.take(was.texels, axis=0)
        shader = Shader(change.before, old, was)
        world, strengths = shader.to_world(values, shader.strengths), shader.strengths
        shader = Shader(change.after, new, now)
        flat[texels] = needed = shader.to_map(world, strengths).take(firsts, axis=0)
        shown = shader.to_world(flat.take(now.texels, axis=0), strengths)
        errors = np.nan_to_num(np.maximum.reduceat(angular_error(world, shown), firsts))
        covered.reshape(-1)[texels] = True
        layers = depths.take(texels - rows.start * width)
        conflicts, unchecked = (
            (layers > 1) & (errors > change.tolerance),
            layers > MAX_REBASE_LAYERS,
        )
        record(Band(texels, values.take(firsts, axis=0), needed, errors, conflicts, unchecked))
    if not covered.any():
        raise InputError(
            "no face covers a texel of the map; are the UVs sound, and the tile right?"
        )

    if change.before.space == change.after.space == "tangent":
        _carry_margins(normals, read, covered, change.padding)
    else:
        lost = np.nonzero(covered & np.isnan(normals[..., 0]))
        covered[lost] = False
        pad(normals, covered, change.padding, unit=True)
        normals[lost] = np.nan
    return normals


def _carry_margins(normals: Floats, read: RowReader, covered: Mask, padding: int) -> None:
    """Change each texel around an island as the nearest one inside was changed.

    Padding afresh would lose what the baker put there, and overwrite the rest of a shared atlas.
    """
    reach = 2 * padding + 2  # `pad` fills a margin's corners from the next mip level
    for strip in steps(len(normals), max(_STRIP_ROWS, 4 * reach), None):
        rows = slice(max(strip.start - reach, 0), strip.stop + reach)
        margin = _grown(covered[rows], padding) & ~covered[rows]
        margin[: strip.start - rows.start] = margin[strip.stop - rows.start :] = False
        if margin.any():
            image = read(rows)
            changes = normals[rows] - image
            pad(changes, covered[rows] & ~np.isnan(changes[..., 0]), padding)
            normals[rows][margin] = strength(image[margin] + changes[margin], 1)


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
