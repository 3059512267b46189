"""Combining one texture's samples with another's."""

from __future__ import annotations

from typing import Literal, get_args

from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, choice, reals
from nexttan._base._errors import InputError
from nexttan._base._rows import map_rows

LayerMode = Literal["multiply", "add", "add-signed", "subtract", "replace"]


def combine(
    base: ArrayLike,
    layer: ArrayLike,
    *,
    mode: LayerMode = "multiply",
    weight: ArrayLike = 1.0,
    out: Floats | None = None,
) -> Floats:
    """Lay one set of colours over another, as OpenGL's texture combiners do, but unclamped.

    Parameters
    ----------
    base, layer : array_like, (..., channels)
        Images or samples, with 1 as white. One channel, or one number, stands for all channels.
    mode : {"multiply", "add", "add-signed", "subtract", "replace"}
        "add-signed" is ``base + layer - 0.5``, for detail maps.
    weight : array_like, (...)
        How far to go from `base` to that result. A decal is "replace", weighted by its alpha.
    out : float32 array, optional
        It may be `base`, to stack layers in place.

    Raises
    ------
    InputError
        If the numbers of channels differ and neither is 1, or the shapes do not broadcast.

    Examples
    --------
    >>> colour, light = [(1.0, 0.5, 0.0), (1.0, 1.0, 1.0)], [[0.5], [0.25]]
    >>> nt.texture.combine(colour, light).tolist()
    [[0.5, 0.25, 0.0], [0.25, 0.25, 0.25]]
    """
    inputs = {"base": _as_colours("base", base), "layer": _as_colours("layer", layer)}
    below, above = (colours.shape[-1] for colours in inputs.values())
    if 0 in (below, above) or (below != above and 1 not in (below, above)):
        raise InputError(
            f"base has {below} channels and layer has {above}, but they must match or one must "
            "have 1; for a grey image, pass image[..., None]"
        )
    inputs["weight"] = reals("weight", weight)[..., None]
    channels = max(below, above)
    options = (below < channels, above < channels, choice("mode", mode, get_args(LayerMode)))
    return map_rows(_core.combine_layers, inputs, *options, channels, width=channels, out=out)


def _as_colours(name: str, value: ArrayLike) -> Floats:
    colours = reals(name, value)
    return colours if colours.ndim else colours[None]
