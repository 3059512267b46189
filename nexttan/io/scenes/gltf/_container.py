"""GLB: a header, then chunks of JSON, of binary data and of whatever extensions add."""

import struct
from typing import NamedTuple

from nexttan._base._errors import InputError

Bytes = bytes | bytearray | memoryview

JSON_CHUNK, BINARY_CHUNK = b"JSON", b"BIN\0"

_MAGIC = b"glTF"
_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Chunk(NamedTuple):
    kind: bytes
    data: Bytes


def is_glb(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def split_glb(data: bytes) -> list[Chunk]:
    """The chunks, of which the first is JSON."""
    if len(data) < _HEADER.size:
        raise InputError("is cut short inside its GLB header")
    _, version, length = _HEADER.unpack_from(data)
    if version != 2:
        raise InputError(f"is GLB version {version}, but only version 2 can be read")
    if length > len(data):
        raise InputError(f"is cut short: it has {len(data):,} bytes of the {length:,} it declares")

    chunks: list[Chunk] = []
    rest = memoryview(data)[_HEADER.size : length]
    while rest:
        if len(rest) < _CHUNK_HEADER.size:
            raise InputError(f"is cut short inside the header of GLB chunk {len(chunks)}")
        size, kind = _CHUNK_HEADER.unpack_from(rest)
        rest = rest[_CHUNK_HEADER.size :]
        if size > len(rest):
            raise InputError(
                f"GLB chunk {len(chunks)} declares {size:,} bytes, but {len(rest):,} are left"
            )
        if size or kind != bytes(4):  # zeros after the last chunk are padding
            chunks.append(Chunk(kind, rest[:size]))
        rest = rest[size:]
    if not chunks or chunks[0].kind != JSON_CHUNK:
        raise InputError("its first GLB chunk is not JSON")
    return chunks


def glb_pieces(chunks: list[Chunk]) -> list[Bytes]:
    """The file, as pieces to write in turn."""
    pieces: list[Bytes] = []
    length = _HEADER.size
    for kind, data in chunks:
        padding = (b" " if kind == JSON_CHUNK else b"\0") * (-len(data) % 4)
        length += _CHUNK_HEADER.size + len(data) + len(padding)
        if length >= 2**32:
            raise InputError("would pass the 4 GiB that a GLB can hold; write a .gltf")
        pieces += [_CHUNK_HEADER.pack(len(data) + len(padding), kind), data, padding]
    return [_HEADER.pack(_MAGIC, 2, length), *pieces]
