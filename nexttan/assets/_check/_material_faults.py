"""What is wrong with how a material reads its map, and what of a material is not looked at.

The reading is judged as USD's NormalMapTextureValidator does it, but by the texels that are stored
and not by the file's suffix.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nexttan._geometry._angles import angular_error
from nexttan.assets._check._checked_use import CheckedUse
from nexttan.assets._check._faults import Diagnosis, Fault
from nexttan.assets._check._findings import Finding, Severity
from nexttan.assets._check._lots import Lot
from nexttan.assets._check._mesh_fixes import SetDecoding
from nexttan.io._scene import Texture, image_key, is_turned, textures_of
from nexttan.io._textures import is_plain, usually_unpacked
from nexttan.io.images._normal_maps import StoredMap

_USUAL = (2, 2, 2), (-1, -1, -1)
_FLAT_DEGREES = 1


def material_faults(checked: CheckedUse) -> Iterator[Fault]:
    material = checked.use.material
    if material and material.unread:
        text = f"with the material {material.name}, which was not read: {material.unread}"
        advice = "give `nexttan check` the normal map with --map"
        yield Fault("not-checked", "info", text, advice, checked, 1, noun="part")
    if texture := textures_of(material).get("anisotropy"):
        text = f"with the anisotropy map {texture.name}, whose directions were not looked at"
        advice = "look at its highlights in the engine"
        yield Fault("not-checked", "info", text, advice, checked, 1, noun="part")
    if checked.texture and checked.has_uvs and not checked.layer and is_turned(checked.texture):
        text = "under a normal map that its transform turns or mirrors, on which engines disagree"
        advice = "turn the UVs and not the texture, and export with new tangents"
        yield Fault("texture-turned", "warning", text, advice, checked, 1, noun="part")


def reading_faults(name: str, lots: list[Lot], stored: StoredMap) -> Iterator[Diagnosis]:
    """The `lots` read the image called `name` alike. `stored` is what they read."""
    slot, count, kind = lots[0].first.slot, stored.texels[..., 0].size, stored.texels.dtype
    assert slot
    texture, numbers = slot.texture, frozenset(each.number for lot in lots for each in lot.uses)
    subjects = frozenset([image_key(texture)])
    if texture.color_space == "srgb" or (texture.color_space == "auto" and kind.kind == "u"):
        is_certain = kind == np.uint8 or (texture.color_space == "srgb" and kind.kind == "u")
        how = "as sRGB" if texture.color_space == "srgb" else "as sRGB if they pass for colours"
        finding = Finding(
            "material-color-space",
            "error" if is_certain else "warning",
            f"the material reads its {count:,} texels {how}, and not as they are stored",
            'set inputs:sourceColorSpace of the texture to "raw"',
            (name,),
            count,
        )
        yield Diagnosis(finding, ((SetDecoding(numbers, slot.slot, None),),), subjects)
    if texture.scale is None:
        return
    scale, bias = texture.scale, texture.bias or (0, 0, 0)
    degrees = _turn_of_flat(texture, stored)
    is_wrong = not degrees <= _FLAT_DEGREES
    if is_wrong or (kind.kind == "u" and (scale, bias) != _USUAL):
        message = f"the material reads it with the scale {_worded(scale)} and bias {_worded(bias)}"
        if is_wrong:
            message += f", which turns a flat texel by {degrees:.1f} degrees"
        else:
            message += ", which an importer that assumes the usual ones will not apply"
        right = ("1, 1, 1", "0, 0, 0") if stored.signed else map(_plain, _USUAL)
        fix = "set inputs:scale of the texture to ({}, 1) and inputs:bias to ({}, 0)".format(*right)
        if not is_wrong:
            fix = f"put the strength and the green into the image, and then {fix}"
        severity: Severity = "error" if is_wrong else "info"
        turn = round(degrees, 1) if is_wrong and np.isfinite(degrees) else None
        finding = Finding("material-scale-bias", severity, message, fix, (name,), count, turn)
        meant = usually_unpacked(texture, signed=stored.signed)
        assert meant.scale and meant.bias
        remedy = (SetDecoding(numbers, slot.slot, (meant.scale, meant.bias)),)
        yield Diagnosis(finding, (remedy,) if is_wrong else (), subjects)


def unpacks_its_own_way(texture: Texture | None, stored: StoredMap) -> bool:
    """Whether a material keeps flat texels flat, but says more than a strength and a green.

    It may be undoing what would be a fault in the image alone, such as z from 0 to 1.
    """
    if texture is None or texture.scale is None or stored.signed:
        return False
    is_usual = is_plain(replace(texture, color_space="raw"))
    return not is_usual and _turn_of_flat(texture, stored) <= _FLAT_DEGREES


def _turn_of_flat(texture: Texture, stored: StoredMap) -> float:
    flat = np.array((0, 0, 1) if stored.signed else (0.5, 0.5, 1))
    flat = flat * (texture.scale or 1) + (texture.bias or 0)
    return float(angular_error(flat, (0, 0, 1))) if flat.any() else 90.0


def _plain(values: tuple[float, ...]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def _worded(values: tuple[float, ...]) -> str:
    return f"({_plain(values)})"
