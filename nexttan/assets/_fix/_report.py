"""What mending a file did."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from nexttan.assets._check._findings import CheckReport, Finding


@dataclass(frozen=True)
class AppliedFix:
    """One change, and the findings that it removed.

    Attributes
    ----------
    action
        What was done, such as "inverted green".
    findings
        The findings that it removed.
    degrees, most_degrees
        How far it turned the shading normal in the target, on average and at most. They are None
        where there is no map to measure that by.
    """

    action: str
    findings: tuple[Finding, ...]
    degrees: float | None = None
    most_degrees: float | None = None


@dataclass(frozen=True)
class FixReport(CheckReport):
    """A check of the mended file: `findings` are what is left for the modeller.

    Attributes
    ----------
    path, findings, maps, strict
        As in `CheckReport`.
    destination
        Where the mended file is, or None for a dry run.
    fixes
        Each change that was made, or that a dry run would make.
    written
        Every file that was written.
    notes
        Remarks, such as that a lossy image was compressed again.
    """

    destination: Path | None = None
    fixes: tuple[AppliedFix, ...] = ()
    written: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
