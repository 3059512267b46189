"""Colours and textures from .mtl files. What is missing becomes a note, since the mesh is sound."""

import math
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._maps._texel_array import Wrap
from nexttan.io._files import blaming, read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Material, Texture
from nexttan.io.scenes._bump import holds_heights
from nexttan.io.scenes.obj._text import CONTINUATION, name_text, statement, without_bom

_NORMAL_KEYWORDS = (b"norm", b"map_kn", b"map_norm", b"map_normal")
# The format means these for heights, but most exporters put a normal map there.
_BUMP_KEYWORDS = (b"map_bump", b"bump")
_TEXTURE_KEYWORDS = (b"map_", b"norm", b"bump", b"disp", b"decal", b"refl")

_NUMBER = rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_OPTION_FORMS = {
    b"bm|boost|texres": rb"\s+" + _NUMBER,
    b"mm": rb"(?:\s+" + _NUMBER + rb"){1,2}",
    b"o|s|t": rb"(?:\s+" + _NUMBER + rb"){1,3}",
    b"blendu|blendv|cc|clamp|colorspace|imfchan|type": rb"\s+\S+",
}
_OPTION = re.compile(
    rb"(?<!\S)-(?:%b)\s+" % b"|".join(b"(?:%b)%b" % f for f in _OPTION_FORMS.items())
)
_LINE = re.compile(rb"(?:[^\r\n#\\]+|" + CONTINUATION.pattern + rb"|\\)*[^\r\n]*")


@dataclass
class _Definition:
    """The statements of one material, by their keywords in lower case."""

    library: Path
    statements: dict[bytes, bytes] = field(default_factory=dict)


@dataclass
class _Finder:
    """Finds the files that an asset in `root` names, and notes those that it cannot give."""

    root: Path
    allow_outside: bool
    notes: list[Note]

    def find(self, name: bytes, folder: Path) -> Path | None:
        present = _present(name, folder)
        for path in present:
            if self.allow_outside or self.root in path.parents:
                return path
        outside = "is outside the asset's folder, so it is left out without --allow-outside"
        text = f"{name_text(name)} {outside if present else 'was not found'}"
        self.notes.append(Note("file-not-read", text))
        return None


class Libraries:
    """The .mtl files that the mtllib `lines` of an OBJ file name."""

    def __init__(
        self, asset: Path, lines: list[bytes], limits: ReadLimits, notes: list[Note]
    ) -> None:
        self._asset = asset
        self._finder = _Finder(asset.parent.resolve(), limits.allow_outside, notes)
        self._holds_heights = cache(partial(holds_heights, limits=limits, notes=notes))
        self._definitions, found = _read_libraries(self._finder, lines, limits)
        self._paths, self._are_whole = list(filter(None, found)), None not in found
        self._materials: dict[bytes, Material] = {}

    def material(self, name: bytes) -> Material:
        """Plain white if no library defines it."""
        if name not in self._materials:
            definition = self._definitions.get(_composed(name))
            if definition is None and self._are_whole:  # a lost library has its own note
                text = f"no .mtl defines the material {name_text(name)}, so it is white"
                self._finder.notes.append(Note("material-undefined", text))
            definition = definition or _Definition(self._asset)
            with blaming(definition.library):
                self._materials[name] = _material(
                    name_text(name), definition, self._finder, self._normal_keyword(definition)
                )
        return self._materials[name]

    def files(self) -> set[Path]:
        """The libraries, and the textures of all their materials, in use or not."""
        textures = (
            _present(_options(line)[0], definition.library.parent)
            for definition in self._definitions.values()
            for keyword, line in definition.statements.items()
            if keyword.startswith(_TEXTURE_KEYWORDS)
        )
        return {*self._paths, *(paths[0] for paths in textures if paths)}

    def _normal_keyword(self, definition: _Definition) -> bytes | None:
        """That of the statement that names the normal map."""
        stated, quiet = definition.statements, replace(self._finder, notes=[])
        for keyword in filter(stated.__contains__, _NORMAL_KEYWORDS + _BUMP_KEYWORDS):
            path = quiet.find(_options(stated[keyword])[0], definition.library.parent)
            if not (keyword in _BUMP_KEYWORDS and path and self._holds_heights(path)):
                return keyword
        return None


def _read_libraries(
    finder: _Finder, libraries: list[bytes], limits: ReadLimits
) -> tuple[dict[str, _Definition], list[Path | None]]:
    """The definitions by name, and the files, of which None stands for the lost ones."""
    listed = (name for line in dict.fromkeys(libraries) for name in _names(line, finder.root))
    definitions: dict[str, _Definition] = {}
    found = list(dict.fromkeys(finder.find(name, finder.root) for name in listed))
    for library in filter(None, found):
        with blaming(library):
            for name, stated in _definitions(library, limits):
                definitions.setdefault(_composed(name), stated)
    return definitions, found


def _composed(name: bytes) -> str:
    """The same text whether an accent was saved with its letter or, as on macOS, after it."""
    return unicodedata.normalize("NFC", name_text(name))


def _present(name: bytes, folder: Path) -> list[Path]:
    """The file as named, and by its last part alone, which finds one that moved with the asset."""
    text = name.strip(b'"').decode("utf-8", "surrogateescape").replace("\\", "/")
    guesses = folder / text, folder / text.rpartition("/")[2]
    # On Windows, even asking about //host/share would reach out to that host.
    local = guesses[text.startswith("//") :]
    return [path.resolve() for path in local if os.path.isfile(path)]  # noqa: PTH113, never raises


def _names(line: bytes, folder: Path) -> list[bytes]:
    """An mtllib line lists several files, or names one that has spaces in it."""
    if _present(line, folder):
        return [line]
    return [name for name in re.split(rb'(?i)(?:(?<=\.mtl)|(?<=\.mtl"))\s+', line) if name]


def _definitions(library: Path, limits: ReadLimits) -> Iterator[tuple[bytes, _Definition]]:
    current = _Definition(library)
    for line in _LINE.finditer(without_bom(read_bytes(library, limits))):
        keyword, value = statement(line[0])
        if keyword.lower() == b"newmtl":
            current = _Definition(library)
            yield value, current
        elif value:
            current.statements[keyword.lower()] = value


def _material(
    name: str, definition: _Definition, finder: _Finder, normal: bytes | None
) -> Material:
    stated, folder = definition.statements, definition.library.parent
    color_texture = normal_texture = None
    color, normal_scale = [1.0], 1.0
    if b"map_kd" in stated:
        color_texture = _texture(*_options(stated[b"map_kd"]), folder, finder)
    # Beside a texture, Kd is whatever the slot last held: black in Maya, grey in Blender.
    if color_texture is None or color_texture.path is None:
        color = _fractions(name, "Kd", stated.get(b"kd", b"1"))
    if normal is not None:
        file, options = _options(stated[normal])
        normal_texture = _texture(file, options, folder, finder)
        normal_scale = _numbers(options.get(b"bm", b"1"))[0]
    red, green, blue = (color * 3)[:3]
    alpha = _fractions(name, "d", stated.get(b"d", b"1"))[0]
    rgba, others = (red, green, blue, alpha), tuple(_other_textures(definition, finder, normal))
    return Material(name, rgba, color_texture, normal_texture, normal_scale, other_textures=others)


def _other_textures(
    definition: _Definition, finder: _Finder, normal: bytes | None
) -> Iterator[tuple[str, Texture]]:
    """Their slots are their keywords. One that is missing does not bear on tangent space."""
    quiet = replace(finder, notes=[])
    for key, line in definition.statements.items():
        if key.startswith(_TEXTURE_KEYWORDS) and key not in (b"map_kd", normal):
            yield name_text(key), _texture(*_options(line), definition.library.parent, quiet)


def _options(line: bytes) -> tuple[bytes, dict[bytes, bytes]]:
    """A texture's file name, and the options before or after it."""
    line += b" "
    options = dict(statement(found[1:]) for found in _OPTION.findall(line))
    return _OPTION.sub(b"", line).strip(), options


def _texture(file: bytes, options: dict[bytes, bytes], folder: Path, finder: _Finder) -> Texture:
    scale = [*_numbers(options.get(b"s", b"1")), 1.0]
    offset = [*_numbers(options.get(b"o", b"0")), 0.0]
    matrix = np.array([[scale[0], 0, offset[0]], [0, scale[1], offset[1]], [0, 0, 1]])
    wrap: Wrap = "edge" if options.get(b"clamp") == b"on" else "repeat"
    path = finder.find(file, folder)
    return Texture(
        name_text(file).strip('"'),
        path,
        outside=path is None and bool(_present(file, folder)),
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
        if not re.fullmatch(_NUMBER, word) or not math.isfinite(float(word)):
            raise InputError(f"{name_text(word[:40])!r} is not a finite number")
    return [float(word) for word in text.split()]
