"""The one validated mesh value."""

import dataclasses

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._publishing import top_level
from nexttan._geometry import _gpu_mesh
from nexttan._geometry._mesh_arrays import MeshArrays, TangentMethod


@top_level
@dataclasses.dataclass(frozen=True, init=False, repr=False, eq=False)
class Mesh(MeshArrays):
    """Faces of three or more corners, with their attributes.

    Parameters
    ----------
    positions : (vertices, 3) array_like
    indices : array_like of int, optional
        (faces, n); or flat with `face_sizes`; or flat triangles. Without it each row of
        `positions` is one corner, in order.
    uvs, normals : (n, 2) and (n, 3) array_like, optional
        One row a vertex, unless `uv_indices` or `normal_indices` says otherwise.
    tangents : (corners, 4) array_like, optional
        Tangent and sign, always per corner. They are kept as they are, valid or not.
    face_sizes : (faces,) array_like of int, optional
    uv_indices, normal_indices : array_like of int or "corner", optional
        The attribute's own index for each corner, or ``"corner"`` for one row a corner.
    uv_origin : {"bottom-left", "top-left"}
        Where v is 0: at the bottom in OBJ, Blender, Maya and USD, at the top in glTF and Direct3D.

    Notes
    -----
    However they were given, the attributes are float32 and all indices are flat uint32.
    `face_sizes` is None when every face is a triangle, and `uv_indices` and `normal_indices` are
    None when the attribute is per vertex. Arrays that already have that form are shared with the
    caller, not copied. `dataclasses.replace` makes a changed copy.

    Examples
    --------
    >>> quad = nt.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2, 3]])
    >>> quad
    <Mesh: 4 vertices, 1 faces, 4 corners>
    >>> quad.indices, quad.face_sizes
    (array([0, 1, 2, 3], dtype=uint32), array([4], dtype=uint32))
    """

    def with_tangents(self, *, method: TangentMethod = "mikktspace") -> "Mesh":
        """This mesh ready for a GPU: triangles, with one normal, UV and tangent a vertex.

        Tangents are computed on the original faces, and quads are then cut as MikkTSpace cut them.
        Vertices keep their numbers, and are split only where their corners differ.
        `vertex_tangents` gives the buffer to upload.

        Examples
        --------
        >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        >>> gpu = nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]).with_tangents()
        >>> gpu
        <Mesh: 4 vertices, 2 faces, 6 corners, uvs, normals, tangents>
        >>> gpu.vertex_tangents()[0]
        array([1., 0., 0., 1.], dtype=float32)
        """
        return _gpu_mesh.with_tangents(self, method)

    def vertex_tangents(self) -> Floats:
        """`tangents` as (vertices, 4), for a mesh whose corners agree at every vertex."""
        return _gpu_mesh.vertex_tangents(self)


def checked_mesh(mesh: Mesh, name: str = "mesh") -> Mesh:
    """The argument, checked again, since its arrays are shared and may have been written to."""
    if not isinstance(mesh, Mesh):
        raise InputError(
            f"{name} is a {type(mesh).__name__}, but must be an nt.Mesh; nt.read_mesh reads one"
        )
    return dataclasses.replace(mesh)
