"""read_scene, read_mesh and write_mesh, across formats."""

import dataclasses
import errno
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.io._scene import Part
from nexttan.io.scenes.gltf import write_parts

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)
TILE = nt.Mesh(SQUARE, [[0, 1, 2, 3]], uvs=SQUARE[:, :2])
SUFFIXES = [".obj", ".gltf", ".glb"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("held", [(), ("uv",), ("normal",), ("uv", "normal")])
def test_obj_keeps_every_bit_and_index(tmp_path, held):
    rng = np.random.default_rng(1)

    def floats(*shape):
        bits = rng.integers(0, 0x7F800000, shape) | rng.integers(0, 2, shape) << 31
        return bits.astype(np.uint32).view(np.float32)

    sizes = rng.integers(3, 7, 17_000)
    extra = {}
    for kind in held:
        extra[f"{kind}s"] = floats(50, 2 if kind == "uv" else 3)
        extra[f"{kind}_indices"] = rng.integers(0, 50, sizes.sum())
    indices = rng.integers(0, 17_000, sizes.sum())
    mesh = nt.Mesh(floats(17_000, 3), indices, face_sizes=sizes, **extra)
    nt.write_mesh(tmp_path / "m.obj", mesh)
    np.testing.assert_equal(vars(nt.read_mesh(tmp_path / "m.obj")), vars(mesh))


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".OBJ"])
@pytest.mark.parametrize("origin", ["bottom-left", "top-left"])
def test_the_image_stays_upright(tmp_path, suffix, origin):
    uvs = SQUARE[:, :2] if origin == "bottom-left" else [0, 1] + SQUARE[:, :2] * [1, -1]
    nt.write_mesh(tmp_path / f"m{suffix}", dataclasses.replace(TILE, uvs=uvs, uv_origin=origin))
    mesh = nt.read_mesh(tmp_path / f"m{suffix}")
    y = mesh.per_corner("positions")[:, 1]
    assert mesh.uv_origin == ("bottom-left" if suffix.lower() == ".obj" else "top-left")
    expected = y if mesh.uv_origin == "bottom-left" else 1 - y
    assert mesh.per_corner("uvs")[:, 1].tolist() == expected.tolist()


def test_a_mirrored_node_keeps_its_winding_and_flips_its_signs(tmp_path):
    tile = TILE.with_tangents()
    parts = [Part("right", tile), Part("left", tile, np.diag([-1.0, 1, 1, 1]))]
    write_parts(tmp_path / "m.glb", parts)
    mesh = nt.read_mesh(tmp_path / "m.glb")
    a, b, c = mesh.per_corner("positions").reshape(-1, 3, 3).transpose(1, 0, 2)
    assert np.cross(b - a, c - a).tolist() == [[0, 0, 1]] * 4
    assert mesh.per_corner("normals").tolist() == [[0, 0, 1]] * 12
    assert mesh.tangents.tolist() == [[1, 0, 0, 1]] * 6 + [[-1, 0, 0, -1]] * 6


def test_parts_that_lack_attributes_get_them_when_joined(tmp_path):
    meshes = [TILE.with_tangents(), TILE, nt.Mesh(SQUARE[:3, [2, 0, 1]])]
    write_parts(tmp_path / "m.glb", [Part("p", mesh) for mesh in meshes])
    mesh = nt.read_mesh(tmp_path / "m.glb")
    assert mesh.per_corner("uvs")[12:].tolist() == [[0, 0]] * 3
    assert mesh.per_corner("normals").tolist() == [[0, 0, 1]] * 12 + [[1, 0, 0]] * 3
    assert mesh.tangents[:12].tolist() == [[1, 0, 0, 1]] * 12
    np.testing.assert_allclose(np.linalg.norm(mesh.tangents[12:, 1:3], axis=1), 1, atol=1e-6)


def test_a_name_selects_a_part_and_those_below_it(tmp_path):
    path = tmp_path / "m.obj"
    path.write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\n"
        "o car\ng door\nf 1 2 3\ng hood\nf 2 4 3\no cart\nf 1 2 4 3\n"
    )
    counts = [nt.read_mesh(path, name=name).corner_count for name in ("car", "car/door", "cart")]
    assert counts == [6, 3, 4]
    with pytest.raises(nt.FileError, match="no part named 'ca'; it has 'car/door', 'car/hood'"):
        nt.read_mesh(path, name="ca")


def test_instances_count_towards_max_bytes(tmp_path):
    soup = nt.Mesh(np.random.default_rng(0).random((3000, 3)))
    write_parts(tmp_path / "m.glb", [Part("copy", soup)] * 100)
    with pytest.raises(nt.FileError, match="but max_bytes is 2,000,000"):
        nt.read_mesh(tmp_path / "m.glb", max_bytes=2_000_000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nt.read_mesh("gone.obj"), "gone.obj: No such file"),
        (lambda: nt.read_scene("m.3ds"), "must end in .gltf, .glb"),
        (lambda: nt.read_mesh(None), "must be a file's path"),
        (lambda: nt.read_mesh("m.obj", max_bytes="1G"), "max_bytes"),
        (lambda: nt.write_mesh("m.fbx", TILE), "must end in .gltf, .glb"),
        (lambda: nt.write_mesh("m.obj", SQUARE), "must be an nt.Mesh"),
        (lambda: nt.write_mesh("m.obj", nt.Mesh(SQUARE, [])), "no faces"),
        (lambda: nt.write_mesh("gone/m.obj", TILE), "does not exist"),
    ],
)
def test_bad_arguments(call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(nt.InputError, match=re.escape(message)):
        call()
    assert not contents(tmp_path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_write_that_runs_out_of_room_leaves_the_old_file_whole(tmp_path, suffix):
    """The system's cap on file size fails a write halfway, as a full disk does."""
    pytest.importorskip("resource")
    nt.write_mesh(tmp_path / f"m{suffix}", TILE)
    before = contents(tmp_path)
    script = (
        "import resource, sys, numpy as np, nexttan as nt; write = nt.write_mesh;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096));"
        "write(sys.argv[1], nt.Mesh(np.random.default_rng(0).random((3000, 3))))"
    )
    command = [sys.executable, "-c", script, tmp_path / f"m{suffix}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert re.search("FileError: .*File too large", done.stderr)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path, monkeypatch, suffix, error):
    nt.write_mesh(tmp_path / f"m{suffix}", TILE)
    before = contents(tmp_path)
    real_open = Path.open

    def open_and_fail(path, *arguments, **options):
        with real_open(path, "wb") as file:
            file.write(b"half")
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_and_fail)
        with pytest.raises((KeyboardInterrupt, nt.FileError)):
            nt.write_mesh(tmp_path / f"m{suffix}", nt.Mesh(SQUARE[:3]))
    assert contents(tmp_path) == before
