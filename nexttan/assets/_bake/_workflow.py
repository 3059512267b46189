"""Bakes from mesh files to images, or to a glTF asset that is ready to view."""

from dataclasses import dataclass
from pathlib import Path

from nexttan._baking._render import render
from nexttan._baking._settings import Settings
from nexttan._baking._warnings import (
    about_cut,
    about_order,
    about_reach,
    about_tangents,
    about_texels,
)
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import texts
from nexttan._base._progress import Progress, part_of
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import MapSpace
from nexttan._maps._raster import FIRST_TILE, checked_tile
from nexttan._maps._texels import Channels
from nexttan.assets._bake._gltf import mapped_parts
from nexttan.assets._bake._names import listed, match_parts, stem_of
from nexttan.assets._bake._outputs import BakedMap, Outputs
from nexttan.assets._bake._plan import Tiles, labelled, pair_parts, plan_maps, prepare_pieces
from nexttan.assets._framing import scales_unevenly
from nexttan.assets._inputs import texture_paths
from nexttan.io._export import as_nodes
from nexttan.io._files import PathLike, blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import named_parts, read_scene
from nexttan.io._scene import Part
from nexttan.io.asset import open_asset
from nexttan.io.images._normal_maps import Storage
from nexttan.io.scenes.gltf import write_parts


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
    settings = Settings(
        size, space, target, front, back, cage is not None, samples, padding, axes, quads, tangents
    )
    tile = "all" if isinstance(tile, str) and tile == "all" else checked_tile(tile)
    storage = Storage(bits, channels, "up", signed, dither, max_tilt, mips)
    files = Outputs(destination, height, storage, settings)

    parts, bare, highs, cages = _read(low, high, cage, max_bytes, allow_outside)
    matches, warnings = match_parts(parts, highs, by_name=match_names)
    pieces = prepare_pieces(low, parts, cages, settings, exported=files.is_asset)
    lows = pair_parts(parts, pieces, matches, settings, high)
    plan, layout_warnings = plan_maps(lows, tile, per_material=per_material)
    if not plan:
        raise FileError(f"{low}: has no UVs in any UDIM tile")
    colors = texture_paths([*parts, *bare, *highs], normal_maps=False)  # a new bake replaces those
    files.refuse_clashes(plan, [low, high, cage, *colors])
    warnings += about_order((part.mesh for part in parts), (part.mesh for part in highs))
    warnings += [*about_reach(low.pair for low in lows), *layout_warnings]
    if bare:
        warnings.append(f"low parts with no UVs are not baked: {listed(bare)}")
    if files.is_asset:
        with open_asset(low, ReadLimits(max_bytes, allow_outside)) as asset:
            warnings += texts(asset.left_out() if asset.shown else [])
    else:
        warnings += about_cut((part.mesh for part in parts), quads)
        warnings += about_tangents((part.mesh for part in parts), settings)
        warnings += _about_scale(parts, settings)

    maps = []
    with files.written:
        for done, planned in enumerate(plan):
            own_progress = part_of(progress, done, len(plan))
            result = render(planned.shares(), planned.tile, settings, own_progress)
            maps.append(files.add(planned, result))
            warnings += labelled(planned.label, about_texels(result))
            del result  # before the next is made
        if files.is_asset:
            drawn = [*mapped_parts(lows, files.embedded), *bare]
            warnings += texts(write_parts(destination, as_nodes(drawn), add_tangents=False))
    return BakeReport(tuple(maps), tuple(warnings))


def _about_scale(parts: list[Part], settings: Settings) -> list[str]:
    uneven = [part for part in parts if scales_unevenly(part.matrix)]
    if settings.space == "object" or not uneven:
        return []
    return [
        "low parts are scaled unevenly, and Blender applies a map before such a scale while this "
        f"one is for after it; apply the scale first, or bake to GLB: {listed(uneven)}"
    ]


def _read(
    low: PathLike, high: PathLike, cage: PathLike | None, max_bytes: int, allow_outside: bool
) -> tuple[list[Part], list[Part], list[Part], list[Part] | None]:
    """The low parts with UVs and without, the high parts, and a cage for each of the first."""

    def read(path: PathLike) -> list[Part]:
        with blaming(path):
            parts = read_scene(path, max_bytes=max_bytes, allow_outside=allow_outside)
            return named_parts([part for part in parts if part.mesh.face_count], None)

    lows, highs = read(low), read(high)
    if Path(low).samefile(high) and any(stem_of(part, "low") is not None for part in lows):
        lows = [part for part in lows if stem_of(part, "low") is not None]
        highs = [part for part in highs if stem_of(part, "low") is None] or lows
    mapped = [part for part in lows if part.mesh.uvs is not None]
    if not mapped:
        raise FileError(f"{low}: has no UVs, so a map has no place on it; unwrap it first")
    cages = None if cage is None else read(cage)
    if cages is not None:
        if len(cages) != len(lows):
            raise FileError(
                f"{cage}: has {len(cages):,} parts, but must have the low file's {len(lows):,}, "
                "with the same objects and materials in the same order"
            )
        cages = [own for own, part in zip(cages, lows, strict=True) if part.mesh.uvs is not None]
    return mapped, [part for part in lows if part.mesh.uvs is None], highs, cages
