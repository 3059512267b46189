"""Which images of an asset are to be rebased, and the uses that read each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nexttan._base._errors import InputError
from nexttan._base._wording import some_of
from nexttan.assets._tiles import tiled
from nexttan.io._scene import NormalSlot, Texture, Use, image_key, normal_slots, textures_of
from nexttan.io._textures import is_plain
from nexttan.io.asset import Asset

_MISSING = "is missing, or lies outside the asset's folder and --allow-outside is not set"
NO_PLACE = "has no visible mesh with UVs, so a normal map has no place on it"
_NO_MAP = NormalSlot("normal", Texture(""), 1, None)


class User(NamedTuple):
    """A slot of the use that has this `number` among the asset's instances."""

    number: int
    use: Use
    slot: NormalSlot


@dataclass(eq=False)
class Job:
    """An image, and all that read it in one way. `slot` has the image, also for a UDIM tile."""

    slot: NormalSlot
    tile: int | None
    users: list[User] = field(default_factory=list)
    skipped: str = ""
    is_given: bool = False

    @property
    def is_anisotropy(self) -> bool:
        return self.slot.slot == "anisotropy"

    @property
    def materials(self) -> tuple[str, ...]:
        return _names(self.users)


def slots_of(asset: Asset) -> list[User]:
    """All that rests on tangents, in every scene and variant."""
    uses = enumerate(asset.instances)
    users = (User(number, use, slot) for number, use in uses for slot in _tangent_slots(use))
    return list(filter(_has_uvs, users))


def surfaces_of(asset: Asset, materials: Iterable[str] = (), slot: str = "normal") -> list[User]:
    """One slot, filled or not, of the uses of these materials, or else of those that are shown."""
    users, names, shown = [], set(materials), asset.shown
    for number, use in enumerate(asset.instances):
        own = (each for each in _tangent_slots(use) if each.slot == slot)
        users.append(User(number, use, next(own, _NO_MAP)))
    if not (chosen := [user for user in users if names.intersection(_names([user]))]):
        seen = {use.material for use in shown} - {None}
        chosen = [user for user in users if user.number < len(shown) or user.use.material in seen]
    if not (chosen := list(filter(_has_uvs, chosen))):
        raise InputError(NO_PLACE)
    return chosen


def plan(asset: Asset, given: Path | None, material: str | None, tile: int | None) -> list[Job]:
    """The map that is `given`, or else the asset's own; for one `material`, or for all."""
    names = dict.fromkeys(use.material.name for use in asset.uses if use.material)
    if material is not None and material not in names:
        listed = some_of(map(repr, names))
        raise InputError(f"has no material named {material!r}; it has {listed or 'none'}")
    if given is not None:
        users = surfaces_of(asset, [] if material is None else [material])
        slot = _NO_MAP._replace(texture=Texture(given.name, given))
        return [Job(slot, tile, users, is_given=True)]
    jobs = [job for job in own_jobs(asset, tile) if material in (None, *job.materials)]
    if not jobs:
        surfaces_of(asset)
        whose = "" if material is None else f" in the material {material!r}"
        raise InputError(f"has no normal map{whose}; name the image with normal_map (--map)")
    return jobs


def own_jobs(asset: Asset, only_tile: int | None) -> list[Job]:
    """One for each image of the asset's materials, and for each material that cannot be read."""
    jobs: dict[object, Job] = {}
    for user in slots_of(asset):
        slot, whole = user.slot, user.slot.texture
        reading = is_plain(whole) or (whole.scale, whole.bias, whole.color_space)
        tiles = tiled(user.use, whole, only_tile) if whole.tiles else [(only_tile, user.use, whole)]
        for tile, _, image in tiles:
            key = slot.slot, image_key(image), slot.green, tile, reading
            lost = "" if image.path or image.data else _MISSING
            skipped = "some faces lie in no UDIM tile" if tile == 0 else lost
            job = jobs.setdefault(key, Job(slot._replace(texture=image), tile, skipped=skipped))
            job.users.append(user)
    for number, use in enumerate(asset.instances):
        if use.material and use.material.unread:
            slot = _NO_MAP._replace(texture=Texture(use.material.name))
            job = jobs.setdefault(use.material, Job(slot, None, skipped=use.material.unread))
            job.users.append(User(number, use, slot))
    return list(jobs.values())


def _tangent_slots(use: Use) -> list[NormalSlot]:
    directions = textures_of(use.material).get("anisotropy")
    anisotropy = [NormalSlot("anisotropy", directions, 1, "up")] if directions else []
    return normal_slots(use.material) + anisotropy


def _has_uvs(user: User) -> bool:
    mesh = user.use.geometry.on_uvs(user.slot.texture.uv_set).mesh
    return mesh.uvs is not None and mesh.face_count > 0


def _names(users: list[User]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(user.use.material.name for user in users if user.use.material))
