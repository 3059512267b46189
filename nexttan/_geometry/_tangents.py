"""Tangent frames for meshes: MikkTSpace, and the classic average."""

import dataclasses
import math
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Mask, choice, number
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._base._rows import output
from nexttan._geometry._mesh_arrays import (
    AnyMesh,
    AttributeIndices,
    MeshArrays,
    TangentMethod,
    UVOrigin,
    as_mesh,
    core_mesh,
)
from nexttan._geometry._normals import with_normals
from nexttan._geometry._split import split_attributes


@top_level
class TangentFrames(NamedTuple):
    """All that MikkTSpace computes, one row a corner."""

    tangents: Floats
    """(corners, 4): the unit tangent and its sign."""
    bitangents: Floats
    """(corners, 3): the unit direction of growing v, which need not be square to the tangent."""
    magnitudes: Floats
    """(corners, 2): how far the surface moves for one unit of u, and of v."""
    repaired: Mask
    """(corners,): whose tangent was unusable and has been replaced."""


def tangents(
    positions: ArrayLike | MeshArrays,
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
) -> Floats:
    """The tangent and its sign at every corner of a mesh.

    Parameters
    ----------
    positions, uvs, indices, normals, face_sizes, uv_indices, normal_indices, uv_origin
        The mesh, as `Mesh` takes it, or a `Mesh` alone. Without normals, smooth ones are computed
        that do not break at UV seams.
    method : {"mikktspace", "average"}
        MikkTSpace to the bit, or the plain mean of the faces' dP/du at each vertex.
    repair : bool
        MikkTSpace can give tangents that are zero, not finite or not perpendicular to the normal.
        True replaces exactly those, and first normalises normals that are over 1% off unit length.
        Averaged tangents are always repaired.
    out : (corners, 4) float32 ndarray, optional

    Returns
    -------
    (corners, 4) float32
        The bitangent is ``sign * cross(normal, tangent)``.

    See Also
    --------
    Mesh.with_tangents : The same, as an indexed mesh for a GPU.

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
    arrays = [value for value in vars(mesh).values() if isinstance(value, np.ndarray)]
    mesh = _complete(mesh)
    with output(out, (mesh.corner_count, 4), np.float32, arrays) as result:
        if method == "average":
            per_vertex = split_attributes(dataclasses.replace(mesh, tangents=None))
            _core.average_tangents(core_mesh(per_vertex), result)
        else:
            _core.mikktspace(core_mesh(mesh), -1.0, repair, result, None, None, None)
    return result if out is None else out


def tangent_frames(
    positions: ArrayLike | MeshArrays,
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
    """MikkTSpace's whole frame at every corner. The other arguments are those of `tangents`.

    Parameters
    ----------
    split_angle : float
        Faces whose tangents or bitangents differ by this many degrees or more are not averaged.
        Bakers and engines use 180.
    repair : bool
        A replaced tangent gets a bitangent to match. A bitangent that is not finite is rebuilt
        in the same way, and such a magnitude becomes 1.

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
    _core.mikktspace(core_mesh(_complete(mesh)), cosine, repair, *frames)
    return frames


def tangents_and_repairs(
    mesh: MeshArrays, method: TangentMethod = "mikktspace"
) -> tuple[Floats, Mask]:
    """`tangents`, and which of MikkTSpace's were repaired, without the cost of whole frames."""
    if method != "mikktspace":
        return tangents(mesh, method=method), np.zeros(mesh.corner_count, bool)
    mesh = _complete(as_mesh(mesh))
    result = np.empty((mesh.corner_count, 4), np.float32)
    repaired = np.zeros(mesh.corner_count, bool)
    _core.mikktspace(core_mesh(mesh), -1.0, True, result, None, None, repaired)
    return result, repaired


def _complete(mesh: AnyMesh) -> AnyMesh:
    if mesh.uvs is None:
        raise InputError("uvs is missing, but tangents follow the texture and so need UVs")
    return with_normals(mesh)
