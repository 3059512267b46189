"""Mends some files that share images, saves them, and checks what was saved."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from nexttan._base._errors import FileError
from nexttan._base._notes import texts
from nexttan._base._progress import Progress
from nexttan.assets._check._draft import Draft, MendedMap, open_draft
from nexttan.assets._check._request import Request
from nexttan.assets._check._trial import Group
from nexttan.assets._fix._mend import mend
from nexttan.assets._fix._report import FixReport
from nexttan.assets._fix._saving import Written, about_maps, encode_maps, save
from nexttan.io.asset import check_destination


class Mending(NamedTuple):
    """A file that is mended, but not yet saved. `files` has the new content of its maps."""

    before: Draft
    after: Draft
    files: dict[Hashable, bytes]
    report: FixReport


def fix_group(
    requests: Sequence[Request],
    only: Collection[str],
    dry_run: bool,
    look: Callable[[Mending], object],
    progress: Progress | None,
) -> list[FixReport]:
    """Nothing is written until all of them are mended, and `look` has been given each."""
    with ExitStack() as stack:
        maps: dict[Hashable, MendedMap] = {}
        drafts = [stack.enter_context(open_draft(request, maps)) for request in requests]
        for draft in drafts:
            _require_destination(draft)
        befores = [draft.copy({}) for draft in drafts]
        fixes, group = mend(drafts, only, progress)
        lefts = [group.report(number) for number in range(len(drafts))]
        files, reports = encode_maps(group), []
        for number, (before, after) in enumerate(zip(befores, drafts, strict=True)):
            notes = texts(about_maps(before, group.before[number].textures.values(), files))
            reports.append(
                FixReport(**vars(lefts[number]), fixes=tuple(fixes[number]), notes=notes)
            )
            look(Mending(before, after, files, reports[-1]))
        if dry_run:
            return reports
        written = [save(draft, files) for draft in drafts]
    return list(map(_checked_again, reports, written))


def _require_destination(draft: Draft) -> None:
    request, asset = draft.request, draft.asset
    if asset and (destination := request.destination) and not asset.keeps_format(destination):
        check_destination(request.path, destination)
        if request.green() == "down" and not asset.format.green:
            raise FileError(f"{destination}: is green up, but the maps are to be green down")


def _checked_again(report: FixReport, written: Written) -> FixReport:
    """From the files, since an image may have lost something, and commands must name the copy."""
    report = replace(report, destination=written.request.path, written=tuple(written.files))
    if not written.files:
        return report
    with open_draft(written.request) as draft:
        left = Group([draft]).report(0)
    notes = report.notes + texts(written.notes)
    return replace(report, findings=left.findings, maps=left.maps, notes=notes)
