"""What a scene format provides. `nexttan.io.asset` builds all that workflows see on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry, TangentRule
from nexttan.io._files import PathLike, blaming
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Material, Space, Texture, Use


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


@dataclass
class Edits:
    """What is to change. A material of None stands for the faces that have none."""

    tangents: dict[Geometry, TangentRule] = field(default_factory=dict)
    textures: dict[Material | None, dict[str, Texture]] = field(default_factory=dict)
    images: dict[str, bytes] = field(default_factory=dict)
    """New content, by the keys of `SceneFile.images`."""

    def copy(self) -> "Edits":
        return Edits(**{name: dict(changes) for name, changes in vars(self).items()})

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


class SceneFile(ABC):
    """An open file. It does not change until `write`, which uses it up.

    All calls come inside `reading`. Each gives the same geometries and materials every time.
    """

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

    def images(self) -> dict[str, Texture]:
        """Those that can be replaced whole, each by its place in the file."""
        return {}

    def whole_mesh(self) -> Mesh | None:
        """In world space and with the file's own numbering, if it is one mesh at heart."""
        return None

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
