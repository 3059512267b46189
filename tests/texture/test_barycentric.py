import numpy as np
import pytest
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan.texture import barycentric, interpolate

TRIANGLE = np.array([(0, 0, 0), (4, 0, 0), (0, 4, 0)])


@pytest.mark.parametrize("width", [2, 3])
def test_matches_least_squares_on_every_runtime(width, every_runtime):
    rng = np.random.default_rng(0)
    triangles = rng.normal(size=(300, 3, width)).astype(np.float32).astype(float)
    points = rng.normal(size=(300, width)).astype(np.float32).astype(float)
    edges = (triangles[:, 1:] - triangles[:, :1]).swapaxes(1, 2)
    b, c = (np.linalg.pinv(edges) @ (points - triangles[:, 0])[..., None])[..., 0].T
    results = every_runtime(lambda: barycentric(points, triangles))
    assert len({result.tobytes() for result in results}) == 1
    assert_allclose(results[0], np.stack([1 - b - c, b, c], -1), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(("scale", "offset"), [(2.0**-120, 0), (2.0**120, 0), (1, 1e7)])
def test_scale_and_distance_do_not_matter(scale, offset):
    found = barycentric(np.array([1, 2, 9]) * scale + offset, TRIANGLE * scale + offset)
    assert found.tolist() == [0.25, 0.25, 0.5]


def test_nan_stays_in_its_row():
    found = barycentric([(np.nan, 0, 0), (4, 0, 0)], TRIANGLE)
    assert np.isnan(found[0]).all()
    assert found[1].tolist() == [0, 1, 0]


@pytest.mark.parametrize("channels", [1, 2, 5])
def test_interpolation_matches_einsum(channels):
    rng = np.random.default_rng(1)
    values, weights = rng.random((9, 3, channels)), rng.normal(size=(20, 9, 3))
    expected = np.einsum("tkc,ptk->ptc", values, weights)
    assert_allclose(interpolate(values, weights), expected, atol=1e-6)


def test_a_triangle_with_no_area_is_named():
    triangles = np.array([TRIANGLE, [(0, 0, 0), (1, 1, 1), (3, 3, 3)]])
    with pytest.raises(nt.InputError, match=r"triangles\[1, 0\] has no area"):
        barycentric(np.zeros((100, 3)), triangles[:, None])


def test_wrong_shapes_are_refused():
    with pytest.raises(nt.InputError, match=r"must be \(\.\.\., 3, 2\)"):
        barycentric((0, 0), TRIANGLE)
    with pytest.raises(nt.InputError, match=r"values\[\.\.\., None\]"):
        interpolate((1, 2, 3), (1, 0, 0))


@pytest.mark.parametrize("sides", [4, 5, 9])
def test_a_polygons_weights_make_the_point_and_are_positive_inside(sides):
    random = np.random.default_rng(sides)
    turns = np.sort(random.uniform(0, 2 * np.pi, sides))
    plane = np.linalg.qr(random.normal(size=(3, 3)))[0]
    polygon = np.column_stack([np.cos(turns), 2 * np.sin(turns)]) @ plane[:2]
    inside = random.dirichlet(np.ones(sides), 50) @ polygon
    for points in inside, 3 * inside + plane[0]:
        weights = nt.texture.barycentric(points + plane[2], polygon)
        np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
        np.testing.assert_allclose(nt.texture.interpolate(polygon, weights), points, atol=1e-4)
    assert nt.texture.barycentric(inside, polygon).min() > 0


def test_on_a_polygons_outline_only_the_ends_of_the_edge_count():
    square = [(0, 0), (4, 0), (4, 4), (0, 4)]
    weights = nt.texture.barycentric([(2, 2), (1, 0), (4, 4), (0, 3)], square)
    assert weights.tolist() == [[0.25] * 4, [0.75, 0.25, 0, 0], [0, 0, 1, 0], [0.25, 0, 0, 0.75]]
    with pytest.raises(nt.InputError, match="has no area"):
        nt.texture.barycentric((0, 0), [(0, 0), (1, 1), (2, 2), (3, 3)])
