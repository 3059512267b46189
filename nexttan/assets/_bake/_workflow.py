"""Bakes from mesh files to images, or into the low asset."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from nexttan._baking._render import Baker
from nexttan._baking._settings import DEFAULT_RAYS, BakeSettings, IdSource, MapName
from nexttan._baking._warnings import (
    about_colors,
    about_order,
    about_reach,
    about_skew,
    about_texels,
)
from nexttan._baking.passes._pass import BakeScene
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress, part_of
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import MapSpace
from nexttan._maps._raster import FIRST_TILE, checked_tile
from nexttan._maps._texels import Channels
from nexttan.assets._bake._asset import Carrier
from nexttan.assets._bake._inputs import BakeInputs, read_inputs, read_mask
from nexttan.assets._bake._names import Pairing, listed
from nexttan.assets._bake._outputs import BakedMap, Outputs
from nexttan.assets._bake._page import BakePage
from nexttan.assets._bake._plan import (
    PlannedMap,
    Tiles,
    labelled,
    low_surfaces,
    pair_parts,
    plan_maps,
)
from nexttan.assets._bake._sources import HighReader
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io.asset import open_asset
from nexttan.io.images._normal_maps import Storage


@dataclass(frozen=True)
class BakeReport:
    """Names and warnings hold the files' own text: escape them before printing.

    Attributes
    ----------
    maps
        Each map that was baked.
    warnings
        What may have spoiled the bake.
    files
        The images and material libraries that were written for an asset to link to.
    """

    maps: tuple[BakedMap, ...]
    warnings: tuple[str, ...]
    files: tuple[Path, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether any ray found the high mesh."""
        return any(baked.covered > baked.missed for baked in self.maps)


def bake_asset(
    low: PathLike,
    high: PathLike | Sequence[PathLike],
    destination: PathLike,
    *,
    size: int | tuple[int, int] = 2048,
    space: MapSpace = "tangent",
    target: TargetName = "blender",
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
    maps: Sequence[MapName] = ("normal",),
    two_sided: bool = False,
    deskew: bool = False,
    deskew_mask: PathLike | None = None,
    rays: int = DEFAULT_RAYS,
    ao_distance: float | None = None,
    ao_self_only: bool = False,
    curvature_radius: float | None = None,
    id_by: IdSource = "part",
    high_normal_map: bool = True,
    high_target: TargetName | None = None,
    suffixes: tuple[str, str] | None = None,
    report: PathLike | None = None,
    compression: str | None = None,
) -> BakeReport:
    """Bake the detail of the file `high` into maps on the UVs of the file `low`.

    Parameters
    ----------
    low : path
        A mesh file. All distances are in its units.
    high : path, or a sequence of them
        It may be `low`, if that has parts that end in ``_low`` and in ``_high``.
    destination : path
        An image for the normal map, with the target's green. The other maps go beside it, as
        ``map_ao.png`` and so on. With the suffix of `low`, or .glb or .gltf, it is the low asset
        with its tangents and maps. If anything fails, no file is written.
    size : int or (width, height)
        The map's size in texels. One number is a square.
    space : {"tangent", "object"}
        Whether the normals are relative to the tangent frame, or to the mesh's axes.
    target : str
        The shading basis or engine that will decode the map; see `nexttan.TARGETS`.
    front, back : float, optional
        Rays run from `front` outside the low surface to `back` inside it. By default both are
        found from the meshes.
    cage : path, optional
        `low` with its vertices moved outward. Rays then start on it, so `front` is not given.
    samples : int
        Along each axis of a texel.
    padding : int
        How many texels each island grows by, at every mip level.
    tile : int or "all"
        "all" bakes each UDIM tile that is in use, as ``map.1001.png`` and so on.
    axes : str
        What red, green and blue hold in object space, such as ``"x,-z,y"``.
    quads : {"mikktspace", "fixed", "shortest"}
        How the quads of `low` are cut.
    tangents : {"shipped", "mikktspace", "average", "area"}
        "shipped" uses the tangents of `low` if it has any, and else MikkTSpace's.
    per_material : bool
        Whether several materials get a map each, as ``map_wood.png`` and so on, or share one.
    match_names : bool
        Whether a part called ``door_low`` sees only the parts called ``door_high``.
    height : path, optional
        An .exr or .tif image for the signed heights.
    bits : {8, 16, 32}, optional
        For each channel. Floats hold a map's own values, and integers the range in the report.
    channels, max_tilt, mips
        For the normal map: its channel layout, the steepest normal in degrees, and whether a
        compressed file has mip levels.
    signed, dither : bool
        For directions: whether floats run from -1 to 1, and whether integers are dithered.
    allow_outside : bool
        Whether files that the meshes name may lie outside their own folders.
    max_bytes : int
        The most that a file may hold or decode to, and that the high mesh's textures may take.
    progress : callable, optional
        Called with (done, total).
    maps : sequence of str
        Any of "normal", "ao", "bent", "thickness", "curvature", "position", "object", "height",
        "id", "color", "material" and "emission". "material" brings "emission" if `high` has any.
    two_sided : bool
        Whether rays take either side of a face, for a `high` whose winding is arbitrary.
    deskew : bool
        Whether rays follow each face's own normal, and lean only near creases.
    deskew_mask : path, optional
        An image on the UVs of `low`, white where rays follow the face's own normal.
    rays : int
        For each texel of "ao", "bent" and "thickness".
    ao_distance : float, optional
        How far away a surface can hide the sky. By default there is no limit.
    ao_self_only : bool
        Whether only a low part's namesakes hide its sky.
    curvature_radius : float, optional
        How far curvature is averaged. The default is 1/200 of the model's diagonal.
    id_by : {"part", "material"}
        What gets a colour of its own in the "id" map.
    high_normal_map : bool
        Whether the normal maps of `high` add their detail.
    high_target : str, optional
        The engine that those were made for. The default is `target`.
    suffixes : (str, str), optional
        The endings of low and of high names, in place of ``_low``, ``_lo``, ``_lp`` and so on.
    report : path, optional
        An HTML page that shows the maps, the misses and the error.
    compression : str, optional
        The block format of a normal map in .dds or .ktx2, such as "bc7", or "none".

    Returns
    -------
    BakeReport
        `.maps` has an entry for each map of each material and tile.

    Raises
    ------
    InputError
        If an argument is wrong.
    FileError
        If a file cannot be read or written, or an output would replace an input.
    ImportError
        If an extra that it needs is not installed.

    Examples
    --------
    >>> nt.write_mesh("flat.obj", nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    >>> nt.write_mesh("bowl.obj", nt.mapping.parametric_mesh(lambda u, v: (u, v, u * u), 9, 9))
    >>> baked = nt.assets.bake_asset("flat.obj", "bowl.obj", "out.glb", size=64).maps[0]
    >>> baked.covered, baked.missed
    (4096, 0)
    """
    limits = ReadLimits(max_bytes, allow_outside)
    settings = BakeSettings(
        size=size,
        maps=maps,
        space=space,
        target=target,
        axes=axes,
        quads=quads,
        tangents=tangents,
        front=front,
        back=back,
        has_cage=cage is not None,
        two_sided=two_sided,
        deskew=deskew,
        deskew_mask=None if deskew_mask is None else read_mask(deskew_mask, limits),
        samples=samples,
        padding=padding,
        rays=rays,
        ao_distance=ao_distance,
        curvature_radius=curvature_radius,
    )
    tile = "all" if isinstance(tile, str) and tile == "all" else checked_tile(tile)
    pairing = Pairing(suffixes, is_on=match_names)
    reader = HighReader(MapFrame(high_target or target, prefix="high_"), id_by, limits)
    storage = Storage(bits, channels, "up", signed, dither, max_tilt, mips, compression)
    files = Outputs(low, destination, height, storage, settings)
    page = None if report is None else BakePage(report, Path(low).name)

    with open_asset(low, limits) as asset, files.written:
        with ExitStack() as other_files:
            inputs = read_inputs(asset, high, cage, pairing, other_files)
            names = _with_emission(settings.names, inputs)
            highs = reader.parts(inputs.high_files, names, with_normal_maps=high_normal_map)
        frame, asset_path = settings.frame, destination if files.is_asset else None
        carrier = Carrier(asset, inputs, asset_path, tile, frame, names)

        matches, notes = pairing.match(inputs.lows, inputs.highs)
        surfaces = low_surfaces(low, carrier.lows, inputs.cages, frame, exported=carrier.is_new)
        parts = pair_parts(inputs, surfaces, highs, matches, settings, ao_self_only)
        plan, layout_notes = plan_maps(parts, tile, per_material=per_material)
        if not plan:
            raise FileError(f"{low}: has no UVs in any UDIM tile")
        files.expect(plan, names, carrier, inputs.kept_files | {Path(deskew_mask or low)})
        pairs = list(dict.fromkeys(part.pair for part in parts))
        notes += [*about_reach(pairs), *layout_notes, *_about_inputs(inputs), *reader.notes]
        notes += [*carrier.notes(parts), *about_colors(highs, names), *about_skew(pairs)]
        if ao_self_only and all(len(match.highs) == len(highs) for match in matches):
            notes.append(Note("nothing-paired", "--ao-self-only does nothing, since no names pair"))

        baker = Baker(BakeScene(pairs, settings, inputs.to_world[:3, 3]), names)
        baked, texel_notes = _bake_all(baker, plan, files, page, progress)
        if page is not None:
            page.write(files.staged(page.path), notes)
        saved = carrier.save(parts, files.embedded)
    return BakeReport(tuple(baked), texts([*notes, *texel_notes, *saved.notes]), saved.files)


def _bake_all(
    baker: Baker,
    plan: list[PlannedMap],
    files: Outputs,
    page: BakePage | None,
    progress: Progress | None,
) -> tuple[list[BakedMap], list[Note]]:
    """One material and tile at a time, so that only its maps are in memory."""
    baked, notes = [], []
    for done, planned in enumerate(plan):
        result = baker.render(planned.groups(), planned.tile, part_of(progress, done, len(plan)))
        own, own_notes = files.add(planned, result.bake), list(about_texels(result.bake))
        if page is not None:
            page.add(planned.label, result, own, own_notes)
        baked += own
        notes += labelled(planned.label, own_notes)
        del result  # before the next is made
    return baked, notes


def _with_emission(names: tuple[MapName, ...], inputs: BakeInputs) -> tuple[MapName, ...]:
    glows = any(use.material and any(use.material.emission) for use in inputs.highs)
    return (
        (*names, "emission") if glows and "material" in names and "emission" not in names else names
    )


def _about_inputs(inputs: BakeInputs) -> Iterator[Note]:
    yield from inputs.notes
    yield from about_order((use.mesh for use in inputs.lows), (use.mesh for use in inputs.highs))
    if inputs.unmapped:
        yield Note("no-uvs", f"low parts with no UVs are not baked: {listed(inputs.unmapped)}")
