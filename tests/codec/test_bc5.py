import itertools

import numpy as np
import pytest
from PIL import Image

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.codec import decode_bc5, encode_bc5

every_sign = pytest.mark.parametrize("signed", [False, True])


def palette(block, signed):
    """A BC4 block's eight values, as the format defines them."""
    e0, e1 = (int(e) for e in block[:2].view(np.int8 if signed else np.uint8))
    a, b = (max(e / 127, -1) if signed else e / 255 for e in (e0, e1))
    if e0 > e1:
        return [a, b, *(((8 - k) * a + (k - 1) * b) / 7 for k in range(2, 8))]
    return [a, b, *(((6 - k) * a + (k - 1) * b) / 5 for k in range(2, 6)), -signed, 1]


def model_decode(blocks, signed):
    texels = np.empty((4 * blocks.shape[0], 4 * blocks.shape[1], 2))
    for row, column, channel in np.ndindex(*blocks.shape[:2], 2):
        block = blocks[row, column, 8 * channel :][:8]
        values, codes = palette(block, signed), int.from_bytes(block[2:].tobytes(), "little")
        for y, x in np.ndindex(4, 4):
            texels[4 * row + y, 4 * column + x, channel] = values[codes >> 3 * (4 * y + x) & 7]
    return texels


def bumpy(height, width, roughness=0.3):
    slopes = np.random.default_rng(0).normal(0, roughness, (height, width, 2))
    slopes += np.linspace(-1, 1, width)[:, None]
    normals = np.dstack([slopes, np.ones((height, width))])
    return np.float32(normals / np.linalg.norm(normals, axis=-1, keepdims=True))


def errors(normals, signed=False):
    texels = decode_bc5(encode_bc5(normals, signed=signed), normals.shape[1::-1], signed=signed)
    return angular_error(normals, nt.decode(texels, signed=signed))


def bounding_box_errors(normals):
    """The usual encoder: each channel alone, in eight levels between its extremes."""
    height, width = normals.shape[:2]
    blocks = ((normals[..., :2] + 1) * 127.5).reshape(height // 4, 4, width // 4, 4, 2)
    low, high = (np.round(f(blocks, axis=(1, 3), keepdims=True)) for f in (np.min, np.max))
    step = np.maximum(high - low, 1) / 7
    texels = (low + step * np.clip(np.round((blocks - low) / step), 0, 7)) / 255
    return angular_error(normals, nt.decode(texels.reshape(height, width, 2)))


@every_sign
@pytest.mark.parametrize("size", [(1, 1), (3, 6), (4, 4), (37, 18)])
def test_decoding_follows_the_format(signed, size):
    width, height = size
    shape = ((height + 3) // 4, (width + 3) // 4, 16)
    blocks = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    expected = model_decode(blocks, signed)[:height, :width]
    for given in (blocks, blocks.tobytes(), np.asfortranarray(blocks)):
        np.testing.assert_allclose(decode_bc5(given, size, signed=signed), expected, atol=6e-8)


@pytest.mark.parametrize(
    ("endpoints", "expected"),
    [
        ((70, -70), [70, -70, 50, 30, 10, -10, -30, -50]),
        ((-50, 50), [-50, 50, -30, -10, 10, 30, -127, 127]),
        ((-128, 123), [-127, 123, -77, -27, 23, 73, -127, 127]),
        ((-127, -128), [-127] * 8),
    ],
)
def test_signed_endpoints_that_straddle_zero_or_hold_minus_128(endpoints, expected):
    block = np.int8(endpoints).tobytes() + (0o76543210).to_bytes(6, "little")
    red = decode_bc5(block * 2, 4, signed=True)[:2, :, 0]
    np.testing.assert_allclose(red.ravel() * 127, expected, atol=1e-5)


@every_sign
@pytest.mark.parametrize("roughness", [0.3, 3])
def test_beats_the_bounding_box_by_a_sixth_on_rough_maps(signed, roughness):
    normals = bumpy(64, 64, roughness)
    assert errors(normals, signed).mean() < 5 / 6 * bounding_box_errors(normals).mean()


def closest_misses(values):
    """Each texel's miss, under the 60 palettes of least squared error among all nearby ones."""
    steps = (values + 1) * 127.5
    ends = itertools.combinations(range(int(steps.min()) - 7, int(steps.max()) + 9), 2)
    low, high = np.array(list(ends)).T[..., None] / 127.5 - 1
    palettes = np.vstack([low + (high - low) * np.minimum(np.arange(8) / n, 1) for n in (7, 5)])
    misses = palettes[:, None] - values[:, None]
    misses = np.take_along_axis(misses, np.abs(misses).argmin(-1)[..., None], -1)[..., 0]
    return misses[np.argsort((misses**2).sum(1))[:60]]


def test_matches_a_brute_force_search_on_a_smooth_map():
    normals, least = bumpy(4, 128, 0.01), []
    for block in np.split(normals, 32, axis=1):
        x, y, z = block.reshape(16, 3).T
        dx, dy = closest_misses(x)[:, None], closest_misses(y)
        least.append(np.sqrt(dx**2 + dy**2 + ((x * dx + y * dy) / z) ** 2).mean(-1).min())
    assert errors(normals).mean() < 1.01 * np.degrees(np.mean(least))


def test_beats_the_bounding_box_on_real_maps(shared):
    paths = sorted((shared / "assets/maps").glob("*/*[nN]or*.jpg"))
    assert paths
    for path in paths:
        with Image.open(path) as image:
            normals = nt.decode(np.asarray(image)[:256, :256], channels=2)
        assert errors(normals).mean() < 0.85 * bounding_box_errors(normals).mean()


def test_an_8_bit_map_also_suits_a_decoder_that_truncates(shared):
    normals = nt.read_normal_map(
        shared / "assets/gltf/NormalTangentTest/NormalTangentTest_Normal.png"
    )
    blocks = encode_bc5(normals).tobytes()
    texels = np.asarray(Image.frombytes("RGB", normals.shape[1::-1], blocks, "bcn", (5, "BC5")))
    by_quicktex = 0.0177  # version 0.3.1, which is made for such a decoder
    assert angular_error(normals, nt.decode(texels, channels=2)).mean() < 0.95 * by_quicktex


@every_sign
def test_each_texel_gets_the_closest_of_its_64_choices_with_z_counted(signed):
    normals = bumpy(4, 64, 3)
    found = errors(normals, signed)
    for at, block in enumerate(encode_bc5(normals, signed=signed)[0]):
        pairs = np.dstack(np.meshgrid(palette(block[:8], signed), palette(block[8:], signed)))
        choices = nt.decode(pairs.reshape(64, 1, 1, 2), signed=signed)
        least = angular_error(normals[:, 4 * at : 4 * at + 4], choices).min(axis=0)
        np.testing.assert_allclose(found[:, 4 * at : 4 * at + 4], least, atol=2e-3)


def test_a_flat_map_is_exact_if_signed_and_a_fourteenth_of_a_step_off_if_not():
    flat = np.tile(np.float32([0, 0, 1]), (4, 4, 1))
    assert errors(flat, signed=True).max() == 0
    assert errors(flat).max() == pytest.approx(np.degrees(2**0.5 / 127.5 / 14), rel=1e-3)


def test_a_block_that_the_format_can_hold_is_found():
    levels = np.random.default_rng(2).permutation(16).reshape(4, 4) % 8
    texels = np.uint8(np.dstack([100 + 5 * levels, 160 - 3 * levels.T]))
    assert errors(nt.decode(texels)).max() < 1e-4


@every_sign
def test_the_horizon_stays_on_the_horizon(signed):
    """A step inside the disc would cost degrees; a black background is the common case."""
    azimuth = np.radians(np.arange(0, 360, 5)).repeat(4)
    normals = np.tile(np.stack([np.cos(azimuth), np.sin(azimuth), 0 * azimuth], -1), (4, 1, 1))
    normals[0, ::4] = (0, 0, 1)
    # Half a step in both channels, all of it sideways.
    assert errors(normals, signed).max() < np.degrees(0.5 * 2**0.5 / 127)


def test_a_black_background_does_not_cost_its_neighbours_a_step():
    texels = np.full((4, 4, 2), 127, np.uint8)
    texels[2, 0, 1] = texels[3, :2, 1] = 128
    texels[0, :2] = texels[1, 0] = 0
    found = errors(nt.decode(texels))
    assert found.max() == pytest.approx(np.degrees(1 / 127.5), rel=0.01)
    assert (found > 0.01).sum() == 3  # eight levels from 37 up hold 127 or 128, and 127 is commoner


def test_never_writes_minus_128():
    normals = bumpy(32, 32, 30)
    normals[:4], normals[:, :4] = (-1, 0, 0), (0, -1, 0)
    endpoints = encode_bc5(normals, signed=True).view(np.int8)[..., [0, 1, 8, 9]]
    assert endpoints.min() == -127


@pytest.mark.parametrize("shape", [(1, 1), (2, 7), (5, 3), (13, 131)])
def test_any_size(shape):
    assert errors(bumpy(*shape, 0.01)).mean() < 1.5


def test_green_down_and_lengths_and_strides():
    normals = bumpy(9, 14)
    assert (encode_bc5(normals, green="down") == encode_bc5(normals * (1, -1, 1))).all()
    assert (encode_bc5(np.asfortranarray(normals * 8)) == encode_bc5(normals)).all()


def test_same_bytes_on_every_runtime(every_runtime):
    normals = bumpy(130, 201, 1)
    assert len(set(every_runtime(lambda: encode_bc5(normals).tobytes()))) == 1


def test_bands_report_progress_and_do_not_show(monkeypatch):
    normals, seen = bumpy(18, 16), []
    whole = encode_bc5(normals)
    monkeypatch.setattr("nexttan.codec._bc5._BLOCKS_PER_STEP", 8)
    assert (encode_bc5(normals, progress=lambda *step: seen.append(step)) == whole).all()
    assert seen == [(2, 5), (4, 5), (5, 5)]
    normals[17, 3] = 0
    with pytest.raises(nt.InputError, match=r"normals\[17, 3\]"):
        encode_bc5(normals)


@pytest.mark.parametrize(
    ("vector", "cause"),
    [
        ((1, 0, -1), "135 degrees.*max_tilt"),
        ((0, 0, 0), "no direction"),
        ((0, np.nan, 1), "finite"),
        ((np.inf, 0, 1), "finite"),
    ],
)
def test_the_first_texel_that_cannot_be_held_is_named(vector, cause):
    normals = bumpy(8, 200)
    normals[1, 190] = normals[2, 0] = vector
    with pytest.raises(nt.InputError, match=rf"normals\[1, 190\].*{cause}"):
        encode_bc5(normals)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: encode_bc5(np.ones((4, 3))), "height, width, 3"),
        (lambda: encode_bc5(np.ones((0, 4, 3))), "at least 1"),
        (lambda: encode_bc5(np.full((4, 4, 3), 128, np.uint8)), "decode them first"),
        (lambda: decode_bc5(bytes(16), (5, 4)), "32 bytes"),
        (lambda: decode_bc5(np.zeros((1, 2, 16), np.uint8), (4, 8)), r"take \(2, 1, 16\)"),
        (lambda: decode_bc5(np.zeros(16), 4), "uint8"),
        (lambda: decode_bc5(bytes(16), 40_000), "at most 32,768"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()


def rough_to_smooth(height, width):
    normals = np.random.default_rng(0).normal(size=(height, width, 3))
    normals[..., 2] = np.abs(normals[..., 2]) + np.geomspace(1, 300, width)
    return normals.astype(np.float32)


def test_fast_beats_the_extremes_of_each_block_and_is_close_to_the_best():
    normals = rough_to_smooth(32, 512)
    blocks = nt.encode(normals, dtype=np.float32)[..., :2].reshape(8, 4, 128, 4, 2) * 255
    low, high = (np.rint(f(blocks, axis=(1, 3), keepdims=True)) for f in (np.min, np.max))
    step = np.maximum(high - low, 1) / 7
    plain = (low + step * np.rint((blocks - low) / step).clip(0, 7)).reshape(32, 512, 2) / 255
    fast, best = (decode_bc5(encode_bc5(normals, effort=e), (512, 32)) for e in ("fast", "best"))
    plain, fast, best = (angular_error(nt.decode(t), normals).mean() for t in (plain, fast, best))
    assert best < fast < min(0.97 * plain, 1.25 * best)


@every_sign
def test_fast_blocks_depend_on_neither_their_place_nor_the_runtime(signed, every_runtime):
    normals = rough_to_smooth(30, 301)

    def fast(image, **options):
        return encode_bc5(image, signed=signed, effort="fast", **options)

    whole = fast(normals)
    np.testing.assert_array_equal(fast(normals[4:, 200:]), whole[1:, 50:])
    np.testing.assert_array_equal(fast(normals * [1, -1, 1], green="down"), whole)
    assert set(every_runtime(lambda: fast(normals).tobytes())) == {whole.tobytes()}


@pytest.mark.parametrize("length", [1e-35, 1, 1e35])
def test_fast_holds_the_axes_at_any_length(length):
    for axis in ([0, 0, 1], [1, 0, 0], [0, -1, 0]):
        blocks = encode_bc5(np.tile(axis, (5, 5, 1)) * length, signed=True, effort="fast")
        assert (decode_bc5(blocks, 5, signed=True) == axis[:2]).all()


@pytest.mark.parametrize("bad", [(0, 0, 0), (1, 0, -0.1), (np.inf, 0, 1), (0, np.nan, 1)])
def test_fast_names_the_first_texel_that_it_refuses(bad):
    normals = rough_to_smooth(8, 600)
    normals[6, 2] = normals[5, 400] = bad
    with pytest.raises(nt.InputError, match=r"normals\[5, 400\]"):
        encode_bc5(normals, effort="fast")
