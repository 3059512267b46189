"""UsdPreviewSurface networks: their colour and normal textures, and the primvars that they name."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pxr import Ar, Sdf, UsdShade

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._maps._conventions import Green
from nexttan._maps._texel_array import Wrap
from nexttan.io._scene import Material, Texture
from nexttan.io.scenes.usd._stage import START, OpenStage

_WRAP_MODES: dict[str, Wrap] = {"clamp": "edge", "mirror": "mirror", "black": "border"}
_LONGEST_CHAIN = 16


class Look(NamedTuple):
    """A material and its primvars' names. `uvs` is the normal texture's, else the colour's."""

    material: Material | None = None
    uvs: str | None = None
    tangents: str = "tangents"
    binormals: str = "binormals"

    @property
    def is_normal_mapped(self) -> bool:
        return self.material is not None and self.material.normal_texture is not None


class LookReader:
    """Reads each material and each image once."""

    def __init__(self, asset: OpenStage) -> None:
        self._asset = asset
        self._looks: dict[object, Look] = {}
        self._images: dict[str, Texture] = {}

    def read(self, prim: Any) -> Look:
        """What is bound to a mesh or a subset, or to an ancestor."""
        material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")[0]
        if not material:
            return Look()
        key = shared_path(material.GetPrim())
        if key not in self._looks:
            self._looks[key] = self._look(material)
        return self._looks[key]

    def _look(self, material: Any) -> Look:
        name, surface = material.GetPrim().GetName(), material.ComputeSurfaceSource()[0]
        look = Look(
            Material(name),
            tangents=_text(material, "frame:tangentsPrimvarName") or "tangents",
            binormals=_text(material, "frame:binormalsPrimvarName") or "binormals",
        )
        if not surface or surface.GetShaderId() != "UsdPreviewSurface":
            return look
        normal_node = _node(surface, "normal", "UsdUVTexture")
        color_node = _node(surface, "diffuseColor", "UsdUVTexture")
        normal, normal_uvs = self._texture(normal_node)
        color, color_uvs = self._texture(color_node)
        uvs = normal_uvs if normal else color_uvs
        red, green, blue = (
            _numbers(color_node, "scale", (1, 1, 1, 1))[:3]
            if color
            else _numbers(surface, "diffuseColor", (0.18, 0.18, 0.18))
        )
        strength, direction = _unpacking(normal_node) if normal else (1.0, None)
        found = Material(
            name,
            (red, green, blue, _numbers(surface, "opacity", (1,))[0]),
            color if color_uvs == uvs else None,  # a mesh carries one UV set
            normal,
            strength,
            green=direction,
        )
        return look._replace(material=found, uvs=uvs)

    def _texture(self, node: Any) -> tuple[Texture | None, str | None]:
        """A texture node's image, and the primvar that it is mapped with."""
        file = node and _source(node, "file")
        name = file.Get(START) if file else None
        if not isinstance(name, Sdf.AssetPath) or not name.path:
            return None, None
        matrix, uvs = _mapping(node)
        u, v = (_WRAP_MODES.get(_text(node, key), "repeat") for key in ("wrapS", "wrapT"))
        return replace(self._image(file, name.path), uv_transform=matrix, wrap=(u, v)), uvs

    def _image(self, attribute: Any, name: str) -> Texture:
        specs = attribute.GetPropertyStack(START)
        layer = next((s.layer for s in specs if s.HasDefaultValue()), specs[0].layer)
        name = name.replace("\\", "/")  # exporters on Windows write backslashes
        found, label = self._asset.resolve(layer, name), name.rpartition("/")[2]
        if not found:
            return Texture(label)
        if not Ar.IsPackageRelativePath(found):
            return Texture(label, path=Path(found) if Path(found).is_file() else None)
        if found not in self._images:
            packed = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(found))
            self._asset.spend(packed.GetSize(), f"the texture {label!r}")
            self._images[found] = Texture(label, data=bytes(packed.GetBuffer()))
        return self._images[found]


def has_unread_textures(prim: Any) -> bool:
    """Whether this is a preview surface with a texture that a `Material` does not hold."""
    shader = UsdShade.Shader(prim)
    if not shader or shader.GetShaderId() != "UsdPreviewSurface":
        return False
    others = {wire.GetBaseName() for wire in shader.GetInputs()} - {"normal", "diffuseColor"}
    return any(_node(shader, name, "UsdUVTexture") for name in others)


def shared_path(prim: Any) -> Any:
    """A prim's path, or the one path that it has in all instances."""
    return (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()


def _source(node: Any, name: str) -> Any:
    """The attribute behind an input, through node graphs and the material's own inputs."""
    wire = node.GetInput(name)
    return next(iter(wire.GetValueProducingAttributes()), None) if wire else None


def _node(node: Any, name: str, kind: str) -> Any:
    """The shader that feeds an input, if it is of that kind."""
    source = _source(node, name)
    if source is None or not UsdShade.Output.IsOutput(source):
        return None
    shader = UsdShade.Shader(source.GetPrim())
    return shader if shader and shader.GetShaderId() == kind else None


def _value(node: Any, name: str) -> Any:
    source = _source(node, name)
    return None if source is None else source.Get(START)


def _text(node: Any, name: str) -> str:
    value = _value(node, name)
    return value if isinstance(value, str) else ""


def _numbers(node: Any, name: str, default: tuple[float, ...]) -> list[float]:
    value = _value(node, name)
    array = np.ravel(default if value is None else value)
    if array.dtype.kind not in "iuf" or len(array) < len(default) or not np.isfinite(array).all():
        raise InputError(f"the input {name} of {node.GetPath()} must be {len(default)} number(s)")
    return [float(number) for number in array[: len(default)]]


def _unpacking(node: Any) -> tuple[float, Green]:
    """A normal map's strength and green. The scale is (2, 2, 2) as a rule, or (2, -2, 2)."""
    x, y, z = _numbers(node, "scale", (1, 1, 1))
    return x / z if z else 1.0, "down" if x * y < 0 else "up"


def _mapping(texture: Any) -> tuple[Doubles | None, str | None]:
    """The transforms before a texture's ``st``, as one, and the primvar that they start at."""
    matrix, node, name = None, texture, "st"
    for _ in range(_LONGEST_CHAIN):
        if not (transform := _node(node, name, "UsdTransform2d")):
            break
        step = _uv_matrix(transform)
        matrix = step if matrix is None else (matrix[:, :, None] * step).sum(axis=1)
        node, name = transform, "in"
    reader = _node(node, name, "UsdPrimvarReader_float2")
    return matrix, (_text(reader, "varname") or None) if reader else None


def _uv_matrix(transform: Any) -> Doubles:
    angle = math.radians(*_numbers(transform, "rotation", (0,)))
    cos, sin = math.cos(angle), math.sin(angle)
    u, v = _numbers(transform, "translation", (0, 0))
    x, y = _numbers(transform, "scale", (1, 1))
    return np.array([[cos * x, -sin * y, u], [sin * x, cos * y, v], [0, 0, 1]])
