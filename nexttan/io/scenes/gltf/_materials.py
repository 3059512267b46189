"""Materials: which UV set their tangents follow, and their colour and normal textures."""

import math
from dataclasses import replace

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._maps._texel_array import Wrap
from nexttan.io._scene import TANGENT_SLOTS, Channel, Material, Texture, is_turned
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._images import read_image
from nexttan.io.scenes.gltf._json import Entry

TEXTURE_TRANSFORM = "KHR_texture_transform"
WRAP_MODES: dict[int, Wrap] = {10497: "repeat", 33071: "edge", 33648: "mirror"}

IMAGE_EXTENSIONS = (
    "EXT_texture_webp",
    "EXT_texture_avif",
    "KHR_texture_basisu",
    "EXT_texture_astc",
    "MSFT_texture_dds",
)
ANISOTROPY = "KHR_materials_anisotropy"

#: Where a material keeps the texture of each slot. Any other is named by its path, with dots.
SLOT_PATHS = {
    "color": ("pbrMetallicRoughness", "baseColorTexture"),
    "normal": ("normalTexture",),
    "metalness": ("pbrMetallicRoughness", "metallicRoughnessTexture"),
    "roughness": ("pbrMetallicRoughness", "metallicRoughnessTexture"),
    "occlusion": ("occlusionTexture",),
    "emission": ("emissiveTexture",),
    "clearcoat_normal": ("extensions", "KHR_materials_clearcoat", "clearcoatNormalTexture"),
    "anisotropy": ("extensions", ANISOTROPY, "anisotropyTexture"),
}
CHANNELS: dict[str, Channel] = {"occlusion": "r", "roughness": "g", "metalness": "b"}
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
#: Metalness is left out, since its texture is that of roughness.
_SLOTS: dict[tuple[str, ...], str] = {path: slot for slot, path in SLOT_PATHS.items()}


def material_entries(root: Entry, primitive: Entry) -> list[Entry | None]:
    """A primitive's own material, or None, and then those of its variants and levels of detail."""
    owners = [primitive, *primitive.extension("KHR_materials_variants").items("mappings")]
    numbers = [o.index("material", root, "materials") if "material" in o else None for o in owners]
    for number in dict.fromkeys(numbers):
        if number is not None:
            levels = root.item("materials", number).extension("MSFT_lod")
            numbers += levels.indices("ids", root, "materials")
    return [None if k is None else root.item("materials", k) for k in dict.fromkeys(numbers)]


def texture_infos(material: Entry) -> dict[str, Entry]:
    """Each textureInfo of a material and of its extensions, by slot."""
    extensions = material.child("extensions")
    owners: dict[tuple[str, ...], Entry] = {
        (): material,
        ("pbrMetallicRoughness",): material.child("pbrMetallicRoughness"),
    }
    for name, value in extensions.data.items():
        if isinstance(value, dict):
            owners["extensions", name] = extensions.child(name)
    return {
        _SLOTS.get((*path, key)) or ".".join((*path, key)): owner.child(key)
        for path, owner in owners.items()
        for key, value in owner.data.items()
        if key.endswith("Texture") and value and ((*path, key) in _SLOTS or _is_info(value))
    }


def unplace(info: Entry) -> None:
    """Put a textureInfo on the first UV set, with no transform."""
    info.data.pop("texCoord", None)
    if TEXTURE_TRANSFORM in info.child("extensions"):
        info.take_extension(TEXTURE_TRANSFORM)


def image_owners(texture: Entry) -> list[Entry]:
    """The objects of a texture that name an image as their ``source``, the fallback first."""
    owners = texture, *map(texture.extension, IMAGE_EXTENSIONS)
    return [owner for owner in owners if "source" in owner]


def tangent_uv_sets(root: Entry, primitive: Entry) -> list[int]:
    """The UV sets in which a primitive's material, then its variants, need a tangent space."""
    materials = list(filter(None, material_entries(root, primitive)))
    infos = (each.get(slot) for each in map(texture_infos, materials) for slot in TANGENT_SLOTS)
    sets = [_uv_set(info) for info in infos if info]
    if not sets and any(ANISOTROPY in material.child("extensions") for material in materials):
        return [0]  # with no texture, anisotropy runs along the tangent itself
    return list(dict.fromkeys(sets))


def turned_material(root: Entry, primitive: Entry) -> str:
    """The name of one whose normal map is turned or mirrored, found without reading an image."""
    for material in filter(None, material_entries(root, primitive)):
        infos = filter(None, map(texture_infos(material).get, ("normal", "clearcoat_normal")))
        if any(is_turned(Texture("", uv_transform=_uv_transform(info))) for info in infos):
            return material.text("name", "") or material.path
    return ""


def mesh_uv_set(root: Entry, primitive: Entry) -> str:
    """The one that a primitive's `Mesh` carries: that of its tangents, or else of its colour."""
    if sets := tangent_uv_sets(root, primitive):
        return f"TEXCOORD_{sets[0]}"
    own = material_entries(root, primitive)[0]
    color = texture_infos(own).get("color") if own else None
    return f"TEXCOORD_{_uv_set(color) if color else 0}"


class MaterialReader:
    """Reads each material and each image once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._materials: dict[tuple[str, str], Material] = {}
        self._images: dict[str, Texture] = {}

    def read(self, material: Entry, uv_set: str) -> Material:
        """The material for a mesh that carries `uv_set`."""
        key = material.path, uv_set
        if key not in self._materials:
            self._materials[key] = self._material(material, uv_set)
        return self._materials[key]

    def _material(self, material: Entry, uv_set: str) -> Material:
        pbr, infos = material.child("pbrMetallicRoughness"), texture_infos(material)
        red, green, blue, alpha = pbr.numbers("baseColorFactor", (1, 1, 1, 1))
        if "roughness" in infos:
            infos["metalness"] = infos["roughness"]
        textures = {
            slot: self._texture(info, uv_set, CHANNELS.get(slot)) for slot, info in infos.items()
        }
        glow = material.extension(EMISSIVE_STRENGTH).number("emissiveStrength", 1)
        r, g, b = (glow * each for each in material.numbers("emissiveFactor", (0, 0, 0)))
        if coat := textures.get("clearcoat_normal"):
            s = infos["clearcoat_normal"].number("scale", 1)
            textures["clearcoat_normal"] = replace(coat, scale=(2 * s, 2 * s, 2), bias=(-s, -s, -1))
        has_own_color = "color" in textures and textures["color"].uv_set is None
        return Material(
            name=material.text("name", material.path),
            color=(red, green, blue, alpha),
            color_texture=textures.pop("color") if has_own_color else None,
            normal_texture=textures.pop("normal", None),
            normal_scale=material.child("normalTexture").number("scale", 1),
            double_sided=material.flag("doubleSided"),
            green="up",
            other_textures=tuple(textures.items()),
            anisotropic=ANISOTROPY in material.child("extensions"),
            roughness=pbr.number("roughnessFactor", 1),
            metalness=pbr.number("metallicFactor", 1),
            emission=(r, g, b),
            occlusion_strength=material.child("occlusionTexture").number("strength", 1),
        )

    def _texture(self, info: Entry, uv_set: str, channel: Channel | None) -> Texture:
        root, own_set = self._document.root, f"TEXCOORD_{_uv_set(info)}"
        texture = info.follow("index", root, "textures")
        sampler = texture.follow("sampler", root, "samplers") if "sampler" in texture else Entry({})
        u, v = (WRAP_MODES[sampler.option(key, WRAP_MODES, 10497)] for key in ("wrapS", "wrapT"))
        images = [
            self.image(each.follow("source", root, "images")) for each in image_owners(texture)
        ]
        first, *others = (
            replace(
                image,
                uv_transform=_uv_transform(info),
                wrap=(u, v),
                uv_set=None if own_set == uv_set else own_set,
                channel=channel,
            )
            for image in dict.fromkeys(images) or [Texture(texture.path)]
        )
        return replace(first, alternatives=tuple(others))

    def image(self, image: Entry) -> Texture:
        if image.path not in self._images:
            self._images[image.path] = read_image(self._document, image)
        return self._images[image.path]


def _is_info(value: object) -> bool:
    return isinstance(value, dict) and "index" in value


def _uv_set(info: Entry) -> int:
    return info.extension(TEXTURE_TRANSFORM).integer("texCoord", info.integer("texCoord", 0))


def _uv_transform(info: Entry) -> Doubles | None:
    transform = info.extension(TEXTURE_TRANSFORM)
    if not any(key in transform for key in ("offset", "rotation", "scale")):
        return None
    angle = transform.number("rotation", 0)
    if not math.isfinite(angle):
        raise transform.wrong("rotation", "finite")
    cos, sin = math.cos(angle), math.sin(angle)
    u, v = transform.numbers("offset", (0, 0))
    x, y = transform.numbers("scale", (1, 1))
    return np.array([[cos * x, sin * y, u], [-sin * x, cos * y, v], [0, 0, 1]])
