"""Broadcasting on two levels, for kernels whose operands are a column against a row."""

import math

import numpy as np

from nexttan._base._rows import Array, readable


def as_grids(shape: tuple[int, ...], *inputs: Array) -> list[object]:
    """The arguments that describe the inputs, broadcast to the leading `shape`, to a kernel.

    Each input has its components on the last axis, and becomes the two fields of an ``nt_grid``.
    The last argument is the length of a line. An outer product stays a pair of views.
    """
    arrays = [np.broadcast_to(readable(a), (*shape, a.shape[-1])) for a in inputs]
    split = max(_evenly_spaced_from(array) for array in arrays)
    lines, columns = math.prod(shape[:split]), math.prod(shape[split:])
    arguments: list[object] = []
    for array in arrays:
        arguments += _grid(array, split, lines, columns)
    return [*arguments, columns]


def _evenly_spaced_from(array: Array) -> int:
    """The first leading axis from which on one stride reaches every element."""
    expected = None
    for axis in reversed(range(array.ndim - 1)):
        if array.shape[axis] > 1:
            if expected not in (None, array.strides[axis]):
                return axis + 1
            expected = array.strides[axis] * array.shape[axis]
    return 0


def _grid(array: Array, split: int, lines: int, columns: int) -> tuple[Array, int]:
    width = array.shape[-1]
    if array.size == 0:
        return array.reshape(0, width), 0
    array = array.reshape(*array.shape[:split], columns, width)
    if columns == 1 or array.strides[-2] == 0:
        return array[..., 0, :].reshape(lines, width), 0
    array = array.reshape(lines, columns, width)
    return array[:, 0], array.strides[1]
