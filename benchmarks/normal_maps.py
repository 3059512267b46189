"""Per-texel functions on a 4096 x 4096 map, beside the cost of only touching their memory."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from timing import milliseconds, print_table, race

import nexttan as nt
from nexttan import _core

SIDE = 4096
Array = NDArray[Any]


def numpy_unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def numpy_decode(texels: Array) -> Array:
    xy = texels.astype(np.float32) * np.float32(2 / 255) - 1
    z = np.sqrt(np.maximum(0, 1 - (xy * xy).sum(axis=-1, keepdims=True)))
    return numpy_unit(np.concatenate([xy, z], axis=-1))


def numpy_rnm(base: Array, detail: Array) -> Array:
    t, u = base + np.float32([0, 0, 1]), detail * np.float32([-1, -1, 1])
    return numpy_unit(t * (t * u).sum(axis=-1, keepdims=True) / t[..., 2:] - u)


def on_threads(count: int | None, run: Callable[[], Array]) -> Callable[[], Array]:
    return lambda: (nt.set_threads(count), run())[1]


def extra_bytes(run: Callable[[], Array]) -> int:
    """The most that a call holds besides its result, in Python, NumPy and the core."""
    _core.take_peak_scratch()
    tracemalloc.start()
    result = run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - result.nbytes + _core.take_peak_scratch()


def compare(run: Callable[[], Array], floor: Callable[[], Array]) -> list[str]:
    best = race({"floor": floor, "one": on_threads(1, run), "all": on_threads(None, run)}, 1.0)
    ratios = [f"{milliseconds(best[k])}, {best[k] / best['floor']:.2f}x" for k in ("one", "all")]
    return [milliseconds(best["floor"]), *ratios, f"{extra_bytes(run) / 1024:.0f} KiB"]


def main() -> None:
    random = np.random.default_rng(0)
    xy = random.integers(40, 216, (SIDE, SIDE, 2), np.uint8)
    a = nt.decode(xy)
    b, xyz = a[::-1].copy(), nt.encode(a)
    mask = random.random((SIDE, SIDE), np.float32)
    floors = {"np.ones": lambda: np.ones(a.shape, np.float32), "a + b": lambda: a + b}
    jobs = [
        ("decode, 2 x 8 bits", lambda: nt.decode(xy), "np.ones", "2x"),
        ("rnm", lambda: nt.rnm(a, b), "a + b", "1.5x"),
        ("decode, 3 x 8 bits", lambda: nt.decode(xyz), "np.ones", ""),
        ("encode, 3 x 8 bits", lambda: nt.encode(a), "np.ones", ""),
        ("rnm with a mask", lambda: nt.blend(a, b, weight=mask), "a + b", ""),
        ("strength", lambda: nt.strength(a, 2), "a + b", ""),
        ("to_world", lambda: nt.to_world(a, b, [1, 0, 0, 1]), "a + b", ""),
    ]
    print(f"{SIDE} x {SIDE}, {nt.info().simd}\n")
    print_table(
        ["job", "target", "floor", "", "1 thread", f"{nt.info().threads} threads", "extra memory"],
        [[job, aim, floor, *compare(run, floors[floor])] for job, run, floor, aim in jobs],
    )

    rows = []
    for job, ours, plain in [
        (jobs[0][0], jobs[0][1], lambda: numpy_decode(xy)),
        (jobs[1][0], jobs[1][1], lambda: numpy_rnm(a, b)),
    ]:
        best = race({"ours": ours, "plain": plain}, 0)
        rows.append([job, milliseconds(best["plain"]), f"{best['plain'] / best['ours']:.0f}x"])
    print_table(["job", "plain NumPy", "nexttan is faster by"], rows)


if __name__ == "__main__":
    main()
