"""KTX2 files of one level, put together by hand from the specification."""

import struct


def ktx2(texels, vk_format, *, scheme=0, deflate=bytes, model=1, transfer=1, **keys):
    descriptor = struct.pack("<2I2H4B12x", 28, 0, 2, 24, model, 1, transfer, 0)
    pairs = [f"{key}\0{value}\0".encode() for key, value in keys.items()]
    pairs = b"".join(struct.pack("<I", len(p)) + p + bytes(-len(p) % 4) for p in pairs)
    level, (height, width) = deflate(texels.tobytes()), texels.shape[:2]
    head = vk_format, texels.itemsize, width, height, 0, 0, 1, 1, scheme, 104, 28, 132, len(pairs)
    index = 0, 0, 132 + len(pairs), len(level), texels.nbytes
    start = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<13I5Q", *head, *index)
    return start + descriptor + pairs + level
