"""Where the rays of a bake go, and what they find."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings

import nexttan as nt
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.baking.models import PLANE, centres, changed, ramp, together, turned_over

LAYERS = together(ramp(0, lift=0.3), ramp(0, lift=0.1), ramp(0, lift=-0.2))


@pytest.mark.parametrize(
    ("front", "back", "height"), [(0.4, 0, 0.3), (0.2, 1, 0.1), (0.05, 0.25, -0.2), (0, 0.1, None)]
)
def test_rays_run_from_front_to_back(front, back, height):
    result = nt.bake(PLANE, LAYERS, 4, front=front, back=back)
    assert (result.missed == (height is None)).all()
    np.testing.assert_allclose(result.height, height or 0, atol=1e-5)
    assert (result.front, result.back) == (front, back)


def test_distances_of_zero_find_a_surface_that_coincides():
    mesh = changed(shapes.wave(), move=[30, -20, 10])
    assert not nt.bake(mesh, mesh, 64, front=0, back=0).missed.any()


def test_back_faces_are_skipped():
    high = together(turned_over(ramp(0.1, lift=0.2)), ramp(0, lift=0.1))
    np.testing.assert_allclose(nt.bake(PLANE, high, 4, front=1).height, 0.1, atol=1e-5)


@pytest.mark.parametrize("order", [1, -1])
def test_a_two_sided_sheet_shows_its_front(order):
    sheet = shapes.wave()
    back = dataclasses.replace(turned_over(sheet), normals=-sheet.normals)
    sides = [sheet, back][::order]
    normals = np.concatenate([side.per_corner("normals") for side in sides])
    result = nt.bake(PLANE, dataclasses.replace(together(*sides), normals=normals), 32)
    assert not result.missed.any()
    assert_within_angle(result.normals, nt.bake(PLANE, sheet, 32).normals, 0.01)


@pytest.mark.parametrize(("space", "own"), [("tangent", [0, 0, 1]), ("object", [-1, 0, 4])])
def test_a_miss_keeps_the_low_normal_and_is_counted(space, own):
    low = ramp(0.25)
    result = nt.bake(low, changed(low, scale=[1, 0.5, 1]), 8, space=space)
    assert np.array_equal(result.missed, centres(8, 8)[1] > 0.5)
    assert_within_angle(result.normals[result.missed], own, 0.01)
    assert not result.height[result.missed].any()
    assert "missed the high mesh on 32 of 64 texels" in result.warnings[0]


def test_hard_edges_leave_no_gaps():
    """Averaged normals on a cube point away from its centre, so they see all of a sphere."""
    result = nt.bake(shapes.cube(), shapes.sphere(96, 48, radius=2), (96, 64), space="object")
    x, y = np.meshgrid(*[(np.arange(24) + 0.5) / 12 - 1] * 2)
    points = np.dstack([x, -y, np.ones_like(x)])
    side = np.s_[4:28, 36:60]  # the one that faces +z
    assert_within_angle(result.normals[side], points, 0.1)
    np.testing.assert_allclose(result.height[side], 2 - np.linalg.norm(points, axis=-1), atol=0.01)


@pytest.mark.parametrize("quads", ["mikktspace", "fixed"])
def test_rays_start_on_a_cage_and_follow_it(quads):
    low = shapes.plane(2, 2, quads=True)
    cage = changed(low, move=[0.15, 0, 0.2])
    high = together(ramp(0, lift=0.3, margin=1), ramp(0, lift=0.1, margin=1))
    result = nt.bake(low, high, 8, cage=cage, quads=quads)
    np.testing.assert_allclose(result.height, 0.125, atol=1e-5)
    below = nt.bake(low, ramp(0, lift=-0.4, margin=1), 8, cage=cage, quads=quads)
    np.testing.assert_allclose(below.height, -0.5, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("radius", [0.5, 1, 3])
def test_distances_are_found_at_any_scale(radius, scale):
    low, high = shapes.sphere(12, 8, radius=scale), shapes.sphere(radius=radius * scale)
    result = nt.bake(low, high, 32)
    assert not result.missed.any()
    assert result.front < 1.5 * max(result.height.max(), 0) + 0.01 * scale
    assert result.back < 1.5 * max(-result.height.min(), 0) + 0.01 * scale
    again = nt.bake(low, high, 32, front=result.front, back=result.back)
    assert np.array_equal(again.normals, result.normals)


def test_found_distances_reach_small_and_loose_details():
    stud = changed(ramp(0), scale=0.03, move=[0.5, 0.5, 0.04])
    assert nt.bake(PLANE, together(PLANE, stud), 64).height.max() == pytest.approx(0.04, abs=1e-5)


@pytest.mark.parametrize("sunk", [0, 0.05])
def test_found_distances_clear_a_tall_block_that_stands_on_the_surface(sunk):
    block = changed(shapes.cube(), scale=0.15, move=[0.5, 0.5, 0.15 - sunk])
    result = nt.bake(PLANE, together(PLANE, block), 10)
    on_top = (np.abs(np.array(centres(10, 10)) - 0.5) < 0.1).all(axis=0)
    np.testing.assert_allclose(result.height[on_top], 0.3 - sunk, atol=1e-5)


@pytest.mark.parametrize("turned", ["low", "high"])
def test_a_mesh_that_is_inside_out_does_not_bake_its_far_side(turned):
    meshes = {"low": shapes.sphere(12, 8), "high": shapes.sphere()}
    meshes[turned] = dataclasses.replace(turned_over(meshes[turned]), uvs=meshes[turned].uvs)
    result = nt.bake(**meshes, size=16)
    assert np.array_equal(result.missed, result.covered)
    assert "face outward" in result.warnings[0]


def test_a_mistake_of_units_is_told_of():
    low, high = shapes.sphere(12, 8), shapes.sphere(radius=100)
    (warning,) = nt.bake(low, high, 8).warnings
    assert "same units" in warning
    assert nt.bake(low, high, 8, front=120).warnings == ()


def test_reversed_normals_and_a_shuffled_cage_are_told_of():
    low, high = shapes.sphere(12, 8), shapes.sphere()
    faces = np.random.default_rng(0).permutation(low.indices.reshape(-1, 3))
    for result in (
        nt.bake(low, dataclasses.replace(high, normals=-high.normals), 16),
        nt.bake(low, high, 16, cage=nt.Mesh(1.2 * low.positions, faces)),
    ):
        assert "normals point into the low mesh" in result.warnings[-1]


def test_found_distances_stop_short_of_the_next_part():
    left = changed(PLANE, uv_scale=[0.5, 1])
    low = together(left, changed(left, move=[0, 0, 0.05], uv_move=[0.5, 0]))
    result = nt.bake(low, together(ramp(0, lift=0.01), ramp(0, lift=0.06)), 8)
    np.testing.assert_allclose(result.height, 0.01, atol=1e-5)


@settings(max_examples=25)
@given(nt.testing.meshes(), nt.testing.meshes())
def test_any_meshes_give_unit_normals_and_finite_heights(low, high):
    if low.face_count and high.face_count:
        result = nt.bake(low, high, 16, samples=2, target="derivative")
        np.testing.assert_allclose(np.linalg.norm(result.normals, axis=-1), 1, atol=1e-5)
        assert np.isfinite(result.height).all()
        assert not (result.missed & ~result.covered).any()
