"""Plain float64 geometry that the tests of normal maps compare with."""

import numpy as np


def unit(vectors):
    vectors = np.asarray(vectors, np.float64)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees_between(a, b):
    a, b = np.broadcast_arrays(np.asarray(a, np.float64), np.asarray(b, np.float64))
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))


def random_normals(shape, seed=0, *, max_tilt=180):
    """float32 unit vectors, spread evenly over the cap around +Z."""
    random = np.random.default_rng(seed)
    z, turn = random.uniform(np.cos(np.radians(max_tilt)), 1, shape), random.uniform(0, 2, shape)
    across = np.sqrt(1 - z * z)
    parts = across * np.cos(np.pi * turn), across * np.sin(np.pi * turn), z
    return np.stack(parts, -1).astype(np.float32)


def rolling_normals(height, width):
    """A smooth map that tiles."""
    y, x = (np.indices((height, width)) + 0.5) * (2 * np.pi)
    slopes = 0.6 * np.sin(x / width), 0.4 * np.cos(y / height), np.ones_like(x)
    return unit(np.stack(slopes, -1)).astype(np.float32)


def shade(gpu, basis, m, triangles, weights):
    """The table of bases in docs/engines.md, in float64, on a triangle mesh with v up."""

    def at(values):
        return np.einsum("pc,pck->pk", weights, values.reshape(gpu.face_count, 3, -1)[triangles])

    normals, tangents = gpu.per_corner("normals"), gpu.tangents
    n, t, w = at(normals), at(tangents[:, :3]), at(tangents[:, 3:])
    b = at(tangents[:, 3:] * np.cross(normals, tangents[:, :3]))
    if basis == "normalized":
        t, b, n = unit(t), unit(b), unit(n)
    if basis == "orthonormal":
        n = unit(n)
        t = unit(t - n * (n * t).sum(-1, keepdims=True))
    if basis in ("mikktspace", "orthonormal"):
        b = w * np.cross(n, t)
    if basis in ("derivative", "usd"):
        n = unit(n)
        p = gpu.per_corner("positions").reshape(-1, 3, 3)[triangles].astype(float)
        uv = gpu.per_corner("uvs").reshape(-1, 3, 2)[triangles].astype(float)
        rows = np.stack([p[:, 1] - p[:, 0], p[:, 2] - p[:, 0], n], 1)
        steps = np.stack([uv[:, 1] - uv[:, 0], uv[:, 2] - uv[:, 0], 0 * uv[:, 0]], 1)
    if basis == "usd":
        du, dv = np.moveaxis(np.linalg.solve(steps[:, :2], rows[:, :2]), 1, 0)
        t = unit(du - n * (n * du).sum(-1, keepdims=True))
        b = np.sign((np.cross(du, dv) * n).sum(-1, keepdims=True)) * np.cross(n, t)
    if basis == "derivative":  # the gradients of u and v, with none along the normal
        gradients = np.linalg.solve(rows, steps)
        gradients /= np.linalg.norm(gradients, axis=1).max(-1)[:, None, None]
        t, b = gradients[..., 0], gradients[..., 1]
    return unit(m[:, :1] * t + m[:, 1:2] * b + m[:, 2:] * n)


def extreme_vectors():
    """Every combination of float32's awkward finite values."""
    values = np.float32([0, 1e-45, -1e-30, 1e-12, 1, -1, 1e12, -1e19, 1e25, 3.4e38, -3.4e38])
    return np.stack(np.meshgrid(values, values, values), -1).reshape(-1, 3)


def assert_unit(vectors):
    np.testing.assert_allclose(np.linalg.norm(vectors.astype(np.float64), axis=-1), 1, atol=4e-7)


def assert_same_bytes(results):
    assert len({result.tobytes() for result in results}) == 1


def hemispheres(side, count):
    """A plane with count x count domes, green up. Their rims lean by 64 degrees."""
    across = (np.arange(side) + 0.5) / side * count % 1 * 2 - 1
    x, y = np.meshgrid(across / 0.9, -across / 0.9)
    x, y = np.where(np.hypot(x, y) < 0.9, [x, y], 0)
    return np.dstack([x, y, np.sqrt(1 - x * x - y * y)])
