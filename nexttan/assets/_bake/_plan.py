"""From the inputs of a bake to the list of maps to make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

import numpy as np

from nexttan._baking._canvas import TriangleGroup
from nexttan._baking._high import HighSurface
from nexttan._baking._low import CagedSurface, LowSurface, cage_points, with_usable_tangents
from nexttan._baking._pair import BakePair
from nexttan._baking._parts import HighPart
from nexttan._baking._settings import BakeSettings
from nexttan._baking._warnings import about_layout
from nexttan._base._checks import Indices
from nexttan._base._notes import Note
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import Surface
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._objects import Geometry, joined_geometries
from nexttan._geometry._transform import Transform
from nexttan._geometry._triangulate import triangulate
from nexttan._maps._udim import reaches_outside, repeat_on_first_tile, tiles_of, triangles_by_tile
from nexttan.assets._bake._inputs import BakeInputs
from nexttan.assets._bake._names import NameMatch
from nexttan.assets._labels import file_labels
from nexttan.io._files import PathLike, blaming
from nexttan.io._meshes import world_mesh
from nexttan.io._scene import Material, Use

Tiles = int | Literal["all"]


@dataclass(eq=False)
class LowPart:
    """A use of the low file, the pair that bakes it, and its triangles' numbers in that pair."""

    use: Use
    surface: Surface
    pair: BakePair
    triangles: Indices


@dataclass(eq=False)
class PlannedMap:
    """The maps of one material and tile."""

    material_label: str
    tile_label: str
    material: Material | None
    tile: int
    parts: dict[LowPart, Indices]
    """Each with those of its triangles that may reach into the tile."""

    @property
    def label(self) -> str:
        """What tells its files from the others: ``_wood.1002``."""
        return self.material_label + self.tile_label

    def groups(self) -> list[TriangleGroup]:
        joined: dict[BakePair, list[Indices]] = {}
        for part, rows in self.parts.items():
            joined.setdefault(part.pair, []).append(part.triangles[rows])
        return [TriangleGroup(pair, np.concatenate(lists)) for pair, lists in joined.items()]

    def path(self, named: PathLike, ending: str = "") -> Path:
        """``crate_wood_ao.1002.png``"""
        stem = Path(named).stem + self.material_label + ending + self.tile_label
        return Path(named).with_stem(stem)


def low_surfaces(
    path: PathLike, lows: list[Use], cages: list[Use], frame: MapFrame, *, exported: bool
) -> list[CagedSurface]:
    """`exported` parts become a glTF's triangles in world space, and are shaded as such."""
    geometries = [use.geometry for use in lows]
    if exported:
        nodes = [(u.name if u.owner is None else u.owner, u.matrix.tobytes()) for u in lows]
        with blaming(path):
            lows, cages = list(map(_applied, lows)), list(map(_applied, cages))
        geometries = _by_node(lows, nodes, frame)
    surfaces = []
    for place, (use, geometry) in enumerate(zip(lows, geometries, strict=True)):
        with blaming(f"{path}: the part {use.name!r}"):
            mesh, cage = with_usable_tangents(frame.triangles(geometry)), None
            if cages:
                cut = triangulate(use.mesh, quads=frame.quads).corners.reshape(-1)
                points = cage_points(cages[place].mesh, use.mesh)[cut]
                cage = Transform(cages[place].matrix).points(points)
            surfaces.append(CagedSurface.of(frame.indexed(mesh, use.matrix).some(), cage))
    return surfaces


def _applied(use: Use) -> Use:
    return replace(use, geometry=Geometry.of(world_mesh([use.part()])), matrix=np.eye(4))


def _by_node(uses: list[Use], nodes: list[tuple[str, bytes]], frame: MapFrame) -> list[Geometry]:
    """Triangles that get their tangents a node at a time, as Blender's importer gives them."""
    members: dict[object, list[Geometry]] = {}
    for use, node in zip(uses, nodes, strict=True):
        triangles = triangle_mesh(with_normals(use.mesh), frame.quads)
        members.setdefault(node, []).append(Geometry.of(triangles))
    joined = {node: iter(joined_geometries(own)) for node, own in members.items()}
    return [next(joined[node]) for node in nodes]


def pair_parts(
    inputs: BakeInputs,
    surfaces: list[CagedSurface],
    highs: list[HighPart],
    matches: list[NameMatch],
    settings: BakeSettings,
    ao_self_only: bool,
) -> list[LowPart]:
    """The low parts in their order, each with the pair that bakes it."""

    @cache
    def high_of(places: tuple[int, ...]) -> HighSurface:
        with blaming(inputs.high_files[inputs.highs[places[0]]]):
            return HighSurface([highs[place] for place in places], two_sided=settings.two_sided)

    everything: Callable[[], HighSurface] | None = None
    if not ao_self_only:
        everything = partial(high_of, tuple(range(len(highs))))
    lows, parts = inputs.lows, {}
    for match in matches:
        low = LowSurface([surfaces[place] for place in match.lows])
        pair = BakePair(low, high_of(tuple(match.highs)), settings, everything)
        for place, triangles in zip(match.lows, low.triangles, strict=True):
            parts[place] = LowPart(lows[place], surfaces[place].surface, pair, triangles)
    return [parts[place] for place in range(len(lows))]


def plan_maps(
    parts: list[LowPart], tile: Tiles, *, per_material: bool
) -> tuple[list[PlannedMap], list[Note]]:
    """One map for each material and tile, and notes on the triangles that none takes."""
    groups: dict[Material | None, list[LowPart]] = {}
    for part in parts:
        groups.setdefault(part.use.material if per_material else None, []).append(part)
    labels = file_labels(list(groups)) if len(groups) > 1 else iter([""])
    maps = []
    notes: list[Note] = []
    for label, (material, members) in zip(labels, groups.items(), strict=True):
        members.sort(key=lambda part: part.surface.source.inverts_green)  # the first has a texel
        origin = members[0].surface.uv_origin
        uvs = repeat_on_first_tile(np.concatenate([part.surface.uvs for part in members]), origin)
        if tile != "all":
            whole = {part: np.arange(len(part.triangles), dtype=np.uint32) for part in members}
            maps.append(PlannedMap(label, "", material, tile, whole))
            notes += labelled(label, about_layout(uvs, origin, tile))
            continue
        tiles = tiles_of(uvs, origin)
        starts = np.cumsum([0, *(len(part.triangles) for part in members)])
        strays = np.count_nonzero(tiles == 0)
        for number, rows in triangles_by_tile(uvs, origin).items():
            strays += np.count_nonzero(
                reaches_outside(uvs[rows[tiles[rows] == number]], origin, number)
            )
            owners, firsts = np.unique(
                np.searchsorted(starts[1:], rows, "right"), return_index=True
            )
            shares = zip(owners, np.split(rows, firsts[1:]), strict=True)
            own = {members[k]: (some - starts[k]).astype(np.uint32) for k, some in shares}
            maps.append(PlannedMap(label, f".{number}", material, number, own))
        if strays:
            text = f"{strays:,} triangles cross a tile's border or lie in no UDIM tile"
            notes += labelled(label, [Note("uvs-outside", text)])
    return maps, notes


def labelled(label: str, notes: Iterable[Note]) -> list[Note]:
    """Notes that say which map they are about, if there are several."""
    prefix = f"{label.lstrip('_.')}: " if label else ""
    return [note._replace(text=prefix + note.text) for note in notes]
