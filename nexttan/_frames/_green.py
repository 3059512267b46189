"""Which way a normal map's green points, told from its curl.

Slopes (p, q) that come from a height have dp/dv = dq/du. With green inverted, dp/dv = -dq/du. Each
small tile of the map votes for the one that fits, so that no island's border can outweigh the rest.
Inverted red looks the same as inverted green, and ridges along one axis say nothing.

A baked map also has the curl of its mesh's turning frames, which can take either sign. That part is
faint and smooth, so a faint verdict must still hold once the local mean is taken away.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from nexttan._base._checks import Floats, Mask

Verdict = Literal["up", "down", "undecided"]

_NOISE = 0.006  # a change of slope from texel to texel that 8-bit rounding can explain
_LOUDEST = 0.05  # and the one past which a texel counts no more
_TILE_MARGIN, _DETAIL_MARGIN = 0.15, 0.15
_FEWEST_VOTES, _MAJORITY = 24, 0.9
_SMALLEST_SIDE = 32
_WINDOW = 5
_FAINT = 0.05  # of all the change in the slopes


class GreenVote(NamedTuple):
    green: Verdict
    evidence: str = ""


_UNDECIDED = GreenVote("undecided")


def vote_on_green(normals: Floats, usable: Mask) -> GreenVote:
    """The direction of a (height, width, 3) map that was decoded as green up, from its `usable`
    texels. Where relief is too broad to show between neighbours, coarser levels are asked."""
    with np.errstate(invalid="ignore"):
        slopes = normals[..., :2] / np.maximum(normals[..., 2:], 0.2)
    usable = usable & np.isfinite(slopes).all(axis=-1)
    p, q = (np.where(usable, slopes[..., k], 0) for k in (0, 1))
    while min(usable.shape) >= _SMALLEST_SIDE:
        if (vote := _vote_of_level(p, q, usable)) != _UNDECIDED:
            return vote
        p, q, usable = _tile_sums(p, 2) / 4, _tile_sums(q, 2) / 4, _tile_sums(usable, 2) == 4
    return _UNDECIDED


def _vote_of_level(p: Floats, q: Floats, usable: Mask) -> GreenVote:
    # Both at the middle of each 2 x 2 cell. Rows run down, against v.
    dp_dv: Floats = (p[:-1, :-1] - p[1:, :-1] + p[:-1, 1:] - p[1:, 1:]) / np.float32(2)
    dq_du: Floats = (q[:-1, 1:] - q[:-1, :-1] + q[1:, 1:] - q[1:, :-1]) / np.float32(2)
    whole = _over_windows(np.logical_and, usable, 2)
    side = int(np.clip(min(np.sqrt(usable.sum()), *usable.shape) // 8, 4, 32))
    if (vote := _vote(dp_dv, dq_du, whole, side, 0)) == _UNDECIDED:
        return vote
    change = dp_dv**2 + dq_du**2 + np.diff(p[1:]) ** 2 + np.diff(q[:, 1:], axis=0) ** 2
    weights = np.minimum(np.sqrt(change), _LOUDEST) * whole
    shares = weights * 2 * dp_dv * dq_du / np.maximum(change, _NOISE**2)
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


def _tile_sums(image: Floats | Mask, side: int) -> Floats:
    rows, columns = len(image) // side, image.shape[1] // side
    strips = image[: rows * side].reshape(rows, side, -1).sum(axis=1, dtype=np.float32)
    sums: Floats = reduce(np.add, (strips[:, k : columns * side : side] for k in range(side)))
    return sums
