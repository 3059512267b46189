"""New images in the slots of materials, and links that still resolve from the output's folder.

An image that all its slots give up is replaced where it is. Otherwise the slots that change get
new Texture and Video objects. What was embedded stays embedded, and what was linked is linked.
"""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nexttan._base._errors import InputError
from nexttan.io._scene import Material, Texture
from nexttan.io._textures import texture_bytes
from nexttan.io.images._formats import format_named, format_of, parse_texels
from nexttan.io.images.oiio import image_bytes
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes._finder import FileFinder
from nexttan.io.scenes._scene_file import Edits
from nexttan.io.scenes.fbx import _authoring as authoring
from nexttan.io.scenes.fbx._authoring import Author, find_property, set_property
from nexttan.io.scenes.fbx._document import FbxDocument, FbxObject
from nexttan.io.scenes.fbx._images import ABSOLUTE_NAMES, RELATIVE_NAMES, FbxImage
from nexttan.io.scenes.fbx._materials import FilledSlot, ShadingReader
from nexttan.io.scenes.fbx._records import Blob, Record, StoredArray, record
from nexttan.io.scenes.fbx._uses import ModelReader, ShownMesh
from nexttan.io.scenes.fbx._write_layers import require_material_layer

#: The property that scales each slot's texture.
_FACTORS = {
    "normal": (b"BumpFactor", authoring.DOUBLE),
    "color": (b"DiffuseFactor", authoring.NUMBER),
    "emission": (b"EmissiveFactor", authoring.NUMBER),
}


class _SlotChange(NamedTuple):
    material: FbxObject | None
    slot: str
    texture: Texture
    old: FilledSlot | None
    is_placed: bool
    """Whether the texture's own placement counts, as it does when baked or in an empty slot."""
    uv_set: str


class ImageWriter:
    def __init__(
        self, document: FbxDocument, materials: ShadingReader, models: ModelReader, edits: Edits
    ) -> None:
        """Raises `InputError` for edits that cannot be made. Nothing changes until `write`."""
        self._document, self._materials, self._models = document, materials, models
        self._edits, self._author = edits, Author(document)
        self._changes = list(self._planned())
        self._default: Record | None = None

    def write(self, delivery: Delivery) -> None:
        images = self._materials.images
        replaced: dict[FbxImage, list[_SlotChange]] = {}
        for change in self._changes:
            if change.old:
                replaced.setdefault(images[change.old.source], []).append(change)
        done = {image: own for image, own in replaced.items() if _replace_whole(image, own)}
        embeds = any(image.contents for image in images.values())
        for change in self._changes:
            image = images[change.old.source] if change.old else None
            if image not in done:
                self._add_texture(change, bool(image.contents) if image else embeds, delivery)
            if change.is_placed and change.slot in _FACTORS:
                set_property(self._material(change), *_FACTORS[change.slot], 1.0)
        for image in dict.fromkeys(images.values()):
            if image in done:
                self._replace(image, self._bytes(done[image][0]), delivery)
                for change in done[image]:
                    if change.is_placed and change.old:
                        _place(change.old.source.record, change)
            elif (data := self._edits.images.get(place_of(image))) is not None:
                self._replace(image, data, delivery)
            else:
                self._relink(image, delivery)

    def _planned(self) -> Iterator[_SlotChange]:
        variants: dict[FbxObject | None, list[Material | None]] = {None: [None]}
        for material, known in self._materials.sources.items():
            variants.setdefault(known, []).append(material)
        for source, materials in variants.items():
            wanted = [self._edits.textures.get(material, {}) for material in materials]
            if len({tuple((slot, own[slot].data) for slot in sorted(own)) for own in wanted}) > 1:
                raise InputError(
                    f"{source and source.label} is on meshes with different UV sets, and cannot "
                    "have another image on each; write an image instead"
                )
            for slot, texture in wanted[0].items():
                yield self._change(source, slot, texture, self._edits.baked.get(materials[0], ()))

    def _change(
        self, source: FbxObject | None, slot: str, texture: Texture, baked: Collection[str]
    ) -> _SlotChange:
        old = self._materials.shading(source).slots.get(slot) if source else None
        label = source.label if source else "a new FBX material"
        is_placed = old is None or slot in baked
        if old is None and slot not in self._materials.inputs:
            raise InputError(f"{label} has no input for {slot}; write a .glb or images instead")
        if texture.tiles or (is_placed and texture.uv_transform is not None):
            raise InputError(f"{label} cannot be given UDIM tiles or a new texture transform")
        if slot == "normal" and source and (why := self._materials.shading(source).plain.unread):
            raise InputError(f"{label} cannot be given a normal map: {why}")
        uv_set = texture.uv_set or (self._own_uvs(source, label) if is_placed else "")
        return _SlotChange(source, slot, texture, old, is_placed, uv_set)

    def _own_uvs(self, material: FbxObject | None, label: str) -> str:
        """The name by which a texture reads the UVs that each of the material's meshes has."""
        shapes = [shape for shape, _ in self._users(material) if shape.uv_set is not None]
        if material and (normal := self._materials.shading(material).slots.get("normal")):
            return normal.texture.uv_set or ""
        if len(names := {shape.uv_set or "" for shape in shapes}) == 1:
            return names.pop()
        if any(shape.uv_set != next(iter(shape.stored.uv_sets)) for shape in shapes):
            raise InputError(f"{label} is on meshes with different UV sets; write an image instead")
        return "default"

    def _users(self, material: FbxObject | None) -> Iterator[tuple[ShownMesh, FbxObject]]:
        for shape in self._models.shapes.values():
            for model in shape.models:
                own = model.held(b"Material")
                if material in own if material else not own:
                    yield shape, model

    def _material(self, change: _SlotChange) -> Record:
        """The models that have none get a white one."""
        if change.material:
            return change.material.record
        if self._default is None:
            kind = record(b"Version", 102), record(b"ShadingModel", b"phong")
            self._default = self._author.add(b"Material", "default", b"", list(kind))
            set_property(self._default, b"DiffuseColor", authoring.COLOR, 1.0, 1.0, 1.0)
            for shape, model in self._users(None):
                self._author.connect(self._default, model.record)
                require_material_layer(shape.stored.record)
        return self._default

    def _bytes(self, change: _SlotChange) -> bytes:
        """FBX cannot name a channel, so one of a packed image becomes a grey image."""
        texture, limits = change.texture, self._document.budget.limits
        data = texture_bytes(texture, limits=limits)
        if not (change.is_placed and texture.channel):
            return data
        texels = parse_texels(data, texture.name, limits=limits)
        if texels.shape[2] < 3:
            return data
        channel = texels[..., min("rgba".index(texture.channel), texels.shape[2] - 1)]
        return image_bytes(channel, "grey.exr" if texels.dtype.kind == "f" else "grey.png")

    def _add_texture(self, change: _SlotChange, is_embedded: bool, delivery: Delivery) -> None:
        data, old, material = self._bytes(change), change.old, self._material(change)
        owner = change.material.name if change.material else "default"
        name = _file_name(old.texture.name if old else f"{owner}_{change.slot}.png", data)
        if is_embedded:  # importers take files of one name for one image
            file = Path(name)
            name = f"{file.stem}-{hashlib.sha256(data).hexdigest()[:8]}{file.suffix}"
        label, dialect = PurePosixPath(name).stem, self._document.dialect
        video = self._author.add(b"Video", label, b"Clip", _video_records())
        texture = self._author.add(b"Texture", label, b"", _texture_records())
        texture.put(b"TextureName", dialect.stored_name(label.encode(), b"Texture"))
        texture.put(b"Media", dialect.stored_name(label.encode(), b"Video"))
        if old and not change.is_placed:
            for each in old.source.record.under(b"Properties70"):
                if not any(isinstance(value, StoredArray) for value in each.values):
                    next(texture.all(b"Properties70")).children.append(
                        record(each.name, *each.values)
                    )
        else:
            _place(texture, change)
        if is_embedded:
            video.put(b"Content", Blob(data))
            _rename([video, texture], name.encode(), name.encode())
        else:
            _link([video, texture], delivery.add(name, data), delivery)
        self._author.connect(video, texture)
        if old:
            self._author.connect(texture, material, old.link.property, instead_of=old.link.record)
        else:
            self._author.connect(texture, material, self._materials.inputs[change.slot])

    def _replace(self, image: FbxImage, data: bytes, delivery: Delivery) -> None:
        name, records = _file_name(image.name, data), _records_of(image)
        if not image.contents:
            _link(records, delivery.add(name, data), delivery)
            return
        for content in image.contents:
            content.become([Blob(data)])
        if PurePosixPath(name).suffix != PurePosixPath(image.name).suffix:
            name = f"{image.name}{PurePosixPath(name).suffix}"  # rock.png may be another image
            _rename(records, name.encode(), name.encode())

    def _relink(self, image: FbxImage, delivery: Delivery) -> None:
        home, limits = delivery.home, self._document.budget.limits
        if not image.candidates:
            return
        file = FileFinder(home, limits.allow_outside, []).choose("", image.candidates)
        old = file or image.candidates[0]
        new = delivery.place(old)
        if new != old:
            _link(_records_of(image), new, delivery)
        elif delivery.folder != home or old.parent.suffix == ".fbm":
            _rename(_records_of(image), _relative(new, delivery.folder), None)


def place_of(image: FbxImage) -> str:
    """Its key in `SceneFile.images`."""
    return f"Video/{image.videos[0].id}" if image.videos else ""


def _replace_whole(image: FbxImage, changes: list[_SlotChange]) -> bool:
    """Whether all that shows the image is to show one new one, placed alike."""
    links = {link.record for texture in image.textures for link in texture.owners}
    wanted = {(c.texture.data, c.is_placed and (c.uv_set, c.texture.channel)) for c in changes}
    return len(wanted) == 1 and links <= {
        change.old.link.record for change in changes if change.old
    }


def _place(texture: Record, change: _SlotChange) -> None:
    for name, value in (b"Translation", 0.0), (b"Rotation", 0.0), (b"Scaling", 1.0):
        if find_property(texture, name):
            set_property(texture, name, authoring.VECTOR, value, value, value)
    if find_property(texture, b"UVSwap"):
        set_property(texture, b"UVSwap", authoring.BOOL, 0)
    for name, mode in zip((b"WrapModeU", b"WrapModeV"), change.texture.wrap, strict=True):
        set_property(texture, name, authoring.ENUM, int(mode != "repeat"))
    set_property(texture, b"UVSet", authoring.STRING, change.uv_set.encode())
    set_property(texture, b"UseMaterial", authoring.BOOL, 1)


def _video_records() -> list[Record]:
    path = record(b"P", b"Path", b"KString", b"XRefUrl", b"", b"")
    names = record(b"Filename", b""), record(b"RelativeFilename", b"")
    return [record(b"Type", b"Clip"), record(b"Properties70", path), *names]


def _texture_records() -> list[Record]:
    kind = record(b"Type", b"TextureVideoClip"), record(b"Version", 202)
    names = [b"TextureName", b"Media", b"FileName", b"RelativeFilename"]
    return [*kind, record(b"Properties70"), *(record(name, b"") for name in names)]


def _records_of(image: FbxImage) -> list[Record]:
    videos = (video for texture in image.textures for video in texture.held(b"Video"))
    return [each.record for each in dict.fromkeys([*image.textures, *image.videos, *videos])]


def _link(records: list[Record], file: Path, delivery: Delivery) -> None:
    """Importers try the absolute name first, so it must not lead to the old image."""
    _rename(records, _relative(file, delivery.folder), os.fsencode(file.as_posix()))


def _relative(file: Path, folder: Path) -> bytes:
    path = file if file.drive != folder.drive else Path(os.path.relpath(file, folder))
    return os.fsencode(path.as_posix())


def _rename(records: list[Record], relative: bytes, absolute: bytes | None) -> None:
    for (children, properties), name in (RELATIVE_NAMES, relative), (ABSOLUTE_NAMES, absolute):
        for owner in records if name else ():
            for child in children:
                if children is RELATIVE_NAMES[0] or owner.find(child):
                    owner.put(child, name)
            for each in properties:
                if find_property(owner, each):
                    set_property(owner, each, authoring.STRING, name)


def _file_name(like: str, data: bytes) -> str:
    """Without what a file system would take for syntax, and with the suffix of the content."""
    old, format = PurePosixPath(like), format_of(data)
    suffix = old.suffix
    if format.suffixes and format is not format_named(f"image{suffix}".replace("\0", "")):
        suffix = format.suffixes[0]
    stem = re.sub(r"[^\w-]+", "_", old.stem).strip("_")[:100] or "image"
    return stem + re.sub(r"[^\w.]+", "", suffix)[:8]
