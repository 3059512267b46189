"""Which reader and writer a file's suffix stands for."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from nexttan._base._errors import FileError
from nexttan._geometry._mesh import Mesh
from nexttan.io._files import PathLike, command_line, suffix_of
from nexttan.io._scene import Part
from nexttan.io.scenes import gltf, usd
from nexttan.io.scenes.obj import _read as _obj
from nexttan.io.scenes.obj._write import write_obj

Entry = TypeVar("Entry")


class Reader(NamedTuple):
    """`parts` takes (path, *, max_bytes, allow_outside). A format that is one mesh at heart also
    has `whole`, which takes (path, *, max_bytes) and keeps the file's numbering."""

    parts: Callable[..., list[Part]]
    whole: Callable[..., Mesh] | None = None


def _write_gltf(path: PathLike, mesh: Mesh) -> None:
    gltf.write_parts(path, [Part(Path(path).stem, mesh)])


READERS = {
    **dict.fromkeys(gltf.SUFFIXES, Reader(gltf.read_parts)),
    ".obj": Reader(_obj.read_parts, _obj.read_whole),
    **dict.fromkeys(usd.SUFFIXES, Reader(usd.read_parts)),
}
WRITERS: dict[str, Callable[[PathLike, Mesh], None]] = {
    **dict.fromkeys(gltf.SUFFIXES, _write_gltf),
    ".obj": write_obj,
}

# Tangents are exported because Blender still has the quads then, and glTF will not.
_FBX_SCRIPT = (
    "import bpy, sys; bpy.ops.wm.read_homefile(use_empty=True); "
    "bpy.ops.import_scene.fbx(filepath=sys.argv[-2]); "
    "bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_tangents=True)"
)


def for_input(path: PathLike, table: Mapping[str, Entry]) -> Entry:
    """The entry for a file to read."""
    if suffix_of(path) == ".fbx":
        raise FileError(f"{path}: FBX is not read; convert it with: {_fbx_conversion(Path(path))}")
    return for_output(path, table)


def for_output(path: PathLike, table: Mapping[str, Entry]) -> Entry:
    """The entry for a file to write."""
    if suffix_of(path) not in table:
        *others, last = table
        endings = f"{', '.join(others)} or {last}" if others else last
        raise FileError(f"{path}: the name must end in {endings}")
    return table[suffix_of(path)]


def _fbx_conversion(path: Path) -> str:
    files = [str(file.absolute()) for file in (path, path.with_suffix(".glb"))]
    blender = ["blender", "-b", "--factory-startup", "--python-exit-code", "1"]
    return command_line([*blender, "--python-expr", _FBX_SCRIPT, "--", *files])
