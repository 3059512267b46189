"""A material's texture, loaded and read at a mesh's UVs."""

import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest

import nexttan as nt
from nexttan.io._scene import Texture
from nexttan.io._textures import raw_texture_map, sample_texture, texture_map, usually_unpacked
from nexttan.io.images.oiio import image_bytes

TEXELS = np.uint8([[[128, 128, 255], [128, 204, 230]], [[204, 128, 230], [51, 128, 230]]])


def test_a_file_and_embedded_bytes_read_alike(tmp_path):
    data = image_bytes(TEXELS, "map.png")
    (tmp_path / "map.png").write_bytes(data)
    for texture in (Texture("a", tmp_path / "map.png"), Texture("images[0]", data=data)):
        assert np.array_equal(texture_map(texture).texels, TEXELS)
        assert texture_map(texture).normals("down")[0, 1] == pytest.approx([0, -0.6, 0.8], abs=0.01)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (None, "is missing"),
        (b"\xabKTX 20\xbb\r\n\x1a\n", "is truncated.*a KTX2 header"),
        (image_bytes(TEXELS[..., 0], "height.png"), "is grey"),
    ],
    ids=["missing", "ktx2", "grey"],
)
def test_a_map_that_cannot_be_used_says_why(data, reason):
    with pytest.raises(nt.FileError, match=f"^bumps: {reason}"):
        texture_map(Texture("bumps", data=data))


def test_sampling_follows_the_origin_the_transform_and_the_wrap():
    image, plain = [[0, 1], [2, 3]], Texture("t")
    assert sample_texture(plain, image, [0.25, 0.25], "top-left") == 0
    assert sample_texture(plain, image, [0.25, 0.25], "bottom-left") == 2
    matrix = np.array([[0, 2, 0.75], [1, 0, 0], [0, 0, 1]])  # (0.75, 0.25) goes to (1.25, 0.75)
    for wrap, expected in (("repeat", 2), ("edge", 3)):
        texture = Texture("t", uv_transform=matrix, wrap=(wrap, "repeat"))
        assert sample_texture(texture, image, [0.75, 0.25], "top-left") == expected


def test_a_clamped_obj_texture_can_be_sampled(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nnorm -clamp on map.png\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    texture = nt.read_scene(tmp_path / "a.obj")[0].material.normal_texture
    assert sample_texture(texture, [[0, 1]], [1.25, 0.5], "bottom-left") == 1


def shown(texture):
    x, y, z = texture.scale
    normals = texture_map(texture).normals("down" if x * y < 0 else "up")
    return nt.strength(normals, x / z if z else 1)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("name", ["map.png", "map.exr"])
@pytest.mark.parametrize(
    ("scale", "bias", "is_usual"),
    [
        ((2, 2, 2), (-1, -1, -1), True),
        ((1, -1, 2), (-0.5, 0.5, -1), True),
        ((-2, 2, 2), (1, -1, -1), True),
        ((2, -2, 2), (-1, -1, -1), False),
        ((4, 1, 2), (-2, -0.5, -1), False),
        ((2, 2, 1), (-1, -1, 0), False),
        ((2, 2, 0), (-1, -1, 1), False),
        ((1, 1, 1), (0, 0, 0), None),  # usual for floats alone
    ],
)
def test_a_material_shows_texel_times_scale_plus_bias(name, scale, bias, is_usual):
    texels = TEXELS if name == "map.png" else np.float32(TEXELS / 255)
    texture = Texture("t", data=image_bytes(texels, name), scale=scale, bias=bias)
    expected = unit(TEXELS / 255 * scale + bias)
    assert shown(texture) == pytest.approx(expected, abs=1e-5)
    assert texture_map(texture).evaluated != (name == "map.exr" if is_usual is None else is_usual)
    assert np.array_equal(raw_texture_map(texture).texels, texels)

    normals = texture_map(texture).normals("up")
    for signed in (False, True):
        data = image_bytes(nt.encode(normals, dtype="float32", signed=signed), "new.exr")
        new = replace(usually_unpacked(texture, signed=signed), data=data)
        assert shown(new) == pytest.approx(expected, abs=1e-5)
        assert not texture_map(new).evaluated


def test_signed_floats_need_no_scale_and_are_spoiled_by_the_usual_one():
    normals = np.tile(np.float32([-0.6, 0, 0.8]), (2, 2, 1))
    texture = Texture("t", data=image_bytes(normals, "a.exr"), scale=(1, 1, 1), bias=(0, 0, 0))
    assert shown(texture) == pytest.approx(normals)
    doubled = replace(texture, scale=(2, 2, 2), bias=(-1, -1, -1))
    assert shown(doubled) == pytest.approx(unit(2 * normals - 1))


@pytest.mark.parametrize(
    ("space", "dtype", "gamma", "is_decoded"),
    [
        ("raw", np.uint8, 45455, False),
        ("srgb", np.uint16, None, True),
        ("auto", np.uint8, None, True),
        ("auto", np.uint16, None, False),
        ("auto", np.uint8, 100000, False),
        ("auto", np.uint16, 45455, True),
    ],
)
def test_the_colour_space_is_the_materials_or_else_the_files(space, dtype, gamma, is_decoded):
    data = image_bytes(TEXELS.astype(dtype) * (np.iinfo(dtype).max // 255), "map.png")
    if gamma:
        chunk = b"gAMA" + struct.pack(">I", gamma)
        data = data[:33] + struct.pack(">I8sI", 4, chunk, zlib.crc32(chunk)) + data[33:]
    texture = Texture("t", data=data, scale=(2, 2, 2), bias=(-1, -1, -1), color_space=space)
    values = ((TEXELS / 255 + 0.055) / 1.055) ** 2.4 if is_decoded else TEXELS / 255
    assert shown(texture) == pytest.approx(unit(2 * values - 1), abs=1e-5)
