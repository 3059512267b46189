import dataclasses

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan.testing import (
    assert_mikktspace,
    assert_no_seams,
    assert_valid_frames,
    assert_within_angle,
)
from tests import shapes
from tests.normal_models import random_normals

UP = [0, 0, 1]


def test_the_angle_is_a_sharp_limit_even_when_tiny():
    assert_within_angle([np.radians(0.99e-6), 0, 1], UP, 1e-6)
    assert_within_angle(np.zeros((0, 3)), UP, 0)
    with pytest.raises(AssertionError, match=r"1 of 1 .* actual, by 1.01e-06"):
        assert_within_angle([np.radians(1.01e-6), 0, 1], UP, 1e-6)


@pytest.mark.parametrize("bad", [0, np.nan, np.inf])
def test_a_vector_without_a_direction_fails_on_either_side(bad):
    image = np.ones((2, 3, 3))
    image[1, 2] = bad
    for pair in ((image, [1, 1, 1]), ([1, 1, 1], image), (image, image)):
        with pytest.raises(AssertionError, match=r"1 of 6 .* actual\[1, 2\], without an angle"):
            assert_within_angle(*pair, 180)


def test_an_inverted_green_is_named():
    normals = random_normals(50)
    with pytest.raises(AssertionError, match="other green direction"):
        assert_within_angle(normals * (1, -1, 1), normals, 1)


@pytest.mark.parametrize(
    ("normal", "tangent", "message"),
    [
        (UP, [np.nan, 0, 0, 1], "frames are not finite"),
        ([0, 0, np.inf], [1, 0, 0, 1], "frames are not finite"),
        ([0, 0, 1.02], [1, 0, 0, 1], "normals are not unit length"),
        (UP, [0, 0, 0, 1], "tangents are not unit length"),
        (UP, [1, 0, 0.02, 1], "tangents are not perpendicular"),
        (UP, [1, 0, 0, 0], "signs are neither"),
    ],
)
def test_each_fault_of_a_frame_is_named(normal, tangent, message):
    with pytest.raises(AssertionError, match=rf"1 of 2 {message}.* tangents\[1\]"):
        assert_valid_frames([UP, normal], [[0, 1, 0, -1], tangent])


def test_a_mesh_without_tangents_or_normals_fails():
    for check in (assert_valid_frames, assert_mikktspace):
        with pytest.raises(AssertionError, match="no tangents"):
            check(shapes.plane())
    with pytest.raises(AssertionError, match="no normals"):
        assert_valid_frames(nt.Mesh(np.eye(3)), np.ones((3, 4)))


def test_other_tangents_than_mikktspaces_fail():
    mesh = shapes.shell(8, 6, quads=True)
    tangents = nt.tangents(mesh)
    assert_mikktspace(mesh, tangents.round(4))
    with pytest.raises(AssertionError, match=r"0 in sign and \d+ by more than 0.1 degrees \(up to"):
        assert_mikktspace(mesh, nt.tangents(mesh, method="average"))
    with pytest.raises(AssertionError, match="Most signs suit the other uv_origin"):
        assert_mikktspace(mesh, nt.tangents(mesh, method="average") * (1, 1, 1, -1))
    with pytest.raises(AssertionError, match="another diagonal"):
        assert_mikktspace(triangle_mesh(dataclasses.replace(mesh, tangents=tangents), "fixed"))
    with pytest.raises(AssertionError, match="not unit length"):
        assert_mikktspace(mesh, tangents * (2, 2, 2, 1))
    tangents[9, 3] *= -1
    with pytest.raises(AssertionError, match=r"1 in sign .* corner 9, in face 2 "):
        assert_mikktspace(mesh, tangents)


def test_any_valid_frame_passes_where_mikktspace_has_none():
    mesh = nt.Mesh(np.eye(3), uvs=np.zeros((3, 2)), normals=[[1, 0, 0]] * 3)
    assert_mikktspace(dataclasses.replace(mesh, tangents=[[0, 0.6, 0.8, -1]] * 3))
    with pytest.raises(AssertionError, match="not perpendicular"):
        assert_mikktspace(mesh, nt.tangents(mesh, repair=False))


def test_a_map_has_seams_in_another_engine_until_it_is_rebased():
    cube = shapes.cube(smooth=True)
    baked = nt.rebase(np.broadcast_to(np.float32(UP), (256, 384, 3)), shapes.cube(), onto=cube)
    assert_no_seams(cube, baked.normals, degrees=1)
    with pytest.raises(AssertionError, match=r"of 12 edges on UV seams.* in threejs. The worst"):
        assert_no_seams(cube, baked.normals, target="threejs", degrees=1)
    assert_no_seams(cube, baked.normals, target="threejs", degrees=1, share=1)
    rebased = nt.rebase(baked.normals, cube, target="threejs")
    assert_no_seams(cube, rebased.normals, target="threejs", degrees=1)


def test_a_map_that_cannot_be_measured_does_not_pass():
    with pytest.raises(nt.InputError, match="must be finite"):
        assert_no_seams(shapes.sphere(), np.full((4, 4, 3), np.nan))


def test_a_hint_must_explain_the_fault():
    quads = shapes.shell(8, 6, quads=True)
    recut = quads.with_tangents(quads="fixed")
    one_sign_lost = recut.tangents.copy()
    one_sign_lost[0, 3] *= -1
    with pytest.raises(AssertionError, match="another diagonal"):
        assert_mikktspace(recut, one_sign_lost)
    with pytest.raises(AssertionError, match="weighted by area"):
        assert_mikktspace(quads, nt.tangents(quads, method="area"))
    with pytest.raises(AssertionError, match=r"should have \([^)]*\)\.$"):
        assert_mikktspace(recut, nt.tangents(recut) + np.float32([0.1, 0, 0, 0]))


def test_the_diagonal_is_blamed_among_lone_triangles_too(shared):
    monkey = nt.read_mesh(shared / "assets/obj/BlenderSuzanne/blender_282_suzanne.obj")
    with pytest.raises(AssertionError, match="another diagonal"):
        assert_mikktspace(monkey.with_tangents(quads="fixed"))


@pytest.mark.parametrize("corner", range(6))
@pytest.mark.parametrize("spoiled", [(1, 0, 0, -1), (0, 1, 0, 1)])
def test_one_spoiled_corner_gets_no_hint(corner, spoiled):
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    tangents = np.tile([1, 0, 0, 1], (6, 1))
    tangents[corner] = spoiled
    with pytest.raises(AssertionError, match=r"should have \(1, 0, 0, 1\)\.$"):
        assert_mikktspace(nt.Mesh(square, [0, 1, 2, 0, 2, 3], uvs=square[:, :2]), tangents)
