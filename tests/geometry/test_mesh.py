import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt
from tests import shapes

SQUARE = np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
HALVES = [[0, 1, 2], [0, 2, 3]]


def with_value(array, index, value):
    changed = np.array(array, float)
    changed[index] = value
    return changed


def test_packed_arrays_are_not_copied():
    indices = np.int32(HALVES)
    mesh = nt.Mesh(SQUARE, indices)
    assert np.shares_memory(mesh.positions, SQUARE)
    assert np.shares_memory(mesh.indices, indices)


@pytest.mark.parametrize(
    ("arguments", "sizes"),
    [
        ({"indices": [[0, 1, 2, 3]]}, [4]),
        ({"indices": [0, 1, 2, 3], "face_sizes": [4]}, [4]),
        ({"face_sizes": [4]}, [4]),
        ({"indices": HALVES}, None),
        ({"indices": np.ravel(HALVES), "face_sizes": [3, 3]}, None),
    ],
)
def test_every_layout_of_faces_comes_to_one_form(arguments, sizes):
    mesh = nt.Mesh(SQUARE, **arguments)
    assert mesh.indices.tolist() == ([0, 1, 2, 3] if sizes else [0, 1, 2, 0, 2, 3])
    assert (mesh.face_sizes is not None and mesh.face_sizes.tolist()) == (sizes or False)


def test_the_layout_of_an_attribute_is_never_inferred_from_its_length():
    uvs, backwards = SQUARE[:, :2], [[3, 2, 1, 0]]
    assert_array_equal(nt.Mesh(SQUARE, backwards, uvs=uvs).per_corner("uvs"), uvs[::-1])
    mesh = nt.Mesh(SQUARE, backwards, uvs=uvs, uv_indices="corner")
    assert_array_equal(mesh.per_corner("uvs"), uvs)


def test_tangents_may_be_given_per_vertex():
    tangents = np.eye(4)
    assert_array_equal(
        nt.Mesh(SQUARE, HALVES, tangents=tangents).tangents.argmax(1), np.ravel(HALVES)
    )
    as_many_as_corners = nt.Mesh(SQUARE, [[3, 2, 1, 0]], tangents=tangents)
    assert_array_equal(as_many_as_corners.tangents, tangents)


def test_rgb_colors_become_opaque():
    assert nt.Mesh(SQUARE, HALVES, colors=SQUARE).colors[2].tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize("color_indices", [None, [3, 2, 1, 0, 0, 1, 2]])
def test_colors_stay_with_their_corners_on_the_way_to_a_gpu(color_indices):
    mesh = nt.Mesh(
        SQUARE,
        [0, 1, 2, 3, 0, 1, 2],
        face_sizes=[4, 3],
        uvs=SQUARE[:, :2],
        colors=np.eye(4),
        color_indices=color_indices,
    )
    gpu, corners = mesh.with_tangents(), nt.triangulate(mesh).corners.ravel()
    assert gpu.color_indices is None
    assert_array_equal(gpu.per_corner("colors"), mesh.per_corner("colors")[corners])


def test_a_trimesh_gives_its_uvs_and_normals():
    trimesh = pytest.importorskip("trimesh")
    leaning = np.tile([0.6, 0, 0.8], (4, 1))
    visual = trimesh.visual.TextureVisuals(uv=SQUARE[:, :2])
    source = trimesh.Trimesh(SQUARE, HALVES, vertex_normals=leaning, visual=visual, process=False)
    mesh = nt.Mesh.from_trimesh(source)
    np.testing.assert_allclose(nt.tangents(mesh), [[0.8, 0, -0.6, 1]] * 6, atol=1e-6)
    with pytest.raises(nt.InputError, match="is a Scene"):
        nt.Mesh.from_trimesh(trimesh.Scene(source))
    for function in (nt.tangents, nt.testing.assert_mikktspace):
        with pytest.raises(nt.InputError, match=r"is a Trimesh.*nt\.Mesh\.from_trimesh"):
            function(source)


def test_stored_tangents_are_kept_however_bad():
    assert np.isnan(nt.Mesh(SQUARE, HALVES, tangents=np.full((6, 4), np.nan)).tangents).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"indices": [[1, 2, 4]]}, r"indices\[0, 2\] is 4.* 4 rows; OBJ indices count from 1"),
        ({"indices": np.int32([0, -1, 2])}, r"indices\[1\] is -1.*negative"),
        ({"indices": [0, 1, 2**32]}, r"indices\[2\] is 4294967296"),
        ({"indices": [0, 1, 1.5]}, r"indices\[2\] is 1.5.*whole number"),
        ({"indices": [True, False, True]}, "bool"),
        ({"indices": [[0, 1, 2], [0, 1, 2, 3]]}, "different lengths.*face_sizes"),
        ({"indices": [0, 1, 2, 3]}, "4 corners.*face_sizes"),
        ({"indices": None}, "4 corners.*indices or face_sizes"),
        ({"indices": [[0, 1]]}, "from 3 to 10,000"),
        ({"indices": np.zeros((1, 10_001), int)}, "from 3 to 10,000"),
        ({"indices": np.broadcast_to(0, (2**30, 3))}, "limit is 2,147,483,647"),
        ({"face_sizes": [6]}, "contradicts"),
        ({"indices": np.ravel(HALVES), "face_sizes": [4, 2]}, r"face_sizes\[1\] is 2"),
        ({"indices": np.ravel(HALVES), "face_sizes": [4, 3]}, "adds up to 7"),
        ({"positions": SQUARE.ravel()}, r"reshape\(-1, 3\)"),
        ({"positions": SQUARE * 1j}, "positions.*complex"),
        ({"positions": None}, "positions"),
        ({"positions": with_value(SQUARE, (2, 1), np.nan)}, r"positions\[2, 1\] is nan"),
        ({"positions": with_value(SQUARE, (2, 1), 1e39)}, r"positions\[2, 1\]"),
        ({"normals": with_value(SQUARE, (3, 0), np.inf)}, r"normals\[3, 0\] is inf"),
        ({"uvs": np.zeros((4, 3))}, r"uvs has shape \(4, 3\)"),
        ({"uvs": np.zeros((6, 2))}, 'uv_indices="corner"'),
        ({"uvs": np.zeros((4, 2)), "uv_indices": "corner"}, "each of the 6 corners"),
        ({"uvs": np.zeros((4, 2)), "uv_indices": "loop"}, 'an array or "corner"'),
        ({"uvs": np.zeros((2, 2)), "uv_indices": HALVES}, r"uv_indices\[0, 2\] is 2.*uvs has 2"),
        ({"normal_indices": HALVES}, "normals is not"),
        ({"tangents": np.zeros((5, 4))}, "each of the 6 corners or of the 4 vertices"),
        ({"colors": np.zeros((6, 3))}, 'pass color_indices="corner"'),
        ({"colors": np.full((4, 3), 255, np.uint8)}, "up to 255, but must be linear"),
        ({"color_indices": "corner"}, "colors is not"),
        ({"uv_origin": "top"}, "uv_origin is 'top'.*top-left"),
    ],
)
def test_bad_meshes_are_refused_with_the_cause(changes, message):
    with pytest.raises(nt.InputError, match=message):
        nt.Mesh(**{"positions": SQUARE, "indices": HALVES} | changes)


@pytest.mark.parametrize("method", ["mikktspace", "average", "area"])
@pytest.mark.parametrize("quads", [False, True])
def test_a_gpu_mesh_draws_what_the_corners_held(quads, method):
    sphere = shapes.sphere(8, 6, quads=quads)
    folded = abs(sphere.per_corner("uvs") - 0.5)
    mesh = dataclasses.replace(sphere, uvs=folded, uv_indices="corner")
    gpu, corners = mesh.with_tangents(method=method), nt.triangulate(mesh).corners.reshape(-1)

    assert gpu.face_sizes is gpu.uv_indices is gpu.normal_indices is None
    assert_array_equal(gpu.positions[: mesh.vertex_count], mesh.positions)
    for name in ("positions", "uvs", "normals"):
        assert_array_equal(getattr(gpu, name)[gpu.indices], mesh.per_corner(name)[corners])
    assert_array_equal(
        gpu.vertex_tangents()[gpu.indices], nt.tangents(mesh, method=method)[corners]
    )


def test_a_gpu_mesh_is_valid_at_unused_vertices_and_zero_normals():
    mesh = nt.Mesh(SQUARE, [[0, 1, 2]], uvs=SQUARE[:, :2], normals=np.zeros((4, 3)))
    gpu = mesh.with_tangents()
    assert_array_equal(gpu.normals, [[0, 0, 1]] * 4)
    assert_array_equal(gpu.vertex_tangents(), [[1, 0, 0, 1]] * 4)


@pytest.mark.parametrize(
    ("tangents", "message"), [(None, "no tangents"), (np.eye(6, 4), "vertex 0 have different")]
)
def test_vertex_tangents_need_corners_that_agree(tangents, message):
    with pytest.raises(nt.InputError, match=message):
        nt.Mesh(SQUARE, HALVES, tangents=tangents).vertex_tangents()


@pytest.mark.parametrize("shape", [(2, 3, 4), (24,)], ids=str)
def test_vertex_tangents_refuse_an_array_that_was_reshaped_since(shape):
    mesh = nt.Mesh(SQUARE, HALVES, tangents=np.ones((6, 4), np.float32))
    mesh.tangents.resize(shape)
    with pytest.raises(nt.InputError, match="tangents has shape"):
        mesh.vertex_tangents()
