"""What a user should hear about a job that went through."""

from collections.abc import Iterable
from typing import NamedTuple


class Note(NamedTuple):
    """Code tells notes apart by `code`. `text` is for people, and may hold a file's own names."""

    code: str
    text: str


def texts(notes: Iterable[Note]) -> tuple[str, ...]:
    """For a report: each once, in order."""
    return tuple(dict.fromkeys(note.text for note in notes))
