"""Layouts are found from the texels, and packed data outlives every job."""

import io
import sys
from functools import partial

import numpy as np
import pytest
from PIL import Image

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io.images._image import ImageFile
from nexttan.io.images._normal_maps import parse_stored_map
from nexttan.io.images.oiio import image_bytes, parse_image, read_image, rescaled
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.image_files import write_image
from tests.normal_models import unit


def surface(slope=0.35, seed=0):
    """The exact normals of a sum of waves."""
    rng, (v, u) = np.random.default_rng(seed), np.mgrid[1:0:96j, 0:1:96j]
    waves = [
        np.cos(2 * np.pi * (k[0] * u + k[1] * v + rng.random()))[..., None] * k
        for k in rng.integers(-9, 10, (30, 2))
    ]
    return unit(np.dstack([sum(waves) * slope / sum(waves).std(), np.ones_like(u)]))


def as_bytes(*planes):
    return np.uint8(np.rint(np.dstack(np.broadcast_arrays(*planes)).clip(0, 1) * 255))


NORMALS = surface()
X, Y, Z = np.moveaxis(NORMALS / 2 + 0.5, -1, 0)
OCCLUSION, GLOSS = 0.75 + 0.6 * surface(seed=1)[..., 0], 0.5 + 0.5 * surface(seed=2)[..., 0]
LAB = as_bytes(X, Y, OCCLUSION, GLOSS)


def found(texels):
    return parse_stored_map(image_bytes(texels, "a.tga"), "a.tga")


@pytest.mark.parametrize(
    ("planes", "layout"),
    [
        ((X, Y, Z, GLOSS), "x,y,z"),
        ((X, Y, OCCLUSION), "x,y,data"),
        ((X, Y, OCCLUSION, GLOSS), "x,y,data"),
        ((0, Y, 0, X), "0,y,0,x"),
        ((1, Y, 0, X), "1,y,0,x"),
        ((0, Y, Z, X), "0,y,z,x"),
        ((GLOSS, Y, OCCLUSION, X), "data,y,data,x"),
        ((X, Y, 0, GLOSS), "x,y"),
    ],
)
def test_the_layout_is_found(planes, layout):
    stored = found(as_bytes(*planes))
    assert str(stored.layout) == layout
    assert angular_error(stored.normals("up"), NORMALS).mean() < 0.5


@pytest.mark.parametrize("alpha", [0, GLOSS, 1])
def test_a_strong_map_in_dxt5_is_read_from_its_colours(alpha):
    steep, file = surface(slope=2), io.BytesIO()
    texels = as_bytes(*np.moveaxis(steep / 2 + 0.5, -1, 0), alpha)
    Image.fromarray(texels).save(file, "DDS", pixel_format="DXT5")
    assert parse_stored_map(file.getvalue(), "a.dds").channels == 3


def test_a_z_that_is_only_wrong_is_not_data():
    for blue in (1, 2 * Z - 1, 0.5 + 0.6 * (Z - 0.5), Z**2.2):
        assert found(as_bytes(X, Y, blue)).channels == 3


def test_public_maps_keep_their_z_until_blue_is_replaced(shared):
    for path in (shared / "assets/maps").glob("*/*[nN]or*"):
        if path.parent.name != "BC5_Pillow":
            texels = rescaled(read_image(path)[:960, :960, :3], np.uint8)
            assert found(texels).channels == 3, path
            texels[..., 2] = np.tile(LAB[..., 2], (10, 10))[: len(texels), : texels.shape[1]]
            assert found(texels).channels == "x,y,data" or not found(texels).is_sure, path


@pytest.mark.parametrize("name", ["b.png", "b.tga", "b.tif", "b.dds"])
@pytest.mark.parametrize(
    "options", [{}, {"to_green": "down"}, {"renormalize": True}, {"max_tilt": 20}, {"undo": "srgb"}]
)
def test_packed_data_survives_conversion(tmp_path, name, options):
    write_image(tmp_path / "a.png", LAB)
    report = nt.assets.convert_map(tmp_path / "a.png", tmp_path / name, **options)
    assert (report.channels, report.dropped_alpha, report.notes) == ("x,y,data", False, ())
    np.testing.assert_array_equal(read_image(tmp_path / name)[..., 2:], LAB[..., 2:])


def test_packed_data_survives_a_blend_and_a_resize(tmp_path):
    write_image(source := tmp_path / "a.png", LAB)
    nt.assets.blend_maps(source, tmp_path / "b.png", detail=source, weight=0.3)
    np.testing.assert_array_equal(read_image(tmp_path / "b.png")[..., 2:], LAB[..., 2:])
    nt.assets.convert_map(source, tmp_path / "b.png", size=48)
    means = LAB.reshape(48, 2, 48, 2, 4).mean((1, 3))
    np.testing.assert_allclose(read_image(tmp_path / "b.png")[..., 2:], means[..., 2:], atol=0.51)


def test_data_moves_to_a_channel_that_is_named_for_it_or_is_reported(tmp_path):
    write_image(source := tmp_path / "a.png", LAB[..., :3])
    assert not nt.assets.convert_map(source, tmp_path / "b.png", channels="x,y,z,data").notes
    np.testing.assert_array_equal(read_image(tmp_path / "b.png")[..., 3], LAB[..., 2])
    (note,) = nt.assets.convert_map(source, tmp_path / "b.png", channels=3).notes
    assert "blue" in note
    assert_within_angle(nt.decode(read_image(tmp_path / "b.png")), NORMALS, 1)


def test_a_blue_that_cannot_be_told_is_not_rewritten_in_silence(tmp_path):
    write_image(source := tmp_path / "a.png", as_bytes(X, Y, Z - 0.3 * GLOSS * (Z - 0.5) / 0.5))
    assert not nt.assets.convert_map(source, tmp_path / "b.png").notes
    (note,) = nt.assets.convert_map(source, tmp_path / "b.png", renormalize=True).notes
    assert "x,y,data" in note


@pytest.mark.parametrize("darkest", [0.3, 0.75, 0.9])
def test_occlusion_that_is_mostly_white_is_not_rewritten_in_silence(tmp_path, darkest):
    blue = np.ones_like(X)
    blue[40:43] = darkest
    write_image(source := tmp_path / "a.png", as_bytes(X, Y, blue))
    assert not found(read_image(source)).is_sure
    nt.write_mesh(mesh := tmp_path / "a.obj", shapes.wave(4, 4))
    rebase = partial(nt.assets.rebase_asset, mesh, normal_map=source, target="unreal")
    convert = partial(nt.assets.convert_map, source, size=48)
    blend = partial(nt.assets.blend_maps, source, detail=source)
    for job in (rebase, convert, blend):
        assert any("x,y,data" in note for note in job(tmp_path / "b.png").notes)
        assert "x,y,data" not in str(job(tmp_path / "b.png", input_channels=3).notes)


def test_a_blue_that_is_too_full_for_z_is_not_rewritten_in_silence(tmp_path):
    write_image(source := tmp_path / "a.png", as_bytes(X, Y, 1))
    assert nt.assets.convert_map(source, tmp_path / "b.dds").notes
    write_image(source, as_bytes(X, Y, Z))
    assert not nt.assets.convert_map(source, tmp_path / "b.dds").notes


@pytest.mark.parametrize("channels", ["dxt5nm", 3])
def test_dxt5_becomes_bc5_without_the_extra_unless_it_is_asked_for(tmp_path, monkeypatch, channels):
    source, out = tmp_path / "a.dds", tmp_path / "b.dds"
    nt.write_normal_map(source, NORMALS, channels=channels, compression="bc3")
    kept = nt.assets.convert_map(source, out, compression="bc3")
    assert (kept.type, kept.channels) == ("bc3", channels)
    monkeypatch.setitem(sys.modules, "etcpak", None)
    assert nt.assets.blend_maps(source, out, detail=source, weight=0.1).type == "bc5"
    assert nt.assets.convert_map(source, out, to_green="down").type == "bc5"
    error = angular_error(nt.read_normal_map(out, green="down"), nt.read_normal_map(source))
    assert error.mean() < 2


def test_dxt5_with_packed_data_stays_dxt5(tmp_path):
    write_image(source := tmp_path / "a.png", as_bytes(X, Y, Z, GLOSS))
    nt.assets.convert_map(source, path := tmp_path / "a.dds", channels=3, compression="bc3")
    report = nt.assets.convert_map(path, path, to_green="down")
    assert (report.type, report.dropped_alpha) == ("bc3", False)
    assert np.abs(read_image(path)[..., 3] / 255 - GLOSS).mean() < 0.02


def test_swapping_and_negating_is_exact(tmp_path):
    write_image(source := tmp_path / "a.png", as_bytes(Y, 1 - X, Z, GLOSS))
    assert_within_angle(nt.read_normal_map(source, channels="y,-x,z"), NORMALS, 0.4)
    nt.assets.convert_map(source, source, input_channels="y,-x,z", channels=3)
    np.testing.assert_array_equal(read_image(source), as_bytes(X, Y, Z, GLOSS))


@pytest.mark.parametrize("renormalize", [False, True])
@pytest.mark.parametrize(("to_green", "green"), [(None, 1 - Y), ("down", 1 - Y), ("up", Y)])
def test_minus_y_is_green_down(tmp_path, to_green, green, renormalize):
    write_image(source := tmp_path / "a.png", as_bytes(X, 1 - Y, OCCLUSION))
    options = {"to_green": to_green, "renormalize": renormalize}
    report = nt.assets.convert_map(source, source, input_channels="x,-y,data", **options)
    assert report.green == (to_green or "down")
    np.testing.assert_array_equal(read_image(source), as_bytes(X, green, OCCLUSION))


@pytest.mark.parametrize("name", ["a.png", "a.tga", "a.tif"])
def test_edited_texels_go_back_into_a_file_like_the_old_one(name):
    original = ImageFile(image_bytes(LAB, name), name, DEFAULT_LIMITS)
    edited = found(LAB)._replace(texels=LAB[::-1].copy())
    np.testing.assert_array_equal(parse_image(edited.file_bytes(original), name), LAB[::-1])
