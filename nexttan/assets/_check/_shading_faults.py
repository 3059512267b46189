"""What is wrong with the normals that a mesh and its map make together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._vectors import dots
from nexttan._frames._green import Verdict
from nexttan._frames._seams import MappedSurface, map_jumps
from nexttan._geometry._edges import HARD_GAP, UV_GAP, shared_edges
from nexttan._maps._conventions import Green
from nexttan._maps._texels import encode
from nexttan.assets._check._checked_use import CheckedUse, Fault
from nexttan.assets._check._findings import Severity
from nexttan.assets._check._fixes import convert
from nexttan.assets._check._maps import LoadedMap, scatter, tiles
from nexttan.assets._check._mesh_faults import NOTICEABLE

_SAMPLES_A_TRIANGLE, _FEWEST_SAMPLES, _MOST_SAMPLES = 16, 1 << 12, 1 << 18
_BELOW_DEGREES = 2
_TILTS = (89, 80, 70, 60, 50, 40)  # the limits that are tried as a fix
_JUMP_DEGREES = 10


class Shaded(NamedTuple):
    """A use, with its normal map if it has one that decodes to what was meant."""

    checked: CheckedUse
    loaded: LoadedMap | None = None
    green: Verdict = "undecided"

    def read(self, uvs: Floats, green: Green) -> Floats:
        """Tangent-space normals, with the material's strength."""
        slot = self.checked.slot
        if not (self.loaded and slot):
            return np.tile(np.array([0, 0, 1], np.float32), (*uvs.shape[:-1], 1))
        normals = self.loaded.read(slot.texture, uvs, self.checked.surface.uv_origin, green)
        if slot.strength != 1:
            normals[..., :2] *= np.clip(np.nan_to_num(slot.strength), -1e6, 1e6)
        return normals

    def mapped(self, green: Green) -> MappedSurface:
        assert self.loaded and self.checked.texture
        to_texels = self.loaded.to_texels(self.checked.texture)
        return MappedSurface(self.checked.surface, lambda uvs: self.read(uvs, green), to_texels)

    @property
    def is_baked(self) -> bool:
        """Whether the map can have been made for this mesh."""
        texture = self.checked.texture
        return bool(self.loaded and texture and not tiles(texture, self.checked.surface))


def shading_faults(shaded: Shaded) -> Iterator[Fault]:
    if shaded.checked.has_uvs:
        yield from _unsplit_hard_edges(shaded)
    if shaded.loaded:
        yield from _below_surface(shaded)


def _unsplit_hard_edges(shaded: Shaded) -> Iterator[Fault]:
    """They do harm where the map jumps too, since filtering then mixes the two sides' texels."""
    checked, surface = shaded.checked, shaded.checked.surface
    edges = shared_edges(surface.positions)
    edges = edges.where(edges.splits(surface.frames.normals, 10 * HARD_GAP))
    edges = edges.where(~edges.splits(surface.uvs, UV_GAP))
    edges = edges.where(np.all(checked.uv_signs[edges.starts // 3], axis=1))
    if not len(edges.starts):
        return
    normals = surface.frames.normals.reshape(-1, 3)
    cosines = np.minimum(*(dots(normals[pairs[:, 0]], normals[pairs[:, 1]]) for pairs in edges))
    worst = int(np.argmin(cosines))
    corners = surface.positions.reshape(-1, 3)
    middle = (corners[edges.starts[worst, 0]] / 2) + corners[edges.ends[worst, 0]] / 2
    is_seen = False
    if shaded.is_baked:
        jumps = map_jumps(shaded.mapped(checked.request.green), edges)
        is_seen = bool(np.mean(jumps > _JUMP_DEGREES) > 0.1)
    yield Fault(
        "hard-edge-unsplit",
        "warning" if is_seen else "info",
        "of up to {degrees} without a UV split, where filtering mixes a baked map's two sides",
        "split the UVs at those edges (in Blender: Select > Select Sharp Edges, Mark Seam, "
        "Unwrap) or smooth them, and then bake",
        checked.use.name,
        len(cosines),
        float(np.degrees(np.arccos(cosines[worst].clip(-1, 1)))),
        checked.in_world(middle),
        "hard edge",
    )


def _below_surface(shaded: Shaded) -> Iterator[Fault]:
    checked, surface = shaded.checked, shaded.checked.surface
    areas = np.where(checked.against_winding, 0, checked.areas)  # those have their own finding
    if not (areas.any() and checked.texture):
        return
    count = np.clip(_SAMPLES_A_TRIANGLE * len(areas), _FEWEST_SAMPLES, _MOST_SAMPLES)
    triangles, weights = scatter(areas, int(count))
    texels = shaded.read(surface.uvs_at(triangles, weights), checked.request.green)

    def depths(m: Floats) -> Floats:
        heights = dots(surface.to_world(m, triangles, weights), checked.facing[triangles])
        degrees: Floats = np.degrees(np.arcsin(np.nan_to_num(-heights).clip(-1, 1)))
        return degrees

    sampled = depths(texels)
    share = np.mean(sampled > _BELOW_DEGREES)
    if share <= NOTICEABLE:
        return
    fix = "harden those edges or add geometry, so that normals lean less, and bake again"
    if checked.slot and checked.slot.strength == 1 and shaded.loaded:
        for tilt in _TILTS:
            limited = encode(texels, dtype=np.float32, signed=True, max_tilt=tilt)
            if np.mean(depths(limited) > _BELOW_DEGREES) <= NOTICEABLE / 2:
                fix = convert(
                    checked.request,
                    checked.texture,
                    "--max-tilt",
                    str(tilt),
                    signed=shaded.loaded.stored.signed,
                )
                break
    degrees = np.zeros(len(areas))
    np.maximum.at(degrees, triangles, sampled)
    text = "where the shading normal points up to {degrees} behind the surface, which leaks light"
    severity: Severity = "info" if share <= 5 * NOTICEABLE else "warning"
    yield checked.fault(
        "normal-below-surface", severity, degrees > _BELOW_DEGREES, text, fix, degrees
    )
