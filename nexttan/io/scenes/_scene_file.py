"""What a scene format provides. `nexttan.io.asset` builds all that workflows see on it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan._geometry._reshaping import Reshape
from nexttan.io._files import PathLike, blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._material_edits import with_decoding, with_files, with_fold, with_neutral_factor
from nexttan.io._scene import Decoding, Material, Space, Texture, Use, with_textures


class TangentNames(NamedTuple):
    """For a format that names its attributes freely. None leaves the name to the material."""

    tangents: str | None = None
    binormals: str | None = None


class TangentHolder(NamedTuple):
    """What the file stores one set of tangents for, as far as is known without reading it."""

    geometry: Geometry
    triangles: int
    is_mapped: bool
    """Whether any of its materials needs a tangent space."""
    obstacle: str = ""
    """Why it can be given none."""
    occupant: str = ""
    """What new ones would overwrite."""
    turned: str = ""
    """The name of a material of its whose normal map is turned or mirrored."""


#: Each kind of edit, and what it asks of a file.
_KINDS = {
    "tangents": "hold tangents; write a .glb",
    "normals": "be given new normals",
    "folds": "have a texture's transform folded into its UVs",
    "textures": "be given a new texture",
    "baked": "be given baked maps",
    "decodings": "state a texture's scale, bias or colour space",
    "images": "have an embedded image replaced",
    "files": "be saved with a changed image file",
    "alone": "be copied with the files that it reads",
}


@dataclass
class Edits:
    """What is to change. A material of None stands for the faces that have none."""

    tangents: dict[Geometry, TangentRule] = field(default_factory=dict)
    textures: dict[Material | None, dict[str, Texture]] = field(default_factory=dict)
    images: dict[str, bytes] = field(default_factory=dict)
    """New content, by the keys of `SceneFile.images`."""

    baked: dict[Material | None, frozenset[str]] = field(default_factory=dict)
    """The slots of `textures` whose placement counts, and whose factor becomes 1."""
    decodings: dict[Material, dict[str, Decoding]] = field(default_factory=dict)
    shapes: dict[Geometry, Reshape] = field(default_factory=dict)
    """By whole."""
    folds: dict[Material, list[Geometry]] = field(default_factory=dict)
    """Those whose normal texture's transform goes into the UVs, and the geometries of each."""
    files: dict[Path, bytes] = field(default_factory=dict)
    """New content for images that are files, by their real paths."""
    alone: bool = False
    """Whether all that the file reads is copied into the output's folder."""

    @property
    def normals(self) -> dict[Geometry, Floats]:
        """For each corner of a whole."""
        return {whole: s.normals for whole, s in self.shapes.items() if s.normals is not None}

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in _KINDS if getattr(self, kind)]

    def copy(self) -> "Edits":
        return Edits(**{name: copy.copy(changes) for name, changes in vars(self).items()})

    def reshaped(self, geometry: Geometry) -> Geometry:
        """With its new normals and UVs."""
        shape = self.shapes.get(geometry.whole or geometry)
        return shape.of(geometry) if shape else geometry

    def material(self, stored: Material | None) -> Material | None:
        """As it is with these edits."""
        material = with_fold(stored) if stored and stored in self.folds else stored
        if stored in self.textures:
            material = with_textures(material or Material("default"), self.textures[stored])
        if material is None:
            return None
        for slot in self.baked.get(stored, ()):
            material = with_neutral_factor(material, slot)
        for slot, decoding in self.decodings.get(stored or material, {}).items():
            material = with_decoding(material, slot, decoding)
        return with_files(material, self.files) if self.files else material

    def beyond(self, kinds: Collection[str], file: str) -> str:
        """Why a file that takes only these `kinds` of edit cannot take them all."""
        lacking = (f"{file} cannot {_KINDS[kind]}" for kind in self.kinds if kind not in kinds)
        return next(lacking, "")

    def rule_for(self, geometry: Geometry) -> TangentRule | None:
        """How a use's geometry gets new tangents, if it or its whole does."""
        return self.tangents.get(geometry) or self.tangents.get(geometry.whole or geometry)


class WrittenTangents(NamedTuple):
    replaced: bool = False
    vertices_added: int = 0
    corners_repaired: int = 0
    obstacle: str = ""
    """Why there are none after all."""


class Saved(NamedTuple):
    notes: list[Note]
    tangents: dict[Geometry, WrittenTangents]
    files: tuple[Path, ...] = ()
    """The others that were written."""


class SceneFile(ABC):
    """An open file. It does not change until `write`, which uses it up.

    All calls come inside `reading`. Each gives the same geometries and materials every time.
    """

    #: The kinds of edit that `write` makes.
    makes: ClassVar[Collection[str]] = ("tangents", "textures")

    def __init__(self, path: PathLike, limits: ReadLimits, names: TangentNames) -> None:
        self.path, self.limits, self.names = path, limits, names
        self.space = Space()
        #: On what was read, such as a texture that is missing.
        self.notes: list[Note] = []

    @abstractmethod
    def load(self) -> None:
        """Read and check the file."""

    @abstractmethod
    def shown(self) -> list[Use]:
        """Every instance in the default scene, with the selected variants."""

    @abstractmethod
    def holders(self) -> list[TangentHolder]:
        """In any scene or variant. Each use's geometry, or its whole, is that of one of them."""

    @abstractmethod
    def files(self) -> set[Path]:
        """All that it names: buffers, layers, material libraries and every texture."""

    @abstractmethod
    def left_out(self) -> list[str]:
        """What it has, and a glTF file that is made of its parts would not."""

    def hidden(self) -> list[Use]:
        """The uses in other scenes and variants, and those that no scene shows."""
        return []

    def posed(self, use: Use) -> Use:
        """One of `shown`, with its skin applied if that is not in its bind pose."""
        return use

    def images(self) -> dict[str, Texture]:
        """Those that can be replaced whole, each by its place in the file."""
        return {}

    def whole_mesh(self) -> Mesh | None:
        """In world space and with the file's own numbering, if it is one mesh at heart."""
        return None

    def obstacle(self, edits: Edits) -> str:
        """Why `write` would fail, though it `makes` such edits. Empty if it would not."""
        return ""

    def why_skipped(self, holder: Geometry) -> str:
        """Why `write` would give it no tangents after all, though another format could."""
        return ""

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        """Write the file with these changes and no others, as a suffix that its row lists."""
        raise NotImplementedError

    def close(self) -> None:  # noqa: B027, since most formats hold only memory
        """Let go of what it holds."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Blame what goes wrong in the block on this file."""
        with blaming(self.path):
            try:
                yield
            except MemoryError as error:
                raise InputError(
                    "needs more memory than there is, though within max_bytes "
                    f"({self.limits.max_bytes:,})"
                ) from error

    def geometry(self, name: str, read: Callable[[str | None], Mesh]) -> Geometry:
        """One that is read inside `reading`, whenever that is."""
        return Geometry(name, self.reading()(read))


def about_links(outside: int) -> list[Note]:
    """For a file that is saved away from that many of the files that it names."""
    text = f"the output links to files outside its folder ({outside}), which are not copied"
    return [Note("links-outside", text)] if outside else []
