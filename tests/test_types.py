"""What mypy makes of a user's program."""

import sys
import typing
from pathlib import Path

import pytest

from tests.test_docstrings import parameters, public_callables
from tests.toolchain import ROOT, run

# --strict reports an ignore that is not needed, so each one asserts an error.
PROGRAM = """
import nexttan as nt

mesh = nt.read_mesh("a.glb")
nt.bake(mesh, mesh, 8, target="unreal")
nt.bake(mesh, mesh, 8, target="unrael")  # type: ignore[arg-type]
nt.assets.fix_assets("in", "out", target="unrael")  # type: ignore[arg-type]

mesh.tangents.shape  # type: ignore[union-attr]
mesh.with_tangents().tangents.shape
nt.TangentPlan(mesh).mesh.uvs.shape
nt.skin([], [], [], [], normals=[]).normals.shape
nt.skin([], [], [], [], normals=[]).tangents.shape  # type: ignore[union-attr]
nt.analysis.measure(nt.codec.FrameEncoding("quaternion")).tangent.mean
nt.analysis.measure(nt.codec.Encoding("xy")).tangent.mean  # type: ignore[union-attr]
"""


@pytest.mark.heavy
def test_targets_are_checked_and_results_are_optional_only_if_they_may_be_none(tmp_path):
    Path(tmp_path, "program.py").write_text(PROGRAM)
    options = "--strict", "--follow-imports=silent", "--cache-dir", tmp_path / "cache"
    assert "Success" in run(
        sys.executable, "-m", "mypy", *options, tmp_path / "program.py", cwd=ROOT
    )


def test_every_target_is_a_literal():
    takers = [(n, f) for n, f in public_callables() if "target" in parameters(f)]
    assert len(takers) > 10
    assert [n for n, f in takers if "'unreal'" not in str(typing.get_type_hints(f)["target"])] == []
