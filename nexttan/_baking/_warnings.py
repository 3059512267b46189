"""What a user should hear about a bake, in words that say what to do."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from nexttan._baking._distances import spread_probes
from nexttan._baking._error import degrees_between
from nexttan._baking._pair import BakePair
from nexttan._baking._parts import HighPart
from nexttan._baking._result import Bake
from nexttan._base._checks import Floats
from nexttan._base._notes import Note
from nexttan._base._wording import some_of
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._edges import HARD_GAP
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import QuadRule, UVOrigin
from nexttan._maps._udim import reaches_outside, repeat_on_first_tile, tiles_of

#: A few rays pass the open edges of any high mesh; more than this share is a wrong setting.
MANY_MISSES = 0.01
#: Few normals of a sound bake point into the low mesh, and only where the two differ most.
_MANY_REVERSED = 0.1
#: A low mesh with over so many times the high one's corners was probably given in its place.
_SWAPPED = 4
#: Skew shows if, at this share of so many probes, upright rays find a normal that many degrees off.
_SKEWED_SHARE, _SKEW_PROBES, _SKEWED_DEGREES = 0.0005, 2**13, 15
#: Of a hard surface's flat faces, at least this share is flat in the high mesh too.
_LEVEL_SHARE = 0.25


def about_layout(uvs: Floats, uv_origin: UVOrigin, tile: int) -> Iterator[Note]:
    uvs = repeat_on_first_tile(uvs, uv_origin)
    outside = reaches_outside(uvs, uv_origin, tile)
    if outside.any():
        others = sorted(set(tiles_of(uvs[outside], uv_origin).tolist()) - {0, tile})
        listed = some_of(map(str, others))
        yield Note(
            "uvs-outside",
            f"{outside.sum():,} of {len(uvs):,} triangles have UVs outside tile {tile}, "
            "which are not baked" + (f"; other tiles in use: {listed}" if others else ""),
        )


def about_cut(meshes: Iterable[Mesh], quads: QuadRule) -> Iterator[Note]:
    sizes = [mesh.face_sizes for mesh in meshes if mesh.face_sizes is not None]
    if count := sum(int(np.count_nonzero(some > 3)) for some in sizes):
        yield Note(
            "cut-not-written",
            f"quads and polygons ({count:,}) were cut into triangles by the rule {quads!r}, and "
            "that cut is not written out; an engine that cuts them otherwise will shade them "
            "wrongly, so triangulate the low mesh first, or bake to GLB",
        )


def about_tangents(meshes: Iterable[Mesh], frame: MapFrame) -> Iterator[Note]:
    needs_them = frame.engine.needs_tangents and frame.space == "tangent"
    if needs_them and any(mesh.tangents is None for mesh in meshes):
        yield Note(
            "needs-tangents",
            f"the low mesh has no tangents, and {frame.target} computes none, so it would read "
            "this map in another basis; add them with `nexttan tangents`, or bake to GLB",
        )


def about_order(lows: Iterable[Mesh], highs: Iterable[Mesh]) -> Iterator[Note]:
    low, high = (sum(mesh.corner_count for mesh in meshes) for meshes in (lows, highs))
    if low > _SWAPPED * high:
        yield Note(
            "files-swapped",
            f"the low mesh has {low / high:,.0f} times as many corners as the high one; "
            "the low mesh comes first",
        )


def about_reach(pairs: Iterable[BakePair]) -> Iterator[Note]:
    if far := [pair for pair in pairs if pair.is_far_apart]:
        yield Note(
            "far-apart",
            f"rays had to reach {max(far[0].front, far[0].back):.4g} from a low mesh that is "
            f"{far[0].low.diagonal:.4g} across; check that both meshes have the same units",
        )


def about_skew(pairs: Iterable[BakePair]) -> Iterator[Note]:
    if any(map(_is_skewed, pairs)):
        yield Note(
            "skewed",
            "details on flat faces lean, since rays follow the averaged normals; "
            "--deskew would set them upright",
        )


def _is_skewed(pair: BakePair) -> bool:
    """Whether upright rays would find other detail on flat faces, away from their creases."""
    low, settings = pair.low, pair.settings
    if settings.deskew or settings.mask is not None or low.has_cage:
        return False
    is_flat = np.abs(low.upright - low.upright[:, :1]).max(axis=(1, 2)) < HARD_GAP
    triangles, weights = spread_probes(low.surface.positions, _SKEW_PROBES)
    triangles, weights = triangles[is_flat[triangles]], weights[is_flat[triangles]]
    if not len(triangles):
        return False
    shares = pair.creases.shares(triangles, weights)
    leaning, upright = (pair.cast(triangles, weights, own)[1] for own in (None, shares))
    seen = pair.high.normals_at(upright)
    differs = degrees_between(pair.high.normals_at(leaning), seen) > _SKEWED_DEGREES
    shows = differs & (shares == 1)
    # The two also differ where a flat face stands for a rounded one, and there neither is better.
    is_level = upright.found & (degrees_between(seen, low.upright[triangles, 0]) < 1)
    return bool(is_level.mean() > _LEVEL_SHARE and shows.sum() > _SKEWED_SHARE * _SKEW_PROBES)


def about_colors(parts: Iterable[HighPart], names: Collection[str]) -> Iterator[Note]:
    def is_plain(part: HighPart) -> bool:
        is_white = min(part.factors.get("color", (1,))) == 1
        return is_white and part.mesh.colors is None and "color" not in part.textures

    if "color" in names and all(map(is_plain, parts)):
        yield Note("no-color", "the high mesh has no colours, so the colour map is white")


def about_texels(result: Bake) -> Iterator[Note]:
    covered, missed, overlapped = (
        int(np.count_nonzero(mask)) for mask in (result.covered, result.missed, result.overlapped)
    )
    if not covered:
        yield Note(
            "nothing-covered",
            "no texel is covered; check the low mesh's UVs, the tile and the size",
        )
    if overlapped:
        yield Note(
            "uvs-overlap",
            f"UVs overlap on {overlapped:,} of {covered:,} texels, which show the first face "
            "there; move stacked or mirrored copies over by one whole UV unit",
        )
    if missed > MANY_MISSES * covered:
        yield Note(
            "rays-missed",
            f"rays missed the high mesh on {missed:,} of {covered:,} texels, which keep the low "
            "mesh's normal; check that the meshes lie in one place, with one up axis, and face "
            "outward, or pass --two-sided if the high one's winding is arbitrary; then raise back "
            "and front, or widen the cage",
        )
    if result.space == "tangent":
        reversed_ = int(np.count_nonzero((result.normals[..., 2] < 0) & result.covered))
        if reversed_ > _MANY_REVERSED * covered:
            yield Note(
                "normals-reversed",
                f"normals point into the low mesh on {reversed_:,} of {covered:,} texels; check "
                "that each mesh's normals agree with its winding, and that a cage has the low "
                "mesh's order of faces",
            )
