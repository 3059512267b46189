import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.texture import combine

MODES = {
    "multiply": np.multiply,
    "add": np.add,
    "add-signed": lambda a, b: a + b - 0.5,
    "subtract": np.subtract,
    "replace": lambda a, b: b,
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("below", "above"), [(1, 1), (2, 2), (3, 3), (4, 1), (1, 3), (6, 6)])
def test_matches_numpy(mode, below, above):
    rng = np.random.default_rng(0)
    base, layer, weight = rng.random((3, 70, below)), rng.random((70, above)), rng.random((3, 70))
    expected = base + weight[..., None] * (MODES[mode](base, layer) - base)
    assert_allclose(combine(base, layer, mode=mode, weight=weight), expected, atol=3e-7)


def test_weights_of_0_and_1_are_exact():
    base, layer = [[0.1], [np.nan]], [[np.nan], [0.3]]
    assert_array_equal(
        combine(base, layer, mode="replace", weight=[0, 1]), np.float32([[0.1], [0.3]])
    )


def test_in_place_on_every_runtime(every_runtime):
    base, layer = np.random.default_rng(1).random((2, 80_000, 5), np.float32)

    def stack():
        colour = base[:, :4].copy()
        return combine(combine(colour, layer[:, 1:], out=colour), 0.5, mode="add", out=colour)

    for result in every_runtime(stack):
        assert_array_equal(result, base[:, :4] * layer[:, 1:] + 0.5)


def test_channels_must_match():
    with pytest.raises(nt.InputError, match="base has 3 channels and layer has 4"):
        combine(np.ones((4, 4, 3)), np.ones((4, 4)))
