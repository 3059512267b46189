"""Reading a million triangles of FBX beside Blender's importers, and the memory of a large scan.

python benchmarks/fbx.py [--blender PROGRAM | --bpy PYTHON] [--scans]

Times are of the CPU, over all threads. Blender's include making its own mesh.
"""

import argparse
import multiprocessing
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from obj import terrain
from tangent_peers import run_blender
from timing import milliseconds, print_table

import nexttan as nt

SCRIPT = Path(__file__).with_name("blender_fbx.py")


def write_ascii(path: Path, mesh: nt.Mesh) -> None:
    """With a normal for each corner and 15 digits, as Maya writes it."""

    def array(name: str, values: np.ndarray) -> str:
        numbers = ",".join(map("{:.15g}".format, values.ravel().tolist()))
        return f"{name}: *{values.size} {{\na: {numbers}\n}}\n"

    def element(kind: str, reference: str, arrays: str) -> str:
        mapping = 'MappingInformationType: "ByPolygonVertex"'
        how = f'{mapping}\nReferenceInformationType: "{reference}"'
        return f"LayerElement{kind}: 0 {{\n{how}\n{arrays}}}\n"

    corners = mesh.indices.astype(int).reshape(-1, 3) ^ [0, 0, -1]
    path.write_text(
        "; FBX 7.5.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7500\n}\nObjects: {\n"
        'Model: 1, "Model::terrain", "Mesh" {\n}\nGeometry: 2, "Geometry::", "Mesh" {\n'
        + array("Vertices", mesh.positions)
        + array("PolygonVertexIndex", corners)
        + element("Normal", "Direct", array("Normals", mesh.per_corner("normals")))
        + element("UV", "IndexToDirect", array("UV", mesh.uvs) + array("UVIndex", mesh.indices))
        + '}\n}\nConnections: {\nC: "OO",1,0\nC: "OO",2,1\n}\n'
    )


def compare_readers(folder: Path, blender: str, bpy: str | None) -> None:
    mesh = terrain(708)
    np.savez(folder / "mesh.npz", positions=mesh.positions, uvs=mesh.uvs, indices=mesh.indices)
    write_ascii(folder / "ascii.fbx", mesh)
    if bpy:
        printed = subprocess.check_output([bpy, "-I", SCRIPT, folder], text=True)
    else:
        printed = run_blender(blender, SCRIPT, folder)
    for form in "binary", "ascii":
        path = folder / f"{form}.fbx"
        read = timeit.Timer(lambda path=path: nt.read_scene(path), timer=time.process_time)
        times = {"nexttan": min(read.repeat(3, 1))}
        for seconds, name in re.findall(rf"seconds: {form} (\S+) (.*)", printed):
            times[name] = min(float(seconds), times.get(name, np.inf))
        print_table(
            [f"{form}, {path.stat().st_size / 1e6:.0f} MB", "time", "time over nexttan's"],
            [[name, milliseconds(t), f"{t / times['nexttan']:.1f}x"] for name, t in times.items()],
        )


def write_scans(folder: Path) -> None:
    import trimesh

    nt.write_mesh(folder / "low.obj", terrain(65))
    high = terrain(2237)
    scan = trimesh.Trimesh(high.positions, high.indices.reshape(-1, 3), process=False)
    scan.visual.vertex_colors = np.full((high.vertex_count, 4), 200, np.uint8)
    for name in "high.ply", "high.stl":
        scan.export(folder / name)


def peaks(path: Path) -> list[str]:
    """The most memory that the process has had, after reading the scan and after a bake."""

    def peak() -> str:
        size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return f"{size * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f} MB"

    start = time.process_time()
    nt.read_mesh(path)
    row = [path.suffix, milliseconds(time.process_time() - start), peak()]
    nt.assets.bake_asset(path.with_name("low.obj"), path, path.with_name("map.png"))
    return [*row, peak()]


def in_fresh_process(function: Callable[[Path], Any], path: Path) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(function, path).result()


def scan_memory(folder: Path) -> None:
    in_fresh_process(write_scans, folder)
    rows = [in_fresh_process(peaks, folder / name) for name in ("high.ply", "high.stl")]
    print_table(["10 million triangles", "read", "peak", "peak with a bake at 2,048"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blender", default=shutil.which("blender"), metavar="PROGRAM")
    parser.add_argument("--bpy", metavar="PYTHON", help="a Python that has Blender as a module")
    parser.add_argument("--scans", action="store_true", help="measure PLY and STL instead")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.scans:
            scan_memory(Path(temporary))
        elif arguments.blender or arguments.bpy:
            compare_readers(Path(temporary), arguments.blender, arguments.bpy)
        else:
            parser.error("Blender was not found, and it makes the binary file")
