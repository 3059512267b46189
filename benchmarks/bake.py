"""Baking a million triangles onto 4,000: time beside Blender's Cycles, and memory at 8K.

python benchmarks/bake.py [--blender PROGRAM] [--skip-memory]
"""

import argparse
import multiprocessing
import re
import resource
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from tangent_peers import run_blender
from timing import milliseconds, print_table, race

import nexttan as nt

SIZE, LARGE_SIZE, DISTANCE = 2048, 8192, 0.05


def torus(columns: int, rows: int, bumps: float) -> nt.Mesh:
    """Welded and without normals, so that both bakers find the same ones."""

    def surface(u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, ...]:
        tube = 0.4 + bumps * np.sin(40 * u) * np.sin(20 * v)
        ring = 1 + tube * np.cos(v)
        return ring * np.cos(u), tube * np.sin(v), -ring * np.sin(u)

    turn = 0, 2 * np.pi
    mesh = nt.mapping.parametric_mesh(surface, columns, rows, u_range=turn, v_range=turn)
    row, column = np.divmod(mesh.indices, columns + 1)
    welded = row % rows * (columns + 1) + column % columns
    uvs = 0.02 + 0.96 * mesh.uvs  # leaves something to pad
    return nt.Mesh(mesh.positions, welded, uvs=uvs, uv_indices=mesh.indices)


def meshes() -> tuple[nt.Mesh, nt.Mesh]:
    return torus(80, 25, 0), torus(1000, 500, 0.015)


def in_cycles(blender: str, low: nt.Mesh, high: nt.Mesh) -> tuple[float, np.ndarray]:
    """The best time of the bake operator alone, and its map."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "meshes.npz")
        np.savez(
            path,
            low_positions=low.positions,
            low_indices=low.indices,
            low_uvs=low.per_corner("uvs"),
            high_positions=high.positions,
            high_indices=high.indices,
            size=SIZE,
            distance=DISTANCE,
        )
        printed = run_blender(blender, Path(__file__).with_name("blender_bake.py"), path)
        return float(re.findall(r"seconds: (\S+)", printed)[0]), np.load(path.with_suffix(".npy"))


def speed(blender: str | None) -> None:
    low, high = meshes()
    given = {"front": DISTANCE, "back": DISTANCE}
    times = race(
        {
            "nexttan": lambda: nt.bake(low, high, SIZE, **given),
            "nexttan, choosing its distances": lambda: nt.bake(low, high, SIZE),
        }
    )
    if blender is None:
        print("Blender was not found, so there is nothing to compare with.\n")
    else:
        times["Cycles"], theirs = in_cycles(blender, low, high)
        ours = nt.bake(low, high, SIZE, **given)
        median = np.median(nt.analysis.angular_error(ours.normals, theirs)[ours.covered])
        print(f"The two maps differ by a median of {median:.4f} degrees.\n")
        if median > 0.01:
            sys.exit("So the bakers did not do the same job, and their times cannot be compared.")
    print_table(
        [f"{high.face_count:,} onto {low.face_count:,} at {SIZE}", "time", "beside Cycles"],
        [
            [name, milliseconds(seconds), f"{times['Cycles'] / seconds:.1f}x" if blender else ""]
            for name, seconds in times.items()
        ],
    )


def large_bake_bytes() -> tuple[int, int]:
    """(peak, output). The peak is the whole process's, with Python and both meshes in it."""
    result = nt.bake(*meshes(), LARGE_SIZE)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    output = sum(v.nbytes for v in vars(result).values() if isinstance(v, np.ndarray))
    return peak * (1 if sys.platform == "darwin" else 1024), output


def memory() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        peak, output = fresh.submit(large_bake_bytes).result()
    print_table(
        ["size", "peak", "output", "beyond the output"],
        [[LARGE_SIZE, *(f"{size / 1e6:,.0f} MB" for size in (peak, output, peak - output))]],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blender", default=shutil.which("blender"), metavar="PROGRAM")
    parser.add_argument("--skip-memory", action="store_true")
    arguments = parser.parse_args()
    speed(arguments.blender)
    if not arguments.skip_memory:
        memory()
