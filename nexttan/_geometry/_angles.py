"""The angle between directions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, element, real_array, unrounded_vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import broadcast_rows, output


def angular_error(a: ArrayLike, b: ArrayLike, *, out: Floats | None = None) -> Floats:
    """Degrees between vectors of any length.

    It is ``atan2(|cross|, dot)`` in float64, so tiny angles keep their digits. A NaN stays in its
    own element.

    Parameters
    ----------
    a, b : (..., 3) or (..., 4) array_like
        Their leading axes broadcast. A fourth component is a tangent's sign, and is not compared.
    out : float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If a vector is zero, since any answer would pass for a measurement.

    Examples
    --------
    >>> nt.analysis.angular_error([0, 0, 1], [[0, 0, 5], [1, 0, 1], [0, 0, -1]]).tolist()
    [0.0, 45.0, 180.0]
    """
    first, second = without_sign("a", a), without_sign("b", b)
    shape, rows = broadcast_rows({"a": first, "b": second})
    is_double = (first.dtype == np.float64, second.dtype == np.float64)
    with output(out, shape, np.float32, [first, second]) as degrees:
        if _core.angular_error(*rows, *is_double, degrees, math.prod(shape)) is not None:
            refuse_zero("a", first)
            refuse_zero("b", second)
    return degrees if out is None else out


def without_sign(name: str, value: ArrayLike) -> NDArray[Any]:
    """(..., 3) directions, or the first three components of (..., 4) tangents."""
    array = real_array(name, value)
    return unrounded_vectors(name, array[..., :3] if array.shape[-1:] == (4,) else array)


def refuse_zero(name: str, array: NDArray[Any]) -> None:
    """Raise for the first vector that is zero, if any is."""
    if (zero := ~array.any(axis=-1)).any():
        where = element(name, int(np.argmax(zero)), array.shape[:-1])
        raise InputError(f"{where} is (0, 0, 0), which has no direction")
