"""Where rebased maps go: into image files, back into their glTF asset, or into a new one."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

from nexttan._base._errors import FileError, InputError
from nexttan._base._notes import texts
from nexttan._geometry._objects import TangentRule
from nexttan._rebasing._reading import Reading
from nexttan.assets._inputs import texture_paths
from nexttan.assets._labels import file_labels
from nexttan.assets._rebase._plan import Job, Model
from nexttan.io._export import as_nodes
from nexttan.io._files import PathLike, refuse_input, replacing
from nexttan.io._scene import Material, Part, Texture, normal_texture, textures_of
from nexttan.io.asset import Asset
from nexttan.io.scenes.gltf import write_parts


class ImageOutput:
    """One file for each map. They all take their places when `stack` closes without an error."""

    def __init__(
        self,
        stack: ExitStack,
        destination: Path,
        jobs: list[Job],
        after: Reading,
        old: Model,
        new: Model,
    ) -> None:
        self.model, self.paths = new, _paths(destination, jobs)
        self._stack, self._after = stack, after
        inputs = [*(job.texture.path for job in jobs), *texture_paths(old.parts + new.parts)]
        for path in self.paths:
            refuse_input(path, inputs)

    def add(self, number: int, data: bytes) -> None:
        self._stack.enter_context(replacing(self.paths[number])).write_bytes(data)

    def finish(self) -> list[str]:
        """Notes on what the mesh still needs before the new map is right on it."""
        after = self._after
        if after.space == "object" or after.target == "derivative" or after.tangents == "average":
            return []
        if all(part.mesh.tangents is None for part in self.model.parts):
            return ["the mesh ships no tangents; `nexttan tangents` adds MikkTSpace's"]
        if after.tangents == "mikktspace":
            return ["the mesh keeps its old tangents; `nexttan tangents --overwrite` redoes them"]
        return []


class EditedGltf:
    """The asset with the tangents that its new maps are for, and then with those maps."""

    def __init__(self, asset: Asset, destination: Path, jobs: list[Job], after: Reading) -> None:
        self.paths, self._asset, self._jobs = [destination] * len(jobs), asset, jobs
        self._notes = _green_notes(after)
        for holder in asset.holders:
            is_free = after.tangents == "mikktspace" or not holder.occupant
            if holder.is_mapped and is_free and not holder.obstacle:
                asset.set_tangents(holder.geometry, TangentRule())
        self.model = Model(asset.parts)

    def add(self, number: int, data: bytes) -> None:
        for place in self._jobs[number].users:
            part = self.model.parts[place]
            if (texture := normal_texture(part)) is None:
                raise InputError(
                    f"the part {part.name!r} has no normal map, so there is none to replace; "
                    "choose another material, or write an image"
                )
            new = dataclasses.replace(texture, path=None, data=data)
            self._asset.set_texture(part.material, "normal", new)

    def finish(self) -> list[str]:
        slots = {slot for use in self._asset.uses for slot in textures_of(use.material)}
        if not slots.isdisjoint(("clearcoat_normal", "anisotropy")):
            self._notes.append("only base normal maps are rebased, not clearcoat or anisotropy")
        return [*self._notes, *texts(self._asset.save(self.paths[0]).notes)]


class NewGltf:
    """A file of another format as glTF, with the triangles and frames that its maps are for.

    `green_up` gives a map that was not rebased in the direction that glTF demands.
    """

    def __init__(
        self,
        destination: Path,
        jobs: list[Job],
        after: Reading,
        model: Model,
        green_up: Callable[[Material], Texture | None],
    ) -> None:
        self.model, self.paths = model, [destination] * len(jobs)
        self._jobs, self._after, self._green_up = jobs, after, green_up
        self._materials: dict[int, Material] = {}

    def add(self, number: int, data: bytes) -> None:
        job = self._jobs[number]

        @functools.cache
        def mapped(material: Material | None) -> Material:
            material = material or Material("rebased")
            placed = material.normal_texture or Texture("")
            texture = dataclasses.replace(placed, name=job.texture.name, path=None, data=data)
            return dataclasses.replace(material, normal_texture=texture, green="up")

        self._materials |= {p: mapped(self.model.parts[p].material) for p in job.users}

    def finish(self) -> list[str]:
        @functools.cache
        def carried(material: Material | None) -> Material | None:
            return material and dataclasses.replace(
                material, normal_texture=self._green_up(material), green="up"
            )

        mapped, parts = set(self.model.mapped), []
        for place, part in enumerate(self.model.parts):
            material = self._materials.get(place) or carried(part.material)
            if place in mapped:
                mesh = self.model.surface(place, self._after).mesh
                part = Part(part.name, mesh, owner=part.owner)
            parts.append(dataclasses.replace(part, material=material))
        return [*_green_notes(self._after), *texts(write_parts(self.paths[0], as_nodes(parts)))]


Output = ImageOutput | EditedGltf | NewGltf


def check_gltf_output(destination: PathLike, after: Reading, options: Mapping[str, object]) -> None:
    """Refuse what only an image can be written with. `options` are those that must be unset."""
    unfit = [name for name, value in options.items() if value]
    unfit += ["object space"] * (after.space == "object")
    unfit += ["averaged tangents"] * (after.tangents == "average")
    unfit += ["the derivative basis"] * (after.target == "derivative")
    if unfit:
        raise FileError(f"{destination}: with {unfit[0]}, write an image such as .png instead")


def _green_notes(after: Reading) -> list[str]:
    return ["glTF is always green up; the importer flips it"] * (after.green == "down")


def _paths(destination: Path, jobs: list[Job]) -> list[Path]:
    """Several maps are told apart by their first materials' names, made safe and distinct."""
    if len(jobs) == 1:
        return [destination]
    labels = file_labels([Material(job.materials[0]) for job in jobs])
    return [destination.with_stem(destination.stem + label) for label in labels]
