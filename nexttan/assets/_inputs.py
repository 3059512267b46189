"""Keeps an output off the files that went into it. ``-o rock.png`` is an easy slip by rock.obj."""

from collections.abc import Iterable
from pathlib import Path

from nexttan.io._scene import Part


def texture_paths(parts: Iterable[Part], *, normal_maps: bool = True) -> set[Path]:
    materials = {part.material for part in parts if part.material}
    textures = [material.color_texture for material in materials]
    textures += [material.normal_texture for material in materials if normal_maps]
    return {texture.path for texture in textures if texture and texture.path}
