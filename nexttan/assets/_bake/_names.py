"""Which high parts each low part is baked against, by the names that artists give them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from nexttan._base._wording import some_of
from nexttan.io._scene import Part

Role = Literal["low", "high"]

_NAMES_SHOWN = 5


class Match(NamedTuple):
    lows: list[int]
    """Places in the list of low parts."""
    highs: list[Part]


def stem_of(part: Part, role: Role) -> str | None:
    """``"door"`` for ``Door_high``, ``door_high_bolts``, ``door_high.001`` or ``set/door_high``."""
    for piece in reversed(part.name.lower().split("/")):
        if found := re.match(rf"(.*)_{role}(?:poly)?(?![a-z])", piece):
            return found[1]
    return None


def match_parts(
    lows: list[Part], highs: list[Part], *, by_name: bool
) -> tuple[list[Match], list[str]]:
    """The matches, and warnings. A low part with no namesake gets the whole high mesh."""
    named: dict[str | None, list[Part]] = {}
    for part in highs:
        if by_name and (stem := stem_of(part, "high")) is not None:
            named.setdefault(stem, []).append(part)
    matches: dict[str | None, Match] = {}
    for place, part in enumerate(lows):
        stem = stem if (stem := stem_of(part, "low")) in named else None
        matches.setdefault(stem, Match([], named.get(stem, highs))).lows.append(place)

    warnings = []
    if None in matches and len(matches) > 1:
        alone = listed(lows[place] for place in matches[None].lows)
        warnings.append(f"low parts with no _high namesake are baked against everything: {alone}")
    elif None not in matches and (left := [p for p in highs if stem_of(p, "high") not in matches]):
        warnings.append(f"high parts with no _low namesake are left out: {listed(left)}")
    return list(matches.values()), warnings


def listed(parts: Iterable[Part]) -> str:
    return some_of((repr(part.name) for part in parts), _NAMES_SHOWN)
