import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.testing import transforms
from tests.matrices import MIRROR_X, random_affine
from tests.normal_models import unit

HALF_TURN = np.diag([-1.0, -1, 1, 1])


def random_rig(rng, count, influences=4):
    matrices = np.array([random_affine(rng) for _ in range(6)])
    weights = rng.dirichlet(np.ones(influences), count).astype(np.float32)
    return rng.integers(0, 6, (count, influences)), weights, matrices


@given(transforms(6), st.integers(0, 2**32 - 1), st.integers(1, 8))
def test_everything_follows_the_blended_matrix(palette, seed, influences):
    rng = np.random.default_rng(seed)
    (joints, weights, _), matrices = random_rig(rng, 70, influences), palette.matrix
    p, n, t = (rng.normal(size=(70, width)).astype(np.float32) for width in (3, 3, 4))
    posed = nt.skin(p, joints, weights, matrices, normals=n, tangents=t)
    blend = np.einsum("vk,vkij->vij", weights, matrices[joints])
    linear = blend[:, :3, :3]
    assert_allclose(posed.positions, np.einsum("vij,vj->vi", linear, p) + blend[:, :3, 3], 1e-6)
    expected = unit(np.einsum("vji,vj->vi", np.linalg.inv(linear), n))
    assert_allclose(posed.normals, expected, atol=1e-7)
    expected = unit(np.einsum("vij,vj->vi", linear, t[:, :3]))
    assert_allclose(posed.tangents[:, :3], expected, atol=1e-7)
    assert_array_equal(posed.tangents[:, 3], t[:, 3] * np.sign(np.linalg.det(linear)))


def test_quantised_weights_padding_and_matrix_forms():
    matrices = random_rig(np.random.default_rng(0), 1)[2]
    expected = nt.skin([[1, 2, 3]], [[1, 2]], [[0.25, 0.75]], matrices)
    assert expected.normals is None
    assert expected.tangents is None
    for joints in (np.uint8([[1, 2, 255]]), [[1, 2, -1]]):
        for palette in (matrices, matrices[:, :3], nt.Transform(matrices)):
            posed = nt.skin([[1, 2, 3]], joints, np.uint8([[50, 150, 0]]), palette)
            assert_allclose(posed.positions, expected.positions, 1e-7)
    rows = nt.skin([[1, 2, 3]], [[1, 2]], [[1, 3]], matrices.swapaxes(1, 2), convention="row")
    assert_allclose(rows.positions, expected.positions, 1e-7)


@pytest.mark.parametrize("other", [HALF_TURN, MIRROR_X, np.diag([-1 + 1e-12] * 3 + [1])])
def test_a_singular_blend_names_its_vertex(other):
    weights = np.tile([1.0, 0.0], (5000, 1))
    weights[[4321, 4999]] = 0.5
    arguments = np.ones((5000, 3)), np.tile([0, 1], (5000, 1)), weights, [np.eye(4), other]
    with pytest.raises(nt.InputError, match=r"vertex 4321 blends joints \[0, 1\] .* singular"):
        nt.skin(*arguments, normals=np.ones((5000, 3)))
    assert_allclose(nt.skin(*arguments).positions[4321, 0], 0, atol=1e-9)


def test_a_mesh_on_one_joint_moves_as_by_a_transform():
    rng = np.random.default_rng(1)
    mesh = nt.Mesh(
        rng.normal(size=(5, 3)),
        [0, 1, 2, 3, 3, 2, 4],
        face_sizes=[4, 3],
        normals=rng.normal(size=(2, 3)),
        normal_indices=[0, 0, 0, 0, 1, 1, 1],
        tangents=rng.normal(size=(7, 4)),
    )
    matrix = random_affine(rng)
    for m in (matrix, matrix @ MIRROR_X):
        posed = nt.skin(mesh, np.zeros((5, 1)), np.ones((5, 1)), [m])
        expected = nt.Transform(m).mesh(mesh)
        assert_array_equal(posed.indices, expected.indices)
        assert_allclose(posed.positions, expected.positions, atol=1e-6)
        assert_allclose(posed.per_corner("normals"), expected.per_corner("normals"), atol=1e-7)
        assert_allclose(posed.tangents, expected.tangents, atol=1e-7)


def test_only_mirrored_faces_are_reversed():
    mesh = nt.Mesh(np.tile(np.eye(3), (2, 1)), normals=np.tile([1, 0, 0], (6, 1)))
    posed = nt.skin(mesh, np.repeat([[0], [1]], 3, 0), np.ones((6, 1)), [np.eye(4), MIRROR_X])
    assert posed.indices.tolist() == [0, 1, 2, 3, 5, 4]
    assert posed.normals[:, 0].tolist() == [1, 1, 1, -1, -1, -1]


def test_same_bytes_on_every_runtime(every_runtime):
    rng = np.random.default_rng(2)
    rig, t = random_rig(rng, 20_001), rng.random((20_001, 4), np.float32)

    def run():
        return b"".join(map(bytes, nt.skin(t[:, :3], *rig, normals=t[:, 1:], tangents=t)))

    assert len(set(every_runtime(run))) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"joints": [[0, 2]]}, r"joints\[0, 1\] is 2, but there are 2 matrices"),
        ({"joints": [[0, -1]]}, r"joints\[0, 1\] is -1"),
        ({"joints": [0, 1]}, r"both must be \(1, influences\)"),
        ({"weights": [[0, 0]]}, r"vertex 0 has weights \[0, 0\]"),
        ({"weights": [[1, np.nan]]}, r"weights\[0, 1\] is nan"),
        ({"matrices": np.eye(4)}, "one matrix a joint"),
        ({"matrices": [np.eye(3) * 1e39] * 2}, r"skinned positions\[0, 0\] is inf"),
        ({"normals": np.eye(3)}, "normals has 3 rows, but positions has 1"),
    ],
)
def test_refusals_name_their_cause(change, message):
    sound = {"joints": [[0, 1]], "weights": [[1, 1]], "matrices": [np.eye(4)] * 2}
    with pytest.raises(nt.InputError, match=message):
        nt.skin([[1, 2, 3]], **sound | change)
