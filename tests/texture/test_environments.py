import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.texture import cube_mips, sample, sample_cube, sample_latlong
from tests.texture import model
from tests.texture.model import FILTERS, unit


@pytest.mark.parametrize("filter", FILTERS)
def test_cube_centres_read_their_own_texels(filter):
    faces = np.random.default_rng(0).integers(0, 256, (6, 8, 8, 3), np.uint8)
    assert_array_equal(sample_cube(faces, 4 * model.cube_directions(8), filter=filter), faces)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_cube_is_continuous_across_edges_and_corners(size):
    rng = np.random.default_rng(1)
    faces = rng.random((6, size, size))
    on_edges = rng.choice([-1.0, 1.0], (4000, 3))
    on_edges[np.arange(3000), rng.integers(0, 3, 3000)] = rng.uniform(-1, 1, 3000)
    one_side, other = sample_cube(faces, on_edges + rng.normal(0, 1e-5, (2, 4000, 3)))
    assert_allclose(one_side, other, atol=5e-4)


def test_a_cube_corner_is_the_mean_of_its_three_faces():
    faces = (2.0 ** np.arange(6)).reshape(6, 1, 1).repeat(3, 1).repeat(3, 2)
    assert sample_cube(faces, (1, -1, 1)) == pytest.approx((1 + 8 + 16) / 3)


def test_a_cube_of_directions_gives_them_back_at_every_level():
    directions = unit(np.random.default_rng(2).normal(size=(5000, 3)))
    levels = cube_mips(unit(model.cube_directions(64)))
    for level, error in [(0, 3e-3), (1.5, 2e-2)]:
        assert_allclose(sample_cube(levels, directions, level=level), directions, atol=error)
    assert_allclose(levels[-1][:, 0, 0], levels[0].mean(axis=(1, 2), dtype=float), atol=1e-6)


@pytest.mark.parametrize("mip_filter", FILTERS)
def test_latlong_matches_the_model(mip_filter):
    rng = np.random.default_rng(3)
    levels = model.random_chain(rng, (9, 18, 3), slice(2))
    u, v, level = rng.random((3, 3000)) * [[1], [1], [5]]
    longitude, colatitude = 2 * np.pi * u, np.pi * v
    ring = np.sin(colatitude)
    directions = np.stack([ring * np.cos(longitude), np.cos(colatitude), -ring * np.sin(longitude)])
    reads = [model.sample(x, np.stack([u, v], -1), "linear", ["repeat", "edge"]) for x in levels]
    found = sample_latlong(levels, 7 * directions.T, level=level, mip_filter=mip_filter)
    assert_allclose(found, model.across_levels(reads, level, mip_filter), atol=1e-5)


def test_latlong_lies_as_the_spherical_projection_does():
    rng = np.random.default_rng(5)
    image, directions = rng.random((8, 16)), rng.normal(size=(500, 3))
    uvs = nt.mapping.project(directions, onto="sphere", center=(0, 0, 0))
    expected = sample(image, uvs, wrap=("repeat", "edge"))
    assert_allclose(sample_latlong(image, directions), expected, atol=1e-5)


@pytest.mark.parametrize(("read", "shape"), [(sample_cube, (6, 4, 4)), (sample_latlong, (4, 8))])
def test_any_direction_is_safe_and_the_same_on_every_runtime(read, shape, every_runtime):
    rng = np.random.default_rng(4)
    texture, directions = rng.random(shape), rng.normal(size=(500, 3))
    for scale in (2.0**-100, 2.0**120):
        assert_array_equal(read(texture, scale * directions), read(texture, directions))
    odd = read(texture, [(0, 0, 0), (1, 0, 0), (np.nan, 1, 0), (0, 0, np.nan), (np.inf,) * 3])
    assert odd[0] == odd[1]
    assert np.isnan(odd[2:]).all()
    assert len({r.tobytes() for r in every_runtime(lambda: read(texture, directions))}) == 1


@pytest.mark.parametrize("shape", [(5, 4, 4), (6, 4, 3), (6, 4)])
def test_a_cube_needs_six_square_faces(shape):
    with pytest.raises(nt.InputError, match="a cube map is"):
        sample_cube(np.zeros(shape), (1, 0, 0))
