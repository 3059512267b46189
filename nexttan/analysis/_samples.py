"""The directions or frames to measure: given ones, a mesh's, or an even spread."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, Mask, finite, real_array, vectors, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_MEASURED_DIRECTIONS
from nexttan._base._rows import common_shape
from nexttan._geometry._angles import refuse_zero
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._tangents import tangents_and_repairs
from nexttan._maps._raster import Raster
from nexttan.analysis._encodings import (
    AnyEncoding,
    is_decoded,
    label,
    max_tilt,
    measured_directions,
    stores_frames,
)
from nexttan.codec._frame_encoding import refuse_broken_frames

UP = np.array([0, 0, 1], np.float32)
_ACROSS = np.array([1, 0, 0, 1], np.float32)

#: How many repeats of a map, each way, one triangle is followed across.
_MAX_REPEATS = 16


class MeasuredVectors(NamedTuple):
    """Sound vectors with the same leading axes. `used` is None if all of them count."""

    normals: Floats
    tangents: Floats | None = None
    used: Mask | None = None


def chosen_samples(
    encoding: AnyEncoding,
    normals: ArrayLike | None,
    tangents: ArrayLike | None,
    mask: ArrayLike | None,
    mesh: Mesh | None,
    count: int,
    *,
    equal_area: bool = True,
) -> MeasuredVectors:
    """What the arguments of `measure` stand for."""
    limit = math.radians(max_tilt(encoding))
    if normals is not None:
        return _given(encoding, normals, tangents, mask, mesh)
    if isinstance(encoding, str):
        name = encoding.upper().removesuffix("-SIGNED")
        raise InputError(f"{name}'s error depends on each texel's neighbours, so it needs a map")
    if tangents is not None or mask is not None or (is_decoded(encoding) and mesh is None):
        raise InputError("normals is missing; tangents, a mask and decoded normals all need it")
    if mesh is not None:
        return _given(encoding, *_corners(encoding, checked_mesh(mesh)), None, None)
    count = whole_number("samples", count, minimum=1, maximum=MAX_MEASURED_DIRECTIONS)
    spread = _spiral(count, limit, equal_area=equal_area)
    return MeasuredVectors(spread, any_tangents(encoding, spread))


def any_tangents(encoding: AnyEncoding, normals: Floats) -> Floats | None:
    """For a frame encoding, tangents that point every way about the normals, with either sign."""
    if not stores_frames(encoding):
        return None
    tangents = np.random.default_rng(0).standard_normal((*normals.shape[:-1], 4), np.float32)
    tangents[..., :3] = np.cross(normals, tangents[..., :3])
    tangents[..., 3] = np.where(tangents[..., 3] < 0, -1, 1)
    return tangents


def from_angles(tilt: ArrayLike, azimuth: ArrayLike) -> Floats:
    """Unit vectors from their angles in radians, which broadcast."""
    across = np.sin(tilt)
    parts = np.broadcast_arrays(across * np.cos(azimuth), across * np.sin(azimuth), np.cos(tilt))
    return np.stack(parts, axis=-1, dtype=np.float32)


def _spiral(count: int, limit: float, *, equal_area: bool) -> Floats:
    """A golden-angle spiral from +Z to the tilt `limit`, even in area or else in tilt."""
    index = np.arange(count)
    share = (index + 0.5) / count
    tilt = np.arccos(1 - share * (1 - math.cos(limit))) if equal_area else share * limit
    return from_angles(tilt, index * (math.pi * (3 - math.sqrt(5))))


def _corners(encoding: AnyEncoding, mesh: Mesh) -> tuple[Floats, Floats | None]:
    if not (stores_frames(encoding) or isinstance(encoding, tuple)):
        return mesh.per_corner("normals"), None
    if mesh.tangents is None or mesh.normals is None:
        return with_unit_normals(mesh).per_corner("normals"), tangents_and_repairs(mesh)[0]
    return mesh.per_corner("normals"), mesh.tangents


def _given(
    encoding: AnyEncoding,
    normals: ArrayLike,
    tangents: ArrayLike | None,
    mask: ArrayLike | None,
    mesh: Mesh | None,
) -> MeasuredVectors:
    n = measured_directions("normals", normals)
    t = None if tangents is None else vectors("tangents", tangents, 4)
    if t is not None:
        shape = common_shape({"normals": n.shape[:-1], "tangents": t.shape[:-1]})
        n, t = np.broadcast_to(n, (*shape, 3)), np.broadcast_to(t, (*shape, 4))
    elif stores_frames(encoding):
        raise InputError(
            f"{label(encoding)} stores whole frames; give tangents too, or only a mesh"
        )
    if n.size == 0:
        raise InputError(f"normals has shape {n.shape}, so there is nothing to measure")

    used = _used(n.shape[:-1], mask, mesh)
    if t is not None:
        if used is not None:
            n, t = np.where(used[..., None], n, UP), np.where(used[..., None], t, _ACROSS)
        refuse_broken_frames(n, t)
        return MeasuredVectors(n, t, used)
    if used is not None:
        # Unused texels stay if they can, since they share blocks with used ones.
        sound = np.isfinite(n).all(axis=-1) & n.any(axis=-1)
        n = np.where((used | sound)[..., None], n, UP)
    refuse_zero("normals", finite("normals", n))
    return MeasuredVectors(n, None, used)


def _used(shape: tuple[int, ...], mask: ArrayLike | None, mesh: Mesh | None) -> Mask | None:
    if mask is None and mesh is None:
        return None
    used = np.ones(shape, bool) if mask is None else real_array("mask", mask) != 0
    if used.shape != shape:
        raise InputError(f"mask has shape {used.shape}, but must be {shape}, as the normals are")
    if mesh is not None:
        if len(shape) != 2:
            raise InputError(
                f"normals has shape {(*shape, 3)}, but with a mesh it must be a map, "
                "(height, width, 3); leave it out to measure the mesh's own normals"
            )
        used &= _covered(checked_mesh(mesh), *shape)
    if not used.any():
        raise InputError("the mask or the mesh uses no texel, so there is nothing to measure")
    return used


def _covered(mesh: Mesh, height: int, width: int) -> Mask:
    """The texels whose centres lie in the mesh's UV layout, on a map that repeats."""
    triangles = mesh if mesh.face_sizes is None else mesh.with_tangents()
    uvs = triangles.per_corner("uvs").reshape(-1, 3, 2).astype(np.float64)
    uvs -= np.floor(uvs.min(axis=1, keepdims=True))
    reach = uvs.max(axis=1)
    covered = np.zeros((height, width), bool)
    across, up = np.minimum(np.ceil(reach.max(axis=0, initial=0)), _MAX_REPEATS).astype(int)
    for repeat in np.ndindex(across, up):
        moved = uvs[(reach > repeat).all(axis=1)] - repeat
        covered |= Raster(moved, (width, height), uv_origin=mesh.uv_origin).depths() > 0
        if covered.all():
            break
    return covered
