"""Puts the findings of a check into a drawing."""

from collections.abc import Sequence

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._notes import Note
from nexttan.assets._check._findings import Finding
from nexttan.assets._preview._subject import Subject
from nexttan.preview._draw import Drawing
from nexttan.preview._sheet import Mark


def marked(
    findings: Sequence[Finding], subject: Subject, matrix: Doubles, drawing: Drawing
) -> tuple[tuple[Mark, ...], list[Note]]:
    """A mark for each finding that has a place in the picture, and a note that names the rest."""
    marks, others = [], []
    for finding in findings:
        point = subject.place_of(finding)
        world = np.full(3, np.nan) if point is None else matrix[:3] @ np.append(point, 1)
        ((x, y),), (in_sight,) = drawing.locate(world)
        if 0 <= x < drawing.lens.size[0] and 0 <= y < drawing.lens.size[1]:
            text = f"{finding.severity} {finding.code}: {finding.message}"
            marks.append((float(x), float(y), bool(in_sight), text))
        else:
            others.append(finding.code)
    text = f"found too, with no place in this picture: {', '.join(dict.fromkeys(others))}"
    return tuple(marks), [Note("findings-unmarked", text)] * bool(others)
