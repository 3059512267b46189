"""The functions behind `nexttan check` on many files, and `nexttan fix`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from nexttan._base._errors import FileError, InputError
from nexttan._base._progress import Progress
from nexttan._frames._engines import TargetName
from nexttan.assets._check._gate import Gate
from nexttan.assets._check._request import Request, checked_codes
from nexttan.assets._delivery._batch import DeliveryRun, run_here
from nexttan.assets._delivery._verdict import BatchReport
from nexttan.assets._fix._report import FixReport
from nexttan.io._files import PathLike, is_same_file, suffix_of


def check_assets(
    sources: PathLike | Iterable[PathLike],
    *,
    target: TargetName = "blender",
    strict: bool = False,
    baseline: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> BatchReport:
    """Check a whole delivery. An image that one of its assets reads is judged through that asset.

    Parameters
    ----------
    sources : path or iterable of paths
        Files, folders or globs. A folder's images that are no normal maps are passed over.
    target : str
        The engine or shading basis in which seams are looked for.
    strict : bool
        Whether a file also fails on what could not be checked.
    baseline : path, optional
        What an earlier ``nexttan check --json`` printed. The findings in it fail no check.
    report : path, optional
        An HTML page to write, with a picture of each finding.
    progress : callable, optional
        Called with (done, total).
    **options
        - `normal_map`: an image to use on every part, in place of the materials' own.
        - `tangents`: "shipped" by default, or "mikktspace", "average" or "area" to compute them.
        - `quads`: how the engine cuts quads, "mikktspace" by default, or "fixed" or "shortest".
        - `tile`: only the faces in this UDIM tile.
        - `green`: "up" or "down". The default is what each material says, or else the target's.
        - `input_channels`: what the channels of every map hold, such as "x,y,data".
        - `ignore`: the codes to leave out.
        - `allow_outside`: whether to read files outside an asset's own folder.
        - `max_bytes`: the most that a file may hold or decode to.

    Returns
    -------
    BatchReport
        `.passed` is the verdict, and `.files` has each file's `CheckReport` or its error.

    Raises
    ------
    InputError
        If an option is unknown. A `FileError`, if the only file cannot be read.

    Examples
    --------
    >>> nt.write_normal_map("flat.png", np.tile([0, 0, 1], (8, 8, 1)))
    >>> found = nt.assets.check_assets(["flat.png", "lost.glb"])
    >>> found.passed, found.summary
    (False, '2 files: 1 done, 1 failed')
    """
    return _delivery(sources, strict, baseline, report, progress, target=target, **options).check()


def fix_asset(
    source: PathLike,
    destination: PathLike,
    *,
    target: TargetName = "blender",
    only: Iterable[str] = (),
    dry_run: bool = False,
    strict: bool = False,
    baseline: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> FixReport:
    """Apply every safe fix to a mesh file and its normal maps, or to one image, and check again.

    A fix is safe if, tried in memory, it removes its finding and makes no other evidence worse.

    Parameters
    ----------
    source, destination : path
        They may be one file, and then only the files that change are written. Any other
        `destination` stands alone: all that `source` reads is copied beside it.
    target : str
        The engine or shading basis in which seams are looked for.
    only : iterable of str
        The codes to mend. The default is every error and warning that is `fixable`.
    dry_run : bool
        Say what would change, and write nothing but the `report`.
    strict : bool
        Whether the result also fails on what could not be checked.
    baseline : path, optional
        What an earlier ``nexttan check --json`` printed. The findings in it fail no check.
    report : path, optional
        An HTML page to write, with pictures of before and after.
    progress : callable, optional
        Called with (done, total).
    **options
        - `normal_map`: an image to use on every part, in place of the materials' own.
        - `tangents`: "shipped" by default, or "mikktspace", "average" or "area" to compute them.
        - `quads`: how the engine cuts quads, "mikktspace" by default, or "fixed" or "shortest".
        - `tile`: only the faces in this UDIM tile.
        - `green`: "up" or "down". The default is what each material says, or else the target's.
        - `input_channels`: what the channels of every map hold, such as "x,y,data".
        - `ignore`: the codes to leave out.
        - `allow_outside`: whether to read files outside an asset's own folder.
        - `max_bytes`: the most that a file may hold or decode to.

    Returns
    -------
    FixReport
        `.fixes` says what changed, and `.findings` what is left. `.passed` is True if that is
        no error and no warning.

    Raises
    ------
    InputError
        If an option is unknown. A `FileError`, if a file cannot be read or written.

    Examples
    --------
    >>> heights = np.random.default_rng(0).random((64, 64))
    >>> nt.write_normal_map("grit.png", nt.from_height(heights), green="down")
    >>> result = nt.assets.fix_asset("grit.png", "mended.png")
    >>> [fix.action for fix in result.fixes], result.passed
    (['inverted green'], True)
    """
    suffix_of(source), suffix_of(destination)
    if not Path(source).is_file():
        raise FileError(f"{source}: is not a file")
    delivery = _delivery(source, strict, baseline, report, progress, target=target, **options)
    output = None if is_same_file(source, destination) else os.fspath(destination)
    result = delivery.fix(output, checked_codes("only", only), dry_run).files[0].result
    assert isinstance(result, FixReport)
    return result


def fix_assets(
    sources: PathLike | Iterable[PathLike],
    folder: PathLike | None,
    *,
    target: TargetName = "blender",
    only: Iterable[str] = (),
    dry_run: bool = False,
    strict: bool = False,
    baseline: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> BatchReport:
    """Mend a whole delivery. An image that assets share is mended once, if that harms none of them.

    Parameters
    ----------
    sources : path or iterable of paths
        Files, folders or globs.
    folder : path or None
        Where the copy of the delivery goes. With None, the files are mended in place.
    target : str
        The engine or shading basis in which seams are looked for.
    only : iterable of str
        The codes to mend. The default is every error and warning that is `fixable`.
    dry_run : bool
        Say what would change, and write nothing but the `report`.
    strict : bool
        Whether a file also fails on what could not be checked.
    baseline : path, optional
        What an earlier ``nexttan check --json`` printed. The findings in it fail no check.
    report : path, optional
        An HTML page to write, with pictures of before and after.
    progress : callable, optional
        Called with (done, total).
    **options
        - `normal_map`: an image to use on every part, in place of the materials' own.
        - `tangents`: "shipped" by default, or "mikktspace", "average" or "area" to compute them.
        - `quads`: how the engine cuts quads, "mikktspace" by default, or "fixed" or "shortest".
        - `tile`: only the faces in this UDIM tile.
        - `green`: "up" or "down". The default is what each material says, or else the target's.
        - `input_channels`: what the channels of every map hold, such as "x,y,data".
        - `ignore`: the codes to leave out.
        - `allow_outside`: whether to read files outside an asset's own folder.
        - `max_bytes`: the most that a file may hold or decode to.

    Returns
    -------
    BatchReport
        `.passed` is the verdict, and `.files` has each file's `FixReport` or its error.

    Raises
    ------
    InputError
        If an option is unknown. A `FileError`, if the only file cannot be read or written.

    Examples
    --------
    >>> heights = np.random.default_rng(0).random((64, 64))
    >>> for green in ("up", "down"):
    ...     nt.write_normal_map(f"grit_{green}.png", nt.from_height(heights), green=green)
    >>> nt.assets.fix_assets("grit_*.png", "mended").summary
    '2 files: 2 done (1 mended), 0 failed'
    """
    delivery = _delivery(sources, strict, baseline, report, progress, target=target, **options)
    output = None if folder is None else f"{os.fspath(folder)}{os.sep}"
    return delivery.fix(output, checked_codes("only", only), dry_run)


def _delivery(
    sources: PathLike | Iterable[PathLike],
    strict: bool,
    baseline: PathLike | None,
    page: PathLike | None,
    progress: Progress | None,
    **options: Any,
) -> DeliveryRun:
    paths = [sources] if isinstance(sources, (str, os.PathLike)) else list(sources)
    if not paths:
        raise InputError("sources is empty, but must name a file or a folder")
    for path in paths:
        suffix_of(path)
    request = Request.of(**options)
    gate = Gate(strict, baseline, request.limits)
    return DeliveryRun(
        [os.fspath(path) for path in paths], request, gate, page, partial(run_here, progress)
    )
