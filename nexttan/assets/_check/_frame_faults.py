"""What `infer_frame` says of a map: its axes, and the frame that it was made in."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from nexttan._frames._evidence import Evidence
from nexttan._frames._inference import FrameInference, infer
from nexttan._frames._map_points import MapUse
from nexttan._frames._readings import Reading
from nexttan._maps._conventions import Green
from nexttan.assets._check._checked_use import CheckedUse
from nexttan.assets._check._faults import Diagnosis, Remedy
from nexttan.assets._check._findings import Code, Severity
from nexttan.assets._check._lots import Lot
from nexttan.assets._check._map_fixes import Rebase, Reorient
from nexttan.assets._check._mesh_fixes import NewTangents
from nexttan.assets._check._repairs import repaired
from nexttan.assets._check._texel_faults import SampledMap

#: Degrees between two frames, on average, below which the difference is only information.
_VISIBLE = 1
_MOST_USES, _MOST_LAYERS = 64, 3


class Judged(NamedTuple):
    """`misfit` is that of the map as it is drawn, if it is a bake."""

    diagnoses: list[Diagnosis]
    inference: FrameInference
    misfit: float | None

    @property
    def is_mirrored(self) -> bool:
        """Whether the map's axes are the mirror image of those that it is read with."""
        best, stated = self.inference.best.matrix, self.inference.stated.matrix
        (a, b), (c, d) = best @ stated
        return bool(a * d < b * c)


def judge_frame(image: SampledMap, green: Green, spoiled: Collection[int]) -> Judged:
    """The tangents of the instances in `spoiled` have their own finding, and are read repaired."""
    uses = _witnesses(image.lots)
    frame = uses[0].frame.as_drawn(uses[0].use.geometry) if uses else image.request.frame
    overview, stated = image.loaded.overview(), Reading.of(frame, green)
    if uses and uses[0].slot and uses[0].slot.strength < 0:  # it turns the map's dents into bumps
        overview[..., :2] *= -1
    evidence = as_drawn = Evidence(overview, _map_uses(uses, spoiled), stated)
    if any(each.number in spoiled for each in uses):
        # Invalid tangents are repaired here too: zero ones shade flat, which fits any mesh.
        as_drawn = Evidence(overview, _map_uses(uses, spoiled, keeps_signs=True), stated)
    found = infer(evidence)
    misfit = as_drawn.misfit(stated) if as_drawn.is_baked else None
    return Judged(list(_diagnoses(image, evidence, found, green)), found, misfit)


def _witnesses(lots: Sequence[Lot]) -> list[CheckedUse]:
    """The uses with the most of the image. A thousand copies of a bake would pass for a tiling."""
    areas = {e: area for lot in lots for e, area in zip(lot.uses, lot.image_areas[0], strict=True)}
    uses = sorted(areas, key=lambda each: -areas[each])[:_MOST_USES]
    totals = itertools.accumulate((areas[each] for each in uses), initial=0)
    return [each for each, before in zip(uses, totals, strict=False) if before < _MOST_LAYERS]


def _map_uses(
    uses: Sequence[CheckedUse], spoiled: Collection[int], *, keeps_signs: bool = False
) -> list[MapUse]:
    return [
        MapUse(
            repaired(each, keeps_signs=keeps_signs) if each.number in spoiled else each.nearest,
            slot.texture.uv_transform,
            abs(slot.strength),
            each.use.matrix,
            slot.texture.wrap,
        )
        for each in uses
        if (slot := each.slot)
    ]


def _diagnoses(
    image: SampledMap, evidence: Evidence, found: FrameInference, green: Green
) -> Iterator[Diagnosis]:
    best, stated = found.best, found.stated
    turned = stated._replace(axes=best.axes)
    turn: Remedy = () if turned == stated else (Reorient(image.texture, best.axes, green),)
    # Frames are compared in the meshes' own space, which tells nothing of a bake for a stretch.
    is_unstretched = all(lot.first.stretch is None for lot in image.lots)
    is_reframed = best != turned and is_unstretched
    wholes = tuple(turn + remedy for remedy in _reframings(image, found)) if is_reframed else ()
    if turn:
        code, text = _about_axes(found, green)
        advice = "export the map again for this engine, or tell the importer to invert it"
        degrees = evidence.degrees(turned, stated)
        diagnosis = image.diagnosis(code, "error", text, advice, degrees=degrees)
        yield diagnosis._replace(remedies=(turn, *wholes))
    if wholes:
        degrees = evidence.degrees(best, turned)
        severity: Severity = "warning" if degrees >= _VISIBLE else "info"
        text = f"were made for {made_for(found)}, {found.reason}"
        advice = "bake again, and name this engine: nexttan bake LOW HIGH -o OUT --target NAME"
        diagnosis = image.diagnosis("frame-mismatch", severity, text, advice, degrees=degrees)
        yield diagnosis._replace(remedies=wholes)
    if found.green == evidence.curl.vote.green == "mixed":
        text = "have green up in some of their relief and green down in the rest"
        advice = "look for detail that was added with the other green; no one flip mends both"
        yield image.diagnosis("green-mixed", "info", text, advice)
    if found.verdict == "none-fits" and is_unstretched:
        text = "are not the normals of a surface near the mesh, in any frame that is known"
        if not evidence.is_baked:
            text = "are not the normals of any surface, whichever way red and green point"
        advice = "look at it in the engine; it may be painted, or made for other normals or UVs"
        yield image.diagnosis("frame-unknown", "info", text, advice)


def made_for(found: FrameInference) -> str:
    """How the best frame differs from the stated one."""
    best, stated = found.best, found.stated
    differences = {
        f"the {best.basis} basis": best.basis != stated.basis,
        f"{best.tangents} tangents": best.tangents != stated.tangents,
        f"quads cut by the rule {best.quads}": best.quads != stated.quads,
    }
    return " and ".join(name for name, differs in differences.items() if differs)


def _about_axes(found: FrameInference, green: Green) -> tuple[Code, str]:
    axes, code = found.best.axes, "green-inverted"
    text = f"are green {found.best.green} where green {green} is expected"
    if axes.lstrip("-").startswith("y"):
        code, text = "xy-swapped", f"hold {axes} in red and green, as if swapped or turned"
    elif not found.best.green:
        code, text = "red-inverted", f"hold {axes} in red and green, where red should be x"
    text += f", {found.reason}"
    if found.is_guess:
        other = "inverted red" if found.best.green else "the opposite signs"
        text += f" (a guess: bumps cannot be told from dents here, so {other} would fit too)"
    return code, text  # type: ignore[return-value]


def _reframings(image: SampledMap, found: FrameInference) -> Iterator[Remedy]:
    """Tangents that the map was made for are shipped, if that is enough. Else the map changes."""
    best, request = found.best, image.request
    uses = [each for lot in image.lots for each in lot.uses]
    if best.tangents == "mikktspace" and best._replace(tangents="shipped", axes="x,y") == (
        Reading.of(request.frame, "up")
    ):
        yield (NewTangents(frozenset(each.number for each in uses)),)
    rebase = Rebase(image.texture, best.frame)
    stale = frozenset(each.number for each in uses if each.has_tangents)
    if stale and best.tangents == "shipped" and request.recomputes_tangents:
        yield rebase, NewTangents(stale)  # or the file's own would no longer go with the map
    else:
        yield (rebase,)
