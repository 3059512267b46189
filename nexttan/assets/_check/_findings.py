"""What a check reports."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from nexttan._frames._green import Verdict

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

#: In the order in which they are reported and mended: each may hide or cause those after it.
Code = Literal[
    "transform-singular",
    "transform-mirrored",
    "normal-invalid",
    "normal-against-winding",
    "normal-split",
    "uv-missing",
    "uv-degenerate",
    "hard-edge-unsplit",
    "texture-turned",
    "tangents-missing",
    "tangent-invalid",
    "tangent-sign",
    "tangent-sign-mixed",
    "tangent-mismatch",
    "map-unreadable",
    "not-checked",
    "material-color-space",
    "material-scale-bias",
    "srgb-tagged",
    "not-a-normal-map",
    "object-space",
    "srgb-encoded",
    "z-unsigned",
    "two-channels",
    "z-negative",
    "not-unit-length",
    "green-inverted",
    "red-inverted",
    "xy-swapped",
    "green-mixed",
    "frame-mismatch",
    "frame-unknown",
    "seam",
    "normal-below-surface",
]
CODES: tuple[Code, ...] = get_args(Code)


@dataclass(frozen=True)
class Finding:
    """One kind of fault in a file's meshes, or in one of its maps.

    The text holds the file's own names: escape it before printing.

    Attributes
    ----------
    code
        The kind of fault, such as "green-inverted".
    severity
        "error", "warning" or "info".
    message
        What was found, in words.
    fix
        A command line if it starts with "nexttan", and else what to do in another program.
    where
        The names of the parts, the worst first, or of the image.
    count
        How many there are of what the message counts: triangles, edges, texels or parts.
    degrees
        How far normals or tangents are turned, where that has a meaning.
    position
        The worst place as (x, y, z) in the world, or the first texel as (column, row).
    fixable
        Whether `fix_asset` mends it without being asked for this code.
    known
        Whether the baseline has it too, so that it fails no check.
    """

    code: Code
    severity: Severity
    message: str
    fix: str
    where: tuple[str, ...]
    count: int
    degrees: float | None = None
    position: tuple[float, ...] | None = None
    fixable: bool = False
    known: bool = False


@dataclass(frozen=True)
class CheckedMap:
    """A normal map that was read, and which way its green was found to point.

    Attributes
    ----------
    name
        The image's name.
    width, height
        Its size in texels.
    green
        Which way its green was found to point, if that could be told.
    layout
        What its channels hold, such as "x,-y,z,data".
    """

    name: str
    width: int
    height: int
    green: Verdict
    layout: str = ""


@dataclass(frozen=True)
class CheckReport:
    """All that was found in one file, the most severe first.

    Attributes
    ----------
    path
        The file that was checked.
    findings
        What was found.
    maps
        The normal maps that were read.
    strict
        Whether what was not checked counts against it.
    """

    path: Path
    findings: tuple[Finding, ...] = ()
    maps: tuple[CheckedMap, ...] = ()
    strict: bool = False

    @property
    def failures(self) -> tuple[Finding, ...]:
        """Errors, warnings and, if `strict`, what was not checked; but none that is known."""
        return tuple(
            finding
            for finding in self.findings
            if finding.severity != "info" or (self.strict and finding.code == "not-checked")
            if not finding.known
        )

    @property
    def passed(self) -> bool:
        """Whether there are no `failures`."""
        return not self.failures


def rank(finding: Finding) -> tuple[int, int]:
    """The key that sorts the most severe first."""
    return SEVERITIES.index(finding.severity), CODES.index(finding.code)
