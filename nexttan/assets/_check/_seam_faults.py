"""Seams, and the reading of the map that would close them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from nexttan._frames._engines import BASES
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._seams import Seams, measure_edges, seam_edges
from nexttan._frames._surface import Surface, TangentSource, prepare_surface
from nexttan._geometry._edges import SharedEdges
from nexttan._maps._conventions import Green, is_green_down
from nexttan.assets._check._checked_use import CheckedUse, Fault
from nexttan.assets._check._fixes import convert, rebase, redo_tangents
from nexttan.assets._check._request import Request
from nexttan.assets._check._shading_faults import Shaded

_OPEN_DEGREES = 4
#: Shares of the seams' length: a good bake has a few open edges, where rays went astray.
_CLOSED, _MENTIONED, _NOTICEABLE = 0.01, 0.03, 0.1
_EDGES_TRIED = 2000


def seam_faults(group: Sequence[Shaded]) -> Iterator[Fault]:
    """The seams within and between uses that share one space and have maps."""
    request = group[0].checked.request
    edges = seam_edges([shaded.checked.surface for shaded in group])
    has_frame = np.concatenate([s.checked.uv_signs * s.checked.areas != 0 for s in group])
    edges = edges.where(np.all(has_frame[edges.starts // 3], axis=1))
    seams = measure_edges([shaded.mapped(shaded.checked.request.green) for shaded in group], edges)
    if _open_share(seams) <= _MENTIONED:
        return
    is_noticeable = _open_share(seams) > _NOTICEABLE
    is_baked = all(shaded.is_baked for shaded in group)
    text = (
        f"on UV seams where the shading normal jumps by up to {{degrees}} in {request.frame.target}"
    )
    closing = _closing_frame(group, edges) if is_baked else None

    is_open = seams.excess > _OPEN_DEGREES
    for owner in np.unique(seams.surfaces[is_open, 0]):
        own = np.flatnonzero(is_open & (seams.surfaces[:, 0] == owner))
        worst, checked = own[np.argmax(seams.degrees[own])], group[owner].checked
        cause, fix = _remedy(checked, group, *closing) if closing else _advice(is_baked)
        yield Fault(
            "seam",
            "warning" if is_noticeable and is_baked else "info",
            text + cause,
            fix,
            checked.use.name,
            len(own),
            float(seams.degrees[worst]),
            checked.in_world(seams.midpoints[worst]),
            "edge",
        )


def _advice(is_baked: bool) -> tuple[str, str]:
    if is_baked:
        return "", "bake again, with padding: nexttan bake LOW HIGH -o OUT"
    return "; the map tiles", "move the islands so that the pattern meets, or hide the seam"


def _green(request: Request, flipped: bool) -> Green:
    return "down" if is_green_down(request.green) != flipped else "up"


def _open_share(seams: Seams) -> float:
    return float(seams.lengths[seams.excess > _OPEN_DEGREES].sum() / (seams.lengths.sum() or 1))


def _closing_frame(group: Sequence[Shaded], edges: SharedEdges) -> tuple[MapFrame, bool] | None:
    """The frame that closes the seams best, and whether green must be flipped for it.

    One that changes more must do clearly better.
    """
    edges = edges.where(slice(None, None, len(edges.starts) // _EDGES_TRIED + 1))
    current, fits = group[0].checked.frame, {}
    is_certain = all(shaded.green == shaded.checked.request.green for shaded in group)
    for frame, surfaces in _other_frames(group):
        for flipped in (False,) if is_certain else (False, True):
            mapped = [
                shaded.mapped(_green(shaded.checked.request, flipped))._replace(surface=surface)
                for shaded, surface in zip(group, surfaces, strict=True)
            ]
            changes = (
                (frame.basis != current.basis) + (frame.tangents != current.tangents) + flipped
            )
            if changes and _open_share(seams := measure_edges(mapped, edges)) <= _CLOSED:
                changes += frame.tangents == "average"  # they often equal MikkTSpace's
                jump = np.average(seams.degrees, weights=seams.lengths)
                fits[frame, flipped] = (jump + 0.1) * 1.5**changes
    return min(fits, key=fits.__getitem__, default=None)


def _other_frames(group: Sequence[Shaded]) -> Iterator[tuple[MapFrame, list[Surface]]]:
    current = group[0].checked.frame
    for tangents in get_args(TangentSource):
        surfaces = [prepare_surface(shaded.checked.mesh(tangents)) for shaded in group]
        for basis in BASES:
            if basis != "derivative":  # the others differ only in how they use their frames
                frame = replace(current, target=basis, tangents=tangents)
                yield frame, [replace(surface, basis=basis) for surface in surfaces]
    frame, meshes = (
        replace(current, target="derivative"),
        (s.checked.mesh("shipped") for s in group),
    )
    yield frame, [prepare_surface(mesh, frame.target) for mesh in meshes]


def _remedy(
    checked: CheckedUse, group: Sequence[Shaded], frame: MapFrame, flipped: bool
) -> tuple[str, str]:
    """What the map was made for, and the command that mends the difference."""
    request, current = checked.request, checked.frame
    green = _green(request, flipped)
    differences = {
        f"the {frame.basis} basis": frame.basis != current.basis,
        f"{frame.tangents} tangents": frame.tangents != current.tangents,
        f"green {green}": flipped,
    }
    changed = [name for name, differs in differences.items() if differs]
    cause = f"; they close with {' and '.join(changed)}"
    textures = {shaded.loaded: shaded.checked.texture for shaded in group}
    greens = "--from-green", green, "--to-green", request.green
    if changed == ["mikktspace tangents"] and current.tangents == "shipped":
        return cause, redo_tangents(request)
    if (
        changed == [f"green {green}"]
        and len(textures) == 1
        and (texture := group[0].checked.texture)
    ):
        return cause, convert(request, texture, *greens)
    options = ["--from", frame.basis, "--from-green", green]
    if frame.tangents != "shipped":
        options += ["--from-tangents", frame.tangents]
    return cause, rebase(request, *options)
