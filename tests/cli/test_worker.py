"""A job on USD runs in a process of its own, whose death is one file's error."""

import argparse
import os
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

import nexttan as nt
from nexttan.cli._files import run_files
from nexttan.cli._worker import run_isolated
from tests.toolchain import run
from tests.usd_files import quads, write


def job(path, progress):
    """Stands for USD, which dies on other bytes in each version."""
    if path.stem == "fatal":
        os.write(2, b"a crash report\n")
        os.kill(os.getpid(), signal.SIGTERM)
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
    assert heard == [(1, 2)]


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    write(tmp_path / "a.usda", quads())
    script = tmp_path / "script.py"
    script.write_text("from nexttan.cli import main\nprint('ran', main(['check', 'a.usda']))")
    assert run(sys.executable, script, cwd=tmp_path).splitlines() == [
        "a.usda",
        "  no findings",
        "ran 0",
    ]
