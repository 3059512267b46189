"""Normals between tangent space and world space, in the frame that a renderer builds."""

from __future__ import annotations

from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import map_rows
from nexttan._frames._engines import BASES, TANGENT_BASES, TargetName, find_target
from nexttan._maps._texels import directions


def to_world(
    m: ArrayLike,
    normal: ArrayLike,
    tangent: ArrayLike,
    *,
    target: TargetName = "mikktspace",
    bitangent: ArrayLike | None = None,
    out: Floats | None = None,
) -> Floats:
    """The unit normal that `target` shades with: ``unit(m.x * T + m.y * B + m.z * N)``.

    Parameters
    ----------
    m : (..., 3)
        Decoded normals, y up. The target's green direction is not applied here: `decode` does that.
    normal : (..., 3)
        The interpolated vertex normal.
    tangent : (..., 4)
        Both as interpolated across the triangle, not normalised again. The fourth component is
        the bitangent's sign.
    target : str
        A shading basis or an engine; see `TARGETS`.
    bitangent : (..., 3), optional
        ``sign * cross(normal, tangent)`` taken at the vertices and then interpolated. The
        "vertex" and "normalized" bases need it, and the others ignore it.
    out : (..., 3) float32 ndarray, optional
        Where to write the result.

    Raises
    ------
    InputError
        If the shapes do not fit, the basis lacks its `bitangent`, or it reads no tangents.

    Examples
    --------
    >>> nt.to_world([0, 0.6, 0.8], [0, 0, 1], [1, 0, 0, -1]).astype(float).round(4).tolist()
    [0.0, -0.6, 0.8]
    """
    return _change_space("m", m, normal, tangent, bitangent, target, out, inverse=False)


def to_tangent(
    world: ArrayLike,
    normal: ArrayLike,
    tangent: ArrayLike,
    *,
    target: TargetName = "mikktspace",
    bitangent: ArrayLike | None = None,
    out: Floats | None = None,
) -> Floats:
    """The unit tangent-space normal, y up, that `to_world` turns into `world`.

    This is the true inverse of the frame, not its transpose. A frame that has no inverse gives
    flat, (0, 0, 1).

    Parameters
    ----------
    world : (..., 3)
        Directions in the space of the frame.
    normal : (..., 3)
        The interpolated vertex normal.
    tangent : (..., 4)
        Both as interpolated across the triangle, not normalised again. The fourth component is
        the bitangent's sign.
    target : str
        A shading basis or an engine; see `TARGETS`.
    bitangent : (..., 3), optional
        The vertices' bitangents, interpolated. Only the "vertex" and "normalized" bases need it.
    out : (..., 3) float32 ndarray, optional
        Where to write the result.

    Raises
    ------
    InputError
        If the shapes do not fit, the basis lacks its `bitangent`, or it reads no tangents.

    Examples
    --------
    >>> nt.to_tangent([0.6, 0.8, 0], [1, 0, 0], [0, 1, 0, 1]).astype(float).round(4).tolist()
    [0.8, 0.0, 0.6]
    """
    return _change_space("world", world, normal, tangent, bitangent, target, out, inverse=True)


def _change_space(
    name: str,
    values: ArrayLike,
    normal: ArrayLike,
    tangent: ArrayLike,
    bitangent: ArrayLike | None,
    target: TargetName,
    out: Floats | None,
    *,
    inverse: bool,
) -> Floats:
    basis = find_target(target).basis
    if basis not in TANGENT_BASES:
        raise InputError(
            f"target {target!r} uses no tangents: its frame comes from each triangle's positions "
            "and UVs, so only functions that take a mesh can use it"
        )
    interpolates_bitangent = basis in ("vertex", "normalized")
    if interpolates_bitangent and bitangent is None:
        raise InputError(
            f"target {target!r} interpolates the bitangent, so it needs bitangent=: take "
            "sign * cross(normal, tangent) at each vertex and interpolate that"
        )
    tangents = reals("tangent", tangent)
    if tangents.shape[-1:] != (4,) and not (interpolates_bitangent and tangents.shape[-1:] == (3,)):
        raise InputError(
            f"tangent has shape {tangents.shape}, but its last axis must be 4 long: "
            "x, y, z and the bitangent's sign"
        )
    inputs = {
        name: directions(name, values),
        "normal": vectors("normal", normal),
        "tangent": tangents[..., :3],
        "its sign": None if interpolates_bitangent else tangents[..., 3:],
        "bitangent": vectors("bitangent", bitangent) if interpolates_bitangent else None,
    }
    return map_rows(_core.change_space, inputs, BASES.index(basis), inverse, out=out)
