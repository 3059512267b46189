"""How far rays must reach, found by probing the gap between the two meshes."""

import numpy as np

from nexttan._baking._high import HighSurface
from nexttan._baking._low import LowSurface
from nexttan._baking._parts import triangle_areas
from nexttan._base._checks import Floats, Indices
from nexttan._geometry._rays import RayCaster

#: So many probes for each triangle of the two meshes, within these bounds.
PROBES_PER_TRIANGLE, FEWEST_PROBES, MOST_PROBES = 4, 2**12, 2**15
#: Room for what lies between the probes.
MARGIN = 1.25
#: As shares of the low mesh's diagonal: the least distance, and how high loose details may float.
LEAST, FLOATING = 1e-3, 0.05
#: If more than this share of the probes find the low mesh's far side, one mesh is inside out.
INSIDE_OUT = 0.75


def choose_distances(low: LowSurface, high: HighSurface) -> tuple[float, float]:
    """The (front, back) with which the most probes find their own part of the high surface.

    A probe's own part ends where it meets the low mesh again, or halfway there for a loose detail.
    """
    positions = low.surface.positions.reshape(-1, 3)
    least = LEAST * low.diagonal
    wanted = PROBES_PER_TRIANGLE * (len(low.surface.faces) + len(high.indices))
    probes = spread_probes(low.surface.positions, min(max(wanted, FEWEST_PROBES), MOST_PROBES))
    starts, inward, fronts = low.rays(*probes, 0)
    points = starts + fronts[:, None] * inward
    itself = RayCaster(positions, np.arange(len(positions), dtype=np.uint32))
    room_above = least + itself.cast(points - least * inward, -inward).distances
    room_below = least + itself.cast(points + least * inward, inward).distances

    top = np.minimum(room_above / 2, FLOATING * low.diagonal)
    lifted = points - top[:, None] * inward
    heights = top - high.cast(lifted, inward, top + room_below).distances
    # Higher up, only the surface that a probe starts under can be its own, if that is the nearer.
    rising = high.caster.cast(points, -inward, room_above)
    is_own = (rising.back | high.two_sided) & (rising.distances < -heights)
    heights = np.where(is_own, rising.distances, heights)
    # A probe that was lifted into a tall detail has yet to reach its top.
    climbing = high.caster.cast(lifted, -inward, np.minimum(room_above / 2, low.diagonal) - top)
    heights = np.where(climbing.back & (heights > -top), top + climbing.distances, heights)

    found = np.isfinite(heights)
    far_side = found & ((heights > room_above / 2) | (heights < -room_below / 2))
    if far_side.sum() > INSIDE_OUT * found.sum():
        return least, least  # misses are reported, and a map of the far side would not be
    clear = np.maximum(top, heights + least)[found]
    above = points[found] - clear[:, None] * inward[found]
    obstacles = clear + _next_exits(high.caster, above, -inward[found], least)
    front = _best_front(MARGIN * heights[found].clip(min=0) + least, obstacles)
    return max(front, least), MARGIN * -float(heights[found].min(initial=0)) + least


def _next_exits(caster: RayCaster, origins: Floats, directions: Floats, step: float) -> Floats:
    """How far each ray goes before it leaves the high mesh, entering it first if need be."""
    first = caster.cast(origins, directions)
    entered = first.found & ~first.back
    passed = first.distances[entered] + step
    inside = origins[entered] + passed[:, None] * directions[entered]
    first.distances[entered] = passed + caster.cast(inside, directions[entered]).distances
    return first.distances


def _best_front(needed: Floats, obstacles: Floats) -> float:
    """Too short a front starts a ray under its surface, and too long a one above another part."""
    fronts = np.sort(needed)
    gains = np.arange(len(fronts)) - np.searchsorted(np.sort(obstacles), fronts)
    return float(fronts[gains.argmax()]) if len(fronts) else 0.0


def spread_probes(corners: Floats, count: int) -> tuple[Indices, Floats]:
    """Places spread evenly: half by area, and half by triangle, so that small parts get some."""
    areas = np.cumsum(triangle_areas(corners))
    shares = (np.arange(count // 2) + 0.5) / (count // 2)
    triangles = np.concatenate([np.searchsorted(areas, shares * areas[-1]), shares * len(areas)])
    # Roberts's R2 sequence, with the square folded into a triangle.
    square = np.arange(len(triangles))[:, None] * [0.7548776662466927, 0.5698402909980532] % 1
    folded = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
    weights = np.column_stack([1 - folded.sum(axis=1), folded])
    return triangles.astype(np.uint32), weights.astype(np.float32)
