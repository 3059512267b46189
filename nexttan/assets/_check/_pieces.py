"""A part made ready for the checks, and the sum of one kind of fault over many parts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots, unit
from nexttan._base._wording import counted
from nexttan._frames._surface import Surface, TangentSource, prepare_surface
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import with_uvs
from nexttan.assets._check._findings import SEVERITIES, Code, Finding, Severity
from nexttan.assets._check._fixes import Subject
from nexttan.assets._check._maps import uv_areas
from nexttan.assets._framing import Framing
from nexttan.io._scene import Part, Texture, normal_texture

#: A triangle that is this much lower than it is long has no plane, or in UV no winding, to trust.
_SLIVER = 1e-4


@dataclass(frozen=True, eq=False)
class CheckedPart:
    """One mesh and material in the mesh's own space, however many times it is placed."""

    subject: Subject
    part: Part
    framing: Framing
    is_placed: bool = False

    @property
    def texture(self) -> Texture | None:
        return normal_texture(self.part)

    @property
    def has_uvs(self) -> bool:
        return self.part.mesh.uvs is not None

    def mesh(self, tangents: TangentSource) -> Mesh:
        """The triangles of `surface`, with those tangents."""
        return self.framing.recomputed(self.part.mesh, tangents)

    def tangents(self, source: TangentSource) -> Floats:
        """(triangles, 3, 4). Shipped ones are as they are stored."""
        tangents = self.mesh(source).tangents
        assert tangents is not None
        return tangents.reshape(-1, 3, 4)

    @cached_property
    def surface(self) -> Surface:
        """As the target shades it. A mesh without UVs is given zeros."""
        mesh = with_uvs(self.mesh(self.subject.tangents))
        linear = self.part.matrix[:3, :3]
        matrix = linear / np.abs(linear).max() / 4 if self.is_placed else None  # cannot overflow
        return prepare_surface(mesh, self.subject.target, matrix=matrix)

    def placed(self) -> "CheckedPart":
        """With the shape that it has in the world."""
        return replace(self, is_placed=True)

    @cached_property
    def _area_vectors(self) -> Doubles:
        return area_vectors(self.surface.positions)

    @cached_property
    def areas(self) -> Doubles:
        """Zero for slivers."""
        areas = np.sqrt(dots(self._area_vectors, self._area_vectors)) / 2
        return np.where(_is_sliver(self.surface.positions, areas), 0, areas)

    @cached_property
    def facing(self) -> Doubles:
        return unit(self._area_vectors)

    @cached_property
    def against_winding(self) -> Mask:
        """Where all three normals point behind the triangle, by more than smoothing explains."""
        a, b, c = dots(self.surface.frames.normals, self.facing[:, None]).T
        found: Mask = (np.maximum(np.maximum(a, b), c) < 0) & (a + b + c < -1.5) & (self.areas > 0)
        return found

    @cached_property
    def uv_signs(self) -> Doubles:
        """1, or -1 where the UVs are mirrored, or 0 where they have no area."""
        areas = uv_areas(self.surface.uvs)
        up = 1 if self.part.mesh.uv_origin == "bottom-left" else -1
        return np.where(_is_sliver(self.surface.uvs, np.abs(areas)), 0, up * np.sign(areas))

    def share(self, triangles: Mask) -> float:
        """Of the surface's area."""
        return float(self.areas[triangles].sum() / (self.areas.sum() or 1))

    def in_world(self, point: NDArray[np.floating]) -> tuple[float, ...] | None:
        with np.errstate(all="ignore"):
            world = self.part.matrix[:3] @ np.append(point, 1)
        return tuple(float(f"{x:.6g}") for x in world) if np.isfinite(world).all() else None

    def fault(
        self,
        code: Code,
        severity: Severity,
        triangles: Mask,
        text: str,
        fix: str,
        degrees: NDArray[np.floating] | None = None,
    ) -> "Fault":
        """A fault of some triangles, at the one with the most `degrees` or else the largest."""
        which = np.flatnonzero(triangles)
        worst = which[np.argmax((self.areas if degrees is None else degrees)[which])]
        position = self.in_world(self.surface.positions[worst].mean(axis=0, dtype=np.float64))
        most = None if degrees is None else float(degrees[worst])
        return Fault(code, severity, text, fix, self.part.name, len(which), most, position)


class Fault(NamedTuple):
    """A finding in one part. `text` follows the count, and {degrees} in it is the worst part's."""

    code: Code
    severity: Severity
    text: str
    fix: str
    part: str
    amount: int
    degrees: float | None = None
    position: tuple[float, ...] | None = None
    noun: str = "triangle"


def summed(faults: Iterable[Fault]) -> list[Finding]:
    """One finding for the faults that differ only in their parts, as severe as the worst."""
    kinds: dict[tuple[str, ...], list[Fault]] = {}
    for fault in faults:
        kinds.setdefault((fault.code, fault.text, fault.fix), []).append(fault)
    return [_finding(kind) for kind in kinds.values()]


def _finding(faults: list[Fault]) -> Finding:
    faults.sort(key=lambda f: (SEVERITIES.index(f.severity), -(f.degrees or 0), -f.amount))
    worst, count = faults[0], sum(fault.amount for fault in faults)
    degrees = None if worst.degrees is None else round(worst.degrees, 1)
    text = worst.text.replace("{degrees}", f"{degrees} degrees")
    message = f"{counted(count, worst.noun)} {text}"
    where = tuple(dict.fromkeys(fault.part for fault in faults))
    return Finding(
        worst.code, worst.severity, message, worst.fix, where, count, degrees, worst.position
    )


def _is_sliver(corners: Floats, areas: Doubles) -> Mask:
    sides = np.subtract(corners[:, 1:], corners[:, :1], dtype=np.float64)
    squares = dots(sides, sides)
    thin: Mask = areas <= _SLIVER / 2 * np.maximum(squares[:, 0], squares[:, 1])
    return thin
