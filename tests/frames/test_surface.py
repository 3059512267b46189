import dataclasses

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames._engines import BASES
from nexttan._frames._surface import index_surface, interpolate_at, prepare_surface
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.matrices import MIRROR_X, random_affine
from tests.normal_models import assert_same_bytes, random_normals, shade, unit


def random_places(surface, count=500):
    random = np.random.default_rng(0)
    return random.integers(len(surface.faces), size=count), random.dirichlet((1, 1, 1), count)


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("u_scale", [1, -2])
def test_each_basis_shades_as_its_formula_and_inverts(basis, u_scale):
    torus = shapes.torus(7, 5, quads=True)
    torus = dataclasses.replace(torus, uvs=torus.uvs * (u_scale, 1))
    surface = prepare_surface(torus, basis)
    places, m = random_places(surface), random_normals(500, max_tilt=80)
    world = surface.to_world(m, *places)
    assert_within_angle(world, shade(torus.with_tangents(), basis, m, *places), 1e-3)
    assert_within_angle(surface.to_tangent(world, *places), m, 1e-3)


@pytest.mark.parametrize("basis", BASES)
def test_the_origin_of_the_uvs_changes_nothing(basis):
    mesh = shapes.torus(8, 4)
    flipped = dataclasses.replace(mesh, uvs=mesh.uvs * (1, -1) + (0, 1), uv_origin="top-left")
    a, b = prepare_surface(mesh, basis), prepare_surface(flipped, basis)
    places, m = random_places(a), random_normals(500)
    assert_within_angle(a.to_world(m, *places), b.to_world(m, *places), 1e-3)


@pytest.mark.parametrize("basis", BASES)
def test_a_mirrored_instance_shades_as_the_mirror_image(basis):
    mesh = shapes.torus(7, 5, quads=True)
    plain, mirrored = prepare_surface(mesh, basis), prepare_surface(mesh, basis, matrix=MIRROR_X)
    (triangles, weights), m = random_places(plain), random_normals(500)
    same = triangles, weights[:, [0, 2, 1]]
    expected = plain.to_world(m, triangles, weights) * (-1, 1, 1)
    assert_within_angle(mirrored.to_world(m, *same), expected, 1e-3)
    np.testing.assert_allclose(mirrored.uvs_at(*same), plain.uvs_at(triangles, weights), atol=1e-6)
    outward = (nt.normals(mirrored.mesh, per="face") * mirrored.frames.normals[:, 0]).sum(-1)
    assert (outward > 0).all()


@pytest.mark.parametrize("basis", ["mikktspace", "derivative"])
@pytest.mark.parametrize("quads", [False, True])
def test_some_triangles_of_an_instance_are_those_of_the_whole(basis, quads):
    mesh, chosen = shapes.torus(7, 5, quads=quads), np.array([69, 3, 3, 20])
    whole = prepare_surface(mesh, basis, matrix=MIRROR_X)
    indexed = index_surface(mesh, basis).placed(MIRROR_X)
    assert np.shares_memory(indexed.own.positions, mesh.positions)
    for which in (chosen, slice(5, 9)):
        for name in ("faces", "corners", "positions", "uvs", "packed_frames"):
            assert np.array_equal(getattr(indexed.some(which), name), getattr(whole, name)[which])


def test_tangents_are_found_before_the_matrix_moves_them():
    mesh, matrix = shapes.wave(4, 4, quads=True), random_affine(np.random.default_rng(1))
    surface = prepare_surface(mesh, "blender", matrix=matrix, quads="fixed")
    expected = unit(nt.tangents(mesh)[surface.corners, :3] @ matrix[:3, :3].T)
    np.testing.assert_allclose(surface.frames.tangents, expected, atol=1e-6)
    points = mesh.per_corner("positions")[surface.corners] @ matrix[:3, :3].T + matrix[:3, 3]
    np.testing.assert_allclose(surface.positions, points, atol=1e-6)
    assert (surface.corners[:, 0] == 4 * surface.faces).all()


def test_shipped_tangents_are_used_unless_told_otherwise():
    shipped = np.tile([0.0, 2, 0, -1], (6, 1))
    shipped[3:, 0] = np.nan
    mesh = dataclasses.replace(shapes.plane(), tangents=shipped)
    t, b, n, signs = prepare_surface(mesh).frames_at([0, 1], [1, 0, 0])
    assert (t.tolist(), b.tolist()) == ([[0, 1, 0], [0, 0, 0]], [[1, 0, 0], [0, 0, 0]])
    assert (n.tolist(), signs.tolist()) == ([[0, 0, 1]] * 2, [-1, 0])
    for source in ("mikktspace", "average"):
        assert (prepare_surface(mesh, tangents=source).frames.tangents == (1, 0, 0)).all()


def test_a_triangle_that_does_not_exist_is_nowhere():
    surface = prepare_surface(shapes.cube())
    assert not surface.positions_at([-1, 12], [1, 0, 0]).any()
    assert (surface.to_world([1, 0, 0], [-1, 12], [1, 0, 0]) == (0, 0, 1)).all()


@pytest.mark.parametrize("channels", [1, 2, 3, 7])
def test_any_values_interpolate(channels):
    values = np.arange(6 * channels).reshape(2, 3, channels)
    found = interpolate_at(values, [[1], [0]], [0.5, 0.25, 0.25])
    assert (found[::-1, 0] == (2 * values[:, 0] + values[:, 1] + values[:, 2]) / 4).all()


def test_a_mesh_needs_uvs():
    with pytest.raises(nt.InputError, match="no UVs"):
        prepare_surface(nt.Mesh(np.eye(3)))


def test_same_bytes_everywhere(every_runtime):
    surface = prepare_surface(shapes.sphere(), "threejs")
    places, m = random_places(surface, 70_001), random_normals(70_001)
    assert_same_bytes(every_runtime(lambda: surface.to_tangent(m, *places)))
