"""Writes rebased maps as image files, and leaves the asset as it is."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from nexttan._base._notes import Note
from nexttan._base._progress import Progress, part_of
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._matrices import product
from nexttan._rebasing._layout import Layout, TilingError
from nexttan._rebasing._rewrite import Change
from nexttan.assets._labels import file_labels
from nexttan.assets._rebase._coding import Rebaser
from nexttan.assets._rebase._layouts import Layouts, moves
from nexttan.assets._rebase._plan import Job, User, surfaces_of
from nexttan.assets._rebase._report import RebasedMap, left_alone, refuse_idle
from nexttan.io._files import blaming, refuse_input, replacing
from nexttan.io._placing import matrices_into
from nexttan.io._scene import Material, image_key
from nexttan.io.asset import Asset


def write_images(
    asset: Asset,
    onto: Asset,
    rebaser: Rebaser,
    jobs: list[Job],
    destination: Path,
    keeps_green: bool,
    progress: Progress | None,
) -> tuple[list[RebasedMap], list[Note]]:
    """One file for each map. They all take their places once the last is written."""
    change, layouts = rebaser.change, Layouts(rebaser.change)
    jobs = [job for job in jobs if not job.is_anisotropy or _turns(job, change)]
    paths = _paths(destination, jobs, numbered=change.tile is None)
    inputs = {*asset.files, *onto.files, *(job.slot.texture.path for job in jobs)}
    for path in filter(Path.exists, paths):
        refuse_input(path, inputs)
    targets, notes = (
        ([job.users for job in jobs], []) if onto is asset else twins_in(asset, onto, jobs)
    )
    maps = []
    with ExitStack() as stack:
        for number, (job, users, path) in enumerate(zip(jobs, targets, paths, strict=True)):
            try:
                old = layouts.before(job)
                new = old and Layout(
                    layouts.sheets(users, change.after, job.tile, as_drawn=False), old
                )
            except TilingError as error:
                old, job.skipped = None, str(error)
            if not (old and new):
                maps.append(left_alone(job))
                continue
            green = (keeps_green and job.slot.green) or rebaser.storage.green
            step = part_of(progress, number, len(jobs))
            image = rebaser.image(job, (old, new), path, green, step)
            stack.enter_context(replacing(path)).write_bytes(image.data)
            maps.append(replace(image.report, path=path))
            notes += image.notes
        refuse_idle(maps)
    return maps, notes + _about_tangents(onto, change.after) + asset.notes


def _turns(job: Job, change: Change) -> bool:
    """Whether an anisotropy texture needs to follow."""
    if "object" in (change.before.space, change.after.space):
        return False
    geometries = {user.use.geometry for user in job.users}
    return change.is_foreign or any(moves(g, change.before, g, change.after) for g in geometries)


def twins_in(asset: Asset, onto: Asset, jobs: list[Job]) -> tuple[list[list[User]], list[Note]]:
    """For each job, the uses of the same materials in `onto`, in the units and axes of `asset`."""
    names = asset.path.name, onto.path.name
    matrix, notes = matrices_into(asset.space, asset.shown, onto.space, onto.shown, names)
    twins = []
    for job in jobs:
        job.users = _shown_if_any(asset, job.users)
        with blaming(onto.path):
            users = _shown_if_any(onto, surfaces_of(onto, job.materials, job.slot.slot))
        uses = (replace(user.use, matrix=product(matrix, user.use.matrix)) for user in users)
        twins.append([user._replace(use=use) for user, use in zip(users, uses, strict=True)])
    return twins, notes


def _shown_if_any(asset: Asset, users: list[User]) -> list[User]:
    """Two files of one model agree in what they show, and seldom in the rest."""
    count = len(asset.shown)
    return [user for user in users if user.number < count] or users


def _about_tangents(asset: Asset, after: MapFrame) -> list[Note]:
    """What the mesh still needs before the new map is right on it."""
    if after.space == "object" or not after.engine.reads_tangents or after.tangents == "average":
        return []
    if after.tangents == "area":
        text = (
            "the mesh needs area tangents; `nexttan tangents --overwrite --method area` adds them"
        )
        return [Note("tangents-kept", text)]
    if all(use.mesh.tangents is None for use in asset.uses):
        text = "the mesh ships no tangents; `nexttan tangents` adds MikkTSpace's"
        return [Note("tangents-missing", text)]
    text = "the mesh keeps its old tangents; `nexttan tangents --overwrite` redoes them"
    return [Note("tangents-kept", text)] * (after.tangents == "mikktspace")


def _paths(destination: Path, jobs: list[Job], *, numbered: bool) -> list[Path]:
    """Several maps are told apart by their first materials and their slots, and tiles by number."""
    sets = [
        (job.slot.slot, job.slot.green, image_key(job.users[0].slot.texture)) if job.tile else job
        for job in jobs
    ]
    names: dict[object, Material] = {}
    for key, job in zip(sets, jobs, strict=True):
        slot = "" if job.slot.slot == "normal" else f"_{job.slot.slot}"
        names.setdefault(key, Material("".join(job.materials[:1]) + slot))
    labels = dict(zip(names, file_labels(list(names.values())), strict=True))
    paths = []
    for key, job in zip(sets, jobs, strict=True):
        label = labels[key] if len(labels) > 1 else ""
        tile = f".{job.tile}" if job.tile and numbered else ""
        suffix = ".png" if job.is_anisotropy else destination.suffix
        paths.append(destination.with_name(destination.stem + label + tile + suffix))
    return paths
