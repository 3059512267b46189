"""Finding images and embedding them. None is ever decoded here."""

import os
import re
from pathlib import Path

from nexttan._base._notes import Note
from nexttan.io._files import is_inside, read_bytes
from nexttan.io._scene import Texture
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes.gltf import _uris
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._json import Entry, quoted

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/ktx2": rb"\xabKTX 20\xbb",
    "image/avif": rb"....ftypavif",
}

#: Those that need no extension.
CORE_TYPES = ("image/png", "image/jpeg")


def media_type(data: bytes) -> str | None:
    """The type of an image that glTF or one of its extensions can hold."""
    return next((k for k, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)


def read_image(document: Document, image: Entry) -> Texture:
    """An image's bytes or path; neither if it is missing or may not be read."""
    name = image.text("name", "")
    if "bufferView" in image:
        data = document.view_bytes(image.follow("bufferView", document.root, "bufferViews"))
        document.spend(len(data), image.path)
        return Texture(name or image.path, data=bytes(data))
    uri = image.text("uri")
    if _uris.is_data(uri):
        return Texture(name or image.path, data=_uris.decode_data(image))
    path = _uris.local_path(uri, document.folder)
    if path is None:
        return Texture(name or uri)
    allowed = document.limits.allow_outside or is_inside(path, document.folder)
    found = allowed and os.path.isfile(path)  # noqa: PTH113, as Path.is_file raises on long names
    return Texture(name or path.name, path=path if found else None, outside=not allowed)


def embed_images(document: Document, editor: Editor, delivery: Delivery) -> list[Note]:
    """Move images from URIs into the buffer, and give a note on each that stays a link."""
    notes = []
    for image in document.root.items("images"):
        if "bufferView" in image:
            continue
        texture = read_image(document, image)
        data = texture.data
        if texture.path is not None:
            document.spend_file(texture.path, image.path)
            new = delivery.content_of(texture.path)
            data = read_bytes(new, document.limits) if isinstance(new, Path) else new
        if data is not None and (kind := media_type(data)):
            del image.data["uri"]
            image.data.update(bufferView=editor.add_view(data), mimeType=kind)
        elif texture.data is None:
            reason = "is of an unknown type" if data is not None else _why_unread(document, image)
            text = f"the image {quoted(image.text('uri'))} {reason}, so it stays a link"
            notes.append(Note("image-not-embedded", text))
    return notes


def replace_image(document: Document, editor: Editor, image: Entry, data: bytes) -> None:
    """Embed other content in place of an image's own."""
    if "bufferView" in image:
        editor.release_view(image.index("bufferView", document.root, "bufferViews"))
    image.data.pop("uri", None)
    image.data.update(bufferView=editor.add_view(data), mimeType=media_type(data))


def _why_unread(document: Document, image: Entry) -> str:
    path = _uris.local_path(image.text("uri"), document.folder)
    if path is None:
        return "is not a local file"
    if document.limits.allow_outside or is_inside(path, document.folder):
        return "is missing"
    return "is outside the asset's folder and allow_outside (--allow-outside) is not set"
