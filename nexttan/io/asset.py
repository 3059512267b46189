"""A scene file as the workflows see it: opened once, edited, and saved once.

Edits are values that wait for `save`. Until then the file's document is as it was read, and the
asset shows what it will be, so a `copy` is a cheap place to try an edit.
"""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from nexttan._base._checks import Floats, finite, vectors
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan._geometry._reshaping import Reshape
from nexttan.io._export import EXPORTED_EDITS, EXPORTS, about_left_out, export
from nexttan.io._files import (
    PathLike,
    is_same_file,
    refuse_input,
    require_folder,
    suffix_of,
    why_unwritable,
)
from nexttan.io._formats import SCENE_FORMATS, SceneFormat, for_input, for_output
from nexttan.io._limits import ReadLimits
from nexttan.io._material_edits import with_content, with_files
from nexttan.io._scene import (
    Decoding,
    Material,
    Part,
    Space,
    Texture,
    Use,
    normal_slots,
    textures_of,
)
from nexttan.io.scenes._delivery import replace_files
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


def check_destination(source: PathLike, destination: PathLike, *, tangents: bool = False) -> None:
    """Refuse a suffix that `source` cannot be saved with, before the work of opening it."""
    format = for_input(source, SCENE_FORMATS)
    own = format.written_as if format.holds_tangents or not tangents else ()
    for_output(destination, dict.fromkeys((*own, *EXPORTS)))


class Asset:
    """See `open_asset`."""

    def __init__(self, format: SceneFormat, file: SceneFile) -> None:
        self.format, self.path, self.limits = format, Path(file.path), file.limits
        self._file, self._stored, self._edits = file, _Stored(file), Edits()
        # What edits have made of the file's own geometries and materials, and the way back.
        self._geometries: dict[tuple[Geometry, TangentRule], Geometry] = {}
        self._materials: dict[Material | None, Material | None] = {}
        self._stored_geometries = WeakKeyDictionary[Geometry, Geometry]()
        self._stored_materials = WeakKeyDictionary[Material, Material | None]()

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
    def posed(self) -> list[Use]:
        """`shown` as a viewer draws it, with posed skins applied. It is not for editing."""
        with self._file.reading():
            return [self._edited(self._file.posed(use)) for use in self._stored.shown]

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

    def set_normals(self, geometry: Geometry, normals: Floats) -> None:
        """Give it a normal for each corner. Its tangents stay, unless `set_tangents` is called."""
        stored = self._stored_geometries.get(geometry, geometry)
        whole, new = stored.whole or stored, finite("normals", vectors("normals", normals, 3))
        if new.shape != (count := stored.mesh.corner_count, 3):
            raise InputError(f"normals has shape {new.shape}, but there are {count} corners")
        values = with_normals(self._edits.reshaped(whole).mesh).per_corner("normals").copy()
        values[stored.corners_in_whole()] = new
        self._reshape(whole, normals=values)

    def fold_transform(self, material: Material) -> None:
        """Apply its normal texture's transform to the UVs. Tangents that it ships then follow."""
        stored = self._stored_material(material)
        matrix = stored.normal_texture.uv_transform if stored and stored.normal_texture else None
        if stored is None or matrix is None:
            raise InputError(f"the material {material.name!r} has no transform to fold")
        geometries = self._edits.folds[stored] = self._stored.geometries[stored]
        for geometry in geometries:
            self._reshape(geometry.whole or geometry, uv_matrix=matrix)
            if self.holder_of(geometry).occupant and not self._edits.rule_for(geometry):
                self.set_tangents(geometry, TangentRule())
        self._materials.pop(stored, None)

    def set_texture(
        self, material: Material | None, slot: str, texture: Texture, *, baked: bool = False
    ) -> None:
        """Put the `data` of `texture` in a slot. The rest counts only if the slot was empty.

        A `baked` one holds final values: its placement counts, and the slot's factor becomes 1.
        """
        stored, edits = self._stored_material(material), self._edits
        edits.textures[stored] = edits.textures.get(stored, {}) | {slot: texture}
        if baked:
            edits.baked[stored] = edits.baked.get(stored, frozenset()) | {slot}
        self._materials.pop(stored, None)

    def set_decoding(self, material: Material, slot: str, decoding: Decoding) -> None:
        """Change what a material states about the texels of one of its normal maps."""
        stored, decodings = self._stored_material(material), self._edits.decodings
        if stored is None or slot not in (each.slot for each in normal_slots(stored)):
            raise InputError(f"the material {material.name!r} has no {slot} map")
        decodings[stored] = decodings.get(stored, {}) | {slot: decoding}
        self._materials.pop(stored, None)

    def set_file(self, path: Path, data: bytes) -> None:
        """Give an image that is a file new content of the same format. It stays a file.

        Saved in place, that file is replaced. Saved elsewhere, the asset stands alone there.
        """
        changed = {Path(os.path.realpath(path)): data}
        self._edits.files |= changed
        self._materials = {
            stored: edited
            for stored, edited in self._materials.items()
            if edited is None or with_files(edited, changed) is edited
        }

    def replace_image(self, image: Texture, data: bytes) -> None:
        """Give what a texture or a tile shows new content, in a file of its own or embedded."""
        if image.path is not None:
            self.set_file(image.path, data)
            return
        for material in dict.fromkeys(use.material for use in self.uses):
            for slot, texture in textures_of(material).items():
                if (new := with_content(texture, image, data)) is not texture:
                    self.set_texture(material, slot, new)

    def set_image(self, place: str, data: bytes) -> None:
        """Replace one of `images` wherever it is shown. Unlike other edits, it shows once saved."""
        self._edits.images[place] = data

    def copy(self) -> "Asset":
        """The same open file, with edits that are its own from now on."""
        twin = copy.copy(self)
        twin._edits = self._edits.copy()
        twin._materials, twin._geometries = dict(self._materials), dict(self._geometries)
        return twin

    def keeps_format(self, path: PathLike) -> bool:
        """Whether `save` writes the file itself there, and not a new one that is made of parts."""
        return suffix_of(path) in self.format.written_as

    def holds_tangents(self, path: PathLike | None = None) -> bool:
        """Whether it does when it is saved there, or in place."""
        return not self.keeps_format(path or self.path) or self.format.holds_tangents

    def obstacle(self, path: PathLike | None = None, *, alone: bool = False) -> str:
        """Why the edits so far cannot be saved there, or in place. Empty if they can."""
        path, edits = path or self.path, replace(self._edits, alone=alone)
        with self._file.reading():
            skipped = map(self._file.why_skipped, edits.tangents if self.keeps_format(path) else ())
            return self._refusal(path, edits) or next(filter(None, skipped), "")

    def _refusal(self, path: PathLike, edits: Edits) -> str:
        if locked := next(filter(None, map(why_unwritable, self._replaced_files(path))), ""):
            return locked
        if self._changes_only_files(path, edits):
            return ""
        if not self.keeps_format(path) and suffix_of(path) in EXPORTS:
            return edits.beyond(EXPORTED_EDITS, "a new glTF file")
        makes = self._file.makes if self.keeps_format(path) else ()
        return edits.beyond(makes, f"a {suffix_of(path)} file") or self._file.obstacle(edits)

    def save(
        self,
        path: PathLike,
        progress: Progress | None = None,
        *,
        whole_objects: bool = False,
        alone: bool = False,
    ) -> Saved:
        """Write it with its edits, after which neither it nor a copy can be used.

        With `whole_objects`, another format gets one node for the pieces of an object that touch,
        so that an importer that computes tangents again finds the same ones. With `alone`, all
        that it reads is copied into the output's folder, where no different file is replaced.
        """
        edits = replace(self._edits, alone=alone)
        if self._changes_only_files(path, edits):
            replace_files(edits.files)
            return Saved(self.notes, {}, tuple(edits.files))
        check_destination(self.path, path)
        require_folder(path)
        refuse_input(path, (file for file in self.files if not is_same_file(file, self.path)))
        with self._file.reading():
            if refusal := self._refusal(path, edits):
                raise InputError(refusal)
            if self.keeps_format(path):
                saved = self._file.write(path, edits, progress)
            else:
                uses = list(zip(self._stored.shown, self.shown, strict=True))
                saved = export(self._file, uses, edits, path, progress, whole_objects)
        return saved._replace(notes=self.notes + saved.notes)

    def _replaced_files(self, path: PathLike) -> list[Path]:
        return list(self._edits.files) if is_same_file(path, self.path) else []

    def _changes_only_files(self, path: PathLike, edits: Edits) -> bool:
        return edits.kinds == ["files"] and is_same_file(path, self.path)

    def _reshape(self, whole: Geometry, **changes: Any) -> None:
        self._edits.shapes[whole] = replace(self._edits.shapes.get(whole, Reshape()), **changes)

    def _stored_material(self, material: Material | None) -> Material | None:
        return material and self._stored_materials.get(material, material)

    def _edited(self, use: Use) -> Use:
        geometry = self._edits.reshaped(use.geometry)
        if rule := self._edits.rule_for(use.geometry):
            if (geometry, rule) not in self._geometries:
                self._geometries[geometry, rule] = geometry.with_tangents(rule)
            geometry = self._geometries[geometry, rule]
        if geometry is not use.geometry:
            self._stored_geometries[geometry] = use.geometry
        if use.material not in self._materials:
            edited = self._materials[use.material] = self._edits.material(use.material)
            if edited is not None and edited is not use.material:
                self._stored_materials[edited] = use.material
        return replace(use, geometry=geometry, material=self._materials[use.material])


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
    def geometries(self) -> dict[Material | None, list[Geometry]]:
        """Those that have each material."""
        found: dict[Material | None, dict[Geometry, None]] = {}
        for use in self.shown + self.hidden:
            found.setdefault(use.material, {})[use.geometry] = None
        return {material: list(geometries) for material, geometries in found.items()}

    @cached_property
    def holders(self) -> dict[Geometry, TangentHolder]:
        with self._file.reading():
            return {holder.geometry: holder for holder in self._file.holders()}
