"""Reading OBJ files, beside whichever readers from PyPI are installed."""

import importlib
import importlib.util
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import milliseconds, print_table, race

import nexttan as nt

PEERS: dict[str, Callable[..., object]] = {
    "rapidobj": lambda module, path: module.parse_obj(path),
    "tinyobjloader": lambda module, path: module.ObjReader().ParseFromFile(path),
    "igl": lambda module, path: module.readOBJ(path),
}


def terrain(side: int) -> nt.Mesh:
    uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 2), axis=-1).reshape(-1, 2)
    grid = np.arange(side * side).reshape(side, side)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    indices = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    positions = np.column_stack([uvs, np.sin(20 * uvs).prod(axis=1) / 20])
    return nt.Mesh(positions, indices, uvs=uvs, normals=nt.normals(positions, indices))


def read_on(threads: int | None, path: Path) -> nt.Mesh:
    nt.set_threads(threads)
    return nt.read_mesh(path)


def compare_readers(path: Path) -> None:
    nt.write_mesh(path, terrain(501))
    rivals = {"nexttan, 1 thread": lambda: read_on(1, path), "nexttan": lambda: read_on(None, path)}
    for name, read in PEERS.items():
        if importlib.util.find_spec(name):
            rivals[name] = lambda m=importlib.import_module(name), read=read: read(m, str(path))  # noqa: B008
    times = race(rivals)
    megabytes = path.stat().st_size / 1e6
    print_table(
        [f"500,000 triangles, {megabytes:.0f} MB", "time", "MB/s", "time over nexttan's"],
        [
            [name, milliseconds(time), f"{megabytes / time:.0f}", f"{time / times['nexttan']:.1f}x"]
            for name, time in times.items()
        ],
    )


def scale_groups(folder: Path) -> None:
    paths = {count: folder / f"{count}.obj" for count in (1_000, 10_000)}
    for count, path in paths.items():
        group = "g {0}\nv {0} 0 0\nv {0} 1 0\nv {0} 0 1\nf -3 -2 -1\n"
        path.write_text("".join(map(group.format, range(count))))
    times = race({f"{n:,}": lambda path=path: nt.read_scene(path) for n, path in paths.items()})
    print_table(["groups", "read_scene"], [[n, milliseconds(time)] for n, time in times.items()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        compare_readers(Path(temporary, "terrain.obj"))
        scale_groups(Path(temporary))
