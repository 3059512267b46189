"""What a page holds, and its HTML."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import resources
from typing import Literal, get_args

from nexttan._base._errors import FileError, import_extra
from nexttan.assets._report._picture import Picture
from nexttan.io._files import PathLike, require_folder, suffix_of, write_bytes

#: Worst first. "failed" is a file that could not be read, and "fixed" a fault that is gone.
Status = Literal["failed", "error", "warning", "fixed", "info", "fine"]
STATUSES: tuple[Status, ...] = get_args(Status)

#: The most JPEG on a page. In base64 that is 44 MB, which leaves room for the text.
PICTURE_BYTES = 33 * 10**6


@dataclass(frozen=True)
class Exhibit:
    """One thing to look at: a finding, or a baked map."""

    title: str
    status: Status
    sentence: str
    """For someone who has no terminal."""
    details: str = ""
    fix: str = ""
    """A command if it starts with "nexttan", and else what to do or, once fixed, what was done."""
    pictures: tuple[Picture, ...] = ()
    comparison: tuple[Picture, Picture] | None = None
    """Before and after, of one size."""


@dataclass(frozen=True)
class Listing:
    """A row of the table: one file."""

    name: str
    exhibits: tuple[Exhibit, ...] = ()
    thumbnail: Picture | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def failed(cls, name: str, error: str) -> "Listing":
        return cls(
            name, (Exhibit("Unreadable file", "failed", "Nothing in it was looked at.", error),)
        )

    @property
    def status(self) -> Status:
        return min((e.status for e in self.exhibits), key=STATUSES.index, default="fine")


def check_page_path(path: PathLike) -> None:
    """Refuse what `write_page` cannot write, before the work of drawing."""
    if suffix_of(path) not in (".html", ".htm"):
        raise FileError(f"{path}: the name of a report must end in .html")
    require_folder(path)
    import_extra("jinja2", "reports")


def write_page(path: PathLike, title: str, summary: str, entries: Sequence[Listing]) -> None:
    """The entries go worst first, and the exhibits of each keep their order."""
    check_page_path(path)
    ordered = sorted(entries, key=_badness)
    shown, left_out = _within_budget(ordered)
    classes: dict[bytes, str] = {}  # a picture that is shown twice is stored once
    for each in (p for entry in shown for p in _pictures(entry)):
        classes.setdefault(each.jpeg, f"p{len(classes)}")
    jinja = import_extra("jinja2", "reports")
    environment = jinja.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    files = {
        kind: resources.files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    }
    counts = Counter(entry.status for entry in shown)
    html = environment.from_string(files["html"]).render(
        title=title,
        summary=summary,
        entries=shown,
        counts=counts,
        classes=classes,
        left_out=left_out,
        files=files,
    )
    write_bytes(path, html.encode("utf-8", "backslashreplace"))


def _badness(entry: Listing) -> tuple[list[int], str]:
    counts = Counter(exhibit.status for exhibit in entry.exhibits)
    return [-counts[status] for status in STATUSES[:-1]], entry.name


def _pictures(entry: Listing) -> list[Picture]:
    inside = [each for exhibit in entry.exhibits for each in _own_pictures(exhibit)]
    return [entry.thumbnail, *inside] if entry.thumbnail else inside


def _own_pictures(exhibit: Exhibit) -> tuple[Picture, ...]:
    return exhibit.pictures + (exhibit.comparison or ())


def _within_budget(entries: list[Listing]) -> tuple[list[Listing], int]:
    """The least severe exhibits give up their pictures if they must. The count is of those."""
    kept = {entry.thumbnail.jpeg for entry in entries if entry.thumbnail}
    room, bare = PICTURE_BYTES - sum(map(len, kept)), set()
    exhibits = (exhibit for entry in entries for exhibit in entry.exhibits)
    for exhibit in sorted(exhibits, key=lambda exhibit: STATUSES.index(exhibit.status)):
        new = {each.jpeg for each in _own_pictures(exhibit)} - kept
        if (size := sum(map(len, new))) and size > room:
            bare.add(id(exhibit))
        else:
            kept |= new
            room -= size

    def fitted(exhibit: Exhibit) -> Exhibit:
        return replace(exhibit, pictures=(), comparison=None) if id(exhibit) in bare else exhibit

    return [replace(e, exhibits=tuple(map(fitted, e.exhibits))) for e in entries], len(bare)
