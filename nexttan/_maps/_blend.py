"""Combining tangent-space normals, and making them stronger or weaker."""

from __future__ import annotations

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, choice, element, finite, reals
from nexttan._base._errors import InputError
from nexttan._base._rows import map_rows
from nexttan._maps._texels import directions

# Both in the order of the core's enums.
BlendMethod = Literal["rnm", "whiteout", "udn", "slope", "lerp"]
StrengthMethod = Literal["slope", "xy"]


def rnm(base: ArrayLike, detail: ArrayLike, *, out: Floats | None = None) -> Floats:
    """Reoriented normal mapping: `detail` turned by the shortest rotation from +Z to `base`.

    The result has unit length and can have z < 0. For a base of exactly -Z, where no rotation is
    the shortest, the detail is turned half way round the x axis. `blend` takes a weight or mask.

    Parameters
    ----------
    base, detail : (..., 3) array_like
        Decoded normals. Only their directions count.
    out : (..., 3) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If a map holds texels that were not decoded, or the shapes do not broadcast.

    Examples
    --------
    >>> nt.rnm([0.6, 0, 0.8], [0.6, 0, 0.8]).astype(float).round(4).tolist()
    [0.96, 0.0, 0.28]
    """
    return blend(base, detail, out=out)


def blend(
    base: ArrayLike,
    detail: ArrayLike,
    *,
    method: BlendMethod = "rnm",
    weight: ArrayLike | None = None,
    out: Floats | None = None,
) -> Floats:
    """Unit normals that combine two decoded maps.

    Parameters
    ----------
    base, detail : (..., 3) array_like
        Decoded normals. Only their directions count.
    method : {"rnm", "whiteout", "udn", "slope", "lerp"}
        "slope" adds the two height gradients. "lerp" fades from one map to the other.
    weight : float or (...), optional
        A number or a mask, from 0 for the base alone to 1 for the full blend. The default is 1,
        but 0.5 for "lerp", whose full blend is the detail alone.
    out : (..., 3) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If a map holds texels that were not decoded, a weight is outside 0..1, or the shapes do not
        broadcast.

    Examples
    --------
    >>> nt.blend([0.6, 0, 0.8], [0, 0.6, 0.8], method="udn", weight=[0, 1]).astype(float).round(3)
    array([[0.6  , 0.   , 0.8  ],
           [0.514, 0.514, 0.686]])
    """
    code = choice("method", method, get_args(BlendMethod))
    bases, details = directions("base", base), directions("detail", detail)
    if weight is None and method == "lerp":
        weight = 0.5
    weights = None if weight is None else _per_texel(_weights(weight), bases, details)
    inputs = {"base": bases, "detail": details, "weight": weights}
    return map_rows(_core.blend_normals, inputs, code, out=out)


def strength(
    normals: ArrayLike,
    scale: ArrayLike,
    *,
    method: StrengthMethod = "slope",
    out: Floats | None = None,
) -> Floats:
    """Unit normals with their bumps scaled: 0 is flat, 1 changes nothing, and below 0 inverts.

    Parameters
    ----------
    normals : (..., 3) array_like
        Decoded normals.
    scale : float or (...) array_like
        One factor for all texels, or one for each.
    method : {"slope", "xy"}
        "slope" is ``unit(s * x, s * y, z)``: it scales the height gradient, as glTF's
        ``normalTexture.scale`` does. "xy" scales x and y and rebuilds z, so that too much of it
        lays normals down in the tangent plane.
    out : (..., 3) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If `normals` holds texels that were not decoded, a single `scale` is not finite, or the
        shapes do not broadcast.

    Examples
    --------
    >>> nt.strength([0.6, 0, 0.8], 2).astype(float).round(3).tolist()
    [0.832, 0.0, 0.555]
    >>> nt.strength([0.6, 0, 0.8], 2, method="xy").astype(float).round(3).tolist()
    [1.0, 0.0, 0.0]
    """
    code = choice("method", method, get_args(StrengthMethod))
    array = directions("normals", normals)
    inputs = {"normals": array, "scale": _per_texel(_factors("scale", scale), array)}
    return map_rows(_core.scale_strength, inputs, code, out=out)


def _factors(name: str, value: ArrayLike) -> Floats:
    """A NaN in a mask stays in its texel, but a lone one would spoil them all."""
    array = reals(name, value)
    return finite(name, array) if array.ndim == 0 else array


def _weights(weight: ArrayLike) -> Floats:
    array = _factors("weight", weight)
    if np.fmin.reduce(array, None, initial=0) < 0 or np.fmax.reduce(array, None, initial=1) > 1:
        first = int(np.argmax((array < 0) | (array > 1)))
        raise InputError(
            f"{element('weight', first, array.shape)} is {array.flat[first]:g}, but must be from 0 "
            "to 1; divide an 8-bit mask by 255, and use strength for a stronger detail"
        )
    return array


def _per_texel(factors: Floats, *images: Floats) -> Floats:
    """`factors` with a channel axis, which a mask read from a file has already."""
    has_channel = factors.shape[-1:] == (1,) and factors.ndim == max(a.ndim for a in images)
    return factors if has_channel else factors[..., None]
