"""A use made ready for the checks, and the sum of one kind of fault over many parts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._vectors import dots, unit
from nexttan._base._wording import counted
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import Surface, TangentSource, prepare_surface, uv_areas
from nexttan._geometry._edges import area_vectors
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import with_uvs
from nexttan._geometry._objects import Geometry
from nexttan.assets._check._findings import SEVERITIES, Code, Finding, Severity
from nexttan.assets._check._request import Request
from nexttan.assets._drawing import by_image, nearest_triangles
from nexttan.assets._tiles import tiled
from nexttan.io._scene import NormalSlot, Texture, Use, normal_slots

#: A triangle that is this much lower than it is long has no plane, or in UV no winding, to trust.
_SLIVER = 1e-4


@dataclass(frozen=True, eq=False)
class CheckedUse:
    """A geometry under one of its material's maps, in its own space however often it is placed."""

    asked: Request
    use: Use
    in_node: Geometry
    """The same faces, as a piece of all that their node shows."""
    slot: NormalSlot | None
    is_placed: bool = False

    @cached_property
    def request(self) -> Request:
        """With the green that its map should have."""
        stated = self.asked.stated_green or (self.slot.green if self.slot else None)
        return replace(self.asked, stated_green=stated)

    @property
    def frame(self) -> MapFrame:
        return self.asked.frame.as_drawn(self.use.geometry)

    @property
    def texture(self) -> Texture | None:
        return self.slot.texture if self.slot else None

    @property
    def has_uvs(self) -> bool:
        return self.use.mesh.uvs is not None

    @property
    def is_mapped(self) -> bool:
        return self.slot is not None and self.has_uvs

    @property
    def is_coat(self) -> bool:
        return self.slot is not None and self.slot.slot != "normal"

    def in_tile(self) -> list["CheckedUse"]:
        """Only its faces in the tile that was asked for, if any was."""
        if self.asked.tile is None:
            return [self]
        uses = self.use, replace(self.use, geometry=self.in_node)
        cuts = (tiled(use, self.texture or Texture(""), self.asked.tile) for use in uses)
        return [
            replace(self, use=a.use, in_node=b.use.geometry) for a, b in zip(*cuts, strict=True)
        ]

    def layers(self) -> list["CheckedUse"]:
        """One for each image of each normal map: the faces under it, on its UV set."""
        found = []
        for slot in normal_slots(self.use.material):
            geometries = self.use.geometry, self.in_node
            cuts = (by_image(each, slot.texture, self.asked.tile) for each in geometries)
            for (faces, texture), (in_node, _) in zip(*cuts, strict=True):
                own, use = slot._replace(texture=texture), replace(self.use, geometry=faces)
                is_same = faces is self.use.geometry and own == self.slot
                found.append(self if is_same else CheckedUse(self.asked, use, in_node, own))
        return found or [self]

    def mesh(self, tangents: TangentSource) -> Mesh:
        """The triangles of `surface`, with those tangents."""
        frame = replace(self.asked.frame, tangents=tangents)
        return nearest_triangles(frame, self.use.geometry, self.in_node)

    def tangents(self, source: TangentSource) -> Floats:
        """(triangles, 3, 4). Shipped ones are as they are stored."""
        tangents = self.mesh(source).tangents
        assert tangents is not None
        return tangents.reshape(-1, 3, 4)

    @cached_property
    def surface(self) -> Surface:
        """As the target shades it. A mesh without UVs is given zeros."""
        mesh, matrix = with_uvs(self.mesh(self.frame.tangents)), None
        if self.is_placed:  # about one of its own points, where float32 loses nothing
            linear = self.use.matrix[:3, :3]
            linear = linear / np.abs(linear).max() / 8  # cannot overflow
            matrix = np.column_stack([linear, -linear @ mesh.positions[mesh.indices[0]]])
        return prepare_surface(mesh, self.frame.target, matrix=matrix)

    def placed(self) -> "CheckedUse":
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
        up = 1 if self.surface.uv_origin == "bottom-left" else -1
        return np.where(_is_sliver(self.surface.uvs, np.abs(areas)), 0, up * np.sign(areas))

    def share(self, triangles: Mask) -> float:
        """Of the surface's area."""
        return float(self.areas[triangles].sum() / (self.areas.sum() or 1))

    def in_world(self, point: NDArray[np.floating]) -> tuple[float, ...] | None:
        """To a millionth of the mesh's size, however far from the origin it is."""
        matrix = self.use.matrix
        with np.errstate(all="ignore"):
            world = matrix[:3] @ np.append(point, 1)
            size = np.abs(matrix[:3, :3]).max() * self._extent
        if not np.isfinite([*world, size]).all():
            return None
        digits = 6 - int(np.ceil(np.log10(size or 1)))
        return tuple(round(x, digits) + 0.0 for x in world.tolist())

    @cached_property
    def _extent(self) -> float:
        points = self.use.mesh.positions
        return float(np.subtract(points.max(axis=0), points.min(axis=0), dtype=np.float64).max())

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
        return Fault(code, severity, text, fix, self.use.name, len(which), most, position)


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
