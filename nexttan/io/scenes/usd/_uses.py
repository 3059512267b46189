"""The meshes of a stage, with their materials and places."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom, UsdShade

from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._pieces import members_of
from nexttan.io._limits import PART_BYTES
from nexttan.io._scene import Material, Use
from nexttan.io.scenes.usd._geometry import (
    PrimMesh,
    find_normals,
    find_primvar,
    find_uvs,
    numbers,
    read_geometry,
    require_below,
    stored_tangents,
)
from nexttan.io.scenes.usd._materials import Look, LookReader, shared_path
from nexttan.io.scenes.usd._placement import placed_meshes
from nexttan.io.scenes.usd._stage import START, OpenStage, blaming_prim

# Undefined prims count, since the prototypes of a point instancer may lie under an `over`.
EDITED = Usd.TraverseInstanceProxies(Usd.PrimIsActive & ~Usd.PrimIsAbstract)

MakeGeometry = Callable[[str, Callable[[str | None], Mesh]], Geometry]


class UseReader:
    """Gives one geometry for a mesh in all its instances."""

    def __init__(self, opened: OpenStage, make: MakeGeometry) -> None:
        self.looks = LookReader(opened)
        self._opened, self._make, self._two_sided = opened, make, functools.cache(_two_sided)
        self._wholes: dict[object, Geometry] = {}
        self._pieces: dict[object, dict[int, Geometry]] = {}

    def shown(self) -> list[Use]:
        """One for each material subset of each visible mesh."""
        uses = []
        for prim, matrices in placed_meshes(self._opened):
            with blaming_prim(prim):
                for geometry, material in self._subsets(prim):
                    self._opened.spend(PART_BYTES * len(matrices), "its instances")
                    path = str(prim.GetPath())
                    uses += [Use(path, geometry, m.copy(), material, path) for m in matrices]
        return uses

    def materials(self) -> set[Material]:
        prims = (p for p in self._opened.stage.Traverse(EDITED) if p.IsA(UsdGeom.Mesh))
        looks = (self.looks.read(owner) for prim in prims for owner in material_owners(prim))
        return {look.material for look in looks if look.material}

    def whole(self, prim: Any) -> Geometry:
        """What holds the tangents of a mesh. Its uses are pieces of it."""
        key = shared_path(prim)
        if key not in self._wholes:
            self._wholes[key] = self._make(str(prim.GetPath()), functools.partial(self._mesh, prim))
        return self._wholes[key]

    def tangent_look(self, prim: Any) -> Look:
        """The first that has a normal texture."""
        looks = [self.looks.read(owner) for owner in material_owners(prim)]
        return next((look for look in looks if look.is_normal_mapped), looks[0])

    def _mesh(self, prim: Any, _uv_set: str | None) -> Mesh:
        with blaming_prim(prim):
            found = _read(self._opened, prim, *_primvars(prim, self.tangent_look(prim)))
        return found.mesh if found else Mesh(np.empty((0, 3)))

    def _subsets(self, prim: Any) -> Iterator[tuple[Geometry, Material | None]]:
        for number, owner in enumerate(material_owners(prim)):
            look = self.looks.read(owner)
            primvars = _primvars(prim, look)
            sources = (*primvars, find_normals(prim))  # an instance may inherit its own
            key = shared_path(prim), *(_identity(source) for source in sources)
            if key not in self._pieces:
                self._pieces[key] = self._cut(prim, *primvars)
            if geometry := self._pieces[key].get(number):
                material = look.material
                if material and UsdGeom.Mesh(prim).GetDoubleSidedAttr().Get():
                    material = self._two_sided(material)
                yield geometry, material

    def _cut(self, prim: Any, *primvars: Any) -> dict[int, Geometry]:
        """The faces of each of `material_owners` that has some."""
        if (found := _read(self._opened, prim, *primvars)) is None:
            return {}
        used, owners = np.unique(_face_owners(prim, found), return_inverse=True)
        whole, own = self.whole(prim), Geometry.of(found.mesh)
        if len(used) == 1:
            return {int(used[0]): Geometry(whole.name, own.read, whole)}
        return {
            number: Geometry(whole.name, own.piece("", faces).read, whole, faces)
            for number, faces in zip(used.tolist(), members_of(owners), strict=True)
        }


def material_owners(prim: Any) -> list[Any]:
    """The mesh, which stands for the faces in no subset, and then its material subsets."""
    subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
    return [prim, *(s.GetPrim() for s in subsets if s.GetElementTypeAttr().Get() == "face")]


def mapping_primvar(prim: Any, look: Look) -> Any:
    """The UVs that a look uses. Only a normal texture insists on its own."""
    return find_uvs(prim, look.uvs) or (None if look.is_normal_mapped else find_uvs(prim, None))


def _primvars(prim: Any, look: Look) -> tuple[Any, Any, Any]:
    binormals = find_primvar(prim, look.binormals) or find_primvar(prim, "bitangents")
    return mapping_primvar(prim, look), find_primvar(prim, look.tangents), binormals


def _identity(source: Any) -> object:
    if source is None:
        return None
    attribute = source.GetAttr() if isinstance(source, UsdGeom.Primvar) else source
    return shared_path(attribute.GetPrim()), attribute.GetName()


def _read(opened: OpenStage, prim: Any, uvs: Any, tangents: Any, binormals: Any) -> PrimMesh | None:
    if (found := read_geometry(prim, uvs, opened)) is None:
        return None
    stored = stored_tangents(found, tangents, binormals)
    return found._replace(mesh=dataclasses.replace(found.mesh, tangents=stored))


def _face_owners(prim: Any, geometry: PrimMesh) -> Any:
    """For each face its place in `material_owners`, or -1 for a hole."""
    owners = np.zeros(geometry.counts["uniform"], np.intp)
    lists = [UsdGeom.Subset(subset).GetIndicesAttr() for subset in material_owners(prim)[1:]]
    for number, attribute in [*enumerate(lists, 1), (-1, UsdGeom.Mesh(prim).GetHoleIndicesAttr())]:
        faces = numbers(attribute, START, np.intp).reshape(-1)
        require_below(str(attribute.GetPath()), faces, len(owners), "faces")
        owners[faces] = number
    return owners[geometry.faces]


def _two_sided(material: Material) -> Material:
    return dataclasses.replace(material, double_sided=True)
