"""Frames, other people's codecs, decoded arrays, masks and meshes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan import analysis
from nexttan.analysis import error_by_tilt, measure
from nexttan.codec import Encoding, FrameEncoding
from tests.analysis.test_plots import drawn
from tests.base.test_dlpack import Tensor

FLAT = np.tile(np.float32([0, 0, 1]), (4, 8, 1))
ALONG_X = np.tile(np.float32([1, 0, 0, 1]), (4, 8, 1))
XY, QUATERNION = Encoding("xy"), FrameEncoding("quaternion", 8)


class Halves:
    def encode(self, normals):
        return normals.astype(np.float16)

    def decode(self, codes):
        return codes


class LosesTheSign:
    def encode(self, normals, tangents):
        tangents[..., 3] = 1
        return np.concatenate([normals, tangents], axis=-1)

    def decode(self, codes):
        return codes[..., :3], codes[..., 3:]


def quad(left, right, bottom, top, **options):
    uvs = [[left, bottom], [right, bottom], [right, top], [left, top]]
    return nt.Mesh(np.pad(uvs, [(0, 0), (0, 1)]), [[0, 1, 2, 3]], uvs=uvs, **options)


def test_a_frame_turned_about_its_normal():
    """A texel at 45 degrees moves on a circle of radius sin 45, so a quarter turn is 60 degrees."""
    turned = FLAT, ALONG_X[..., [1, 0, 2, 3]]
    report = measure(turned, 3 * FLAT, tangents=[5, 0, 0, 1])
    assert (report.normal.worst, report.tangent.mean, report.mean) == pytest.approx((0, 90, 60))
    assert (report.encoding, np.isnan(report.bits)) == ("decoded", True)


def test_a_lost_sign_shows_only_in_the_shaded_normal():
    report = measure(LosesTheSign(), FLAT, tangents=ALONG_X * [1, 1, 1, -1])
    found = report.normal.worst, report.tangent.worst, report.mean, report.bits
    assert found == pytest.approx((0, 0, 90, 7 * 32))


def test_another_frame_codec_needs_no_arrays():
    assert measure(LosesTheSign(), samples=100).worst == pytest.approx(90)
    assert measure(LosesTheSign(), mesh=quad(0, 1, 0, 1)).tangent.worst == 0
    for plot in (analysis.plot_sphere, analysis.plot_banding, analysis.plot_highlight):
        assert plot(LosesTheSign()).axes[0].images


def test_codes_in_two_buffers_are_counted_together():
    class TwoBuffers(Halves):
        def encode(self, normals, tangents):
            return normals.astype(np.float16), tangents.astype(np.float16)

    assert measure(TwoBuffers(), samples=10).bits == 7 * 16


def test_frames_are_spread_evenly_or_come_from_a_mesh():
    pair = measure(FrameEncoding("octahedral-pair", 8), samples=50_000)
    assert (pair.bits, pair.normal.mean) == (32, pytest.approx(0.3368, rel=0.01))
    assert measure(QUATERNION, mesh=quad(0, 1, 0, 1)).errors.tolist() == [0] * 4
    # Its own tangents make a half turn, where w is stored as 1.
    own = quad(0, 1, 0, 1, normals=FLAT[0, :4], tangents=-ALONG_X[0, :4])
    assert measure(QUATERNION, mesh=own).tangent.mean == pytest.approx(np.degrees(2 / 127), 1e-3)
    assert measure(XY, mesh=own).errors.shape == (4,)


def test_another_codec_equals_its_decoded_normals():
    normals = np.random.default_rng(0).standard_normal((50, 3), np.float32)
    report = measure(Halves(), normals)
    assert (report.bits, report.normal) == (48, None)
    assert 0 < report.worst < np.degrees(2**-11)
    assert_array_equal(report.errors, measure(normals.astype(np.float16), normals).errors)


@pytest.mark.parametrize("encoding", [XY, "bc5-signed", FLAT], ids=["xy", "bc5", "decoded"])
def test_what_is_masked_out_may_hold_anything(encoding):
    normals, mask = FLAT.copy(), np.tile(np.arange(8) < 4, (4, 1))
    normals[0, 5:] = (0, 0, 0), (np.nan, 0, 1), (-1, -1, -1)
    report = measure(encoding, normals, mask=255 * mask)
    assert (report.worst, report.outside) == (0, 0)
    assert_array_equal(np.isnan(report.errors), ~mask)
    assert error_by_tilt(encoding, normals, mask=mask).tilt.tolist() == [1]
    assert_array_equal(drawn(analysis.plot_map(report)).axes[0].images[0].get_array().mask, ~mask)


@pytest.mark.parametrize(
    ("mesh", "rows", "columns"),
    [
        (quad(0, 0.5, 0, 0.25), [3], [0, 1, 2, 3]),
        (quad(0, 0.5, 0, 0.25, uv_origin="top-left"), [0], [0, 1, 2, 3]),
        (quad(-0.125, 0.25, 2.75, 3.25), [0, 3], [0, 1, 7]),
        (quad(-1000, 1000, 0, 0.5), [2, 3], range(8)),
    ],
)
def test_a_mesh_uses_the_texels_under_its_uvs_which_repeat(mesh, rows, columns):
    expected = np.zeros((4, 8), bool)
    expected[np.ix_(rows, columns)] = True
    assert_array_equal(~np.isnan(measure(XY, FLAT, mesh=mesh).errors), expected)


def test_the_figures_take_frames_and_other_codecs():
    both = [FrameEncoding("octahedral-pair", 8), Halves()]
    sphere = drawn(analysis.plot_sphere(both, part="normal")).axes
    assert sphere[0].images[0].get_array().mean() == pytest.approx(0.3368, rel=0.02)
    assert sphere[1].get_title() == "Halves"
    lines = drawn(analysis.plot_bits(both)).axes[0].lines
    assert [list(line.get_xdata()) for line in lines] == [list(range(16, 65, 4)), [48]]
    for plot in (analysis.plot_banding, analysis.plot_highlight):
        assert plot(both).axes[0].images
    stored = QUATERNION.decode(QUATERNION.encode(FLAT, [0, 1, 0, 1]))
    tilt = analysis.plot_tilt(stored, FLAT, tangents=ALONG_X, part="tangent")
    assert_allclose(tilt.axes[0].lines[0].get_ydata(), [90])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([QUATERNION, FLAT], {}, "give tangents too"),
        ([LosesTheSign(), FLAT], {}, "LosesTheSign stores whole frames"),
        (["quaternion"], {}, r"pass nt.codec.FrameEncoding\('quaternion'\)"),
        ([QUATERNION, quad(0, 1, 0, 1)], {}, "normals is a Mesh"),
        ([XY, FLAT], {"tangents": ALONG_X}, "stores only normals"),
        ([FLAT], {}, "normals is missing"),
        ([FLAT[:2], FLAT], {}, r"decoded has shape \(2, 8, 3\)"),
        ([FLAT, FLAT], {"tangents": ALONG_X}, "must be the tuple"),
        ([FLAT * np.nan, FLAT], {}, r"decoded normals\[0, 0, 0\] is nan"),
        ([np.full((4, 8, 3), 128, np.uint8), FLAT], {}, "decode them first"),
        ([XY, FLAT], {"mask": [True]}, r"must be \(4, 8\)"),
        ([XY, FLAT], {"mask": np.zeros((4, 8))}, "uses no texel"),
        ([XY, FLAT[0]], {"mesh": quad(0, 1, 0, 1)}, "must be a map"),
        ([XY, FLAT], {"mesh": nt.Mesh(np.eye(3))}, "no uvs"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises(nt.InputError, match=message):
        measure(*arguments, **options)


def test_tangents_are_measured_as_directions():
    assert_array_equal(measure(XY, ALONG_X).errors, measure(XY, ALONG_X[..., :3]).errors)
    assert measure(ALONG_X[..., [1, 0, 2, 3]], ALONG_X).mean == 90


def test_decoded_normals_may_come_through_dlpack():
    assert measure(Tensor(ALONG_X[..., :3]), Tensor(FLAT)).mean == 90


def test_decoded_frames_are_compared_with_a_meshs_corners():
    report = measure((FLAT[0, :4], ALONG_X[0, :4, [1, 0, 2, 3]].T), mesh=quad(0, 1, 0, 1))
    assert (report.normal.worst, report.tangent.mean) == (0, 90)


def test_a_map_of_float_texels_is_not_taken_for_vectors():
    with pytest.raises(nt.InputError, match="decode them first"):
        measure("bc5", nt.encode(FLAT) / 255)
    assert measure(XY, 0.5 * FLAT).worst == 0


def test_bits_are_plotted_for_the_texels_in_use():
    normals = np.concatenate([FLAT, np.tile(np.float32([0.6, 0, 0.8]), (4, 8, 1))])
    figure = drawn(analysis.plot_bits([XY, "bc5"], normals, mask=normals[..., 0] > 0))
    (bits, means), point = (line.get_data() for line in figure.axes[0].lines)
    x = np.round(0.6 * 127) / 127
    assert means[list(bits).index(16)] == pytest.approx(
        np.degrees(np.arcsin(0.6) - np.arcsin(x)), 1e-3
    )
    assert list(point[0]) == [8]
