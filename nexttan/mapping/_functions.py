"""Calls the functions that describe a shape, and checks what they give back."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nexttan._base._checks import Doubles, reals
from nexttan._base._errors import InputError

#: The step of a finite difference, as a share of the domain. It is coarse enough for a function
#: that rounds to float32, and its second-order error is below float32's last digits.
STEP = 2.0**-12


def evaluate(function: Callable[..., Any], *arguments: Doubles) -> Doubles:
    """``function(*arguments)`` as new, finite (n, 3) points, from that or from (x, y, z)."""
    if not callable(function):
        raise InputError(f"function is {function!r}, but must be callable")
    count = len(arguments[0])
    result = function(*(argument.copy() for argument in arguments))
    points = _as_points(result, count)
    good = np.abs(points) <= np.finfo(np.float32).max
    if not good.all():
        first = int(np.argmin(good)) // 3
        at = ", ".join(str(argument[first].tolist()) for argument in arguments)
        raise InputError(f"function({at}) is {points[first].tolist()}, but must be finite")
    return points


def _as_points(result: Any, count: int) -> Doubles:
    name = "function's result"
    if not isinstance(result, (tuple, list)) or len(result) != 3:
        result = reals(name, result, np.float64)
        if result.shape == (count, 3):
            return np.array(result)
        if result.shape != (3, count):
            raise InputError(
                f"{name} has shape {result.shape}, but must be ({count}, 3) or a tuple (x, y, z)"
            )
    points = np.empty((count, 3))
    for axis, letter in enumerate("xyz"):
        part = reals(f"{letter} in {name}", result[axis], np.float64)
        if part.shape not in ((), (count,)):
            raise InputError(
                f"{letter} in {name} has shape {part.shape}, but must be ({count},) or one number"
            )
        points[:, axis] = part
    return points
