"""A bake's maps, misses and error, as a row of the HTML page."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nexttan._baking._render import BakedTile
from nexttan._baking._result import Bake, stored_texels
from nexttan._baking._warnings import MANY_MISSES
from nexttan._baking.passes import PASSES
from nexttan._base._notes import Note, texts
from nexttan._base._wording import counted
from nexttan.assets._bake._outputs import BakedMap
from nexttan.assets._report import Exhibit, Listing, check_page_path, map_picture, write_page
from nexttan.io._files import PathLike

#: In degrees: the error that is drawn as full red.
_FULL_ERROR = 10
_BACKGROUND, _SOUND, _FAULTY, _DOUBLED = (
    (30, 30, 30),
    (200, 200, 200),
    (230, 30, 30),
    (40, 110, 240),
)


class BakePage:
    """The page for `path`, with a row for the maps of each material and tile."""

    def __init__(self, path: PathLike, low_name: str) -> None:
        check_page_path(path)
        self.path, self._low_name = path, low_name
        self._listings: list[Listing] = []

    def add(self, label: str, tile: BakedTile, maps: Sequence[BakedMap], notes: list[Note]) -> None:
        shown = [_map(tile.bake, baked) for baked in maps]
        exhibits = (*shown, _misses(tile.bake, maps[0]), *_error(tile))
        name = label.lstrip("_.") or self._low_name
        self._listings.append(Listing(name, exhibits, shown[0].pictures[0], texts(notes)))

    def write(self, file: PathLike, notes: list[Note]) -> None:
        """The `notes` of the whole bake go into its first row."""
        first, *others = self._listings
        first = replace(first, notes=(*texts(notes), *first.notes))
        summary = f"{counted(len(self._listings), 'set')} of maps."
        write_page(file, f"Bake onto {self._low_name}", summary, [first, *others])


def described_range(baked: BakedMap) -> str:
    if baked.range is None:
        return ""
    least, most = (", ".join(f"{value:.7g}" for value in end) for end in baked.range)
    return f"black is {least} and white is {most}"


def _map(result: Bake, baked: BakedMap) -> Exhibit:
    picture = map_picture(stored_texels(result, baked.name, "uint8"), baked.path.name)
    meaning = PASSES[baked.name].meaning
    return Exhibit(baked.name, "fine", meaning, described_range(baked), pictures=(picture,))


def _misses(result: Bake, baked: BakedMap) -> Exhibit:
    kinds = np.where(result.missed, 3, result.covered.astype(np.uint8) + result.overlapped)
    colors = np.array([_BACKGROUND, _SOUND, _DOUBLED, _FAULTY], np.uint8)[kinds]
    is_many = baked.missed > MANY_MISSES * baked.covered
    return Exhibit(
        "misses",
        "warning" if is_many else "info" if baked.missed or baked.overlapped else "fine",
        f"Rays missed the high mesh on {baked.missed:,} of {baked.covered:,} texels.",
        f"They ran from {baked.front:.4g} in front of the low mesh to {baked.back:.4g} behind it.",
        "Check that the meshes lie in one place and face outward." if is_many else "",
        (map_picture(colors, "Red: missed. Blue: UVs overlap."),),
    )


def _error(tile: BakedTile) -> list[Exhibit]:
    if (error := tile.bake.error) is None:
        return []
    shares = (tile.angles[..., None] / _FULL_ERROR).clip(0, 1)
    colors = np.where(np.isnan(shares), _BACKGROUND, _SOUND + shares * np.subtract(_FAULTY, _SOUND))
    (column, row), (height, width) = error.worst_texel, tile.bake.covered.shape
    mark = (column + 0.5) / width, (row + 0.5) / height
    picture = map_picture(colors.astype(np.uint8), f"Red: {_FULL_ERROR} degrees or more.", mark)
    sentence = (
        f"With its normal map, the low mesh is {error.mean:.2f} degrees from the high one on "
        f"average, and within {error.p99:.1f} on 99% of its texels."
    )
    place = ", ".join(f"{value:.4g}" for value in error.worst_position)
    details = f"The worst is {error.worst:.1f} degrees, at texel {column}, {row} and point {place}."
    return [Exhibit("error", "info", sentence, details, pictures=(picture,))]
