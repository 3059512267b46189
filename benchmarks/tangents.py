"""Times tangents beside whichever peers are present, and prints the ratios."""

import argparse
import dataclasses
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import tangent_meshes as meshes
import tangent_peers as peers
from timing import milliseconds, print_table, race

import nexttan as nt
from nexttan import _core
from nexttan._base._runtime import set_simd

MILLION = 1_000_000
WIDEST, SIMD_SETS = nt.info().simd, nt.info().simd_available
Job = Callable[[], object]


def on(threads: int, job: Job, simd: str = WIDEST) -> Job:
    def run() -> object:
        nt.set_threads(threads)
        set_simd(simd)
        return job()

    return run


def loose_call(mesh: nt.Mesh, indexed: bool = True) -> Job:
    """The whole public call on loose arrays: checks, repair and a new output included."""
    return partial(
        nt.tangents,
        mesh.positions,
        mesh.uvs,
        mesh.indices if indexed else None,
        normals=mesh.normals,
        face_sizes=mesh.face_sizes,
        uv_indices=None if mesh.uv_indices is None else "corner",
        normal_indices=None if mesh.normal_indices is None else "corner",
    )


def ours(mesh: nt.Mesh, threads: int, indexed: bool = True) -> Job:
    return on(threads, loose_call(mesh, indexed))


def twice_at_once(job: Job) -> Job:
    """The control for two threads: nothing waits, so it shows what the second core has to give."""

    def run() -> object:
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(job)
            return job(), other.result()

    return on(1, run)


def layouts(mesh: nt.Mesh, quads: nt.Mesh, meshopt: peers.Peer | None) -> None:
    """Each job, as a multiple of meshoptimizer's speed on the same surface's indexed triangles."""
    plan, pose = nt.TangentPlan(mesh), mesh.positions * np.float32([1.1, 0.9, 1])
    jobs = {
        "indexed triangles": loose_call(mesh),
        "quads with per-corner normals and UVs": loose_call(quads),
        "triangles, ready for a GPU": lambda: mesh.with_tangents().vertex_tangents(),
        "a pose, by a plan": partial(plan.tangents, pose, mesh.normals),
        "those quads, ready for a GPU": lambda: quads.with_tangents().vertex_tangents(),
        "a pose, with its normals recomputed": partial(plan.tangents, pose, return_normals=True),
    }
    rivals = {"peer": meshopt(mesh, True)} if meshopt else {}
    for name, job in jobs.items():
        rivals |= {name: on(1, job), f"{name}, two": on(2, job)}
        rivals |= {f"{name}, twice": twice_at_once(job)}
        rivals |= {f"{name}, AVX2": on(1, job, "avx2")} if "avx2" in SIMD_SETS else {}
    times = race(rivals, 120)  # long enough for each to meet a quiet moment

    def ratio(slow: str, fast: str, calls: int = 1) -> str:
        return f"{calls * times[slow] / times[fast]:.2f}x" if {slow, fast} <= set(times) else ""

    rows = []
    for name in jobs:
        alone = ratio("peer", name), ratio("peer", f"{name}, AVX2")
        together = ratio(name, f"{name}, two"), ratio(name, f"{name}, twice", calls=2)
        rows.append([name, milliseconds(times[name]), *alone, *together])
    header = ["input", "one thread", "faster than meshoptimizer by", "with AVX2"]
    print_table([*header, "two threads against one", "control: two calls at once"], rows)


def headline(mesh: nt.Mesh, meshopt: peers.Peer | None, options: argparse.Namespace) -> None:
    rivals = {"nexttan, 1 thread": ours(mesh, 1), "nexttan, 2 threads": ours(mesh, 2)}
    if meshopt:
        rivals["meshoptimizer"] = meshopt(mesh, True)
    libraries = {"nexttan's callbacks": options.library, "MikkTSpace reference": options.mikktspace}
    rivals |= {n: peers.through_callbacks(path, mesh) for n, path in libraries.items() if path}
    times = race(rivals, 20)
    if blender := shutil.which("blender"):
        times["Blender"] = peers.blender_seconds(blender, mesh)
    one, two = times["nexttan, 1 thread"], times["nexttan, 2 threads"]
    print_table(
        [f"{mesh.face_count:,} triangles", "time", "1 thread is", "2 threads are"],
        [[n, milliseconds(t), f"{t / one:.1f}x", f"{t / two:.1f}x"] for n, t in times.items()],
    )


def many_small() -> None:
    small, joined = meshes.small_meshes(5000)
    jobs = {
        "joined": partial(nt.tangents, joined),
        "as a list": partial(nt.tangents, small),
        "in a loop": lambda: list(map(nt.tangents, small)),
    }
    times = race({name: on(1, job) for name, job in jobs.items()}, 30)
    print_table(
        ["5,000 meshes of 24 triangles", "one thread", "against joined"],
        [[name, milliseconds(t), f"{t / times['joined']:.1f}x"] for name, t in times.items()],
    )


def area_agreement(cases: list[tuple[str, nt.Mesh]], library: Path) -> None:
    default, rows = peers.meshoptimizer(library, compatible=False), []
    for name, given in cases:
        mesh = dataclasses.replace(given, uv_origin="bottom-left")  # the only one that it knows
        found, theirs = nt.tangents(mesh, method="area"), default(mesh, True)()
        degrees = nt.analysis.angular_error(found[:, :3], theirs[:, :3])
        rows.append([name, f"{degrees.max():.3f}", np.count_nonzero(degrees > 0.1)])
    print_table(["area weights beside meshoptimizer's", "most degrees", "corners over 0.1"], rows)


def against_meshoptimizer(cases: list[tuple[str, nt.Mesh]], meshopt: peers.Peer) -> None:
    rows = []
    for name, mesh in cases:
        indexed = name != "soup"
        rivals = {"peer": meshopt(mesh, indexed), "1": ours(mesh, 1, indexed)}
        peer, *times = race(rivals | {"2": ours(mesh, 2, indexed)}, 1).values()
        ratios = [f"{peer / time:.1f}x" for time in times]
        rows.append([name, f"{mesh.face_count:,}", milliseconds(peer), *ratios])
    print_table(["mesh", "triangles", "meshoptimizer", "1 thread is", "2 threads are"], rows)


def scratch_per_triangle(mesh: nt.Mesh) -> str:
    _core.take_peak_scratch()
    ours(mesh, 2)()
    return f"{_core.take_peak_scratch() / (mesh.corner_count - 2 * mesh.face_count):.0f} B"


def against_itself(cases: list[tuple[str, nt.Mesh, nt.Mesh]]) -> None:
    rows = []
    for name, mesh, ordinary in cases:
        ratios = []
        for threads in (1, 2):
            times = race({"it": ours(mesh, threads), "ordinary": ours(ordinary, threads)}, 1)
            ratios.append(f"{times['it'] / times['ordinary']:.1f}x")
        rows.append([name, *ratios, scratch_per_triangle(mesh)])
    print_table(
        ["time against an ordinary mesh", "1 thread", "2 threads", "scratch a triangle"], rows
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshoptimizer", type=Path, help="its shared library, 1.2 or later")
    parser.add_argument("--mikktspace", type=Path, help="the reference, as a shared library")
    parser.add_argument("--library", type=Path, help="our C library, built as a shared one")
    parser.add_argument("--assets", type=Path, help="a folder of glTF and OBJ files to time too")
    options = parser.parse_args()
    meshopt = peers.meshoptimizer(options.meshoptimizer) if options.meshoptimizer else None
    print(nt.info(), end="\n\n")

    mesh, quads = meshes.torus(MILLION), meshes.per_corner(meshes.torus(MILLION, quads=True))
    layouts(mesh, quads, meshopt)
    many_small()
    headline(mesh, meshopt, options)
    if meshopt:
        parts = list(meshes.large_parts(options.assets)) if options.assets else []
        cases = [("small", meshes.torus(10_000)), ("soup", meshes.soup(mesh))]
        against_meshoptimizer([*cases, ("shuffled faces", meshes.shuffled(mesh)), *parts], meshopt)
        area_agreement([cases[0], ("torus", mesh), *parts], options.meshoptimizer)
    against_itself(
        [
            ("1M triangles, against 100,000", mesh, meshes.torus(MILLION // 10)),
            ("10M triangles, against 1M", meshes.torus(10 * MILLION), mesh),
            ("a fan of 200,000", meshes.fan(200_000), meshes.torus(200_000)),
            ("1M, a tenth collapsed", meshes.collapsed(mesh), mesh),
            ("1M, as quads with per-corner attributes", quads, mesh),
            ("1M, without normals", dataclasses.replace(mesh, normals=None), mesh),
        ]
    )


if __name__ == "__main__":
    main()
