"""A plan gives what `nt.tangents` gives, in the numbering of a mesh that never changes."""

import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.testing import assert_valid_frames
from tests import shapes
from tests.geometry.tangents.reference import CASES, each, rough_sheet, tangle


def twisted(vectors, angles):
    """Each row turned about z by its own angle."""
    x, y, z = vectors.T
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=1).astype(np.float32)


def posed(mesh, amount=0.4):
    angles = amount * mesh.positions[:, 0]
    normals = None if mesh.normals is None else twisted(mesh.normals, angles)
    return dataclasses.replace(mesh, positions=twisted(mesh.positions, angles), normals=normals)


def mirrored_sheet(columns, rows, quads=False):
    """Its UVs fold along the middle, and are sheared so that no quad's diagonals tie."""
    sheet = shapes.wave(columns, rows, quads=quads)
    u, v = sheet.uvs.T
    return dataclasses.replace(sheet, uvs=np.stack([abs(u - 0.5), v + 0.3 * u], axis=1))


def assert_follows(plan, rest, pose, **options):
    """Bit for bit, at every corner of the plan's triangles."""
    corners = nt.triangulate(rest).corners.ravel()
    found = plan.tangents(pose.positions, pose.normals)
    assert_array_equal(found[plan.mesh.indices], nt.tangents(pose, **options)[corners])


@each(CASES)
def test_the_rest_pose_of_each_reference_mesh(case):
    assert_follows(nt.TangentPlan(case.mesh), case.mesh, case.mesh)


@pytest.mark.parametrize("sizes", [[3], [4], [3, 4, 6]], ids=str)
def test_tangles_at_rest_and_doubled(sizes):
    """Doubling rounds nothing, so it changes no weld, cut or fan."""
    for seed in range(1, 200):
        mesh = tangle(seed, sizes=sizes, vertices=[None, 40][seed % 2])
        if seed % 3 == 0:
            mesh = dataclasses.replace(mesh, normals=None)
        plan = nt.TangentPlan(mesh)
        assert_follows(plan, mesh, mesh)
        if seed % 7:
            assert_follows(plan, mesh, dataclasses.replace(mesh, positions=2 * mesh.positions))


@pytest.mark.parametrize("method", ["mikktspace", "area"])
@pytest.mark.parametrize("quads", [False, True])
@pytest.mark.parametrize("has_normals", [False, True])
def test_a_twisted_pose(method, quads, has_normals):
    rest = mirrored_sheet(12, 9, quads)
    rest = rest if has_normals else dataclasses.replace(rest, normals=None)
    plan = nt.TangentPlan(rest, method=method)
    assert plan.mesh.vertex_count > rest.vertex_count
    assert_follows(plan, rest, posed(rest), method=method)


def test_runs_of_quads():
    rest = rough_sheet(1, breaks={0: 3, 140: 3, 290: 5})
    assert_follows(
        nt.TangentPlan(rest), rest, dataclasses.replace(rest, positions=2 * rest.positions)
    )


def test_fans_that_several_workers_share(every_runtime):
    sheet = mirrored_sheet(170, 160)
    faces = np.random.default_rng(0).permutation(sheet.indices.reshape(-1, 3))
    for rest in sheet, dataclasses.replace(sheet, indices=faces):
        plan, pose = nt.TangentPlan(rest), posed(rest)
        expected = nt.tangents(pose)
        for found in every_runtime(lambda: plan.tangents(pose.positions, pose.normals)):  # noqa: B023
            assert np.array_equal(found[plan.mesh.indices], expected)


@pytest.mark.parametrize("quads", ["mikktspace", "fixed", "shortest"])
def test_the_mesh_is_the_one_for_a_gpu(quads):
    rest = mirrored_sheet(6, 5, quads=True)
    plan, cut = nt.TangentPlan(rest, quads=quads), nt.triangulate(rest, quads=quads)
    assert_array_equal(plan.source[plan.mesh.indices], cut.indices.ravel())
    assert_array_equal(plan.mesh.positions, rest.positions[plan.source])
    assert_array_equal(plan.mesh.tangents, nt.tangents(rest)[cut.corners.ravel()])
    assert_array_equal(plan.tangents(rest.positions, rest.normals), plan.mesh.vertex_tangents())
    np.testing.assert_equal(vars(plan.mesh), vars(rest.with_tangents(quads=quads)))


def test_recomputed_normals_are_the_smooth_ones():
    rest = dataclasses.replace(shapes.sphere(8, 6), normals=None)
    plan, pose = nt.TangentPlan(rest), posed(rest)
    _, normals = plan.tangents(pose.positions, return_normals=True)
    used = np.unique(plan.mesh.indices)
    assert_array_equal(normals[used], nt.normals(pose)[plan.source[used]])


def test_recomputed_normals_keep_hard_edges():
    def roof(drop):
        return np.float32([[0, 0, 0], [0, 1, 0], [-1, 0, -drop], [1, 0, -drop]])

    faces = [[0, 1, 2], [1, 0, 3]]
    hard = nt.normals(roof(1), faces, per="corner", crease_angle=30)
    plan = nt.TangentPlan(
        nt.Mesh(roof(1), faces, uvs=roof(1)[:, :2], normals=hard, normal_indices="corner")
    )
    tangents, normals = plan.tangents(roof(0.75), return_normals=True)
    left, right = plan.mesh.indices[[0, 4]]
    assert_allclose(normals[[left, right]], [[-0.6, 0, 0.8], [0.6, 0, 0.8]], atol=1e-6)
    assert_allclose(tangents[[left, right]], [[0.8, 0, 0.6, 1], [0.8, 0, -0.6, 1]], atol=1e-6)


def test_a_stack_is_its_poses_one_by_one():
    rest = mirrored_sheet(4, 3)
    plan, poses = nt.TangentPlan(rest), [posed(rest, amount) for amount in (0.1, 0.5, 0.9)]
    out = np.empty((3, plan.mesh.vertex_count, 4), np.float32)
    assert plan.tangents([p.positions for p in poses], [p.normals for p in poses], out) is out
    assert_array_equal(out, [plan.tangents(p.positions, p.normals) for p in poses])


@pytest.mark.parametrize("scale", [0, 1e-25, 1e30])
def test_any_pose_gives_usable_frames(scale):
    rest = tangle(3, sizes=[3, 4, 5], faces=30, vertices=60)
    plan = nt.TangentPlan(rest)
    for normals in None, 0 * rest.normals:
        tangents, used = plan.tangents(scale * rest.positions, normals, return_normals=True)
        assert_valid_frames(used, tangents)


def test_vertices_without_faces():
    plan = nt.TangentPlan(nt.Mesh(np.eye(3), np.empty((0, 3), int), uvs=np.eye(3, 2)))
    tangents, normals = plan.tangents(np.eye(3), return_normals=True)
    assert_array_equal(tangents, [[1, 0, 0, 1]] * 3)
    assert_array_equal(normals, [[0, 0, 1]] * 3)


def test_a_plan_outlives_changes_to_any_mesh_and_a_pickle():
    rest = mirrored_sheet(4, 3, quads=True)
    plan, positions = nt.TangentPlan(rest, method="area", quads="fixed"), posed(rest).positions
    expected, indices = plan.tangents(positions), plan.mesh.indices.copy()
    for mesh in rest, plan.mesh:
        mesh.indices[:], mesh.uvs[:] = 2**31, 0
    copy = pickle.loads(pickle.dumps(plan))
    assert_array_equal(copy.mesh.indices, indices)
    assert_array_equal([plan.tangents(positions), copy.tangents(positions)], [expected] * 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.zeros((5, 3))], r"must be \(..., 4, 3\), numbered as in the mesh"),
        ([np.full((4, 3), np.nan)], r"positions\[0, 0\] is nan"),
        ([np.zeros((2, 4, 3)), np.ones((4, 3))], "each pose needs its own normals"),
        ([np.zeros((4, 3)), None, np.zeros((6, 4), np.float32)], "out is float32"),
    ],
)
def test_a_bad_pose_is_named(arguments, message):
    with pytest.raises(nt.InputError, match=message):
        nt.TangentPlan(shapes.wave(1, 1)).tangents(*arguments)


def test_the_hard_edges_that_zero_normals_make_stay_hard():
    roof = np.float32([[0, 0, 0], [0, 1, 0], [-1, 0, -1], [1, 0, -1]])
    plan = nt.TangentPlan(nt.Mesh(roof, [0, 1, 2, 1, 0, 3], uvs=roof[:, :2], normals=0 * roof))
    normals = plan.tangents(roof, return_normals=True)[1][plan.mesh.indices]
    assert_allclose(normals * 2**0.5, [[-1, 0, 1]] * 3 + [[1, 0, 1]] * 3, atol=1e-6)
