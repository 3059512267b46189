"""Meshes with known answers, and a decoder that shares nothing with the baker."""

import dataclasses

import numpy as np

import nexttan as nt
from tests import shapes


def changed(mesh, *, scale=1, move=0, uv_scale=1, uv_move=0):
    return dataclasses.replace(
        mesh, positions=mesh.positions * scale + move, uvs=mesh.uvs * uv_scale + uv_move
    )


def ramp(slope_x, slope_y=0.0, lift=0.0, *, margin=0.0):
    """A tilted plane over the unit square, and `margin` beyond."""
    ends = (-margin, 1 + margin)
    return nt.mapping.parametric_mesh(
        lambda u, v: (u, v, slope_x * u + slope_y * v + lift), 1, 1, u_range=ends, v_range=ends
    )


def turned_over(mesh):
    return nt.Mesh(mesh.positions, mesh.indices.reshape(-1, 3)[:, ::-1])


def together(*meshes):
    """Triangle meshes as one, with UVs if the first has them."""
    corners = {
        name: np.concatenate([mesh.per_corner(name) for mesh in meshes])
        for name in ("positions", "uvs")
        if all(getattr(mesh, name) is not None for mesh in meshes)
    }
    return nt.Mesh(**corners)


def centres(width, height):
    """(u, v) of each texel, with v up."""
    return np.meshgrid((np.arange(width) + 0.5) / width, 1 - (np.arange(height) + 0.5) / height)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def shaded(mesh, image, basis):
    """(positions, world normals) at the texel centres inside a triangle mesh, in float64."""
    height, width = image.shape[:2]
    uv_at = np.stack([*centres(width, height), np.ones((height, width))], axis=-1)
    uvs = mesh.per_corner("uvs").astype(float).reshape(-1, 3, 2)
    if mesh.uv_origin == "top-left":
        uvs[..., 1] = 1 - uvs[..., 1]
    positions, normals = (mesh.per_corner(n).reshape(-1, 3, 3) for n in ("positions", "normals"))
    tangents = (nt.tangents(mesh) if mesh.tangents is None else mesh.tangents).reshape(-1, 3, 4)
    points, found = [], []
    for uv, p, n, t in zip(uvs, positions, normals, tangents, strict=True):
        to_weights = np.linalg.inv(np.c_[uv, np.ones(3)])
        inside = (uv_at @ to_weights > 1e-6).all(axis=-1)
        weights = uv_at[inside] @ to_weights
        frame = _frame(basis, weights, to_weights, p, n, t[:, :3], t[:, 3:])
        points.append(weights @ p)
        found.append(unit(sum(image[inside][:, k, None] * frame[k] for k in range(3))))
    return np.concatenate(points), np.concatenate(found)


def _frame(basis, weights, to_weights, p, n, t, sign):
    tangent, normal = weights @ t, weights @ n
    if basis == "derivative":  # the gradients of u and v across the plane normal to N
        normal, (du, dv) = unit(normal), to_weights[:2] @ p
        gradients = np.array([np.cross(dv, normal), np.cross(normal, du)])
        gradients *= np.sign(np.linalg.det(to_weights))
        return *gradients / np.linalg.norm(gradients, axis=-1, keepdims=True).max(axis=0), normal
    if basis == "orthonormal":
        normal = unit(normal)
        tangent = unit(tangent - normal * (normal * tangent).sum(axis=1, keepdims=True))
    if basis in ("mikktspace", "orthonormal"):
        return tangent, sign[0] * np.cross(normal, tangent), normal
    frame = tangent, weights @ (sign * np.cross(n, t)), normal
    return tuple(map(unit, frame)) if basis == "normalized" else frame


def side_of(points):
    """The normal of `shapes.cube` at points on it."""
    return np.where(np.abs(points) == np.abs(points).max(axis=1, keepdims=True), points, 0)


PLANE = shapes.plane()


def monkey_low(saved):
    """The low mesh of Blender's bake, from the arrays of monkey.npz."""
    return nt.Mesh(
        saved["low_positions"],
        saved["low_indices"],
        uvs=saved["low_uvs"],
        normals=saved["low_normals"],
        uv_indices="corner",
        normal_indices="corner",
    )
