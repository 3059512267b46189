"""What may mend the faults of meshes. It depends on what else is wrong with the same parts."""

from collections.abc import Sequence, Set
from dataclasses import replace

from nexttan._geometry._shipped import Signs
from nexttan.assets._check._commands import on_file
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._faults import Diagnosis, Fault, Remedy
from nexttan.assets._check._mesh_fixes import FoldTransform, NewTangents, UnitNormals

_OF_TANGENTS = ("tangents-missing", "tangent-invalid", "tangent-sign", "tangent-sign-mixed")
#: What keeps the directions that a map may have been baked for. Inverting every sign also keeps
#: the few that differ from the rest, so with an inverted green it changes no shading at all.
_LEAST_CHANGES: dict[str, tuple[Signs, ...]] = {
    "tangent-invalid": ("kept",),
    "tangent-sign": ("inverted", "computed"),
    "tangent-sign-mixed": ("computed",),
}


def with_remedies(
    draft: Draft, diagnosis: Diagnosis, faults: Sequence[Fault], miscoded: Set[int]
) -> Diagnosis:
    """`faults` are all of the asset's. The instances in `miscoded` have a map that does not yet
    decode to normals, which rebasing would spoil for good."""
    assert draft.asset
    code, request = diagnosis.finding.code, draft.request
    numbers = frozenset(n for n in diagnosis.subjects if isinstance(n, int))
    if code == "normal-invalid":
        return diagnosis._replace(remedies=((UnitNormals(numbers),),))
    if code == "texture-turned":
        return diagnosis._replace(remedies=((FoldTransform(numbers),),))
    if code not in (*_OF_TANGENTS, "tangent-mismatch"):
        return diagnosis
    holds_tangents = draft.asset.format.holds_tangents or (
        request.destination and draft.asset.holds_tangents(request.destination)
    )
    if code == "tangents-missing" and not holds_tangents:
        command = on_file(request, ["tangents"], [], request.path.with_suffix(".glb"))
        return diagnosis._replace(finding=replace(diagnosis.finding, fix=command))

    own = [fault for fault in faults if fault.part.number in numbers]
    turned = frozenset(fault.part.number for fault in own if fault.code == "texture-turned")
    fold: Remedy = (FoldTransform(turned),) if turned else ()
    plain: Remedy = (*fold, NewTangents(numbers))
    rebasing = () if numbers & miscoded else ((NewTangents(numbers, rebases=True),),)
    if turned:
        is_safe = all(fault.is_safe for fault in own if fault.code == "texture-turned")
        return diagnosis._replace(remedies=(plain,), is_safe=is_safe)
    if code == "tangents-missing":  # the map may have been baked for the engine's own frames
        is_made_up = request.frame.engine.needs_tangents
        return diagnosis._replace(remedies=(plain, *rebasing) if is_made_up else (plain,))
    moved = [fault.part for fault in own if fault.code == "tangent-mismatch"]
    mild = () if request.recomputes_tangents else _LEAST_CHANGES.get(code, ())
    least = tuple((NewTangents(numbers, signs=signs),) for signs in mild)
    if any(part.use.material and part.use.material.anisotropic for part in moved):
        return diagnosis._replace(remedies=least)  # its highlights follow the tangents that it has
    if any(part.image is not None for part in moved):
        return diagnosis._replace(remedies=(*least, *rebasing, plain) if rebasing else least)
    return diagnosis._replace(remedies=(plain, *least))
