"""Takes the pictures of one asset: all of it, a place from close by, and that place on its map."""

import functools
import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan._frames._map_frame import MapFrame
from nexttan._maps._conventions import Green
from nexttan._maps._resizing import resize
from nexttan.assets._check._findings import Finding
from nexttan.assets._preview._easel import Easel
from nexttan.assets._preview._lone_map import Stand
from nexttan.assets._report._page import Exhibit
from nexttan.assets._report._picture import Mark, Picture, fitted, picture
from nexttan.assets._report._places import Place, locate
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture, Use
from nexttan.io._textures import texture_bytes, texture_label
from nexttan.io.asset import Asset
from nexttan.io.images._formats import parse_texels
from nexttan.preview._camera import Camera

_THUMBNAIL_SIDE, _CLOSE_UP_SIDE, _TRIAL_SIDE = 128, 288, 32
_ZOOM = 2.5
#: Degrees of azimuth and elevation away from head-on, tried in turn until the place is in sight.
_DETOURS = (20, 12), (-20, 12), (0, 0), (60, 0), (-60, 0), (0, 60), (0, -60)
_BACKDROP = 0.93, 0.94, 0.95
_CELLS = 12


class Studio:
    """A lone map lies on a card."""

    def __init__(
        self, subject: Asset | Texture, frame: MapFrame, limits: ReadLimits, green: Green | None
    ) -> None:
        self._limits = limits
        self._easel = functools.partial(Easel, frame=frame, limits=limits, green=green)
        self._images: dict[object, tuple[Floats, tuple[int, int]]] = {}
        if isinstance(subject, Texture):
            self._shown = self._instances = [self._card(subject)]
            self._camera = Camera(0, 0)
        else:
            self._shown, self._instances = subject.shown, subject.instances
            self._camera = Camera(up=subject.space.up or "y")

    def thumbnail(self) -> Picture:
        return picture(_lit(self._easel(self._shown), self._camera, _THUMBNAIL_SIDE), "The asset")

    def illustrated(self, exhibit: Exhibit, finding: Finding, mended: "Studio | None") -> Exhibit:
        """`mended` is the same asset without that fault."""
        place = locate(finding, self._instances, functools.partial(self._mark, finding))
        if place is None:
            return exhibit
        easel = self._easel([place.use])
        camera, on_map = self._aimed(easel, place), self._on_map(place)
        if mended is None:
            middle = None if place.point is None else (0.5, 0.5)
            close_up = picture(_lit(easel, camera, _CLOSE_UP_SIDE), "On the model", middle)
            return replace(exhibit, pictures=(close_up, *on_map))
        twin = mended._instances[self._instances.index(place.use)]
        before = picture(_lit(easel, camera, _CLOSE_UP_SIDE), "Before")
        after = picture(_lit(mended._easel([twin]), camera, _CLOSE_UP_SIDE), "After")
        return replace(exhibit, pictures=on_map, comparison=(before, after))

    def _aimed(self, easel: Easel, place: Place) -> Camera:
        if place.point is None or place.facing is None:
            return self._camera
        azimuth, elevation = _bearing(place.facing, self._camera.up)
        close = replace(self._camera, center=tuple(place.point), zoom=_ZOOM)
        cameras = [
            replace(close, azimuth=azimuth + right, elevation=min(max(elevation + up, -90), 90))
            for right, up in _DETOURS
        ]
        in_sight = (
            c for c in cameras if easel.draw(c, _TRIAL_SIDE).locate(place.point[None])[1][0]
        )
        return next(in_sight, cameras[0])

    def _on_map(self, place: Place) -> tuple[Picture, ...]:
        with suppress(InputError):  # a map that cannot be read has a finding of its own
            if place.texture:
                return (
                    picture(
                        self._image(place.texture)[0],
                        "On the map" if place.mark else "Its map",
                        place.mark,
                    ),
                )
        return ()

    def _mark(self, finding: Finding, texture: Texture) -> Mark:
        """The finding's texel or, for a fault of the whole map, where its relief is strongest."""
        image, (width, height) = self._image(texture)
        if finding.position and len(finding.position) == 2:
            return (finding.position[0] + 0.5) / width, (finding.position[1] + 0.5) / height
        relief = np.hypot(*np.gradient(np.pad(image[..., 1], 1, "edge")))
        cells = resize(np.nan_to_num(relief).clip(max=0.05), _CELLS)[1:-1, 1:-1]
        row, column = divmod(int(cells.argmax()), len(cells))
        return (column + 1.5) / _CELLS, (row + 1.5) / _CELLS

    def _card(self, texture: Texture) -> Use:
        with suppress(InputError):
            width, height = self._image(texture)[1]
            return Stand("card", width / height).use(texture)
        return Stand().use(texture)

    def _image(self, texture: Texture) -> tuple[Floats, tuple[int, int]]:
        """As it is stored but small, and its true size."""
        key = texture.data or texture.path
        if key not in self._images:
            data = texture_bytes(texture, limits=self._limits)
            texels = parse_texels(data, texture_label(texture), limits=self._limits)
            self._images[key] = fitted(texels), (texels.shape[1], texels.shape[0])
        return self._images[key]


def _bearing(direction: Doubles, up: str) -> tuple[float, float]:
    """The azimuth and elevation of a camera that lies in that direction."""
    x, y, z = direction if up == "y" else (direction[0], direction[2], -direction[1])
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))


def _lit(easel: Easel, camera: Camera, side: int) -> Floats:
    """Drawn at twice the size, for smooth edges."""
    views = easel.draw(camera, 2 * side).views
    return resize(np.where(views.covered[..., None], views.lit, _BACKDROP), side)
