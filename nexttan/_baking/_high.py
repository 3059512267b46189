"""The mesh whose detail is baked."""

from nexttan._checks import Floats
from nexttan._gpu_mesh import triangle_mesh
from nexttan._mesh import Mesh
from nexttan._normals import with_unit_normals
from nexttan._rays import Hits, RayCaster
from nexttan._surface import interpolate_at


class High:
    """A mesh ready to be hit. Without normals of its own it is smooth."""

    def __init__(self, mesh: Mesh) -> None:
        triangles = triangle_mesh(with_unit_normals(mesh))
        self.caster = RayCaster(triangles.positions, triangles.indices)
        self._normals = triangles.per_corner("normals").reshape(-1, 3, 3)

    def normals_at(self, hits: Hits) -> Floats:
        """Interpolated, so shorter than unit; zero for a miss."""
        return interpolate_at(self._normals, hits.triangles, hits.weights)
