"""BC5, the two-channel block compression that GPUs use for normal maps."""

from __future__ import annotations

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nexttan import _core
from nexttan._base._checks import Floats, choice, image_size, packed, real_array
from nexttan._base._errors import InputError
from nexttan._base._progress import Progress, steps
from nexttan._base._rows import output
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._texels import normal_image
from nexttan.codec._domain import refusal

Blocks = NDArray[np.uint8]
Effort = Literal["best", "fast"]

BLOCK_BYTES = 16

#: The formats that the core decodes, in the order of its enum, and their channels.
CHANNELS = {"bc5": 2, "bc5-signed": 2, "bc3": 4}

_BLOCKS_PER_STEP = 2**16


def encode_bc5(
    normals: ArrayLike,
    *,
    signed: bool = False,
    green: Green = "up",
    effort: Effort = "best",
    progress: Progress | None = None,
) -> Blocks:
    """Compress a map so that the mean angle to the decoded normals, with z rebuilt, is small.

    Parameters
    ----------
    normals
        Vectors of shape ``(height, width, 3)``, of any length, with z >= 0. Any size will do.
    signed
        Write BC5_SNORM, which holds a flat normal exactly, instead of BC5_UNORM.
    green
        ``"down"`` stores -y.
    effort : {"best", "fast"}
        ``"fast"`` takes a small fraction of the time, for a somewhat larger error.
    progress : callable, optional
        Called with (done, total) rows of blocks.

    Returns
    -------
    uint8 of shape ``(ceil(height / 4), ceil(width / 4), 16)``, in the order that GPUs take.

    Raises
    ------
    InputError
        If a normal is zero, is not finite or has z < 0.

    Examples
    --------
    >>> blocks = nt.codec.encode_bc5(np.tile([0.0, 0.0, 1.0], (6, 10, 1)), signed=True)
    >>> blocks.shape
    (2, 3, 16)
    >>> nt.codec.decode_bc5(blocks, (10, 6), signed=True)[0, 0].tolist()
    [0.0, 0.0]
    """
    green_down = is_green_down(green)
    choice("effort", effort, get_args(Effort))
    options = signed, green_down, effort == "fast"
    image = normal_image("normals", normals)
    height, width = image.shape[:2]
    down, across = block_grid(width, height)
    blocks = np.empty((down, across, BLOCK_BYTES), np.uint8)
    for rows in steps(down, _BLOCKS_PER_STEP // across, progress):
        band = packed(image[4 * rows.start : 4 * rows.stop])
        bad = _core.encode_bc5(band, width, len(band), *options, blocks[rows])
        if bad is not None:
            limit = "BC5 stops at 90; limit the tilt first, as nt.encode's max_tilt does"
            raise refusal("normals", image, 4 * rows.start * width + bad, limit)
    return blocks


def decode_bc5(
    blocks: ArrayLike | bytes,
    size: int | tuple[int, int],
    *,
    signed: bool = False,
    out: Floats | None = None,
) -> Floats:
    """The red and green that a GPU would sample, unrounded; `nexttan.decode` makes them normals.

    Parameters
    ----------
    blocks
        One image's blocks: bytes, or a uint8 array.
    size
        ``(width, height)`` in texels, or one number for a square.
    signed
        Whether the blocks are BC5_SNORM.
    out : float32 array, optional
        Where to write the result.

    Returns
    -------
    float32 of shape ``(height, width, 2)``, from 0 to 1, or from -1 to 1 if `signed`.

    Raises
    ------
    InputError
        If the blocks are not bytes, or their number does not match `size`.
    """
    width, height = image_size("size", size)
    is_bytes = isinstance(blocks, (bytes, bytearray))
    array = np.frombuffer(blocks, np.uint8) if is_bytes else real_array("blocks", blocks)  # type: ignore[arg-type]
    if array.dtype != np.uint8:
        raise InputError(f"blocks is of dtype {array.dtype}, but must be bytes or uint8")
    down, across = block_grid(width, height)
    shape = (down, across, BLOCK_BYTES)
    if array.size != down * across * BLOCK_BYTES or (array.ndim == 3 and array.shape != shape):
        raise InputError(
            f"blocks has shape {array.shape}, but a width of {width} and a height of {height} "
            f"take {shape}, or {down * across * BLOCK_BYTES:,} bytes"
        )
    return decode_blocks(packed(array), "bc5-signed" if signed else "bc5", width, height, out)


def block_grid(width: int, height: int) -> tuple[int, int]:
    """How many blocks cover an image: (down, across)."""
    return (height + 3) // 4, (width + 3) // 4


def decode_blocks(
    blocks: Blocks, format: str, width: int, height: int, out: Floats | None = None
) -> Floats:
    """Decode packed blocks, which the caller has counted, in one of the formats of `CHANNELS`."""
    with output(out, (height, width, CHANNELS[format]), np.float32, [blocks]) as texels:
        _core.decode_blocks(blocks, list(CHANNELS).index(format), width, height, texels)
    return texels if out is None else out
