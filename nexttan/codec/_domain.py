"""The directions that an encoding can hold: those within some tilt of +Z."""

import math

import numpy as np

from nexttan._base._checks import Floats, element
from nexttan._base._errors import InputError


def refusal(name: str, directions: Floats, row: int, limit: str) -> InputError:
    """Why the core refused the vector at flat position `row`; `limit` states the domain."""
    shape = directions.shape[:-1]
    x, y, z = map(float, directions[np.unravel_index(row, shape)])
    found = f"{element(name, row, shape)} is ({x:.6g}, {y:.6g}, {z:.6g})"
    if not math.isfinite(x + y + z):
        return InputError(f"{found} as float32, but must be finite")
    if x == y == z == 0:
        return InputError(f"{found}, which has no direction")
    tilt = math.degrees(math.atan2(math.hypot(x, y), z))
    return InputError(f"{found}, {tilt:.7g} degrees from +Z, but {limit}")
