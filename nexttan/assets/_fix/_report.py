"""What mending a file did."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from nexttan.assets._check._findings import CheckReport, Finding


@dataclass(frozen=True)
class AppliedFix:
    """One change, and the findings that it removed."""

    #: Such as "inverted green".
    action: str
    findings: tuple[Finding, ...]
    #: How far it turned the shading normal in the target, on average and at most. They are None
    #: where there is no map to measure that by.
    degrees: float | None = None
    most_degrees: float | None = None


@dataclass(frozen=True)
class FixReport(CheckReport):
    """A check of the mended file: `findings` are what is left for the modeller."""

    #: None for a dry run.
    destination: Path | None = None
    fixes: tuple[AppliedFix, ...] = ()
    #: Every file that was written.
    written: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
