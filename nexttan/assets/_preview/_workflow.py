"""The views of a whole asset, and the sheet that shows them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from numpy.typing import ArrayLike

from nexttan._base._checks import choice, number
from nexttan._base._errors import FileError, InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._geometry._transform import Transform
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._raster import checked_tile
from nexttan._maps._texels import Channels
from nexttan.assets._check._findings import Finding
from nexttan.assets._check._workflow import IS_IMAGE, check_asset
from nexttan.assets._pictures import check_picture_path, save_figure
from nexttan.assets._preview._lone_map import Shape
from nexttan.assets._preview._marks import marked
from nexttan.assets._preview._materials import Materials
from nexttan.assets._preview._subject import asset_subject, map_subject
from nexttan.io._files import PathLike, refuse_input
from nexttan.io._formats import for_input
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io._textures import read_normal_map
from nexttan.preview._camera import Camera, Up, UprightCamera
from nexttan.preview._draw import draw
from nexttan.preview._sheet import chosen_panels
from nexttan.preview._stage import LIGHT, ROUGHNESS, SIZE, Stage, caption, set_stage
from nexttan.preview._views import Views


def preview_asset(
    source: PathLike,
    destination: PathLike | None = None,
    *,
    name: str | None = None,
    target: TargetName = "blender",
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
    shape: Shape = "card",
    mark_findings: bool = False,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
) -> Views:
    """The views of a mesh file, with its nodes placed and each material's own normal map.

    `source` may also be a normal map alone.

    Parameters
    ----------
    source : path
        A mesh file or an image.
    destination : path, optional
        A .png, .jpg, .svg or .pdf for the sheet of `views`. It needs Matplotlib.
    name : str, optional
        Draw only the parts of this name.
    target : str
        The engine or shading basis to shade as; see `nt.TARGETS`.
    tangents : {"shipped", "mikktspace", "average", "area"}
        "shipped" is the file's own. Where it has none, the preview does what `target` does.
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
        Scales the map's slopes, in place of each material's own strength.
    mips : bool
        Whether maps are read trilinearly, as engines do, or always at their full size.
    detail : path, optional
        A normal map to tile over every part.
    detail_tile : float or (float, float)
        How often the detail repeats, along u and along v.
    detail_strength : float
        Scales the detail's slopes.
    transform : Transform or matrix, optional
        Places the whole asset, as a parent node would.
    camera : nt.preview.Camera, optional
        The default has the up axis that the file states.
    light : (azimuth, elevation)
        Degrees to the right of the camera, and above it.
    roughness : float
        Of the lit view, from 0.02 to 1.
    size : int or (width, height)
        Of each view, in pixels.
    views : str or sequence of str, optional
        The panels of the sheet, such as "lit" and "angle". The default is all nine.
    allow_outside : bool
        Whether to read files that the asset names outside its own folder.
    max_bytes : int
        The most that a file may decode to.
    progress : callable, optional
        Called with how much is done, and the total.
    shape : {"card", "sphere"}
        What a normal map alone is shown on.
    mark_findings : bool
        Run `check_asset` with the same options, and put its findings into `Views.marks`.
    input_channels : {2, 3, "dxt5nm"} or str, optional
        The channel layout of the maps, but not of the detail. By default it is found from each.
    input_signed : bool, optional
        Whether maps of floats run from -1 to 1.

    Raises
    ------
    InputError
        If an argument is out of range.
    FileError
        If `source`, `normal_map` or `detail` cannot be read, or there is nothing to draw. A map
        of the asset's own that cannot be read is drawn as flat, with a note.

    Examples
    --------
    >>> nt.write_mesh("card.glb", nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    >>> nt.assets.preview_asset("card.glb", "sheet.png", target="threejs", size=64)
    <Views: 64 x 64, card.glb: threejs (normalized basis), no map>
    """
    panels, frame = chosen_panels(views), MapFrame(target, tangents=tangents, quads=quads)
    limits, given = ReadLimits(max_bytes, allow_outside), _given_map(normal_map)
    tile = None if tile is None else checked_tile(tile)
    choice("shape", shape, get_args(Shape))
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

    def drawn() -> Views:  # the maps are let go before the sheet needs memory
        materials = Materials(frame, limits, green, strength, mips, input_channels, input_signed)
        if destination is not None:
            refuse_input(destination, [source, given.path if given else None, detail])
        if not for_input(source, IS_IMAGE):
            maps, posed = given or bool(normal_map), not mark_findings
            subject = asset_subject(source, destination, name, maps, materials, posed=posed)
        elif given or name:
            raise FileError(f"{source}: is an image, so it has no parts and takes no other map")
        else:
            subject = map_subject(source, shape, bool(normal_map), materials)
        with subject as shown:
            upright = _upright(stage, shown.up)
            drawing = draw(materials.drawables(shown.uses, stage.matrix, tile), upright, progress)
        notes = [*shown.notes, *materials.notes()]
        if not drawing.views.covered.any():
            notes.append(Note("out-of-view", "nothing is in view from here"))
        marks, unmarked = marked(findings, shown, stage.matrix, drawing)
        title = Path(source).name + (f" ({name})" if name else "")
        about = f"{title}: {caption(stage, target, tangents, materials.about_maps())}"
        return replace(drawing.views, caption=about, notes=texts(notes + unmarked), marks=marks)

    findings: Sequence[Finding] = ()
    if mark_findings:
        findings = check_asset(
            source,
            normal_map=given.path if given else None,
            target=target,
            tangents=tangents,
            quads=quads,
            tile=tile,
            green=green,
            allow_outside=allow_outside,
            max_bytes=max_bytes,
        ).findings
    result = drawn()
    if destination is not None:
        save_figure(result.sheet(panels), destination)
    return result


def _upright(stage: Stage, up: Up) -> Stage:
    if isinstance(stage.camera, UprightCamera):
        return replace(stage, camera=replace(stage.camera, up=up))
    return stage


def _given_map(normal_map: PathLike | bool) -> Texture | None:
    if isinstance(normal_map, bool):
        return None
    if not isinstance(normal_map, (str, os.PathLike)):
        raise InputError(
            f"normal_map is a {type(normal_map).__name__}, but must be True, False or a path; "
            "nt.preview.render takes an array"
        )
    return Texture(Path(normal_map).name, Path(normal_map))
