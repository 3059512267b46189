"""Colours and textures from .mtl files. What is missing becomes a note, since the mesh is sound."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._maps._texel_array import Wrap
from nexttan.io._files import blaming, read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Channel, Material, Texture
from nexttan.io.scenes._bump import holds_heights
from nexttan.io.scenes._finder import FileFinder, anchor_of, present
from nexttan.io.scenes.obj._statements import (
    FACTOR_KEYWORDS,
    MAP_KEYWORDS,
    NUMBER,
    TEXTURE_KEYWORDS,
    split_options,
    statements_of,
)
from nexttan.io.scenes.obj._text import name_text, without_bom

_NORMAL_KEYWORDS = (b"norm", b"map_kn", b"map_norm", b"map_normal")
# The format means these for heights, but most exporters put a normal map there.
_BUMP_KEYWORDS = (b"map_bump", b"bump")
_SLOTS = {keyword.lower(): slot for slot, keyword in MAP_KEYWORDS.items()}
_CHANNELS: dict[bytes, Channel] = {b"g": "g", b"b": "b", b"m": "a"}


@dataclass
class Definition:
    """The statements of one material, by their keywords in lower case, and its place."""

    library: Path
    offset: int = 0
    statements: dict[bytes, bytes] = field(default_factory=dict)


class _Finder(FileFinder):
    def find(self, name: bytes, folder: Path) -> Path | None:
        return self.choose(name_text(name), present(name, folder))


class Libraries:
    """The .mtl files that the mtllib `lines` of an OBJ file name."""

    def __init__(
        self, asset: Path, lines: list[bytes], limits: ReadLimits, notes: list[Note]
    ) -> None:
        self._asset = asset
        self.home = anchor_of(asset, partial(_libraries_named, lines)).parent
        self._finder = _Finder(self.home, limits.allow_outside, notes)
        self._holds_heights = cache(partial(holds_heights, limits=limits, notes=notes))
        self._definitions, found = _read_libraries(self._finder, lines, limits)
        self.paths, self._are_whole = list(filter(None, found)), None not in found
        self._materials: dict[bytes, Material] = {}

    def material(self, name: bytes) -> Material:
        """Plain white if no library defines it."""
        if name not in self._materials:
            definition = self.definition(name)
            if definition is None and self._are_whole:  # a lost library has its own note
                text = f"no .mtl defines the material {name_text(name)}, so it is white"
                self._finder.notes.append(Note("material-undefined", text))
            definition = definition or Definition(self._asset)
            with blaming(definition.library):
                self._materials[name] = _material(
                    name_text(name), definition, self._finder, self._normal_keyword(definition)
                )
        return self._materials[name]

    def definition(self, name: bytes) -> Definition | None:
        return self._definitions.get(_composed(name))

    def keyword(self, name: bytes, slot: str) -> bytes:
        """That of the statement that has, or would have, a material's texture for a slot."""
        if slot != "normal":
            return MAP_KEYWORDS[slot]
        definition = self.definition(name) or Definition(self._asset)
        has_heights = any(keyword in definition.statements for keyword in _BUMP_KEYWORDS)
        return self._normal_keyword(definition) or (b"norm" if has_heights else b"map_Bump")

    def files(self) -> set[Path]:
        """The libraries, and the textures of all their materials, in use or not."""
        textures = (
            present(split_options(line)[0], definition.library.parent)
            for definition in self._definitions.values()
            for keyword, line in definition.statements.items()
            if keyword.startswith(TEXTURE_KEYWORDS)
        )
        return {*self.paths, *(paths[0] for paths in textures if paths)}

    def _normal_keyword(self, definition: Definition) -> bytes | None:
        """That of the statement that names the normal map."""
        stated, quiet = definition.statements, replace(self._finder, notes=[])
        for keyword in filter(stated.__contains__, _NORMAL_KEYWORDS + _BUMP_KEYWORDS):
            path = quiet.find(split_options(stated[keyword])[0], definition.library.parent)
            if not (keyword in _BUMP_KEYWORDS and path and self._holds_heights(path)):
                return keyword
        return None


def _libraries_named(lines: list[bytes], anchor: Path) -> set[Path]:
    names = (name for line in set(lines) for name in library_names(line, anchor.parent))
    return {file for name in names for file in present(name, anchor.parent)[:1]}


def _read_libraries(
    finder: _Finder, libraries: list[bytes], limits: ReadLimits
) -> tuple[dict[str, Definition], list[Path | None]]:
    """The definitions by name, and the files, of which None stands for the lost ones."""
    listed = (
        name for line in dict.fromkeys(libraries) for name in library_names(line, finder.root)
    )
    definitions: dict[str, Definition] = {}
    found = list(dict.fromkeys(finder.find(name, finder.root) for name in listed))
    for library in filter(None, found):
        with blaming(library):
            for name, stated in _definitions(library, limits):
                definitions.setdefault(_composed(name), stated)
    return definitions, found


def _composed(name: bytes) -> str:
    """The same text whether an accent was saved with its letter or, as on macOS, after it."""
    return unicodedata.normalize("NFC", name_text(name))


def library_names(line: bytes, folder: Path) -> list[bytes]:
    """An mtllib line lists several files, or names one that has spaces in it."""
    if present(line, folder):
        return [line]
    return [name for name in re.split(rb'(?i)(?:(?<=\.mtl)|(?<=\.mtl"))\s+', line) if name]


def _definitions(library: Path, limits: ReadLimits) -> Iterator[tuple[bytes, Definition]]:
    current = Definition(library)
    for each in statements_of(without_bom(read_bytes(library, limits))):
        if each.keyword == b"newmtl":
            current = Definition(library, each.begin)
            yield each.value, current
        else:
            current.statements[each.keyword] = each.value


def _material(name: str, definition: Definition, finder: _Finder, normal: bytes | None) -> Material:
    stated, folder = definition.statements, definition.library.parent
    color_texture = normal_texture = None
    color, normal_scale = [1.0], 1.0
    if b"map_kd" in stated:
        color_texture = _texture(*split_options(stated[b"map_kd"]), folder, finder)
    # Beside a texture, Kd is whatever the slot last held: black in Maya, grey in Blender.
    if color_texture is None or color_texture.path is None:
        color = _fractions(name, "Kd", stated.get(b"kd", b"1"))
    if normal is not None:
        file, options = split_options(stated[normal])
        normal_texture = _texture(file, options, folder, finder)
        normal_scale = _numbers(options.get(b"bm", b"1"))[0]
    red, green, blue = (color * 3)[:3]
    alpha = _fractions(name, "d", stated.get(b"d", b"1"))[0]
    rgba, others = (red, green, blue, alpha), tuple(_other_textures(definition, finder, normal))
    r, g, b = (_factor(stated, "emission", 0) * 3)[:3]
    return Material(
        name,
        rgba,
        color_texture,
        normal_texture,
        normal_scale,
        other_textures=others,
        roughness=_factor(stated, "roughness", 1)[0],
        metalness=_factor(stated, "metalness", 0)[0],
        emission=(r, g, b),
    )


def _factor(stated: dict[bytes, bytes], slot: str, default: float) -> list[float]:
    """As with Kd, a texture stands in for it. A bad one does not keep a mesh from being read."""
    if MAP_KEYWORDS[slot].lower() in stated:
        return [1.0]
    with suppress(InputError):
        value = stated.get(FACTOR_KEYWORDS[slot].lower(), b"").partition(b"#")[0]
        return [max(number, 0.0) for number in _numbers(value)] or [default]
    return [default]


def _other_textures(
    definition: Definition, finder: _Finder, normal: bytes | None
) -> Iterator[tuple[str, Texture]]:
    """A rare one's slot is its keyword. One that is missing does not bear on tangent space."""
    quiet = replace(finder, notes=[])
    for key, line in definition.statements.items():
        if key.startswith(TEXTURE_KEYWORDS) and key not in (b"map_kd", normal):
            (file, options), slot = split_options(line), _SLOTS.get(key, name_text(key))
            texture = _texture(file, options, definition.library.parent, quiet)
            if slot in ("occlusion", "roughness", "metalness"):
                texture = replace(texture, channel=_CHANNELS.get(options.get(b"imfchan", b""), "r"))
            yield slot, texture


def _texture(file: bytes, options: dict[bytes, bytes], folder: Path, finder: _Finder) -> Texture:
    scale = [*_numbers(options.get(b"s", b"1")), 1.0]
    offset = [*_numbers(options.get(b"o", b"0")), 0.0]
    matrix = np.array([[scale[0], 0, offset[0]], [0, scale[1], offset[1]], [0, 0, 1]])
    wrap: Wrap = "edge" if options.get(b"clamp") == b"on" else "repeat"
    path = finder.find(file, folder)
    return Texture(
        name_text(file).strip('"'),
        path,
        outside=path is None and bool(present(file, folder)),
        uv_transform=None if np.array_equal(matrix, np.eye(3)) else matrix,
        wrap=(wrap, wrap),
    )


def _fractions(material: str, keyword: str, value: bytes) -> list[float]:
    """One number or three, clamped to [0, 1]. Spectral and CIE colours count as white."""
    value = value.partition(b"#")[0].removeprefix(b"-halo")
    if value.startswith((b"spectral", b"xyz")):
        return [1.0]
    try:
        return [min(max(number, 0.0), 1.0) for number in _numbers(value)] or [1.0]
    except InputError as error:
        raise InputError(f"{keyword} of the material {material!r}: {error}") from error


def _numbers(text: bytes) -> list[float]:
    for word in text.split():
        if not re.fullmatch(NUMBER, word) or not math.isfinite(float(word)):
            raise InputError(f"{name_text(word[:40])!r} is not a finite number")
    return [float(word) for word in text.split()]
