"""Counts what a file decodes to against ``max_bytes``."""

from dataclasses import dataclass, field
from pathlib import Path

from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES, SCENE_EXPANSION
from nexttan.io._files import check_expansion

#: What is counted for each corner and each vertex: a position, normal, UV and tangent.
DECODED_BYTES = 48

#: What is counted for the Python objects of one part.
PART_BYTES = 1024


@dataclass(eq=False, kw_only=True)
class Budget:
    max_bytes: int = MAX_BYTES
    spent_bytes: int = 0
    stored_bytes: int = 0
    files: set[Path] = field(default_factory=set)

    def spend(self, size: int, what: str) -> None:
        """Count `size` bytes against the budget, before they are allocated."""
        self.spent_bytes += size
        try:
            check_expansion(self.spent_bytes, self.stored_bytes, self.max_bytes, SCENE_EXPANSION)
        except InputError as error:
            raise InputError(f"with {what} it {error}") from None

    def spend_file(self, path: Path, what: str) -> None:
        """Count a file that is about to be read. Naming it twice makes the asset no larger."""
        size, real = path.stat().st_size, path.resolve()
        self.stored_bytes += 0 if real in self.files else size
        self.files.add(real)
        self.spend(size, what)
