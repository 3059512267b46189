"""Glossy grey plastic under one lamp and a sky: a finish that hides nothing about its normals."""

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._rows import Array
from nexttan._base._vectors import unit
from nexttan.mapping import reflect

_ALBEDO = np.array([0.25, 0.26, 0.29])
_SKY = np.array([0.08, 0.10, 0.14])
_REFLECTANCE = 0.15


def lit(normals: Doubles, rays: Doubles, lamp: Doubles, roughness: float) -> Array:
    """sRGB colours from 0 to 1. All directions are in the camera's space, with y up."""
    facing_lamp = np.maximum(normals @ lamp, 0)
    halfway = unit(lamp - unit(rays))
    gloss = _ggx(np.einsum("ij,ij->i", normals, halfway), roughness) * _REFLECTANCE * np.pi / 4
    # The horizon's reflection bends with the normals on faces that the highlight misses.
    sky = 0.5 + 0.5 * np.tanh(reflect(rays, normals)[:, 1:2] / (1.5 * roughness**2))
    linear = _ALBEDO * (0.06 + facing_lamp[:, None]) + (gloss * facing_lamp)[:, None] + _SKY * sky
    return np.asarray(np.tanh(linear) ** (1 / 2.2))


def _ggx(cosines: Array, roughness: float) -> Array:
    """Trowbridge and Reitz's distribution of facets, with glTF's meaning of roughness."""
    spread = roughness**4
    return np.asarray(spread / (np.pi * (np.clip(cosines, 0, 1) ** 2 * (spread - 1) + 1) ** 2))
