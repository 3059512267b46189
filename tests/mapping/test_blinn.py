import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan import _core
from nexttan.mapping import bump, bump_mesh, height_slopes
from tests import shapes
from tests.mapping.vectors import distinct
from tests.normal_models import unit

U, V = np.random.default_rng(0).uniform(0.1, 0.9, (2, 400))


def colatitude_sphere(u, v):
    """cross(Pu, Pv) points inward, and is not of unit length."""
    return 2 * shapes.sphere_point(2 * np.pi * u, np.pi * (0.5 - v))


def skewed_saddle(u, v):
    return np.stack([3 * u + v, v / 2, u * v], -1)


def hills(u, v):
    return np.sin(4 * np.pi * u) * np.sin(2 * np.pi * v) ** 2 + np.cos(2 * np.pi * v)


def derivatives(function, u, v, step=1e-5):
    return [
        (function(u + du, v + dv) - function(u - du, v - dv)) / (2 * step)
        for du, dv in ((step, 0), (0, step))
    ]


def image_of(function, width, height):
    return function(
        (np.arange(width) + 0.5) / width, 1 - (np.arange(height)[:, None] + 0.5) / height
    )


@pytest.mark.parametrize("surface", [colatitude_sphere, skewed_saddle])
@pytest.mark.parametrize("side", [1, -1])
def test_converges_to_the_displaced_surface(surface, side):
    def normal(function, u, v):
        return side * unit(np.cross(*derivatives(function, u, v)))

    def error(depth):
        def raised(u, v):
            return surface(u, v) + depth * hills(u, v)[:, None] * normal(surface, u, v)

        slopes = depth * np.stack(derivatives(hills, U, V), -1)
        found = bump(normal(surface, U, V), *derivatives(surface, U, V), slopes)
        truth = normal(raised, U, V)
        return np.abs(found - truth).max(), np.abs(normal(surface, U, V) - truth).max()

    (coarse, _), (fine, untilted) = error(0.008), error(0.002)
    assert coarse / fine == pytest.approx(16, rel=0.1)  # what is dropped is of second order
    assert fine < untilted / 50


def test_poles_keep_their_normal():
    u, v = np.linspace(0, 1, 9), np.array([[0.0], [1.0]])
    u, v = np.broadcast_arrays(u, v)
    normals = colatitude_sphere(u, v) / 2
    assert_allclose(
        bump(normals, *derivatives(colatitude_sphere, u, v), (3, 5)), normals, atol=1e-7
    )
    assert bump((0, 0, 2), (0, 0, 0), (0, 0, 0), (1, 1)).tolist() == [0, 0, 1]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("uv_origin", ["bottom-left", "top-left"])
def test_on_a_plane_it_is_from_height(scale, uv_origin):
    heights = np.random.default_rng(1).random((5, 8))
    slopes = height_slopes(heights, depth=min(scale, 1e16), uv_origin=uv_origin)
    dp_dv = (0, 3 * scale * (1 if uv_origin == "bottom-left" else -1), 0)
    found = bump((0, 0, 1), (2 * scale, 0, 0), dp_dv, slopes * (scale / min(scale, 1e16)))
    assert_allclose(found, nt.from_height(heights, extent=(2, 3)), atol=3e-7)


def test_same_bytes_everywhere(every_runtime):
    a, b, c, d = np.random.default_rng(2).normal(size=(4, 40_001, 3))
    assert len(set(every_runtime(lambda: bump(a, b, c, d[:, :2]).tobytes()))) == 1


@pytest.mark.parametrize("quads", [False, True])
def test_a_mesh_approaches_the_displaced_sphere(quads):
    def raised(u, v):
        return (
            shapes.sphere_point(np.pi * (2 * u - 1), np.pi * (v - 0.5))
            * (2 + 0.01 * hills(u, v))[:, None]
        )

    sphere = shapes.sphere(96, 48, radius=2, quads=quads)
    mesh = bump_mesh(sphere, image_of(hills, 256, 256), depth=0.01)
    truth = nt.mapping.parametric_mesh(raised, 96, 48).normals
    assert np.abs(sphere.normals - truth).max() > 0.014
    assert np.abs(mesh.normals - truth).max() < 0.001
    points = mesh.per_corner("positions")
    assert distinct(points, mesh.per_corner("normals")) == distinct(points)
    assert_array_equal(mesh.positions, sphere.positions)


def test_uv_origin_and_layout_change_nothing():
    wave, heights = shapes.wave(8, 8), image_of(hills, 32, 32)
    expected = bump_mesh(wave, heights, depth=0.1).per_corner("normals")
    corners = dataclasses.replace(
        wave,
        uvs=wave.per_corner("uvs") * (1, -1) + (0, 1),
        uv_indices="corner",
        uv_origin="top-left",
        normals=wave.per_corner("normals"),
        normal_indices="corner",
    )
    assert_allclose(
        bump_mesh(corners, heights, depth=0.1).per_corner("normals"), expected, atol=1e-5
    )


def test_mirrored_uvs_make_a_ridge():
    strip = shapes.plane(2, 1, quads=True)
    mirrored = dataclasses.replace(strip, uvs=np.abs(strip.uvs * (2, 1) - (1, 0)))
    mesh = bump_mesh(mirrored, [[0.75, 0.25]], depth=0.375, wrap="edge")
    assert_allclose(mesh.normals[:3], [(-0.6, 0, 0.8), (0, 0, 1), (0.6, 0, 0.8)], atol=1e-7)


def test_faces_without_uv_area_and_hard_edges_are_left_alone():
    cube = shapes.cube()
    assert_array_equal(bump_mesh(cube, [[1.0]]).normals, cube.normals)
    collapsed = dataclasses.replace(cube, uvs=0 * cube.uvs)
    assert_array_equal(bump_mesh(collapsed, image_of(hills, 8, 8)).normals, cube.normals)


@pytest.mark.parametrize("missing", ["uvs", "normals"])
def test_names_what_the_mesh_lacks(missing):
    with pytest.raises(nt.InputError, match=f"no {missing}"):
        bump_mesh(dataclasses.replace(shapes.plane(), **{missing: None}), [[0]])


def test_running_out_of_memory_is_an_error():
    _core.fail_allocation(1)
    with pytest.raises(MemoryError):
        bump_mesh(shapes.plane(), [[0]])
