"""Adds MikkTSpace tangents to an asset."""

from __future__ import annotations

from typing import get_args

from nexttan._base._checks import choice
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._notes import Note, texts
from nexttan._base._progress import Progress
from nexttan._geometry._mesh_arrays import MikkMethod
from nexttan._geometry._objects import TangentRule
from nexttan.assets._tangents._report import PrimitiveReport, TangentReport
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io.asset import (
    TangentHolder,
    TangentNames,
    WrittenTangents,
    check_destination,
    open_asset,
)


def add_tangents(
    source: PathLike,
    destination: PathLike,
    *,
    method: MikkMethod = "mikktspace",
    overwrite: bool = False,
    normal_mapped_only: bool = False,
    tangent_primvar: str | None = None,
    binormal_primvar: str | None = None,
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> TangentReport:
    """Write a file again with MikkTSpace tangents: in its own format, or as glTF or GLB.

    Parameters
    ----------
    source, destination : path
        They may be one file. If anything fails, `destination` is left as it was.
    method : {"mikktspace", "area"}
        How they are computed, as in `nt.tangents`. A normal map needs those it was baked with.
    overwrite : bool
        Redo the tangents of primitives that already have them.
    normal_mapped_only : bool
        Leave alone the primitives whose material has no normal texture.
    tangent_primvar, binormal_primvar : str, optional
        The names to write in USD. By default they are those that the material asks for, else
        ``"tangents"`` and ``"binormals"``. With ``binormal_primvar=""`` there are no binormals,
        and each tangent has its sign as a fourth number.
    allow_outside : bool
        Read and embed files that `source` names outside its own folder.
    max_bytes : int
        The most that `source` may hold or decode to.
    progress : callable, optional
        Gets the work that is done, and the total.

    Returns
    -------
    TangentReport
        `.primitives` says what became of each primitive, and why if it was left alone. `.notes`
        are about the whole file.

    Raises
    ------
    InputError
        If `method` is unknown.
    FileError
        If `source` is damaged or past a limit, or `destination` cannot hold tangents or be written.

    Examples
    --------
    >>> square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    >>> nt.write_mesh("tile.obj", nt.Mesh(square, [[0, 1, 2, 3]], uvs=square[:, :2]))
    >>> nt.assets.add_tangents("tile.obj", "tile.glb").primitives[0].action
    'added'
    >>> nt.read_mesh("tile.glb").tangents[0].tolist()
    [1.0, 0.0, 0.0, 1.0]
    """
    choice("method", method, get_args(MikkMethod))
    for key, name in ("tangent_primvar", tangent_primvar), ("binormal_primvar", binormal_primvar):
        if not isinstance(name, str | None):
            raise InputError(f"{key} is {name!r}, but must be a name")
    check_destination(source, destination, tangents=True)
    names = TangentNames(tangent_primvar, binormal_primvar)
    with open_asset(source, ReadLimits(max_bytes, allow_outside), names) as asset:
        reasons = {
            holder: _why_not(holder, overwrite, normal_mapped_only) for holder in asset.holders
        }
        for holder, reason in reasons.items():
            if not reason:
                asset.set_tangents(holder.geometry, TangentRule(method))
        saved = asset.save(destination, progress)
    reports = (
        _report(holder, saved.tangents.get(holder.geometry, WrittenTangents(obstacle=reason)))
        for holder, reason in reasons.items()
    )
    return TangentReport(tuple(reports), texts(saved.notes + _about_turned(reasons)))


def _about_turned(reasons: dict[TangentHolder, str]) -> list[Note]:
    """Without tangents, engines take the frame from the transformed UVs. With them, many do not."""
    names = dict.fromkeys(each.turned for each, why in reasons.items() if each.turned and not why)
    text = (
        "is turned or mirrored by its transform, so engines disagree on its shading now that "
        "there are tangents; `nexttan fix` folds the transform into the UVs of a glTF file"
    )
    return [Note("texture-turned", f"the normal map of {name!r} {text}") for name in names]


def _why_not(holder: TangentHolder, overwrite: bool, normal_mapped_only: bool) -> str:
    if reason := holder.obstacle or ("" if overwrite else holder.occupant):
        return reason
    return "no normal map" if normal_mapped_only and not holder.is_mapped else ""


def _report(holder: TangentHolder, written: WrittenTangents) -> PrimitiveReport:
    return PrimitiveReport(
        holder.geometry.name,
        "skipped" if written.obstacle else "replaced" if written.replaced else "added",
        written.obstacle,
        holder.triangles,
        written.vertices_added,
        written.corners_repaired,
    )
