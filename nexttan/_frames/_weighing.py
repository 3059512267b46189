"""How much the evidence favours one reading of a map over another, in points.

One point is about the most that a kind of evidence shows by chance on real assets.
"""

import math
from typing import NamedTuple

import numpy as np

from nexttan._frames._engines import TANGENT_BASES
from nexttan._frames._evidence import Evidence
from nexttan._frames._readings import ORIENTATIONS, Axes, Reading, hollowed, is_swapped

# What is worth one point.
_FIT_RATIO, _FRAME_RATIO, _LEAN_GAP = 1.25, 1.15, 0.2
# What a clear vote is worth, and a hint.
_CURL_POINTS, _BORDER_POINTS, _HINT_POINTS = 2.0, 2.5, 0.75

_RIBBED = 0.25  # of the texels; ribs along one axis show a swap, but not its signs
_ROUNDING = 0.1  # degrees of misfit that 8 bits leave
_FAINT_TILTS = 0.4, 0.6  # degrees: rounding alone tilts a flat map by 0.3, and can mimic a lean
_CLEAR_LEAN = 0.17  # a high mesh that bulges far from the low one leans up to 0.15 the wrong way
_UNANIMOUS, _EVERYWHERE = 0.6, 0.8  # the lead in patches of the mesh, on a scale from -1 to 1
_ALIKE = 0.2  # of the map's tilt, between tangents that point the same way


class Lead(NamedTuple):
    """The points that one reading has over another, from each kind of evidence."""

    fit: float
    lean: float
    borders: float
    curl: float

    @property
    def points(self) -> float:
        return self.fit + self.lean + self.borders + self.curl


def lead_of(evidence: Evidence, a: Reading, b: Reading) -> Lead:
    """For readings with other axes, or tangents that point another way."""
    lead = quick_lead(evidence, a, b)
    if not evidence.is_baked:  # on a plane the fit is the curl again, and a bake misleads it
        return lead
    trust = min(1, abs(_unanimity(evidence, a, b)) / _UNANIMOUS) ** 2
    return lead._replace(fit=trust * math.log(_ratio(evidence, a, b), _FIT_RATIO))


def quick_lead(evidence: Evidence, a: Reading, b: Reading) -> Lead:
    """Without the fit, which takes the most time."""
    curl = _CURL_POINTS * (_curl_agrees(evidence, a) - _curl_agrees(evidence, b))
    if not evidence.is_baked:
        return Lead(0, 0, 0, curl)
    if evidence.curl.is_swapped and not evidence.curl.axes and evidence.curl.relief > _RIBBED:
        curl = _HINT_POINTS * (is_swapped(a.axes) - is_swapped(b.axes))
    trust = float(np.interp(evidence.tilt, _FAINT_TILTS, (0, 1)))
    lean = trust * (evidence.lean(a) - evidence.lean(b)) / _LEAN_GAP
    return Lead(0, lean, _border_points(evidence, a, b), curl)


def frame_lead(evidence: Evidence, a: Reading, b: Reading) -> Lead:
    """Bases, tangents and quads differ too little for anything but a unanimous fit to tell."""
    is_unanimous = _unanimity(evidence, a, b) >= _UNANIMOUS
    return Lead(math.log(_ratio(evidence, a, b), _FRAME_RATIO) * is_unanimous, 0, 0, 0)


def shows_bumps(evidence: Evidence, reading: Reading) -> bool:
    """Whether they can be told from dents. A distant high mesh misleads the fit in places, so that
    counts only if it is better nearly everywhere."""
    if not evidence.is_baked:
        return False
    hollow = reading._replace(axes=hollowed(reading.axes))
    lead = quick_lead(evidence, reading, hollow)
    if lead.borders >= 1 or (lead.lean >= 1 and evidence.lean(reading) >= _CLEAR_LEAN):
        return True
    is_possible = lead.points > -0.25 and _curl_agrees(evidence, reading)
    return (
        is_possible
        and _unanimity(evidence, reading, hollow) >= _EVERYWHERE
        and _ratio(evidence, reading, hollow) >= _FIT_RATIO
    )


def along_uvs(reading: Reading) -> Reading:
    """With tangents that follow the UVs, as shipped ones need not."""
    is_shipped = reading.tangents == "shipped" and reading.basis in TANGENT_BASES
    return reading._replace(tangents="mikktspace") if is_shipped else reading


def axes_along_uvs(evidence: Evidence, reading: Reading) -> Axes | None:
    """Those that shade alike with computed tangents, if any do. A shipped sign may invert green."""
    computed = along_uvs(reading)
    if computed == reading or not evidence.samples.ships_tangents:
        return reading.axes
    for axes in (reading.axes, *ORIENTATIONS):
        if evidence.apart(reading, computed._replace(axes=axes)) <= _ALIKE * evidence.tilt:
            return axes
    return None


def _ratio(evidence: Evidence, a: Reading, b: Reading) -> float:
    return (evidence.misfit(b) + _ROUNDING) / (evidence.misfit(a) + _ROUNDING)


def _unanimity(evidence: Evidence, a: Reading, b: Reading) -> float:
    """From -1 to 1: the patches where `a` fits better against the rest, each by a muted weight."""
    gains = evidence.regions(b) - evidence.regions(a)
    weights = np.sqrt(np.abs(gains))
    return float((weights * np.sign(gains)).sum() / (weights.sum() or 1))


def _border_points(evidence: Evidence, a: Reading, b: Reading) -> float:
    """Stamped detail makes real assets up to half unanimous either way, and by a degree or two.

    A seam that stays wide open under both says only that the map was not made for it.
    """
    ours, theirs = (evidence.jumps(each).astype(np.float64) for each in (a, b))
    degrees, (less, more) = np.abs(theirs - ours).mean(), sorted([ours.mean(), theirs.mean()])
    trust = np.interp((more - less) / (degrees or 1), (0.6, 0.9), (0, 1))
    trust *= np.interp(degrees, (1, 4), (0, 1)) * np.interp(less / (more or 1), (0.4, 0.7), (1, 0))
    return float(_BORDER_POINTS * trust * np.sign(theirs.mean() - ours.mean()))


def _curl_agrees(evidence: Evidence, reading: Reading) -> bool:
    """With the image's own, as bumps or as dents."""
    curl, axes = evidence.curl, axes_along_uvs(evidence, reading)
    return curl.axes is not None and axes in (curl.axes, hollowed(curl.axes))
