import struct
import zlib

import numpy as np
import OpenImageIO
import pytest
from PIL import Image

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.io.images.oiio import image_bytes, parse_image, read_image
from nexttan.testing import assert_within_angle
from tests.image_files import write_image
from tests.normal_models import random_normals, rolling_normals, unit

NORMALS = rolling_normals(24, 40)
TEXELS = np.rint(NORMALS * 127.5 + 127.5).astype(np.uint8)
NOISE = np.random.default_rng(0).integers(0, 256, (24, 40), np.uint8)


def png(rows, size, *, bits=8, colour=2, interlaced=False, extra=()):
    """A PNG put together by hand, from the bytes of each scanline."""
    header = struct.pack(">2I5B", *size, bits, colour, 0, 0, interlaced)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = [b"IHDR" + header, *extra, b"IDAT" + pixels, b"IEND"]
    parts = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


@pytest.mark.parametrize(
    ("name", "options", "bound"),
    [
        ("a.png", {}, 0.39),
        ("a.PNG", {"bits": 16}, 0.002),
        ("é ?x=1.tga", {}, 0.39),
        ("a.jpg", {}, 1.5),
        ("a.tif", {"bits": 16}, 0.002),
        ("a.tiff", {"bits": 32, "signed": True}, 1e-4),
        ("a.exr", {}, 1e-4),
        ("a.exr", {"bits": 16}, 0.05),
        ("a.png", {"channels": 2}, 0.4),
        ("a.jpg", {"channels": 2}, 2),
        ("a.exr", {"channels": 2, "signed": True}, 1e-4),
        ("a.png", {"channels": "dxt5nm"}, 0.4),
        ("a.tga", {"channels": "dxt5nm"}, 0.4),
        ("a.dds", {}, 1.5),
        ("a.dds", {"signed": True}, 1.5),
    ],
)
def test_round_trips(tmp_path, capfd, name, options, bound):
    nt.write_normal_map(tmp_path / name, NORMALS, green="down", **options)
    back = nt.read_normal_map(tmp_path / name, green="down", signed=options.get("signed"))
    assert back.dtype == np.float32
    assert_within_angle(back, NORMALS, bound)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert capfd.readouterr() == ("", "")


def test_pillow_reads_the_stored_values_and_no_colour_tag(tmp_path):
    for name in ("a.png", "a.tga", "a.tif"):
        nt.write_normal_map(tmp_path / name, NORMALS)
        with Image.open(tmp_path / name) as image:
            np.testing.assert_array_equal(image, TEXELS)
            assert not {"srgb", "gamma", "chromaticity", "icc_profile"} & set(image.info)


@pytest.mark.parametrize("name", ["a.png", "a.tga", "a.tif"])
def test_alpha_is_never_multiplied_in(tmp_path, name):
    rgba = np.dstack([TEXELS, NOISE])
    Image.fromarray(rgba).save(tmp_path / name)
    np.testing.assert_array_equal(nt.read_normal_map(tmp_path / name), nt.decode(TEXELS))
    write_image(tmp_path / name, rgba)
    with Image.open(tmp_path / name) as image:
        np.testing.assert_array_equal(image, rgba)


@pytest.mark.parametrize("name", ["a.png", "a.tga", "a.tif"])
def test_a_palette_is_looked_up(tmp_path, name):
    paletted = Image.fromarray(TEXELS).quantize(64)
    paletted.save(tmp_path / name)
    if name == "a.tif":  # its palette has 16 bits, and Pillow makes white 65,280 instead of 65,535
        colours = np.reshape(paletted.getpalette(), (-1, 3)).T
        data = (tmp_path / name).read_bytes()
        for channel in colours.astype("<u2"):
            data = data.replace((256 * channel).tobytes(), (257 * channel).tobytes())
        (tmp_path / name).write_bytes(data)
    expected = nt.decode(np.asarray(paletted.convert("RGB")))
    np.testing.assert_array_equal(nt.read_normal_map(tmp_path / name), expected)


def test_interlaced_16_bit_png_with_gamma_and_alpha():
    texels = np.random.default_rng(1).integers(0, 65536, (9, 11, 4)).astype(">u2")
    passes = [
        (0, 0, 8, 8),
        (0, 4, 8, 8),
        (4, 0, 8, 4),
        (0, 2, 4, 4),
        (2, 0, 4, 2),
        (0, 1, 2, 2),
        (1, 0, 2, 1),
    ]
    rows = [row.tobytes() for y, x, dy, dx in passes for row in texels[y::dy, x::dx]]
    gamma = b"gAMA" + struct.pack(">I", 45455)
    data = png(rows, (11, 9), bits=16, colour=6, interlaced=True, extra=[gamma])
    np.testing.assert_array_equal(parse_image(data, "embedded"), texels)


@pytest.mark.parametrize("tag", [b"sRGB\0", b"iCCP" + b"bad\0\0" + zlib.compress(b"profile")])
def test_a_flat_map_with_a_colour_tag_is_flat(tmp_path, capfd, tag):
    (tmp_path / "a.png").write_bytes(png([bytes([127, 127, 255])], (1, 1), extra=[tag]))
    assert_within_angle(nt.read_normal_map(tmp_path / "a.png"), [0, 0, 1], 0.4)
    assert capfd.readouterr() == ("", "")


def test_the_format_comes_from_the_bytes_not_the_name(tmp_path):
    Image.fromarray(TEXELS).save(tmp_path / "a.jpg", format="PNG")
    np.testing.assert_array_equal(read_image(tmp_path / "a.jpg"), TEXELS)
    for name in ("a.png", "a.tga", "a.tif"):
        np.testing.assert_array_equal(parse_image(image_bytes(TEXELS, name), "image 0"), TEXELS)


@pytest.mark.parametrize("blue", [None, 0, 128])
def test_two_channels_however_they_were_saved(tmp_path, blue):
    xy = TEXELS[..., :2]
    saved = xy if blue is None else np.dstack([xy, np.full_like(NOISE, blue)])
    Image.fromarray(np.ascontiguousarray(saved)).save(tmp_path / "a.png")
    np.testing.assert_array_equal(nt.read_normal_map(tmp_path / "a.png"), nt.decode(xy))


def test_normals_that_point_down_or_sideways_keep_their_blue(tmp_path):
    for normals in (random_normals((9, 9)), np.tile([0.6, 0, -0.8], (2, 2, 1)), [[[0.6, 0.8, 0]]]):
        nt.write_normal_map(tmp_path / "a.png", normals)
        assert_within_angle(nt.read_normal_map(tmp_path / "a.png"), normals, 0.39)


@pytest.mark.parametrize(
    ("mode", "name"),
    [("L", "a.png"), ("LA", "a.png"), ("P", "a.png"), ("RGBA", "a.tga"), ("RGB", "a.jpg")],
)
def test_grey_is_probably_a_height_map(tmp_path, mode, name):
    Image.fromarray(NOISE).convert(mode).save(tmp_path / name)
    with pytest.raises(nt.FileError, match="probably a height map"):
        nt.read_normal_map(tmp_path / name)


@pytest.mark.parametrize("normals", [NORMALS, np.float32([[[0, 0, 1]]])])
def test_signed_floats_are_not_taken_for_unsigned(tmp_path, normals):
    write_image(tmp_path / "a.exr", normals)
    with pytest.raises(nt.FileError, match=r"-1 to 1.*signed="):
        nt.read_normal_map(tmp_path / "a.exr")
    np.testing.assert_allclose(
        nt.read_normal_map(tmp_path / "a.exr", signed=True), normals, atol=2e-7
    )


@pytest.mark.parametrize("name", ["a.png", "a.tga", "a.jpg", "a.tif", "a.exr", "a.dds", "a.ktx2"])
def test_a_cut_file_is_a_quiet_error(tmp_path, capfd, name):
    path = tmp_path / name
    nt.write_normal_map(path, random_normals((64, 64), max_tilt=80))
    data = path.read_bytes()
    for length in (0, 3, 30, len(data) // 2, len(data) * 9 // 10):
        path.write_bytes(data[:length])
        with pytest.raises(nt.FileError) as caught:
            nt.read_normal_map(path)
        assert str(caught.value).startswith(f"{path}: ")
    assert capfd.readouterr() == ("", "")


def test_a_damaged_png_is_a_quiet_error(capfd):
    data = bytearray(image_bytes(TEXELS, "a.png"))
    data[-40] ^= 1
    with pytest.raises(nt.FileError, match="checksum"):
        parse_image(bytes(data), "a.png")
    assert capfd.readouterr() == ("", "")


def test_a_garbled_exr_header_is_a_file_error():
    data = image_bytes(NORMALS, "a.exr").replace(b"box2i\0\x10\0\0\0", b"\xffox2i\0\x10\0\0\x7f")
    with pytest.raises(nt.FileError, match="cannot be read"):
        parse_image(data, "a.exr")


def test_a_renders_further_layers_are_left_out(tmp_path):
    def save(names):
        spec = OpenImageIO.ImageSpec(40, 24, 6, "float")
        spec.channelnames = names
        writer = OpenImageIO.ImageOutput.create("exr")
        writer.open(str(tmp_path / "a.exr"), spec)
        writer.write_image(np.dstack([NORMALS, -NORMALS]))
        writer.close()
        return tmp_path / "a.exr"

    np.testing.assert_array_equal(read_image(save(("R", "G", "B", "p.X", "p.Y", "p.Z"))), NORMALS)
    with pytest.raises(nt.FileError, match="6 channels in layers"):
        read_image(save(("n.X", "n.Y", "n.Z", "p.X", "p.Y", "p.Z")))


def test_declared_sizes_are_refused_before_they_are_allocated(tmp_path):
    path = tmp_path / "a.png"
    for size, message in [((40_000, 1), "32,768"), ((30_000, 30_000), "max_bytes|header claims")]:
        path.write_bytes(png([b"abc"], size))
        with pytest.raises(nt.FileError, match=message):
            nt.read_normal_map(path)
    for name in ("a.png", "a.dds"):
        nt.write_normal_map(tmp_path / name, NORMALS)
        assert nt.read_normal_map(tmp_path / name, max_bytes=NORMALS.nbytes).shape == NORMALS.shape
        with pytest.raises(nt.FileError, match="decodes to 11,520 bytes"):
            nt.read_normal_map(tmp_path / name, max_bytes=NORMALS.nbytes - 1)


def test_dds_mips_are_filtered_as_vectors_and_others_read_them(tmp_path):
    four = unit([[[0.9, 0, 0.2], [0, 0.3, 1]], [[-0.2, 0, 1], [0, -0.8, 0.3]]])
    normals, path = np.tile(four, (4, 4, 1)), tmp_path / "a.dds"
    nt.write_normal_map(path, normals)
    with Image.open(path) as image:
        assert_within_angle(nt.decode(np.asarray(image), channels=2), normals, 12)
    reader = OpenImageIO.ImageInput.open(str(path))
    last = reader.read_image(0, 3, 0, 2, "uint8")
    reader.close()
    assert last.shape == (1, 1, 2)
    assert_within_angle(nt.decode(last), four.sum((0, 1)), 0.6)
    nt.write_normal_map(path, normals, mips=False)
    assert path.stat().st_size == 148 + 4 * 16


@pytest.mark.parametrize(
    ("name", "normals", "options", "message"),
    [
        ("a.gif", NORMALS, {}, "names no format"),
        ("a.tga", NORMALS, {"bits": 16}, "written with 8"),
        ("a.png", NORMALS, {"signed": True}, "cannot be signed"),
        ("a.jpg", NORMALS, {"channels": "dxt5nm"}, "alpha"),
        ("a.dds", NORMALS, {"channels": 3, "compression": "bc5"}, "BC5"),
        ("a.png", NORMALS, {"compression": "bc5"}, "written with none"),
        ("a.ktx2", NORMALS, {"compression": "bc7", "signed": True}, "cannot be signed"),
        ("a.dds", -NORMALS, {}, "max_tilt"),
        ("a.png", -NORMALS, {"channels": 2}, "max_tilt"),
        ("a.png", NORMALS * np.nan, {}, "cannot hold"),
        ("a.dds", NORMALS * np.nan, {}, "finite"),
        ("a.png", NORMALS[0], {}, "height, width, 3"),
        ("missing/a.png", NORMALS, {}, "does not exist"),
    ],
)
def test_a_refused_write_leaves_nothing(tmp_path, name, normals, options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.write_normal_map(tmp_path / name, normals, **options)
    assert not list(tmp_path.iterdir())


def test_green_up_and_green_down_twins_decode_alike(shared):
    def difference(stem):
        up = nt.read_normal_map(shared / "assets/maps" / stem.format("GL"))
        down = nt.read_normal_map(shared / "assets/maps" / stem.format("DX"), green="down")
        return angular_error(up, down)

    assert difference("Facade006/Facade006_1K-PNG_Normal{}.png").max() < 0.01
    assert np.median(difference("Concrete024/Concrete024_1K-JPG_Normal{}.jpg")) < 1


def test_public_maps_are_read_or_known_for_heights(shared):
    for path in (shared / "assets/maps").glob("*/*"):
        if "Displacement" in path.name:
            with pytest.raises(nt.FileError, match="probably a height map"):
                nt.read_normal_map(path)
        elif path.parent.name != "BC5_Pillow":  # those are test patterns, not surfaces
            assert angular_error(nt.read_normal_map(path).mean((0, 1)), [0, 0, 1]) < 10, path


@pytest.mark.parametrize("name", ["bc5_unorm", "bc5s"])
def test_bc5_reads_as_its_reference_image_does(shared, name):
    folder = shared / "assets/maps/BC5_Pillow"
    ours, theirs = (nt.read_normal_map(folder / f"{name}.{kind}") for kind in ("dds", "png"))
    assert np.median(angular_error(ours, theirs)) < 0.5


def test_a_small_file_may_fill_a_low_max_bytes_but_not_the_default(tmp_path):
    path = tmp_path / "flat.png"
    nt.write_normal_map(path, np.tile([0, 0, 1], (256, 256, 1)))
    assert nt.read_normal_map(path, max_bytes=12 * 256 * 256).shape == (256, 256, 3)
    Image.new("1", (10_000, 10_000)).save(path)
    with pytest.raises(nt.FileError, match=r"over 250 times .* max_bytes of 4,800,000,000 would"):
        nt.read_normal_map(path)
