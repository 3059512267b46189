"""Making a height image from a normal map, file in and file out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
from nexttan._frames._heights import to_height
from nexttan._frames._surface import TangentSource
from nexttan._maps._bump import Edge
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels
from nexttan.assets._maps._files import read_source, report_step
from nexttan.io._files import PathLike, blaming, suffix_of, write_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import read_mesh
from nexttan.io.images._normal_maps import StoredMap
from nexttan.io.images.oiio import image_bytes, rescaled

#: The types that each format holds a grey image in, by their bits. The first is its default.
HEIGHT_TYPES: dict[str, dict[int, str]] = {
    ".png": {16: "uint16", 8: "uint8"},
    ".tif": {16: "uint16", 8: "uint8", 32: "float32"},
    ".tiff": {16: "uint16", 8: "uint8", 32: "float32"},
    ".exr": {32: "float32", 16: "float16"},
    ".tga": {8: "uint8"},
}


@dataclass(frozen=True)
class HeightReport:
    """What was written. A value from 0 to 1 stands for a height of ``lowest + value * depth``.

    Attributes
    ----------
    width, height
        The size in texels.
    type
        A NumPy dtype's name.
    lowest
        The height that the value 0 stands for.
    depth
        The range of the heights. With it, `map_from_height` gives the normals back.
    """

    width: int
    height: int
    type: str
    lowest: float
    depth: float


def map_to_height(
    source: PathLike,
    destination: PathLike,
    *,
    mesh: PathLike | None = None,
    target: TargetName = "mikktspace",
    tangents: TangentSource = "shipped",
    extent: float | tuple[float, float] | None = None,
    wrap: Edge = "repeat",
    green: Green = "up",
    bits: int | None = None,
    input_channels: Channels | None = None,
    input_signed: bool | None = None,
    only_normal_maps: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> HeightReport:
    """Write the heights of a normal map as a grey image, from black at the lowest to white.

    Parameters
    ----------
    source : path
        A tangent-space normal map.
    destination : path
        .png, .tif, .exr or .tga.
    mesh : path, optional
        A file with the mesh that the map was baked for. Heights are then in its unit.
    target : str
        With a mesh, the shading basis or the engine that the map is for.
    tangents : {"shipped", "mikktspace", "average", "area"}
        With a mesh, the tangents that the map was baked with.
    extent : float or (width, height), optional
        Without a mesh, the size of the surface that the image covers. By default it is in texels.
    wrap : {"repeat", "edge"}
        Without a mesh, whether the image tiles or is clamped.
    green : {"up", "down"}
        The source's convention.
    bits : {8, 16, 32}, optional
        The default is 16, but 32 for EXR and 8 for TGA.
    input_channels : {2, 3, "dxt5nm"} or str, optional
        The source's channel layout. By default it is found from the file.
    input_signed : bool, optional
        Whether a source of floats runs from -1 to 1.
    only_normal_maps : bool
        Refuse a source that does not look like a normal map.
    max_bytes : int
        The most that a file may hold or decode to.
    progress : callable, optional
        Gets the steps done and their total.

    Returns
    -------
    HeightReport

    Raises
    ------
    FileError
        If a file cannot be read, or the destination cannot hold that many bits. Nothing is written.

    Examples
    --------
    >>> ramp = np.tile(np.linspace(0, 1, 8), (8, 1))
    >>> nt.write_normal_map("ramp.png", nt.from_height(ramp, depth=3, wrap="edge"), bits=16)
    >>> round(nt.assets.map_to_height("ramp.png", "heights.png", wrap="edge").depth, 2)
    3.0
    """
    type_name = _height_type(destination, bits)
    _, stored = read_source(
        source, ReadLimits(max_bytes), input_channels, input_signed, only_normal_maps
    )
    surface = None if mesh is None else read_mesh(mesh, max_bytes=max_bytes)
    report_step(progress, 1)
    with blaming(source):
        normals = _levelled(stored, green)
        heights = to_height(
            normals, surface, extent=extent, wrap=wrap, target=target, tangents=tangents
        )
    report_step(progress, 2)
    lowest, depth = float(heights.min()), float(np.ptp(heights))
    texels = rescaled((heights - lowest) / np.float32(depth or 1), type_name)
    write_bytes(destination, image_bytes(texels, destination))
    report_step(progress, 3)
    return HeightReport(heights.shape[1], heights.shape[0], type_name, lowest, depth)


def _height_type(destination: PathLike, bits: int | None) -> str:
    if (types := HEIGHT_TYPES.get(suffix_of(destination))) is None:
        raise FileError(f"{destination}: heights are written as {', '.join(HEIGHT_TYPES)}")
    if bits is not None and bits not in types:
        held = " or ".join(map(str, sorted(types)))
        raise FileError(f"{destination}: holds {held} bits, and not {bits}")
    return types[bits or next(iter(types))]


def _levelled(stored: StoredMap, green: Green) -> Floats:
    """8 bits have no code for zero, and the slope of 127 or 128 would add up to a ramp."""
    normals = stored.normals(green)
    if stored.texels.dtype == np.uint8:
        across = normals[..., :2]
        across[np.abs(across) < 2 / 255] = 0
    return normals
