"""What the assertions share: angles that never raise, and the wording of counts and rows."""

import numpy as np

from nexttan._base._checks import Floats, Mask
from nexttan._base._rows import Array
from nexttan._geometry._angles import angular_error


def angles(a: Array, b: Array) -> Floats:
    """Degrees, or infinity where either has no direction."""
    sound = np.asarray((np.isfinite(a) & np.isfinite(b)).all(-1) & a.any(-1) & b.any(-1))
    errors = angular_error(np.where(sound[..., None], a, 1), np.where(sound[..., None], b, 1))
    return np.where(sound, errors, np.float32(np.inf))


def count_of(bad: Mask) -> str:
    return f"{bad.sum():,} of {bad.size:,}"


def row_of(array: Array, index: int) -> str:
    row = array[np.unravel_index(index, array.shape[:-1])]
    return f"({', '.join(f'{value + 0:.6g}' for value in row)})"
