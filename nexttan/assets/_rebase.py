"""Rebases the normal maps of an asset."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from nexttan._axes import SAME_AXES
from nexttan._baking._settings import Space
from nexttan._checks import Floats
from nexttan._errors import FileError, InputError
from nexttan._limits import MAX_BYTES
from nexttan._mesh import QuadRule
from nexttan._progress import Progress, part_of
from nexttan._rebasing._layout import TilingError
from nexttan._rebasing._reading import Reading
from nexttan._rebasing._rewrite import Change, Rebased, rewrite
from nexttan._surface import TangentSource
from nexttan._targets import Green, is_green_down
from nexttan._texels import Channels
from nexttan.assets._map_files import describe_map, suffix_of, with_depth
from nexttan.assets._rebase_outputs import (
    GLTF_SUFFIXES,
    EditedGltf,
    ImageOutput,
    NewGltf,
    Output,
    check_gltf_output,
)
from nexttan.assets._rebase_plan import Job, Model
from nexttan.assets._rebase_report import RebasedMap, RebaseReport, measured
from nexttan.io._files import PathLike, blaming
from nexttan.io._formats import for_output
from nexttan.io._meshes import read_scene
from nexttan.io._normal_maps import MAP_SUFFIXES, Storage, StoredMap, parse_stored_map
from nexttan.io._scene import Texture, stated_green
from nexttan.io._textures import texture_bytes, texture_label

_WRITES_GLTF = dict.fromkeys(MAP_SUFFIXES, False) | dict.fromkeys(GLTF_SUFFIXES, True)

#: If more than this share of a map points into its surface, the map is not what it was taken for.
#: Bakes have well under 1%, and a map read in the wrong space has about half.
_MOST_INWARD = 0.2


def rebase_asset(
    source: PathLike,
    destination: PathLike,
    *,
    normal_map: PathLike | None = None,
    material: str | None = None,
    onto: PathLike | None = None,
    from_target: str = "blender",
    target: str | None = None,
    from_space: Space = "tangent",
    space: Space = "tangent",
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
    signed: bool = False,
    dither: bool = False,
    max_tilt: float | None = None,
    mips: bool = True,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> RebaseReport:
    """`nexttan.rebase` for the normal maps of a mesh file. If anything fails, nothing is written.

    The options from `from_target` to `tolerance` are that function's, and those from `bits` to
    `input_signed` are `convert_map`'s.

    Parameters
    ----------
    source : path
        Any file that `read_scene` reads.
    destination : path
        An image; several maps get their materials' names after its stem. Or .gltf or .glb: the
        asset with the new maps and the tangents that they are for.
    normal_map : path, optional
        The image to rebase, in place of those that the materials name.
    material : str, optional
        Only this material's map.
    onto : path, optional
        A file with the same model and UVs, but other normals, tangents or triangles.
    from_green, green : {"up", "down"}, optional
        By default each target's own, but up in object space and for a glTF's own maps.
        For USD it is what the materials say.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> nt.write_mesh("tile.obj", nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]))
    >>> nt.write_normal_map("tile.png", np.tile([0, 0.6, 0.8], (4, 4, 1)))
    >>> report = nt.assets.rebase_asset("tile.obj", "u.png", normal_map="tile.png", target="unreal")
    >>> report.maps[0].image.green, report.maps[0].covered, report.has_problems
    ('down', 16, False)
    """
    before = Reading(from_space, from_target, from_tangents, from_quads, from_axes, "from_")
    after = Reading(space, target or from_target, tangents, quads or from_quads, axes)
    change = Change(before, after, onto is not None, tile, padding, tolerance)
    storage = Storage(bits, channels, green or after.green, signed, dither, max_tilt, mips)
    format_decides = normal_map is None and suffix_of(source) != ".obj"
    usual_green: Green = "up" if format_decides else before.green
    decoding = _Decoding(from_green or usual_green, input_channels, input_signed, max_bytes)
    is_green_down(decoding.green), is_green_down(storage.green)
    _check_room(destination, after, storage)
    if into_gltf := for_output(destination, _WRITES_GLTF):
        unfit = {"onto": onto, "channels": channels, "signed": signed, "32 bits": bits == 32}
        unfit["green down"] = green == "down"
        unfit["new tangents for one material"] = material is not None and tangents != "shipped"
        check_gltf_output(destination, after, unfit)
        storage = storage._replace(green="up")

    limits: dict[str, Any] = {"max_bytes": max_bytes, "allow_outside": allow_outside}
    old = _read_model(source, limits)
    if normal_map is None and from_space == "tangent" and (stated := stated_green(old.parts)):
        decoding = decoding._replace(green=from_green or stated)
        if target is None and space == "tangent" and not into_gltf:  # for the same material
            storage = storage._replace(green=green or stated)
    new = old if onto is None else _read_model(onto, limits)
    with blaming(source), ExitStack() as stack:
        jobs = old.jobs(None if normal_map is None else Path(normal_map), material)
        output: Output
        if not into_gltf:
            output = ImageOutput(stack, Path(destination), jobs, after, old, new)
        elif suffix_of(source) in GLTF_SUFFIXES:
            output = EditedGltf(stack, Path(source), Path(destination), jobs, after, **limits)
        else:
            output = NewGltf(Path(destination), jobs, after, old)
        run = _Run(change, decoding, storage, old, output)
        maps = [run.rebase(k, job, part_of(progress, k, len(jobs))) for k, job in enumerate(jobs)]
        if all(each.skipped for each in maps):
            raise InputError(f"{maps[0].name}: {maps[0].skipped}")
        notes = output.finish()
    if before == after and onto is None and decoding.green == storage.green:
        notes.append("both frames are the same; choose a target (--to), a space or tangents")
    return RebaseReport(tuple(maps), tuple(notes))


def refuse_image(path: PathLike) -> None:
    """For a path that must be a mesh's."""
    if suffix_of(path) in MAP_SUFFIXES:
        raise FileError(
            f"{path}: is an image, but a map's frame comes from its mesh: name the mesh, and the "
            "image with normal_map (--map). A tiling map has no mesh, and cannot be rebased"
        )


class _Decoding(NamedTuple):
    green: Green
    channels: Channels | None
    signed: bool | None
    max_bytes: int

    def read(self, texture: Texture, space: Space) -> StoredMap:
        return parse_stored_map(
            texture_bytes(texture, max_bytes=self.max_bytes),
            texture_label(texture),
            channels=self.channels or (3 if space == "object" else None),
            signed=self.signed,
            max_bytes=self.max_bytes,
        )


class _Run(NamedTuple):
    change: Change
    decoding: _Decoding
    storage: Storage
    old: Model
    output: Output

    def rebase(self, number: int, job: Job, progress: Progress | None) -> RebasedMap:
        change, model = self.change, self.output.model
        users = model.users_like(job) if change.is_foreign else job.users
        try:
            old = self.old.layout(job.users, change.before, change.tile)
            new = model.layout(users, change.after, change.tile)
        except TilingError as error:
            return RebasedMap(job.texture.name, job.materials, skipped=str(error))
        stored = self.decoding.read(job.texture, change.before.space)
        image = stored.normals(self.decoding.green)
        result = rewrite(image, old, new, change, progress)
        _check_outward(job.texture, image, result, change)

        path = self.output.paths[number]
        name = path.with_suffix(".png") if suffix_of(path) in GLTF_SUFFIXES else path
        storage = with_depth(self.storage, stored, name)
        self.output.add(number, storage.file_bytes(result.normals, name, stored.alpha))
        written = describe_map(name, result.normals, stored.alpha, storage)
        figures = measured(image, result, change)
        return RebasedMap(job.texture.name, job.materials, "", path, written, **figures)


def _check_room(destination: PathLike, after: Reading, storage: Storage) -> None:
    keeps_z = storage.channels in (None, 3) and suffix_of(destination) != ".dds"
    if after.space == "object" and not (keeps_z and storage.max_tilt is None):
        raise FileError(
            f"{destination}: an object-space map points every way, so it needs three channels "
            "(BC5 in .dds has two) and no max_tilt"
        )


def _check_outward(texture: Texture, image: Floats, result: Rebased, change: Change) -> None:
    if change.before.space == "tangent":
        z, doubt = image[..., 2], "is it in object space (--from-space object), or no normal map?"
    elif change.after.space == "tangent":
        z, doubt = result.normals[..., 2], "is it in object space, and in these axes (--from-axes)?"
    else:
        return
    if (share := (result.covered & (z < 0)).sum() / result.covered.sum()) > _MOST_INWARD:
        raise InputError(f"{texture.name}: {share:.0%} of it points into the surface; {doubt}")


def _read_model(path: PathLike, limits: dict[str, Any]) -> Model:
    refuse_image(path)
    parts = read_scene(path, **limits)
    with blaming(path):
        return Model(parts, whole_objects=suffix_of(path) not in GLTF_SUFFIXES)
