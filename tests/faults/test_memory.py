"""Nothing leaks: not when an allocation fails, nor over very many calls."""

import ctypes
import gc
import itertools
import sys

import numpy as np
import pytest

import nexttan as nt
from nexttan import _core
from nexttan._base._rows import new_output
from nexttan._base._runtime import SharedThreads
from tests.faults.calls import array_calls, fingerprint, tangled_mesh

SETTINGS = {"settings", "set_threads", "set_isa", "fail_allocation", "take_peak_scratch"}
SCOPES = {"open_crew", "close_crew", "use_huge_pages"}  # none may be called by itself
CORE_FUNCTIONS = {name for name in dir(_core) if not name.startswith("_")} - SETTINGS - SCOPES


class _MallocInfo(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def malloc_bytes():
    """How much glibc has handed out, from its heaps and as mappings of their own."""
    mallinfo2 = getattr(ctypes.CDLL(None), "mallinfo2", None) if sys.platform == "linux" else None
    if mallinfo2 is None:
        pytest.skip("needs glibc 2.33 or later")
    mallinfo2.restype = _MallocInfo
    fields = mallinfo2().fields
    return fields[7] + fields[4]


def fail_each_allocation(function):
    """How many allocations it makes. Each failure must raise, and the next call be unharmed."""
    expected = fingerprint(function())
    for failing in itertools.count(1):
        _core.fail_allocation(failing)
        try:
            result = function()
        except (MemoryError, nt.FileError) as error:
            assert isinstance(error, MemoryError) or "more memory than there is" in str(error)
            continue
        finally:
            unspent = _core.fail_allocation(0)
        assert unspent, f"allocation {failing} failed, and nothing was raised"
        assert fingerprint(result) == expected
        return failing - 1


@pytest.fixture
def core_calls(calls, monkeypatch):
    """For each function of the extension, the arguments that `calls` give it."""
    recorded = {}

    def recorder(name, function):
        def record(*arguments):
            # A view stays writable when its caller goes on to freeze the array.
            views = tuple(a.view() if isinstance(a, np.ndarray) else a for a in arguments)
            recorded.setdefault(name, (function, views))
            return function(*arguments)

        return record

    with monkeypatch.context() as patched:
        for name in CORE_FUNCTIONS:
            patched.setattr(_core, name, recorder(name, getattr(_core, name)))
        for function in calls.values():
            function()
    return recorded


@pytest.mark.heavy
def test_the_calls_reach_the_whole_extension(core_calls):
    assert core_calls.keys() == CORE_FUNCTIONS


def test_each_allocation_may_fail(calls):
    counts = {name: fail_each_allocation(function) for name, function in calls.items()}
    assert counts["tangents of a tangle"] > 10


def test_each_allocation_may_fail_with_threads(every_runtime):
    mesh = tangled_mesh(160)
    nt.set_threads(3)
    assert fail_each_allocation(lambda: nt.tangents(mesh)) > 10


def test_failed_allocations_leak_nothing(calls):
    def sweep():
        return sum(fail_each_allocation(function) for function in calls.values())

    sweep()
    gc.collect()
    before = malloc_bytes()
    failures = sweep() + sweep()
    gc.collect()
    assert malloc_bytes() - before < 64 * failures  # an arena's smallest block is larger


def arrays_in(value):
    if isinstance(value, tuple):
        return [array for item in value for array in arrays_in(item)]
    return [value] if isinstance(value, np.ndarray) else []


def assert_flat(function, arguments, count):
    def measure():
        gc.collect(0 if count < 1000 else 2)  # a whole collection takes longer than a short run
        watched = [*arrays_in(arguments), np.dtype(np.float32), None]
        return malloc_bytes(), sys.getallocatedblocks(), np.array([*map(sys.getrefcount, watched)])

    for _ in range(min(count, 1000)):  # fills the caches of NumPy and of malloc
        function(*arguments)
    before = measure()
    for _ in range(count):
        function(*arguments)
    grown_bytes, blocks, references = (b - a for a, b in zip(before, measure(), strict=True))
    assert grown_bytes < max(count, 20_000), function
    assert blocks < 100, function
    assert not references[:-2].any() and np.abs(references).max() < 100, function


@pytest.mark.parametrize("count", [200, pytest.param(100_000, marks=pytest.mark.heavy)])
def test_each_function_of_the_extension_stays_flat(core_calls, count):
    for function, arguments in core_calls.values():
        assert_flat(function, arguments, count)


def test_shared_threads_and_large_outputs_stay_flat(every_runtime):
    zeros = np.zeros(1 << 20, np.float32)

    def call():
        with SharedThreads():
            _core.find_nonfinite(zeros, zeros.size)
            new_output((3 << 20,), np.float32)

    nt.set_threads(2)
    assert_flat(call, (), 500)


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["tangents", "rnm", "sample mips"])
def test_public_functions_stay_flat_over_100000_calls(name):
    call = array_calls(side=3)[name]
    assert_flat(lambda *_: call(), call.arguments, 100_000)


@pytest.mark.heavy
def test_refused_calls_stay_flat_over_100000_calls():
    def refused(positions, indices):
        with pytest.raises(nt.InputError):
            nt.normals(positions, indices)
        with pytest.raises(TypeError):
            _core.find_nonfinite(indices, 3)

    assert_flat(refused, (np.eye(3, dtype=np.float32), np.uint32([0, 1, 3])), 100_000)
