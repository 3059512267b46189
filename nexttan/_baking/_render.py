"""The phases of a bake, for one tile."""

from collections.abc import Sequence
from typing import NamedTuple

from nexttan._baking._canvas import BakeCanvas, TileFaces, TriangleGroup
from nexttan._baking._error import measure_error
from nexttan._baking._result import Bake
from nexttan._baking._settings import MapName
from nexttan._baking._thin import thin_triangles
from nexttan._baking.passes import PASSES
from nexttan._baking.passes._pass import BakeScene
from nexttan._base._checks import Floats
from nexttan._base._progress import Progress


class BakedTile(NamedTuple):
    bake: Bake
    angles: Floats
    """A small image of its error in degrees, with NaN where there is none."""


class Baker:
    """The passes of a scene, which keep what they have worked out from one tile to the next."""

    def __init__(self, scene: BakeScene, names: Sequence[MapName]) -> None:
        self._scene = scene
        wanted: list[MapName] = ["normal", "height", *names]
        self._passes = {name: PASSES[name](scene) for name in dict.fromkeys(wanted)}
        ranges = ((name, self._passes[name].range) for name in self._passes)
        self._ranges = tuple((name, ends) for name, ends in ranges if ends is not None)

    def render(
        self, groups: Sequence[TriangleGroup], tile: int, progress: Progress | None
    ) -> BakedTile:
        settings, faces = self._scene.settings, TileFaces(groups, tile)
        size = settings.width, settings.height
        canvas = BakeCanvas(faces, list(self._passes.values()), size)
        canvas.sample_evenly(settings.samples, progress)
        canvas.sample_touched(thin_triangles(faces.positions, faces.uvs, size))
        covered = canvas.finish(settings.padding)

        images = (image[..., 0] if image.shape[2] == 1 else image for image in canvas.images)
        (_, normals), (_, height), *others = zip(self._passes, images, strict=True)
        error, angles = measure_error(self._scene, faces, normals)
        result = Bake(
            normals=normals,
            height=height,
            covered=covered,
            missed=canvas.missed,
            overlapped=canvas.overlapped,
            space=settings.frame.space,
            target=settings.frame.target,
            front=max(pair.front for pair, _ in groups),
            back=max(pair.back for pair, _ in groups),
            other_maps=tuple(others),
            ranges=self._ranges,
            error=error,
        )
        return BakedTile(result, angles)
