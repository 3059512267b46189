import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f2", "f4", "f8", "?"])
@pytest.mark.parametrize("seed", range(4))
def test_a_split_is_lossless_and_minimal_and_keeps_the_numbering(seed, dtype):
    random = np.random.default_rng(seed)
    indices = random.integers(0, 50, (10 * 4**seed, 3))
    values = random.integers(0, 3, (indices.size, 2)).astype(dtype)
    split = nt.split_vertices(indices, values, vertex_count=60)

    assert_array_equal(split.values[split.indices.ravel()], values)
    assert_array_equal(split.source[split.indices], indices)
    assert_array_equal(split.source[:60], np.arange(60))
    used, first = np.unique(indices, return_index=True)
    assert_array_equal(split.values[used], values[first])
    pairs = np.unique(np.column_stack([indices.ravel(), values]), axis=0)
    assert len(split.source) == 60 + len(pairs) - len(used)


def test_zeros_of_either_sign_are_one_value_and_so_are_nans():
    assert nt.split_vertices([0, 0, 1, 1], [0.0, -0.0, np.nan, np.nan]).source.tolist() == [0, 1]


def test_values_may_have_the_shape_of_the_indices():
    assert nt.split_vertices([[0, 1], [1, 0]], np.ones((2, 2, 3))).values.shape == (2, 3)


def test_200_000_values_at_one_vertex():
    split = nt.split_vertices(np.zeros(200_000, int), np.arange(200_000))
    assert_array_equal(split.indices, np.arange(200_000))


def test_no_corners():
    assert nt.split_vertices([], np.empty((0, 4)), vertex_count=2).values.tolist() == [[0] * 4] * 2


@pytest.mark.parametrize(
    ("indices", "options", "message"),
    [
        ([0, 1], {}, "each of the 2 corners"),
        ([0, 1, -1], {}, r"indices\[2\] is -1"),
        ([0, 1, 2], {"vertex_count": 2}, r"indices\[2\] is 2"),
        ([0, 1, 2], {"vertex_count": -1}, "vertex_count"),
        ([0, 1, 2], {"vertex_count": "3"}, "vertex_count"),
    ],
)
def test_bad_input_is_named(indices, options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.split_vertices(indices, [5, 6, 7], **options)


@pytest.mark.parametrize("vertices", [1_000, 400_000, 900_000])
def test_each_vertex_keeps_its_first_corner_on_any_number_of_threads(vertices, every_runtime):
    random = np.random.default_rng(vertices)
    indices, values = random.integers(0, vertices, 600_000), random.integers(1, 4, 600_000)
    used, first = np.unique(indices, return_index=True)
    for split in every_runtime(lambda: nt.split_vertices(indices, values, vertex_count=vertices)):
        assert_array_equal(split.values[used], values[first])
        assert_array_equal(split.values[split.indices], values)
