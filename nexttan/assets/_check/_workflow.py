"""Finds what makes a normal map shade wrongly, in a mesh, an asset or a lone image."""

from __future__ import annotations

from collections.abc import Iterable

from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._channel_layout import Channels
from nexttan._maps._conventions import Green
from nexttan.assets._check._draft import IS_IMAGE, open_draft
from nexttan.assets._check._findings import CheckReport
from nexttan.assets._check._gate import Gate
from nexttan.assets._check._request import Request
from nexttan.assets._check._trial import Group
from nexttan.io._files import PathLike

__all__ = ["IS_IMAGE", "check_asset"]


def check_asset(
    source: PathLike,
    *,
    normal_map: PathLike | None = None,
    target: TargetName = "blender",
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
    tile: int | None = None,
    green: Green | None = None,
    input_channels: Channels | None = None,
    ignore: Iterable[str] = (),
    strict: bool = False,
    baseline: PathLike | None = None,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> CheckReport:
    """Look for faults of tangent space in a mesh file and its normal maps, or in one image.

    Every scene and variant is checked, and clearcoat normal maps too. A finding names a command
    only if that was tried in memory, where it removed the finding and made nothing else worse.

    Parameters
    ----------
    source : path
        A mesh file, or an image.
    normal_map : path, optional
        An image to check on every part, in place of those that the materials name.
    target : str
        The engine or shading basis in which seams are looked for.
    tangents : {"shipped", "mikktspace", "average", "area"}
        "mikktspace" is for an engine that drops the file's tangents and computes them again.
    quads : {"mikktspace", "fixed", "shortest"}
        How the engine cuts quads; see `triangulate`.
    tile : int, optional
        Only the faces in this UDIM tile. Without it, a UDIM set is checked whole, and UVs wrap
        around any other map.
    green : {"up", "down"}, optional
        The direction that maps should have. The default is what each material says, as in glTF
        and USD, or else the target's.
    input_channels : {2, 3, "dxt5nm"} or str, optional
        What the channels of every map hold, such as "x,y,data". The default is found from each.
    ignore : iterable of str
        The codes to leave out.
    strict : bool
        Whether it also fails on what could not be checked.
    baseline : path, optional
        What an earlier ``nexttan check --json`` printed. The findings in it fail no check.
    allow_outside : bool
        Read files that `source` names outside its own folder.
    max_bytes : int
        The most that a file may hold or decode to.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    CheckReport
        `.findings` each have a `.code`, `.severity`, `.message` and `.fix`. `.passed` is True if
        none is an error or a warning.

    Raises
    ------
    InputError
        If an option is unknown. A `FileError`, if a file that is named here cannot be read.

    Examples
    --------
    >>> heights = np.random.default_rng(0).random((64, 64))
    >>> nt.write_normal_map("grit.png", nt.from_height(heights), green="down")
    >>> [(finding.code, finding.fix) for finding in nt.assets.check_asset("grit.png").findings]
    [('green-inverted', 'nexttan map convert grit.png --in-place --from-green down --to-green up')]
    >>> nt.assets.check_asset("grit.png", target="unreal").passed
    True
    """
    request = Request.of(
        source,
        normal_map=normal_map,
        target=target,
        tangents=tangents,
        quads=quads,
        tile=tile,
        green=green,
        input_channels=input_channels,
        ignore=ignore,
        allow_outside=allow_outside,
        max_bytes=max_bytes,
    )
    gate = Gate(strict, baseline, request.limits)
    with open_draft(request) as draft:
        return gate.judged([Group([draft], progress).report(0)])[0]
