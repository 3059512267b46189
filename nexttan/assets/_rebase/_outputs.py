"""Where rebased maps go: into image files, back into their glTF asset, or into a new one."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from nexttan._base._errors import FileError, InputError
from nexttan._rebasing._reading import Reading
from nexttan.assets._framing import as_nodes
from nexttan.assets._inputs import refuse_input, texture_paths
from nexttan.assets._labels import file_labels
from nexttan.assets._rebase._plan import Job, Model
from nexttan.assets._tangents._add import add_tangents
from nexttan.io._files import PathLike, blaming, replacing, require_folder
from nexttan.io._scene import Material, Part, Texture, image_key, normal_texture
from nexttan.io.scenes.gltf import read_parts, write_parts
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._images import read_image, replace_image
from nexttan.io.scenes.gltf._load import opened
from nexttan.io.scenes.gltf._materials import has_other_tangent_textures
from nexttan.io.scenes.gltf._save import save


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
    """The asset with the tangents that its new maps are for, and then with those maps.

    The tangents are written first and read back, so that the maps fit exactly what is shipped.
    """

    def __init__(
        self,
        stack: ExitStack,
        source: Path,
        destination: Path,
        jobs: list[Job],
        after: Reading,
        *,
        allow_outside: bool,
        max_bytes: int,
    ) -> None:
        self.paths = [destination] * len(jobs)
        self._jobs, self._max_bytes = jobs, max_bytes
        self._images: dict[object, bytes] = {}
        with blaming(destination):
            require_folder(destination)
            folder = stack.enter_context(TemporaryDirectory(".nexttan", ".", destination.parent))
        self._draft = Path(folder, destination.name)
        report = add_tangents(
            source,
            self._draft,
            overwrite=after.tangents == "mikktspace",
            normal_mapped_only=True,
            allow_outside=allow_outside,
            max_bytes=max_bytes,
        )
        # The draft's links all lead out of its folder, though none of them is read.
        self._notes = [note for note in report.notes if "links to files" not in note]
        self._notes += _green_notes(after)
        parts = read_parts(self._draft, max_bytes=max_bytes, allow_outside=True)
        self.model = Model(parts)

    def add(self, number: int, data: bytes) -> None:
        for place in self._jobs[number].users:
            part = self.model.parts[place]
            if (texture := normal_texture(part)) is None:
                raise InputError(
                    f"the part {part.name!r} has no normal map, so there is none to replace; "
                    "choose another material, or write an image"
                )
            self._images[image_key(texture)] = data

    def finish(self) -> list[str]:
        with opened(self._draft, self._max_bytes, True) as document:
            editor = Editor(document)
            for image in document.root.items("images"):
                if data := self._images.get(image_key(read_image(document, image))):
                    replace_image(document, editor, image, data)
            editor.finish()
            if any(map(has_other_tangent_textures, document.root.items("materials"))):
                self._notes.append("only base normal maps are rebased, not clearcoat or anisotropy")
            notes = save(document, self.paths[0])
        return self._notes + notes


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
        return _green_notes(self._after) + write_parts(self.paths[0], as_nodes(parts))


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
