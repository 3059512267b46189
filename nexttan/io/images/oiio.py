"""The stored texels of any image, through OpenImageIO: no colour conversion, no premultiplying."""

import os
import struct
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nexttan._base._checks import packed
from nexttan._base._errors import InputError, import_extra
from nexttan._base._limits import IMAGE_EXPANSION, MAX_IMAGE_SIDE
from nexttan.io._files import (
    PathLike,
    blaming,
    read_bytes,
    suffix_of,
)
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.images import png

Texels = NDArray[Any]

#: What each format is written as, by bits a channel. The first is its default.
WRITTEN_TYPES = {
    ".png": {8: "uint8", 16: "uint16"},
    ".tga": {8: "uint8"},
    ".jpg": {8: "uint8"},
    ".jpeg": {8: "uint8"},
    ".tif": {8: "uint8", 16: "uint16", 32: "float32"},
    ".tiff": {8: "uint8", 16: "uint16", 32: "float32"},
    ".exr": {32: "float32", 16: "float16"},
}
WITHOUT_ALPHA = (".jpg", ".jpeg")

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
    oiio = import_extra("OpenImageIO", "images")
    with blaming(name), _scratch_file(Path(name).suffix) as file:
        if not data:
            raise InputError("is empty")
        if data.startswith(png.MAGIC):
            for kind, content in png.chunks(data):
                if kind == b"IHDR" and len(content) >= 8:
                    _check_size(*struct.unpack_from(">II", content))
        file.write_bytes(data)
        reader = _open(oiio, file)
        if reader is None:
            raise _unopened(_reason(oiio, file), limits)
        try:
            spec = reader.spec()
            dtype = next((k for k, v in _TYPE_NAMES.items() if v == str(spec.format)), "float32")
            channels = _channel_count(spec)
            _check_size(spec.width, spec.height)
            texel_bytes = max(channels * np.dtype(dtype).itemsize, decoded_texel_bytes)
            size = spec.width * spec.height * texel_bytes
            limits.check_expansion(size, len(data), IMAGE_EXPANSION)
            texels: Texels | None = reader.read_image(0, 0, 0, channels, _TYPE_NAMES[dtype])
            # A cut JPEG or TIFF still gives an array, with the missing part made up.
            if texels is None or reader.has_error:
                raise InputError(f"is truncated or damaged ({_reason(reader, file)})")
            return texels.reshape(spec.height, spec.width, channels)
        finally:
            reader.close()
            _reason(reader, file)  # an error that nobody has asked for is printed


def image_bytes(texels: Texels, name: PathLike) -> bytes:
    """(height, width[, 1 to 4]) texels as they are, with no colour tag, in the format of `name`."""
    oiio = import_extra("OpenImageIO", "images")
    suffix = suffix_of(name)
    image = packed(texels[..., None] if texels.ndim == 2 else texels)
    height, width, channels = image.shape
    with blaming(name), _scratch_file(suffix) as file:
        if image.dtype.name not in written_types(suffix).values():
            raise InputError(f"{suffix} cannot hold {image.dtype} texels")
        if suffix in WITHOUT_ALPHA and channels in (2, 4):
            raise InputError(f"{suffix} cannot hold an alpha channel")
        _check_size(width, height)
        spec = oiio.ImageSpec(width, height, channels, _TYPE_NAMES[image.dtype.name])
        spec.attribute("oiio:UnassociatedAlpha", 1)
        spec.attribute("oiio:ColorSpace", "data")  # or a PNG is tagged sRGB
        spec.attribute("DateTime", "")  # or each run gives other bytes
        if suffix in (".jpg", ".jpeg"):
            spec.attribute("jpeg:subsampling", "4:4:4")  # x and y are mostly in the chroma
            _require_room(file, 2 * image.nbytes)  # on a full disk, libjpeg ends the process
        writer = oiio.ImageOutput.create(str(file))
        written = writer.open(str(file), spec) and writer.write_image(image)
        if not (writer.close() and written):
            raise InputError(f"cannot be written ({_reason(writer, file)})")
        data = file.read_bytes()
        _require_room(file, 0)  # OpenImageIO does not notice when its last write fails
        return data


def written_types(suffix: str) -> dict[int, str]:
    """The entry of `WRITTEN_TYPES` for a suffix in lower case."""
    if suffix not in WRITTEN_TYPES:
        raise InputError(
            f"the suffix {suffix!r} names no format that is written; "
            f"use {', '.join(WRITTEN_TYPES)} or, for a normal map, .dds"
        )
    return WRITTEN_TYPES[suffix]


def full_scale(dtype: DTypeLike) -> int:
    """The stored value that means 1."""
    return 1 if np.dtype(dtype).kind == "f" else int(np.iinfo(np.dtype(dtype).name).max)


def rescaled(texels: Texels, dtype: DTypeLike) -> Texels:
    """The same fractions of full scale in another type, rounded and clamped if it is an integer."""
    if texels.dtype == dtype:
        return texels
    values = texels.astype(np.float32)
    values *= full_scale(dtype)
    values /= full_scale(texels.dtype)
    if np.dtype(dtype).kind != "f":
        if np.isnan(values).any():
            raise InputError(f"the image holds NaN, which {np.dtype(dtype)} cannot")
        np.rint(values, out=values).clip(0, full_scale(dtype), out=values)
    return values.astype(dtype, copy=False)


@contextmanager
def _scratch_file(suffix: str) -> Iterator[Path]:
    """OpenImageIO's Python binding takes neither bytes nor a path that is not Unicode."""
    with tempfile.TemporaryDirectory(prefix="nexttan-") as folder:
        try:
            yield Path(folder, "image" + (suffix if suffix.lower() in WRITTEN_TYPES else ""))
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
    if count <= 4:
        return count
    if [spec.channelindex(name) for name in "RGB"] != [0, 1, 2]:
        raise InputError(f"has {count} channels in layers; save the one that you mean as RGB")
    return 4 if spec.channelindex("A") == 3 else 3
