"""A normal map as the checks read it: left as stored, and decoded only where it is sampled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._conventions import Green
from nexttan._maps._raster import Raster
from nexttan.assets._check._lots import MOST_LAYERS, Lot
from nexttan.io._scene import Texture
from nexttan.io._textures import sample_texture
from nexttan.io.images._normal_maps import StoredMap
from nexttan.io.images.oiio import full_scale, rescaled
from nexttan.texture import resize

_OVERVIEW_SIDE, _COVERAGE_SIDE = 1024, 512


@dataclass(frozen=True, eq=False)
class LoadedMap:
    """`covered` is the part that its meshes use, on a coarser grid."""

    name: str
    stored: StoredMap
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
        size = [min(side, _OVERVIEW_SIDE) for side in self.size]
        return self.decoded(resize(self.stored.texels, size), "up")

    def read(self, texture: Texture, uvs: Floats, origin: UVOrigin, green: Green) -> Floats:
        """Filtered and then decoded, as a GPU does."""
        return self.decoded(sample_texture(texture, self.stored.texels, uvs, origin), green)

    def to_texels(self, texture: Texture) -> Doubles:
        transform = np.eye(3) if texture.uv_transform is None else texture.uv_transform
        matrix: Doubles = np.array(self.size)[:, None] * np.nan_to_num(transform[:2, :2])
        return matrix


def loaded_map(name: str, stored: StoredMap, lots: Sequence[Lot]) -> LoadedMap:
    texels = stored.texels
    if texels.dtype not in (np.uint8, np.uint16):  # or the sampler would convert it at each call
        stored = stored._replace(texels=rescaled(texels, np.float32))
    height, width = (min(side, _COVERAGE_SIDE) for side in texels.shape[:2])
    return LoadedMap(name, stored, _coverage(lots, (width, height)))


def _coverage(lots: Sequence[Lot], size: tuple[int, int]) -> Mask:
    """The texels inside islands, without their borders; or all, if there are none to tell."""
    everything = np.ones(size[::-1], bool)
    if not all(lot.are_baked.all() for lot in lots):
        return everything
    if not 0 < sum(lot.image_areas[0].sum() for lot in lots) <= MOST_LAYERS:
        return everything
    covered = ~everything
    for lot in lots:
        covered |= Raster(lot.image_uvs(), size, uv_origin=lot.surface.uv_origin).depths() > 0
    covered = np.pad(covered, 1, mode="edge")
    rows = covered[:-2] & covered[1:-1] & covered[2:]
    inside: Mask = rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]
    return inside if inside.any() else everything
