"""The one ray caster: Embree, through embreex."""

import platform
from functools import cached_property
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._batches import in_batches
from nexttan._base._checks import Floats, Indices, Mask, packed
from nexttan._base._errors import InputError, import_extra
from nexttan._base._limits import MAX_DISTANCE
from nexttan._geometry._twins import Twins

#: Rays to a call of Embree: enough to hide Python, few enough to stay in the cache.
BATCH_SIZE = 2**14

#: How far past a back face a ray starts again, relative to the size of the coordinates there.
RESTART_STEP = 2.0**-21


class RayHits(NamedTuple):
    """What each ray met first."""

    triangles: NDArray[np.int32]
    """(n,): -1 for a miss."""
    weights: Floats
    """(n, 3): barycentric coordinates; (1, 0, 0) for a miss."""
    distances: Floats
    """(n,): in lengths of the ray's direction; infinite for a miss."""
    back: Mask
    """(n,): whether the ray saw the triangle wound clockwise."""

    @property
    def found(self) -> Mask:
        return self.triangles >= 0


class RayCaster:
    """Triangles (n, 3), which index `positions`, made ready for rays.

    Examples
    --------
    >>> caster = RayCaster(np.float32([[0, 0, 0], [4, 0, 0], [0, 4, 0]]), np.uint32([[0, 1, 2]]))
    >>> hits = caster.cast([[1, 2, 5], [4, 4, 5]], [0, 0, -1])
    >>> hits.triangles.tolist(), hits.distances.round(4).tolist()
    ([0, -1], [5.0, inf])
    >>> hits.weights[0].round(4).tolist()
    [0.25, 0.25, 0.5]
    """

    def __init__(self, positions: Floats, triangles: Indices) -> None:
        self._scene = _embree("rtcore_scene").EmbreeScene(robust=True)
        self._positions, self._triangles = positions, triangles.reshape(-1, 3)
        if len(triangles):
            _embree("mesh_construction").TriangleMesh(self._scene, positions, self._triangles)
        # The first cast builds the tree, which threads must not race to do.
        self._scene.run(np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32))

    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        lengths: ArrayLike = np.inf,
        *,
        skip_back_faces: bool = False,
    ) -> RayHits:
        """The first hit of each ray within its length. The arguments broadcast to (n, 3), (n,)."""
        starts, ways = np.broadcast_arrays(
            np.asarray(origins, np.float32).reshape(-1, 3),
            np.asarray(directions, np.float32).reshape(-1, 3),
        )
        count = len(starts)
        limits = np.broadcast_to(np.asarray(lengths, np.float32), count)
        hits = RayHits(
            np.empty(count, np.int32),
            np.empty((count, 3), np.float32),
            np.empty(count, np.float32),
            np.empty(count, np.bool_),
        )
        trace = self._first_front_faces if skip_back_faces else self._first_faces

        def run(batch: slice) -> None:
            found = trace(packed(starts[batch]), packed(ways[batch]), limits[batch])
            for whole, part in zip(hits, found, strict=True):
                whole[batch] = part

        in_batches(run, count, BATCH_SIZE)
        return hits

    def blockers(self, origins: Floats, directions: Floats, length: float) -> NDArray[np.int32]:
        """Negative for each ray that meets nothing within `length`. It runs on this thread."""
        lengths = np.full(len(origins), length, np.float32)
        found: NDArray[np.int32] = self._scene.run(origins, directions, lengths, query="OCCLUDED")
        return found

    def distances(self, origins: Floats, directions: Floats) -> Floats:
        """To the first face, and vast for a miss. It runs on this thread."""
        found: Floats = self._scene.run(origins, directions, query="DISTANCE")
        return found

    def _first_faces(self, origins: Floats, directions: Floats, lengths: Floats) -> RayHits:
        # Embree overwrites the lengths, and leaves all but primID undefined for a miss.
        raw = self._scene.run(origins, directions, dists=lengths.copy(), output=True)
        count = len(origins)
        weights, back = np.empty((count, 3), np.float32), np.empty(count, np.bool_)
        met = raw["primID"], raw["u"], raw["v"], raw["Ng"], directions
        _core.finish_hits(*met, weights, raw["tfar"], back.view(np.uint8), count)
        return RayHits(raw["primID"], weights, raw["tfar"], back)

    def _first_front_faces(self, origins: Floats, directions: Floats, lengths: Floats) -> RayHits:
        hits = self._turned_over(self._first_faces(origins, directions, lengths))
        rays = np.flatnonzero(hits.back)
        stride = np.full(len(rays), RESTART_STEP, np.float32)
        while len(rays):
            origin, direction, reached = origins[rays], directions[rays], hits.distances[rays]
            size = np.abs(origin).max(axis=1) / np.abs(direction).max(axis=1) + reached
            passed = reached + stride * np.maximum(size, np.float32(1e-20))
            beyond = origin + passed[:, None] * direction
            again = self._turned_over(self._first_faces(beyond, direction, lengths[rays] - passed))
            stride[again.triangles == hits.triangles[rays]] *= 2  # a grazing ray needs more
            again.distances[:] += passed
            for whole, part in zip(hits, again, strict=True):
                whole[rays] = part
            rays, stride = rays[again.back], stride[again.back]
        return hits

    def _turned_over(self, hits: RayHits) -> RayHits:
        """Embree reports either side of a two-sided sheet, and a restart would pass both."""
        if hits.back.any():
            rays = np.flatnonzero(hits.back)
            twins, weights = self._twins.find(hits.triangles[rays], hits.weights[rays])
            exists = twins >= 0
            rays = rays[exists]
            hits.triangles[rays], hits.weights[rays] = twins[exists], weights[exists]
            hits.back[rays] = False
        return hits

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self._positions, self._triangles)


def _embree(module: str) -> ModuleType:
    try:
        return import_extra(f"embreex.{module}", "rays")
    except ImportError as error:
        if (platform.system(), platform.machine()) != ("Linux", "aarch64"):
            raise
        raise ImportError(
            "this casts rays with embreex, which has no wheel for Linux on Arm, so the extra "
            '"rays" leaves it out; run this on x86-64 or macOS, or build embreex from source'
        ) from error


def check_reach(name: str, positions: Floats) -> None:
    """Refuse points so far out that every ray would miss them."""
    largest = max(positions.max(initial=0), -positions.min(initial=0))
    if largest > MAX_DISTANCE:
        raise InputError(
            f"{name} has a coordinate of {largest:g}, but rays reach only {MAX_DISTANCE:g}; "
            "scale the meshes down"
        )
