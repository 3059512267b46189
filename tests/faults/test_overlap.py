"""An ``out=`` that shares memory with an input gets the right result."""

import inspect

import numpy as np
import pytest

import nexttan as nt
from tests.faults.calls import array_calls, fingerprint


def takes_out(function):
    return inspect.isroutine(function) and "out" in inspect.signature(function).parameters


CALLS = {name: call for name, call in array_calls().items() if takes_out(call.function)}


def overlapping_pairs(given, result):
    """(a copy of `given`, an array like `result` on the same memory), in several ways."""
    room = given.nbytes + result.nbytes
    for shift in (0, 24, -24, given.nbytes // 16 * 8, -(result.nbytes // 16 * 8)):
        memory = np.zeros(3 * room // 8 + 8, np.float64)
        start = room // 8 * 8
        copy = np.ndarray(given.shape, given.dtype, memory, start)
        out = np.ndarray(result.shape, result.dtype, memory, start + shift)
        for view in (out, out[::-1]):
            copy[...] = given
            yield copy, view
    if (given.shape, given.dtype) == (result.shape, result.dtype):
        copy = given.copy()
        yield copy, copy


@pytest.mark.parametrize("name", CALLS)
def test_out_on_top_of_each_input(name):
    function, arguments, options = CALLS[name]
    given = inspect.signature(function).bind(*arguments, **options).arguments
    expected = function(**given)
    result = expected[0] if isinstance(expected, tuple) else expected
    for key, value in given.items():
        if isinstance(value, np.ndarray):
            for copy, out in overlapping_pairs(value, result):
                assert fingerprint(function(**given | {key: copy}, out=out)) == fingerprint(
                    expected
                ), key


@pytest.mark.parametrize("attribute", ["positions", "indices", "uvs", "normals", "face_sizes"])
@pytest.mark.parametrize("function", [nt.tangents, nt.normals])
def test_out_on_top_of_a_mesh(function, attribute):
    (mesh,) = CALLS["tangents of a tangle"].arguments
    arrays = {
        name: getattr(mesh, name)
        for name in ("positions", "indices", "uvs", "normals", "face_sizes")
    }
    expected = function(mesh)
    for copy, out in overlapping_pairs(arrays[attribute], expected):
        assert np.array_equal(function(nt.Mesh(**arrays | {attribute: copy}), out=out), expected)


@pytest.mark.heavy
def test_every_function_with_out_is_tested():
    modules = [nt, *(m for name in nt.__all__ if inspect.ismodule(m := getattr(nt, name)))]
    public = [nt.dir, *(getattr(module, name) for module in modules for name in module.__all__)]
    public += [
        member
        for owner in public
        if inspect.isclass(owner)
        for member in vars(owner).values()
        if inspect.isfunction(member)
    ]
    tested = {call.function.__qualname__ for call in CALLS.values()}
    assert {f.__qualname__ for f in public if takes_out(f) and f.__name__[0] != "_"} == tested
