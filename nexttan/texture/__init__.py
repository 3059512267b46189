"""Read, resize and combine textures as a GPU does. docs/textures.md has the conventions."""

from nexttan.texture._barycentric import barycentric, interpolate
from nexttan.texture._layers import combine
from nexttan.texture._normal_maps import normal_mips, resize_normals, roughness_mips
from nexttan.texture._resizing import cube_mips, mip_chain, resize
from nexttan.texture._sampling import sample, sample_cube, sample_latlong

__all__ = [
    "barycentric",
    "combine",
    "cube_mips",
    "interpolate",
    "mip_chain",
    "normal_mips",
    "resize",
    "resize_normals",
    "roughness_mips",
    "sample",
    "sample_cube",
    "sample_latlong",
]
