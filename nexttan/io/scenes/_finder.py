"""Finds the files that an asset names, though it was saved on another machine."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nexttan._base._notes import Note
from nexttan.io._files import PathLike, folder_of


@dataclass
class FileFinder:
    """For an asset in the real folder `root`. What it cannot give becomes a note."""

    root: Path
    allow_outside: bool
    notes: list[Note]

    def choose(self, name: str, candidates: Sequence[Path]) -> Path | None:
        """The first that may be read, of the files that are `present` for that name."""
        for path in candidates:
            if self.allow_outside or self.root in path.parents:
                return path
        outside = "is outside the asset's folder, so it is left out without --allow-outside"
        text = f"{name} {outside if candidates else 'was not found'}"
        self.notes.append(Note("file-not-read", text))
        return None


def anchor_of(path: PathLike, named_from: Callable[[Path], set[Path]]) -> Path:
    """The place from which an asset's names resolve. For a symbolic link, that is the real file.

    But a store that keeps files under their hashes links each singly, so the link has the siblings.
    `named_from` gives the files that the asset would find from a place.
    """
    link, real = folder_of(path) / Path(path).name, Path(os.path.realpath(path))
    if link == real:
        return real
    by_link, by_real = named_from(link), named_from(real)
    return link if by_link != by_real and len(by_link) >= len(by_real) else real


def present(name: bytes, folder: Path) -> list[Path]:
    """The file as named, and by its last part alone, which finds one that moved with the asset."""
    text = name.strip(b'"').decode("utf-8", "surrogateescape").replace("\\", "/")
    guesses = folder / text, folder / text.rpartition("/")[2]
    # On Windows, even asking about //host/share would reach out to that host.
    local = guesses[text.startswith("//") :]
    return [path.resolve() for path in local if os.path.isfile(path)]  # noqa: PTH113, never raises
