"""A list of meshes gives what a loop over it gives."""

import dataclasses
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt
from nexttan._geometry import _batches
from tests import shapes
from tests.geometry.tangents.reference import tangle


def varied_meshes():
    """They share one small lattice, so they would weld to each other if they were let."""
    for seed in range(60):
        mesh = tangle(seed, sizes=[[3], [4], [3, 4, 6]][seed % 3])
        yield mesh
        yield dataclasses.replace(mesh, normals=None)
        yield dataclasses.replace(mesh, uv_origin="top-left")
        yield dataclasses.replace(mesh, uvs=mesh.per_corner("uvs"), uv_indices="corner")
        yield dataclasses.replace(mesh, normal_indices=mesh.indices[::-1])
        yield dataclasses.replace(mesh, indices=[], face_sizes=None)


@pytest.mark.parametrize("batch_corners", [40, 1 << 19])
@pytest.mark.parametrize("method", ["mikktspace", "average", "area"])
def test_each_mesh_gets_its_own_tangents(method, batch_corners, monkeypatch):
    monkeypatch.setattr(_batches, "_BATCH_CORNERS", batch_corners)
    meshes = list(varied_meshes())
    for mesh, found in zip(meshes, nt.tangents(meshes, method=method), strict=True):
        assert_array_equal(found, nt.tangents(mesh, method=method))


def test_meshes_far_larger_than_the_first_are_not_lost():
    meshes = [shapes.wave(side, side) for side in (1, 1, 40, 2, 90, 90, 1)]
    for mesh, found in zip(meshes, nt.tangents(tuple(meshes)), strict=True):
        assert_array_equal(found, nt.tangents(mesh))


def test_the_arrays_of_a_list_are_let_go():
    meshes = [shapes.wave(2, 2) for _ in range(70)]
    before = [sys.getrefcount(mesh.uvs) for mesh in meshes]
    nt.tangents(meshes)
    assert [sys.getrefcount(mesh.uvs) for mesh in meshes] == before


def test_no_meshes_and_no_faces():
    assert nt.tangents([]) == []
    empty = nt.Mesh([], uvs=[])
    assert [found.shape for found in nt.tangents([empty, empty])] == [(0, 4)] * 2


def test_the_faulty_mesh_is_named():
    good, spoiled = shapes.wave(2, 2), shapes.wave(2, 2)
    spoiled.indices[4] = 9  # which the next mesh has
    for meshes, message in [
        ([good, spoiled, good], r"meshes\[1\]: indices\[4\] is 9"),
        ([good, dataclasses.replace(good, uvs=None)], r"meshes\[1\] has no UVs"),
        ([good, np.eye(3)], r"meshes\[1\] is a ndarray"),
    ]:
        with pytest.raises(nt.InputError, match=message):
            nt.tangents(meshes)
    with pytest.raises(nt.InputError, match="uvs cannot be given with a list"):
        nt.tangents([good], good.uvs)


def test_faces_cannot_reach_into_the_next_mesh():
    pair = [nt.Mesh(np.eye(7, 3), uvs=np.eye(7, 2), face_sizes=[3, 4]) for _ in range(2)]
    pair[0].face_sizes[0], pair[1].face_sizes[1] = 4, 3
    with pytest.raises(nt.InputError, match=r"meshes\[0\]: face_sizes"):
        nt.tangents(pair)
