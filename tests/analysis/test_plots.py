import io
import subprocess
import sys

import numpy as np
import pytest

import nexttan as nt
from nexttan import analysis
from nexttan.codec import Encoding

OCTAHEDRAL, XY = Encoding("octahedral"), Encoding("xy")
FLAT = np.tile(np.float32([0, 0, 1]), (600, 10, 1))


def drawn(figure):
    figure.savefig(io.BytesIO(), dpi=20)
    return figure


def test_sphere_averages_to_the_mean_and_leaves_out_the_rest():
    whole, half, _ = drawn(analysis.plot_sphere([OCTAHEDRAL, XY])).axes
    for image in whole.images:
        assert image.get_array().mean() == pytest.approx(0.3368, rel=0.02)
    assert [image.get_array().mask.all() for image in half.images] == [False, True]


def test_tilt_shows_two_channels_failing_at_the_horizon():
    tilt, worst = drawn(analysis.plot_tilt(XY)).axes[1].lines[0].get_data()
    assert worst[tilt < 30].max() < 0.37
    assert worst[tilt > 80].max() > 5


def test_tilt_of_a_map_without_error():
    mean = drawn(analysis.plot_tilt(["bc5-signed", XY], FLAT)).axes[0]
    assert [line.get_ydata().tolist() for line in mean.lines] == [[0], [0]]


def test_each_bit_a_component_halves_the_error():
    bits, mean = drawn(analysis.plot_bits(OCTAHEDRAL)).axes[0].lines[0].get_data()
    assert list(bits) == list(range(4, 33, 2))
    np.testing.assert_allclose(np.divide(mean[5:-1], mean[6:]), 2, rtol=0.02)


def test_the_highlight_steps_only_when_stored():
    axes = drawn(analysis.plot_highlight(OCTAHEDRAL)).axes
    exact, stored = ([a.images[0].get_array() for a in row] for row in (axes[1:5], axes[7:11]))
    assert np.ptp(exact, axis=0).max() < 1e-3
    assert np.ptp(stored, axis=0).max() > 0.1
    np.testing.assert_allclose(*axes[5].lines[1].get_data(), atol=1e-4)
    assert 2 <= len(np.unique(axes[11].lines[1].get_ydata())) <= 6


def test_banding_shows_bias_and_one_band_for_each_code():
    flat, ramp = drawn(analysis.plot_banding(Encoding("xy", signed=False))).axes[3:5]
    assert flat.texts[0].get_text() == "off by\n0.32°"
    # sin(2 degrees) is 4.45 steps, on either side of 127.5.
    assert len(np.unique(ramp.images[0].get_array())) == 10


def test_shrinking_a_map_keeps_its_one_bad_texel():
    normals = FLAT.copy()
    normals[599, 0] = (1, 0, -1)
    shown = drawn(analysis.plot_map(analysis.measure(XY, normals))).axes[0].images[0].get_array()
    assert shown.shape == (200, 4)
    assert shown[-1, 0] == shown.sum() == pytest.approx(45)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: analysis.plot_sphere([]), "an Encoding, another object .* or a list"),
        (lambda: analysis.plot_bits("bc5"), "it needs a map"),
        (lambda: analysis.plot_map(XY), "an ErrorReport"),
        (lambda: analysis.plot_map(analysis.measure(XY, samples=9)), "measure a map"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()


def test_matplotlib_loads_on_first_use_and_pyplot_never():
    script = """
import sys
from nexttan import analysis
assert "matplotlib" not in sys.modules
analysis.plot_banding("bc5")
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
