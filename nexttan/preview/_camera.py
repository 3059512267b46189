"""A camera that frames whatever it is shown, and the ray through each of its pixels."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan._base._checks import Doubles, Floats, choice, finite, number, reals
from nexttan._base._errors import InputError
from nexttan._base._progress import steps

Up = Literal["y", "z"]

_MARGIN = 1.06
_BATCH = 1 << 16
_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclass(frozen=True)
class Camera:
    """A camera in orbit, just far enough away to see everything.

    Parameters
    ----------
    azimuth, elevation : float
        Degrees to the right of the front, and above it. The front is +z, or -y when z is up.
    zoom : float
        2 shows half as much, without moving the camera.
    center : (x, y, z), optional
        The point to look at, in world space. The default is the middle of what there is to see.
    fov : float
        Degrees from the bottom of the picture to its top, before `zoom`. 0 is orthographic.
    up : {"y", "z"}
        The axis that points up in the picture.

    Raises
    ------
    InputError
        If a number is not finite, `elevation` is outside -90..90, `zoom` is outside 0.01..10,000,
        or `fov` is outside 0..150.

    Examples
    --------
    >>> from_above = nt.preview.Camera(0, 90, fov=0)
    """

    azimuth: float = 30.0
    elevation: float = 20.0
    _: KW_ONLY
    zoom: float = 1.0
    center: tuple[float, float, float] | None = None
    fov: float = 30.0
    up: Up = "y"

    def __post_init__(self) -> None:
        choice("up", self.up, get_args(Up))
        vars(self).update(
            azimuth=number("azimuth", self.azimuth),
            elevation=number("elevation", self.elevation, minimum=-90, maximum=90),
            zoom=number("zoom", self.zoom, minimum=0.01, maximum=10_000),
            center=None if self.center is None else numbers("center", self.center, "x", "y", "z"),
            fov=number("fov", self.fov, minimum=0, maximum=150),
        )


class UprightCamera(Camera):
    """A camera whose `up` gives way to the axis that a file states."""


@dataclass(frozen=True)
class Lens:
    """A camera once it is aimed. Its rays are relative to `center`, in units of `radius`, so that
    float32 serves an asset of any size in any place."""

    center: Doubles
    radius: float
    axes: Doubles  # rows: right, up, and toward the camera
    reach: float  # from the middle of the picture to its top, at `center`
    convergence: float  # one over the eye's distance
    near: float  # where rays start, in front of everything
    size: tuple[int, int]

    def local(self, matrix: Doubles) -> Doubles:
        """From a matrix into the world, the one into the space of the rays."""
        moved = matrix.copy()
        moved[:3, 3] -= self.center
        moved[:3] /= self.radius
        return moved

    def rays(self, pixels: NDArray[np.intp], shift: ArrayLike = (0, 0)) -> tuple[Doubles, Doubles]:
        """Origins and directions through pixels, numbered by rows, moved right and down."""
        width, height = self.size
        place = np.stack(np.divmod(pixels, width)[::-1], axis=-1) + np.add(shift, 0.5)
        x, y = ((place - (width / 2, height / 2)) * (2 * self.reach / height)).T
        across = x[:, None] * self.axes[0] - y[:, None] * self.axes[1]
        directions = across * self.convergence - self.axes[2]
        return across - self.near * directions, directions

    def project(self, points: Doubles) -> Doubles:
        """(n, 2) places in the picture, in pixels from its top left corner, of points in the space
        of the rays. Those behind the eye give NaN."""
        x, y, z = self.axes @ points.T
        nearness = 1 - z * self.convergence
        scale = self.size[1] / (2 * self.reach) / np.where(nearness > 0, nearness, np.nan)
        places: Doubles = np.stack([x * scale, -y * scale], axis=-1) + np.divide(self.size, 2)
        return places

    def pixels_around(self, points: Doubles) -> NDArray[np.intp]:
        """A rectangle of pixels that has all those whose rays meet the hull of `points`."""
        places = self.project(points)
        if np.isnan(places).any():
            return np.arange(self.size[0] * self.size[1])
        bounds = np.clip([places.min(axis=0) - 1, places.max(axis=0) + 1], 0, self.size)
        (left, top), (right, bottom) = bounds.astype(int).tolist()
        rows: NDArray[np.intp] = np.arange(top, bottom)[:, None] * self.size[0]
        return (rows + np.arange(left, right)).ravel()


def outline(camera: Camera, points: Floats, matrix: Doubles, size: tuple[int, int]) -> Doubles:
    """The few of a mesh's points that decide how `aim` frames it, placed in the world."""
    (right, up, back), _, leans = _frustum(camera, size)
    sides = [right, -right, up, -up]
    planes = [side + lean * back for side, lean in zip(sides, leans.repeat(2), strict=True)]
    directions = np.array([*sides, back, -back, *planes]) @ matrix[:3, :3]
    extremes = np.concatenate(
        [
            points[some][(directions @ points[some].T).argmax(axis=1)]
            for some in steps(len(points), _BATCH, None)
        ]
    )
    placed: Doubles = extremes @ matrix[:3, :3].T + matrix[:3, 3]
    return placed


def aim(camera: Camera, points: Floats | Doubles, size: tuple[int, int]) -> Lens:
    """The lens through which `camera` sees all of the (n, 3) `points`."""
    axes, slope, leans = _frustum(camera, size)
    seen = axes @ points.T
    middle = (seen.min(axis=1) + seen.max(axis=1)) / 2
    if camera.center is None:
        flare = leans * (seen[2] - middle[2])
        middle[:2] = ((seen[:2] - flare).min(axis=1) + (seen[:2] + flare).max(axis=1)) / 2
    else:
        middle = axes @ camera.center
    seen -= middle[:, None]
    radius = float(np.abs(seen).max()) or 1.0
    seen /= radius

    across, up = _MARGIN * (np.abs(seen[:2]) + leans * seen[2]).max(axis=1)
    near = max(float(seen[2].max()), 0) + 0.01
    reach = max(across * size[1] / size[0], up, slope * near * _MARGIN, 1e-6)
    return Lens(middle @ axes, radius, axes, reach / camera.zoom, slope / reach, near, size)


def _frustum(camera: Camera, size: tuple[int, int]) -> tuple[Doubles, float, Doubles]:
    """Its axes, its slope, and how far its planes lean out for a step in depth, across and up."""
    axes = orbit(camera.azimuth, camera.elevation)
    if camera.up == "z":
        axes = axes @ _Y_UP_TO_Z_UP
    slope = math.tan(math.radians(camera.fov / 2))
    return axes, slope, np.array([[size[0] / size[1]], [1]]) * slope / _MARGIN


def orbit(azimuth: float, elevation: float) -> Doubles:
    """Rows right, up and back for an eye in that direction, with y up."""
    turn, lift = math.radians(azimuth), math.radians(elevation)
    right = math.cos(turn), 0, -math.sin(turn)
    back = math.sin(turn) * math.cos(lift), math.sin(lift), math.cos(turn) * math.cos(lift)
    return np.array([right, np.cross(back, right), back])


def numbers(name: str, value: ArrayLike, *parts: str) -> tuple[float, ...]:
    """One finite number for each of `parts`."""
    array = finite(name, reals(name, value, np.float64))
    if array.shape != (len(parts),):
        raise InputError(f"{name} is {value!r}, but must be ({', '.join(parts)})")
    return tuple(array.tolist())
