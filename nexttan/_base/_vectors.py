"""Vector arithmetic for glue, in NumPy. What runs for every texel or corner is in the core."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan._base._checks import Doubles, Floats


def dots(a: NDArray[np.floating], b: NDArray[np.floating]) -> NDArray[np.floating]:
    products: NDArray[np.floating] = np.einsum("...i,...i->...", a, b)
    return products


def unit(vectors: NDArray[np.floating], fallback: ArrayLike = 0.0) -> Doubles:
    """Each vector's direction, or `fallback` where it is zero. A NaN stays in its vector."""
    wide = vectors.astype(np.float64, copy=False)
    lengths = np.sqrt(dots(wide, wide))[..., None]
    return np.where(lengths == 0, fallback, wide / np.where(lengths > 0, lengths, 1))


def unit_rows(vectors: Floats, tolerance: float = 1e-4) -> Floats:
    """Vectors at unit length. Zeros, and those within `tolerance` of it, keep their bits."""
    x, y, z = vectors.astype(np.float64).T
    lengths = np.sqrt(x * x + y * y + z * z)
    lengths[(lengths == 0) | (np.abs(lengths - 1) <= tolerance)] = 1
    unit: Floats = (vectors / lengths[:, None]).astype(np.float32)
    return unit


def perpendicular(vectors: NDArray[Any]) -> NDArray[Any]:
    """A vector across each: its cross product with the axis that it is least along."""
    axes = np.eye(3, dtype=vectors.dtype)[np.abs(vectors).argmin(axis=-1)]
    return np.cross(axes, vectors)
