"""The mesh whose detail is baked."""

from nexttan._base._checks import Floats
from nexttan._frames._surface import interpolate_at
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._rays import RayCaster, RayHits, check_reach
from nexttan._geometry._triangulate import triangulate


class HighSurface:
    """A mesh ready to be hit. Without normals of its own it is smooth."""

    def __init__(self, mesh: Mesh) -> None:
        check_reach("high", mesh.positions)
        indices, normals = mesh.indices, with_unit_normals(mesh).normals
        assert normals is not None
        if mesh.face_sizes is not None:
            indices, corners, _ = triangulate(mesh, quads="shortest")
            normals = normals.take(corners, axis=0)
        self._normals = normals.reshape(-1, 3, 3)
        self.triangle_count = len(self._normals)
        self.caster = RayCaster(mesh.positions, indices)

    def normals_at(self, hits: RayHits) -> Floats:
        """Interpolated, so shorter than unit; zero for a miss."""
        return interpolate_at(self._normals, hits.triangles, hits.weights)
