"""What a mesh file has and its parts do not, and so what a glTF that is made of them loses."""

from collections.abc import Iterator
from typing import Any

from nexttan.io._files import PathLike, suffix_of
from nexttan.io.scenes import usd
from nexttan.io.scenes.gltf._load import opened
from nexttan.io.scenes.gltf._materials import has_unread_textures
from nexttan.io.scenes.obj._materials import has_other_textures
from nexttan.io.scenes.obj._read import read_file


def about_left_out(path: PathLike, max_bytes: int, allow_outside: bool) -> Iterator[str]:
    suffix = suffix_of(path)
    find = _in_obj if suffix == ".obj" else _in_usd if suffix in usd.SUFFIXES else _in_gltf
    if lost := [name for name, has in find(path, max_bytes, allow_outside).items() if has]:
        yield (
            f"the output is a new file, without the mesh's {', '.join(lost)}; "
            "to keep them, write an image and put it into the original"
        )


def _in_obj(path: PathLike, max_bytes: int, allow_outside: bool) -> dict[str, bool]:
    file = read_file(path, max_bytes)
    used = {key.material for key in file.keys}
    found = has_other_textures(file.path, file.libraries, used, max_bytes, allow_outside)
    return {"other textures": found}


def _in_gltf(path: PathLike, max_bytes: int, allow_outside: bool) -> dict[str, bool]:
    with opened(path, max_bytes, allow_outside) as document:
        root, primitives = document.root, document.primitives()
        attributes = [primitive.child("attributes") for primitive in primitives]
        return {
            "skins": bool(root.array("skins")),
            "morph targets": any(primitive.array("targets") for primitive in primitives),
            "animation": bool(root.array("animations")),
            "other textures": any(map(has_unread_textures, root.items("materials"))),
            "other UV sets": any("TEXCOORD_1" in names for names in attributes),
            "vertex colours": any("COLOR_0" in names for names in attributes),
        }


def _in_usd(path: PathLike, max_bytes: int, allow_outside: bool) -> dict[str, bool]:
    from pxr import Usd

    from nexttan.io.scenes.usd._materials import has_unread_textures
    from nexttan.io.scenes.usd._stage import opened

    def moves(prim: Any) -> bool:
        return any(each.GetNumTimeSamples() > 1 for each in prim.GetAuthoredAttributes())

    with opened(path, max_bytes, allow_outside) as asset:
        prims = list(asset.stage.Traverse())
        prims += [prim for top in asset.stage.GetPrototypes() for prim in Usd.PrimRange(top)]
        kinds = {prim.GetTypeName() for prim in prims}
        return {
            "skins": "Skeleton" in kinds,
            "morph targets": "BlendShape" in kinds,
            "animation": any(map(moves, prims)),
            "other textures": any(map(has_unread_textures, prims)),
        }
