"""What an OBJ file states, as one mesh and as parts by object, group and material."""

import dataclasses
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats, Indices, Mask
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import normals as compute_normals
from nexttan.io.scenes.obj._text import ABSENT, Label, ObjText, error_at, name_text


class PartKey(NamedTuple):
    """What the faces of one part have in common."""

    object: bytes
    group: bytes
    material: bytes
    has_uvs: bool


def file_mesh(obj: ObjText) -> Mesh:
    """One mesh, with the file's own numbering of vertices and faces."""
    uvs, uv_indices = _uvs(obj)
    shape = Mesh(
        obj.positions,
        obj.indices,
        face_sizes=obj.face_sizes,
        uvs=uvs,
        uv_indices=uv_indices,
        colors=obj.colors,
    )
    normals, normal_indices = _normals(obj, shape)
    return dataclasses.replace(shape, normals=normals, normal_indices=normal_indices)


def _uvs(obj: ObjText) -> tuple[Floats | None, Indices | None]:
    """Beside faces that have UVs, those that have none get (0, 0)."""
    if obj.uv_indices is None or obj.uv_indices.min() == ABSENT:
        return None, None
    if obj.uv_indices.max() != ABSENT:
        return obj.uvs, obj.uv_indices
    uvs = np.concatenate([obj.uvs, np.zeros((1, 2), np.float32)])
    return uvs, np.minimum(obj.uv_indices, np.uint32(len(obj.uvs)))


def _normals(obj: ObjText, shape: Mesh) -> tuple[Floats | None, Indices | None]:
    """The file's normals, and computed ones for the corners that lack them."""
    missing = _missing_normals(obj)
    if not missing.any():
        return obj.normals, obj.normal_indices
    groups = _smoothing_groups(obj)
    if groups is None and missing.all():
        return None, None

    computed = compute_normals(shape, per="corner", smoothing_groups=groups)
    if obj.normal_indices is None:
        return computed, np.arange(len(computed), dtype=np.uint32)
    indices = obj.normal_indices.copy()
    indices[missing] = len(obj.normals) + np.arange(np.count_nonzero(missing))
    return np.concatenate([obj.normals, computed[missing]]), indices


def _missing_normals(obj: ObjText) -> Mask:
    """The corners that name no normal, or ``vn 0 0 0``, which exporters write for the same."""
    if obj.normal_indices is None:
        return np.ones(len(obj.indices), bool)
    missing: Mask = obj.normal_indices == ABSENT
    x, y, z = obj.normals.T
    if (zero := (x == 0) & (y == 0) & (z == 0)).any():
        missing |= zero.take(obj.normal_indices.astype(np.int64), mode="clip")
    return missing


def _smoothing_groups(obj: ObjText) -> Indices | None:
    """A group for each face, 0 for flat; None if the file never speaks of smoothing."""
    labels = [label for label in obj.labels if label.keyword == b"s"]
    if not labels:
        return None
    ids = {b"": 0}
    groups = [ids.setdefault(_smoothing_group(obj, label), len(ids)) for label in labels]
    return _per_face([0, *groups], labels, len(obj.face_sizes))


def _smoothing_group(obj: ObjText, label: Label) -> bytes:
    """The group's digits without leading zeros, so none for flat."""
    word = label.value.partition(b"#")[0].strip().lower()
    word = {b"": b"0", b"off": b"0", b"on": b"1"}.get(word, word)
    if not word.isdigit():
        message = f"the smoothing group {name_text(word[:40])!r} is not a whole number or 'off'"
        raise error_at(obj.text, label.offset, message)
    return word.lstrip(b"0")


def file_parts(obj: ObjText) -> tuple[Indices, list[PartKey]]:
    """Each face's part, and the parts in the order that their names first appear."""
    labels = [label for label in obj.labels if label.keyword in (b"o", b"g", b"usemtl")]
    owner = group = material = b""
    ids = {(owner, group, material): 0}
    runs = [0]
    for keyword, value, _, _ in labels:
        if keyword == b"o":
            owner, group = value, b""
        elif keyword == b"g":
            group = value
        else:
            material = value
        runs.append(ids.setdefault((owner, group, material), len(ids)))

    codes = 2 * _per_face(runs, labels, len(obj.face_sizes)) + ~_faces_with_uvs(obj)
    used = np.flatnonzero(np.bincount(codes))
    places = np.zeros(2 * len(ids), np.uint32)
    places[used] = np.arange(len(used))
    names = list(ids)
    return places[codes], [PartKey(*names[code // 2], code % 2 == 0) for code in used.tolist()]


def _faces_with_uvs(obj: ObjText) -> Mask:
    if obj.uv_indices is None:
        return np.zeros(len(obj.face_sizes), bool)
    last_corners = np.cumsum(obj.face_sizes, dtype=np.intp) - 1
    found: Mask = obj.uv_indices[last_corners] != ABSENT
    return found


def _per_face(values: list[int], labels: list[Label], face_count: int) -> Indices:
    """The first value up to the first label, and each later one from its label on."""
    lengths = np.diff([0, *(label.face for label in labels), face_count])
    return np.repeat(np.array(values, np.uint32), lengths)
