"""Runs the core's element-wise kernels with NumPy's broadcasting and ``out=``."""

import contextvars
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nexttan import _core
from nexttan._base._checks import packed
from nexttan._base._errors import InputError

Array = NDArray[Any]

#: From this size on, rounding an array up to whole huge pages adds at most a quarter.
_LARGE_BYTES = 8 << 20


def map_rows(
    kernel: Callable[..., object],
    inputs: Mapping[str, Array | None],
    *options: object,
    width: int = 3,
    dtype: DTypeLike = np.float32,
    out: Array | None = None,
) -> Array:
    """Call ``kernel(*rows, *options, result, count)`` over the inputs' broadcast leading axes.

    Every input has its components on the last axis, so a scalar per row is ``value[..., None]``.
    A kernel with several results, or with a bad element to report, uses the parts directly.
    """
    shape, rows = broadcast_rows(inputs)
    with output(out, (*shape, width), dtype, inputs.values(), in_place=True) as result:
        kernel(*rows, *options, result, math.prod(shape))
    return result if out is None else out


def broadcast_rows(
    inputs: Mapping[str, Array | None],
) -> tuple[tuple[int, ...], list[Array | None]]:
    """The common leading shape, and each input as that many rows: a view where one exists."""
    shape = common_shape({name: a.shape[:-1] for name, a in inputs.items() if a is not None})
    return shape, [None if array is None else _as_rows(array, shape) for array in inputs.values()]


def common_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    """What the named shapes broadcast to."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise InputError(f"the leading axes do not broadcast together: {listed}") from None


def readable(array: Array) -> Array:
    """The same values, aligned and with each row's components side by side."""
    adjacent = array.shape[-1] <= 1 or array.strides[-1] == array.itemsize
    return array if adjacent and array.flags.aligned else packed(array)


def _as_rows(array: Array, shape: tuple[int, ...]) -> Array:
    array, width = readable(array), array.shape[-1]
    if array.shape[:-1] != shape:
        array = np.broadcast_to(array, (*shape, width))
    return array.reshape(math.prod(shape), width)


def new_output(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """`np.empty`, for an array that is about to be filled."""
    if math.prod(shape) * np.dtype(dtype).itemsize < _LARGE_BYTES:
        return np.empty(shape, dtype)
    context = contextvars.Context()  # NumPy keeps its allocator there, so the host's is untouched
    context.run(_core.use_huge_pages)
    return context.run(np.empty, shape, dtype)


@contextmanager
def output(
    out: Array | None,
    shape: tuple[int, ...],
    dtype: DTypeLike,
    inputs: Iterable[Array | None],
    *,
    in_place: bool = False,
) -> Iterator[Array]:
    """A packed array for a kernel to fill, whose values end up in `out` if that is given.

    It is `out` itself unless that is strided or overlaps an input. With `in_place`, for kernels
    that read a row before they write it, `out` may also be exactly one of the inputs.
    """
    if out is None:
        yield new_output(shape, dtype)
        return
    if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != dtype:
        found = f"{out.dtype} {out.shape}" if isinstance(out, np.ndarray) else type(out).__name__
        raise InputError(f"out is {found}, but must be a {np.dtype(dtype)} array of shape {shape}")
    if not out.flags.writeable:
        raise InputError("out is read-only")
    others = (a for a in inputs if a is not None and not (in_place and a is out))
    if out.flags.carray and not any(np.may_share_memory(out, other) for other in others):
        yield out
        return
    result = np.empty(shape, dtype)
    yield result
    out[...] = result
