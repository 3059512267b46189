"""Runs the checks over a file as it stands, in every scene and variant, one map at a time."""

import itertools
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._progress import Progress
from nexttan._geometry._transform import is_sound
from nexttan.assets._check._checked_use import CheckedUse, checked_uses
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._faults import Diagnosis, Fault, like_faults, summed
from nexttan.assets._check._findings import CheckedMap, Finding, rank
from nexttan.assets._check._frame_faults import made_for
from nexttan.assets._check._images import CheckedImage, check_image
from nexttan.assets._check._lots import Lot, lots_of
from nexttan.assets._check._material_faults import material_faults
from nexttan.assets._check._mesh_faults import mesh_faults
from nexttan.assets._check._remedies import with_remedies
from nexttan.assets._check._shading_faults import EdgeSurvey
from nexttan.io._scene import Texture, image_key

_CANCELLING = (
    "; a wrong tangent sign and an inverted green cancel on screen wherever the shipped tangents "
    "are used, so fix both or neither"
)
_MANY = 100
_SPOILING = "tangent-invalid", "tangent-sign", "tangent-sign-mixed"


class Measures(NamedTuple):
    """How a map shades on its meshes, for comparing before and after a fix. Lower is better."""

    misfit: float | None
    """Degrees by which its normals miss those of a real surface. It grows with their tilt."""
    seams: float | None
    """The mean jump across its own seams, in degrees."""
    depth: float | None
    """The mean of how far they point behind their triangles."""
    inverted: float | None
    """The share that is drawn with one axis inverted, by the map and the tangents together."""
    miscoded: float
    """1 if only one of the map and its material has an sRGB curve."""

    @property
    def is_usable(self) -> bool:
        """Whether the map decodes to the normals that were meant. If not, little is measured."""
        return self.depth is not None


#: An image is judged once for each green that it is read with.
View = tuple[Hashable, str]


@dataclass
class Examination:
    diagnoses: list[Diagnosis] = field(default_factory=list)
    maps: list[CheckedMap] = field(default_factory=list)
    measures: dict[View, Measures] = field(default_factory=dict)
    shading: dict[View, Floats] = field(default_factory=dict)
    unproven: dict[View, float] = field(default_factory=dict)
    """For each map whose axes could not be told, the area under it that has wrong signs."""
    joined: list[Lot] = field(default_factory=list)
    """The lots of many parts, which a trial need not make again."""
    textures: dict[Hashable, Texture] = field(default_factory=dict)
    """One for each image, by its key."""
    users: dict[Hashable, set[int]] = field(default_factory=dict)
    """The numbers of the instances that read each."""


def examine(
    draft: Draft,
    numbers: Collection[int] | None = None,
    progress: Progress | None = None,
    earlier: Sequence[Lot] = (),
) -> Examination:
    """All that is wrong with it, or only with the instances of these `numbers`."""
    uses = checked_uses(draft, numbers)
    lots = lots_of(uses, earlier)
    faults = [*mesh_faults(draft.request, lots), *_of_nodes(draft, numbers)]
    faults += (fault for each in uses for fault in material_faults(each))
    spoiled = {fault.part.number for fault in faults if fault.code in _SPOILING}
    signs = {f.part for f in faults if f.code == "tangent-sign" and f.severity != "info"}
    edges, found, views = EdgeSurvey(lots), Examination(), _views(draft, lots)
    found.joined = [lot for lot in lots if len(lot.uses) > _MANY]
    images, done = dict[View, CheckedImage](), itertools.count(1)
    for view, (texture, own) in views.items():
        image = images[view] = check_image(draft, texture, own, edges, spoiled)
        found.textures[view[0]] = texture
        found.users.setdefault(view[0], set()).update(e.number for lot in own for e in lot.uses)
        found.maps += filter(None, [image.summary])
        if not image.judged or image.judged.inference.verdict not in ("stated", "other"):
            areas = (zip(lot.uses, lot.by_use(lot.areas).tolist(), strict=True) for lot in own)
            found.unproven[view] = sum(a for pairs in areas for each, a in pairs if each in signs)
        if image.shading:
            found.shading[view] = np.concatenate(image.shading)
            found.measures[view] = _measures(draft, image, own, edges, signs)
        if progress is not None:
            progress(next(done), len(views) + 1)
    misread = {key for (key, _), image in images.items() if _causes(draft, image)}
    of_shading = [*edges.faults(misread), *(f for image in images.values() for f in image.faults)]
    faults += _explained(draft, of_shading, images)
    faults += _mirrored_nodes(draft, uses, images)
    faults = [_if_certain(draft, fault, images) for fault in faults]
    miscoded = {n for view, i in images.items() if not i.judged for n in found.users[view[0]]}
    found.diagnoses = [
        with_remedies(draft, summed(k), faults, miscoded) for k in like_faults(faults)
    ]
    found.diagnoses += (each for image in images.values() for each in image.diagnoses)
    if draft.asset and numbers is None:
        found.diagnoses += _about_the_file(draft, has_faces=bool(uses))
    once = {each.finding: each for each in found.diagnoses}
    kept = (each for each in once.values() if each.finding.code not in draft.request.ignored)
    found.diagnoses = sorted(_noting_pairs(found, list(kept)), key=lambda each: rank(each.finding))
    if progress is not None:
        progress(next(done), len(views) + 1)
    return found


def _view(draft: Draft, checked: CheckedUse) -> View:
    return checked.image, draft.request.green(checked.slot)


def _views(draft: Draft, lots: Sequence[Lot]) -> dict[View, tuple[Texture, list[Lot]]]:
    if not draft.asset and draft.given:
        return {(image_key(draft.given), draft.request.green()): (draft.given, [])}
    views: dict[View, tuple[Texture, list[Lot]]] = {}
    for lot in lots:
        if lot.first.texture and lot.first.has_uvs:
            views.setdefault(_view(draft, lot.first), (lot.first.texture, []))[1].append(lot)
    return views


def _measures(
    draft: Draft, image: CheckedImage, lots: list[Lot], edges: EdgeSurvey, signs: set[CheckedUse]
) -> Measures:
    codes = {each.finding.code for each in image.diagnoses}
    miscoded = float(
        ("srgb-encoded" in codes) != bool(codes & {"material-color-space", "srgb-tagged"})
    )
    if not image.judged:
        return Measures(None, None, None, None, miscoded)
    inverted = whole = 0.0
    for lot in lots:
        texture, engine = lot.first.texture, lot.frame.engine
        has_signs = engine.reads_tangents and not draft.request.recomputes_tangents
        flips = image.judged.is_mirrored != (_mirrors(texture) and not engine.turns_with_texture)
        for each, area in zip(lot.uses, lot.by_use(lot.areas).tolist(), strict=True):
            inverted += area * (flips != (has_signs and each in signs))
            whole += area
    seams = edges.openness(lots[0].first.image) if lots else None
    share = inverted / whole if whole else float(image.judged.is_mirrored)
    has_true_tilt = codes.isdisjoint(("z-unsigned", "two-channels"))
    return Measures(
        image.judged.misfit if has_true_tilt else None, seams, image.depth, share, miscoded
    )


def _of_nodes(draft: Draft, numbers: Collection[int] | None) -> Iterator[Fault]:
    uses = enumerate(draft.instances if numbers is None else ())
    places = {(use.name, use.geometry, use.matrix.tobytes()): (n, use) for n, use in uses}
    for number, use in places.values():
        if not is_sound(use.matrix):
            is_finite = np.isfinite(use.matrix).all()
            yield Fault(
                "transform-singular",
                "warning" if is_finite else "error",
                f"placed by a matrix that is {'singular' if is_finite else 'not finite'}, "
                "so that normals cannot be carried into the world",
                "give the node and its parents a finite scale that is not zero along any axis",
                CheckedUse(number, use, use.geometry, None, 0, None, draft.request.frame),
                1,
                noun="part",
            )


def _mirrored_nodes(
    draft: Draft, uses: list[CheckedUse], images: dict[View, CheckedImage]
) -> Iterator[Fault]:
    for each in uses:
        if (
            each.image is not None
            and each.inverted_at
            and not images[_view(draft, each)].is_for_mirror
        ):
            yield Fault(
                "transform-mirrored",
                "warning",
                f"placed by a matrix that mirrors, under which {each.frame.target} inverts green",
                "apply the mirror to a copy of the mesh, and export that with new tangents",
                replace(each, use=replace(each.use, name=each.inverted_at[0])),
                len(each.inverted_at),
                noun="part",
            )


def _causes(draft: Draft, image: CheckedImage) -> list[Diagnosis]:
    """What is known to be wrong with its frame."""
    diagnoses = image.judged.diagnoses if image.judged else []
    return [d for d in diagnoses if d.remedies and d.finding.code not in draft.request.ignored]


def _explained(
    draft: Draft, faults: list[Fault], images: dict[View, CheckedImage]
) -> Iterator[Fault]:
    """A seam takes its cause and its remedies from the reading that fits its map."""
    for fault in faults:
        image = images[_view(draft, fault.part)] if fault.code == "seam" else None
        if image and image.judged and (causes := _causes(draft, image)):
            frame = made_for(image.judged.inference)
            cause = (
                f"; the map was made for {frame}" if frame else f"; see {causes[0].finding.code}"
            )
            advice = f"mend {causes[0].finding.code} first, and check again"
            yield fault._replace(
                text=fault.text + cause, advice=advice, remedies=causes[-1].remedies
            )
        else:
            yield fault


def _if_certain(draft: Draft, fault: Fault, images: dict[View, CheckedImage]) -> Fault:
    """Beside shipped tangents, a mirrored texture may be how somebody inverted green."""
    part = fault.part
    if fault.code != "texture-turned" or not (part.has_tangents and _mirrors(part.texture)):
        return fault
    summary = images[_view(draft, part)].summary
    return fault._replace(is_safe=bool(summary and summary.green in ("up", "down")))


def _mirrors(texture: Texture | None) -> bool:
    matrix = texture.uv_transform if texture else None
    return matrix is not None and bool(np.linalg.det(matrix[:2, :2]) < 0)


def _noting_pairs(found: Examination, diagnoses: list[Diagnosis]) -> Iterator[Diagnosis]:
    """With a word on the two faults that hide each other, where they are on one part."""

    def parts(code: str) -> dict[Finding, set[object]]:
        return {
            each.finding: {n for s in each.subjects for n in found.users.get(s, [s])}
            for each in diagnoses
            if each.finding.code == code and each.finding.severity != "info"
        }

    pairs = itertools.product(parts("tangent-sign").items(), parts("green-inverted").items())
    paired = {finding for (a, ours), (b, theirs) in pairs if ours & theirs for finding in (a, b)}
    for each in diagnoses:
        message = each.finding.message + _CANCELLING * (each.finding in paired)
        yield each._replace(finding=replace(each.finding, message=message))


def _about_the_file(draft: Draft, *, has_faces: bool) -> Iterator[Diagnosis]:
    assert draft.asset
    where = (str(draft.request.path),)
    if not has_faces:
        advice = "export the meshes, and make them visible"
        yield Diagnosis(Finding("not-checked", "info", "has no faces to check", advice, where, 1))
    for note in () if draft.given else draft.asset.notes:
        advice = "mend the file, or give `nexttan check` the normal map with --map"
        yield Diagnosis(Finding("not-checked", "info", note.text, advice, where, 1))
