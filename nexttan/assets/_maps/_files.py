"""What the workflows on normal maps share: choosing a depth, writing, and reporting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nexttan._base._errors import FileError
from nexttan._base._progress import Progress
from nexttan._maps._channel_layout import Channels, as_layout
from nexttan._maps._conventions import Green
from nexttan.io._files import PathLike, blaming, is_same_file, read_bytes, write_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io.images._find_layout import off_unit_share
from nexttan.io.images._formats import format_named, format_of
from nexttan.io.images._image import Bands, ImageFile, Texels
from nexttan.io.images._map_layout import is_grey, sample_grid
from nexttan.io.images._normal_maps import OtherImageError, Storage, StoredMap, parse_stored_map
from nexttan.io.images._packed import Packed
from nexttan.io.images.oiio import read_image

_FEW_TEXELS = 0.005


@dataclass(frozen=True)
class MapReport:
    """What was written.

    Attributes
    ----------
    width, height
        The size in texels.
    type
        A NumPy dtype's name, or a block format's, such as "bc5" or "bc5-signed".
    channels
        A short name, or else the layout's notation.
    green
        Which way green points.
    dropped_alpha
        True if the input had an alpha channel for which the output has no room.
    notes
        Such as the further channels or pages of the input that the output does not hold.
    """

    width: int
    height: int
    type: str
    channels: Channels
    green: Green
    dropped_alpha: bool
    notes: tuple[str, ...] = ()


def report_step(progress: Progress | None, done: int) -> None:
    """Each job has three steps: read, compute, write."""
    if progress is not None:
        progress(done, 3)


def stored_like(
    stored: StoredMap,
    source: PathLike,
    destination: PathLike,
    *,
    bits: int | None,
    channels: Channels | None,
    signed: bool | None,
    compression: str | None,
) -> tuple[Channels | None, bool]:
    """`channels` and `signed`. Within one format the default is the source's.

    DXT5 that holds only normals becomes BC5, which is as large, loses less and needs no extra.
    """
    format = format_named(destination)
    if format is None or format != format_named(source):
        return channels, bool(signed)
    is_free = stored.compression == "bc3" and not (channels or compression or bits == 16)
    if is_free and not (stored.packed and stored.packed.telling):
        return as_layout(2, green=stored.layout.green).channels, bool(signed)
    if signed is None:
        is_bc5 = stored.compression == "bc5" and len(as_layout(channels or 2).slots) == 2
        signed = stored.signed and bool(
            is_bc5 or (format.signed and bits in (None, *format.signed))
        )
    return channels or stored.channels, signed


def with_depth(storage: Storage, stored: StoredMap, destination: PathLike) -> Storage:
    """Unless told, keep the source's compression, and take the fewest bits that lose nothing."""
    format, storage = format_named(destination), storage.holding(stored.packed)
    if format is None or len(format.types) < 2:
        return storage
    layout = storage.layout(destination)
    if format.blocks:
        is_like = layout.with_green("up") == stored.layout.with_green("up")
        is_free = storage.compression is None and storage.bits is None and not storage.dither
        if is_like and is_free and stored.compression in format.compressions:
            storage = storage._replace(compression=stored.compression)
        with blaming(destination):
            if storage.type(destination) not in format.types.values():
                return storage
    if storage.bits is not None:
        return storage
    exact = (b for b, type in format.types.items() if np.can_cast(stored.texels.dtype, type))
    most = max(format.types)
    return storage._replace(bits=most if layout.signed else min(exact, default=most))


def recompression(
    stored: StoredMap, source: PathLike, destination: PathLike, asked: str | None
) -> tuple[str, ...]:
    """A note if the source's compression cannot be kept. In place, that is refused."""
    format = format_named(destination)
    if asked or not format or format != format_named(source) or not format.blocks:
        return ()
    if stored.compression in (None, *format.compressions):
        return ()
    reason = f"the input's compression, {stored.compression}, is not written"
    if is_same_file(source, destination):
        raise FileError(f"{destination}: {reason}; choose another, or write to another name")
    return (reason,)


def doubts(stored: StoredMap) -> tuple[str, ...]:
    """For a job that rewrites blue: a note if it held something that x and y do not imply."""
    if stored.is_told or stored.evaluated or not stored.layout.has_z:
        return ()
    if stored.is_sure and off_unit_share(stored.texels, stored.layout) < _FEW_TEXELS:
        return ()
    return (
        "blue was taken for z, but does not fit red and green everywhere; "
        "if it is other data, --input-channels x,y,data keeps it",
    )


def read_source(
    source: PathLike,
    limits: ReadLimits,
    channels: Channels | None,
    signed: bool | None,
    only_normal_maps: bool,
    mend: Callable[[StoredMap], StoredMap] = lambda stored: stored,
) -> tuple[ImageFile, StoredMap]:
    """A job's input. It is judged as `mend` would leave it."""

    def judge(found: StoredMap) -> None:
        mend(found._replace(texels=sample_grid(found.texels).copy())).require_normals(source)

    data, asked = read_bytes(source, limits), judge if only_normal_maps else None
    stored = parse_stored_map(
        data, source, channels=channels, signed=signed, judge=asked, limits=limits
    )
    return ImageFile(data, source, limits), stored


def carried(
    source: ImageFile, destination: PathLike, *, resizes: bool = False
) -> tuple[ImageFile | None, tuple[str, ...]]:
    """The file whose metadata and extras go along, and notes on what does not.

    In place, all must go along.
    """
    format = format_of(source.data)
    movable, lost = format.extras(source)
    carries = format == format_named(destination) and not (resizes and movable)
    if not carries:
        lost = movable + lost
    if lost and is_same_file(source.name, destination):
        raise FileError(f"{destination}: would lose {' and '.join(lost)}; write to another name")
    return source if carries else None, tuple(f"left out {what}" for what in lost)


def write_map(
    destination: PathLike,
    normals: Texels | Bands,
    packed: Packed | None,
    storage: Storage,
    progress: Progress | None,
    original: ImageFile | None = None,
    notes: tuple[str, ...] = (),
) -> MapReport:
    write_bytes(destination, storage.file_bytes(normals, destination, packed, original))
    report_step(progress, 3)
    return describe_map(destination, normals, packed, storage, notes)


def describe_map(
    destination: PathLike,
    image: Texels | Bands,
    packed: Packed | None,
    storage: Storage,
    notes: tuple[str, ...] = (),
) -> MapReport:
    height, width = image[:2] if isinstance(image, Bands) else image.shape[:2]
    storage, lost = storage.holding(packed), storage.left_out(destination, packed)
    notes += tuple(
        f"left out the data in the input's {name} channel, for which the layout has no room"
        for name in lost
        if name != "alpha"
    )
    type, channels = storage.type(destination), storage.named_channels(destination)
    green = storage.layout(destination).green
    return MapReport(width, height, type, channels, green, "alpha" in lost, notes)


def read_grey(path: PathLike, role: str, limits: ReadLimits, decoded_texel_bytes: int) -> Texels:
    texels = read_image(path, limits=limits, decoded_texel_bytes=decoded_texel_bytes)
    if not is_grey(texels):
        raise OtherImageError(f"{path}: has colour, but {role} is grey")
    return texels[..., 0]
