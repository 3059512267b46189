import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error, error_by_tilt, measure
from nexttan.codec import Encoding

FLAT = np.tile(np.float32([0, 0, 1]), (6, 5, 1))


def test_angles_match_numpy_in_float64():
    a, b = np.random.default_rng(0).normal(size=(2, 5000, 3))
    expected = np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))
    np.testing.assert_allclose(angular_error(a, b), expected, rtol=6e-8)


@pytest.mark.parametrize("degrees", [1e-9, 1e-5, 0.01, 90, 179.99])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_small_angles_keep_their_digits_at_any_length(degrees, scale):
    a, b = ([np.cos(t), np.sin(t), 0] for t in (1, 1 + np.radians(degrees)))
    assert angular_error(np.multiply(a, scale), b) == pytest.approx(degrees, rel=1e-4)


def test_angles_broadcast_and_take_any_dtype_and_out():
    out = np.empty((2, 3), np.float32)
    a = np.int16([[[1, 0, 0]], [[0, -2, 0]]])
    assert angular_error(a, np.eye(3, dtype=">f8"), out=out) is out
    assert out.tolist() == [[0, 90, 90], [90, 180, 90]]


def test_nan_stays_in_its_element_and_zero_is_named():
    found = angular_error([[np.nan, 0, 1], [0, 0, 1], [np.inf, 0, 0]], [0, 0, 1])
    np.testing.assert_array_equal(found, [np.nan, 0, np.nan])
    with pytest.raises(nt.InputError, match=r"b\[1\] is \(0, 0, 0\)"):
        angular_error(FLAT[:, :2], [[0, 0, 1], [0, 0, 0]])


def test_angles_are_the_same_on_every_runtime(every_runtime):
    a, b = np.random.default_rng(0).standard_normal((2, 50_001, 3), np.float32)
    assert len(set(every_runtime(lambda: angular_error(a, b).tobytes()))) == 1


def test_two_channels_over_the_hemisphere_and_near_the_pole():
    encoding = Encoding("xy", 8, signed=False)
    report = measure(encoding)
    assert (round(report.mean, 2), round(report.worst, 1), report.outside) == (0.47, 5.8, 0)
    profile = error_by_tilt(encoding, bands=6)
    assert profile.tilt.tolist() == [15, 45, 75]
    assert 0.35 < profile.worst[0] < 0.37


def test_statistics_of_known_errors():
    """Two signed bits round all within 30 degrees of +Z to it, so the error is the tilt."""
    tilts = np.linspace(0, 25, 101)
    normals = np.stack([np.sin(np.radians(tilts)), 0 * tilts, np.cos(np.radians(tilts))], -1)
    report = measure(Encoding("xy", 2), normals)
    np.testing.assert_allclose(report.errors, tilts, atol=1e-5)
    found = report.bits, report.mean, report.median, report.p95, report.p99, report.worst
    assert found == pytest.approx((4, 12.5, 12.5, 23.75, 24.75, 25))
    profile = error_by_tilt(Encoding("xy", 2), normals[[4, 12, 88]], bands=18)
    np.testing.assert_allclose(profile, [[5, 25], [2, 22], [3, 22]], atol=1e-5)


def test_unsigned_codes_bias_a_flat_map():
    report = measure(Encoding("xyz", signed=False), FLAT)
    assert report.errors.shape == (6, 5)
    assert report.mean == pytest.approx(np.degrees(np.arctan(2**0.5 / 255)))


@pytest.mark.parametrize("encoding", [Encoding("xy"), Encoding("hemi-octahedral"), "bc5-signed"])
def test_a_normal_outside_the_domain_costs_its_distance_from_it(encoding):
    normals = FLAT.copy()
    normals[1, 2], normals[5, 4] = (1, 0, -1), (0, 0, -1)
    report = measure(encoding, normals)
    assert report.outside == 2
    assert [report.errors[1, 2], report.errors[5, 4], report.median] == pytest.approx([45, 90, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bc5"], "needs a map"),
        (["bc5", FLAT[0]], "height, width, 3"),
        (["octahedral"], "nt.codec.Encoding"),
        ([Encoding("xy"), FLAT[:0]], "nothing to measure"),
        ([Encoding("xy"), [[0, 0, 1], [0, 0, 0]]], r"normals\[1\] is \(0, 0, 0\)"),
        ([Encoding("xy"), [[0, 0, 1], [0, np.nan, 1]]], r"normals\[1, 1\] is nan"),
        ([Encoding("xy"), np.uint8([128, 128, 255])], "decode them first"),
    ],
)
def test_bad_arguments(arguments, message):
    for function in (measure, error_by_tilt):
        with pytest.raises(nt.InputError, match=message):
            function(*arguments)
