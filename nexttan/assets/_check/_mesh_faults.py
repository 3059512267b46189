"""What is wrong with a mesh's normals, UVs and tangents, whatever its map holds."""

from collections.abc import Iterator, Sequence

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots
from nexttan._geometry._angles import angular_error
from nexttan._geometry._transform import is_sound
from nexttan.assets._check._checked_use import CheckedUse, Fault
from nexttan.assets._check._findings import Severity
from nexttan.assets._check._fixes import rebase, redo_tangents
from nexttan.assets._check._maps import tiles
from nexttan.io._scene import Use

#: The share of a part's area below which a fault is only information. Sound models have a few
#: folded or collapsed triangles, where nobody sees them.
NOTICEABLE = 0.01
_SCRAP = 0.001  # of its object; sculpting tools export groups of a face or two

_OFF_UNIT = 0.02  # more than 8-bit tangents are
_MOST_LEAN = np.sqrt(0.5)  # 45 degrees out of the normal's plane
_MISMATCH_DEGREES = 5


def transform_faults(use: Use) -> Iterator[Fault]:
    if not is_sound(use.matrix):
        is_finite = np.isfinite(use.matrix).all()
        yield Fault(
            "transform-singular",
            "warning" if is_finite else "error",
            f"placed by a matrix that is {'singular' if is_finite else 'not finite'}, "
            "so that normals cannot be carried into the world",
            "give the node and its parents a finite scale that is not zero along any axis",
            use.name,
            1,
            noun="part",
        )


def mesh_faults(
    checked: CheckedUse, layers: Sequence[CheckedUse], whole_area: float
) -> Iterator[Fault]:
    """`whole_area` is that of all the parts that are placed together with this one."""
    is_scrap = checked.areas.sum() < _SCRAP * whole_area
    on_other_uvs = [each for each in layers if each.texture and each.texture.uv_set is not None]
    own = [] if checked.texture and checked.texture.uv_set is not None else [checked]
    for fault in (*_winding(checked), *(f for each in own + on_other_uvs for f in _uvs(each))):
        yield fault._replace(severity="info") if is_scrap else fault
    if checked.use.mesh.tangents is not None:
        yield from _shipped_tangents(checked, checked.tangents("shipped"))
    elif checked.is_mapped and checked.request.frame.basis != "derivative":
        yield _missing_tangents(checked)


def _severity(checked: CheckedUse, triangles: Mask, at_worst: Severity) -> Severity:
    return at_worst if checked.share(triangles) > NOTICEABLE else "info"


def _winding(checked: CheckedUse) -> Iterator[Fault]:
    if (wrong := checked.against_winding).any():
        degrees = np.zeros(len(wrong))
        degrees[wrong] = angular_error(
            checked.surface.frames.normals[wrong].sum(axis=1), checked.facing[wrong]
        )
        yield checked.fault(
            "normal-against-winding",
            _severity(checked, wrong, "warning"),
            wrong,
            "whose normals are on the back, up to {degrees} from the front",
            "turn those faces or their normals over (in Blender: Mesh > Normals > "
            "Recalculate Outside, then Reset Vectors)",
            degrees,
        )


def _uvs(checked: CheckedUse) -> Iterator[Fault]:
    unwrap = "unwrap those faces (in Blender: UV > Unwrap), and bake again if the map was baked"
    if not checked.has_uvs:
        if checked.texture:
            text = "under a normal map without UVs to read it by"
            yield checked.fault(
                "uv-missing", "error", np.ones(len(checked.areas), bool), text, unwrap
            )
    elif (collapsed := (checked.uv_signs == 0) & (checked.areas > 0)).any():
        severity = _severity(checked, collapsed, "warning" if checked.texture else "info")
        text = "without area in UV, and so without a tangent of their own"
        yield checked.fault("uv-degenerate", severity, collapsed, text, unwrap)


def _missing_tangents(checked: CheckedUse) -> Fault:
    request = checked.request
    is_demanded = request.format and request.format.demands_tangents
    return Fault(
        "tangents-missing",
        "warning" if is_demanded and not request.recomputes_tangents else "info",
        "under a normal map without tangents, so that each engine makes up its own",
        redo_tangents(request, overwrite=False),
        checked.use.name,
        len(checked.areas),
    )


def _shipped_tangents(checked: CheckedUse, shipped: Floats) -> Iterator[Fault]:
    """`shipped` is (triangles, 3, 4). A triangle is reported for its first fault only."""
    fix = redo_tangents(checked.request) if checked.has_uvs else "export the mesh without tangents"
    valid: Mask = np.all(_are_valid(shipped, checked.surface.frames.normals), axis=1)
    if not valid.all():
        text = (
            "with a tangent that is not finite, not unit length, nearer to the normal than to "
            "the surface, or signed with neither 1 nor -1"
        )
        severity: Severity = "warning" if checked.has_uvs else "info"
        if checked.texture and checked.share(~valid) > 0:
            severity = "error"
        yield checked.fault("tangent-invalid", severity, ~valid, text, fix)
    if not checked.has_uvs:
        return

    fresh = checked.tangents("mikktspace")
    # MikkTSpace's own signs leave a triangle's UVs in a folded quad, and beside collapsed ones.
    sound = valid & (checked.areas > 0) & (fresh[..., 3] == checked.uv_signs[:, None]).all(axis=1)
    wrong_signs = (shipped[..., 3] * fresh[..., 3] < 0).sum(axis=1)
    if (wrong := sound & (wrong_signs == 3) & ~checked.against_winding).any():
        text = "whose tangent sign is against their UVs, which turns the bitangent by {degrees}"
        severity = _severity(checked, wrong, "error")
        yield checked.fault("tangent-sign", severity, wrong, text, fix)._replace(degrees=180.0)
    if (mixed := sound & (wrong_signs % 3 > 0)).any():
        text = "whose corners differ in tangent sign, so that the bitangent vanishes between them"
        yield checked.fault("tangent-sign-mixed", "warning", mixed, text, fix)

    degrees, fresh = np.zeros(len(sound)), checked.tangents(checked.request.recomputed)
    degrees[sound] = angular_error(shipped[sound, :, :3], fresh[sound, :, :3]).max(axis=1)
    if checked.share(differing := degrees > _MISMATCH_DEGREES) > NOTICEABLE:
        yield _mismatch(checked, differing, degrees)


def _are_valid(tangents: Floats, normals: Floats) -> Mask:
    xyz, signs = tangents[..., :3], tangents[..., 3]
    with np.errstate(all="ignore"):
        is_unit = np.abs(np.sqrt(dots(xyz, xyz)) - 1) <= _OFF_UNIT
        is_signed = np.abs(np.abs(signs) - 1) <= _OFF_UNIT
        valid: Mask = is_unit & is_signed & (np.abs(dots(xyz, normals)) <= _MOST_LEAN)
    return valid


def _mismatch(checked: CheckedUse, triangles: Mask, degrees: Doubles) -> Fault:
    request = checked.request
    others = "averaged ones" if request.frame.tangents == "average" else "MikkTSpace's"
    text = f"whose tangents are up to {{degrees}} from {others}"
    if not request.recomputes_tangents:
        text += ", which matters only in an engine that recomputes them"
    fix = redo_tangents(request)
    if checked.texture and not tiles(
        checked.texture, checked.surface
    ):  # it was baked for the old ones
        fix = rebase(
            request, "--from", request.frame.target, "--from-green", request.green, recompute=True
        )
    severity: Severity = "warning" if request.recomputes_tangents else "info"
    return checked.fault("tangent-mismatch", severity, triangles, text, fix, degrees)
