"""Fixtures for the tests, and the names that examples in docstrings and docs/ take for granted."""

import os
from pathlib import Path

import hypothesis
import numpy as np
import pytest

import nexttan as nt
from nexttan._base import _runtime

SHARED = Path(__file__).resolve().parent.parent / "shared"

for _name in dir(nt):  # doctest looks for examples only in what has been loaded
    getattr(nt, _name)

# Blender runs these, and only Blender can import them.
collect_ignore_glob = ["*in_blender.py"]

pytest.register_assert_rewrite("tests.assets.check.planting")

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _examples(request, doctest_namespace, monkeypatch):
    """Examples see `np` and `nt`, and write their files into a folder of their own."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(np=np, nt=nt)
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture(scope="session")
def shared():
    """The folder of public test files beside the checkout."""
    if not SHARED.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"the public test files are not at {SHARED}")
    return SHARED


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def every_runtime():
    """Call it with a function to get its result on each instruction set and thread count."""
    before = nt.info()

    def run(function):
        results = []
        for simd in before.simd_available:
            for threads in (1, 2, 5):
                _runtime.set_simd(simd)
                nt.set_threads(threads)
                results.append(function())
        return results

    yield run
    _runtime.set_simd(before.simd)
    nt.set_threads(before.threads)
