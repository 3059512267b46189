"""The high parts of a bake, with as much of their materials as its maps need."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from nexttan._baking._parts import UNTILED, HighPart, LaidTexture
from nexttan._baking._settings import IdSource, MapName
from nexttan._baking.passes import PASSES
from nexttan._base._checks import Floats, choice
from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import Selection, Surface
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._triangulate import triangulate
from nexttan._geometry._winding import reversed_order
from nexttan._maps._miscoding import undo_miscoding
from nexttan._maps._resizing import mip_chain
from nexttan.io._files import blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import world_mesh
from nexttan.io._scene import Material, Texture, Use, image_key, stored_green, textures_of
from nexttan.io._textures import image_uvs, texture_bytes, texture_label, texture_map
from nexttan.io.images._formats import parse_texels
from nexttan.io.images._normal_maps import bands
from nexttan.io.images.oiio import rescaled

#: What a missing UDIM tile holds in each slot. It is 1 in those of one number.
_BLANKS = {"normal": (0, 0, 1), "color": (1, 1, 1, 1), "emission": (0, 0, 0)}


class HighReader:
    """Reads each image once. `frame` is that of the high mesh's normal maps.

    A normal map that cannot be read is left out with a note. Any other texture was asked for by
    name, so it is an error.
    """

    def __init__(self, frame: MapFrame, id_by: IdSource, limits: ReadLimits) -> None:
        choice("id_by", id_by, get_args(IdSource))
        self._frame, self._id_by, self._limits = frame, id_by, limits
        self._chains: dict[object, list[Floats]] = {}
        self._held_bytes = 0
        self.notes: list[Note] = []

    def parts(
        self, files: Mapping[Use, Path], names: Collection[MapName], *, with_normal_maps: bool
    ) -> list[HighPart]:
        """With the textures that the maps of those `names` need."""
        slots = {slot for name in names for slot in PASSES[name].slots}
        slots |= {"normal"} if with_normal_maps else set()
        parts = []
        for use, path in files.items():
            with blaming(path):
                parts.append(self._part(use, slots))
        return parts

    def _part(self, use: Use, slots: set[str]) -> HighPart:
        material = use.material or Material("")
        wanted = {s: t for s, t in textures_of(material).items() if s in slots}
        chains = {s: c for s, t in wanted.items() if (c := self._tiles(use, material, s, t))}
        if material.unread and slots:
            text = f"the high material {material.name!r} is not read in full: {material.unread}"
            self.notes.append(Note("high-material-unread", text))
        if "emission" in slots and max(material.emission) > 1:
            text = f"the emission of {material.name!r} is over 1, which only a float image holds"
            self.notes.append(Note("emission-clipped", text))

        surface = None
        if "normal" in chains:
            surface = self._frame.as_drawn(use.geometry).surface(use, wanted["normal"].uv_transform)
        mesh, corners = _as_it_is(use) if surface is None else self._as_shaded(use, surface)

        textures = {}
        for slot, own in chains.items():
            texture = wanted[slot]
            uvs = use.geometry.on_uvs(texture.uv_set).mesh.per_corner("uvs")[corners]
            laid = image_uvs(texture, uvs), mesh.uv_origin, texture.wrap, _BLANKS.get(slot, (1,))
            textures[slot] = LaidTexture(own, *laid)
        label = use.name if self._id_by == "part" else material.name
        return HighPart(mesh, label, _factors(material), textures, surface)

    def _as_shaded(self, use: Use, surface: Surface) -> tuple[Mesh, Selection]:
        """`_as_it_is`, but with the triangles that a normal map is read on."""
        cut = triangulate(use.mesh, quads=self._frame.quads).corners.reshape(-1)
        return replace(painted_mesh(surface), tangents=None), cut[surface.corners.reshape(-1)]

    def _tiles(
        self, use: Use, material: Material, slot: str, texture: Texture
    ) -> dict[int, list[Floats]]:
        if use.geometry.on_uvs(texture.uv_set).mesh.uvs is None:
            text = f"the high part {use.name!r} has no UVs, so its {slot} texture is left out"
            self.notes.append(Note("high-texture-unread", text))
            return {}
        images = {
            tile: replace(texture, name=image.name, path=image.path, data=image.data, tiles=())
            for tile, image in texture.tiles
        }
        try:
            return {
                tile: self._chain(material, slot, image)
                for tile, image in (images or {UNTILED: texture}).items()
            }
        except FileError as error:
            if slot != "normal":
                raise
            text = f"the high mesh's normal map is left out, and so is its detail: {error}"
            self.notes.append(Note("high-texture-unread", text))
            return {}

    def _chain(self, material: Material, slot: str, texture: Texture) -> list[Floats]:
        green = stored_green(material, self._frame.green)
        strength = material.occlusion_strength
        stated = texture.channel, texture.scale, texture.bias, texture.color_space, texture.wrap
        key = image_key(texture), slot, green, strength, stated
        if key not in self._chains:
            if slot == "normal":
                values = texture_map(texture, limits=self._limits).normals(green)
            else:
                values = _linear_values(texture, slot, self._limits)
            if slot not in _BLANKS and texture.scale is not None:
                values = values * np.float32(texture.scale[0]) + np.float32(
                    (texture.bias or (0,))[0]
                )
            if slot == "occlusion":
                values = 1 + np.float32(strength) * (values - 1)
            self._held_bytes += values.nbytes * 4 // 3
            with blaming(f"{texture_label(texture)}, with the high mesh's other textures"):
                self._limits.check_size(self._held_bytes)
            self._chains[key] = mip_chain(np.nan_to_num(values, copy=False), wrap=texture.wrap)
        return self._chains[key]


def painted_mesh(surface: Surface) -> Mesh:
    """`Surface.mesh`, with the vertex colours of the mesh that it was made from."""
    own = surface.source.own
    if own.colors is None:
        return surface.mesh
    rows = own.indices if own.color_indices is None else own.color_indices
    return replace(surface.mesh, colors=own.colors, color_indices=rows[surface.corners.reshape(-1)])


def _as_it_is(use: Use) -> tuple[Mesh, Selection]:
    """The mesh in the space of the bake, and the file's corner for each of its own."""
    mesh = world_mesh([replace(use.part(), mesh=replace(use.mesh, tangents=None))])
    is_reversed = np.linalg.det(use.matrix[:3, :3]) < 0
    return mesh, reversed_order(use.mesh) if is_reversed else slice(None)


def _factors(material: Material) -> dict[str, tuple[float, ...]]:
    return {
        "normal": (material.normal_scale, material.normal_scale, 1),
        "color": (*material.color[:3], 1),  # a material that takes the map keeps its own alpha
        "emission": material.emission,
        "roughness": (material.roughness,),
        "metalness": (material.metalness,),
    }


def _linear_values(texture: Texture, slot: str, limits: ReadLimits) -> Floats:
    """As many channels as the slot has. Colours in integers are sRGB, and data is as stored."""
    data = texture_bytes(texture, limits=limits)
    texels = parse_texels(data, texture_label(texture), limits=limits)
    stored = texels.shape[2]
    rgba = [0, 0, 0, 1] if stored <= 2 else [0, 1, 2, 3]  # grey or not
    is_color = slot in _BLANKS
    wanted = (
        rgba[: len(_BLANKS[slot])] if is_color else [rgba["rgba".index(texture.channel or "r")]]
    )
    held = [channel for channel in wanted if channel < stored]
    values = np.ones((*texels.shape[:2], len(wanted)), np.float32)
    for rows in bands(*texels.shape[:2]):
        values[rows, :, : len(held)] = rescaled(texels[rows][..., held], np.float32)
        if is_color and texels.dtype.kind != "f":
            values[rows, :, :3] = undo_miscoding("srgb", values[rows, :, :3])
    return values
