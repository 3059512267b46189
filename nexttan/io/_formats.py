"""The table of scene formats, by suffix."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from nexttan._base._errors import FileError
from nexttan._geometry._mesh import Mesh
from nexttan._maps._conventions import Green
from nexttan.io._files import PathLike, suffix_of
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Part
from nexttan.io.scenes import fbx, gltf, obj, scans, usd
from nexttan.io.scenes._scene_file import SceneFile, TangentNames

Entry = TypeVar("Entry")


class SceneFormat(NamedTuple):
    """A row of the table."""

    open: Callable[[PathLike, ReadLimits, TangentNames], SceneFile]
    written_as: tuple[str, ...] = ()
    """The suffixes with which the file itself can be saved."""
    green: Green | None = None
    """The direction that the format demands of every normal map."""
    demands_tangents: bool = False
    """Whether its specification asks for them under a normal map."""
    demands_blue: bool = False
    """Whether its viewers read z from a normal map, and never rebuild it."""
    stores_images: bool = False
    """Whether the textures that were set go into the file itself."""
    can_crash: bool = False
    """Whether a damaged file can end the process that reads it."""
    states_green: bool = False
    """Whether its materials say which way a normal map's green points."""
    holds_tangents: bool = True


def _write_gltf(path: PathLike, mesh: Mesh) -> None:
    gltf.write_parts(path, [Part(Path(path).stem, mesh)])


_GLTF = SceneFormat(
    gltf.GltfFile,
    gltf.SUFFIXES,
    green="up",
    demands_tangents=True,
    demands_blue=True,
    states_green=True,
    stores_images=True,
)
_USD = SceneFormat(
    usd.open_file, usd.LAYER_SUFFIXES, stores_images=True, can_crash=True, states_green=True
)

SCENE_FORMATS = {
    **dict.fromkeys(gltf.SUFFIXES, _GLTF),
    ".obj": SceneFormat(obj.ObjFile, (".obj",), holds_tangents=False),
    **dict.fromkeys(usd.LAYER_SUFFIXES, _USD),
    usd.PACKAGE_SUFFIX: _USD._replace(written_as=(usd.PACKAGE_SUFFIX,)),
    ".fbx": SceneFormat(fbx.FbxFile, (".fbx",), stores_images=True),
    ".ply": SceneFormat(scans.PlyFile),
    ".stl": SceneFormat(scans.StlFile),
}
WRITERS: dict[str, Callable[[PathLike, Mesh], None]] = {
    **dict.fromkeys(gltf.SUFFIXES, _write_gltf),
    ".obj": obj.write_obj,
}


def for_input(path: PathLike, table: Mapping[str, Entry]) -> Entry:
    """The entry for a file to read."""
    return for_output(path, table)


def for_output(path: PathLike, table: Mapping[str, Entry]) -> Entry:
    """The entry for a file to write."""
    if suffix_of(path) not in table:
        *others, last = table
        endings = f"{', '.join(others)} or {last}" if others else last
        raise FileError(f"{path}: the name must end in {endings}")
    return table[suffix_of(path)]


def keeps_tangents(path: PathLike) -> bool:
    """Whether a scene file can hold them in its own format. Any other file is taken to."""
    format = SCENE_FORMATS.get(suffix_of(path))
    return format is None or (bool(format.written_as) and format.holds_tangents)
