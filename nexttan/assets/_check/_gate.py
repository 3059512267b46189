"""What makes a report fail, beside its errors and warnings: strictness, and a baseline."""

import itertools
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import TypeVar

from nexttan._base._errors import FileError
from nexttan.assets._check._findings import SEVERITIES, CheckReport, Finding
from nexttan.io._files import PathLike, read_bytes
from nexttan.io._limits import ReadLimits

Report = TypeVar("Report", bound=CheckReport)

#: A finding's code, the name of one of its parts or of its image, and a severity that it reached.
_Known = set[tuple[str, str, str]]


class Gate:
    """A baseline is read at once, so that a bad one is refused before the work."""

    def __init__(self, strict: bool, baseline: PathLike | None, limits: ReadLimits) -> None:
        self._strict = bool(strict)
        self._known = {} if baseline is None else _read(baseline, limits)

    def judged(self, reports: Sequence[Report]) -> list[Report]:
        """A file is found in the baseline by its path, or else by its place in the delivery."""
        by_path = {Path(path).absolute(): known for path, known in self._known.items()}
        by_place = dict(zip(_places(self._known), self._known.values(), strict=True))
        knowns = (
            by_path.get(report.path.absolute(), by_place.get(place, set()))
            for report, place in zip(reports, _places(each.path for each in reports), strict=True)
        )
        return [
            replace(report, findings=_marked(report.findings, known), strict=self._strict)
            for report, known in zip(reports, knowns, strict=True)
        ]


def _marked(findings: Iterable[Finding], known: _Known) -> tuple[Finding, ...]:
    return tuple(
        replace(f, known=all((f.code, _name(where), f.severity) in known for where in f.where))
        for f in findings
    )


def _read(path: PathLike, limits: ReadLimits) -> dict[str, _Known]:
    data = read_bytes(path, limits)
    try:
        return {
            os.fspath(file["path"]).replace("\\", "/"): {
                (finding["code"], _name(where), severity)
                for finding in file["findings"]
                for where in finding["where"]
                for severity in SEVERITIES[SEVERITIES.index(finding["severity"]) :]
            }
            for file in json.loads(data)["files"]
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FileError(f"{path}: is not what `nexttan check --json` prints") from error


def _name(where: str) -> str:
    """An image's folder changes with where the check is run from."""
    return where.replace("\\", "/").rpartition("/")[2] if Path(where).suffix else where


def _places(paths: Iterable[PathLike]) -> list[tuple[str, ...]]:
    """Each without the folders that they all share."""
    parts = [PurePath(path).parts for path in paths]
    folders = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, folders)))
    return [each[shared:] for each in parts]
