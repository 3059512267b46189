"""The block formats that GPUs sample, and how a normal map is kept in each.

BC5 is ours. The other encoders and decoders come with the "textures" extra.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats
from nexttan._base._errors import import_extra
from nexttan._maps._channel_layout import Channels, as_layout
from nexttan._maps._texels import decode_as, encode, normal_image
from nexttan.codec._bc5 import Blocks, decode_blocks, encode_bc5

#: ASTC's block sizes, in the order of Vulkan's formats.
ASTC_SIDES = (
    (4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8),
    (10, 5), (10, 6), (10, 8), (10, 10), (12, 10), (12, 12),
)  # fmt: skip
ASTC_NAMES = tuple(f"astc-{width}x{height}" for width, height in ASTC_SIDES)
#: ASTC is at its best with x in all three colours and y in alpha.
ASTC_NORMALS = "x,x,x,y"


class BlockFormat(NamedTuple):
    """`decode` takes blocks, a width and a height. `encode` takes 8-bit RGBA in whole blocks."""

    block_bytes: int
    decode: Callable[[Blocks, int, int], NDArray[Any]]
    encode: Callable[[NDArray[np.uint8]], bytes] | None = None
    channels: int = 4
    sides: tuple[int, int] = (4, 4)

    @property
    def bits(self) -> float:
        """For each texel."""
        whole, rest = divmod(8 * self.block_bytes, area := self.sides[0] * self.sides[1])
        return round(whole + rest / area, 2) if rest else whole

    def byte_count(self, width: int, height: int) -> int:
        return -(-width // self.sides[0]) * -(-height // self.sides[1]) * self.block_bytes

    def compressed(self, texels: NDArray[np.uint8]) -> Blocks:
        """An image of any size, with 3 or 4 channels."""
        assert self.encode is not None
        height, width, count = texels.shape
        margins = (0, -height % self.sides[1]), (0, -width % self.sides[0]), (0, 0)
        whole = np.pad(texels, margins, mode="edge")
        rgba = np.pad(whole, ((0, 0), (0, 0), (0, 4 - count)), constant_values=255)
        return np.frombuffer(self.encode(rgba), np.uint8)


def _in_core(name: str, blocks: Blocks, width: int, height: int) -> Floats:
    return decode_blocks(blocks, name, width, height)


def _decoded(name: str, count: int, blocks: Blocks, width: int, height: int) -> NDArray[np.uint8]:
    decode = getattr(import_extra("texture2ddecoder", "textures"), f"decode_{name}")
    bgra = np.frombuffer(decode(blocks.tobytes(), width, height), np.uint8)
    return np.take(bgra.reshape(height, width, 4), (2, 1, 0, 3)[:count], axis=2)


def _encoded(name: str, rgba: NDArray[np.uint8]) -> bytes:
    compress = getattr(import_extra("etcpak", "textures"), f"compress_{name}")
    return bytes(compress(rgba.tobytes(), rgba.shape[1], rgba.shape[0]))


def _astc_encoded(sides: tuple[int, int], rgba: NDArray[np.uint8]) -> bytes:
    astc = import_extra("astc_encoder", "textures")
    config = astc.ASTCConfig(astc.ASTCProfile.LDR, *sides)
    swizzle = astc.ASTCSwizzle()
    if (rgba[..., 1:3] == rgba[..., :1]).all():  # x and y alone, whose error is an angle
        config = astc.ASTCConfig(
            astc.ASTCProfile.LDR, *sides, flags=astc.ASTCConfigFlags.MAP_NORMAL
        )
    image = astc.ASTCImage(astc.ASTCType.U8, rgba.shape[1], rgba.shape[0], 1, rgba.tobytes())
    return bytes(astc.ASTCContext(config).compress(image, swizzle))


def _astc_decoded(
    sides: tuple[int, int], blocks: Blocks, width: int, height: int
) -> NDArray[np.uint8]:
    astc = import_extra("astc_encoder", "textures")
    flags = astc.ASTCConfigFlags.DECOMPRESS_ONLY
    context = astc.ASTCContext(astc.ASTCConfig(astc.ASTCProfile.LDR, *sides, flags=flags))
    image = astc.ASTCImage(astc.ASTCType.U8, width, height)
    context.decompress(blocks.tobytes(), image, astc.ASTCSwizzle())
    return np.frombuffer(image.data, np.uint8).reshape(height, width, 4).copy()


BLOCK_FORMATS = {
    "bc1": BlockFormat(8, partial(_decoded, "bc1", 3), partial(_encoded, "bc1"), channels=3),
    "bc3": BlockFormat(16, partial(_in_core, "bc3"), partial(_encoded, "bc3")),
    "bc5": BlockFormat(16, partial(_in_core, "bc5"), channels=2),
    "bc5-signed": BlockFormat(16, partial(_in_core, "bc5-signed"), channels=2),
    "bc7": BlockFormat(16, partial(_decoded, "bc7", 4), partial(_encoded, "bc7")),
    "etc2": BlockFormat(8, partial(_decoded, "etc2", 3), channels=3),
    "etc2-alpha": BlockFormat(16, partial(_decoded, "etc2a8", 4)),
    "eac-rg11": BlockFormat(16, partial(_decoded, "eacrg", 2), partial(_encoded, "eac_rg"), 2),
    **{
        name: BlockFormat(
            16, partial(_astc_decoded, sides), partial(_astc_encoded, sides), 4, sides
        )
        for name, sides in zip(ASTC_NAMES, ASTC_SIDES, strict=True)
    },
}


class MapFormat(NamedTuple):
    """A block format, and the layout that a normal map has in it."""

    blocks: BlockFormat
    channels: Channels

    @property
    def max_tilt(self) -> float:
        return 180.0 if as_layout(self.channels).has_z else 90.0

    def round_trip(self, normals: Floats) -> Floats:
        """A map as a shader would get it back."""
        image, layout = normal_image("normals", normals), as_layout(self.channels)
        if self.blocks.encode is None:
            blocks = encode_bc5(image, signed=layout.signed)
        else:
            blocks = self.blocks.compressed(encode(image, channels=self.channels))
        return decode_as(self.blocks.decode(blocks, image.shape[1], image.shape[0]), layout)


MAP_FORMATS = {
    "bc1": MapFormat(BLOCK_FORMATS["bc1"], 3),
    "bc3nm": MapFormat(BLOCK_FORMATS["bc3"], "dxt5nm"),
    "bc5": MapFormat(BLOCK_FORMATS["bc5"], 2),
    "bc5-signed": MapFormat(BLOCK_FORMATS["bc5-signed"], "x,y:signed"),
    "bc7": MapFormat(BLOCK_FORMATS["bc7"], 3),
    "eac-rg11": MapFormat(BLOCK_FORMATS["eac-rg11"], "x,y,0"),
    **{name: MapFormat(BLOCK_FORMATS[name], ASTC_NORMALS) for name in ASTC_NAMES},
}
