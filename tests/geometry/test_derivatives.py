import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from tests import shapes


@pytest.mark.parametrize("per", ["face", "vertex"])
@pytest.mark.parametrize("corners", [3, 4, 7])
def test_a_linear_map_is_found_in_any_corner_order(corners, per):
    random = np.random.default_rng(corners)
    uvs, linear = random.normal(size=(corners, 2)), random.normal(size=(2, 3))
    for _ in range(5):
        du, dv = nt.partial_derivatives(
            uvs @ linear + 1, uvs, [random.permutation(corners)], per=per
        )
        assert_allclose(du - linear[0], 0, atol=1e-4)
        assert_allclose(dv - linear[1], 0, atol=1e-4)


def test_a_vertex_has_the_plain_mean_of_its_faces():
    mesh = shapes.wave(5, 4)
    faces = mesh.indices.reshape(-1, 3)
    edges = [values[faces[:, 1:]] - values[faces[:, :1]] for values in (mesh.uvs, mesh.positions)]
    solved = np.linalg.solve(*edges)
    means = [solved[(faces == vertex).any(1)].mean(0) for vertex in range(mesh.vertex_count)]
    assert_allclose(np.stack(nt.partial_derivatives(mesh), 1), solved, atol=1e-6)
    assert_allclose(np.stack(nt.partial_derivatives(mesh, per="vertex"), 1), means, atol=1e-6)


def test_dv_follows_the_stored_v_whichever_way_it_runs():
    mesh = dataclasses.replace(shapes.plane(), uv_origin="top-left")
    assert_array_equal(nt.partial_derivatives(mesh).dv, [[0, 1, 0]] * 2)


def test_a_face_without_uv_area_adds_nothing():
    positions, uvs = [[0, 0, 0], [2, 0, 0], [0, 2, 0], [5, 5, 5]], [[0, 0], [1, 0], [0, 1], [0, 1]]
    du = nt.partial_derivatives(positions, uvs, [[0, 1, 2], [2, 1, 3]], per="vertex").du
    assert_array_equal(du, [[2, 0, 0]] * 3 + [[0, 0, 0]])


def test_a_sliver_in_uv_stays_finite():
    assert np.isfinite(nt.partial_derivatives(np.eye(3) * 1e30, np.eye(3, 2) * 1e-30)).all()


def test_a_polyline_has_central_differences_inside():
    t = np.linspace(0, 1, 9)
    points = np.stack([t**2, np.sin(t), t], 1)
    assert_allclose(nt.polyline_derivatives(points, t), np.gradient(points, t, axis=0), atol=1e-6)


def test_segments_may_run_either_way_branch_or_stand_still():
    line = [[0, 0], [2, 0], [2, 4], [9, 9]], [0, 1, 3, 1], [[1, 0], [1, 2], [3, 1]]
    assert nt.polyline_derivatives(*line, per="segment").tolist() == [[2, 0], [0, 2], [0, 0]]
    assert nt.polyline_derivatives(*line).tolist() == [[2, 0], [1, 1], [0, 2], [0, 0]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ((np.eye(3), [0, 1]), r"parameters \(2,\)"),
        ((np.eye(2), [0, np.nan]), r"parameters\[1\] is nan"),
        ((np.eye(2), [0, 1], [[0, 2]]), r"segments\[0, 1\] is 2"),
        ((np.eye(2), [0, 1], [0, 1]), r"\(m, 2\)"),
    ],
)
def test_bad_polylines_are_named(line, message):
    with pytest.raises(nt.InputError, match=message):
        nt.polyline_derivatives(*line)
