import runpy
import shutil
from pathlib import Path

from numpy.testing import assert_allclose

import nexttan as nt

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_shell_is_what_its_script_writes(tmp_path):
    runpy.run_path(str(shutil.copy(EXAMPLES / "make_shell.py", tmp_path)), run_name="__main__")
    fresh, kept = (nt.read_mesh(folder / "shell.obj") for folder in (tmp_path, EXAMPLES))
    for attribute in ("positions", "uvs", "normals"):
        assert_allclose(kept.per_corner(attribute), fresh.per_corner(attribute), atol=1e-5)
    assert set(kept.face_sizes.tolist()) == {4}
    assert (nt.tangents(kept)[:, 3] == 1).all()
