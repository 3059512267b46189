"""From a `Document` to files whose URIs resolve from where they are written."""

import hashlib
import os
from pathlib import Path

from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan.io._files import (
    PathLike,
    blaming,
    is_inside,
    replacing,
    suffix_of,
    write_bytes,
)
from nexttan.io.scenes._scene_file import about_links
from nexttan.io.scenes.gltf import _uris
from nexttan.io.scenes.gltf._container import BINARY_CHUNK, JSON_CHUNK, Bytes, Chunk, glb_pieces
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry, json_bytes, nested_in


def wants_glb(path: PathLike) -> bool:
    """Whether a destination is GLB rather than glTF."""
    suffix = suffix_of(path)
    if suffix not in (".glb", ".gltf"):
        raise FileError(f"{path}: must end in .glb or .gltf")
    return suffix == ".glb"


def save(document: Document, path: PathLike) -> list[Note]:
    """Write the document, which is used up, and give notes on what a user would not expect."""
    real = Path(os.path.realpath(path))
    is_in_place = document.source is not None and real == Path(os.path.realpath(document.source))
    folder = document.folder if is_in_place else real.parent
    notes = [
        Note("uncompressed", f"the input has {name} compression; the output is uncompressed")
        for name in document.codecs
    ]
    stem = (real if folder == real.parent else Path(path)).stem
    notes += _relink(document, folder)
    side_files: dict[Path, Bytes] = {}
    with blaming(path):
        if wants_glb(path):
            binary = _binary_chunk(document)
            text = Chunk(JSON_CHUNK, json_bytes(document.root, compact=True))
            pieces = glb_pieces([text, *binary, *document.other_chunks])
        else:
            side_files = _buffer_files(document, folder, stem, notes)
            pieces = [json_bytes(document.root, compact=False)]
            notes += [
                Note(
                    "chunk-dropped",
                    f"the GLB chunk {chunk.kind!r} has no place in a .gltf; "
                    "write a .glb to keep it",
                )
                for chunk in document.other_chunks
            ]
    _write(path, pieces, side_files)
    return notes


def linked_files(document: Document) -> set[Path]:
    """Those of images and of extensions."""
    uris = (owner.text(key) for owner, key in _links(document))
    return {path for uri in uris if (path := _uris.local_path(uri, document.folder))}


def _write(path: PathLike, pieces: list[Bytes], side_files: dict[Path, Bytes]) -> None:
    """Side files are new, and the main file goes in place last: all change, or none."""
    written = None
    try:
        with replacing(path) as temporary:
            with temporary.open("wb") as file:
                file.writelines(pieces)
            written = temporary.stat()
            for side_path, data in side_files.items():
                write_bytes(side_path, data, like=path)
    except BaseException:
        # Ctrl-C may come just after the rename, when the side files are already needed.
        if written and not (Path(path).exists() and os.path.samestat(written, Path(path).stat())):
            for side_path in side_files:
                side_path.unlink(missing_ok=True)
        raise


def _relink(document: Document, folder: Path) -> list[Note]:
    """Point the URIs of images, and of extensions' own files, at the same files from `folder`."""
    if folder == document.folder:
        return []
    outside = 0
    for owner, key in _links(document):
        if (target := _uris.local_path(owner.text(key), document.folder)) is not None:
            owner.data[key] = _uris.uri_of(target, folder)
            outside += not is_inside(target, folder)
    return about_links(outside)


def _links(document: Document) -> list[tuple[Entry, str]]:
    """Each object that names an image or an extension's own file, and its key for that."""
    links = [(image, "uri") for image in document.root.items("images") if "uri" in image]
    level = [document.root.child("extensions").data]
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


def _buffer_files(
    document: Document, folder: Path, stem: str, notes: list[Note]
) -> dict[Path, Bytes]:
    """Give each buffer its URI, and return the files that must be made."""
    files = {}
    for index, entry in enumerate(document.root.items("buffers")):
        data, unchanged = document.buffers[index], index not in document.changed_buffers
        if _uris.is_data(entry.text("uri", "")):
            if not unchanged:
                entry.data["uri"] = _uris.encode_data(data)
        elif data and not (unchanged and "uri" in entry and folder == document.folder):
            path = folder / (f"{stem}.buffer{index}.bin" if index else f"{stem}.bin")
            if _is_taken(path, data):  # by the input, or by an asset that we cannot know of
                taken, path = path, path.with_stem(f"{path.stem}-{_digest(data)}")
                text = f"{taken.name} exists and is left alone; the buffer is {path.name}"
                notes.append(Note("buffer-renamed", text))
            if _is_taken(path, data):
                raise FileError(f"{path}: exists with other content; move it away")
            if not path.exists():
                files[path] = data
            entry.data["uri"] = _uris.uri_of(path, folder)
    return files


def _is_taken(path: Path, data: Bytes) -> bool:
    if not os.path.lexists(path):
        return False
    return not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data)


def _digest(data: Bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]
