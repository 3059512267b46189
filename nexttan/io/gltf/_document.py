"""A glTF asset in memory: its JSON, its buffers, and the budget for decoding them."""

from dataclasses import dataclass, field
from pathlib import Path

from nexttan._errors import InputError
from nexttan._limits import GLTF_EXPANSION, MAX_BYTES
from nexttan.io._files import check_expansion
from nexttan.io.gltf._container import Bytes, Chunk
from nexttan.io.gltf._json import Entry


@dataclass(eq=False)
class Document:
    """`buffers` holds the bytes of each entry of the JSON's ``buffers``.

    `codecs` names the kinds of compression that the file had, and the document no longer has.
    """

    root: Entry
    folder: Path
    is_glb: bool = False
    allow_outside: bool = False
    max_bytes: int = MAX_BYTES
    spent_bytes: int = 0
    stored_bytes: int = 0
    files: set[Path] = field(default_factory=set)
    buffers: list[Bytes] = field(default_factory=list)
    changed_buffers: set[int] = field(default_factory=set)
    other_chunks: list[Chunk] = field(default_factory=list)
    codecs: list[str] = field(default_factory=list)

    def spend(self, size: int, what: str) -> None:
        """Count `size` bytes against the budget, before they are allocated."""
        self.spent_bytes += size
        try:
            check_expansion(self.spent_bytes, self.stored_bytes, self.max_bytes, GLTF_EXPANSION)
        except InputError as error:
            raise InputError(f"with {what} it {error}") from None

    def spend_file(self, path: Path, what: str) -> None:
        """Count a file that is about to be read. Naming it twice makes the asset no larger."""
        size, real = path.stat().st_size, path.resolve()
        self.stored_bytes += 0 if real in self.files else size
        self.files.add(real)
        self.spend(size, what)

    def view_bytes(self, view: Entry) -> memoryview:
        """The content of a bufferView."""
        index = view.index("buffer", self.root, "buffers")
        start, size = view.integer("byteOffset", 0), view.integer("byteLength")
        if start + size > len(self.buffers[index]):
            raise InputError(
                f"{view.path} ends at byte {start + size:,}, "
                f"but buffers[{index}] has {len(self.buffers[index]):,}"
            )
        return memoryview(self.buffers[index])[start : start + size]

    def primitives(self) -> list[Entry]:
        return [p for mesh in self.root.items("meshes") for p in mesh.items("primitives")]
