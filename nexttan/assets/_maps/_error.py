"""What each encoding would cost a normal map: a table, and a picture of where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nexttan._base._checks import finite
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._base._wording import some_of
from nexttan._maps._texels import Channels
from nexttan.analysis import measure, plot_map
from nexttan.analysis._measure import AnyEncoding
from nexttan.assets._maps._files import read_source
from nexttan.assets._pictures import check_picture_path, save_figure
from nexttan.codec import Encoding
from nexttan.io._files import PathLike, blaming, refuse_input, suffix_of
from nexttan.io._formats import SCENE_FORMATS
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture, image_key, normal_slots
from nexttan.io._textures import texture_map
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


@dataclass(frozen=True)
class EncodingCost:
    """One encoding's error over a map, in degrees. The fields are those of `analysis.measure`."""

    encoding: str
    bits: int
    mean: float
    median: float
    p99: float
    worst: float
    outside: int
    map: str = ""
    """The name of an asset's image; empty for a lone one."""


def map_error(
    source: PathLike,
    picture: PathLike | None = None,
    *,
    encodings: Sequence[AnyEncoding] = COMMON_ENCODINGS,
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
    image : str, optional
        The name of the one map of a mesh file to measure.
    allow_outside : bool
        Let a mesh file name images outside its folder.
    only_normal_maps : bool
        Refuse a lone image whose texels do not look like a normal map's.
    input_channels, input_signed, max_bytes
        The `channels`, `signed` and `max_bytes` of `read_normal_map`.

    Raises
    ------
    FileError
        If a map cannot be read, or there is none.
    """
    limits = ReadLimits(max_bytes, allow_outside)
    if picture is not None:
        check_picture_path(picture)
    maps: Mapping[str, Texture | None] = {"": None}
    if suffix_of(source) in SCENE_FORMATS or image is not None:
        maps = _maps_of(source, picture, image, limits)

    costs, drawn = [], []
    for name, texture in maps.items():
        if texture is None:
            _, stored = read_source(source, limits, input_channels, input_signed, only_normal_maps)
        else:
            stored = texture_map(
                texture, channels=input_channels, signed=input_signed, limits=limits
            )
        normals = stored.normals("up")
        with blaming(name or source):
            finite("normals", normals)
        for encoding in encodings:
            found = measure(encoding, normals)
            degrees = found.mean, found.median, found.p99, found.worst
            costs.append(EncodingCost(str(encoding), found.bits, *degrees, found.outside, name))
            if picture is not None:
                drawn.append(found)
            if progress is not None:
                progress(len(costs), len(encodings) * len(maps))
    if picture is not None:
        save_figure(plot_map(drawn), picture)
    return costs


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
