"""The one validated mesh value."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, cast

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._geometry import _gpu_mesh
from nexttan._geometry._mesh_arrays import MeshArrays, QuadRule, TangentMethod


@top_level
@dataclasses.dataclass(frozen=True, init=False, repr=False, eq=False)
class Mesh(MeshArrays):
    """Faces of three or more corners, with their attributes.

    Parameters
    ----------
    positions : (vertices, 3) array_like
        Where each vertex is.
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    uvs, normals : (n, 2) and (n, 3) array_like, optional
        One row a vertex, unless `uv_indices` or `normal_indices` says otherwise.
    tangents : (corners, 4) or (vertices, 4) array_like, optional
        Tangent and sign. They are kept as they are, valid or not. One row a vertex is accepted
        too, and is copied to the corners. With as many vertices as corners, the rows are read as
        corners, so pass ``tangents[indices.ravel()]`` if such a mesh may come up.
    face_sizes : (faces,) array_like of int, optional
        The number of corners in each face, for flat `indices`.
    uv_indices, normal_indices, color_indices : array_like of int or "corner", optional
        The attribute's own index for each corner, or ``"corner"`` for one row a corner.
    uv_origin : {"bottom-left", "top-left"}
        Where v is 0: at the bottom in OBJ, Blender, Maya and USD, at the top in glTF and Direct3D.
    colors : (n, 4) or (n, 3) array_like, optional
        Linear RGBA, with 1 for white. RGB gets an alpha of 1. One row a vertex, unless
        `color_indices` says otherwise.

    Raises
    ------
    InputError
        If an array has the wrong shape, an index is out of range, or a position, UV or normal is
        not finite.

    Notes
    -----
    However they were given, the attributes are float32 and all indices are flat uint32.
    `face_sizes` is None when every face is a triangle, and an attribute's own indices are None
    when it is per vertex. Arrays that already have that form are shared with the caller, not
    copied. `dataclasses.replace` makes a changed copy.

    Examples
    --------
    >>> quad = nt.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]])
    >>> quad
    <Mesh: 4 vertices, 1 faces, 4 corners>
    >>> quad.indices, quad.face_sizes
    (array([0, 1, 2, 3], dtype=uint32), array([4], dtype=uint32))
    """

    @classmethod
    def from_trimesh(cls, mesh: Any) -> Mesh:
        """The triangles, UVs and vertex normals of a ``trimesh.Trimesh``.

        Colours are left out, because trimesh does not record whether they are sRGB or linear.

        Parameters
        ----------
        mesh : trimesh.Trimesh
            Or any object with `vertices` and `faces`. Load it with ``process=False``, or trimesh
            merges vertices and recomputes their normals. If the file had no normals, trimesh's
            break at UV seams; ``dataclasses.replace(mesh, normals=None)`` drops them.

        Raises
        ------
        InputError
            If it is not one mesh, as a ``trimesh.Scene`` is not.

        Examples
        --------
        >>> import trimesh
        >>> nt.Mesh.from_trimesh(trimesh.creation.box())
        <Mesh: 8 vertices, 12 faces, 36 corners, normals>
        """
        if not hasattr(mesh, "vertices") or not hasattr(mesh, "faces"):
            raise InputError(
                f"mesh is a {type(mesh).__name__}, but must have vertices and faces; "
                "trimesh.load_mesh gives one mesh for a whole file"
            )
        return cls(
            mesh.vertices,
            mesh.faces,
            uvs=getattr(getattr(mesh, "visual", None), "uv", None),
            normals=getattr(mesh, "vertex_normals", None),
        )

    def with_tangents(
        self, *, method: TangentMethod = "mikktspace", quads: QuadRule = "mikktspace"
    ) -> MeshWithTangents:
        """This mesh ready for a GPU: triangles, with one normal, UV and tangent a vertex.

        Tangents are computed on the original faces, which are then cut. Vertices keep their
        numbers, and are split only where their corners differ. Arrays that need no change are
        shared with this mesh. `vertex_tangents` gives the buffer to upload.

        Parameters
        ----------
        method : {"mikktspace", "average", "area"}
            How tangents are computed, as in `nt.tangents`.
        quads : {"mikktspace", "fixed", "shortest"}
            Which diagonal cuts a quad, as in `nt.triangulate`. It does not change the tangents.

        Raises
        ------
        InputError
            If the mesh has no UVs.

        See Also
        --------
        TangentPlan : The same for a mesh that deforms.

        Notes
        -----
        The result is a plain `Mesh`. Type checkers see a subtype whose arrays cannot be None, so
        annotate a variable or a list as `Mesh` if it is to hold other meshes too.

        Examples
        --------
        >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        >>> gpu = nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]).with_tangents()
        >>> gpu
        <Mesh: 4 vertices, 2 faces, 6 corners, uvs, normals, tangents>
        >>> gpu.vertex_tangents()[0]
        array([1., 0., 0., 1.], dtype=float32)
        """
        return cast("MeshWithTangents", _gpu_mesh.with_tangents(self, method, quads)[0])

    def vertex_tangents(self) -> Floats:
        """`tangents` as (vertices, 4), for a mesh whose corners agree at every vertex.

        A vertex that no face uses gets (1, 0, 0, 1).

        Raises
        ------
        InputError
            If the mesh has no tangents, or the corners of a vertex have different ones.
        """
        return _gpu_mesh.vertex_tangents(self)


if TYPE_CHECKING:

    class MeshWithTangents(Mesh):
        """Tells a type checker which arrays are there. At run time it is `Mesh`."""

        uvs: Floats
        normals: Floats
        tangents: Floats

else:
    MeshWithTangents = Mesh


def checked_mesh(mesh: Mesh, name: str = "mesh") -> Mesh:
    """The argument, checked again, since its arrays are shared and may have been written to."""
    if not isinstance(mesh, Mesh):
        kind = type(mesh).__name__
        hint = "nt.Mesh.from_trimesh makes one" if kind == "Trimesh" else "nt.read_mesh reads one"
        raise InputError(f"{name} is a {kind}, but must be an nt.Mesh; {hint}")
    return dataclasses.replace(mesh)
