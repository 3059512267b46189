"""Other data in the channels of a normal map, such as gloss in alpha or occlusion in blue."""

from collections.abc import Mapping
from typing import NamedTuple

from nexttan._maps._channel_layout import ChannelLayout
from nexttan.io.images._image import Texels
from nexttan.io.images.oiio import full_scale

ALPHA = 3


class Packed(NamedTuple):
    """The channels that are no part of the normal, and the layout that they came from."""

    planes: Mapping[int, Texels]
    """(height, width) for each channel's number."""
    layout: ChannelLayout

    @property
    def telling(self) -> list[int]:
        """The channels that say something. One that is full throughout does not."""
        return [
            channel
            for channel, plane in self.planes.items()
            if plane.min() < 0.999 * full_scale(plane.dtype)
        ]

    def placed(self, layout: ChannelLayout, has_alpha: bool) -> dict[int, int]:
        """The channel of `layout` that each of these goes to, if there is room for it.

        Data stays in its channel if it can, and else moves to one that is named for data.
        """
        spare = (*layout.data, *[ALPHA] * (has_alpha and len(layout.slots) <= ALPHA))
        places = {channel: channel for channel in self.planes if channel in spare}
        homeless = [channel for channel in self.planes if channel not in places]
        if not homeless:
            return places
        telling = self.telling
        free = [place for place in layout.data if place not in telling or place not in places]
        moves = dict(zip((c for c in homeless if c in telling), free, strict=False))
        return {c: place for c, place in places.items() if place not in moves.values()} | moves
