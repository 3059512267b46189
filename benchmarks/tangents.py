"""Times ``nt.tangents`` beside whichever peers are present, and prints the ratios."""

import argparse
import dataclasses
import shutil
from collections.abc import Callable
from pathlib import Path

import tangent_meshes as meshes
import tangent_peers as peers
from timing import milliseconds, print_table, race

import nexttan as nt
from nexttan import _core

MILLION = 1_000_000


def ours(mesh: nt.Mesh, threads: int, indexed: bool = True) -> Callable[[], object]:
    """The whole public call on loose arrays: checks, repair and a new output included."""
    indices = mesh.indices if indexed else None

    def run() -> object:
        nt.set_threads(threads)
        return nt.tangents(
            mesh.positions, mesh.uvs, indices, normals=mesh.normals, face_sizes=mesh.face_sizes
        )

    return run


def headline(mesh: nt.Mesh, meshopt: peers.Peer | None, reference: Path | None) -> None:
    rivals = {"nexttan, 1 thread": ours(mesh, 1), "nexttan, 2 threads": ours(mesh, 2)}
    if meshopt:
        rivals["meshoptimizer"] = meshopt(mesh, True)
    times = race(rivals, 5)
    if blender := shutil.which("blender"):
        times["Blender"] = peers.blender_seconds(blender, mesh)
    if reference:
        times |= race({"MikkTSpace reference": peers.reference(reference, mesh)}, 0)
    one, two = times["nexttan, 1 thread"], times["nexttan, 2 threads"]
    print_table(
        [f"{mesh.face_count:,} triangles", "time", "1 thread is", "2 threads are"],
        [[n, milliseconds(t), f"{t / one:.1f}x", f"{t / two:.1f}x"] for n, t in times.items()],
    )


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
    parser.add_argument("--assets", type=Path, help="a folder of glTF and OBJ files to time too")
    options = parser.parse_args()
    meshopt = peers.meshoptimizer(options.meshoptimizer) if options.meshoptimizer else None
    print(nt.info(), end="\n\n")

    mesh = meshes.torus(MILLION)
    headline(mesh, meshopt, options.mikktspace)
    if meshopt:
        cases = [("small", meshes.torus(10_000)), ("soup", meshes.soup(mesh))]
        cases += [("shuffled faces", meshes.shuffled(mesh))]
        cases += meshes.large_parts(options.assets) if options.assets else []
        against_meshoptimizer(cases, meshopt)
    against_itself(
        [
            ("1M triangles, against 100,000", mesh, meshes.torus(MILLION // 10)),
            ("10M triangles, against 1M", meshes.torus(10 * MILLION), mesh),
            ("a fan of 200,000", meshes.fan(200_000), meshes.torus(200_000)),
            ("1M, a tenth collapsed", meshes.collapsed(mesh), mesh),
            ("1M, as quads", meshes.torus(MILLION, quads=True), mesh),
            ("1M, without normals", dataclasses.replace(mesh, normals=None), mesh),
        ]
    )


if __name__ == "__main__":
    main()
