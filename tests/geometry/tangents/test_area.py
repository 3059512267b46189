"""`method="area"` weights a corner by its angle and by its two edges' lengths."""

import numpy as np
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan.analysis import angular_error
from tests import shapes


def test_a_thin_bevel_hardly_bends_a_large_face():
    """Two right angles meet at the origin. Their u runs along x and at 45 degrees to it."""
    thin = 1 / 64
    positions = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [-thin, 0, 0]])
    uvs = [[0, 0], [1, 0], [0, 1], [-thin, thin]]
    mesh = nt.Mesh(positions, [[0, 1, 2], [0, 2, 3]], uvs=uvs)
    for method, weight in ("mikktspace", 1), ("area", thin):
        x, y = np.array([1, 0]) + weight * np.sqrt([0.5, 0.5])
        expected = [x / np.hypot(x, y), y / np.hypot(x, y), 0, 1]
        assert_allclose(nt.tangents(mesh, method=method)[0], expected, atol=1e-6)


def test_a_curved_sheet_against_the_formula(every_runtime):
    mesh = shapes.wave(9, 7)
    moved = mesh.positions + np.random.default_rng(0).normal(0, 0.01, (mesh.vertex_count, 3))
    mesh = nt.Mesh(moved, mesh.indices, uvs=mesh.uvs, normals=mesh.normals)
    points, normals = (mesh.per_corner(name).reshape(-1, 3, 3) for name in ("positions", "normals"))

    def in_plane(vectors):
        flat = vectors - normals * np.sum(vectors * normals, -1, keepdims=True, dtype=float)
        length = np.linalg.norm(flat, axis=-1, keepdims=True)
        return flat / length, length

    (ahead, a), (back, b) = (in_plane(np.roll(points, k, 1) - points) for k in (-1, 1))
    weights = np.arccos(np.sum(ahead * back, -1, keepdims=True)) * a * b
    terms = weights * in_plane(nt.partial_derivatives(mesh).du[:, None])[0]
    sums = np.zeros((mesh.vertex_count, 3))
    np.add.at(sums, mesh.indices, terms.reshape(-1, 3))
    for found in every_runtime(lambda: nt.tangents(mesh, method="area")):
        assert angular_error(found[:, :3], sums[mesh.indices]).max() < 1e-3
