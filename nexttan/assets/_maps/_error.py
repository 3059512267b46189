"""What each encoding would cost a normal map: a table, and a picture of where."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from nexttan._base._checks import Floats, finite
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._base._wording import some_of
from nexttan._maps._texels import Channels
from nexttan.analysis import ErrorReport, angular_error, measure, plot_map
from nexttan.analysis._measure import AnyEncoding, summary
from nexttan.assets._maps._files import read_source
from nexttan.assets._pictures import check_picture_path, save_figure
from nexttan.codec import Encoding
from nexttan.io._files import PathLike, blaming, refuse_input, suffix_of
from nexttan.io._formats import SCENE_FORMATS
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture, image_key, normal_slots
from nexttan.io._textures import in_its_asset, texture_map
from nexttan.io.asset import open_asset
from nexttan.io.images._normal_maps import OtherImageError

#: What textures and G-buffers commonly use, smallest first.
COMMON_ENCODINGS: tuple[AnyEncoding, ...] = (
    "bc5",
    "bc5-signed",
    Encoding("xy", 8, signed=False),
    Encoding("hemi-octahedral", 8),
    Encoding("stereographic", 8),
    Encoding("octahedral", 8, precise=True),
    Encoding("spherical", 8),
    Encoding("xyz", 8, signed=False),
    Encoding("octahedral", 12, precise=True),
    Encoding("xyz", 10, signed=False),
    Encoding("xy", 16, signed=False),
    Encoding("octahedral", 16, precise=True),
)
#: What `nexttan map error` adds to them. These need the "textures" extra.
BLOCK_ENCODINGS = ("bc1", "bc3nm", "bc7", "eac-rg11", "astc-4x4", "astc-6x6", "astc-8x8")


@dataclass(frozen=True)
class EncodingCost:
    """One encoding's error over a map, in degrees. The fields are those of `analysis.measure`.

    Attributes
    ----------
    encoding
        The encoding's name.
    bits
        The storage for one texel.
    mean, median, p99, worst
        The mean, median, 99th percentile and largest error.
    outside
        How many texels were outside the encoding's domain.
    map
        The name of an asset's image; empty for a lone one.
    """

    encoding: str
    bits: float
    mean: float
    median: float
    p99: float
    worst: float
    outside: int
    map: str = ""


def map_error(
    source: PathLike,
    picture: PathLike | None = None,
    *,
    encodings: Sequence[AnyEncoding] = COMMON_ENCODINGS,
    compressed: Sequence[PathLike] = (),
    image: str | None = None,
    allow_outside: bool = False,
    only_normal_maps: bool = False,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> list[EncodingCost]:
    """How far each of `encodings` would move the normals of a map, or of an asset's maps.

    Parameters
    ----------
    source : path
        An image or a mesh file. A mesh file gives a row for each encoding of each normal map, in
        any scene or variant, clearcoat maps and UDIM tiles included.
    picture : path, optional
        A .png, .jpg, .svg or .pdf to draw where the error is. It needs Matplotlib, and one map.
    encodings : sequence
        `nexttan.codec.Encoding` values, and names of block formats such as "bc7" or "astc-6x6".
    compressed : sequence of paths
        Files that were made from the map, in any format that is read, with its size and green.
        Each gets a row, whose bits are the file's size for each texel.
    image : str, optional
        The name of the one map of a mesh file to measure.
    allow_outside : bool
        Let a mesh file name images outside its folder.
    only_normal_maps : bool
        Refuse a lone image whose texels do not look like a normal map's.
    input_channels : {2, 3, "dxt5nm"} or str, optional
        What the map's channels hold, as in "x,y,data". The default is found from the file.
    input_signed : bool, optional
        Whether a map of floats runs from -1 to 1.
    max_bytes : int
        The most that a file may hold or decode to.
    progress : callable, optional
        Called with (done, total).

    Raises
    ------
    FileError
        If a map cannot be read, or there is none.
    ImportError
        If a block format needs the "textures" extra.
    """
    limits = ReadLimits(max_bytes, allow_outside)
    if picture is not None:
        check_picture_path(picture)
    maps: Mapping[str, Texture | None] = {"": None}
    if suffix_of(source) in SCENE_FORMATS or image is not None:
        maps = _maps_of(source, picture, image, limits)

    if compressed and len(maps) > 1:
        raise FileError(f"{source}: has several maps; name the one to compare with image (--image)")
    if picture is not None:
        refuse_input(picture, [Path(file) for file in compressed])

    costs, drawn = [], []
    for name, texture in maps.items():
        if texture is None:
            _, stored = read_source(source, limits, input_channels, input_signed, only_normal_maps)
        else:
            with blaming(source), in_its_asset(texture.path):
                stored = texture_map(
                    texture, channels=input_channels, signed=input_signed, limits=limits
                )
        normals = stored.normals("up")
        with blaming(name or source):
            finite("normals", normals)
        for found in chain(
            (measure(encoding, normals) for encoding in encodings),
            (_measured_file(file, normals, limits) for file in compressed),
        ):
            degrees = found.mean, found.median, found.p99, found.worst
            label = str(found.encoding)
            costs.append(EncodingCost(label, found.bits, *degrees, found.outside, name))
            if picture is not None:
                drawn.append(found)
            if progress is not None:
                progress(len(costs), (len(encodings) + len(compressed)) * len(maps))
    if picture is not None:
        save_figure(plot_map(drawn), picture)
    return costs


def installed_blocks() -> dict[str, ImportError | None]:
    """For each of `BLOCK_ENCODINGS`, what keeps it from being measured."""
    reasons: dict[str, ImportError | None] = dict.fromkeys(BLOCK_ENCODINGS)
    for name in reasons:
        try:
            measure(name, [[[0.0, 0.0, 1.0]]])
        except ImportError as error:
            reasons[name] = error
    return reasons


def _measured_file(path: PathLike, normals: Floats, limits: ReadLimits) -> ErrorReport:
    file, stored = read_source(path, limits, None, None, only_normal_maps=False)
    if stored.texels.shape[:2] != normals.shape[:2]:
        sizes = ["{1} x {0}".format(*image.shape) for image in (stored.texels, normals)]
        raise FileError(f"{path}: is {sizes[0]} texels, but its source is {sizes[1]}")
    with blaming(path):
        errors = angular_error(normals, finite("normals", stored.normals("up")))
    return summary(Path(path).name, round(8 * len(file.data) / errors.size, 2), errors)


def _maps_of(
    source: PathLike, picture: PathLike | None, image: str | None, limits: ReadLimits
) -> dict[str, Texture]:
    """Each image once. Those that share a name are told apart by a number."""
    with open_asset(source, limits) as asset:
        materials = [m for m in dict.fromkeys(use.material for use in asset.uses) if m]
        if picture is not None:
            refuse_input(picture, asset.files)
    images = {
        image_key(tile): replace(texture, name=tile.name, path=tile.path, data=tile.data, tiles=())
        for material in materials
        for _, texture, _, _ in normal_slots(material)
        for _, tile in texture.tiles or [(0, texture)]
    }
    maps: dict[str, Texture] = {}
    for number, each in enumerate(images.values(), 1):
        maps[f"{each.name} ({number})" if each.name in maps else each.name] = each
    names = some_of(map(repr, maps)) or "none"
    if image in maps:
        return {image: maps[image]}
    if image is not None:
        raise FileError(f"{source}: has no normal map named {image!r}; it has {names}")
    if unread := next((material for material in materials if material.unread), None):
        reason = f"the material {unread.name!r} cannot be read ({unread.unread})"
        raise FileError(f"{source}: {reason}; image (--image) can name another map: {names}")
    if not maps:
        raise OtherImageError(f"{source}: has no normal map")
    if picture is not None and len(maps) > 1:
        raise FileError(f"{source}: a picture shows one map; name it with image (--image): {names}")
    return maps
