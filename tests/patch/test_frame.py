import copy
import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nexttan as nt
from nexttan.testing import frames
from tests.patch import model


@given(frames(skew=0.3), st.integers(-140, 140), st.integers(-140, 140))
def test_bytes_follow_the_documented_order(axes, first, second):
    c, e1 = (
        np.array([axes.normals, axes.bitangents]) / np.float64(3) * [[10.0**first], [10.0**second]]
    )
    frame = nt.frame(c, e1)
    expected = model.frame(c.tolist(), e1.tolist())
    assert np.array([frame.c, frame.e1, frame.e2]).tobytes() == np.array(expected).tobytes()


@pytest.mark.parametrize(
    "c",
    [
        [1, 2, 3],
        range(1, 4),
        np.array([3, 2, 1], ">f4")[::-1],
        {"z": 3, "y": 2, "x": 1, "name": "peak"},
        SimpleNamespace(x=1, y=2.0, z=np.float32(3)),
        SimpleNamespace(x=lambda: 1, y=lambda: 2, z=lambda: 3),
    ],
)
def test_a_vector_may_take_many_forms(c):
    assert nt.frame(c, (0, 1, 0)) == nt.frame((1, 2, 3), (0, 1, 0))
    assert nt.frame((0, 1, 0), c) == nt.frame((0, 1, 0), (1, 2, 3))


def test_a_frame_is_kept_bit_for_bit():
    frames = [nt.frame(*pair) for pair in np.random.default_rng(0).normal(size=(20, 2, 3))]
    assert any(nt.frame(f.c, f.e1) != f for f in frames)
    for f in frames:
        text = json.dumps([f.c.tolist(), f.e1.tolist(), f.e2.tolist()])
        for same in (
            pickle.loads(pickle.dumps(f)),
            copy.copy(f),
            nt.patch.Frame(*json.loads(text)),
        ):
            assert same in {f}
            assert not same.e1.flags.writeable


def test_just_over_a_microradian_is_enough():
    for c, side in np.random.default_rng(1).normal(size=(200, 2, 3)):
        axes = nt.frame(c, side)
        np.testing.assert_allclose(nt.frame(c, axes.c + 1.01e-6 * axes.e1).e1, axes.e1, atol=1e-9)


@pytest.mark.parametrize(
    ("c", "e1", "message"),
    [
        ((0, 0, 0), (1, 0, 0), "the centre c .* zero"),
        ((1e-155, 0, 0), (0, 1, 0), "the centre c .* subnormal"),
        ((1e155, 0, 0), (0, 1, 0), "the centre c .* infinite"),
        ((1, 0, 0), (0, 0, 0), "the along direction e1 .* zero"),
        ((1, 0, 0), (0, 1e-155, 0), "the along direction e1 .* subnormal"),
        ((1, 0, 0), (0, 1e155, 0), "the along direction e1 .* infinite"),
        ((1, 0, 0), (1e-153, 1e-157, 0), "part across the centre has a subnormal"),
        ((1, 0, 0), (5, 4.9e-6, 0), "parallel .* microradian"),
        ((1, 2, 3), (-2, -4, -6), "parallel .* microradian"),
        ((1, np.nan, 0), (0, 1, 0), r"c\[1\] is nan"),
        ((1, 0, 0), (0, 1), "e1 has shape"),
        ({"x": 1, "y": 0}, (0, 1, 0), "c has no key 'z'"),
        (SimpleNamespace(x=1, y=0), (0, 1, 0), "object with x, y and z"),
        ("xyz", (0, 1, 0), "real numbers"),
    ],
)
def test_refusals_name_their_cause(c, e1, message):
    with pytest.raises(nt.InputError, match=message):
        nt.frame(c, e1)


@pytest.mark.parametrize("e2", [(0, -1, 0), (0, 1.000001, 0), (0, 1e300, 0)])
def test_a_stored_frame_must_be_orthonormal_and_right_handed(e2):
    with pytest.raises(nt.InputError, match="orthonormal"):
        nt.patch.Frame((0, 0, 1), (1, 0, 0), e2)
