import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import nexttan as nt
from nexttan import _core
from nexttan.texture import mip_chain, normal_mips, resize, resize_normals, roughness_mips
from tests.texture import model
from tests.texture.model import WRAPS, unit

PADDING = {"repeat": "wrap", "mirror": "symmetric", "edge": "edge"}


def by_area(texture, shape):
    """Cut each texel into `to` equal parts, and average runs of them."""
    for axis, to in enumerate(shape):
        parts = np.moveaxis(np.repeat(texture, to, axis), axis, 0)
        texture = np.moveaxis(parts.reshape(to, -1, *parts.shape[1:]).mean(1, float), 0, axis)
    return texture


def bumpy(shape, seed=0):
    return unit(np.random.default_rng(seed).normal((0, 0, 4), 1, (*shape, 3)))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize(
    ("shape", "to"),
    [((13,), (5,)), ((9, 70, 3), (4, 35)), ((7, 8, 6), (1, 7)), ((5, 6, 7, 4), (2, 6, 3))],
)
def test_shrinking_averages_by_area(shape, to, dtype):
    texture = np.random.default_rng(0).integers(0, 256, shape).astype(dtype)
    assert_allclose(resize(texture, to[::-1]), by_area(texture, to), rtol=2e-7)


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize(("shape", "to"), [((3,), (8,)), ((1, 5), (4, 5)), ((2, 3, 4), (5, 7, 9))])
def test_growing_reads_linearly(shape, to, wrap):
    texture = np.random.default_rng(1).random((*shape, 2))
    centres = ((np.indices(to).reshape(len(to), -1).T + 0.5) / to)[:, ::-1]
    expected = model.sample(texture, centres, "linear", [wrap] * len(to), (5, 6))
    found = resize(texture, to[::-1], wrap=wrap, border=(5, 6))
    assert_allclose(found.reshape(-1, 2), expected, atol=1e-6)


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize("size", [(10, 7), (1, 1), (40, 3), (3, 40)])
def test_tent_is_pillows_bilinear_on_a_padded_image(size, wrap):
    image = np.random.default_rng(2).random((17, 23), np.float32)
    padded = np.pad(image, [(17, 17), (23, 23)], PADDING.get(wrap, "constant"))
    expected = Image.fromarray(padded).resize(size, Image.Resampling.BILINEAR, (23, 17, 46, 34))
    assert_allclose(resize(image, size, filter="tent", wrap=wrap), expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(11,), (5, 19), (3, 1, 6)])
def test_mips_of_any_size_keep_the_mean(shape):
    texture = np.random.default_rng(3).random((*shape, 2))
    levels = mip_chain(texture, dimensions=len(shape))
    assert len(levels) == max(shape).bit_length()
    for k, level in enumerate(levels):
        assert level.shape == (*(max(1, side >> k) for side in shape), 2)
        assert level.dtype == np.float32
        assert level.mean(dtype=float) == pytest.approx(texture.mean(), abs=1e-7)


def test_constants_stay_exact_and_nan_stays_under_its_texel():
    assert (resize(np.full((3, 30_000), 0.7), (7, 5)) == np.float32(0.7)).all()
    image = np.zeros((4, 4))
    image[1, 2] = np.nan
    assert_array_equal(resize(image, 4), image)
    assert_array_equal(resize(image, 2), [[0, np.nan], [0, 0]])


def test_z_is_rebuilt_before_averaging():
    xy = np.array([[(0.8, 0), (0, 0.6)], [(-0.6, 0), (0.6, 0.8)]])
    expected = unit(np.array([0.8, 1.4, 0.6 + 0.8 + 0.8 + 0]))  # z afterwards would be 0.915
    assert_allclose(resize_normals(xy, 1)[0, 0], expected, atol=1e-6)
    assert_allclose(normal_mips(xy)[1][0, 0], expected, atol=1e-6)


def test_normals_count_alike_whatever_their_length():
    normals = bumpy((9, 150))
    lengths = 10 ** np.random.default_rng(4).uniform(-20, 20, (9, 150, 1))
    found = resize_normals(normals * lengths, (40, 4))
    assert_allclose(found, unit(by_area(normals, (4, 40))), atol=3e-7)


def test_normals_growing_one_way_and_shrinking_the_other():
    normals = bumpy((1, 8))
    expected = unit(by_area(normals, (1, 2))).repeat(5, axis=0)
    assert_allclose(resize_normals(normals[..., :2], (2, 5)), expected, atol=1e-6)


def test_normals_with_no_direction_are_flat():
    assert resize_normals([[(1, 0), (-1, 0)]], 1).tolist() == [[[0, 0, 1]]]
    assert resize_normals(np.zeros((2, 2, 3)), 1).tolist() == [[[0, 0, 1]]]
    assert_allclose(resize_normals([[(1, 1)]], 1)[0, 0], (0.5**0.5, 0.5**0.5, 0), atol=1e-7)


def test_normal_and_roughness_mips_follow_the_mean_of_level_0():
    normals, own = bumpy((16, 32)), np.random.default_rng(5).random((16, 32))
    for level, rough in zip(normal_mips(normals), roughness_mips(normals, own), strict=True):
        mean = by_area(normals, rough.shape)
        assert_allclose(level, unit(mean), atol=3e-7)
        variance = 1 / np.linalg.norm(mean, axis=-1) - 1
        expected = np.minimum(1, by_area(own**4, rough.shape) + 2 * variance)
        assert_allclose(rough**4, expected, atol=1e-6)


def test_lost_roughness_is_that_of_the_slopes():
    alpha = 0.1  # Beckmann's slopes are normal, with a variance of alpha^2 / 2
    slopes = np.random.default_rng(6).normal(0, alpha / 2**0.5, (256, 256, 2))
    normals = np.dstack([slopes, np.ones((256, 256))])
    assert roughness_mips(normals)[-1][0, 0] ** 2 == pytest.approx(alpha, rel=0.02)


def test_a_tilted_plane_loses_no_roughness():
    for normal in bumpy((20,)):
        assert not any(level.any() for level in roughness_mips(np.tile(normal, (21, 45, 1))))


def test_same_bytes_on_every_runtime(every_runtime):
    normals = bumpy((301, 403)).astype(np.float32)

    def run():
        chains = [*normal_mips(normals, filter="tent"), *roughness_mips(normals, 0.3)]
        return b"".join(a.tobytes() for a in [resize(normals, (500, 400)), *chains])

    assert len(set(every_runtime(run))) == 1


@pytest.mark.parametrize(("function", "dtype"), [(resize, "u1"), (resize_normals, "f4")])
def test_no_temporary_is_the_size_of_the_image(function, dtype):
    image = np.ones((1024, 1024, 2), dtype)
    _core.take_peak_scratch()
    tracemalloc.start()
    out = function(image, 700)
    peak = tracemalloc.get_traced_memory()[1] - out.nbytes
    tracemalloc.stop()
    assert peak < 50_000
    assert _core.take_peak_scratch() < 100_000 + 25_000 * nt.info().threads


@pytest.mark.parametrize("allocation", range(1, 8))
def test_running_out_of_memory_raises(allocation):
    _core.fail_allocation(allocation)
    with pytest.raises(MemoryError):
        resize(np.ones((4, 4)), 2)


def test_out_may_be_the_input():
    normals = 2 * bumpy((6, 6)).astype(np.float32)
    expected = normals / 2
    assert resize_normals(normals, 6, out=normals) is normals
    assert_allclose(normals, expected, atol=2e-7)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: resize([[1]], 0), "size is 0"),
        (lambda: resize([[1]], 1.5), "whole number"),
        (lambda: resize([[1]], (1, 2, 3, 4)), "1 to 3 sides"),
        (lambda: resize([[1]], 40_000), "32,768 a side"),
        (lambda: resize([[[1]]], (2048,) * 3), "2,147,483,647 in all"),
        (lambda: mip_chain([[1]], filter="box"), "'area', 'tent'"),
        (lambda: mip_chain([[1]], dimensions=4), "dimensions is 4"),
        (lambda: normal_mips(np.zeros((2, 2, 3), np.uint8)), "nt.decode"),
        (lambda: normal_mips(np.zeros((2, 2, 4))), "2 or 3"),
        (lambda: roughness_mips(np.zeros((2, 2, 3)), 128), "must be in 0..1"),
        (lambda: roughness_mips(np.zeros((2, 2, 3)), np.zeros((3, 3))), "like normals"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()
