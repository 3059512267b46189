"""What follows from the geometry, whatever the arithmetic."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from tests import shapes
from tests.geometry.tangents.reference import tangle

MESHES = {
    "shell": shapes.shell(),
    "torus of quads": shapes.torus(quads=True),
    "smooth cube": shapes.cube(smooth=True),
}
each_mesh = pytest.mark.parametrize("mesh", MESHES.values(), ids=MESHES)
each_method = pytest.mark.parametrize("method", ["mikktspace", "average", "area"])
each_seed = pytest.mark.parametrize("seed", range(3))


def faces_of(mesh):
    return mesh.indices.reshape(mesh.face_count, -1)


def disc(count, uv_turns=1):
    """A flat fan around vertex 0, whose UVs wind `uv_turns` times."""
    angles = np.arange(count) * (2 * np.pi / count)
    rim = [np.stack([np.cos(k * angles), np.sin(k * angles)], 1) for k in (1, uv_turns)]
    spokes = np.arange(count)
    return nt.Mesh(
        np.pad(rim[0], [(1, 0), (0, 1)]),
        np.stack([0 * spokes, 1 + spokes, 1 + (spokes + 1) % count], 1),
        uvs=np.pad(rim[1], [(1, 0), (0, 0)]),
    )


@each_seed
@each_method
@pytest.mark.parametrize("mesh", [shapes.shell(), shapes.cube(smooth=True)], ids=["shell", "cube"])
def test_tangents_turn_with_the_mesh(mesh, method, seed):
    random = np.random.default_rng(seed)
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    turn *= np.linalg.det(turn)
    moved = dataclasses.replace(
        mesh, positions=mesh.positions @ turn + random.normal(size=3), normals=mesh.normals @ turn
    )
    before, after = nt.tangents(mesh, method=method), nt.tangents(moved, method=method)
    assert_allclose(after[:, :3], before[:, :3] @ turn, atol=2e-5)
    assert_array_equal(after[:, 3], before[:, 3])


@each_method
@each_mesh
def test_a_mirrored_mesh_has_mirrored_tangents_of_the_other_sign(mesh, method):
    backwards = np.roll(np.arange(mesh.corner_count).reshape(mesh.face_count, -1)[:, ::-1], 1, 1)
    mirrored = nt.tangents(
        mesh.positions * [-1, 1, 1],
        mesh.uvs,
        mesh.indices[backwards],
        normals=mesh.normals * [-1, 1, 1],
        method=method,
    )
    expected = nt.tangents(mesh, method=method)[backwards.reshape(-1)] * [-1, 1, 1, -1]
    assert_allclose(mirrored, expected, atol=1e-6)


@each_method
@each_mesh
def test_mirrored_uvs_reverse_tangent_and_sign(mesh, method):
    mirrored = dataclasses.replace(mesh, uvs=mesh.uvs * [-1, 1])
    assert_array_equal(nt.tangents(mirrored, method=method), -nt.tangents(mesh, method=method))


@each_seed
@each_method
@each_mesh
def test_face_order_only_changes_rounding(mesh, method, seed):
    order = np.random.default_rng(seed).permutation(mesh.face_count)
    shuffled = dataclasses.replace(mesh, indices=faces_of(mesh)[order])
    expected = nt.tangents(mesh, method=method).reshape(mesh.face_count, -1)[order]
    assert_allclose(nt.tangents(shuffled, method=method), expected.reshape(-1, 4), atol=1e-6)


def test_no_way_of_indexing_changes_a_bit():
    for seed in range(60):
        mesh = tangle(seed, sizes=[3, 4, 7])
        positions, uvs, normals = map(mesh.per_corner, ("positions", "uvs", "normals"))
        order = np.random.default_rng(seed).permutation(mesh.vertex_count)
        renumbered = np.argsort(order)[mesh.indices]
        ways = [
            {"positions": positions, "uvs": uvs, "normals": normals, "indices": None},
            {"positions": mesh.positions[order], "indices": renumbered}
            | {"uvs": mesh.uvs[order], "normals": mesh.normals[order]},
            {"uvs": uvs, "uv_indices": "corner", "normals": normals, "normal_indices": "corner"},
            {"uvs": mesh.uvs[order], "uv_indices": renumbered},
            {"normals": mesh.normals[order], "normal_indices": renumbered},
        ]
        for way in ways:
            assert_array_equal(nt.tangents(dataclasses.replace(mesh, **way)), nt.tangents(mesh))


@each_method
def test_a_torus_has_the_tangents_of_its_formula(method):
    mesh = shapes.torus(96, 48)
    u = 2 * np.pi * mesh.per_corner("uvs")[:, 0]
    expected = np.stack([-np.sin(u), 0 * u, -np.cos(u), 1 + 0 * u], 1)
    assert_allclose(nt.tangents(mesh, method=method), expected, atol=np.pi / 96)


def test_computed_normals_do_not_break_at_uv_seams():
    cube = shapes.cube(smooth=True)
    assert_allclose(
        nt.tangents(cube.positions, cube.uvs, cube.indices), nt.tangents(cube), atol=1e-6
    )


def test_each_side_of_a_mirror_seam_keeps_its_sign():
    positions = [[x, y, 0] for y in (0, 1) for x in (0, 1, 2)]
    uvs = [[u, v] for v in (0, 1) for u in (0, 1, 0)]
    mesh = nt.Mesh(positions, [[0, 1, 4, 3], [1, 2, 5, 4]], uvs=uvs)
    assert_array_equal(nt.tangents(mesh), [[1, 0, 0, 1]] * 4 + [[-1, 0, 0, -1]] * 4)
    assert mesh.with_tangents().vertex_count == 8


@each_method
@pytest.mark.parametrize(
    "outline",
    [[(0, 0), (2, 0), (3, 2), (1, 3), (-1, 2)], [(0, 0), (3, 0), (3, 3), (2, 1), (1, 3), (0, 3)]],
    ids=["pentagon", "concave"],
)
def test_every_corner_of_a_polygon_gets_its_tangent(outline, method):
    uvs = np.array(outline)[:, ::-1]  # u runs along +y, mirrored
    found = nt.tangents(np.pad(outline, [(0, 0), (0, 1)]), uvs, [range(len(uvs))], method=method)
    assert_allclose(found, [[0, 1, 0, -1]] * len(uvs), atol=1e-6)


def test_the_average_is_the_plain_mean_of_the_faces():
    positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0]]
    uvs = [[0, 0], [1, 0], [0, 1], [-0.5, 0.5]]  # dP/du is (1, 0, 0), then (2, 1, 0)
    found = nt.tangents(positions, uvs, [[0, 1, 2], [0, 2, 3]], method="average")
    assert_allclose(found[0], [3 / 10**0.5, 1 / 10**0.5, 0, 1], atol=1e-7)


def test_a_fan_of_200_000_triangles():
    assert_allclose(nt.tangents(disc(200_000)) - [1, 0, 0, 1], 0, atol=1e-6)


@pytest.mark.parametrize(("count", "parted"), [(4096, True), (4097, False)])
def test_only_fans_up_to_4096_are_parted(count, parted):
    frames = nt.tangent_frames(disc(count, uv_turns=2), split_angle=10, repair=False)
    assert (len(np.unique(frames.tangents[::3], axis=0)) > 1) == parted
