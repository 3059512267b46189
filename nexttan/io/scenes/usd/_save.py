"""Writes an asset's root layer, alone or in its package, so that its links still resolve."""

import os
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from pxr import Tf, UsdUtils

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan.io._files import PathLike, is_inside, is_same_file, replacing, suffix_of, write_bytes
from nexttan.io.scenes._scene_file import about_links
from nexttan.io.scenes.usd._new_images import NewImages, free_in_folder, free_in_package
from nexttan.io.scenes.usd._paths import is_plain_path, outer_file
from nexttan.io.scenes.usd._stage import OpenStage, usd_error

_TEXT_MAGIC = b"#usda"

# A package's files start at multiples of 64 bytes, which an extra field of padding sees to.
_ALIGNMENT, _ZIP_HEADER_BYTES, _PADDING_FIELD = 64, 30, struct.Struct("<HH")
_PADDING_ID = 0x1986


def new_images(opened: OpenStage, path: PathLike) -> NewImages:
    """For those that are to be saved with the layer at `path`."""
    if suffix_of(opened.path) == ".usdz":
        return NewImages(free_in_package(opened.path), "./", opened.limits)
    folder = _real_folder(path)
    if folder != opened.path.parent and is_same_file(path, opened.path):
        raise InputError("is a link whose textures lie beside the link; write to another name")
    return NewImages(free_in_folder(folder), _link(folder, opened.path.parent) + "/", opened.limits)


def save(opened: OpenStage, path: PathLike, images: dict[str, bytes]) -> list[Note]:
    """Write the root layer and new images: all of them, or none."""
    layer, folder = opened.stage.GetRootLayer(), _real_folder(path)
    opened.stage = None  # or it would be composed again for each link that changes
    if suffix_of(opened.path) == ".usdz":
        _write_package(opened, layer, path, images)
        return []
    is_in_place = is_same_file(path, opened.path)
    notes = [] if is_in_place else _relink(layer, opened.path.parent, folder)
    with opened.path.open("rb") as file:
        start = file.read(len(_TEXT_MAGIC))
    with _exported(layer, suffix_of(path), start) as exported, ExitStack() as undo:
        for name, data in images.items():
            if not (folder / name).exists():
                undo.callback((folder / name).unlink, missing_ok=True)
                write_bytes(folder / name, data, like=path)
        with replacing(path) as temporary:
            shutil.copyfile(exported, temporary)
        undo.pop_all()
    return notes


def _real_folder(path: PathLike) -> Path:
    return Path(os.path.realpath(path)).parent


@contextmanager
def _exported(layer: Any, suffix: str, start: bytes) -> Iterator[Path]:
    """A .usd may be text or binary. It stays what the file that began with `start` was.

    USD cannot be interrupted, so it writes where a process that is killed leaves no litter.
    """
    is_text = start.startswith(_TEXT_MAGIC)
    arguments = {"format": "usda" if is_text else "usdc"} if suffix == ".usd" else {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"root{suffix}")
        try:
            written = layer.Export(str(path), args=arguments)
        except Tf.ErrorException as error:
            raise usd_error(error) from None
        if not written:
            raise InputError("USD could not write it")
        yield path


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
        return _link(target, new)

    UsdUtils.ModifyAssetPaths(layer, moved, keepEmptyPathsInArrays=True)
    return about_links(len(outside))


def _link(target: Path, folder: Path) -> str:
    """How a layer in `folder` names `target`."""
    if target.drive != folder.drive:
        return target.as_posix()
    relative = Path(os.path.relpath(target, folder)).as_posix()
    return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"


def _write_package(opened: OpenStage, layer: Any, path: PathLike, images: dict[str, bytes]) -> None:
    """The same files in the same order, of which the first is the root layer, and then new ones."""
    with zipfile.ZipFile(opened.path) as package:
        root, *others = package.infolist()
        with package.open(root) as stored:
            start = stored.read(len(_TEXT_MAGIC))
    with (
        _exported(layer, suffix_of(root.filename), start) as exported,
        replacing(path) as temporary,
        temporary.open("wb") as file,
        zipfile.ZipFile(file, "w") as out,
        zipfile.ZipFile(opened.path) as package,
    ):
        out.writestr(_aligned(root, 0), exported.read_bytes())
        for member in others:
            opened.spend(member.file_size, f"the packed file {member.filename!r}")
            out.writestr(_aligned(member, file.tell()), package.read(member))
        for name, data in images.items():
            member = zipfile.ZipInfo(str(PurePosixPath(root.filename).with_name(name)))
            out.writestr(_aligned(member, file.tell()), data)


def _aligned(member: zipfile.ZipInfo, offset: int) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(member.filename, member.date_time)
    start = offset + _ZIP_HEADER_BYTES + len(entry.filename.encode()) + _PADDING_FIELD.size
    padding = -start % _ALIGNMENT
    entry.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
    return entry
