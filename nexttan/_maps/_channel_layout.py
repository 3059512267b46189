"""What each channel of a normal map holds, and the notation that says so.

A layout names red, green, blue and alpha in turn, as in "x,-y,z" or "1,y,data,x".
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from nexttan._base._errors import InputError
from nexttan._maps._conventions import Green, is_green_down

#: A layout in the notation, or the short name of a common one: 2, 3 or "dxt5nm".
Channels = Literal[2, 3] | str

CHANNEL_NAMES = ("red", "green", "blue", "alpha")
DATA = "data"

_SHORT_NAMES: dict[Channels, str] = {2: "x,y", 3: "x,y,z", "dxt5nm": "1,y,1,x"}
_AXES = {"x": "x", "-x": "x", "y": "y", "-y": "y", "z": "z", "-z": "z", "z01": "z"}
_SIGNED = ":signed"


@dataclass(frozen=True)
class ChannelLayout:
    """Each slot is an axis, a negated axis, "z01" (z from 0 to 1), "0", "1" or "data"."""

    slots: tuple[str, ...]
    signed: bool = False
    """Whether an axis is stored from -1 to 1, and not moved to the range from 0 to 1."""

    def __str__(self) -> str:
        return ",".join(self.slots) + _SIGNED * self.signed

    @property
    def channels(self) -> Channels:
        """The short name if there is one, or else the notation. Neither says if it is signed."""
        text = ",".join(self.slots)
        return next((name for name, meant in _SHORT_NAMES.items() if meant == text), text)

    @property
    def places(self) -> tuple[int, ...]:
        """The channels of x, y and, if it is stored, z. Of several, green has the most bits."""
        found = {
            _AXES.get(self.slots[channel]): channel
            for channel in (3, 2, 0, 1)
            if channel < len(self.slots)
        }
        return tuple(found[axis] for axis in "xyz" if axis in found)

    @property
    def signs(self) -> tuple[int, ...]:
        """-1 for each of `places` that is stored negated, and else 1."""
        return tuple(-1 if self.slots[place][0] == "-" else 1 for place in self.places)

    @property
    def has_z(self) -> bool:
        return len(self.places) == 3

    @property
    def holds_any_direction(self) -> bool:
        return self.has_z and "z01" not in self.slots

    @property
    def data(self) -> tuple[int, ...]:
        """The channels that are named as other data."""
        return tuple(channel for channel, slot in enumerate(self.slots) if slot == DATA)

    @property
    def green(self) -> Green:
        return "down" if "-y" in self.slots else "up"

    def axis(self, channel: int) -> int | None:
        """0, 1 or 2 if the channel holds x, y or z."""
        name = _AXES.get(self.slots[channel])
        return None if name is None else "xyz".index(name)

    def with_green(self, green: Green) -> "ChannelLayout":
        y = "-y" if is_green_down(green) else "y"
        return replace(self, slots=tuple(y if slot in ("y", "-y") else slot for slot in self.slots))


def as_layout(
    channels: Channels, signed: bool | None = None, green: Green = "up", name: str = "channels"
) -> ChannelLayout:
    """The layout that the arguments of a public function describe. Green down turns y into -y.

    >>> str(as_layout("dxt5nm", green="down")), as_layout("x, y, data:signed").data
    ('1,-y,1,x', (2,))
    """
    text = next((text for short, text in _SHORT_NAMES.items() if short == channels), channels)
    layout = _parsed(text) if isinstance(text, str) else None
    if layout is None:
        raise InputError(
            f"{name} is {channels!r}, but must be 2, 3 or 'dxt5nm', or a layout such as "
            "'x,-y,z,data': for each of 2 to 4 channels, x, y, z, -x, -y, -z, z01, 0, 1 or data, "
            "with x and y among them"
        )
    if signed and not layout.signed:
        layout = replace(layout, signed=True)
    return layout.with_green("down") if is_green_down(green) else layout


@lru_cache
def _parsed(text: str) -> ChannelLayout | None:
    plain = "".join(text.lower().split())
    slots = tuple(plain.removesuffix(_SIGNED).split(","))
    axes = [_AXES[slot] for slot in set(slots) & _AXES.keys()]
    is_sound = (
        len(slots) <= 4
        and set(slots) <= {*_AXES, "0", "1", DATA}
        and sorted(axes) in (["x", "y"], ["x", "y", "z"])
    )
    return ChannelLayout(slots, plain.endswith(_SIGNED)) if is_sound else None
