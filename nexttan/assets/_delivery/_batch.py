"""Decides what a delivery's files are, which of them go together, and what the verdict is."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nexttan._base._progress import Progress
from nexttan.assets._batch import Outcome, run_batch
from nexttan.assets._check._draft import IS_IMAGE
from nexttan.assets._check._gate import Gate
from nexttan.assets._check._request import Request
from nexttan.assets._delivery._jobs import Done, check_file, fix_files, list_reads, real, unreadable
from nexttan.assets._delivery._verdict import BatchReport
from nexttan.assets._report import Listing, check_page_path, write_page
from nexttan.assets._tasks import Plan, Task, others_in, plan_files
from nexttan.io._files import PathLike, require_folder, suffix_of

#: Meshes and textures that a delivery may hold, and that nobody should take to be checked.
_UNREAD = ".3ds .abc .avif .basis .blend .c4d .dae .drc .ktx .lwo .ma .max .mb .psd .tx .vrm .x3d"


class FileJob(NamedTuple):
    """``function(progress=...)`` opens the files of the `tasks`."""

    function: Callable[..., Any]
    tasks: list[Task]


#: Runs jobs. The flag says that the one job is all that was asked for, so that it may raise.
Runner = Callable[[Sequence[FileJob], bool], list[Outcome[FileJob, Any]]]


def run_here(
    progress: Progress | None, jobs: Sequence[FileJob], is_alone: bool
) -> list[Outcome[FileJob, Any]]:
    if is_alone:
        return [Outcome(job, job.function(progress=progress)) for job in jobs]
    return run_batch(lambda job: job.function(), jobs, progress=progress)


@dataclass
class DeliveryRun:
    """`request` has the options for every file. `page` is the HTML report to write."""

    inputs: Sequence[str]
    request: Request
    gate: Gate
    page: PathLike | None
    run: Runner

    def check(self) -> BatchReport:
        plan = self._plan(None)

        def job(task: Task) -> FileJob:
            options = self._request(task), _is_found(task, plan), bool(self.page)
            return FileJob(partial(check_file, *options), [task])

        outcomes = self._run(plan, map(job, _assets(plan)))
        read = {
            path for each in outcomes for done in each.result or () for path in done.reads.files
        }
        outcomes += self._run(plan, map(job, _images(plan, read)))
        return self._verdict("check", plan, outcomes, read)

    def fix(self, output: str | None, only: Collection[str], dry_run: bool) -> BatchReport:
        plan = self._plan(output)
        if output and not (plan.into_folder or dry_run):
            require_folder(output)

        def job(tasks: list[Task]) -> FileJob:
            options = _is_found(tasks[0], plan), bool(self.page), only, dry_run
            return FileJob(partial(fix_files, list(map(self._request, tasks)), *options), tasks)

        listings = [FileJob(partial(list_reads, self._request(t)), [t]) for t in _assets(plan)]
        listed = self.run(listings, False) if plan.is_batch else []
        reads = {each.item.tasks[0]: each.result for each in listed if each.result}
        read = {path for each in reads.values() for path in each.files}
        groups = _sharing(
            {task: reads[task].maps if task in reads else () for task in _assets(plan)}
        )
        groups += [[task] for task in _images(plan, read)]
        verb = "fix --dry-run: what would change" if dry_run else "fix"
        return self._verdict(verb, plan, self._run(plan, map(job, groups)), read)

    def _plan(self, output: str | None) -> Plan:
        if self.page is not None:
            check_page_path(self.page)
        return plan_files(self.inputs, output, in_place=False, suffixes=IS_IMAGE, rename=None)

    def _request(self, task: Task) -> Request:
        return replace(self.request, path=task.source, destination=task.destination)

    def _run(self, plan: Plan, jobs: Iterable[FileJob]) -> list[Outcome[FileJob, list[Done]]]:
        listed = list(jobs)
        return self.run(listed, not plan.is_batch) if listed else []

    def _verdict(
        self, verb: str, plan: Plan, outcomes: list[Outcome[FileJob, list[Done]]], read: set[Path]
    ) -> BatchReport:
        dones: dict[Path, Done] = {}
        errors: dict[Path, str] = {}
        for outcome in outcomes:
            sources = [task.source for task in outcome.item.tasks]
            if outcome.result:
                dones |= zip(sources, outcome.result, strict=True)
            else:
                errors |= dict.fromkeys(sources, outcome.error or "")
        others = others_in(self.inputs, IS_IMAGE)
        paths = [task.source for task in plan.tasks] + others
        used = [p for p in paths if p not in dones and p not in errors and real(p) in read]
        for path in set(others).difference(used):
            dones[path] = Done(unreadable(path) if suffix_of(path) in _UNREAD.split() else None)
        found = [done.report for path in paths if (done := dones.get(path)) and done.report]
        reports = {report.path: report for report in self.gate.judged(found)}
        result = BatchReport(
            tuple(
                Outcome(p, reports.get(p), errors.get(p))
                for p in paths
                if p in reports or p in errors
            ),
            tuple(path for path in paths if path in dones and path not in reports),
            tuple(used),
        )
        if self.page is not None:
            entries = [done.entry for done in dones.values() if done.entry]
            entries += [Listing.failed(str(path), error) for path, error in errors.items()]
            write_page(self.page, f"nexttan {verb}", result.summary, entries)
        return result


def _is_image(task: Task) -> bool:
    return IS_IMAGE.get(suffix_of(task.source), False)


def _is_found(task: Task, plan: Plan) -> bool:
    return _is_image(task) and task.source not in plan.named


def _assets(plan: Plan) -> list[Task]:
    return [task for task in plan.tasks if not _is_image(task)]


def _images(plan: Plan, read: Collection[Path]) -> list[Task]:
    """Those that no asset reads. Alone, one might be judged by another green than its asset's."""
    return [task for task in plan.tasks if _is_image(task) and real(task.source) not in read]


def _sharing(maps: dict[Task, Iterable[Path]]) -> list[list[Task]]:
    """The assets in groups, so that those that share a map, or are one file, are in the same."""
    groups: dict[Path, tuple[list[Task], set[Path]]] = {}
    for task, own in maps.items():
        paths = {real(task.source), *own}
        met = {id(group): group for path in paths if (group := groups.get(path))}.values()
        group = [*(t for tasks, _ in met for t in tasks), task], paths.union(*(p for _, p in met))
        groups |= dict.fromkeys(group[1], group)
    return [tasks for tasks, _ in {id(group): group for group in groups.values()}.values()]
