"""Puts new images into the slots of materials, and leaves every other slot showing what it did."""

from collections import Counter
from collections.abc import Sequence

from nexttan._base._errors import InputError
from nexttan.io._scene import Texture
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._images import media_type, replace_image
from nexttan.io.scenes.gltf._json import Entry, nested_in
from nexttan.io.scenes.gltf._materials import IMAGE_EXTENSIONS, SLOT_PATHS, texture_infos
from nexttan.io.scenes.gltf._write_materials import sampler_of

Slots = Sequence[tuple[Entry | None, dict[str, Texture]]]


def write_textures(document: Document, editor: Editor, changes: Slots) -> None:
    """A material of None is made, for the primitives that have none.

    A texture or an image that only changed slots showed is used again, so that none is left over.
    """
    if not changes:
        return
    root = document.root
    wanted = [
        (_info(root, material, slot, texture), texture)
        for entry, slots in changes
        for material in [entry or _default_material(document)]
        for slot, texture in slots.items()
    ]
    infos = {id(info.data): (info, texture) for info, texture in wanted}
    idle = _idle_textures(root, [info for info, _ in infos.values()])
    free_images = _images_of_only(root, idle)
    images: dict[bytes, int] = {}
    textures: dict[tuple[int, int], int] = {}
    for info, texture in infos.values():
        old = info.index("index", root, "textures")
        data = _image_bytes(texture)
        if data not in images:
            own = [k for k in _sources(root, root.item("textures", old)) if k in free_images]
            images[data] = own[0] if own else root.append("images", {"name": texture.name})
            free_images.discard(images[data])
            replace_image(document, editor, root.item("images", images[data]), data)
        if (old, images[data]) not in textures:
            textures[old, images[data]] = _showing(root, old, images[data], idle)
        info.data["index"] = textures[old, images[data]]
    _forget_unused_extensions(root)


def _image_bytes(texture: Texture) -> bytes:
    if texture.data is None or media_type(texture.data) not in ("image/png", "image/jpeg"):
        raise InputError(f"{texture.name} is neither PNG nor JPEG, so glTF cannot hold it")
    return texture.data


def _default_material(document: Document) -> Entry:
    root = document.root
    index = root.append("materials", {"name": "default"})
    for primitive in document.primitives():
        if "TEXCOORD_0" in primitive.child("attributes"):
            primitive.data.setdefault("material", index)
    return root.item("materials", index)


def _info(root: Entry, material: Entry, slot: str, texture: Texture) -> Entry:
    """The textureInfo of a slot. An empty slot gets one, and a texture that shows nothing yet."""
    if found := texture_infos(material).get(slot):
        return found
    owner = material.data
    for key in SLOT_PATHS[slot]:
        owner = owner.setdefault(key, {})
    owner["index"] = root.append("textures", sampler_of(root, texture))
    return Entry(owner, material.path)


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
            if key.endswith("exture") and isinstance(info, dict) and type(info.get("index")) is int
        )
    return {index for index, count in uses.items() if count == 0}


def _images_of_only(root: Entry, textures: set[int]) -> set[int]:
    inside: set[int] = set()
    outside: set[int] = set()
    for index, texture in enumerate(root.items("textures")):
        (inside if index in textures else outside).update(_sources(root, texture))
    return inside - outside


def _sources(root: Entry, texture: Entry) -> list[int]:
    owners = texture, *map(texture.extension, IMAGE_EXTENSIONS)
    return [owner.index("source", root, "images") for owner in owners if "source" in owner]


def _showing(root: Entry, old: int, image: int, idle: set[int]) -> int:
    """A texture like `old` that shows only `image`. A viewer would prefer a stale WebP to it."""
    before = root.item("textures", old)
    kept = {k: v for k, v in before.child("extensions").data.items() if k not in IMAGE_EXTENSIONS}
    texture: Json = before.data | {"source": image, "extensions": kept}
    if not kept:
        del texture["extensions"]
    if old not in idle:
        return root.append("textures", texture)
    idle.remove(old)
    root.data["textures"][old] = texture
    return old


def _forget_unused_extensions(root: Entry) -> None:
    used = {name for texture in root.items("textures") for name in texture.child("extensions").data}
    root.drop_extension_names(set(IMAGE_EXTENSIONS) - used)
