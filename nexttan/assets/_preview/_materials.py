"""Turns an asset's uses into what the preview draws, and notes what it cannot show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles, finite
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import IndexedSurface
from nexttan._geometry._matrices import product
from nexttan._geometry._objects import Geometry
from nexttan._geometry._transform import Transform
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels
from nexttan.assets._drawing import by_image, joined_by_node, nearest_triangles, sampled_tangents
from nexttan.io._files import blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Material, Texture, Use, image_key
from nexttan.io._textures import image_uvs, texture_label, texture_map
from nexttan.preview._stage import Drawable, NormalMap, as_normal_map

# Cutting quads moves a few of MikkTSpace's own tangents a little, which is not worth a note.
_ALIKE_COSINE, _OTHER_SHARE = np.cos(np.radians(5)), 0.1
_NO_TEXTURE = Texture("")

#: An image and how its texels are read, and its green.
MapKey = tuple[object, Green]


@dataclass
class Materials:
    """`green`, `strength`, `channels` and `signed` stand in for each material's own."""

    frame: MapFrame
    limits: ReadLimits
    green: Green | None
    strength: float | None = None
    mips: bool = True
    channels: Channels | None = None
    signed: bool | None = None
    #: How much of the maps that were drawn before may stay in memory.
    kept_bytes: int = 0
    _notes: Counter[Note] = field(default_factory=Counter)
    _names: dict[MapKey, str] = field(default_factory=dict)
    _strengths: set[float] = field(default_factory=set)
    _held: dict[MapKey, NormalMap | None] = field(default_factory=dict)

    def require(self, texture: Texture) -> tuple[int, int]:
        """Read the user's own map, which is refused if it is not sound, and give its size."""
        key = self._key(texture, None)
        self._held[key] = image = self._read(texture, key)
        height, width, _ = image.levels[0].shape
        return width, height

    def drawables(self, uses: list[Use], matrix: Doubles, tile: int | None) -> list[Drawable]:
        """Those that share an image come together, so that one image is in memory at a time."""
        joined = joined_by_node(uses)
        images, remarks = cache(partial(self._images, tile)), cache(partial(self._remarks, joined))
        groups: dict[MapKey | None, list[Drawable]] = {}
        for use in uses:
            try:
                transform = Transform(product(matrix, use.matrix))
                found = images(use.geometry, use.material)
            except InputError as error:  # a scale of 0 is how files hide things
                self._notes[Note("left-out", f"{use.name} is left out: {error}")] = 0
                continue
            for key, drawable in found:
                placed = replace(drawable.surface, transform=transform)
                groups.setdefault(key, []).append(drawable._replace(surface=placed))
            if found:
                self._notes.update(remarks(use.geometry, use.material, bool(transform.mirrors)))
        if not groups and self._notes:
            raise InputError(f"has nothing to draw; {self.notes()[-1].text}")
        if not groups:
            raise InputError(f"has no UVs in tile {tile}")
        return [drawable for group in groups.values() for drawable in group]

    def about_maps(self) -> str:
        """For the caption."""
        if not self._names:
            return "no map"
        first, *others = self._names.values()
        low, high = min(self._strengths), max(self._strengths)
        maps = f"{len(self._names)} maps" if others else f"map {first}"
        greens = " and ".join(sorted({green for _, green in self._names}, reverse=True))
        return f"{maps}, green {greens}, strength {low:g}" + f" to {high:g}" * (high > low)

    def notes(self) -> list[Note]:
        """Each note once, after the number of parts that it is about."""
        return [
            Note(code, f"{n:,} {'part has' if n == 1 else 'parts have'} {text}" if n else text)
            for (code, text), n in self._notes.items()
        ]

    def _images(
        self, tile: int | None, geometry: Geometry, material: Material | None
    ) -> list[tuple[MapKey | None, Drawable]]:
        """What all instances share: one drawable for each image, in the mesh's own space."""
        texture = material.normal_texture if material else None
        found: list[tuple[MapKey | None, Drawable]] = []
        for faces, image in by_image(geometry, texture or _NO_TEXTURE, tile):
            has_uvs = faces.mesh.uvs is not None
            key, drawable = None, Drawable(self._surface(faces, image), has_uvs)
            drawable = drawable._replace(double_sided=bool(material and material.double_sided))
            if material and texture and has_uvs:
                key = self._key(image, material.green)
                strength = material.normal_scale if self.strength is None else self.strength
                self._names[key] = Path(texture_label(image)).name
                self._strengths.add(strength)
                read = partial(self._normal_map, image, key)
                drawable = drawable._replace(normal_map=read, strength=strength)
            found.append((key, drawable))
        return found

    def _surface(self, geometry: Geometry, texture: Texture) -> IndexedSurface:
        frame = self.frame.as_drawn(geometry)
        mesh = frame.triangles(geometry)
        if mesh.uvs is not None:
            finite("the transformed uvs", image_uvs(texture, mesh.uvs))
        return frame.indexed(mesh, uv_transform=texture.uv_transform)

    def _remarks(
        self,
        joined: dict[Geometry, Geometry],
        geometry: Geometry,
        material: Material | None,
        mirrors: bool,
    ) -> list[Note]:
        notes = []
        if material and material.unread:
            text = f"the material {material.name}, which is drawn without a map: {material.unread}"
            notes.append(Note("material-unread", text))
        if geometry.mesh.uvs is None:
            return [*notes, Note("uv-missing", "no UVs, and so no tangents and no map")]
        frame, drawn = self.frame, self.frame.as_drawn(geometry)
        if drawn.tangents != frame.tangents:
            text = f"no tangents, so {frame.target} computes them by the method {drawn.tangents}"
            notes.append(Note("tangents-missing", text))
        elif drawn != frame:
            text = f"no tangents, so {frame.target} uses the {drawn.basis} basis"
            notes.append(Note("tangents-missing", text))
        elif geometry.mesh.tangents is None and frame.tangents == "shipped":
            text = "no tangents, so MikkTSpace's are shown"
            notes += [Note("tangents-missing", text)] * frame.engine.reads_tangents
        if material and material.normal_texture:
            notes += _engine_quirks(drawn, geometry, joined.get(geometry, geometry), mirrors)
        return notes

    def _key(self, texture: Texture, stated: Green | None) -> MapKey:
        reading = image_key(texture), texture.scale, texture.bias, texture.color_space
        return reading, self.green or stated or self.frame.green

    def _normal_map(self, texture: Texture, key: MapKey) -> NormalMap | None:
        if key not in self._held:
            while self._held and self._held_bytes() >= self.kept_bytes:
                del self._held[next(iter(self._held))]
            self._held[key] = None
            try:
                self._held[key] = self._read(texture, key)
            except InputError as error:
                self._notes[Note("map-unread", f"a map is drawn as flat: {error}")] = 0
        held = self._held[key]
        return held and held._replace(wrap=texture.wrap)

    def _held_bytes(self) -> int:
        return sum(level.nbytes for held in self._held.values() if held for level in held.levels)

    def _read(self, texture: Texture, key: MapKey) -> NormalMap:
        with blaming(texture_label(texture)):
            stored = texture_map(
                texture, channels=self.channels, signed=self.signed, limits=self.limits
            )
            normals = stored.normals(key[1])
            return as_normal_map("normals", normals, texture.wrap, self.mips)


def _engine_quirks(
    frame: MapFrame, geometry: Geometry, joined: Geometry, mirrors: bool
) -> Iterator[Note]:
    """Where the engine would not draw what is shown."""
    if mirrors and frame.engine.mirror_inverts_green:
        text = f"a mirroring transform, under which {frame.target} inverts the bitangent"
        yield Note("mirror-inverts-green", f"{text}, as is drawn here")
    if frame.engine.drops_tangents and _ships_other_tangents(frame, geometry, joined):
        text = f"tangents that are not MikkTSpace's, which {frame.target.title()} drops on import"
        yield Note("tangents-dropped", f"{text}; --tangents mikktspace shows what it draws")


def _ships_other_tangents(frame: MapFrame, geometry: Geometry, joined: Geometry) -> bool:
    """Whether shipped tangents are shown, and MikkTSpace's would shade differently."""
    mesh = geometry.mesh
    if frame.tangents != "shipped" or mesh.tangents is None or not mesh.face_count:
        return False
    shipped = sampled_tangents(frame.triangles(geometry))
    recomputing = replace(frame, tangents="mikktspace")
    fresh = sampled_tangents(nearest_triangles(recomputing, geometry, joined))
    with np.errstate(all="ignore"):  # a file's tangents may be anything
        alike = (shipped[:, :3] * fresh[:, :3]).sum(axis=1) >= _ALIKE_COSINE
    alike &= (shipped[:, 3] < 0) == (fresh[:, 3] < 0)
    return bool(np.mean(~alike) > _OTHER_SHARE)
