"""The OpenGL specification's sampling equations, in float64 NumPy."""

import itertools

import numpy as np

WRAPS = ["repeat", "mirror", "edge", "border", "gl-clamp"]
FILTERS = ["nearest", "linear"]

#: Each cube face's outward normal and the directions of its s and t.
CUBE_AXES = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
    ]
)


def wrapped(index, size, wrap):
    """Indices, with -1 and `size` for the border."""
    if wrap == "repeat":
        return index % size
    if wrap == "mirror":
        offset = index % (2 * size) - size
        return size - 1 - np.where(offset >= 0, offset, -1 - offset)
    return np.clip(index, 0, size - 1) if wrap == "edge" else np.clip(index, -1, size)


def taps(u, size, filter, wrap):
    x = (np.clip(u, 0, 1) if wrap == "gl-clamp" else u) * size
    if filter == "nearest":
        wrap = "edge" if wrap == "gl-clamp" else wrap
        return [(wrapped(np.floor(x).astype(int), size, wrap), np.ones(len(u)))]
    low, weight = np.divmod(x - 0.5, 1)
    return [
        (wrapped(low.astype(int) + k, size, wrap), w) for k, w in enumerate([1 - weight, weight])
    ]


def sample(texture, points, filter, wraps, border=0.0):
    """`texture` has an axis of channels, and v = 0 at row 0."""
    sizes = texture.shape[:-1]
    framed = np.full((*(n + 2 for n in sizes), texture.shape[-1]), border, float)
    framed[(slice(1, -1),) * len(sizes)] = texture
    axes = zip(points.T.astype(float), sizes[::-1], wraps, strict=True)
    total = 0
    for corner in itertools.product(*(taps(u, n, filter, wrap) for u, n, wrap in axes)):
        indices, weights = zip(*corner[::-1], strict=True)
        total += framed[tuple(i + 1 for i in indices)] * np.prod(weights, axis=0)[:, None]
    return total


def across_levels(reads, level, mip_filter):
    """Mix `reads`, which has every sample at every level."""
    level = np.clip(level.astype(float), 0, len(reads) - 1)
    if mip_filter == "nearest":
        level = np.ceil(level + 0.5) - 1
    return sum(np.maximum(0, 1 - abs(level - k))[:, None] * read for k, read in enumerate(reads))


def cube_directions(size):
    """The direction of each texel's centre, (6, size, size, 3), not normalised."""
    t, s = (np.indices((size, size))[..., None] + 0.5) * 2 / size - 1
    return np.array([normal + s * along_s + t * along_t for normal, along_s, along_t in CUBE_AXES])


def random_chain(rng, shape, halving):
    """Unrelated levels, so that reading the wrong one shows. `halving` is a slice of the axes."""
    shape, levels = np.array(shape), []
    while True:
        levels.append(rng.random(shape, np.float32))
        if shape[halving].max() == 1:
            return levels
        shape[halving] = np.maximum(1, shape[halving] // 2)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
