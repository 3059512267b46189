"""Which maps of an asset are to be rebased, and the triangles that read each."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nexttan._base._checks import finite
from nexttan._base._errors import InputError
from nexttan._base._wording import some_of
from nexttan._frames._surface import Surface, prepare_surface
from nexttan._geometry._transform import is_sound
from nexttan._maps._conventions import Green
from nexttan._rebasing._layout import Layout, joined, lay_out
from nexttan._rebasing._reading import Reading
from nexttan.assets._framing import Framing
from nexttan.io._scene import Part, Texture, image_key, normal_texture
from nexttan.io._textures import image_uvs

_WEAKEST, _STRONGEST = 1e-6, 1e6


class Job(NamedTuple):
    """An image, and the places of the parts that read it. `green` is what their materials say."""

    texture: Texture
    users: list[int]
    materials: tuple[str, ...]
    green: Green | None = None


class Model:
    """An asset's parts, of which `mapped` are the places of those that can show a map.

    A scale of 0 is how files hide things.
    """

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.mapped = [
            place
            for place, part in enumerate(parts)
            if part.mesh.uvs is not None and part.mesh.face_count and is_sound(part.matrix)
        ]
        self._framings: dict[Reading, Framing] = {}
        if not self.mapped:
            raise InputError("has no visible mesh with UVs, so a normal map has no place on it")

    def jobs(self, given: Path | None, material: str | None) -> list[Job]:
        """The map that is `given`, or else the asset's own; for one `material`, or for all."""
        wanted = self.mapped if material is None else self._with_materials([material])
        if not wanted:
            listed = some_of(map(repr, self._materials(self.mapped)))
            raise InputError(f"has no material named {material!r}; it has {listed or 'none'}")
        if given is not None:
            return [Job(Texture(given.name, given), wanted, self._materials(wanted))]

        found: dict[object, tuple[Texture, Green | None, list[int]]] = {}
        for place in self.mapped:
            own = self.parts[place].material
            if own and (texture := own.normal_texture):
                key = image_key(texture), own.green
                found.setdefault(key, (texture, own.green, []))[2].append(place)
        jobs = [Job(t, users, self._materials(users), green) for t, green, users in found.values()]
        if not (jobs := [job for job in jobs if not set(job.users).isdisjoint(wanted)]):
            whose = "" if material is None else f" in the material {material!r}"
            raise InputError(f"has no normal map{whose}; name the image with normal_map (--map)")
        return jobs

    def users_like(self, job: Job) -> list[int]:
        """The parts that stand for those of another model's job: by material, or else all."""
        return self._with_materials(job.materials) or self.mapped

    def layout(self, users: list[int], reading: Reading, tile: int | None) -> Layout:
        """The triangles of these parts, on their normal texture."""
        return joined([_layout(self.parts[p], self.surface(p, reading), tile) for p in users])

    def surface(self, place: int, reading: Reading) -> Surface:
        if reading not in self._framings:
            self._framings[reading] = Framing(self.parts, reading.target, reading.quads)
        part = self.parts[place]
        mesh = self._framings[reading].triangles(part.mesh, reading.tangents)
        return prepare_surface(mesh, reading.target, matrix=part.matrix)

    def _with_materials(self, names: Iterable[str]) -> list[int]:
        wanted = set(names)
        return [p for p in self.mapped if (m := self.parts[p].material) and m.name in wanted]

    def _materials(self, places: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(m.name for p in places if (m := self.parts[p].material)))


def _layout(part: Part, surface: Surface, tile: int | None) -> Layout:
    texture = normal_texture(part) or Texture("")
    strength = part.material.normal_scale if part.material else 1
    if not _WEAKEST <= abs(strength) <= _STRONGEST:  # such a map does not show, so any will do
        strength = 1
    uvs = finite("the transformed uvs", image_uvs(texture, surface.uvs))
    own = dataclasses.replace(surface, uvs=uvs)
    return lay_out(own, tile, wrap=texture.wrap, strength=strength)
