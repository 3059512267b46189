"""Welds, islands, shared edges and twins, against models made of dictionaries."""

from collections import defaultdict

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._edges import shared_edges
from nexttan._geometry._twins import Twins
from nexttan._geometry._welding import distinct_points, uv_islands, weld_points


@pytest.fixture(params=[(0, 2), (1, 2), (40, 2), (900, 2), (150, 3), (300, 9)], ids=str)
def soup(request):
    """Triangles on a lattice so small that they repeat, collapse, and crowd their edges."""
    count, side = request.param
    random = np.random.default_rng(count)
    values = random.integers(0, side, (count, 3, 5)).astype(np.float32)
    values[(values == 0) & (random.random(values.shape) < 0.5)] = -0.0
    return values[..., :3], values[..., 3:] % 2


def as_tuples(triangles):
    return [tuple(map(tuple, triangle)) for triangle in triangles.tolist()]


def test_each_point_names_the_first_at_its_position(soup):
    points, firsts = soup[0].reshape(-1, 3)[1:], {}
    expected = [firsts.setdefault(tuple(point), row) for row, point in enumerate(points.tolist())]
    assert weld_points(points).tolist() == expected


def test_points_whose_hashes_collide_weld_only_to_their_equals(every_runtime):
    """Among 400,000 points, about 19 pairs share a hash of 32 bits. Each point is there twice."""
    random = np.random.default_rng(0)
    points = np.column_stack([np.arange(400_000), random.random((400_000, 2))])
    chosen = random.permutation(800_000) // 2
    expected = np.unique(chosen, return_index=True)[1][chosen]
    for found in every_runtime(lambda: weld_points(points[chosen])):
        np.testing.assert_array_equal(found, expected)


def test_points_must_be_finite():
    with pytest.raises(nt.InputError, match="points"):
        weld_points([[0, np.nan, 0]])


def test_each_triangle_names_the_first_of_its_island(soup):
    corners = [set(triangle) for triangle in as_tuples(np.concatenate(soup, axis=2))]
    expected = {}
    for first in range(len(corners)):
        reached = [] if first in expected else [first]
        while reached:
            expected |= dict.fromkeys(reached, first)
            seen = set().union(*(corners[t] for t in reached))
            reached = [t for t, own in enumerate(corners) if t not in expected and own & seen]
    assert uv_islands(*soup).tolist() == [expected[t] for t in range(len(corners))]


def test_an_edge_is_shared_by_exactly_two_that_are_wound_alike(soup):
    users = defaultdict(list)
    for t, triangle in enumerate(as_tuples(soup[0])):
        for k in range(3):
            start, end, apex = triangle[k:] + triangle[:k]
            users[frozenset([start, end])].append((3 * t + k, start, apex))
    pairs = [pair for pair in users.values() if len(pair) == 2]
    expected = [(a[0], b[0]) for a, b in pairs if a[1] != b[1] and a[2] != b[2]]
    edges = shared_edges(soup[0])
    assert list(zip(edges.starts[:, 0], edges.ends[:, 1], strict=True)) == expected


def test_a_twin_is_the_first_on_the_same_points_wound_the_other_way(soup):
    triangles, firsts = as_tuples(soup[0]), {}
    for t, triangle in enumerate(triangles):
        for k in range(3 if len(set(triangle)) == 3 else 0):
            firsts.setdefault(triangle[k:] + triangle[:k], t)
    count = len(triangles)
    twins = Twins(soup[0].reshape(-1, 3), np.arange(3 * count, dtype=np.uint32).reshape(-1, 3))
    found, _ = twins.find(np.arange(count, dtype=np.int32), np.ones((count, 3), np.float32))
    assert found.tolist() == [firsts.get(triangle[::-1], -1) for triangle in triangles]


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("count", [0, 1, 200])
def test_distinct_points_are_sorted_by_value(width, count):
    points = np.random.default_rng(count).integers(-2, 3, (count, width)).astype(np.float32)
    rows = points.tolist()
    expected = [list(row) for row in sorted(set(map(tuple, rows)))]
    kept, places = distinct_points(points)
    assert kept.tolist() == [rows.index(row) for row in expected]
    assert places.tolist() == [expected.index(row) for row in rows]
