"""Figures of what the error looks like once it is lit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nexttan._base._checks import Floats, number
from nexttan._base._rows import Array
from nexttan._geometry._angles import angular_error
from nexttan.analysis._encodings import (
    FOR_ANY_DIRECTION,
    AnyEncoding,
    Codec,
    label,
    max_tilt,
    round_trip,
    stores_frames,
)
from nexttan.analysis._figure import listed, new_figure, style_chart
from nexttan.analysis._measure import move_inside

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FRAMES = 4

# The normal that mirrors the light into the eye, in the eye's space.
_HALFWAY = np.array([-0.36, 0.48, 0.8])


def plot_highlight(encodings: Codec | Sequence[Codec], *, turn: float = 3.0) -> Figure:
    """A mirror-like ball with stored normals, turning by `turn` degrees under a fixed light.

    A true ball looks the same at every turn. Each row magnifies the highlight at four moments, and
    then follows the normal that is stored under its centre, which moves in steps.

    Parameters
    ----------
    encodings
        An `Encoding`, a `FrameEncoding` or another object with ``encode`` and ``decode``, or a
        list of them.
    turn : float
        From 0.001 to 30 degrees.

    Raises
    ------
    InputError
        If `encodings` is empty or holds something else, or `turn` is out of range.
    ImportError
        Without the "plots" extra.
    """
    chosen: list[Codec] = listed("encodings", encodings, FOR_ANY_DIRECTION)
    turn = number("turn", turn, minimum=0.001, maximum=30)
    figure = new_figure(10, 1.3 * (len(chosen) + 1) + 0.7)
    grid = figure.subplots(len(chosen) + 1, _FRAMES + 2, width_ratios=[1] * (_FRAMES + 1) + [2.4])
    for row, encoding in zip(grid, [None, *chosen], strict=True):
        _show(row[0], _lit_ball(encoding, 0, turn, zoom=False))
        row[0].set_ylabel(_label(encoding), rotation=0, ha="right", va="center")
        for axes, angle in zip(row[1:-1], np.linspace(0, turn, _FRAMES), strict=True):
            _show(axes, _lit_ball(encoding, angle, turn, zoom=True))
            if encoding is None:
                axes.set_title(f"turned {angle:.3g}°", size="medium")
        _trace_highlight(row[-1], encoding, turn)
        row[-1].tick_params(labelbottom=row[-1] is grid[-1, -1])
    grid[0, 0].set_title("the ball", size="medium")
    grid[0, -1].set_title("where the highlight is on the ball", size="medium")
    grid[-1, -1].set_xlabel("turn")
    return figure


def plot_banding(encodings: AnyEncoding | Sequence[AnyEncoding], *, tilt: float = 2.0) -> Figure:
    """A flat map, and a ramp that leans from -`tilt` to `tilt` degrees about Y, as stored.

    Colour is the decoded normal's lean toward +X, to which a grazing light's shading is
    proportional. A tinted flat map is bias, and stripes in the ramp are banding.

    Parameters
    ----------
    encodings
        An `Encoding`, a `FrameEncoding` or another object with ``encode`` and ``decode``, or a
        list of them. Block formats such as "bc5" may be among them.
    tilt : float
        From 0.001 to 45 degrees.

    Raises
    ------
    InputError
        If `encodings` is empty or holds something else, or `tilt` is out of range.
    ImportError
        Without the "plots" extra.
    """
    chosen: list[AnyEncoding] = listed("encodings", encodings, (*FOR_ANY_DIRECTION, str))
    tilt = number("tilt", tilt, minimum=0.001, maximum=45)
    leans = np.linspace(-tilt, tilt, 256)
    flat, ramp = _leaning(np.zeros(4)), _leaning(leans)
    figure = new_figure(10, 1.0 * (len(chosen) + 1) + 0.7)
    grid = figure.subplots(len(chosen) + 1, 3, width_ratios=[1, 3, 2.4])
    rows: list[AnyEncoding | None] = [None, *chosen]
    for (left, middle, right), encoding in zip(grid, rows, strict=True):
        stored_flat, stored_ramp = _stored(encoding, flat), _stored(encoding, ramp)
        for axes, stored in ((left, stored_flat), (middle, stored_ramp)):
            axes.imshow(
                _lean(stored),
                "RdBu_r",
                vmin=-tilt,
                vmax=tilt,
                aspect="auto",
                interpolation="nearest",
            )
            axes.set(xticks=[], yticks=[])
        bias = float(angular_error(flat, stored_flat).max())
        left.text(
            0.5, 0.5, f"off by\n{bias:.2g}°", ha="center", va="center", transform=left.transAxes
        )
        left.set_ylabel(_label(encoding), rotation=0, ha="right", va="center")
        _draw_steps(right, leans, _lean(stored_ramp)[0])
        right.tick_params(labelbottom=right is grid[-1, -1])
    titles = ("flat", f"a ramp of ±{tilt:g}°", "the ramp's stored lean")
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title, size="medium")
    grid[-1, -1].set_xlabel("true lean")
    return figure


def _label(encoding: AnyEncoding | None) -> str:
    return "exact" if encoding is None else label(encoding).replace(" ", "\n", 1)


def _stored(encoding: AnyEncoding | None, normals: Floats) -> Floats:
    if encoding is None:
        return normals
    held, tangents = move_inside(normals, max_tilt(encoding))[0], None
    if stores_frames(encoding):  # they run around Y, as on a globe
        around = np.arctan2(held[..., 0], held[..., 2])
        tangents = np.stack(
            np.broadcast_arrays(np.cos(around), 0, -np.sin(around), 1), axis=-1, dtype=np.float32
        )
    stored = round_trip(encoding, held, tangents).normals
    return np.asarray(stored / np.linalg.norm(stored, axis=-1, keepdims=True))


def _leaning(degrees: Array) -> Floats:
    """A map, one block high, whose columns lean toward +X by these angles."""
    row = _turned(np.array([0.0, 0.0, 1.0]), degrees)
    return np.tile(row, (4, 1, 1))


def _lean(normals: Array) -> Array:
    return np.degrees(np.arctan2(normals[..., 0], normals[..., 2]))


def _turned(vectors: Array, degrees: float | Array) -> Floats:
    """Rotated about +Y, which takes +Z toward +X."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    parts = np.broadcast_arrays(x * cos + z * sin, y, z * cos - x * sin)
    return np.stack(parts, axis=-1, dtype=np.float32)


def _lit_ball(encoding: Codec | None, angle: float, width: float, *, zoom: bool) -> Floats:
    """Brightness from 0 to 1, on white. The highlight is `width` degrees across."""
    reach = 0.8 * math.radians(width) if zoom else 1.05
    y, x = np.mgrid[reach:-reach:160j, -reach:reach:160j]
    if zoom:
        x, y = x + _HALFWAY[0], y + _HALFWAY[1]
    seen = np.dstack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))])
    normals = _turned(_stored(encoding, _turned(seen, -angle)), angle)
    highlight = np.exp(-((2.2 * angular_error(normals, _HALFWAY) / width) ** 2))
    ambient = 0.04 + 0.22 * np.maximum(normals @ _HALFWAY, 0) ** 2
    covered = np.clip((1 - np.hypot(x, y)) * 40, 0, 1)
    brightness: Floats = 1 + covered * (ambient + 0.74 * highlight - 1)
    return brightness


def _show(axes: Axes, brightness: Floats) -> None:
    axes.imshow(brightness, "gray", vmin=0, vmax=1)
    axes.set(xticks=[], yticks=[], frame_on=False)


def _trace_highlight(axes: Axes, encoding: Codec | None, turn: float) -> None:
    angles = np.linspace(0, turn, 400)
    under_light = _turned(_HALFWAY, -angles)
    _draw_steps(axes, angles, _lean(_HALFWAY) - _lean(_stored(encoding, under_light)))


def _draw_steps(axes: Axes, true: Array, stored: Array) -> None:
    axes.plot(true, true, color="0.7", lw=1)
    axes.plot(true, stored, color="C3", lw=1.5)
    margin = 0.15 * (true[-1] - true[0])
    axes.set_ylim(true[0] - margin, true[-1] + margin)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}°")
    style_chart(axes)
