import base64
import json
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
import texture2ddecoder
import zstandard

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.io.images._gpu_texels import decoded
from nexttan.io.images._normal_maps import parse_stored_map
from nexttan.testing import assert_within_angle
from tests.ktx2_files import ktx2
from tests.normal_models import rolling_normals

NORMALS = rolling_normals(21, 38)
RGB = nt.encode(NORMALS)
FILE = ktx2(RGB, 23)


def read(data):
    return parse_stored_map(data, "a.ktx2")


def patched(offset, value, data=FILE):
    return data[:offset] + struct.pack("<I", value) + data[offset + 4 :]


@pytest.mark.parametrize(
    ("vk_format", "layout", "dtype"),
    [
        (16, "x,y", "u1"),
        (17, "x,y", "i1"),
        (23, "x,y,z", "u1"),
        (30, "z,y,x", "u1"),
        (37, "x,y,z,1", "u1"),
        (44, "z,y,x,1", "u1"),
        (77, "x,y", "u2"),
        (78, "x,y", "i2"),
        (91, "x,y,z,1", "u2"),
        (97, "x,y,z,1", "f2"),
        (106, "x,y,z", "f4"),
    ],
)
def test_plain_texels(vk_format, layout, dtype):
    texels = nt.encode(NORMALS, channels=layout, dtype=dtype)
    assert_within_angle(read(ktx2(texels, vk_format)).normals("up"), NORMALS, 0.5)


@pytest.mark.parametrize(("scheme", "deflate"), [(2, zstandard.compress), (3, zlib.compress)])
def test_supercompression(scheme, deflate):
    np.testing.assert_array_equal(read(ktx2(RGB, 23, scheme=scheme, deflate=deflate)).texels, RGB)
    for damage in (lambda _: deflate(bytes(1 << 24)), lambda d: deflate(d)[:-40], lambda d: d):
        with pytest.raises(nt.FileError, match="inflate"):
            read(ktx2(RGB, 23, scheme=scheme, deflate=damage))


@pytest.mark.parametrize(
    ("layout", "keys"),
    [
        ("x,x,x,y", {}),
        ("x,x,x,y", {"KTXswizzle": "ra01"}),
        ("1,y,0,x", {"KTXswizzle": "ag01"}),
        ("z,x,1,y", {"KTXswizzle": "gar1"}),
    ],
)
def test_swizzles_and_the_normal_mode(layout, keys):
    data = ktx2(nt.encode(NORMALS, channels=layout), 37, **keys)
    assert_within_angle(read(data).normals("up"), NORMALS, 0.5)


def test_the_normal_mode_is_seen_through_the_stray_texels_of_uastc():
    texels = nt.encode(NORMALS, channels="x,x,x,y")
    texels[::7, ::9, 0] += 50
    assert_within_angle(read(ktx2(texels, 37)).normals("up"), NORMALS, 0.5)


def test_rows_that_are_stored_upward_are_turned_and_not_rewritten_in_place(tmp_path):
    (path := tmp_path / "a.ktx2").write_bytes(ktx2(RGB[::-1], 23, KTXorientation="ru"))
    np.testing.assert_array_equal(nt.read_normal_map(path), nt.decode(RGB))
    with pytest.raises(nt.FileError, match="would lose its KTXorientation"):
        nt.assets.convert_map(path, path)


def test_the_srgb_tag_is_told_and_not_applied():
    tagged = read(ktx2(RGB, 29, transfer=2))
    assert tagged.srgb and not read(FILE).srgb
    np.testing.assert_array_equal(tagged.texels, RGB)


def test_etc1s_reads_like_its_source(shared):
    folder = shared / "formats/ktx2"
    ours, source = (nt.read_normal_map(folder / f"link3_normal.{s}") for s in ("ktx2", "png"))
    assert angular_error(ours, source).mean() < 1.5


@pytest.mark.parametrize(
    ("options", "bound"),
    [
        ({}, 0.6),
        ({"signed": True}, 0.6),
        ({"compression": "none"}, 0.25),
        ({"compression": "none", "bits": 16}, 0.001),
        ({"compression": "bc7"}, 2),
        ({"compression": "astc-4x4"}, 1.5),
        ({"compression": "astc-6x5", "channels": 3}, 3),
    ],
)
def test_round_trips_with_mips(tmp_path, options, bound):
    nt.write_normal_map(path := tmp_path / "a.ktx2", NORMALS, green="down", **options)
    assert angular_error(nt.read_normal_map(path, green="down"), NORMALS).mean() < bound
    before = path.read_bytes()
    assert struct.unpack_from("<I", before, 40) == (6,)
    nt.assets.convert_map(path, path)
    assert path.read_bytes()[:80] == before[:80]


def test_another_decoder_reads_our_astc(tmp_path):
    nt.write_normal_map(tmp_path / "a.ktx2", NORMALS, compression="astc-5x4")
    data = (tmp_path / "a.ktx2").read_bytes()
    start, size = struct.unpack_from("<2Q", data, 80)
    bgra = texture2ddecoder.decode_astc(data[start : start + size], 38, 21, 5, 4)
    theirs = nt.decode(np.frombuffer(bgra, np.uint8).reshape(21, 38, 4)[..., 2:])
    assert_within_angle(nt.read_normal_map(tmp_path / "a.ktx2"), theirs, 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xabKTX 11" + FILE[7:], "KTX 1"),
        (patched(12, 999), "VkFormat 999"),
        (patched(12, 0), "colour model 1"),
        (patched(20, 40_000), "from 1 to 32,768"),
        (patched(20, 30_000), "level 0 has 2,394 bytes"),
        (patched(32, 2), "array"),
        (patched(36, 6), "cube map"),
        (patched(40, 2**32 - 1), "has only 6"),
        (patched(44, 1), "scheme 1"),
        (patched(52, 0), "no descriptor"),
        (patched(84, 2**31), "truncated"),
        (ktx2(RGB, 23, KTXswizzle="xyzw"), "swizzle"),
        (ktx2(RGB, 0, model=163, scheme=1), "Basis Universal"),
        (patched(20, 2**15, patched(24, 2**15, ktx2(RGB, 0, model=163, scheme=1))), "max_bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_their_fault(data, message):
    with pytest.raises(nt.FileError, match=message):
        read(data)


def test_every_truncation_is_refused():
    data = ktx2(RGB[:2, :2], 23, KTXswizzle="rgb1")
    for length in range(5, len(data)):
        with pytest.raises(nt.FileError, match="truncated"):
            read(data[:length])


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("options", "vk_format", "format"),
    [
        ({"compression": "none"}, 37, "rgba-uint8"),
        ({"compression": "none", "bits": 16}, 91, "rgba-uint16"),
        ({}, 141, "bc5"),
        ({"signed": True}, 142, "bc5-signed"),
        ({"compression": "bc7"}, 145, "bc7"),
        ({"compression": "astc-4x4"}, 157, "astc-4x4"),
        ({"compression": "astc-8x6"}, 169, "astc-8x6"),
    ],
)
def test_libktx_uploads_every_level(tmp_path, options, vk_format, format):
    """It needs the npm package @khronosgroup/gltf-viewer on NODE_PATH."""
    nt.write_normal_map(path := tmp_path / "a.ktx2", NORMALS, **options)
    script = Path(__file__).parents[2] / "libktx.js"
    found = json.loads(subprocess.check_output(["node", script, path]))
    assert found["format"] == vk_format
    layout = "x,x,x,y" if "astc" in format else "x,y" + ":signed" * ("signed" in options)
    for level, normals in zip(found["levels"], nt.texture.normal_mips(NORMALS), strict=True):
        texels = decoded(format, base64.b64decode(level["data"]), level["width"], level["height"])
        assert angular_error(nt.decode(texels, channels=layout), normals).mean() < 5
