"""Other tangent generators, each as a function from a mesh to a call that can be timed."""

import ctypes
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import nexttan as nt

HERE = Path(__file__).parent
Peer = Callable[[nt.Mesh, bool], Callable[[], np.ndarray]]


def _address(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def meshoptimizer(library: Path, *, compatible: bool = True) -> Peer:
    """``meshopt_generateTangents``, in its MikkTSpace-compatible mode or in its default."""
    generate = ctypes.CDLL(str(library.resolve())).meshopt_generateTangents
    size, options = ctypes.c_size_t, int(compatible)

    def prepare(mesh: nt.Mesh, indexed: bool) -> Callable[[], np.ndarray]:
        arguments = (
            *(_address(mesh.indices) if indexed else None, size(mesh.corner_count)),
            *(_address(mesh.positions), size(mesh.vertex_count), size(12)),
            *(_address(mesh.normals), size(12), _address(mesh.uvs), size(8), options),
        )

        def run() -> np.ndarray:
            out = np.empty((mesh.corner_count, 4), np.float32)
            generate(_address(out), *arguments)
            return out

        return run

    return prepare


def through_callbacks(library: Path, mesh: nt.Mesh) -> Callable[[], np.ndarray]:
    """``genTangSpaceDefault``, fed by our callbacks, which this compiles with ``cc``."""
    generate = ctypes.CDLL(str(library.resolve())).genTangSpaceDefault
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "callbacks.so")
        source = HERE / "mikktspace_callbacks.c"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", built], check=True)
        feed = ctypes.CDLL(str(built)).run

    def run() -> np.ndarray:
        out = np.empty((mesh.corner_count, 4), np.float32)
        arrays = map(_address, (mesh.positions, mesh.normals, mesh.uvs, mesh.indices))
        feed(generate, *arrays, mesh.face_count, _address(out))
        return out

    return run


def blender_seconds(blender: str, mesh: nt.Mesh) -> float:
    """The best time of ``calc_tangents`` alone, on all cores."""
    with tempfile.TemporaryDirectory() as folder:
        arrays = Path(folder, "mesh.npz")
        np.savez(arrays, positions=mesh.positions, uvs=mesh.uvs, indices=mesh.indices)
        printed = run_blender(blender, HERE / "blender_tangents.py", arrays)
    return float(re.findall(r"seconds: (\S+)", printed)[0])


def run_blender(blender: str, script: Path, argument: Path) -> str:
    command = [blender, "-b", "--factory-startup", "--python-exit-code", "1", "-P", script, "--"]
    # Blender finds its Python through PATH, where a virtual environment would mislead it.
    clean = {"PATH": str(Path(blender).parent)}
    return subprocess.check_output([*command, argument], env=clean, text=True)
