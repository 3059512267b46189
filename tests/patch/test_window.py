import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.patch import Window

FRAME = nt.frame((1, 2, 3), (0, 1, 0))
PATCH = FRAME, 0.03, 0.02, 7, 5
origins = st.tuples(st.integers(-12, 12), st.integers(-12, 12))


def itself(directions):
    return directions


def covered(patch, origin):
    w, h = patch[3:]
    return {(origin[0] + x, origin[1] + y) for x in range(w) for y in range(h)}


def plane(directions):
    """Linear over the grid, so that bilinear filtering reproduces it."""
    return (directions @ np.array([FRAME.e1, FRAME.e2]).T) / (directions @ FRAME.c)[..., None]


@given(st.integers(1, 9), st.integers(1, 9), st.lists(origins, min_size=2, max_size=8))
def test_any_scrolls_leave_a_fresh_bake_and_evaluate_only_what_is_new(w, h, path):
    patch, asked = (*PATCH[:3], w, h), []

    def recording(directions):
        i, j, _ = nt.patch.locate(*patch, directions)
        asked.extend(zip(np.rint(i - 1), np.rint(j - 1), strict=True))
        return directions

    window = Window(*patch, recording, origin=path[0])
    assert sorted(asked) == sorted(covered(patch, path[0]))
    for origin in path[1:]:
        asked.clear()
        new, uploaded = covered(patch, origin) - covered(patch, window.origin), window.canvas.copy()
        for region in window.scroll(origin):
            uploaded[region] = window.canvas[region]
        assert sorted(asked) == sorted(new)
        fresh = Window(*patch, itself, origin=origin)
        assert window.canvas.tobytes() == uploaded.tobytes() == fresh.canvas.tobytes()


@given(origins)
def test_the_documented_layout_and_offset(origin):
    window = Window(*PATCH, itself, origin=origin)
    columns, rows = origin[0] + np.arange(7), origin[1] + np.arange(5)[:, None]
    expected = nt.dir(*PATCH, columns + 1, rows + 1)
    assert_array_equal(window.canvas[rows % 5, columns % 7], expected)
    assert_array_equal(window.unrolled(), expected)
    assert window.offset == (origin[0] * (2 * 0.03 / 7), origin[1] * (2 * 0.02 / 5))
    assert window.frame is FRAME


def test_a_large_window_is_baked_in_pieces_from_a_reused_buffer():
    patch, buffer, reports = (*PATCH[:3], 500, 400), np.empty(200_000), []
    window = Window(*patch, lambda n: np.negative(n[:, 0], out=buffer[: len(n)]))
    window.scroll((-333, 77), progress=lambda *report: reports.append(report))
    expected = nt.dir(*patch, np.arange(-332, 168), np.arange(78, 478)[:, None])
    assert_array_equal(window.unrolled(), -expected[..., 0])
    assert len(reports) > 2
    assert reports[-1] == (333 * 400 + 167 * 77,) * 2


@pytest.mark.parametrize("calls_left", range(3))
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_function_that_raises_leaves_the_window_as_it_was(calls_left, error):
    budget = iter(range(calls_left + 1))

    def failing(directions):
        if next(budget, None) is None:
            raise error
        return directions

    window = Window(*PATCH, failing)
    before = window.canvas.tobytes()
    with pytest.raises(error):
        window.scroll((3, -2))
    assert (window.origin, window.canvas.tobytes()) == ((0, 0), before)


@given(origins, st.integers(0, 2**32 - 1))
def test_reading_crosses_the_wrap_and_clamps_at_the_edge(origin, seed):
    window = Window(*PATCH, plane, origin=origin)
    x, y = np.random.default_rng(seed).uniform(-1, 9, (2, 200))
    directions = nt.dir(*PATCH, origin[0] + x, origin[1] + y)
    inside = (abs(x - 4) <= 3.5) & (abs(y - 3) <= 2.5)
    for filter, snap in (("linear", np.asarray), ("nearest", np.rint)):
        at = nt.dir(*PATCH, origin[0] + snap(x).clip(1, 7), origin[1] + snap(y).clip(1, 5))
        samples = window.read(3 * directions, filter=filter)
        assert_array_equal(samples.inside, inside)
        assert_allclose(samples.values, plane(at) * inside[:, None], atol=1e-14)
    assert not window.read([*-directions, [0, 0, 0], [np.nan] * 3]).inside.any()


@pytest.mark.parametrize("dtype", [*"?bBhHiIqQefd", ">u2"])
@pytest.mark.parametrize("texel", [(), (3,), (2, 2)])
def test_every_real_dtype_and_texel_shape_is_read(dtype, texel):
    canvas = np.random.default_rng(0).integers(-100, 100, (5, 7, *texel)).astype(dtype)
    window = Window(*PATCH, None, canvas=canvas)
    centres = nt.dir(*PATCH, np.arange(1, 8), np.arange(1, 6)[:, None])
    nearest = window.read(centres, filter="nearest").values
    assert nearest.dtype.name == canvas.dtype.name
    assert_array_equal(nearest, canvas)
    between = window.read(nt.dir(*PATCH, 2.5, 3.5)).values
    assert_allclose(between, canvas[2:4, 1:3].astype(float).mean((0, 1)), rtol=1e-9, atol=1e-9)


def from_stored_canvas(window):
    stored = np.asfortranarray(window.canvas)
    return Window(*PATCH, itself, origin=window.origin, canvas=stored)


@pytest.mark.parametrize(
    "clone",
    [copy.copy, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w, 5)), from_stored_canvas],
)
def test_a_copy_has_the_same_bits_and_scrolls_alone(clone):
    window = Window(*PATCH, itself, origin=(-3, 9))
    before, twin = window.canvas.tobytes(), clone(window)
    assert (twin.frame, twin.origin, twin.canvas.tobytes()) == (FRAME, (-3, 9), before)
    twin.scroll((0, 8))
    assert twin.canvas.tobytes() == Window(*PATCH, itself, origin=(0, 8)).canvas.tobytes()
    assert window.canvas.tobytes() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Window(*PATCH, lambda n: 1.0), r"shape \(\) for 35 directions"),
        (lambda: Window(*PATCH, lambda n: None), "the result of function is None"),
        (lambda: Window(*PATCH, np.zeros((5, 7))), "must be a function"),
        (lambda: Window(*PATCH, None), "function is None"),
        (lambda: Window(*PATCH, None, canvas=np.zeros((5, 7))).scroll((1, 0)), "function is None"),
        (lambda: Window(*PATCH, None, canvas=np.zeros((7, 5))), r"must start with \(h, w\)"),
        (lambda: Window(*PATCH, itself, canvas=np.zeros((5, 7))).scroll((1, 0)), "canvas holds"),
        (lambda: Window(*PATCH, itself, origin=(0.5, 0)), r"origin\[0\] is 0.5"),
        (lambda: Window(*PATCH, itself, origin=(0, 2**60)), r"origin\[1\] .* at most"),
        (lambda: Window(*PATCH, itself).scroll(3), r"must be \(column, row\)"),
        (lambda: Window(*PATCH[:4], 40_000, itself), "h is 40000, .* at most 32,768"),
        (lambda: Window(*PATCH, itself).read([0, 0, 1], filter="cubic"), "filter is 'cubic'"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()
