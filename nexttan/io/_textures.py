"""The pixels of a material's texture, and their values at a mesh's UVs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, vectors
from nexttan._base._errors import FileError, InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._miscoding import undo_miscoding
from nexttan._maps._sampling import Filter
from nexttan._maps._texels import Channels
from nexttan.io._files import PathLike, read_bytes
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.images import png
from nexttan.io.images._normal_maps import (
    Storage,
    StoredMap,
    bands,
    parse_stored_map,
    read_stored_map,
)
from nexttan.io.images.oiio import Texels, rescaled
from nexttan.texture import sample


def read_normal_map(
    path: PathLike | Texture,
    *,
    green: Green = "up",
    channels: Channels | None = None,
    signed: bool | None = None,
    max_bytes: int = MAX_BYTES,
) -> Floats:
    """Unit normals with y up, float32 ``(height, width, 3)``, from an image, DDS or KTX2 file.

    The stored values are used, whatever the file says about colour, and alpha is left out. A stored
    float that is not finite gives NaN in its own texel, which `nexttan check` reports.

    Parameters
    ----------
    path : path or Texture
        A material's texture is read as its `scale`, `bias` and `color_space` say, unless `channels`
        or `signed` is given. Pass the material's `green`. Its `normal_scale` is not applied.
    green : {"up", "down"}
        The file's convention, which no format records.
    channels : {2, 3, "dxt5nm"} or str, optional
        What each channel holds: 2 is "x,y", 3 is "x,y,z" and "dxt5nm" is "1,y,1,x". A slot can
        also be negated, or "data". The default is found from the file and its texels.
    signed : bool, optional
        Whether an image of floats runs from -1 to 1. Without it they are taken to run from 0 to 1,
        and refused if they plainly do not. Other files say so themselves.
    max_bytes : int
        The most that the file may hold or decode to.

    Raises
    ------
    FileError
        If the image is missing, damaged, grey or past a limit.

    Examples
    --------
    >>> nt.write_normal_map("tilted.png", np.tile([0, 0.6, 0.8], (2, 4, 1)), bits=16, green="down")
    >>> normals = nt.read_normal_map("tilted.png", green="down")
    >>> normals.shape, normals[0, 0].astype(float).round(3).tolist()
    ((2, 4, 3), [0.0, 0.6, 0.8])
    """
    limits = ReadLimits(max_bytes)
    is_green_down(green)
    if isinstance(path, Texture):
        return texture_map(path, channels=channels, signed=signed, limits=limits).normals(green)
    return read_stored_map(path, channels=channels, signed=signed, limits=limits).normals(green)


def texture_label(texture: Texture) -> PathLike:
    """What to call a texture in a message."""
    return texture.name if texture.path is None else texture.path


@contextmanager
def in_its_asset(path: PathLike | None) -> Iterator[None]:
    """For an image with no file of its own, leaves the caller's `blaming` to name the asset."""
    try:
        yield
    except FileError as error:
        if path is not None:
            raise
        raise InputError(str(error)) from error


def texture_bytes(texture: Texture, *, limits: ReadLimits = DEFAULT_LIMITS) -> bytes:
    """The image file, if it is there."""
    if texture.data is not None:
        data = texture.data
    elif texture.path is not None:
        data = read_bytes(texture.path, limits)
    elif texture.tiles:
        raise FileError(f"{texture.name}: is a UDIM set, and not one image; use one of its tiles")
    else:
        raise FileError(
            f"{texture.name}: is missing, or lies outside the asset's folder "
            "and allow_outside (--allow-outside) is not set"
        )
    return data


def texture_map(
    texture: Texture,
    *,
    channels: Channels | None = None,
    signed: bool | None = None,
    limits: ReadLimits = DEFAULT_LIMITS,
) -> StoredMap:
    """A normal map as its material reads it. A grey image is refused.

    `.normals(green)`, with the material's green and then its strength, is what the material shows.
    The texels are the stored ones, unless the result says that it is `evaluated`. With
    `channels` or `signed`, the caller says how they are unpacked, and the material is not asked.
    """
    data = texture_bytes(texture, limits=limits)
    if channels is not None or signed is not None:
        label = texture_label(texture)
        return parse_stored_map(data, label, channels=channels, signed=signed, limits=limits)
    stored = _parsed(texture, data, limits)
    is_srgb = texture.color_space == "srgb" or (
        texture.color_space == "auto" and _passes_for_srgb(data, stored.texels)
    )
    if texture.scale is not None and stored.texels.dtype.kind == "f" and not is_srgb:
        as_told = stored._replace(signed=not any(texture.bias or ()))
        if stored.signed != as_told.signed and _is_centred(texture, as_told.signed):
            return as_told
    if not is_srgb and _is_centred(texture, stored.signed):
        return stored
    return _evaluated(texture, stored, is_srgb)


def raw_texture_map(texture: Texture, *, limits: ReadLimits = DEFAULT_LIMITS) -> StoredMap:
    """The map in a texture's image, whatever its material makes of it."""
    return _parsed(texture, texture_bytes(texture, limits=limits), limits)


def is_plain(texture: Texture) -> bool:
    """Whether it unpacks any unsigned image in the usual way. "auto" depends on the image."""
    return texture.color_space == "raw" and _is_centred(texture, signed=False)


def usually_unpacked(texture: Texture, *, signed: bool) -> Texture:
    """The texture for a new image of `texture_map`'s normals, at the same strength and green."""
    if texture.scale is None:
        return replace(texture, color_space="raw")
    x, y = _gains(texture)
    if signed:
        return replace(texture, scale=(x, y, 1), bias=(0, 0, 0), color_space="raw")
    return replace(texture, scale=(2 * x, 2 * y, 2), bias=(-x, -y, -1), color_space="raw")


def _parsed(texture: Texture, data: bytes, limits: ReadLimits) -> StoredMap:
    """A material that states a scale leaves no doubt about floats, so none are refused."""
    label = texture_label(texture)
    return parse_stored_map(data, label, guess_range=texture.scale is not None, limits=limits)


def _passes_for_srgb(data: bytes, texels: Texels) -> bool:
    """UsdUVTexture's "auto": what the file says, or else whether it is 8-bit colour."""
    said = png.says_srgb(data) if data.startswith(png.MAGIC) else None
    return texels.dtype == np.uint8 and texels.shape[2] >= 3 if said is None else said


def _gains(texture: Texture) -> tuple[float, float]:
    """What a material's strength and green multiply x and y by."""
    x, y, z = texture.scale or (2, 2, 2)
    strength = x / z if z else 1.0
    return strength, -strength if x * y < 0 else strength


def _is_centred(texture: Texture, signed: bool) -> bool:
    """Whether the scale and bias say no more than a strength and a green."""
    if texture.scale is None:
        return True
    scale, bias = np.array(texture.scale), np.array(texture.bias or (0, 0, 0))
    faults = [*(bias + (0 if signed else scale / 2)), abs(scale[0]) - abs(scale[1])]
    return bool(scale[2] > 0 and np.abs(faults).max() <= 1e-4 * scale[2])


def _evaluated(texture: Texture, stored: StoredMap, is_srgb: bool) -> StoredMap:
    """``texel * scale + bias``, less the strength and green that the caller will apply."""
    scale, bias = texture.scale or (2, 2, 2), texture.bias or (0 if texture.scale else -1)
    gains = np.array([*(gain or 1 for gain in _gains(texture)), 1])
    scale32, bias32 = (np.divide(term, gains).astype(np.float32) for term in (scale, bias))
    height, width, count = stored.texels.shape
    values = np.zeros((height, width, max(count, 3)), np.float32)
    for rows in bands(height, width):
        values[rows, :, :count] = rescaled(stored.texels[rows], np.float32)
        rgb = values[rows, :, :3]
        rgb[...] = (undo_miscoding("srgb", rgb) if is_srgb else rgb) * scale32 + bias32
    return StoredMap(values, 3, signed=True, evaluated=True, srgb=stored.srgb)


def green_up_texture(texture: Texture, limits: ReadLimits) -> Texture:
    """A normal map that is green down, as a PNG that is green up. A missing one stays as it is."""
    if not (texture.path or texture.data):
        return texture
    stored = texture_map(texture, limits=limits)
    storage = Storage(bits=8 if stored.texels.itemsize == 1 else 16)
    data = storage.file_bytes(stored.in_bands("down"), "map.png", stored.packed)
    return replace(texture, path=None, data=data, scale=None, bias=None, color_space="raw")


def image_uvs(texture: Texture, uvs: ArrayLike) -> Floats:
    """A mesh's (..., 2) UVs after the texture's transform, with the origin that they had."""
    points, matrix = vectors("uvs", uvs, 2), texture.uv_transform
    if matrix is None:
        return points
    u, v = points[..., :1], points[..., 1:]
    with np.errstate(over="ignore", invalid="ignore"):  # spelled out, as BLAS may fuse and reorder
        moved: Floats = (u * matrix[:2, 0] + v * matrix[:2, 1] + matrix[:2, 2]).astype(np.float32)
    return moved


def sample_texture(
    texture: Texture,
    image: ArrayLike,
    uvs: ArrayLike,
    uv_origin: UVOrigin,
    *,
    filter: Filter = "linear",
) -> Floats:
    """`image`, the texture's texels or normals, at a mesh's UVs. Nothing is normalised again."""
    points = image_uvs(texture, uvs)
    return sample(image, points, filter=filter, wrap=texture.wrap, uv_origin=uv_origin)
