"""Without repair, the results are MikkTSpace's to the bit."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt
from tests.geometry.tangents import model
from tests.geometry.tangents.reference import CASES, assert_same_frames, each, rough_sheet, tangle


def copies(mesh, count):
    """Many of the mesh, side by side along x."""
    offsets = np.arange(count)[:, None]
    return nt.Mesh(
        (mesh.positions + offsets[:, None] * np.float32([64, 0, 0])).reshape(-1, 3),
        (mesh.indices + offsets * mesh.vertex_count).reshape(-1),
        uvs=np.tile(mesh.uvs, (count, 1)),
        normals=np.tile(mesh.normals, (count, 1)),
        face_sizes=None if mesh.face_sizes is None else np.tile(mesh.face_sizes, count),
    )


def test_all_the_vectors_are_here():
    assert len(CASES) == 31


@each(CASES)
def test_frames_equal_the_reference(case, every_runtime):
    def frames():
        return nt.tangent_frames(case.mesh, split_angle=case.degrees, repair=False)

    for found in every_runtime(frames):
        assert_same_frames(found, case.frames)
        assert not found.repaired.any()


@each([case for case in CASES if case.degrees == 180])
def test_tangents_equal_the_reference(case, every_runtime):
    for found in every_runtime(lambda: nt.tangents(case.mesh, repair=False)):
        assert_array_equal(found, case.frames[0])


@each([case for case in CASES if case.mesh.corner_count < 1000])
def test_the_model_equals_the_reference(case):
    assert_same_frames(model.mikktspace(case.mesh, case.degrees), case.frames)


def check_tangle(seed):
    mesh = tangle(seed, sizes=[[3], [4], [3, 4]][seed % 3])
    expected = model.mikktspace(mesh)
    assert_array_equal(nt.tangents(mesh, repair=False), expected[0], f"seed {seed}")
    assert_same_frames(nt.tangent_frames(mesh, repair=False), expected)
    degrees = seed * 15 % 180
    found = nt.tangent_frames(mesh, split_angle=degrees, repair=False)
    assert_same_frames(found, model.mikktspace(mesh, degrees))


@pytest.mark.parametrize(
    "seeds", [range(120), pytest.param(range(120, 6000), marks=pytest.mark.heavy)], ids=str
)
def test_tangles_equal_the_model(seeds):
    for seed in seeds:
        check_tangle(seed)


@pytest.mark.parametrize("seed", [4, 8])
@pytest.mark.parametrize("sizes", [[3], [3, 4]], ids=str)
def test_threads_share_a_large_tangle_without_changing_it(seed, sizes, every_runtime):
    """These lie on whole numbers, so moving a copy along x rounds nothing."""
    mesh, count = tangle(seed, sizes=sizes, faces=12), 6_000
    expected = np.tile(model.mikktspace(mesh)[0], (count, 1))
    many = copies(mesh, count)
    for found in every_runtime(lambda: nt.tangents(many, repair=False)):
        assert np.array_equal(found, expected, equal_nan=True)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_runs_of_quads_equal_the_model(seed, every_runtime):
    """64 quads in a row have a path of their own, whether they start at an odd triangle or not."""
    mesh = rough_sheet(seed, breaks={0: 3, 140: 3, 141: 3, 290: 3})
    expected = model.mikktspace(mesh)
    for found in every_runtime(lambda: nt.tangent_frames(mesh, repair=False)):
        assert_same_frames(found, expected)
    assert_array_equal(nt.tangents(mesh, repair=False), expected[0])


def test_a_polygon_elsewhere_does_not_change_a_run_of_quads():
    mesh, plain = rough_sheet(4, breaks={440: 5}), rough_sheet(4, breaks={})
    far = slice(4 * 400)  # no face before this touches the last
    assert_array_equal(nt.tangents(mesh, repair=False)[far], model.mikktspace(plain)[0][far])


@each(CASES)
def test_top_left_is_the_rules_on_negated_v(case):
    mesh = case.mesh
    found = nt.tangent_frames(
        mesh.positions,
        mesh.uvs * np.float32([1, -1]),
        mesh.indices,
        normals=mesh.normals,
        face_sizes=mesh.face_sizes,
        uv_origin="top-left",
        split_angle=case.degrees,
        repair=False,
    )
    assert_same_frames(found, case.frames)
