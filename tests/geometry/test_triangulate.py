import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt

KITE = [[0, -2, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0]]  # 1-3 is the shorter diagonal
SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
ALONG_02, ALONG_13 = [[0, 1, 2], [0, 2, 3]], [[0, 1, 3], [1, 2, 3]]


def star(seed, count):
    random = np.random.default_rng(seed)
    turns = (np.arange(count) + 0.9 * random.random(count)) * (2 * np.pi / count)
    return np.stack([np.cos(turns), np.sin(turns)], 1) * random.uniform(0.1, 1, (count, 1))


OUTLINES = {
    "L": [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)],
    "comb": [(0, -1), (9, -1), *((x, 3 * (x % 2)) for x in range(9, -1, -1))],
    "collinear": [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (1, 2), (0, 2), (0, 1)],
    "repeated": [(0, 0), (2, 0), (2, 0), (2, 2), (1, 1), (1, 1), (0, 2)],
    "keyhole": [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
    "spiral": np.transpose(
        [[0, 5, 5, 1, 1, 3, 3, 2, 2, 4, 4, 0], [0, 0, 5, 5, 2, 2, 3, 3, 4, 4, 1, 1]]
    ),
} | {f"star of {count}": star(count, count) for count in (5, 8, 30, 500)}


def areas(outlines):
    x, y = np.moveaxis(outlines, -1, 0)
    return (x * np.roll(y, -1, -1) - y * np.roll(x, -1, -1)).sum(-1) / 2


def assert_tiles(outline, triangles):
    """Signed areas always add up, so a piece outside the outline forces another to be reversed."""
    pieces = areas(outline[triangles])
    assert len(pieces) == len(outline) - 2
    assert pieces.min() >= 0
    assert pieces.sum() == pytest.approx(areas(outline))


@pytest.mark.parametrize("outline", OUTLINES.values(), ids=OUTLINES)
@pytest.mark.parametrize(
    "axes", [[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [0, 1, 0]], [[0, 2, 2], [1, 0, 0]]]
)
def test_polygons_are_cut_inside_their_outline(outline, axes):
    for start in range(min(len(outline), 12)):
        rolled = np.roll(np.float32(outline), start, axis=0).astype(float)
        assert_tiles(rolled, nt.triangulate(rolled @ axes, face_sizes=[len(rolled)]).indices)


def test_a_polygon_at_the_limit():
    outline = star(0, 10_000).astype(np.float32).astype(float)
    assert_tiles(outline, nt.triangulate(outline @ np.eye(2, 3), face_sizes=[10_000]).indices)


def test_outlines_that_cross_themselves_still_use_every_corner():
    random = np.random.default_rng(0)
    for count in range(5, 60):
        found = nt.triangulate(random.integers(0, 3, (count, 3)), face_sizes=[count])
        assert found.corners.shape == (count - 2, 3)
        assert set(found.corners.flat) == set(range(count))


@pytest.mark.parametrize(
    ("positions", "uvs", "quads", "expected"),
    [
        (KITE, None, "fixed", ALONG_02),
        (KITE, [[0, 0], [2, 0], [0, 1], [-2, 0]], "shortest", ALONG_13),
        (KITE, [[0, 0], [2, 0], [0, 1], [-2, 0]], "mikktspace", ALONG_02),
        (KITE, np.array(SQUARE)[:, :2], "mikktspace", ALONG_13),
        (KITE, None, "mikktspace", ALONG_13),
        (SQUARE, np.array(SQUARE)[:, :2], "mikktspace", ALONG_02),
    ],
)
def test_quad_rules(positions, uvs, quads, expected):
    assert nt.triangulate(positions, [range(4)], uvs=uvs, quads=quads).indices.tolist() == expected


def test_triangles_lead_back_to_their_corners_and_faces():
    random = np.random.default_rng(1)
    sizes = random.integers(3, 8, 20_000)
    indices = random.integers(0, 999, sizes.sum())
    found = nt.triangulate(random.normal(size=(999, 3)), indices, face_sizes=sizes)
    assert_array_equal(found.indices, indices[found.corners])
    assert_array_equal(found.faces, np.repeat(np.arange(len(sizes)), sizes - 2))
    assert (np.repeat(np.arange(len(sizes)), sizes)[found.corners] == found.faces[:, None]).all()
