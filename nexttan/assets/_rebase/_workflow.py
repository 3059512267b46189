"""Rebases the normal maps of an asset."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal

from nexttan._baking._result import check_room
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress
from nexttan._base._wording import some_of
from nexttan._frames._engines import TargetName
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import Green, MapSpace, is_green_down
from nexttan._maps._texels import Channels
from nexttan._rebasing._rewrite import Change
from nexttan.assets._rebase._auto import with_inferred_frame
from nexttan.assets._rebase._coding import Rebaser
from nexttan.assets._rebase._edit import rebase_maps, rebase_onto
from nexttan.assets._rebase._images import write_images
from nexttan.assets._rebase._plan import Job, plan
from nexttan.assets._rebase._report import RebasedMap, RebaseReport, refuse_idle
from nexttan.io._export import EXPORTS
from nexttan.io._files import PathLike, blaming, refuse_input, require_folder, suffix_of
from nexttan.io._formats import SCENE_FORMATS, for_input, for_output
from nexttan.io._limits import ReadLimits
from nexttan.io._textures import green_up_texture
from nexttan.io.asset import Asset, open_asset
from nexttan.io.images._formats import IMAGE_SUFFIXES, WRITTEN_SUFFIXES
from nexttan.io.images._normal_maps import Storage

#: The `from_target` that is inferred.
AUTO = "auto"


def rebase_asset(
    source: PathLike,
    destination: PathLike,
    *,
    normal_map: PathLike | None = None,
    material: str | None = None,
    onto: PathLike | None = None,
    from_target: TargetName | Literal["auto"] = "blender",
    target: TargetName | None = None,
    from_space: MapSpace = "tangent",
    space: MapSpace = "tangent",
    from_tangents: TangentSource = "shipped",
    tangents: TangentSource = "shipped",
    from_quads: QuadRule = "mikktspace",
    quads: QuadRule | None = None,
    from_axes: str = SAME_AXES,
    axes: str = SAME_AXES,
    from_green: Green | None = None,
    green: Green | None = None,
    tile: int | None = None,
    padding: int = 16,
    tolerance: float = 0.5,
    bits: int | None = None,
    channels: Channels | None = None,
    signed: bool | None = None,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    compression: str | None = None,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> RebaseReport:
    """`nexttan.rebase` for the normal maps of a mesh file. If anything fails, nothing is written.

    Parameters
    ----------
    source : path
        Any file that `read_scene` reads.
    destination : path
        An image; several maps get their materials' names after its stem. Or .gltf, .glb or the
        asset's own format: the asset with the new maps and the tangents that they are for.
    normal_map : path, optional
        The image to rebase, in place of those that the materials name.
    material : str, optional
        Only this material's map.
    onto : path, optional
        A file with the same model and UVs, but other normals, tangents or triangles. If the
        destination is an asset, it is this one that is written.
    from_target, target : str
        The engine or shading basis that the maps are for, and the one that they are to be for,
        which by default is the same. With "auto", `infer_frame` finds the maps' basis, tangents,
        quads and green, and `target` is by default "blender". A note says what it found.
    from_space, space : {"tangent", "object"}
        The space that the maps are in, and are to be in.
    from_tangents, tangents : {"shipped", "mikktspace", "average", "area"}
        The old tangents and the new ones. "shipped" is the mesh's own, if it has any.
    from_quads, quads : {"mikktspace", "fixed", "shortest"}
        Which diagonal cut each quad, and which is to cut it. By default they are the same.
    from_axes, axes : str
        In object space, what red, green and blue hold, such as "x,-z,y".
    from_green, green : {"up", "down"}, optional
        `from_green` is by default what each material says, as in glTF and USD, or else that of
        `from_target`. `green` is that of `target` if one is named. Object space has green up.
    tile : int, optional
        Only this UDIM tile.
    padding : int
        How many texels around the islands are filled again.
    tolerance : float
        By how many degrees faces that share a texel may disagree before it counts as a conflict.
    bits : {8, 16, 32}, optional
        For each channel of the new maps. By default nothing is lost.
    channels, input_channels : {2, 3, "dxt5nm"} or str, optional
        The channel layouts of the new maps and of the old. By default both are the old files'.
    signed, input_signed : bool, optional
        Whether the new maps, and old ones of floats, run from -1 to 1.
    dither : bool
        Trade bands for grain when rounding.
    max_tilt : float, optional
        Bring steeper normals back to this many degrees.
    mips : bool
        Whether a format that can hold a mip chain gets one.
    compression : str, optional
        The block format of a new DDS or KTX2 file, such as "bc7" or "none".
    allow_outside : bool
        Read files that lie outside the asset's folder.
    max_bytes : int
        The most that a file may hold or decode to.
    progress : callable, optional
        Gets the work done and its total.

    Returns
    -------
    RebaseReport

    Raises
    ------
    FileError
        If a file cannot be read, no map can be rebased, the destination cannot hold the result,
        or "auto" finds no one frame that the maps fit.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> nt.write_mesh("tile.obj", nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]))
    >>> nt.write_normal_map("tile.png", np.tile([0, 0.6, 0.8], (4, 4, 1)))
    >>> report = nt.assets.rebase_asset("tile.obj", "u.png", normal_map="tile.png", target="unreal")
    >>> report.maps[0].image.green, report.maps[0].covered, report.passed
    ('down', 16, True)
    """
    is_auto = from_target == AUTO
    old_target: TargetName = "blender" if from_target == "auto" else from_target
    before = MapFrame(old_target, from_space, from_tangents, from_quads, from_axes, "from_")
    after = MapFrame(target or old_target, space, tangents, quads or from_quads, axes)
    change = Change(before, after, onto is not None, tile, padding, tolerance)
    storage = Storage(
        bits, channels, green or after.green, bool(signed), dither, max_tilt, mips, compression
    )
    limits = ReadLimits(max_bytes, allow_outside)
    rebaser = Rebaser(change, limits, storage, signed, from_green, input_channels, input_signed)
    is_green_down(from_green or "up"), is_green_down(storage.green)
    check_room(destination, space, storage)
    for path in filter(None, (source, onto)):
        refuse_image(path)
    format = for_input(onto or source, SCENE_FORMATS)
    scenes = *(format.written_as if format.holds_tangents else ()), *EXPORTS
    for_output(destination, dict.fromkeys((*WRITTEN_SUFFIXES, *scenes)))
    if is_asset := suffix_of(destination) in scenes:
        unfit = {"channels": channels, "signed": signed, "32 bits": bits == 32}
        unfit |= {"compression": compression}
        unfit |= {"a UDIM tile": tile is not None}
        states_green = SCENE_FORMATS[suffix_of(destination)].states_green
        unfit |= {"green down": green == "down" and states_green}
        unfit |= {"object space": space == "object"}
        unfit |= {"averaged tangents": tangents == "average"}  # a triangle's signs may differ
        _refuse_unfit(
            destination, unfit | {f"the {after.basis} basis": not after.engine.reads_tangents}
        )

    with open_asset(source, limits) as asset, ExitStack() as stack, blaming(source):
        jobs = plan(asset, None if normal_map is None else Path(normal_map), material, change.tile)
        rebaser, found = with_inferred_frame(rebaser, jobs) if is_auto else (rebaser, [])
        before = rebaser.change.before
        other = asset if onto is None else stack.enter_context(open_asset(onto, limits))
        if is_asset:
            maps, notes = _save_asset(asset, other, rebaser, jobs, Path(destination), progress)
        else:
            keeps_green = not (green or target) and from_space == space == "tangent"
            maps, notes = write_images(
                asset, other, rebaser, jobs, Path(destination), keeps_green, progress
            )
        is_same = all(
            after == (before if job.is_given else before.as_drawn(user.use.geometry))
            for job in jobs
            for user in job.users
        )
    greens = {rebaser.green_of(job.slot.green) for job in jobs if not job.skipped}
    if is_same and onto is None and greens == {each.image.green for each in maps if each.image}:
        text = "both frames are the same; choose a target (--to), a space or tangents"
        notes.append(Note("same-frames", text))
    return RebaseReport(tuple(maps), texts(found + notes))


def refuse_image(path: PathLike) -> None:
    """For a path that must be a mesh's."""
    if suffix_of(path) in IMAGE_SUFFIXES:
        raise FileError(
            f"{path}: is an image, but a map's frame comes from its mesh: name the mesh, and the "
            "image with normal_map (--map). A tiling map has no mesh, and cannot be rebased"
        )


def _save_asset(
    source: Asset,
    asset: Asset,
    rebaser: Rebaser,
    jobs: list[Job],
    path: Path,
    progress: Progress | None,
) -> tuple[list[RebasedMap], list[Note]]:
    """Write `asset`, which may be `source`, with the maps of `source`."""
    after, is_new = rebaser.change.after, not asset.keeps_format(path)
    uses = [user.use for job in jobs for user in job.users] if asset is source else asset.uses
    has_quads = any(use.mesh.face_sizes is not None for use in uses)
    unfit = {
        "a UDIM set": (is_new or asset is not source) and any(job.tile for job in jobs),
        "another cut of quads": not is_new and has_quads and after.quads != "mikktspace",
        "one map for both greens": any(
            len({user.slot.green or "up" for user in job.users}) > 1 for job in jobs
        ),
    }
    _refuse_unfit(path, unfit)
    require_folder(path)
    format = SCENE_FORMATS[suffix_of(path)]
    green = None if format.states_green else rebaser.storage.green
    if asset is source:
        maps, notes = rebase_maps(asset, rebaser, jobs, progress, green)
    else:
        refuse_input(path, [source.path, *source.files])
        maps, notes = rebase_onto(source, asset, rebaser, jobs, progress, green)
    refuse_idle(maps)
    if is_new and asset is source and rebaser.green_of(None) == "down":
        _turn_green_up(asset, rebaser, jobs)
    fixed = format.green
    if after.green == "down" and format.states_green:
        text = "glTF is always green up" if fixed else "each map keeps its material's green"
        notes.append(Note("green-kept", f"{text}; the importer flips it"))
    saved = asset.save(path, whole_objects=True)
    notes += saved.notes + _about_images(saved.files)
    for number, each in enumerate(maps):
        if image := each.image:
            maps[number] = replace(
                each, path=path, image=replace(image, green=fixed or image.green)
            )
    return maps, notes


def _about_images(written: Iterable[Path]) -> list[Note]:
    """They must travel with the asset, and may not be where the old maps are."""
    names = [file.name for file in written if suffix_of(file) in IMAGE_SUFFIXES]
    return (
        [Note("images-written", f"new image files go with it: {some_of(names)}")] if names else []
    )


def _turn_green_up(asset: Asset, rebaser: Rebaser, jobs: list[Job]) -> None:
    """The maps that were not rebased, where only the options tell that they are green down."""
    done = {user.number for job in jobs if not job.skipped for user in job.users}
    materials = [use.material for use in asset.shown]
    rebased = {material for number, material in enumerate(materials) if number in done}
    for material in set(materials) - rebased:
        if material and material.normal_texture and not material.green:
            flipped = green_up_texture(material.normal_texture, asset.limits)
            asset.set_texture(material, "normal", flipped)


def _refuse_unfit(destination: PathLike, options: Mapping[str, object]) -> None:
    for name in filter(options.get, options):
        raise FileError(f"{destination}: with {name}, write an image such as .png instead")
