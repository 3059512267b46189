"""Other normals or UVs for a whole geometry, which all its pieces then show."""

from dataclasses import dataclass, field, replace

import numpy as np

from nexttan._base._checks import Doubles, Floats, finite
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry

#: What a `Texture` calls the UVs from before a fold, if it stays on them.
UNFOLDED = "unfolded"


@dataclass(frozen=True, eq=False)
class Reshape:
    """`normals` are per corner of the whole. `uv_matrix` moves the UVs that tangents follow."""

    normals: Floats | None = None
    uv_matrix: Doubles | None = None
    _made: dict[Geometry, Geometry] = field(default_factory=dict, init=False)

    def of(self, geometry: Geometry) -> Geometry:
        """The whole or a piece of it, as it then is."""
        if geometry not in self._made:
            self._made[geometry] = Geometry(
                geometry.name,
                lambda uv_set: self._mesh(geometry, uv_set),
                geometry.whole and self.of(geometry.whole),
                geometry.faces,
            )
        return self._made[geometry]

    def _mesh(self, geometry: Geometry, uv_set: str | None) -> Mesh:
        mesh = geometry.mesh if uv_set in (None, UNFOLDED) else geometry.read(uv_set)
        if self.normals is not None:
            normals = self.normals[geometry.corners_in_whole()]
            indices = np.arange(len(normals), dtype=np.uint32)
            mesh = replace(mesh, normals=normals, normal_indices=indices)
        if self.uv_matrix is not None and uv_set is None and mesh.uvs is not None:
            mesh = replace(mesh, uvs=moved_uvs(mesh.uvs, self.uv_matrix))
        return mesh


def moved_uvs(uvs: Floats, matrix: Doubles) -> Floats:
    u, v = uvs[:, :1], uvs[:, 1:]
    with np.errstate(over="ignore", invalid="ignore"):  # spelled out, as BLAS may fuse and reorder
        moved = (u * matrix[:2, 0] + v * matrix[:2, 1] + matrix[:2, 2]).astype(np.float32)
    return finite("uvs, under their texture's transform", moved)
