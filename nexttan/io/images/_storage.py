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
from nexttan.codec._block_formats import ASTC_NAMES, ASTC_NORMALS, BLOCK_FORMATS
from nexttan.io._files import PathLike, blaming, suffix_of
from nexttan.io.images._formats import format_named, written_format
from nexttan.io.images._image import Bands, EncodedImage, ImageFile, Texels
from nexttan.io.images._levels import bc5_levels, smaller_levels
from nexttan.io.images._packed import ALPHA, Packed
from nexttan.io.images.oiio import full_scale, rescaled

_UNSIGNED = "cannot be signed; write .exr, 32-bit .tif, or BC5 in .dds or .ktx2"


class Storage(NamedTuple):
    """The options of `write_normal_map`."""

    bits: int | None = None
    channels: Channels | None = None
    green: Green = "up"
    signed: bool = False
    dither: bool = False
    max_tilt: float | None = None
    mips: bool = True
    compression: str | None = None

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
            planes, size = storage.planes(name, packed), (normals.width, normals.height)
            if format.blocks:
                return format.write(storage._for_gpu(normals, type, layout, planes), name)
            texels = storage._texels(normals, type, layout, planes)
            return format.write(EncodedImage([texels], size, original), name)

    def holding(self, packed: Packed | None) -> "Storage":
        """With no `channels` asked for, a map with data in its colours keeps its layout."""
        if self.channels is not None or packed is None or packed.planes.keys() == {ALPHA}:
            return self
        return self._replace(channels=packed.layout.channels)

    def type(self, name: PathLike) -> str:
        """A dtype's name or a block format's, if the file can be stored in this way."""
        format, suffix, layout = written_format(name), suffix_of(name), self.layout(name)
        compression = self._compression(name)
        if compression != "none":
            self._check_blocks(compression, layout)
            return compression + "-signed" * layout.signed
        bits = self.bits or next(iter(format.types))
        if self.bits not in (None, *format.types):
            choices = " or ".join(map(str, sorted(format.types)))
            raise InputError(f"bits is {self.bits!r}, but {suffix} is written with {choices}")
        if layout.signed and bits not in format.signed:
            raise InputError(f"{format.types[bits]} {_UNSIGNED}")
        return format.types[bits]

    def layout(self, name: PathLike) -> ChannelLayout:
        return as_layout(self.named_channels(name), self.signed, self.green)

    def named_channels(self, name: PathLike) -> Channels:
        """For a report, which gives the green and the range apart."""
        if self.channels is not None:
            return as_layout(self.channels).channels
        format = format_named(name)
        if format is None or not format.blocks or self.compression in ("none", "bc1", "bc7"):
            return 3
        return "dxt5nm" if self.compression == "bc3" else 2

    def keeps_alpha(self, name: PathLike) -> bool:
        layout, compression = self.layout(name), self._compression(name)
        has_room = compression not in ("bc1", "bc5") and not _is_swizzled(compression, layout)
        is_free = len(layout.slots) <= ALPHA or ALPHA in layout.data
        return written_format(name).alpha and has_room and is_free

    def keeps_z(self, name: PathLike) -> bool:
        """Whether normals can point below the surface. A file that is no image is no obstacle."""
        return self.layout(name).holds_any_direction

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
        storage = self.holding(packed)
        places = packed.placed(storage.layout(name), storage.keeps_alpha(name))
        return [CHANNEL_NAMES[channel] for channel in packed.telling if channel not in places]

    def _compression(self, name: PathLike) -> str:
        """Unless told: BC5 for two channels, BC3 for DXT5nm, and else none."""
        offered, layout = written_format(name).compressions or ("none",), self.layout(name)
        if self.compression is None:
            usual = "bc5" if len(layout.slots) == 2 else "bc3" * (layout.places == (ALPHA, 1))
            return usual if usual in offered else "none"
        if self.compression not in offered:
            raise InputError(
                f"compression is {self.compression!r}, "
                f"but {suffix_of(name)} is written with {', '.join(offered)}"
            )
        return self.compression

    def _check_blocks(self, compression: str, layout: ChannelLayout) -> None:
        count = BLOCK_FORMATS[compression].channels
        if self.bits not in (None, 8) or self.dither or len(layout.slots) > count:
            raise InputError(
                f"{compression.upper()} holds {count} channels of 8 bits, without dither; "
                "compression='none' (--compression none) holds more"
            )
        if layout.signed and compression != "bc5":
            raise InputError(f"{compression.upper()} {_UNSIGNED}")

    def _for_gpu(
        self, image: Bands, type: str, layout: ChannelLayout, planes: dict[int, Texels]
    ) -> EncodedImage:
        """The levels of a DDS or KTX2 file, in blocks or as RGBA."""
        size, blocks = (image.width, image.height), BLOCK_FORMATS.get(type)
        if type.startswith("bc5"):
            upward = partial(self._upward, layout)
            levels = bc5_levels(image, upward, signed=layout.signed, mips=self.mips)
            return EncodedImage(levels, size, format=type)
        if is_swizzled := _is_swizzled(type, layout):
            slots = dict(zip("xy", layout.slots, strict=True))
            layout = ChannelLayout(tuple(slots[slot] for slot in ASTC_NORMALS.split(",")))

        def level(normals: Bands, planes: dict[int, Texels]) -> Texels:
            dtype = "uint8" if blocks else type
            opaque = np.broadcast_to(np.array(full_scale(dtype), dtype), normals[:2])
            planes = planes if len(layout.slots) > ALPHA else {ALPHA: opaque} | planes
            texels = self._texels(normals, dtype, layout, planes)
            return blocks.compressed(texels) if blocks else texels

        levels = [level(image, planes)]
        if self.mips:
            limited = self._encoded("float32", as_layout(3, True), image.normals(slice(0, size[1])))
            levels += [level(*smaller) for smaller in smaller_levels(limited, planes)]
        return EncodedImage(levels, size, None, type if blocks else f"rgba-{type}", is_swizzled)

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


def _is_swizzled(compression: str, layout: ChannelLayout) -> bool:
    """Whether two channels are spread over all four, as ASTC likes them."""
    return compression in ASTC_NAMES and len(layout.slots) == 2
