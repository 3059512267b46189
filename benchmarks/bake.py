"""Baking a million triangles onto 4,000: time beside Blender's Cycles, and memory.

python benchmarks/bake.py [--blender PROGRAM] [normals] [occlusion] [tiles] [memory] [scan]
"""

import argparse
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from tangent_peers import run_blender
from timing import milliseconds, print_table

import nexttan as nt

SIZE, LARGE_SIZE, DISTANCE = 2048, 8192, 0.05
AO_SIZE, AO_RAYS = 512, 64
GIVEN = {"front": DISTANCE, "back": DISTANCE}
NO_MORE_RAYS = "normal", "position", "object", "height", "curvature", "id", "color"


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


def best_times(rivals: Mapping[str, Callable[[], object]]) -> dict[str, np.ndarray]:
    """Each rival's best (time, processor time), over three interleaved rounds.

    Each runs twice in a row. Otherwise a small job finds the pages that a large one has just
    freed, and the large one pays alone for new pages, which are dear in a virtual machine.
    """
    found: dict[str, list[tuple[float, float]]] = {name: [] for name in rivals}
    for _ in range(3):
        for name, run in (rival for rival in rivals.items() for _ in range(2)):
            start = time.perf_counter(), time.process_time()
            run()
            found[name].append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return {name: np.min(times, axis=0) for name, times in found.items()}


def print_times(title: str, times: Mapping[str, np.ndarray]) -> None:
    def beside(own: np.ndarray) -> str:
        ratios = times["Cycles"] / own if "Cycles" in times else ()
        return " and ".join(f"{ratio:.1f}x" for ratio in ratios)

    print_table(
        [title, "time", "processor time", "faster than Cycles by"],
        [[name, *map(milliseconds, own), beside(own)] for name, own in times.items()],
    )


def in_cycles(
    blender: str, low: nt.Mesh, high: nt.Mesh, type: str, size: int, rays: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The best times of the bake operator alone, and its maps with two seeds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "meshes.npz")
        np.savez(
            path,
            low_positions=low.positions,
            low_indices=low.indices,
            low_uvs=low.per_corner("uvs"),
            high_positions=high.positions,
            high_indices=high.indices,
            size=size,
            distance=DISTANCE,
            type=type,
            rays=rays,
        )
        run_blender(blender, Path(__file__).with_name("blender_bake.py"), path)
        with np.load(path.with_name("baked.npz")) as baked:
            return baked["seconds"], baked["maps"]


def normals(blender: str | None) -> None:
    low, high = meshes()
    painted = replace(high, colors=np.abs(high.positions) / 2)
    times = best_times(
        {
            "nexttan": lambda: nt.bake(low, high, SIZE, **GIVEN),
            "nexttan, choosing its distances": lambda: nt.bake(low, high, SIZE),
            "nexttan, with all maps that need no more rays": lambda: nt.bake(
                low, painted, SIZE, maps=NO_MORE_RAYS, **GIVEN
            ),
        }
    )
    if blender is not None:
        times["Cycles"], theirs = in_cycles(blender, low, high, "NORMAL", SIZE)
        ours = nt.bake(low, high, SIZE, **GIVEN)
        median = np.median(nt.analysis.angular_error(ours.normals, 2 * theirs[0] - 1)[ours.covered])
        print(f"The two maps differ by a median of {median:.4f} degrees.\n")
        if median > 0.01:
            sys.exit("So the bakers did not do the same job, and their times cannot be compared.")
    print_times(f"{high.face_count:,} onto {low.face_count:,} at {SIZE}", times)


def occlusion(blender: str | None) -> None:
    low, high = meshes()

    def bake(mesh: nt.Mesh = low) -> nt.Bake:
        return nt.bake(mesh, high, AO_SIZE, maps=["ao"], rays=AO_RAYS, **GIVEN)

    times, result = best_times({"nexttan": bake}), bake()
    # Texels seed the rays, so a map that is baked upside down has other ones.
    again = bake(replace(low, uvs=low.uvs * [1, -1] + [0, 1])).maps["ao"][::-1]
    both = {"nexttan": np.array([result.maps["ao"], again])[:, result.covered]}
    if blender is not None:
        times["Cycles"], theirs = in_cycles(blender, low, high, "AO", AO_SIZE, AO_RAYS)
        both["Cycles"] = theirs[:, result.covered, 0]
        gaps = both["nexttan"].mean(axis=0) - both["Cycles"].mean(axis=0)
        print(
            f"The maps differ by {np.abs(gaps).mean():.4f}, and their means by {gaps.mean():.4f}."
        )
        if abs(gaps.mean()) > 0.005:
            sys.exit("So the bakers did not do the same job, and their times cannot be compared.")
    for name, (first, second) in both.items():
        print(f"The noise of {name} is {np.std(first - second) / 2**0.5:.4f}.")
    print()
    print_times(f"occlusion at {AO_SIZE} with {AO_RAYS} rays", times)


def tiles(_: str | None) -> None:
    """Time should grow with tiles plus triangles, and not with their product."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        low, output = Path(folder, "low.glb"), Path(folder, "map.png")
        for count in 1, 100:
            mesh = nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 500, 500)
            nt.write_mesh(low, replace(mesh, uvs=mesh.uvs * count**0.5))
            run = {"": lambda: nt.assets.bake_asset(low, low, output, size=32, tile="all", **GIVEN)}
            rows.append([count, *map(milliseconds, best_times(run)[""])])
    print_table(["tiles on 500,000 triangles", "time", "processor time"], rows)


def in_fresh_process(job: Callable[..., object], *arguments: object) -> tuple[object, int]:
    """Its result, and the peak bytes of the whole process, with Python and the meshes in it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
        return fresh.submit(with_peak, job, *arguments).result()


def with_peak(job: Callable[..., object], *arguments: object) -> tuple[object, int]:
    result, peak = job(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, peak * (1 if sys.platform == "darwin" else 1024)


def large_output_bytes() -> int:
    result = nt.bake(*meshes(), LARGE_SIZE)
    return sum(v.nbytes for v in vars(result).values() if isinstance(v, np.ndarray))


def memory(_: str | None) -> None:
    output, peak = in_fresh_process(large_output_bytes)
    print_table(
        ["size", "peak", "output", "beyond the output"],
        [[LARGE_SIZE, *(f"{size / 1e6:,.0f} MB" for size in (peak, output, peak - output))]],
    )


def write_scan(folder: Path) -> None:
    high = torus(3200, 1563, 0.015)
    faces = np.zeros(high.face_count, [("size", "u1"), ("indices", "<u4", 3)])
    faces["size"], faces["indices"] = 3, high.indices.reshape(-1, 3)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {high.vertex_count}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"element face {len(faces)}", "property list uchar uint vertex_indices"]
    with (folder / "scan.ply").open("wb") as file:
        file.writelines(["\n".join([*header, "end_header\n"]).encode(), high.positions, faces])
    nt.write_mesh(folder / "low.glb", torus(80, 25, 0))


def scan(_: str | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        in_fresh_process(write_scan, Path(name))
        files = (Path(name, file) for file in ("low.glb", "scan.ply", "map.png"))
        _, peak = in_fresh_process(nt.assets.bake_asset, *files)
    print_table(
        ["a PLY file, at 2048", "peak"], [["ten million triangles", f"{peak / 1e6:,.0f} MB"]]
    )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (normals, occlusion, tiles, memory, scan)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blender", default=shutil.which("blender"), metavar="PROGRAM")
    parser.add_argument("jobs", nargs="*", help=f"some of {', '.join(jobs)} (default: all)")
    arguments = parser.parse_args()
    if not arguments.blender:
        print("Blender was not found, so there is nothing to compare with.\n")
    for job in arguments.jobs or jobs:
        jobs[job](arguments.blender or None)
