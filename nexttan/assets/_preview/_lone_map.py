"""Something for a map without a mesh to lie on."""

from typing import Literal, NamedTuple

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._geometry._objects import Geometry
from nexttan.io._scene import Material, Texture, Use
from nexttan.mapping import parametric_mesh

Shape = Literal["card", "sphere"]

_SPHERE_ROWS = 48


class Stand(NamedTuple):
    """A card that faces +z, `aspect` times as wide as it is high, or a sphere.

    The map goes twice around the sphere, and the middle of one copy faces +z.
    """

    shape: Shape = "card"
    aspect: float = 1

    def use(self, texture: Texture | None) -> Use:
        """It ships tangents, so that no engine falls back on another basis."""
        if self.shape == "card":
            mesh = parametric_mesh(self.point, 1, 1)
        else:
            mesh = parametric_mesh(self.point, 2 * _SPHERE_ROWS, _SPHERE_ROWS, u_range=(0, 2))
        material = Material("", normal_texture=texture)
        return Use(self.shape, Geometry.of(mesh.with_tangents(), self.shape), material=material)

    def point(self, u: Doubles, v: Doubles) -> Doubles:
        if self.shape == "card":
            return np.stack([u * self.aspect, v, np.zeros_like(u)], axis=-1)
        turn, lift = np.pi * (u - 0.5), np.pi * (v - 0.5)
        return np.stack(
            [np.sin(turn) * np.cos(lift), np.sin(lift), np.cos(turn) * np.cos(lift)], -1
        )
