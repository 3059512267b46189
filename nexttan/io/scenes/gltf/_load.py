"""From a file to a checked `Document`."""

import os
from pathlib import Path

from nexttan._base._errors import FileError, InputError
from nexttan.io._files import PathLike, folder_of, is_inside, read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io.scenes.gltf import _uris
from nexttan.io.scenes.gltf._accessors import check_accessors
from nexttan.io.scenes.gltf._compression import decompress
from nexttan.io.scenes.gltf._container import BINARY_CHUNK, Bytes, is_glb, split_glb
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry, parse_json, quoted
from nexttan.io.scenes.gltf._meshopt import is_fallback
from nexttan.io.scenes.gltf._nodes import check_hierarchy


def load(path: PathLike, limits: ReadLimits) -> Document:
    data = read_bytes(path, limits)
    chunks = split_glb(data) if is_glb(data) else []
    # Some exporters pad the JSON chunk with zeros instead of spaces.
    root = parse_json(bytes(chunks.pop(0).data).rstrip(b" \0") if chunks else data)
    if not root.child("asset").text("version").startswith("2."):
        raise root.child("asset").wrong("version", "2.x")
    binary = chunks.pop(0).data if chunks and chunks[0].kind == BINARY_CHUNK else None

    folder = _home(root, path)
    document = Document(root, folder, is_glb(data), Path(path), limits=limits, other_chunks=chunks)
    document.spend_file(Path(path), "its own text")
    for index, buffer in enumerate(root.items("buffers")):
        document.buffers.append(_buffer(document, buffer, None if index else binary))
    decompress(document)
    for view in root.items("bufferViews"):
        document.view_bytes(view)
    check_accessors(document)
    check_hierarchy(root)
    return document


def _home(root: Entry, path: PathLike) -> Path:
    """The folder from which URIs resolve. For a symbolic link, that is the real file's.

    A blob store such as git-annex links each file singly, so there the link has the siblings.
    """
    real, own = folder_of(os.path.realpath(path)), folder_of(path)
    if real == own:
        return real
    uris = [e.text("uri") for key in ("buffers", "images") for e in root.items(key) if "uri" in e]
    return max(real, own, key=lambda folder: sum(_uris.names_a_file(uri, folder) for uri in uris))


def _buffer(document: Document, buffer: Entry, binary_chunk: Bytes | None) -> Bytes:
    size = buffer.integer("byteLength")
    data: Bytes
    if is_fallback(buffer):
        return b""
    if "uri" in buffer:
        is_data = _uris.is_data(buffer.text("uri"))
        data = _uris.decode_data(buffer) if is_data else _buffer_file(document, buffer)
    elif binary_chunk is not None:
        data = binary_chunk
    else:
        return b""  # a stand-in for compressed data; any plain use of it fails the range checks
    if len(data) < size:
        raise InputError(
            f"{buffer.path} is cut short: it has {len(data):,} bytes of the {size:,} it declares"
        )
    return memoryview(data)[:size]


def _buffer_file(document: Document, buffer: Entry) -> bytes:
    what = f"{buffer.place('uri')} {quoted(buffer.text('uri'))}"
    path = _uris.local_path(buffer.text("uri"), document.folder)
    if path is None:
        raise InputError(f"{what} is not a local file, and nothing is ever fetched")
    if not document.limits.allow_outside and not is_inside(path, document.folder):
        raise InputError(
            f"{what} is outside the asset's folder; allow_outside (--allow-outside) permits that"
        )
    try:
        document.spend_file(path, what)
        return read_bytes(path, document.limits)
    except OSError as error:
        raise InputError(f"{what}: {error.strerror}") from error
    except FileError as error:
        raise InputError(what + str(error).removeprefix(str(path))) from error
