"""What is wrong with the normals that meshes and their maps make together."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._progress import steps
from nexttan._base._vectors import dots, unit
from nexttan._frames._seams import ALONG, CREASE_COSINE, MappedSurface, Side, read_side, side_jumps
from nexttan._frames._surface import uv_areas
from nexttan._geometry._edges import area_vectors
from nexttan._maps._conventions import Green
from nexttan._maps._texels import encode
from nexttan.assets._check._edges import BROKEN, SEAM, UNSPLIT, Corners, Edges
from nexttan.assets._check._faults import Fault, Remedy
from nexttan.assets._check._findings import Severity
from nexttan.assets._check._lots import NOTICEABLE, AreaSamples, Lot, Numbers, worst_of_each
from nexttan.assets._check._map_fixes import LimitTilt
from nexttan.assets._check._maps import LoadedMap
from nexttan.assets._check._mesh_fixes import JoinNormals
from nexttan.assets._check._repairs import turns

_OPEN_DEGREES, _WIDE_DEGREES, _JUMP_DEGREES, _BELOW_DEGREES = 4, 8, 10, 2
#: Shares of the seams' length: a good bake has a few open edges, where rays went astray.
_MENTIONED, _NOTICEABLE, _NEARLY_ALL = 0.03, 0.1, 0.8
_BEVEL_TEXELS = 8
_TILTS = (89, 80, 70, 60, 50, 40)  # the limits that are tried as a fix
_MOST_READ, _AT_ONCE = 1 << 14, 1 << 12  # edges


class Shaded(NamedTuple):
    """A lot under its map, which is read with `green`."""

    lot: Lot
    loaded: LoadedMap
    green: Green

    def read(self, uvs: Floats) -> Floats:
        """Tangent-space normals, with the material's strength."""
        slot = self.lot.first.slot
        assert slot
        normals = self.loaded.read(slot.texture, uvs, self.lot.surface.uv_origin, self.green)
        if slot.strength != 1:
            normals[..., :2] *= np.clip(np.nan_to_num(slot.strength), -1e6, 1e6)
        return normals


class EdgeSurvey:
    """The two sides of an edge may lie under two maps, so each is read when its map is at hand."""

    def __init__(self, lots: Sequence[Lot]) -> None:
        self._corners = corners = Corners(lots)
        self._all = edges = corners.edges()
        chosen = np.arange(len(edges.kinds))
        if len(chosen) > _MOST_READ:  # seams first, since a flat-shaded mesh has hard edges only
            order = np.random.default_rng(0).random(len(chosen)) * np.where(
                edges.kinds == SEAM, 1, 8
            )
            chosen = np.sort(np.argpartition(order, _MOST_READ)[:_MOST_READ])
        self._edges, shape = edges.where(chosen), (len(chosen), 2, len(ALONG))
        normals = (np.zeros((*shape, 3), np.float32) for _ in range(3))
        self._sides = Side(*normals, np.zeros(shape, np.float32))  # type: ignore[call-arg]
        self._facing, self._axes, self._normals = np.zeros((3, len(chosen), 2, 3))
        self._is_read, self._is_baked = np.zeros((2, len(chosen), 2), bool)
        self._room = np.zeros((len(chosen), 2), np.float32)
        self._owners = corners.owners(self._edges.starts)
        self._jumps, self._excess = np.zeros((2, len(chosen)), np.float32)
        #: The share of the break between the vertex normals that the map leaves open.
        self._left_open = np.zeros(len(chosen))

    def read(self, shaded: Shaded) -> None:
        lot, texture = shaded.lot, shaded.lot.first.texture
        assert texture
        first = self._corners.firsts[self._corners.lots.index(lot)]
        starts, ends = self._edges.starts - first, self._edges.ends - first
        places = np.argwhere((starts >= 0) & (starts < 3 * len(lot)))
        for some in steps(len(places), _AT_ONCE, None):
            own = tuple(places[some].T)
            surface, rows = lot.surface.some(starts[own] // 3), np.arange(len(own[0]))
            mapped = MappedSurface(surface, shaded.read, shaded.loaded.to_texels(texture))
            start, end = starts[own] % 3, ends[own] % 3
            for everywhere, here in zip(
                self._sides, read_side(mapped, rows, start, end), strict=True
            ):
                everywhere[own] = here
            points = surface.positions.astype(np.float64)
            self._facing[own] = unit(area_vectors(surface.positions))
            normals = surface.frames.normals
            self._normals[own] = unit(normals[rows, start] + normals[rows, end])
            self._axes[own] = unit(points[rows, end] - points[rows, start])
            texels = surface.uvs @ mapped.to_texels.T.astype(np.float32)
            self._room[own] = _heights(texels, start, end)
            self._is_read[own], self._is_baked[own] = (
                True,
                lot.are_baked[lot.owners(starts[own] // 3)],
            )
            self._compare(np.unique(own[0][self._is_read[own[0]].all(axis=1)]))

    def openness(self, image: Hashable) -> float | None:
        """The mean jump, in degrees, on the seams that have this image on both sides, untiled.

        What the map's own detail explains is left out: under a thin bevel it is larger for the
        right reading than for a wrong one.
        """
        has_it = np.array([each.image == image for each in self._corners.uses])
        own = self._measured(SEAM, BROKEN) & (has_it[self._owners] & self._is_baked).all(axis=1)
        lengths = self._edges.lengths[own].astype(np.float64)
        return (
            float(np.average(self._excess[own].clip(0), weights=lengths)) if lengths.any() else None
        )

    def faults(self, misread: Collection[Hashable]) -> Iterator[Fault]:
        """`misread` are the images that are known to be in another frame than they are read in."""
        yield from self._unsplit_hard_edges()
        yield from self._broken_normals()
        yield from self._seams(misread)

    def _compare(self, edges: Numbers) -> None:
        near, far = (Side(*(values[edges, k] for values in self._sides)) for k in (0, 1))
        jumps = side_jumps(near, far, self._axes[edges, 0], *self._facing[edges].swapaxes(0, 1))
        kinds = self._edges.kinds[edges]
        for kind, a, b in ((UNSPLIT, near.texels, far.texels), (BROKEN, near.on_edge, far.on_edge)):
            jumps[kinds == kind] = turns(a[kinds == kind], b[kinds == kind])
        self._jumps[edges] = np.nan_to_num(np.median(jumps, axis=1))
        self._excess[edges] = np.nan_to_num(np.median(jumps - near.detail - far.detail, axis=1))
        gaps = self._normals[edges, 0] - self._normals[edges, 1]
        steps_across = (near.on_edge - far.on_edge).mean(axis=1)  # its detail averages out
        self._left_open[edges] = dots(steps_across, gaps) / np.maximum(dots(gaps, gaps), 1e-9)

    def _measured(self, *kinds: int) -> Mask:
        measured: Mask = np.isin(self._edges.kinds, kinds) & self._is_read.all(axis=1)
        return measured

    def _shares(self, groups: Numbers, some: Mask, among: Mask, weights: Floats) -> Doubles:
        """For each group, which is a use or an object."""
        part, whole = (
            np.bincount(groups, weights * mask, len(self._corners.uses))
            for mask in (some & among, among)
        )
        return part / np.maximum(whole, 1e-300)

    def _of_each_part(self, edges: Edges, degrees: Floats) -> Iterator[tuple[int, int, float, int]]:
        """Its number, how many of the edges it has, and the degrees and the number of the worst."""
        for owner, count, worst in worst_of_each(self._corners.owners(edges.starts[:, 0]), degrees):
            yield owner, count, float(degrees[worst]), worst

    def _unsplit_hard_edges(self) -> Iterator[Fault]:
        """They do harm where the map jumps too, since filtering then mixes the sides' texels."""
        baked = self._measured(UNSPLIT) & self._is_baked.all(axis=1)
        jumping, ones = self._excess > _JUMP_DEGREES, np.ones_like(self._excess)
        shares = self._shares(self._owners[:, 0], jumping, baked, ones)
        edges = self._all.where(self._all.kinds == UNSPLIT)
        for owner, count, degrees, worst in self._of_each_part(edges, edges.gaps):
            yield Fault(
                "hard-edge-unsplit",
                "warning" if shares[owner] > 0.1 else "info",
                "of up to {degrees} without a UV split, where filtering mixes a baked map's "
                "two sides",
                "split the UVs at those edges (in Blender: Select > Select Sharp Edges, Mark Seam, "
                "Unwrap) or smooth them, and then bake",
                self._corners.uses[owner],
                count,
                degrees,
                self._corners.middle(edges, worst),
                "hard edge",
            )

    def _broken_normals(self) -> Iterator[Fault]:
        """Hard UV borders are no fault if the map was baked for them, and so closes them."""
        corners, read = self._corners, self._edges
        is_broken, objects = read.kinds == BROKEN, corners.objects[self._owners[:, 0]]
        is_mapped = np.array([each.image is not None for each in corners.uses])
        shows = is_broken & ((self._left_open > 0.5) | ~is_mapped[self._owners].any(axis=1))
        shares = self._shares(objects, shows, read.kinds != UNSPLIT, read.lengths)
        edges = self._all.where(self._all.kinds == BROKEN)
        edges = edges.where(
            shares[corners.objects[corners.owners(edges.starts[:, 0])]] > _NEARLY_ALL
        )
        remedy: Remedy = (JoinNormals.across(corners, edges),)
        for owner, count, degrees, worst in self._of_each_part(edges, edges.gaps):
            yield Fault(
                "normal-split",
                "warning" if is_mapped[owner] else "info",
                "on UV seams where the normals break by up to {degrees} on a smooth surface, "
                "as when they are computed after the vertices are split",
                "merge the vertices and compute the normals again",
                corners.uses[owner],
                count,
                degrees,
                corners.middle(edges, worst),
                "edge",
                (remedy,),
            )

    def _seams(self, misread: Collection[Hashable]) -> Iterator[Fault]:
        corners, measured = self._corners, self._measured(SEAM)
        objects, is_open = corners.objects[self._owners[:, 0]], self._excess > _OPEN_DEGREES

        def shares_of(some: Mask) -> Doubles:
            return self._shares(objects, some, measured, self._edges.lengths)

        # The eye expects a line on a narrow bevel, and sound bakes leave those a little open.
        is_level = dots(self._facing[:, 0], self._facing[:, 1]) > CREASE_COSINE
        is_exposed = is_level | (self._room.min(axis=1) > _BEVEL_TEXELS)
        is_plain = shares_of(is_exposed & (self._excess > _WIDE_DEGREES)) > _NOTICEABLE
        shares = shares_of(is_open)
        tiles = shares_of(np.any(~self._is_baked, axis=1)) > 0
        shown = measured & is_open & (shares[objects] > _MENTIONED)
        edges = self._edges.where(shown)
        salience = self._excess[shown] * edges.lengths * np.where(is_exposed[shown], 1, 0.1)
        plainest = {owner: edge for owner, _, _, edge in self._of_each_part(edges, salience)}
        stride = np.sum(self._all.kinds == SEAM) / max(np.sum(self._edges.kinds == SEAM), 1)
        for owner, count, degrees, _ in self._of_each_part(edges, self._jumps[shown]):
            part, whole = corners.uses[owner], corners.objects[owner]
            text = "on UV seams where the shading normal jumps by up to {degrees} in "
            text += part.frame.target
            advice = "bake again, with padding: nexttan bake LOW HIGH -o OUT"
            if tiles[whole]:
                text += "; the map repeats across the mesh"
                advice = "move the islands so that the pattern meets, or hide the seam"
            has_cause = part.image in misread and shares[whole] > _NOTICEABLE
            is_noticeable = (is_plain[whole] or has_cause) and not tiles[whole]
            severity: Severity = "warning" if is_noticeable else "info"
            place = corners.middle(edges, plainest[owner])
            yield Fault(
                "seam", severity, text, advice, part, round(count * stride), degrees, place, "edge"
            )


def _heights(corners: Floats, start: Numbers, end: Numbers) -> Floats:
    """Of (n, 3, 2) triangles, over the edges from `start` to `end`."""
    rows = np.arange(len(corners))
    lengths = np.linalg.norm(corners[rows, end] - corners[rows, start], axis=1)
    heights: Floats = 2 * np.abs(uv_areas(corners)) / np.maximum(lengths, 1e-9)
    return heights


def depths_below(samples: AreaSamples, world: Floats) -> Floats:
    """By how many degrees each of these normals points behind its triangle."""
    heights = dots(world, unit(area_vectors(samples.surface.positions)))
    degrees: Floats = np.degrees(np.arcsin(np.nan_to_num(-heights).clip(-1, 1)))
    return degrees


def below_surface(shaded: Shaded, samples: AreaSamples, texels: Floats) -> Iterator[Fault]:
    """`texels` are the map's normals at the samples."""
    lot, slot = shaded.lot, shaded.lot.first.slot
    counts = np.maximum(np.bincount(samples.owners, minlength=len(lot.uses)), 1)

    def shares_of(depths: Floats) -> Doubles:
        return np.bincount(samples.owners, depths > _BELOW_DEGREES, len(counts)) / counts

    def is_enough(tilt: int) -> bool:
        limited = encode(texels, dtype=np.float32, signed=True, max_tilt=tilt)
        return bool(
            shares_of(depths_below(samples, samples.to_world(limited))).max() <= NOTICEABLE / 2
        )

    shares = shares_of(sampled := depths_below(samples, samples.to_world(texels)))
    if shares.max() <= NOTICEABLE or not slot:
        return
    tilt = next(filter(is_enough, _TILTS), None) if slot.strength == 1 else None
    remedies = () if tilt is None else ((LimitTilt(slot.texture, tilt),),)
    degrees = np.zeros(len(lot), np.float32)
    np.maximum.at(degrees, samples.triangles, sampled)
    severities: list[Severity | None] = [
        "warning" if share > 5 * NOTICEABLE else "info" if share > NOTICEABLE else None
        for share in shares
    ]
    for fault in lot.faults(
        "normal-below-surface",
        degrees > _BELOW_DEGREES,
        "where the shading normal points up to {degrees} behind the surface, which leaks light",
        "harden those edges or add geometry, so that normals lean less, and bake again",
        severities,
        degrees,
    ):
        yield fault._replace(remedies=remedies, is_safe=False)
