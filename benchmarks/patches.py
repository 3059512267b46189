"""Sphere patches and transforms against the same formulas in NumPy."""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from timing import milliseconds, print_table, race

import nexttan as nt

Doubles = NDArray[np.float64]
FRAME = nt.frame((1, 2, 3), (0, 1, 0))
A, B, SIDE = 0.3, 0.2, 4096


def numpy_directions(i: Doubles, j: Doubles) -> Doubles:
    s = -A + (i - 0.5) * (2 * A / SIDE)
    t = -B + (j - 0.5) * (2 * B / SIDE)
    p = (FRAME.c + s[..., None] * FRAME.e1) + t[..., None] * FRAME.e2
    return p / np.sqrt((p * p).sum(axis=-1, keepdims=True))


def numpy_directions_by_component(i: Doubles, j: Doubles) -> Doubles:
    """The same bytes again, arranged to avoid NumPy's slow loops over a last axis of 3."""
    s = -A + (i - 0.5) * (2 * A / SIDE)
    t = -B + (j - 0.5) * (2 * B / SIDE)
    x, y, z = ((FRAME.c[k] + s * FRAME.e1[k]) + t * FRAME.e2[k] for k in range(3))
    length = np.sqrt((x * x + y * y) + z * z)
    out = np.empty((*length.shape, 3))
    for k, component in enumerate((x, y, z)):
        np.divide(component, length, out=out[..., k])
    return out


def directions() -> None:
    i = np.arange(1.0, SIDE + 1)
    j = i[:, None]
    for rival in (numpy_directions, numpy_directions_by_component):
        assert np.array_equal(rival(i, j[:64]), nt.dir(FRAME, A, B, SIDE, SIDE, i, j[:64]))
    times = race(
        {
            "nt.dir": lambda: nt.dir(FRAME, A, B, SIDE, SIDE, i, j),
            "NumPy, the formula as written": lambda: numpy_directions(i, j),
            "NumPy, by component": lambda: numpy_directions_by_component(i, j),
            "np.ones of the output": lambda: np.ones((SIDE, SIDE, 3)),
        }
    )
    targets = {"NumPy, the formula as written": "8x"}
    print_table(
        [f"{SIDE} x {SIDE} directions", "time", "times nt.dir", "target"],
        [
            [name, milliseconds(time), f"{time / times['nt.dir']:.1f}x", targets.get(name, "")]
            for name, time in times.items()
        ],
    )


def terrain(n: Doubles) -> NDArray[np.float32]:
    return (np.sin(40 * n[:, 0]) * np.sin(50 * n[:, 1])).astype(np.float32)


def scrolling_row(side: int) -> list[str]:
    def bake() -> nt.patch.Window:
        return nt.patch.Window(FRAME, A, B, side, side, terrain)

    def scroll_by(columns: int) -> Callable[[], object]:
        window, origins = bake(), itertools.count(columns, columns)
        return lambda: window.scroll((next(origins), 0))

    whole = race({"bake": bake}, 0)["bake"]
    one, many = race({"1": scroll_by(1), "16": scroll_by(16)}, 0.3).values()
    per_texel = f"{1e9 * one / side:.0f} ns"
    return [f"{side} x {side}", *map(milliseconds, (whole, many, one)), per_texel]


def scrolling() -> None:
    print(
        "Target: one column costs in proportion to the band, so its cost a texel does not grow.\n"
    )
    print_table(
        ["window", "fresh bake", "16 columns", "1 column", "1 column, a texel"],
        [scrolling_row(side) for side in (1024, 2048, SIDE)],
    )


def transforms(count: int = 1_000_000) -> None:
    rng = np.random.default_rng(0)
    matrices = (np.eye(3, 4) + rng.normal(0, 0.1, (64, 3, 4))).astype(np.float32)
    transform, linear = nt.Transform(matrices[0]), matrices[0, :, :3]
    v = rng.random((count, 3), np.float32)
    joints = rng.integers(0, 64, (count, 4), np.uint16)
    weights = rng.dirichlet(np.ones(4), count).astype(np.float32)

    def unit(n: NDArray[np.float32]) -> NDArray[np.float32]:
        return n / np.sqrt(np.einsum("vi,vi->v", n, n))[:, None]

    def numpy_skin() -> object:
        blend = np.einsum("vk,vkij->vij", weights, matrices[joints])
        normals = unit(np.einsum("vji,vj->vi", np.linalg.inv(blend[..., :3]), v))
        return np.einsum("vij,vj->vi", blend[..., :3], v) + blend[..., 3], normals

    pairs = {
        "points": (lambda: transform.points(v), lambda: v @ linear.T + matrices[0, :, 3]),
        "normals": (lambda: transform.normals(v), lambda: unit(v @ np.linalg.inv(linear))),
        "skinned positions and normals": (
            lambda: nt.skin(v, joints, weights, matrices, normals=v),
            numpy_skin,
        ),
    }
    rows = []
    for name, (ours, theirs) in pairs.items():
        fast, slow = race({"nexttan": ours, "NumPy": theirs}, 0.5).values()
        rows.append([name, milliseconds(fast), milliseconds(slow), f"{slow / fast:.1f}x"])
    print_table([f"{count:,} vertices", "nexttan", "NumPy in float32", "speed-up"], rows)


if __name__ == "__main__":
    directions()
    scrolling()
    transforms()
