from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nexttan as nt
from nexttan import _core
from nexttan._base._rows import map_rows
from nexttan._frames import _engines
from nexttan.analysis import angular_error
from nexttan.testing import frames, unit_vectors
from tests.normal_models import (
    assert_same_bytes,
    assert_unit,
    extreme_vectors,
    random_normals,
    unit,
)

BASES = ["mikktspace", "vertex", "normalized", "orthonormal"]


def shade(basis, m, n, tangent, b):
    t, sign = tangent[:, :3], tangent[:, 3:]
    if basis == "normalized":
        n, t, b = unit(n), unit(t), unit(b)
    if basis == "orthonormal":
        n = unit(n)
        t = unit(t - n * (n * t).sum(-1, keepdims=True))
    if basis in ("mikktspace", "orthonormal"):
        b = sign * np.cross(n, t)
    return unit(m[:, :1] * t + m[:, 1:2] * b + m[:, 2:] * n)


@given(st.sampled_from(BASES), unit_vectors(100), frames(100, skew=0.25))
def test_to_world_follows_the_formula_and_to_tangent_undoes_it(basis, m, frame):
    n, t, b = frame
    world = nt.to_world(m, n, t, target=basis, bitangent=b)
    np.testing.assert_allclose(world, shade(basis, m, n, t, b), atol=1e-6)
    np.testing.assert_allclose(nt.to_tangent(world, n, t, target=basis, bitangent=b), m, atol=2e-6)


def test_the_sign_mirrors_y_and_green_is_left_to_decode():
    for target in ("mikktspace", "unreal"):
        world = nt.to_world([0, 0.6, 0.8], [0, 0, 1], [[1, 0, 0, 1], [1, 0, 0, -1]], target=target)
        np.testing.assert_allclose(world, [[0, 0.6, 0.8], [0, -0.6, 0.8]], atol=1e-7)


def test_the_table_of_targets():
    engines = {
        "mikktspace": {"blender", "unity", "unity-hdrp", "unreal", "bevy", "filament", "substance"},
        "vertex": {"unity-builtin", "godot", "babylon", "xnormal"},
        "normalized": {"threejs", "playcanvas", "cesium", "gltf"},
        "orthonormal": set(),
        "derivative": set(),
        "usd": set(),
    }
    for basis, names in engines.items():
        assert {name for name, entry in nt.TARGETS.items() if entry.basis == basis} == {
            basis,
            *names,
        }
    assert [name for name, entry in nt.TARGETS.items() if entry.green == "down"] == ["unreal"]
    assert get_args(_engines.TargetName) == tuple(nt.TARGETS)


def in_derivative_basis(vectors, normal, dpdu, dpdv, sign, *, inverse):
    """The kernel alone: the package reaches this basis only through a mesh."""
    rows = {"vectors": vectors, "N": normal, "T": dpdu, "sign": sign[:, None], "B": dpdv}
    rows = {name: np.float32(values) for name, values in rows.items()}
    return map_rows(_core.change_space, rows, _engines.BASES.index("derivative"), inverse)


@given(unit_vectors(50), st.integers(0, 2**32 - 1))
def test_the_derivative_basis_is_what_a_shader_gets_from_screen_derivatives(m, seed):
    """Triangles face a camera on +Z, and their random UVs mirror half of them."""
    random = np.random.default_rng(seed)
    steps = np.eye(2, 3) + random.uniform(-1, 1, (50, 2, 1)) * [0, 0, 1]  # dP/dx and dP/dy
    uv_steps = np.linalg.qr(random.normal(size=(50, 2, 2)))[0] + random.uniform(
        -0.3, 0.3, (50, 2, 2)
    )
    uv_steps[::2, :, 0] *= -1
    n = unit(unit(np.cross(steps[:, 0], steps[:, 1])) + random.uniform(-0.3, 0.3, (50, 3)))

    # The gradients of u and v: what they change by along each step, and nothing along N.
    changes = np.concatenate([uv_steps, np.zeros((50, 1, 2))], 1)
    gradients = np.linalg.solve(np.concatenate([steps, n[:, None]], 1), changes)
    gradients /= np.linalg.norm(gradients, axis=1).max(-1)[:, None, None]
    expected = unit((gradients @ m[:, :2, None])[..., 0] + m[:, 2:] * n)

    dpdu, dpdv = np.moveaxis(np.linalg.solve(uv_steps, steps), 1, 0)
    frame = 0.8 * n, dpdu, dpdv, np.sign(np.linalg.det(uv_steps))
    np.testing.assert_allclose(in_derivative_basis(m, *frame, inverse=False), expected, atol=2e-6)
    np.testing.assert_allclose(in_derivative_basis(expected, *frame, inverse=True), m, atol=1e-5)


def covering_triangles(uvs, side):
    """For the texel centres inside triangles: row, column, triangle and barycentric weights."""
    found = []
    for triangle, corners in enumerate(uvs * [side, -side] + [-0.5, side - 0.5]):
        low, high = np.ceil(corners.min(0)).astype(int), np.floor(corners.max(0)).astype(int)
        x, y = np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1)
        weights = np.linalg.solve(np.vstack([corners.T, np.ones(3)]), [x, y, np.ones_like(x)]).T
        inside = (weights > 0).all(-1)
        found.append((y[inside], x[inside], np.full(inside.sum(), triangle), weights[inside]))
    return [np.concatenate(part) for part in zip(*found, strict=True)]


def test_blenders_bake_decodes_to_its_object_space_twin(shared):
    with np.load(shared / "vectors/bake/monkey.npz") as file:
        bake = dict(file)
    normals, tangents = (
        bake["low_normals"].reshape(-1, 3, 3),
        bake["low_tangents"].reshape(-1, 3, 4),
    )
    bitangents = tangents[..., 3:] * np.cross(normals, tangents[..., :3])
    rows, columns, triangles, weights = covering_triangles(bake["low_uvs"].reshape(-1, 3, 2), 512)
    n, t, b = (
        np.einsum("ic,ick->ik", weights, v[triangles]) for v in (normals, tangents, bitangents)
    )
    m, truth = (nt.decode(bake[name][rows, columns]) for name in ("tangent_map", "object_map"))

    for target, median, p99, worst in [
        ("mikktspace", 0.003, 0.02, 0.14),
        ("vertex", 0.033, 1.18, 9.28),
        ("orthonormal", 0.034, 0.97, 4.80),
    ]:
        errors = angular_error(nt.to_world(m, n, t, target=target, bitangent=b), truth)
        errors = errors[bake["covered"][rows, columns]]
        assert np.median(errors) == pytest.approx(median, abs=0.0005)
        assert np.percentile(errors, [99, 100]) == pytest.approx([p99, worst], abs=0.005)


@pytest.mark.parametrize("basis", BASES)
def test_any_finite_frame_gives_unit_output(basis):
    m, n, t, b = np.random.default_rng(0).choice(extreme_vectors(), (4, 20_000))
    tangent = np.hstack([t, m[:, :1]])
    assert_unit(nt.to_world(m, n, tangent, target=basis, bitangent=b))
    assert_unit(nt.to_tangent(m, n, tangent, target=basis, bitangent=b))


@pytest.mark.parametrize("basis", BASES)
def test_a_collapsed_frame_shades_as_the_surface_and_bakes_flat(basis):
    frame = {"normal": [0, 2, 0], "tangent": [0, 0, 0, 1], "bitangent": [0, 0, 0], "target": basis}
    assert nt.to_world([[0.6, 0, 0.8], [1, 0, 0]], **frame).tolist() == [[0, 1, 0]] * 2
    assert nt.to_tangent([0.6, 0.8, 0], **frame).tolist() == [0, 0, 1]
    assert np.isnan(nt.to_tangent([[np.nan, 0, 1], [0, 0, 1]], **frame)).any(-1).tolist() == [1, 0]


def test_same_bytes_on_every_runtime(every_runtime):
    m, n, t = random_normals(50_001), random_normals(50_001, 1), random_normals(50_001, 2)
    t = np.hstack([t, np.sign(m[:, :1])])
    assert_same_bytes(every_runtime(lambda: nt.to_world(m, n, t)))
    assert_same_bytes(every_runtime(lambda: nt.to_tangent(m, n, t, target="orthonormal")))


@pytest.mark.parametrize(
    ("tangent", "target", "message"),
    [
        ([1, 0, 0, 1], "threejs", "needs bitangent="),
        ([1, 0, 0, 1], "vertex", "needs bitangent="),
        ([1, 0, 0, 1], "derivative", "uses no tangents"),
        ([1, 0, 0, 1], "maya", "must be one of .*'blender'"),
        ([1, 0, 0], "blender", "the bitangent's sign"),
    ],
)
@pytest.mark.parametrize("function", ["to_world", "to_tangent"])
def test_refusals(function, tangent, target, message):
    with pytest.raises(nt.InputError, match=message):
        getattr(nt, function)([0, 0, 1], [0, 0, 1], tangent, target=target)
