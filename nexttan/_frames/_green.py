"""Which way a normal map's x and y point, told from its curl at every scale.

Slopes (p, q) that come from a height have dp/dv = dq/du. With green inverted, dp/dv = -dq/du. Each
small tile of the map votes for the one that fits, so that no island's border can outweigh the rest.
Inverted red looks the same as inverted green, and ridges along one axis say nothing. Where x and y
are swapped, the same holds of dq/dv and dp/du.

A baked map also has the curl of its mesh's turning frames, which can take either sign. That part is
faint and smooth, so a faint verdict must still hold once the local mean is taken away.

Layers can disagree: pores or scratches that were stamped on a bake may have the other green. So
the map is mixed if two scales disagree, or if plain shapes, such as rivets, contradict the rest.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._frames._readings import Axes
from nexttan._maps._resizing import resize

Verdict = Literal["up", "down", "mixed", "undecided"]

_NOISE = 0.006  # a change of slope from texel to texel that 8-bit rounding can explain
_LOUDEST = 0.05  # and the one past which a texel counts no more
_TILE_MARGIN, _DETAIL_MARGIN = 0.15, 0.15
_FEWEST_VOTES, _MAJORITY = 24, 0.9
_SMALLEST_SIDE = 32
_WINDOW = 5
_MOSTLY = 0.8  # of a coarser texel, which must be usable
_FAINT = 0.05  # of all the change in the slopes

_SHAPE_SIDE, _SHAPE_MARGIN = 8, 0.6
MANY_SHAPES, _FEWEST_SHAPES, _DISSENT = 12, 6, 0.12
_SWAP_MARGIN, _SHAPELESS = 0.2, 0.42  # of the curl's share in all change; noise has a half


class GreenVote(NamedTuple):
    green: Verdict
    evidence: str = ""


class Curl(NamedTuple):
    """`vote` is on the channel that holds y, which is red if the map `is_swapped`."""

    vote: GreenVote
    regions: frozenset[Verdict]
    """What the scales that have a majority voted for."""
    shapes: tuple[int, int]
    """The most plain shapes at any scale with green up, and with green down."""
    is_swapped: bool
    is_shapeless: bool
    """Whether it changes a lot, and yet at no scale like the slopes of a surface."""
    relief: float
    """The share of its texels that differ from their neighbours by more than rounding."""

    @property
    def axes(self) -> Axes | None:
        """What red and green hold, short of telling bumps from dents."""
        both: dict[Verdict, tuple[Axes, Axes]] = {"up": ("x,y", "y,x"), "down": ("x,-y", "y,-x")}
        return both[self.vote.green][self.is_swapped] if self.vote.green in both else None


class _Level(NamedTuple):
    """The change of the slopes at the middle of each 2 x 2 cell, and which cells are usable."""

    dp_du: Floats
    dp_dv: Floats
    dq_du: Floats
    dq_dv: Floats
    change: Floats
    """The sum of their squares."""
    whole: Mask

    def swapped(self) -> "_Level":
        return _Level(self.dq_du, self.dq_dv, self.dp_du, self.dp_dv, self.change, self.whole)

    def weights(self) -> Floats:
        weights: Floats = np.minimum(np.sqrt(self.change), _LOUDEST) * self.whole
        return weights


_UNDECIDED = GreenVote("undecided")


def slopes_of(normals: Floats, usable: Mask) -> tuple[Floats, Floats, Mask]:
    """x and y over z, or zero where a texel is not usable or not finite; and which are left."""
    with np.errstate(invalid="ignore", over="ignore"):
        z = np.maximum(normals[..., 2], 0.2)
        p, q = normals[..., 0] / z, normals[..., 1] / z
        usable = usable & (np.abs(p) + np.abs(q) < 1e6)
    return np.where(usable, p, 0), np.where(usable, q, 0), usable


def vote_on_green(normals: Floats, usable: Mask) -> GreenVote:
    """The direction of a (height, width, 3) map that was decoded as green up, from its `usable`
    texels. It is undecided if x and y are swapped."""
    curl = read_curl(*slopes_of(normals, usable))
    return _UNDECIDED if curl.is_swapped else curl.vote


def read_curl(p: Floats, q: Floats, usable: Mask) -> Curl:
    """What the result of `slopes_of` says of the map's axes."""
    levels = list(_levels(p, q, usable))
    shares = [share for level in levels if (share := _curl_shares(level)) is not None]
    gaps = [share[:2].min() - share[2:].min() for share in shares]
    is_swapped = bool(gaps) and max(gaps) > _SWAP_MARGIN and min(gaps) > -_SWAP_MARGIN / 2
    levels = [level.swapped() for level in levels] if is_swapped else levels
    votes = [vote for level in levels if (vote := _vote_of_level(level)) != _UNDECIDED]
    shapes = np.array([_count_shapes(level) for level in levels[:3]], int).reshape(-1, 2)
    vote, (up, down) = _verdict(votes, shapes), shapes.max(axis=0, initial=0).tolist()
    if is_swapped and not votes:  # one decal that was turned is no reason to turn the whole map
        vote = _UNDECIDED
    is_shapeless = bool(shares) and vote == _UNDECIDED and np.min(shares) > _SHAPELESS
    regions = frozenset(each.green for each in votes)
    relief = _relief(levels[0]) if levels else 0
    return Curl(vote, regions, (up, down), bool(is_swapped), bool(is_shapeless), relief)


def _relief(level: _Level) -> float:
    changing = np.count_nonzero(level.whole & (level.change > 4 * _NOISE**2))
    return int(changing) / max(int(np.count_nonzero(level.whole)), 1)


def _levels(p: Floats, q: Floats, usable: Mask) -> Iterator[_Level]:
    while min(usable.shape) >= _SMALLEST_SIDE:
        parts = (*_differences(p), *_differences(q))
        change = reduce(np.add, (part * part for part in parts))
        yield _Level(*parts, change, _over_windows(np.logical_and, usable, 2))
        p, q, usable = _halved(p, q, usable)


def _halved(p: Floats, q: Floats, usable: Mask) -> tuple[Floats, Floats, Mask]:
    """With a wide filter, or a fine weave would alias into broad relief of either direction."""
    size = usable.shape[1] // 2, len(usable) // 2
    shares = resize(usable.view(np.uint8), size, filter="tent")
    kept = shares > _MOSTLY
    gains = kept / np.maximum(shares, _MOSTLY)
    p, q = (np.multiply(resize(image, size, filter="tent"), gains) for image in (p, q))
    return p, q, kept


def _differences(image: Floats) -> tuple[Floats, Floats]:
    """Along u and v. Rows run down, against v."""
    half: Floats = image / np.float32(2)
    rising, falling = half[:-1, 1:] - half[1:, :-1], half[1:, 1:] - half[:-1, :-1]
    return np.add(rising, falling), np.subtract(rising, falling)


def _curl_shares(level: _Level) -> Doubles | None:
    """Of all change, the curl's share when read as x,y; x,-y; y,x and y,-x. None if it is quiet."""
    step = max(1, min(level.whole.shape) // 255) | 1  # odd, to miss the blocks of a codec
    some = _Level._make(part[::step, ::step] for part in level)
    weights = some.weights() * (some.change > 4 * _NOISE**2)
    if (total := weights.sum(dtype=np.float64)) < 100 * _LOUDEST:
        return None
    weights /= np.maximum(some.change, _NOISE**2)
    pairs = (some.dp_dv, some.dq_du), (some.dq_dv, some.dp_du)
    curls = (a + sign * b for a, b in pairs for sign in (-1, 1))
    shares: Doubles = np.array([(weights * c * c).sum(dtype=np.float64) for c in curls]) / total
    return shares


def _verdict(votes: list[GreenVote], shapes: NDArray[np.intp]) -> GreenVote:
    """From each scale's majority, the finest first, and its plain shapes, up and down."""
    if len({vote.green for vote in votes}) > 1:
        broad = next(vote.green for vote in votes if vote.green != votes[0].green)
        text = f"its fine detail has green {votes[0].green}, and its broad relief green {broad}"
        return GreenVote("mixed", text)
    up, down = shapes.sum(axis=0)
    against = {"up": shapes[:, 1], "down": shapes[:, 0]}[
        votes[0].green if votes else "up" if up > down else "down"
    ]
    if ((against >= _FEWEST_SHAPES) & (against > _DISSENT * shapes.sum(axis=1))).any():
        return GreenVote("mixed", f"{up:,} of its plain shapes have green up, and {down:,} down")
    if votes or max(up, down) < MANY_SHAPES or min(up, down) > (1 - _MAJORITY) * (up + down):
        return votes[0] if votes else _UNDECIDED
    evidence = f"by {max(up, down):,} of its {up + down:,} plain shapes"
    return GreenVote("up" if up > down else "down", evidence)


def _count_shapes(level: _Level) -> tuple[int, int]:
    """The small tiles whose relief is strong and bends both ways, with green up and with down."""
    weights = level.whole / np.maximum(level.change, _LOUDEST**2)
    dp_dv, dq_du = level.dp_dv * weights, level.dq_du * weights
    side, cells = _SHAPE_SIDE, _SHAPE_SIDE**2
    shared = 2 * _tile_sums(dp_dv * level.dq_du, side)
    apart = _tile_sums(dp_dv * level.dp_dv + dq_du * level.dq_du, side)
    agreement = shared / (apart + cells / 16)
    return int((agreement > _SHAPE_MARGIN).sum()), int((agreement < -_SHAPE_MARGIN).sum())


def _vote_of_level(level: _Level) -> GreenVote:
    dp_dv, dq_du, whole = level.dp_dv, level.dq_du, level.whole
    side = int(np.clip((min(np.sqrt(np.count_nonzero(whole)), *whole.shape) + 1) // 8, 4, 32))
    if (vote := _vote(dp_dv, dq_du, whole, side, 0)) == _UNDECIDED:
        return vote
    weights = level.weights()
    shares = weights * 2 * dp_dv * dq_du / np.maximum(level.change, _NOISE**2)
    if shares.sum() * (1 if vote.green == "up" else -1) > _FAINT * weights.sum():
        return vote
    whole = _over_windows(np.logical_and, whole, _WINDOW)
    of_detail = _vote(_detail(dp_dv), _detail(dq_du), whole, side, _DETAIL_MARGIN)
    return vote if vote.green == of_detail.green else _UNDECIDED


def _vote(dp_dv: Floats, dq_du: Floats, whole: Mask, side: int, margin: float) -> GreenVote:
    """`margin` is the least agreement over the whole map, on a scale from -1 to 1."""
    size = np.maximum(np.abs(dp_dv), np.abs(dq_du))
    weights = np.minimum(size, _LOUDEST) * (whole & (size > _NOISE))
    agreement = weights * 2 * dp_dv * dq_du / np.maximum(dp_dv**2 + dq_du**2, _NOISE**2)

    doubt = side * _LOUDEST / 2  # so that a few cells do not make a vote
    tiles = _tile_sums(agreement, side) / (_tile_sums(weights, side) + doubt)
    up, down = int((tiles > _TILE_MARGIN).sum()), int((tiles < -_TILE_MARGIN).sum())
    agreeing, lead = max(up, down), np.sign(up - down) * agreement.sum(dtype=np.float64)
    if agreeing < max(_FEWEST_VOTES, _MAJORITY * (up + down)):
        return _UNDECIDED
    if lead < margin * weights.sum(dtype=np.float64):
        return _UNDECIDED
    evidence = f"by {agreeing:,} of the {up + down:,} regions that show a direction"
    return GreenVote("up" if up > down else "down", evidence)


def _detail(image: Floats) -> Floats:
    rim = _WINDOW // 2
    detail: Floats = image[rim:-rim, rim:-rim] - _over_windows(np.add, image, _WINDOW) / _WINDOW**2
    return detail


def _over_windows(join: Callable[[Any, Any], Any], image: Any, side: int) -> Any:
    """`join` over each square that lies wholly inside the image."""
    rows = reduce(join, (image[k : len(image) - side + 1 + k] for k in range(side)))
    return reduce(join, (rows[:, k : rows.shape[1] - side + 1 + k] for k in range(side)))


def _tile_sums(image: NDArray[Any], side: int) -> Floats:
    rows, columns = len(image) // side, image.shape[1] // side
    strips = image[: rows * side].reshape(rows, side, -1).sum(axis=1, dtype=np.float32)
    sums: Floats = reduce(np.add, (strips[:, k : columns * side : side] for k in range(side)))
    return sums
