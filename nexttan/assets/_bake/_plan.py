"""From the parts of a low, a high and a cage file to the list of maps to bake."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from nexttan._baking._high import High
from nexttan._baking._low import Low, LowMesh, cut_cage, prepare_piece
from nexttan._baking._pair import Pair
from nexttan._baking._render import PairTriangles
from nexttan._baking._settings import Settings
from nexttan._baking._warnings import about_layout
from nexttan._base._checks import Indices
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._normals import with_normals
from nexttan._geometry._transform import Transform
from nexttan._maps._udim import reaches_outside, repeat_on_first_tile, tiles_of
from nexttan.assets._bake._names import Match
from nexttan.assets._framing import Framing, owned
from nexttan.assets._labels import file_labels
from nexttan.io._files import PathLike, blaming
from nexttan.io._meshes import world_mesh
from nexttan.io._scene import Material, Part

Tiles = int | Literal["all"]


class LowPart(NamedTuple):
    part: Part
    piece: LowMesh
    pair: Pair
    triangles: Indices
    """The numbers that the piece's triangles have in the pair."""


class PlannedMap(NamedTuple):
    label: str
    """What tells its file from the others: ``_wood.1002``."""
    material: Material | None
    tile: int
    lows: list[LowPart]

    def shares(self) -> list[PairTriangles]:
        joined: dict[Pair, list[Indices]] = {}
        for low in self.lows:
            joined.setdefault(low.pair, []).append(low.triangles)
        return [PairTriangles(pair, np.concatenate(lists)) for pair, lists in joined.items()]

    def path(self, named: PathLike) -> Path:
        return Path(named).with_stem(Path(named).stem + self.label)


def prepare_pieces(
    low: PathLike,
    parts: list[Part],
    cages: list[Part] | None,
    settings: Settings,
    *,
    exported: bool,
) -> list[LowMesh]:
    """`exported` parts become a glTF's triangles in world space, and are shaded as such."""
    target, quads = settings.target, settings.quads
    shapes, cut_cages = [], []
    for place, part in enumerate(parts):
        with blaming(low):
            mesh = world_mesh([part]) if exported else part.mesh
            cage = None if cages is None else _placed_cage(cages[place], mirror_faces=exported)
        with blaming(f"{low}: the part {part.name!r}"):
            cut_cages.append(cage and cut_cage(cage, mesh, quads))
        if exported:
            mesh = triangle_mesh(with_normals(mesh), quads)
            part = owned(dataclasses.replace(part, mesh=mesh))
        shapes.append(part)

    framing, pieces = Framing(shapes, target, quads), []
    for part, cage in zip(shapes, cut_cages, strict=True):
        with blaming(f"{low}: the part {part.name!r}"):
            mesh = framing.triangles(part.mesh, settings.tangents)
            matrix = None if exported else part.matrix
            pieces.append(prepare_piece(mesh, target, matrix=matrix, cage=cage))
    return pieces


def _placed_cage(cage: Part, *, mirror_faces: bool) -> Mesh:
    """The cage in world space, with its corners in the order of the low mesh's."""
    if mirror_faces:
        return world_mesh([cage])
    points = Transform(cage.matrix).points(cage.mesh.positions)
    return dataclasses.replace(cage.mesh, positions=points)


def pair_parts(
    parts: list[Part],
    pieces: list[LowMesh],
    matches: list[Match],
    settings: Settings,
    high: PathLike,
) -> list[LowPart]:
    """The low parts in their order, each with the pair that bakes it."""
    found = {}
    for places, highs in matches:
        with blaming(high):
            shapes = [dataclasses.replace(part, mesh=_shape(part.mesh)) for part in highs]
            detail = High(world_mesh(shapes))
        pair, first = Pair(Low([pieces[place] for place in places]), detail, settings), 0
        for place in places:
            triangles = np.arange(first, first + len(pieces[place].surface.faces), dtype=np.uint32)
            found[place] = LowPart(parts[place], pieces[place], pair, triangles)
            first += len(triangles)
    return [found[place] for place in range(len(parts))]


def _shape(mesh: Mesh) -> Mesh:
    return dataclasses.replace(mesh, uvs=None, uv_indices=None, tangents=None)


def plan_maps(
    lows: list[LowPart], tile: Tiles, *, per_material: bool
) -> tuple[list[PlannedMap], list[str]]:
    """One map for each material and tile, and warnings about the triangles that none takes."""
    groups: dict[Material | None, list[LowPart]] = {}
    for low in lows:
        groups.setdefault(low.part.material if per_material else None, []).append(low)
    labels = file_labels(list(groups)) if len(groups) > 1 else iter([""])
    maps = []
    warnings: list[str] = []
    for label, (material, members) in zip(labels, groups.items(), strict=True):
        origin = members[0].part.mesh.uv_origin
        uvs = repeat_on_first_tile(
            np.concatenate([low.piece.surface.uvs for low in members]), origin
        )
        if tile != "all":
            maps.append(PlannedMap(label, material, tile, members))
            warnings += labelled(label, about_layout(uvs, origin, tile))
            continue
        tiles = tiles_of(uvs, origin)
        strays = np.count_nonzero(tiles == 0)
        for number in sorted(set(tiles.tolist()) - {0}):
            strays += np.count_nonzero(reaches_outside(uvs[tiles == number], origin, number))
            maps.append(PlannedMap(f"{label}.{number}", material, number, members))
        if strays:
            warning = f"{strays:,} triangles cross a tile's border or lie in no UDIM tile"
            warnings += labelled(label, [warning])
    return maps, warnings


def labelled(label: str, warnings: Iterable[str]) -> list[str]:
    """Warnings that say which map they are about, if there are several."""
    return [f"{label.lstrip('_.')}: {warning}" if label else warning for warning in warnings]
