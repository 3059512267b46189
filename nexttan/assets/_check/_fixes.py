"""The command lines that findings name."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._conventions import Green
from nexttan.assets._labels import file_labels
from nexttan.io._files import command_line, suffix_of
from nexttan.io._scene import Material, Texture
from nexttan.io.images._normal_maps import MAP_SUFFIXES
from nexttan.io.scenes import gltf


@dataclass(frozen=True)
class Subject:
    """The file under check, and what its owner said about it."""

    path: Path
    normal_map: Path | None
    target: str
    tangents: TangentSource
    quads: QuadRule
    tile: int | None
    green: Green
    allow_outside: bool
    max_bytes: int
    #: The one material that `green` holds for, where the file's materials differ in theirs.
    material: str | None = None

    @property
    def recomputes_tangents(self) -> bool:
        return self.tangents != "shipped"

    @property
    def recomputed(self) -> TangentSource:
        """The tangents that shipped ones are compared with."""
        return self.tangents if self.recomputes_tangents else "mikktspace"

    @property
    def is_gltf(self) -> bool:
        return suffix_of(self.path) in gltf.SUFFIXES

    def is_named(self, texture: Texture) -> bool:
        """Whether the owner named this image, and not a material."""
        return texture.path is not None and texture.path in (self.path, self.normal_map)

    def as_typed(self, texture: Texture) -> Texture:
        """With its path spelled as the asset's was. Readers resolve it."""
        folder = self.path.parent.resolve()
        if self.is_named(texture) or not (texture.path and texture.path.is_relative_to(folder)):
            return texture
        return replace(texture, path=self.path.parent / texture.path.relative_to(folder))


def redo_tangents(subject: Subject, *, overwrite: bool = True) -> str:
    is_obj = suffix_of(subject.path) == ".obj"  # which cannot hold tangents
    output = subject.path.with_suffix(".glb") if is_obj else None
    return _on_asset(subject, ["tangents"], ["--overwrite"] * overwrite, output)


def rebase(subject: Subject, *options: str, recompute: bool = False) -> str:
    """Into the subject's frame, from the one that `options` describe."""
    words = [*options, "--to", subject.target]
    if recompute or subject.recomputes_tangents:
        words += ["--tangents", subject.recomputed]
    if subject.quads != "mikktspace":
        words += ["--from-quads", subject.quads]
    if subject.tile is not None:
        words += ["--tile", str(subject.tile)]
    fits_gltf = not (
        subject.target == "derivative" or subject.tangents == "average" or subject.tile
    )
    if subject.normal_map:
        words = ["--map", _argument(subject.normal_map), *words]
    elif subject.is_gltf and subject.green == "up" and fits_gltf:
        return _on_asset(subject, ["rebase"], words)
    beside = subject.normal_map or subject.path
    label = ""
    if subject.material is not None:
        words.append(f"--material={subject.material}")
        (label,) = file_labels([Material(subject.material)])
    image = beside.with_name(f"{beside.stem}_rebased{label}.png")
    return _on_asset(subject, ["rebase"], [*words, "--green", subject.green], image)


def rebase_lone_map(subject: Subject, *options: str) -> str:
    words = ["--map", _argument(subject.path), *options, "--to", subject.target]
    command = _command("rebase", "MESH", *words, "--green", subject.green, "-o", "OUT.png")
    return f"with the mesh that it was baked for: {command}"


def convert(subject: Subject, texture: Texture, *options: str, signed: bool = False) -> str:
    """`nexttan map convert` on the texture, wherever it is kept. `signed` ones stay so."""
    path = subject.as_typed(texture).path
    words = [*options, *["--input-range", "signed", "--signed"] * signed]
    if path is None and subject.is_gltf:
        return _on_asset(subject, ["map", "convert"], [f"--image={texture.name}", *words])
    if path is None:
        command = _command("map", "convert", "IMAGE", "--in-place", *words)
        return f"unpack the image, then: {command}"
    suffix = suffix_of(path)
    if suffix not in MAP_SUFFIXES or (suffix == ".dds" and "--channels" in options):
        output = _argument(path.with_suffix(".png"))
        return _command("map", "convert", _argument(path), "-o", output, *options)
    return _command("map", "convert", _argument(path), "--in-place", *words)


def from_height(subject: Subject, texture: Texture) -> str:
    source = texture.path or Path("IMAGE.png")
    output = _argument(source.with_name(f"{source.stem}_normal.png"))
    command = _command("map", "from-height", _argument(source), "-o", output, "--depth", "4")
    return command if subject.is_named(texture) else f"give the material the result of: {command}"


def _on_asset(
    subject: Subject, command: list[str], options: list[str], output: Path | None = None
) -> str:
    where = ["--in-place"] if output is None else ["-o", _argument(output)]
    reach = ["--allow-outside"] * subject.allow_outside
    return _command(*command, _argument(subject.path), *where, *options, *reach)


def _command(*words: str) -> str:
    return command_line(["nexttan", *words])


def _argument(path: Path) -> str:
    """A file's name that cannot be taken for an option."""
    return f".{os.sep}{path}" if str(path).startswith("-") else str(path)
