"""Statuses, errors and what reaches the terminal."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import _output, main
from nexttan.cli.commands import info


def test_version_and_info(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"nexttan {nt.__version__}\n"
    assert main(["info"]) == 0
    assert f"threads  {nt.info().threads}\n" in capsys.readouterr().out
    assert main(["info", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["simd"] == nt.info().simd


@pytest.mark.parametrize(
    "line",
    [
        "",
        "nonsense",
        "tangents a.obj",
        "tangents a.obj -o b.glb --in-place",
        "tangents a.obj -o b.glb --jobs 0",
        "tangents a.obj -o b.glb --max-bytes lots",
    ],
)
def test_bad_usage_is_one_line(line, capsys):
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert err.endswith("--help\n")


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (nt.FileError("a\n\x1b[2J.obj: bad"), 2, "a\\n\\x1b[2J.obj: bad"),
        (ImportError("this needs pxr"), 2, "this needs pxr"),
        (MemoryError(), 2, "out of memory"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_errors_are_one_line(error, status, line, monkeypatch, capsys):
    def fail(arguments):
        raise error

    monkeypatch.setattr(info, "run", fail)
    assert main(["info"]) == status
    assert capsys.readouterr().err == f"nexttan: {line}\n"


def test_a_closed_pipe_is_silent():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "nexttan", "info"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", "t\\xfcr"), ("utf-8", "tür")])
def test_any_name_prints_on_any_terminal(encoding, shown, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding, newline="\n", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    _output.say("tür \x9b\u202e\udcff\r")
    assert terminal.buffer.getvalue().decode() == shown + " \\x9b\\u202e\\udcff\\r\n"


def test_json_is_strict(capsys):
    _output.say_json({"at": Path("é"), "values": np.array([1, np.nan]), "n": np.int8(3)})
    out = capsys.readouterr().out
    assert out.isascii()
    assert json.loads(out) == {"at": "é", "values": [1, None], "n": 3}


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_bar_is_drawn_only_on_a_terminal(is_terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_output, "BAR_DELAY", 0)
    with _output.progress_bar("a\x1b.obj") as progress:
        progress(1, 2)
    assert ("a\\x1b.obj" in stream.getvalue()) == is_terminal
