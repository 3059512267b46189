"""What became of a delivery."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from nexttan._base._wording import batch_summary
from nexttan.assets._batch import Outcome
from nexttan.assets._check._findings import CheckReport


@dataclass(frozen=True)
class BatchReport:
    """Each of the `files` has its path as `.item`, and its report as `.result` or an `.error`.

    Attributes
    ----------
    files
        The outcome of each file that was checked.
    passed_over
        What a folder holds beside meshes, normal maps and the files that those meshes read.
    used
        The files that were judged through an asset that reads them.
    """

    files: tuple[Outcome[Path, CheckReport], ...] = ()
    passed_over: tuple[Path, ...] = ()
    used: tuple[Path, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether every file was read, and passed."""
        return all(outcome.result and outcome.result.passed for outcome in self.files)

    @property
    def summary(self) -> str:
        """Such as "5 files: 3 done (1 with problems), 2 passed over"."""
        reports = [outcome.result for outcome in self.files if outcome.result]
        return batch_summary(
            len(reports),
            mended=sum(bool(getattr(report, "fixes", ())) for report in reports),
            flawed=sum(not report.passed for report in reports),
            used=len(self.used),
            passed_over=len(self.passed_over),
            failed=len(self.files) - len(reports),
        )
