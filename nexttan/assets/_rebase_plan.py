"""Which maps of an asset are to be rebased, and the triangles that read each."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nexttan._checks import Indices, finite
from nexttan._errors import InputError
from nexttan._mesh import Mesh
from nexttan._rebasing._layout import Layout, joined, lay_out
from nexttan._rebasing._reading import Reading
from nexttan._surface import Surface
from nexttan._transform import Transform
from nexttan.io._pieces import join, split_faces
from nexttan.io._scene import Part, Texture, image_key
from nexttan.io._textures import image_uvs

_NAMES_SHOWN = 10
_WEAKEST, _STRONGEST = 1e-6, 1e6


class Job(NamedTuple):
    """An image, and the places of the parts that read it."""

    texture: Texture
    users: list[int]
    materials: tuple[str, ...]


class Model:
    """An asset's parts. If `whole_objects`, tangents carry on from one material to the next."""

    def __init__(self, parts: list[Part], *, whole_objects: bool) -> None:
        self.parts = parts
        self._objects: dict[object, list[int]] = {}
        self._keys: dict[int, object] = {}
        for place, part in enumerate(parts):
            if part.mesh.uvs is not None and part.mesh.face_count and _is_visible(part):
                owner = part.name.partition("/")[0] or part.name  # OBJ's object, or USD's path
                key = (owner, part.matrix.tobytes())
                self._keys[place] = key if whole_objects else place
                self._objects.setdefault(self._keys[place], []).append(place)
        if not self._keys:
            raise InputError("has no visible mesh with UVs, so a normal map has no place on it")

    def jobs(self, given: Path | None, material: str | None) -> list[Job]:
        """The map that is `given`, or else the asset's own; for one `material`, or for all."""
        wanted = list(self._keys) if material is None else self._with_materials([material])
        if not wanted:
            names = self._materials(self._keys)
            listed = ", ".join(map(repr, names[:_NAMES_SHOWN])) + ", ..." * (
                len(names) > _NAMES_SHOWN
            )
            raise InputError(f"has no material named {material!r}; it has {listed or 'none'}")
        if given is not None:
            return [Job(Texture(given.name, given), wanted, self._materials(wanted))]

        found: dict[object, tuple[Texture, list[int]]] = {}
        for place in self._keys:
            if texture := normal_texture(self.parts[place]):
                found.setdefault(image_key(texture), (texture, []))[1].append(place)
        jobs = [Job(t, users, self._materials(users)) for t, users in found.values()]
        if not (jobs := [job for job in jobs if not set(job.users).isdisjoint(wanted)]):
            whose = "" if material is None else f" in the material {material!r}"
            raise InputError(f"has no normal map{whose}; name the image with normal_map (--map)")
        return jobs

    def users_like(self, job: Job) -> list[int]:
        """The parts that stand for those of another model's job: by material, or else all."""
        return self._with_materials(job.materials) or list(self._keys)

    def layout(self, users: list[int], reading: Reading, tile: int | None) -> Layout:
        """The triangles of these parts, on their normal texture."""
        layouts, wanted = [], set(users)
        for members, surface, owners in self._surfaces(users, reading):
            starts = np.searchsorted(owners, np.arange(len(members) + 1)).tolist()
            layouts += [
                _part_layout(self.parts[place], surface, slice(*starts[k : k + 2]), tile)
                for k, place in enumerate(members)
                if place in wanted
            ]
        return joined(layouts)

    def framed_meshes(self, users: list[int], reading: Reading) -> dict[int, Mesh]:
        """By place: triangles in world space, with the normals and tangents of `layout`."""
        return {
            place: mesh
            for members, surface, owners in self._surfaces(users, reading)
            for place, (mesh, _) in zip(members, split_faces(surface.mesh, owners), strict=True)
        }

    def _surfaces(
        self, users: list[int], reading: Reading
    ) -> Iterator[tuple[list[int], Surface, Indices]]:
        """For each object: its parts' places, its surface, and which part owns each triangle."""
        for key in dict.fromkeys(self._keys[place] for place in users):
            members = self._objects[key]
            meshes = [self.parts[place].mesh for place in members]
            surface = reading.surface(join(meshes), self.parts[members[0]].matrix)
            ends = np.cumsum([mesh.face_count for mesh in meshes], dtype=np.uint32)
            yield members, surface, np.searchsorted(ends, surface.faces, "right").astype(np.uint32)

    def _with_materials(self, names: Iterable[str]) -> list[int]:
        wanted = set(names)
        return [p for p in self._keys if (m := self.parts[p].material) and m.name in wanted]

    def _materials(self, places: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(m.name for p in places if (m := self.parts[p].material)))


def normal_texture(part: Part) -> Texture | None:
    return part.material.normal_texture if part.material else None


def _is_visible(part: Part) -> bool:
    """A scale of 0 is how files hide things."""
    try:
        Transform(part.matrix)
    except InputError:
        return False
    return True


def _part_layout(part: Part, surface: Surface, triangles: slice, tile: int | None) -> Layout:
    texture = normal_texture(part) or Texture("")
    strength = part.material.normal_scale if part.material else 1
    if not _WEAKEST <= abs(strength) <= _STRONGEST:  # such a map does not show, so any will do
        strength = 1
    own = dataclasses.replace(
        surface,
        positions=surface.positions[triangles],
        uvs=finite("the transformed uvs", image_uvs(texture, surface.uvs[triangles])),
        packed_frames=surface.packed_frames[triangles],
    )
    return lay_out(own, tile, wrap=texture.wrap, strength=strength)
