"""Which reading of a map the evidence supports. docs/frames.md gives the reasoning.

The axes are settled first, and then the basis, the tangents and the quads. The stated reading is
left only for one that is clearly ahead.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, get_args

from numpy.typing import ArrayLike

from nexttan._base._publishing import top_level
from nexttan._frames._engines import BASES, TANGENT_BASES, TargetName
from nexttan._frames._evidence import Evidence
from nexttan._frames._green import MANY_SHAPES, Verdict
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._map_points import lone_use
from nexttan._frames._readings import GREENS, ORIENTATIONS, Reading, hollowed, is_swapped
from nexttan._frames._surface import TangentSource
from nexttan._frames._weighing import (
    Lead,
    along_uvs,
    axes_along_uvs,
    frame_lead,
    lead_of,
    quick_lead,
    shows_bumps,
)
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._conventions import Green
from nexttan._maps._resizing import resize
from nexttan._maps._texels import normal_image

Outcome = Literal["stated", "other", "undecided", "none-fits"]

#: A larger map is reduced to this many texels a side.
OVERVIEW_SIDE = 1024

_CLEAR = 1.25  # points
#: The fit alone convicts no map, since one painted stroke can sway it.
_WITHOUT_FIT = 0.5
#: What a reading must make up for because it is rare, in points.
_SWAP_COST, _HOLLOW_COST, _BOTH_INVERTED_COST = 0.5, 1.0, 2.0

_COMMON = ORIENTATIONS[:4]
_SAME, _STRETCHED = 0.25, 1  # degrees between readings that no evidence can part, and that show
_STRONG_TILT, _NO_BETTER = 8, 0.85
_MOST_INWARD = 0.1  # of the texels; a map in object space has about half
_UNDONE_SMOOTHING, _FAR_BETTER = 0.7, 3


@top_level
@dataclass(frozen=True)
class FrameInference:
    """What `infer_frame` found.

    Attributes
    ----------
    verdict : {"stated", "other", "undecided", "none-fits"}
        "stated" if the evidence bears that reading out, "other" if `best` is clearly better,
        "undecided" if it cannot be told, and "none-fits" if the map is no surface's under any.
    best : Reading
        The stated reading, unless the verdict is "other".
    stated : Reading
        The reading that the keywords of `infer_frame` gave.
    confidence : float
        From 0 to 1, by the lead of `best` over its rival. It is not a probability.
    degrees : float
        The mean angle between the shading normals of `best` and of `stated`.
    is_guess : bool
        Whether bumps could not be told from dents. Then `best` is the commoner of two readings:
        it blames green, although red would explain the map as well.
    green : {"up", "down", "mixed", "undecided"}
        The image's own direction.
    reason : str
        The evidence for the verdict, in words.
    ranking : tuple of (Reading, float)
        Readings, each with the degrees by which its normals miss those of a real surface. `best`
        is first. Those that differ from it in one way follow, by their fit.
    """

    verdict: Outcome
    best: Reading
    stated: Reading
    confidence: float
    degrees: float
    is_guess: bool
    green: Verdict
    reason: str
    ranking: tuple[tuple[Reading, float], ...]


def infer_frame(
    normals: ArrayLike,
    mesh: Mesh | None = None,
    *,
    target: TargetName = "mikktspace",
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
    green: Green = "up",
) -> FrameInference:
    """Which frame a tangent-space map was made in, told without the high mesh.

    Under the right reading, the map's normals are those of a real surface near the mesh. The
    keywords state the reading that you expect, which is left only for one that is clearly better.

    Parameters
    ----------
    normals : (height, width, 3) array_like
        Decoded as they are stored, which is with ``green="up"``, the default of `decode`.
    mesh : Mesh, optional
        The mesh that the map is for. Without one, or if the map repeats across it, only the
        directions of red and green are judged.
    target : str
        The shading basis or the engine that the map is expected to be for; see `TARGETS`.
    tangents : {"shipped", "mikktspace", "average", "area"}
        The tangents that it is expected to be for. "shipped" is the mesh's own, if it has any.
    quads : {"mikktspace", "fixed", "shortest"}
        How its baker is expected to have cut quads.
    green : {"up", "down"}
        Which way its green is expected to point. The target's own direction is not applied.

    Returns
    -------
    FrameInference

    Raises
    ------
    InputError
        If `normals` is not an image of vectors, the mesh has no UVs, or an option is unknown.

    Examples
    --------
    >>> v, u = np.mgrid[0 : 6 * np.pi : 64j, 0 : 6 * np.pi : 64j]
    >>> bumps = nt.from_height(np.sin(u) * np.sin(v), wrap="edge")
    >>> nt.infer_frame(bumps).verdict
    'stated'
    >>> found = nt.infer_frame(bumps * (1, -1, 1))
    >>> found.verdict, found.best.axes, found.green, round(found.degrees)
    ('other', 'x,-y', 'down', 13)
    """
    image = normal_image("normals", normals)
    frame, uses = MapFrame(target, tangents=tangents, quads=quads), []
    if mesh is not None:
        uses = [lone_use(mesh)]
        frame = frame.as_drawn(uses[0].geometry)
    if max(image.shape) > OVERVIEW_SIDE:
        image = resize(image, overview_size(image.shape))
    evidence = Evidence(image, uses, Reading.of(frame, green))
    found = infer(evidence)
    turned = [found.best._replace(axes=axes) for axes in ORIENTATIONS]
    others = _one_change_from(evidence, found.best) if evidence.is_baked else []
    return replace(found, ranking=_ranking(evidence, found.best, *turned, *others))


def overview_size(shape: tuple[int, ...]) -> tuple[int, int]:
    """The width and height to reduce an image of `shape` to, for `Evidence`."""
    return min(shape[1], OVERVIEW_SIDE), min(shape[0], OVERVIEW_SIDE)


def infer(evidence: Evidence) -> FrameInference:
    """`infer_frame` for a map with any number of uses. It ranks only what it had to fit."""
    stated = evidence.stated
    oriented = _best_axes(evidence)
    over_dents = lead_of(evidence, oriented, _hollow(oriented))
    best = _best_frame(evidence, oriented) if _shows_a_bake(evidence, oriented) else oriented
    if best is None or _is_shapeless(evidence, oriented):
        return _result(
            evidence, "none-fits", stated, 0, "no reading gives a real surface's normals"
        )
    if best != stated:
        lead = (frame_lead if oriented == stated else lead_of)(evidence, best, stated)
        found = _result(evidence, "other", best, max(lead.points, 1), _reason(evidence, lead))
        is_told = over_dents.points >= 1 and shows_bumps(evidence, oriented)
        return replace(found, is_guess=best.axes != stated.axes and not is_told)
    lead = lead_of(evidence, stated, _flipped(stated))
    if lead.points >= 1:
        return _result(evidence, "stated", stated, lead.points, _reason(evidence, lead))
    vote = evidence.curl.vote
    reason = vote.evidence if vote.green == "mixed" else "too little of the map shows a direction"
    return _result(evidence, "undecided", stated, 0, reason)


def _result(
    evidence: Evidence, verdict: Outcome, best: Reading, points: float, reason: str
) -> FrameInference:
    return FrameInference(
        verdict,
        best,
        evidence.stated,
        confidence=round(points / (points + 0.5), 2),
        degrees=evidence.degrees(best, evidence.stated),
        is_guess=False,
        green=_green(evidence, best if points else None),
        reason=reason,
        ranking=_ranking(evidence, best, evidence.stated),
    )


def _ranking(
    evidence: Evidence, best: Reading, *wanted: Reading
) -> tuple[tuple[Reading, float], ...]:
    others = sorted({*evidence.fitted, *wanted} - {best}, key=lambda r: (evidence.misfit(r), r))
    return tuple((reading, evidence.misfit(reading)) for reading in (best, *others))


def _hollow(reading: Reading) -> Reading:
    return reading._replace(axes=hollowed(reading.axes))


def _flipped(reading: Reading) -> Reading:
    """With the other green."""
    return reading._replace(axes=ORIENTATIONS[ORIENTATIONS.index(reading.axes) ^ 1])


def _best_axes(evidence: Evidence) -> Reading:
    """The stated reading, or one with other axes or computed tangents that is clearly ahead."""
    stated = evidence.stated
    follows_uvs = axes_along_uvs(evidence, stated) == stated.axes
    frames = [stated] if follows_uvs else [along_uvs(stated), stated]
    readings = [frame._replace(axes=axes) for frame in frames for axes in ORIENTATIONS]
    readings = [r for r in readings if r.axes in _COMMON or shows_bumps(evidence, r)]
    best = stated
    for _ in range(2):  # a half-right reading may lead the stated one by as much as the right one
        margins = {
            each: lead_of(evidence, each, best).points - _cost(each, stated) + _cost(best, stated)
            for each in readings
            if quick_lead(evidence, each, best).points >= _WITHOUT_FIT
        }
        ahead = max(margins, key=margins.__getitem__, default=best)
        if margins.get(ahead, 0) < (_CLEAR if best == stated else _CLEAR / 3):
            break
        best = ahead
    return best


def _cost(reading: Reading, stated: Reading) -> float:
    """Of two that shade alike, the one that changes less wins, and tangents yield before texels."""
    rarity = _HOLLOW_COST * (reading.axes not in _COMMON) + _SWAP_COST * is_swapped(reading.axes)
    if reading.axes == hollowed(stated.axes):
        rarity = _BOTH_INVERTED_COST
    changes = (reading.axes != stated.axes) + (reading.tangents != stated.tangents) / 2
    return rarity + max(changes - 1, -0.5) / 4 if changes else 0


def _shows_a_bake(evidence: Evidence, reading: Reading) -> bool:
    """A map that undoes none of its mesh's smoothing may be from a height image, in no basis at
    all. Under stretched UVs, the derivative basis differs enough to hide that it does."""

    def undoes_smoothing(each: Reading) -> bool:
        over_dents = lead_of(evidence, each, _hollow(each))
        return over_dents.fit + over_dents.lean >= 1

    if not evidence.is_baked or undoes_smoothing(reading):
        return evidence.is_baked
    other = reading._replace(basis="mikktspace" if reading.basis == "derivative" else "derivative")
    is_apart = evidence.apart(other, reading) > _STRETCHED
    return is_apart and frame_lead(evidence, other, reading).points >= 2 and undoes_smoothing(other)


def _best_frame(evidence: Evidence, start: Reading) -> Reading | None:
    """The basis, tangents and quads that fit clearly best. None if the truth is none of them."""
    best = start
    for _ in range(3):  # one change at a time
        near = [r for r in _one_change_from(evidence, best) if evidence.apart(r, best) > _SAME]
        if not (better := [r for r in near if frame_lead(evidence, r, best).points >= 1]):
            break
        least = min(map(evidence.misfit, better))
        best = next(r for r in better if evidence.misfit(r) <= 1.02 * least)
    if best == start:
        return best
    # The true frame fits better than what lies short of it or beyond it. The least bad need not.
    beside = (evidence.misfit_along(start, best, share) for share in (0.5, 1.5))
    return best if evidence.misfit(best) < min(beside) else None


def _one_change_from(evidence: Evidence, reading: Reading) -> list[Reading]:
    """The likelier first."""
    samples = evidence.samples
    sources = [] if reading.basis not in TANGENT_BASES else list(get_args(TangentSource))
    sources = [s for s in sources if s != "mikktspace" or samples.ships_tangents]
    sources = [s for s in sources if s in ("shipped", "mikktspace") or not samples.is_fine]
    rules = get_args(QuadRule) if samples.has_quads and not samples.is_fine else ()
    return [
        *(reading._replace(tangents=source) for source in sources),
        *(reading._replace(basis=basis) for basis in BASES),
        *(reading._replace(quads=rule) for rule in rules),
    ]


def _is_shapeless(evidence: Evidence, reading: Reading) -> bool:
    """Whether the map has strong relief that not even the best axes make a surface of."""
    is_muddled = evidence.curl.is_swapped and evidence.curl.vote.green == "mixed"
    if is_muddled or evidence.inward_share > _MOST_INWARD:
        return True
    if not evidence.is_baked:
        return evidence.curl.is_shapeless
    if evidence.tilt < _STRONG_TILT or evidence.curl.vote.green != "undecided":
        return False
    if evidence.misfit(reading) < evidence.tilt / 10:
        return False
    misfits = [evidence.misfit(reading._replace(axes=axes)) for axes in ORIENTATIONS]
    return evidence.misfit(reading) > _NO_BETTER * sum(misfits) / len(misfits)


def _green(evidence: Evidence, best: Reading | None) -> Verdict:
    """Against the UVs, even where the shipped tangents' sign is not theirs."""
    voted = "undecided" if evidence.curl.is_swapped else evidence.curl.vote.green
    if best is None or not evidence.is_baked:
        return voted
    axes = axes_along_uvs(evidence, best) or best.axes
    if axes not in GREENS:
        return "undecided"
    green = GREENS[axes]
    if voted in (green, "undecided"):
        return green
    # The curl of a mesh's own frames can outvote a hard surface, and mimic a few shapes at creases.
    is_faint = evidence.curl.shapes[green == "up"] < MANY_SHAPES
    is_hard = evidence.lean(best) > _UNDONE_SMOOTHING
    is_clean = evidence.misfit(_flipped(best)) > _FAR_BETTER * evidence.misfit(best)
    is_explained = is_hard or (is_clean and evidence.curl.regions <= {green})
    return green if is_faint and is_explained else "mixed"


def _reason(evidence: Evidence, lead: Lead) -> str:
    """The strongest kind of evidence."""
    reasons = (
        "by how well they fit a real surface near the mesh",
        "by how they undo the mesh's smoothing",
        "by how they meet across seams and hard edges",
        evidence.curl.vote.evidence or "by their curl",
    )
    return reasons[lead.index(max(lead))]
