"""`import nexttan` loads little, and the rest on first use."""

import pydoc
import subprocess
import sys

import pytest

import nexttan as nt


def printed_by(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_the_families_wait_for_their_first_use():
    script = (
        "import sys, nexttan as nt; print(*(f'nexttan.{n}' in sys.modules for n in nt.__all__))"
    )
    assert set(printed_by(script)) == {"False"}


def test_a_value_pickles_by_its_public_path_before_that_is_used():
    script = """
import pickle, nexttan as nt
print(b"_geometry" in pickle.dumps(nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1)))
"""
    assert printed_by(script) == ["False"]


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'tangent'"):
        _ = nt.tangent


def test_help_names_dir():
    assert "`dir`" in pydoc.render_doc(nt)
