import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.mapping import reflect, refract
from nexttan.testing import assert_within_angle
from tests.normal_models import unit

VIEW, NORMALS = np.random.default_rng(0).normal(size=(2, 1000, 3)).astype(np.float32)
ANGLES = np.radians(np.arange(0.5, 90))


def ray(angles, sign):
    return np.stack([np.sin(angles), sign * np.cos(angles), 0 * angles], -1)


def test_a_mirror_reverses_only_the_part_along_its_normal():
    d, n, r = unit(VIEW), unit(NORMALS), reflect(VIEW * 1e30, NORMALS * 1e-30)
    assert_allclose((r * n).sum(1), -(d * n).sum(1), atol=1e-6)
    assert_allclose(np.cross(r, n), np.cross(d, n), atol=1e-6)


@pytest.mark.parametrize(("ior", "sign"), [(1.5, -1), (1.5, 1), (0.75, -1), (0.75, 1), (1, 1)])
def test_snells_law_and_the_critical_angle(ior, sign):
    sines = np.sin(ANGLES) * ior**sign
    found = refract(3 * ray(ANGLES, sign), (0, 2, 0), ior=ior)
    assert_array_equal(found.reflected, sines > 1)
    passed = ray(np.arcsin(np.minimum(sines, 1)), sign)
    expected = np.where(sines[:, None] > 1, ray(ANGLES, -sign), passed)
    assert_allclose(found.directions, expected, atol=2e-6)


def test_a_ray_leaves_a_slab_as_it_entered():
    normals = NORMALS * -np.sign((VIEW * NORMALS).sum(1, keepdims=True))
    ior = np.linspace(1.1, 2.4, 1000)
    inside = refract(VIEW, normals, ior=ior).directions
    assert_within_angle(refract(inside, -normals, ior=ior).directions, VIEW, 0.05)


def test_zero_is_finite_and_nan_stays_in_its_row():
    view, normals = [(0, 0, 0), (0, 2, 0), (np.nan, 0, 0)], [(0, 1, 0), (0, 0, 0), (0, 1, 0)]
    found = refract(view, normals, ior=0.5)
    for directions in (found.directions, reflect(view, normals)):
        assert directions[:2].tolist() == [[0, 0, 0], [0, 1, 0]]
        assert np.isnan(directions[2]).all()
    assert not found.reflected.any()


def test_in_place_and_same_bytes_everywhere(every_runtime):
    def run():
        view = np.tile(VIEW, (70, 1, 1))
        assert refract(view, NORMALS, ior=1.3, out=view).directions is view
        return view.tobytes()

    expected = np.tile(refract(VIEW, NORMALS, ior=1.3).directions, (70, 1, 1)).tobytes()
    assert set(every_runtime(run)) == {expected}


@pytest.mark.parametrize("ior", [0, -1, np.nan, [1, 2], "glass"])
def test_refuses_a_bad_index(ior):
    with pytest.raises(nt.InputError, match="ior"):
        refract(VIEW, NORMALS, ior=ior)
