import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.patch import Window, normal_map
from tests.normal_models import unit

FRAME = nt.frame((1, 2, 3), (0, 1, 0))
SHIFT, RADIUS = np.array([0.9, -0.6, 0.3]), 2.0


def shifted_sphere(n):
    """Heights that move the sphere's centre to SHIFT, so that its normals have a closed form."""
    along = (n * SHIFT).sum(-1)
    return along + np.sqrt(along * along + RADIUS**2 - SHIFT @ SHIFT) - RADIUS


def grid(w, h):
    return np.arange(1, w + 1), np.arange(1, h + 1)[:, None]


def test_object_normals_converge_to_the_closed_form_at_second_order():
    errors = []
    for scale in (1, 2, 16):
        patch = FRAME, 0.8, 0.55, 30 * scale, 17 * scale
        n = nt.dir(*patch, *grid(*patch[3:]))
        exact = ((RADIUS + shifted_sphere(n))[..., None] * n - SHIFT) / RADIUS
        baked = normal_map(*patch, shifted_sphere, radius=RADIUS, space="object")
        errors.append(np.abs(baked - exact).max())
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.05)
    assert errors[2] < 1e-5


def test_tangent_normals_are_object_normals_in_each_texels_frame():
    patch, (i, j) = (FRAME, 0.8, 0.55, 30, 17), grid(30, 17)
    n = nt.dir(*patch, i, j)
    tangent = unit(nt.dir(*patch, i + 1e-4, j) - nt.dir(*patch, i - 1e-4, j))
    m = normal_map(*patch, shifted_sphere, radius=RADIUS)
    turned = m[..., :1] * tangent + m[..., 1:2] * np.cross(n, tangent) + m[..., 2:] * n
    assert_allclose(turned, normal_map(*patch, shifted_sphere, radius=2, space="object"), atol=1e-9)


def test_a_bare_sphere_is_exactly_flat():
    flat = normal_map(FRAME, 0.7, 0.7, 9, 4, lambda n: np.full(len(n), 3, np.uint8))
    assert flat.tobytes() == np.tile([0.0, 0.0, 1.0], (4, 9, 1)).tobytes()


@pytest.mark.parametrize("space", ["tangent", "object"])
def test_a_window_of_normals_scrolls_to_the_same_bytes_on_every_runtime(space, every_runtime):
    patch = FRAME, 0.3, 0.2, 300, 250
    expected = normal_map(*patch, shifted_sphere, radius=RADIUS, space=space)
    away = Window.of_normals(*patch, shifted_sphere, radius=RADIUS, space=space, origin=(-77, 31))

    def scrolled():
        window = pickle.loads(pickle.dumps(away))
        window.scroll((0, 0))
        return window.canvas

    for canvas in every_runtime(scrolled):
        assert_array_equal(canvas, expected)


@pytest.mark.parametrize(
    ("height", "options", "message"),
    [
        (lambda n: np.where(n[:, 1] > 0.6, np.nan, 0), {}, r"height is nan at \["),
        (lambda n: n[:, 0] - 5, {}, r"radius \+ height above 0"),
        (lambda n: n, {}, "one number for each direction"),
        (None, {}, "height is a NoneType"),
        (shifted_sphere, {"radius": -1}, "radius is -1"),
        (shifted_sphere, {"space": "world"}, "space is 'world'"),
    ],
)
def test_refusals_name_their_cause(height, options, message):
    with pytest.raises(nt.InputError, match=message):
        normal_map(FRAME, 0.3, 0.2, 8, 8, height, **options)


def test_texels_too_small_to_tell_apart_are_refused():
    with pytest.raises(nt.InputError, match=r"a texel is 2\.5e-201 across"):
        normal_map(FRAME, 1e-200, 0.2, 8, 8, shifted_sphere)
