"""BC5's error and speed beside the encoders on PyPI, and the speed of the unit-vector encodings.

python benchmarks/bc5.py [FOLDER]   measures each image there whose name says it is a normal map.
The rivals are quicktex, etcpak, ispc-texcomp and pynvtt; one that is not installed is left out.
"""

import re
import sys
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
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


def quicktex(rgba: bytes, width: int, height: int) -> Any:
    from quicktex import RawTexture
    from quicktex.s3tc.bc5 import BC5Encoder

    return BC5Encoder().encode(RawTexture.frombytes(rgba, width, height)).tobytes()


def etcpak(rgba: bytes, width: int, height: int) -> Any:
    from etcpak import compress_bc5

    return compress_bc5(rgba, width, height)


def ispc_texcomp(rgba: bytes, width: int, height: int) -> Any:
    """It reads two bytes a texel, but checks for four."""
    from ispc_texcomp import RGBASurface, compress_blocks_bc5

    red_green = np.frombuffer(rgba, np.uint16)[::2].tobytes()
    return compress_blocks_bc5(RGBASurface(red_green * 2, width, height, 2 * width))


def nvtt(rgba: bytes, width: int, height: int) -> Any:
    """NVIDIA Texture Tools at its default quality. It works on files, which its time includes."""
    from nvtt import compression, context, enums, output, surface

    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "map.tga"), Path(folder, "blocks")
        Image.frombytes("RGBA", (width, height), rgba).save(source)
        options, destination = compression.CompressionOptions(), output.OutputOptions()
        options.format(enums.Format.BC5)
        destination.filename(str(result))
        context.Context().compress(surface.Surface(str(source)), 0, 0, options, destination)
        del destination  # closes the file
        return result.read_bytes()


PEERS = {f.__name__: f for f in (quicktex, etcpak, ispc_texcomp, nvtt) if find_spec(f.__name__)}


def read_normals(path: Path) -> Array:
    """The map with any z < 0 lifted to the horizon, since no BC5 encoder can keep it."""
    normals = nt.decode(oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT)[..., :3])
    return nt.decode(nt.encode(normals, dtype=np.float32, max_tilt=90))


def encoders(normals: Array) -> dict[str, Callable[[], Any]]:
    """The rivals take 8 bits, so they get the unit normals rounded to that, outside the timing."""
    height, width = normals.shape[:2]
    rgba = np.dstack([nt.encode(normals), np.full((height, width), 255, np.uint8)]).tobytes()
    rivals = {name: lambda run=run: run(rgba, width, height) for name, run in PEERS.items()}
    return {
        "nexttan": lambda: codec.encode_bc5(normals),
        "nexttan, fast": lambda: codec.encode_bc5(normals, effort="fast"),
        **rivals,
    }


def errors(normals: Array, blocks: Any) -> list[float]:
    """The mean, the 99th percentile, and the means once texels are rounded or cut to 8 bits."""
    size = normals.shape[1::-1]
    texels = codec.decode_bc5(blocks, size)
    pillows = np.asarray(Image.frombytes("RGB", size, bytes(blocks), "bcn", (5, "BC5")))
    exact, rounded, truncated = (
        analysis.angular_error(normals, nt.decode(decoded, channels=2))
        for decoded in (texels, np.rint(255 * texels).astype(np.uint8), pillows)
    )
    return [exact.mean(), np.percentile(exact, 99), rounded.mean(), truncated.mean()]


def compare_errors(paths: list[Path]) -> None:
    rows = []
    for path in paths:
        normals = read_normals(path)
        found = [errors(normals, encode()) for encode in encoders(normals).values()]
        ours, _, *theirs = found
        ratios = np.divide(ours, np.min(theirs, axis=0)) if theirs else [np.nan] * 4
        name = f"{path.parent.name}/{path.name}".removeprefix("textures/")
        rows.append([name, *(f"{e[0]:.3f}" for e in found), *(f"{r:.2f}" for r in ratios)])
    print("Mean angular error in degrees, then nexttan's over the best rival's (target: under 1)\n")
    compared = "mean", "99th percentile", "mean, rounded to 8 bits", "mean, cut by Pillow"
    print_table(["map", "nexttan", "nexttan, fast", *PEERS, *compared], rows)


def compare_speed(paths: list[Path]) -> None:
    largest = read_normals(max(paths, key=lambda path: path.stat().st_size))
    repeats = (4096 // min(largest.shape[:2]) + 1,) * 2
    normals = np.ascontiguousarray(np.tile(largest, (*repeats, 1))[:4096, :4096])
    rivals = encoders(normals)
    rows = [
        [name, milliseconds(seconds), f"{errors(normals, rivals[name]())[0]:.3f}"]
        for name, seconds in race(rivals).items()
    ]
    print(f"4096 x 4096, {nt.info().threads} threads, {nt.info().simd} (target: under 2,000 ms)")
    print("Target for fast: at most twice the time of ispc_texcomp, with a lower mean error\n")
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
