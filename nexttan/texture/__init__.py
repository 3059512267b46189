"""Read, resize and combine textures as a GPU does. docs/textures.md has the conventions."""

from nexttan._base._publishing import publish
from nexttan._maps._resizing import cube_mips, mip_chain, resize
from nexttan._maps._sampling import sample, sample_cube, sample_latlong
from nexttan.texture._barycentric import barycentric, interpolate
from nexttan.texture._layers import combine
from nexttan.texture._normal_maps import normal_mips, resize_normals, roughness_mips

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

publish(__name__)
