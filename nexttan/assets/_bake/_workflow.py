"""Bakes from mesh files to images, or to a glTF asset that is ready to view."""

from collections.abc import Iterator
from dataclasses import dataclass

from nexttan._baking._render import render
from nexttan._baking._settings import BakeSettings
from nexttan._baking._warnings import (
    about_cut,
    about_order,
    about_reach,
    about_tangents,
    about_texels,
)
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress, part_of
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._matrices import scales_unevenly
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import MapSpace
from nexttan._maps._raster import FIRST_TILE, checked_tile
from nexttan._maps._texels import Channels
from nexttan.assets._bake._asset import mapped_asset
from nexttan.assets._bake._inputs import BakeInputs, read_inputs
from nexttan.assets._bake._names import listed, match_parts
from nexttan.assets._bake._outputs import BakedMap, Outputs
from nexttan.assets._bake._plan import Tiles, labelled, low_surfaces, pair_parts, plan_maps
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io.asset import open_asset
from nexttan.io.images._normal_maps import Storage


@dataclass(frozen=True)
class BakeReport:
    """Names and warnings hold the files' own text: escape them before printing."""

    maps: tuple[BakedMap, ...]
    warnings: tuple[str, ...]

    @property
    def passed(self) -> bool:
        """Whether any ray found the high mesh."""
        return any(baked.covered > baked.missed for baked in self.maps)


def bake_asset(
    low: PathLike,
    high: PathLike,
    destination: PathLike,
    *,
    size: int | tuple[int, int] = 2048,
    space: MapSpace = "tangent",
    target: str = "blender",
    front: float | None = None,
    back: float | None = None,
    cage: PathLike | None = None,
    samples: int = 1,
    padding: int = 16,
    tile: Tiles = FIRST_TILE,
    axes: str = SAME_AXES,
    quads: QuadRule = "mikktspace",
    tangents: TangentSource = "shipped",
    per_material: bool = True,
    match_names: bool = True,
    height: PathLike | None = None,
    bits: int | None = None,
    channels: Channels | None = None,
    signed: bool = False,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> BakeReport:
    """Bake the file `high` onto the file `low`, as `nexttan.bake` does with meshes.

    Parameters
    ----------
    low, high, cage : path
        Mesh files. `low` and `high` may be one file, whose parts end in ``_low`` and ``_high``.
        The others are converted to the units and axes of `low`, in which all distances are.
    destination : path
        An image, with the target's green; or .glb or .gltf, for the low mesh with its tangents and
        maps, green up. If anything fails, no file is written.
    tile : int or "all"
        "all" bakes each UDIM tile that is in use, as ``map.1001.png`` and so on.
    per_material : bool
        Whether several materials get a map each, as ``map_wood.png`` and so on, or share one.
    match_names : bool
        Whether a part called ``door_low`` sees only the parts called ``door_high``.
    height : path, optional
        An .exr or .tif image for the signed heights.
    bits, channels, signed, dither, max_tilt, mips
        As in `nexttan.write_normal_map`.

    Examples
    --------
    >>> nt.write_mesh("flat.obj", nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    >>> nt.write_mesh("bowl.obj", nt.mapping.parametric_mesh(lambda u, v: (u, v, u * u), 9, 9))
    >>> baked = nt.assets.bake_asset("flat.obj", "bowl.obj", "out.glb", size=64).maps[0]
    >>> baked.covered, baked.missed
    (4096, 0)
    """
    frame = MapFrame(target, space, tangents, quads, axes)
    settings = BakeSettings(frame, size, front, back, cage is not None, samples, padding)
    tile = "all" if isinstance(tile, str) and tile == "all" else checked_tile(tile)
    storage = Storage(bits, channels, "up", signed, dither, max_tilt, mips)
    files = Outputs(destination, height, storage, space)

    with open_asset(low, ReadLimits(max_bytes, allow_outside)) as asset, files.written:
        inputs = read_inputs(asset, high, cage)
        matches, notes = match_parts(inputs.lows, inputs.highs, by_name=match_names)
        surfaces = low_surfaces(low, inputs.lows, inputs.cages, frame, exported=files.is_asset)
        parts = pair_parts(inputs.lows, surfaces, matches, settings, high)
        plan, layout_notes = plan_maps(parts, tile, per_material=per_material)
        if not plan:
            raise FileError(f"{low}: has no UVs in any UDIM tile")
        files.refuse_clashes(plan, inputs.kept_files)
        notes += [*about_reach(part.pair for part in parts), *layout_notes]
        notes += _about_inputs(inputs, frame, exported=files.is_asset)

        maps = []
        for done, planned in enumerate(plan):
            own_progress = part_of(progress, done, len(plan))
            result = render(planned.groups(), planned.tile, settings, own_progress)
            maps.append(files.add(planned, result))
            notes += labelled(planned.label, about_texels(result))
            del result  # before the next is made
        if files.is_asset:
            mapped = mapped_asset(asset, inputs, parts, files.embedded)
            notes += mapped.save(destination, whole_objects=True).notes
    return BakeReport(tuple(maps), texts(notes))


def _about_inputs(inputs: BakeInputs, frame: MapFrame, *, exported: bool) -> Iterator[Note]:
    meshes = [use.mesh for use in inputs.lows]
    yield from inputs.notes
    yield from about_order(meshes, (use.mesh for use in inputs.highs))
    if inputs.unmapped:
        yield Note("no-uvs", f"low parts with no UVs are not baked: {listed(inputs.unmapped)}")
    if exported:  # then the triangles, the tangents and the scale go with the map
        return
    yield from about_cut(meshes, frame.quads)
    yield from about_tangents(meshes, frame)
    uneven = [use for use in inputs.lows if scales_unevenly(use.matrix)]
    if uneven and frame.space == "tangent":
        yield Note(
            "uneven-scale",
            "low parts are scaled unevenly, and Blender applies a map before such a scale "
            "while this one is for after it; apply the scale first, or bake to GLB: "
            + listed(uneven),
        )
