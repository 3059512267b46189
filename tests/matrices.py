"""Random matrices for the tests of transforms and skinning."""

import numpy as np

MIRROR_X = np.diag([-1.0, 1, 1, 1])


def rotation(rng):
    q, _ = np.linalg.qr(rng.normal(size=(3, 3)))
    return q * np.sign(np.linalg.det(q))


def random_affine(rng):
    """Sheared, scaled and moved, and mirrored half of the time."""
    matrix = np.eye(4)
    scales = rng.uniform(0.3, 3, 3) * rng.choice([-1, 1], 3)
    matrix[:3, :3] = rotation(rng) * scales @ rotation(rng)
    matrix[:3, 3] = rng.normal(size=3)
    return matrix
