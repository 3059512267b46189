"""Names the clearcoat maps and the anisotropy that new tangents turn."""

import numpy as np

from nexttan._base._checks import Floats, Indices
from nexttan._base._notes import Note
from nexttan._geometry._objects import TangentRule
from nexttan.io.scenes.gltf._accessors import read_floats
from nexttan.io.scenes.gltf._json import quoted
from nexttan.io.scenes.gltf._materials import ANISOTROPY, material_entries, texture_infos
from nexttan.io.scenes.gltf._primitives import Primitive
from nexttan.io.scenes.gltf._vertex_frames import compute_frames

#: In degrees. Tangents that are stored as bytes are off by less.
_VISIBLE_TURN = 1.0


def about_moved_looks(
    twins: list[Primitive],
    tangents: Floats,
    corners: Indices,
    uv_name: str,
    rule: TangentRule,
    remade: set[tuple[str, str]],
) -> list[Note]:
    """`twins` have the same triangles, and are about to get ``tangents[corners]``."""
    root = twins[0].document.root
    materials = {m.path: m for twin in twins for m in material_entries(root, twin.entry) if m}
    layers = [
        f"the {what} of {quoted(material.text('name', path))}"
        for path, material in materials.items()
        for slot, what, has in (
            ("clearcoat_normal", "clearcoat map", "clearcoat_normal" in texture_infos(material)),
            ("anisotropy", "anisotropy", ANISOTROPY in material.child("extensions")),
        )
        if has and (path, slot) not in remade
    ]
    if not layers or (before := _as_drawn(twins[0], uv_name, rule)) is None:
        return []
    if (turn := _largest_turn(before, tangents[corners])) <= _VISIBLE_TURN:
        return []
    text = f"rests on tangents that turn by up to {turn:.0f} degrees, so its look changes"
    return [Note("look-moves", f"{layer} {text}") for layer in layers]


def _as_drawn(primitive: Primitive, uv_name: str, rule: TangentRule) -> Floats | None:
    """The tangent of each corner so far, or None if `rule` gives just those."""
    if primitive.attributes.keys() >= {"TANGENT", "NORMAL"}:
        stored = read_floats(primitive.document, primitive.attributes["TANGENT"], 4)
        return stored[primitive.corners()]
    if rule.method == "mikktspace":
        return None
    frames = compute_frames(primitive, [primitive.corners()], uv_name, TangentRule())
    return frames.attributes[None, "TANGENT"][frames.corners]


@np.errstate(all="ignore")  # stored tangents may be invalid, and those gave no look to keep
def _largest_turn(before: Floats, after: Floats) -> float:
    """A flipped sign turns the bitangent by 180 degrees."""
    cosines = (before[:, :3] * after[:, :3]).sum(axis=1) / np.linalg.norm(before[:, :3], axis=1)
    cosines = np.where(before[:, 3] * after[:, 3] < 0, -1, cosines)[np.isfinite(cosines)]
    return float(np.degrees(np.arccos(max(cosines.min(initial=1), -1))))
