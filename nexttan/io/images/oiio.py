"""The stored texels of any image, through OpenImageIO: no colour conversion, no premultiplying."""

import os
import struct
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from nexttan._base._checks import packed
from nexttan._base._errors import InputError, import_extra
from nexttan._base._limits import IMAGE_EXPANSION, MAX_IMAGE_SIDE
from nexttan._base._wording import counted, some_of
from nexttan.io._files import (
    PathLike,
    blaming,
    read_bytes,
    suffix_of,
)
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.images import _png_chunks
from nexttan.io.images._image import (
    NORMAL_BYTES,
    EncodedImage,
    Extras,
    ImageFile,
    ParsedImage,
    Texels,
    bands,
)

__all__ = [
    "Texels", "extras", "full_scale", "image_bytes", "parse_image", "read", "read_image",
    "rescaled", "write",
]  # fmt: skip

# The suffixes that OpenImageIO gets to see. Some others would make it act on the file's name.
_HINTS = (".png", ".tga", ".jpg", ".jpeg", ".tif", ".tiff", ".exr", ".webp")
_LOSSLESS = ("none", "rle", "zip", "zips", "piz", "lzw", "packbits")
# These describe how the old texels were stored, or call them colours.
_STALE = "oiio:BitsPerSample|ICCProfile.*|Exif:ColorSpace|CICP|tiff:.*|jpeg:.*|openexr:chunkCount"

# OpenImageIO's names for the types that are read as they are. Any other is read as float32.
_TYPE_NAMES = {
    **{name: name for name in ("uint8", "int8", "uint16", "int16")},
    "int32": "int",
    "float16": "half",
    "float32": "float",
}
_OPENING = threading.Lock()
if sys.platform != "win32":  # a child that was forked with the lock held could never take it
    os.register_at_fork(
        before=_OPENING.acquire, after_in_parent=_OPENING.release, after_in_child=_OPENING.release
    )


def read_image(
    path: PathLike, *, limits: ReadLimits = DEFAULT_LIMITS, decoded_texel_bytes: int = 0
) -> Texels:
    """The first image of a file as (height, width, 1 to 4 channels), in the type that it stores."""
    data = read_bytes(path, limits)
    return parse_image(data, path, limits=limits, decoded_texel_bytes=decoded_texel_bytes)


def parse_image(
    data: bytes,
    name: PathLike,
    *,
    limits: ReadLimits = DEFAULT_LIMITS,
    decoded_texel_bytes: int = 0,
) -> Texels:
    """`read_image` for a file's bytes, whose format is found from them. Errors start with `name`.

    `decoded_texel_bytes` is what the caller will make of each texel, if that is the larger size.
    """
    with _reading(ImageFile(data, name, limits)) as (reader, file):
        spec = reader.spec()
        channels = _channel_count(spec)
        stored = {str(spec.channelformat(channel)) for channel in range(channels)}
        dtype = next((k for k, v in _TYPE_NAMES.items() if {v} == stored), "float32")
        _check_size(spec.width, spec.height)
        texel_bytes = max(channels * np.dtype(dtype).itemsize, decoded_texel_bytes)
        limits.check_expansion(spec.width * spec.height * texel_bytes, len(data), IMAGE_EXPANSION)
        texels = reader.read_image(0, 0, 0, channels, _TYPE_NAMES[dtype])
        return _whole(texels, reader, file).reshape(spec.height, spec.width, channels)


def read(file: ImageFile) -> ParsedImage:
    data, name, limits = file
    return ParsedImage(parse_image(data, name, limits=limits, decoded_texel_bytes=NORMAL_BYTES))


def extras(file: ImageFile) -> Extras:
    """A file's further channels, pages or parts, and mip levels."""
    with _reading(file) as (reader, _):
        first, *others = specs = _specs(reader)
        movable: list[str] = []
        fixed: list[str] = []
        if names := first.channelnames[_channel_count(first) :]:
            movable.append(f"the channel{'s' * (len(names) > 1)} {some_of(map(repr, names))}")
        if others:
            words = counted(
                len(others), "more page" if reader.format_name() == "tiff" else "more part"
            )
            is_plain = not any(spec.deep or spec.depth > 1 for spec in others)
            (movable if is_plain else fixed).append(words)
        if any(reader.seek_subimage(page, 1) for page in range(len(specs))):
            fixed.append("its mip levels")
    return Extras(tuple(movable), tuple(fixed))


def write(image: EncodedImage, name: PathLike) -> bytes:
    texels = image.levels[0]
    if image.original is None:
        return image_bytes(texels, name)
    with _reading(image.original) as (reader, file):
        specs = _specs(reader)
        size = sum(8 * spec.image_pixels() * spec.nchannels for spec in specs[1:])
        size += 8 * specs[0].image_pixels() * max(specs[0].nchannels - 4, 0)
        image.original.limits.check_expansion(size, len(image.original.data), IMAGE_EXPANSION)
        pages = [_first_page(reader, file, specs[0], texels)]
        for page, spec in enumerate(specs[1:], 1):
            pages.append((spec, _exact_texels(reader, file, page, 0)))
        for spec, _ in pages:
            spec.attribute("DateTime", spec.get_string_attribute("DateTime"))
            if spec.get_string_attribute("compression").partition(":")[0] not in _LOSSLESS:
                spec.erase_attribute("compression")
        if reader.format_name() == "jpeg":  # at the usual 98, grain moves by 1.5 degrees each time
            pages[0][0].attribute("compression", "jpeg:100")
    return _pages_bytes(pages, name)


def image_bytes(texels: Texels, name: PathLike, options: Mapping[str, object] = {}) -> bytes:
    """(height, width[, 1 to 4]) texels as they are, with no colour tag, in the format of `name`."""
    image = packed(texels[..., None] if texels.ndim == 2 else texels)
    with blaming(name):
        return _pages_bytes([(_new_spec(image, options), image)], name)


def full_scale(dtype: DTypeLike) -> int:
    """The stored value that means 1."""
    return 1 if np.dtype(dtype).kind == "f" else int(np.iinfo(np.dtype(dtype).name).max)


def rescaled(texels: Texels, dtype: DTypeLike) -> Texels:
    """The same fractions of full scale in another type, rounded and clamped if it is an integer."""
    if texels.dtype == dtype:
        return texels
    if texels.ndim > 1 and texels.size and len(parts := list(bands(*texels.shape[:2]))) > 1:
        whole = np.empty(texels.shape, dtype)
        for rows in parts:
            whole[rows] = rescaled(texels[rows], dtype)
        return whole
    values = texels.astype(np.float32)
    values *= full_scale(dtype)
    values /= full_scale(texels.dtype)
    if np.dtype(dtype).kind != "f":
        if np.isnan(values).any():
            raise InputError(f"the image holds NaN, which {np.dtype(dtype)} cannot")
        np.rint(values, out=values).clip(0, full_scale(dtype), out=values)
    return values.astype(dtype, copy=False)


@contextmanager
def _reading(source: ImageFile) -> Iterator[tuple[Any, Path]]:
    """A reader, and the file that it has open."""
    oiio, data = _library(), source.data
    with blaming(source.name), _scratch_file(Path(source.name).suffix) as file:
        if not data:
            raise InputError("is empty")
        for kind, content in _png_chunks.chunks(data) if data.startswith(_png_chunks.MAGIC) else ():
            if kind == b"IHDR" and len(content) >= 8:
                _check_size(*struct.unpack_from(">II", content))
        file.write_bytes(data)
        reader = _open(oiio, file)
        if reader is None:
            raise _unopened(_reason(oiio, file), source.limits)
        try:
            yield reader, file
        finally:
            reader.close()
            _reason(reader, file)  # an error that nobody has asked for is printed


def _whole(texels: Texels | None, reader: Any, file: Path) -> Texels:
    """A cut JPEG or TIFF still gives an array, with the missing part made up."""
    if texels is None or reader.has_error:
        raise InputError(f"is truncated or damaged ({_reason(reader, file)})")
    return texels


def _specs(reader: Any) -> list[Any]:
    """Of every page or part."""
    specs: list[Any] = []
    while reader.seek_subimage(len(specs), 0):
        specs.append(_library().ImageSpec(reader.spec()))
    reader.geterror()  # that there is no further one
    return specs


def _exact_texels(reader: Any, file: Path, page: int, first_channel: int) -> Texels:
    """In a type that changes none. Beside floats, an EXR can have 32-bit integers."""
    spec = reader.spec(page, 0)
    type = "double" if spec.channelformats or first_channel else spec.format
    return _whole(reader.read_image(page, 0, first_channel, spec.nchannels, type), reader, file)


def _first_page(reader: Any, file: Path, old: Any, texels: Texels) -> tuple[Any, Texels]:
    """New texels, with the metadata, windows and further channels of the old ones."""
    spec, own, count = _new_spec(texels, {}), _channel_count(old), texels.shape[2]
    old.erase_attribute(_STALE)
    for attribute in old.extra_attribs:
        if not attribute.name.startswith("oiio:") and attribute.value is not None:
            spec.attribute(attribute.name, attribute.type, attribute.value)
    if (old.width, old.height) == (spec.width, spec.height):
        spec.roi, spec.roi_full = _window(old.roi, count), _window(old.roi_full, count)
        spec.tile_width, spec.tile_height = old.tile_width, old.tile_height
    names = old.channelnames[:own] if own == count else spec.channelnames
    if own < old.nchannels:
        further = _exact_texels(reader, file, 0, own)
        texels = np.dstack([texels / np.float64(full_scale(texels.dtype)), further])
        spec.nchannels = texels.shape[2]
        if reader.format_name() == "openexr":  # the one format with a type for each channel
            types = map(old.channelformat, range(own, old.nchannels))
            spec.channelformats = (*[spec.format] * count, *types)
    spec.channelnames = (*names, *old.channelnames[own:])
    spec.alpha_channel = spec.channelindex("A")
    return spec, texels


def _window(roi: Any, channels: int) -> Any:
    return _library().ROI(roi.xbegin, roi.xend, roi.ybegin, roi.yend, 0, 1, 0, channels)


def _new_spec(texels: Texels, options: Mapping[str, object]) -> Any:
    height, width, channels = texels.shape
    _check_size(width, height)
    if texels.dtype.name not in _TYPE_NAMES:
        raise InputError(f"an image cannot hold {texels.dtype} texels")
    spec = _library().ImageSpec(width, height, channels, _TYPE_NAMES[texels.dtype.name])
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("oiio:ColorSpace", "data")  # or a PNG is tagged sRGB
    spec.attribute("DateTime", "")  # or each run gives other bytes
    spec.attribute("jpeg:subsampling", "4:4:4")  # x and y are mostly in the chroma
    for option in options.items():
        spec.attribute(*option)
    return spec


def _pages_bytes(pages: list[tuple[Any, Texels]], name: PathLike) -> bytes:
    suffix, (first, texels) = suffix_of(name), pages[0]
    if suffix not in _HINTS:
        raise InputError(f"the suffix {suffix!r} names no format that texels are written in")
    with _scratch_file(suffix) as file:
        writer = _library().ImageOutput.create(str(file))
        if writer.format_name() == "jpeg":
            if first.nchannels in (2, 4):
                raise InputError(f"{suffix} cannot hold an alpha channel")
            _require_room(file, 2 * texels.nbytes)  # on a full disk, libjpeg ends the process
        specs = tuple(spec for spec, _ in pages)
        written = writer.open(str(file), specs if len(specs) > 1 else first)
        fits = not written or writer.spec().format == first.format
        for page, (spec, values) in enumerate(pages):
            written = written and (not page or writer.open(str(file), spec, "AppendSubimage"))
            written = written and writer.write_image(values)
        if not (writer.close() and written):
            raise InputError(f"cannot be written ({_reason(writer, file)})")
        if not fits:
            raise InputError(f"{suffix} cannot hold {texels.dtype} texels")
        data = file.read_bytes()
        _require_room(file, 0)  # OpenImageIO does not notice when its last write fails
        return data


def _library() -> Any:
    return import_extra("OpenImageIO", "images")


@contextmanager
def _scratch_file(suffix: str) -> Iterator[Path]:
    """OpenImageIO's Python binding takes neither bytes nor a path that is not Unicode."""
    with tempfile.TemporaryDirectory(prefix="nexttan-") as folder:
        try:
            yield Path(folder, "image" + (suffix if suffix.lower() in _HINTS else ""))
        except OSError as error:
            raise InputError(
                f"{error.strerror} in the temporary folder {Path(folder).parent}, "
                "which images pass through; TMPDIR can name another"
            ) from error


def _require_room(file: Path, size: int) -> None:
    """Raise `OSError` unless `file` can grow by well over `size` bytes. It is left as rubbish."""
    with file.open("ab") as stream:
        stream.write(bytes(size + 2**16))


def _open(oiio: Any, file: Path) -> Any:
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    config.attribute("oiio:reorient", 0)
    # The EXR reader that 3.0 picks by default prints its errors, and only a global picks the other.
    with _OPENING:
        hosts_choice = oiio.get_int_attribute("openexr:core")
        oiio.attribute("openexr:core", 1)
        try:
            return oiio.ImageInput.open(str(file), config)
        finally:
            oiio.attribute("openexr:core", hosts_choice)


def _unopened(reason: str, limits: ReadLimits) -> InputError:
    """Newer versions of OpenImageIO refuse a huge header before its size can be asked for."""
    if "header claims" in reason or "exceeds" in reason:
        most = f"{MAX_IMAGE_SIDE:,} texels a side, and max_bytes ({limits.max_bytes:,})"
        return InputError(f"declares too many texels ({reason}); the limits are {most}")
    return InputError(f"cannot be read as an image ({reason})")


def _reason(source: Any, file: Path) -> str:
    """Take the pending error of the library, a reader or a writer."""
    try:
        message: str = source.geterror()
    except UnicodeDecodeError:  # it quotes the damaged bytes
        message = "its header is garbled"
    return message.partition("\n")[0].replace(str(file), "image") or "no reason was given"


def _check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_IMAGE_SIDE and 1 <= height <= MAX_IMAGE_SIDE):
        raise InputError(
            f"is {width:,} x {height:,} texels, but a side must be from 1 to {MAX_IMAGE_SIDE:,}"
        )


def _channel_count(spec: Any) -> int:
    """How many channels to read: a render's further layers are left out."""
    if spec.deep or spec.depth > 1:
        raise InputError("is a deep image or a volume, but must be one 2-D image")
    count: int = spec.nchannels
    is_rgb = [spec.channelindex(name) for name in "RGB"] == [0, 1, 2]
    if count == 4 and is_rgb and spec.channelnames[3] not in ("A", "Alpha", "channel3"):
        return 3
    if count <= 4:
        return count
    if not is_rgb:
        raise InputError(f"has {count} channels in layers; save the one that you mean as RGB")
    return 4 if spec.channelindex("A") == 3 else 3
