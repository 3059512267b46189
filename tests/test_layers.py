"""The layers of docs/architecture.md: each imports only from those below, and none has a cycle."""

import ast
import graphlib
from collections import Counter
from pathlib import Path

import pytest

import nexttan as nt

PACKAGE = Path(nt.__file__).parent
FAMILIES = "analysis codec mapping patch preview testing texture"
LAYERS = ["_core", "_base", "_geometry", "_maps", "_frames", "_baking _rebasing", FAMILIES, "io"]
LAYERS += ["assets", "cli"]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


TREES = {name_of(path): ast.parse(path.read_text("utf-8")) for path in PACKAGE.glob("*/**/*.py")}
FOLDERS = sorted(name_of(path) for path in PACKAGE.glob("*/**/__init__.py"))


def imported(tree):
    """Also inside functions, and for type checkers."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("nexttan"):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}".removeprefix("nexttan.")
                yield whole if whole in TREES or "." not in whole else whole.rpartition(".")[0]


IMPORTS = {name: set(imported(tree)) for name, tree in TREES.items()}
EDGES = [(name, other) for name, others in IMPORTS.items() for other in others]


def test_no_module_imports_from_a_higher_layer():
    def height(module):
        return HEIGHTS[module.partition(".")[0]]

    upward = {name for name, other in EDGES if height(other) > height(name)}
    assert upward == {"_baking._result"}  # Bake.save


def test_no_modules_import_each_other():
    graphlib.TopologicalSorter(IMPORTS).prepare()


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_members_of_a_folder_have_no_cycle(folder):
    def member(module):
        return module.removeprefix(f"{folder}.").partition(".")[0]

    order = graphlib.TopologicalSorter()
    for edge in EDGES:
        if all(end.startswith(f"{folder}.") for end in edge) and len(set(map(member, edge))) > 1:
            order.add(*map(member, edge))
    order.prepare()


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
