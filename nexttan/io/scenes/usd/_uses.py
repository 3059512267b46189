"""The meshes of a file in all its variants, with their materials and places."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdShade

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._pieces import members_of
from nexttan.io._limits import PART_BYTES
from nexttan.io._scene import Material, Use
from nexttan.io.scenes.usd._geometry import (
    PrimMesh,
    attributes_of,
    colors_of,
    find_primvar,
    find_uvs,
    numbers,
    read_geometry,
    require_below,
    shape_attributes,
    stored_tangents,
)
from nexttan.io.scenes.usd._instances import StandIns
from nexttan.io.scenes.usd._materials import Look, LookReader
from nexttan.io.scenes.usd._placement import placed_meshes
from nexttan.io.scenes.usd._sites import origin_of
from nexttan.io.scenes.usd._stage import START, OpenStage, blaming_prim, label_of
from nexttan.io.scenes.usd._variants import all_prims, combinations

MakeGeometry = Callable[[str, Callable[[str | None], Mesh]], Geometry]


class UseReader:
    """Gives one geometry for a mesh in all instances and variants where its data is the same."""

    def __init__(self, opened: OpenStage, make: MakeGeometry, notes: list[Note]) -> None:
        self.looks = LookReader(opened)
        self._opened, self._make, self._notes = opened, make, notes
        self._wholes: dict[object, Geometry] = {}
        self._pieces: dict[object, dict[int, Geometry]] = {}
        self._read: dict[object, PrimMesh | None] = {}
        self.stand_ins = StandIns()
        self._subsets: dict[Any, list[tuple[Geometry, Material | None]]] = {}

    @functools.cached_property
    def shown(self) -> list[Use]:
        """One for each material subset of each visible mesh."""
        return [
            use
            for prim, matrices in placed_meshes(self._opened)
            for use in self._placed(prim, matrices, set())
        ]

    @functools.cached_property
    def meshes(self) -> dict[Any, list[Any]]:
        """The mesh prims of each combination of variants, by its stage."""
        return {
            stage: [prim for prim in all_prims(self._opened, stage) if prim.IsA(UsdGeom.Mesh)]
            for stage in combinations(self._opened, self._notes)
        }

    def hidden(self) -> list[Use]:
        """What each combination draws and no earlier one did, and then what it does not draw."""
        seen: set[object] = {(use.name, use.geometry, use.material) for use in self.shown}
        uses = []
        for stage, prims in self.meshes.items():
            drawn = placed_meshes(self._opened.viewing(stage))
            placed = {} if stage == self._opened.stage else dict(drawn)
            cache = UsdGeom.XformCache(START)
            for prim in prims:
                own = np.array(cache.GetLocalToWorldTransform(prim)).T[None]
                with self.passing_over_damage():
                    uses += self._placed(prim, placed.get(prim, own), seen)
        return uses

    @contextmanager
    def passing_over_damage(self) -> Iterator[None]:
        """For a mesh that may not be shown, and so must not keep the others from being read."""
        try:
            yield
        except InputError as error:
            self._opened.spend(0, "its hidden meshes")  # a limit is no damage
            note = Note("hidden-mesh-damaged", f"a mesh that is not shown is passed over: {error}")
            if note not in self._notes:
                self._notes.append(note)

    def close(self) -> None:
        """Let go of the stages."""
        vars(self).pop("meshes", None)
        self.looks, self.stand_ins, self._subsets = LookReader(self._opened), StandIns(), {}

    def whole(self, prim: Any) -> Geometry:
        """What holds the tangents of a mesh. Its uses are pieces of it."""
        primvars = _primvars(prim, self.tangent_look(prim))
        key = _identity(prim, primvars)
        if key not in self._wholes:
            read = functools.partial(self._mesh, prim, primvars)
            self._wholes[key] = self._make(label_of(prim), read)
        return self._wholes[key]

    def prim_mesh(self, prim: Any) -> PrimMesh | None:
        """That of `whole`."""
        return self._prim_mesh(prim, _primvars(prim, self.tangent_look(prim)))

    def tangent_look(self, prim: Any) -> Look:
        """The first that has a normal texture."""
        looks = [self.looks.read(owner) for owner in material_owners(prim)]
        return next((look for look in looks if look.is_normal_mapped), looks[0])

    def subsets(self, prim: Any) -> list[tuple[Geometry, Material | None]]:
        """For each of `material_owners` that has faces."""
        if (first := self.stand_ins.of(prim)) not in self._subsets:
            self._subsets[first] = list(self._read_subsets(first))
        return self._subsets[first]

    def _read_subsets(self, prim: Any) -> Iterator[tuple[Geometry, Material | None]]:
        whole, lists = self.whole(prim), tuple(map(origin_of, _face_lists(prim)))
        is_two_sided = UsdGeom.Mesh(prim).GetDoubleSidedAttr().Get()
        for number, owner in enumerate(material_owners(prim)):
            look = self.looks.read(owner, two_sided=is_two_sided)
            primvars = _primvars(prim, look)
            key = whole, _identity(prim, primvars), lists
            if key not in self._pieces:
                self._pieces[key] = self._cut(prim, primvars, whole)
            if geometry := self._pieces[key].get(number):
                yield geometry, look.material

    def _placed(self, prim: Any, matrices: Doubles, seen: set[object]) -> list[Use]:
        """The uses of a mesh that are not among those `seen`, which they join."""
        uses, path, label = [], str(prim.GetPath()), label_of(prim)
        with blaming_prim(prim):
            for geometry, material in self.subsets(prim):
                if (path, geometry, material) not in seen:
                    seen.add((path, geometry, material))
                    self._opened.spend(PART_BYTES * len(matrices), "its instances")
                    uses += [Use(label, geometry, m.copy(), material, label) for m in matrices]
        return uses

    def _cut(self, prim: Any, primvars: tuple[Any, ...], whole: Geometry) -> dict[int, Geometry]:
        """The faces of each of `material_owners` that has some."""
        if (found := self._prim_mesh(prim, primvars)) is None:
            return {}
        used, owners = np.unique(_face_owners(prim, found), return_inverse=True)
        other = self._make(whole.name, functools.partial(self._mesh, prim, primvars)).read
        own = Geometry(whole.name, lambda uv_set: found.mesh if uv_set is None else other(uv_set))
        if len(used) == 1:
            return {int(used[0]): Geometry(whole.name, own.read, whole)}
        return {
            number: Geometry(whole.name, own.piece("", faces).read, whole, faces)
            for number, faces in zip(used.tolist(), members_of(owners), strict=True)
        }

    def _mesh(self, prim: Any, primvars: tuple[Any, ...], uv_set: str | None) -> Mesh:
        if uv_set is not None:
            primvars = find_uvs(prim, uv_set), *primvars[1:]
        with blaming_prim(prim):
            found = self._prim_mesh(prim, primvars)
        return found.mesh if found else Mesh(np.empty((0, 3)))

    def _prim_mesh(self, prim: Any, primvars: tuple[Any, ...]) -> PrimMesh | None:
        key, (uvs, tangents, binormals, colors) = _identity(prim, primvars), primvars
        if key not in self._read:
            if found := read_geometry(prim, uvs, self._opened):
                stored = stored_tangents(found, tangents, binormals)
                mesh = dataclasses.replace(found.mesh, tangents=stored, **colors_of(found, colors))
                found = found._replace(mesh=mesh)
            self._read[key] = found
        return self._read[key]


def material_owners(prim: Any) -> list[Any]:
    """The mesh, which stands for the faces in no subset, and then its material subsets."""
    subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
    return [prim, *(s.GetPrim() for s in subsets if s.GetElementTypeAttr().Get() == "face")]


def mapping_primvar(prim: Any, look: Look) -> Any:
    """The UVs that a look uses. Only a normal texture insists on its own."""
    return find_uvs(prim, look.uvs) or (None if look.is_normal_mapped else find_uvs(prim, None))


def _primvars(prim: Any, look: Look) -> tuple[Any, Any, Any, Any]:
    binormals = find_primvar(prim, look.binormals) or find_primvar(prim, "bitangents")
    colors = find_primvar(prim, look.colors) if look.colors else None
    return mapping_primvar(prim, look), find_primvar(prim, look.tangents), binormals, colors


def _identity(prim: Any, primvars: tuple[Any, ...]) -> object:
    """Equal where a mesh is made of the same data. An instance may inherit primvars of its own."""
    attributes = shape_attributes(prim) + attributes_of(*primvars)
    return None if prim.IsInstanceProxy() else prim.GetPath(), *map(origin_of, attributes)


def _face_lists(prim: Any) -> list[Any]:
    """The attributes that list the faces of each subset, and then the holes."""
    subsets = [UsdGeom.Subset(subset).GetIndicesAttr() for subset in material_owners(prim)[1:]]
    return [*subsets, UsdGeom.Mesh(prim).GetHoleIndicesAttr()]


def _face_owners(prim: Any, geometry: PrimMesh) -> Any:
    """For each face its place in `material_owners`, or -1 for a hole."""
    owners = np.zeros(geometry.counts["uniform"], np.intp)
    *subsets, holes = _face_lists(prim)
    for number, attribute in [*enumerate(subsets, 1), (-1, holes)]:
        faces = numbers(attribute, START, np.intp).reshape(-1)
        require_below(str(attribute.GetPath()), faces, len(owners), "faces")
        owners[faces] = number
    return owners[geometry.faces]
