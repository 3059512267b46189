"""The low mesh with its tangents and baked maps, as an asset."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nexttan._baking._low import usable_tangents
from nexttan._baking._settings import MapName
from nexttan._baking._warnings import about_cut, about_tangents
from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._pieces import split_faces
from nexttan._maps._conventions import Green
from nexttan._maps._raster import FIRST_TILE
from nexttan._maps._udim import reaches_outside, tiles_of
from nexttan.assets._bake._inputs import BakeInputs
from nexttan.assets._bake._names import listed
from nexttan.assets._bake._plan import LowPart, PlannedMap, Tiles
from nexttan.assets._bake._sources import painted_mesh
from nexttan.io._export import EXPORTS
from nexttan.io._files import PathLike, suffix_of
from nexttan.io._rearranged import rearranged
from nexttan.io._scene import Channel, Material, Texture, Use, textures_of
from nexttan.io.asset import Asset, Saved
from nexttan.io.images._normal_maps import Storage

#: The slots that each map fills, with the channel that each reads. A later map wins a slot.
SLOTS: Mapping[MapName, Mapping[str, Channel | None]] = {
    "normal": {"normal": None},
    "color": {"color": None},
    "emission": {"emission": None},
    "material": {"occlusion": "r", "roughness": "g", "metalness": "b"},
    "ao": {"occlusion": "r"},
}


class EmbeddedMap(NamedTuple):
    planned: PlannedMap
    name: MapName
    data: bytes
    stem: str
    """The output's, which names the image if it becomes a file."""


class Carrier:
    """What takes the tangents and the maps: the low file itself, or a new glTF file of its parts.

    Without a `path` there are only images.
    """

    def __init__(
        self,
        low: Asset,
        inputs: BakeInputs,
        path: PathLike | None,
        tile: Tiles,
        frame: MapFrame,
        names: Collection[MapName],
    ) -> None:
        self._low, self._inputs, self._path, self._frame = low, inputs, path, frame
        self._names = names
        self.is_new = path is not None and not self._can_edit(path, tile)
        self._holds_tangents = path is not None and (self.is_new or low.holds_tangents(path))
        edits_tangents = self._holds_tangents and not self.is_new and "normal" in names
        self._reframed = {
            use: low.holder_of(use.geometry).obstacle
            for use in inputs.lows
            if edits_tangents and _needs_new_tangents(use, frame)
        }
        for use, obstacle in self._reframed.items():
            if not obstacle:
                low.set_tangents(use.geometry, frame.tangent_rule)
        if self._reframed and (obstacle := low.obstacle(path)):
            raise FileError(f"{low.path}: {obstacle}")
        slotted = [name for name in names if name in SLOTS and path is not None]
        has_tiles = bool(slotted) and _needs_udim(inputs.lows)
        if has_tiles and tile != "all":
            _refuse_udim_loss(low, inputs.lows, slotted)
        self._obstacles = {n: self._obstacle(n, has_tiles and tile == "all") for n in slotted}

    def takes(self, name: MapName) -> bool:
        """Whether that map goes into its materials. If not, it is an image beside it."""
        return self._obstacles.get(name) == ""

    @property
    def green(self) -> Green:
        """Up where a material says so, and else the target's."""
        says_green = self._path is not None and (self.is_new or self._low.format.states_green)
        return "up" if says_green else self._frame.green

    @property
    def lows(self) -> list[Use]:
        """As they are to be baked: without the tangents that will be replaced."""
        return [
            replace(use, geometry=_without_tangents(use.geometry)) if use in self._reframed else use
            for use in self._inputs.lows
        ]

    def notes(self, parts: list[LowPart]) -> Iterator[Note]:
        lows, names = self._inputs.lows, self._names
        for name, obstacle in self._obstacles.items():
            if obstacle:
                yield Note("no-slot", f"the {name} map is an image beside the asset: {obstacle}")
        if not self._holds_tangents and {"normal", "bent"} & set(names):
            yield from about_cut((use.mesh for use in lows), self._frame.quads)
            yield from about_tangents((use.mesh for use in lows), self._frame)
        for use, obstacle in self._reframed.items():
            if obstacle:
                yield Note("tangents-kept", f"{use.name!r} gets a map but no tangents: {obstacle}")
        mirrored = [part.use for part in parts if part.surface.source.inverts_green]
        if mirrored and self._frame.space == "tangent":
            yield Note(
                "mirror-baked",
                f"{self._frame.target} inverts green under a node that mirrors, so the map is "
                f"right only while these stay mirrored: {listed(mirrored)}",
            )
        materials = {use.material for use in lows} - {None}
        bare = [use for use in self._inputs.unmapped if use.material in materials]
        edits_materials = "" in self._obstacles.values() and not self.is_new
        if bare and edits_materials:
            text = f"parts with no UVs share a material that gets maps: {listed(bare)}"
            yield Note("no-uvs", text + "; give them a material of their own")
        hidden = self._low.instances[len(self._low.shown) :] if edits_materials else []
        shown = {use.geometry for use in self._low.shown}
        if others := [u for u in hidden if u.material in materials and u.geometry not in shown]:
            text = "parts in other scenes or variants are not baked, but share a material that "
            yield Note("hidden-shares", f"{text}gets maps: {listed(others)}")
        painted = [use for use in lows if use.mesh.colors is not None]
        if painted and self.takes("color") and not self.is_new:
            text = f"low parts keep vertex colours, which tint the baked ones: {listed(painted)}"
            yield Note("low-colors", text)

    def save(self, parts: list[LowPart], maps: list[EmbeddedMap]) -> Saved:
        if self._path is None:
            return Saved([], {})
        if self.is_new:
            asset = _new_asset(self._low, self._inputs, parts, maps, self._frame)
            return asset.save(self._path, whole_objects=True)
        by_material: dict[Material | None, list[EmbeddedMap]] = {}
        for each in maps:
            for material in dict.fromkeys(part.use.material for part in each.planned.parts):
                by_material.setdefault(material, []).append(each)
        for material, own in by_material.items():
            _set_maps(self._low, material, own, self._inputs)
        return self._low.save(self._path)

    def _obstacle(self, name: MapName, is_tiled: bool) -> str:
        """Why the low file has no slot for that map, found before the work of baking it."""
        if self.is_new:
            return ""
        trial, dot = self._low.copy(), Storage().file_bytes([[[0.0, 0.0, 1.0]]], "dot.png")
        texture = Texture(name, data=dot)
        if is_tiled:
            texture = Texture(f"{name}.<UDIM>", tiles=((FIRST_TILE, texture),))
        for material in dict.fromkeys(use.material for use in self._inputs.lows):
            _set_map(trial, material, name, texture, self._inputs)
        return trial.obstacle(self._path)

    def _can_edit(self, path: PathLike, tile: Tiles) -> bool:
        """A new glTF file is the only way to drop high parts or tangents, or to split by tile."""
        lows = self._inputs.lows
        if not self._low.keeps_format(path) or suffix_of(path) not in EXPORTS:
            return self._low.keeps_format(path)
        has_tangents = any(use.mesh.tangents is not None for use in lows)
        if self._inputs.is_one_file or (has_tangents and not self._frame.engine.reads_tangents):
            return False
        return tile != "all" or not _needs_udim(lows)


def _refuse_udim_loss(low: Asset, lows: list[Use], names: list[MapName]) -> None:
    slots = {slot for name in names for slot in SLOTS[name]}
    for material in dict.fromkeys(use.material for use in lows):
        for slot, texture in textures_of(material).items():
            if slot in slots and texture.tiles:
                raise FileError(
                    f"{low.path}: the map of one tile would replace the whole UDIM set "
                    f"{texture.name}; pass --tile all, or bake to an image"
                )


def _needs_new_tangents(use: Use, frame: MapFrame) -> bool:
    """Triangles of another cut reach a file only along with their tangents."""
    mesh = use.mesh
    is_recut = frame.quads != "mikktspace" and mesh.face_sizes is not None
    is_kept = frame.tangents == "shipped" and not is_recut and mesh.tangents is not None
    if is_kept and usable_tangents(mesh.tangents).all():  # type: ignore[arg-type]
        return False
    return frame.engine.reads_tangents


def _without_tangents(geometry: Geometry) -> Geometry:
    return replace(geometry, read=lambda uv_set: replace(geometry.read(uv_set), tangents=None))


def _new_asset(
    low: Asset, inputs: BakeInputs, parts: list[LowPart], maps: list[EmbeddedMap], frame: MapFrame
) -> Asset:
    """glTF has no UDIM, so each tile's faces get a material of their own, whose maps repeat."""
    tiles: dict[LowPart, dict[int, tuple[EmbeddedMap, ...]]] = {part: {} for part in parts}
    for each in maps:
        for part in each.planned.parts:
            tiles[part][each.planned.tile] = (*tiles[part].get(each.planned.tile, ()), each)
    uses = []
    materials: dict[tuple[Material | None, tuple[EmbeddedMap, ...]], Material] = {}
    for part in parts:
        source = part.use.material
        for mesh, own in _by_tile(part, tiles[part], frame):
            material = materials.setdefault((source, own), replace(source or Material("baked")))
            geometry = Geometry.of(mesh)
            uses.append(Use(part.use.name, geometry, inputs.to_world, material, part.use.owner))
    asset = rearranged(low, uses + inputs.unmapped, inputs.space)
    for (_, own), material in materials.items():
        _set_maps(asset, material, list(own), inputs)
    return asset


def _set_maps(
    asset: Asset, material: Material | None, maps: list[EmbeddedMap], inputs: BakeInputs
) -> None:
    for name in SLOTS:
        if own := [each for each in maps if each.name == name]:
            _set_map(asset, material, name, _texture(own), inputs)


def _set_map(
    asset: Asset, material: Material | None, name: MapName, texture: Texture, inputs: BakeInputs
) -> None:
    for slot, channel in SLOTS[name].items():
        # Where the high mesh has no occlusion, the low one keeps its own.
        if (name, slot) != ("material", "occlusion") or inputs.has_occlusion:
            asset.set_texture(material, slot, replace(texture, channel=channel), baked=True)


def _texture(tiles: list[EmbeddedMap]) -> Texture:
    """Where it can, a map is clamped, so that one border does not bleed into the other."""
    planned, own_name, data, stem = tiles[0]
    name = f"{stem}_{own_name}"
    if len(tiles) > 1:
        images = ((e.planned.tile, Texture(name + e.planned.label, data=e.data)) for e in tiles)
        return Texture(f"{name}{planned.material_label}.<UDIM>", tiles=tuple(images))
    repeats = planned.tile != FIRST_TILE or any(
        reaches_outside(part.surface.uvs[rows], part.surface.uv_origin, planned.tile).any()
        for part, rows in planned.parts.items()
    )
    texture = Texture(name + planned.label, data=data)
    return texture if repeats else replace(texture, wrap=("edge", "edge"))


def _needs_udim(lows: list[Use]) -> bool:
    tiles: dict[Material | None, set[int]] = {}
    for use in lows:
        uvs = triangle_mesh(use.mesh, "fixed").per_corner("uvs").reshape(-1, 3, 2)
        tiles.setdefault(use.material, set()).update(np.unique(tiles_of(uvs, use.mesh.uv_origin)))
    return any(len(own - {0}) > 1 for own in tiles.values())


def _by_tile(
    part: LowPart, maps: dict[int, tuple[EmbeddedMap, ...]], frame: MapFrame
) -> Iterator[tuple[Mesh, tuple[EmbeddedMap, ...]]]:
    is_recoloured = any(each.name == "color" for own in maps.values() for each in own)
    mesh = part.surface.mesh if is_recoloured else painted_mesh(part.surface)
    if not frame.engine.reads_tangents:  # a renderer uses that basis when it finds none
        mesh = replace(mesh, tangents=None)
    if len(maps) == 1:
        yield mesh, next(iter(maps.values()))
        return
    tiles, places = np.unique(tiles_of(part.surface.uvs, mesh.uv_origin), return_inverse=True)
    for tile, (faces, _) in zip(tiles, split_faces(mesh, places.astype(np.uint32)), strict=True):
        yield faces, maps.get(int(tile), ())
