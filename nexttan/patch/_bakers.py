"""The two ways to fill a rectangle of a patch's grid. Its columns and rows count from 0."""

import dataclasses
from collections.abc import Callable
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Doubles, choice, number, packed, real_array, reals
from nexttan._base._errors import InputError
from nexttan._base._rows import Array
from nexttan._maps._conventions import MapSpace
from nexttan.patch import _texels
from nexttan.patch._texels import Patch

#: From (n, 3) float64 unit directions to an array with n rows.
DirectionFunction = Callable[[Doubles], ArrayLike]

#: Distances from the centre within these square without leaving float64, slopes included.
_NEAREST, _FURTHEST = 1e-100, 1e100
#: Below this, neighbouring texels have the same direction in float64.
_FINEST_TEXEL = 1e-15


@dataclasses.dataclass(frozen=True)
class TexelBaker:
    """Each texel is what a function gives for its direction."""

    function: DirectionFunction

    def __post_init__(self) -> None:
        _require_callable("function", self.function)

    def __call__(self, patch: Patch, columns: range, rows: range) -> Array:
        return _evaluate("function", self.function, patch, columns, rows)


@dataclasses.dataclass(frozen=True)
class NormalBaker:
    """Each texel is the normal of the surface ``(radius + height(n)) * n``."""

    height: DirectionFunction
    radius: float
    space: MapSpace

    def __post_init__(self) -> None:
        _require_callable("height", self.height)
        number("radius", self.radius, minimum=0)
        choice("space", self.space, get_args(MapSpace))

    def __call__(self, patch: Patch, columns: range, rows: range) -> Array:
        if (size := min(2 * patch.a / patch.w, 2 * patch.b / patch.h)) < _FINEST_TEXEL:
            raise InputError(
                f"a texel is {size:g} across, but a slope needs at least {_FINEST_TEXEL:g}"
            )
        heights = self._heights(patch, _widened(columns), _widened(rows))
        normals = np.empty((len(rows), len(columns), 3))
        corner = columns.start + 1, rows.start + 1
        options = self.radius, *corner, self.space == "object"
        _core.patch_normals(patch.for_core(), heights, *options, normals, len(rows), len(columns))
        return normals

    def _heights(self, patch: Patch, columns: range, rows: range) -> Doubles:
        given = _evaluate("height", self.height, patch, columns, rows)
        if given.shape[2:] not in ((), (1,)):
            raise InputError(
                f"height gave values of shape {given.shape[2:]}, but must give one number "
                "for each direction"
            )
        heights = packed(reals("height", given, np.float64)).reshape(given.shape[:2])
        distances = heights + float(self.radius)
        if not _NEAREST <= distances.min() <= distances.max() <= _FURTHEST:
            row, column = np.argwhere(~((distances >= _NEAREST) & (distances <= _FURTHEST)))[0]
            direction = _texels.dir(*patch, columns[column] + 1, rows[row] + 1)
            raise InputError(
                f"height is {heights[row, column]} at {direction.tolist()}, but must be finite, "
                f"and keep radius + height above 0; radius is {self.radius}"
            )
        return heights


def _widened(span: range) -> range:
    return range(span.start - 1, span.stop + 1)


def _require_callable(name: str, function: object) -> None:
    if not callable(function):
        raise InputError(
            f"{name} is a {type(function).__name__}, but must be a function of (n, 3) directions"
        )


def _evaluate(
    name: str, function: DirectionFunction, patch: Patch, columns: range, rows: range
) -> Array:
    i, j = (np.arange(span.start + 1, span.stop + 1, dtype=np.float64) for span in (columns, rows))
    directions = _texels.dir(*patch, i, j[:, None]).reshape(-1, 3)
    values = real_array(f"the result of {name}", function(directions))
    if values.shape[:1] != (len(directions),):
        raise InputError(
            f"{name} gave shape {values.shape} for {len(directions)} directions, "
            "but must give one row for each"
        )
    return values.reshape(len(rows), len(columns), *values.shape[1:])
