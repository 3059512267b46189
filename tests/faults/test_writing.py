"""A write that fails or is interrupted leaves the old files whole."""

import gc
import itertools
import signal
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import main
from tests import shapes, usd_files
from tests.gltf_files import Builder

OLD = b"the old file"
NORMALS = nt.from_height(np.random.default_rng(0).random((40, 40)), depth=0.02)


def write_mesh(path):
    path.write_bytes(OLD)
    return lambda: nt.write_mesh(path, shapes.cube())


def write_map(path):
    path.write_bytes(OLD)
    return lambda: nt.write_normal_map(path, NORMALS)


def add_tangents_to_gltf(path):
    Builder().primitive().write(path, uri="a.bin")
    return lambda: nt.assets.add_tangents(path, path)


def add_tangents_to_usd(path):
    source = usd_files.write(path.with_name("source.usda"), usd_files.quads())
    path.write_bytes(OLD)
    return lambda: nt.assets.add_tangents(source, path)


def add_tangents_to_usdz(path):
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("root.usda", f"#usda 1.0\n{usd_files.quads()}")
    return lambda: nt.assets.add_tangents(path, path)


def bake(path):
    source = mapped_asset(path.with_name("source.glb"))
    path.write_bytes(OLD)
    return lambda: nt.assets.bake_asset(source, source, path, size=8)


def rebase(path):
    mapped_asset(path)
    return lambda: nt.assets.rebase_asset(path, path, target="threejs")


def preview(path):
    source = mapped_asset(path.with_name("source.glb"))
    path.write_bytes(OLD)
    return lambda: nt.assets.preview_asset(source, path, size=16, views="lit")


def mapped_asset(path):
    built = Builder()
    material = built.add("materials", {"normalTexture": {"index": built.texture()}})
    return built.primitive(fields={"material": material}).write(path, uri="a.bin")


def cases(prepare, suffixes, *marks):
    return [
        pytest.param((prepare, suffix), id=prepare.__name__ + suffix, marks=marks)
        for suffix in suffixes.split()
    ]


#: Each puts the old files in place, and gives the function that writes over them.
WRITERS = [
    *cases(write_mesh, ".obj .glb .gltf"),
    *cases(write_map, ".png .tga .jpg .tif .exr .dds"),
    *cases(add_tangents_to_gltf, ".glb .gltf"),
    *cases(add_tangents_to_usd, ".usda .usdc", pytest.mark.heavy),
    *cases(add_tangents_to_usdz, ".usdz", pytest.mark.heavy),
    *cases(bake, ".png .glb", pytest.mark.heavy),
    *cases(rebase, ".glb .gltf", pytest.mark.heavy),
    *cases(preview, ".png .jpg", pytest.mark.heavy),
]


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def restore(folder, files):
    for path in folder.iterdir():
        path.unlink()
    for name, data in files.items():
        (folder / name).write_bytes(data)


@pytest.fixture(params=WRITERS)
def job(request, tmp_path):
    """A function that writes in `tmp_path`, and that folder's files before and after it."""
    prepare, suffix = request.param
    write = prepare(tmp_path / f"a{suffix}")
    old = contents(tmp_path)
    write()
    new = contents(tmp_path)
    assert new != old
    restore(tmp_path, old)
    return write, old, new


@contextmanager
def room_for(size):
    """The system refuses each file's bytes past `size`, as a full disk would."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk(job, tmp_path):
    write, old, new = job
    largest = max(len(data) for name, data in new.items() if data != old.get(name))
    for size in (0, 10, largest // 2, largest - 30, largest - 1):
        with pytest.raises(nt.FileError, match=r"a\.\w+: "), room_for(size):
            write()
        assert contents(tmp_path) == old


@contextmanager
def ctrl_c_at_line(number):
    """Send SIGINT at the n-th line that runs in the modules that put files in place."""
    sources = Path(nt.__file__).parent.glob("io/**/*.py")
    watched = {
        str(path) for path in sources if path.name in ("_files.py", "_save.py", "_obj_writer.py")
    }
    lines = itertools.count()

    def trace(frame, event, _):
        if event == "line" and next(lines) == number:
            signal.raise_signal(signal.SIGINT)
        return trace if frame.f_code.co_filename in watched else None

    tracer, handler = sys.gettrace(), signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(tracer)
        signal.signal(signal.SIGINT, handler)


# An interrupt on the line that leaves a `with` block skips its exit, so the file is closed late.
@pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning"
)
def test_ctrl_c_at_any_line_leaves_all_old_or_all_new(job, tmp_path):
    write, old, new = job
    for number in itertools.count():
        try:
            with ctrl_c_at_line(number):
                write()
            break
        except KeyboardInterrupt:
            pass
        if contents(tmp_path) not in (old, new):
            gc.collect()
        assert contents(tmp_path) in (old, new), number
        restore(tmp_path, old)
    assert number > 10


@pytest.mark.parametrize("command", ["rebase {} -o {}.png --target threejs", "map error {}"])
def test_an_embedded_image_is_named_with_its_asset(command, tmp_path, capsys):
    path = mapped_asset(tmp_path / "a.glb")
    path.write_bytes(path.read_bytes().replace(b"IHDR", b"IHDX"))
    assert main([word.format(path) for word in command.split()]) == 2
    assert capsys.readouterr().err.startswith(f"nexttan: {path}: images[0]: is damaged")


def test_the_command_reports_both(tmp_path, capsys):
    path = Builder().primitive().write(tmp_path / "a.glb")
    old, command = contents(tmp_path), ["tangents", str(path), "--in-place"]
    with room_for(100):
        assert main(command) == 2
    with ctrl_c_at_line(20):
        assert main(command) == 130
    assert capsys.readouterr().err == f"nexttan: {path}: File too large\nnexttan: interrupted\n"
    assert contents(tmp_path) == old
