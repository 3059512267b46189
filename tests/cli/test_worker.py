"""A job on USD runs in a process of its own, whose death is one file's error."""

import argparse
import contextlib
import hashlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest

import nexttan as nt
from nexttan.cli import _worker
from nexttan.cli._files import run_files
from nexttan.cli._worker import run_isolated
from nexttan.io._files import replacing
from tests.toolchain import run
from tests.usd_files import quads, write


def job(path, progress):
    """Stands for USD, which dies on other bytes in each version."""
    if path.stem == "fatal":
        os.write(2, b"a crash report\n")
        os._exit(134)
    if path.stem == "hung":
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # one call that lasts for minutes
    if path.stem == "slow":
        for _ in range(30):
            time.sleep(0.1)
    if path.stem == "bad":
        raise nt.FileError("bad.usdc: is bad")
    progress(1, 2)
    return os.getpid()


def test_a_crash_does_not_stop_a_batch(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    names = ["fatal.usdc", "bad.usdc", "good.usdc"]
    for name in names:
        Path(name).touch()
    arguments = argparse.Namespace(inputs=names, output=None, in_place=False, jobs=2, json=False)
    assert run_files(arguments, job, suffixes=[".usdc"]) == 1
    out, err = capfd.readouterr()
    assert out.splitlines() == ["good.usdc", "3 files: 1 done, 2 failed"]
    crash, refusal = err.splitlines()
    assert crash.startswith("nexttan: fatal.usdc: USD crashed on it")
    assert refusal == "nexttan: bad.usdc: is bad"


@pytest.mark.parametrize(("name", "apart"), [("a.USDZ", True), ("a.glb", False)])
def test_only_usd_gets_a_process_and_its_progress_comes_back(name, apart):
    heard = []
    process = run_isolated(partial(job, Path(name)), [name], lambda *counts: heard.append(counts))
    assert (process != os.getpid()) == apart
    assert heard[-1] == (1, 2)


def isolated(name):
    return run_isolated(partial(job, Path(name)), [name], lambda *_: None)


def test_a_worker_is_used_again_until_it_meets_a_bad_file():
    first = isolated("a.usda")
    assert isolated("b.usda") == first
    with pytest.raises(nt.FileError, match="is bad"):
        isolated("bad.usda")
    assert isolated("c.usda") != first


def test_a_worker_reads_a_changed_layer_again(tmp_path):
    path = write(tmp_path / "a.usda", meta="subLayers = [@b.usda@]")
    add = partial(nt.assets.add_tangents, path, tmp_path / "out.usda")
    for name in "Old", "New":
        write(tmp_path / "b.usda", quads(name=name))
        assert run_isolated(add, [path], lambda *_: None).primitives[0].name == f"/{name}"


@pytest.mark.heavy
def test_a_hang_is_ended_but_a_long_job_is_not(monkeypatch):
    isolated("a.usda")  # a busy machine may take longer than the limit to start one
    monkeypatch.setattr(_worker, "_STALL_SECONDS", 2)
    assert isolated("slow.usda")
    with pytest.raises(nt.FileError, match=r"hung\.usda: USD made no progress on it for 2 s"):
        isolated("hung.usda")


def stuck(path, progress):
    """In the middle of writing a file, or inside a library."""
    with tempfile.TemporaryDirectory(), contextlib.ExitStack() as stack:
        if path.stem != "hung":
            stack.enter_context(replacing(path)).touch()
        path.with_suffix(".new").write_text(str(os.getpid()))
        path.with_suffix(".new").rename(path.with_suffix(".pid"))
        while True:
            job(path, progress)


COMMAND = """
import argparse, sys
from nexttan.cli import _files, _main
from tests.cli.test_worker import stuck
options = argparse.Namespace(inputs=sys.argv[1:], output=None, in_place=False, jobs=2, json=False)
_main._run = lambda _: _files.run_files(options, stuck, suffixes=[".usda"])
sys.exit(_main.main())
"""


@pytest.mark.heavy
@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("number", "to_group"), [(signal.SIGINT, True), (signal.SIGTERM, False), (signal.SIGTERM, True)]
)
def test_a_signal_leaves_no_process_and_no_file(tmp_path, number, to_group):
    paths = [write(tmp_path / f"{name}.usda") for name in ("slow", "hung")]
    command = subprocess.Popen(
        [sys.executable, "-c", COMMAND, *paths],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    marks = [path.with_suffix(".pid") for path in paths]
    while command.poll() is None and not all(mark.exists() for mark in marks):
        time.sleep(0.05)
    (os.killpg if to_group else os.kill)(command.pid, number)
    assert command.wait(30) == 128 + number
    assert set(tmp_path.iterdir()) == {*paths, *marks}
    for mark in marks:
        with pytest.raises(ProcessLookupError):
            os.kill(int(mark.read_text()), 0)


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    write(tmp_path / "a.usda", quads())
    script = tmp_path / "script.py"
    script.write_text("from nexttan.cli import main\nprint('ran', main(['check', 'a.usda']))")
    assert run(sys.executable, script, cwd=tmp_path).splitlines() == [
        "a.usda",
        "  no findings",
        "ran 0",
    ]
