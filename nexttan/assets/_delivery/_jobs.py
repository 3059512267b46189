"""The work on one file, or on some that share images. Arguments and results pickle."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nexttan._base._progress import Progress
from nexttan.assets._check._draft import Draft, open_draft
from nexttan.assets._check._examine import examine
from nexttan.assets._check._findings import CheckReport, Finding
from nexttan.assets._check._request import Request
from nexttan.assets._check._trial import Group
from nexttan.assets._delivery._page import checked_entry, mended_entry
from nexttan.assets._fix._report import FixReport
from nexttan.assets._fix._saving import make_room
from nexttan.assets._fix._workflow import Mending, fix_group
from nexttan.assets._report import Listing
from nexttan.assets._report._findings import as_saved
from nexttan.io._files import PathLike, read_bytes, write_bytes
from nexttan.io._scene import image_paths, normal_slots

#: How the last words of a normal map's name go: wall_n, wall_nor_gl_1k, Wall_NormalDX.
_NORMAL_MAP_NAME = re.compile(
    r"(normals?|normal.?map|nrm|(?<![a-z])(n|nm|nor|norm))[\W_]*(ogl|gl|dx|opengl|directx)?"
    r"([\W_]*\d+k?)*$",
    re.IGNORECASE,
)
#: What a picture or a mask can pass for.
_LOOKALIKES = ("object-space", "srgb-encoded", "two-channels", "srgb-tagged")


class Reads(NamedTuple):
    """Of an asset, with every link followed."""

    files: frozenset[Path] = frozenset()
    maps: frozenset[Path] = frozenset()


class Done(NamedTuple):
    """`report` is None for an image that is passed over."""

    report: CheckReport | None
    entry: Listing | None = None
    reads: Reads = Reads()


def real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def list_reads(request: Request, progress: Progress | None = None) -> Reads:
    with open_draft(request) as draft:
        return _reads(draft)


def check_file(
    request: Request, is_found: bool, draws: bool, progress: Progress | None = None
) -> list[Done]:
    """It `is_found` if it is an image in a folder, which need not be a normal map."""
    with open_draft(request) as draft:
        report: CheckReport | None = Group([draft], progress).report(0)
        if is_found and report and not _is_named_like_a_map(request.path):
            report = _as_any_image(report)
        entry = checked_entry(draft, report) if draws and report else None
        return [Done(report, entry, _reads(draft))]


def fix_files(
    requests: Sequence[Request],
    is_found: bool,
    draws: bool,
    only: Collection[str],
    dry_run: bool,
    progress: Progress | None = None,
) -> list[Done]:
    """`is_found` is as in `check_file`, for a group of one image."""
    first, entries = requests[0], list[Listing | None]()
    if is_found and not _is_named_like_a_map(first.path) and _is_doubtful(first):
        if first.destination and not dry_run:
            make_room(first.destination)
            write_bytes(first.destination, read_bytes(first.path, first.limits), like=first.path)
        (done,) = check_file(first, is_found, draws, progress)
        return [done._replace(report=done.report and FixReport(**vars(done.report)))]

    def look(mending: Mending) -> None:
        entries.append(mended_entry(mending) if draws else None)

    reports = fix_group(requests, only, dry_run, look, progress)
    return [
        Done(report, entry and as_saved(entry, report.findings, report.notes))
        for report, entry in zip(reports, entries, strict=True)
    ]


def unreadable(path: Path) -> CheckReport:
    """For a mesh or a texture of a kind that is not read."""
    message, advice = f"{path.suffix} files are not read", "export it in a format that is read"
    return CheckReport(path, (Finding("not-checked", "info", message, advice, (str(path),), 1),))


def _reads(draft: Draft) -> Reads:
    if not draft.asset:
        return Reads()
    materials = {use.material for use in draft.instances}
    textures = (slot.texture for material in materials for slot in normal_slots(material))
    maps = frozenset(real(path) for texture in textures for path in image_paths(texture))
    return Reads(maps.union(map(real, draft.asset.files)) - {real(draft.request.path)}, maps)


def _is_named_like_a_map(path: Path) -> bool:
    return bool(_NORMAL_MAP_NAME.search(path.stem[-64:]))


def _is_doubtful(request: Request) -> bool:
    """Whether the texels leave any doubt that it is a normal map. Then it is not to be changed."""
    with open_draft(replace(request, ignored=frozenset())) as draft:
        codes = {each.finding.code for each in examine(draft).diagnoses}
    return not codes.isdisjoint(("not-a-normal-map", *_LOOKALIKES))


def _as_any_image(report: CheckReport) -> CheckReport | None:
    """A folder also holds colour and roughness maps, and they are at no fault."""
    codes = {finding.code for finding in report.findings}
    if not (report.maps or "not-checked" in codes):
        return None
    if codes.isdisjoint(_LOOKALIKES):
        return report
    findings = (replace(finding, severity="info", fixable=False) for finding in report.findings)
    return replace(report, findings=tuple(findings))
