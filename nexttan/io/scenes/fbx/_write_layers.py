"""New tangents, binormals and normals, as layer elements of a mesh."""

import numpy as np

from nexttan._base._checks import Floats
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan.io.scenes._scene_file import WrittenTangents
from nexttan.io.scenes.fbx._geometry import BINORMAL, NORMAL, TANGENT, UV, StoredMesh
from nexttan.io.scenes.fbx._records import Record, record

_MATERIAL = b"LayerElementMaterial"


def write_tangents(
    stored: StoredMesh, uv_set: str, geometry: Geometry, rule: TangentRule
) -> WrittenTangents:
    """They go into the layer of their UV set. The sign is in the binormal."""
    mesh, own = geometry.with_tangents(rule).mesh, stored.uv_sets[uv_set]
    assert mesh.tangents is not None
    tangents, signs = mesh.tangents[:, :3], mesh.tangents[:, 3:]
    binormals = np.cross(with_unit_normals(mesh).per_corner("normals"), tangents) * signs + 0
    written = WrittenTangents(stored.has_tangents(uv_set), corners_repaired=geometry.repairs(rule))
    layer, name = own.layer or _new_layer(stored.record, own.uvs), own.uvs.text(b"Name")
    for kind, old, array, rows in (
        (BINORMAL, own.binormals, b"Binormals", stored.polygons.stored(binormals, (0, 1, 0))),
        (TANGENT, own.tangents, b"Tangents", stored.polygons.stored(tangents, (1, 0, 0))),
    ):
        _put(stored.record, layer, kind, old, _per_corner(name, array, rows))
    return written


def write_normals(stored: StoredMesh, normals: Floats) -> None:
    mesh, old = stored.record, stored.record.find(NORMAL)
    rows = stored.polygons.stored(normals, (0, 0, 1))
    contents = _per_corner(old.text(b"Name") if old else b"", b"Normals", rows)
    _put(mesh, mesh.find(b"Layer") or _new_layer(mesh), NORMAL, old, contents)


def require_material_layer(mesh: Record) -> None:
    """Without one, Autodesk's importers give the faces no material."""
    if mesh.find(_MATERIAL) is None:
        numbers = record(b"Materials", np.zeros(1, np.int32))
        contents = [*_heading(b"", b"AllSame", b"IndexToDirect"), numbers]
        _put(mesh, mesh.find(b"Layer") or _new_layer(mesh), _MATERIAL, None, contents)


def _per_corner(name: bytes, array: bytes, rows: Floats) -> list[Record]:
    return [*_heading(name, b"ByPolygonVertex", b"Direct"), record(array, rows)]


def _heading(name: bytes, mapping: bytes, reference: bytes) -> list[Record]:
    """Version 101 is the one without a fourth number, such as TangentsW."""
    return [
        record(b"Version", 101),
        record(b"Name", name),
        record(b"MappingInformationType", mapping),
        record(b"ReferenceInformationType", reference),
    ]


def _put(
    mesh: Record, layer: Record, kind: bytes, old: Record | None, contents: list[Record]
) -> None:
    """In place of `old`, or else before the layers, which name their elements by number."""
    if old is not None:
        old.become([old.value(0, int, 0)], contents)
        return
    number = _free_number(mesh, kind)
    place = next(k for k, child in enumerate(mesh.children) if child.name == b"Layer")
    after = (k + 1 for k, child in enumerate(mesh.children) if child.name == kind)
    mesh.children.insert(max([place, *after]), record(kind, number, *contents))
    entry = _entry(kind, number)
    if stale := next((each for each in layer.children if each.text(b"Type") == kind), None):
        stale.become([], entry.children)
    else:
        layer.children.append(entry)


def _new_layer(mesh: Record, uvs: Record | None = None) -> Record:
    entries = [_entry(UV, uvs.value(0, int, 0))] if uvs else []
    mesh.children.append(
        record(b"Layer", _free_number(mesh, b"Layer"), record(b"Version", 100), *entries)
    )
    return mesh.children[-1]


def _entry(kind: bytes, number: int) -> Record:
    return record(b"LayerElement", record(b"Type", kind), record(b"TypedIndex", number))


def _free_number(mesh: Record, kind: bytes) -> int:
    taken = {each.value(0, int, 0) for each in mesh.all(kind)}
    return next(number for number in range(len(taken) + 1) if number not in taken)
