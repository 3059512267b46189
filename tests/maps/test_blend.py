import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nexttan as nt
from nexttan.testing import unit_vectors
from tests.normal_models import (
    assert_same_bytes,
    assert_unit,
    extreme_vectors,
    random_normals,
    unit,
)

FLAT = [0, 0, 1]
METHODS = ["rnm", "whiteout", "udn", "slope", "lerp"]


def rotated(base, detail):
    """Rodrigues' formula, with the axis and the angle from +Z to the base; for -Z, about x."""
    base, detail = unit(base), unit(detail)
    axis = unit(np.where(base[:, :2].any(-1, keepdims=True), np.cross(FLAT, base), [1, 0, 0]))
    angle = np.arctan2(np.hypot(base[:, :1], base[:, 1:2]), base[:, 2:])
    along = axis * (axis * detail).sum(-1, keepdims=True)
    return along + (detail - along) * np.cos(angle) + np.cross(axis, detail) * np.sin(angle)


@given(unit_vectors(100))
def test_rnm_identities(normals):
    np.testing.assert_allclose(nt.rnm(normals, FLAT), normals, atol=1e-6)
    np.testing.assert_allclose(nt.rnm(FLAT, normals), normals, atol=1e-6)


@given(
    unit_vectors((2, 100)),
    st.sampled_from([1, 1.00001, 1e-25, 7, 1e25]),
    st.sampled_from([1, 1.00001, 0.3]),
)
def test_rnm_is_the_shortest_rotation(pairs, base_length, detail_length):
    base, detail = pairs
    result = nt.rnm(base * base_length, detail * detail_length)
    np.testing.assert_allclose(result, rotated(base, detail), atol=3e-6)
    assert_unit(result)


def test_rnm_at_and_near_its_singularity():
    np.testing.assert_allclose(
        nt.rnm([0, 0, -1], [0.36, 0.48, 0.8]), [0.36, -0.48, -0.8], atol=1e-6
    )
    base = unit([[0.6 * e, 0.8 * e, -1] for e in np.logspace(-9, -1, 50)])
    detail = random_normals(50)
    np.testing.assert_allclose(nt.rnm(base, detail), rotated(base, detail), atol=1e-6)


def test_the_other_blends_follow_their_formulas():
    a, b = random_normals(500, 1, max_tilt=85), random_normals(500, 2, max_tilt=85)
    xy, az, bz = a[:, :2] + b[:, :2], a[:, 2:], b[:, 2:]
    expected = {
        "whiteout": np.hstack([xy, az * bz]),
        "udn": np.hstack([xy, az]),
        "slope": np.hstack([a[:, :2] / az + b[:, :2] / bz, np.ones_like(az)]),
        "lerp": a + b,
    }
    for method, vectors in expected.items():
        np.testing.assert_allclose(nt.blend(a, b, method=method), unit(vectors), atol=1e-5)
    np.testing.assert_allclose(
        nt.blend(a, b, method="lerp", weight=0.3), unit(a + 0.3 * (b - a)), atol=1e-6
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_mask_fades_from_the_base_to_the_blend(method):
    base, detail = random_normals((9, 9), 1, max_tilt=60), random_normals((9, 9), 2, max_tilt=60)
    mask = np.linspace(0, 1, 81).reshape(9, 9, 1)
    full = nt.blend(base, detail, method=method, weight=1)
    for weight in (mask, mask[..., 0]):
        result = nt.blend(3 * base, detail, method=method, weight=weight)
        np.testing.assert_allclose(result, unit(base + mask * (full - base)), atol=1e-6)


def test_strength_follows_its_formulas():
    m, scales = random_normals(500, max_tilt=89), np.linspace(-3, 3, 500)
    xy = m[:, :2] * scales[:, None]
    np.testing.assert_allclose(nt.strength(m, scales), unit(np.hstack([xy, m[:, 2:]])), atol=1e-6)
    z = np.sqrt(np.maximum(0, 1 - (xy * xy).sum(-1, keepdims=True)))
    np.testing.assert_allclose(
        nt.strength(m, scales, method="xy"), unit(np.hstack([xy, z])), atol=2e-5
    )
    assert nt.strength([1, 0, 0], 0).tolist() == FLAT


@pytest.mark.parametrize("method", METHODS)
def test_finite_input_gives_unit_output(method):
    extreme = extreme_vectors()
    assert_unit(nt.blend(extreme[:, None], extreme[::7], method=method))
    assert_unit(nt.blend(extreme, -extreme, method=method, weight=0.5))


@pytest.mark.parametrize("method", ["slope", "xy"])
def test_any_finite_strength_gives_unit_output(method):
    extreme = extreme_vectors()
    assert_unit(nt.strength(extreme[:, None], np.unique(extreme), method=method))


@pytest.mark.parametrize("method", METHODS)
def test_a_bad_texel_does_not_touch_its_neighbours(method):
    base, detail = random_normals(128, 1, max_tilt=80), random_normals(128, 2)
    clean = nt.blend(base, detail, method=method, weight=0.7)
    base[3], detail[4], base[5] = np.nan, np.nan, 0
    result = nt.blend(base, detail, method=method, weight=0.7, out=base)
    assert np.flatnonzero((result != clean).any(-1)).tolist() == [3, 4, 5]
    assert np.flatnonzero(np.isnan(result).any(-1)).tolist() == [3, 4]


def test_same_bytes_on_every_runtime(every_runtime):
    base, detail = random_normals(200_003, 1), random_normals(200_003, 2)
    assert_same_bytes(every_runtime(lambda: nt.rnm(base, detail)))
    assert_same_bytes(every_runtime(lambda: nt.blend(base, detail, method="slope", weight=0.3)))
    assert_same_bytes(every_runtime(lambda: nt.strength(base, 1.3, method="xy")))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nt.rnm(np.uint8([128, 128, 255]), FLAT), "decode them first"),
        (lambda: nt.rnm(np.ones((2, 3)), np.ones((3, 3))), "do not broadcast"),
        (lambda: nt.blend(FLAT, FLAT, weight=np.uint8([0, 255])), r"weight\[1\] is 255"),
        (lambda: nt.blend(FLAT, FLAT, weight=np.nan), "must be finite"),
        (lambda: nt.blend(FLAT, FLAT, method="overlay"), "method is 'overlay'"),
        (lambda: nt.strength(FLAT, np.inf), "must be finite"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()


@pytest.mark.parametrize("function", [nt.rnm, nt.mapping.reflect, nt.texture.combine])
def test_a_number_past_float32_is_refused_and_not_turned_into_nan(function):
    with pytest.raises(
        nt.InputError, match=r"\[1, 2\] is -1e\+300, which is too large for float32"
    ):
        function([[0, np.inf, 1], [0, 0, -1e300]], [0, 0, 1])
