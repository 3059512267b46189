"""The views of a whole asset, and the sheet that shows them."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from numpy.typing import ArrayLike

from nexttan._base._checks import choice, number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._frames._engines import find_target
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._transform import Transform
from nexttan._maps._conventions import Green, is_green_down
from nexttan.assets._framing import Framing, in_tile
from nexttan.assets._inputs import texture_paths
from nexttan.assets._pictures import check_picture_path, save_figure
from nexttan.assets._preview._parts import PartShader
from nexttan.io._files import PathLike, blaming, refuse_input
from nexttan.io._meshes import named_parts, read_scene
from nexttan.io._scene import Texture
from nexttan.io.images._normal_maps import read_normal_map
from nexttan.preview._camera import Camera
from nexttan.preview._draw import draw
from nexttan.preview._sheet import chosen_panels
from nexttan.preview._stage import LIGHT, ROUGHNESS, SIZE, caption, set_stage
from nexttan.preview._views import Views


def preview_asset(
    source: PathLike,
    destination: PathLike | None = None,
    *,
    name: str | None = None,
    target: str = "blender",
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
    normal_map: PathLike | bool = True,
    tile: int | None = None,
    green: Green | None = None,
    strength: float | None = None,
    mips: bool = True,
    detail: PathLike | None = None,
    detail_green: Green | None = None,
    detail_tile: float | tuple[float, float] = 1,
    detail_strength: float = 1.0,
    transform: Transform | ArrayLike | None = None,
    camera: Camera | None = None,
    light: ArrayLike = LIGHT,
    roughness: float = ROUGHNESS,
    size: int | tuple[int, int] = SIZE,
    views: str | Sequence[str] | None = None,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> Views:
    """The views of a mesh file, with its nodes placed and each material's own normal map.

    Parameters
    ----------
    destination : path, optional
        A .png, .jpg, .svg or .pdf for the sheet of `views`. It needs Matplotlib.
    name : str, optional
        Draw only the parts of this name, as in `read_mesh`.
    quads : {"mikktspace", "fixed", "shortest"}
        How quads are cut; see `triangulate`.
    normal_map : bool or path
        True for the asset's own maps, False for none, or an image to use on every part.
    tile : int, optional
        Only the faces in this UDIM tile. Without it, UVs wrap.
    green, detail_green : {"up", "down"}, optional
        The default is what each material says, as in glTF and USD, or else the target's.
    strength : float, optional
        In place of each material's own.
    detail : path, optional
        A normal map to tile over every part.

    The rest are as in `nt.preview.render` and `read_scene`.

    Examples
    --------
    >>> nt.write_mesh("card.glb", nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    >>> nt.assets.preview_asset("card.glb", "sheet.png", target="threejs", size=64)
    <Views: 64 x 64, card.glb: threejs (normalized basis), no map>
    """
    panels, engine = chosen_panels(views), find_target(target)
    choice("tangents", tangents, get_args(TangentSource))
    choice("quads", quads, get_args(QuadRule))
    is_green_down(green or engine.green)
    if destination is not None:
        check_picture_path(destination)
    details = None
    if detail is not None:
        detail_green = detail_green or green or engine.green
        details = read_normal_map(detail, green=detail_green, max_bytes=max_bytes)
    stage = set_stage(
        size=size,
        camera=camera,
        light=light,
        roughness=roughness,
        transform=transform,
        detail=details,
        detail_tile=detail_tile,
        detail_strength=detail_strength,
        mips=mips,
    )
    strength = None if strength is None else number("strength", strength)
    parts = read_scene(source, max_bytes=max_bytes, allow_outside=allow_outside)

    maps = _map_choice(normal_map)
    if destination is not None:
        given = maps.path if isinstance(maps, Texture) else None
        refuse_input(destination, [given, detail, *texture_paths(parts)])

    with blaming(source):
        parts = in_tile(parts, tile)
    framing = Framing(parts, target, quads)
    shader = PartShader(framing, target, tangents, maps, green, strength, mips, max_bytes)
    with blaming(source):
        arrays = draw(shader.subjects(named_parts(parts, name), stage.matrix), stage, progress)
    title = Path(source).name + (f" ({name})" if name else "")
    about = caption(stage, target, tangents, shader.about_maps())
    result = Views(**arrays, caption=f"{title}: {about}", notes=shader.notes())
    if not result.covered.any():
        result = dataclasses.replace(result, notes=(*result.notes, "nothing is in view from here"))
    if destination is not None:
        save_figure(result.sheet(panels), destination)
    return result


def _map_choice(normal_map: PathLike | bool) -> Texture | bool:
    if isinstance(normal_map, bool):
        return normal_map
    if not isinstance(normal_map, (str, os.PathLike)):
        raise InputError(
            f"normal_map is a {type(normal_map).__name__}, but must be True, False or a path; "
            "nt.preview.render takes an array"
        )
    return Texture(Path(normal_map).name, Path(normal_map))
