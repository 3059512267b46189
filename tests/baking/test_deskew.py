"""Rays along the face's own normal."""

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error
from tests import shapes
from tests.baking.models import changed, unit

BEVEL, DOME_RADIUS, DOME_CENTRE = 0.05, 0.12, np.array([0.68, 0.68, 1])
SIZE = 384, 256


def rounded_cube():
    """Every point of a fine cube, moved to one bevel's radius from a smaller cube."""
    edge = 1 - BEVEL * np.linspace(0, 1, 9)
    stops = np.concatenate([-edge, edge[::-1]])
    grid = shapes.plane(len(stops) - 1, len(stops) - 1)
    x, y = stops[np.rint(grid.per_corner("positions")[:, :2] * (len(stops) - 1)).astype(int)].T
    top = np.column_stack([x, y, np.ones_like(x)])
    points = np.concatenate(
        [np.roll(top * [1, k, k], n, axis=1) for n in range(3) for k in (1, -1)]
    )
    core = points.clip(BEVEL - 1, 1 - BEVEL)
    normals = unit(points - core)
    return nt.Mesh(core + BEVEL * normals, normals=normals)


CRATE = [rounded_cube(), changed(shapes.sphere(64, 32, radius=DOME_RADIUS), move=DOME_CENTRE)]


def baked(smooth, high=CRATE, **options):
    return nt.bake(shapes.cube(smooth=smooth), high, SIZE, maps=["object", "position"], **options)


@pytest.fixture(scope="module")
def points():
    """On the low cube, for each texel. Padding is NaN."""
    result = baked(False, shapes.cube())
    return np.where(result.covered[..., None], result.maps["position"], np.nan)


def dome_error(result, points):
    """The mean angle to the dome as it is seen straight on."""
    offsets = (points - DOME_CENTRE) / DOME_RADIUS
    inside = (np.abs(offsets[..., 2]) < 1e-3) & (np.linalg.norm(offsets, axis=-1) < 0.97)
    x, y, _ = offsets[inside].T
    return angular_error(
        result.maps["object"][inside], np.c_[x, y, np.sqrt(1 - x * x - y * y)]
    ).mean()


@pytest.mark.parametrize("distances", [{}, {"front": 0.5, "back": 0.5}])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_dome_near_a_corner_stands_upright(points, smooth, distances):
    leaning, upright = (baked(smooth, deskew=deskew, **distances) for deskew in (False, True))
    assert dome_error(leaning, points) > 25
    assert dome_error(upright, points) < 0.5
    assert upright.warnings == () and not upright.missed.any()
    assert ["--deskew" in warning for warning in leaning.warnings] == [True]


@pytest.mark.parametrize("smooth", [True, False])
def test_bevels_keep_all_of_their_turn_with_no_fold(points, smooth):
    leaning, upright = (baked(smooth, CRATE[0], deskew=deskew) for deskew in (False, True))
    assert leaning.warnings == () and not upright.missed.any()
    assert upright.error.p99 < leaning.error.p99 + 1

    x, y, z = np.moveaxis(points, -1, 0)
    for row in np.flatnonzero((z > 0.9999).any(axis=1))[::7]:
        own = z[row] > 0.9999
        found = upright.maps["position"][row, own, 0][np.argsort(x[row, own])]
        assert (np.diff(found) > 0).all()
    rim = (z > 0.9999) & (np.maximum(np.abs(x), np.abs(y)) > 0.988)
    assert angular_error(upright.maps["object"], leaning.maps["object"])[rim].max() < 10


def test_a_mask_sets_rays_upright_where_it_is_white(points):
    white, black = (baked(True, deskew_mask=np.full((2, 2), value)) for value in (1, 0))
    assert dome_error(white, points) < 0.5
    assert np.array_equal(black.normals, baked(True).normals)
    near_dome = np.linalg.norm(points - DOME_CENTRE, axis=-1) < 1.5 * DOME_RADIUS
    painted = baked(True, deskew_mask=near_dome)
    assert dome_error(painted, points) < 0.5
    elsewhere = np.linalg.norm(points - DOME_CENTRE, axis=-1) > 2 * DOME_RADIUS
    assert angular_error(painted.normals, black.normals)[elsewhere].max() < 0.01


@pytest.mark.parametrize(
    "files",
    [
        ("Blub/blub_control_mesh.obj", "Blub/blub_quadrangulated.obj"),
        (
            "BlenderSuzanne/blender_282_suzanne.obj",
            "BlenderSuzanne/blender_293_suzanne_subsurf_uv.obj",
        ),
    ],
)
def test_an_organic_mesh_is_no_worse_and_is_not_told_to_deskew(shared, files):
    low, high = (nt.read_mesh(shared / "assets/obj" / name) for name in files)
    plain, deskewed = (nt.bake(low, high, 256, deskew=deskew) for deskew in (False, True))
    assert not any("deskew" in warning for warning in plain.warnings)
    assert deskewed.missed.sum() <= plain.missed.sum() + 0.001 * plain.covered.sum()
    assert deskewed.error.mean < 1.05 * plain.error.mean
