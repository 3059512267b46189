"""A write that fails or is interrupted leaves the old files whole."""

import gc
import itertools
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import main
from tests import shapes
from tests.gltf_files import Builder

NORMALS = nt.from_height(np.random.default_rng(0).random((40, 40)), depth=0.02)


def write_mesh(path):
    nt.write_mesh(path, shapes.cube())


def write_map(path):
    nt.write_normal_map(path, NORMALS)


def add_tangents_in_place(path):
    nt.assets.add_tangents(path, path)


WRITERS = [
    *((write_mesh, suffix) for suffix in (".obj", ".glb", ".gltf")),
    *((write_map, suffix) for suffix in (".png", ".tga", ".jpg", ".tif", ".exr", ".dds")),
    *((add_tangents_in_place, suffix) for suffix in (".glb", ".gltf")),
]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def restore(folder, files):
    for path in folder.iterdir():
        path.unlink()
    for name, data in files.items():
        (folder / name).write_bytes(data)


@pytest.fixture(params=WRITERS, ids=lambda pair: pair[0].__name__ + pair[1])
def job(request, tmp_path):
    """A function that writes in `tmp_path`, and that folder's files before and after it."""
    write, suffix = request.param
    path = tmp_path / f"a{suffix}"
    if write is add_tangents_in_place:
        Builder().primitive().write(path, uri="a.bin")
    else:
        path.write_bytes(b"the old file")
    old = contents(tmp_path)
    write(path)
    new = contents(tmp_path)
    restore(tmp_path, old)
    return lambda: write(path), old, new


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
    largest = max(map(len, new.values()))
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


def test_the_command_reports_both(tmp_path, capsys):
    path = Builder().primitive().write(tmp_path / "a.glb")
    old, command = contents(tmp_path), ["tangents", str(path), "--in-place"]
    with room_for(100):
        assert main(command) == 2
    with ctrl_c_at_line(20):
        assert main(command) == 130
    assert capsys.readouterr().err == f"nexttan: {path}: File too large\nnexttan: interrupted\n"
    assert contents(tmp_path) == old
