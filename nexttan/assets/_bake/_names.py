"""Which high parts each low part is baked against, by the names that artists give them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from nexttan._base._notes import Note
from nexttan._base._wording import some_of
from nexttan.io._scene import Use

Role = Literal["low", "high"]

_NAMES_SHOWN = 5


class NameMatch(NamedTuple):
    lows: list[int]
    """Places in the list of low parts."""
    highs: list[Use]


def _stem(part: Use, role: Role) -> str | None:
    """``"door"`` for ``Door_high``, ``door_high_bolts``, ``door_high.001`` or ``set/door_high``."""
    for piece in reversed(part.name.lower().split("/")):
        if found := re.match(rf"(.*)_{role}(?:poly)?(?![a-z])", piece):
            return found[1]
    return None


def split_by_role(parts: list[Use]) -> tuple[list[Use], list[Use]]:
    """The low and the high parts of one file. If names do not tell them apart, all are both."""
    lows = [part for part in parts if _stem(part, "low") is not None] or parts
    return lows, [part for part in parts if _stem(part, "low") is None] or lows


def match_parts(
    lows: list[Use], highs: list[Use], *, by_name: bool
) -> tuple[list[NameMatch], list[Note]]:
    """A low part with no namesake gets the whole high mesh."""
    named: dict[str | None, list[Use]] = {}
    for part in highs:
        if by_name and (stem := _stem(part, "high")) is not None:
            named.setdefault(stem, []).append(part)
    matches: dict[str | None, NameMatch] = {}
    for place, part in enumerate(lows):
        stem = stem if (stem := _stem(part, "low")) in named else None
        matches.setdefault(stem, NameMatch([], named.get(stem, highs))).lows.append(place)

    text = ""
    if None in matches and len(matches) > 1:
        alone = listed(lows[place] for place in matches[None].lows)
        text = f"low parts with no _high namesake are baked against everything: {alone}"
    elif None not in matches and (left := [p for p in highs if _stem(p, "high") not in matches]):
        text = f"high parts with no _low namesake are left out: {listed(left)}"
    return list(matches.values()), [Note("no-namesake", text)] if text else []


def listed(parts: Iterable[Use]) -> str:
    return some_of((repr(part.name) for part in parts), _NAMES_SHOWN)
