"""What rebasing an asset's maps did."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nexttan._base._checks import Floats
from nexttan._geometry._angles import angular_error
from nexttan._rebasing._rewrite import Change, Rebased
from nexttan.assets._maps._files import MapReport


@dataclass(frozen=True)
class RebasedMap:
    """One map. Counts are of texels, and angles are in degrees."""

    name: str
    materials: tuple[str, ...]
    #: Why the map was left alone, which is that it tiles. Then the rest are None and 0.
    skipped: str = ""
    path: Path | None = None
    image: MapReport | None = None
    covered: int = 0
    #: How far the texels turned at most; None if either map is in object space.
    change: float | None = None
    #: Faces share these and need different values.
    conflicts: int = 0
    #: The new frame has no inverse at these, so that no value would do.
    unreachable: int = 0
    #: More faces share these than were compared.
    unchecked: int = 0
    #: These have z < 0, which is lost where z is rebuilt from x and y.
    below_horizon: int = 0
    #: The largest difference in shading, before quantisation, and its (column, row).
    worst: float = 0
    worst_texel: tuple[int, int] | None = None


@dataclass(frozen=True)
class RebaseReport:
    """Names and notes hold the file's own text: escape them before printing."""

    maps: tuple[RebasedMap, ...]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether everything shades as it did."""
        return not any(each.skipped or each.conflicts or each.unreachable for each in self.maps)


def measured(before: Floats, result: Rebased, change: Change) -> dict[str, Any]:
    """The fields of `RebasedMap` from `covered` on."""
    row, column = divmod(int(result.errors.argmax()), result.errors.shape[1])
    figures = {
        "covered": int(result.covered.sum()),
        "conflicts": int(result.conflicts.sum()),
        "unreachable": int(((result.errors > change.tolerance) & ~result.conflicts).sum()),
        "unchecked": int(result.unchecked.sum()),
        "worst": float(result.errors[row, column]),
        "worst_texel": (column, row),
    }
    if change.after.space == "tangent":
        figures["below_horizon"] = int((result.covered & (result.normals[..., 2] < 0)).sum())
    if change.before.space == change.after.space == "tangent":
        turns = angular_error(before, result.normals)
        figures["change"] = float(np.fmax.reduce(turns, None, where=result.covered, initial=0))
    return figures
