"""Reads one normal map and runs the checks that need no more of a mesh than its islands."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nexttan._base._errors import FileError
from nexttan._frames._green import GreenVote
from nexttan._frames._surface import Surface
from nexttan.assets._check._direction import green_direction
from nexttan.assets._check._findings import CheckedMap, Finding
from nexttan.assets._check._fixes import from_height
from nexttan.assets._check._maps import LoadedMap, loaded_map
from nexttan.assets._check._material_faults import reading_faults
from nexttan.assets._check._request import Request
from nexttan.assets._check._texel_faults import green_fault, texel_faults
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io._textures import texture_bytes, texture_label
from nexttan.io.images._map_layout import find_channels, is_height_map, seems_signed
from nexttan.io.images._normal_maps import StoredMap, parse_stored_map
from nexttan.io.images.dds import MAGIC as DDS_MAGIC
from nexttan.io.images.oiio import Texels, parse_image


class CheckedImage(NamedTuple):
    """`loaded` is None unless the map decodes to the normals that were meant."""

    findings: list[Finding]
    summary: CheckedMap | None = None
    loaded: LoadedMap | None = None


def check_image(
    request: Request, texture: Texture, users: Sequence[tuple[Texture, Surface]], max_bytes: int
) -> CheckedImage:
    texture = request.as_typed(texture)
    name = str(texture_label(texture))
    try:
        stored = _read(texture, max_bytes)
    except FileError as error:
        is_ktx = name.lower().endswith(".ktx2") and Path(name).is_file()
        if request.is_named(texture) and not is_ktx:  # bad input, rather than a fault of an asset
            raise
        message = f"the image {str(error).removeprefix(f'{name}: ')}"
        fix = "make the image readable, or give `nexttan check` the image that it was made from"
        if texture.path is None and texture.data is None and not request.limits.allow_outside:
            fix = "restore the image, or if it lies outside the folder, pass --allow-outside"
        return CheckedImage([Finding("not-checked", "info", message, fix, (name,), 1)])
    if not isinstance(stored, StoredMap):
        count = stored[..., 0].size
        message = f"its {count:,} texels are grey, so this is probably a height map"
        fix = from_height(request, texture)
        return CheckedImage([Finding("not-a-normal-map", "error", message, fix, (name,), count)])

    loaded = loaded_map(name, stored, users)
    findings, is_usable = texel_faults(request, texture, loaded)
    if any(finding.code == "not-a-normal-map" for finding in findings):
        return CheckedImage(findings)
    vote = green_direction(loaded) if is_usable else GreenVote("undecided")
    findings += green_fault(request, texture, loaded, vote)
    if request.format and not request.format.green:  # or else the format says how maps are read
        readings = {(t.scale, t.bias, t.color_space): t for t, _ in users}
        findings += [f for each in readings.values() for f in reading_faults(name, each, stored)]
    summary = CheckedMap(name, *loaded.size, vote.green)
    return CheckedImage(findings, summary, loaded if is_usable else None)


def _read(texture: Texture, max_bytes: int) -> StoredMap | Texels:
    """A map, or the texels of a grey image."""
    data, name = texture_bytes(texture, limits=ReadLimits(max_bytes)), texture_label(texture)
    if data.startswith(DDS_MAGIC):
        return parse_stored_map(data, name, limits=ReadLimits(max_bytes))
    texels = parse_image(data, name, limits=ReadLimits(max_bytes))
    if is_height_map(texels):
        return texels
    signed = seems_signed(texels) if texels.dtype.kind == "f" else texels.dtype.kind == "i"
    return StoredMap(texels, find_channels(texels, signed), signed)
