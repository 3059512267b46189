"""Gives an open asset new tangents, and the maps that go with them."""

import functools
from collections.abc import Iterator
from dataclasses import replace

from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress, part_of
from nexttan._base._wording import some_of
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._objects import Geometry
from nexttan._maps._conventions import Green
from nexttan._rebasing._layout import Layout
from nexttan.assets._rebase._coding import Rebaser
from nexttan.assets._rebase._images import twins_in
from nexttan.assets._rebase._layouts import Layouts, moves
from nexttan.assets._rebase._plan import Job, own_jobs, slots_of
from nexttan.assets._rebase._report import RebasedMap, left_alone
from nexttan.io._scene import Material, Texture, textures_of
from nexttan.io._textures import usually_unpacked
from nexttan.io.asset import Asset, TangentHolder


def rebase_maps(
    asset: Asset,
    rebaser: Rebaser,
    jobs: list[Job] | None = None,
    progress: Progress | None = None,
    green: Green | None = None,
) -> tuple[list[RebasedMap], list[Note]]:
    """Edit the asset in memory, so that it shades in the new frame as it did in the old one.

    `jobs` are by default all its maps. A mesh keeps its tangents if anything else rests on them.
    `green` is for materials that state none, and is by default up.
    """
    change, layouts = rebaser.change, Layouts(rebaser.change)
    jobs = own_jobs(asset, None) if jobs is None else jobs
    olds = {job: layouts.before(job) for job in jobs}
    notes = list(_set_tangents(asset, jobs, change.before, change.after))
    edited, shipped = asset.instances, replace(change.after, tangents="shipped")
    maps, sets = [], dict[object, Texture]()
    for number, job in enumerate(jobs):
        old, users = olds.pop(job), [user._replace(use=edited[user.number]) for user in job.users]
        pairs = {(a.use.geometry, b.use.geometry) for a, b in zip(job.users, users, strict=True)}
        if job.is_anisotropy and not any(moves(a, change.before, b, shipped) for a, b in pairs):
            continue
        if old is None:
            maps.append(left_alone(job))
            continue
        if job.is_anisotropy and any(_signs_differ(a, b, change.before) for a, b in pairs):
            text = f"tangents change sign under {job.slot.texture.name}; its material's "
            notes.append(
                Note("rotation-mirrored", text + "anisotropy rotation, if any, is off there")
            )
        new = Layout(layouts.sheets(users, shipped, job.tile, as_drawn=True), like=old)
        step = part_of(progress, number, len(jobs))
        image = rebaser.image(job, (old, new), None, job.users[0].slot.green or green or "up", step)
        _set_image(asset, job, image.data, sets)
        maps.append(image.report)
    return maps, notes


def rebase_onto(
    asset: Asset,
    onto: Asset,
    rebaser: Rebaser,
    jobs: list[Job],
    progress: Progress | None,
    green: Green | None,
) -> tuple[list[RebasedMap], list[Note]]:
    """Edit `onto` in memory, so that it shades as `asset` does, and has tangents."""
    change, layouts = rebaser.change, Layouts(rebaser.change)
    shipped, (users, notes) = replace(change.after, tangents="shipped"), twins_in(asset, onto, jobs)
    olds = [layouts.before(job) for job in jobs]
    twins = [replace(job, users=own) for job, own in zip(jobs, users, strict=True)]
    _refuse_shared_slots(twins)
    notes += _set_tangents(onto, twins, shipped, change.after)
    edited, maps, sets = onto.instances, [], dict[object, Texture]()
    for number, (job, twin, old) in enumerate(zip(jobs, twins, olds, strict=True)):
        if old is None:
            maps.append(left_alone(job))
            continue
        framed = [
            user._replace(use=replace(user.use, geometry=edited[user.number].geometry))
            for user in twin.users
        ]
        new = Layout(layouts.sheets(framed, shipped, job.tile, as_drawn=True), like=old)
        step = part_of(progress, number, len(jobs))
        image = rebaser.image(
            job, (old, new), None, twin.users[0].slot.green or green or "up", step
        )
        _set_image(onto, twin, image.data, sets)
        maps.append(image.report)
    return maps, notes


def _refuse_shared_slots(jobs: list[Job]) -> None:
    slots = [{(user.use.material, job.slot.slot) for user in job.users} for job in jobs]
    if sum(map(len, slots)) > len(set().union(*slots)):
        raise InputError(
            "several of its maps would go into one material of onto (--onto); give the materials "
            "the same names in both files, or choose one with material (--material)"
        )


def _set_tangents(
    asset: Asset, jobs: list[Job], before: MapFrame, after: MapFrame
) -> Iterator[Note]:
    rebased = {(u.number, u.slot.slot) for job in jobs if not job.skipped for u in job.users}
    # One tile of a set may be skipped, and the others not.
    rebased -= {(u.number, u.slot.slot) for job in jobs if job.skipped for u in job.users}
    numbers, as_is = {number for number, _ in rebased}, replace(before, tangents="shipped")
    burdens = {
        user.number: user.slot.texture.name
        for user in slots_of(asset)
        if (user.number, user.slot.slot) not in rebased
    }
    wanted = {holder for holder in asset.holders if holder.is_mapped}
    kept: dict[str, dict[TangentHolder, None]] = {}
    would_move = functools.cache(lambda geometry: moves(geometry, as_is, geometry, after))
    for number, use in enumerate(asset.instances):
        holder = asset.holder_of(use.geometry)
        if number in numbers:
            wanted.add(holder)
        burden = burdens.get(number) or _burden(use.material, number in numbers)
        if burden and would_move(use.geometry):
            kept.setdefault(burden, {})[holder] = None
    for holder in wanted.difference(*kept.values()):
        # Triangles of another cut reach the file only along with their tangents.
        cuts = after.quads != "mikktspace" and holder.geometry.mesh.face_sizes is not None
        if not holder.obstacle and (after.tangents != "shipped" or not holder.occupant or cuts):
            asset.set_tangents(holder.geometry, after.tangent_rule)
    for burden, holders in kept.items():
        names = some_of(repr(holder.geometry.name) for holder in holders)
        text = f"the tangents of {names} stay as they are, since {burden} is not rebased"
        yield Note("tangents-kept", text)


def _signs_differ(old: Geometry, new: Geometry, frame: MapFrame) -> bool:
    a, b = frame.triangles(old).tangents, replace(frame, tangents="shipped").triangles(new).tangents
    return a is not None and b is not None and bool((a[:, 3] != b[:, 3]).any())


def _burden(material: Material | None, is_mapped: bool) -> str:
    """What rests on tangents without being an image that could be rebased."""
    if material and material.anisotropic and "anisotropy" not in textures_of(material):
        return f"the anisotropy of {material.name!r}, which has no texture,"
    return (
        f"the material {material.name!r}" if material and material.unread and not is_mapped else ""
    )


def _set_image(asset: Asset, job: Job, data: bytes, done: dict[object, Texture]) -> None:
    """`done` has what earlier jobs put into each slot, which is other tiles of a set."""
    name, slot = job.slot.texture.name, job.slot.slot
    for material, own in {user.use.material: user.slot.texture for user in job.users}.items():
        old = usually_unpacked(done.get((material, slot), own), signed=False)
        new = replace(old, name=name, path=None, data=data, tiles=())
        if old.tiles and job.tile:
            tiles = dict(old.tiles) | {job.tile: Texture(name, data=data)}
            new = done[material, slot] = replace(old, tiles=tuple(tiles.items()))
        asset.set_texture(material, slot, new)
