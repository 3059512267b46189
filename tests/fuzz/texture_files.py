"""The fuzz target for KTX2's container, and its seeds."""

import zlib

import numpy as np
import zstandard

import nexttan as nt
from nexttan.io.images.ktx2 import MAGIC
from tests.ktx2_files import ktx2 as by_hand


def ktx2(data, folder):
    path = folder / "a.ktx2"
    path.write_bytes(MAGIC + data[len(MAGIC) :])  # any other start goes to OpenImageIO
    try:
        normals = nt.read_normal_map(path, max_bytes=1 << 22)
    except nt.FileError as error:
        assert str(error).startswith(str(path)) and str(error).isprintable(), ascii(error)
        return
    assert not (np.abs(np.linalg.norm(normals, axis=-1) - 1) > 1e-5).any()  # floats may be NaN


def ktx2_seeds(folder):
    normals = nt.from_height(np.random.default_rng(0).random((7, 9)), depth=0.1)
    files = []
    for compression in ("none", "bc5", "bc7", "astc-5x4"):
        nt.write_normal_map(folder / "seed.ktx2", normals, compression=compression)
        files.append((folder / "seed.ktx2").read_bytes())
    texels, blocks = nt.encode(normals), np.zeros((4, 4), np.uint8)
    return [
        *files,
        by_hand(texels, 23, scheme=2, deflate=zstandard.compress, KTXorientation="ru"),
        by_hand(texels, 23, scheme=3, deflate=zlib.compress, KTXswizzle="gr01"),
        by_hand(blocks, 0, model=166),
    ]
