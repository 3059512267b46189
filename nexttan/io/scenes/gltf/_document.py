"""A glTF asset in memory: its JSON and its buffers."""

from dataclasses import dataclass, field
from pathlib import Path

from nexttan._base._errors import InputError
from nexttan.io._limits import Budget
from nexttan.io.scenes.gltf._container import Bytes, Chunk
from nexttan.io.scenes.gltf._cost import most_bytes
from nexttan.io.scenes.gltf._json import Entry


@dataclass(eq=False)
class Document(Budget):
    """`buffers` holds the bytes of each entry of the JSON's ``buffers``.

    `codecs` names the kinds of compression that the file had, and the document no longer has.
    """

    root: Entry
    folder: Path
    is_glb: bool = False
    source: Path | None = None
    buffers: list[Bytes] = field(default_factory=list)
    changed_buffers: set[int] = field(default_factory=set)
    other_chunks: list[Chunk] = field(default_factory=list)
    codecs: list[str] = field(default_factory=list)

    def most_bytes(self) -> int:
        return self.spent_bytes + most_bytes(self.root, self.folder)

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
