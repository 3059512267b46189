"""Ten million bilinear samples beside SciPy and OpenCV, then resizing and mip chains."""

import importlib.util
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from timing import milliseconds, print_table, race

import nexttan as nt

ROWS, COLUMNS = 2500, 4000  # remap takes its coordinates as an image
SIDE = 2048
Floats = NDArray[np.float32]
Rivals = dict[str, Callable[[], object]]
HAS_SCIPY, HAS_OPENCV = (importlib.util.find_spec(name) for name in ("scipy", "cv2"))


def warp() -> Floats:
    """A turned and rippled view of the texture, so that neighbours read nearby texels."""
    y, x = np.ogrid[0 : 1 : ROWS * 1j, 0 : 1 : COLUMNS * 1j]
    u = 0.15 + 0.8 * x - 0.1 * y + 0.02 * np.sin(20 * y)
    v = 0.05 + 0.8 * y + 0.1 * x + 0.02 * np.sin(20 * x)
    return np.stack([u, v], axis=-1, dtype=np.float32)


def samplers(image: Floats, uvs: Floats) -> Rivals:
    """Each gets float32 coordinates in its own form, made beforehand, and gives float32."""
    rivals: Rivals = {
        "nexttan": partial(nt.texture.sample, image, uvs, wrap="edge", uv_origin="top-left")
    }
    x, y = (uvs[..., k] * SIDE - 0.5 for k in range(2))
    if HAS_SCIPY and image.ndim == 2:  # it has no channels
        from scipy.ndimage import map_coordinates

        rivals["scipy"] = partial(map_coordinates, image, np.stack([y, x]), order=1, mode="nearest")
    if HAS_OPENCV:
        import cv2

        edge = cv2.BORDER_REPLICATE
        rivals["opencv"] = partial(cv2.remap, image, x, y, cv2.INTER_LINEAR, borderMode=edge)
    return rivals


def beside(times: dict[str, float], peer: str) -> str:
    if peer not in times:
        return "-"
    return f"{milliseconds(times[peer])} ({times[peer] / times['nexttan']:.1f}x)"


def compare_sampling(rng: np.random.Generator) -> None:
    rows = []
    for name, uvs in (("warp", warp()), ("random", rng.random((ROWS, COLUMNS, 2), np.float32))):
        for texel in ((), (3,), (4,)):
            times = race(samplers(rng.random((SIDE, SIDE, *texel), np.float32), uvs), 1)
            ours = milliseconds(times["nexttan"])
            rows.append(
                [name, *(texel or [1]), ours, beside(times, "scipy"), beside(times, "opencv")]
            )
    print(
        f"Ten million bilinear samples of {SIDE} x {SIDE} float32, on {nt.info().threads} threads\n"
    )
    header = ["coordinates", "channels", "nexttan", "map_coordinates (target 5x)", "cv2.remap"]
    print_table(header, rows)


def compare_resizing(rng: np.random.Generator) -> None:
    image = rng.random((SIDE, SIDE, 3), np.float32)
    rows = []
    for side in (1024, 1500, 3000):
        rivals: Rivals = {"nexttan": partial(nt.texture.resize, image, side)}
        if HAS_OPENCV:
            import cv2

            how = cv2.INTER_AREA if side < SIDE else cv2.INTER_LINEAR
            rivals["opencv"] = partial(cv2.resize, image, (side, side), interpolation=how)
        times = race(rivals, 0.5)
        rows.append([f"resize to {side}", milliseconds(times["nexttan"]), beside(times, "opencv")])
    chains = (nt.texture.mip_chain, nt.texture.normal_mips)
    times = race({chain.__name__: partial(chain, image) for chain in chains}, 0.5)
    rows += [[name, milliseconds(seconds), "-"] for name, seconds in times.items()]
    print_table([f"{SIDE} x {SIDE} x 3 float32", "nexttan", "cv2.resize"], rows)


if __name__ == "__main__":
    compare_sampling(np.random.default_rng(0))
    compare_resizing(np.random.default_rng(1))
