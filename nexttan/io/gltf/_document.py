"""A glTF asset in memory: its JSON, its buffers, and the budget for decoding them."""

from dataclasses import dataclass, field
from pathlib import Path

from nexttan._errors import InputError
from nexttan._limits import MAX_BYTES
from nexttan.io.gltf._container import Bytes, Chunk
from nexttan.io.gltf._json import Entry

#: A file that decodes to over this many times its size gets only a share of ``max_bytes``, so
#: that a few kilobytes cannot claim the gigabytes which the default leaves for large assets.
_USUAL_EXPANSION, _SMALL_FILE_SHARE = 1000, 8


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
        if self.spent_bytes > self.max_bytes:
            raise InputError(
                f"with {what} it decodes to {self.spent_bytes:,} bytes, "
                f"but max_bytes is {self.max_bytes:,}"
            )
        allowed = max(self.max_bytes // _SMALL_FILE_SHARE, self.stored_bytes * _USUAL_EXPANSION)
        if self.spent_bytes > allowed:
            raise InputError(
                f"with {what} it decodes to {self.spent_bytes:,} bytes, over {_USUAL_EXPANSION:,} "
                f"times its size; the limit for such a file is 1/{_SMALL_FILE_SHARE} of "
                f"max_bytes, which is {self.max_bytes:,}"
            )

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
