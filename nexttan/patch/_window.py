"""A map of a sphere patch that scrolls by baking only what comes into view."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Mask, choice, real_array, vectors, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_IMAGE_SIDE, MAX_WINDOW_ORIGIN
from nexttan._base._progress import Progress
from nexttan._base._rows import Array, broadcast_rows
from nexttan._maps._conventions import MapSpace
from nexttan._maps._sampling import Filter
from nexttan.patch._bakers import DirectionFunction, NormalBaker, TexelBaker
from nexttan.patch._frame import Frame
from nexttan.patch._ring import Pair, Region, uncovered
from nexttan.patch._texels import checked_patch

#: nt_canvas_type
_RING_TYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8")


class Samples(NamedTuple):
    """What a window holds in some directions, and which of them it covers."""

    values: Array
    inside: Mask


class Window:
    """A `w` by `h` view of a patch's unbounded grid, stored as a ring.

    Grid texel (I, J) is sampled at ``dir(frame, a, b, w, h, I + 1, J + 1)`` and stored at
    ``canvas[J % h, I % w]``. The window covers `w` columns and `h` rows from `origin` on.

    Parameters
    ----------
    frame : Frame
        Where the patch lies, from `nexttan.frame`.
    a, b : float
        Half-extents in the tangent plane, which are the tangents of the half-angles.
    w, h : int
        The number of columns and of rows.
    function : callable
        From (n, 3) float64 unit directions to (n,) or (n, ...) texels of one real dtype. It is
        called on a piece at a time. With `canvas` it may be None, and the window cannot scroll.
    origin : (int, int)
        The first column and row, which may be negative.
    canvas : (h, w, ...) array_like, optional
        A canvas that was stored at this origin. It is copied, and nothing is baked.
    progress : callable, optional
        Called with (texels done, texels in all).

    Raises
    ------
    InputError
        If `a`, `b`, `w` or `h` is not above 0, ``a*a + b*b`` is above 1, `canvas` has another size,
        or `function` does not give one texel for each direction.

    Examples
    --------
    >>> frame = nt.frame((0, 0, 1), (1, 0, 0))
    >>> window = nt.patch.Window(frame, 0.5, 0.5, 4, 1, lambda n: np.round(8 * n[:, 0] / n[:, 2]))
    >>> window.canvas.tolist()
    [[-3.0, -1.0, 1.0, 3.0]]
    >>> changed = window.scroll((1, 0))
    >>> window.canvas.tolist(), window.unrolled().tolist()
    ([[5.0, -1.0, 1.0, 3.0]], [[-1.0, 1.0, 3.0, 5.0]])
    >>> float(window.read([0.5, 0, 1]).values)
    4.0
    """

    def __init__(
        self,
        frame: Frame,
        a: float,
        b: float,
        w: int,
        h: int,
        function: DirectionFunction | None,
        *,
        origin: Pair = (0, 0),
        canvas: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._patch = checked_patch(frame, a, b, w, h)
        self._size = (
            whole_number("w", w, maximum=MAX_IMAGE_SIDE),
            whole_number("h", h, maximum=MAX_IMAGE_SIDE),
        )
        self._origin = _checked_origin(origin)
        self._baker = _baker(function)
        self._canvas = self._bake_all(progress) if canvas is None else self._restored(canvas)

    @classmethod
    def of_normals(
        cls,
        frame: Frame,
        a: float,
        b: float,
        w: int,
        h: int,
        height: DirectionFunction,
        *,
        radius: float = 1.0,
        space: MapSpace = "tangent",
        origin: Pair = (0, 0),
        canvas: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Window:
        """A window whose texels are those of `normal_map`.

        Parameters
        ----------
        frame : Frame
            Where the patch lies, from `nexttan.frame`.
        a, b : float
            Half-extents in the tangent plane, which are the tangents of the half-angles.
        w, h : int
            The number of columns and of rows.
        height : callable
            From (n, 3) unit directions to (n,) heights, in the unit of `radius`. It is sampled at
            the texels' centres, and one texel beyond the edge, for central differences.
        radius : float
            The radius of the sphere at height 0.
        space : {"tangent", "object"}
            In tangent space z is the texel's own direction, x is the way that `i` grows there, and
            y is ``cross(z, x)``. A bare sphere is then (0, 0, 1) everywhere.
        origin : (int, int)
            The first column and row, which may be negative.
        canvas : (h, w, 3) array_like, optional
            A canvas that was stored at this origin. It is copied, and nothing is baked.
        progress : callable, optional
            Called with (texels done, texels in all).

        Raises
        ------
        InputError
            If `a`, `b`, `w` or `h` is not above 0, ``a*a + b*b`` is above 1, `canvas` has another
            size, or ``radius + height`` is not finite and above 0.
        """
        baker: Any = NormalBaker(height, radius, space)
        return cls(frame, a, b, w, h, baker, origin=origin, canvas=canvas, progress=progress)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Every copy scrolls a canvas of its own, even one unpickled from a read-only buffer.
        vars(self).update(state, _canvas=np.array(state["_canvas"], order="C"))

    def __repr__(self) -> str:
        return f"<Window: {self.w} x {self.h} at {self._origin}, {_texel_type(self._canvas)}>"

    @property
    def frame(self) -> Frame:
        """The frame that the window was given."""
        return self._patch.frame

    @property
    def a(self) -> float:
        """The half-extent along `e1`."""
        return self._patch.a

    @property
    def b(self) -> float:
        """The half-extent along `e2`."""
        return self._patch.b

    @property
    def w(self) -> int:
        """The number of columns."""
        return self._patch.w

    @property
    def h(self) -> int:
        """The number of rows."""
        return self._patch.h

    @property
    def origin(self) -> Pair:
        """The first grid column and row that the window covers."""
        return self._origin

    @property
    def offset(self) -> tuple[float, float]:
        """How far the window has moved in the tangent plane, along `e1` and `e2`."""
        return self._origin[0] * (2 * self.a / self.w), self._origin[1] * (2 * self.b / self.h)

    @property
    def canvas(self) -> Array:
        """The (h, w, ...) ring itself: a read-only view, which scrolling changes."""
        view = self._canvas.view()
        view.flags.writeable = False
        return view

    def unrolled(self) -> Array:
        """A copy of the canvas that starts at the origin. Its rows run along +e2."""
        return np.roll(self._canvas, (-self._origin[1] % self.h, -self._origin[0] % self.w), (0, 1))

    def scroll(self, origin: Pair, *, progress: Progress | None = None) -> list[Region]:
        """Move to `origin`, baking only the texels that come into view.

        If the function or `progress` raises, the window is as it was.

        Parameters
        ----------
        origin : (int, int)
            The new first column and row.
        progress : callable, optional
            Called with (texels done, texels in all).

        Returns
        -------
        list of (slice, slice)
            The rows and columns of `canvas` that were written, for a partial upload.

        Raises
        ------
        InputError
            If `origin` is not two whole numbers, the window has no function, or the function gives
            texels of another type or shape than before.
        """
        origin = _checked_origin(origin)
        band = []
        for region, texels in self._bake(origin, self._origin, progress):
            _require_like(self._canvas, texels)
            band.append((region, texels.copy()))  # the function may use its buffer again
        for region, texels in band:
            self._canvas[region] = texels
        self._origin = origin
        return [region for region, _ in band]

    def read(self, directions: ArrayLike, *, filter: Filter = "linear") -> Samples:
        """The window's texels in some directions.

        Parameters
        ----------
        directions : (..., 3) array_like
            From the sphere's centre, of any length.
        filter : {"linear", "nearest"}
            Whether to blend the four nearest texels, or read one.

        Returns
        -------
        values : array
            float64 for "linear", and the canvas's dtype for "nearest". Filtering runs across the
            ring's wrap, and clamps at the window's edge. They are 0 where `inside` is False.
        inside : bool
            False for directions that are outside the window, behind it, zero or NaN.

        Raises
        ------
        InputError
            If a direction is not three numbers.
        """
        linear = bool(choice("filter", filter, get_args(Filter)))
        given = vectors("directions", directions, 3, np.float64)
        shape, rows = broadcast_rows({"directions": given})
        texel = self._canvas[0, 0, ...]
        values = np.empty(shape + texel.shape, np.float64 if linear else texel.dtype)
        inside = np.empty(shape, bool)
        layout = _RING_TYPES.index(_type_code(texel)), texel.size, texel.nbytes
        patch = self._patch.for_core(self._origin)
        _core.read_ring(patch, self._canvas, *layout, linear, *rows, values, inside, inside.size)
        return Samples(values, inside)

    def _bake(
        self, origin: Pair, before: Pair | None, progress: Progress | None
    ) -> Iterator[tuple[Region, Array]]:
        pieces = uncovered(self._size, origin, before)
        done, total = 0, sum(len(columns) * len(rows) for columns, rows in pieces)
        for piece in pieces:
            if self._baker is None:
                raise InputError("function is None, so the window can only read a given canvas")
            yield piece.region(self._size), self._baker(self._patch, *piece)
            done += len(piece.columns) * len(piece.rows)
            if progress is not None:
                progress(done, total)

    def _bake_all(self, progress: Progress | None) -> Array:
        canvas = None
        for region, texels in self._bake(self._origin, None, progress):
            if canvas is None:
                canvas = self._blank_canvas("the result of function", texels)
            _require_like(canvas, texels)
            canvas[region] = texels
        assert canvas is not None  # a window has at least one texel
        return canvas

    def _restored(self, stored: ArrayLike) -> Array:
        given = real_array("canvas", stored)
        if given.shape[:2] != (self.h, self.w):
            raise InputError(
                f"canvas has shape {given.shape}, but must start with (h, w), {(self.h, self.w)}"
            )
        canvas = self._blank_canvas("canvas", given)
        canvas[...] = given
        return canvas

    def _blank_canvas(self, name: str, like: Array) -> Array:
        if _type_code(like) not in _RING_TYPES:
            raise InputError(f"{name} is of dtype {like.dtype}, but the widest is float64")
        return np.empty((self.h, self.w, *like.shape[2:]), like.dtype.newbyteorder("="))


def _baker(function: Any) -> TexelBaker | NormalBaker | None:
    if function is None or isinstance(function, NormalBaker):
        return function
    return TexelBaker(function)


def _checked_origin(origin: Any) -> Pair:
    try:
        x, y = origin
    except (TypeError, ValueError):
        raise InputError(f"origin is {origin!r}, but must be (column, row)") from None
    limits = {"minimum": -MAX_WINDOW_ORIGIN, "maximum": MAX_WINDOW_ORIGIN}
    return whole_number("origin[0]", x, **limits), whole_number("origin[1]", y, **limits)


def _type_code(array: Array) -> str:
    return "u1" if array.dtype.kind == "b" else array.dtype.str[1:]


def _texel_type(texels: Array) -> str:
    return f"{texels.dtype.name} texels of shape {texels.shape[2:]}"


def _require_like(canvas: Array, texels: Array) -> None:
    if texels.dtype.newbyteorder("=") != canvas.dtype or texels.shape[2:] != canvas.shape[2:]:
        raise InputError(
            f"function gave {_texel_type(texels)}, but the canvas holds {_texel_type(canvas)}"
        )
