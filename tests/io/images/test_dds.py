import io
import struct

import numpy as np
import OpenImageIO as oiio
import pytest
from PIL import Image

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.io._limits import ReadLimits
from nexttan.io.images import dds
from nexttan.io.images._image import EncodedImage, ImageFile
from nexttan.io.images._normal_maps import parse_stored_map
from nexttan.io.images.oiio import read_image
from nexttan.testing import assert_within_angle

# Byte offsets in a file, from Microsoft's DDS_HEADER and DDS_HEADER_DXT10.
SIZE, FLAGS, HEIGHT, WIDTH, LEVELS, FORMAT_FLAGS, CODE, CAPS2 = 4, 8, 12, 16, 28, 80, 84, 112
DXGI, DIMENSION, MISC, LAYERS, BLOCKS = 128, 132, 136, 140, 148


def read(data, max_bytes=2**24):
    return dds.read(ImageFile(data, "a.dds", ReadLimits(max_bytes)))


def dds_bytes(levels, signed=False):
    blocks = [nt.codec.encode_bc5(level, signed=signed) for level in levels]
    format = "bc5-signed" if signed else "bc5"
    return dds.write(EncodedImage(blocks, levels[0].shape[1::-1], format=format), "map.dds")


def dome(width, height):
    y, x = np.meshgrid(np.linspace(-0.5, 0.3, height), np.linspace(-0.4, 0.6, width), indexing="ij")
    return np.float32(np.dstack([x, y, np.sqrt(1 - x * x - y * y)]))


CHAIN = [dome(*size) for size in ((22, 9), (11, 4), (5, 2), (2, 1), (1, 1))]
FILE = dds_bytes(CHAIN)


def patched(offset, value, data=FILE):
    word = value if isinstance(value, bytes) else struct.pack("<I", value)
    return data[:offset] + word + data[offset + 4 :]


def legacy(code):
    return patched(CODE, code)[:DXGI] + FILE[BLOCKS:]


def pillow_dxt5(texels):
    file = io.BytesIO()
    Image.fromarray(texels).save(file, "DDS", pixel_format="DXT5")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "reference", "signed"),
    [
        ("ati2", "bc5_unorm", False),
        ("bc5_unorm", "bc5_unorm", False),
        ("bc5s", "bc5s", True),
        ("bc5_snorm", "bc5s", True),
    ],
)
def test_reference_images_to_one_step(shared, name, reference, signed):
    folder = shared / "assets/maps/BC5_Pillow"
    texels, *rest = read((folder / f"{name}.dds").read_bytes())
    assert rest[:2] == [2, signed]
    with Image.open(folder / f"{reference}.png") as image:
        expected = np.asarray(image)[..., :2]
    assert np.abs((texels * 127 + 128 if signed else texels * 255) - expected).max() <= 1


def test_every_name_of_bc5():
    for names, signed in (((b"ATI2", b"BC5U", 82, 83), False), ((b"BC5S", 84), True)):
        expected = nt.codec.decode_bc5(FILE[BLOCKS:][: 6 * 3 * 16], (22, 9), signed=signed)
        for name in names:
            texels, *rest = read(legacy(name) if isinstance(name, bytes) else patched(DXGI, name))
            assert rest[:2] == [2, signed]
            assert (texels == expected).all()


@pytest.mark.parametrize("signed", [False, True])
def test_pillow_reads_what_is_written(signed):
    data = dds_bytes(CHAIN, signed=signed)
    texels = read(data)[0]
    assert_within_angle(nt.decode(texels, signed=signed), CHAIN[0], 1)
    with Image.open(io.BytesIO(data)) as image:
        theirs = np.asarray(image)[..., :2]
    assert np.abs((texels * 127 + 128 if signed else texels * 255) - theirs).max() < 1


def test_openimageio_reads_every_level(tmp_path):
    (path := tmp_path / "chain.dds").write_bytes(FILE)
    assert oiio.ImageBuf(str(path)).nmiplevels == len(CHAIN)
    for at, level in enumerate(CHAIN):
        theirs = oiio.ImageBuf(str(path), 0, at).get_pixels(oiio.UINT8)[..., :2]
        assert np.abs(nt.encode(level, dtype=np.float32, channels=2) * 255 - theirs).max() < 8
        ours = nt.codec.decode_bc5(nt.codec.encode_bc5(level), level.shape[1::-1])
        assert np.abs(ours * 255 - theirs).max() < 1


@pytest.mark.parametrize("size", [(22, 24), (22, 21), (1, 18), (9, 1), (5, 2)])
def test_a_file_made_in_bands_holds_the_mips_of_the_whole(monkeypatch, tmp_path, size):
    monkeypatch.setattr("nexttan.io.images._image._BAND_TEXELS", 1)
    nt.write_normal_map(tmp_path / "a.dds", dome(*size))
    top = nt.encode(dome(*size), dtype="float32", signed=True)
    assert (tmp_path / "a.dds").read_bytes() == dds_bytes(nt.texture.normal_mips(top))


def test_a_bad_texel_is_named_by_its_row_in_the_whole_map(monkeypatch, tmp_path):
    monkeypatch.setattr("nexttan.io.images._image._BAND_TEXELS", 1)
    normals = dome(8, 16)
    normals[13, 2, 2] = -1
    with pytest.raises(nt.FileError, match=r"normals\[13, 2\] has z"):
        nt.write_normal_map(tmp_path / "a.dds", normals)


def test_dxt5_decodes_as_pillow_does():
    header = patched(LEVELS, 1, legacy(b"DXT5"))[:DXGI]
    data = header + np.random.default_rng(0).bytes(6 * 3 * 16)
    with Image.open(io.BytesIO(data)) as image:
        # Pillow rounds the endpoints to 8 bits and then truncates what lies between them.
        assert np.abs(read(data)[0] * 255 - np.asarray(image)).max() < 1.5


@pytest.mark.parametrize(("red", "blue"), [(255, 255), (255, 0), (0, 0), (255, "y"), ("y", "y")])
@pytest.mark.parametrize("normals", [dome(64, 64), np.tile([0.0, 0.0, 1.0], (4, 4, 1))])
def test_dxt5nm_whatever_fills_red_and_blue(red, blue, normals):
    texels = nt.encode(normals, channels="dxt5nm")
    for channel, fill in ((0, red), (2, blue)):
        texels[..., channel] = texels[..., 1] if fill == "y" else fill
    stored = parse_stored_map(pillow_dxt5(texels), "a.dds")
    assert (stored.layout.places, stored.layout.data) == ((3, 1), ())
    assert angular_error(stored.normals("up"), normals).mean() < 1.5


@pytest.mark.parametrize("alpha", [255, 0, np.arange(64)])
def test_an_ordinary_map_saved_as_dxt5_is_not_taken_for_dxt5nm(alpha):
    texels = np.dstack([nt.encode(dome(64, 64)), np.full((64, 64), alpha, np.uint8)])
    assert parse_stored_map(pillow_dxt5(texels), "a.dds").channels == 3


def test_careless_but_clear_headers_read_the_same():
    no_level_flag = patched(FLAGS, 0x1007, patched(LEVELS, 99))
    for data in (patched(LEVELS, 0), patched(LAYERS, 0), no_level_flag, FILE + b"trailer"):
        assert (read(data)[0] == read(FILE)[0]).all()


def test_every_truncation_is_refused():
    for length in range(4, len(FILE)):
        with pytest.raises(nt.InputError, match="truncated"):
            read(FILE[:length])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a DDS"),
        (patched(SIZE, 100), "header has 100"),
        (patched(WIDTH, 0), "from 1 to 32,768"),
        (patched(HEIGHT, 2**32 - 1), "from 1 to 32,768"),
        (patched(WIDTH, 32768, patched(HEIGHT, 32768)), "truncated"),
        (patched(LEVELS, 2**32 - 1), "has only 5"),
        (patched(CAPS2, 0xFE00), "cube map"),
        (patched(MISC, 4), "cube map"),
        (patched(DIMENSION, 4), "volume"),
        (patched(LAYERS, 2), "array"),
        (patched(DXGI, 200), "cannot be read"),
        (legacy(b"\x1b[2J"), r"cannot be read[ -~]*$"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_their_fault(data, message):
    with pytest.raises(nt.InputError, match=message):
        read(data)


def test_max_bytes_caps_the_decoded_size():
    assert read(FILE, max_bytes=22 * 9 * 12)[0].shape == (9, 22, 2)
    with pytest.raises(nt.InputError, match="2,376 bytes, but max_bytes is 2,375"):
        read(FILE, max_bytes=2375)


def test_any_damaged_header_byte_gives_texels_or_a_refusal():
    for at in range(BLOCKS):
        for value in (0, 1, 77, 255):
            try:
                texels = read(FILE[:at] + bytes([value]) + FILE[at + 1 :])[0]
            except nt.InputError:
                continue
            assert texels.dtype.kind != "f" or np.abs(texels).max() <= 1


@pytest.mark.parametrize(
    ("mode", "format"), [("RGB", "DXT1"), ("RGBA", "DXT3"), ("RGB", None), ("RGBA", None)]
)
def test_what_pillow_writes_reads_as_in_pillow(tmp_path, mode, format):
    Image.fromarray(nt.encode(CHAIN[0])).convert(mode).save(tmp_path / "a.dds", pixel_format=format)
    with Image.open(tmp_path / "a.dds") as image:
        assert_within_angle(nt.read_normal_map(tmp_path / "a.dds"), nt.decode(np.asarray(image)), 1)
    with pytest.raises(nt.InputError):
        read((tmp_path / "a.dds").read_bytes()[:-40])


def test_rxgb_has_x_in_alpha():
    texels = nt.encode(dome(64, 64), channels="0,y,z,x")
    stored = parse_stored_map(patched(CODE, b"RXGB", pillow_dxt5(texels)), "a.dds")
    assert angular_error(stored.normals("up"), dome(64, 64)).mean() < 2


def test_v8u8_is_signed():
    header = patched(LEVELS, 1, patched(FORMAT_FLAGS, 0x80000, patched(CODE + 4, 16)))[:DXGI]
    data = header + nt.encode(CHAIN[0], channels=2, dtype=np.int8).tobytes()
    assert_within_angle(parse_stored_map(data, "a.dds").normals("up"), CHAIN[0], 0.6)


@pytest.mark.parametrize(
    ("options", "layout", "bound"),
    [
        ({"channels": "dxt5nm"}, "dxt5nm", 1.5),
        ({"channels": 3}, 3, 0.25),
        ({"compression": "none"}, 3, 0.25),
        ({"compression": "bc1"}, 3, 3),
        ({"compression": "bc7"}, 3, 1.5),
    ],
)
def test_pillow_reads_each_format_that_is_written(tmp_path, options, layout, bound):
    nt.write_normal_map(path := tmp_path / "a.dds", normals := dome(70, 45), **options)
    with Image.open(path) as image:
        theirs = nt.decode(np.asarray(image), channels=layout)
    assert angular_error(theirs, normals).mean() < bound
    assert_within_angle(nt.read_normal_map(path), theirs, 1)
    assert oiio.ImageBuf(str(path)).nmiplevels == 7


@pytest.mark.parametrize("compression", ["none", "bc1", "bc5", "bc7"])
def test_a_conversion_keeps_the_compression(tmp_path, compression):
    nt.write_normal_map(path := tmp_path / "a.dds", dome(32, 32), compression=compression)
    nt.assets.convert_map(path, path, to_green="down")
    assert read(path.read_bytes()).compression == compression
    assert angular_error(nt.read_normal_map(path, green="down"), dome(32, 32)).mean() < 4


def test_a_compression_that_is_not_written_is_not_lost_in_silence(tmp_path):
    source = tmp_path / "a.dds"
    Image.fromarray(nt.encode(CHAIN[0])).convert("RGBA").save(source, pixel_format="DXT3")
    with pytest.raises(nt.FileError, match="dxt3, is not written"):
        nt.assets.convert_map(source, source)
    assert "dxt3" in nt.assets.convert_map(source, tmp_path / "b.dds").notes[0]
    assert np.abs(np.int16(read_image(tmp_path / "b.dds")) - read_image(source))[..., :2].max() < 9


def test_the_srgb_tag_is_told_and_not_applied():
    plain = patched(DXGI, 77)
    assert (read(plain).srgb, read(patched(DXGI, 78)).srgb) == (False, True)
    assert (read(plain).texels == read(patched(DXGI, 78)).texels).all()
