"""Which high parts each low part is baked against, by the names that artists give them."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._wording import some_of
from nexttan.io._scene import Use

Role = Literal["low", "high"]

_NAMES_SHOWN = 5
_WORDS: dict[Role, str] = {"low": "(?:low(?:poly)?|lo|lp)", "high": "(?:high(?:poly)?|hi|hp)"}


class NameMatch(NamedTuple):
    """Places in the lists of low and of high parts."""

    lows: list[int]
    highs: list[int]


class Pairing:
    """By the usual suffixes, or by the (low, high) ones that are given. Case never counts."""

    def __init__(self, suffixes: tuple[str, str] | None, *, is_on: bool) -> None:
        self._is_on = is_on
        self._low, self._high = _checked(suffixes) if suffixes is not None else ("_low", "_high")
        endings = {role: f"_{words}(?![a-z])" for role, words in _WORDS.items()}
        if suffixes is not None:
            endings = {"low": _ending(self._low), "high": _ending(self._high)}
        self._patterns = {role: re.compile(f"(.*){end}") for role, end in endings.items()}

    def split_by_role(self, parts: list[Use]) -> tuple[list[Use], list[Use]]:
        """The low and the high parts of one file. If names do not tell them apart, all are both."""
        lows = [part for part in parts if self._stem(part, "low") is not None] or parts
        return lows, [part for part in parts if self._stem(part, "low") is None] or lows

    def match(self, lows: list[Use], highs: list[Use]) -> tuple[list[NameMatch], list[Note]]:
        """A low part with no namesake gets the whole high mesh."""
        if not self._is_on:
            return [NameMatch(list(range(len(lows))), list(range(len(highs))))], []
        named: dict[str | None, list[int]] = {}
        for place, part in enumerate(highs):
            if (stem := self._stem(part, "high")) is not None:
                named.setdefault(stem, []).append(place)
        matches: dict[str | None, NameMatch] = {}
        everything = list(range(len(highs)))
        for place, part in enumerate(lows):
            stem = stem if (stem := self._stem(part, "low")) in named else None
            matches.setdefault(stem, NameMatch([], named.get(stem, everything))).lows.append(place)
        return list(matches.values()), list(self._about(matches, lows, highs))

    def _about(
        self, matches: dict[str | None, NameMatch], lows: list[Use], highs: list[Use]
    ) -> Iterator[Note]:
        if None not in matches:
            if left := [part for part in highs if self._stem(part, "high") not in matches]:
                text = f"high parts with no {self._low} namesake can occlude, but are otherwise "
                text += f"left out: {listed(left)}"
                yield Note("no-namesake", text)
        elif len(matches) > 1:
            alone = listed(lows[place] for place in matches[None].lows)
            text = f"low parts with no {self._high} namesake are baked against everything: {alone}"
            yield Note("no-namesake", text)
        elif self._look_paired(lows, highs):
            yield Note(
                "names-unpaired",
                f"names such as {lows[0].name!r} and {highs[0].name!r} look meant to pair, but "
                f"none is NAME{self._low} beside a NAME{self._high}, so every part sees all of "
                "the high mesh; rename them, or give their endings with --suffixes",
            )

    def _stem(self, part: Use, role: Role) -> str | None:
        """``"door"`` for ``Door_HP``, ``door_hi_bolts``, ``door_high.001`` or ``set/door_high``."""
        for piece in reversed(part.name.lower().split("/")):
            if found := self._patterns[role].match(piece):
                return found[1]
        return None

    def _look_paired(self, lows: list[Use], highs: list[Use]) -> bool:
        """Whether several names on each side tell of their role, or differ only in their ending."""
        ours, theirs = ({_words(part.name) for part in parts} for parts in (lows, highs))
        if len(ours) < 2 or len(theirs) < 2 or ours & theirs:
            return False
        roles: tuple[Role, Role] = "low", "high"
        tell = (
            any(re.fullmatch(_WORDS[role], word) for name in names for word in name)
            for role, names in zip(roles, (ours, theirs), strict=True)
        )
        stems = {name[:-1] for name in ours} & {stem for n in theirs for stem in (n, n[:-1])}
        return all(tell) or len(stems - {()}) >= 2


def listed(parts: Iterable[Use]) -> str:
    return some_of((repr(part.name) for part in parts), _NAMES_SHOWN)


def _words(name: str) -> tuple[str, ...]:
    """``("door", "low")`` for ``set/DoorLow`` or ``door-low``."""
    return tuple(
        map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name.rpartition("/")[2]))
    )


def _ending(suffix: str) -> str:
    return re.escape(suffix.lower()) + (r"(?!\d)" if suffix[-1].isdigit() else "(?![a-z])")


def _checked(suffixes: object) -> tuple[str, str]:
    match suffixes:
        case [str(low), str(high)] if low and high and low.lower() != high.lower():
            return low, high
    raise InputError(
        f"suffixes is {suffixes!r}, but must be two endings, such as _game and _sculpt"
    )
