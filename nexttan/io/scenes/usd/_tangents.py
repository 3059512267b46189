"""Adding tangents to a USD file as primvars, and changing nothing else."""

from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, UsdGeom

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan.io._limits import PART_BYTES
from nexttan.io.scenes._scene_file import TangentHolder, TangentNames, WrittenTangents
from nexttan.io.scenes.usd._authoring import Site, find_site, sample_times, write_primvar
from nexttan.io.scenes.usd._geometry import (
    PrimMesh,
    find_normals,
    find_primvar,
    numbers,
    read_geometry,
)
from nexttan.io.scenes.usd._materials import Look
from nexttan.io.scenes.usd._stage import START, OpenStage, blaming_prim
from nexttan.io.scenes.usd._uses import EDITED, UseReader, mapping_primvar, material_owners


class _Edit(NamedTuple):
    """One primvar's values at each time, or for all times under None."""

    site: Site
    name: str
    samples: dict[float | None, Floats]


class TangentWriter:
    """All meshes are read before any is edited, since an edit composes the stage again."""

    def __init__(self, opened: OpenStage, reader: UseReader, names: TangentNames) -> None:
        self._opened, self._reader, self._names = opened, reader, names
        self._prims: dict[Geometry, Any] = {}
        for prim in opened.stage.Traverse(EDITED):
            opened.spend(PART_BYTES, str(prim.GetPath()))
            if prim.IsA(UsdGeom.Mesh):
                self._prims.setdefault(reader.whole(prim), prim)
        self._edits: list[_Edit] = []
        self._notes: list[Note] = []
        self._done: dict[object, tuple[str, str, WrittenTangents]] = {}

    def holders(self) -> list[TangentHolder]:
        return [self._holder(geometry, prim) for geometry, prim in self._prims.items()]

    def write(
        self, rules: dict[Geometry, TangentRule], progress: Progress | None
    ) -> tuple[list[Note], dict[Geometry, WrittenTangents]]:
        """Progress is in meshes."""
        written = {}
        for done, (geometry, rule) in enumerate(rules.items(), 1):
            with blaming_prim(self._prims[geometry]):
                written[geometry] = self._add(self._prims[geometry], rule)
            if progress is not None:
                progress(done, len(rules))
        with Sdf.ChangeBlock():
            for edit in self._edits:
                write_primvar(self._opened.stage.GetRootLayer(), *edit)
        return self._notes, written

    def _holder(self, geometry: Geometry, prim: Any) -> TangentHolder:
        with blaming_prim(prim):
            look = self._look(prim)
            uvs, sizes = mapping_primvar(prim, look), UsdGeom.Mesh(prim).GetFaceVertexCountsAttr()
            triangles = int(np.maximum(numbers(sizes, START, np.intp) - 2, 0).sum())
            reasons = _obstacle(look, uvs), _occupant(prim, look)
            return TangentHolder(geometry, triangles, look.is_normal_mapped, *reasons)

    def _look(self, prim: Any) -> Look:
        """With the names that the caller chose."""
        look, (tangents, binormals) = self._reader.tangent_look(prim), self._names
        look = look._replace(
            tangents=look.tangents if tangents is None else tangents,
            binormals=look.binormals if binormals is None else binormals,
        )
        for name in look.tangents, look.binormals or "none":
            if not Sdf.Path.IsValidNamespacedIdentifier(name) or name.endswith(":indices"):
                raise InputError(f"{name!r} cannot be the name of a primvar")
        return look

    def _add(self, prim: Any, rule: TangentRule) -> WrittenTangents:
        look, path = self._look(prim), str(prim.GetPath())
        looks = map(self._reader.looks.read, material_owners(prim))
        if len({other.uvs for other in looks if other.is_normal_mapped}) > 1:
            text = f"the normal textures of {path} differ in UVs; tangents follow {look.uvs}"
            self._notes.append(Note("several-uv-sets", text))
        uvs = mapping_primvar(prim, look)
        site = find_site(prim, [uvs.GetPrimvarName(), look.tangents, look.binormals])
        if isinstance(site, str):
            return WrittenTangents(obstacle=site)
        key = site.path, look.tangents
        if key not in self._done:
            self._done[key] = path, uvs.GetName(), self._compute(prim, look, uvs, site, rule)
        first, first_uvs, written = self._done[key]
        if first_uvs != uvs.GetName():
            reason = f"it shares its data with {first}, whose tangents follow {first_uvs}"
            return WrittenTangents(obstacle=reason)
        return written

    def _compute(
        self, prim: Any, look: Look, uvs: Any, site: Site, rule: TangentRule
    ) -> WrittenTangents:
        tangents, binormals, repaired = {}, {}, 0
        for time in sample_times(prim, uvs):
            geometry = read_geometry(prim, uvs, self._opened, START if time is None else time)
            if geometry is not None and geometry.mesh.uvs is not None:
                frames, binormals[time], repairs = _frames(geometry, rule)
                tangents[time] = frames[:, :3] if look.binormals else frames
                repaired = max(repaired, repairs)
        if not tangents:
            return WrittenTangents(obstacle="no faces with UVs")
        self._edits.append(_Edit(site, look.tangents, tangents))
        if look.binormals:
            self._edits.append(_Edit(site, look.binormals, binormals))
        if find_normals(prim) is None:
            text = "where a mesh has no normals, tangents suit those that USD implies"
            self._notes.append(Note("implied-normals", text))
        if site.varies:
            self._notes.append(Note("variants", "tangents are made for the selected variants only"))
        return WrittenTangents(bool(find_primvar(prim, look.tangents)), corners_repaired=repaired)


def _obstacle(look: Look, uvs: Any) -> str:
    if uvs is None:
        wanted = look.uvs if look.is_normal_mapped else None
        return f"no primvar {wanted!r}, which its material uses" if wanted else "no UVs"
    names = [uvs.GetPrimvarName(), "normals", look.tangents, look.binormals]
    if len(set(names)) < len(names):
        raise InputError(f"UVs, normals, tangents and binormals need four names, not {names}")
    return ""


def _occupant(prim: Any, look: Look) -> str:
    if find_primvar(prim, look.tangents):
        return "already has tangents"
    is_taken = look.binormals and find_primvar(prim, look.binormals)
    return f"already has a primvar {look.binormals!r}" if is_taken else ""


def _frames(geometry: PrimMesh, rule: TangentRule) -> tuple[Floats, Floats, int]:
    """Tangents and binormals in the prim's own order of corners, and how many were repaired."""
    computed, repaired = tangents_and_repairs(geometry.mesh, rule.method)
    normals = with_unit_normals(geometry.mesh).per_corner("normals")
    count = geometry.counts["faceVarying"]  # a face of under three corners keeps these values
    tangents = np.tile(np.array([1, 0, 0, 1], np.float32), (count, 1))
    binormals = np.tile(np.array([0, 1, 0], np.float32), (count, 1))
    tangents[geometry.corners] = computed
    binormals[geometry.corners] = np.cross(normals, computed[:, :3]) * computed[:, 3:] + 0
    return tangents, binormals, int(np.count_nonzero(repaired))
