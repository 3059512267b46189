"""Runs the five lines of docs/testing.md as a studio would, on a sound and a faulty exporter."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import nexttan as nt

MANUAL = Path(__file__).parents[2] / "docs/testing.md"
EXPORTER = """
from dataclasses import replace
import nexttan as nt

def export(mesh, path):
    gpu = mesh.with_tangents()
    kept = slice({corners})
    tangents = gpu.tangents[kept] * (1, 1, 1, {sign})
    nt.write_mesh(path, replace(gpu, indices=gpu.indices[kept], tangents=tangents))
"""
SETTINGS = """
from hypothesis import settings
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30)
settings.load_profile("seeded")
"""


@pytest.mark.parametrize(
    ("sign", "corners", "expected"),
    [
        (1, None, ["1 passed"]),
        (-1, None, ["1 failed", "is v flipped on one side only?", "a 1 x 1 grid"]),
        (1, 3, ["1 failed", "faces of expected are not covered exactly once"]),
    ],
)
def test_five_lines_judge_an_exporter(tmp_path, sign, corners, expected):
    (lines,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert sum(map(bool, lines.splitlines())) == 5
    (tmp_path / "test_exporter.py").write_text(lines)
    (tmp_path / "studio.py").write_text(EXPORTER.format(sign=sign, corners=corners))
    (tmp_path / "conftest.py").write_text(SETTINGS)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--basetemp=exports"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(nt.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    for text in expected:
        assert text in done.stdout, done.stdout
