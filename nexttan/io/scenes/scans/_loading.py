"""What the two formats share: trimesh's loader, and positions that keep their digits."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan._geometry._origin import far_centre

#: What writers and editors leave after the end of a file.
PADDING = b"\0\x1a \t\r\n"


def loaded(load: Callable[..., Any], data: bytes, advice: str, **options: object) -> Any:
    """The loader's arrays as they are. No `Trimesh` is made, which would merge and widen them."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", DeprecationWarning)  # NumPy's, for text that it skips
            warnings.simplefilter("error", RuntimeWarning)
            return load(io.BytesIO(data), **options)
    except MemoryError:
        raise
    except Exception as error:  # it has no exception of its own for a bad file
        raise InputError(f"cannot be read ({error!r:.100}); {advice}") from error


def about_origin(points: NDArray[Any]) -> tuple[Floats, Doubles]:
    """In float32, about their middle if they lie far out."""
    with np.errstate(over="ignore", invalid="ignore"):
        origin = far_centre(points)
        if origin is None or not np.isfinite(origin).all():
            return points.astype(np.float32, copy=False), np.zeros(3)
        return np.subtract(points, origin, out=np.empty(points.shape, np.float32)), origin
