"""What each encoding would cost a normal map: a table, and a picture of where."""

from collections.abc import Sequence
from dataclasses import dataclass

from nexttan._base._checks import finite
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._maps._texels import Channels
from nexttan.analysis import measure, plot_map
from nexttan.analysis._measure import AnyEncoding
from nexttan.assets._pictures import check_picture_path, save_figure
from nexttan.codec import Encoding
from nexttan.io._files import PathLike, blaming
from nexttan.io.images._normal_maps import read_normal_map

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


def map_error(
    source: PathLike,
    picture: PathLike | None = None,
    *,
    encodings: Sequence[AnyEncoding] = COMMON_ENCODINGS,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> list[EncodingCost]:
    """How far each of `encodings` would move the normals of the map in `source`.

    Parameters
    ----------
    picture : path, optional
        A .png, .jpg, .svg or .pdf to draw where the error is. It needs Matplotlib.
    input_channels, input_signed, max_bytes
        The `channels`, `signed` and `max_bytes` of `read_normal_map`.
    """
    if picture is not None:
        check_picture_path(picture)
    normals = read_normal_map(
        source, channels=input_channels, signed=input_signed, max_bytes=max_bytes
    )
    with blaming(source):
        finite("normals", normals)

    costs, drawn = [], []
    for encoding in encodings:
        found = measure(encoding, normals)
        degrees = found.mean, found.median, found.p99, found.worst
        costs.append(EncodingCost(str(encoding), found.bits, *degrees, found.outside))
        if picture is not None:
            drawn.append(found)
        if progress is not None:
            progress(len(costs), len(encodings))
    if picture is not None:
        save_figure(plot_map(drawn), picture)
    return costs
