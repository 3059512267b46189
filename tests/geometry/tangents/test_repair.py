"""With repair every frame is one that a shader can use, and nothing else has changed."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from tests import shapes
from tests.geometry.tangents.reference import CASES, each, tangle

TRIANGLE, CORNER_UVS = np.eye(3, k=-1), np.eye(3, 2, k=-1)


def usable(tangents, normals):
    with np.errstate(all="ignore"):
        t, n = tangents[:, :3].astype(float), normals.astype(float)
        lean = abs((t * n).sum(1)) / np.linalg.norm(n, axis=1)
        return (abs(np.linalg.norm(t, axis=1) - 1) < 1e-5) & (lean <= 0.01)


def has_unit_normals(mesh):
    return (abs(np.linalg.norm(mesh.normals, axis=1) - 1) <= 0.01).all()


@each([case for case in CASES if has_unit_normals(case.mesh)])
def test_exactly_the_unusable_tangents_are_replaced(case):
    normals, exact = case.mesh.per_corner("normals"), case.frames[0]
    found, kept = nt.tangent_frames(case.mesh, split_angle=case.degrees), usable(exact, normals)
    assert_array_equal(found.repaired, ~kept)
    assert_array_equal(found.tangents[kept], exact[kept])
    assert_array_equal(found.tangents[:, 3], exact[:, 3])
    assert usable(found.tangents, normals).all()


@pytest.mark.parametrize("method", ["mikktspace", "average", "area"])
def test_tangles_come_out_usable(method):
    for seed in range(300):
        mesh = tangle(seed, sizes=[3, 4, 5, 9])
        found, normals = nt.tangents(mesh, method=method), mesh.per_corner("normals")
        assert usable(found, normals)[normals.any(axis=1)].all(), seed
        assert_allclose(np.linalg.norm(found[:, :3], axis=1), 1, atol=1e-5)
        assert_array_equal(abs(found[:, 3]), 1)


def test_whole_frames_are_finite_and_hold_the_same_tangents():
    for seed in range(300):
        mesh = tangle(seed, sizes=[3, 4, 5])
        frames = nt.tangent_frames(mesh)
        assert all(np.isfinite(values).all() for values in frames)
        assert_array_equal(frames.tangents, nt.tangents(mesh))


def test_repair_is_the_same_on_every_runtime(every_runtime):
    mesh = tangle(3, sizes=[3, 4, 6], faces=40_000, vertices=9_000)
    results = every_runtime(lambda: nt.tangents(mesh).tobytes())
    assert len(set(results)) == 1


def test_long_normals_are_normalised_first():
    mesh = shapes.wave()
    long = dataclasses.replace(mesh, normals=3 * mesh.normals)
    assert_allclose(nt.tangents(long), nt.tangents(mesh), atol=1e-6)


def test_normals_within_a_percent_are_used_as_they_are():
    mesh = dataclasses.replace(shapes.wave(), normals=1.009 * shapes.wave().normals)
    assert_array_equal(nt.tangents(mesh), nt.tangents(mesh, repair=False))


@pytest.mark.parametrize("excess", [0, 1e-5, 1e-4, 1e-3, 9e-3, -9e-3])
def test_tangents_that_lean_toward_a_nearly_unit_normal_are_replaced(excess):
    """The nearer the normal lies to dP/du, the more a wrong length tilts what is left of it."""
    replaced = 0
    for angle in np.geomspace(1e-4, 1.5, 60):
        normals = np.tile(np.float32([np.cos(angle), 0, np.sin(angle)]) * (1 + excess), (3, 1))
        exact = nt.tangents(TRIANGLE, CORNER_UVS, normals=normals, repair=False)
        found, kept = nt.tangents(TRIANGLE, CORNER_UVS, normals=normals), usable(exact, normals)
        assert usable(found, normals).all(), angle
        assert_array_equal(found[kept], exact[kept])
        replaced += not kept.all()
    assert replaced or not excess


def test_a_zero_normal_counts_as_its_face():
    found = nt.tangents([[0, 0, 0], [0, 0, 1], [0, 1, 0]], CORNER_UVS, normals=np.zeros((3, 3)))
    assert_array_equal(found, [[0, 0, 1, 1]] * 3)


def test_collinear_positions_count_as_repaired():
    line, normals = [[0, 0, 0], [1, 0, 0], [2, 0, 0]], np.tile([0, 0.6, 0.8], (3, 1))
    frames = nt.tangent_frames(line, CORNER_UVS, normals=normals)
    assert usable(frames.tangents, normals).all()
    assert frames.repaired.tolist() == [True, False, True]  # the middle corner spans 180 degrees


def test_constant_uvs_do_not_give_a_tangent_along_the_normal():
    normals = np.tile([1, 0, 0], (3, 1))
    frames = nt.tangent_frames(TRIANGLE[:, ::-1], np.zeros((3, 2)), normals=normals)
    assert usable(frames.tangents, normals).all()
    assert frames.repaired.all()
    assert_allclose(frames.bitangents, -np.cross(normals, frames.tangents[:, :3]))


def test_a_triangle_with_one_uv_twice_takes_its_neighbours_frame():
    positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
    uvs = [[0, 0], [0, -1], [1, 0], [1, 0]]  # u runs along +y
    frames = nt.tangent_frames(positions, uvs, [[0, 1, 2], [2, 1, 3]])
    assert_array_equal(frames.tangents[:5], [[0, 1, 0, 1]] * 5)
    assert np.isfinite(frames.tangents).all()


def test_every_face_collapsed():
    normals = np.tile([1, 0, 0], (3, 1))
    found = nt.tangents(np.ones((3, 3)), CORNER_UVS, [0, 1, 2, 0, 0, 0], normals=normals)
    assert usable(found, normals[[0] * 6]).all()


@pytest.mark.parametrize("method", ["mikktspace", "average", "area"])
@pytest.mark.parametrize("mesh", [([], []), (TRIANGLE, CORNER_UVS, [])], ids=["empty", "faceless"])
def test_no_faces(mesh, method):
    found = nt.tangents(*mesh, method=method)
    assert (found.shape, found.dtype) == ((0, 4), np.float32)
