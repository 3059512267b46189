"""What a mesh file holds, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._geometry._mesh import Mesh
from nexttan._maps._conventions import Green
from nexttan._maps._texel_array import Wrap


@dataclass(frozen=True, eq=False)
class Texture:
    """An image that a material uses, not yet decoded.

    It is in the file at `path`, or embedded as `data`. With neither, it could not be found.
    `uv_transform` is the 3 x 3 matrix that takes (u, v, 1) of the mesh to the image, and `wrap`
    is the mode along u and along v, as `nexttan.texture` names them.
    """

    name: str
    path: Path | None = None
    data: bytes | None = field(default=None, repr=False)
    uv_transform: Doubles | None = None
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")


@dataclass(frozen=True, eq=False)
class Material:
    """The part of a material that bears on tangent space. Parts that share one share the object.

    `green` is the normal texture's, if the material itself says which way it points, as all
    do in glTF and USD.
    """

    name: str
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    color_texture: Texture | None = None
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    double_sided: bool = False
    green: Green | None = None


@dataclass(frozen=True, eq=False)
class Part:
    """One mesh with one material, placed in the world by a 4 x 4 column-vector `matrix`.

    The mesh is in its own space, and its UVs are the set that the normal texture uses. Parts
    with one `owner` and matrix were cut from one OBJ object or USD mesh, and tangents that are
    computed carry on from one to the next.
    """

    name: str
    mesh: Mesh
    matrix: Doubles = field(default_factory=lambda: np.eye(4))
    material: Material | None = None
    owner: str | None = None


def stored_green(material: Material | None, usual: Green) -> Green:
    """Which way the green of a material's normal texture points: as it says, or else as `usual`."""
    return (material.green if material else None) or usual


def image_key(texture: Texture) -> Path | bytes | str:
    """Equal for textures that show one image, however they place it."""
    return texture.data or texture.path or texture.name


def normal_texture(part: Part) -> Texture | None:
    return part.material.normal_texture if part.material else None
