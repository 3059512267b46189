import subprocess
import sys

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import nexttan as nt
from nexttan.testing import (
    assert_mikktspace,
    assert_valid_frames,
    assert_within_angle,
    frames,
    meshes,
    transforms,
    unit_vectors,
)
from tests.normal_models import assert_unit


def occurs(strategy, condition):
    """Fails unless the strategy makes such an example."""
    find(strategy, condition, settings=settings(phases=[Phase.generate], max_examples=300))


@given(st.data(), st.sampled_from([(), (0,), (3, 20)]), st.sampled_from([0, 1e-3, 30, 90, 180]))
def test_unit_vectors_stay_in_their_cap(data, shape, max_tilt):
    found = data.draw(unit_vectors(shape, max_tilt=max_tilt))
    assert (found.shape, found.dtype) == ((*shape, 3), np.float32)
    assert_unit(found)
    assert_within_angle(found, [0, 0, 1], max_tilt + 1e-5)


@pytest.mark.parametrize("axis", [*np.eye(3), *-np.eye(3)])
def test_unit_vectors_reach_each_axis_and_its_neighbourhood(axis):
    occurs(unit_vectors(20), lambda found: (found == axis).all(-1).any())
    occurs(unit_vectors(20), lambda found: (abs(abs(found - axis).max(-1) - 1e-3) < 9e-4).any())


@given(frames(50))
def test_frames_are_orthonormal_and_of_both_signs(found):
    normals, tangents, bitangents = found
    assert_valid_frames(normals, tangents, tolerance=3e-7)
    assert_within_angle(bitangents, tangents[:, 3:] * np.cross(normals, tangents[:, :3]), 1e-4)
    assert set(tangents[:, 3]) == {1, -1}


@given(frames(50, skew=0.3))
def test_skewed_frames_keep_their_handedness(found):
    volumes = (np.cross(found.normals, found.tangents[:, :3]) * found.bitangents).sum(-1)
    assert (volumes * found.tangents[:, 3] > 0).all()


@given(st.data(), st.booleans(), st.sampled_from([1, 3, 1000]))
def test_transforms_keep_to_their_options(data, mirrors, max_scale):
    stack = data.draw(transforms(9, mirrors=mirrors, max_scale=max_scale))
    assert (stack.mirrors == mirrors).all()
    scales = np.linalg.svd(stack.matrix[:, :3, :3], compute_uv=False)
    assert abs(np.log(scales)).max() <= np.log(max_scale) + 1e-9


@given(meshes())
def test_every_awkward_mesh_gets_valid_tangents(mesh):
    assert_mikktspace(mesh, nt.tangents(mesh))
    assert_valid_frames(mesh.with_tangents(method="average"))


@given(meshes(faces="quads", degenerate=False))
def test_sound_meshes_need_no_repair(mesh):
    assert mesh.face_sizes is None or mesh.face_sizes.max() == 4
    assert not nt.tangent_frames(mesh).repaired.any()
    assert nt.partial_derivatives(mesh).du.any(axis=1).all()


@pytest.mark.parametrize(
    "condition",
    [
        lambda mesh: len(set(nt.tangents(mesh)[:, 3])) == 2,
        lambda mesh: nt.tangent_frames(mesh).repaired.any(),
        lambda mesh: mesh.face_sizes is not None and {3, 4, 6} <= set(mesh.face_sizes),
        lambda mesh: mesh.uv_indices is None and mesh.uv_origin == "top-left",
        lambda mesh: np.bincount(mesh.indices).max() > 20,
    ],
)
def test_meshes_are_awkward(condition):
    occurs(meshes(), condition)


def test_a_failure_shrinks_and_names_its_quirk():
    @settings(phases=[Phase.generate, Phase.shrink])
    @given(meshes(faces="triangles", degenerate=False))
    def exporter_that_ignores_the_origin(mesh):
        assert mesh.uv_origin == "bottom-left"

    with pytest.raises(AssertionError, match="a 1 x 1 grid with v down"):
        exporter_that_ignores_the_origin()


def test_only_strategies_need_hypothesis():
    script = """
import sys, nexttan as nt
nt.testing.assert_within_angle([0, 0, 1], [0, 0, 1], 0)
assert "hypothesis" not in sys.modules
sys.modules["hypothesis"] = None
nt.testing.meshes()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[testing]"' in done.stderr


@pytest.mark.parametrize(
    "call",
    [
        lambda: unit_vectors(-1),
        lambda: unit_vectors(max_tilt=181),
        lambda: frames(skew=1),
        lambda: transforms(max_scale=0.5),
        lambda: meshes(faces="hexagons"),
    ],
)
def test_bad_options_are_refused_at_once(call):
    with pytest.raises(nt.InputError, match="but must be"):
        call()
