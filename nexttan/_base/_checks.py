"""Argument checks. Each returns the value as the core wants it, or raises `InputError`."""

import math
import sys
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from nexttan import _core
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.uint32]
Mask = NDArray[np.bool_]


def choice(name: str, value: object, options: Collection[str]) -> int:
    """The position of `value` among `options`, which is its value in the core's enum."""
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, options))}")
    return list(options).index(value)


def number(
    name: str, value: object, *, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """A finite real number within inclusive bounds."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if not isinstance(value, (int, float)) or not abs(value) <= sys.float_info.max:
        raise InputError(f"{name} is {value!r}, but must be a finite number")
    if value < minimum:
        raise InputError(f"{name} is {value}, but must be at least {minimum:,}")
    if value > maximum:
        raise InputError(f"{name} is {value}, but must be at most {maximum:,}")
    return float(value)


def whole_number(
    name: str, value: Any, *, minimum: float = -math.inf, maximum: float = math.inf
) -> int:
    """A whole number within inclusive bounds; 4.0 counts, True does not."""
    checked = number(name, value, minimum=minimum, maximum=maximum)
    if isinstance(value, bool) or not checked.is_integer():
        raise InputError(f"{name} is {value!r}, but must be a whole number")
    return int(value)


def image_size(name: str, size: object) -> tuple[int, int]:
    """(width, height) from one side or from that pair."""
    sides = tuple(size) if isinstance(size, (tuple, list)) or np.ndim(size) else (size, size)  # type: ignore[arg-type]
    if len(sides) != 2:
        raise InputError(f"{name} is {size!r}, but must be one number or (width, height)")
    width, height = (whole_number(name, s, minimum=1, maximum=MAX_IMAGE_SIDE) for s in sides)
    return width, height


def tile_counts(name: str, tile: object) -> tuple[float, float]:
    """How often an image repeats (across, up), from one number or from that pair."""
    pair = tile if isinstance(tile, (tuple, list)) and len(tile) == 2 else (tile, tile)
    across, up = (number(name, t, minimum=1e-6, maximum=MAX_IMAGE_SIDE) for t in pair)
    return across, up


def real_array(name: str, value: ArrayLike | None) -> NDArray[Any]:
    """`value` as an array of real numbers, in the dtype that it came with."""
    try:
        is_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        array = np.from_dlpack(value) if is_dlpack else np.asarray(value)  # type: ignore[arg-type]
    except (BufferError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read ({error}); is it in main memory?") from error
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a rectangular array of numbers ({error})") from error
    if array.dtype.kind not in "biuf":
        raise InputError(_why_not_numbers(name, value, array))
    # `asarray` exposes whatever lies under the holes of a masked array.
    if isinstance(mask := getattr(value, "mask", None), (np.ndarray, np.bool_)) and mask.any():
        first = element(name, int(np.argmax(mask)), array.shape)
        raise InputError(f"{first} is masked, but must have a value; give it one with .filled()")
    return array


def _why_not_numbers(name: str, value: object, array: NDArray[Any]) -> str:
    found = f"of dtype {array.dtype}"
    if array.dtype == object and array.ndim == 0:
        found = "None" if value is None else f"a {type(value).__name__}"
    hint = "; nt.Mesh.from_trimesh makes a Mesh of it" * (found == "a Trimesh")
    return f"{name} is {found}, but must be an array of real numbers{hint}"


def reals(name: str, value: ArrayLike | None, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """`value` in the working type. An array that already has it is not copied."""
    array = real_array(name, value)
    if array.dtype == dtype:
        return array
    try:
        with np.errstate(all="ignore", over="raise"):
            return array.astype(dtype)
    except FloatingPointError:
        first = int(np.argmax(np.isfinite(array) & (np.abs(array) > np.finfo(dtype).max)))
        raise InputError(
            f"{element(name, first, array.shape)} is {array.flat[first]!s}, "
            f"which is too large for {np.dtype(dtype)}"
        ) from None


def vectors(
    name: str, value: ArrayLike | None, width: int = 3, dtype: DTypeLike = np.float32
) -> NDArray[Any]:
    """`reals` with `width` components on the last axis."""
    array = reals(name, value, dtype)
    if array.shape[-1:] != (width,):
        raise InputError(f"{name} has shape {array.shape}, but its last axis must be {width} long")
    return array


def unrounded_vectors(name: str, value: ArrayLike, width: int = 3) -> NDArray[Any]:
    """`vectors` in float32 if that loses nothing, and else in float64."""
    array = real_array(name, value)
    return vectors(name, array, width, np.float32 if np.can_cast(array.dtype, "f4") else np.float64)


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """The same values, C-contiguous and aligned."""
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy(order="C")


def finite(name: str, array: NDArray[Any]) -> NDArray[Any]:
    """`array` itself, if it holds no NaN and no infinity."""
    if array.dtype == np.float32 and array.flags.c_contiguous and array.flags.aligned:
        first = _core.find_nonfinite(array, array.size)
    else:
        good = np.isfinite(array)
        first = None if good.all() else int(np.argmin(good))
    if first is not None:
        raise InputError(
            f"{element(name, first, array.shape)} is {array.flat[first]} as {array.dtype}, "
            "but must be finite"
        )
    return array


def element(name: str, flat_index: int, shape: tuple[int, ...]) -> str:
    """How a message names one element: ``positions[3, 1]``."""
    if not shape:
        return name
    return f"{name}[{', '.join(str(i) for i in np.unravel_index(flat_index, shape))}]"
