"""Materials. FBX's own are Lambert and Phong, and each program adds properties for its shaders."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple

from nexttan._base._notes import Note
from nexttan._maps._texel_array import Wrap
from nexttan.io._scene import Material, Texture, Triple, with_textures
from nexttan.io.scenes._bump import holds_heights
from nexttan.io.scenes._finder import FileFinder
from nexttan.io.scenes.fbx._document import FbxDocument, FbxObject, Link, Properties
from nexttan.io.scenes.fbx._images import FbxImage, find_anchor, find_images
from nexttan.io.scenes.fbx._records import name_text
from nexttan.io.scenes.fbx._transforms import uv_matrix

#: The property that a new texture is connected to, in any file.
STANDARD_INPUTS = {"color": b"DiffuseColor", "normal": b"NormalMap", "emission": b"EmissiveColor"}
#: Blender keeps its own inputs in these. Any other program means them as Phong's.
BLENDER_INPUTS = {"roughness": b"ShininessExponent", "metalness": b"ReflectionFactor"}

#: The inputs of the shaders of Maya and 3ds Max, as `_plain` spells them.
_SHADER_INPUTS = {
    "color": ("basecolor", "color"),
    "normal": ("normalcamera", "normal", "norm"),
    "clearcoat_normal": ("coatnormal", "clearcoatnormal"),
    "roughness": ("specularroughness", "roughness"),
    "metalness": ("metalness", "metallic", "basemetalness"),
    "occlusion": ("ao", "ambientocclusion"),
    "emission": ("emissioncolor", "emitcolor", "emissive"),
}
_SLOTS = {name: slot for slot, names in _SHADER_INPUTS.items() for name in names}
_SCALAR_SLOTS = ("roughness", "metalness", "occlusion")


class FilledSlot(NamedTuple):
    """A material's input, and the texture that has its image. Others may lie between them."""

    link: Link
    source: FbxObject
    texture: Texture
    """Its `uv_set` is as the file states it."""


class StoredMaterial(NamedTuple):
    plain: Material
    """Without its textures."""
    slots: dict[str, FilledSlot]


class ShadingReader:
    def __init__(self, document: FbxDocument, notes: list[Note]) -> None:
        limits, self._document = document.budget.limits, document
        self.anchor = find_anchor(document)
        self._finder = FileFinder(self.anchor.parent, limits.allow_outside, notes)
        self._holds_heights = cache(partial(holds_heights, limits=limits, notes=notes))
        self._shadings: dict[FbxObject, StoredMaterial] = {}
        self._materials: dict[object, Material] = {}
        self._shown: dict[tuple[FbxImage, bool], Texture] = {}
        #: The object behind each material that has been given out.
        self.sources: dict[Material, FbxObject] = {}
        header = document.root.find(b"FBXHeaderExtension") or document.root
        is_blenders = header.text(b"Creator").startswith(b"Blender")
        self.inputs = STANDARD_INPUTS | (BLENDER_INPUTS if is_blenders else {})

    @cached_property
    def images(self) -> dict[FbxObject, FbxImage]:
        return find_images(self._document, self.anchor)

    def shading(self, source: FbxObject) -> StoredMaterial:
        if source not in self._shadings:
            slots, unread = self._slots(source)
            plain = replace(self._factors(source, slots), unread=unread)
            self._shadings[source] = StoredMaterial(plain, slots)
        return self._shadings[source]

    def normal_uvs(self, source: FbxObject | None, uv_sets: Collection[str]) -> str | None:
        """Which of a mesh's sets its normal map reads, if it has one."""
        slot = self.shading(source).slots.get("normal") if source else None
        return _among(slot.texture.uv_set, uv_sets) if slot else None

    def material(self, source: FbxObject, uv_sets: Collection[str], own: str | None) -> Material:
        """As a mesh shows it that has those UV sets, and whose part has the set `own`."""
        plain, slots = self.shading(source)
        stated = (_among(slot.texture.uv_set, uv_sets) for slot in slots.values())
        others = tuple(None if name == own else name for name in stated)
        if (source, others) not in self._materials:
            pairs = zip(slots.items(), others, strict=True)
            textures = {name: replace(slot.texture, uv_set=uvs) for (name, slot), uvs in pairs}
            material = self._materials[source, others] = with_textures(plain, textures)
            self.sources[material] = source
        return self._materials[source, others]

    def _slots(self, material: FbxObject) -> tuple[dict[str, FilledSlot], str]:
        slots: dict[str, FilledSlot] = {}
        unread = ""
        links = [link for link in material.sources if link.other.kind.endswith(b"Texture")]
        # A shader's own input beats its stand-in for Phong, and any other beats a bump input.
        for link in sorted(
            links, key=lambda x: (_plain(x.property) == "bump", b"|" not in x.property)
        ):
            slot, source = self._slot(link.property), self._file_texture(link.other)
            if source is None:
                if slot in ("normal", "bump") and "normal" not in slots:
                    unread = f"its normals come from {link.other.name!r}, which is not one image"
                continue
            texture = self._texture(source, slot)
            if slot == "bump" and "normal" not in slots and not self._is_grey(source):
                slot = "normal"
            if slot in slots and slots[slot].source is not source:
                slot = name_text(link.property)
            slots.setdefault(slot, FilledSlot(link, source, texture))
        return slots, "" if "normal" in slots else unread

    def _slot(self, name: bytes) -> str:
        if _plain(name) == "bump":
            return "bump"
        standard = (slot for slot, known in self.inputs.items() if known == name)
        return _SLOTS.get(_plain(name) * (b"|" in name)) or next(standard, name_text(name))

    def _file_texture(self, texture: FbxObject) -> FbxObject | None:
        """It may be the only layer of a stack, or the normal input of 3ds Max's Normal Bump."""
        below = [
            link.other
            for link in texture.sources
            if link.other.kind == b"Texture"
            and (texture.kind == b"LayeredTexture" or _plain(link.property) == "normal")
        ]
        found = [texture] if texture in self.images else below
        return found[0] if len(found) == 1 and found[0] in self.images else None

    def _image(self, source: FbxObject, *, is_noted: bool = True) -> Texture:
        key = self.images[source], is_noted
        if key not in self._shown:
            finder = self._finder if is_noted else replace(self._finder, notes=[])
            self._shown[key] = key[0].texture(finder)
        return self._shown[key]

    def _is_grey(self, source: FbxObject) -> bool:
        image = self._image(source)
        return bool(image.path or image.data) and self._holds_heights(image)

    def _texture(self, source: FbxObject, slot: str) -> Texture:
        own = source.properties
        wraps: list[Wrap] = [
            "edge" if own.number(name) == 1 else "repeat" for name in (b"WrapModeU", b"WrapModeV")
        ]
        return replace(
            self._image(source, is_noted=slot in _SHADER_INPUTS),
            uv_transform=uv_matrix(own),
            wrap=(wraps[0], wraps[1]),
            uv_set=name_text(own.text(b"UVSet")),
            channel="r" if slot in _SCALAR_SLOTS else None,
        )

    def _factors(self, material: FbxObject, slots: dict[str, FilledSlot]) -> Material:
        """A texture takes the place of its input's value, and is not multiplied by it."""
        own = material.properties
        shown = {name for name, slot in slots.items() if slot.texture.path or slot.texture.data}
        color = (1.0, 1.0, 1.0) if "color" in shown else _color(own, b"DiffuseColor", 1)
        glow = (1.0, 1.0, 1.0) if "emission" in shown else _color(own, b"EmissiveColor", 0)
        x, y, z = (value * own.number(b"EmissiveFactor", 1) for value in glow)
        roughness, metalness = self._surface(own)
        is_standard = "normal" in slots and b"|" not in slots["normal"].link.property
        return Material(
            material.name,
            (*color, _fraction(own.number(b"Opacity", 1))),
            normal_scale=own.number(b"BumpFactor", 1) if is_standard else 1.0,
            roughness=1.0 if "roughness" in shown else _fraction(roughness),
            metalness=1.0 if "metalness" in shown else _fraction(metalness),
            emission=(x, y, z),
        )

    def _surface(self, own: Properties) -> tuple[float, float]:
        """The roughness and the metalness."""
        if "roughness" in self.inputs:
            shininess = own.number(BLENDER_INPUTS["roughness"])
            return 1 - math.sqrt(max(shininess, 0)) / 10, own.number(BLENDER_INPUTS["metalness"])
        stated = {
            _SLOTS.get(_plain(name)): values[0]
            for name in own.records
            if b"|" in name and not name.lower().endswith(b"map")
            if len(values := own.values(name)) == 1 and isinstance(values[0], int | float)
        }
        return stated.get("roughness", 1.0), stated.get("metalness", 0.0)


def _plain(name: bytes) -> str:
    """``Maya|TEX_normal_map`` is "normal"."""
    last = name_text(name).rpartition("|")[2].lower()
    return last.removeprefix("tex_").removesuffix("map").replace("_", "")


def _among(stated: str | None, uv_sets: Collection[str]) -> str | None:
    """A name that the mesh does not have, such as "default", means its first set."""
    return stated if stated and stated in uv_sets else next(iter(uv_sets), None)


def _color(own: Properties, name: bytes, default: float) -> Triple:
    red, green, blue = map(_fraction, own.vector(name, default))
    return red, green, blue


def _fraction(value: float) -> float:
    return min(max(0.0, value), 1.0)
