import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.mapping import project, project_mesh
from tests import shapes
from tests.normal_models import unit


def faces(mesh, attribute):
    sizes = [3] * mesh.face_count if mesh.face_sizes is None else mesh.face_sizes
    return np.split(mesh.per_corner(attribute).astype(float), np.cumsum(sizes)[:-1].astype(int))


def uv_areas(mesh):
    return np.array(
        [
            (uv[:, 0] * (np.roll(uv, -1, 0) - np.roll(uv, 1, 0))[:, 1]).sum() / 2
            for uv in faces(mesh, "uvs")
        ]
    )


def surface_area(mesh):
    spans = [np.cross(p, np.roll(p, -1, 0)).sum(axis=0) for p in faces(mesh, "positions")]
    return np.linalg.norm(spans, axis=1).sum() / 2


def test_a_quad_sphere_gets_its_own_uvs_back():
    sphere = shapes.sphere(12, 6, quads=True)
    found = project_mesh(sphere, onto="sphere", meridian="-x")
    assert_allclose(found.per_corner("uvs"), sphere.per_corner("uvs"), atol=1e-7)
    assert_array_equal(found.indices, sphere.indices)
    assert_array_equal(found.normals, sphere.normals)


def test_a_pole_lies_between_its_neighbours():
    uvs = project_mesh(shapes.sphere(8, 4), onto="sphere", meridian=(3, 0, 1)).per_corner("uvs")
    triangles = uvs.reshape(-1, 3, 2)
    at_pole = np.isin(triangles[..., 1], (0, 1))
    assert at_pole.sum() == 16
    assert_allclose(triangles[at_pole][:, 0], triangles[at_pole.any(1), :, 0].mean(1), atol=1e-6)


@pytest.mark.parametrize("onto", ["cylinder", "sphere"])
@pytest.mark.parametrize("quads", [False, True])
@pytest.mark.parametrize("meridian", ["x", (1, 0, 0.3), (-2, 0, 1)])
def test_no_face_is_smeared_or_mirrored(onto, quads, meridian):
    sphere = shapes.sphere(16, 8, quads=quads)
    mesh = project_mesh(sphere, onto=onto, meridian=meridian)
    assert max(np.ptp(uv[:, 0]) for uv in faces(mesh, "uvs")) == pytest.approx(1 / 16, abs=1e-6)
    assert all(0 <= uv[:, 0].mean() + 0.02 <= 1.04 for uv in faces(mesh, "uvs"))
    assert uv_areas(mesh).min() > 0

    # Away from the poles, a corner differs from its point by whole turns only.
    points = mesh.per_corner("positions")
    turns = mesh.per_corner("uvs") - project(points, onto=onto, meridian=meridian)
    assert_allclose((turns - np.round(turns))[np.abs(points[:, 1]) < 1], 0, atol=2e-7)


@pytest.mark.parametrize("uv_origin", ["bottom-left", "top-left"])
@pytest.mark.parametrize("onto", ["cylinder", "sphere"])
def test_tangents_point_east_and_are_not_mirrored(onto, uv_origin):
    sphere = dataclasses.replace(shapes.sphere(32, 16), uv_origin=uv_origin)
    mesh = project_mesh(sphere, onto=onto, meridian=(1, 0, 0.3))
    tangents, points = nt.tangents(mesh), mesh.per_corner("positions")
    ring = np.abs(points[:, 1]) < 1
    east = unit(np.cross((0, 1, 0), points[ring]))
    assert (tangents[ring, :3] * east).sum(axis=1).min() > 0.99
    assert (tangents[:, 3] == 1).all()


@pytest.mark.parametrize(
    ("quads", "center", "new_vertices", "new_faces"),
    [(True, (0, 0, 0), 2, 6), (False, (0, 0, 0), 2, 4), (False, (0.25, 0, 0.5), 2, 4)],
)
@pytest.mark.parametrize("indexed", [False, True])
def test_a_pierced_face_becomes_a_fan(quads, center, new_vertices, new_faces, indexed):
    cube = shapes.cube(quads=quads)
    cube = dataclasses.replace(cube, normal_indices=cube.indices if indexed else None)
    mesh = project_mesh(cube, onto="sphere", center=center)
    assert mesh.face_count == cube.face_count + new_faces
    assert mesh.vertex_count == cube.vertex_count + new_vertices
    poles = sorted(mesh.positions[24:].tolist(), key=lambda p: p[1])
    assert_allclose(poles, np.add(center, [(0, -1, 0), (0, 1, 0)]), atol=1e-7)
    assert surface_area(mesh) == pytest.approx(24)
    assert_allclose((mesh.per_corner("normals") * mesh.per_corner("positions")).sum(1), 1)
    assert max(np.ptp(uv[:, 0]) for uv in faces(mesh, "uvs")) < 0.5
    if center == (0, 0, 0):
        assert uv_areas(mesh).min() > 0


@pytest.mark.parametrize("seed", range(8))
def test_any_axis_leaves_the_surface_whole(seed):
    axis, shift = np.random.default_rng(seed).normal(size=(2, 3))
    sphere = shapes.sphere(12, 7, quads=bool(seed % 2))
    sphere = dataclasses.replace(sphere, positions=sphere.positions + 10 * shift)
    mesh = project_mesh(sphere, onto="sphere", axis=axis, center=10 * shift)
    assert mesh.vertex_count == sphere.vertex_count + 2
    assert surface_area(mesh) == pytest.approx(surface_area(sphere), rel=1e-5)
    assert max(np.ptp(uv[:, 0]) for uv in faces(mesh, "uvs")) < 0.5
    assert_allclose(np.sort(mesh.per_corner("uvs")[:, 1])[[0, -1]], [0, 1], atol=1e-5)


@pytest.mark.parametrize(
    "outline",
    [
        [(-1, 0, 0), (1, 0, 0), (1, 1, 0), (-1, 1, 0)],  # holds the axis
        [(0, 0, 0), (0, 1, 0), (0, 2, 0)],  # lies on it
        [(-9, 0, 0.1), (9, 0, 0.1), (0, 0, 1)],  # passes close by
        [(-1, 0, -1), (5, 0, -1), (5, 0, 3), (4, 0, 3), (4, 0, 1), (-1, 0, 1)],  # no fan fits
    ],
)
def test_awkward_faces_stay_whole(outline):
    face = nt.Mesh(outline, face_sizes=[len(outline)])
    mesh = project_mesh(face, onto="sphere", center=(0, -1, 0))
    assert_array_equal(mesh.per_corner("positions"), face.positions)
    assert np.ptp(mesh.per_corner("uvs")[:, 0]) < 1


def test_planar_uvs_are_per_vertex_and_replace_the_old():
    wave = shapes.wave(4, 3)
    old = dataclasses.replace(wave, uvs=[[7, 7]], uv_indices=0 * wave.indices)
    assert_array_equal(project_mesh(old, onto="plane", axis="z").uvs, wave.uvs)


def test_no_faces_and_no_mesh():
    assert project_mesh(nt.Mesh([]), onto="sphere").uvs.shape == (0, 2)
    with pytest.raises(nt.InputError, match=r"must be an nt\.Mesh"):
        project_mesh(np.eye(3), onto="sphere")


@pytest.mark.parametrize("onto", ["cylinder", "sphere"])
def test_tangles_on_a_lattice_give_finite_faces_within_one_turn(onto):
    """Small whole coordinates put corners and edges exactly on the axis and on the seam."""
    random = np.random.default_rng(0)
    for _ in range(150):
        sizes = random.integers(3, 5, 6)
        positions, normals = random.integers(-2, 3, (2, 12, 3))
        indices = random.integers(0, 12, sizes.sum())
        tangle = nt.Mesh(positions, indices, face_sizes=sizes, normals=normals)
        mesh = project_mesh(tangle, onto=onto, center=(0, 0, 0))
        assert max(np.ptp(uv[:, 0]) for uv in faces(mesh, "uvs")) <= 1
        assert_allclose(mesh.positions[12:, ::2], 0, atol=1e-6)


def test_the_hub_of_a_pierced_face_gets_its_mean_colour():
    cap = [[1, 1, 0], [0, 1, -1], [-1, 1, 0], [0, 1, 1]]
    mesh = nt.Mesh(cap, [[0, 1, 2, 3]], colors=np.eye(4))
    fanned = nt.mapping.project_mesh(mesh, onto="sphere", center=(0, 0, 0))
    assert fanned.colors[4].tolist() == [0.25] * 4
