"""The findings of one file as a listing, with pictures of where they are."""

from collections.abc import Sequence
from contextlib import suppress

from nexttan._base._errors import InputError
from nexttan._base._wording import some_of
from nexttan._frames._map_frame import MapFrame
from nexttan._maps._conventions import Green
from nexttan.assets._check._findings import Finding
from nexttan.assets._report._page import Exhibit, Listing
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
    fixed: Sequence[Finding] = (),
    after: Asset | Texture | None = None,
    green: Green | None = None,
    notes: Sequence[str] = (),
) -> Listing:
    """`fixed` are the findings that `before` had and `after` has not. A texture is a lone map."""
    old = Studio(before, frame, limits, green)
    new = old if after is None else Studio(after, frame, limits, green)
    try:
        exhibits = [_exhibit(finding, new) for finding in left]
        exhibits += [_exhibit(finding, old, new) for finding in fixed]
        return Listing(name, tuple(exhibits), _thumbnail(new), tuple(notes))
    except ImportError as error:  # no rays
        exhibits = [_words(finding, is_fixed=finding in fixed) for finding in (*left, *fixed)]
        return Listing(name, tuple(exhibits), notes=(*notes, f"There are no pictures: {error}"))


def _thumbnail(studio: Studio) -> Picture | None:
    with suppress(InputError):  # the findings say why nothing can be drawn
        return studio.thumbnail()
    return None


def _exhibit(finding: Finding, studio: Studio, mended: Studio | None = None) -> Exhibit:
    words = _words(finding, is_fixed=mended is not None)
    with suppress(InputError):
        return studio.illustrated(words, finding, mended)
    return words


def _words(finding: Finding, *, is_fixed: bool) -> Exhibit:
    title, sentence = SENTENCES.get(finding.code, (finding.code, finding.message))
    details = f"{finding.code} in {some_of(finding.where, _NAMES_SHOWN)}: {finding.message}."
    return Exhibit(title, "fixed" if is_fixed else finding.severity, sentence, details, finding.fix)
