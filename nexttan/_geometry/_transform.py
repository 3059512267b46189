"""Carries points, normals, tangents, rays and meshes between object space and world space."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import (
    Doubles,
    Floats,
    Mask,
    element,
    finite,
    unrounded_vectors,
)
from nexttan._base._errors import InputError
from nexttan._base._grid import as_grids
from nexttan._base._publishing import top_level
from nexttan._base._rows import Array, common_shape, output
from nexttan._geometry._matrices import Convention, affine_matrices, product
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._winding import reverse_faces

_POINT, _DIRECTION, _NORMAL, _TANGENT = range(4)  # nt_quantity


@top_level
class Rays(NamedTuple):
    """Rays whose directions need not be unit length.

    Attributes
    ----------
    origins, directions
        Where each ray starts, and which way it runs.
    """

    origins: Floats
    directions: Floats


@top_level
class Hits(NamedTuple):
    """Where rays hit, the outward unit normals there, and whether each hit a front face.

    Attributes
    ----------
    points
        Where each ray hit.
    normals
        The outward unit normal there.
    front
        Whether it hit a front face.
    """

    points: Floats
    normals: Floats
    front: Mask


@top_level
class Transform:
    """An affine map from object space to world space, or a stack of them.

    Parameters
    ----------
    matrix : (..., 4, 4), (..., 3, 4) or (..., 3, 3) array_like
        Leading axes make a stack, which broadcasts against the leading axes of the vectors.
    convention : {"column", "row"}
        The kind of vector that the matrix multiplies. USD, Maya and Houdini use rows, and keep
        the translation in the last row.

    Raises
    ------
    InputError
        If a matrix has another shape, is not finite, is not affine, or is singular or nearly so.

    Examples
    --------
    >>> mirror = nt.Transform(np.diag([-2, 1, 1]))
    >>> mirror.points([1, 2, 3]).tolist()
    [-2.0, 2.0, 3.0]
    >>> mirror.tangents([1, 0, 0, 1]).tolist()
    [-1.0, 0.0, 0.0, -1.0]
    >>> (mirror @ mirror).mirrors
    False
    """

    __slots__ = ("_inverse", "_matrix", "_signs")
    __array_ufunc__ = None  # so that `array @ transform` is a TypeError

    def __init__(self, matrix: ArrayLike, *, convention: Convention = "column") -> None:
        matrices = affine_matrices("matrix", matrix, convention)
        inverses, signs = np.empty_like(matrices), np.empty(matrices.shape[:-2])
        singular = _core.invert_matrices(matrices, inverses, signs, signs.size)
        if singular is not None:
            raise InputError(
                f"{element('matrix', singular, signs.shape)} is singular or nearly so (its "
                "condition number is above 1e7), so normals are undefined; is one scale 0?"
            )
        self.__setstate__((matrices, finite("the inverse of matrix", inverses), signs))

    def __getstate__(self) -> tuple[Doubles, ...]:
        return self._matrix, self._inverse, self._signs

    def __setstate__(self, state: tuple[Doubles, ...]) -> None:
        self._matrix, self._inverse, self._signs = state
        for array in state:
            array.flags.writeable = False

    @classmethod
    def _from_state(cls, *state: Doubles) -> Transform:
        transform = cls.__new__(cls)
        transform.__setstate__(state)
        return transform

    def __repr__(self) -> str:
        if self.shape:
            return f"<Transform: a stack of shape {self.shape}>"
        return f"Transform({self._matrix.tolist()})"

    @property
    def matrix(self) -> Doubles:
        """The (..., 4, 4) float64 matrix, for column vectors. It is read-only."""
        return self._matrix

    @property
    def normal_matrix(self) -> Doubles:
        """The (..., 3, 3) inverse transpose of the linear part, for a shader. It is read-only."""
        return self._inverse[..., :3, :3].swapaxes(-1, -2)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the stack; ``()`` for a single transform."""
        return self._signs.shape

    @property
    def mirrors(self) -> bool | Mask:
        """Whether the determinant is negative; for a stack, an array of that."""
        return self._signs < 0 if self.shape else bool(self._signs < 0)

    @property
    def inverse(self) -> Transform:
        """The transform from world space to object space."""
        return self._from_state(self._inverse, self._matrix, self._signs)

    def __matmul__(self, first: Transform) -> Transform:
        """``parent @ child`` applies `child` first.

        Parameters
        ----------
        first : Transform
            The child. Two stacks broadcast against each other.

        Raises
        ------
        InputError
            If the stacks do not broadcast, or the product is nearly singular.
        """
        if not isinstance(first, Transform):
            return NotImplemented
        common_shape({"left": self.shape, "right": first.shape})
        return Transform(product(self._matrix, first._matrix))

    def __getitem__(self, index: Any) -> Transform:
        """Index the stack as an array: ``stack[:, None].points(p)`` gives every instance.

        Parameters
        ----------
        index : any NumPy index
            It applies to the stack's axes, and never to a matrix's rows.

        Raises
        ------
        IndexError
            If the index does not fit the stack's shape.
        """
        signs = np.asarray(self._signs[index])
        index = (*(index if isinstance(index, tuple) else (index,)), slice(None), slice(None))
        return self._from_state(self._matrix[index], self._inverse[index], signs)

    def __iter__(self) -> Iterator[Transform]:
        if not self.shape:
            raise TypeError("a single Transform is not a stack, and cannot be iterated")
        return (self[k] for k in range(self.shape[0]))

    def points(self, points: ArrayLike, *, out: Floats | None = None) -> Floats:
        """Points in world space: ``M p``, where `M` is the matrix.

        Parameters
        ----------
        points : (..., 3) array_like
            In object space.
        out : (..., 3) float32 array, optional
            Where to write the result. It may be the input.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, the shapes do not broadcast, or a
            result is too large for float32.
        """
        return self._carry(_POINT, "points", points, out)

    def directions(self, directions: ArrayLike, *, out: Floats | None = None) -> Floats:
        """Directions in world space: ``L d``, where `L` is the matrix's linear part.

        They are not translated, and not normalised.

        Parameters
        ----------
        directions : (..., 3) array_like
            In object space.
        out : (..., 3) float32 array, optional
            Where to write the result. It may be the input.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, the shapes do not broadcast, or a
            result is too large for float32.
        """
        return self._carry(_DIRECTION, "directions", directions, out)

    def normals(self, normals: ArrayLike, *, out: Floats | None = None) -> Floats:
        """Unit normals, through the inverse transpose of the linear part. Zero stays zero.

        Parameters
        ----------
        normals : (..., 3) array_like
            In object space.
        out : (..., 3) float32 array, optional
            Where to write the result. It may be the input.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, the shapes do not broadcast, or a
            result is too large for float32.
        """
        return self._carry(_NORMAL, "normals", normals, out)

    def tangents(self, tangents: ArrayLike, *, out: Floats | None = None) -> Floats:
        """Tangents in world space: unit directions, with signs that a mirror flips.

        Parameters
        ----------
        tangents : (..., 4) array_like
            In object space.
        out : (..., 4) float32 array, optional
            Where to write the result. It may be the input.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, the shapes do not broadcast, or a
            result is too large for float32.
        """
        return self._carry(_TANGENT, "tangents", tangents, out)

    def rays_to_object(self, origins: ArrayLike, directions: ArrayLike) -> Rays:
        """World-space rays in object space, scaled so that a hit's `t` is the same in both.

        Parameters
        ----------
        origins, directions : (..., 3) array_like
            The rays in world space. The directions may have any length.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, the shapes do not broadcast, or a
            result is too large for float32.
        """
        inverse = self.inverse
        return Rays(inverse._carry(_POINT, "origins", origins), inverse.directions(directions))

    def hits_to_world(self, points: ArrayLike, normals: ArrayLike, directions: ArrayLike) -> Hits:
        """Object-space hits in world space, and whether each is on a front face.

        Parameters
        ----------
        points, normals : (..., 3) array_like
            The hits and their outward normals, in object space.
        directions : (..., 3) array_like
            The directions of the rays, in world space.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, the shapes do not broadcast, or a
            result is too large for float32.
        """
        world_normals = self.normals(normals)
        return Hits(self.points(points), world_normals, _opposed(world_normals, directions))

    def front_facing(self, normals: ArrayLike, directions: ArrayLike) -> Mask:
        """Whether world-space rays meet the front of surfaces with these object-space normals.

        Parameters
        ----------
        normals : (..., 3) array_like
            Outward normals, in object space.
        directions : (..., 3) array_like
            The directions of the rays, in world space.

        Raises
        ------
        InputError
            If a vector has the wrong length or is not finite, or the shapes do not broadcast.
        """
        return _opposed(self.normals(normals), directions)

    def mesh(self, mesh: Mesh) -> Mesh:
        """The mesh in world space. Under a mirror its faces are reversed, to keep facing out.

        Stored tangents that are not finite stay so, and are not refused.

        Parameters
        ----------
        mesh : Mesh
            In object space.

        Raises
        ------
        InputError
            If the transform is a stack, or a position is too large for float32 once transformed.
        """
        mesh = checked_mesh(mesh)
        if self.shape:
            raise InputError(
                f"a mesh takes one transform, not a stack of shape {self.shape}; "
                "use [t.mesh(mesh) for t in stack]"
            )
        changes: dict[str, Any] = {"positions": self._carry(_POINT, "positions", mesh.positions)}
        if mesh.normals is not None:
            changes["normals"] = self.normals(mesh.normals)
        if mesh.tangents is not None:
            changes["tangents"], _ = self._run(_TANGENT, "tangents", mesh.tangents, None)
        moved = dataclasses.replace(mesh, **changes)
        return reverse_faces(moved) if self.mirrors else moved

    def _carry(
        self, quantity: int, name: str, value: ArrayLike, out: Floats | None = None
    ) -> Floats:
        given = finite(name, unrounded_vectors(name, value, 4 if quantity == _TANGENT else 3))
        result, overflow = self._run(quantity, name, given, out)
        if overflow is not None:
            raise InputError(
                f"{element(name, overflow, result.shape[:-1])} is too large for float32 "
                "once transformed"
            )
        return result

    def _run(
        self, quantity: int, name: str, given: Array, out: Floats | None
    ) -> tuple[Floats, int | None]:
        """The result, and its first row that is not finite."""
        matrices = self._inverse if quantity == _NORMAL else self._matrix
        shape = common_shape({name: given.shape[:-1], "the stack": self.shape})
        grids = as_grids(shape, given, matrices.reshape(*self.shape, 16), self._signs[..., None])
        doubles = given.dtype == np.float64
        with output(out, (*shape, given.shape[-1]), np.float32, [given], in_place=True) as result:
            first = _core.transform(*grids, quantity, doubles, result, math.prod(shape))
        return result if out is None else out, first


def is_sound(matrix: ArrayLike) -> bool:
    """Whether `Transform` takes it."""
    try:
        Transform(matrix)
    except InputError:
        return False
    return True


def _opposed(normals: Floats, directions: ArrayLike) -> Mask:
    rays = finite("directions", unrounded_vectors("directions", directions))
    common_shape({"normals": normals.shape[:-1], "directions": rays.shape[:-1]})
    x, y, z = (np.multiply(normals[..., k], rays[..., k], dtype=np.float64) for k in range(3))
    return np.asarray((x + y) + z < 0)
