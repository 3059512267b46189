import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.testing import assert_within_angle, unit_vectors
from tests.normal_models import (
    assert_same_bytes,
    assert_unit,
    extreme_vectors,
    random_normals,
    rolling_normals,
    unit,
)

#: The distance between neighbouring codes, or near 1 between neighbouring floats.
STEPS = {
    "uint8": 2 / 255,
    "int8": 1 / 127,
    "uint16": 2 / 65535,
    "int16": 1 / 32767,
    "float16": 2**-10,
    "float32": 2**-21,
    "float64": 2**-21,
}


def components(texels):
    if texels.dtype.kind == "f":
        return 2 * texels.astype(np.float64) - 1
    fractions = texels / np.iinfo(texels.dtype).max
    return np.maximum(fractions, -1) if texels.dtype.kind == "i" else 2 * fractions - 1


def rebuilt(xy):
    z = np.sqrt(np.maximum(0, 1 - (xy * xy).sum(-1, keepdims=True)))
    return unit(np.concatenate([xy, z], -1))


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
def test_every_pair_of_8_bit_codes(dtype):
    texels = np.moveaxis(np.indices((256, 256)), 0, -1).astype(dtype)
    np.testing.assert_allclose(nt.decode(texels), rebuilt(components(texels)), atol=2e-7)


@pytest.mark.parametrize("dtype", STEPS)
def test_decoding_follows_the_formulas(dtype):
    random = np.random.default_rng(1)
    is_float = dtype.startswith("f")
    texels = (random.random((999, 4)) if is_float else random.integers(0, 65536, (999, 4))).astype(
        dtype
    )
    values = components(texels)
    np.testing.assert_allclose(nt.decode(texels), unit(values[:, :3]), atol=1e-6)
    np.testing.assert_allclose(
        nt.decode(texels, green="down"), unit(values[:, :3] * [1, -1, 1]), atol=1e-6
    )
    np.testing.assert_allclose(nt.decode(texels, channels=2), rebuilt(values[:, :2]), atol=2e-5)
    np.testing.assert_allclose(
        nt.decode(texels, channels="dxt5nm"), rebuilt(values[:, [3, 1]]), atol=2e-5
    )


def test_known_texels():
    np.testing.assert_allclose(nt.decode(np.uint8([255, 255])), [0.5**0.5, 0.5**0.5, 0], atol=1e-7)
    assert nt.decode(np.int8([-128, 0])).tolist() == [-1, 0, 0]
    assert nt.decode([0.5, 0.5, 0.5]).tolist() == [0, 0, 1]
    for green in ("up", "down"):
        assert nt.encode([0, 0, 1], green=green).tolist() == [128, 128, 255]
    assert nt.encode([0, 0, 9], dtype="uint16").tolist() == [32768, 32768, 65535]
    assert nt.encode([-1, 0, 0], dtype="int8").tolist() == [-127, 0, 0]
    assert nt.encode([-0.28, 0.96, 0], channels="dxt5nm").tolist() == [255, 250, 255, 92]


@given(
    st.sampled_from(list(STEPS)),
    st.sampled_from([2, 3, "dxt5nm"]),
    st.sampled_from(["up", "down"]),
    st.booleans(),
    st.integers(1, 300),
    st.data(),
)
def test_round_trips_stay_within_the_quantisation_bound(
    dtype, channels, green, dither, count, data
):
    normals = data.draw(unit_vectors(count, max_tilt=180 if channels == 3 else 60))
    texels = nt.encode(normals, dtype=dtype, channels=channels, green=green, dither=dither)
    back = nt.decode(texels, channels=channels, green=green)
    # Rebuilding z stretches an error in the plane by 1 / cos(tilt), which is about 2 here.
    reach = (3**0.5 if channels == 3 else 2.05 * 2**0.5) * STEPS[dtype] * (1 if dither else 0.5)
    assert texels.dtype == dtype
    assert_within_angle(back, normals, np.degrees(reach) * 1.001)
    assert_unit(back)


def test_two_channel_error_over_the_hemisphere():
    normals = random_normals(300_000, max_tilt=90)
    errors = angular_error(nt.decode(nt.encode(normals, channels=2)), normals)
    assert errors.mean() == pytest.approx(0.47, abs=0.02)
    assert errors[normals[:, 2] > 3**0.5 / 2].max() < 0.36


def test_halves_match_numpy():
    every = np.arange(65536, dtype=np.uint16).view(np.float16)
    texels = np.stack([every, every[::-1], np.ones_like(every)], -1)
    np.testing.assert_array_equal(
        nt.decode(texels, signed=True), nt.decode(texels.astype(np.float32), signed=True)
    )
    normals = random_normals(20_000) * np.logspace(-9, 0, 20_000)[:, None] ** [1, 0, 0]
    normals[5] = np.nan
    np.testing.assert_array_equal(
        nt.encode(normals, dtype="f2", signed=True),
        nt.encode(normals, dtype="f4", signed=True).astype(np.float16),
    )


def test_dither_removes_the_bias_of_rounding():
    normal = unit([0.001, -0.3, 1])
    texels = nt.encode(np.broadcast_to(normal, (200, 200, 3)), dither=True)
    np.testing.assert_allclose(texels.mean((0, 1)), 127.5 * normal + 127.5, atol=0.01)
    assert np.ptp(texels, axis=(0, 1)).tolist() == [1, 1, 1]
    assert abs(np.corrcoef(texels[..., 0].flat, texels[..., 1].flat)[0, 1]) < 0.02


@pytest.mark.parametrize("limit", [0, 0.01, 30, 90, 150])
def test_max_tilt_keeps_the_heading(limit):
    normals = np.vstack([random_normals(5000), random_normals(99, max_tilt=0.02), [0, 0, -1]])
    tilt = np.radians(np.minimum(angular_error(normals, [0, 0, 1]), limit))
    heading = np.arctan2(normals[:, 1], normals[:, 0])
    expected = np.stack([np.cos(heading), np.sin(heading), 0 * tilt], -1) * np.sin(tilt)[:, None]
    expected[:, 2] = np.cos(tilt)
    stored = nt.encode(normals, dtype="f4", signed=True, max_tilt=limit)
    np.testing.assert_allclose(stored, expected, atol=1e-6)


def test_finite_input_gives_unit_output_and_nan_stays_put():
    extreme = extreme_vectors()
    for texels in (extreme, extreme[:, :2], extreme.astype(np.float64) * 1e200):
        assert_unit(nt.decode(texels))
        assert_unit(nt.decode(texels, signed=True))
    assert_unit(nt.encode(extreme, dtype="f4", signed=True))
    for width in (2, 3):
        texels = np.full((200, width), 0.6)
        texels[77, 1] = np.nan
        assert np.flatnonzero(np.isnan(nt.decode(texels)).any(-1)).tolist() == [77]


def test_any_memory_layout_gives_the_same_normals():
    wide = np.random.default_rng(2).integers(0, 65536, (9, 31, 6)).astype(np.uint16)
    four = wide[..., :4].copy()
    views = wide[..., 1:4], four[..., 2:], four[::-1, ::2], four[0, ::-1], np.asfortranarray(four)
    for view in (*views, np.broadcast_to(four[0, 0], (70, 4)), four.astype(">u2"), four[:0]):
        np.testing.assert_array_equal(
            nt.decode(view), nt.decode(np.array(view, np.uint16, order="C"))
        )


def test_out_may_be_the_input():
    normals = random_normals(300)
    expected = nt.decode(nt.encode(normals, dtype="f4"))
    assert nt.decode(nt.encode(normals, dtype="f4", out=normals), out=normals) is normals
    np.testing.assert_array_equal(normals, expected)


def test_same_bytes_on_every_runtime(every_runtime):
    normals = random_normals(200_003)
    texels = nt.encode(normals, dtype="uint16")
    assert_same_bytes(every_runtime(lambda: nt.encode(normals, dither=True, max_tilt=80)))
    assert_same_bytes(every_runtime(lambda: nt.decode(texels)))
    assert_same_bytes(every_runtime(lambda: nt.decode(texels, channels=2)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nt.decode([128, 128, 255]), "does not say what range"),
        (lambda: nt.decode(np.uint32([1, 2, 3])), "does not say what range"),
        (lambda: nt.decode(np.zeros((8, 8), np.uint8)), "probably a height map"),
        (lambda: nt.decode(np.uint8([1, 2, 3]), channels="dxt5nm"), "needs 4"),
        (lambda: nt.decode(np.uint8([1, 2]), signed=True), "the dtype decides"),
        (lambda: nt.decode([0.5, 0.5], green="dx"), "green is 'dx'"),
        (lambda: nt.encode([0, 0, 1], channels=4), "channels is 4"),
        (lambda: nt.encode([0, 0, 1], dtype=int), "dtype is int"),
        (lambda: nt.encode([0, 0, 1], dtype="rgb"), "dtype is 'rgb'"),
        (lambda: nt.encode([[0, 0, 1], [1, 0, -0.01]], channels=2), r"normals\[1\].*max_tilt"),
        (lambda: nt.encode([1, 0, -1], channels="dxt5nm", dtype="f4"), "max_tilt"),
        (lambda: nt.encode([[[0, np.nan, 1]]]), r"normals\[0, 0\].*uint8 cannot hold"),
        (lambda: nt.encode([np.inf, 0, -1], max_tilt=60), "uint8 cannot hold"),
        (lambda: nt.encode(np.uint8([128, 128, 255])), "decode them first"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()


def test_floats_that_are_plainly_out_of_range_are_refused():
    normals = rolling_normals(32, 32)
    uvs = np.random.default_rng(0).random((1000, 2))
    for dtype, scale in ((np.uint8, 255), (np.uint16, 65535)):
        for points in (uvs, uvs[0]):
            with pytest.raises(nt.InputError, match=f"divide them by {scale}$"):
                nt.decode(nt.texture.sample(nt.encode(normals, dtype=dtype), points))
    mostly_flat = np.tile(np.float32([0, 0, 1]), (128, 128, 1))
    mostly_flat[:32, :32] = normals
    for image in (normals, mostly_flat):
        blocks = nt.codec.encode_bc5(image, signed=True)
        with pytest.raises(nt.InputError, match="signed=True"):
            nt.decode(nt.codec.decode_bc5(blocks, len(image), signed=True))
    with pytest.raises(nt.InputError, match="signed=True"):
        nt.decode(normals)


def test_overshoot_black_and_nan_are_in_range():
    texels = nt.encode(random_normals((32, 32)), dtype=np.float32)
    texels[::2, :16], texels[5, 5] = 0, np.nan
    uvs = np.random.default_rng(0).random((4000, 2))
    filtered = nt.texture.sample(texels, uvs)
    filtered[:400] -= 0.05
    assert np.nanmin(filtered) < 0
    assert (np.isnan(nt.decode(filtered)).any(1) == np.isnan(filtered).any(1)).all()
    assert nt.decode([-0.02, 0.5, 0.5])[0] == -1
