import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.mapping import project, two_stage
from tests.normal_models import unit

SURFACES = ["plane", "cylinder", "sphere", "box"]
RAYS = ["reflection", "normal", "centroid", "surface"]
POINTS, NORMALS, VIEW = np.random.default_rng(0).uniform(-1, 1, (3, 500, 3)).astype(np.float32)
ORIGIN = (0, 0, 0)


def to_unit_range(values):
    return (values - values.min(axis=0)) / np.ptp(values, axis=0)


@pytest.mark.parametrize(
    ("axis", "right", "up"),
    [
        ("z", (1, 0, 0), (0, 1, 0)),
        ("y", (1, 0, 0), (0, 0, -1)),
        ("x", (0, 0, -1), (0, 1, 0)),
        ("-z", (1, 0, 0), (0, -1, 0)),
        ((0, 3, 4), (1, 0, 0), (0, 0.8, -0.6)),
    ],
)
def test_each_projection_about_each_axis(axis, right, up):
    x, y, z = np.array([right, up, np.cross(right, up)]) @ POINTS.T.astype(float)
    longitude = np.arctan2(y, x) / (2 * np.pi) % 1
    colatitude = np.arccos(z / np.sqrt(x * x + y * y + z * z)) / np.pi

    plane = project(POINTS, onto="plane", axis=axis)
    assert_allclose(plane, to_unit_range(np.stack([x, y], 1)), atol=1e-7)
    cylinder = project(POINTS, onto="cylinder", axis=axis, center=ORIGIN, size=(9, 9, 0.5))
    assert_allclose(cylinder, np.stack([longitude, 0.5 + z / 0.5], 1), atol=3e-7)
    sphere = project(POINTS, onto="sphere", axis=axis, center=ORIGIN, uv_origin="top-left")
    assert_allclose(sphere, np.stack([longitude, colatitude], 1), atol=1e-7)


@pytest.mark.parametrize("onto", SURFACES[:3])
@pytest.mark.parametrize(("scale", "shift"), [(1, 8), (2.0**-100, 0), (2.0**127, 0)])
def test_the_default_fit_follows_the_points(onto, scale, shift):
    grid = np.round(POINTS * 1024) / 1024
    moved = grid.astype(float) * scale + shift
    assert_allclose(project(moved, onto=onto), project(grid, onto=onto), atol=1e-7)


def test_the_meridian_turns_the_texture():
    uv = project([0, 0, 1], onto="sphere", meridian=(0, 5, 1), center=ORIGIN)
    assert uv.tolist() == [0, 0.5]


@pytest.mark.parametrize("onto", SURFACES[:3])
def test_one_point_and_none(onto):
    assert project([1, 2, 3], onto=onto).tolist() == [0.5 if onto == "plane" else 0, 0.5]
    assert project(np.empty((0, 3)), onto=onto).shape == (0, 2)
    assert two_stage(np.empty((0, 3)), onto=onto, along="centroid").missed.shape == (0,)


def test_spherical_uvs_read_what_a_latlong_environment_shows():
    image = np.random.default_rng(1).random((8, 16, 3), np.float32)
    uvs = project(POINTS, onto="sphere", center=ORIGIN)
    away_from_poles = np.abs(uvs[:, 1] - 0.5) < 0.43
    found, expected = nt.texture.sample(image, uvs), nt.texture.sample_latlong(image, POINTS)
    assert_allclose(found[away_from_poles], expected[away_from_poles], atol=1e-4)


# The model marches to the boundary of a solid by bisection, and so shares no formula with the core.
HALVES = {"plane": (2, 1.5, 1.25), "cylinder": (2, 2, 1.25), "sphere": (2, 2, 2)}
HALVES["box"] = HALVES["plane"]
#: For each side of the box: outward, right and up.
X, Y, Z = np.eye(3)
SIDES = np.array([[X, Y, Z], [-X, -Y, Z], [Y, -X, Z], [-Y, X, Z], [Z, X, Y], [-Z, X, -Y]])


def is_inside(onto, p):
    return {
        "plane": p[:, 2] < 1.25,
        "cylinder": np.hypot(p[:, 0], p[:, 1]) < 2,
        "sphere": np.linalg.norm(p, axis=1) < 2,
        "box": (np.abs(p) < HALVES["box"]).all(axis=1),
    }[onto]


def march(onto, directions):
    near, far = np.zeros((500, 1)), np.full((500, 1), 100.0)
    for _ in range(50):
        middle = (near + far) / 2
        inside = is_inside(onto, POINTS + middle * unit(directions))[:, None]
        near, far = np.where(inside, middle, near), np.where(inside, far, middle)
    return POINTS + far * unit(directions)


def nearest_side(p):
    return (p @ SIDES[:, 0].T - np.abs(SIDES[:, 0]) @ HALVES["box"]).argmax(axis=1)


@pytest.mark.parametrize(("onto", "along"), list(itertools.product(SURFACES, RAYS)))
def test_all_sixteen_against_ray_marching(onto, along):
    half, n = np.array(HALVES[onto]), unit(NORMALS.astype(float))
    own = {"plane": Z, "cylinder": POINTS * (1, 1, 0), "sphere": POINTS}
    directions = {
        "reflection": VIEW - 2 * (VIEW * n).sum(1, keepdims=True) * n,
        "normal": n,
        "centroid": POINTS - POINTS.mean(axis=0, dtype=float),
        "surface": own.get(onto, SIDES[nearest_side(POINTS), 0]),
    }[along]
    p = march(onto, directions.astype(float))
    missed = (np.abs(p) > half + 1e-9).any(axis=1)
    sides = nearest_side(p) if onto == "box" else np.full(500, 4)
    uvs = 0.5 + np.einsum("nak,nk->na", SIDES[sides, 1:], p / half) / 2
    if onto in ("cylinder", "sphere"):
        height = p[:, 2] / 2.5 if onto == "cylinder" else np.arcsin(p[:, 2] / 2) / np.pi
        uvs = np.stack([np.arctan2(p[:, 1], p[:, 0]) / (2 * np.pi) % 1, 0.5 + height], 1)

    place = {"axis": "z", "center": ORIGIN, "size": 2 * half}
    hits = two_stage(POINTS, onto=onto, along=along, normals=NORMALS, view=VIEW, **place)
    assert missed.any() == (onto in ("plane", "cylinder") and along != "surface")
    assert_array_equal(hits.missed, missed)
    assert_allclose(hits.uvs, np.where(missed[:, None], 0, uvs), atol=1e-6)
    assert_array_equal(hits.sides, sides * (onto == "box"))


@pytest.mark.parametrize("onto", ["sphere", "box"])
def test_a_closed_surface_that_touches_the_points_is_never_missed(onto):
    points = unit(POINTS) if onto == "sphere" else POINTS / np.abs(POINTS).max(1, keepdims=True)
    for normals in (points, NORMALS, np.cross(points, NORMALS)):
        for place in ({}, {"center": ORIGIN, "size": 2}):
            hits = two_stage(points, onto=onto, along="normal", normals=normals, **place)
            assert not hits.missed.any()


@pytest.mark.parametrize("onto", SURFACES)
def test_rays_that_lead_nowhere_miss(onto):
    place = {"onto": onto, "center": ORIGIN, "size": 2}
    points = [ORIGIN, (5, 5, 0), (5, 5, 5), (5, 0, 0)]
    normals = [ORIGIN, (1, 1, 0), (-1, 0, 0), (0, 1, 0)]
    hits = two_stage(points, along="normal", normals=normals, **place)
    assert hits.missed.all()
    assert not hits.uvs.any()
    assert two_stage((0.5, 0, 0), along="centroid", centroid=(0.5, 0, 0), **place).missed
    assert two_stage((5, 5, 5), along="surface", **place).missed == (onto != "sphere")


def test_same_bytes_everywhere(every_runtime):
    points, normals = np.tile(POINTS, (80, 1))[3:], np.tile(NORMALS, (80, 1))[3:]

    def run():
        options = {"normals": normals, "view": (1, 2, 3), "axis": (1, 2, 2)}
        pairs = zip(SURFACES, RAYS[::-1], strict=True)
        hits = [two_stage(points, onto=onto, along=along, **options) for onto, along in pairs]
        return b"".join(part.tobytes() for hit in hits for part in hit)

    assert len(set(every_runtime(run))) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"points": [0, np.nan, 0]}, r"points\[1\] is nan"),
        ({"points": [0, 0]}, "last axis"),
        ({"points": nt.Mesh(np.eye(3))}, "project_mesh"),
        ({"onto": "cone"}, "onto is 'cone'"),
        ({"along": "normal"}, "needs normals"),
        ({"along": "normal", "normals": NORMALS[:7]}, "broadcast"),
        ({"along": "reflection", "normals": NORMALS}, "needs view"),
        ({"axis": "w"}, "axis is 'w'"),
        ({"axis": ORIGIN}, "axis is zero"),
        ({"meridian": "-y"}, "parallel to axis"),
        ({"center": (0, 0)}, "three numbers"),
        ({"centroid": (0, 0, 1e300)}, r"centroid\[2\] is 1e\+300"),
        ({"size": 0}, "positive"),
        ({"size": (1, -1, 1)}, "positive"),
        ({"uv_origin": "top"}, "uv_origin"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(nt.InputError, match=message):
        two_stage(**({"points": POINTS, "onto": "box", "along": "centroid"} | change))
