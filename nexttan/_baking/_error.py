"""How closely the low mesh, with its normal map, is shaded like the high one."""

from dataclasses import dataclass

import numpy as np

from nexttan._baking._canvas import BakeCanvas, TileFaces
from nexttan._baking._hits import SurfaceHits
from nexttan._baking.passes._pass import BakePass, BakeScene
from nexttan._base._checks import Floats
from nexttan._base._publishing import top_level
from nexttan._geometry._angles import angular_error
from nexttan._maps._sampling import sample

#: About so many probes go along each side of a map.
_PROBES = 200
#: Probes lie a whole number of texels apart and this much more, so that they fall evenly between
#: the texels' centres, where a map is least exact.
_GOLDEN = 0.382


@top_level
@dataclass(frozen=True)
class Deviation:
    """The angle between the mapped low mesh and the high one, in degrees.

    Attributes
    ----------
    mean, p99, worst
        The mean, the 99th percentile and the largest angle.
    worst_texel
        The column of the largest, and its row from the top.
    worst_position
        Where the largest is, as (x, y, z).
    """

    mean: float
    p99: float
    worst: float
    worst_texel: tuple[int, int]
    worst_position: tuple[float, float, float]


def measure_error(
    scene: BakeScene, faces: TileFaces, normals: Floats
) -> tuple[Deviation | None, Floats]:
    """With fresh rays, and the map filtered as a GPU filters it. The image of the angles is NaN
    where there is no face or a ray missed.
    """
    height, width = normals.shape[:2]
    across, down = (round(side / (round(side / _PROBES) + _GOLDEN)) for side in (width, height))
    probe = _ErrorPass(scene, normals, (across, down))
    canvas = BakeCanvas(faces, [probe], (across, down), filters=False)
    canvas.sample_evenly(1)
    found = canvas.finish(padding=0) & ~canvas.missed
    angles = np.where(found, canvas.images[0][..., 0], np.float32("nan"))
    if not found.any():
        return None, angles
    row, column = divmod(int(np.nanargmax(angles)), across)
    worst, x, y, z = (canvas.images[0][row, column] + (0, *scene.origin)).tolist()
    texel = int((column + 0.5) * width / across), int((row + 0.5) * height / down)
    mean, p99 = angles[found].mean(dtype=np.float64), np.percentile(angles[found], 99)
    return Deviation(float(mean), float(p99), worst, texel, (x, y, z)), angles


def degrees_between(a: Floats, b: Floats) -> Floats:
    """0 where either is zero, as at a miss or where normals cancel."""
    angles, sound = np.zeros(len(a), np.float32), a.any(axis=1) & b.any(axis=1)
    angles[sound] = angular_error(a[sound], b[sound])
    return np.nan_to_num(angles, copy=False)


class _ErrorPass(BakePass):
    meaning = "The angle, and then the point."
    background = (0, 0, 0, 0)

    def __init__(self, scene: BakeScene, normals: Floats, size: tuple[int, int]) -> None:
        super().__init__(scene)
        self._normals, self._size = normals, size

    def shade(self, hits: SurfaceHits) -> Floats:
        samples, settings = hits.samples, self.scene.settings
        rows, columns = np.divmod(samples.texels, self._size[0])
        uvs = (np.column_stack([columns, rows]) + 0.5) / self._size
        texels = sample(self._normals, uvs, wrap="edge", uv_origin="top-left")
        if settings.frame.space == "tangent":
            shown = hits.pair.low.surface.to_world(texels, samples.triangles, samples.weights)
        else:
            shown = texels @ settings.to_axes
        return np.column_stack([degrees_between(shown, hits.normals), hits.points])
