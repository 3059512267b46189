"""From a `Document` to files whose URIs resolve from where they are written."""

import os
from pathlib import Path

from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan.io._files import (
    PathLike,
    blaming,
    is_inside,
    suffix_of,
)
from nexttan.io.scenes._delivery import Delivery, SideFiles
from nexttan.io.scenes.gltf import _uris
from nexttan.io.scenes.gltf._container import BINARY_CHUNK, JSON_CHUNK, Chunk, glb_pieces
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry, json_bytes, nested_in


def wants_glb(path: PathLike) -> bool:
    """Whether a destination is GLB rather than glTF."""
    suffix = suffix_of(path)
    if suffix not in (".glb", ".gltf"):
        raise FileError(f"{path}: must end in .glb or .gltf")
    return suffix == ".glb"


def save(document: Document, files: SideFiles) -> list[Note]:
    """Write the document, which is used up, and give notes on what a user would not expect."""
    path, real = files.path, Path(os.path.realpath(files.path))
    notes = [
        Note("uncompressed", f"the input has {name} compression; the output is uncompressed")
        for name in document.codecs
    ]
    stem = (real if files.folder == real.parent else Path(path)).stem
    with blaming(path):
        if wants_glb(path):
            binary = _binary_chunk(document)
            text = Chunk(JSON_CHUNK, json_bytes(document.root, compact=True))
            pieces = glb_pieces([text, *binary, *document.other_chunks])
        else:
            notes += _place_buffers(document, files, stem)
            pieces = [json_bytes(document.root, compact=False)]
            notes += [
                Note(
                    "chunk-dropped",
                    f"the GLB chunk {chunk.kind!r} has no place in a .gltf; "
                    "write a .glb to keep it",
                )
                for chunk in document.other_chunks
            ]
    with files.writing() as temporary, temporary.open("wb") as file:
        file.writelines(pieces)
    return notes


def linked_files(document: Document) -> set[Path]:
    """Those of images and of extensions."""
    uris = (owner.text(key) for owner, key in _links(document))
    return {path for uri in uris if (path := _uris.local_path(uri, document.folder))}


def relink(document: Document, delivery: Delivery) -> None:
    """Point the URIs of images, and of extensions' own files, at where the output finds them."""
    if delivery.folder == document.folder and not delivery.copies:
        return
    for owner, key in _links(document):
        if (source := _uris.local_path(owner.text(key), document.folder)) is not None:
            owner.data[key] = _uris.uri_of(delivery.place(source), delivery.folder)


def _links(document: Document) -> list[tuple[Entry, str]]:
    """Each object that names an image or an extension's own file, and its key for that."""
    links = [(image, "uri") for image in document.root.items("images") if "uri" in image]
    owners = [document.root.data, *nested_in(nested_in([document.root.data]))]
    level = nested_in([[each.get("extensions") for each in owners if isinstance(each, dict)]])
    while level := nested_in(level):
        links += [
            (Entry(data), key)
            for data in level
            for key in ("uri", "schemaUri")
            if isinstance(data, dict) and _uris.names_a_file(data.get(key), document.folder)
        ]

    return links


def _binary_chunk(document: Document) -> list[Chunk]:
    """Put every buffer inside the GLB: merged, unless that would lose a name or extras."""
    entries = document.root.items("buffers")
    if not entries or not entries[0].integer("byteLength"):
        return []
    if len(entries) > 1 and all(e.data.keys() <= {"uri", "byteLength"} for e in entries[1:]):
        _merge_buffers(document)
    entries[0].data.pop("uri", None)
    entries[0].data["byteLength"] = len(document.buffers[0])
    for entry, data in zip(entries[1:], document.buffers[1:], strict=False):
        if data:
            entry.data["uri"] = _uris.encode_data(data)
    return [Chunk(BINARY_CHUNK, document.buffers[0])]


def _merge_buffers(document: Document) -> None:
    merged, starts = bytearray(), []
    for data in document.buffers:
        merged += bytes(-len(merged) % 4)
        starts.append(len(merged))
        merged += data
    for view in document.root.items("bufferViews"):
        if index := view.integer("buffer"):
            view.data.update(buffer=0, byteOffset=starts[index] + view.integer("byteOffset", 0))
    document.buffers[:] = [merged]
    del document.root.data["buffers"][1:]


def _place_buffers(document: Document, files: SideFiles, stem: str) -> list[Note]:
    """Give each buffer its URI."""
    notes = []
    for index, entry in enumerate(document.root.items("buffers")):
        data, unchanged = document.buffers[index], index not in document.changed_buffers
        if _uris.is_data(entry.text("uri", "")):
            if not unchanged:
                entry.data["uri"] = _uris.encode_data(data)
        elif data and not (unchanged and _can_stay(document, entry, files)):
            name = f"{stem}.buffer{index}.bin" if index else f"{stem}.bin"
            path = files.add(name, data)
            if path.name != name:  # it is the input's, or that of an asset that we cannot know of
                text = f"{name} exists and is left alone; the buffer is {path.name}"
                notes.append(Note("buffer-renamed", text))
            entry.data["uri"] = _uris.uri_of(path, files.folder)
    return notes


def _can_stay(document: Document, buffer: Entry, files: SideFiles) -> bool:
    if "uri" not in buffer or files.folder != document.folder:
        return False
    path = _uris.local_path(buffer.text("uri"), document.folder)
    return not files.copies or (path is not None and is_inside(path, files.folder))
