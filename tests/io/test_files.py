"""A file that is replaced keeps what it had, and a stopped command leaves nothing behind."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import nexttan as nt
from nexttan.cli import main

pytestmark = pytest.mark.usefixtures("in_tmp_path")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs modes and signals")


def card(name):
    nt.write_mesh(name, nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    return Path(name)


def folder_contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("command", ["tangents a.gltf --in-place", "tangents b.obj -o a.gltf"])
def test_a_read_only_file_is_not_replaced(command, capsys):
    card("b.obj")
    card("a.gltf").chmod(0o444)
    before = folder_contents()
    assert main(command.split()) == 2
    assert "a.gltf: is read-only" in capsys.readouterr().err
    assert folder_contents() == before


@posix_only
def test_mode_and_owner_are_kept():
    path = card("a.glb")
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 12, 34)
    before = path.stat()
    assert main(["tangents", "a.glb", "--in-place"]) == 0
    after = path.stat()
    assert after.st_size > before.st_size
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100640, before.st_uid, before.st_gid)


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_temporary_file(name):
    card("a.glb")
    before = folder_contents()
    script = f"""
import pathlib, signal, sys
from nexttan.cli import main
signal.signal(signal.{name}, signal.SIG_DFL)
pathlib.Path.replace = lambda *_: signal.raise_signal(signal.{name})
sys.exit(main(["tangents", "a.glb", "--in-place"]))
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (128 + getattr(signal, name), b"nexttan: terminated\n")
    assert folder_contents() == before


@pytest.mark.parametrize("name", ["a.glb", "a.obj", "a.png"])
def test_a_git_lfs_pointer_is_named(name):
    Path(name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    with pytest.raises(nt.FileError, match=f"{name}: is a Git LFS pointer"):
        (nt.read_normal_map if name == "a.png" else nt.read_scene)(name)
