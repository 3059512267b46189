"""One side of a rebase: how a map's texels are turned into shading."""

from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, choice
from nexttan._base._errors import InputError
from nexttan._frames._engines import TARGETS
from nexttan._frames._surface import Surface, TangentSource, prepare_surface, shade_at
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES, axes_matrix
from nexttan._maps._blend import strength
from nexttan._maps._conventions import Green, MapSpace
from nexttan._rebasing._layout import Layout
from nexttan._rebasing._pairs import Places


@dataclass(frozen=True)
class Reading:
    """Options of `nexttan.rebase`, whose names there start with `prefix`."""

    space: MapSpace
    target: str
    tangents: TangentSource
    quads: QuadRule
    axes: str
    prefix: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        choice(f"{self.prefix}space", self.space, get_args(MapSpace))
        choice(f"{self.prefix}target", self.target, TARGETS)
        choice(f"{self.prefix}tangents", self.tangents, get_args(TangentSource))
        choice(f"{self.prefix}quads", self.quads, get_args(QuadRule))
        turned = axes_matrix(self.axes, f"{self.prefix}axes") != axes_matrix(SAME_AXES)
        if self.space == "tangent" and turned.any():
            raise InputError(
                f"{self.prefix}axes is {self.axes!r}, but only an object-space map has a choice "
                f"of axes; is {self.prefix}space meant to be 'object'?"
            )

    @property
    def green(self) -> Green:
        """The direction that such a map is usually stored with."""
        return TARGETS[self.target].green if self.space == "tangent" else "up"

    def surface(self, mesh: Mesh, matrix: ArrayLike | None = None) -> Surface:
        return prepare_surface(
            mesh, self.target, matrix=matrix, tangents=self.tangents, quads=self.quads
        )

    def to_world(self, m: Floats, layout: Layout, places: Places, strengths: Floats) -> Floats:
        if self.space == "object":
            return _times(m, axes_matrix(self.axes))
        return self._shade(_scaled(m, strengths), layout, places, inverse=False)

    def to_map(self, world: Floats, layout: Layout, places: Places, strengths: Floats) -> Floats:
        if self.space == "object":
            return _times(world, axes_matrix(self.axes).T)
        return _scaled(self._shade(world, layout, places, inverse=True), np.reciprocal(strengths))

    def _shade(self, normals: Floats, layout: Layout, places: Places, *, inverse: bool) -> Floats:
        frames, basis = layout.packed_frames, TARGETS[self.target].basis
        return shade_at(frames, basis, normals, places.triangles, places.weights, inverse=inverse)


def _scaled(m: Floats, strengths: Floats) -> Floats:
    return m if (strengths == 1).all() else strength(m, strengths)


def _times(vectors: Floats, signed_permutation: Floats) -> Floats:
    """``vectors @ signed_permutation``, without waking BLAS's threads."""
    result: Floats = vectors.take(np.abs(signed_permutation).argmax(axis=0), axis=1)
    result *= signed_permutation.sum(axis=0)
    return result
