"""What a mesh file holds, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._publishing import top_level
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._maps._conventions import Green
from nexttan._maps._texel_array import Wrap

Triple = tuple[float, float, float]
ColorSpace = Literal["raw", "srgb", "auto"]
Channel = Literal["r", "g", "b", "a"]

#: The slots whose textures hold directions in tangent space.
TANGENT_SLOTS = ("normal", "clearcoat_normal", "anisotropy")
#: Those that every format has, and that a new glTF file carries.
COMMON_SLOTS = ("color", "normal", "occlusion", "roughness", "metalness", "emission")
_SLIGHT_TURN = 0.005  # radians


@top_level
@dataclass(frozen=True, eq=False)
class Texture:
    """An image that a material uses, not yet decoded.

    It is in the file at `path`, or embedded as `data`, or is a UDIM set of `tiles`. With none of
    them, it could not be found.

    Attributes
    ----------
    name
        The image's name.
    path, data
        The file that holds it, or its embedded bytes.
    uv_transform
        The 3 x 3 matrix that takes (u, v, 1) of the mesh to the image.
    wrap
        The mode along u and along v, as `nexttan.texture` names them.
    uv_set
        The file's name for its UV set, if that is not the one that the part's mesh has.
    scale, bias
        If the material states them, it reads ``texel * scale + bias``.
    color_space
        Whether the material decodes the texels from sRGB first, or leaves that to the image.
    tiles
        The number and the image of each tile.
    channel
        The one that is read, in a slot that takes one number, such as "roughness".
    alternatives
        The same picture in formats that a viewer prefers if it can read them, such as KTX2.
    outside
        Whether it was not read because it lies outside the asset's folder, and not for lack.
    """

    name: str
    path: Path | None = None
    data: bytes | None = field(default=None, repr=False)
    uv_transform: Doubles | None = None
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    uv_set: str | None = None
    scale: Triple | None = None
    bias: Triple | None = None
    color_space: ColorSpace = "raw"
    tiles: tuple[tuple[int, Texture], ...] = ()
    channel: Channel | None = None
    alternatives: tuple[Texture, ...] = ()
    outside: bool = False


class Decoding(NamedTuple):
    """What a material states about a texture's texels. The default suits a normal map."""

    scale: Triple = (2.0, 2.0, 2.0)
    bias: Triple = (-1.0, -1.0, -1.0)
    color_space: ColorSpace = "raw"


@top_level
@dataclass(frozen=True, eq=False)
class Material:
    """A material's textures, and the factors on them. Parts that share one share the object.

    Attributes
    ----------
    name
        The material's name.
    color, color_texture
        The base colour as RGBA, and the texture that it multiplies.
    normal_texture, normal_scale
        The normal map and its strength.
    double_sided
        Whether back faces are drawn.
    green
        The normal texture's, if the material says which way it points, as in glTF and USD.
    other_textures
        Each with its slot, such as "occlusion", "roughness", "metalness" or "emission".
    anisotropic
        Whether its highlights follow the tangents, with a texture or without.
    unread
        Why its normal map cannot be told, if it is made of nodes that nexttan does not read.
    roughness, metalness, emission
        The factors of those slots.
    occlusion_strength
        The occlusion is ``1 + strength * (texel - 1)``.
    """

    name: str
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    color_texture: Texture | None = None
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    double_sided: bool = False
    green: Green | None = None
    other_textures: tuple[tuple[str, Texture], ...] = ()
    anisotropic: bool = False
    unread: str = ""
    roughness: float = 1.0
    metalness: float = 0.0
    emission: Triple = (0.0, 0.0, 0.0)
    occlusion_strength: float = 1.0


@top_level
@dataclass(frozen=True, eq=False)
class Part:
    """A mesh with a name and one material, placed in the world by a 4 x 4 column-vector `matrix`.

    The mesh is in its own space, and its UVs are the set that the normal texture uses. Parts
    with one `owner` and matrix were cut from one OBJ object or USD mesh, and tangents that are
    computed carry on from one to the next.
    """

    name: str
    mesh: Mesh
    matrix: Doubles = field(default_factory=lambda: np.eye(4))
    material: Material | None = None
    owner: str | None = None


@dataclass(frozen=True, eq=False)
class Use:
    """A geometry under a material, at one of its places. It is a `Part` that is not yet read."""

    name: str
    geometry: Geometry
    matrix: Doubles = field(default_factory=lambda: np.eye(4))
    material: Material | None = None
    owner: str | None = None

    @property
    def mesh(self) -> Mesh:
        return self.geometry.mesh

    def part(self) -> Part:
        return Part(self.name, self.mesh, self.matrix, self.material, self.owner)


class Space(NamedTuple):
    """A file's units and axes, as far as it states them."""

    metres: float | None = None
    """To a unit."""
    up: Literal["y", "z"] | None = None

    def matrix_to(self, other: Space) -> Doubles:
        """What either leaves unstated is taken to be alike in both."""
        matrix = np.eye(4)
        if self.up and other.up and self.up != other.up:
            turn = 1 if self.up == "z" else -1
            matrix[1:3, 1:3] = [[0, turn], [-turn, 0]]
        if self.metres and other.metres:
            matrix[:3] *= self.metres / other.metres
        return matrix


class NormalSlot(NamedTuple):
    """A normal map of a material, and what the material says about it."""

    slot: str
    texture: Texture
    strength: float
    green: Green | None


def normal_slots(material: Material | None) -> list[NormalSlot]:
    """The base layer's map and the clearcoat's, where it has them."""
    if material is None:
        return []
    found = []
    if texture := material.normal_texture:
        found.append(NormalSlot("normal", texture, material.normal_scale, material.green))
    if texture := dict(material.other_textures).get("clearcoat_normal"):
        found.append(NormalSlot("clearcoat_normal", texture, *strength_and_green(texture)))
    return found


def strength_and_green(texture: Texture) -> tuple[float, Green]:
    """What a normal map's scale says. It is (2, 2, 2) as a rule, or (2, -2, 2)."""
    x, y, z = texture.scale or (2, 2, 2)
    return x / z if z else 1.0, "down" if x * y < 0 else "up"


def is_turned(texture: Texture) -> bool:
    """Whether its transform turns or mirrors it. Engines disagree on that, given tangents."""
    if texture.uv_transform is None:
        return False
    (a, b), (c, d) = texture.uv_transform[:2, :2].tolist()
    return bool(min(a, d) < 0 or abs(b) > _SLIGHT_TURN * d or abs(c) > _SLIGHT_TURN * a)


def turned_name(material: Material | None) -> str:
    """Its name if one of its normal maps `is_turned`, or else empty."""
    is_so = any(is_turned(each.texture) for each in normal_slots(material))
    return material.name or "unnamed" if material and is_so else ""


def textures_of(material: Material | None) -> dict[str, Texture]:
    """All of them, by slot."""
    if material is None:
        return {}
    own = {"color": material.color_texture, "normal": material.normal_texture}
    return {slot: texture for slot, texture in own.items() if texture} | dict(
        material.other_textures
    )


def has_rare_textures(material: Material | None) -> bool:
    return any(slot not in COMMON_SLOTS for slot in textures_of(material))


def with_textures(material: Material, changes: dict[str, Texture]) -> Material:
    """The material with other textures in some slots."""
    own, others = (
        {"color": material.color_texture, "normal": material.normal_texture},
        dict(material.other_textures),
    )
    for slot, texture in changes.items():
        if slot == "normal" or (slot == "color" and texture.uv_set is None):
            own[slot] = texture
            others.pop(slot, None)
        else:
            own[slot], others[slot] = None, texture
    return replace(
        material,
        color_texture=own["color"],
        normal_texture=own["normal"],
        other_textures=tuple(others.items()),
    )


def stored_green(material: Material | None, usual: Green) -> Green:
    """Which way the green of a material's normal texture points: as it says, or else as `usual`."""
    return (material.green if material else None) or usual


def image_key(texture: Texture) -> Path | bytes | str:
    """Equal for textures that show one image, however they place it."""
    return texture.data or texture.path or texture.name


def image_paths(texture: Texture) -> list[Path]:
    """The files that it reads."""
    images = [texture, *texture.alternatives, *(tile for _, tile in texture.tiles)]
    return [image.path for image in images if image.path]


def normal_texture(part: Part | Use) -> Texture | None:
    return part.material.normal_texture if part.material else None
