"""A file's row on the HTML page."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from nexttan.assets._check._draft import Draft
from nexttan.assets._check._findings import CheckReport
from nexttan.assets._fix._report import FixReport
from nexttan.assets._fix._workflow import Mending
from nexttan.assets._report import Listing
from nexttan.assets._report._findings import findings_entry
from nexttan.io._scene import Texture, image_key
from nexttan.io.asset import Asset


def checked_entry(draft: Draft, report: CheckReport) -> Listing:
    return mended_entry(Mending(draft, draft, {}, FixReport(**vars(report))))


def mended_entry(mending: Mending) -> Listing:
    request, report = mending.before.request, mending.report
    return findings_entry(
        str(request.path),
        _subject(mending.before, {}),
        request.frame,
        request.limits,
        report.findings,
        fixed={finding: fix.action for fix in report.fixes for finding in fix.findings},
        after=_subject(mending.after, mending.files) if report.fixes else None,
        green=request.stated_green,
        notes=report.notes,
    )


def _subject(draft: Draft, files: Mapping[Hashable, bytes]) -> Asset | Texture:
    given = draft.given
    if given:
        given = replace(given, data=files.get(image_key(given)) or draft.file(given).data)
    if not draft.asset:
        assert given
        return given
    asset = draft.asset.copy()
    for material in {use.material for use in asset.uses} if given else ():
        assert given
        asset.set_texture(material, "normal", given, baked=True)
    return asset
