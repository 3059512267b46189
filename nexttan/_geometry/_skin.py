"""Linear-blend skinning."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Doubles, Floats, Indices, finite, packed, reals
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._geometry._matrices import Convention, affine_matrices
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import as_mesh
from nexttan._geometry._mesh_checks import attribute_values, indices_into, integers
from nexttan._geometry._transform import Transform
from nexttan._geometry._winding import face_ranges, reverse_faces


@top_level
class Skinned(NamedTuple):
    """Posed vertices. What was not given is None.

    Attributes
    ----------
    positions
        The posed positions.
    normals, tangents
        The posed normals and tangents.
    """

    positions: Floats
    normals: Floats | None
    tangents: Floats | None


if TYPE_CHECKING:
    _SameMesh = TypeVar("_SameMesh", bound=Mesh)

    class _WithNormals(Skinned):
        normals: Floats

    class _WithFrames(_WithNormals):
        tangents: Floats


@overload
def skin(
    positions: _SameMesh,
    joints: ArrayLike,
    weights: ArrayLike,
    matrices: ArrayLike | Transform,
    *,
    convention: Convention = "column",
) -> _SameMesh: ...
@overload
def skin(
    positions: ArrayLike,
    joints: ArrayLike,
    weights: ArrayLike,
    matrices: ArrayLike | Transform,
    *,
    normals: ArrayLike,
    tangents: ArrayLike,
    convention: Convention = "column",
) -> _WithFrames: ...
@overload
def skin(
    positions: ArrayLike,
    joints: ArrayLike,
    weights: ArrayLike,
    matrices: ArrayLike | Transform,
    *,
    normals: ArrayLike,
    tangents: None = None,
    convention: Convention = "column",
) -> _WithNormals: ...
@overload
def skin(
    positions: ArrayLike,
    joints: ArrayLike,
    weights: ArrayLike,
    matrices: ArrayLike | Transform,
    *,
    normals: ArrayLike | None = None,
    tangents: ArrayLike | None = None,
    convention: Convention = "column",
) -> Skinned: ...
def skin(
    positions: ArrayLike | Mesh,
    joints: ArrayLike,
    weights: ArrayLike,
    matrices: ArrayLike | Transform,
    *,
    normals: ArrayLike | None = None,
    tangents: ArrayLike | None = None,
    convention: Convention = "column",
) -> Skinned | Mesh:
    """Pose vertices by the weighted mean of their joints' matrices.

    Normals take the inverse transpose of each vertex's blended matrix. A tangent's sign flips where
    that matrix mirrors.

    Parameters
    ----------
    positions : (vertices, 3) array_like, or Mesh
        A `Mesh` gives a `Mesh`, with a face reversed if all its corners are mirrored.
    joints, weights : (vertices, influences) array_like
        Each vertex's weights are divided by their sum, so they may be quantised integers. A joint
        whose weight is 0 is padding, and may be any whole number.
    matrices : (joints, 4, 4) array_like, or Transform
        From bind pose to posed: each joint's world matrix times its inverse bind matrix.
    normals : (vertices, 3) array_like, optional
        Normals in the bind pose.
    tangents : (vertices, 4) array_like, optional
        Tangents in the bind pose, with their signs.
    convention : {"column", "row"}
        The kind of vector that the matrices multiply. USD, Maya and Houdini use rows.

    Raises
    ------
    InputError
        If the shapes disagree, a value is not finite, a joint has no matrix, or a vertex's weights
        do not sum to more than 0. Also if a blended matrix is singular, unless only positions are
        posed.

    Examples
    --------
    >>> matrices = [np.eye(4), np.diag([3, 1, 1, 1])]
    >>> nt.skin([[1, 1, 0]], [[0, 1]], [[0.5, 0.5]], matrices).positions.tolist()
    [[2.0, 1.0, 0.0]]
    """
    if isinstance(positions, Mesh):
        mesh = as_mesh(positions, normals=normals, tangents=tangents)
        return _skin_mesh(mesh, _rig(joints, weights, matrices, convention, mesh.vertex_count))
    points = attribute_values("positions", positions, 3)
    rig = _rig(joints, weights, matrices, convention, len(points))
    return _pose(
        rig,
        points,
        _per_vertex("normals", normals, 3, len(points)),
        _per_vertex("tangents", tangents, 4, len(points)),
    )


class _Rig(NamedTuple):
    matrices: Doubles
    joints: Indices
    weights: Floats


def _rig(
    joints: ArrayLike,
    weights: ArrayLike,
    matrices: ArrayLike | Transform,
    convention: Convention,
    vertex_count: int,
) -> _Rig:
    if isinstance(matrices, Transform):
        matrices, convention = matrices.matrix, "column"
    palette = affine_matrices("matrices", matrices, convention)
    if palette.ndim != 3 or len(palette) == 0:
        raise InputError(
            f"matrices is a stack of shape {palette.shape[:-2]}, but must hold one matrix a joint"
        )
    shares = finite("weights", packed(reals("weights", weights)))
    given = integers("joints", joints)
    if given.ndim != 2 or len(given) != vertex_count or shares.shape != given.shape:
        raise InputError(
            f"joints has shape {given.shape} and weights {shares.shape}, "
            f"but both must be ({vertex_count}, influences)"
        )
    if given.size and not 0 <= int(given.min()) <= int(given.max()) < len(palette):
        given = np.where(shares == 0, 0, given)  # padding may be any number
        if int(given.max()) >= len(palette):
            vertex, slot = np.argwhere(given >= len(palette))[0]
            raise InputError(
                f"joints[{vertex}, {slot}] is {given[vertex, slot]}, "
                f"but there are {len(palette)} matrices"
            )
    indices = indices_into("joints", given, "matrices", len(palette))
    return _Rig(palette, indices.reshape(given.shape), shares)


def _per_vertex(name: str, value: ArrayLike | None, width: int, count: int) -> Floats | None:
    if value is None:
        return None
    values = attribute_values(name, value, width)
    if len(values) != count:
        raise InputError(
            f"{name} has {len(values)} rows, but positions has {count}; "
            "if they are per corner, skin a Mesh"
        )
    return values


def _pose(
    rig: _Rig,
    positions: Floats,
    normals: Floats | None = None,
    tangents: Floats | None = None,
    vertices: Indices | None = None,
) -> Skinned:
    """Skin one row a vertex, or one row for each of `vertices`."""
    joints, weights = rig.joints, rig.weights
    if vertices is not None:
        joints, weights = joints.take(vertices, axis=0), weights.take(vertices, axis=0)
        positions = positions.take(vertices, axis=0)
    given = positions, normals, tangents
    posed: list[Any] = [None if values is None else np.empty_like(values) for values in given]
    sizes = np.abs(rig.matrices[:, :3, :3]).max(axis=(1, 2))
    row = _core.skin(
        rig.matrices, sizes, joints, weights, joints.shape[1], *given, *posed, len(positions)
    )
    if row is not None:
        raise _refusal(rig, row if vertices is None else int(vertices[row]))
    finite("the skinned positions", posed[0])
    return Skinned(*posed)


def _refusal(rig: _Rig, vertex: int) -> InputError:
    weights = rig.weights[vertex]
    listed = ", ".join(f"{weight:g}" for weight in weights)
    if not weights.sum(dtype=np.float64) > 0:
        return InputError(f"vertex {vertex} has weights [{listed}], whose sum must be above 0")
    return InputError(
        f"vertex {vertex} blends joints {rig.joints[vertex].tolist()} with weights [{listed}] "
        "into a singular matrix, so it has no normal; is a joint scaled to 0, or are two half a "
        "turn apart?"
    )


def _skin_mesh(mesh: Mesh, rig: _Rig) -> Mesh:
    vertex_normals = mesh.normals if mesh.normal_indices is None else None
    corner_normals = None if mesh.normal_indices is None else mesh.per_corner("normals")
    # The sign that its blend gives to any tangent says whether a vertex is mirrored.
    probes = np.ones((mesh.vertex_count, 4), np.float32)
    positions, normals, signs = _pose(rig, mesh.positions, vertex_normals, probes)
    assert signs is not None
    changes: dict[str, Any] = {"positions": positions, "normals": normals}
    if corner_normals is not None or mesh.tangents is not None:
        corners = _pose(rig, mesh.positions, corner_normals, mesh.tangents, mesh.indices)
        changes["tangents"] = corners.tangents
        if corner_normals is not None:
            changes.update(normals=corners.normals, normal_indices="corner")
    posed = dataclasses.replace(mesh, **changes)
    mirrored = (signs[:, 3] < 0)[mesh.indices]
    if not mirrored.any():
        return posed
    return reverse_faces(posed, np.logical_and.reduceat(mirrored, face_ranges(mesh)[0]))
