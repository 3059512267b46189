import copy
import dataclasses
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.testing import transforms, unit_vectors
from tests import shapes
from tests.matrices import MIRROR_X, random_affine, rotation
from tests.normal_models import unit

seeds = st.integers(0, 2**32 - 1)


@given(transforms(), unit_vectors(70))
def test_each_quantity_follows_its_formula(t, directions):
    matrix, linear = t.matrix, t.matrix[:3, :3]
    v, signs = directions * np.linspace(0.1, 3, 70)[:, None], np.resize([-1.0, 1.0], (70, 1))
    assert_allclose(t.points(v), v @ linear.T + matrix[:3, 3], rtol=1e-7, atol=1e-12)
    assert_allclose(t.directions(v), v @ linear.T, rtol=1e-7, atol=1e-12)
    assert_allclose(t.normals(v), unit(v @ np.linalg.inv(linear)), atol=1e-7)
    expected = np.hstack([unit(v @ linear.T), signs * np.sign(np.linalg.det(linear))])
    assert_allclose(t.tangents(np.hstack([v, signs])), expected, atol=1e-7)
    assert_allclose(t.inverse.matrix, np.linalg.inv(matrix), atol=1e-12)


@given(seeds, st.floats(-50, 50))
def test_normals_stay_perpendicular_under_shear(seed, shear):
    rng = np.random.default_rng(seed)
    t = nt.Transform(rotation(rng) @ [[1, shear, 0], [0, 1, 0], [0, shear / 3, 1]] @ rotation(rng))
    u, v = rng.normal(size=(2, 100, 3))
    normals = t.normals(np.cross(u, v))
    tangents = t.tangents(np.hstack([u, np.ones((100, 1))]))[:, :3]
    assert_allclose((normals * tangents).sum(1), 0, atol=3e-7)
    assert_allclose((normals * unit(t.directions(v))).sum(1), 0, atol=3e-7)


@given(unit_vectors(2))
def test_two_mirrors_cancel(planes):
    first, second = (nt.Transform(np.eye(3) - 2 * np.outer(n, n)) for n in unit(planes))
    assert (first.mirrors, second.mirrors, (second @ first).mirrors) == (True, True, False)
    mesh = polygons(np.random.default_rng(0))
    stepwise, at_once = second.mesh(first.mesh(mesh)), (second @ first).mesh(mesh)
    for result in (stepwise, at_once):
        assert_array_equal(result.indices, mesh.indices)
        assert_array_equal(result.uv_indices, mesh.uv_indices)
        assert_array_equal(result.tangents[:, 3], mesh.tangents[:, 3])
    for name in ("positions", "normals", "tangents"):
        assert_allclose(getattr(stepwise, name), getattr(at_once, name), atol=1e-6)
        assert_allclose(getattr((first @ first).mesh(mesh), name), getattr(mesh, name), atol=1e-6)


def polygons(rng):
    return nt.Mesh(
        rng.normal(size=(7, 3)),
        [0, 1, 2, 3, 3, 2, 4, 0, 3, 4, 5, 6],
        face_sizes=[4, 3, 5],
        uvs=rng.random((12, 2)),
        uv_indices="corner",
        normals=unit(rng.normal(size=(5, 3))),
        normal_indices=rng.integers(0, 5, 12),
        tangents=np.hstack([unit(rng.normal(size=(12, 3))), rng.choice([-1, 1], (12, 1))]),
        uv_origin="top-left",
    )


def test_a_mirror_reverses_faces_about_their_first_corners():
    mesh = polygons(np.random.default_rng(0))
    mirrored = nt.Transform(MIRROR_X).mesh(mesh)
    order = [0, 3, 2, 1, 4, 6, 5, 7, 11, 10, 9, 8]
    assert_array_equal(mirrored.indices, mesh.indices[order])
    assert_array_equal(mirrored.per_corner("uvs"), mesh.per_corner("uvs")[order])
    expected = mesh.per_corner("normals")[order] * [-1, 1, 1]
    assert_allclose(mirrored.per_corner("normals"), expected, atol=1e-7)
    assert_allclose(mirrored.tangents, mesh.tangents[order] * [-1, 1, 1, -1], atol=1e-7)
    assert mirrored.uv_origin == "top-left"


@pytest.mark.parametrize("uv_origin", ["bottom-left", "top-left"])
def test_a_mirrored_node_shades_as_the_mirror_image(uv_origin):
    mesh = dataclasses.replace(shapes.shell(12, 8), uv_origin=uv_origin)
    mesh = dataclasses.replace(mesh, tangents=nt.tangents(mesh))
    mirrored = nt.Transform(MIRROR_X).mesh(mesh)

    def shading(m):
        """At each triangle's centre, of a map that leans along both axes."""
        frame = (
            v.reshape(m.face_count, 3, -1).mean(1) for v in (m.per_corner("normals"), m.tangents)
        )
        return nt.to_world([0.48, 0.6, 0.64], *frame)

    assert_allclose(shading(mirrored), shading(mesh) * [-1, 1, 1], atol=1e-6)
    assert_allclose(mirrored.tangents, nt.tangents(mirrored), atol=1e-5)
    faces = nt.normals(mesh, per="face")
    assert_allclose(nt.normals(mirrored, per="face"), faces * [-1, 1, 1], atol=1e-6)


@pytest.mark.parametrize("quads", ["mikktspace", "fixed", "shortest"])
def test_a_mirrored_quad_is_cut_along_the_same_diagonal(quads):
    mesh = shapes.shell(12, 8, quads=True)
    cuts = [
        nt.triangulate(m, quads=quads).indices for m in (mesh, nt.Transform(MIRROR_X).mesh(mesh))
    ]
    assert set(map(frozenset, cuts[0].tolist())) == set(map(frozenset, cuts[1].tolist()))


def test_a_mesh_may_be_empty_or_hold_broken_tangents():
    mirror = nt.Transform(MIRROR_X)
    assert mirror.mesh(nt.Mesh(np.zeros((0, 3)))).corner_count == 0
    stored = [[np.nan, 0, 0, 1], [0, 0, 0, 1], [1, 0, 0, 0]]
    tangents = mirror.mesh(nt.Mesh(np.eye(3), tangents=stored)).tangents
    assert np.isnan(tangents[0, 0])
    assert tangents[1:].tolist() == [[-1, 0, 0, 0], [0, 0, 0, -1]]


@given(transforms(), unit_vectors(40))
def test_a_hit_has_the_same_distance_and_side_in_both_spaces(t, targets):
    matrix = t.matrix
    # Rays from inside and outside the unit sphere, aimed at known points of it.
    heights = np.repeat([0.5, 3.0], 20)[:, None]
    origins, ends = (p @ matrix[:3, :3].T + matrix[:3, 3] for p in (targets * heights, targets))
    directions = (ends - origins) / 2
    rays = t.rays_to_object(origins, directions)
    reached = rays.origins + 2 * rays.directions
    assert_allclose(reached, targets, atol=1e-6)
    hits = t.hits_to_world(reached, targets, directions)
    assert_allclose(hits.points, ends, atol=1e-5)
    assert_array_equal(hits.normals, t.normals(targets))
    assert_array_equal(hits.front, heights[:, 0] > 1)
    assert_array_equal(t.front_facing(targets, directions), hits.front)


def test_float64_points_keep_their_digits_far_from_the_origin():
    matrix = np.eye(4)
    matrix[0, 3] = 1e9
    assert nt.Transform(matrix).inverse.points([1e9 + 0.25, 0, 0]).tolist() == [0.25, 0, 0]


def test_composition_applies_the_right_operand_first():
    rng = np.random.default_rng(1)
    parents, child = np.array([random_affine(rng) for _ in range(3)]), random_affine(rng)
    assert_allclose((nt.Transform(parents) @ nt.Transform(child)).matrix, parents @ child)
    with pytest.raises(TypeError):
        parents @ nt.Transform(child)
    with pytest.raises(nt.InputError, match="do not broadcast"):
        nt.Transform(parents) @ nt.Transform(parents[:2])


@pytest.mark.parametrize(
    ("stack_shape", "shape"),
    [((5,), ()), ((90,), (90,)), ((5, 1), (70,)), ((5,), (70, 1)), ((2, 1, 4), (3, 1)), ((0,), ())],
)
def test_stacks_broadcast(stack_shape, shape):
    rng = np.random.default_rng(2)
    matrices = np.array([random_affine(rng) for _ in np.ndindex(stack_shape)])
    stack = nt.Transform(matrices.reshape(*stack_shape, 4, 4))
    linear = stack.matrix[..., :3, :3]
    v = rng.normal(size=(*shape, 4))
    moved = (linear @ v[..., :3, None])[..., 0]
    assert_allclose(stack.points(v[..., :3]), moved + stack.matrix[..., :3, 3], atol=1e-6)
    assert_allclose(stack.tangents(v)[..., :3], unit(moved), atol=1e-7)
    assert_allclose(stack.tangents(v)[..., 3], v[..., 3] * np.sign(np.linalg.det(linear)), 1e-7)
    assert_array_equal(stack.mirrors, np.linalg.det(linear) < 0)


def test_instances_allocate_only_their_result():
    rng = np.random.default_rng(3)
    stack = nt.Transform([random_affine(rng) for _ in range(100)])
    points = rng.random((2000, 3), np.float32)
    tracemalloc.start()
    instances = stack[:, None].points(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * instances.nbytes
    assert_array_equal(instances, [t.points(points) for t in stack])
    assert_array_equal(stack[::-1, None].points(points[::-2]), instances[::-1, ::-2])


def test_any_layout_goes_in_and_out_may_be_the_input():
    rng = np.random.default_rng(4)
    t, v = nt.Transform(random_affine(rng)), rng.random((200, 3), np.float32)
    expected = t.normals(v)
    for same in (np.asfortranarray(v), v.astype(">f4"), v.astype(np.float64), v.tolist()):
        assert_array_equal(t.normals(same), expected)
    assert t.normals(v, out=v) is v
    assert_array_equal(v, expected)


def test_same_bytes_on_every_runtime(every_runtime):
    rng = np.random.default_rng(5)
    t, v = nt.Transform(random_affine(rng)), rng.random((100_001, 4), np.float32)

    def run():
        return b"".join(map(bytes, (t.points(v[:, :3]), t.normals(v[:, :3]), t.tangents(v))))

    assert len(set(every_runtime(run))) == 1


@given(seeds, st.integers(0, 2), st.sampled_from([np.float32, np.float64]), st.integers(-20, 20))
def test_a_singular_matrix_is_refused_however_it_was_rounded(seed, rank, dtype, exponent):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(3, rank)) @ rng.normal(size=(rank, 3)) * 10.0**exponent
    with pytest.raises(nt.InputError, match="matrix is singular"):
        nt.Transform(matrix.astype(dtype))


@pytest.mark.parametrize(
    "scales", [[1e-6] * 3, [1e-200] * 3, [-1e200] * 3, [1, 1, 1e-6], [1, -1e-6, 1e-6]]
)
def test_a_sound_matrix_is_inverted_at_any_scale(scales):
    rng = np.random.default_rng(6)
    left, right = rotation(rng), rotation(rng)
    t = nt.Transform(left * scales @ right)
    expected = right.T / scales @ left.T
    assert_allclose(t.inverse.matrix[:3, :3], expected, atol=1e-9 * np.abs(expected).max())
    assert t.mirrors == (np.prod(np.sign(scales)) < 0)


def test_row_vector_matrices_are_taken_on_request():
    matrix = random_affine(np.random.default_rng(7))
    for rows in (matrix.T, matrix[:3].T):
        assert_array_equal(nt.Transform(rows, convention="row").matrix, matrix)
        with pytest.raises(nt.InputError, match=r'for row vectors.*pass convention="row"'):
            nt.Transform(rows)
        with pytest.raises(nt.InputError, match="for column vectors"):
            nt.Transform(rows.T, convention="row")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nt.Transform([np.eye(3), np.diag([1, 1, 1e-8])]), r"matrix\[1\] is singular"),
        (lambda: nt.Transform(np.ones((4, 4))), "a projection is not affine"),
        (lambda: nt.Transform(np.eye(4).ravel()), "glTF's 16 numbers"),
        (lambda: nt.Transform(np.diag([1, np.nan, 1])), r"matrix\[1, 1\] is nan"),
        (lambda: nt.Transform(MIRROR_X).normals([[0, np.inf, 0]]), r"normals\[0, 1\] is inf"),
        (lambda: nt.Transform(MIRROR_X).tangents([1, 0, 0]), "must be 4 long"),
        (lambda: nt.Transform(np.eye(3) * 1e39).points(np.eye(3)), r"points\[0\] is too large"),
        (lambda: nt.Transform([MIRROR_X] * 2).points(np.eye(3)), r"the stack \(2,\)"),
        (lambda: nt.Transform([MIRROR_X]).mesh(nt.Mesh(np.eye(3))), "not a stack"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))])
def test_a_copy_keeps_every_bit(clone):
    matrix = random_affine(np.random.default_rng(8))
    t = nt.Transform(matrix).inverse
    assert clone(t).matrix.tobytes() == t.matrix.tobytes()
    assert clone(t).inverse.matrix.tobytes() == matrix.tobytes()
    assert matrix.flags.writeable
    assert not clone(t).matrix.flags.writeable


def test_the_normal_matrix_is_the_inverse_transpose():
    sheared = nt.Transform([[[2, 1, 0], [0, 1, 0], [0, 0, 4]]])
    assert sheared.normal_matrix.tolist() == [[[0.5, 0, 0], [-0.5, 1, 0], [0, 0, 0.25]]]
