"""Finds what makes a normal map shade wrongly, in a mesh, an asset or a lone image."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from nexttan._base._checks import choice
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._raster import checked_tile
from nexttan.assets._check._asset import check_open_asset
from nexttan.assets._check._findings import CODES, CheckReport, ordered
from nexttan.assets._check._images import check_image
from nexttan.assets._check._request import Request
from nexttan.io._files import PathLike, blaming
from nexttan.io._formats import SCENE_FORMATS, for_input
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.asset import open_asset
from nexttan.io.images._formats import IMAGE_SUFFIXES

#: Every suffix that is checked.
IS_IMAGE = dict.fromkeys(SCENE_FORMATS, False) | dict.fromkeys(IMAGE_SUFFIXES, True)


def check_asset(
    source: PathLike,
    *,
    normal_map: PathLike | None = None,
    target: str = "blender",
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
    tile: int | None = None,
    green: Green | None = None,
    ignore: Iterable[str] = (),
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> CheckReport:
    """Look for faults of tangent space in a mesh file and its normal maps, or in one image.

    Every scene and variant is checked, and clearcoat normal maps too.

    Parameters
    ----------
    normal_map : path, optional
        An image to check on every part, in place of those that the materials name.
    target : str
        The engine or shading basis in which seams are looked for.
    tangents : {"shipped", "mikktspace", "average"}
        "mikktspace" is for an engine that drops the file's tangents and computes them again.
    quads : {"mikktspace", "fixed", "shortest"}
        How the engine cuts quads; see `triangulate`.
    tile : int, optional
        Only the faces in this UDIM tile. Without it, a UDIM set is checked whole, and UVs wrap
        around any other map.
    green : {"up", "down"}, optional
        The direction that maps should have. The default is what each material says, as in glTF
        and USD, or else the target's.
    ignore : iterable of str
        The codes to leave out.
    allow_outside, max_bytes
        As in `read_scene`.

    Returns
    -------
    CheckReport
        `.findings` each have a `.code`, `.severity`, `.message` and `.fix`. `.passed` is True if
        none is an error or a warning.

    Examples
    --------
    >>> heights = np.random.default_rng(0).random((64, 64))
    >>> nt.write_normal_map("grit.png", nt.from_height(heights), green="down")
    >>> [(finding.code, finding.fix) for finding in nt.assets.check_asset("grit.png").findings]
    [('green-inverted', 'nexttan map convert grit.png --in-place --from-green down --to-green up')]
    >>> nt.assets.check_asset("grit.png", target="unreal").passed
    True
    """
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    for code in ignored:
        choice("ignore", code, CODES)
    request = Request(
        Path(source),
        MapFrame(target, tangents=tangents, quads=quads),
        ReadLimits(max_bytes, allow_outside),
        None if normal_map is None else Path(normal_map),
        None if tile is None else checked_tile(tile),
        green,
    )
    is_green_down(request.green)
    if not for_input(source, IS_IMAGE):
        with open_asset(source, request.limits) as asset, blaming(source):
            report = check_open_asset(asset, request, progress)
    elif normal_map is None:
        path = request.path
        image = check_image(request, Texture(path.name, path), [], request.limits.max_bytes)
        report = CheckReport(
            path, ordered(image.findings), (image.summary,) if image.summary else ()
        )
    else:
        raise FileError(f"{source}: is an image, but normal_map (--map) needs a mesh to lie on")
    return replace(report, findings=tuple(f for f in report.findings if f.code not in ignored))
