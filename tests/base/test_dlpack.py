import numpy as np
import pytest

import nexttan as nt


class Tensor:
    """An array of another library, which offers DLPack and nothing else."""

    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class OnAGpu:
    def __dlpack__(self, **_):
        raise BufferError("it is on a GPU")


def test_a_dlpack_array_goes_in_without_a_copy():
    points = np.eye(3, dtype=np.float32)
    assert np.shares_memory(nt.Mesh(Tensor(points), Tensor(np.arange(3))).positions, points)
    assert nt.decode(Tensor(np.uint8([255, 255, 255]))) == pytest.approx(3**-0.5)


def test_an_array_on_a_gpu_is_named():
    with pytest.raises(nt.InputError, match=r"positions cannot be read .* main memory"):
        nt.Mesh(OnAGpu())
