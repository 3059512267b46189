"""What the workflows on normal maps share: choosing a depth, writing, and reporting."""

from dataclasses import dataclass

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels
from nexttan.io._files import PathLike, blaming, suffix_of, write_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io.images._map_layout import is_grey
from nexttan.io.images._normal_maps import Storage, StoredMap
from nexttan.io.images.oiio import (
    WRITTEN_TYPES,
    Texels,
    full_scale,
    read_image,
)


@dataclass(frozen=True)
class MapReport:
    """What was written."""

    width: int
    height: int
    #: A NumPy dtype's name, "bc5" or "bc5-signed".
    type: str
    channels: Channels
    green: Green
    #: True if the input had an alpha channel for which the output has no room.
    dropped_alpha: bool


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
) -> tuple[Channels | None, bool]:
    """`channels` and `signed`. Within one format the default is the source's."""
    suffix = suffix_of(destination)
    if suffix != suffix_of(source):
        return channels, bool(signed)
    if signed is None:
        wants_integers = WRITTEN_TYPES.get(suffix, {}).get(bits or 0, "").startswith("uint")
        signed = stored.signed and not wants_integers
    return stored.channels if channels is None and suffix != ".dds" else channels, signed


def with_depth(storage: Storage, stored: StoredMap, destination: PathLike) -> Storage:
    """Unless told, take the fewest bits that lose nothing, or else the most that there are."""
    depths = sorted(WRITTEN_TYPES.get(suffix_of(destination), ()))
    if storage.bits is not None or not depths:
        return storage
    needed = 8 * stored.texels.itemsize
    if storage.signed or (suffix_of(destination) == ".exr" and stored.texels.dtype == np.uint16):
        needed = 32  # a half has only 11 bits of precision
    return storage._replace(bits=next((d for d in depths if d >= needed), depths[-1]))


def write_map(
    destination: PathLike,
    normals: Floats,
    alpha: Texels | None,
    storage: Storage,
    progress: Progress | None,
) -> MapReport:
    write_bytes(destination, storage.file_bytes(normals, destination, alpha))
    report_step(progress, 3)
    return describe_map(destination, normals, alpha, storage)


def describe_map(
    destination: PathLike, image: Texels, alpha: Texels | None, storage: Storage
) -> MapReport:
    suffix, (height, width) = suffix_of(destination), image.shape[:2]
    has_alpha = alpha is not None and bool(alpha.min() < 0.999 * full_scale(alpha.dtype))
    dropped = has_alpha and not storage.keeps_alpha(suffix)
    if suffix == ".dds":
        return MapReport(
            width, height, "bc5" + "-signed" * storage.signed, 2, storage.green, dropped
        )
    channels = storage.channels or 3
    return MapReport(width, height, storage.dtype(suffix), channels, storage.green, dropped)


def read_grey(path: PathLike, role: str, limits: ReadLimits, decoded_texel_bytes: int) -> Texels:
    texels = read_image(path, limits=limits, decoded_texel_bytes=decoded_texel_bytes)
    with blaming(path):
        if not is_grey(texels):
            raise InputError(f"has colour, but {role} is grey")
    return texels[..., 0]
