"""What is wrong with a mesh's normals, UVs and tangents, whatever its map holds."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from nexttan._base._checks import Floats, Mask
from nexttan._base._vectors import dots, unit
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._shipped import OFF_UNIT, are_valid
from nexttan.assets._check._faults import Fault
from nexttan.assets._check._findings import Severity
from nexttan.assets._check._lots import NOTICEABLE, Lot
from nexttan.assets._check._repairs import turns
from nexttan.assets._check._request import Request

_SCRAP = 0.001  # of its object; sculpting tools export groups of a face or two
_MISMATCH_DEGREES = 5
_EXPORT_AGAIN = "export the mesh again with MikkTSpace tangents, and bake again if that shows"


def mesh_faults(request: Request, lots: Sequence[Lot]) -> Iterator[Fault]:
    areas, wholes = {}, defaultdict[Hashable, float](float)
    for lot in lots:
        for each, area in zip(lot.uses, lot.by_use(lot.areas).tolist(), strict=True):
            areas[each] = area
            wholes[each.drawn_with, each.layer] += area
    for lot in lots:
        is_base, texture = lot.first.layer == 0, lot.first.texture
        faults = [*_normals(lot), *_winding(lot)] if is_base else []
        if is_base or (texture and texture.uv_set is not None):
            faults += _uvs(lot)
        for fault in faults:
            is_scrap = areas[fault.part] < _SCRAP * wholes[fault.part.drawn_with, fault.part.layer]
            yield fault._replace(severity="info") if is_scrap else fault
        if is_base and lot.first.has_tangents:
            yield from _shipped_tangents(request, lot)
        elif is_base and lot.first.image is not None and request.frame.engine.reads_tangents:
            yield from _missing_tangents(request, lot)


def _normals(lot: Lot) -> Iterator[Fault]:
    """A shader can normalise a short normal, but not a zero one."""
    off, zero = np.zeros((2, len(lot)), bool)
    for each, start, stop in zip(lot.uses, lot.starts, lot.starts[1:], strict=False):
        mesh = each.use.mesh
        if mesh.normals is not None and _are_off_unit(mesh.normals).any():
            normals = triangle_mesh(mesh, each.frame.quads).per_corner("normals").reshape(-1, 3, 3)
            off[start:stop] = _are_off_unit(normals).any(axis=1)
            zero[start:stop] = np.any(~normals.any(axis=2), axis=1)
    advice = "compute the normals again (in Blender: Mesh > Normals > Reset Vectors)"
    if zero.any():
        severities: list[Severity] = ["error" if share else "info" for share in lot.shares(zero)]
        text = "with a normal that is zero, which shades black"
        yield from lot.faults("normal-invalid", zero, text, advice, severities)
    if (off := off & ~zero).any():
        text = "with a normal that is not unit length, which bends a map unless it is normalised"
        at_worst: Severity = "warning" if lot.first.texture else "info"
        yield from lot.faults("normal-invalid", off, text, advice, lot.if_noticeable(off, at_worst))


def _are_off_unit(normals: Floats) -> Mask:
    with np.errstate(over="ignore"):
        off: Mask = np.abs(dots(normals, normals) - 1) > 2 * OFF_UNIT
    return off


def _winding(lot: Lot) -> Iterator[Fault]:
    if (wrong := lot.against_winding).any():
        degrees, which = np.zeros(len(wrong), np.float32), np.flatnonzero(wrong)
        facing = unit(area_vectors(lot.points(3 * which[:, None] + np.arange(3))))
        degrees[wrong] = turns(lot.normals(which).sum(axis=1), facing)
        yield from lot.faults(
            "normal-against-winding",
            wrong,
            "whose normals are on the back, up to {degrees} from the front",
            "turn those faces or their normals over (in Blender: Mesh > Normals > "
            "Recalculate Outside, then Reset Vectors)",
            lot.if_noticeable(wrong, "warning"),
            degrees,
        )


def _uvs(lot: Lot) -> Iterator[Fault]:
    unwrap = "unwrap those faces (in Blender: UV > Unwrap), and bake again if the map was baked"
    if not lot.first.has_uvs:
        if lot.first.texture:
            text, severities = "under a normal map without UVs to read it by", _all(lot, "error")
            yield from lot.faults("uv-missing", np.ones(len(lot), bool), text, unwrap, severities)
    elif (collapsed := (lot.uv_signs == 0) & (lot.areas > 0)).any():
        severities = lot.if_noticeable(collapsed, "warning" if lot.first.texture else "info")
        text = "without area in UV, and so without a tangent of their own"
        yield from lot.faults("uv-degenerate", collapsed, text, unwrap, severities)


def _missing_tangents(request: Request, lot: Lot) -> Iterator[Fault]:
    is_demanded = request.format and request.format.demands_tangents
    severity: Severity = "warning" if is_demanded and not request.recomputes_tangents else "info"
    text = "under a normal map without tangents, so that each engine makes up its own"
    for each, count in zip(lot.uses, np.diff(lot.starts).tolist(), strict=True):
        yield Fault("tangents-missing", severity, text, _EXPORT_AGAIN, each, count)


def _shipped_tangents(request: Request, lot: Lot) -> Iterator[Fault]:
    """A triangle is reported for its first fault only."""
    shipped, valid = lot.tangents("shipped"), np.empty(len(lot), bool)
    for batch in lot.surface.batches():
        a, b, c = are_valid(shipped[batch], lot.normals(batch)).T
        valid[batch] = a & b & c
    if not valid.all():
        yield from _invalid_tangents(lot, ~valid)
    if not lot.first.has_uvs:
        return

    fresh = lot.tangents("mikktspace")
    wanted = fresh if request.recomputed == "mikktspace" else lot.tangents(request.recomputed)
    wrong_signs, degrees = np.empty(len(lot), np.int8), np.empty(len(lot), np.float32)
    for batch in lot.surface.batches():
        # MikkTSpace's own signs leave a triangle's UVs in a folded quad, and beside collapsed ones.
        a, b, c = (fresh[batch, :, 3] == lot.uv_signs[batch, None]).T
        sound = valid[batch] & (lot.areas[batch] > 0) & a & b & c
        a, b, c = ((shipped[batch, :, 3] < 0) != (fresh[batch, :, 3] < 0)).view(np.int8).T
        wrong_signs[batch] = (a + b + c) * sound
        a, b, c = turns(shipped[batch, :, :3], wanted[batch, :, :3]).T
        degrees[batch] = np.where(sound, np.maximum(np.maximum(a, b), c), 0)

    if (wrong := (wrong_signs == 3) & ~lot.against_winding).any():
        text = "whose tangent sign is against their UVs, which turns the bitangent by {degrees}"
        severities = lot.if_noticeable(wrong, "error")
        for fault in lot.faults("tangent-sign", wrong, text, _EXPORT_AGAIN, severities):
            yield fault._replace(degrees=180.0)
    if (mixed := wrong_signs % 3 > 0).any():
        text = "whose corners differ in tangent sign, so that the bitangent vanishes between them"
        severities = _all(lot, "warning")
        yield from lot.faults("tangent-sign-mixed", mixed, text, _EXPORT_AGAIN, severities)
    if (differing := degrees > _MISMATCH_DEGREES).any():
        yield from _mismatches(request, lot, differing, degrees)


def _invalid_tangents(lot: Lot, invalid: Mask) -> Iterator[Fault]:
    text = (
        "with a tangent that is not finite, not unit length, nearer to the normal than to "
        "the surface, or signed with neither 1 nor -1"
    )
    usual: Severity = "warning" if lot.first.has_uvs else "info"
    severities: list[Severity] = [
        "error" if lot.first.texture and share else usual for share in lot.shares(invalid)
    ]
    advice = _EXPORT_AGAIN if lot.first.has_uvs else "export the mesh without tangents"
    return lot.faults("tangent-invalid", invalid, text, advice, severities)


def _mismatches(request: Request, lot: Lot, triangles: Mask, degrees: Floats) -> Iterator[Fault]:
    others = "MikkTSpace's" if request.recomputed == "mikktspace" else "computed ones"
    text = f"whose tangents are up to {{degrees}} from {others}"
    if not request.recomputes_tangents:
        text += ", which matters only in an engine that recomputes them"
    severity: Severity = "warning" if request.recomputes_tangents else "info"
    severities = [severity if share > NOTICEABLE else None for share in lot.shares(triangles)]
    return lot.faults("tangent-mismatch", triangles, text, _EXPORT_AGAIN, severities, degrees)


def _all(lot: Lot, severity: Severity) -> list[Severity]:
    return [severity] * len(lot.uses)
