"""One part of the high mesh, and what its material shows at places on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Indices, packed
from nexttan._base._progress import steps
from nexttan._frames._surface import Surface, uv_areas
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._geometry._triangulate import triangulate
from nexttan._maps._sampling import sample
from nexttan._maps._texel_array import Wraps
from nexttan._maps._udim import tiles_of

#: The key of an image that is no UDIM tile.
UNTILED = -1
#: Triangles at a time, where a copy of all of them in float64 would be too large.
BATCH = 2**16


class PartPlaces(NamedTuple):
    """Places on one part, and the area that each stands for. Triangle -1 is nowhere."""

    triangles: NDArray[np.int32]
    weights: Floats
    areas: Floats


class LaidTexture(NamedTuple):
    """Linear values, laid over a part."""

    chains: Mapping[int, list[Floats]]
    """The mip levels of each UDIM tile, or of `UNTILED`, as (height, width, channels)."""
    uvs: Floats
    """(corners, 2), in the image."""
    uv_origin: UVOrigin
    wrap: Wraps
    blank: tuple[float, ...]
    """What a tile with no image holds."""


@dataclass(eq=False)
class HighPart:
    """A slot's value is its factor times its texture. The slots are those of a material."""

    mesh: Mesh
    """In the space of the bake."""
    label: str
    """What its colour in an id map comes from."""
    factors: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    textures: Mapping[str, LaidTexture] = field(default_factory=dict)
    surface: Surface | None = None
    """The frames of its "normal" texture, on the same triangles."""
    _densities: dict[str, Floats] = field(default_factory=dict, init=False)

    @property
    def triangle_count(self) -> int:
        return self.mesh.corner_count - 2 * self.mesh.face_count

    def value_at(self, slot: str, places: PartPlaces) -> Floats:
        """(n, channels), or (channels,) if it is the same everywhere."""
        factor = np.array(self.factors.get(slot, (1,)), np.float32)
        return factor * self._texels_at(slot, places) if slot in self.textures else factor

    def colors_at(self, places: PartPlaces) -> Floats | None:
        """Its vertex colours, as (n, 4)."""
        if self._colors is None:
            return None
        return interpolate_indexed(*self._colors, places.triangles, places.weights)

    def _texels_at(self, slot: str, places: PartPlaces) -> Floats:
        """Each from the mip level whose texels are as large as the area that it stands for."""
        texture = self.textures[slot]
        uvs = interpolate_indexed(texture.uvs, self._corners, places.triangles, places.weights)
        with np.errstate(over="ignore", invalid="ignore"):
            shares = np.nan_to_num(places.areas * self._density(slot)[places.triangles], copy=False)

        def read(chain: list[Floats], rows: slice | NDArray[np.bool_], wrap: Wraps) -> Floats:
            count = chain[0].shape[0] * chain[0].shape[1]
            levels = np.log2(shares[rows].clip(1 / count, 1) * count) / 2
            points = uvs[rows] if UNTILED in texture.chains else uvs[rows] % 1
            return sample(chain, points, wrap=wrap, uv_origin=texture.uv_origin, level=levels)

        if UNTILED in texture.chains:
            return read(texture.chains[UNTILED], slice(None), texture.wrap)
        values = np.tile(np.array(texture.blank, np.float32), (len(uvs), 1))
        tiles = tiles_of(uvs[:, None], texture.uv_origin)
        for tile in texture.chains.keys() & np.unique(tiles).tolist():
            values[tiles == tile] = read(texture.chains[tile], tiles == tile, "edge")
        return values

    def _density(self, slot: str) -> Floats:
        """The share of the image that lies on a unit of each triangle's area."""
        if slot not in self._densities:
            on_image = np.abs(uv_areas(self.textures[slot].uvs[self._corners]))
            with np.errstate(all="ignore"):
                self._densities[slot] = (on_image / self._areas).astype(np.float32)
        return self._densities[slot]

    @cached_property
    def _corners(self) -> Indices:
        """(triangles, 3), cut as `HighSurface` cuts them."""
        if self.mesh.face_sizes is None:
            return np.arange(self.mesh.corner_count, dtype=np.uint32).reshape(-1, 3)
        return triangulate(self.mesh, quads="shortest").corners

    @cached_property
    def _areas(self) -> Doubles:
        positions, indices = self.mesh.positions, self.mesh.indices
        batches = (self._corners[rows] for rows in steps(self.triangle_count, BATCH, None))
        return np.concatenate([triangle_areas(positions[indices[some]]) for some in batches])

    @cached_property
    def _colors(self) -> tuple[Floats, Indices] | None:
        mesh = self.mesh
        if mesh.colors is None:
            return None
        indices = mesh.indices if mesh.color_indices is None else mesh.color_indices
        rows = indices if mesh.face_sizes is None else indices[self._corners]
        return np.nan_to_num(mesh.colors, nan=1, posinf=1, neginf=0), rows


def interpolate_indexed(
    values: Floats, indices: Indices, triangles: NDArray[np.int32], weights: Floats
) -> Floats:
    """Rows of `values` that triangles name by three `indices` each, at these places."""
    out = np.empty((len(triangles), values.shape[1]), np.float32)
    places = packed(triangles), packed(weights)
    _core.interpolate_indexed(packed(values), out.shape[1], packed(indices), *places, out, len(out))
    return out


def triangle_areas(positions: Floats) -> Doubles:
    """Of (triangles, 3, 3) positions."""
    areas: Doubles = np.linalg.norm(area_vectors(positions), axis=1) / 2
    return areas
