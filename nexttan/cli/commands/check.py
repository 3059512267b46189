"""``nexttan check``."""

import argparse
import dataclasses
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from nexttan._base._progress import Progress
from nexttan._base._wording import some_of
from nexttan.assets._batch import Outcome
from nexttan.assets._check._findings import CODES, CheckReport, Finding
from nexttan.assets._check._workflow import IS_IMAGE, check_asset
from nexttan.cli._files import run_files
from nexttan.cli._options import (
    Subparsers,
    add_allow_outside_option,
    add_file_options,
    add_max_bytes_option,
    picked,
)
from nexttan.cli._plan import Task
from nexttan.cli.commands._frame_options import FRAME_OPTIONS, add_frame_options, add_tile_option
from nexttan.cli.commands._map_options import GREENS
from nexttan.io._files import suffix_of

_OPTIONS = ("normal_map", "tile", *FRAME_OPTIONS, "green", "allow_outside", "max_bytes")
_NAMES_SHOWN = 3
#: How the last words of a normal map's name go: wall_n, wall_nor_gl_1k, Wall_NormalDX.
_NORMAL_MAP_NAME = re.compile(
    r"(normals?|normal.?map|nrm|(?<![a-z])(n|nm|nor|norm))[\W_]*(ogl|gl|dx|opengl|directx)?"
    r"([\W_]*\d+k?)*$",
    re.IGNORECASE,
)


def register(subparsers: Subparsers) -> None:
    summary = "find faults of tangent space in meshes, assets and normal maps"
    parser = subparsers.add_parser("check", help=summary, description=summary)
    add_file_options(parser, writes=False)
    parser.add_argument(
        "--map", dest="normal_map", metavar="IMAGE", help="(default: the materials' own maps)"
    )
    add_tile_option(parser.add_argument)
    add_frame_options(parser.add_argument)
    parser.add_argument(
        "--green",
        choices=GREENS,
        help="the direction to expect (default: the material's, else the target's)",
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        choices=CODES,
        metavar="CODE",
        help="leave out this finding; may be repeated: %(choices)s",
    )
    add_allow_outside_option(parser)
    add_max_bytes_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    return run_files(
        arguments,
        partial(_check_file, arguments, set(map(Path, arguments.inputs))),
        suffixes=IS_IMAGE,
        describe=_describe,
        has_problems=lambda report: not report.passed,
        record=_record,
    )


def _check_file(
    arguments: argparse.Namespace, named: set[Path], path: Path, progress: Progress
) -> CheckReport:
    report = check_asset(path, **picked(arguments, *_OPTIONS), progress=progress)
    if path not in named and _is_image(path) and not _NORMAL_MAP_NAME.search(path.stem[-64:]):
        report = _as_any_image(report)
    kept = (finding for finding in report.findings if finding.code not in arguments.ignore)
    return dataclasses.replace(report, findings=tuple(kept))


def _is_image(path: Path) -> bool:
    return IS_IMAGE[suffix_of(path)]


def _as_any_image(report: CheckReport) -> CheckReport:
    """A folder also holds colour and roughness maps, and they are at no fault."""
    codes = {finding.code for finding in report.findings}
    if "not-a-normal-map" in codes:
        return CheckReport(report.path)
    if codes.isdisjoint(("object-space", "srgb-encoded", "two-channels")):
        return report
    findings = (dataclasses.replace(finding, severity="info") for finding in report.findings)
    return dataclasses.replace(report, findings=tuple(findings))


def _record(outcome: Outcome[Task, CheckReport]) -> dict[str, object]:
    return {**vars(outcome.result or CheckReport(outcome.item.source)), "error": outcome.error}


def _describe(report: CheckReport) -> Iterator[str]:
    for each in report.maps:
        yield f"map {each.name}: {each.width} x {each.height}, green {each.green}"
    fixers: dict[str, Finding] = {}
    for finding in report.findings:
        yield f"{finding.severity} {finding.code}: {finding.message}"
        if finding.where != (str(report.path),) or finding.position:
            yield f"  in:  {_place(finding)}"
        first = fixers.setdefault(finding.fix, finding)  # a flip that is run twice is undone
        yield f"  fix: {finding.fix if first is finding else f'that of {first.code}, above'}"
    if not report.findings:
        yield "no findings" if report.maps or not _is_image(report.path) else "not a normal map"


def _place(finding: Finding) -> str:
    place = some_of(finding.where, _NAMES_SHOWN)
    if finding.position and len(finding.position) == 2:
        place += "; first at column {}, row {}".format(*finding.position)
    elif finding.position:
        place += "; worst at ({:.15g}, {:.15g}, {:.15g})".format(*finding.position)
    return place
