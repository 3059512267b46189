"""Linear blend skinning, as the specification gives it."""

from dataclasses import replace

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan._base._vectors import unit
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import normals as compute_normals
from nexttan.io.scenes.gltf._accessors import Selection, read_floats
from nexttan.io.scenes.gltf._primitives import Primitive


@np.errstate(all="ignore")  # Mesh refuses what is not finite
def posed_mesh(mesh: Mesh, primitive: Primitive, used: Selection, joints: Doubles) -> Mesh:
    """`mesh` has the vertices `used` of `primitive`. Its shipped tangents turn with it."""
    matrices = _blended(primitive, used, joints[:, :3], mesh.vertex_count)
    linear = matrices[:, :, :3]
    positions = (_applied(linear, mesh.positions) + matrices[:, :, 3]).astype(np.float32)
    if mesh.normals is None or "NORMAL" not in primitive.attributes:
        flat = compute_normals(positions, mesh.indices, per="face")
        return replace(mesh, positions=positions, normals=flat)
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    normals = unit(_applied(cofactors, mesh.normals)).astype(np.float32)
    if (tangents := mesh.tangents) is not None:
        along = unit(_applied(linear[mesh.indices], tangents[:, :3]))
        tangents = np.hstack([along.astype(np.float32), tangents[:, 3:]])
    return replace(mesh, positions=positions, normals=normals, tangents=tangents)


def _blended(primitive: Primitive, used: Selection, joints: Doubles, count: int) -> Doubles:
    """A matrix for each vertex. One with no weight stays where it is."""
    sums, totals, table = np.zeros((count, 3, 4)), np.zeros(count), primitive.attributes
    for key in table:
        if (partner := key.replace("JOINTS_", "WEIGHTS_")) == key or partner not in table:
            continue
        pair = (read_floats(primitive.document, table[name], 4, used).T for name in (key, partner))
        for numbers, weights in zip(*pair, strict=True):
            numbers = np.where(weights > 0, numbers, 0)
            if not ((numbers >= 0) & (numbers < len(joints))).all():
                raise InputError(f"{table[key].path} names a joint that its skin does not have")
            sums += weights[:, None, None] * joints[numbers.astype(np.intp)]
            totals += weights
    return np.where(totals[:, None, None] > 0, sums / totals[:, None, None], np.eye(4)[:3])


def _applied(matrices: Doubles, vectors: Floats) -> Doubles:
    products: Doubles = (matrices * vectors[:, None]).sum(axis=2)
    return products
