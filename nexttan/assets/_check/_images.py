"""Reads one normal map, and runs every check that needs its texels while they are at hand."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import FileError
from nexttan._maps._conventions import Green
from nexttan.assets._check._commands import from_height
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._faults import Diagnosis, Fault
from nexttan.assets._check._findings import CheckedMap, Code, Finding, Severity
from nexttan.assets._check._frame_faults import Judged, judge_frame
from nexttan.assets._check._lots import Lot
from nexttan.assets._check._map_fixes import Retag
from nexttan.assets._check._maps import LoadedMap, loaded_map
from nexttan.assets._check._material_faults import reading_faults, unpacks_its_own_way
from nexttan.assets._check._shading_faults import EdgeSurvey, Shaded, below_surface, depths_below
from nexttan.assets._check._texel_faults import SampledMap, texel_faults
from nexttan.io._scene import Texture, image_key
from nexttan.io.images._formats import parse_texels
from nexttan.io.images._normal_maps import OtherImageError

_KEPT_SAMPLES = 1 << 12


@dataclass
class CheckedImage:
    """All that outlasts the texels."""

    diagnoses: list[Diagnosis]
    summary: CheckedMap | None = None
    judged: Judged | None = None
    """None unless the map decodes to the normals that were meant."""
    faults: list[Fault] = field(default_factory=list)
    shading: list[Floats] = field(default_factory=list)
    """Its normals at places that depend only on the meshes, or on a lone image's size."""
    is_for_mirror: bool = False
    """Whether its green is inverted to suit an engine that inverts it on every part."""
    depth: float = 0
    """By how many degrees those point behind their triangles, on average."""


def check_image(
    draft: Draft, texture: Texture, lots: Sequence[Lot], edges: EdgeSurvey, spoiled: Collection[int]
) -> CheckedImage:
    """`lots` are all that read it. It is judged for the green of the first."""
    request, name = draft.request, draft.label(texture)
    try:
        stored = draft.stored(texture)
    except FileError as error:
        return CheckedImage([_unread(draft, texture, error)])
    image = SampledMap.of(request, texture, loaded_map(name, stored, lots), lots)
    if any(unpacks_its_own_way(lot.first.texture, stored) for lot in lots):
        text = "are unpacked by the material in a way of its own, and were not judged"
        advice = "store the map in the usual way, and read it with the scale 2 and the bias -1"
        return CheckedImage([image.diagnosis("not-checked", "info", text, advice)])
    diagnoses, is_usable = texel_faults(image)
    checked = CheckedImage(diagnoses)
    if any(each.finding.code == "not-a-normal-map" for each in diagnoses):
        return checked
    green = request.green(lots[0].first.slot if lots else None)
    if is_usable:
        checked.judged = judge_frame(image, green, spoiled)
        if _is_for_mirror(checked.judged, lots):
            checked.is_for_mirror, green = True, "up" if green == "down" else "down"
            checked.judged = judge_frame(image, green, spoiled)
        diagnoses += checked.judged.diagnoses
    if stored.srgb:
        text = "are tagged sRGB, so a GPU decodes them like colours"
        advice = "encode the map again as linear data (in `ktx create`: --assign-tf linear)"
        diagnoses.append(image.diagnosis("srgb-tagged", "error", text, advice, Retag(texture)))
    if request.format and not request.format.green:  # or else the format says how maps are read
        for alike in _by_decoding(lots):
            diagnoses += reading_faults(name, alike, stored)
    verdict = checked.judged.inference.green if checked.judged else "undecided"
    layout = stored.layout.with_green("down") if verdict == "down" else stored.layout
    checked.summary = CheckedMap(name, *image.loaded.size, verdict, str(layout))
    _shade(checked, image.loaded, lots, edges, green)
    return checked


def _is_for_mirror(judged: Judged, lots: Sequence[Lot]) -> bool:
    uses = [each for lot in lots for each in lot.uses]
    all_mirror = all(len(each.inverted_at) == len(each.instances) for each in uses)
    return bool(uses and all_mirror and judged.is_mirrored and judged.inference.best.green)


def _shade(
    checked: CheckedImage, loaded: LoadedMap, lots: Sequence[Lot], edges: EdgeSurvey, green: Green
) -> None:
    sums = np.zeros(2)
    for lot in lots:
        shaded, samples = Shaded(lot, loaded, green), lot.samples()
        texels = shaded.read(samples.uvs())
        world = samples.to_world(texels)
        checked.shading.append(world[:: len(world) // _KEPT_SAMPLES + 1].copy())
        if checked.judged:
            edges.read(shaded)
            checked.faults += below_surface(shaded, samples, texels)
            sums += depths_below(samples, world).clip(0) @ samples.areas, samples.areas.sum()
    checked.depth = float(sums[0] / (sums[1] or 1))
    if not lots:
        uvs = np.random.default_rng(0).random((_KEPT_SAMPLES, 2), np.float32)
        checked.shading.append(loaded.read(Texture(""), uvs, "top-left", green))


def _by_decoding(lots: Sequence[Lot]) -> list[list[Lot]]:
    kinds: dict[Hashable, list[Lot]] = {}
    for lot in lots:
        if slot := lot.first.slot:
            key = slot.slot, slot.texture.scale, slot.texture.bias, slot.texture.color_space
            kinds.setdefault(key, []).append(lot)
    return list(kinds.values())


def _unread(draft: Draft, texture: Texture, error: FileError) -> Diagnosis:
    request, name, count = draft.request, draft.label(texture), 1
    code: Code = "map-unreadable"
    message = f"the image {str(error).removeprefix(f'{name}: ')}"
    advice = "restore the image, or mend the material's link to it"
    is_there = texture.data is not None or (texture.path and Path(texture.path).is_file())
    if isinstance(error, OtherImageError):
        file = draft.file(texture)
        count = parse_texels(file.data, name, limits=file.limits)[..., 0].size
        code, advice = "not-a-normal-map", from_height(request, request.as_typed(texture))
        message = f"its {count:,} texels are grey, so this is probably a height map"
    elif texture.outside:
        code, advice = "not-checked", "pass --allow-outside, if you trust the file"
        message = "the image lies outside the asset's folder"
    elif request.is_named(texture):  # bad input, and no fault of an asset
        raise error
    elif not is_there:
        message = "the image is missing"
    severity: Severity = "info" if code == "not-checked" else "error"
    finding = Finding(code, severity, message, advice, (name,), count)
    return Diagnosis(finding, subjects=frozenset([image_key(texture)]))
