"""Writes an asset's root layer, alone or in its package, so that its links still resolve."""

import os
import struct
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from pxr import Tf, UsdUtils

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan.io._files import PathLike, folder_of, is_inside, replacing, suffix_of
from nexttan.io.scenes._scene_file import about_links
from nexttan.io.scenes.usd._stage import OpenStage, is_plain_path, outer_file, usd_error

_TEXT_MAGIC = b"#usda"

# A package's files start at multiples of 64 bytes, which an extra field of padding sees to.
_ALIGNMENT, _ZIP_HEADER_BYTES, _PADDING_FIELD = 64, 30, struct.Struct("<HH")
_PADDING_ID = 0x1986


def save(opened: OpenStage, path: PathLike) -> list[Note]:
    """Write the root layer, which uses the stage up."""
    layer = opened.stage.GetRootLayer()
    opened.stage = None  # or it would be composed again for each link that changes
    if suffix_of(opened.path) == ".usdz":
        _write_package(opened, layer, path)
        return []
    notes = _relink(layer, opened.path.parent, folder_of(path))
    with opened.path.open("rb") as file:
        start = file.read(len(_TEXT_MAGIC))
    with replacing(path) as temporary:
        _export(layer, temporary, start)
    return notes


def _export(layer: Any, path: Path, start: bytes) -> None:
    """A .usd may be text or binary. It stays what the file that began with `start` was."""
    is_text = start.startswith(_TEXT_MAGIC)
    arguments = {"format": "usda" if is_text else "usdc"} if suffix_of(path) == ".usd" else {}
    try:
        written = layer.Export(str(path), args=arguments)
    except Tf.ErrorException as error:
        raise usd_error(error) from None
    if not written:
        raise InputError("USD could not write it")


def _relink(layer: Any, old: Path, new: Path) -> list[Note]:
    if old == new:
        return []
    outside = set()

    def moved(name: str) -> str:
        if not name or not is_plain_path(name) or Path(name).anchor:
            return name
        target = old / name.replace("\\", "/")
        # A bare name that is not beside the layer is left to the resolver's search path.
        if not (name.startswith(".") or "<" in name or os.path.lexists(outer_file(str(target)))):
            return name
        target = Path(os.path.normpath(target))
        if not is_inside(target, new):
            outside.add(target)
        if target.drive != new.drive:
            return target.as_posix()
        relative = Path(os.path.relpath(target, new)).as_posix()
        return relative if relative.startswith("../") else f"./{relative}"

    UsdUtils.ModifyAssetPaths(layer, moved, keepEmptyPathsInArrays=True)
    return about_links(len(outside))


def _write_package(opened: OpenStage, layer: Any, path: PathLike) -> None:
    """The same files in the same order, of which the first is the root layer."""
    with (
        replacing(path) as temporary,
        temporary.open("wb") as file,
        zipfile.ZipFile(file, "w") as out,
        zipfile.ZipFile(opened.path) as package,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for index, member in enumerate(package.infolist()):
            opened.spend(member.file_size, f"the packed file {member.filename!r}")
            data = package.read(member)
            if index == 0:
                root = Path(scratch, "root" + Path(member.filename).suffix)
                _export(layer, root, data)
                data = root.read_bytes()
            out.writestr(_aligned(member, file.tell()), data)


def _aligned(member: zipfile.ZipInfo, offset: int) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(member.filename, member.date_time)
    start = offset + _ZIP_HEADER_BYTES + len(entry.filename.encode()) + _PADDING_FIELD.size
    padding = -start % _ALIGNMENT
    entry.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
    return entry
