"""A normal map as the checks read it: left as stored, and decoded only where it is sampled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._frames._surface import Surface, uv_areas
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._conventions import Green
from nexttan._maps._raster import Raster
from nexttan.io._scene import Texture
from nexttan.io._textures import image_uvs, sample_texture
from nexttan.io.images._normal_maps import StoredMap
from nexttan.io.images.oiio import Texels, full_scale, rescaled
from nexttan.texture import resize

_OVERVIEW_SIDE = 1024
#: UVs that cover the image more often than this tile it.
_MOST_LAYERS = 8


@dataclass(frozen=True, eq=False)
class LoadedMap:
    """`covered` is the part of the overview that its `users` use."""

    name: str
    stored: StoredMap
    users: Sequence[tuple[Texture, Surface]]
    covered: Mask

    @property
    def size(self) -> tuple[int, int]:
        return self.stored.texels.shape[1], self.stored.texels.shape[0]

    def decoded(self, filtered: Floats, green: Green) -> Floats:
        """Normals from floats that are in the range of the stored texels."""
        fractions = filtered / np.float32(full_scale(self.stored.texels.dtype))
        return self.stored._replace(texels=fractions).normals(green)

    def overview(self) -> Floats:
        """The whole map in at most a million texels, read as green up."""
        return self.decoded(resize(self.stored.texels, self.covered.shape[::-1]), "up")

    def read(self, texture: Texture, uvs: Floats, origin: UVOrigin, green: Green) -> Floats:
        """Filtered and then decoded, as a GPU does."""
        return self.decoded(sample_texture(texture, self.stored.texels, uvs, origin), green)

    def to_texels(self, texture: Texture) -> Doubles:
        transform = np.eye(3) if texture.uv_transform is None else texture.uv_transform
        matrix: Doubles = np.array(self.size)[:, None] * np.nan_to_num(transform[:2, :2])
        return matrix


def loaded_map(name: str, stored: StoredMap, users: Sequence[tuple[Texture, Surface]]) -> LoadedMap:
    texels: Texels = stored.texels
    if texels.dtype not in (np.uint8, np.uint16):  # or the sampler would convert it at each call
        stored = stored._replace(texels=rescaled(texels, np.float32))
    height, width = (min(side, _OVERVIEW_SIDE) for side in texels.shape[:2])
    return LoadedMap(name, stored, users, _coverage(users, (width, height)))


def scatter(areas: Doubles, count: int) -> tuple[NDArray[np.intp], Doubles]:
    """Triangles and weights of points spread evenly by area: tiling and overlaps count as seen."""
    totals = np.cumsum(areas)
    triangles = np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1])
    return triangles, np.random.default_rng(0).dirichlet((1, 1, 1), count)


def tiles(texture: Texture, surface: Surface) -> bool:
    """Whether the map repeats across the surface, so that it cannot have been made for it."""
    if texture.tiles:
        return False
    uvs = _in_first_tile(texture, surface)
    if not np.isfinite(uvs).all():
        return True
    areas = np.abs(uv_areas(uvs))
    crosses_border = (np.abs(uvs - 0.5) > 0.52).any(axis=(1, 2))
    return bool(areas[crosses_border].sum() > 0.01 * areas.sum())


def _in_first_tile(texture: Texture, surface: Surface) -> Floats:
    uvs = image_uvs(texture, surface.uvs)
    if texture.wrap != ("repeat", "repeat"):
        return uvs
    with np.errstate(over="ignore", invalid="ignore"):
        moved: Floats = uvs - np.floor((uvs[:, :1] + uvs[:, 1:2] + uvs[:, 2:]) / 3)
    return moved


def _coverage(users: Sequence[tuple[Texture, Surface]], size: tuple[int, int]) -> Mask:
    """The texels inside islands, without their borders; or all, if there are none to tell."""
    everything = np.ones(size[::-1], bool)
    if not users or any(tiles(*user) for user in users):
        return everything
    uvs = np.concatenate([_in_first_tile(*user) for user in users])
    if np.abs(uv_areas(uvs)).sum() > _MOST_LAYERS:
        return everything
    raster = Raster(uvs, size, uv_origin=users[0][1].uv_origin)
    covered = np.pad(raster.depths() > 0, 1, mode="edge")
    rows = covered[:-2] & covered[1:-1] & covered[2:]
    inside: Mask = rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]
    return inside if inside.any() else everything
