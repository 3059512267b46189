"""The renderers are read correctly, before anything is concluded from them."""

import numpy as np
import pytest

from nexttan.testing import assert_within_angle
from tests import shapes
from tests.engines.renderers import RENDERERS, SIZE, Shot
from tests.engines.scenes import write_scene
from tests.normal_models import unit

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("name", RENDERERS)
def test_a_plain_sphere_has_its_closed_form(name, tmp_path):
    _, draw, suffix = RENDERERS[name]
    (render,) = draw([Shot(write_scene(tmp_path, suffix, shapes.sphere(128, 64)), (3, 2, 4), 1.1)])

    back = unit((3, 2, 4))
    right = unit(np.cross((0, 1, 0), back))
    down, across = 2.2 * ((np.indices((SIZE, SIZE, 1))[:2] + 0.5) / SIZE - 0.5)
    rim = np.hypot(across, down)
    exact = across * right - down * np.cross(back, right) + np.sqrt(1 - rim.clip(0, 1) ** 2) * back
    inside, outside = rim[..., 0] < 0.9, rim[..., 0] > 1.01
    assert render.covered[inside].all() and not render.covered[outside].any()
    assert render.positions is None or np.abs(render.positions - exact)[inside].max() < 0.002
    assert_within_angle(render.normals[inside], exact[inside], 0.1)
