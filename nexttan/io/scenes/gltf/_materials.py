"""Materials: which UV set their tangents follow, and their colour and normal textures."""

import math
from dataclasses import replace

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._maps._texel_array import Wrap
from nexttan.io._scene import Material, Texture
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._images import read_image
from nexttan.io.scenes.gltf._json import Entry

TEXTURE_TRANSFORM = "KHR_texture_transform"
WRAP_MODES: dict[int, Wrap] = {10497: "repeat", 33071: "edge", 33648: "mirror"}

_IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu")


def tangent_uv_sets(root: Entry, primitive: Entry) -> list[int]:
    """The UV sets in which a primitive's material, then its variants, need a tangent space."""
    owners = [primitive] if "material" in primitive else []
    owners += primitive.extension("KHR_materials_variants").items("mappings")
    materials = [owner.follow("material", root, "materials") for owner in owners]
    sets = [_uv_set(info) for material in materials for info in _tangent_textures(material)]
    if not sets and any("KHR_materials_anisotropy" in m.child("extensions") for m in materials):
        return [0]  # with no texture, anisotropy runs along the tangent itself
    return list(dict.fromkeys(sets))


class MaterialReader:
    """Reads each material and each image once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._materials: dict[tuple[str, int], Material] = {}
        self._images: dict[str, Texture] = {}

    def read(self, primitive: Entry) -> tuple[Material | None, int]:
        """A primitive's material, and the UV set to go with it."""
        root = self._document.root
        sets = tangent_uv_sets(root, primitive)
        if "material" not in primitive:
            return None, sets[0] if sets else 0
        material = primitive.follow("material", root, "materials")
        color_info = material.child("pbrMetallicRoughness").child("baseColorTexture")
        uv_set = sets[0] if sets else _uv_set(color_info)
        key = material.path, uv_set
        if key not in self._materials:
            self._materials[key] = self._material(material, uv_set)
        return self._materials[key], uv_set

    def _material(self, material: Entry, uv_set: int) -> Material:
        pbr = material.child("pbrMetallicRoughness")
        red, green, blue, alpha = pbr.numbers("baseColorFactor", (1, 1, 1, 1))
        normal_info = next(iter(_normal_textures(material)), Entry({}))
        return Material(
            name=material.text("name", material.path),
            color=(red, green, blue, alpha),
            color_texture=self._texture(pbr.child("baseColorTexture"), uv_set),
            normal_texture=self._texture(normal_info, uv_set),
            normal_scale=normal_info.number("scale", 1),
            double_sided=material.flag("doubleSided"),
            green="up",
        )

    def _texture(self, info: Entry, uv_set: int) -> Texture | None:
        if not info.data or _uv_set(info) != uv_set:  # a mesh carries one UV set
            return None
        root = self._document.root
        texture = info.follow("index", root, "textures")
        sampler = texture.follow("sampler", root, "samplers") if "sampler" in texture else Entry({})
        u, v = (WRAP_MODES[sampler.option(key, WRAP_MODES, 10497)] for key in ("wrapS", "wrapT"))
        return replace(self._image(texture), uv_transform=_uv_transform(info), wrap=(u, v))

    def _image(self, texture: Entry) -> Texture:
        for owner in (texture, *map(texture.extension, _IMAGE_EXTENSIONS)):
            if "source" in owner:
                image = owner.follow("source", self._document.root, "images")
                if image.path not in self._images:
                    self._images[image.path] = read_image(self._document, image)
                return self._images[image.path]
        return Texture(texture.path)


def has_other_tangent_textures(material: Entry) -> bool:
    """Whether any but the base normal map is read in tangent space."""
    return len(_tangent_textures(material)) > bool(material.child("normalTexture").data)


def has_unread_textures(material: Entry) -> bool:
    """Whether it has any that a `Material` does not hold."""
    pbr, extensions = material.child("pbrMetallicRoughness"), material.child("extensions")
    tables = [material.data, pbr.data, *(t for t in extensions.data.values() if type(t) is dict)]
    keys = {key for table in tables for key in table if key.endswith("Texture")}
    read = material.child("normalTexture"), pbr.child("baseColorTexture")
    uv_sets = {_uv_set(info) for info in read if info.data}
    return bool(keys - {"normalTexture", "baseColorTexture"}) or len(uv_sets) > 1


def _normal_textures(material: Entry) -> list[Entry]:
    clearcoat = material.extension("KHR_materials_clearcoat").child("clearcoatNormalTexture")
    return [info for info in (material.child("normalTexture"), clearcoat) if info.data]


def _tangent_textures(material: Entry) -> list[Entry]:
    anisotropy = material.extension("KHR_materials_anisotropy").child("anisotropyTexture")
    return _normal_textures(material) + ([anisotropy] if anisotropy.data else [])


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
