import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.mapping import deform, parametric_mesh
from tests import shapes
from tests.mapping.vectors import distinct
from tests.normal_models import unit


def face_normals(mesh):
    a, b, c = mesh.per_corner("positions").reshape(-1, 3, 3).swapaxes(0, 1)
    return np.cross(b - a, c - a)


@pytest.mark.parametrize(
    "function",
    [
        lambda u, v: (u, v, 2),
        lambda u, v: [u, v, 2 + 0 * u],
        lambda u, v: np.array([u, v, 2 + 0 * u]),
        lambda u, v: np.stack([u, v, 2 + 0 * u], axis=-1).astype(np.float32),
    ],
)
def test_grid_layout(function):
    mesh = parametric_mesh(function, 2, 2, u_range=(2, 4), v_range=(-1, 1), quads=True)
    assert mesh.positions.tolist() == [[x, y, 2] for y in (-1, 0, 1) for x in (2, 3, 4)]
    assert mesh.uvs.tolist() == [[u, v] for v in (0, 0.5, 1) for u in (0, 0.5, 1)]
    assert mesh.normals.tolist() == [[0, 0, 1]] * 9
    assert mesh.indices[:8].tolist() == [0, 1, 4, 3, 1, 2, 5, 4]


def test_normals_are_the_surfaces_own_even_on_open_borders():
    mesh = shapes.wave(5, 4)
    u, v = 2 * np.pi * mesh.uvs.T.astype(float)
    slopes = 0.2 * np.pi * np.array([np.cos(u) * np.cos(v), -np.sin(u) * np.sin(v)])
    assert_allclose(mesh.normals, unit(np.stack([*-slopes, u * 0 + 1], -1)), atol=2e-6)


@pytest.mark.parametrize("radius", [1e-20, 1, 1e20])
def test_sphere_closes_exactly(radius):
    mesh = shapes.sphere(7, 5, radius=radius)
    assert_allclose(mesh.normals, mesh.positions / radius, atol=1e-6)
    assert distinct(mesh.positions, mesh.normals) == 7 * 4 + 2
    assert mesh.face_count == 2 * 7 * 4


def test_torus_closes_both_ways():
    mesh = shapes.torus(7, 5)
    assert distinct(mesh.positions, mesh.normals) == 7 * 5


@pytest.mark.parametrize("name", ["plane", "wave", "sphere", "torus", "shell", "cube"])
def test_faces_have_area_and_wind_with_the_normals_and_uvs(name):
    mesh = getattr(shapes, name)()
    normals = mesh.per_corner("normals").reshape(-1, 3, 3)
    assert np.einsum("fck,fk->fc", normals, unit(face_normals(mesh))).min() > 0.9
    a, b, c = mesh.per_corner("uvs").reshape(-1, 3, 2).transpose(1, 2, 0)
    assert ((b - a)[0] * (c - a)[1] > (b - a)[1] * (c - a)[0]).all()
    if name not in ("plane", "wave"):
        assert (face_normals(mesh) * mesh.per_corner("positions")[::3]).sum() > 0  # outward


def test_a_cone_keeps_its_tip():
    mesh = parametric_mesh(
        lambda u, v: ((1 - v) * np.cos(u), (1 - v) * np.sin(u), v), 8, 2, u_range=shapes.TURN
    )
    angle = 2 * np.pi * mesh.uvs[:, 0]
    expected = unit(np.stack([np.cos(angle), np.sin(angle), angle * 0 + 1], -1))
    assert_allclose(mesh.normals, expected, atol=1e-6)


def test_a_moebius_strip_closes_without_cancelling_its_normals():
    def strip(u, v):
        ring = 2 + v * np.cos(u / 2)
        return ring * np.cos(u), ring * np.sin(u), v * np.sin(u / 2)

    mesh = parametric_mesh(strip, 12, 2, u_range=shapes.TURN, v_range=(-1, 1))
    positions, normals = mesh.positions.reshape(3, 13, 3), mesh.normals.reshape(3, 13, 3)
    assert_array_equal(positions[:, 0], positions[::-1, -1])
    assert_allclose(normals[:, 0], -normals[::-1, -1], atol=1e-5)


@pytest.mark.parametrize(
    "function",
    [
        lambda u, v: (0, 0, 0),
        lambda u, v: (u, 0, 0),
        lambda u, v: ((v - 0.5) * np.cos(u), (v - 0.5) * np.sin(u), v),
        lambda u, v: (u, v, np.sqrt(u) + np.sqrt(1 - v)),  # undefined outside the ranges
    ],
)
def test_normals_are_always_unit(function):
    assert_allclose(np.linalg.norm(parametric_mesh(function, 4, 4).normals, axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": 0}, "columns is 0"),
        ({"rows": 2.5}, "whole number"),
        ({"columns": 10**5, "rows": 10**5}, "past the limit"),
        ({"u_range": (1, 1)}, "two different numbers"),
        ({"v_range": (0, np.inf)}, r"v_range\[1\] is inf"),
        ({"function": 3}, "callable"),
        ({"function": lambda u, v: None}, "is None"),
        ({"function": lambda u, v: (u, v)}, r"shape \(2, 9\)"),
        ({"function": lambda u, v: (u, v, u[:2])}, "z in function's result"),
        ({"function": lambda u, v: (u, v, np.where(u > 0.7, np.nan, 0))}, r"function\(1.0, 0.0\)"),
    ],
)
def test_refusals(change, message):
    arguments = {"function": lambda u, v: (u, v, 0), "columns": 2, "rows": 2} | change
    with pytest.raises(nt.InputError, match=message):
        parametric_mesh(**arguments)


def test_deforming_a_sphere_gives_an_ellipsoids_normals():
    sphere, radii = shapes.sphere(9, 6), np.array([3, 1, 0.5])
    mesh = deform(sphere, lambda points: points * radii)
    assert_allclose(mesh.normals, unit(sphere.positions / radii), atol=1e-5)
    assert_array_equal(mesh.uvs, sphere.uvs)
    assert distinct(mesh.positions, mesh.normals) == 9 * 5 + 2


def test_deforming_splits_a_normal_that_many_corners_shared():
    flat = shapes.plane(4, 4)
    flat = dataclasses.replace(flat, normals=[[0, 0, 1]], normal_indices=0 * flat.indices)
    rolled = deform(flat, lambda p: (np.sin(p[:, 0]), p[:, 1], np.cos(p[:, 0])))
    assert_allclose(
        rolled.per_corner("normals"), rolled.per_corner("positions") * (1, 0, 1), atol=1e-6
    )
