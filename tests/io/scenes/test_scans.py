"""PLY and STL."""

import struct
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from tests import shapes
from tests.scan_files import FORMS, POINTS, TRIANGLES, ply, stl


@pytest.fixture
def read(tmp_path):
    def read(data, reader=nt.read_mesh, **options):
        path = tmp_path / ("a.ply" if data.startswith(b"ply") else "a.stl")
        path.write_bytes(data)
        return reader(path, **options)

    return read


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("faces", [TRIANGLES, [[0, 1, 2, 3]]], ids=["triangles", "quad"])
def test_a_ply_keeps_its_numbering_and_colours(read, form, faces):
    mesh = read(ply(form, faces))
    assert_array_equal(mesh.positions, POINTS)
    assert (mesh.indices.tolist(), mesh.face_count) == (np.ravel(faces).tolist(), len(faces))
    assert_allclose(mesh.colors, [[1, 0.215861, 0, 1]] * 5, atol=1e-6)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "faces", [[[0, 1, 4], [0, 1, 2, 3]], [[0, 1, 2, 3], [0, 1, 4], [0, 1, 2, 3, 4]]], ids=range(2)
)
def test_faces_of_several_sizes(read, form, faces):
    mesh = read(ply(form, faces))
    assert mesh.face_sizes.tolist() == list(map(len, faces))
    assert mesh.indices.tolist() == np.concatenate(faces).tolist()


@pytest.mark.parametrize("faces", [TRIANGLES, [[0, 1, 4], [0, 1, 2, 3]]], ids=["even", "uneven"])
def test_what_follows_a_list_in_a_binary_row(read, faces):
    header, _, body = ply("binary_big_endian", []).partition(b"end_header\n")
    header = header[: header.index(b"element face")] + (
        b"element face 2\nproperty list int ushort vertex_index\nproperty uchar flags\n"
        b"property list uchar float texcoord\nend_header\n"
    )
    for face in faces:
        size, uvs = len(face), POINTS[face, :2].ravel()
        body += struct.pack(f">i{size}HBB{2 * size}f", size, *face, 7, 2 * size, *uvs)
    assert_array_equal(read(header + body).per_corner("uvs"), POINTS[np.concatenate(faces), :2])


@pytest.mark.parametrize("data", [ply("binary_little_endian"), stl("binary")], ids=["ply", "stl"])
def test_only_padding_may_follow_a_binary_file(read, data):
    assert read(data + b"\r\n").face_count == read(data + bytes(100)).face_count == 2
    with pytest.raises(nt.FileError, match="is it damaged"):
        read(data + data[-13:])


@pytest.mark.parametrize("line_break", [b"\r\n", b"\r"])
def test_text_as_people_save_it(read, line_break):
    commented = ply("ascii").replace(b"\n", b"\ncomment Gr\xfc\xdfe, no end_header\n\n", 1)
    for data in commented, stl("ascii"):
        mesh = read(data.replace(b"\n", line_break))
        assert_array_equal(mesh.per_corner("positions"), POINTS[np.ravel(TRIANGLES)])


def test_uvs_of_corners(read):
    text = ply("ascii").replace(b"end_header", b"property list uchar float texcoord\nend_header")
    text = text.replace(b"3 0 1 2", b"3 0 1 2 6 0 0 1 0 1 1").replace(
        b"0 2 3", b"0 2 3 6 2 2 3 3 2 3"
    )
    assert read(text).per_corner("uvs").tolist() == [[0, 0], [1, 0], [1, 1], [2, 2], [3, 3], [2, 3]]


@pytest.mark.parametrize("data", [stl("binary"), stl("ascii"), stl("ascii").upper()])
def test_an_stl_shares_its_vertices(read, data):
    mesh = read(data)
    assert (mesh.positions.tolist(), mesh.indices.tolist()) == (
        POINTS[:4].tolist(),
        [0, 1, 2, 0, 2, 3],
    )


def test_every_solid_of_an_stl_is_read(read):
    assert read(stl("ascii") * 2).face_count == 4
    with pytest.raises(nt.FileError, match="cut short"):
        read((stl("ascii") * 2)[:-40])


@pytest.mark.parametrize(
    "data",
    [
        *map(ply, FORMS),
        ply("ascii", [[0, 1, 2, 3]] * 2),
        ply("binary_big_endian", [[0, 1, 4], [0, 1, 2, 3]]),
        stl("binary"),
        stl("ascii"),
    ],
    ids=range(7),
)
def test_a_file_that_is_cut_short_is_refused(read, data):
    for size in range(3, len(data.rstrip(b"a \n")) - 1):
        with pytest.raises(nt.FileError, match="cut short"):
            read(data[:size])


@pytest.mark.parametrize("form", FORMS)
def test_far_coordinates_keep_their_digits(read, form):
    far = POINTS / 7 + [512_345.678, 6_123_456.789, 10]
    (part,) = read(ply(form, points=far), nt.read_scene)
    assert_allclose(part.mesh.positions + part.matrix[:3, 3], far, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (ply("ascii", []), "is a point cloud: it has 5 points and no faces"),
        (ply("ascii", [[0, 1, 5]]), r"indices\[2\] is 5"),
        (ply("ascii").replace(b"1.0 1.0", b"1,0 1,0"), "cannot be read"),
        (ply("ascii").replace(b"1.0 1.0", b"nan 1.0"), r"positions\[2"),
        (ply("ascii").replace(b"vertex 5", b"vertex five"), "line 3: b'element vertex five'"),
        (stl("binary", POINTS[:0]), "has no triangles"),
    ],
    ids=range(6),
)
def test_bad_files(read, data, message):
    with pytest.raises(nt.FileError, match=message):
        read(data)


def test_without_trimesh_the_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh.exchange.ply", None)
    with pytest.raises(ImportError, match=r"\.\[scans\]"):
        read(ply("ascii"))


@pytest.mark.usefixtures("in_tmp_path")
def test_a_scan_bakes_as_a_high_mesh(tmp_path):
    nt.write_mesh("low.obj", shapes.plane())
    ramp = shapes.plane().per_corner("positions").reshape(-1, 3, 3).astype(float)
    ramp[..., 2] = 0.1 * (ramp[..., 0] - ramp[..., 0].mean())
    (tmp_path / "high.stl").write_bytes(stl("binary", ramp))
    nt.assets.bake_asset("low.obj", "high.stl", "map.png", size=8, bits=16, front=1, back=1)
    assert_allclose(
        nt.read_normal_map("map.png")[4, 4], np.array([-0.1, 0, 1]) / 1.01**0.5, atol=1e-3
    )
