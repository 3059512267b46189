"""Writes an asset's root layer, alone or in its package, so that its links still resolve."""

import os
import shutil
import struct
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan.io._files import PathLike, blaming, is_same_file, suffix_of
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes.usd._layer_files import exported
from nexttan.io.scenes.usd._links import named_files
from nexttan.io.scenes.usd._new_images import NewImages, free_in_folder, free_in_package
from nexttan.io.scenes.usd._paths import link_to
from nexttan.io.scenes.usd._relinking import Relinker
from nexttan.io.scenes.usd._stage import OpenStage

# A package's files start at multiples of 64 bytes, which an extra field of padding sees to.
_ALIGNMENT, _ZIP_HEADER_BYTES, _PADDING_FIELD = 64, 30, struct.Struct("<HH")
_PADDING_ID = 0x1986


def new_images(opened: OpenStage, path: PathLike) -> NewImages:
    """For those that are to be saved with the layer at `path`."""
    if suffix_of(opened.path) == ".usdz":
        return NewImages(free_in_package(opened.path), "./", opened.limits)
    folder = Path(os.path.realpath(path)).parent
    if folder != opened.path.parent and is_same_file(path, opened.path):
        raise InputError("is a link whose textures lie beside the link; write to another name")
    prefix = link_to(folder, opened.path.parent) + "/"
    return NewImages(free_in_folder(folder), prefix, opened.limits)


def save(opened: OpenStage, delivery: Delivery, images: NewImages | None) -> list[Note]:
    """Write the root layer and the files that go with it: all of them, or none."""
    layer, files = opened.stage.GetRootLayer(), images.files if images else {}
    opened.stage = None  # or it would be composed again for each link that changes
    if suffix_of(opened.path) == ".usdz":
        _write_package(opened, layer, delivery, files)
        return delivery.notes
    for name, data in files.items():
        delivery.add(name, data)
    relinker = Relinker(delivery, images.names if images else ())
    if delivery.copies or delivery.folder != delivery.home:
        relinker.relink(layer, delivery.home, delivery.folder)
    with (
        blaming(delivery.path),
        exported(layer, suffix_of(delivery.path), like=opened.path) as written,
        delivery.writing() as temporary,
    ):
        shutil.copyfile(written, temporary)
    return relinker.notes + delivery.notes


def _write_package(
    opened: OpenStage, layer: Any, delivery: Delivery, images: dict[str, bytes]
) -> None:
    """The same files in the same order, of which the first is the root layer, and then new ones."""
    for linked in named_files(opened.layers) - {opened.path} if delivery.copies else ():
        if delivery.place(linked) not in (linked, delivery.folder / delivery.name_for(linked)):
            raise InputError(f"links to {linked.name}, whose name is taken beside the output")
    with zipfile.ZipFile(opened.path) as package:
        root, *others = package.infolist()
        like = zipfile.Path(package, root.filename)
        with blaming(delivery.path), exported(layer, suffix_of(root.filename), like) as new:
            first = new.read_bytes()
    with (
        delivery.writing() as temporary,
        temporary.open("wb") as file,
        zipfile.ZipFile(file, "w") as out,
        zipfile.ZipFile(opened.path) as package,
    ):
        out.writestr(_aligned(root, 0), first)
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
