"""The findings of one file as a listing, with pictures of where they are."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from nexttan._base._errors import InputError
from nexttan._base._wording import some_of
from nexttan._frames._map_frame import MapFrame
from nexttan._maps._conventions import Green
from nexttan.assets._check._findings import Finding
from nexttan.assets._report._page import STATUSES, Exhibit, Listing
from nexttan.assets._report._picture import Picture
from nexttan.assets._report._sentences import SENTENCES
from nexttan.assets._report._studio import Studio
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.asset import Asset

_NAMES_SHOWN = 3


def findings_entry(
    name: str,
    before: Asset | Texture,
    frame: MapFrame,
    limits: ReadLimits,
    left: Sequence[Finding],
    *,
    fixed: Mapping[Finding, str] = {},
    after: Asset | Texture | None = None,
    green: Green | None = None,
    notes: Sequence[str] = (),
) -> Listing:
    """`fixed` has the findings that only `before` had, each with what was done about it.

    A texture is a lone map.
    """
    old = Studio(before, frame, limits, green)
    new = old if after is None else Studio(after, frame, limits, green)
    words = {finding: _words(finding) for finding in left} | {
        finding: replace(_words(finding), status="fixed", fix=done)
        for finding, done in fixed.items()
    }
    ordered = sorted(words, key=lambda finding: STATUSES.index(words[finding].status))
    try:
        exhibits = [
            _illustrated(words[each], each, *((old, new) if each in fixed else (new, None)))
            for each in ordered
        ]
        return Listing(name, tuple(exhibits), _thumbnail(new), tuple(notes))
    except ImportError as error:  # no rays
        notes = (*notes, f"There are no pictures: {error}")
        return Listing(name, tuple(words[finding] for finding in ordered), notes=notes)


def as_saved(entry: Listing, left: Sequence[Finding], notes: Sequence[str]) -> Listing:
    """The entry of a mended file with the findings of what was written, whose commands name it."""
    drawn = [exhibit for exhibit in entry.exhibits if exhibit.status != "fixed"]
    exhibits = []
    for words in sorted(map(_words, left), key=lambda words: STATUSES.index(words.status)):
        twins = [place for place, exhibit in enumerate(drawn) if exhibit.title == words.title]
        exhibits.append(replace(words, pictures=drawn.pop(twins[0]).pictures) if twins else words)
    exhibits += [exhibit for exhibit in entry.exhibits if exhibit.status == "fixed"]
    return replace(entry, exhibits=tuple(exhibits), notes=(*dict.fromkeys((*notes, *entry.notes)),))


def _thumbnail(studio: Studio) -> Picture | None:
    with suppress(InputError):  # the findings say why nothing can be drawn
        return studio.thumbnail()
    return None


def _illustrated(
    words: Exhibit, finding: Finding, studio: Studio, mended: Studio | None
) -> Exhibit:
    with suppress(InputError):
        return studio.illustrated(words, finding, mended)
    return words


def _words(finding: Finding) -> Exhibit:
    title, sentence = SENTENCES.get(finding.code, (finding.code, finding.message))
    details = f"{finding.code} in {some_of(finding.where, _NAMES_SHOWN)}: {finding.message}."
    return Exhibit(title, finding.severity, sentence, details, finding.fix)
