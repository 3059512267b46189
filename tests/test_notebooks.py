"""The notebooks run, use only the public API, and read well without being run."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
each_notebook = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)


def code_cells(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


@each_notebook
def test_uses_no_private_name(path):
    for cell in code_cells(path):
        assert not re.findall(r"\._[a-z]\w*|import _\w*", "".join(cell["source"]))


@each_notebook
def test_is_stored_with_small_figures(path):
    outputs = [output for cell in code_cells(path) for output in cell["outputs"]]
    assert any(kind.startswith("image/") for output in outputs for kind in output.get("data", {}))
    assert path.stat().st_size < 1_000_000


@pytest.mark.notebook
@each_notebook
def test_runs_without_an_error_or_a_warning(path, tmp_path):
    import nbclient
    import nbformat

    notebook = nbclient.execute(nbformat.read(path, 4), cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
