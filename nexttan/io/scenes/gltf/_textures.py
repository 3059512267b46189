"""Puts new images into a file, and leaves every other slot showing what it did.

A new image is a texture's only source, since a viewer would prefer a stale WebP to it.
"""

from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._maps._texel_array import Wrap
from nexttan.io._scene import Material, Texture, textures_of
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._geometry import MaterialOrigin
from nexttan.io.scenes.gltf._images import CORE_TYPES, media_type, replace_image
from nexttan.io.scenes.gltf._json import Entry, nested_in, quoted
from nexttan.io.scenes.gltf._materials import (
    CHANNELS,
    EMISSIVE_STRENGTH,
    IMAGE_EXTENSIONS,
    SLOT_PATHS,
    image_owners,
    material_entries,
    texture_infos,
    unplace,
)
from nexttan.io.scenes.gltf._write_materials import sampler_of, transform_of, wrap_codes

#: How the names of the extensions begin that refer to images only through textures.
_IMAGELESS = ("KHR_", "MSFT_", "ADOBE_", "CESIUM_", "EXT_mesh", "EXT_texture_")
_PAIRED = ("roughness", "metalness")
_FACTORS = {
    "normal": ("normalTexture", "scale"),
    "occlusion": ("occlusionTexture", "strength"),
    "roughness": ("pbrMetallicRoughness", "roughnessFactor"),
    "metalness": ("pbrMetallicRoughness", "metallicFactor"),
}


class SlotChange(NamedTuple):
    origin: MaterialOrigin
    textures: dict[str, Texture]
    baked: frozenset[str]


class _Wanted(NamedTuple):
    """A textureInfo that changes, and its new image. It keeps its `wrap` if that is None."""

    info: Entry
    name: str
    data: bytes
    wrap: tuple[Wrap, Wrap] | None


class TextureWriter:
    """Textures and images that only the changed slots showed are used again, or else removed."""

    def __init__(self, document: Document, editor: Editor) -> None:
        self._document, self._root, self._editor = document, document.root, editor
        self._notes: list[Note] = []
        #: The images that textures have stopped showing, and the extensions that named them.
        self._left_images: set[int] = set()
        self._left_extensions: set[str] = set()

    def set_images(self, changes: dict[str, bytes]) -> None:
        """Replace images, given by their paths, in every texture that has them as a source."""
        for index, image in enumerate(self._root.items("images") if changes else ()):
            if image.path in changes:
                data = _fit(image.path, changes[image.path])
                replace_image(self._document, self._editor, image, data)
                for texture in self._root.items("textures"):
                    if index in self._sources(texture):
                        self._show(texture, index)

    def set_slots(self, changes: list[SlotChange]) -> None:
        if not changes:
            return
        root, wanted = self._root, self._wanted(changes)
        idle = _idle_textures(root, [each.info for each in wanted])
        free = self._shown_by(idle) - self._shown_by(set(range(len(root.array("textures")))) - idle)
        stored = [self._sources(texture) for texture in root.items("textures")]
        images: dict[bytes, int] = {}
        textures: dict[tuple[int, int, object], int] = {}
        for info, name, data, wrap in wanted:
            old = info.index("index", root, "textures")
            if data not in images:
                own = [index for index in stored[old] if index in free]
                images[data] = own[0] if own else root.append("images", {"name": name})
                free.discard(images[data])
                replace_image(self._document, self._editor, root.item("images", images[data]), data)
            if (key := (old, images[data], wrap)) not in textures:
                textures[key] = old if old in idle else self._copy_of(old)
                idle.discard(old)
                self._show(root.item("textures", textures[key]), images[data])
                if wrap:
                    _set_wrap(root, root.item("textures", textures[key]), wrap)
            info.data["index"] = textures[key]

    def finish(self) -> list[Note]:
        """Remove what no texture shows any more."""
        if not self._left_images:
            return self._notes
        root, textures = self._root, self._root.items("textures")
        used = {name for texture in textures for name in texture.child("extensions").data}
        root.drop_extension_names(self._left_extensions - used)
        for name in sorted(self._left_extensions):
            text = f"a changed texture had a source under {name}, and now has only a PNG or JPEG"
            self._notes.append(Note("image-source-dropped", text))
        orphans = self._left_images - self._shown_by(range(len(textures)))
        strangers = [n for n in root.array("extensionsUsed") if not str(n).startswith(_IMAGELESS)]
        if orphans and strangers:
            text = (
                f"images{sorted(orphans)} are no longer shown, but stay in the file, "
                f"since {quoted(strangers[0])} may refer to images by number"
            )
            self._notes.append(Note("image-unused", text))
        elif orphans:
            self._remove_images(orphans)
        return self._notes

    def _wanted(self, changes: list[SlotChange]) -> list[_Wanted]:
        wanted: dict[tuple[str, ...], _Wanted] = {}
        for origin, slots, baked in changes:
            material, infos = origin.entry, texture_infos(origin.entry)
            label = quoted(material.text("name", material.path))
            for slot, texture in slots.items():
                key = material.path, *SLOT_PATHS.get(slot, (slot,))
                if slot in baked:
                    _make_neutral(material, slot)
                if key not in wanted:
                    info = infos.get("roughness" if slot == "metalness" else slot)
                    if info is None or slot in baked:
                        info = info or _new_info(self._root, material, slot, texture)
                        _place(self._root, info, origin, texture)
                    wrap = texture.wrap if slot in baked else None
                    name = texture.name
                    wanted[key] = _Wanted(info, name, _fit(name, texture.data), wrap)
                if wanted[key].data != texture.data:
                    raise InputError(
                        f"the meshes of the material {label} need different {slot} textures; "
                        "give each a material of its own"
                    )
            if "color" in baked and material.path in self._tinted:
                text = f"the vertex colours of {label} multiply its baked colour in a viewer"
                self._notes.append(Note("colors-multiply", text))
            if "normal" in slots and any("MSFT_packing" in k and ".normal" in k for k in infos):
                text = f"{label} has a packed copy of its old normal map (MSFT_packing); pack again"
                self._notes.append(Note("packed-map-stale", text))
        return list(wanted.values())

    @cached_property
    def _tinted(self) -> set[str]:
        """The paths of the materials that are drawn with vertex colours."""
        primitives = (p for p in self._document.primitives() if "COLOR_0" in p.child("attributes"))
        return {m.path for each in primitives for m in material_entries(self._root, each) if m}

    def _sources(self, texture: Entry) -> list[int]:
        return [owner.index("source", self._root, "images") for owner in image_owners(texture)]

    def _shown_by(self, textures: Iterable[int]) -> set[int]:
        return {image for k in textures for image in self._sources(self._root.item("textures", k))}

    def _copy_of(self, texture: int) -> int:
        return self._root.append("textures", deepcopy(self._root.item("textures", texture).data))

    def _show(self, texture: Entry, image: int) -> None:
        self._left_images.update(self._sources(texture))
        for name in IMAGE_EXTENSIONS:
            if name in texture.child("extensions"):
                texture.take_extension(name)
                self._left_extensions.add(name)
        texture.data["source"] = image

    def _remove_images(self, orphans: set[int]) -> None:
        root, images = self._root, self._root.items("images")
        kept = [index for index in range(len(images)) if index not in orphans]
        numbers = {old: new for new, old in enumerate(kept)}
        for owner in (each for texture in root.items("textures") for each in image_owners(texture)):
            owner.data["source"] = numbers[owner.integer("source")]
        for index in orphans:
            if "bufferView" in images[index]:
                self._editor.release_view(images[index].index("bufferView", root, "bufferViews"))
        root.data["images"] = [images[index].data for index in kept]


def default_material(document: Document) -> MaterialOrigin:
    """A new one, for the primitives that have none."""
    root = document.root
    index = root.append("materials", {"name": "default"})
    for primitive in document.primitives():
        if "TEXCOORD_0" in primitive.child("attributes"):
            primitive.data.setdefault("material", index)
    return MaterialOrigin(root.item("materials", index))


def slot_obstacle(material: Material | None, slots: dict[str, Texture]) -> str:
    for slot, texture in slots.items():
        if slot not in SLOT_PATHS and slot not in textures_of(material):
            return f"glTF has no slot for a {slot} texture"
        if media_type(texture.data or b"") not in CORE_TYPES:
            return f"{texture.name} is neither PNG nor JPEG, so glTF cannot hold it"
        if texture.channel not in (None, CHANNELS.get(slot)):
            return f"glTF cannot read {slot} from the channel {texture.channel}"
    images = {slot: slots[slot].data for slot in _PAIRED if slot in slots}
    factors = (material.roughness, material.metalness) if material else (1, 1)
    lacking = any(f and slot not in slots for slot, f in zip(_PAIRED, factors, strict=True))
    if len(set(images.values())) > 1 or (images and lacking):
        return "glTF keeps roughness and metalness in one image, so they must be set together"
    return ""


def _fit(name: str, data: bytes | None) -> bytes:
    if data is None or media_type(data) not in CORE_TYPES:
        raise InputError(f"{name} is neither PNG nor JPEG, so glTF cannot hold it")
    return data


def _new_info(root: Entry, material: Entry, slot: str, texture: Texture) -> Entry:
    """A textureInfo for an empty slot. Its texture shows nothing yet."""
    info = material.data
    for key in SLOT_PATHS[slot]:
        info = info.setdefault(key, {})
    info["index"] = root.append("textures", sampler_of(root, texture))
    return Entry(info, material.path)


def _place(root: Entry, info: Entry, origin: MaterialOrigin, texture: Texture) -> None:
    """As the texture says, which is in terms of the mesh's UVs."""
    unplace(info)
    if uv_set := int((texture.uv_set or origin.uv_set).removeprefix("TEXCOORD_")):
        info.data["texCoord"] = uv_set
    matrix = texture.uv_transform
    if origin.packing and texture.uv_set is None:
        packing = origin.packing.uv_transform
        assert packing is not None
        matrix = packing if matrix is None else np.einsum("ij,jk", matrix, packing)
    for key, value in transform_of(root, matrix, texture.name).items():
        info.data.setdefault(key, {}).update(value)


def _set_wrap(root: Entry, texture: Entry, wrap: tuple[Wrap, Wrap]) -> None:
    """Its filters stay."""
    old = texture.follow("sampler", root, "samplers").data if "sampler" in texture else {}
    codes = dict(zip(("wrapS", "wrapT"), wrap_codes(wrap), strict=True))
    if any(old.get(key, 10497) != code for key, code in codes.items()):
        texture.data["sampler"] = root.append("samplers", old | codes)


def _make_neutral(material: Entry, slot: str) -> None:
    """Leave a slot no factor but 1, which is the default of all but emission."""
    pbr = material.child("pbrMetallicRoughness")
    if slot == "color" and "baseColorFactor" in pbr:
        pbr.data["baseColorFactor"] = [1, 1, 1, pbr.numbers("baseColorFactor", (1, 1, 1, 1))[3]]
    elif slot == "emission":
        material.data["emissiveFactor"] = [1, 1, 1]
        material.extension(EMISSIVE_STRENGTH).data.pop("emissiveStrength", None)
    elif slot in _FACTORS:
        owner, key = _FACTORS[slot]
        material.child(owner).data.pop(key, None)


def _idle_textures(root: Entry, changing: list[Entry]) -> set[int]:
    """Those that only the `changing` textureInfos show."""
    uses = Counter(info.integer("index") for info in changing)
    level = [root.data]
    while level := nested_in(level):
        uses.subtract(
            info["index"]
            for owner in level
            if isinstance(owner, dict)
            for key, info in owner.items()
            if "texture" in key.lower() and isinstance(info, dict)
            if isinstance(info.get("index"), int | float)
        )
    return {index for index, count in uses.items() if count == 0}
