"""What the texels of a normal map mean."""

from dataclasses import InitVar, dataclass, field, replace
from typing import Protocol, get_args

from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Floats, choice
from nexttan._base._errors import InputError
from nexttan._frames._engines import ENGINES, Basis, Engine, TargetName
from nexttan._frames._surface import (
    IndexedSurface,
    Surface,
    TangentSource,
    cuts_first,
    index_surface,
)
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule, with_uvs
from nexttan._geometry._normals import with_normals
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan._maps._axes import SAME_AXES, axes_matrix
from nexttan._maps._conventions import Green, MapSpace


class Placed(Protocol):
    """A geometry somewhere in the world, such as a use of an asset."""

    @property
    def geometry(self) -> Geometry: ...
    @property
    def matrix(self) -> Doubles: ...


@dataclass(frozen=True)
class MapFrame:
    """The options of those names in `nexttan.bake`. Errors put `prefix` before a name."""

    target: TargetName = "blender"
    space: MapSpace = "tangent"
    tangents: TangentSource = "shipped"
    quads: QuadRule = "mikktspace"
    axes: str = SAME_AXES
    prefix: InitVar[str] = ""
    #: The engine that has fallen back on `target`, whose other rules still hold; see `as_drawn`.
    fallback_of: str | None = field(default=None, compare=False, repr=False)

    def __post_init__(self, prefix: str) -> None:
        choice(f"{prefix}target", self.target, ENGINES)
        choice(f"{prefix}space", self.space, get_args(MapSpace))
        choice(f"{prefix}tangents", self.tangents, get_args(TangentSource))
        choice(f"{prefix}quads", self.quads, get_args(QuadRule))
        turned = axes_matrix(self.axes, f"{prefix}axes") != axes_matrix(SAME_AXES)
        if self.space == "tangent" and turned.any():
            raise InputError(
                f"{prefix}axes is {self.axes!r}, but only an object-space map has a choice "
                f"of axes; is {prefix}space meant to be 'object'?"
            )

    @property
    def engine(self) -> Engine:
        fallback = ENGINES[self.fallback_of].without_tangents if self.fallback_of else None
        return fallback if fallback and fallback.basis == self.target else ENGINES[self.target]

    @property
    def basis(self) -> Basis:
        return self.engine.basis

    @property
    def green(self) -> Green:
        """The direction that such a map is usually stored with."""
        return self.engine.green if self.space == "tangent" else "up"

    @property
    def to_axes(self) -> Floats:
        """In object space, ``normals @ to_axes.T`` is red, green and blue."""
        return axes_matrix(self.axes)

    @property
    def tangent_rule(self) -> TangentRule:
        """How its tangents are computed, unless shipped ones are used."""
        method = "mikktspace" if self.tangents == "shipped" else self.tangents
        return TangentRule(method, self.quads, cuts_first(self.target, self.quads))

    def as_drawn(self, geometry: Geometry) -> "MapFrame":
        """The frame that the engine falls back on if `geometry` ships no tangents, or else this.

        It is for reading an asset as it stands. A map that is made needs tangents to go with it.
        """
        if self.tangents != "shipped" or geometry.mesh.tangents is not None:
            return self
        if fallback := self.engine.without_tangents:
            return replace(self, target=fallback.basis, fallback_of=self.target)
        method = self.engine.computes
        return self if method == "mikktspace" else replace(self, tangents=method)

    def triangles(self, geometry: Geometry) -> Mesh:
        """In its own space, with normals and, if it has UVs, this frame's tangents."""
        if self.tangents != "shipped" or geometry.mesh.tangents is None:
            geometry = geometry.with_tangents(self.tangent_rule)
        return triangle_mesh(with_normals(geometry.mesh), self.quads)

    def surface(self, use: Placed, uv_transform: Doubles | None = None) -> Surface:
        """The use in the world, as this frame shades it under a texture with `uv_transform`."""
        return self.indexed(self.triangles(use.geometry), use.matrix, uv_transform).some()

    def indexed(
        self, triangles: Mesh, matrix: ArrayLike | None = None, uv_transform: Doubles | None = None
    ) -> IndexedSurface:
        """`surface` for a result of `triangles`, with frames that are made only as needed.

        It follows every rule of the engine, also once it is `placed` again. Without UVs, the mesh
        is given zeros.
        """
        return self.applied_to(index_surface(with_uvs(triangles), matrix=matrix), uv_transform)

    def applied_to(
        self, surface: IndexedSurface, uv_transform: Doubles | None = None
    ) -> IndexedSurface:
        """The same arrays, tangents included, as this frame's engine shades them."""
        return replace(surface, basis=self.basis, engine=self.engine, uv_transform=uv_transform)

    def mesh_surface(self, mesh: Mesh, matrix: ArrayLike | None = None) -> Surface:
        """`surface` for a lone mesh, whose faces and corners keep their numbers."""
        surface = index_surface(
            mesh, self.target, matrix=matrix, tangents=self.tangents, quads=self.quads
        )
        return self.applied_to(surface).some()
