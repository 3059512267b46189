"""What `check` and `fix` share: their options, and how a verdict is printed."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from nexttan._base._progress import Progress
from nexttan._base._wording import some_of
from nexttan.assets._batch import Outcome
from nexttan.assets._check._findings import CODES, CheckReport, Finding
from nexttan.assets._check._gate import Gate
from nexttan.assets._check._request import Request
from nexttan.assets._delivery import BatchReport
from nexttan.assets._delivery._batch import DeliveryRun, FileJob
from nexttan.assets._fix._report import AppliedFix, FixReport
from nexttan.assets._tasks import Task
from nexttan.cli._files import print_outcome, run_many
from nexttan.cli._options import add_allow_outside_option, add_max_bytes_option, picked
from nexttan.cli._output import FINE, PROBLEMS, progress_bar, say, say_json
from nexttan.cli._worker import run_isolated
from nexttan.cli.commands._frame_options import FRAME_OPTIONS, add_frame_options, add_tile_option
from nexttan.cli.commands._map_options import GREENS

_OPTIONS = (
    "normal_map",
    "tile",
    *FRAME_OPTIONS,
    "green",
    "input_channels",
    "ignore",
    "allow_outside",
    "max_bytes",
)
_NAMES_SHOWN = 3


def add_check_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--map",
        dest="normal_map",
        metavar="IMAGE",
        help="a normal map for every part, in place of the materials' own",
    )
    add_tile_option(add)
    add_frame_options(add)
    add(
        "--green",
        choices=GREENS,
        help="the direction to expect (default: the material's, else the target's)",
    )
    add(
        "--input-channels",
        type=lambda text: int(text) if text in ("2", "3") else text,
        metavar="LAYOUT",
        help="what each map's channels hold, as in x,y,data (default: found from the file)",
    )
    add_code_option(parser, "--ignore", "leave out this finding; may be repeated: %(choices)s")
    add("--strict", action="store_true", help="also fail on what could not be checked")
    add("--baseline", metavar="FILE.json", help="fail only on what this earlier --json lacks")
    add("--report", metavar="FILE.html", help="write a page with a picture of each finding")
    add_allow_outside_option(parser)
    add_max_bytes_option(parser)


def add_code_option(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    parser.add_argument(name, action="append", default=[], choices=CODES, metavar="CODE", help=help)


def delivery_of(arguments: argparse.Namespace) -> DeliveryRun:
    request = Request.of(**picked(arguments, *_OPTIONS))
    gate = Gate(arguments.strict, arguments.baseline, request.limits)
    return DeliveryRun(
        arguments.inputs, request, gate, arguments.report, partial(_run, arguments.jobs)
    )


def print_verdict(arguments: argparse.Namespace, verdict: BatchReport) -> int:
    """Gives the exit status."""
    for each in verdict.files:
        task = Task(each.item, getattr(each.result, "destination", None))
        print_outcome(Outcome(task, each.result, each.error), None if arguments.json else _describe)
    if arguments.json:
        say_json(
            {
                "files": list(map(_record, verdict.files)),
                "failed": sum(each.error is not None for each in verdict.files),
                "passed": verdict.passed,
                "passed_over": len(verdict.passed_over),
                "passed_over_files": verdict.passed_over,
                "used_files": verdict.used,
            }
        )
    elif [str(each.item) for each in verdict.files] != arguments.inputs[:1] or verdict.used:
        if verdict.passed_over:
            say(f"passed over: {some_of(map(str, verdict.passed_over))}")
        say(verdict.summary)
    return FINE if verdict.passed else PROBLEMS


def _run(threads: int, jobs: Sequence[FileJob], is_alone: bool) -> list[Outcome[FileJob, Any]]:
    def work(job: FileJob, progress: Progress) -> Any:
        return run_isolated(job.function, [task.source for task in job.tasks], progress)

    if not is_alone:
        return run_many(work, jobs, threads)
    with progress_bar(jobs[0].tasks[0].source.name) as progress:
        return [Outcome(jobs[0], work(jobs[0], progress))]


def _record(outcome: Outcome[Any, CheckReport]) -> dict[str, object]:
    return {**vars(outcome.result or CheckReport(outcome.item)), "error": outcome.error}


def _describe(report: CheckReport) -> Iterator[str]:
    is_mended = isinstance(report, FixReport) and bool(report.fixes)
    if isinstance(report, FixReport):
        for fix in report.fixes:
            yield from _describe_fix(fix, "fixed" if report.destination else "would fix")
        yield from (f"note: {note}" for note in report.notes)
    for each in report.maps:
        size = f"{each.width} x {each.height}"
        yield f"map {each.name}: {size}, green {each.green}, channels {each.layout}"
    fixers: dict[str, Finding] = {}
    for finding in report.findings:
        yield f"{finding.severity} {finding.code}{' (known)' * finding.known}: {finding.message}"
        if finding.where != (str(report.path),) or finding.position:
            yield f"  in:  {_place(finding)}"
        first = fixers.setdefault(finding.fix, finding)  # a flip that is run twice is undone
        yield f"  fix: {finding.fix if first is finding else f'that of {first.code}, above'}"
    if not report.findings:
        yield "no findings are left" if is_mended else "no findings"


def _describe_fix(fix: AppliedFix, verb: str) -> Iterator[str]:
    yield f"{verb} {some_of(finding.code for finding in fix.findings)}: {fix.action}"
    yield f"  in:  {some_of((name for f in fix.findings for name in f.where), _NAMES_SHOWN)}"
    if fix.degrees is not None:
        yield f"  by:  {fix.degrees} degrees of shading on average, and {fix.most_degrees} at most"


def _place(finding: Finding) -> str:
    place = some_of(finding.where, _NAMES_SHOWN)
    if finding.position and len(finding.position) == 2:
        place += "; first at column {}, row {}".format(*finding.position)
    elif finding.position:
        place += "; worst at ({:.15g}, {:.15g}, {:.15g})".format(*finding.position)
    return place
