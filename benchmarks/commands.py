"""Whole commands at the usual size and at ten times it: time, and the peak memory of the process.

python benchmarks/commands.py [triangles] [texels] [instances] [parts] [usd] [png] [imports]
"""

import compileall
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bake import torus
from timing import milliseconds, print_table, race

import nexttan as nt

MESH_COMMANDS = {
    "tangents": "tangents a.glb --overwrite -o b.glb",
    "check": "check a.glb",
    "rebase": "rebase a.glb --to threejs -o b.glb",
    "preview": "preview a.glb -o b.png",
}
MAP_COMMANDS = {
    "rebase": "rebase a.glb --to threejs -o b.glb",
    "map convert to DDS": "map convert map.png -o b.dds",
    "map convert to green down": "map convert map.png --to-green down -o b.png",
}
USD_TILE = """#usda 1.0
def Mesh "Tile" {
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
}
"""


class Cost(NamedTuple):
    seconds: float
    peak: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak / 1e6:,.0f} MB"


def cost_of(command: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "nexttan", *command.split()], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"nexttan {command} exited with {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024)


def elsewhere(function: Callable[..., None], *arguments: object) -> None:
    """A command starts with the peak memory of its parent, so this process has to stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(function, *arguments).result()


def relief(side: int) -> np.ndarray:
    """Rolling normals with some grain, which compress as a baked map does."""
    coarse = np.random.default_rng(0).random((side // 16, side // 16), np.float32)
    return nt.from_height(nt.texture.resize(coarse, (side, side), wrap="repeat"), depth=4)


def write_asset(columns: int, rows: int, side: int, instances: int = 1) -> None:
    """a.glb, a torus of 2 x columns x rows triangles with tangents, under map.png."""
    nt.write_normal_map("map.png", relief(side))
    nt.write_mesh("a.gltf", torus(columns, rows, 0).with_tangents())
    document = json.loads(Path("a.gltf").read_text())
    document["meshes"][0]["primitives"][0]["material"] = 0
    places = [[3 * (k % 32), 0, 3 * (k // 32)] for k in range(instances)]
    document.update(
        images=[{"uri": "map.png"}],
        textures=[{"source": 0}],
        materials=[{"normalTexture": {"index": 0}}],
        nodes=[{"mesh": 0, "translation": place} for place in places],
        scenes=[{"nodes": list(range(instances))}],
    )
    Path("a.gltf").write_text(json.dumps(document))
    nt.assets.add_tangents("a.gltf", "a.glb")


def costs(commands: dict[str, str], *asset: int) -> dict[str, Cost]:
    elsewhere(write_asset, *asset)
    return {name: cost_of(command) for name, command in commands.items()}


def triangles() -> None:
    usual, large = costs(MESH_COMMANDS, 316, 158, 1024), costs(MESH_COMMANDS, 1000, 500, 1024)
    seconds, peak = large["tangents"]
    print_table(
        ["command", "100,000 triangles", "a million", "as a multiple of `tangents`"],
        [
            [name, usual[name], cost, f"{cost.seconds / seconds:.1f}x, {cost.peak / peak:.1f}x"]
            for name, cost in large.items()
        ],
    )


def texels() -> None:
    usual, large = costs(MAP_COMMANDS, 64, 32, 2560), costs(MAP_COMMANDS, 64, 32, 8192)
    print_table(
        ["command", "2,560 x 2,560", "8,192 x 8,192", "bytes a texel"],
        [[name, usual[name], cost, f"{cost.peak / 8192**2:.1f}"] for name, cost in large.items()],
    )


def instances() -> None:
    usual, large = (costs(MESH_COMMANDS, 64, 32, 1024, count) for count in (100, 1000))
    print_table(
        ["command", "100 instances of 4,096 triangles", "1,000"],
        [[name, usual[name], cost] for name, cost in large.items()],
    )


def write_parts(count: int) -> None:
    """a.glb, with small parts that each have a mesh of their own, and a seam in the shading."""
    write_asset(16, 8, 1024, count)
    document = json.loads(Path("a.gltf").read_text())
    (primitive,), accessors = document["meshes"].pop()["primitives"], document["accessors"]
    for number, node in enumerate(document["nodes"]):
        own = {**primitive["attributes"], "POSITION": len(accessors)}
        accessors.append(accessors[primitive["attributes"]["POSITION"]])
        document["meshes"].append({"primitives": [{**primitive, "attributes": own}]})
        node["mesh"] = number
    Path("a.gltf").write_text(json.dumps(document))
    nt.assets.add_tangents("a.gltf", "a.glb")


def parts() -> None:
    elsewhere(write_parts, 1000)
    tangents, check = (cost_of(MESH_COMMANDS[name]) for name in ("tangents", "check"))
    print_table(
        ["`tangents` on 1,000 parts", "`check`", "as a multiple"],
        [[tangents, check, f"{check.seconds / tangents.seconds:.1f}x"]],
    )


def usd() -> None:
    seconds = []
    for count in (10, 100):
        folder = Path(f"usd{count}")
        folder.mkdir()
        for number in range(count):
            (folder / f"{number}.usda").write_text(USD_TILE)
        seconds.append(cost_of(f"tangents {folder} --in-place").seconds)
    each = (seconds[1] - seconds[0]) / 90
    print_table(
        ["command", "10 small USD files", "100", "each further one"],
        [["tangents", *map(milliseconds, [*seconds, each])]],
    )


def png() -> None:
    import OpenImageIO as oiio

    normals = relief(4096)

    def with_defaults() -> None:
        writer = oiio.ImageOutput.create("theirs.png")
        writer.open("theirs.png", oiio.ImageSpec(4096, 4096, 3, "uint16"))
        writer.write_image(nt.encode(normals, dtype="uint16"))
        writer.close()

    best = race(
        {"ours": lambda: nt.write_normal_map("ours.png", normals, bits=16), "theirs": with_defaults}
    )
    ours, theirs = (Path(f"{name}.png").stat().st_size for name in best)
    print_table(
        ["a 16-bit PNG of 4,096 x 4,096", "faster than OpenImageIO's defaults by", "size"],
        [
            [
                milliseconds(best["ours"]),
                f"{best['theirs'] / best['ours']:.1f}x",
                f"{ours / theirs:.2f}x",
            ]
        ],
    )


def imports() -> None:
    def process(code: str) -> Callable[[], object]:
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    bare, numpy, ours = race(
        {code: process(code) for code in ("pass", "import numpy", "import nexttan")}, 5
    ).values()
    print_table(
        ["import numpy", "import nexttan", "as a multiple"],
        [
            [
                *map(milliseconds, [numpy - bare, ours - bare]),
                f"{(ours - bare) / (numpy - bare):.2f}x",
            ]
        ],
    )


if __name__ == "__main__":
    every = triangles, texels, instances, parts, usd, png, imports
    tables = {table.__name__: table for table in every}
    compileall.compile_dir(Path(nt.__file__).parent, quiet=1)  # as installing it does
    for chosen in sys.argv[1:] or tables:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            tables[chosen]()
