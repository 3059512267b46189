"""The .mtl files of a saved OBJ: its own, with their links and slots changed, and a new one."""

import os
from collections.abc import Iterator
from pathlib import Path

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan.io._files import read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import COMMON_SLOTS, Texture
from nexttan.io.scenes._delivery import Delivery, image_suffix, safe_stem
from nexttan.io.scenes._finder import present
from nexttan.io.scenes.obj._lines import Change, changed, line_break
from nexttan.io.scenes.obj._materials import library_names
from nexttan.io.scenes.obj._statements import (
    FACTOR_KEYWORDS,
    TEXTURE_KEYWORDS,
    Statement,
    split_options,
    statements_of,
)
from nexttan.io.scenes.obj._text import ObjText, name_text, without_bom

#: By keyword, the slot and the texture that a material gets, and whether that is baked.
NewMaps = dict[bytes, tuple[str, Texture, bool]]

_CHANNELS = {"r": b"r", "g": b"g", "b": b"b", "a": b"m"}


def slot_obstacle(slot: str, texture: Texture) -> str:
    if slot not in COMMON_SLOTS:
        return f"a .mtl file has no statement for a {slot} texture"
    if texture.tiles or texture.uv_set or not image_suffix(texture.data or b""):
        return f"{texture.name} must be one PNG, JPEG or EXR image on the mesh's own UVs"
    return ""


class LibraryWriter:
    def __init__(self, delivery: Delivery, limits: ReadLimits) -> None:
        self.notes: list[Note] = []
        self._delivery, self._limits = delivery, limits

    def place(self, library: Path, maps: dict[int, NewMaps]) -> Path:
        """Where the output finds it. `maps` are by the offset of a newmtl statement."""
        data, delivery = read_bytes(library, self._limits), self._delivery
        text, folder = without_bom(data), (delivery.folder / delivery.name_for(library)).parent
        changes: list[Change] = []
        for material in _materials(text):
            new = maps.get(material[0].begin, {})
            changes += self._slot_changes(material, new, folder, line_break(text))
            kept = (each for each in material if each.keyword not in map(bytes.lower, new))
            changes += self._link_changes(kept, library.parent, folder)
        if not changes:
            return delivery.place(library)
        return delivery.place(library, data[: len(data) - len(text)] + changed(text, changes))

    def add(self, materials: dict[bytes, NewMaps], ending: bytes) -> Path:
        """A new library, for materials that none defines."""
        text = b""
        for name, maps in materials.items():
            header = b"newmtl " + name + ending
            changes = self._slot_changes(_materials(header)[0], maps, self._delivery.folder, ending)
            text += changed(header, changes)
        return self._delivery.add(f"{safe_stem(Path(self._delivery.path).name)}.mtl", text)

    def _slot_changes(
        self, material: list[Statement], maps: NewMaps, folder: Path, ending: bytes
    ) -> Iterator[Change]:
        stated = {each.keyword: each for each in material}
        for keyword, (slot, texture, is_baked) in maps.items():
            old, data = stated.get(keyword.lower()), texture.data or b""
            file = self._delivery.add(safe_stem(texture.name) + image_suffix(data), data)
            if old and not is_baked:
                yield _relinked(old, link_to(file, folder))
                continue
            lines = {keyword: self._options(slot, texture) + link_to(file, folder)}
            if is_baked and slot in FACTOR_KEYWORDS:
                lines[FACTOR_KEYWORDS[slot]] = b"1 1 1" if slot in ("color", "emission") else b"1"
            for key, value in lines.items():
                if old := stated.get(key.lower()):
                    yield old.begin, old.end, old.line.split()[0] + b" " + value
                else:
                    yield material[-1].end, material[-1].end, ending + key + b" " + value

    def _link_changes(self, kept: Iterator[Statement], old: Path, new: Path) -> Iterator[Change]:
        for each in kept if self._delivery.copies else ():
            if not each.keyword.startswith(TEXTURE_KEYWORDS):
                continue
            name = split_options(each.value)[0]
            if not (found := present(name, old)):
                self._delivery.place(old / Path(name_text(plain_link(name))).name)  # for the note
                continue
            source = next(filter(self._delivery.can_copy, found), found[0])
            if (link := link_to(self._delivery.place(source), new)) != plain_link(name):
                yield _relinked(each, link)

    def _options(self, slot: str, texture: Texture) -> bytes:
        options = b"-clamp on " * (texture.wrap == ("edge", "edge"))
        if (matrix := texture.uv_transform) is not None:
            if matrix[0, 1] or matrix[1, 0]:
                raise InputError(f"{texture.name} is turned, which a .mtl file cannot state")
            options += b"-s %.9g %.9g 1 -o %.9g %.9g 0 " % (*matrix.diagonal()[:2], *matrix[:2, 2])
        if texture.channel:
            options += b"-imfchan %b " % _CHANNELS[texture.channel]
            text = f"the {slot} is one channel of an image (-imfchan), which many importers ignore"
            if (note := Note("channel-option", text)) not in self.notes:
                self.notes.append(note)
        return options


def library_links(obj: ObjText, delivery: Delivery, placed: dict[Path, Path]) -> Iterator[Change]:
    """To the mtllib statements, for the libraries that have been `placed` under other names."""
    for label in (label for label in obj.labels if label.keyword == b"mtllib"):
        names, links = library_names(label.value, delivery.home), []
        for name in names:
            found = [placed[path] for path in present(name, delivery.home) if path in placed]
            link = link_to(found[0], delivery.folder) if found and delivery.copies else name
            links.append(name if link == plain_link(name) else link)
        if links != names:
            line = next(statements_of(obj.text, label.offset)).line
            yield label.offset, label.offset + len(line), b" ".join([b"mtllib", *links])


def default_uses(obj: ObjText, name: bytes) -> Iterator[Change]:
    """Give that material to the faces that have none."""
    yield 0, 0, b"usemtl " + name + line_break(obj.text)
    for label in obj.labels:
        if label.keyword == b"usemtl" and not label.value:
            end = label.offset + len(label.keyword)
            yield end, end, b" " + name


def link_to(file: Path, folder: Path) -> bytes:
    relative = file if file.drive != folder.drive else Path(os.path.relpath(file, folder))
    return os.fsencode(relative.as_posix())


def plain_link(name: bytes) -> bytes:
    """As `link_to` would spell it."""
    return name.strip(b'"').replace(b"\\", b"/").removeprefix(b"./")


def _materials(text: bytes) -> list[list[Statement]]:
    """The statements from each newmtl to the next."""
    materials: list[list[Statement]] = []
    for each in statements_of(text):
        if each.keyword == b"newmtl":
            materials.append([])
        if materials:
            materials[-1].append(each)
    return materials


def _relinked(statement: Statement, link: bytes) -> Change:
    name, options = split_options(statement.value)
    words = [statement.line.split()[0], *(b"-%b %b" % pair for pair in options.items()), link]
    before, found, after = statement.line.rpartition(name)
    return statement.begin, statement.end, before + link + after if found else b" ".join(words)
