import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from tests import shapes

ROOF = [[0, 0, 0], [0, 1, 0], [-1, 0, -1], [1, 0, -1]], [[0, 1, 2], [1, 0, 3]]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def plain_vertex_normals(positions, triangles, weights):
    corners = positions[triangles].astype(float)
    ahead, back = np.roll(corners, -1, 1) - corners, np.roll(corners, 1, 1) - corners
    across = np.cross(ahead, back)
    angles = np.arccos((unit(ahead) * unit(back)).sum(-1, keepdims=True))
    terms = {"area": across, "uniform": unit(across), "angle": angles * unit(across)}[weights]
    sums = np.zeros(positions.shape)
    np.add.at(sums, triangles, terms)
    return unit(sums)


@pytest.mark.parametrize("weights", ["angle", "area", "uniform"])
def test_weights_agree_with_plain_numpy(weights, every_runtime):
    grid = shapes.wave(70, 70)
    positions = grid.positions + np.random.default_rng(0).normal(0, 0.002, grid.positions.shape)
    positions, triangles = positions.astype(np.float32), grid.indices.reshape(-1, 3)
    first, *others = every_runtime(lambda: nt.normals(positions, triangles, weights=weights))
    assert_allclose(first, plain_vertex_normals(positions, triangles, weights), atol=2e-5)
    assert all(np.array_equal(first, other) for other in others)
    assert_array_equal(
        nt.normals(positions, triangles, weights=weights, per="corner"), first[grid.indices]
    )


@pytest.mark.parametrize("quads", [False, True])
def test_a_cube_is_smooth_across_its_uv_seams_however_it_is_cut(quads):
    cube = shapes.cube(quads=quads)
    assert_allclose(nt.normals(cube), cube.positions / 3**0.5, atol=1e-6)
    assert_array_equal(nt.normals(cube, weld=False), cube.normals)


def test_a_concave_face_that_starts_at_its_reflex_corner():
    dart = [[0, 0, 0], [1, -1, 0], [0, 2, 0], [-1, -1, 0]]
    for per in ("face", "vertex", "corner"):
        assert (nt.normals(dart, [[0, 1, 2, 3]], per=per) == [0, 0, 1]).all()


@pytest.mark.parametrize(("angle", "hard"), [(0, True), (89.9, True), (90, False), (179, False)])
def test_an_edge_is_hard_past_the_crease_angle(angle, hard):
    cube = shapes.cube()
    expected = shapes.cube(smooth=not hard).per_corner("normals")
    assert_allclose(nt.normals(cube, per="corner", crease_angle=angle), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("groups", "hard"), [([1, 1], False), ([1, 2], True), ([0, 0], True), ([-7, 2**40], True)]
)
def test_smoothing_groups(groups, hard):
    ridge = nt.normals(*ROOF, per="corner", smoothing_groups=groups)[0]
    assert_allclose(ridge, unit(np.array([-1, 0, 1])) if hard else [0, 0, 1], atol=1e-6)


def test_the_sides_of_a_two_sided_sheet_keep_their_own_normals():
    found = nt.normals(np.eye(3, k=-1), [[0, 1, 2], [2, 1, 0]], per="corner")
    assert_array_equal(found, [[0, 0, 1]] * 3 + [[0, 0, -1]] * 3)


@pytest.mark.parametrize("per", ["face", "vertex", "corner"])
def test_without_any_area_the_normal_is_z(per):
    assert (nt.normals(np.ones((4, 3)), [[0, 1, 2]], per=per) == [0, 0, 1]).all()


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_size_does_not_matter(scale):
    assert_allclose(nt.normals(np.multiply(ROOF[0], scale), ROOF[1]), nt.normals(*ROOF), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crease_angle": 30}, 'pass per="corner"'),
        ({"per": "corner", "smoothing_groups": [1]}, "each of the 2 faces"),
        ({"per": "corner", "crease_angle": 200}, "crease_angle"),
        ({"weights": "mean"}, "weights is 'mean'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.normals(*ROOF, **options)
