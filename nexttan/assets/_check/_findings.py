"""What a check reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from nexttan._frames._green import Verdict

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

Code = Literal[
    "transform-singular",
    "normal-against-winding",
    "uv-missing",
    "uv-degenerate",
    "hard-edge-unsplit",
    "tangents-missing",
    "tangent-invalid",
    "tangent-sign",
    "tangent-sign-mixed",
    "tangent-mismatch",
    "not-checked",
    "material-color-space",
    "material-scale-bias",
    "not-a-normal-map",
    "object-space",
    "srgb-encoded",
    "z-unsigned",
    "two-channels",
    "z-negative",
    "not-unit-length",
    "green-inverted",
    "seam",
    "normal-below-surface",
]
CODES: tuple[Code, ...] = get_args(Code)


@dataclass(frozen=True)
class Finding:
    """One kind of fault in a file's meshes, or in one of its maps.

    The text holds the file's own names: escape it before printing.
    """

    code: Code
    severity: Severity
    message: str
    #: A command line if it starts with "nexttan", and else what to do in another program.
    fix: str
    #: The names of the parts, the worst first, or of the image.
    where: tuple[str, ...]
    #: Of what the message counts: triangles, edges, texels or parts.
    count: int
    #: How far normals or tangents are turned, where that has a meaning.
    degrees: float | None = None
    #: The worst place as (x, y, z) in the world, or the first texel as (column, row).
    position: tuple[float, ...] | None = None


@dataclass(frozen=True)
class CheckedMap:
    """A normal map that was read, and which way its green was found to point."""

    name: str
    width: int
    height: int
    green: Verdict


@dataclass(frozen=True)
class CheckReport:
    """All that was found in one file, the most severe first."""

    path: Path
    findings: tuple[Finding, ...] = ()
    maps: tuple[CheckedMap, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether there is no error and no warning."""
        return all(finding.severity == "info" for finding in self.findings)


def ordered(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each once, the most severe first."""
    once = dict.fromkeys(findings)
    return tuple(sorted(once, key=lambda f: (SEVERITIES.index(f.severity), CODES.index(f.code))))
