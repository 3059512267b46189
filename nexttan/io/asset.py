"""A scene file as the workflows see it: opened once, edited, and saved once.

Edits are values that wait for `save`. Until then the file's document is as it was read, and the
asset shows what it will be, so a `copy` is a cheap place to try an edit.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan.io._export import EXPORTS, about_left_out, export
from nexttan.io._files import PathLike, is_same_file, refuse_input, require_folder, suffix_of
from nexttan.io._formats import SCENE_FORMATS, SceneFormat, for_input, for_output
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Material, Part, Space, Texture, Use, with_textures
from nexttan.io.scenes._scene_file import (
    Edits,
    Saved,
    SceneFile,
    TangentHolder,
    TangentNames,
    WrittenTangents,
)

__all__ = [
    "Asset",
    "Saved",
    "TangentHolder",
    "TangentNames",
    "WrittenTangents",
    "check_destination",
    "open_asset",
]

_OWN_NAMES = TangentNames()


@contextmanager
def open_asset(
    path: PathLike, limits: ReadLimits, names: TangentNames = _OWN_NAMES
) -> Iterator["Asset"]:
    """The asset at `path`. Meshes are read on first use, so use them inside the block."""
    format = for_input(path, SCENE_FORMATS)
    file = format.open(path, limits, names)
    try:
        with file.reading():
            file.load()
        yield Asset(format, file)
    finally:
        file.close()


def check_destination(source: PathLike, destination: PathLike) -> None:
    """Refuse a suffix that `source` cannot be saved with, before the work of opening it."""
    own = for_input(source, SCENE_FORMATS).written_as
    for_output(destination, dict.fromkeys((*own, *EXPORTS)))


class Asset:
    """See `open_asset`."""

    def __init__(self, format: SceneFormat, file: SceneFile) -> None:
        self.format, self.path, self.limits = format, Path(file.path), file.limits
        self._file, self._stored, self._edits = file, _Stored(file), Edits()
        # What edits have made of the file's own geometries and materials, and the way back.
        self._geometries: dict[tuple[Geometry, TangentRule], Geometry] = {}
        self._materials: dict[Material | None, Material] = {}
        self._stored_geometries: dict[Geometry, Geometry] = {}
        self._stored_materials: dict[Material | None, Material | None] = {}

    @property
    def space(self) -> Space:
        return self._file.space

    @property
    def notes(self) -> list[Note]:
        """On what has been read so far."""
        return self._file.notes

    @property
    def shown(self) -> list[Use]:
        """Every instance in the default scene, with the selected variants."""
        return list(map(self._edited, self._stored.shown))

    @property
    def parts(self) -> list[Part]:
        """`shown`, read."""
        return [use.part() for use in self.shown]

    @property
    def instances(self) -> list[Use]:
        """`shown`, and then what other scenes and variants show."""
        return list(map(self._edited, self._stored.shown + self._stored.hidden))

    @property
    def uses(self) -> list[Use]:
        """The first of `instances` for each pair of a geometry and a material."""
        firsts: dict[object, Use] = {}
        for use in self._stored.shown + self._stored.hidden:
            firsts.setdefault((use.geometry, use.material), use)
        return list(map(self._edited, firsts.values()))

    @property
    def holders(self) -> list[TangentHolder]:
        """All that can have tangents, as the file has it."""
        return list(self._stored.holders.values())

    @property
    def files(self) -> set[Path]:
        """All that it reads, itself included."""
        with self._file.reading():
            return {self.path, *self._file.files()}

    @property
    def images(self) -> dict[str, Texture]:
        """Those that can be replaced whole, each by its place in the file."""
        with self._file.reading():
            return self._file.images()

    def left_out(self) -> list[Note]:
        """What a new glTF file that is made of its parts would lose."""
        with self._file.reading():
            return about_left_out(self._file.left_out())

    def whole_mesh(self) -> Mesh | None:
        """With the file's own numbering, if it is one mesh at heart."""
        with self._file.reading():
            return self._file.whole_mesh()

    def holder_of(self, geometry: Geometry) -> TangentHolder:
        """What stores the tangents of a use's geometry."""
        stored, holders = self._stored_geometries.get(geometry, geometry), self._stored.holders
        return holders.get(stored) or holders[stored.whole or stored]

    def set_tangents(self, geometry: Geometry, rule: TangentRule) -> None:
        """Give it new tangents, in all its uses, morph targets and time samples."""
        self._edits.tangents[self.holder_of(geometry).geometry] = rule

    def set_texture(self, material: Material | None, slot: str, texture: Texture) -> None:
        """Put the `data` of `texture` in a slot. The rest counts only if the slot was empty."""
        stored = self._stored_materials.get(material, material)
        slots = self._edits.textures[stored] = self._edits.textures.get(stored, {}) | {
            slot: texture
        }
        edited = self._materials[stored] = with_textures(stored or Material("default"), slots)
        self._stored_materials[edited] = stored

    def set_image(self, place: str, data: bytes) -> None:
        """Replace one of `images` wherever it is shown. Unlike other edits, it shows once saved."""
        self._edits.images[place] = data

    def copy(self) -> "Asset":
        """The same open file, with edits that are its own from now on."""
        twin = copy.copy(self)
        twin._edits = self._edits.copy()
        twin._materials = dict(self._materials)
        return twin

    def keeps_format(self, path: PathLike) -> bool:
        """Whether `save` writes the file itself there, and not a new one that is made of parts."""
        return suffix_of(path) in self.format.written_as

    def save(
        self, path: PathLike, progress: Progress | None = None, *, whole_objects: bool = False
    ) -> Saved:
        """Write it with its edits, after which neither it nor a copy can be used.

        With `whole_objects`, another format gets one node for the pieces of an object that touch,
        so that an importer that computes tangents again finds the same ones.
        """
        check_destination(self.path, path)
        require_folder(path)
        refuse_input(path, (file for file in self.files if not is_same_file(file, self.path)))
        with self._file.reading():
            if self.keeps_format(path):
                saved = self._file.write(path, self._edits, progress)
            else:
                uses = list(zip(self._stored.shown, self.shown, strict=True))
                saved = export(self._file, uses, self._edits, path, progress, whole_objects)
        return saved._replace(notes=self.notes + saved.notes)

    def _edited(self, use: Use) -> Use:
        geometry = use.geometry
        if rule := self._edits.rule_for(geometry):
            if (geometry, rule) not in self._geometries:
                edited = self._geometries[geometry, rule] = geometry.with_tangents(rule)
                self._stored_geometries[edited] = geometry
            geometry = self._geometries[geometry, rule]
        material = self._materials.get(use.material, use.material)
        return replace(use, geometry=geometry, material=material)


class _Stored:
    """What the file itself holds, asked for once and only if it is needed."""

    def __init__(self, file: SceneFile) -> None:
        self._file = file

    @cached_property
    def shown(self) -> list[Use]:
        with self._file.reading():
            return self._file.shown()

    @cached_property
    def hidden(self) -> list[Use]:
        with self._file.reading():
            return self._file.hidden()

    @cached_property
    def holders(self) -> dict[Geometry, TangentHolder]:
        with self._file.reading():
            return {holder.geometry: holder for holder in self._file.holders()}
