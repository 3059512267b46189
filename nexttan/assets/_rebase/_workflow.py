"""Rebases the normal maps of an asset."""

import dataclasses
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from nexttan._baking._result import check_room
from nexttan._base._checks import Floats
from nexttan._base._errors import FileError, InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import texts
from nexttan._base._progress import Progress, part_of
from nexttan._frames._engines import TARGETS
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._axes import SAME_AXES
from nexttan._maps._conventions import Green, MapSpace, is_green_down
from nexttan._maps._texels import Channels
from nexttan._rebasing._layout import TilingError
from nexttan._rebasing._reading import Reading
from nexttan._rebasing._rewrite import Change, Rebased, rewrite
from nexttan.assets._maps._files import describe_map, stored_like, with_depth
from nexttan.assets._rebase._outputs import (
    EditedGltf,
    ImageOutput,
    NewGltf,
    Output,
    check_gltf_output,
)
from nexttan.assets._rebase._plan import Job, Model
from nexttan.assets._rebase._report import RebasedMap, RebaseReport, measured
from nexttan.io._files import PathLike, blaming, suffix_of
from nexttan.io._formats import for_output
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import read_scene
from nexttan.io._scene import Material, Texture, stored_green
from nexttan.io._textures import texture_bytes, texture_label, texture_map
from nexttan.io.asset import open_asset
from nexttan.io.images._normal_maps import MAP_SUFFIXES, Storage, StoredMap, parse_stored_map
from nexttan.io.scenes import gltf

_WRITES_GLTF = dict.fromkeys(MAP_SUFFIXES, False) | dict.fromkeys(gltf.SUFFIXES, True)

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
        `from_green` is by default what each material says, as in glTF and USD, or else that of
        `from_target`. `green` is that of `target` if one is named. Object space has green up.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> nt.write_mesh("tile.obj", nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]))
    >>> nt.write_normal_map("tile.png", np.tile([0, 0.6, 0.8], (4, 4, 1)))
    >>> report = nt.assets.rebase_asset("tile.obj", "u.png", normal_map="tile.png", target="unreal")
    >>> report.maps[0].image.green, report.maps[0].covered, report.passed
    ('down', 16, True)
    """
    before = Reading(from_space, from_target, from_tangents, from_quads, from_axes, "from_")
    after = Reading(space, target or from_target, tangents, quads or from_quads, axes)
    change = Change(before, after, onto is not None, tile, padding, tolerance)
    storage = Storage(bits, channels, green or after.green, bool(signed), dither, max_tilt, mips)
    decoding = _Decoding(from_green, before, input_channels, input_signed, max_bytes)
    is_green_down(from_green or "up"), is_green_down(storage.green)
    check_room(destination, space, storage)
    if into_gltf := for_output(destination, _WRITES_GLTF):
        unfit = {"onto": onto, "channels": channels, "signed": signed, "32 bits": bits == 32}
        unfit["a UDIM tile"] = tile is not None
        unfit["green down"] = green == "down"
        unfit["new tangents for one material"] = material is not None and tangents != "shipped"
        check_gltf_output(destination, after, unfit)
        storage = storage._replace(green="up")

    limits: dict[str, Any] = {"max_bytes": max_bytes, "allow_outside": allow_outside}
    old = _read_model(source, limits)
    new = old if onto is None else _read_model(onto, limits)
    with blaming(source), ExitStack() as stack:
        jobs = old.jobs(None if normal_map is None else Path(normal_map), material)
        output: Output
        asset = stack.enter_context(open_asset(source, ReadLimits(**limits)))
        if not into_gltf:
            output = ImageOutput(stack, Path(destination), jobs, after, old, new)
        elif suffix_of(source) in gltf.SUFFIXES:
            output = EditedGltf(asset, Path(destination), jobs, after)
        else:
            output = NewGltf(Path(destination), jobs, after, old, decoding.green_up)
        keeps_green = not (green or target or into_gltf) and from_space == space == "tangent"
        run = _Run(change, decoding, _Encoding(storage, signed, keeps_green), old, output)
        maps = [run.rebase(k, job, part_of(progress, k, len(jobs))) for k, job in enumerate(jobs)]
        if all(each.skipped for each in maps):
            raise InputError(f"{maps[0].name}: {maps[0].skipped}")
        notes = [*texts(asset.left_out())] if isinstance(output, NewGltf) else []
        notes += output.finish()
    pairs = zip(jobs, maps, strict=True)
    flips = any(each.image and each.image.green != decoding.green(job) for job, each in pairs)
    if before == after and onto is None and not flips:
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
    given_green: Green | None
    frame: Reading
    channels: Channels | None
    signed: bool | None
    max_bytes: int

    def green(self, job: Job) -> Green:
        stated = job.green if self.frame.space == "tangent" else None
        return self.given_green or stated or self.frame.green

    def green_up(self, material: Material) -> Texture | None:
        """The normal texture of a material that is not rebased, flipped if it is green down."""
        texture, usual = material.normal_texture, TARGETS[self.frame.target].green
        green = self.given_green or stored_green(material, usual)
        if texture is None or green == "up" or not (texture.path or texture.data):
            return texture
        stored = texture_map(texture, limits=ReadLimits(self.max_bytes))
        storage = with_depth(Storage(), stored, "map.png")
        data = storage.file_bytes(stored.normals(green), "map.png", stored.alpha)
        return dataclasses.replace(texture, path=None, data=data)

    def read(self, texture: Texture, space: MapSpace) -> StoredMap:
        return parse_stored_map(
            texture_bytes(texture, limits=ReadLimits(self.max_bytes)),
            texture_label(texture),
            channels=self.channels or (3 if space == "object" else None),
            signed=self.signed,
            limits=ReadLimits(self.max_bytes),
        )


class _Encoding(NamedTuple):
    storage: Storage
    signed: bool | None
    keeps_green: bool

    def storage_for(self, job: Job, stored: StoredMap, path: Path, space: MapSpace) -> Storage:
        """What is not asked for stays as it was, as far as the output allows."""
        storage = self.storage
        if self.keeps_green and job.green:  # it goes back into the same material
            storage = storage._replace(green=job.green)
        if suffix_of(path) in gltf.SUFFIXES:
            return with_depth(storage, stored, "map.png")
        channels, signed = stored_like(
            stored,
            texture_label(job.texture),
            path,
            bits=storage.bits,
            channels=storage.channels or (3 if space == "object" else None),
            signed=self.signed,
        )
        return with_depth(storage._replace(channels=channels, signed=signed), stored, path)


class _Run(NamedTuple):
    change: Change
    decoding: _Decoding
    encoding: _Encoding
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
        image = stored.normals(self.decoding.green(job))
        result = rewrite(image, old, new, change, progress)
        _check_outward(job.texture, image, result, change)

        path = self.output.paths[number]
        name = path.with_suffix(".png") if suffix_of(path) in gltf.SUFFIXES else path
        storage = self.encoding.storage_for(job, stored, path, change.after.space)
        self.output.add(number, storage.file_bytes(result.normals, name, stored.alpha))
        written = describe_map(name, result.normals, stored.alpha, storage)
        figures = measured(image, result, change)
        return RebasedMap(job.texture.name, job.materials, "", path, written, **figures)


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
        return Model(parts)
