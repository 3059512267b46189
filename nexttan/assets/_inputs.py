"""Keeps an output off the files that went into it. ``-o rock.png`` is an easy slip by rock.obj."""

from collections.abc import Iterable
from pathlib import Path

from nexttan._base._errors import InputError
from nexttan.io._files import PathLike, blaming
from nexttan.io._scene import Part


def texture_paths(parts: Iterable[Part], *, normal_maps: bool = True) -> set[Path]:
    materials = {part.material for part in parts if part.material}
    textures = [material.color_texture for material in materials]
    textures += [material.normal_texture for material in materials if normal_maps]
    return {texture.path for texture in textures if texture and texture.path}


def refuse_input(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    with blaming(output):
        present = (path for path in inputs if path is not None and Path(path).exists())
        if Path(output).exists() and any(map(Path(output).samefile, present)):
            raise InputError("is an input, or one of its textures; write to another name")
