"""Which model shows which mesh. A mesh is a whole, which a model's materials cut into pieces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles
from nexttan._geometry._matrices import product
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._origin import translation
from nexttan.io._limits import PART_BYTES
from nexttan.io._scene import Use
from nexttan.io.scenes._scene_file import TangentHolder
from nexttan.io.scenes.fbx._document import FbxDocument, FbxObject
from nexttan.io.scenes.fbx._geometry import StoredMesh
from nexttan.io.scenes.fbx._materials import ShadingReader
from nexttan.io.scenes.fbx._transforms import Hierarchy

MakeGeometry = Callable[[str, Callable[[str | None], Mesh]], Geometry]


@dataclass(eq=False)
class ShownMesh:
    """A mesh with faces, and the models that show it."""

    stored: StoredMesh
    models: list[FbxObject]
    whole: Geometry
    mapped_sets: list[str]
    """The UV sets that its normal maps read."""
    uv_set: str | None
    """The one that its tangents follow."""

    def holder(self) -> TangentHolder:
        sizes, uv_set = self.stored.polygons.sizes, self.uv_set
        has_tangents = uv_set is not None and self.stored.has_tangents(uv_set)
        return TangentHolder(
            self.whole,
            triangles=int(sizes.sum()) - 2 * len(sizes),
            is_mapped=bool(self.mapped_sets),
            obstacle="no UVs" if uv_set is None else "",
            occupant="already has tangents" if has_tangents else "",
        )

    def pieces(self, material_count: int) -> dict[int, Geometry]:
        """By a model's material numbers. As in importers, one out of range means the first."""
        if material_count < 2:
            return {0: self.whole}
        with self.stored.blamed():
            return self.whole.pieces(material_count, lambda: self._numbers(material_count))

    def _numbers(self, count: int) -> NDArray[np.integer]:
        numbers = self.stored.material_numbers()
        return np.where((numbers >= 0) & (numbers < count), numbers, 0)


class ModelReader:
    def __init__(
        self, document: FbxDocument, materials: ShadingReader, turn: Doubles, make: MakeGeometry
    ) -> None:
        self._document, self._materials, self._turn, self._make = document, materials, turn, make
        self._hierarchy = Hierarchy()

    @cached_property
    def shapes(self) -> dict[FbxObject, ShownMesh]:
        meshes = (each for each in self._document.all(b"Geometry") if each.subkind == b"Mesh")
        return {source: shape for source in meshes if (shape := self._shape(source))}

    @cached_property
    def shown(self) -> list[Use]:
        return [
            use
            for model in self._document.all(b"Model")
            for source in dict.fromkeys(model.held(b"Geometry"))
            if source in self.shapes
            for use in self._uses(model, self.shapes[source])
        ]

    @cached_property
    def hidden(self) -> list[Use]:
        unused = (shape.whole for shape in self.shapes.values() if not shape.models)
        return [Use(whole.name, whole) for whole in unused]

    def _shape(self, source: FbxObject) -> ShownMesh | None:
        models = list(dict.fromkeys(source.holders(b"Model")))
        stored = StoredMesh(
            source, models[0].name if models else source.name, self._document.budget
        )
        with stored.blamed():
            if not len(stored.polygons.sizes):
                return None
            uv_sets = stored.uv_sets
        materials = (material for model in models for material in model.held(b"Material"))
        read = (self._materials.normal_uvs(material, uv_sets) for material in materials)
        mapped = [name for name in dict.fromkeys(read) if name is not None]
        own = next(iter(mapped or uv_sets), None)
        whole = self._make(stored.name, lambda name: stored.read(own if name is None else name))
        return ShownMesh(stored, models, whole, mapped, own)

    def _uses(self, model: FbxObject, shape: ShownMesh) -> Iterator[Use]:
        matrix = product(self._turn, self._hierarchy.mesh_matrix(model))
        with shape.stored.blamed():
            if (origin := shape.stored.placed[1]).any():
                matrix = product(matrix, translation(origin))
        sources, uv_sets = model.held(b"Material"), shape.stored.uv_sets
        for number, piece in shape.pieces(len(sources)).items():
            self._document.budget.spend(PART_BYTES, "its parts")
            material, geometry = None, piece
            if sources:
                own = self._materials.normal_uvs(sources[number], uv_sets)
                if own is None or own == shape.uv_set:
                    own = shape.uv_set
                else:
                    geometry = piece.on_uvs(own)
                material = self._materials.material(sources[number], uv_sets, own)
            yield Use(model.name, geometry, matrix.copy(), material, model.name)
