"""Adding tangents to a USD file as primvars, and changing nothing else."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan.assets._tangents._report import PrimitiveReport, TangentReport
from nexttan.io._budget import PART_BYTES
from nexttan.io._files import PathLike
from nexttan.io.scenes.usd._authoring import Site, find_site, sample_times, write_primvar
from nexttan.io.scenes.usd._geometry import (
    Geometry,
    find_normals,
    find_primvar,
    numbers,
    read_geometry,
)
from nexttan.io.scenes.usd._materials import Look, LookReader, shared_path
from nexttan.io.scenes.usd._read_scene import mapping_primvar, material_owners
from nexttan.io.scenes.usd._save import save
from nexttan.io.scenes.usd._stage import START, Asset, blaming_prim, opened

# Undefined prims count, since the prototypes of a point instancer may lie under an `over`.
_EDITED = Usd.TraverseInstanceProxies(Usd.PrimIsActive & ~Usd.PrimIsAbstract)


class _Options(NamedTuple):
    overwrite: bool
    normal_mapped_only: bool
    tangents: str | None
    binormals: str | None


class _Edit(NamedTuple):
    """One primvar's values at each time, or for all times under None."""

    site: Site
    name: str
    samples: dict[float | None, Floats]


def add_usd_tangents(
    source: PathLike,
    destination: PathLike,
    *,
    overwrite: bool,
    normal_mapped_only: bool,
    allow_outside: bool,
    max_bytes: int,
    progress: Progress | None,
    tangent_primvar: str | None,
    binormal_primvar: str | None,
) -> TangentReport:
    """Progress is in meshes. All are read before any is edited, as an edit recomposes the stage."""
    options = _Options(overwrite, normal_mapped_only, tangent_primvar, binormal_primvar)
    with opened(source, max_bytes, allow_outside) as asset:
        job, prims = _Job(asset, options), _mesh_prims(asset)
        reports = []
        for done, prim in enumerate(prims, 1):
            with blaming_prim(prim):
                reports.append(job.add(prim))
            if progress is not None:
                progress(done, len(prims))
        with Sdf.ChangeBlock():
            for edit in job.edits:
                write_primvar(asset.stage.GetRootLayer(), *edit)
        notes = [*dict.fromkeys(job.notes), *save(asset, destination)]
    return TangentReport(tuple(reports), tuple(notes))


def _mesh_prims(asset: Asset) -> list[Any]:
    """Every mesh, and for a mesh in instances the first."""
    meshes: dict[object, Any] = {}
    for prim in asset.stage.Traverse(_EDITED):
        asset.spend(PART_BYTES, str(prim.GetPath()))
        if prim.IsA(UsdGeom.Mesh):
            meshes.setdefault(shared_path(prim), prim)
    return list(meshes.values())


class _Job:
    """Collects the edits for one mesh after another."""

    def __init__(self, asset: Asset, options: _Options) -> None:
        self.edits: list[_Edit] = []
        self.notes: list[str] = []
        self._asset, self._options, self._looks = asset, options, LookReader(asset)
        self._done: dict[object, tuple[str, PrimitiveReport]] = {}

    def add(self, prim: Any) -> PrimitiveReport:
        look = self._look(prim)
        uvs, sizes = mapping_primvar(prim, look), UsdGeom.Mesh(prim).GetFaceVertexCountsAttr()
        triangles = int(np.maximum(numbers(sizes, START, np.intp) - 2, 0).sum())
        report = PrimitiveReport(str(prim.GetPath()), "skipped", triangles=triangles)
        if reason := self._why_not(prim, look, uvs):
            return dataclasses.replace(report, reason=reason)
        site = find_site(prim, [uvs.GetPrimvarName(), look.tangents, look.binormals])
        if isinstance(site, str):
            return dataclasses.replace(report, reason=site)

        key = site.path, look.tangents
        if key not in self._done:
            self._done[key] = uvs.GetName(), self._compute(prim, look, uvs, site, report)
        first_uvs, first = self._done[key]
        if first_uvs != uvs.GetName():
            reason = f"it shares its data with {first.name}, whose tangents follow {first_uvs}"
            return dataclasses.replace(report, reason=reason)
        return dataclasses.replace(first, name=report.name)

    def _look(self, prim: Any) -> Look:
        """The first that has a normal texture, with the names that the caller chose."""
        looks = [self._looks.read(owner) for owner in material_owners(prim)]
        mapped = [look for look in looks if look.is_normal_mapped]
        look, options = (mapped or looks)[0], self._options
        if len({other.uvs for other in mapped}) > 1:
            self.notes.append(
                f"the normal textures of {prim.GetPath()} differ in UVs; tangents follow {look.uvs}"
            )
        look = look._replace(
            tangents=look.tangents if options.tangents is None else options.tangents,
            binormals=look.binormals if options.binormals is None else options.binormals,
        )
        for name in look.tangents, look.binormals or "none":
            if not Sdf.Path.IsValidNamespacedIdentifier(name) or name.endswith(":indices"):
                raise InputError(f"{name!r} cannot be the name of a primvar")
        return look

    def _why_not(self, prim: Any, look: Look, uvs: Any) -> str:
        if uvs is None:
            wanted = look.uvs if look.is_normal_mapped else None
            return f"no primvar {wanted!r}, which its material uses" if wanted else "no UVs"
        names = [uvs.GetPrimvarName(), "normals", look.tangents, look.binormals]
        if len(set(names)) < len(names):
            raise InputError(f"UVs, normals, tangents and binormals need four names, not {names}")
        if not self._options.overwrite:
            if find_primvar(prim, look.tangents):
                return "already has tangents"
            if look.binormals and find_primvar(prim, look.binormals):
                return f"already has a primvar {look.binormals!r}"
        return (
            "no normal map"
            if self._options.normal_mapped_only and not look.is_normal_mapped
            else ""
        )

    def _compute(
        self, prim: Any, look: Look, uvs: Any, site: Site, report: PrimitiveReport
    ) -> PrimitiveReport:
        tangents, binormals, repaired = {}, {}, 0
        for time in sample_times(prim, uvs):
            geometry = read_geometry(prim, uvs, self._asset, START if time is None else time)
            if geometry is not None and geometry.mesh.uvs is not None:
                frames, binormals[time], repairs = _frames(geometry)
                tangents[time] = frames[:, :3] if look.binormals else frames
                repaired = max(repaired, repairs)
        if not tangents:
            return dataclasses.replace(report, reason="no faces with UVs")

        self.edits.append(_Edit(site, look.tangents, tangents))
        if look.binormals:
            self.edits.append(_Edit(site, look.binormals, binormals))
        if find_normals(prim) is None:
            self.notes.append("where a mesh has no normals, tangents suit those that USD implies")
        if site.varies:
            self.notes.append("tangents are made for the selected variants only")
        action: Any = "replaced" if find_primvar(prim, look.tangents) else "added"
        return dataclasses.replace(report, action=action, corners_repaired=repaired)


def _frames(geometry: Geometry) -> tuple[Floats, Floats, int]:
    """Tangents and binormals in the prim's own order of corners, and how many were repaired."""
    computed, repaired = tangents_and_repairs(geometry.mesh)
    normals = with_unit_normals(geometry.mesh).per_corner("normals")
    count = geometry.counts["faceVarying"]  # a face of under three corners keeps these values
    tangents = np.tile(np.array([1, 0, 0, 1], np.float32), (count, 1))
    binormals = np.tile(np.array([0, 1, 0], np.float32), (count, 1))
    tangents[geometry.corners] = computed
    binormals[geometry.corners] = np.cross(normals, computed[:, :3]) * computed[:, 3:] + 0
    return tangents, binormals, int(np.count_nonzero(repaired))
