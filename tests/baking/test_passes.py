"""Each map against a closed form."""

import dataclasses
import importlib
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.io.images.oiio import read_image
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.baking.models import PLANE, centres, changed, ramp, together, turned_over

NEAR = {"front": 0.01, "back": 0.01}
RADIUS, LIFT = 0.25, 0.3
BALL = changed(shapes.sphere(96, 48, radius=RADIUS), move=[0.5, 0.5, LIFT])
FLOOR = ramp(0, margin=1e-3)
#: At x = 1, facing the plane, and as good as endless.
WALL = nt.Mesh([[1, -300, 0], [1, -300, 300], [1, 300, 300], [1, 300, 0]], [[0, 1, 2, 3]])


def open_under_the_ball(size):
    """A sphere hides (r / d)^2 cos(a) of the cosine-weighted sky."""
    x, y = centres(size, size)
    return 1 - RADIUS**2 * LIFT / np.sqrt((x - 0.5) ** 2 + (y - 0.5) ** 2 + LIFT**2) ** 3


@pytest.mark.parametrize("samples", [1, 3])
def test_occlusion_of_a_sphere_over_a_plane(samples):
    ao = nt.bake(PLANE, [FLOOR, BALL], 64, maps=["ao"], samples=samples, **NEAR).maps["ao"]
    errors = ao - open_under_the_ball(64)
    assert np.abs(errors).mean() < 0.01
    assert abs(errors.mean()) < 0.001
    # Bands would be errors that neighbours share. Those of noise shrink eightfold in such blocks.
    assert errors.reshape(8, 8, 8, 8).mean(axis=(1, 3)).std() < errors.std() / 6


@pytest.mark.heavy
def test_occlusion_agrees_with_cycles(monkeypatch):
    blender = shutil.which("blender") or pytest.skip("needs Blender")
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    benchmark = importlib.import_module("bake")
    low, high = benchmark.torus(40, 16, 0), benchmark.torus(320, 160, 0.02)
    theirs = benchmark.in_cycles(blender, low, high, "AO", 256, 32)[1].mean(axis=0)[..., 0]
    result = nt.bake(low, high, 256, maps=["ao"], **benchmark.GIVEN)
    gaps = np.where(result.covered, result.maps["ao"] - theirs, 0)
    assert theirs[result.covered].std() > 0.1
    assert np.abs(gaps.reshape(64, 4, 64, 4).mean(axis=(1, 3))).mean() < 0.01  # less their noise


def test_only_what_is_within_the_distance_occludes():
    """Of a ceiling h away, a ray of length d reaches the share 1 - (h / d)^2."""
    high = [FLOOR, turned_over(ramp(0, lift=0.3, margin=50))]
    for reach, expected in (None, 0), (0.6, 0.25), (0.29, 1):
        result = nt.bake(PLANE, high, 16, maps=["ao"], ao_distance=reach, **NEAR)
        assert result.maps["ao"].mean() == pytest.approx(expected, abs=0.003)


def test_the_facets_of_a_smooth_mesh_do_not_shadow_it():
    ball = shapes.sphere(12, 8)
    assert nt.bake(ball, ball, 32, maps=["ao"]).maps["ao"].min() > 0.98


@pytest.mark.parametrize("space", ["tangent", "object"])
def test_bent_normals_beside_a_wall(space):
    """Half of the sky is open, and its cosine-weighted mean is 4 / (3 pi) to the side by 2/3 up."""
    low = dataclasses.replace(PLANE, tangents=[[0, 1, 0, 1]] * 6)
    maps = nt.bake(low, [FLOOR, WALL], 16, maps=["bent", "ao"], space=space, rays=1024, **NEAR).maps
    side, up = 4 / (3 * np.pi), 2 / 3
    assert_within_angle(maps["bent"], [-side, 0, up] if space == "object" else [0, side, up], 1.5)
    assert maps["ao"].mean() == pytest.approx(0.5, abs=0.003)


def test_thickness_is_the_mean_chord():
    """That is four volumes over the area: twice a slab's depth, and 4/3 of a sphere's radius."""
    slab = [ramp(0, margin=200), turned_over(ramp(0, lift=-0.1, margin=200))]
    thickness = nt.bake(PLANE, slab, 32, maps=["thickness"], rays=256, **NEAR).maps["thickness"]
    assert thickness.mean() == pytest.approx(0.2, rel=0.01)
    ball = shapes.sphere(96, 48, radius=3)
    result = nt.bake(shapes.sphere(12, 8, radius=3), ball, 32, maps=["thickness"])
    np.testing.assert_allclose(result.maps["thickness"], 4, rtol=0.015)


def around(profile, columns, rows, v_range):
    """A surface of revolution about z, from v to (radius, z)."""

    def surface(u, v):
        radius, z = profile(v)
        return radius * np.cos(u), radius * np.sin(u), z

    return nt.mapping.parametric_mesh(
        surface, columns, rows, u_range=(0, 2 * np.pi), v_range=v_range
    )


def torus(columns, rows):
    return around(lambda v: (1 + 0.4 * np.cos(v), 0.4 * np.sin(v)), columns, rows, (0, 2 * np.pi))


def test_curvature_of_a_sphere_and_of_a_bowl():
    low, high = shapes.sphere(8, 6, radius=2), shapes.sphere(48, 24, radius=2)
    np.testing.assert_allclose(
        nt.bake(low, high, 48, maps=["curvature"]).maps["curvature"], 0.5, rtol=0.002
    )
    low, high = (dataclasses.replace(turned_over(mesh), uvs=mesh.uvs) for mesh in (low, high))
    bowl = nt.bake(low, high, 48, maps=["curvature"], curvature_radius=0.3)
    np.testing.assert_allclose(bowl.maps["curvature"], -0.5, rtol=0.03)


@pytest.mark.parametrize("rows", [1, 30])
def test_curvature_of_a_cylinder_even_of_slivers(rows):
    low, high = (around(lambda v: (0.5, v), n, k, (0, 3)) for n, k in ((6, 1), (200, rows)))
    np.testing.assert_allclose(
        nt.bake(low, high, 48, maps=["curvature"]).maps["curvature"], 1, rtol=0.002
    )


def test_curvature_of_a_torus_shows_no_seam_and_no_low_edge():
    maps = nt.bake(torus(12, 6), torus(160, 64), 96, maps=["curvature", "position"]).maps
    ring = np.linalg.norm(maps["position"][..., :2], axis=-1)
    expected = (1 / 0.4 + (ring - 1) / 0.4 / ring) / 2
    np.testing.assert_allclose(maps["curvature"], expected, atol=0.04)


@pytest.mark.parametrize("radius", [0.05, 0.1])
def test_a_hard_edge_is_spread_over_the_radius(radius):
    """A right angle holds pi / 4 of curvature. The blur is about a Gaussian of half the radius."""
    cube = shapes.cube()
    result = nt.bake(
        cube, cube, (384, 256), maps=["curvature", "position"], curvature_radius=radius
    )
    x, y, z = np.moveaxis(result.maps["position"], -1, 0)
    strip = result.covered & (z > 0.9999) & (np.abs(y) < 0.5) & (x > 0)
    values = result.maps["curvature"]
    away = (1 - x[strip]) / (radius / 2)
    bell = np.exp(-(away**2) / 2)
    area = (1 + np.vectorize(math.erf)(away / 2**0.5) + bell) / 2  # of this face and of the next
    expected = np.pi / 4 * bell / (np.sqrt(2 * np.pi) * radius / 2) / area
    np.testing.assert_allclose(values[strip], expected, atol=0.08 * expected.max())
    assert not values[strip & (x < 1 - 2.5 * radius)].any()
    assert values[strip].max() == pytest.approx(dict(result.ranges)["curvature"][1][0], rel=0.25)


def test_position_object_and_height_of_a_ramp():
    result = nt.bake(PLANE, ramp(0.75), 8, maps=["position", "object", "height"], axes="x,-z,y")
    x, y = centres(8, 8)
    np.testing.assert_allclose(result.maps["position"], np.dstack([x, y, 0.75 * x]), atol=1e-5)
    np.testing.assert_allclose(result.maps["height"], 0.75 * x, atol=1e-5)
    assert_within_angle(result.maps["object"], [-0.6, -0.8, 0], 0.01)
    assert_within_angle(result.maps["normal"], [-0.6, 0, 0.8], 0.01)


@pytest.mark.parametrize("name", ["position", "height", "curvature", "thickness"])
def test_integers_hold_the_range_and_floats_the_values(tmp_path, name):
    low, high = (changed(shapes.sphere(n, n), move=[100, 0, 0]) for n in (8, 32))
    result = nt.bake(low, high, 16, maps=[name])
    values, (least, most) = np.atleast_3d(result.maps[name]), np.array(dict(result.ranges)[name])
    assert name != "position" or values[..., 0].min() > 98
    result.save(tmp_path / "a.png", bits=16, map=name)
    result.save(tmp_path / "a.exr", map=name)
    decoded = least + read_image(tmp_path / "a.png") / 65535 * (most - least)
    np.testing.assert_allclose(decoded, values, atol=(most - least).max() / 65535)
    assert np.array_equal(read_image(tmp_path / "a.exr"), values)


def test_each_mesh_has_an_id_and_a_miss_takes_its_neighbours():
    left, right = (changed(PLANE, scale=[0.25, 1, 1], move=[x, 0, 0]) for x in (0, 0.75))
    ids = nt.bake(PLANE, [left, right], 8, maps=["id"]).maps["id"]
    assert (ids[:, :4] == ids[0, 0]).all() and (ids[:, 4:] == ids[0, 7]).all()
    assert np.abs(ids[0, 0] - ids[0, 7]).max() > 0.1


def test_vertex_colours_are_averaged_in_linear_light(tmp_path):
    high = dataclasses.replace(PLANE, colors=PLANE.positions * [1, 1, 0])
    result = nt.bake(PLANE, high, 1, maps=["color"], samples=4)
    np.testing.assert_allclose(result.maps["color"], [[[0.5, 0.5, 0, 1]]], atol=1e-6)
    result.save(tmp_path / "a.png", map="color")
    assert read_image(tmp_path / "a.png").tolist() == [[[188, 188, 0]]]
    assert "is white" in nt.bake(PLANE, PLANE, 1, maps=["color"]).warnings[0]


def test_every_runtime_gives_the_same_bytes_in_every_map(every_runtime):
    names = "ao", "bent", "thickness", "curvature", "position", "id"

    def run():
        result = nt.bake(
            PLANE, [FLOOR, changed(shapes.sphere(radius=0.2), move=0.5)], 72, maps=names, rays=16
        )
        return b"".join(image.tobytes() for image in result.maps.values())

    assert len(set(every_runtime(run))) == 1


def test_the_error_is_that_of_the_filtered_map():
    """One texel holds the mean of a roof's two sides, each of which is 30 degrees from it."""
    slope = np.tan(np.radians(30))
    sides = [
        changed(ramp(k * slope), scale=0.5, move=[x, 0, z])
        for k, x, z in ((1, 0, 0), (-1, 0.5, slope / 2))
    ]
    roof = [changed(side, scale=[1, 2, 1]) for side in sides]
    flat = nt.bake(PLANE, roof, 1, samples=2).error
    assert (flat.mean, flat.p99) == pytest.approx((30, 30), abs=0.01)
    fine = nt.bake(PLANE, roof, 64).error
    assert fine.mean == pytest.approx(15 / 64, rel=0.5)  # a ramp of one texel across the ridge
    assert fine.worst_texel[0] in (31, 32)
    assert fine.worst_position[::2] == pytest.approx((0.5, slope / 2), abs=0.01)
    assert nt.bake(PLANE, ramp(0, lift=1), 4, front=0, back=0).error is None


@pytest.mark.parametrize("samples", [1, 2])
def test_a_chart_thinner_than_a_texel_has_its_own_values(samples):
    wide = changed(PLANE, uv_scale=[0.5, 1])
    thin = changed(PLANE, move=[2, 0, 0], uv_scale=[0.01, 0.5], uv_move=[0.565, 0.25])
    high = ramp(-1), changed(ramp(0, -1), move=[2, 0, 0])
    result = nt.bake(together(wide, thin), high, 16, samples=samples, maps=["position"])
    assert np.array_equal(np.argwhere(result.covered[:, 8:]), [[row, 1] for row in range(4, 12)])
    assert_within_angle(result.normals[4:12, 9], [0, 1, 1], 0.01)
    assert_within_angle(result.normals[:, :8], [1, 0, 1], 0.01)
    along = result.maps["position"][4:12, 9, 1]
    np.testing.assert_allclose(along, (np.arange(8)[::-1] + 0.5) / 8, atol=1 / 16)


def test_a_thin_chart_on_a_diagonal_has_every_texel_that_it_touches():
    uvs = PLANE.uvs[:, :1] * [0.83, 0.61] + PLANE.uvs[:, 1:] * [0, 0.004] + [0.062, 0.137]
    result = nt.bake(dataclasses.replace(PLANE, uvs=uvs), PLANE, 20)
    s, t = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(0, 1, 9999), [0, 1]))
    u, v = (20 * (s * [0.83, 0.61] + t * [0, 0.004] + [0.062, 0.137])).astype(int).T
    assert set(map(tuple, np.argwhere(result.covered))) == set(zip(19 - v, u, strict=True))


@pytest.mark.parametrize("normals", [None, "sound", "turned"])
def test_two_sided_rays_need_no_winding(normals):
    wave = shapes.wave(32, 32)
    wave = dataclasses.replace(
        wave, colors=wave.positions.clip(0, 1), normals=None if normals is None else wave.normals
    )
    turned = np.random.default_rng(0).random(wave.face_count) < 0.6
    faces = wave.indices.reshape(-1, 3)
    mixed = dataclasses.replace(wave, indices=np.where(turned[:, None], faces[:, ::-1], faces))
    if normals == "turned":
        own = mixed.per_corner("normals") * np.repeat(np.where(turned, -1, 1), 3)[:, None]
        mixed = dataclasses.replace(mixed, normals=own, normal_indices="corner")
    options = {"maps": ["curvature", "color", "ao"], "curvature_radius": 0.1}
    expected, result = (
        nt.bake(PLANE, wave, 32, **options),
        nt.bake(PLANE, mixed, 32, two_sided=True, **options),
    )
    assert result.warnings == ()
    assert angular_error(result.normals, expected.normals).max() < 0.01
    for name, tolerance in ("curvature", 0.01), ("color", 1e-5), ("ao", 0.04):
        np.testing.assert_allclose(result.maps[name], expected.maps[name], atol=tolerance)
    assert "--two-sided" in nt.bake(PLANE, mixed, 32).warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maps": ["occlusion"]}, "maps is 'occlusion'"),
        ({"maps": ()}, "must name some of"),
        ({"maps": ["material"]}, "a Mesh has none"),
        ({"high": []}, "high is empty"),
        ({"high": [PLANE, "a.obj"]}, r"high\[1\] is a str"),
        ({"rays": 0}, "rays is 0"),
        ({"ao_distance": -1}, "ao_distance is -1"),
        ({"maps": ["curvature"], "curvature_radius": 0}, "must be at least 0.000714"),
        ({"deskew_mask": [[255]]}, "from 0 to 1"),
        ({"deskew_mask": [1]}, r"must be \(height, width\)"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.bake(**{"low": PLANE, "high": PLANE, "size": 4} | options)


def test_collapsed_poles_and_a_fin_mislead_neither_two_sided_nor_deskew():
    def ball(columns, rows):
        mesh = around(lambda v: (np.cos(v), np.sin(v)), columns, rows, (-np.pi / 2, np.pi / 2))
        return nt.Mesh(mesh.positions.round(6), mesh.indices, uvs=mesh.uvs)

    low, high = ball(16, 8), ball(64, 32)
    plain = nt.bake(low, high, 32)
    fin = nt.Mesh([*high.per_corner("positions")[6000:6002], [0, 0, 0]])
    either = nt.bake(low, [fin, high], 32, two_sided=True)
    assert np.percentile(angular_error(either.normals, plain.normals), 99) < 0.1
    assert not nt.bake(low, high, 32, deskew=True).missed.any()


@settings(max_examples=20)
@given(nt.testing.meshes(), nt.testing.meshes(), st.booleans())
def test_any_meshes_give_finite_maps(low, high, is_on):
    if low.face_count and high.face_count:
        names = "ao", "bent", "thickness", "curvature", "position", "object", "id", "color"
        options = {"two_sided": is_on, "deskew": is_on, "rays": 4}
        result = nt.bake(low, [high, low], (9, 5), maps=names, samples=2, **options)
        assert all(np.isfinite(image).all() for image in result.maps.values())
