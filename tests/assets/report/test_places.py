"""A finding's place on the model, and the same place on its map."""

from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._objects import Geometry
from nexttan.assets._report._places import locate
from nexttan.io._scene import Use

#: u runs along -z and v along y, on a wall that faces +x at x = 5.
WALL = nt.mapping.parametric_mesh(lambda u, v: (0, v, -2 * u), 3, 3)
MATRIX = np.eye(4) + np.eye(4, k=3) * 5
USE = Use(
    "wall",
    Geometry.of(WALL),
    MATRIX,
    nt.Material("m", normal_texture=nt.Texture("wall_n.png", Path("/maps/wall_n.png"))),
)


@pytest.mark.parametrize(("where", "position"), [("wall", (5, 0.9, -0.4)), ("a/wall_n.png", None)])
def test_a_point_and_its_texel_are_found_from_either(where, position):
    finding = nt.assets.Finding("seam", "warning", "", "", (where,), 1, None, position)
    place = locate(finding, [USE], lambda _: (0.2, 0.1))
    np.testing.assert_allclose([place.point, place.facing], [(5, 0.9, -0.4), (1, 0, 0)], atol=1e-5)
    assert place.mark == pytest.approx((0.2, 0.1), abs=1e-5)


def test_a_fault_of_a_whole_part_marks_no_place():
    finding = nt.assets.Finding("tangents-missing", "warning", "", "", ("wall",), 1)
    place = locate(finding, [USE], None)
    assert (place.use, place.point, place.mark) == (USE, None, None)
