import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.texture import mip_chain, sample
from tests.texture import model
from tests.texture.model import FILTERS, WRAPS

SHAPES = [(7,), (5, 12), (3, 6, 5), (1, 1)]
IMAGE = np.arange(12, dtype=np.float32).reshape(3, 4)


def grid_points(rng, count, dimensions, low=-2.5, high=3.5):
    """Multiples of 1/64, exact in float32, so that many fall on centres and boundaries."""
    return rng.integers(64 * low, 64 * high, (count, dimensions)) / 64


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("wrap", WRAPS)
def test_matches_the_model(shape, filter, wrap):
    rng = np.random.default_rng(0)
    texture, border = rng.random((*shape, 3)), (2, 3, 4)
    points = grid_points(rng, 2000, len(shape))
    options = {"filter": filter, "wrap": wrap, "border": border}
    expected = model.sample(texture, points, filter, [wrap] * len(shape), border)
    assert_allclose(sample(texture, points, uv_origin="top-left", **options), expected, atol=2e-6)
    upright = np.flip(texture, -3) if len(shape) > 1 else texture
    assert_allclose(sample(upright, points, **options), expected, atol=2e-6)


@pytest.mark.parametrize("wraps", [WRAPS[:3], WRAPS[2:], WRAPS[:1:-1]])
def test_each_axis_has_its_own_wrap(wraps):
    rng = np.random.default_rng(1)
    volume, points = rng.random((3, 4, 5, 2)), rng.uniform(-1, 2, (999, 3)).astype(np.float32)
    found = sample(volume, points, wrap=wraps, border=7, uv_origin="top-left")
    assert_allclose(found, model.sample(volume, points, "linear", wraps, 7), atol=1e-5)


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
def test_every_storage_is_read_as_stored(dtype, channels):
    rng = np.random.default_rng(2)
    image, points = rng.integers(0, 256, (6, 9, channels)), grid_points(rng, 1000, 2)
    found = sample(image.astype(dtype), points, uv_origin="top-left")
    assert found.dtype == np.float32
    assert_array_equal(found, model.sample(image, points, "linear", ["repeat"] * 2))


def test_gl_clamp_blends_half_the_border_and_border_all_of_it():
    u = [[-3], [0], [0.5], [1], [1.25]]
    assert sample([2, 2], u, wrap="gl-clamp", border=10).tolist() == [6, 6, 2, 6, 6]
    assert sample([2, 2], u, wrap="border", border=10).tolist() == [10, 6, 2, 6, 10]


def test_just_below_zero_repeats_to_the_last_texel():
    assert sample([1, 2, 3], [-1e-20], filter="nearest") == 3


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("mip_filter", FILTERS)
def test_mip_reads_match_the_model(shape, filter, mip_filter):
    rng, dimensions = np.random.default_rng(3), len(shape)
    levels = model.random_chain(rng, (*shape, 4), slice(-1))
    points = grid_points(rng, 1000, dimensions)
    reads = [model.sample(level, points, filter, ["mirror"] * dimensions) for level in levels]
    options = {
        "filter": filter,
        "mip_filter": mip_filter,
        "wrap": "mirror",
        "uv_origin": "top-left",
    }

    level = rng.integers(-8, 40, 1000) / 8
    found = sample(levels, points, level=level, **options)
    assert_allclose(found, model.across_levels(reads, level, mip_filter), atol=2e-6)

    steps = rng.normal(size=(2, 1000, dimensions)) * 2 ** rng.uniform(-6, 1, (1000, 1))
    level = np.log2(np.linalg.norm(steps * shape[::-1], axis=-1).max(axis=0))
    found = sample(levels, points, derivatives=steps, **options)
    assert_allclose(found, model.across_levels(reads, level, mip_filter), atol=2e-6)


def test_a_step_of_a_power_of_two_reads_exactly_that_level():
    levels = [np.full(2 ** (15 - k), k, np.uint8) for k in range(16)]
    ddx = 2.0 ** np.arange(-15, 1)[:, None]
    assert sample(levels, [0.3], derivatives=(ddx, [0])).tolist() == list(range(16))
    assert sample(levels[:3], [0.3], derivatives=([np.inf], [0])) == 2


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("wrap", WRAPS)
def test_wild_coordinates_stay_in_the_texture_and_nan_in_its_sample(shape, filter, wrap):
    rng = np.random.default_rng(4)
    wild = [np.nan, np.inf, -np.inf, 3e38, -3e38, 2**31, -(2**31), 2**24 - 1, -1e-45, 0, 1, 0.3]
    points, level = rng.choice(wild, (1000, len(shape))), rng.choice(wild, 1000)
    levels = mip_chain(np.full((*shape, 3), 0.7), dimensions=len(shape))
    options = {"filter": filter, "wrap": wrap, "border": 0.7}
    nan = np.isnan(points).any(axis=1)
    for found, undefined in [
        (sample(levels[0], points, **options), nan),
        (sample(levels, points, level=level, **options), nan | np.isnan(level)),
        (sample(levels, points, derivatives=(points, points[::-1]), **options), nan | nan[::-1]),
    ]:
        assert np.isnan(found[undefined]).all()
        assert (found[~undefined] == np.float32(0.7)).all()


def test_a_nan_texel_does_not_reach_its_neighbours_centres():
    image = np.arange(64.0).reshape(8, 8)
    image[3, 4] = np.nan
    centres = (np.indices((8, 8))[::-1].transpose(1, 2, 0) + 0.5) / 8
    assert_array_equal(sample(image, centres, uv_origin="top-left"), image)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_same_bytes_on_every_runtime_and_in_any_batch(every_runtime, channels):
    rng = np.random.default_rng(5)
    levels = model.random_chain(rng, (37, 50, channels), slice(2))
    points, ddx, ddy = rng.normal(size=(3, 100_000, 2)).astype(np.float32)

    def read(part=slice(None)):
        steps = (ddx[part] / 9, ddy[part] / 9)
        chained = sample(levels, points[part], derivatives=steps)
        return np.hstack([chained, sample(levels[0], points[part])])

    assert len({result.tobytes() for result in every_runtime(read)}) == 1
    assert_array_equal(read(slice(50)), read()[:50])


def test_shapes_strides_and_out():
    points = np.random.default_rng(6).random((5, 40, 2), np.float32)
    expected = sample(IMAGE, points)
    assert expected.shape == (5, 40)
    assert sample(IMAGE[..., None], points).shape == (5, 40, 1)
    assert sample(IMAGE, np.empty((0, 2))).shape == (0,)
    assert_array_equal(sample(np.asfortranarray(IMAGE), points[:, ::-2]), expected[:, ::-2])
    assert sample(IMAGE, points, out=points[..., 0]).base is points
    assert_array_equal(points[..., 0], expected)


def test_levels_of_mixed_dtypes():
    assert sample([np.array([0, 4], np.uint8), [2.5]], [0.75], level=0.5) == 3.25


@pytest.mark.parametrize(
    ("texture", "options", "message"),
    [
        (np.zeros(4), {}, "a 2-D texture is"),
        (np.zeros((0, 4)), {}, "not empty"),
        (np.zeros((1, 32769)), {}, "limit is 32,768"),
        (IMAGE, {"wrap": "clamp"}, "'gl-clamp'"),
        (IMAGE, {"wrap": ["edge"] * 3}, "one mode, or 2"),
        (IMAGE, {"border": (1, 2)}, "border has shape"),
        (IMAGE, {"border": np.nan}, "border is nan"),
        (IMAGE, {"filter": "cubic"}, "filter is 'cubic'"),
        (IMAGE, {"uv_origin": "top"}, "uv_origin is 'top'"),
        (IMAGE, {"level": 0}, "list of mip levels"),
        ([IMAGE, IMAGE[:1, :2]], {}, "looks like a mip chain"),
        ([IMAGE, IMAGE], {"level": 0}, r"texture\[1\] .* must be \(1, 2\)"),
        ([[[1]], [[1]]], {"level": 0}, "level 0 is one texel"),
        ([IMAGE], {"level": 0, "derivatives": ((0, 0), (0, 0))}, "pass one of them"),
        ([IMAGE], {"derivatives": 0.1}, "must be a pair"),
    ],
)
def test_refusals(texture, options, message):
    with pytest.raises(nt.InputError, match=message):
        sample(texture, (0.5, 0.5), **options)


def test_bare_1d_coordinates_are_refused_with_the_fix():
    with pytest.raises(nt.InputError, match=r"u\[\.\.\., None\]"):
        sample([1, 2], np.linspace(0, 1, 9))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("uv_origin", ["top-left", "bottom-left"])
@pytest.mark.parametrize("wrap", WRAPS)
def test_blocks_inside_the_image_read_like_any_other(dtype, channels, uv_origin, wrap):
    """Such blocks take a faster path, which a chain of one level does not."""
    rng = np.random.default_rng(7)
    image = rng.uniform(0, 255, (8, 16, channels)).astype(dtype)
    points = rng.uniform((1 / 32, 1 / 16), (29 / 32, 15 / 16), (2000, 2))
    points[:500] = np.floor(32 * points[:500]) / 32
    points[1000:1500] += rng.integers(-3, 3, (500, 2))
    points[[1600, 1700, 1800]] = (np.nan, 0.5), (0.5, np.inf), (0.95, 0.5)
    if dtype == "f4":
        image[2, 3] = np.nan
    options = {"wrap": wrap, "uv_origin": uv_origin}
    assert_array_equal(
        sample(image, points, **options), sample([image], points, level=0, **options)
    )
