"""An open OBJ file. Its geometries are cut by object, group and material."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._objects import Geometry
from nexttan._geometry._pieces import members_of, split_faces
from nexttan.io._files import read_bytes
from nexttan.io._scene import Material, Use, image_paths, normal_texture, textures_of
from nexttan.io.scenes._scene_file import SceneFile, TangentHolder
from nexttan.io.scenes.obj._materials import Libraries
from nexttan.io.scenes.obj._read import PartKey, file_mesh, file_parts
from nexttan.io.scenes.obj._text import name_text, parse


class ObjFile(SceneFile):
    def load(self) -> None:
        self._text = parse(read_bytes(self.path, self.limits), self.limits)

    def whole_mesh(self) -> Mesh:
        return file_mesh(self._text)

    def shown(self) -> list[Use]:
        return self._uses

    def holders(self) -> list[TangentHolder]:
        return [
            TangentHolder(
                use.geometry,
                triangles=use.mesh.corner_count - 2 * use.mesh.face_count,
                is_mapped=normal_texture(use) is not None,
                obstacle="no UVs" if use.mesh.uvs is None else "",
            )
            for use in self._uses
        ]

    def files(self) -> set[Path]:
        textures = (t for material in self._materials for t in textures_of(material).values())
        return {*self._libraries.paths, *(path for t in textures for path in image_paths(t))}

    def left_out(self) -> list[str]:
        return ["other textures"] * any(material.other_textures for material in self._materials)

    @property
    def _materials(self) -> set[Material]:
        return {use.material for use in self._uses if use.material}

    @cached_property
    def _libraries(self) -> Libraries:
        lines = [label.value for label in self._text.labels if label.keyword == b"mtllib"]
        return Libraries(Path(self.path), lines, self.limits, self.notes)

    @cached_property
    def _uses(self) -> list[Use]:
        face_parts, keys = file_parts(self._text)
        mesh = self.whole_mesh()
        if len(keys) > 1:  # each object alone would get normals that break at its border
            mesh = with_normals(mesh)
        ids: dict[tuple[bytes, bool], int] = {}
        objects = [ids.setdefault((key.object, key.has_uvs), len(ids)) for key in keys]
        face_objects = np.array(objects, np.uint32)[face_parts]
        geometries: dict[int, Geometry] = {}
        for (whole, _), faces in zip(
            split_faces(mesh, face_objects), members_of(face_objects), strict=True
        ):
            geometries |= self._pieces(whole, face_parts[faces], keys)
        return [self._use(geometries[place], key) for place, key in enumerate(keys)]

    def _pieces(
        self, mesh: Mesh, face_parts: np.ndarray, keys: list[PartKey]
    ) -> dict[int, Geometry]:
        """The geometries of one object, by their places in `keys`."""
        first = int(face_parts[0])
        if not keys[first].has_uvs:
            mesh = replace(mesh, uvs=None, uv_indices=None)
        whole = Geometry.of(mesh, self._name(keys[first]))
        if (face_parts == first).all():
            return {first: whole}
        places, pieces = np.unique(face_parts, return_inverse=True)
        return {
            place: whole.piece(self._name(keys[place]), faces)
            for place, faces in zip(places.tolist(), members_of(pieces), strict=True)
        }

    def _use(self, geometry: Geometry, key: PartKey) -> Use:
        material = self._libraries.material(key.material) if key.material else None
        return Use(geometry.name, geometry, material=material, owner=name_text(key.object))

    def _name(self, key: PartKey) -> str:
        name = b"/".join(dict.fromkeys(filter(None, (key.object, key.group))))
        return name_text(name or os.fsencode(Path(self.path).stem))
