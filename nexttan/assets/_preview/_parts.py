"""Turns an asset's parts into what the preview draws, and notes what it cannot show."""

import dataclasses
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from nexttan._base._checks import Doubles, finite
from nexttan._base._errors import InputError
from nexttan._frames._engines import find_target
from nexttan._frames._surface import Surface, TangentSource
from nexttan._geometry._matrices import product
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._transform import Transform
from nexttan._maps._conventions import Green
from nexttan.assets._framing import Framing
from nexttan.io._files import blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Material, Part, Texture, image_key, normal_texture, stored_green
from nexttan.io._textures import image_uvs, texture_label, texture_map
from nexttan.preview._stage import Drawable, NormalMap, as_normal_map, placed_surface

_THREEJS_MIRROR = (
    "a mirroring transform, under which three.js r188 inverts the bitangent; that is not drawn here"
)
_BLENDER_RECOMPUTES = (
    "tangents that are not MikkTSpace's, which Blender drops on import; "
    "--tangents mikktspace shows what it draws"
)
# Cutting quads moves a few of MikkTSpace's own tangents a little, which is not worth a note.
_ALIKE_COSINE, _OTHER_SHARE = np.cos(np.radians(5)), 0.1

MapKey = tuple[Path | bytes | str, Green]


@dataclass
class PartShader:
    """`maps` is True for each material's own, False for none, or one texture for all."""

    framing: Framing
    target: str
    tangents: TangentSource
    maps: Texture | bool
    green: Green | None
    strength: float | None
    mips: bool
    max_bytes: int
    _notes: Counter[str] = field(default_factory=Counter)
    _names: dict[MapKey, str] = field(default_factory=dict)
    _strengths: set[float] = field(default_factory=set)
    _held: dict[MapKey, NormalMap | None] = field(default_factory=dict)

    def subjects(self, parts: list[Part], matrix: Doubles) -> list[Drawable]:
        """Those that share an image come together, so that one image is in memory at a time."""
        if isinstance(self.maps, Texture):
            given = self._key(self.maps, None)
            self._held = {given: self._read(self.maps, given)}  # the user's own must be sound
        groups: dict[MapKey | None, list[Drawable]] = {}
        for part in parts:
            texture = self._texture(part)
            try:
                subject = self._subject(part, texture, matrix)
            except InputError as error:  # a scale of 0 is how files hide things
                self._notes[f"{part.name} is left out: {error}"] = 0
            else:
                key = self._key(texture, part.material) if texture else None
                groups.setdefault(key, []).append(subject)
        if not groups:
            raise InputError(f"has nothing to draw; {self.notes()[-1]}")
        return [subject for group in groups.values() for subject in group]

    def about_maps(self) -> str:
        """For the caption."""
        if not self._names:
            return "no map"
        first, *others = self._names.values()
        low, high = min(self._strengths), max(self._strengths)
        maps = f"{len(self._names)} maps" if others else f"map {first}"
        greens = " and ".join(sorted({green for _, green in self._names}, reverse=True))
        return f"{maps}, green {greens}, strength {low:g}" + f" to {high:g}" * (high > low)

    def notes(self) -> tuple[str, ...]:
        """Each note once, after the number of parts that it is about."""
        return tuple(
            f"{count:,} {'part has' if count == 1 else 'parts have'} {note}" if count else note
            for note, count in self._notes.items()
        )

    def _texture(self, part: Part) -> Texture | None:
        if self.maps is True:
            return normal_texture(part)
        return self.maps or None

    def _key(self, texture: Texture, material: Material | None) -> MapKey:
        usual = find_target(self.target).green
        stated = stored_green(material, usual) if self.maps is True else usual
        return image_key(texture), self.green or stated

    def _subject(self, part: Part, texture: Texture | None, matrix: Doubles) -> Drawable:
        surface = self._surface(part, texture, product(matrix, part.matrix))
        if part.mesh.uvs is None:
            self._notes["no UVs, and so no tangents and no map"] += 1
        if texture is None or part.mesh.uvs is None:
            return Drawable(surface, part.mesh.uvs is not None, lambda: None, 1)
        strength = self.strength
        if strength is None:
            strength = part.material.normal_scale if part.material and self.maps is True else 1.0
        key = self._key(texture, part.material)
        self._names[key] = Path(texture_label(texture)).name
        self._strengths.add(strength)
        return Drawable(surface, True, partial(self._normal_map, texture, key), strength)

    def _surface(self, part: Part, texture: Texture | None, matrix: Doubles) -> Surface:
        """Its UVs are the image's. Only a frame from derivatives turns with the texture."""
        mesh, target = self.framing.triangles(part.mesh, self.tangents), self.target
        if mesh.uvs is not None and part.mesh.tangents is None and self.tangents == "shipped":
            if find_target(target).basis_without_tangents:
                target = "derivative"
                self._notes[f"no tangents, so {self.target} uses the derivative basis"] += 1
            elif target != "derivative":
                self._notes["no tangents, so MikkTSpace's are shown"] += 1
        if texture is None or mesh.uvs is None:
            return placed_surface(mesh, target, "shipped", matrix)
        if target == "threejs" and Transform(matrix).mirrors:
            self._notes[_THREEJS_MIRROR] += 1
        if (target, self.tangents) == ("blender", "shipped") and self._has_other_tangents(
            part.mesh
        ):
            self._notes[_BLENDER_RECOMPUTES] += 1
        uvs = finite("the transformed uvs", image_uvs(texture, mesh.uvs))
        if find_target(target).basis == "derivative":
            return placed_surface(dataclasses.replace(mesh, uvs=uvs), target, "shipped", matrix)
        surface = placed_surface(mesh, target, "shipped", matrix)
        return dataclasses.replace(surface, uvs=image_uvs(texture, surface.uvs))

    def _has_other_tangents(self, mesh: Mesh) -> bool:
        """Whether the mesh ships tangents, and MikkTSpace's would shade it differently."""
        if mesh.tangents is None or not mesh.tangents.size:
            return False
        shipped = self.framing.triangles(mesh, "shipped").tangents
        fresh = self.framing.recomputed(mesh, "mikktspace").tangents
        assert shipped is not None and fresh is not None
        with np.errstate(all="ignore"):  # a file's tangents may be anything
            alike = (shipped[:, :3] * fresh[:, :3]).sum(axis=1) >= _ALIKE_COSINE
        alike &= (shipped[:, 3] < 0) == (fresh[:, 3] < 0)
        return bool(np.mean(~alike) > _OTHER_SHARE)

    def _normal_map(self, texture: Texture, key: MapKey) -> NormalMap | None:
        if key not in self._held:
            self._held = {key: None}
            try:
                self._held[key] = self._read(texture, key)
            except InputError as error:
                self._notes[f"a map is drawn as flat: {error}"] = 0
        held = self._held[key]
        return held and held._replace(wrap=texture.wrap)

    def _read(self, texture: Texture, key: MapKey) -> NormalMap:
        with blaming(texture_label(texture)):
            normals = texture_map(texture, limits=ReadLimits(self.max_bytes)).normals(key[1])
            return as_normal_map("normals", normals, texture.wrap, self.mips)
