"""The directions in which a mirror or a clear surface looks up its environment."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Mask, element, finite, reals, vectors
from nexttan._base._errors import InputError
from nexttan._base._rows import common_shape, map_rows


class Refraction(NamedTuple):
    """Where the rays of `refract` go."""

    #: (..., 3) unit vectors: the refracted ray, or the mirrored one where none passes.
    directions: Floats
    #: (...) True for total internal reflection.
    reflected: Mask


def reflect(view: ArrayLike, normals: ArrayLike, *, out: Floats | None = None) -> Floats:
    """View rays mirrored by a surface, as unit vectors.

    Give the result to `nexttan.texture.sample_latlong` or `sample_cube`, or to `project` for UVs.

    Parameters
    ----------
    view : (..., 3) array_like
        From the eye to the surface, of any length.
    normals : (..., 3) array_like
        Of any length.
    out : (..., 3) float32 array, optional
        Where to write the result.

    Raises
    ------
    InputError
        If an array's last axis has the wrong length, or the shapes do not broadcast.

    Examples
    --------
    >>> np.allclose(nt.mapping.reflect([3, -4, 0], [0, 1, 0]), [0.6, 0.8, 0])
    True
    """
    inputs = {"view": vectors("view", view), "normals": vectors("normals", normals)}
    return map_rows(_core.bend_rays, inputs, None, None, out=out)


def refract(
    view: ArrayLike, normals: ArrayLike, *, ior: ArrayLike, out: Floats | None = None
) -> Refraction:
    """View rays bent by Snell's law, and which of them cannot pass.

    Parameters
    ----------
    view, normals : (..., 3) array_like
        Of any length. Normals point outside, so a ray that runs with its normal is leaving.
    ior : float or (...) array_like
        The index of refraction inside over that outside: 1.5 for glass in air.
    out : (..., 3) float32 array, optional
        For the directions.

    Raises
    ------
    InputError
        If `ior` is not finite and above 0, a vector is not three numbers, or the shapes do not
        broadcast.

    Examples
    --------
    At 45 degrees, a ray can enter glass but cannot leave it:

    >>> nt.mapping.refract([[1, -1, 0], [1, 1, 0]], [0, 1, 0], ior=1.5).reflected.tolist()
    [False, True]
    """
    ratios = finite("ior", reals("ior", ior))
    if (ratios <= 0).any():
        first = int(np.argmax(ratios <= 0))
        raise InputError(
            f"{element('ior', first, ratios.shape)} is {ratios.flat[first]}, but must be above 0"
        )
    inputs = {"view": vectors("view", view), "normals": vectors("normals", normals)}
    inputs["ior"] = ratios[..., None]
    reflected = np.empty(common_shape({name: a.shape[:-1] for name, a in inputs.items()}), bool)
    directions = map_rows(_core.bend_rays, inputs, reflected.view(np.uint8), out=out)
    return Refraction(directions, reflected)
