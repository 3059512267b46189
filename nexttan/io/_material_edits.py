"""What each edit makes of a material."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nexttan._geometry._reshaping import UNFOLDED
from nexttan.io._scene import (
    TANGENT_SLOTS,
    Decoding,
    Material,
    Texture,
    strength_and_green,
    textures_of,
    with_textures,
)

#: The factors under which each slot shows its texels as they are.
_NEUTRAL: dict[str, dict[str, Any]] = {
    "normal": {"normal_scale": 1.0},
    "occlusion": {"occlusion_strength": 1.0},
    "roughness": {"roughness": 1.0},
    "metalness": {"metalness": 1.0},
    "emission": {"emission": (1.0, 1.0, 1.0)},
}


def with_neutral_factor(material: Material, slot: str) -> Material:
    """A colour keeps its alpha."""
    if slot == "color":
        return replace(material, color=(1.0, 1.0, 1.0, material.color[3]))
    if slot == "normal" and material.green:
        material = replace(material, green="up")
    return replace(material, **_NEUTRAL.get(slot, {}))


def with_decoding(material: Material, slot: str, decoding: Decoding) -> Material:
    old, stated = textures_of(material)[slot], decoding._asdict()
    tiles = tuple((number, replace(tile, **stated)) for number, tile in old.tiles)
    new = replace(old, tiles=tiles, **stated)
    if slot == "normal":
        strength, green = strength_and_green(new)
        material = replace(material, normal_scale=strength, green=green)
    return with_textures(material, {slot: new})


def with_files(material: Material, files: Mapping[Path, bytes]) -> Material:
    """The material itself if it shows none of the `files`, which are keyed by their real paths."""

    def refilled(texture: Texture) -> Texture:
        data = files.get(Path(os.path.realpath(texture.path))) if texture.path else None
        tiles = tuple((number, refilled(tile)) for number, tile in texture.tiles)
        others = tuple(map(refilled, texture.alternatives))
        if data is None and tiles == texture.tiles and others == texture.alternatives:
            return texture
        return replace(texture, data=data or texture.data, tiles=tiles, alternatives=others)

    old = textures_of(material)
    changes = {slot: new for slot in old if (new := refilled(old[slot])) is not old[slot]}
    return with_textures(material, changes) if changes else material


def with_content(texture: Texture, image: Texture, data: bytes) -> Texture:
    """The texture itself if neither it nor a tile of it shows the embedded `image`."""
    if texture.path is None and texture.data is not None and texture.data == image.data:
        return replace(texture, data=data, alternatives=())
    if image.data is not None and image.data in (each.data for each in texture.alternatives):
        return replace(texture, alternatives=())  # only a fallback can be embedded anew
    tiles = tuple((number, with_content(tile, image, data)) for number, tile in texture.tiles)
    return texture if tiles == texture.tiles else replace(texture, tiles=tiles)


def folded_slots(material: Material) -> tuple[list[str], list[str]]:
    """Those on the mesh's UVs that are placed as the normal texture is, and the rest on them."""
    normal = material.normal_texture
    own = {slot: t.uv_transform for slot, t in textures_of(material).items() if t.uv_set is None}
    matrix = normal.uv_transform if normal else None
    alike = [slot for slot in own if np.array_equal(np.asarray(own[slot]), np.asarray(matrix))]
    return alike, [slot for slot in own if slot not in alike]


def why_no_fold(material: Material) -> str:
    alike, _ = folded_slots(material)
    resting = {slot for slot in textures_of(material) if slot in TANGENT_SLOTS}
    if material.anisotropic:
        resting.add("anisotropy")
    if "normal" not in alike:
        return f"the normal texture of {material.name!r} is not on the UVs that tangents follow"
    if others := sorted(resting - set(alike)):
        return f"the {others[0]} of {material.name!r} rests on the same tangents, and would turn"
    return ""


def with_fold(material: Material) -> Material:
    """For UVs to which the normal texture's transform has been applied."""

    def placed(texture: Texture, **how: Any) -> Texture:
        others = tuple(replace(each, **how) for each in texture.alternatives)
        return replace(texture, alternatives=others, **how)

    (alike, others), old = folded_slots(material), textures_of(material)
    changes = {slot: placed(old[slot], uv_transform=None) for slot in alike}
    changes |= {slot: placed(old[slot], uv_set=UNFOLDED) for slot in others}
    return with_textures(material, changes)
