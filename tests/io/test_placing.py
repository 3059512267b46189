import itertools

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._objects import Geometry
from nexttan.io._placing import local_origin, matrices_into
from nexttan.io._scene import Space, Use

#: In metres with Y up, and the same in centimetres with Z up.
POST = np.array([[0, 0, 0], [0.2, 0, 0.1], [0, 2, 0]])
LYING = 100 * POST[:, [0, 2, 1]] * (1, -1, 1)
GLTF, STAGE = Space(1, "y"), Space(0.01, "z")


def uses(points, offset=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return [Use("post", Geometry.of(nt.Mesh(points)), matrix)]


@pytest.mark.parametrize(
    ("ours", "theirs", "points", "said"),
    [
        (STAGE, GLTF, POST, []),
        (
            STAGE,
            Space(),
            LYING,
            ["b does not state its units or up axis; centimetres and Z up fit"],
        ),
        (STAGE, Space(), POST, ["b does not state its units or up axis; metres and Y up fit"]),
        (
            STAGE,
            Space(None, "y"),
            100 * POST,
            ["b does not state its units; centimetres and Y up fit"],
        ),
        (Space(), GLTF, LYING, []),
        (Space(), Space(), LYING, []),
    ],
)
def test_the_other_file_lands_on_the_first(ours, theirs, points, said):
    matrix, notes = matrices_into(ours, uses(LYING), theirs, uses(points), ("a", "b"))
    np.testing.assert_allclose(points @ matrix[:3, :3].T, LYING, atol=1e-9)
    assert [note.text for note in notes] == said


def test_the_first_file_may_be_the_one_that_states_nothing():
    matrix, (note,) = matrices_into(Space(), uses(POST), STAGE, uses(LYING), ("a", "b"))
    np.testing.assert_allclose(LYING @ matrix[:3, :3].T, POST, atol=1e-9)
    assert note.text == "a does not state its units or up axis; metres and Y up fit"


def test_units_are_not_said_to_fit_if_no_guess_does():
    _, (note,) = matrices_into(STAGE, uses(LYING), Space(), uses(10 * LYING), ("a", "b"))
    assert note.text.endswith("come closest, but the models do not line up")


def test_only_a_distant_model_gets_an_origin_of_its_own():
    assert not local_origin(uses(POST, (3, 0, 0))).any()
    np.testing.assert_allclose(
        local_origin(uses(POST, (5e5, 0, 0))), (5e5 + 0.1, 1, 0.05), atol=0.02
    )


def test_a_scan_with_z_up_lands_on_a_file_with_y_up():
    matrix, (note,) = matrices_into(Space(0.01, "y"), uses(100 * POST), Space(), uses(LYING / 100))
    np.testing.assert_allclose(LYING / 100 @ matrix[:3, :3].T, 100 * POST, atol=1e-9)
    assert note.text.endswith("metres and Z up fit")


def test_metres_with_y_up_need_no_note():
    matrix, notes = matrices_into(GLTF, uses(POST), Space(), uses(POST))
    assert (matrix.tolist(), notes) == (np.eye(4).tolist(), [])


def test_a_crate_is_not_turned_over_because_its_handles_stick_out():
    cube = np.array(list(itertools.product([-0.5, 0.5], repeat=3)))
    low = np.vstack([cube, cube[:1]]) * (1, 1.06, 1)
    high = np.vstack([cube, [[0, 0.2, 0.53], [0, 0.2, -0.53]], cube[:2]])
    matrix, notes = matrices_into(GLTF, uses(low), Space(), uses(high))
    assert (matrix.tolist(), notes) == (np.eye(4).tolist(), [])
