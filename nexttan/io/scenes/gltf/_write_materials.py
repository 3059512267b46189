"""Materials as glTF, with their images embedded."""

import math
from functools import cache, partial
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles, finite, number
from nexttan._base._errors import FileError, InputError
from nexttan._base._notes import Note
from nexttan._geometry._mesh import Mesh
from nexttan._maps._conventions import Green
from nexttan._maps._texel_array import Wrap
from nexttan.io._files import read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Channel, Material, Texture, image_key, textures_of
from nexttan.io._textures import texture_map, usually_unpacked
from nexttan.io.images._formats import parse_texels
from nexttan.io.images._normal_maps import Storage
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._images import CORE_TYPES, media_type
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._materials import (
    CHANNELS,
    EMISSIVE_STRENGTH,
    TEXTURE_TRANSFORM,
    WRAP_MODES,
)

_FLIP_V = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])
_WRAP_CODES = {name: code for code, name in WRAP_MODES.items()}


class MaterialWriter:
    """Writes each material and each image once. `notes` names the textures left out."""

    def __init__(self, root: Entry, editor: Editor, limits: ReadLimits) -> None:
        self.notes: list[Note] = []
        self._root, self._editor, self._limits = root, editor, limits
        self._materials: dict[tuple[Material, str | None], int] = {}
        self._images: dict[object, int | None] = {}
        self._are_alike = cache(partial(_channels_agree, limits))

    def write(self, material: Material, mesh: Mesh) -> int:
        """The index of `material` as `mesh` needs it: without textures if it has no UVs."""
        key = material, None if mesh.uvs is None else mesh.uv_origin
        if key not in self._materials:
            self._materials[key] = self._root.append("materials", self._material(*key))
        return self._materials[key]

    def _material(self, material: Material, uv_origin: str | None) -> Json:
        color, textures = [_fraction("color", c) for c in material.color], textures_of(material)
        pbr: Json = {"baseColorFactor": color}
        result: Json = {"name": material.name, "pbrMetallicRoughness": pbr}
        if color[3] < 1:
            result["alphaMode"] = "BLEND"
        if material.double_sided:
            result["doubleSided"] = True
        if info := self._texture_info(textures.get("color"), uv_origin):
            pbr["baseColorTexture"] = info
        if info := self._texture_info(material.normal_texture, uv_origin, material.green or "up"):
            result["normalTexture"] = info | {
                "scale": number("normal_scale", material.normal_scale)
            }
        if info := self._scalar_info(textures.get("occlusion"), "occlusion", uv_origin):
            strength = _fraction("occlusion_strength", material.occlusion_strength)
            result["occlusionTexture"] = info | ({} if strength == 1 else {"strength": strength})
        pbr |= self._finish(material, uv_origin)
        result |= self._emission(material, uv_origin)
        if material.unread:
            text = f"{quoted(material.name)} is written with no normal map: {material.unread}"
            self.notes.append(Note("material-unread", text))
        return result

    def _finish(self, material: Material, uv_origin: str | None) -> Json:
        """Roughness and metalness share one image. A factor goes when its texture is left out."""
        rough, metal = map(textures_of(material).get, ("roughness", "metalness"))
        has_metal = False
        if rough and metal and _placed_image(rough) == _placed_image(metal):
            has_metal = bool(uv_origin) and self._is_in_channel(metal, "metalness")
        elif metal and uv_origin:
            self._leave_out(metal, "is not in one image with the roughness, as glTF needs")
        metalness = material.metalness if has_metal or not metal else 0
        if rough and metalness and not has_metal:
            self._leave_out(rough, "would also be read as metalness in glTF")
            info = {}
        else:
            info = self._scalar_info(rough, "roughness", uv_origin)
        metalness = 0 if metal and not info else metalness
        result: Json = {"metallicFactor": _fraction("metalness", metalness)}
        if material.roughness != 1 and (info or not rough):
            result["roughnessFactor"] = _fraction("roughness", material.roughness)
        return result | ({"metallicRoughnessTexture": info} if info else {})

    def _emission(self, material: Material, uv_origin: str | None) -> Json:
        texture = textures_of(material).get("emission")
        info = self._other_info(texture, uv_origin)
        glow = [max(number("emission", each), 0) for each in material.emission]
        if (texture and not info) or not (info or any(glow)):
            return {}
        strength = max(1, *glow)
        result: Json = {"emissiveFactor": [each / strength for each in glow]}
        if strength > 1:
            _use_extension(self._root, EMISSIVE_STRENGTH)
            result["extensions"] = {EMISSIVE_STRENGTH: {"emissiveStrength": strength}}
        return result | ({"emissiveTexture": info} if info else {})

    def _scalar_info(self, texture: Texture | None, slot: str, uv_origin: str | None) -> Json:
        fits = texture and uv_origin and self._is_in_channel(texture, slot)
        return self._other_info(texture, uv_origin) if fits else {}

    def _other_info(self, texture: Texture | None, uv_origin: str | None) -> Json:
        """A map that does not bear on the job is left out where another would stop it."""
        try:
            return self._texture_info(texture, uv_origin)
        except InputError as error:
            assert texture
            self._leave_out(texture, f"cannot be carried ({error})")
            return {}

    def _is_in_channel(self, texture: Texture, slot: str) -> bool:
        """Whether glTF's channel for the slot has its values, as any has in a grey image."""
        wanted = CHANNELS[slot]
        if texture.channel in (None, wanted) or not (texture.data or texture.path):
            return True
        if not (fits := self._are_alike(texture.data or texture.path, texture.channel, wanted)):
            self._leave_out(texture, f"has its {slot} in another channel than glTF reads")
        return fits

    def _texture_info(
        self, texture: Texture | None, uv_origin: str | None, green: Green | None = None
    ) -> Json:
        """`green` is that of a normal map, and None for any other."""
        if texture is None or uv_origin is None or (image := self._image(texture, green)) is None:
            return {}
        entry = {"source": image} | sampler_of(self._root, texture)
        info: Json = {"index": self._root.append("textures", entry)}
        matrix = texture.uv_transform
        if matrix is not None and uv_origin == "bottom-left":
            matrix = _FLIP_V @ finite("uv_transform", np.asarray(matrix, np.float64)) @ _FLIP_V
        return info | transform_of(self._root, matrix, texture.name)

    def _image(self, texture: Texture, green: Green | None) -> int | None:
        if reason := _why_unfit(texture, is_color=green is None):
            self._leave_out(texture, reason)
            return None
        if not (texture.data or texture.path):
            self._leave_out(texture, "was not found", "texture-missing")
            return None
        key = image_key(texture), green, *_reading(texture)
        if key not in self._images:
            self._images[key] = self._embed(texture, green)
        return self._images[key]

    def _embed(self, texture: Texture, green: Green | None) -> int | None:
        data = texture.data or read_bytes(texture.path or "", self._limits)
        if green and not (media_type(data) in CORE_TYPES and _is_usual(texture, green)):
            try:
                data = self._converted(texture, data, green)
            except (FileError, ImportError) as error:
                if media_type(data) in CORE_TYPES:
                    raise
                self._leave_out(texture, f"cannot be made a PNG ({error})")
                return None
        if (kind := media_type(data)) not in CORE_TYPES:
            self._leave_out(texture, "is neither PNG nor JPEG")
            return None
        image = {"name": texture.name, "mimeType": kind, "bufferView": self._editor.add_view(data)}
        return self._root.append("images", image)

    def _converted(self, texture: Texture, data: bytes, green: Green) -> bytes:
        """An image that gives glTF the normals that the texture gave its own material."""
        stored = texture_map(texture, limits=self._limits)
        if stored.evaluated:
            text = (
                f"the normal map {quoted(texture.name)} has an unusual scale, bias or colour "
                "space, which glTF cannot state, so they are applied to its texels"
            )
            self.notes.append(Note("texture-evaluated", text))
        elif green == "up" and media_type(data) in CORE_TYPES:
            return data
        storage = Storage(bits=8 if stored.texels.itemsize == 1 else 16, channels=3)
        return storage.file_bytes(stored.normals(green), "map.png", stored.packed)

    def _leave_out(self, texture: Texture, reason: str, code: str = "texture-unfit") -> None:
        note = Note(code, f"the texture {quoted(texture.name)} {reason}, so it is left out")
        if note not in self.notes:
            self.notes.append(note)


def _fraction(name: str, value: float) -> float:
    return min(max(number(name, value), 0), 1)


def _placed_image(texture: Texture) -> tuple[object, ...]:
    matrix = None if texture.uv_transform is None else np.asarray(texture.uv_transform).tolist()
    return image_key(texture), matrix, texture.wrap, texture.uv_set, *_reading(texture)


def _channels_agree(limits: ReadLimits, image: bytes | Path, one: Channel, other: Channel) -> bool:
    try:
        data = read_bytes(image, limits) if isinstance(image, Path) else image
        texels = parse_texels(data, "", limits=limits)
    except (InputError, ImportError):
        return False
    if "a" in (one, other) or texels.shape[2] < 3:
        return "a" not in (one, other)
    return np.array_equal(texels[..., "rgb".index(one)], texels[..., "rgb".index(other)])


def _use_extension(root: Entry, name: str) -> None:
    if name not in root.array("extensionsUsed"):
        root.append("extensionsUsed", name)


def _why_unfit(texture: Texture, *, is_color: bool) -> str:
    if texture.tiles:
        return "is a UDIM set, which glTF cannot hold"
    if texture.uv_set is not None:
        return f"is on the UV set {quoted(texture.uv_set)}, which is not written"
    if is_color and (texture.scale not in (None, (1, 1, 1)) or any(texture.bias or ())):
        return "has a scale or a bias, which glTF cannot state"
    return ""


def _reading(texture: Texture) -> tuple[object, ...]:
    return texture.scale, texture.bias, texture.color_space


def _is_usual(texture: Texture, green: Green) -> bool:
    """Whether glTF is sure to read its texels as its material does, with no need to decode them."""
    usual = usually_unpacked(texture, signed=False)
    return green == "up" and _reading(texture) == _reading(usual)


def wrap_codes(wrap: tuple[Wrap, Wrap]) -> list[int]:
    if not set(wrap) <= _WRAP_CODES.keys():
        raise InputError(f"wrap is {wrap}, but glTF has only {list(_WRAP_CODES)}")
    return [_WRAP_CODES[mode] for mode in wrap]


def sampler_of(root: Entry, texture: Texture) -> Json:
    """What a glTF texture needs in order to wrap as `texture` does."""
    if texture.wrap == ("repeat", "repeat"):
        return {}
    u, v = wrap_codes(texture.wrap)
    return {"sampler": root.append("samplers", {"wrapS": u, "wrapT": v})}


def transform_of(root: Entry, matrix: Doubles | None, name: str) -> Json:
    """What a textureInfo needs in order to apply `matrix` to its UVs."""
    if matrix is None:
        return {}
    _use_extension(root, TEXTURE_TRANSFORM)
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
