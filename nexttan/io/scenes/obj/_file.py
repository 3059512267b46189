"""An open OBJ file. Each object is a whole, which its groups and materials cut into pieces."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles, Indices
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._objects import Geometry
from nexttan._geometry._origin import far_centre, translation
from nexttan._geometry._pieces import members_of, split_faces
from nexttan.io._files import read_bytes
from nexttan.io._scene import Use, normal_texture
from nexttan.io.scenes._scene_file import SceneFile, TangentHolder
from nexttan.io.scenes.obj._materials import Libraries
from nexttan.io.scenes.obj._read import PartKey, file_mesh, file_parts
from nexttan.io.scenes.obj._text import name_text, parse

#: At so many times its size from the origin, a model has only 16 bits of float32 left for itself.
_FAR = 256


class ObjFile(SceneFile):
    makes = ()

    def load(self) -> None:
        self._text = parse(read_bytes(self.path, self.limits), self.limits)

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
            )
            for use, key, count in zip(self._uses, keys, counts, strict=True)
        ]

    def files(self) -> set[Path]:
        return self._libraries.files()

    def left_out(self) -> list[str]:
        return ["other textures"] * any(
            u.material and u.material.other_textures for u in self._uses
        )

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
        origin = far_centre(self._text.positions, _FAR)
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
            for place, members in zip(places.tolist(), members_of(pieces), strict=True):
                name = self._name(keys[place])
                yield place, whole if len(places) == 1 else whole.piece(name, members)

    def _whole(self, mesh: Mesh, key: PartKey) -> Geometry:
        mesh = mesh if key.has_uvs else replace(mesh, uvs=None, uv_indices=None)
        return Geometry.of(mesh, self._name(key))

    def _name(self, key: PartKey) -> str:
        name = b"/".join(dict.fromkeys(filter(None, (key.object, key.group))))
        return name_text(name or os.fsencode(Path(self.path).stem))
