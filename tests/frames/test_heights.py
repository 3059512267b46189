from dataclasses import replace

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames import _heights
from nexttan.analysis import angular_error
from nexttan.io.images.oiio import read_image
from tests import shapes
from tests.frames.bakes import in_8_bits
from tests.normal_models import assert_same_bytes


def worst_share(found, expected):
    """The largest error, as a share of the range, once both are centred."""
    errors = found - expected
    return np.abs(errors - errors.mean()).max() / np.ptp(expected)


def hills(rows, columns):
    v, u = np.mgrid[:rows, :columns] * (2 * np.pi / np.array([rows, columns]))[:, None, None]
    return np.sin(2 * u + 1) * np.cos(3 * v) + 0.3 * np.sin(u - 5 * v)


@pytest.mark.parametrize("wrap", ["repeat", "edge", ("edge", "repeat"), ("repeat", "edge")])
@pytest.mark.parametrize("shape", [(64, 96), (51, 37)])
def test_it_is_the_inverse_of_from_height_even_at_a_cliff(wrap, shape):
    heights = hills(*shape)
    heights[10:31, 5:20] += 2
    options = {"extent": (3, 5), "wrap": wrap}
    found = nt.to_height(nt.from_height(heights, depth=0.1, **options), **options)
    assert found.dtype == np.float32 and abs(found.mean()) < 1e-6
    assert worst_share(found, 0.1 * heights) < 0.01


def test_exact_normals_of_a_closed_form_give_its_heights():
    v, u = np.meshgrid(
        1 - (np.arange(128) + 0.5) / 128, (np.arange(128) + 0.5) / 128, indexing="ij"
    )
    k, rise = 4 * np.pi, 0.03
    slope = rise * k * np.cos(k * (u + v / 2))
    found = nt.to_height(in_8_bits(np.dstack([-slope, -slope / 2, 1 + 0 * u])), extent=1)
    assert worst_share(found, rise * np.sin(k * (u + v / 2))) < 0.01


def test_a_public_height_map_comes_back_through_8_bits(shared):
    path = shared / "assets/maps/Concrete024/Concrete024_1K-JPG_Displacement.jpg"
    heights = read_image(path)[..., 0]
    found = nt.to_height(in_8_bits(nt.from_height(heights, depth=8)))
    assert worst_share(found, heights / 255 * 8) < 0.01


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (2, 2)])
@pytest.mark.parametrize("wrap", ["repeat", "edge"])
def test_tiny_flat_and_sideways_maps_give_finite_heights(shape, wrap):
    assert not nt.to_height(np.tile([0, 0, 1.0], (*shape, 1)), wrap=wrap).any()
    for normal in ([1, 0, 0], [0, 0, 0], [0.5, 0.5, -1], [1e38, 0, 1e-38]):
        assert np.isfinite(nt.to_height(np.tile(normal, (*shape, 1)), wrap=wrap)).all()


@pytest.mark.parametrize("target", ["mikktspace", "derivative"])
def test_on_a_mesh_it_finds_the_distances_that_the_rays_of_the_bake_did(target):
    low, ball = shapes.sphere(24, 12, radius=5), shapes.sphere(160, 80)
    x, y, _ = ball.positions.T
    radii = 5 + 0.15 * np.sin(7 * x) * np.sin(6 * y)
    high = nt.Mesh(ball.positions * radii[:, None], ball.indices)
    baked = nt.bake(low, high, 192, target=target, front=0.4, back=0.4)
    found, seen = nt.to_height(baked.normals, low, target=target), baked.covered & ~baked.missed
    assert np.std((found - baked.height)[seen]) < 0.01 * np.ptp(baked.height[seen])


def test_the_fit_has_the_same_bytes_on_every_runtime(every_runtime):
    normals, mesh = nt.from_height(hills(80, 80)), shapes.torus(8, 6)
    assert_same_bytes(every_runtime(lambda: nt.to_height(normals, mesh)))


def test_what_has_no_heights_is_refused(monkeypatch):
    normals, sheet = nt.from_height(hills(16, 16)), shapes.plane()
    monkeypatch.setattr(_heights, "MAX_HEIGHT_POINTS", 255)
    for arguments, options, message in (
        ((normals * np.nan,), {}, "normals"),
        ((normals, replace(sheet, uvs=sheet.uvs * 3)), {}, "repeats"),
        ((normals, replace(sheet, uvs=sheet.uvs * 0)), {}, "cover no texel"),
        ((normals, sheet), {"extent": 2}, "a size of its own"),
        ((normals, sheet), {}, "limit is 255"),
    ):
        with pytest.raises(nt.InputError, match=message):
            nt.to_height(*arguments, **options)


@pytest.mark.parametrize("wrap", ["repeat", "edge"])
@pytest.mark.parametrize("gain", [1, 257])
def test_smoothing_removes_the_terraces_of_8_bits_and_keeps_a_cliff(wrap, gain):
    heights = 100 + 8 * hills(256, 256)
    heights[64:128, 64:128] += 60
    codes = (np.round(heights) * gain).astype("u1" if gain == 1 else "u2")
    exact = nt.from_height(heights / 255, depth=100, wrap=wrap)
    stepped, smooth = (
        angular_error(nt.from_height(codes, depth=100, wrap=wrap, smooth=each), exact)
        for each in (False, True)
    )
    assert smooth.mean() < stepped.mean() / 4
    assert smooth[70:120, 63:65].max() <= stepped[70:120, 63:65].max() + 1


def test_smoothing_leaves_grain_and_floats_alone():
    grain = np.random.default_rng(0).integers(100, 110, (32, 32)).astype("u1")
    for heights in (grain, hills(8, 8), grain[:1, :1]):
        smooth = nt.from_height(heights, depth=50, smooth=True)
        np.testing.assert_allclose(smooth, nt.from_height(heights, depth=50), atol=1e-6)
