"""The jump in the shading normal across UV seams, against closed forms."""

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames._seams import measure_seams
from nexttan._geometry._edges import shared_edges
from nexttan._geometry._gpu_mesh import triangle_mesh
from tests import shapes

FLAT = np.tile(np.float32([0, 0, 1]), (8, 8, 1))


def corners(mesh):
    return triangle_mesh(mesh).per_corner("positions").reshape(-1, 3, 3)


def mirrored_quads():
    """Two quads in one plane, with u = 0.1, 0.9, 0.1 across them."""
    positions = [[x, y, 0] for y in (0, 1) for x in (0, 1, 2)]
    uvs = [[u, v] for v in (0.1, 0.9) for u in (0.1, 0.9, 0.1)]
    return nt.Mesh(positions, [[0, 1, 4, 3], [1, 2, 5, 4]], uvs=uvs)


def leaning(x, y):
    return np.tile([x, y, np.sqrt(1 - x * x - y * y)], (8, 8, 1))


def test_every_edge_of_a_closed_mesh_is_shared_once(every_runtime):
    positions = corners(shapes.cube())
    edges = shared_edges(positions)
    assert len(edges.starts) == 18
    for pairs in edges:
        assert np.array_equal(*positions.reshape(-1, 3)[pairs.T])
    large = corners(shapes.wave(150, 150))
    first, *others = every_runtime(lambda: shared_edges(large))
    assert len(first.starts) == 3 * 150**2 - 2 * 150
    assert all(np.array_equal(first, other) for other in others)


def test_sheets_fins_and_nothing_share_no_edges():
    one = corners(shapes.plane())[:1]
    fins = np.float32([[[0, 0, 0], [1, 0, 0], [0, y, z]] for y, z in ((1, 0), (0, 1), (1, 1))])
    for positions in (one[:0], np.vstack([one, one[:, ::-1]]), fins, fins[:2]):
        assert not shared_edges(positions).starts.size


@pytest.mark.parametrize("target", ["blender", "threejs", "godot", "orthonormal", "derivative"])
def test_a_mirror_doubles_the_lean_across_it_and_keeps_the_lean_along_it(target):
    sin = np.sin(np.radians(10))
    square = mirrored_quads()
    across = measure_seams(square, leaning(sin, 0), target)
    assert across.degrees == pytest.approx([20], abs=1e-3)
    assert across.excess == pytest.approx([20], abs=1e-3)
    assert sorted(across.faces[0]) == [0, 1]
    assert (across.midpoints.tolist(), across.lengths.tolist()) == ([[1, 0.5, 0]], [1])
    assert measure_seams(square, leaning(0, sin), target).degrees == pytest.approx([0], abs=1e-3)


def test_hard_edges_are_no_seams_and_soft_ones_under_a_flat_map_are_clean():
    assert not measure_seams(shapes.cube(), FLAT, "blender").degrees.size
    smooth = measure_seams(shapes.cube(smooth=True), FLAT, "blender")
    assert smooth.degrees == pytest.approx([0] * 12, abs=1e-3)


def flattening_map(size=192):
    """What makes the smooth cube's sides flat in the orthonormal basis, from its closed form."""
    v, u = (np.mgrid[size - 1 : -1 : -1, :size] + 0.5) / size
    x, y = (((t % 1) - 0.5) / 0.375 for t in (3 * u, 2 * v))
    normal = np.dstack([x, y, np.ones_like(x)])
    # At a corner (x, y) the tangent is +x made square to the normal: (2, -xy, -x), scaled.
    tangent = np.dstack([np.full_like(x, 2), -x * y, -x])
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    tangent -= normal * (tangent * normal).sum(axis=2, keepdims=True)
    tangent /= np.linalg.norm(tangent, axis=2, keepdims=True)
    return np.dstack([tangent[..., 2], np.cross(normal, tangent)[..., 2], normal[..., 2]])


def test_a_crease_that_the_map_puts_back_is_no_seam_unless_the_basis_is_wrong():
    cube, flattening = shapes.cube(smooth=True), flattening_map()
    assert measure_seams(cube, flattening, "orthonormal").degrees.max() < 1
    assert measure_seams(cube, flattening, "blender").excess.max() > 5


def test_noise_is_not_taken_for_a_seam():
    noise = np.random.default_rng(0).normal((0, 0, 1), (0.2, 0.2, 0), (256, 256, 3))
    seams = measure_seams(shapes.cube(smooth=True), noise, "blender")
    assert np.median(seams.degrees) > 10
    assert np.median(seams.excess) == 0
