import numpy as np
import OpenImageIO
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt


def model(heights, texel=(1, 1), tiles=(True, True)):
    """np.gradient is central inside and one-sided at the edges; tiling pads the edges away."""
    rows, columns = heights.shape
    y, x = int(tiles[1]), int(tiles[0])
    padded = np.pad(heights.astype(float), ((y, y), (x, x)), mode="wrap")
    down, right = (g[y : y + rows, x : x + columns] for g in np.gradient(padded, *texel[::-1]))
    normals = np.stack([-right, down, np.ones_like(down)], -1)
    return normals / np.linalg.norm(normals, axis=-1, keepdims=True)


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (4, 514), (3, 515), (70, 1100)])
@pytest.mark.parametrize("wrap", [("repeat", "repeat"), ("edge", "edge"), ("repeat", "edge")])
def test_matches_numpys_gradient(shape, wrap):
    heights = np.random.default_rng(0).random(shape, np.float32)
    found = nt.from_height(heights, depth=0.5, extent=(0.25 * shape[1], 2 * shape[0]), wrap=wrap)
    expected = model(0.5 * heights, (0.25, 2), [edge == "repeat" for edge in wrap])
    assert_allclose(found, expected, atol=3e-7)


@pytest.mark.parametrize("width", [128, 512])
def test_physical_units_do_not_depend_on_resolution(width):
    x = (np.arange(width) + 0.5) / width * 2
    y = x[: width // 2][::-1, None]
    normals = nt.from_height(np.sin(np.pi * x) + np.sin(2 * np.pi * y), depth=0.1, extent=2)
    slopes = -normals[..., :2] / normals[..., 2:]
    assert np.abs(slopes[..., 0] - 0.1 * np.pi * np.cos(np.pi * x)).max() < 2e-3
    assert np.abs(slopes[..., 1] - 0.2 * np.pi * np.cos(2 * np.pi * y)).max() < 2e-3


def test_every_way_to_store_an_image_gives_the_same_normals():
    grey = np.random.default_rng(1).integers(0, 256, (6, 9), np.uint8)
    deep = grey.astype(np.uint16) * 257
    for stored in [
        grey,
        deep,
        deep.astype(">u2"),
        grey / 255,
        np.asfortranarray(grey),
        grey[..., None],
        np.dstack([grey, ~grey]),
        np.dstack([grey, grey, grey, ~grey]),
    ]:
        assert_allclose(nt.from_height(stored, depth=4), model(grey / 255 * 4), atol=1e-6)
    assert_allclose(nt.from_height(grey.astype(np.int16)), model(grey), atol=1e-6)


@pytest.mark.parametrize("wrap", ["repeat", "edge"])
def test_one_texel_is_flat(wrap):
    assert nt.from_height([[3]], wrap=wrap).tobytes() == np.float32([0, 0, 1]).tobytes()


@pytest.mark.parametrize("depth", [0, 1, 1e38])
def test_cliffs_stay_unit(depth):
    normals = nt.from_height([[-3e38, 3e38], [3e38, 0]], depth=depth, wrap="edge")
    assert_allclose(np.linalg.norm(normals, axis=-1), 1, atol=1e-6)


def test_out_may_hold_the_heights():
    image = np.random.default_rng(2).random((4, 5, 3), np.float32)
    expected = nt.from_height(image[..., 0])
    assert nt.from_height(image[..., 0], out=image) is image
    assert_array_equal(image, expected)


def test_same_bytes_everywhere(every_runtime):
    heights = np.random.default_rng(3).random((300, 700), np.float32)
    assert len(set(every_runtime(lambda: nt.from_height(heights, depth=3).tobytes()))) == 1


@pytest.mark.parametrize(
    "pattern", ["Concrete024/Concrete024_1K-JPG_{}.jpg", "Facade006/Facade006_1K-PNG_{}.png"]
)
def test_leans_like_the_green_up_map_shipped_with_it(shared, pattern):
    def read(kind):
        path = shared / "assets/maps" / pattern.format(kind)
        return OpenImageIO.ImageBuf(str(path)).get_pixels(OpenImageIO.UINT16)

    def agreement(kind, axis):
        return np.corrcoef(ours[..., axis].ravel(), read(kind)[..., axis].ravel())[0, 1]

    ours = nt.from_height(read("Displacement"), depth=0.01, extent=1)
    assert agreement("NormalGL", 0) > 0.7
    assert agreement("NormalGL", 1) > 0.7
    assert agreement("NormalDX", 1) < -0.7


@pytest.mark.parametrize(
    ("heights", "options", "message"),
    [
        ([1, 2], {}, r"shape \(2,\)"),
        (np.zeros((0, 4)), {}, r"shape \(0, 4\)"),
        (np.zeros((2, 2, 5)), {}, r"shape \(2, 2, 5\)"),
        (np.zeros((1, 40_000)), {}, "32,768"),
        ([[0, np.nan]], {}, r"heights\[0, 1\] is nan"),
        ([[[1, 1, 1], [128, 128, 255]]], {}, r"heights\[0, 1\] is \[128, 128, 255\].*grey"),
        ([[0]], {"depth": np.inf}, "depth is inf"),
        ([[0]], {"depth": 1, "extent": 1e-320}, "too steep"),
        ([[0]], {"extent": 0}, "above 0"),
        ([[0]], {"extent": (1, 2, 3)}, "extent"),
        ([[0]], {"wrap": "mirror"}, "wrap is 'mirror'"),
    ],
)
def test_refusals(heights, options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.from_height(heights, **options)


def test_a_masked_hole_is_refused_and_does_not_become_a_cliff():
    heights = np.ma.masked_equal([[1.0, 1.0], [-9999.0, 1.0]], -9999)
    with pytest.raises(nt.InputError, match=r"heights\[1, 0\] is masked"):
        nt.from_height(heights, depth=1)
    assert nt.from_height(heights[:1], depth=1).tolist() == [[[0, 0, 1]] * 2]
