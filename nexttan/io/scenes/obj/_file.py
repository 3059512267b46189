"""An open OBJ file. Each object is a whole, which its groups and materials cut into pieces."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Indices
from nexttan._base._progress import Progress
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._objects import Geometry
from nexttan._geometry._origin import far_centre, translation
from nexttan._geometry._pieces import members_of, split_faces
from nexttan.io._files import PathLike, is_same_file, read_bytes
from nexttan.io._scene import Use, has_rare_textures, normal_texture, turned_name
from nexttan.io.scenes._delivery import Delivery, safe_stem
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder
from nexttan.io.scenes.obj._lines import Change, changed, line_break
from nexttan.io.scenes.obj._materials import Libraries
from nexttan.io.scenes.obj._new_libraries import (
    LibraryWriter,
    NewMaps,
    default_uses,
    library_links,
    link_to,
    slot_obstacle,
)
from nexttan.io.scenes.obj._new_normals import normal_changes
from nexttan.io.scenes.obj._read import PartKey, file_mesh, file_parts
from nexttan.io.scenes.obj._text import name_text, parse


class ObjFile(SceneFile):
    makes = ("normals", "textures", "baked", "files", "alone")

    def load(self) -> None:
        data = read_bytes(self.path, self.limits)
        self._text = parse(data, self.limits)
        self._bom = data[: len(data) - len(self._text.text)]
        #: The faces of each whole that does not have all.
        self._faces: dict[Geometry, NDArray[np.intp]] = {}

    def whole_mesh(self) -> Mesh:
        return file_mesh(self._text)

    def shown(self) -> list[Use]:
        return self._uses

    def holders(self) -> list[TangentHolder]:
        face_parts, keys = self._parts
        counts = np.bincount(face_parts, self._text.face_sizes - 2)
        return [
            TangentHolder(
                use.geometry,
                triangles=int(count),
                is_mapped=normal_texture(use) is not None,
                obstacle="" if key.has_uvs else "no UVs",
                turned=turned_name(use.material),
            )
            for use, key, count in zip(self._uses, keys, counts, strict=True)
        ]

    def files(self) -> set[Path]:
        return self._libraries.files()

    def left_out(self) -> list[str]:
        return ["other textures"] * any(has_rare_textures(use.material) for use in self._uses)

    def obstacle(self, edits: Edits) -> str:
        slots = (each for slots in edits.textures.values() for each in slots.items())
        return next(filter(None, itertools.starmap(slot_obstacle, slots)), "")

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        """Its libraries and maps always come along, since few importers look for them elsewhere."""
        edits = replace(edits, alone=edits.alone or not is_same_file(path, self.path))
        delivery = Delivery(self, path, edits, self._libraries.home)
        libraries = LibraryWriter(delivery, self.limits)
        changes = [*self._material_changes(edits, delivery, libraries), *self._new_normals(edits)]
        with delivery.writing() as temporary:
            temporary.write_bytes(self._bom + changed(self._text.text, changes))
        return Saved(libraries.notes + delivery.notes, {}, delivery.written)

    def _new_normals(self, edits: Edits) -> Iterator[Change]:
        if not edits.normals:
            return
        normals = np.zeros((len(self._text.indices), 3), np.float32)
        is_new, whole_file = np.zeros(len(normals), bool), Geometry.of(self.whole_mesh())
        for whole, own in edits.normals.items():
            faces = self._faces.get(whole)
            piece = whole_file if faces is None else whole_file.piece("", faces)
            corners = piece.corners_in_whole()
            normals[corners] = own
            is_new[corners] = np.any(own != with_normals(whole.mesh).per_corner("normals"), axis=1)
        yield from normal_changes(self._text, normals, is_new)

    def _material_changes(
        self, edits: Edits, delivery: Delivery, writer: LibraryWriter
    ) -> Iterator[Change]:
        defined, undefined = self._new_maps(edits)
        placed = {each: writer.place(each, defined.get(each, {})) for each in self._libraries.paths}
        yield from library_links(self._text, delivery, placed)
        if undefined:
            ending = line_break(self._text.text)
            default = f"default-{safe_stem(Path(delivery.path).name)}".encode()
            added = writer.add({name or default: maps for name, maps in undefined.items()}, ending)
            yield 0, 0, b"mtllib " + link_to(added, delivery.folder) + ending
            if b"" in undefined:
                yield from default_uses(self._text, default)

    def _new_maps(
        self, edits: Edits
    ) -> tuple[dict[Path, dict[int, NewMaps]], dict[bytes, NewMaps]]:
        """Those of materials that are defined, by library and offset, and the rest by name."""
        defined: dict[Path, dict[int, NewMaps]] = {}
        undefined = {}
        for use, key in zip(self._uses, self._parts[1], strict=True):
            baked = edits.baked.get(use.material, ())
            maps = {
                self._libraries.keyword(key.material, slot): (slot, texture, slot in baked)
                for slot, texture in edits.textures.get(use.material, {}).items()
            }
            if key.material and (found := self._libraries.definition(key.material)):
                defined.setdefault(found.library, {})[found.offset] = maps
            elif maps:
                undefined[key.material] = maps
        return defined, undefined

    @cached_property
    def _libraries(self) -> Libraries:
        lines = [label.value for label in self._text.labels if label.keyword == b"mtllib"]
        return Libraries(Path(self.path), lines, self.limits, self.notes)

    @cached_property
    def _parts(self) -> tuple[Indices, list[PartKey]]:
        return file_parts(self._text)

    @cached_property
    def _uses(self) -> list[Use]:
        mesh, matrix = self._local_mesh()
        geometries = dict(self._geometries(mesh))
        uses = []
        for place, key in enumerate(self._parts[1]):
            material = self._libraries.material(key.material) if key.material else None
            geometry = geometries[place]
            uses.append(
                Use(geometry.name, geometry, matrix.copy(), material, name_text(key.object))
            )
        return uses

    def _local_mesh(self) -> tuple[Mesh, Doubles]:
        """The mesh and its matrix. One that lies far out is read again, about its own middle."""
        origin = far_centre(self._text.positions)
        if origin is None:
            return self.whole_mesh(), np.eye(4)
        return file_mesh(parse(self._text.text, self.limits, origin)), translation(origin)

    def _geometries(self, mesh: Mesh) -> Iterator[tuple[int, Geometry]]:
        """Each part's number and geometry. An object's faces without UVs are a whole apart."""
        face_parts, keys = self._parts
        if len(keys) == 1:
            yield 0, self._whole(mesh, keys[0])
            return
        numbers: dict[tuple[bytes, bool], int] = {}
        objects = [numbers.setdefault((key.object, key.has_uvs), len(numbers)) for key in keys]
        face_objects = np.array(objects, np.uint32)[face_parts]
        # Each object alone would get normals that break at its border.
        meshes = split_faces(with_normals(mesh), face_objects)
        for (own, _), faces in zip(meshes, members_of(face_objects), strict=True):
            places, pieces = np.unique(face_parts[faces], return_inverse=True)
            whole = self._whole(own, keys[places[0]])
            self._faces[whole] = faces
            for place, members in zip(places.tolist(), members_of(pieces), strict=True):
                name = self._name(keys[place])
                yield place, whole if len(places) == 1 else whole.piece(name, members)

    def _whole(self, mesh: Mesh, key: PartKey) -> Geometry:
        mesh = mesh if key.has_uvs else replace(mesh, uvs=None, uv_indices=None)
        return Geometry.of(mesh, self._name(key))

    def _name(self, key: PartKey) -> str:
        name = b"/".join(dict.fromkeys(filter(None, (key.object, key.group))))
        return name_text(name or os.fsencode(Path(self.path).stem))
