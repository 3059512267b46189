"""Exact tangents rest on the core's own arc cosine, so it is tried on every input."""

import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.heavy
def test_every_float32_rounds_as_the_c_library_does(tmp_path):
    program = tmp_path / "every_acos"
    flags = ["-O2", "-ffp-contract=off", "-I", HERE.parents[1] / "csrc/core"]
    subprocess.run(["cc", *flags, HERE / "every_acos.c", "-o", program, "-lm"], check=True)
    *wrong, tried = subprocess.check_output([program], text=True).split()
    assert wrong == []
    assert int(tried) == 2 * (0x3F800000 + 1)
