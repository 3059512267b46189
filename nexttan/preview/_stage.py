"""What is to be drawn, and the options that hold for all of it, checked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Floats, finite, image_size, number, tile_counts
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_PREVIEW_SIDE
from nexttan._frames._engines import TANGENT_BASES, TargetName, find_target
from nexttan._frames._surface import IndexedSurface
from nexttan._geometry._transform import Transform
from nexttan._maps._texel_array import Wraps
from nexttan._maps._texels import normal_image
from nexttan.preview._camera import Camera, numbers, orbit
from nexttan.texture import mip_chain

SIZE, LIGHT, ROUGHNESS = 400, (-40.0, 35.0), 0.3


class NormalMap(NamedTuple):
    levels: list[Floats]
    wrap: Wraps


class Drawable(NamedTuple):
    """A surface and its map. The map is asked for only if the surface is seen."""

    surface: IndexedSurface
    has_uvs: bool
    normal_map: Callable[[], NormalMap | None] = lambda: None
    strength: float = 1
    double_sided: bool = False


@dataclass(frozen=True)
class Stage:
    """See `set_stage`."""

    size: tuple[int, int] = SIZE, SIZE
    camera: Camera = field(default_factory=Camera)
    lamp: Doubles = field(default_factory=lambda: orbit(*LIGHT)[2])  # in the camera's space
    roughness: float = ROUGHNESS
    matrix: Doubles = field(default_factory=lambda: np.eye(4))
    detail: NormalMap | None = None
    detail_tile: tuple[float, float] = 1, 1
    detail_strength: float = 1


def set_stage(
    *,
    size: int | tuple[int, int],
    camera: Camera | None,
    light: ArrayLike,
    roughness: float,
    transform: Transform | ArrayLike | None,
    detail: ArrayLike | None,
    detail_tile: float | tuple[float, float],
    detail_strength: float,
    mips: bool,
) -> Stage:
    """The arguments of `render` that do not depend on the mesh."""
    sides = image_size("size", size)
    if max(sides) > MAX_PREVIEW_SIDE:
        raise InputError(
            f"size is {sides[0]:,} x {sides[1]:,}, but a view is at most {MAX_PREVIEW_SIDE:,} "
            "pixels a side; zoom in to see more"
        )
    if not isinstance(camera, Camera | None):
        raise InputError(f"camera is {camera!r}, but must be an nt.preview.Camera")
    return Stage(
        sides,
        camera or Camera(),
        orbit(*numbers("light", light, "azimuth", "elevation"))[2],
        number("roughness", roughness, minimum=0.02, maximum=1),
        _one_matrix(transform),
        None if detail is None else as_normal_map("detail", detail, "repeat", mips),
        tile_counts("detail_tile", detail_tile),
        number("detail_strength", detail_strength),
    )


def as_normal_map(name: str, normals: ArrayLike, wrap: Wraps, mips: bool) -> NormalMap:
    """Decoded normals as a GPU holds them: its mip levels are plain means."""
    image = finite(name, normal_image(name, normals))
    return NormalMap(mip_chain(image) if mips else [image], wrap)


def caption(stage: Stage, target: TargetName, tangents: str, about_map: str) -> str:
    """The choices that decide what the views show."""
    basis = find_target(target).basis
    words = [f"{basis} basis" if basis == target else f"{target} ({basis} basis)"]
    words += [f"{tangents} tangents"] * (basis in TANGENT_BASES and tangents != "shipped")
    words += [about_map]
    if stage.detail is not None:
        across, up = stage.detail_tile
        words += [f"detail tiled {across:g} x {up:g} at strength {stage.detail_strength:g}"]
    words += ["transformed"] * (not np.array_equal(stage.matrix, np.eye(4)))
    return ", ".join(words)


def _one_matrix(transform: Transform | ArrayLike | None) -> Doubles:
    if not isinstance(transform, Transform):
        transform = Transform(np.eye(4) if transform is None else transform)
    if transform.shape:
        raise InputError(f"transform is a stack of shape {transform.shape}, but must be one")
    return transform.matrix
