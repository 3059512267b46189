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


def extreme_vectors():
    """Every combination of float32's awkward finite values."""
    values = np.float32([0, 1e-45, -1e-30, 1e-12, 1, -1, 1e12, -1e19, 1e25, 3.4e38, -3.4e38])
    return np.stack(np.meshgrid(values, values, values), -1).reshape(-1, 3)


def assert_unit(vectors):
    np.testing.assert_allclose(np.linalg.norm(vectors.astype(np.float64), axis=-1), 1, atol=4e-7)


def assert_same_bytes(results):
    assert len({result.tobytes() for result in results}) == 1
