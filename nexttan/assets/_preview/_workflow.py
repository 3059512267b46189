"""The views of a whole asset, and the sheet that shows them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from nexttan._base._checks import number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._transform import Transform
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._raster import checked_tile
from nexttan.assets._pictures import check_picture_path, save_figure
from nexttan.assets._preview._materials import Materials
from nexttan.io._files import PathLike, blaming, refuse_input
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import check_instances, named_parts
from nexttan.io._scene import Material, Texture
from nexttan.io._textures import read_normal_map
from nexttan.io.asset import open_asset
from nexttan.preview._camera import Camera, UprightCamera
from nexttan.preview._draw import draw
from nexttan.preview._sheet import chosen_panels
from nexttan.preview._stage import LIGHT, ROUGHNESS, SIZE, Stage, caption, set_stage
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
        Only the faces in this UDIM tile. Without it, a UDIM set is drawn whole, and UVs wrap
        around any other map.
    green, detail_green : {"up", "down"}, optional
        The default is what each material says, as in glTF and USD, or else the target's.
    strength : float, optional
        In place of each material's own.
    detail : path, optional
        A normal map to tile over every part.
    camera : nt.preview.Camera, optional
        The default has the up axis that the file states.

    The rest are as in `nt.preview.render` and `read_scene`.

    Examples
    --------
    >>> nt.write_mesh("card.glb", nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    >>> nt.assets.preview_asset("card.glb", "sheet.png", target="threejs", size=64)
    <Views: 64 x 64, card.glb: threejs (normalized basis), no map>
    """
    panels, frame = chosen_panels(views), MapFrame(target, tangents=tangents, quads=quads)
    limits, given = ReadLimits(max_bytes, allow_outside), _given_map(normal_map)
    tile = None if tile is None else checked_tile(tile)
    is_green_down(green or frame.green)
    if destination is not None:
        check_picture_path(destination)
    details = None
    if detail is not None:
        detail_green = detail_green or green or frame.green
        details = read_normal_map(detail, green=detail_green, max_bytes=max_bytes)
    stage = set_stage(
        size=size,
        camera=UprightCamera() if camera is None else camera,
        light=light,
        roughness=roughness,
        transform=transform,
        detail=details,
        detail_tile=detail_tile,
        detail_strength=detail_strength,
        mips=mips,
    )
    strength = None if strength is None else number("strength", strength)

    def drawn(stage: Stage) -> Views:  # the asset is let go before the sheet needs memory
        materials = Materials(frame, limits, green, strength, mips)
        with open_asset(source, limits) as asset, blaming(source):
            if destination is not None:
                refuse_input(destination, [given.path if given else None, detail, *asset.files])
            uses = named_parts(asset.shown, name)
            check_instances(uses, limits)
            if given:
                materials.require(given)
            if normal_map is not True:
                material = Material("", normal_texture=given)
                uses = [replace(use, material=material) for use in uses]
            if isinstance(stage.camera, UprightCamera):
                stage = replace(stage, camera=replace(stage.camera, up=asset.space.up or "y"))
            seen = draw(materials.drawables(uses, stage.matrix, tile), stage, progress).views
            notes = asset.notes + materials.notes()
        notes += [Note("out-of-view", "nothing is in view from here")] * (not seen.covered.any())
        title = Path(source).name + (f" ({name})" if name else "")
        about = caption(stage, target, tangents, materials.about_maps())
        return replace(seen, caption=f"{title}: {about}", notes=texts(notes))

    result = drawn(stage)
    if destination is not None:
        save_figure(result.sheet(panels), destination)
    return result


def _given_map(normal_map: PathLike | bool) -> Texture | None:
    if isinstance(normal_map, bool):
        return None
    if not isinstance(normal_map, (str, os.PathLike)):
        raise InputError(
            f"normal_map is a {type(normal_map).__name__}, but must be True, False or a path; "
            "nt.preview.render takes an array"
        )
    return Texture(Path(normal_map).name, Path(normal_map))
