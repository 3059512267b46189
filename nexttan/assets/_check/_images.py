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
from nexttan.io.images._formats import format_named, parse_texels
from nexttan.io.images._normal_maps import OtherImageError, parse_stored_map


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
    limits = ReadLimits(max_bytes)
    try:
        data = texture_bytes(texture, limits=limits)
        stored = parse_stored_map(data, name, guess_range=True, judge=lambda _: None, limits=limits)
    except OtherImageError:
        count = parse_texels(data, name, limits=limits)[..., 0].size
        message = f"its {count:,} texels are grey, so this is probably a height map"
        fix = from_height(request, texture)
        return CheckedImage([Finding("not-a-normal-map", "error", message, fix, (name,), count)])
    except FileError as error:
        format = format_named(name)
        is_unread = format and format.unread and Path(name).is_file()
        if request.is_named(texture) and not is_unread:  # bad input, not a fault of an asset
            raise
        message = f"the image {str(error).removeprefix(f'{name}: ')}"
        fix = "make the image readable, or give `nexttan check` the image that it was made from"
        if texture.path is None and texture.data is None and not request.limits.allow_outside:
            fix = "restore the image, or if it lies outside the folder, pass --allow-outside"
        return CheckedImage([Finding("not-checked", "info", message, fix, (name,), 1)])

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
