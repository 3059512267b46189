"""The pixels of a material's texture, and their values at a mesh's UVs."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats, vectors
from nexttan._base._errors import FileError
from nexttan._geometry._mesh_arrays import UVOrigin
from nexttan._maps._sampling import Filter
from nexttan.io._files import PathLike, read_bytes
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.images._normal_maps import Storage, StoredMap, parse_stored_map
from nexttan.texture import sample

_KTX_MAGIC = b"\xabKTX "


def texture_label(texture: Texture) -> PathLike:
    """What to call a texture in a message."""
    return texture.name if texture.path is None else texture.path


def texture_bytes(texture: Texture, *, limits: ReadLimits = DEFAULT_LIMITS) -> bytes:
    """The image file, if it is there and of a kind that can be decoded."""
    if texture.data is not None:
        data = texture.data
    elif texture.path is not None:
        data = read_bytes(texture.path, limits)
    else:
        raise FileError(
            f"{texture.name}: is missing, or lies outside the asset's folder "
            "and allow_outside (--allow-outside) is not set"
        )
    if data.startswith(_KTX_MAGIC):
        raise FileError(
            f"{texture_label(texture)}: is KTX2, which is not read; "
            "use the image that it was made from, or unpack it with `ktx extract`"
        )
    return data


def texture_map(texture: Texture, *, limits: ReadLimits = DEFAULT_LIMITS) -> StoredMap:
    """A normal map: `.texels` as stored, `.normals(green)` decoded. A grey image is refused."""
    data = texture_bytes(texture, limits=limits)
    return parse_stored_map(data, texture_label(texture), limits=limits)


def green_up_texture(texture: Texture, limits: ReadLimits) -> Texture:
    """A normal map that is green down, as a PNG that is green up. A missing one stays as it is."""
    if not (texture.path or texture.data):
        return texture
    stored = texture_map(texture, limits=limits)
    storage = Storage(bits=8 if stored.texels.itemsize == 1 else 16)
    data = storage.file_bytes(stored.normals("down"), "map.png", stored.alpha)
    return replace(texture, path=None, data=data, scale=None, bias=None)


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
