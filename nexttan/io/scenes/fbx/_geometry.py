"""A Geometry object as a `Mesh`. Its layers say which tangents go with which UV set."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import FileError, InputError
from nexttan._base._vectors import dots
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._origin import far_centre
from nexttan._geometry._tangents import tangents as compute_tangents
from nexttan.io._limits import DECODED_BYTES, Budget
from nexttan.io.scenes._colors import linear_colors
from nexttan.io.scenes.fbx._document import FbxObject
from nexttan.io.scenes.fbx._polygons import LayerValues, Polygons, rows_of
from nexttan.io.scenes.fbx._records import Integers, Record, name_text
from nexttan.io.scenes.fbx._smoothing import smoothed_normals

UV, TANGENT, BINORMAL = b"LayerElementUV", b"LayerElementTangent", b"LayerElementBinormal"
NORMAL, _COLOR = b"LayerElementNormal", b"LayerElementColor"


class UvSet(NamedTuple):
    uvs: Record
    layer: Record | None
    tangents: Record | None
    binormals: Record | None


class StoredMesh:
    """Each array is decoded when it is first needed."""

    def __init__(self, source: FbxObject, name: str, budget: Budget) -> None:
        self.record, self.name, self._budget = source.record, name, budget
        self._meshes: dict[str | None, Mesh] = {}

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except FileError:
            raise
        except InputError as error:
            raise InputError(f"the mesh {self.name!r}: {error}") from error

    @cached_property
    def polygons(self) -> Polygons:
        vertices, corners = map(self.record.array, (b"Vertices", b"PolygonVertexIndex"))
        if not (vertices and corners):
            return Polygons(np.empty(0, np.int32), 0)
        self._budget.spend(DECODED_BYTES * corners.count, "its corners")
        return Polygons(corners.integers(), vertices.count // 3)

    @cached_property
    def placed(self) -> tuple[Floats, Doubles]:
        """The positions about an origin, which is their middle if they lie far out."""
        stored = self.record.array(b"Vertices")
        assert stored is not None  # only a mesh with faces is read
        positions = rows_of(stored, b"Vertices", 3)
        if not np.isfinite(positions).all() or (origin := far_centre(positions)) is None:
            return positions, np.zeros(3)
        return rows_of(stored, b"Vertices", 3, origin), origin

    @cached_property
    def uv_sets(self) -> dict[str, UvSet]:
        """By name, starting with that of the first layer."""
        elements: dict[tuple[bytes, int], Record] = {}
        for each in self.record.children:
            elements.setdefault((each.name, each.value(0, int, 0)), each)
        found: dict[Record, UvSet] = {}
        for layer in self.record.all(b"Layer"):
            own: dict[bytes, Record | None] = {}
            for entry in layer.children:
                number = (entry.find(b"TypedIndex") or entry).value(0, int)
                own.setdefault(entry.text(b"Type"), elements.get((entry.text(b"Type"), number)))
            if uvs := own.get(UV):
                found.setdefault(uvs, UvSet(uvs, layer, own.get(TANGENT), own.get(BINORMAL)))
        for uvs in (each for each in elements.values() if each.name == UV):
            found.setdefault(uvs, UvSet(uvs, None, None, None))
        sets: dict[str, UvSet] = {}
        for number, (uvs, uv_set) in enumerate(found.items()):
            if _is_filled(uvs, b"UV"):
                name = name_text(uvs.text(b"Name"))
                sets[f"{name}#{number}" if name in sets else name] = uv_set
        return sets

    @property
    def has_normals(self) -> bool:
        return _is_filled(self.record.find(NORMAL), b"Normals")

    @property
    def color_sets(self) -> int:
        return sum(_is_filled(element, b"Colors") for element in self.record.all(_COLOR))

    def has_tangents(self, uv_set: str) -> bool:
        return _is_filled(self.uv_sets[uv_set].tangents, b"Tangents")

    def material_numbers(self) -> Integers:
        """For each face, which of a model's materials it has."""
        element = self.record.find(b"LayerElementMaterial")
        if element is None or not (stored := element.array(b"Materials")) or not stored.count:
            return np.zeros(len(self.polygons.sizes), np.int32)
        mapping = element.text(b"MappingInformationType") if stored.count > 1 else b"AllSame"
        return self.polygons.per_face(stored.integers(), mapping, b"Materials")

    def read(self, uv_set: str | None) -> Mesh:
        """With that UV set and its tangents, or with none."""
        if uv_set not in self._meshes:
            with self.blamed():
                self._meshes[uv_set] = self._bare if uv_set is None else self._mapped(uv_set)
        return self._meshes[uv_set]

    @cached_property
    def _bare(self) -> Mesh:
        polygons, positions = self.polygons, self.placed[0]
        normals = self._attribute(self.record.find(NORMAL), b"Normals", 3)
        if normals is None and (smoothing := self.record.find(b"LayerElementSmoothing")):
            normals = smoothed_normals(self.record, smoothing, polygons, positions)
        values, indices = normals or (None, None)
        colors = self._attribute(self.record.find(_COLOR), b"Colors", 4, blank=1)
        return Mesh(
            positions,
            polygons.indices,
            face_sizes=polygons.sizes,
            normals=values,
            normal_indices=indices,
            colors=linear_colors(colors.values) if colors else None,
            color_indices=colors.indices if colors else None,
        )

    def _mapped(self, name: str) -> Mesh:
        if name not in self.uv_sets:
            raise InputError(f"has no UV set {name!r}")
        self._budget.spend(DECODED_BYTES // 2 * len(self.polygons.indices), "its UV sets")
        uv_set = self.uv_sets[name]
        uvs, indices = self._attribute(uv_set.uvs, b"UV", 2) or (None, None)
        mesh = replace(self._bare, uvs=uvs, uv_indices=indices)
        if not (shipped := self._attribute(uv_set.tangents, b"Tangents", 3)):
            return mesh
        tangents = self.polygons.spread(shipped)
        signs = self._signs(mesh, tangents, self._attribute(uv_set.binormals, b"Binormals", 3))
        return replace(mesh, tangents=np.column_stack([tangents, signs]))

    def _signs(self, mesh: Mesh, tangents: Floats, binormals: LayerValues | None) -> Floats:
        """TangentsW is not asked: Blender writes none, and Maya's contradicts its binormals."""
        if binormals is None:
            return compute_tangents(mesh)[:, 3]
        with np.errstate(over="ignore", invalid="ignore"):
            across = np.cross(with_normals(mesh).per_corner("normals"), tangents)
            is_mirrored = dots(across, self.polygons.spread(binormals)) < 0
        return np.where(is_mirrored, np.float32(-1), np.float32(1))

    def _attribute(
        self, element: Record | None, name: bytes, width: int, blank: float = 0
    ) -> LayerValues | None:
        return self.polygons.attribute(element, name, width, blank) if element else None


def _is_filled(element: Record | None, name: bytes) -> bool:
    if element is None or element.text(b"MappingInformationType") == b"NoMappingInformation":
        return False
    stored = element.array(name)
    return bool(stored and stored.count)
