"""What rebasing an asset's maps did."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nexttan._base._errors import InputError
from nexttan._geometry._angles import angular_error
from nexttan._rebasing._rewrite import Band, Change
from nexttan.assets._maps._files import MapReport
from nexttan.assets._rebase._plan import Job


@dataclass(frozen=True)
class RebasedMap:
    """One map. Counts are of texels, and angles are in degrees.

    Attributes
    ----------
    name, materials
        The map's name, and those of the materials that use it.
    skipped
        Why the map was left alone, such as that it tiles. Then the rest are None and 0.
    path, image
        Where the new map went, and how it is stored.
    covered
        How many texels some face covers.
    change
        How far the texels turned at most; None if either map is in object space.
    conflicts
        Faces share these and need different values.
    unreachable
        The new frame has no inverse at these, so that no value would do.
    unchecked
        More faces share these than were compared.
    below_horizon
        These have z < 0, which is lost where z is rebuilt from x and y.
    worst, worst_texel
        The largest difference in shading, before quantisation, and its (column, row).
    slot
        What the materials use it as: "normal", "clearcoat_normal" or "anisotropy".
    """

    name: str
    materials: tuple[str, ...]
    skipped: str = ""
    path: Path | None = None
    image: MapReport | None = None
    covered: int = 0
    change: float | None = None
    conflicts: int = 0
    unreachable: int = 0
    unchecked: int = 0
    below_horizon: int = 0
    worst: float = 0
    worst_texel: tuple[int, int] | None = None
    slot: str = "normal"


@dataclass(frozen=True)
class RebaseReport:
    """Names and notes hold the file's own text: escape them before printing.

    Attributes
    ----------
    maps
        What became of each map.
    notes
        Remarks on the file as a whole.
    """

    maps: tuple[RebasedMap, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether everything shades as it did."""
        return not any(each.skipped or each.conflicts or each.unreachable for each in self.maps)


def left_alone(job: Job) -> RebasedMap:
    return RebasedMap(job.slot.texture.name, job.materials, job.skipped, slot=job.slot.slot)


def refuse_idle(maps: list[RebasedMap]) -> None:
    """A run that left every map alone has nothing to write."""
    if maps and all(each.skipped for each in maps):
        raise InputError(f"{maps[0].name}: {maps[0].skipped}")


class Tally:
    """Adds up the bands of one map."""

    def __init__(self, change: Change, *, holds_normals: bool) -> None:
        self._change, self._holds_normals = change, holds_normals
        self._counts: Counter[str] = Counter()
        self._inward, self._turn, self._worst = 0, 0.0, (0.0, 0)

    def add(self, band: Band) -> None:
        change = self._change
        below = (band.after[:, 2] < 0) & (change.after.space == "tangent" and self._holds_normals)
        masks = {"conflicts": band.conflicts, "unchecked": band.unchecked, "below_horizon": below}
        masks["unreachable"] = (band.errors > change.tolerance) & ~band.conflicts
        self._counts.update({name: int(np.count_nonzero(mask)) for name, mask in masks.items()})
        self._counts["covered"] += len(band.texels)
        inward = band.before[:, 2] < 0 if change.before.space == "tangent" else below
        self._inward += int(np.count_nonzero(inward))
        turns = angular_error(band.before, band.after)
        self._turn = float(np.fmax.reduce(turns, initial=self._turn))
        if band.errors[worst := band.errors.argmax()] > self._worst[0]:
            self._worst = float(band.errors[worst]), int(band.texels[worst])

    @property
    def inward_share(self) -> float:
        """How much of the map points into its surface."""
        return self._inward / self._counts["covered"]

    def report(self, job: Job, image: MapReport) -> RebasedMap:
        change, (worst, texel), counts = self._change, self._worst, self._counts
        return replace(
            left_alone(job),
            image=image,
            covered=counts["covered"],
            change=self._turn if change.before.space == change.after.space == "tangent" else None,
            conflicts=counts["conflicts"],
            unreachable=counts["unreachable"],
            unchecked=counts["unchecked"],
            below_horizon=counts["below_horizon"],
            worst=worst,
            worst_texel=(texel % image.width, texel // image.width),
        )
