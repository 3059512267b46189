"""Carries out a row of the engine table on the frames at a mesh's corners."""

import math

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._frames._engines import Engine
from nexttan._frames._triangle_frames import ShadingFrames, TriangleFrames
from nexttan._geometry._derivatives import partial_derivatives
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._geometry._transform import Transform

#: Scales that differ by less than this share are even: a file's rotations are rounded.
_EVEN = 1e-5


def is_even(transform: Transform) -> bool:
    """Whether it keeps angles, so that all rules for scaling come to the same."""
    x, y, z = _scaled_to_one(transform.matrix[:3, :3])
    products = np.outer(x, x) + np.outer(y, y) + np.outer(z, z)
    return bool(np.abs(products / products[0, 0] - np.eye(3)).max() < _EVEN)


def shades_apart(engine: Engine, transform: Transform) -> bool:
    """Whether it shades with frames whose normals are not the unit normals of the world."""
    apart = ("unnormalized", "result-as-normal", "result-as-direction")
    return engine.scaling in apart and not is_even(transform)


def frames_apart(engine: Engine, transform: Transform, own: TriangleFrames) -> TriangleFrames:
    """Those frames, from the ones in the mesh's own space, which are used up."""
    as_direction = engine.scaling == "result-as-direction"
    matrix = _scaled_to_one(
        (transform.matrix if as_direction else transform.inverse.matrix.T)[:3, :3]
    )
    if engine.scaling != "unnormalized":
        tiled = np.tile(matrix.astype(np.float32, order="C"), (len(own.packed), 1, 1))
        return own._replace(matrices=tiled)
    t, b, n, signs = ShadingFrames.of(own.packed)
    carry = Transform(matrix / np.linalg.norm(matrix, axis=0).max()).directions
    t[:], n[:] = carry(t), carry(n)
    if transform.mirrors and not engine.mirror_inverts_green:
        signs *= -1
    b[:] = signs[..., None] * np.cross(n, t)
    return own


def write_own_frames(normals: Floats, tangents: Floats, frames: ShadingFrames) -> None:
    t, b, n, signs = frames
    n[:], t[:], signs[:] = normals, tangents[..., :3], tangents[..., 3]
    b[:] = tangents[..., 3:] * np.cross(n, t)


def write_placed_frames(
    engine: Engine, transform: Transform, normals: Floats, tangents: Floats, frames: ShadingFrames
) -> None:
    """From the normals and tangents in the mesh's own space."""
    moved = transform.tangents(tangents)
    if engine.mirror_inverts_green:
        moved[..., 3] = tangents[..., 3]
    if engine.scaling in ("tangent-as-normal", "frame-as-normals"):
        moved[..., :3] = transform.normals(tangents[..., :3])
    write_own_frames(transform.normals(normals), moved, frames)
    if engine.scaling == "frame-as-normals":
        bitangents = np.sign(tangents[..., 3:]) * np.cross(normals, tangents[..., :3].astype(float))
        frames.bitangents[:] = transform.normals(bitangents)


def write_derivatives(points: Floats, uvs: Floats, origin: UVOrigin, frames: ShadingFrames) -> None:
    """dP/du, dP/dv with v up, and the sign of the area in UV space."""
    mesh = Mesh(points.reshape(-1, 3), uvs=uvs.reshape(-1, 2), uv_origin=origin)
    du, dv = partial_derivatives(mesh)
    up = 1 if origin == "bottom-left" else -1
    frames.tangents[:], frames.bitangents[:] = du[:, None], up * dv[:, None]
    frames.signs[:] = np.where(up * uv_areas(uvs) < 0, -1, 1)[:, None]


def turn_with_texture(
    uv_transform: Doubles, origin: UVOrigin, frames: ShadingFrames, *, are_derivatives: bool
) -> None:
    """Derivatives become those along the image's axes. Tangents turn as in Khronos's renderer."""
    (a, b), (c, d) = _scaled_to_one(np.nan_to_num(uv_transform[:2, :2])).tolist()
    if origin == "top-left":
        b, c = -b, -c
    side = -1 if a * d < b * c else 1
    if are_derivatives:  # the inverse, but for its size
        a, b, c, d = side * d, side * b, side * c, side * a
    else:
        along, across = math.sqrt(a * a + c * c) or 1, math.sqrt(b * b + d * d) or 1
        a, b, c, d = a / along, b / across, c / along, d / across
    t, bitangents = frames.tangents.copy(), frames.bitangents
    with np.errstate(over="ignore", invalid="ignore"):
        frames.tangents[:] = a * t - c * bitangents
        frames.bitangents[:] = d * bitangents - b * t
    frames.signs[:] *= side


def forget_mirrored_uvs(frames: ShadingFrames) -> None:
    frames.bitangents[:] *= frames.signs[..., None]
    frames.signs[:] = 1


def uv_areas(uvs: Floats) -> Doubles:
    """The signed areas of (triangles, 3, 2) UVs."""
    sides = np.subtract(uvs[:, 1:], uvs[:, :1], dtype=np.float64)
    areas: Doubles = (sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2
    return areas


def _scaled_to_one(matrix: Doubles) -> Doubles:
    scaled: Doubles = matrix / (np.abs(matrix).max() or 1)
    return scaled
