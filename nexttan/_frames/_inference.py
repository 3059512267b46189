"""Which reading of a map the evidence supports. docs/frames.md gives the reasoning.

Each kind of evidence gives one reading points over another, and one point is about what that kind
shows by chance on real assets. The stated reading is left only for one that is clearly ahead.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._publishing import top_level
from nexttan._frames._engines import BASES, TANGENT_BASES
from nexttan._frames._evidence import Evidence
from nexttan._frames._green import Verdict
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._map_points import lone_use
from nexttan._frames._readings import GREENS, ORIENTATIONS, Axes, Reading, hollowed
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._conventions import Green
from nexttan._maps._resizing import resize
from nexttan._maps._texels import normal_image

Outcome = Literal["stated", "other", "undecided", "none-fits"]

#: A larger map is reduced to this many texels a side.
OVERVIEW_SIDE = 1024

# What is worth one point.
_FIT_RATIO, _SEAM_RATIO, _LEAN_GAP = 1.25, 1.5, 0.2
_CURL_POINTS, _CLEAR = 2.0, 1.25
# What a reading must make up for because it is rare: swapped channels, and dents for bumps.
_SWAP_COST, _HOLLOW_COST = 0.5, 1.25

_ROUNDING = 0.1  # degrees of misfit that 8 bits leave
_SAME = 0.25  # degrees between readings that no evidence can part
_ALIKE = 0.2  # of the map's tilt, between tangents that point the same way
_FRAME_RATIO, _FRAME_SHARE = 1.15, 0.8
_FINE_MESH = 100_000  # faces, past which their cut and their tangents' weights cannot be seen
_STRONG_TILT, _NO_BETTER = 8, 0.85


@top_level
@dataclass(frozen=True)
class FrameInference:
    """What `infer_frame` found."""

    verdict: Outcome
    """"stated" if the evidence bears that reading out, "other" if `best` is clearly better,
    "undecided" if it cannot be told, and "none-fits" if the map is no surface's under any."""
    best: Reading
    """The stated reading, unless the verdict is "other"."""
    stated: Reading
    confidence: float
    """From 0 to 1, by the lead of `best` over its rival. It is not a probability."""
    degrees: float
    """The mean angle between the shading normals of `best` and of `stated`."""
    is_guess: bool
    """Whether bumps could not be told from dents. Then `best` is the commoner of two readings:
    it blames green, although red would explain the map as well."""
    green: Verdict
    """The image's own direction: "up", "down", "mixed" or "undecided"."""
    reason: str
    ranking: tuple[tuple[Reading, float], ...]
    """The readings that were fitted, each with the degrees by which its normals miss those of a
    real surface. `best` is first, and the rest follow by their fit."""


class _Lead(NamedTuple):
    """The points that one reading has over another."""

    fit: float
    lean: float
    seams: float
    curl: float

    @property
    def points(self) -> float:
        return sum(self)


def infer_frame(
    normals: ArrayLike,
    mesh: Mesh | None = None,
    *,
    target: str = "mikktspace",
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
    tangents : {"shipped", "mikktspace", "average"}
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
    ('other', 'x,-y', 'down', 18)
    """
    image = normal_image("normals", normals)
    frame, uses = MapFrame(target, tangents=tangents, quads=quads), []
    if mesh is not None:
        uses = [lone_use(mesh)]
        frame = frame.as_drawn(uses[0].geometry)
    if max(image.shape) > OVERVIEW_SIDE:
        image = resize(image, overview_size(image.shape))
    return infer(Evidence(image, uses, Reading.of(frame, green)))


def overview_size(shape: tuple[int, ...]) -> tuple[int, int]:
    """The width and height to reduce an image of `shape` to, for `Evidence`."""
    return min(shape[1], OVERVIEW_SIDE), min(shape[0], OVERVIEW_SIDE)


def infer(evidence: Evidence) -> FrameInference:
    """`infer_frame`, for a map with any number of uses."""
    stated = evidence.stated
    oriented = _best_axes(evidence)
    is_guess = _lead(evidence, oriented, _hollow(oriented)).points < 1
    # A map that shows nothing of its mesh may have come from a height image, in no basis at all.
    best = oriented if is_guess else _best_frame(evidence, oriented)
    fits = best is not None and not _is_shapeless(evidence, oriented)
    if best is None or not fits:
        best = stated
    lead = _lead(evidence, best, stated if oriented != stated else _flipped(best))
    verdict: Outcome = "other" if best != stated else "stated"
    points, reason = lead.points, _reason(evidence, lead)
    if not fits:
        verdict, points, reason = "none-fits", 0, "no reading gives the normals of a real surface"
    elif best != stated and oriented == stated:
        points, reason = _frame_points(evidence, best, stated), _FIT_REASON
    elif best == stated and points < 1:
        verdict, points = "undecided", 0
        reason = evidence.curl.vote.evidence or "the map shows too little relief to tell"
    others = sorted(set(evidence.scored) - {best}, key=lambda r: (evidence.misfit(r), r))
    return FrameInference(
        verdict,
        best,
        stated,
        round(points / (points + 0.5), 2),
        evidence.degrees(best, stated),
        is_guess and best != stated,
        _green(evidence, best if points else None),
        reason,
        tuple((reading, evidence.misfit(reading)) for reading in (best, *others)),
    )


def _hollow(reading: Reading) -> Reading:
    return reading._replace(axes=hollowed(reading.axes))


def _flipped(reading: Reading) -> Reading:
    """With the other green."""
    return reading._replace(axes=ORIENTATIONS[ORIENTATIONS.index(reading.axes) ^ 1])


def _along_uvs(reading: Reading) -> Reading:
    """With tangents that follow the UVs, as shipped ones need not."""
    is_shipped = reading.tangents == "shipped" and reading.basis in TANGENT_BASES
    return reading._replace(tangents="mikktspace") if is_shipped else reading


def _best_axes(evidence: Evidence) -> Reading:
    """The stated reading, or one with other axes or computed tangents that is clearly ahead."""
    stated, computed = evidence.stated, _along_uvs(evidence.stated)
    frames = [stated]
    if _axes_along_uvs(evidence, stated) != stated.axes:
        frames.insert(0, computed)
    readings = [frame._replace(axes=axes) for frame in frames for axes in ORIENTATIONS]
    margins = {
        reading: _lead(evidence, reading, stated).points - _cost(reading, stated)
        for reading in readings
        if reading != stated and _may_lead(evidence, reading, stated)
    }
    best = max(margins, key=margins.__getitem__, default=stated)
    return best if margins.get(best, 0) >= _CLEAR else stated


def _cost(reading: Reading, stated: Reading) -> float:
    place = ORIENTATIONS.index(reading.axes)
    changes = (reading.axes != stated.axes) + (reading.tangents != stated.tangents) / 2
    return _HOLLOW_COST * (place >= 4) + _SWAP_COST * (place % 4 >= 2) + (changes - 1) / 4


def _may_lead(evidence: Evidence, reading: Reading, stated: Reading) -> bool:
    """A fit is not worth its time for a reading that the cheaper evidence is against."""
    return _curl_points(evidence, reading, stated) + _lean_points(evidence, reading, stated) > -1


def _lead(evidence: Evidence, a: Reading, b: Reading) -> _Lead:
    curl = _curl_points(evidence, a, b)
    if not evidence.is_baked:  # on a plane the fit is the curl again, and a bake misleads it
        return _Lead(0, 0, 0, curl)
    ours, theirs = evidence.score(a), evidence.score(b)
    fit = math.log((theirs.misfit + _ROUNDING) / (ours.misfit + _ROUNDING), _FIT_RATIO)
    unanimity = min(1, abs(2 * _share_won(evidence, a, b) - 1) / (2 * _FRAME_SHARE - 1))
    seams = math.log((theirs.seams + 1) / (ours.seams + 1), _SEAM_RATIO)
    return _Lead(fit * unanimity**2, _lean_points(evidence, a, b), min(max(seams, -1), 1), curl)


def _share_won(evidence: Evidence, a: Reading, b: Reading) -> float:
    """Of the patches where they differ, the share in which `a` fits better, by a muted weight."""
    gains = evidence.score(b).regions - evidence.score(a).regions
    weights = np.sqrt(np.abs(gains))
    return float(weights[gains > 0].sum() / weights.sum()) if weights.any() else 0.5


def _lean_points(evidence: Evidence, a: Reading, b: Reading) -> float:
    return (evidence.lean(a) - evidence.lean(b)) / _LEAN_GAP if evidence.is_baked else 0


def _curl_points(evidence: Evidence, a: Reading, b: Reading) -> float:
    """For the one that agrees with what the image's curl says, as bumps or as dents."""
    curl = evidence.curl

    def agrees(reading: Reading) -> bool:
        axes = _axes_along_uvs(evidence, reading)
        if axes is None or curl.axes is None:
            return axes is not None and curl.is_swapped and axes.lstrip("-").startswith("y")
        return axes in (curl.axes, hollowed(curl.axes))

    return _CURL_POINTS * (agrees(a) - agrees(b))


def _axes_along_uvs(evidence: Evidence, reading: Reading) -> Axes | None:
    """Those that shade alike with computed tangents, if any do. A shipped sign may invert green."""
    computed = _along_uvs(reading)
    if not evidence.is_baked or computed == reading:
        return reading.axes
    for axes in (reading.axes, *ORIENTATIONS):
        if evidence.apart(reading, computed._replace(axes=axes)) <= _ALIKE * evidence.tilt:
            return axes
    return None


def _best_frame(evidence: Evidence, start: Reading) -> Reading | None:
    """The basis, tangents and quads that fit clearly best. None if the truth is none of them."""
    best = start
    for _ in range(3):  # one change at a time
        near = [r for r in _one_change_from(evidence, best) if evidence.apart(r, best) > _SAME]
        better = [r for r in near if _frame_points(evidence, r, best) >= 1]
        if not better:
            break
        least = min(map(evidence.misfit, better))
        best = next(r for r in better if evidence.misfit(r) <= 1.02 * least)
    if best == start:
        return best
    beside = (evidence.misfit_along(start, best, share) for share in (0.5, 1.5))
    return best if evidence.misfit(best) < min(beside) else None


def _one_change_from(evidence: Evidence, reading: Reading) -> list[Reading]:
    """The likelier first."""
    meshes = evidence.meshes
    is_coarse = sum(mesh.face_count for mesh in meshes) <= _FINE_MESH
    has_quads = any(m.face_sizes is not None and (m.face_sizes == 4).any() for m in meshes)
    sources = get_args(TangentSource) if is_coarse else ("shipped", "mikktspace")
    return [
        *(reading._replace(tangents=source) for source in sources),
        *(reading._replace(basis=basis) for basis in BASES),
        *(reading._replace(quads=rule) for rule in get_args(QuadRule) if has_quads and is_coarse),
    ]


def _frame_points(evidence: Evidence, a: Reading, b: Reading) -> float:
    """Frames differ too little for the lean and the curl, so only a unanimous fit decides."""
    ratio = (evidence.misfit(b) + _ROUNDING) / (evidence.misfit(a) + _ROUNDING)
    return math.log(ratio, _FRAME_RATIO) if _share_won(evidence, a, b) >= _FRAME_SHARE else 0


def _is_shapeless(evidence: Evidence, reading: Reading) -> bool:
    """Whether the map has strong relief, and the best axes fit it no better than any others."""
    if not evidence.is_baked:
        return evidence.curl.is_shapeless
    if evidence.tilt < _STRONG_TILT or evidence.curl.vote.green != "undecided":
        return False
    misfits = [evidence.misfit(reading._replace(axes=axes)) for axes in ORIENTATIONS]
    return evidence.misfit(reading) > max(_NO_BETTER * sum(misfits) / 8, evidence.tilt / 10)


def _green(evidence: Evidence, best: Reading | None) -> Verdict:
    """Against the UVs, even where the shipped tangents' sign is not theirs."""
    voted = "undecided" if evidence.curl.is_swapped else evidence.curl.vote.green
    if best is None or voted == "mixed" or not evidence.is_baked:
        return voted
    axes = _axes_along_uvs(evidence, best) or best.axes
    if axes not in GREENS:
        return "undecided"
    return GREENS[axes] if voted in (GREENS[axes], "undecided") else "mixed"


_FIT_REASON = "by how well they fit a real surface near the mesh"


def _reason(evidence: Evidence, lead: _Lead) -> str:
    """The strongest kind of evidence."""
    reasons = (
        _FIT_REASON,
        "by how they undo the mesh's smoothing",
        "by how they meet across UV seams",
        evidence.curl.vote.evidence or "by their curl",
    )
    return reasons[lead.index(max(lead))]
