"""What adding tangents to a file did."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class PrimitiveReport:
    """What became of one primitive. `reason` says why a skipped one was left alone.

    Attributes
    ----------
    name
        The primitive's name.
    action
        Whether its tangents were added or replaced, or it was skipped.
    reason
        Why it was skipped, if it was.
    triangles
        How many triangles it has.
    vertices_added
        How many vertices were added by splitting.
    corners_repaired
        How many corners had an unusable tangent replaced.
    """

    name: str
    action: Literal["added", "replaced", "skipped"]
    reason: str = ""
    triangles: int = 0
    vertices_added: int = 0
    corners_repaired: int = 0


@dataclass(frozen=True)
class TangentReport:
    """Every primitive in the file's order, and notes on the file as a whole.

    Names and notes hold the file's own text: escape them before printing.

    Attributes
    ----------
    primitives
        What became of each primitive.
    notes
        Remarks on the file as a whole.
    """

    primitives: tuple[PrimitiveReport, ...] = ()
    notes: tuple[str, ...] = ()
