"""What is wrong with a mesh's normals, UVs and tangents, whatever its map holds."""

from collections.abc import Iterator

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots
from nexttan._geometry._angles import angular_error
from nexttan._geometry._transform import is_sound
from nexttan.assets._check._findings import Severity
from nexttan.assets._check._fixes import rebase, redo_tangents
from nexttan.assets._check._maps import tiles
from nexttan.assets._check._pieces import CheckedPart, Fault
from nexttan.io._scene import Part

#: The share of a part's area below which a fault is only information. Sound models have a few
#: folded or collapsed triangles, where nobody sees them.
NOTICEABLE = 0.01
_SCRAP = 0.001  # of its object; sculpting tools export groups of a face or two

_OFF_UNIT = 0.02  # more than 8-bit tangents are
_MOST_LEAN = np.sqrt(0.5)  # 45 degrees out of the normal's plane
_MISMATCH_DEGREES = 5


def transform_faults(part: Part) -> Iterator[Fault]:
    if not is_sound(part.matrix):
        is_finite = np.isfinite(part.matrix).all()
        yield Fault(
            "transform-singular",
            "warning" if is_finite else "error",
            f"placed by a matrix that is {'singular' if is_finite else 'not finite'}, "
            "so that normals cannot be carried into the world",
            "give the node and its parents a finite scale that is not zero along any axis",
            part.name,
            1,
            noun="part",
        )


def mesh_faults(piece: CheckedPart, whole_area: float) -> Iterator[Fault]:
    """`whole_area` is that of all the parts that are placed together with this one."""
    is_scrap = piece.areas.sum() < _SCRAP * whole_area
    for fault in (*_winding(piece), *_uvs(piece)):
        yield fault._replace(severity="info") if is_scrap else fault
    if piece.part.mesh.tangents is not None:
        yield from _shipped_tangents(piece, piece.tangents("shipped"))
    elif piece.texture and piece.has_uvs and piece.surface.basis != "derivative":
        yield _missing_tangents(piece)


def _severity(piece: CheckedPart, triangles: Mask, at_worst: Severity) -> Severity:
    return at_worst if piece.share(triangles) > NOTICEABLE else "info"


def _winding(piece: CheckedPart) -> Iterator[Fault]:
    if (wrong := piece.against_winding).any():
        degrees = np.zeros(len(wrong))
        degrees[wrong] = angular_error(
            piece.surface.frames.normals[wrong].sum(axis=1), piece.facing[wrong]
        )
        yield piece.fault(
            "normal-against-winding",
            _severity(piece, wrong, "warning"),
            wrong,
            "whose normals are on the back, up to {degrees} from the front",
            "turn those faces or their normals over (in Blender: Mesh > Normals > "
            "Recalculate Outside, then Reset Vectors)",
            degrees,
        )


def _uvs(piece: CheckedPart) -> Iterator[Fault]:
    unwrap = "unwrap those faces (in Blender: UV > Unwrap), and bake again if the map was baked"
    if not piece.has_uvs:
        if piece.texture:
            text = "under a normal map without UVs to read it by"
            yield piece.fault("uv-missing", "error", np.ones(len(piece.areas), bool), text, unwrap)
    elif (collapsed := (piece.uv_signs == 0) & (piece.areas > 0)).any():
        severity = _severity(piece, collapsed, "warning" if piece.texture else "info")
        text = "without area in UV, and so without a tangent of their own"
        yield piece.fault("uv-degenerate", severity, collapsed, text, unwrap)


def _missing_tangents(piece: CheckedPart) -> Fault:
    subject = piece.subject
    return Fault(
        "tangents-missing",
        "warning" if subject.is_gltf and not subject.recomputes_tangents else "info",
        "under a normal map without tangents, so that each engine makes up its own",
        redo_tangents(subject, overwrite=False),
        piece.part.name,
        len(piece.areas),
    )


def _shipped_tangents(piece: CheckedPart, shipped: Floats) -> Iterator[Fault]:
    """`shipped` is (triangles, 3, 4). A triangle is reported for its first fault only."""
    fix = redo_tangents(piece.subject) if piece.has_uvs else "export the mesh without tangents"
    valid: Mask = np.all(_are_valid(shipped, piece.surface.frames.normals), axis=1)
    if not valid.all():
        text = (
            "with a tangent that is not finite, not unit length, nearer to the normal than to "
            "the surface, or signed with neither 1 nor -1"
        )
        severity: Severity = "warning" if piece.has_uvs else "info"
        if piece.texture and piece.share(~valid) > 0:
            severity = "error"
        yield piece.fault("tangent-invalid", severity, ~valid, text, fix)
    if not piece.has_uvs:
        return

    fresh = piece.tangents("mikktspace")
    # MikkTSpace's own signs leave a triangle's UVs in a folded quad, and beside collapsed ones.
    sound = valid & (piece.areas > 0) & (fresh[..., 3] == piece.uv_signs[:, None]).all(axis=1)
    wrong_signs = (shipped[..., 3] * fresh[..., 3] < 0).sum(axis=1)
    if (wrong := sound & (wrong_signs == 3) & ~piece.against_winding).any():
        text = "whose tangent sign is against their UVs, which turns the bitangent by {degrees}"
        severity = _severity(piece, wrong, "error")
        yield piece.fault("tangent-sign", severity, wrong, text, fix)._replace(degrees=180.0)
    if (mixed := sound & (wrong_signs % 3 > 0)).any():
        text = "whose corners differ in tangent sign, so that the bitangent vanishes between them"
        yield piece.fault("tangent-sign-mixed", "warning", mixed, text, fix)

    degrees, fresh = np.zeros(len(sound)), piece.tangents(piece.subject.recomputed)
    degrees[sound] = angular_error(shipped[sound, :, :3], fresh[sound, :, :3]).max(axis=1)
    if piece.share(differing := degrees > _MISMATCH_DEGREES) > NOTICEABLE:
        yield _mismatch(piece, differing, degrees)


def _are_valid(tangents: Floats, normals: Floats) -> Mask:
    xyz, signs = tangents[..., :3], tangents[..., 3]
    with np.errstate(all="ignore"):
        is_unit = np.abs(np.sqrt(dots(xyz, xyz)) - 1) <= _OFF_UNIT
        is_signed = np.abs(np.abs(signs) - 1) <= _OFF_UNIT
        valid: Mask = is_unit & is_signed & (np.abs(dots(xyz, normals)) <= _MOST_LEAN)
    return valid


def _mismatch(piece: CheckedPart, triangles: Mask, degrees: Doubles) -> Fault:
    subject = piece.subject
    others = "averaged ones" if subject.tangents == "average" else "MikkTSpace's"
    text = f"whose tangents are up to {{degrees}} from {others}"
    if not subject.recomputes_tangents:
        text += ", which matters only in an engine that recomputes them"
    fix = redo_tangents(subject)
    if piece.texture and not tiles(piece.texture, piece.surface):  # it was baked for the old ones
        fix = rebase(
            subject, "--from", subject.target, "--from-green", subject.green, recompute=True
        )
    severity: Severity = "warning" if subject.recomputes_tangents else "info"
    return piece.fault("tangent-mismatch", severity, triangles, text, fix, degrees)
