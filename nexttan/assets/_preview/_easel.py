"""Draws some uses of an open asset, from as many cameras as are wanted."""

from collections.abc import Sequence
from dataclasses import replace

from nexttan._base._checks import image_size
from nexttan._frames._map_frame import MapFrame
from nexttan._maps._conventions import Green
from nexttan.assets._preview._materials import Materials
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import check_instances
from nexttan.io._scene import Use
from nexttan.preview._camera import Camera
from nexttan.preview._draw import Drawing, draw
from nexttan.preview._stage import Stage

#: Of decoded maps, beyond the one in use.
_KEPT_BYTES = 1 << 29


class Easel:
    """It keeps the surfaces and the decoded maps from one drawing to the next.

    `green` stands in for each material's own. It raises `InputError` if there is nothing to draw.
    """

    def __init__(
        self,
        uses: Sequence[Use],
        frame: MapFrame,
        limits: ReadLimits,
        *,
        green: Green | None = None,
        tile: int | None = None,
    ) -> None:
        check_instances(list(uses), limits)
        self._stage = Stage()
        materials = Materials(frame, limits, green, kept_bytes=_KEPT_BYTES)
        self._drawables = materials.drawables(list(uses), self._stage.matrix, tile)

    def draw(self, camera: Camera, size: int | tuple[int, int]) -> Drawing:
        stage = replace(self._stage, camera=camera, size=image_size("size", size))
        return draw(self._drawables, stage, None)
