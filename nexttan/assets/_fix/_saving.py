"""Puts mended maps into their files, each encoded once, and saves what has changed."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._request import Request
from nexttan.assets._check._trial import Group
from nexttan.io._files import blaming, refuse_input, write_bytes
from nexttan.io._scene import Texture, image_key, normal_slots


class Written(NamedTuple):
    files: list[Path]
    notes: list[Note]
    request: Request
    """The check of what was written."""


def encode_maps(group: Group) -> dict[Hashable, bytes]:
    """The new file of each mended map, which the assets show from now on."""
    files: dict[Hashable, bytes] = {}
    for draft, found in zip(group.drafts, group.before, strict=True):
        if draft.converts and draft.given and not draft.maps:
            draft.set_map(draft.given, draft.stored(draft.given))
        for key, texture in found.textures.items():
            if key in draft.maps and key not in files:
                files[key] = draft.encoded(texture)
    for draft, found in zip(group.drafts, group.before, strict=True):
        for key, texture in found.textures.items():
            if key in files and draft.asset and not draft.given:
                draft.asset.replace_image(texture, files[key])
                draft.is_edited = True
    return files


def about_maps(
    draft: Draft, textures: Iterable[Texture], files: dict[Hashable, bytes]
) -> Iterator[Note]:
    for texture in textures:
        if image_key(texture) in files:
            name = draft.label(texture)
            if draft.loses(texture):
                text = (
                    f"{name} was compressed again, which loses a little; mend its source if you can"
                )
                yield Note("compressed-again", text)
            elif draft.becomes_png(texture):
                yield Note("now-png", f"{name} is now a PNG, so that it is not compressed again")


def save(draft: Draft, files: dict[Hashable, bytes]) -> Written:
    """To its destination with all that it reads, or else in place as far as it has changed."""
    request, asset, given = draft.request, draft.asset, draft.given
    path = request.destination or request.path
    if request.destination:
        make_room(path)
    written = Written([], [], replace(request, path=path, destination=None))
    if given and given.path and (image_key(given) in files or request.destination):
        place = _place_of(given.path, draft)
        data = files.get(image_key(given)) or draft.file(given).data
        if place != given.path:
            refuse_input(place, [request.path, *(asset.files if asset else ())])
        write_bytes(place, data, like=given.path)
        written.files.append(place)
        written = written._replace(
            request=replace(written.request, normal_map=place if asset else None)
        )
    if asset and (request.destination or draft.is_edited):
        if not asset.keeps_format(path):  # a new glTF file, which asks for tangents
            if any(s.texture.tiles for use in asset.shown for s in normal_slots(use.material)):
                raise FileError(f"{path}: glTF cannot hold a UDIM set; keep the input's format")
            for holder in asset.holders:
                if holder.is_mapped and not (holder.occupant or holder.obstacle):
                    asset.set_tangents(holder.geometry, request.frame.tangent_rule)
        stamp = path.stat().st_ino if path.exists() else None
        saved = asset.save(path, alone=bool(request.destination), whole_objects=True)
        written.files.extend([*[path] * (path.stat().st_ino != stamp), *saved.files])
        written.notes.extend(note for note in saved.notes if note not in asset.notes)
    return written


def make_room(destination: Path) -> None:
    with blaming(destination.parent):
        destination.parent.mkdir(parents=True, exist_ok=True)


def _place_of(image: Path, draft: Draft) -> Path:
    """Where the image that the owner named goes. Beside an asset, it replaces no other file."""
    destination = draft.request.destination
    if destination is None or draft.asset is None:
        return destination or image
    place = destination.with_name(image.name)
    return place.with_name(f"{destination.stem}_{image.name}") if place.exists() else place
