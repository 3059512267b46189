"""What a map and the meshes that use it say for each reading. Nothing is measured until asked."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots, unit
from nexttan._frames._fit import fit_surface
from nexttan._frames._green import Curl, read_curl, slopes_of
from nexttan._frames._map_points import MapPoints, MapUse
from nexttan._frames._readings import Reading
from nexttan._frames._samples import Sampling
from nexttan._geometry._angles import angular_error
from nexttan._maps._resizing import resize

_REGION = 64  # points, which is a node of their tree
_PULL, _STEPS = 0.001, 20
_FAINT_LEAN = 2e-4  # a tilt times a lean, in radians, that rounding can explain
_BLACK = -0.5  # it decodes to -0.58 in each component
_FLAT = np.array([0, 0, 1], np.float32)


class Evidence:
    """`normals` is the map, decoded as green up. Without `uses` it lies on a plane.

    Angles are in degrees.
    """

    def __init__(self, normals: Floats, uses: Sequence[MapUse], stated: Reading) -> None:
        self.normals, self.stated = normals, stated
        self.samples = Sampling(uses, stated, (normals.shape[1], normals.shape[0]))
        self._regions: dict[Reading, Doubles] = {}
        self._jumps: dict[Reading, Floats] = {}
        self._worlds: dict[Reading, Floats] = {}
        self._leans: dict[Reading, float] = {}
        self._angles: dict[tuple[Reading, Reading], float] = {}

    def with_map(self, normals: Floats) -> "Evidence":
        """That of another map of the same size, on the same points."""
        assert normals.shape == self.normals.shape
        other = Evidence(normals, (), self.stated)
        other.samples = self.samples
        return other

    @property
    def is_baked(self) -> bool:
        """Whether it can have been made for its meshes. If not, only the axes can be judged."""
        return bool(self.samples.footprints)

    @property
    def covered(self) -> Mask:
        """The texels inside islands, without their borders; or all, if there are none to tell."""
        return self.samples.covered

    @property
    def fitted(self) -> list[Reading]:
        return list(self._regions)

    @cached_property
    def curl(self) -> Curl:
        return read_curl(*self._slopes)

    @cached_property
    def tilt(self) -> float:
        """The mean angle from flat of the broad relief, which is all that the fit sees."""
        return _mean(angular_error(self._broad, _FLAT))

    @cached_property
    def inward_share(self) -> float:
        """How much of the map points into its surface. A baker's black background does not."""
        texels = self._texels_at(self.samples.grid.points)
        is_inward = (texels[:, 2] < 0) & (texels.max(axis=1) > _BLACK)
        return _mean(is_inward.astype(np.float32))

    def misfit(self, reading: Reading) -> float:
        """The mean angle by which its normals miss those of the nearest real surface."""
        return float(self.regions(reading).sum())

    def regions(self, reading: Reading) -> Doubles:
        """The part that each patch of the meshes has in `misfit`."""
        if reading not in self._regions:
            self._regions[reading] = self._fit(reading, self._world(reading))
        return self._regions[reading]

    def misfit_along(self, start: Reading, end: Reading, share: float) -> float:
        """That of normals which lie a `share` of the way from one reading's to the other's."""
        normals = unit((1 - share) * self._world(start) + share * self._world(end))
        return float(self._fit(end, normals.astype(np.float32)).sum())

    def jumps(self, reading: Reading) -> Floats:
        """The angles between its normals across seams and hard edges, at places along them."""
        if (borders := self.samples.borders) is None:
            return np.zeros(1, np.float32)
        if reading not in self._jumps:
            world = borders.shade(self._on_borders, reading)
            self._jumps[reading] = angular_error(world[::2], world[1::2])
        return self._jumps[reading]

    def lean(self, reading: Reading) -> float:
        """From -1 to 1: how its normals follow the way from the smooth ones to the faces' own."""
        if reading not in self._leans:
            tilts, leans = self._world(reading) - self.samples.rays, self.samples.leans
            sizes = _mean(dots(tilts, tilts)) * _mean(dots(leans, leans))
            self._leans[reading] = _mean(dots(tilts, leans)) / (math.sqrt(sizes) + _FAINT_LEAN)
        return self._leans[reading]

    def apart(self, a: Reading, b: Reading) -> float:
        """The mean angle between the broad relief of two readings."""
        if a != b and (a, b) not in self._angles:
            self._angles[a, b] = _mean(angular_error(self._world(a), self._world(b)))
        return self._angles.get((a, b), 0.0)

    def degrees(self, a: Reading, b: Reading) -> float:
        """The mean angle between the normals that two readings shade with, strength included."""
        if a == b:
            return 0.0
        grid = self.samples.grid
        texels = self._texels_at(grid.points)
        return _mean(angular_error(*(grid.shade(texels, each, as_seen=True) for each in (a, b))))

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats, Mask]:
        return slopes_of(self.normals, self.covered)

    @cached_property
    def _broad(self) -> Floats:
        """At each point of the grid, the normal of the mean slope of its cell."""
        points, (across, up, usable) = self.samples.grid.points, self._slopes
        images: list[ArrayLike] = [across, up, usable.view(np.uint8)]
        sums = [resize(image, points.size).reshape(-1)[points.cells] for image in images]
        return unit(np.column_stack(sums), _FLAT).astype(np.float32)

    @cached_property
    def _on_borders(self) -> Floats:
        assert self.samples.borders
        return self._texels_at(self.samples.borders.points)

    def _texels_at(self, points: MapPoints) -> Floats:
        (columns, rows), (height, width, _) = points.size, self.normals.shape
        row, column = np.divmod(points.cells, columns)
        row, column = (
            (2 * row + 1) * height // (2 * rows),
            (2 * column + 1) * width // (2 * columns),
        )
        texels = self.normals[row, column]
        return np.where(np.isfinite(texels).all(axis=1, keepdims=True), texels, _FLAT)

    def _world(self, reading: Reading) -> Floats:
        if reading not in self._worlds:
            self._worlds[reading] = self.samples.grid.shade(self._broad, reading)
        return self._worlds[reading]

    def _fit(self, reading: Reading, world: Floats) -> Doubles:
        grid = self.samples.grid
        positions, pairs = grid.places(reading).positions(), grid.points.pairs
        fit = fit_surface(positions, self.samples.rays, world, pairs, pull=_PULL, steps=_STEPS)
        sums = np.bincount(pairs[:, 0] // _REGION, fit.misfits)
        regions: Doubles = np.degrees(sums / max(len(pairs), 1))
        return regions


def _mean(values: NDArray[np.floating]) -> float:
    return float(values.sum(dtype=np.float64)) / max(len(values), 1)
