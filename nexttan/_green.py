"""Which way a normal map's green points, told from its curl.

Slopes (p, q) that come from a height have dp/dv = dq/du. With green inverted, dp/dv = -dq/du. Each
small tile of the map votes for the one that fits, so that no island's border can outweigh the rest.
Inverted red looks the same as inverted green, and ridges along one axis say nothing.
"""

from typing import Literal, NamedTuple

import numpy as np

from nexttan._checks import Floats, Mask

Verdict = Literal["up", "down", "undecided"]

_NOISE = 0.006  # a change of slope from texel to texel that 8-bit rounding can explain
_LOUDEST = 0.05  # and the one past which a texel counts no more
_TILE_MARGIN = 0.15
_FEWEST_VOTES, _MAJORITY, _OVERALL_MARGIN = 8, 0.9, 0.05
_SMALLEST_SIDE = 8


class GreenVote(NamedTuple):
    """`agreeing` of the `voting` tiles are for the verdict."""

    green: Verdict
    agreeing: int = 0
    voting: int = 0


def vote_on_green(normals: Floats, usable: Mask) -> GreenVote:
    """The direction of a (height, width, 3) map that was decoded as green up, from its `usable`
    texels. Where relief is too broad to show between neighbours, coarser levels are asked."""
    slopes = normals[..., :2] / np.maximum(normals[..., 2:], 0.2)
    usable = usable & np.isfinite(slopes).all(axis=-1)
    p, q = (np.where(usable, slopes[..., k], 0) for k in (0, 1))
    while min(usable.shape) >= _SMALLEST_SIDE:
        if (vote := _vote(p, q, usable)).green != "undecided":
            return vote
        p, q, usable = _tile_sums(p, 2) / 4, _tile_sums(q, 2) / 4, _tile_sums(usable, 2) == 4
    return GreenVote("undecided")


def _vote(p: Floats, q: Floats, usable: Mask) -> GreenVote:
    # Both at the middle of each 2 x 2 cell. Rows run down, against v.
    dp_dv = (p[:-1, :-1] - p[1:, :-1] + p[:-1, 1:] - p[1:, 1:]) / 2
    dq_du = (q[:-1, 1:] - q[:-1, :-1] + q[1:, 1:] - q[1:, :-1]) / 2
    whole = usable[:-1, :-1] & usable[1:, :-1] & usable[:-1, 1:] & usable[1:, 1:]
    size = np.maximum(np.abs(dp_dv), np.abs(dq_du))
    weights = np.minimum(size, _LOUDEST) * (whole & (size > _NOISE))
    agreement = weights * 2 * dp_dv * dq_du / np.maximum(dp_dv**2 + dq_du**2, _NOISE**2)

    side = int(np.clip(min(usable.shape) // 8, 2, 32))
    doubt = side * _LOUDEST / 2  # so that a few cells do not make a vote
    tiles = _tile_sums(agreement, side) / (_tile_sums(weights, side) + doubt)
    up, down = int((tiles > _TILE_MARGIN).sum()), int((tiles < -_TILE_MARGIN).sum())
    agreeing, lead = max(up, down), np.sign(up - down) * agreement.sum(dtype=np.float64)
    if agreeing < max(_FEWEST_VOTES, _MAJORITY * (up + down)):
        return GreenVote("undecided")
    if lead < _OVERALL_MARGIN * weights.sum(dtype=np.float64):
        return GreenVote("undecided")
    return GreenVote("up" if up > down else "down", agreeing, up + down)


def _tile_sums(image: Floats | Mask, side: int) -> Floats:
    rows, columns = len(image) // side, image.shape[1] // side
    strips = image[: rows * side].reshape(rows, side, -1).sum(axis=1, dtype=np.float32)
    sums: Floats = sum(
        (strips[:, k : columns * side : side] for k in range(1, side)),
        strips[:, : columns * side : side],
    )
    return sums
