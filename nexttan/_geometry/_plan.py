"""Tangents for a mesh that deforms, with the topology worked out once."""

from __future__ import annotations

import copy
import functools
from typing import Any, Literal, cast, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Indices, choice, finite, packed, vectors
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._base._rows import new_output, output
from nexttan._base._runtime import SharedThreads
from nexttan._geometry._gpu_mesh import with_tangents
from nexttan._geometry._mesh import Mesh, MeshWithTangents, checked_mesh
from nexttan._geometry._mesh_arrays import MikkMethod, QuadRule, core_mesh, with_fields
from nexttan._geometry._split import NO_CORNER, take_rows


@top_level
class TangentPlan:
    """A mesh's triangles, fans and vertex split, fixed once for all its poses.

    The index buffer and the UVs are uploaded once. A pose then costs about half of a call to
    `nt.tangents`. A plan keeps its own copy of the mesh, and several threads may use it at once.

    Parameters
    ----------
    mesh : Mesh
        The rest pose, with UVs.
    method : {"mikktspace", "area"}
        How tangents are computed, as in `nt.tangents`.
    quads : {"mikktspace", "fixed", "shortest"}
        Which diagonal cuts a quad, as in `nt.triangulate`. It does not change the tangents.

    Attributes
    ----------
    mesh : Mesh
        The rest pose ready for a GPU, as `Mesh.with_tangents` gives it.
    source : (vertices,) uint32
        The source vertex of each vertex of `mesh`, so ``positions[plan.source]`` is a pose's
        position buffer.

    Raises
    ------
    InputError
        If the mesh has no UVs.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> plan = nt.TangentPlan(nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]))
    >>> plan
    <TangentPlan: 4 vertices, 2 triangles>
    >>> plan.tangents(square[:, [1, 0, 2]])[0].tolist()
    [0.0, 1.0, 0.0, 1.0]
    """

    mesh: MeshWithTangents
    source: Indices

    def __init__(
        self, mesh: Mesh, *, method: MikkMethod = "mikktspace", quads: QuadRule = "mikktspace"
    ) -> None:
        choice("method", method, get_args(MikkMethod))
        self._rest = copy.deepcopy(with_fields(checked_mesh(mesh), tangents=None))
        self._options = {"method": method, "quads": quads}
        gpu, (corners, split) = with_tangents(copy.deepcopy(self._rest), method, quads)
        self.mesh, self.source = cast("MeshWithTangents", gpu), split.source()
        holders = split.holders
        if corners is not None:
            holders = take_rows(corners, holders)
            holders[split.unused()] = NO_CORNER
        self._vertex_count = len(holders)
        self._plan = _core.make_plan(core_mesh(self._rest), method == "area", holders, len(holders))

    def __repr__(self) -> str:
        return f"<TangentPlan: {self.mesh.vertex_count} vertices, {self.mesh.face_count} triangles>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the rest pose, so that the core's layout is free to change."""
        return functools.partial(type(self), **self._options), (self._rest,)  # type: ignore[arg-type]

    @overload
    def tangents(
        self,
        positions: ArrayLike,
        normals: ArrayLike | None = ...,
        out: Floats | None = ...,
        *,
        return_normals: Literal[False] = ...,
    ) -> Floats: ...
    @overload
    def tangents(
        self,
        positions: ArrayLike,
        normals: ArrayLike | None = ...,
        out: Floats | None = ...,
        *,
        return_normals: Literal[True],
    ) -> tuple[Floats, Floats]: ...
    def tangents(
        self,
        positions: ArrayLike,
        normals: ArrayLike | None = None,
        out: Floats | None = None,
        *,
        return_normals: bool = False,
    ) -> Floats | tuple[Floats, Floats]:
        """The tangent and sign of each vertex of `mesh`, in one pose or a stack of them.

        They equal those of `nt.tangents` bit for bit, as long as the pose would have the same
        triangles, fans and vertex split as the rest pose, and folds no fan flat onto itself. In any
        pose they are usable.

        Parameters
        ----------
        positions : (..., source vertices, 3) array_like
            Numbered as in the source mesh.
        normals : (..., source normals, 3) array_like, optional
            Numbered as the source's normals, or as its vertices if it had none. By default they are
            recomputed. Corners that shared a position and a normal at rest then share a smooth one,
            so hard edges stay hard.
        out : (..., vertices, 4) float32 ndarray, optional
            For the tangents.
        return_normals : bool
            Whether to also return the normals that the tangents were made for.

        Returns
        -------
        tangents : (..., vertices, 4) float32
        normals : (..., vertices, 3) float32
            Only with `return_normals`.

        Raises
        ------
        InputError
            If an array has another number of rows than the source's, or is not finite.
        """
        with SharedThreads():
            positions, normals = self._checked_poses(positions, normals)
            stack = positions.shape[:-2]
            shape = (*stack, self._vertex_count)
            used = new_output((*shape, 3), np.float32) if return_normals else None
            with output(out, (*shape, 4), np.float32, (positions, normals)) as result:
                self._follow(stack, positions, normals, result, used)
        tangents = result if out is None else out
        return tangents if used is None else (tangents, used)

    def _checked_poses(
        self, positions: ArrayLike, normals: ArrayLike | None
    ) -> tuple[Floats, Floats | None]:
        rest = self._rest
        positions = _poses("positions", positions, rest.vertex_count)
        if normals is None:
            return positions, None
        rows = rest.positions if rest.normals is None else rest.normals
        normals = _poses("normals", normals, len(rows))
        if normals.shape[:-2] != positions.shape[:-2]:
            raise InputError(
                f"normals has shape {normals.shape}, but positions has {positions.shape}; "
                "each pose needs its own normals"
            )
        return positions, normals

    def _follow(self, stack: tuple[int, ...], *arrays: Floats | None) -> None:
        for pose in np.ndindex(stack):
            _core.pose_tangents(self._plan, *(None if a is None else a[pose] for a in arrays))


def _poses(name: str, value: ArrayLike, rows: int) -> Floats:
    poses = vectors(name, value)
    if poses.shape[-2:] != (rows, 3):
        raise InputError(
            f"{name} has shape {poses.shape}, but must be (..., {rows}, 3), "
            "numbered as in the mesh that the plan was made from"
        )
    checked: Floats = finite(name, packed(poses))
    return checked
