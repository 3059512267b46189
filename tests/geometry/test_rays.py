"""The ray caster against closed forms."""

import numpy as np
import pytest

from nexttan._geometry._rays import RayCaster

DOWN = [0, 0, -1]


def sheets(*heights_and_windings):
    """Large level triangles, facing up (+1) or down (-1)."""
    outline = np.array([[-9, -9], [9, -9], [0, 9]])
    corners = [np.c_[outline[::winding], [z] * 3] for z, winding in heights_and_windings]
    positions = np.float32(corners).reshape(-1, 3)
    return positions, np.arange(len(positions), dtype=np.uint32).reshape(-1, 3)


def test_hits_lie_on_their_rays_in_every_batch(every_runtime):
    positions, triangles = sheets((0, 1))
    origins = np.random.default_rng(0).uniform([-2, -2, 1], [2, 2, 3], (40_000, 3))
    caster = RayCaster(positions, triangles)
    hits = caster.cast(origins, [0.5, 0, -2])
    np.testing.assert_allclose(hits.distances, origins[:, 2] / 2, rtol=1e-5)
    ends = origins + hits.distances[:, None] * [0.5, 0, -2]
    np.testing.assert_allclose(hits.weights @ positions, ends, atol=1e-5)
    assert len(set(every_runtime(lambda: caster.cast(origins, DOWN).weights.tobytes()))) == 1


def test_lengths_end_rays_and_are_not_overwritten():
    lengths = np.float32([0.5, 1.5])
    hits = RayCaster(*sheets((0, 1))).cast([[0, 0, 1]] * 2, DOWN, lengths)
    assert hits.found.tolist() == [False, True]
    assert hits.distances.tolist() == [np.inf, 1]
    assert lengths.tolist() == [0.5, 1.5]


@pytest.mark.parametrize("start", [4, 3])
def test_back_faces_are_told_or_skipped(start):
    caster = RayCaster(*sheets((3, -1), (2, -1), (1.999, 1), (0, 1)))
    assert caster.cast([0, 0, 4], DOWN).back.tolist() == [True]
    front = caster.cast([0, 0, start], DOWN, skip_back_faces=True)
    assert front.triangles.tolist() == [2]
    assert front.distances == pytest.approx(start - 1.999, abs=1e-5)
    assert not caster.cast([0, 0, start], DOWN, start - 2, skip_back_faces=True).found.any()


def test_no_triangles_and_no_rays():
    positions, triangles = sheets((0, 1))
    assert not RayCaster(positions, triangles[:0]).cast([0, 0, 1], DOWN).found.any()
    assert RayCaster(positions, triangles).cast(np.empty((0, 3)), DOWN).weights.shape == (0, 3)
