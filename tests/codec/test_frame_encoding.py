import itertools
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.codec import FRAME_NAMES, Encoding, FrameEncoding
from tests.texture.opengl import SIDE, OpenGL

ENCODINGS = [FrameEncoding(name, bits) for name in FRAME_NAMES[:3] for bits in (4, 8, 10, 13, 16)]
ENCODINGS.append(FrameEncoding("10-10-10-2"))
every_encoding = pytest.mark.parametrize("encoding", ENCODINGS, ids=str)
X, Y, Z = np.eye(3)


def axis_frames():
    axes = [*np.eye(3), *-np.eye(3)]
    frames = [(n, [*t, s]) for n, t, s in itertools.product(axes, axes, (1, -1)) if n @ t == 0]
    return [np.array(part) for part in zip(*frames, strict=True)]


def frames(count):
    """Those on the axes, then a quarter with normals on the equator, then any."""
    random = np.random.default_rng(0)
    normals, other = random.normal(size=(2, count - 48, 3))
    normals[: count // 4, 2] = 0
    tangents = np.column_stack([np.cross(normals, other), random.choice([1, -1], len(normals))])
    return [np.concatenate(pair) for pair in zip(axis_frames(), (normals, tangents), strict=True)]


@every_encoding
def test_every_frame_keeps_its_sign_and_comes_back_within_a_few_steps(encoding):
    normals, tangents = frames(20_000)
    found = encoding.decode(encoding.encode(normals, tangents))
    step = np.degrees(1 / (2 ** (encoding.bits - 1) - 1))
    assert_array_equal(found.tangents[:, 3], tangents[:, 3])
    assert angular_error(found.normals, normals).max() < 2.7 * step
    assert angular_error(found.tangents, tangents).max() < 3.7 * step
    assert_allclose(np.linalg.norm([found.normals, found.tangents[:, :3]], axis=2), 1, atol=1e-6)


@pytest.mark.parametrize("encoding", ENCODINGS[5:], ids=str)
def test_all_but_the_quaternion_hold_the_axes_exactly(encoding):
    for found, given in zip(
        encoding.decode(encoding.encode(*axis_frames())), axis_frames(), strict=True
    ):
        assert_allclose(found, given, atol=1e-15)


@pytest.mark.parametrize(
    ("name", "bits", "normal", "tangent", "words"),
    [
        ("quaternion", 16, Z, [*Y, 1], [0, 0x5A82_5A82]),  # 32767 sin(45 degrees) is 0x5A82
        ("quaternion", 8, -Z, [*X, 1], [0x01_00_00_7F]),
        ("quaternion", 8, -Z, [*X, -1], [0xFF_00_00_81]),
        ("quaternion", 12, Z, [*-Y, 1], [0x59 << 24, 0x5A7_A]),  # z is -0x5A7, across the words
        ("octahedral-angle", 10, Z, [*Y, 1], [1 << 30 | 255 << 20]),
        ("octahedral-angle", 10, X, [*-Z, -1], [3 << 30 | 511]),
        ("octahedral-angle", 16, -Z, [*Y, -1], [0x7FFF_7FFF, 3 << 16 | 65536 - 16383]),
        ("octahedral-pair", 16, Y, [*X, 1], [0x7FFF_0000, 0x4000_7FFF]),
        ("octahedral-pair", 8, X, [*-Y, -1], [0xFF_00_00_7F]),
        ("10-10-10-2", 10, -Y, [*Z, -1], [513 << 10, 3 << 30 | 511 << 20]),
    ],
)
def test_layouts_worked_out_from_the_docs(name, bits, normal, tangent, words):
    assert FrameEncoding(name, bits).encode(normal, tangent).tolist() == words


@pytest.mark.parametrize("name", FRAME_NAMES[1:3])
def test_the_octahedral_normal_is_that_of_the_vector_encoding(name):
    normals, tangents = frames(2000)
    codes = FrameEncoding(name, 16).encode(normals, tangents).view(np.int16)
    assert_array_equal(codes[:, :2], Encoding("octahedral", 16).encode(normals))


@pytest.mark.parametrize(("name", "lean"), list(zip(FRAME_NAMES, [0, 0, 45, 45], strict=True)))
def test_only_rotations_straighten_a_leaning_tangent(name, lean):
    encoding = FrameEncoding(name)
    found = encoding.decode(encoding.encode(1e-30 * Z, [1e30, 0, 1e30, -0.5]))
    assert angular_error(found.tangents, X) == pytest.approx(lean, abs=0.2)
    assert (found.normals.tolist(), found.tangents[3]) == ([0, 0, 1], -1)


def test_broadcasting_out_and_pickling():
    encoding, out = (
        pickle.loads(pickle.dumps(FrameEncoding("quaternion"))),
        np.empty((2, 3, 2), "u4"),
    )
    assert encoding == FrameEncoding("quaternion", 16)
    assert encoding.encode(np.tile(Z, (2, 1, 1)), np.tile([*X, 1], (3, 1)), out=out) is out
    assert encoding.decode(out.tolist()).normals.tolist() == [[[0, 0, 1]] * 3] * 2
    assert encoding.decode(out[:0]).tangents.shape == (0, 3, 4)


@pytest.mark.parametrize("name", FRAME_NAMES)
def test_the_same_bytes_on_every_runtime(name, every_runtime):
    encoding, given = FrameEncoding(name), frames(20_000)
    assert len(set(every_runtime(lambda: encoding.encode(*given).tobytes()))) == 1


QUATERNION = FrameEncoding("quaternion", 12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FrameEncoding("qtangent"), "one of 'quaternion'"),
        (lambda: FrameEncoding("quaternion", 32), "counts one component"),
        (lambda: FrameEncoding("10-10-10-2", 8), "has 10"),
        (lambda: QUATERNION.encode(Z, X), "last axis must be 4"),
        (lambda: QUATERNION.encode([Z, 0 * Z], [*X, 1]), r"normals\[1\] is \(0, 0, 0\)"),
        (lambda: QUATERNION.encode(Z, [[*X, 1], [*X, 0]]), r"tangents\[1\] has the sign 0"),
        (lambda: QUATERNION.encode(Z, [*X, np.nan]), r"tangents\[3\] is nan"),
        (lambda: FrameEncoding("10-10-10-2").encode(Z, [np.inf, 0, 0, 1]), "is inf"),
        (lambda: QUATERNION.encode([Z, X], [*-X, 1]), r"tangents\[1\] is parallel"),
        (lambda: QUATERNION.decode([[1, 1], [0, 0]]), r"codes\[1\] holds a zero vector"),
        (lambda: QUATERNION.decode([1, 1 << 16]), "more than 48 bits"),
        (lambda: QUATERNION.decode([1, 1 << 32]), "not a uint32"),
        (lambda: QUATERNION.decode([1.0, 1.0]), "32-bit words"),
        (lambda: QUATERNION.decode([1]), "must be 2 long"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(nt.InputError, match=message):
        call()


# Each word arrives as two halves, which floats hold exactly.
SHADER = """#version 140
#define BITS {bits}
{decoder}
flat in vec4 point;
out vec4 colour;
void main() {{
    uvec4 halves = uvec4(point);
    vec3 normal;
    vec4 tangent;
    decode(halves.xz | halves.yw << 16, normal, tangent);
    colour = {result};
}}"""


@pytest.fixture(scope="module")
def gl():
    context = OpenGL()
    yield context
    context.close()


@pytest.mark.heavy
@every_encoding
def test_opengl_decodes_the_same_with_the_shaders_of_the_docs(gl, encoding):
    page = (Path(__file__).parents[2] / "docs" / "frame-encodings.md").read_text("utf-8")
    helpers, own = (
        re.search(r"```glsl\n(.*?)```", text, re.DOTALL)[1]
        for text in (page, page.split(f"### `{encoding.name}`")[1])
    )
    codes = encoding.encode(*frames(SIDE * SIDE))
    for result, expected in zip(["normal.xyzz", "tangent"], encoding.decode(codes), strict=True):
        source = SHADER.format(bits=encoding.bits, decoder=helpers + own, result=result)
        found = gl.shade(source, [codes.view(np.uint16)])
        assert_allclose(found[:, : expected.shape[1]], expected, atol=1e-5)
