import numpy as np
import pytest
from numpy.testing import assert_allclose

from nexttan.texture import sample, sample_cube
from tests.texture.model import FILTERS, WRAPS, random_chain
from tests.texture.opengl import SIDE, OpenGL

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.parametrize("filter", FILTERS),
    pytest.mark.parametrize("mip_filter", FILTERS),
]
COUNT = SIDE * SIDE
BORDER = (0.2, 0.9, 0.4, 0.7)
SHAPES = [(13,), (8, 16), (7, 12), (5, 6, 9)]


@pytest.fixture(scope="module")
def gl():
    with pytest.MonkeyPatch.context() as patch:
        # Otherwise llvmpipe shares a level among four pixels and approximates it.
        patch.setenv("GALLIVM_PERF", "no_quad_lod,no_rho_approx")
        context = OpenGL()
        yield context
        context.close()


def both(gl, shape, filter, mip_filter, wraps, points, **level):
    """nexttan's samples and OpenGL's, which is given images bottom row first."""
    levels, kind = random_chain(np.random.default_rng(0), (*shape, 4), slice(-1)), f"{len(shape)}D"
    gl.upload(kind, levels if kind == "1D" else [np.flip(level, -3) for level in levels])
    gl.set_sampler(kind, filter, mip_filter, wraps, BORDER)
    options = {"filter": filter, "mip_filter": mip_filter, "wrap": wraps, "border": BORDER}
    return sample(levels, points, **options, **level), gl.read(kind, points, **level)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("wraps", [*([wrap] * 3 for wrap in WRAPS), ["mirror", "border", "repeat"]])
def test_given_levels(gl, shape, filter, mip_filter, wraps):
    rng = np.random.default_rng(1)
    points, level = rng.uniform(-1.2, 2.2, (COUNT, len(shape))), rng.uniform(-1, 4.5, COUNT)
    found = both(gl, shape, filter, mip_filter, wraps[: len(shape)], points, level=level)
    assert_allclose(*found, atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_levels_from_derivatives(gl, shape, filter, mip_filter):
    rng = np.random.default_rng(2)
    points = rng.random((COUNT, len(shape)))
    steps = rng.normal(size=(2, COUNT, len(shape))) * 2 ** rng.uniform(-6, 0, (COUNT, 1))
    case = (gl, shape, filter, mip_filter, ["repeat"] * len(shape), points)
    if mip_filter == "linear":
        # Mesa's log2 of the squared step is linear between powers of two, so its level is exact
        # at multiples of a half, and up to 0.0431 low between them. Texels differ by under 1.
        assert_allclose(*both(*case, derivatives=steps), rtol=0, atol=0.0431)
        longest = np.linalg.norm(steps * shape[::-1], axis=-1).max(axis=0)
        steps *= (2 ** (rng.integers(-2, 9, COUNT) / 2) / longest)[:, None]
    assert_allclose(*both(*case, derivatives=steps), atol=1e-5)


@pytest.mark.parametrize("size", [5, 8])
def test_seamless_cubes(gl, size, filter, mip_filter):
    rng = np.random.default_rng(3)
    levels = random_chain(rng, (6, size, size, 4), slice(1, 3))
    directions, level = rng.normal(size=(COUNT, 3)), rng.uniform(-1, 3.5, COUNT)
    gl.upload("Cube", levels)
    gl.set_sampler("Cube", filter, mip_filter)
    found = sample_cube(levels, directions, filter=filter, level=level, mip_filter=mip_filter)
    assert_allclose(found, gl.read("Cube", directions, level=level), atol=1e-5)
