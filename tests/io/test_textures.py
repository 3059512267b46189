"""A material's texture, loaded and read at a mesh's UVs."""

import numpy as np
import pytest

import nexttan as nt
from nexttan.io._scene import Texture
from nexttan.io._textures import sample_texture, texture_map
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
        (b"\xabKTX 20\xbb\r\n\x1a\n", "is KTX2"),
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
