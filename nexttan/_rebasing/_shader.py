"""One side of a rebase: how a map's texels are turned into shading, and back."""

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._rows import Array
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._triangle_frames import TriangleFrames
from nexttan._maps._blend import strength
from nexttan._rebasing._layout import Layout
from nexttan._rebasing._pairs import Places


class Shader:
    """The frames at some places. It holds those of their triangles alone."""

    def __init__(self, frame: MapFrame, layout: Layout, places: Places) -> None:
        is_used = np.zeros(len(layout.uvs), bool)
        is_used[places.triangles] = True
        used, numbers = np.flatnonzero(is_used), np.empty(len(is_used), np.int32)
        numbers[used] = np.arange(len(used))
        self._frame, self._weights = frame, places.weights
        self._triangles, self._shares = numbers.take(places.triangles), list(layout.by_sheet(used))
        self._frames: TriangleFrames | None = None
        self.strengths = self._by_place(np.array([s.strength for s, _ in self._shares], np.float32))

    def to_world(self, m: Floats, strengths: Floats) -> Floats:
        if self._frame.space == "object":
            return _times(m, self._frame.to_axes)
        return self._shade(_scaled(m, strengths), inverse=False)

    def to_map(self, world: Floats, strengths: Floats) -> Floats:
        if self._frame.space == "object":
            return _times(world, self._frame.to_axes.T)
        return _scaled(self._shade(world, inverse=True), np.reciprocal(strengths))

    def _shade(self, normals: Floats, *, inverse: bool) -> Floats:
        if self._frames is None:
            shares = [sheet.surface.shading_of(own) for sheet, own in self._shares]
            self._frames = TriangleFrames.joined(shares)
        shade = self._frames.to_tangent if inverse else self._frames.to_world
        return shade(normals, self._triangles, self._weights)

    def _by_place(self, by_sheet: Array) -> Array:
        return by_sheet.repeat([len(own) for _, own in self._shares]).take(self._triangles)


def _scaled(m: Floats, strengths: Floats) -> Floats:
    return m if (strengths == 1).all() else strength(m, strengths)


def _times(vectors: Floats, signed_permutation: Floats) -> Floats:
    """``vectors @ signed_permutation``, without waking BLAS's threads."""
    result: Floats = vectors.take(np.abs(signed_permutation).argmax(axis=0), axis=1)
    result *= signed_permutation.sum(axis=0)
    return result
