from dataclasses import replace

import hypothesis
import numpy as np
import pytest

import nexttan as nt
from nexttan.testing import assert_same_surface

QUADS = nt.Mesh(
    [[x, y, x * y / 4] for y in range(3) for x in range(3)],
    [[0, 1, 4, 3], [1, 2, 5, 4], [3, 4, 7, 6], [4, 5, 8, 7]],
    uvs=[[x / 3, y * y / 5] for y in range(3) for x in range(3)],
)
GPU = QUADS.with_tangents()


def with_corners(mesh, corners):
    corners = np.ravel(corners)
    return replace(mesh, indices=mesh.indices[corners], tangents=mesh.tangents[corners])


@hypothesis.given(mesh=nt.testing.meshes())
def test_cutting_splitting_shuffling_and_flipping_v_change_nothing(mesh):
    gpu = mesh.with_tangents()
    order = np.random.default_rng(0).permutation(gpu.face_count)
    shuffled = with_corners(gpu, 3 * order[:, None] + [1, 2, 0])
    other = "top-left" if mesh.uv_origin == "bottom-left" else "bottom-left"
    flipped = replace(shuffled, uvs=gpu.uvs * (1, -1) + (0, 1), uv_origin=other)
    assert_same_surface(flipped, mesh)
    assert_same_surface(mesh, shuffled)


def test_six_decimals_are_the_same_surface():
    shifted = replace(GPU, positions=GPU.positions + np.float32(np.pi))
    assert_same_surface(replace(shifted, positions=shifted.positions.round(6)), shifted)


@pytest.mark.parametrize(
    ("actual", "message"),
    [
        (with_corners(GPU, range(3)), "4 of 4 faces of expected are not covered"),
        (with_corners(GPU, [*range(24), 0, 1, 2]), "1 of 4 faces of expected are not covered"),
        (with_corners(GPU, np.arange(24)[::-1]), "4 of 4 faces of expected are wound the other"),
        (replace(GPU, positions=GPU.positions * 1.01), "faces of actual are not in expected"),
        (replace(GPU, uv_origin="top-left"), "All would pass with v flipped"),
        (replace(GPU, uvs=None, tangents=None), "actual has no UVs"),
        (replace(GPU, normals=GPU.normals + 0.02), "normals that are over 0.1 degrees off"),
        (replace(GPU, tangents=GPU.tangents * (1, 1, 1, -1)), "Every sign is negated"),
    ],
)
def test_each_loss_is_named_in_a_few_lines(actual, message):
    with pytest.raises(AssertionError, match=message) as failure:
        assert_same_surface(actual, QUADS)
    assert len(str(failure.value).splitlines()) <= 3


@pytest.mark.parametrize(
    ("positions", "hint"),
    [
        (100 * GPU.positions, "is 100 times as large."),
        (GPU.positions[:, [0, 2, 1]] * (1, -1, 1), "is turned between Y up and Z up."),
        (GPU.positions[:, [0, 2, 1]] * (0.01, 0.01, -0.01), "Z up and is 0.01 times as large."),
        (GPU.positions * (2, 1, 1), "starts at (0, 0, 0)."),
    ],
)
def test_other_units_and_axes_are_hinted_at_only_if_they_fit(positions, hint):
    with pytest.raises(AssertionError) as failure:
        assert_same_surface(replace(GPU, positions=positions), QUADS)
    assert str(failure.value).endswith(hint)


def test_other_faces_are_not_also_blamed_for_their_tangents():
    backward = replace(with_corners(GPU, np.arange(24)[::-1]), tangents=None)
    with pytest.raises(AssertionError, match="wound the other way") as failure:
        assert_same_surface(backward, QUADS)
    assert "tangents" not in str(failure.value)


def test_another_diagonal_is_another_surface_once_the_faces_are_triangles():
    corners = [[0, 0, 0], [1, 0, 0], [1, 1, 1], [0, 1, 0]]
    one, other = (nt.Mesh(corners, cut) for cut in ([0, 1, 2, 0, 2, 3], [0, 1, 3, 1, 2, 3]))
    with pytest.raises(AssertionError, match="2 of 2 faces of actual are not in expected"):
        assert_same_surface(one, other)


def test_tangents_are_compared_with_their_signs():
    assert nt.analysis.angular_error([1, 0, 0, -1], [[0, 1, 0, 1]]).tolist() == [90]
    nt.testing.assert_within_angle([[1, 0, 0, -1]], [1, 0, 0], 0.1)
    with pytest.raises(AssertionError, match="1 of 2 tangents have another sign"):
        nt.testing.assert_within_angle([[1, 0, 0, 1], [1, 0, 0, -1]], [1, 0, 0, 1], 0.1)


def test_per_vertex_tangents_are_taken_and_hints_fit_the_mesh():
    triangles = replace(GPU, tangents=None).with_tangents()
    nt.testing.assert_mikktspace(triangles, triangles.vertex_tangents())
    lone = nt.Mesh(np.eye(3), uvs=np.eye(3)[:, :2])
    with pytest.raises(AssertionError) as failure:
        nt.testing.assert_mikktspace(
            lone, np.roll(nt.tangents(lone), 1, 1) * (1, 1, 1, 0) + nt.tangents(lone) * (0, 0, 0, 1)
        )
    assert "quads" not in str(failure.value)


@pytest.mark.parametrize("triangles", [[0, 1, 2, 1, 2, 3], [0, 1, 2, 0, 1, 2]])
def test_an_overlap_does_not_make_up_for_a_hole(triangles):
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    with pytest.raises(AssertionError, match="not covered exactly once"):
        assert_same_surface(nt.Mesh(square, triangles), nt.Mesh(square, [[0, 1, 2, 3]]))
