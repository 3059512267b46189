"""The nodes that feed one input of a UsdPreviewSurface from an image."""

from typing import Any, NamedTuple

from pxr import Gf, Sdf

from nexttan.io._scene import Texture

_SPACES = {"raw": "raw", "srgb": "sRGB", "auto": "auto"}
_WRAP_TOKENS = {"edge": "clamp", "mirror": "mirror", "border": "black"}


class PreviewInput(NamedTuple):
    kind: str
    name: str


PREVIEW_INPUTS = {
    "color": PreviewInput("color3f", "diffuseColor"),
    "normal": PreviewInput("normal3f", "normal"),
    "occlusion": PreviewInput("float", "occlusion"),
    "roughness": PreviewInput("float", "roughness"),
    "metalness": PreviewInput("float", "metallic"),
    "emission": PreviewInput("color3f", "emissiveColor"),
}


def output_of(slot: str, texture: Texture) -> tuple[str, str]:
    """The type and the name of the image node's output."""
    if PREVIEW_INPUTS[slot].kind == "float":
        return "float", f"outputs:{texture.channel or 'r'}"
    return "float3", "outputs:rgb"


def reader_node(primvar: str) -> dict[str, Any]:
    return {
        "token info:id": "UsdPrimvarReader_float2",
        "string inputs:varname": primvar,
        "float2 outputs:result": None,
    }


def image_node(slot: str, texture: Texture, file: str, reader: Any) -> dict[str, Any]:
    u, v = (_WRAP_TOKENS.get(mode, "repeat") for mode in texture.wrap)
    space = "sRGB" if PREVIEW_INPUTS[slot].kind == "color3f" else "raw"
    return {
        "token info:id": "UsdUVTexture",
        "asset inputs:file": Sdf.AssetPath(file),
        "float2 inputs:st": reader.AppendProperty("outputs:result"),
        "token inputs:wrapS": u,
        "token inputs:wrapT": v,
        "token inputs:sourceColorSpace": space,
        **(decoding_inputs(texture, 1, 0) if slot == "normal" else {}),
        " ".join(output_of(slot, texture)): None,
    }


def decoding_inputs(texture: Texture, alpha_scale: float, alpha_bias: float) -> dict[str, Any]:
    return {
        "float4 inputs:scale": Gf.Vec4f(*texture.scale or (), alpha_scale),
        "float4 inputs:bias": Gf.Vec4f(*texture.bias or (), alpha_bias),
        "token inputs:sourceColorSpace": _SPACES[texture.color_space],
    }
