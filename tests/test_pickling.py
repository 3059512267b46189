"""Every public value survives the trip to another process."""

import inspect
import io
import pickle

import numpy as np
import pytest

import nexttan as nt
from tests.stored.record import HEIGHT, public_values

MODULES = [nt, *(m for name in nt.__all__ if inspect.ismodule(m := getattr(nt, name)))]
PUBLIC = [v for m in MODULES for name in m.__all__ if not inspect.ismodule(v := getattr(m, name))]


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("values"))
        return list(public_values().values())


def members(value):
    if isinstance(value, (list, tuple)):
        return value
    if isinstance(value, dict):
        return list(value.values())
    if not type(value).__module__.startswith("nexttan"):
        return []
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    return [*(getattr(value, name) for name in names), *getattr(value, "args", ())]


def contents(value):
    """The value and all that is inside it."""
    yield value
    for member in members(value):
        yield from contents(member)


def test_functions_classes_and_constants():
    for value in [*PUBLIC, nt.dir]:
        assert pickle.loads(pickle.dumps(value)) == value


def test_results_come_back_equal(values):
    copies = pickle.loads(pickle.dumps(values))
    for copy, value in zip(contents(copies), contents(values), strict=True):
        assert type(copy) is type(value)
        if not members(value) and value is not HEIGHT and type(value).__name__ != "PyCapsule":
            np.testing.assert_equal(copy, value)


def test_every_public_class_is_among_them(values):
    assert set(filter(inspect.isclass, PUBLIC)) <= set(map(type, contents(values)))


def test_pickles_name_only_public_modules(values):
    named = set()

    class Spy(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(module)
            return super().find_class(module, name)

    Spy(io.BytesIO(pickle.dumps([values, PUBLIC, nt.dir]))).load()
    assert {name for name in named if "nexttan" in name} == {m.__name__ for m in MODULES}
