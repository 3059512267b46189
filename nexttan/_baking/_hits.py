"""What the rays of some samples found. Each fact is worked out once, if a pass asks for it."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._baking._high import HighSurface, Rows
from nexttan._baking._pair import BakePair
from nexttan._baking._parts import HighPart, PartPlaces
from nexttan._base._batches import in_batches
from nexttan._base._checks import Floats, Indices
from nexttan._base._vectors import dots
from nexttan._geometry._rays import BATCH_SIZE

#: Further rays start this share of the largest coordinate off the face, clear of its rounding.
_LIFT = 2.0**-19


class LowSamples(NamedTuple):
    """Places on the low mesh, and where they go in a map."""

    triangles: Indices
    weights: Floats
    texels: NDArray[np.int64]
    slots: NDArray[np.uint8]
    """Which of its texel's samples each is."""
    per_texel: int
    uv_area: float
    """What each stands for. With 0, textures are read at their finest."""


class SurfaceHits:
    """Every array has a row for each sample. Vectors are in the space of the bake."""

    def __init__(self, pair: BakePair, samples: LowSamples) -> None:
        self.pair, self.samples = pair, samples
        self._rays, self.rays = pair.trace(samples.triangles, samples.weights)
        #: The rows whose rays found nothing.
        self.missed = np.flatnonzero(self.rays.triangles < 0)

    def __len__(self) -> int:
        return len(self.samples.texels)

    @cached_property
    def heights(self) -> Floats:
        """Above the low surface, along the ray; 0 for a miss."""
        heights = self._rays.fronts - self.rays.distances
        heights[self.missed] = 0
        return heights

    @cached_property
    def points(self) -> Floats:
        """On the high surface, or on the low one for a miss."""
        points = self.pair.high.points_at(self.rays)
        points[self.missed] = self.pair.low.surface.positions_at(*self._missed_places)
        return points

    @cached_property
    def normals(self) -> Floats:
        """As the high surface is shaded, normal map and all, or the low one for a miss.

        They are not of unit length.
        """
        normals = self.pair.high.normals_at(self.rays)
        if any(part.surface is not None for part in self.pair.high.parts):
            for part, rows, places in self.parts:
                if part.surface is not None:
                    mapped = part.surface.to_world(part.value_at("normal", places), *places[:2])
                    if self.pair.high.two_sided:
                        mapped[dots(mapped, normals[rows]) < 0] *= -1
                    normals[rows] = mapped
        normals[self.missed] = self.pair.low.surface.frames_at(*self._missed_places).normals
        return normals

    @cached_property
    def parts(self) -> list[tuple[HighPart, Rows, PartPlaces]]:
        """The high parts that were hit, each with its rows."""
        areas = self.pair.low.stretch.take(self.samples.triangles) * np.float32(
            self.samples.uv_area
        )
        return list(self.pair.high.by_part(self.rays, areas))

    @cached_property
    def sky(self) -> Floats:
        """(n, 4): the sum of the open directions, and their cosine-weighted share."""
        occluders, reach = self.pair.occluders(), self.pair.settings.ao_distance
        sky = np.empty((len(self), 4), np.float32)

        def look(rows: slice, origins: Floats, directions: Floats, rays: int) -> None:
            found = occluders.caster.blockers(
                origins, directions, np.inf if reach is None else reach
            )
            _core.sum_open(directions, found, rays, sky[rows], len(origins) // rays)

        self.fan_out(look, occluders)
        return sky

    def fan_out(
        self,
        visit: Callable[[slice, Floats, Floats, int], None],
        toward: HighSurface,
        *,
        inward: bool = False,
    ) -> None:
        """Call ``visit(rows, origins, directions, rays a row)`` on all threads, with the rays of a
        hemisphere at each point.
        """
        samples = self.samples
        rays = -(-self.pair.settings.rays // samples.per_texel)
        spiral = np.empty((rays * samples.per_texel, 2), np.float32)
        _core.golden_spiral(spiral, len(spiral))
        normals, faces = self.normals, self.pair.high.faces_at(self.rays)
        faces[self.missed] = normals[self.missed]
        axes = (-normals, -faces) if inward else (normals, faces)
        inputs = self.points, *axes, samples.texels, samples.slots
        options = spiral, rays, samples.per_texel, _LIFT * float(np.abs(toward.bounds).max())

        def run(rows: slice) -> None:
            count = rows.stop - rows.start
            origins, directions = np.empty((2, count * rays, 3), np.float32)
            _core.fan_rays(*(each[rows] for each in inputs), *options, origins, directions, count)
            visit(rows, origins, directions, rays)

        in_batches(run, len(self), max(1, 2 * BATCH_SIZE // rays))

    def by_part(self, channels: int, shade: Callable[[HighPart, PartPlaces], Floats]) -> Floats:
        """(n, channels) from a function that shades one part at a time, and may broadcast."""
        values = np.empty((len(self), channels), np.float32)
        for part, rows, places in self.parts:
            own = shade(part, places)
            if len(self.parts) == 1:
                return own if own.ndim == 2 else np.tile(own, (len(self), channels // len(own)))
            values[rows] = own
        return values

    def in_map_space(self, directions: Floats) -> Floats:
        """A copy in the normal map's frame. A miss has the low surface's normal."""
        settings, samples = self.pair.settings, self.samples
        if settings.frame.space == "tangent":
            turned = self.pair.low.surface.to_tangent(
                directions, samples.triangles, samples.weights
            )
            turned[self.missed] = 0, 0, 1
            return turned
        turned = directions @ settings.to_axes.T
        turned[self.missed] = self.normals[self.missed] @ settings.to_axes.T
        return turned

    @property
    def _missed_places(self) -> tuple[Indices, Floats]:
        return self.samples.triangles[self.missed], self.samples.weights[self.missed]
