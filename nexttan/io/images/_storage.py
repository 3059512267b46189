"""How a normal map is to be stored, and the file that comes of it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, finite
from nexttan._base._errors import InputError
from nexttan._maps._channel_layout import CHANNEL_NAMES, ChannelLayout, Channels, as_layout
from nexttan._maps._conventions import Green
from nexttan._maps._texels import encode, normal_image
from nexttan.io._files import PathLike, blaming, suffix_of
from nexttan.io.images._formats import format_named, written_format
from nexttan.io.images._image import Bands, EncodedImage, ImageFile, Texels
from nexttan.io.images._levels import bc5_levels
from nexttan.io.images._packed import ALPHA, Packed
from nexttan.io.images.oiio import rescaled


class Storage(NamedTuple):
    """The options of `write_normal_map`."""

    bits: int | None = None
    channels: Channels | None = None
    green: Green = "up"
    signed: bool = False
    dither: bool = False
    max_tilt: float | None = None
    mips: bool = True

    def file_bytes(
        self,
        normals: ArrayLike | Bands,
        name: PathLike,
        packed: Packed | None = None,
        original: ImageFile | None = None,
    ) -> bytes:
        """The file for `name`'s suffix. Unless `channels` leaves no room, `packed` goes along."""
        if not isinstance(normals, Bands):
            whole = normal_image("normals", normals)
            normals = Bands(whole.shape[0], whole.shape[1], whole.__getitem__)
        suffix_of(name)  # a bad path is no file to blame
        with blaming(name):
            storage = self.holding(packed)
            format, type, layout = written_format(name), storage.type(name), storage.layout(name)
            if format.blocks:
                upward = partial(storage._upward, layout)
                levels = bc5_levels(normals, upward, signed=layout.signed, mips=self.mips)
            else:
                planes = storage.planes(name, packed)
                levels = [storage._texels(normals, type, layout, planes)]
            size = normals.width, normals.height
            return format.write(EncodedImage(levels, size, layout.signed, original), name)

    def holding(self, packed: Packed | None) -> "Storage":
        """With no `channels` asked for, a map with data in its colours keeps its layout."""
        if self.channels is not None or packed is None or packed.planes.keys() == {ALPHA}:
            return self
        return self._replace(channels=packed.layout.channels)

    def type(self, name: PathLike) -> str:
        """A dtype's name or a block format's, if the file can be stored in this way."""
        format, suffix, layout = written_format(name), suffix_of(name), self.layout(name)
        bits = self.bits or next(iter(format.types))
        fits = self.bits in (None, *format.types)
        if format.blocks and not (fits and len(layout.slots) == 2 and not self.dither):
            raise InputError(f"{suffix} is written as BC5: 2 channels of 8 bits, without dither")
        if not fits:
            choices = " or ".join(map(str, sorted(format.types)))
            raise InputError(f"bits is {self.bits!r}, but {suffix} is written with {choices}")
        type = format.types[bits]
        if layout.signed and bits not in format.signed:
            raise InputError(f"{type} cannot be signed; write .exr, 32-bit .tif or .dds")
        return type + "-signed" * (format.blocks and layout.signed)

    def layout(self, name: PathLike) -> ChannelLayout:
        return as_layout(self.named_channels(name), self.signed, self.green)

    def named_channels(self, name: PathLike) -> Channels:
        """For a report, which gives the green and the range apart."""
        channels = written_format(name).channels[0] if self.channels is None else self.channels
        return as_layout(channels).channels

    def keeps_alpha(self, name: PathLike) -> bool:
        layout = self.layout(name)
        return written_format(name).alpha and (len(layout.slots) <= ALPHA or ALPHA in layout.data)

    def keeps_z(self, name: PathLike) -> bool:
        """Whether normals can point below the surface. A file that is no image is no obstacle."""
        format = format_named(name)
        default = 3 if format is None else format.channels[0]
        return as_layout(self.channels or default).holds_any_direction

    def planes(self, name: PathLike, packed: Packed | None) -> dict[int, Texels]:
        """The data for each channel of the file that gets some."""
        if packed is None:
            return {}
        places = packed.placed(self.layout(name), self.keeps_alpha(name))
        return {place: packed.planes[channel] for channel, place in places.items()}

    def left_out(self, name: PathLike, packed: Packed | None) -> list[str]:
        """The names of the channels whose data has no room in the file."""
        if packed is None:
            return []
        places = packed.placed(self.holding(packed).layout(name), self.keeps_alpha(name))
        return [CHANNEL_NAMES[channel] for channel in packed.telling if channel not in places]

    def _encoded(self, dtype: str, layout: ChannelLayout, normals: Floats) -> Texels:
        options = {"dither": self.dither, "max_tilt": self.max_tilt}
        return encode(normals, dtype=dtype, channels=str(layout), **options)  # type: ignore[arg-type]

    def _texels(
        self, image: Bands, dtype: str, layout: ChannelLayout, planes: dict[int, Texels]
    ) -> Texels:
        """Two channels get a black blue, or image editors would show them as grey and alpha."""
        count = 4 if ALPHA in planes else max(len(layout.slots), 3)
        texels = np.zeros((image.height, image.width, count), dtype)
        for rows, band in image.encoded(partial(self._encoded, dtype, layout)):
            texels[rows, :, : band.shape[2]] = band
            for channel, plane in planes.items():
                texels[rows, :, channel] = rescaled(plane[rows], dtype)
        return texels

    def _upward(self, layout: ChannelLayout, normals: Floats) -> Floats:
        """The vectors to compress: red, green and a z that is not below 0, all finite."""
        vectors = self._encoded("float32", ChannelLayout((*layout.slots[:2], "z"), True), normals)
        if not vectors[..., 2].min() >= 0:
            finite("normals", normals)
            self._encoded("float32", as_layout(2), normals)  # names the texel and the remedy
            np.maximum(vectors[..., 2], 0, out=vectors[..., 2])  # else it was only rounding
        return vectors
