"""BC5's error and speed beside quicktex and etcpak, and the speed of the unit-vector encodings.

python benchmarks/bc5.py [FOLDER]   measures each image there whose name says it is a normal map.
"""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray
from PIL import Image
from timing import milliseconds, print_table, race

import nexttan as nt
from nexttan import analysis, codec

Array = NDArray[Any]

ASSETS = Path(__file__).resolve().parents[2] / "shared" / "assets"
NORMAL_MAP = re.compile(r"(normal(s|gl|dx|_\d+)?|_nor_.*|bc5_unorm)\.(png|jpg|exr)$", re.IGNORECASE)


def peers() -> dict[str, Callable[[bytes, int, int], bytes]]:
    """Each installed rival, as a function of 8-bit RGBA, width and height."""
    found = {}
    with suppress(ImportError):
        from quicktex import RawTexture
        from quicktex.s3tc.bc5 import BC5Encoder

        found["quicktex"] = lambda *image: (
            BC5Encoder().encode(RawTexture.frombytes(*image)).tobytes()
        )
    with suppress(ImportError):
        import etcpak

        found["etcpak"] = etcpak.compress_bc5
    return found


def read_normals(path: Path) -> Array:
    """The map with any z < 0 lifted to the horizon, since no BC5 encoder can keep it."""
    normals = nt.decode(oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT)[..., :3])
    return nt.decode(nt.encode(normals, dtype=np.float32, max_tilt=90))


def encoders(normals: Array) -> dict[str, Callable[[], Any]]:
    """The rivals take 8 bits, so they get the unit normals rounded to that, outside the timing."""
    height, width = normals.shape[:2]
    rgba = np.dstack([nt.encode(normals), np.full((height, width), 255, np.uint8)]).tobytes()
    rivals = {name: lambda run=run: run(rgba, width, height) for name, run in peers().items()}
    return {"nexttan": lambda: codec.encode_bc5(normals), **rivals}


def errors(normals: Array, blocks: Any) -> tuple[float, float, float]:
    """The mean, the 99th percentile, and the mean through a decoder that truncates to 8 bits."""
    size = normals.shape[1::-1]
    exact = analysis.angular_error(normals, nt.decode(codec.decode_bc5(blocks, size)))
    truncated = np.asarray(Image.frombytes("RGB", size, bytes(blocks), "bcn", (5, "BC5")))
    coarse = analysis.angular_error(normals, nt.decode(truncated, channels=2))
    return exact.mean(), np.percentile(exact, 99), coarse.mean()


def compare_errors(paths: list[Path]) -> None:
    rows = []
    for path in paths:
        normals = read_normals(path)
        found = [errors(normals, encode()) for encode in encoders(normals).values()]
        ours, *theirs = found
        ratios = np.divide(ours, np.min(theirs, axis=0)) if theirs else [np.nan] * 3
        name = f"{path.parent.name}/{path.name}".removeprefix("textures/")
        rows.append([name, *(f"{e[0]:.3f}" for e in found), *(f"{r:.2f}" for r in ratios)])
    print("Mean angular error in degrees, then nexttan's over the best rival's (target: under 1)\n")
    header = ["map", "nexttan", *peers(), "mean", "99th percentile", "mean, Pillow's 8-bit decoder"]
    print_table(header, rows)


def compare_speed(paths: list[Path]) -> None:
    largest = read_normals(max(paths, key=lambda path: path.stat().st_size))
    repeats = (4096 // min(largest.shape[:2]) + 1,) * 2
    normals = np.ascontiguousarray(np.tile(largest, (*repeats, 1))[:4096, :4096])
    rivals = encoders(normals)
    rows = [
        [name, milliseconds(seconds), f"{errors(normals, rivals[name]())[0]:.3f}"]
        for name, seconds in race(rivals).items()
    ]
    print(f"4096 x 4096, {nt.info().threads} threads, {nt.info().simd} (target: under 2,000 ms)\n")
    print_table(["encoder", "time", "mean error"], rows)


def time_encodings() -> None:
    normals = np.abs(np.random.default_rng(0).standard_normal((1_000_000, 3), np.float32))
    rows = []
    for name in codec.NAMES:
        plain, precise = codec.Encoding(name), codec.Encoding(name, precise=True)
        calls = {
            "encode": lambda plain=plain: plain.encode(normals),
            "precise": lambda precise=precise: precise.encode(normals),
            "decode": lambda plain=plain, codes=plain.encode(normals): plain.decode(codes),  # noqa: B008
        }
        rows.append([name, *map(milliseconds, race(calls, 0.2).values())])
    print_table(["a million vectors", "encode", "encode, precise", "decode"], rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ASSETS
    maps = sorted(path for path in folder.rglob("*") if NORMAL_MAP.search(path.name))
    if not maps:
        sys.exit(f"{folder} holds no normal maps; name a folder that does")
    compare_errors(maps)
    compare_speed(maps)
    time_encodings()
