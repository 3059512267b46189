"""Seams, and the reading of the map that would close them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np

from nexttan._frames._engines import BASES, Basis, find_target
from nexttan._frames._seams import Seams, measure_edges, seam_edges
from nexttan._frames._surface import Surface, TangentSource, prepare_surface
from nexttan._geometry._edges import SharedEdges
from nexttan._maps._conventions import Green, is_green_down
from nexttan.assets._check._fixes import Subject, convert, rebase, redo_tangents
from nexttan.assets._check._pieces import Fault
from nexttan.assets._check._shading_faults import Shaded

_OPEN_DEGREES = 4
#: Shares of the seams' length: a good bake has a few open edges, where rays went astray.
_CLOSED, _MENTIONED, _NOTICEABLE = 0.01, 0.03, 0.1
_EDGES_TRIED = 2000


class _Reading(NamedTuple):
    basis: Basis
    tangents: TangentSource
    flipped: bool
    """Whether green is the opposite of what each piece expects."""


def seam_faults(group: Sequence[Shaded]) -> Iterator[Fault]:
    """The seams within and between pieces that share one space and have maps."""
    subject = group[0].piece.subject
    edges = seam_edges([shaded.piece.surface for shaded in group])
    has_frame = np.concatenate([s.piece.uv_signs * s.piece.areas != 0 for s in group])
    edges = edges.where(np.all(has_frame[edges.starts // 3], axis=1))
    seams = measure_edges([shaded.mapped(shaded.piece.subject.green) for shaded in group], edges)
    if _open_share(seams) <= _MENTIONED:
        return
    is_noticeable = _open_share(seams) > _NOTICEABLE
    is_baked = all(shaded.is_baked for shaded in group)
    text = f"on UV seams where the shading normal jumps by up to {{degrees}} in {subject.target}"
    reading = _closing_reading(group, edges) if is_baked else None

    is_open = seams.excess > _OPEN_DEGREES
    for owner in np.unique(seams.surfaces[is_open, 0]):
        own = np.flatnonzero(is_open & (seams.surfaces[:, 0] == owner))
        worst, piece = own[np.argmax(seams.degrees[own])], group[owner].piece
        cause, fix = _remedy(piece.subject, group, reading) if reading else _advice(is_baked)
        yield Fault(
            "seam",
            "warning" if is_noticeable and is_baked else "info",
            text + cause,
            fix,
            piece.part.name,
            len(own),
            float(seams.degrees[worst]),
            piece.in_world(seams.midpoints[worst]),
            "edge",
        )


def _advice(is_baked: bool) -> tuple[str, str]:
    if is_baked:
        return "", "bake again, with padding: nexttan bake LOW HIGH -o OUT"
    return "; the map tiles", "move the islands so that the pattern meets, or hide the seam"


def _green(subject: Subject, flipped: bool) -> Green:
    return "down" if is_green_down(subject.green) != flipped else "up"


def _open_share(seams: Seams) -> float:
    return float(seams.lengths[seams.excess > _OPEN_DEGREES].sum() / (seams.lengths.sum() or 1))


def _closing_reading(group: Sequence[Shaded], edges: SharedEdges) -> _Reading | None:
    """The reading that closes the seams best. One that changes more must do clearly better."""
    subject = group[0].piece.subject
    edges = edges.where(slice(None, None, len(edges.starts) // _EDGES_TRIED + 1))
    current, fits = _current_reading(subject), {}
    is_certain = all(shaded.green == shaded.piece.subject.green for shaded in group)
    for basis, tangents, surfaces in _other_frames(group):
        for flipped in (False,) if is_certain else (False, True):
            mapped = [
                shaded.mapped(_green(shaded.piece.subject, flipped))._replace(surface=surface)
                for shaded, surface in zip(group, surfaces, strict=True)
            ]
            if _open_share(seams := measure_edges(mapped, edges)) <= _CLOSED:
                reading = _Reading(basis, tangents or current.tangents, flipped)
                changes = sum(a != b for a, b in zip(reading, current, strict=True))
                changes += reading.tangents == "average"  # they often equal MikkTSpace's
                jump = np.average(seams.degrees, weights=seams.lengths)
                fits[reading] = (jump + 0.1) * 1.5**changes
    fits.pop(current, None)
    return min(fits, key=fits.__getitem__, default=None)


def _other_frames(
    group: Sequence[Shaded],
) -> Iterator[tuple[Basis, TangentSource | None, list[Surface]]]:
    for tangents in get_args(TangentSource):
        surfaces = [prepare_surface(shaded.piece.mesh(tangents)) for shaded in group]
        for basis in BASES:
            if basis != "derivative":  # the others differ only in how they use their frames
                yield basis, tangents, [replace(surface, basis=basis) for surface in surfaces]
    meshes = (shaded.piece.mesh("shipped") for shaded in group)
    yield "derivative", None, [prepare_surface(mesh, "derivative") for mesh in meshes]


def _current_reading(subject: Subject) -> _Reading:
    return _Reading(find_target(subject.target).basis, subject.tangents, False)


def _remedy(subject: Subject, group: Sequence[Shaded], reading: _Reading) -> tuple[str, str]:
    """What the map was made for, and the command that mends the difference."""
    current, green = _current_reading(subject), _green(subject, reading.flipped)
    names = {
        "basis": f"the {reading.basis} basis",
        "tangents": f"{reading.tangents} tangents",
        "flipped": f"green {green}",
    }
    changed = [name for name in names if getattr(reading, name) != getattr(current, name)]
    cause = f"; they close with {' and '.join(names[name] for name in changed)}"
    textures = {shaded.loaded: shaded.piece.texture for shaded in group}
    greens = "--from-green", green, "--to-green", subject.green
    if (
        changed == ["tangents"]
        and reading.tangents == "mikktspace"
        and subject.tangents == "shipped"
    ):
        return cause, redo_tangents(subject)
    if changed == ["flipped"] and len(textures) == 1 and (texture := group[0].piece.texture):
        return cause, convert(subject, texture, *greens)
    options = ["--from", reading.basis, "--from-green", green]
    if reading.tangents != "shipped":
        options += ["--from-tangents", reading.tangents]
    return cause, rebase(subject, *options)
