"""nexttan: the tangent-space toolkit. The manual is in docs/."""

from nexttan import analysis, assets, codec, mapping, patch, preview, testing, texture
from nexttan._baking._bake import bake
from nexttan._baking._result import Bake
from nexttan._base._errors import FileError, InputError
from nexttan._base._publishing import publish, restore_former_modules
from nexttan._base._runtime import Info, info, set_threads
from nexttan._frames._engines import TARGETS, Target
from nexttan._frames._shading import to_tangent, to_world
from nexttan._geometry._derivatives import (
    PartialDerivatives,
    partial_derivatives,
    polyline_derivatives,
)
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import normals
from nexttan._geometry._skin import Skinned, skin
from nexttan._geometry._split import SplitVertices, split_vertices
from nexttan._geometry._tangents import TangentFrames, tangent_frames, tangents
from nexttan._geometry._transform import Hits, Rays, Transform
from nexttan._geometry._triangulate import Triangles, triangulate
from nexttan._maps._blend import blend, rnm, strength
from nexttan._maps._bump import from_height
from nexttan._maps._texels import decode, encode
from nexttan._rebasing._rebase import rebase
from nexttan._rebasing._rewrite import Rebased
from nexttan.io._meshes import read_mesh, read_scene, write_mesh
from nexttan.io._scene import Material, Part, Texture
from nexttan.io._textures import read_normal_map
from nexttan.io.images._normal_maps import write_normal_map
from nexttan.patch._frame import frame
from nexttan.patch._texels import dir as dir

__version__ = "0.1.0"

# `dir` is public but not listed, so that a star import leaves the built-in alone.
__all__ = [
    "TARGETS",
    "Bake",
    "FileError",
    "InputError",
    "Material",
    "Mesh",
    "Part",
    "PartialDerivatives",
    "Rebased",
    "SplitVertices",
    "TangentFrames",
    "Texture",
    "Transform",
    "Triangles",
    "analysis",
    "assets",
    "bake",
    "blend",
    "codec",
    "decode",
    "encode",
    "frame",
    "from_height",
    "info",
    "mapping",
    "normals",
    "partial_derivatives",
    "patch",
    "polyline_derivatives",
    "preview",
    "read_mesh",
    "read_normal_map",
    "read_scene",
    "rebase",
    "rnm",
    "set_threads",
    "skin",
    "split_vertices",
    "strength",
    "tangent_frames",
    "tangents",
    "testing",
    "texture",
    "to_tangent",
    "to_world",
    "triangulate",
    "write_mesh",
    "write_normal_map",
]

publish(__name__, Info, Skinned, Target, Rays, Hits, dir)
restore_former_modules()
