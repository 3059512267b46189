"""What the channels of a normal map are measured against."""

from typing import Literal, get_args

from nexttan._base._checks import choice

Green = Literal["up", "down"]
MapSpace = Literal["tangent", "object"]


def is_green_down(green: str) -> bool:
    """The meaning of a ``green=`` argument."""
    return choice("green", green, get_args(Green)) == 1
