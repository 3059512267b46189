"""Any array-like goes in, nothing that goes in is changed, and mistakes are named."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nexttan as nt
from tests import shapes

MESH = shapes.wave(4, 4)
ARRAYS = MESH.positions, MESH.uvs, MESH.indices.reshape(-1, 3), MESH.normals


def frozen(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


FORMS = {
    "lists": np.ndarray.tolist,
    "float64": lambda array: array.astype(float),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "Fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=0)[::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "read-only": frozen,
    "unaligned": unaligned,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_array_gives_the_same_bytes(form):
    *loose, normals = map(form, ARRAYS)
    found = nt.tangents(*loose, normals=normals)
    assert found.dtype == np.float32
    assert_array_equal(found, nt.tangents(MESH))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "i4", "i8", "u8"])
def test_indices_of_any_width(dtype):
    found = nt.tangents(MESH.positions, MESH.uvs, MESH.indices.astype(dtype), normals=MESH.normals)
    assert_array_equal(found, nt.tangents(MESH))


def test_inputs_are_left_alone_even_when_normals_are_mended():
    given = [array.copy() for array in (*ARRAYS[:3], 2 * MESH.normals)]
    nt.tangents(*given[:3], normals=given[3], uv_origin="top-left")
    for after, before in zip(given, (*ARRAYS[:3], 2 * MESH.normals), strict=True):
        assert_array_equal(after, before)


@pytest.mark.parametrize("order", "CF")
def test_out_is_filled_and_returned(order):
    out = np.empty((MESH.corner_count, 4), np.float32, order)
    assert nt.tangents(MESH, out=out) is out
    assert_array_equal(out, nt.tangents(MESH))


def test_out_may_overlap_an_input():
    out = np.empty((MESH.corner_count, 4), np.float32)
    uvs = out.reshape(-1, 2)[: MESH.vertex_count]
    uvs[:] = MESH.uvs
    nt.tangents(MESH.positions, uvs, MESH.indices, normals=MESH.normals, out=out)
    assert_array_equal(out, nt.tangents(MESH))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"out": np.empty((96, 3), np.float32)}, r"out.*\(96, 4\)"),
        ({"out": np.empty((96, 4))}, "out.*float32"),
        ({"out": frozen(np.empty((96, 4), np.float32))}, "out"),
        ({"method": "mikk"}, "method is 'mikk'.*mikktspace"),
        ({"uvs": MESH.uvs}, "uvs cannot be given with a Mesh"),
        ({"uv_origin": "top-left"}, "uv_origin cannot be given with a Mesh"),
    ],
)
def test_bad_options_are_named(arguments, message):
    with pytest.raises(nt.InputError, match=message):
        nt.tangents(MESH, **arguments)


@pytest.mark.parametrize("angle", [-1, 181, np.nan, "wide"])
def test_bad_split_angles_are_named(angle):
    with pytest.raises(nt.InputError, match="split_angle"):
        nt.tangent_frames(MESH, split_angle=angle)


def test_uvs_are_needed():
    with pytest.raises(nt.InputError, match="uvs is missing"):
        nt.tangents(MESH.positions, indices=MESH.indices)


def test_a_mesh_that_was_written_to_is_checked_again():
    mesh = shapes.plane()
    mesh.indices[2] = 99
    with pytest.raises(nt.InputError, match=r"indices\[2\] is 99"):
        nt.tangents(mesh)
