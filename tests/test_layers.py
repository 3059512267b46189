"""Each layer of docs/architecture.md imports only from those below it."""

import re
from pathlib import Path

import nexttan as nt

PACKAGE = Path(nt.__file__).parent
HEIGHTS = {"io": 1, "assets": 2, "cli": 3}
#: The two that gather the whole package, and `Bake.save`.
EXCEPTIONS = ["__init__.py", "__main__.py", "_baking/_result.py"]


def imports_upward(path):
    own = HEIGHTS.get(path.relative_to(PACKAGE).parts[0], 0)
    imported = re.findall(r"(?:from|import) nexttan(?:\.| import )(\w+)", path.read_text("utf-8"))
    return any(HEIGHTS.get(name, 0) > own for name in imported)


def test_no_module_imports_from_a_higher_layer():
    found = filter(imports_upward, PACKAGE.rglob("*.py"))
    assert sorted(path.relative_to(PACKAGE).as_posix() for path in found) == EXCEPTIONS
