"""From a surface's input back to its image, through UsdUVTexture or MaterialX nodes."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from pxr import Ar, Sdf

from nexttan._base._checks import Doubles
from nexttan._maps._texel_array import Wrap
from nexttan.io._scene import Channel, Texture, Triple
from nexttan.io.scenes.usd._network import (
    LONGEST_CHAIN,
    UnreadNodeError,
    constant_of,
    described,
    kind_of,
    numbers_of,
    source_of,
    text_of,
    upstream,
)
from nexttan.io.scenes.usd._paths import UDIM, tile_names
from nexttan.io.scenes.usd._stage import START, OpenStage
from nexttan.io.scenes.usd._uv_nodes import read_mapping

_IMAGES = ("UsdUVTexture", "image", "tiledimage", "gltf_image", "gltf_colorimage", "gltf_normalmap")
_TO_WORLD = ("normalmap", "gltf_normalmap")
_SPLITTING = ("extract", "separate3", "separate4")
_PASSING = ("convert", "dot", "normalize", "normalmap", *_SPLITTING)
_ARITHMETIC = ("multiply", "add", "subtract")
_CHANNELS: tuple[Channel, ...] = get_args(Channel)
_WRAP_MODES: dict[str, Wrap] = {
    "clamp": "edge",
    "mirror": "mirror",
    "black": "border",
    "constant": "border",
}


class Sampler(NamedTuple):
    """A texture, the primvar that maps it, and the node that names its file."""

    texture: Texture
    uvs: str | None
    node: Any


class TextureReader:
    """Reads each packed image once."""

    def __init__(self, opened: OpenStage) -> None:
        self._opened = opened
        self._packed: dict[str, bytes] = {}

    def normal_map(self, surface: Any, wire: str, *, in_world: bool) -> Sampler | None:
        """With the scale and bias of all nodes between. `in_world` is the space of the input."""
        chain = _chain(surface, wire)
        if not chain or kind_of(chain[-1]) == "normal":
            if any(kind_of(node) in _ARITHMETIC for node in chain):
                raise UnreadNodeError(f"its {wire} is computed by {described(chain[0])}")
            return None
        if kind_of(chain[-1]) not in _IMAGES:
            raise UnreadNodeError(f"its {wire} comes from {described(chain[-1])}")
        _require_tangent_space(chain, wire, in_world)
        if (found := self.sampler(chain[-1])) is None:
            return None
        scale, bias = _unpacking(chain)
        decoded = partial(replace, scale=scale, bias=bias, color_space=_space(found.node))
        tiles = tuple((number, decoded(tile)) for number, tile in found.texture.tiles)
        return found._replace(texture=decoded(found.texture, tiles=tiles))

    def plain_map(self, surface: Any, wire: str) -> Sampler | None:
        """The image behind an input, if the nodes between are understood."""
        chain = _chain(surface, wire)
        try:
            return self.sampler(chain[-1]) if chain and kind_of(chain[-1]) in _IMAGES else None
        except UnreadNodeError:
            return None

    def value_map(self, surface: Any, wire: str, *, is_scalar: bool) -> Sampler | None:
        """`plain_map`, with its channel, and with the scale and bias of the nodes between."""
        if (found := self.plain_map(surface, wire)) is None:
            return None
        chain = _chain(surface, wire)
        channel = _channel(surface, wire, chain) if is_scalar else None
        try:
            scale, bias = _unpacking(chain)
        except UnreadNodeError:
            return None
        if channel == "a" and kind_of(found.node) == "UsdUVTexture":
            times = numbers_of(found.node, "scale", (1,) * 4)[3]
            plus = numbers_of(found.node, "bias", (0,) * 4)[3]
            scale, bias = (times, times, times), (plus, plus, plus)
        elif channel:
            k = "rgba".index(channel) % 3
            scale, bias = (scale[k], scale[k], scale[k]), (bias[k], bias[k], bias[k])
        texture = replace(found.texture, channel=channel, scale=scale, bias=bias)
        return found._replace(texture=texture)

    def sampler(self, node: Any) -> Sampler | None:
        file = source_of(node, "file")
        name = file.Get(START) if file else None
        if not isinstance(name, Sdf.AssetPath) or not name.path:
            return None
        matrix, uvs = read_mapping(node)
        is_usd = kind_of(node) == "UsdUVTexture"
        keys = ("wrapS", "wrapT") if is_usd else ("uaddressmode", "vaddressmode")
        u, v = (_WRAP_MODES.get(text_of(node, key), "repeat") for key in keys)
        image = self._images(file, name.path)
        return Sampler(replace(image, uv_transform=matrix, wrap=(u, v)), uvs, node)

    def _images(self, attribute: Any, name: str) -> Texture:
        specs = attribute.GetPropertyStack(START)
        layer = next((s.layer for s in specs if s.HasDefaultValue()), specs[0].layer)
        name = name.replace("\\", "/")  # exporters on Windows write backslashes
        label = name.rpartition("/")[2]
        if UDIM not in name:
            return self._image(label, self._opened.resolve(layer, name))
        tiles = {n: self._opened.resolve(layer, tile) for n, tile in tile_names(name).items()}
        images = [(n, self._image(label.replace(UDIM, str(n)), p)) for n, p in tiles.items() if p]
        return Texture(label, tiles=tuple(images))

    def _image(self, label: str, found: str | None) -> Texture:
        if not found:
            return Texture(label, outside=found is None)
        if not Ar.IsPackageRelativePath(found):
            return Texture(label, path=Path(found) if Path(found).is_file() else None)
        if found not in self._packed:
            packed = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(found))
            if packed is None:
                return Texture(label)
            self._opened.spend(packed.GetSize(), f"the texture {label!r}")
            self._packed[found] = bytes(packed.GetBuffer())
        return Texture(label, data=self._packed[found])


def _chain(surface: Any, wire: str) -> list[Any]:
    """The nodes behind an input, up to the first that does not merely pass a value on."""
    chain, node = list[Any](), upstream(surface, wire)
    while node is not None and len(chain) < LONGEST_CHAIN:
        chain.append(node)
        if kind_of(node) not in (*_PASSING, *_ARITHMETIC):
            break
        node = upstream(node, "in1" if kind_of(node) in _ARITHMETIC else "in")
    return chain


def _channel(surface: Any, wire: str, chain: list[Any]) -> Channel:
    """That which a node takes from the next: by the name of an output, or by its number."""
    for node, name in (surface, wire), *((each, w) for each in chain for w in ("in", "in1")):
        if kind_of(node) == "extract":
            return _CHANNELS[int(numbers_of(node, "index", (0,))[0]) % 4]
        source = source_of(node, name)
        output = source.GetBaseName().removeprefix("out") if source else ""
        if output in (*"rgba", *"xyzw"):
            return _CHANNELS["rgbaxyzw".index(output) % 4]
    return "r"


def _require_tangent_space(chain: list[Any], wire: str, in_world: bool) -> None:
    """A surface that takes world normals needs one node that turns them, and nothing after it."""
    working = [node for node in chain if kind_of(node) not in ("convert", "dot", "normalize")]
    if taken := next((node for node in chain if kind_of(node) in _SPLITTING), None):
        raise UnreadNodeError(f"its {wire} comes from {described(taken)}")
    turning = [node for node in working if kind_of(node) in _TO_WORLD]
    if len(turning) != in_world or (turning and turning[0] is not working[0]):
        raise UnreadNodeError(f"its {wire} from {described(chain[0])} is not in tangent space")
    for node in turning:
        if text_of(node, "space") not in ("", "tangent"):
            raise UnreadNodeError(f"{described(node)} is in {text_of(node, 'space')} space")
        for axis in "normal", "tangent", "bitangent":
            feeders = _chain(node, axis)
            if feeders and kind_of(feeders[-1]) not in (axis, "geompropvalue", "transformvector"):
                raise UnreadNodeError(f"{described(node)} has a {axis} of its own")


def _unpacking(chain: list[Any]) -> tuple[Triple, Triple]:
    """The scale and bias that do to a texel what the nodes do."""
    scale, bias = np.ones(3), np.zeros(3)
    for node in reversed(chain):
        times, plus = _step(node)
        scale, bias = scale * times, bias * times + plus
    (x, y, z), (r, g, b) = scale.tolist(), bias.tolist()
    return (x, y, z), (r, g, b)


def _step(node: Any) -> tuple[Doubles | float, Doubles | float]:
    def triple(name: str, default: float) -> Doubles:
        return np.array(constant_of(node, name, (default,) * 3))

    match kind_of(node):
        case "UsdUVTexture":
            return triple("scale", 1), triple("bias", 0)
        case "normalmap":
            strength = np.array([*constant_of(node, "scale", (1, 1)), 1])
            return 2 * strength, -strength
        case "gltf_normalmap":  # whose scale is that of its UVs
            return 2, -1
        case "gltf_image":
            return triple("factor", 1), 0
        case "multiply":
            return triple("in2", 1), 0
        case "add":
            return 1, triple("in2", 0)
        case "subtract":
            return 1, -triple("in2", 0)
    return 1, 0


def _space(image: Any) -> Literal["raw", "srgb", "auto"]:
    """MaterialX decodes only colours, and only as the file's own colour space says."""
    stated, name = text_of(image, "sourceColorSpace").lower(), image.GetShaderId()
    if name == "UsdUVTexture" or stated in ("raw", "srgb"):
        return "raw" if stated == "raw" else "srgb" if stated == "srgb" else "auto"
    is_color = "color" in name or "UsdUVTexture" in name
    tag = source_of(image, "file").GetColorSpace().lower()
    return "srgb" if is_color and tag.startswith("srgb") else "raw"
