"""Tangent frames for meshes: MikkTSpace, its variant weighted by area, and the classic average."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Indices, Mask, choice, number
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._base._rows import new_output, output
from nexttan._base._runtime import SharedThreads
from nexttan._geometry._batches import batches, is_mesh_list
from nexttan._geometry._mesh_arrays import (
    AnyMesh,
    AttributeIndices,
    TangentMethod,
    UVOrigin,
    as_mesh,
    core_mesh,
    with_fields,
)
from nexttan._geometry._mesh_arrays import MeshArrays as Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._split import split_attributes


@top_level
class TangentFrames(NamedTuple):
    """All that MikkTSpace computes, one row a corner.

    Attributes
    ----------
    tangents
        (corners, 4): the unit tangent and its sign.
    bitangents
        (corners, 3): the unit direction of growing v, which need not be square to the tangent.
    magnitudes
        (corners, 2): how far the surface moves for one unit of u, and of v.
    repaired
        (corners,): whose tangent was unusable and has been replaced.
    """

    tangents: Floats
    bitangents: Floats
    magnitudes: Floats
    repaired: Mask


@overload
def tangents(
    positions: Sequence[Mesh], *, method: TangentMethod = ..., repair: bool = ...
) -> list[Floats]: ...
@overload
def tangents(
    positions: ArrayLike | Mesh,
    uvs: ArrayLike | None = ...,
    indices: ArrayLike | None = ...,
    *,
    normals: ArrayLike | None = ...,
    face_sizes: ArrayLike | None = ...,
    uv_indices: AttributeIndices = ...,
    normal_indices: AttributeIndices = ...,
    uv_origin: UVOrigin = ...,
    method: TangentMethod = ...,
    repair: bool = ...,
    out: Floats | None = ...,
) -> Floats: ...
def tangents(
    positions: ArrayLike | Mesh | Sequence[Mesh],
    uvs: ArrayLike | None = None,
    indices: ArrayLike | None = None,
    *,
    normals: ArrayLike | None = None,
    face_sizes: ArrayLike | None = None,
    uv_indices: AttributeIndices = None,
    normal_indices: AttributeIndices = None,
    uv_origin: UVOrigin = "bottom-left",
    method: TangentMethod = "mikktspace",
    repair: bool = True,
    out: Floats | None = None,
) -> Floats | list[Floats]:
    """The tangent and its sign at every corner of a mesh.

    Parameters
    ----------
    positions : (vertices, 3) array_like, or Mesh, or list of Mesh
        A `Mesh` stands for all the arrays. A list of them gives a list of results, and is much
        faster than a loop when the meshes are small.
    uvs, normals : (n, 2) and (n, 3) array_like
        One row a vertex, unless `uv_indices` or `normal_indices` says otherwise. Without normals,
        smooth ones are computed that do not break at UV seams.
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    face_sizes : (faces,) array_like of int, optional
        The number of corners in each face, for flat `indices`.
    uv_indices, normal_indices : array_like of int or "corner", optional
        The attribute's own index for each corner, or ``"corner"`` for one row a corner.
    uv_origin : {"bottom-left", "top-left"}
        Where v is 0: at the bottom in OBJ, Blender, Maya and USD, at the top in glTF and Direct3D.
    method : {"mikktspace", "average", "area"}
        MikkTSpace to the bit; the plain mean of the faces' dP/du at each vertex; or MikkTSpace with
        each corner also weighted by its two edges' lengths, so that thin bevels do not bend large
        faces.
    repair : bool
        MikkTSpace can give tangents that are zero, not finite or not perpendicular to the normal.
        True replaces exactly those, and first normalises normals that are over 1% off unit length.
        Averaged tangents are always repaired.
    out : (corners, 4) float32 ndarray, optional
        Where to write the result.

    Returns
    -------
    (corners, 4) float32
        The bitangent is ``sign * cross(normal, tangent)``.

    Raises
    ------
    InputError
        If there are no UVs, an array has the wrong shape, an index is out of range, or a position,
        UV or normal is not finite.

    See Also
    --------
    Mesh.with_tangents : The same, as an indexed mesh for a GPU.
    TangentPlan : The same for a mesh that deforms.

    Examples
    --------
    A triangle facing +Z, with the image upright on it as glTF stores it:

    >>> nt.tangents(
    ...     [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1], [1, 1], [0, 0]], uv_origin="top-left"
    ... )
    array([[1., 0., 0., 1.],
           [1., 0., 0., 1.],
           [1., 0., 0., 1.]], dtype=float32)
    """
    choice("method", method, get_args(TangentMethod))
    loose = {
        "indices": indices,
        "uvs": uvs,
        "normals": normals,
        "face_sizes": face_sizes,
        "uv_indices": uv_indices,
        "normal_indices": normal_indices,
    }
    if is_mesh_list(positions) and (len(positions) or uvs is None):
        stated = {"out": out, "uv_origin": None if uv_origin == "bottom-left" else uv_origin}
        for name, value in (loose | stated).items():
            if value is not None:
                raise InputError(f"{name} cannot be given with a list of meshes")
        return _many_tangents(positions, method, repair)

    with SharedThreads():
        mesh = as_mesh(cast("ArrayLike | Mesh", positions), **loose, uv_origin=uv_origin)
        arrays = [value for value in vars(mesh).values() if isinstance(value, np.ndarray)]
        mesh = complete_mesh(mesh)
        with output(out, (mesh.corner_count, 4), np.float32, arrays) as result:
            mesh_tangents(mesh, method, repair=repair, out=result)
    return result if out is None else out


def tangent_frames(
    positions: ArrayLike | Mesh,
    uvs: ArrayLike | None = None,
    indices: ArrayLike | None = None,
    *,
    normals: ArrayLike | None = None,
    face_sizes: ArrayLike | None = None,
    uv_indices: AttributeIndices = None,
    normal_indices: AttributeIndices = None,
    uv_origin: UVOrigin = "bottom-left",
    split_angle: float = 180,
    repair: bool = True,
) -> TangentFrames:
    """MikkTSpace's whole frame at every corner.

    Parameters
    ----------
    positions : (vertices, 3) array_like, or Mesh
        A `Mesh` stands for all the arrays.
    uvs, normals : (n, 2) and (n, 3) array_like
        One row a vertex, unless `uv_indices` or `normal_indices` says otherwise. Without normals,
        smooth ones are computed that do not break at UV seams.
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    face_sizes : (faces,) array_like of int, optional
        The number of corners in each face, for flat `indices`.
    uv_indices, normal_indices : array_like of int or "corner", optional
        The attribute's own index for each corner, or ``"corner"`` for one row a corner.
    uv_origin : {"bottom-left", "top-left"}
        Where v is 0: at the bottom in OBJ, Blender, Maya and USD, at the top in glTF and Direct3D.
    split_angle : float
        Faces whose tangents or bitangents differ by this many degrees or more are not averaged.
        Bakers and engines use 180.
    repair : bool
        A replaced tangent gets a bitangent to match. A bitangent that is not finite is rebuilt
        in the same way, and such a magnitude becomes 1.

    Raises
    ------
    InputError
        If there are no UVs, an array has the wrong shape, an index is out of range, or a position,
        UV or normal is not finite.

    Examples
    --------
    >>> frames = nt.tangent_frames([[0, 0, 0], [2, 0, 0], [0, 4, 0]], [[0, 0], [1, 0], [0, 1]])
    >>> frames.bitangents[0].tolist(), frames.magnitudes[0].tolist()
    ([0.0, 1.0, 0.0], [2.0, 4.0])
    """
    degrees = np.float32(number("split_angle", split_angle, minimum=0, maximum=180))
    cosine = math.cos(degrees * np.float32(math.pi) / np.float32(180))  # rounded as MikkTSpace does
    mesh = as_mesh(
        positions,
        indices=indices,
        uvs=uvs,
        normals=normals,
        face_sizes=face_sizes,
        uv_indices=uv_indices,
        normal_indices=normal_indices,
        uv_origin=uv_origin,
    )
    count = mesh.corner_count
    frames = TangentFrames(
        np.empty((count, 4), np.float32),
        np.empty((count, 3), np.float32),
        np.empty((count, 2), np.float32),
        np.zeros(count, bool),
    )
    _core.mikktspace(core_mesh(complete_mesh(mesh)), None, cosine, repair, False, *frames)
    return frames


def tangents_and_repairs(mesh: Mesh, method: TangentMethod = "mikktspace") -> tuple[Floats, Mask]:
    """`tangents`, and which of MikkTSpace's were repaired, without the cost of whole frames."""
    choice("method", method, get_args(TangentMethod))
    mesh = complete_mesh(as_mesh(mesh))
    repaired = np.zeros(mesh.corner_count, bool)
    return mesh_tangents(mesh, method, repaired=repaired), repaired


def mesh_tangents(
    mesh: Mesh,
    method: TangentMethod,
    *,
    repair: bool = True,
    parts: Indices | None = None,
    out: Floats | None = None,
    repaired: Mask | None = None,
) -> Floats:
    """`tangents` of a mesh that is freshly checked and complete. `Batch` explains `parts`."""
    out = new_output((mesh.corner_count, 4), np.float32) if out is None else out
    if method == "average":
        bare = with_fields(mesh, tangents=None, colors=None, color_indices=None)
        _core.average_tangents(core_mesh(split_attributes(bare)), out)
    else:
        by_area = method == "area"
        _core.mikktspace(core_mesh(mesh), parts, -1.0, repair, by_area, out, None, None, repaired)
    return out


def _many_tangents(meshes: Sequence[Mesh], method: TangentMethod, repair: bool) -> list[Floats]:
    found: list[Any] = [None] * len(meshes)
    for batch in batches(meshes):
        if batch.mesh.uvs is None:
            raise InputError(f"meshes[{batch.members[0]}] has no UVs, which tangents follow")
        mesh = with_normals(batch.mesh, batch.parts)
        whole = mesh_tangents(mesh, method, repair=repair, parts=batch.parts)
        for member, start, end in zip(batch.members, [0, *batch.ends], batch.ends, strict=False):
            found[member] = whole[start:end]
    return found


def complete_mesh(mesh: AnyMesh) -> AnyMesh:
    """The mesh with all that tangents need."""
    if mesh.uvs is None:
        raise InputError("uvs is missing, but tangents follow the texture and so need UVs")
    return with_normals(mesh)
