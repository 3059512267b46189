"""A large output lies on huge pages, but is an array like any other."""

import pickle
import tracemalloc

import numpy as np
import pytest

from nexttan._base._rows import new_output

COUNT = 3_000_000


def test_a_large_output_owns_its_memory_and_can_be_resized():
    array = new_output((COUNT,), np.uint32)
    array[:] = np.arange(COUNT)
    assert array.flags.owndata and array.flags.carray
    array.resize(2 * COUNT, refcheck=False)
    assert np.array_equal(array, np.r_[np.arange(COUNT), np.zeros(COUNT)])
    array.resize(5, refcheck=False)
    assert pickle.loads(pickle.dumps(array)).tolist() == [0, 1, 2, 3, 4]


def test_other_arrays_keep_their_allocator():
    multiarray = pytest.importorskip("numpy._core.multiarray")
    assert multiarray.get_handler_name(new_output((COUNT,), np.uint32)) == "nexttan"
    assert multiarray.get_handler_name() == "default_allocator"


def test_a_large_output_is_traced():
    tracemalloc.start()
    try:
        new_output((COUNT,), np.uint32)
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < COUNT and peak >= 4 * COUNT


def test_an_impossible_output_is_a_memory_error():
    with pytest.raises(MemoryError):
        new_output((2**63 - 1,), np.uint8)
