"""Materials as glTF, with their images embedded."""

import math
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles, finite, number
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._geometry._mesh import Mesh
from nexttan.io._files import read_bytes
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._scene import Material, Texture, image_key
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._images import media_type
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._materials import TEXTURE_TRANSFORM, WRAP_MODES

_FLIP_V = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])
_WRAP_CODES = {name: code for code, name in WRAP_MODES.items()}


class MaterialWriter:
    """Writes each material and each image once. `notes` names the textures left out."""

    def __init__(self, root: Entry, editor: Editor) -> None:
        self.notes: list[Note] = []
        self._root, self._editor = root, editor
        self._materials: dict[tuple[Material, str | None], int] = {}
        self._images: dict[Path | bytes | str, int | None] = {}

    def write(self, material: Material, mesh: Mesh) -> int:
        """The index of `material` as `mesh` needs it: without textures if it has no UVs."""
        key = material, None if mesh.uvs is None else mesh.uv_origin
        if key not in self._materials:
            self._materials[key] = self._root.append("materials", self._material(*key))
        return self._materials[key]

    def _material(self, material: Material, uv_origin: str | None) -> Json:
        color = [min(max(number("color", channel), 0), 1) for channel in material.color]
        pbr: Json = {"baseColorFactor": color, "metallicFactor": 0}
        result: Json = {"name": material.name, "pbrMetallicRoughness": pbr}
        if color[3] < 1:
            result["alphaMode"] = "BLEND"
        if material.double_sided:
            result["doubleSided"] = True
        if info := self._texture_info(material.color_texture, uv_origin):
            pbr["baseColorTexture"] = info
        if info := self._texture_info(material.normal_texture, uv_origin):
            result["normalTexture"] = info | {
                "scale": number("normal_scale", material.normal_scale)
            }
        return result

    def _texture_info(self, texture: Texture | None, uv_origin: str | None) -> Json:
        if texture is None or uv_origin is None or (image := self._image(texture)) is None:
            return {}
        entry = {"source": image} | sampler_of(self._root, texture)
        info: Json = {"index": self._root.append("textures", entry)}
        matrix = texture.uv_transform
        if matrix is not None and uv_origin == "bottom-left":
            matrix = _FLIP_V @ finite("uv_transform", np.asarray(matrix, np.float64)) @ _FLIP_V
        return info | transform_of(self._root, matrix, texture.name)

    def _image(self, texture: Texture) -> int | None:
        key = image_key(texture)
        if key not in self._images:
            self._images[key] = self._embed(texture)
        return self._images[key]

    def _embed(self, texture: Texture) -> int | None:
        data = texture.data
        if data is None and texture.path is not None:
            data = read_bytes(texture.path, DEFAULT_LIMITS)
        if data is None or (kind := media_type(data)) not in ("image/png", "image/jpeg"):
            reason = "was not found" if data is None else "is neither PNG nor JPEG"
            text = f"the texture {quoted(texture.name)} {reason}, so it is left out"
            self.notes.append(Note("texture-missing" if data is None else "texture-unfit", text))
            return None
        view = self._editor.add_view(data)
        return self._root.append(
            "images", {"name": texture.name, "mimeType": kind, "bufferView": view}
        )


def sampler_of(root: Entry, texture: Texture) -> Json:
    """What a glTF texture needs in order to wrap as `texture` does."""
    if texture.wrap == ("repeat", "repeat"):
        return {}
    if not set(texture.wrap) <= _WRAP_CODES.keys():
        raise InputError(f"wrap is {texture.wrap}, but glTF has only {list(_WRAP_CODES)}")
    u, v = (_WRAP_CODES[mode] for mode in texture.wrap)
    return {"sampler": root.append("samplers", {"wrapS": u, "wrapT": v})}


def transform_of(root: Entry, matrix: Doubles | None, name: str) -> Json:
    """What a textureInfo needs in order to apply `matrix` to its UVs."""
    if matrix is None:
        return {}
    if TEXTURE_TRANSFORM not in root.array("extensionsUsed"):
        root.append("extensionsUsed", TEXTURE_TRANSFORM)
    matrix = finite("uv_transform", np.asarray(matrix, np.float64))
    return {"extensions": {TEXTURE_TRANSFORM: _decompose(matrix, name)}}


def _decompose(matrix: Doubles, name: str) -> Json:
    """Offset, rotation and scale, which is all that the extension can say."""
    (a, b, u), (c, d, v) = matrix[:2].tolist()
    if abs(a * b + c * d) > 1e-6 * math.hypot(a, c) * math.hypot(b, d):
        raise InputError(f"the uv_transform of {quoted(name)} has shear, which glTF cannot store")
    angle = math.atan2(-c, a) + 0.0 if a or c else math.atan2(b, d)
    cos, sin = math.cos(angle), math.sin(angle)
    return {"offset": [u, v], "rotation": angle, "scale": [a * cos - c * sin, b * sin + d * cos]}
