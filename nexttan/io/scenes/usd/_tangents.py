"""Adding tangents to a USD file as primvars, each variant its own, and changing nothing else."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, UsdGeom

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan.io._scene import turned_name
from nexttan.io.scenes._scene_file import Edits, TangentHolder, TangentNames, WrittenTangents
from nexttan.io.scenes.usd._authoring import Samples, remove_primvar, write_primvar
from nexttan.io.scenes.usd._geometry import (
    PrimMesh,
    attributes_of,
    find_normals,
    find_primvar,
    numbers,
    read_geometry,
    sample_times,
    shape_attributes,
    stored_tangents,
)
from nexttan.io.scenes.usd._materials import Look, needs_tangents, shared_path
from nexttan.io.scenes.usd._sites import (
    Choice,
    Origin,
    PrimAddress,
    Site,
    choices_behind,
    find_site,
    origin_of,
)
from nexttan.io.scenes.usd._stage import START, OpenStage, blaming_prim
from nexttan.io.scenes.usd._uses import UseReader, mapping_primvar, material_owners


class _Sighting(NamedTuple):
    """A mesh in one instance and one combination of variants, as the file has it."""

    address: PrimAddress
    look: Look
    shape: tuple[Origin | None, ...]
    old: list[Origin]
    """Of the primvars that new ones would replace."""


class _PrimvarEdit(NamedTuple):
    site: Site
    name: str
    samples: Samples
    was_indexed: bool

    @property
    def path(self) -> Any:
        return self.site.path.AppendProperty(f"primvars:{self.name}")


class TangentWriter:
    """All meshes are read before any is edited, since an edit composes the stages again."""

    def __init__(self, opened: OpenStage, reader: UseReader, names: TangentNames) -> None:
        self._opened, self._reader, self._names = opened, reader, names
        self._sightings: dict[Geometry, list[_Sighting]] = defaultdict(list)
        # The variant sets that decide the data of the mesh at each path, in any combination.
        self._choices: dict[Any, list[Choice]] = defaultdict(list)
        for prims in reader.meshes.values():
            for prim in self._unlike(prims):
                with blaming_prim(prim):
                    self._sight(prim)
        self._edits: dict[Geometry, list[_PrimvarEdit]] = {}
        self._claims: dict[Any, tuple[str, object]] = {}
        self._notes: list[Note] = []

    def holders(self) -> list[TangentHolder]:
        return list(map(self._holder, self._sightings))

    def prims(self, geometry: Geometry) -> list[Any]:
        """Those that stand for it, in all instances and variants."""
        return [sighting.address.prim for sighting in self._sightings[geometry]]

    def why_skipped(self, geometry: Geometry) -> str:
        """As far as can be told before it is tried."""
        sites = map(self._site, self._sightings[geometry])
        return next((site for site in sites if isinstance(site, str)), "")

    def write(
        self, edits: Edits, progress: Progress | None
    ) -> tuple[list[Note], dict[Geometry, WrittenTangents]]:
        """Progress is in meshes."""
        written, rules, normals = {}, edits.tangents, edits.normals
        # Where two share their data, the one with a normal map has the say.
        for geometry in sorted(rules, key=lambda each: not self._is_mapped(each)):
            with blaming_prim(self._sightings[geometry][0].address.prim):
                written[geometry] = self._plan(geometry, rules[geometry], normals.get(geometry))
            if progress is not None:
                progress(len(written), len(rules))
        while obstacles := self._author():
            for geometry, reason in obstacles.items():
                written[geometry] = WrittenTangents(obstacle=reason)
                del self._edits[geometry]
            self._opened.stage.GetRootLayer().Reload(force=True)
        return list(dict.fromkeys(self._notes)), written

    def _unlike(self, prims: list[Any]) -> list[Any]:
        """One stands for the instances of a mesh that have the same data and materials."""
        firsts: dict[object, Any] = {}
        for prim in dict.fromkeys(map(self._reader.stand_ins.of, prims)):
            with blaming_prim(prim):
                looks = map(self._reader.looks.read, material_owners(prim))
                firsts.setdefault((shared_path(prim), self._reader.whole(prim), *looks), prim)
        return list(firsts.values())

    def _sight(self, prim: Any) -> None:
        look, path, shape = self._look(prim), prim.GetPath(), shape_attributes(prim)
        old = list(filter(None, (origin_of(each.GetAttr()) for each in _old_primvars(prim, look))))
        address = PrimAddress(prim.GetStage(), path)
        sighting = _Sighting(address, look, tuple(map(origin_of, shape)), old)
        self._sightings[self._reader.whole(prim)].append(sighting)
        found = choices_behind(prim, _bearing_attributes(prim, look))
        self._choices[path] += [choice for choice in found if choice not in self._choices[path]]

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

    def _holder(self, geometry: Geometry) -> TangentHolder:
        address, look, *_ = self._sightings[geometry][0]
        with blaming_prim(prim := address.prim):
            uvs, sizes = mapping_primvar(prim, look), UsdGeom.Mesh(prim).GetFaceVertexCountsAttr()
            triangles = int(np.maximum(numbers(sizes, START, np.intp) - 2, 0).sum())
            reasons = _obstacle(look, uvs), _occupant(prim, look), turned_name(look.material)
            return TangentHolder(geometry, triangles, self._is_mapped(geometry), *reasons)

    def _is_mapped(self, geometry: Geometry) -> bool:
        owners = (owner for prim in self.prims(geometry) for owner in material_owners(prim))
        return any(needs_tangents(self._reader.looks.read(owner).material) for owner in owners)

    def _site(self, sighting: _Sighting) -> Site | str:
        prim, choices = sighting.address.prim, self._choices[sighting.address.path]
        site = find_site(prim, _bearing_attributes(prim, sighting.look), choices)
        return f"{site}; add tangents to that file" if isinstance(site, str) else site

    def _plan(
        self, geometry: Geometry, rule: TangentRule, normals: Floats | None
    ) -> WrittenTangents:
        first = self._sightings[geometry][0]
        prim, uvs = first.address.prim, mapping_primvar(first.address.prim, first.look)
        data = first.shape, origin_of(uvs and uvs.GetAttr())
        places = {}
        for sighting in self._sightings[geometry]:
            address, look, *_ = sighting
            if isinstance(site := self._site(sighting), str):
                return WrittenTangents(obstacle=site)
            key = site.path, look.tangents
            owner, owned = self._claims.setdefault(key, (geometry.name, data))
            if owned != data:
                return WrittenTangents(obstacle=f"it shares its data with {owner}, on other UVs")
            places[key] = site, look, address.prim
        tangents, binormals, repaired = self._compute(prim, first.look, uvs, rule, normals)
        if not tangents:
            return WrittenTangents(obstacle="no faces with UVs")
        narrow = {time: values[:, :3] for time, values in tangents.items()}
        self._edits[geometry] = [
            _PrimvarEdit(site, name, samples, owner.HasAttribute(f"primvars:{name}:indices"))
            for site, look, owner in places.values()
            for name, samples in (
                (look.tangents, narrow if look.binormals else tangents),
                (look.binormals, binormals),
            )
            if name
        ]
        self._notes += self._remarks(prim, first.look)
        replaced = bool(find_primvar(prim, first.look.tangents))
        return WrittenTangents(replaced, corners_repaired=repaired)

    def _compute(
        self, prim: Any, look: Look, uvs: Any, rule: TangentRule, normals: Floats | None
    ) -> tuple[Samples, Samples, int]:
        tangents, binormals, repaired = {}, {}, 0
        for time in sample_times(prim, uvs):
            when = START if time is None else time
            geometry = read_geometry(prim, uvs, self._opened, when)
            if geometry is None or (mesh := geometry.mesh).uvs is None:
                continue
            if rule.signs:
                along = find_primvar(prim, look.tangents)
                across = find_primvar(prim, look.binormals) if look.binormals else None
                mesh = replace(mesh, tangents=stored_tangents(geometry, along, across, when))
            if normals is not None:
                each = np.arange(len(normals), dtype=np.uint32)
                mesh = replace(mesh, normals=normals, normal_indices=each)
            tangents[time], binormals[time], repairs = _frames(geometry._replace(mesh=mesh), rule)
            repaired = max(repaired, repairs)
        return tangents, binormals, repaired

    def _remarks(self, prim: Any, look: Look) -> list[Note]:
        notes, looks = [], map(self._reader.looks.read, material_owners(prim))
        if len({other.uvs for other in looks if other.is_normal_mapped}) > 1:
            text = f"the normal textures of {prim.GetPath()} differ in UVs"
            notes.append(Note("several-uv-sets", f"{text}; tangents follow {look.uvs}"))
        if look.is_preview and look.is_normal_mapped:
            text = (
                "UsdPreviewSurface, as Storm and usdview draw it, ignores tangent primvars and "
                "builds its frame from derivatives; the target `usd` is that frame"
            )
            notes.append(Note("tangents-ignored", text))
        if find_normals(prim) is None:
            text = "where a mesh has no normals, tangents suit those that USD implies"
            notes.append(Note("implied-normals", text))
        return notes

    def _author(self) -> dict[Geometry, str]:
        """Make the edits, and give those that USD then composes wrongly, with the reason."""
        root = self._opened.stage.GetRootLayer()
        replaced, kept = set[Origin](), set[Origin]()
        for geometry, sightings in self._sightings.items():
            for sighting in sightings:
                (replaced if geometry in self._edits else kept).update(sighting.old)
        with Sdf.ChangeBlock():
            for layer, path in replaced - kept:  # outside a variant, they would beat those inside
                if layer == root.identifier:
                    remove_primvar(root, path)
            for edits in self._edits.values():
                for edit in edits:
                    write_primvar(root, *edit)
        return self._misplaced(root.identifier) if self._edits else {}

    def _misplaced(self, layer: str) -> dict[Geometry, str]:
        authors = {(layer, e.path): each for each, edits in self._edits.items() for e in edits}
        leaking, beaten = {}, {}
        for geometry, sightings in self._sightings.items():
            for address, look, shape, _ in sightings:
                primvar = find_primvar(address.prim, look.tangents)
                origin = origin_of(primvar and primvar.GetAttr())
                author = authors.get(origin) if origin else None
                if author is None and geometry in self._edits:
                    beaten[geometry] = "tangents that also serve other variants would override them"
                elif author and self._sightings[author][0].shape != shape:
                    leaking[author] = f"its tangents would also land on {geometry.name}"
        return leaking or beaten


def _old_primvars(prim: Any, look: Look) -> list[Any]:
    found = (find_primvar(prim, name) for name in (look.tangents, look.binormals) if name)
    return [primvar for primvar in found if primvar and primvar.GetAttr().GetPrim() == prim]


def _bearing_attributes(prim: Any, look: Look) -> list[Any]:
    """What new tangents are made from, and what they must override."""
    primvars = mapping_primvar(prim, look), *_old_primvars(prim, look)
    return shape_attributes(prim) + attributes_of(*primvars)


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
    computed, repaired = rule.tangents(geometry.mesh)
    normals = with_unit_normals(geometry.mesh).per_corner("normals")
    count = geometry.counts["faceVarying"]  # a face of under three corners keeps these values
    tangents = np.tile(np.array([1, 0, 0, 1], np.float32), (count, 1))
    binormals = np.tile(np.array([0, 1, 0], np.float32), (count, 1))
    tangents[geometry.corners] = computed
    binormals[geometry.corners] = np.cross(normals, computed[:, :3]) * computed[:, 3:] + 0
    return tangents, binormals, int(np.count_nonzero(repaired))
