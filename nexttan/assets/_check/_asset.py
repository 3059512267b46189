"""Runs the checks over every use of an open asset, in every scene and variant."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._geometry._matrices import scales_unevenly
from nexttan._geometry._objects import Geometry
from nexttan.assets._check._checked_use import CheckedUse, Fault, summed
from nexttan.assets._check._findings import CheckReport, Finding, ordered
from nexttan.assets._check._images import CheckedImage, check_image
from nexttan.assets._check._material_faults import unread_faults
from nexttan.assets._check._mesh_faults import mesh_faults, transform_faults
from nexttan.assets._check._request import Request
from nexttan.assets._check._seam_faults import seam_faults
from nexttan.assets._check._shading_faults import Shaded, shading_faults
from nexttan.assets._drawing import joined_by_node
from nexttan.io._scene import Material, Texture, Use, image_key, normal_slots
from nexttan.io.asset import Asset

T = TypeVar("T")

_CANCELLING = (
    "; a wrong tangent sign and an inverted green cancel on screen wherever the shipped tangents "
    "are used, so fix both or neither"
)


def check_open_asset(
    asset: Asset, request: Request, progress: Progress | None = None
) -> CheckReport:
    """What is wrong with the asset as it stands, edits that are not yet saved included."""
    instances = asset.instances
    if request.normal_map:
        given = Material("", normal_texture=Texture(request.normal_map.name, request.normal_map))
        instances = [replace(use, material=given) for use in instances]
    objects = _objects(request, instances, len(asset.shown))
    layers = {checked: checked.layers() for members in objects for checked in members}
    users = _grouped((each for own in layers.values() for each in own if each.is_mapped), _image_of)
    done, total = itertools.count(1), len(users) + len(layers)

    def advance() -> None:
        if progress is not None:
            progress(next(done), total)

    images, room = {}, request.limits.max_bytes  # seams between maps need them all at once
    for key, sharing in users.items():
        textures = [(each.texture, each.surface) for each in sharing if each.texture]
        image = images[key] = check_image(sharing[0].request, textures[0][0], textures, room)
        room -= image.loaded.stored.texels.nbytes if image.loaded else 0
        advance()

    places = {(use.name, use.geometry, use.matrix.tobytes()): use for use in instances}
    faults = [fault for use in places.values() for fault in transform_faults(use)]
    of_shading: list[Fault] = []
    of_meshes: dict[tuple[Geometry, Fault], None] = {}  # once, however many materials show them
    for members in objects:
        whole_area = sum(checked.areas.sum() for checked in members)
        for checked in members:
            found = *mesh_faults(checked, layers[checked], whole_area), *unread_faults(checked.use)
            of_meshes.update(dict.fromkeys((checked.use.geometry, fault) for fault in found))
            advance()
        shaded = (_shaded(each, images) for checked in members for each in layers[checked])
        for group in _grouped(shaded, lambda each: each.checked.is_coat).values():
            of_shading += _faults_of_shading(group)

    findings = summed([*faults, *(fault for _, fault in of_meshes), *dict.fromkeys(of_shading)])
    for key, image in images.items():
        findings = _joined(findings, image.findings, {each.use.name for each in users[key]})
    findings += _about_the_file(asset, request, has_faces=bool(objects))
    summaries = (image.summary for image in images.values() if image.summary)
    return CheckReport(request.path, ordered(findings), tuple(summaries))


def _objects(request: Request, instances: list[Use], shown: int) -> list[list[CheckedUse]]:
    """Each geometry under each material, with those that are drawn beside it in one space.

    The first `shown` instances are drawn together. The rest may stand in for them or each other.
    """
    firsts: dict[object, tuple[Use, bool]] = {}
    for number, use in enumerate(instances):
        if use.mesh.face_count:
            firsts.setdefault((use.geometry, use.material), (use, number < shown))
    joined, turns = joined_by_node(instances), Counter[Geometry]()
    objects: dict[object, list[CheckedUse]] = {}
    greens = {slot.green for use, _ in firsts.values() for slot in normal_slots(use.material)[:1]}
    are_mixed = not request.stated_green and len({green or request.green for green in greens}) > 1
    for use, is_shown in firsts.values():
        in_node = joined.get(use.geometry, use.geometry)
        key: tuple[object, ...] = (use.matrix.tobytes(),)
        if not is_shown:
            turns[use.geometry] += 1
            key += (in_node.whole or in_node, turns[use.geometry])
        material = use.material.name if are_mixed and use.material else None
        slot = next(iter(normal_slots(use.material)), None)
        whole = CheckedUse(replace(request, material=material), use, in_node, slot)
        for checked in whole.in_tile():
            objects.setdefault(key, []).append(checked)
    if firsts and not objects:
        raise InputError(f"has no UVs in tile {request.tile}")
    return list(objects.values())


def _about_the_file(asset: Asset, request: Request, *, has_faces: bool) -> Iterator[Finding]:
    where = (str(request.path),)
    if not has_faces:
        fix = "export the meshes, and make them visible"
        yield Finding("not-checked", "info", "has no faces to check", fix, where, 1)
    if not request.normal_map:
        fix = "mend the file, or give `nexttan check` the normal map with --map"
        yield from (Finding("not-checked", "info", n.text, fix, where, 1) for n in asset.notes)


def _faults_of_shading(group: list[Shaded]) -> list[Fault]:
    """Engines differ on whether a map is applied before an uneven scale or after it, so a fault
    must show both ways."""

    def found(shaded: list[Shaded]) -> list[Fault]:
        faults = [fault for each in shaded for fault in shading_faults(each)]
        mapped = [each for each in shaded if each.loaded]
        return [*faults, *seam_faults(mapped)] if mapped else faults

    faults = found(group)
    if faults and scales_unevenly(group[0].checked.use.matrix):
        placed = found([each._replace(checked=each.checked.placed()) for each in group])
        codes = {fault.code for fault in placed}
        return [fault for fault in faults if fault.code in codes]
    return faults


def _shaded(checked: CheckedUse, images: dict[Hashable, CheckedImage]) -> Shaded:
    image = images[_image_of(checked)] if checked.is_mapped else None
    if image and image.summary:
        return Shaded(checked, image.loaded, image.summary.green)
    return Shaded(checked)


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _image_of(checked: CheckedUse) -> Hashable:
    return checked.texture and (image_key(checked.texture), checked.request.green)


def _joined(findings: list[Finding], of_image: list[Finding], users: set[str]) -> list[Finding]:
    """Both lists, with a word on the two faults that hide each other if they are on one part."""
    signs = [f for f in findings if f.code == "tangent-sign" and f.severity != "info"]
    signs = [f for f in signs if users.intersection(f.where)]
    greens = [f for f in of_image if f.code == "green-inverted"]
    paired = signs + greens if signs and greens else []
    return [
        replace(f, message=f.message.removesuffix(_CANCELLING) + _CANCELLING) if f in paired else f
        for f in findings + of_image
    ]
