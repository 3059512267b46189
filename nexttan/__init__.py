"""nexttan: the tangent-space toolkit. The manual is in docs/.

Everyday functions are here: `tangents`, `normals`, `decode`, `encode`, `rnm`, `to_world`, `frame`,
`dir` and `bake`. The families are submodules, and `assets` has the commands as functions.

`dir` is left out of the list below, and of a star import, because it would hide Python's built-in.
Call it as ``nt.dir``, and read about it with ``help(nt.dir)``.
"""

from typing import TYPE_CHECKING

from nexttan._base import _runtime  # noqa: F401, as it chooses the threads and the instruction set
from nexttan._base._publishing import publish_lazily, restore_former_modules

if TYPE_CHECKING:
    from nexttan import analysis, assets, codec, mapping, patch, preview, testing, texture
    from nexttan._baking._bake import bake
    from nexttan._baking._error import Deviation as Deviation
    from nexttan._baking._result import Bake
    from nexttan._base._errors import FileError, InputError
    from nexttan._base._runtime import Info as Info
    from nexttan._base._runtime import info, set_threads
    from nexttan._frames._engines import TARGETS
    from nexttan._frames._engines import Target as Target
    from nexttan._frames._heights import to_height
    from nexttan._frames._inference import FrameInference, infer_frame
    from nexttan._frames._readings import Reading as Reading
    from nexttan._frames._shading import to_tangent, to_world
    from nexttan._geometry._derivatives import (
        PartialDerivatives,
        partial_derivatives,
        polyline_derivatives,
    )
    from nexttan._geometry._mesh import Mesh
    from nexttan._geometry._normals import normals
    from nexttan._geometry._plan import TangentPlan
    from nexttan._geometry._skin import Skinned as Skinned
    from nexttan._geometry._skin import skin
    from nexttan._geometry._split import SplitVertices, split_vertices
    from nexttan._geometry._tangents import TangentFrames, tangent_frames, tangents
    from nexttan._geometry._transform import Hits as Hits
    from nexttan._geometry._transform import Rays as Rays
    from nexttan._geometry._transform import Transform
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
    "FrameInference",
    "InputError",
    "Material",
    "Mesh",
    "Part",
    "PartialDerivatives",
    "Rebased",
    "SplitVertices",
    "TangentFrames",
    "TangentPlan",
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
    "infer_frame",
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
    "to_height",
    "to_tangent",
    "to_world",
    "triangulate",
    "write_mesh",
    "write_normal_map",
]

#: What each module defines. It is imported when one of its names is first used.
_HOMES = {
    "_baking._bake": "bake",
    "_baking._error": "Deviation",
    "_baking._result": "Bake",
    "_base._errors": "FileError InputError",
    "_base._runtime": "Info info set_threads",
    "_frames._engines": "TARGETS Target",
    "_frames._heights": "to_height",
    "_frames._inference": "FrameInference infer_frame",
    "_frames._readings": "Reading",
    "_frames._shading": "to_tangent to_world",
    "_geometry._derivatives": "PartialDerivatives partial_derivatives polyline_derivatives",
    "_geometry._mesh": "Mesh",
    "_geometry._normals": "normals",
    "_geometry._plan": "TangentPlan",
    "_geometry._skin": "Skinned skin",
    "_geometry._split": "SplitVertices split_vertices",
    "_geometry._tangents": "TangentFrames tangent_frames tangents",
    "_geometry._transform": "Hits Rays Transform",
    "_geometry._triangulate": "Triangles triangulate",
    "_maps._blend": "blend rnm strength",
    "_maps._bump": "from_height",
    "_maps._texels": "decode encode",
    "_rebasing._rebase": "rebase",
    "_rebasing._rewrite": "Rebased",
    "io._meshes": "read_mesh read_scene write_mesh",
    "io._scene": "Material Part Texture",
    "io._textures": "read_normal_map",
    "io.images._normal_maps": "write_normal_map",
    "patch._frame": "frame",
    "patch._texels": "dir",
}

if not TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__, __dir__ = publish_lazily(__name__, _HOMES)
restore_former_modules()
