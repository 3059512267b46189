"""The rasteriser against exact integer arithmetic, and padding against brute force."""

import numpy as np
import pytest

import nexttan as nt
from nexttan._maps import _raster
from nexttan._maps._raster import Raster, pad

SQUARE = np.float32([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]])


def jittered_grid(cells, seed, snap=None):
    """The unit square as triangles of both windings."""
    rng = np.random.default_rng(seed)
    points = np.stack(np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2), axis=-1)
    points[1:-1, 1:-1] += rng.uniform(-0.2, 0.2, (cells - 1, cells - 1, 2)) / cells
    if snap:
        points = np.round(points * snap) / snap
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.float32([[a, b, c], [a, d, c]]).transpose(0, 2, 3, 1, 4).reshape(-1, 3, 2)


def gathered(raster, **options):
    bands = list(raster.fragments(**options))
    return [np.concatenate(arrays) for arrays in list(zip(*bands, strict=True))[1:]]


def covers_exactly(triangle, x, y):
    """Whole numbers only. Moving the centre a hair right, and less down, is the top-left rule."""
    x, y, triangle = x * 10**8 + 10**4, y * 10**8 + 1, triangle * 10**8
    sides = [
        (b[0] - a[0]) // 10**8 * (y - a[1]) - (b[1] - a[1]) // 10**8 * (x - a[0])
        for a, b in zip(triangle, np.roll(triangle, -1, axis=0), strict=True)
    ]
    return np.all(np.greater(sides, 0), axis=0) | np.all(np.less(sides, 0), axis=0)


@pytest.mark.parametrize("snap", [None, 128])
@pytest.mark.parametrize("size", [(64, 64), (1, 1), (131, 17), (64, 192)])
def test_a_tiling_covers_every_centre_once(size, snap):
    assert (Raster(jittered_grid(9, 1, snap), size).depths() == 1).all()


def test_random_triangles_follow_the_top_left_rule(monkeypatch):
    monkeypatch.setattr(_raster, "BAND_SIZE", 200)
    halves = np.random.default_rng(2).integers(-20, 84, (60, 3, 2))
    y, x = np.mgrid[1:64:2, 1:64:2]
    expected = np.array([covers_exactly(triangle, x, y) for triangle in halves])
    raster = Raster(np.float32(halves / 64), (32, 32), uv_origin="top-left")
    texels, triangles, _, depths = gathered(raster, layers=60)
    assert np.array_equal([texels, triangles], np.nonzero(expected.reshape(60, -1).T))
    assert np.array_equal(depths, expected.sum(axis=0))
    assert np.array_equal(raster.owners(), np.where(depths, expected.argmax(axis=0), -1))
    assert len(gathered(raster, layers=2)[0]) == np.minimum(depths, 2).sum()


def test_weights_give_back_the_centre():
    uvs = jittered_grid(5, 3)
    texels, triangles, weights, _ = gathered(Raster(uvs, (50, 30)))
    centres = np.stack([(texels % 50 + 0.5) / 50, 1 - (texels // 50 + 0.5) / 30], axis=1)
    assert weights.min() >= 0
    np.testing.assert_allclose(np.einsum("ij,ijk->ik", weights, uvs[triangles]), centres, atol=1e-6)


def test_tiles_count_across_and_then_up():
    moved = SQUARE + np.float32([2, 1])
    assert Raster(moved, (4, 4), tile=1013).depths().all()
    assert not Raster(moved, (4, 4)).depths().any()
    flipped = moved * np.float32([1, -1]) + np.float32([0, 1])
    assert Raster(flipped, (4, 4), tile=1013, uv_origin="top-left").depths().all()
    with pytest.raises(nt.InputError, match="tile is 1000"):
        Raster(SQUARE, (4, 4), tile=1000)


def test_empty_flat_and_enormous_triangles():
    assert not Raster(SQUARE[:0], (3, 3)).depths().any()
    assert not Raster(np.float32([[[0, 0], [0.5, 0.5], [1, 1]]]), (8, 8)).depths().any()
    enormous = np.float32([[[-3e38, -3e38], [3e38, -3e38], [0, 3e38]]])
    assert np.isfinite(gathered(Raster(enormous, (8, 8)))[2]).sum() == 64 * 3


def test_every_runtime_gives_the_same_bytes(every_runtime):
    def run():
        raster = Raster(jittered_grid(20, 4)[::3], (1600, 300))
        image = np.random.default_rng(0).random((300, 1600), np.float32)
        pad(image, raster.depths() > 0, 3)
        return b"".join(array.tobytes() for array in [*gathered(raster), image])

    assert len(set(every_runtime(run))) == 1


@pytest.mark.parametrize("padding", [1, 4, 10**6])
@pytest.mark.parametrize("density", [0.005, 0.1, 0.8])
def test_padding_copies_the_nearest_covered_texel(padding, density):
    covered = np.random.default_rng(5).random((37, 53)) < density
    places = np.moveaxis(np.indices(covered.shape, np.float32), 0, -1).copy()
    image = np.where(covered[..., None], places, np.float32("nan"))
    pad(image, covered, padding)
    nearest = ((places[:, :, None] - places[covered]) ** 2).sum(axis=-1).min(axis=-1)
    near = nearest <= padding**2
    assert np.array_equal(((image - places) ** 2).sum(axis=-1)[near], nearest[near])
    assert covered[tuple(image[near].astype(int).T)].all()
    assert np.isfinite(image).all()


def test_padded_directions_are_unit_even_where_they_cancel():
    image = np.zeros((16, 16, 3), np.float32)
    image[0, :2] = [0, 0, 1], [0, 0, -1]
    image[15, :2] = [1, 0, 0], [0, 1, 0]
    pad(image, image.any(axis=-1), 1, unit=True)
    np.testing.assert_allclose(np.linalg.norm(image, axis=-1), 1, atol=1e-6)


def test_no_padding_or_no_islands_changes_nothing():
    image = np.float32([[1, 2, 3]])
    pad(image, image > 2, 0)
    pad(image, image > 3, 16)
    assert image.tolist() == [[1, 2, 3]]
