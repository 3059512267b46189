"""Which way the channels of an object-space map point."""

import re

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError

SAME_AXES = "x,y,z"

_AXIS = r"([+-]?)([xyz])"


def axes_matrix(axes: str, name: str = "axes") -> Floats:
    """The matrix M for which ``normals @ M.T`` is the map's red, green and blue.

    >>> (np.array([1, 2, 3]) @ axes_matrix("x,-z,y").T).tolist()
    [1.0, -3.0, 2.0]
    """
    match = isinstance(axes, str) and re.fullmatch(r"[, ]*".join([_AXIS] * 3), axes.lower())
    if not match or len(set(match.groups()[1::2])) != 3:
        raise InputError(
            f"{name} is {axes!r}, but must name x, y and z once each, for red, green and blue, "
            "as in 'x,-z,y'"
        )
    matrix = np.zeros((3, 3), np.float32)
    for row, sign, axis in zip(matrix, match.groups()[::2], match.groups()[1::2], strict=True):
        row["xyz".index(axis)] = -1 if sign == "-" else 1
    return matrix
