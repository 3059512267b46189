import itertools
import math

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import measure
from nexttan.codec import NAMES, Encoding
from nexttan.testing import assert_within_angle
from tests.codec import encoding_model as model

every_name = pytest.mark.parametrize("name", NAMES)
every_sign = pytest.mark.parametrize("signed", [True, False])


def inside(encoding, count, seed=0):
    """Random directions all over the encoding's domain."""
    rng = np.random.default_rng(seed)
    z = rng.uniform(math.cos(math.radians(encoding.max_tilt)), 1, count)
    azimuth, across = rng.uniform(-np.pi, np.pi, count), np.sqrt(1 - z * z)
    return np.float32([across * np.cos(azimuth), across * np.sin(azimuth), z]).T


# (2, -3, 6) has length 7 and an L1 length of 11, so all but `spherical` are plain fractions:
# octahedral is (2, -3) / 11, hemi-octahedral (-1, 5) / 11 and stereographic (2, -3) / 13.
# Its azimuth is -56.30993 degrees and its tilt 31.00272.
@pytest.mark.parametrize(
    ("name", "vector", "signed_8", "unsigned_8", "signed_16"),
    [
        ("xyz", (2, -3, 6), [36, -54, 109], [164, 73, 237], [9362, -14043, 28086]),
        ("xy", (2, -3, 6), [36, -54], [164, 73], [9362, -14043]),
        ("octahedral", (2, -3, 6), [23, -35], [151, 93], [5958, -8936]),
        ("octahedral", (2, -3, -6), [92, -104], [220, 23], [23831, -26809]),
        ("octahedral", (-0.0, -0.0, -1), [127, 127], [255, 255], [32767, 32767]),
        ("octahedral", (0, 0, 1), [0, 0], [128, 128], [0, 0]),
        ("octahedral", (-1, 1, 0), [-64, 64], [64, 191], [-16384, 16384]),
        ("hemi-octahedral", (2, -3, 6), [-12, 58], [116, 185], [-2979, 14894]),
        ("hemi-octahedral", (0, 1, 0), [127, -127], [255, 0], [32767, -32767]),
        ("spherical", (2, -3, 6), [-40, -83], [88, 44], [-10251, -21480]),
        ("spherical", (-1, -0.0, 0), [127, 0], [255, 128], [32767, 0]),
        ("spherical", (-0.0, 0, 1), [0, -127], [128, 0], [0, -32767]),
        ("spherical", (0, -1, 0), [-64, 0], [64, 128], [-16384, 0]),
        ("stereographic", (2, -3, 6), [20, -29], [147, 98], [5041, -7562]),
    ],
)
def test_literal_codes(name, vector, signed_8, unsigned_8, signed_16):
    assert Encoding(name, 8).encode(vector).tolist() == signed_8
    assert Encoding(name, 8, signed=False).encode(vector).tolist() == unsigned_8
    assert Encoding(name, 16).encode(vector).tolist() == signed_16


@every_name
@every_sign
def test_agrees_with_the_documented_formulas_at_every_depth(name, signed):
    for bits in range(2, 17):
        cap = 20 + 9 * bits if name == "stereographic" else None
        encoding = Encoding(name, bits, signed=signed, cap=cap)
        vectors = inside(encoding, 70, bits)
        codes = encoding.encode(vectors)
        assert codes.dtype == np.dtype(f"{'' if signed else 'u'}int{8 if bits <= 8 else 16}")
        assert codes.tolist() == [model.encode(encoding, v) for v in vectors]
        expected = [model.decode(encoding, code) for code in codes]
        np.testing.assert_allclose(encoding.decode(codes), expected, rtol=0, atol=6e-8)


@every_name
@every_sign
def test_every_code_decodes_into_the_domain(name, signed):
    encoding = Encoding(name, 3, signed=signed)
    values = range(-4, 4) if signed else range(8)
    codes = [c for c in itertools.product(values, repeat=encoding.components) if c != (0, 0, 0)]
    decoded = encoding.decode(codes)
    np.testing.assert_allclose(decoded, [model.decode(encoding, c) for c in codes], atol=6e-8)
    assert encoding.encode(decoded).shape == np.shape(codes)


@every_name
@every_sign
def test_precise_takes_the_best_corner_of_the_cell(name, signed):
    encoding = Encoding(name, 6, signed=signed, precise=True)
    vectors = inside(encoding, 100)
    for vector, code in zip(vectors, encoding.encode(vectors), strict=True):
        exact = [model.scaled(c, 6, signed) for c in model.to_coordinates(name, vector)]
        corners = itertools.product(*[(math.floor(c), math.ceil(c)) for c in exact])
        least = min(math.dist(vector, model.decode(encoding, corner)) for corner in corners)
        assert math.dist(vector, model.decode(encoding, code)) == pytest.approx(least, abs=1e-7)


@pytest.mark.parametrize(
    ("encoding", "mean", "worst"),
    [
        (Encoding("octahedral", 8), 0.3368, 0.944),
        (Encoding("octahedral", 12), 0.02090, 0.0587),
        (Encoding("octahedral", 16), 0.00131, 0.00367),
        (Encoding("octahedral", 8, precise=True), 0.3147, 0.632),
        (Encoding("octahedral", 12, precise=True), 0.01953, 0.0392),
        (Encoding("octahedral", 16, precise=True), 0.00122, 0.00247),
        (Encoding("xyz", 8), 0.1701, 0.389),
    ],
    ids=str,
)
def test_reference_errors_over_a_million_directions(encoding, mean, worst):
    report = measure(encoding)
    assert report.mean == pytest.approx(mean, rel=0.004)
    # The worst of a sample depends on the sample.
    assert report.worst == pytest.approx(worst, rel=0.015)


@pytest.mark.parametrize("bits", range(2, 17))
def test_xyz_stays_within_half_a_cell_diagonal(bits):
    encoding = Encoding("xyz", bits)
    vectors = inside(encoding, 5000)
    bound = math.degrees(math.asin(math.sqrt(3) / 2 / (2 ** (bits - 1) - 1)))
    assert_within_angle(vectors, encoding.decode(encoding.encode(vectors)), bound)


@pytest.mark.parametrize("name", ["xyz", "octahedral"])
def test_signed_codes_hold_the_axes_exactly(name):
    axes, encoding = np.vstack([np.eye(3), -np.eye(3)]), Encoding(name, 2)
    assert (encoding.decode(encoding.encode(axes)) == axes).all()


@every_name
def test_same_bytes_on_every_runtime(name, every_runtime):
    encoding = Encoding(name, 11, precise=True)
    vectors = inside(encoding, 40_001)

    def run():
        codes = encoding.encode(vectors)
        return codes.tobytes() + encoding.decode(codes).tobytes()

    assert len(set(every_runtime(run))) == 1


def test_length_layout_and_out_do_not_matter():
    encoding = Encoding("octahedral", 12)
    vectors = inside(encoding, 130)
    codes = encoding.encode(vectors)
    for scale in (2.0**-100, 2.0**100):
        assert (encoding.encode(vectors * scale) == codes).all()
    assert (encoding.encode(vectors.astype(">f8")[::-1]) == codes[::-1]).all()
    assert (encoding.decode(codes.astype(">i8")[::2]) == encoding.decode(codes)[::2]).all()
    out = np.zeros((130, 4), np.int16)[:, ::2]
    assert encoding.encode(vectors, out=out) is out
    assert (out == codes).all()
    assert encoding.decode(encoding.encode(np.empty((0, 5, 3)))).shape == (0, 5, 3)


@pytest.mark.parametrize("name", ["xy", "hemi-octahedral", "stereographic"])
def test_the_first_direction_outside_the_domain_is_named(name):
    vectors = np.tile([1, 0, -1e-7], (300, 200, 1))
    assert Encoding(name).encode(vectors).any()
    vectors[[250, 290], 7] = (0, 1, -1)
    with pytest.raises(
        nt.InputError, match=rf"normals\[250, 7\].* 135 degrees.*{name} stops at 90"
    ):
        Encoding(name).encode(vectors)


def test_the_stereographic_cap_is_its_domain():
    encoding = Encoding("stereographic", cap=135)
    assert encoding.encode([1, 0, -1]).tolist() == [127, 0]
    for vector in ([1, 0, -1.001], [0, 0, -1]):
        with pytest.raises(nt.InputError, match="stops at 135"):
            encoding.encode(vector)


@every_name
@pytest.mark.parametrize(
    ("vector", "cause"),
    [((0, 0, 0), "no direction"), ((np.nan, 0, 1), "finite"), ((np.inf, 0, 1), "finite")],
)
def test_what_is_no_direction_is_refused(name, vector, cause):
    with pytest.raises(nt.InputError, match=rf"normals\[1\].*{cause}"):
        Encoding(name, precise=True).encode([(0, 0, 1), vector])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Encoding("oct"), "one of 'xyz'"),
        (lambda: Encoding("xy", 1), "at least 2"),
        (lambda: Encoding("xy", 17), "at most 16"),
        (lambda: Encoding("xy", cap=60), "only 'stereographic'"),
        (lambda: Encoding("stereographic", cap=180), "at most 179"),
        (lambda: Encoding("xy").encode(np.uint8([128, 128, 255])), "decode them first"),
        (lambda: Encoding("xy", 4).decode([[0, 0], [0, 8]]), r"codes\[1, 1\] is 8.*-8 to 7"),
        (lambda: Encoding("xy", signed=False).decode([-1, 0]), "0 to 255"),
        (lambda: Encoding("xy").decode(np.uint8([1, 2])), "signed=False"),
        (lambda: Encoding("xy").decode([0.5, 0.5]), "integers"),
        (lambda: Encoding("xyz").decode([1, 2]), "3 long"),
        (lambda: Encoding("xyz").decode([[1, 0, 0], [0, 0, 0]]), r"codes\[1\] is zero"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()
