"""The chunks of a PNG file."""

import zlib
from collections.abc import Iterator

from nexttan._base._errors import InputError

MAGIC = b"\x89PNG\r\n\x1a\n"


def chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and the content of each. Damage is found here, since libpng prints what it finds."""
    view, start, kind = memoryview(data), len(MAGIC), b""
    while kind != b"IEND":
        end = start + 8 + int.from_bytes(view[start : start + 4], "big")
        if end + 4 > len(data):
            raise InputError(f"is truncated: it has {len(data):,} bytes, but needs {end + 4:,}")
        kind = data[start + 4 : start + 8]
        stored_sum = int.from_bytes(view[end : end + 4], "big")
        is_metadata = kind.isalpha() and kind[:1].islower()
        if not is_metadata and zlib.crc32(view[start + 4 : end]) != stored_sum:
            raise InputError(f"is damaged: the chunk at byte {start:,} fails its checksum")
        yield kind, view[start + 8 : end]
        start = end + 4


def says_srgb(data: bytes) -> bool | None:
    """True if it is tagged as sRGB or with that gamma, False if as linear, and else None."""
    found = dict(chunks(data))
    gamma = int.from_bytes(found.get(b"gAMA", b""), "big") / 100_000
    if b"sRGB" in found or abs(gamma - 1 / 2.2) < 0.1:
        return True
    return False if abs(gamma - 1) < 0.1 else None


def chunk_bytes(kind: bytes, content: memoryview) -> bytes:
    checksum = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([len(content).to_bytes(4, "big"), kind, content, checksum.to_bytes(4, "big")])
