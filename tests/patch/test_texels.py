import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.testing import frames
from tests.patch import model

FRAME = nt.frame((1, 2, 3), (0, 1, 0))
PATCH = FRAME, 0.3, 0.2, 640, 480


def modelled(i, j):
    axes, pairs = model.frame((1, 2, 3), (0, 1, 0)), np.broadcast(i, j)
    rows = [model.direction(axes, *PATCH[1:], float(x), float(y)) for x, y in pairs]
    return np.reshape(rows, (*pairs.shape, 3))


def test_the_reference_values():
    assert nt.dir(*PATCH, [1, 640], [1, 480]).tolist() == [
        [0.47725884428672466, 0.2647452933388336, 0.8379343203408218],
        [0.02567721171139782, 0.7411268186574113, 0.6708738476535455],
    ]


def test_bytes_follow_the_documented_order_on_every_runtime(every_runtime):
    i, j = np.arange(-10, 651.0), np.random.default_rng(0).uniform(-500, 1000, (200, 1))
    results = every_runtime(lambda: nt.dir(*PATCH, i, j))
    assert all(np.array_equal(result, results[0]) for result in results)
    assert results[0][::20].tobytes() == modelled(i, j[::20]).tobytes()
    found = every_runtime(lambda: b"".join(map(bytes, nt.patch.locate(*PATCH, results[0]))))
    assert len(set(found)) == 1


@pytest.mark.parametrize(
    "shapes",
    [((), ()), ((70,), ()), ((3, 1), (70,)), ((2, 1, 4), (3, 1)), ((3, 4), (3, 4)), ((0,), (2, 1))],
)
def test_columns_and_rows_broadcast_in_any_layout(shapes):
    rng = np.random.default_rng(1)
    i, j = (rng.uniform(0, 400, shape) for shape in shapes)
    for form in (np.asarray, np.flip, lambda x: x.astype(">i2"), lambda x: np.array(x, order="F")):
        assert_array_equal(nt.dir(*PATCH, form(i), form(j)), modelled(form(i), form(j)))


def test_a_row_against_a_column_allocates_nothing_of_the_maps_size():
    out = np.empty((480, 640, 3))
    tracemalloc.start()
    assert nt.dir(*PATCH, np.arange(1, 641), np.arange(1, 481)[:, None], out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 480 * 640 // 4
    assert_array_equal(out[-1, -1], modelled(640, 480))


@given(frames(skew=0.3), st.integers(0, 2**32 - 1), st.floats(1e-3, 0.7), st.floats(1e-3, 0.7))
def test_locate_undoes_dir(axes, seed, a, b):
    rng = np.random.default_rng(seed)
    patch = nt.frame(axes.normals, axes.bitangents), a, b, 64, 48
    i, j = np.concatenate([rng.uniform(-30, 100, (2, 50)), [[0.5, 64.5], [48.5, 0.5]]], axis=1)
    directions = nt.dir(*patch, i, j) * rng.uniform(0.1, 10, (52, 1))
    found = nt.patch.locate(*patch, directions)
    assert_allclose([found.i, found.j], [i, j], atol=1e-9)
    assert_array_equal(found.inside, (abs(i - 32.5) <= 32) & (abs(j - 24.5) <= 24))
    assert not nt.patch.locate(*patch, -directions).inside.any()


def test_locate_masks_what_has_no_place():
    patch = nt.frame((0, 0, 1), (1, 0, 0)), 0.5, 0.5, 4, 4
    odd = [[0, 0, 0], [1, 0, 0], [0, 0, -1], [1, 0, 1e-320], [np.nan, 0, 1]]
    i, _, inside = nt.patch.locate(*patch, odd)
    assert_array_equal(i, [0, 0, 0, np.finfo(float).max, np.nan])
    assert not inside.any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"frame": np.eye(3)}, "must come from nt.frame"),
        ({"a": 0}, "a is 0.0, .* above 0"),
        ({"b": -0.1}, "b is -0.1, .* above 0"),
        ({"a": np.nan}, "a is nan"),
        ({"a": 0.8, "b": 0.61}, "past 45 degrees"),
        ({"a": 1e200}, "past 45 degrees"),
        ({"w": 0}, "w is 0, .* at least 1"),
        ({"h": 2.5}, "h is 2.5, .* whole number"),
        ({"h": np.inf}, "h is inf"),
        ({"i": [1, np.nan]}, r"i\[1\] is nan"),
        ({"j": -np.inf}, "j is -inf"),
        ({"i": [1, 1e200]}, r"direction\[1\] so far outside"),
        ({"i": [1, 2], "j": [1, 2, 3]}, "do not broadcast"),
    ],
)
def test_refusals_name_their_cause(change, message):
    sound = {"frame": FRAME, "a": 0.8, "b": 0.6, "w": 4.0, "h": 3, "i": 1, "j": 1}
    assert nt.dir(**sound).shape == (3,)
    with pytest.raises(nt.InputError, match=message):
        nt.dir(**sound | change)
