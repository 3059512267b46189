"""Parts, normals and materials of OBJ files."""

import pickle

import numpy as np
import pytest

import nexttan as nt

# Two squares that meet at a right angle along the y axis, facing +z and +x.
FOLD = "v -1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\nv 0 0 -1\nv 0 1 -1\n"
TOP, SIDE = "f 1 2 3 4\n", "f 2 5 6 3\n"
Z, X, BETWEEN = [0, 0, 1], [1, 0, 0], [0.5**0.5, 0, 0.5**0.5]
SMOOTH = [Z, BETWEEN, BETWEEN, Z, BETWEEN, X, X, BETWEEN]
FLAT = [Z] * 4 + [X] * 4


@pytest.fixture
def save(tmp_path):
    def write(text, name="model.obj"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def corners(parts, attribute):
    return np.concatenate([part.mesh.per_corner(attribute) for part in parts])


def material(save, statements, name="paint"):
    save(f"newmtl {name}\n{statements}\n", "m.mtl")
    return nt.read_scene(save(f"mtllib m.mtl\n{FOLD}usemtl {name}\n{TOP}"))[0].material


def test_parts_gather_by_object_group_and_material(save):
    text = f"{FOLD}{TOP}o car\n{TOP}g left door\n{SIDE}g hood\n{TOP}g left door\n{SIDE}"
    parts = nt.read_scene(save(f"{text}usemtl glass\n{TOP}o bike\n{SIDE}g unused\n"))
    assert [(p.name, p.mesh.face_count, p.material and p.material.name) for p in parts] == [
        ("model", 1, None),
        ("car", 1, None),
        ("car/left door", 2, None),
        ("car/hood", 1, None),
        ("car/left door", 1, "glass"),
        ("bike", 1, "glass"),
    ]
    assert parts[4].material is parts[5].material
    assert parts[5].mesh.positions.tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, -1], [0, 1, -1]]
    assert parts[5].mesh.indices.tolist() == [0, 2, 3, 1]
    assert pickle.loads(pickle.dumps(parts))[5].name == "bike"


def test_a_material_is_found_however_its_accents_are_stored(save):
    save("newmtl gru\u0308n\nKd 0 1 0\n", "a.mtl")
    (part,) = nt.read_scene(save(f"mtllib a.mtl\n{FOLD}usemtl gr\u00fcn\n{TOP}"))
    assert part.material.color == (0, 1, 0, 1)


def test_names_that_are_not_utf8_stay_apart(save):
    text = FOLD.encode() + b"g t\xfcr\nf 1 2 3\ng t\xf6r\nf 1 2 3\ng t\xc3\xbcr\nf 1 2 3\n"
    assert [part.name for part in nt.read_scene(save(text))] == ["t\\xfcr", "t\\xf6r", "tür"]


@pytest.mark.parametrize(
    ("faces", "expected"),
    [
        (f"g a\n{TOP}g b\n{SIDE}", SMOOTH),
        (f"s 1\nusemtl a\n{TOP}usemtl b\ns 01 # again\n{SIDE}", SMOOTH),
        (f"s on\n{TOP}{SIDE}", SMOOTH),
        (f"s 1\n{TOP}s 4294967297\n{SIDE}", FLAT),
        (f"s off\n{TOP}{SIDE}", FLAT),
        (f"s 0\ng a\n{TOP}g b\n{SIDE}", FLAT),
        (f"{TOP}s 1\n{SIDE}", FLAT),
        (f"vn 0 1 0\nf 1//1 2//1 3//1 4//1\n{SIDE}", [[0, 1, 0]] * 4 + SMOOTH[4:]),
        (f"vn 0 1 0\nvn 0 0 0\nf 1//2 2//1 3//1 4//1\n{SIDE}", [Z] + [[0, 1, 0]] * 3 + SMOOTH[4:]),
    ],
)
def test_missing_normals_follow_smoothing_groups_and_ignore_parts(save, faces, expected):
    found = corners(nt.read_scene(save(FOLD + faces)), "normals")
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_bad_smoothing_group_names_its_line(save):
    with pytest.raises(nt.FileError, match=r"model\.obj: line 7: the smoothing group 'soft'"):
        nt.read_mesh(save(f"{FOLD}s soft\n{TOP}"))


def test_faces_without_uvs_are_a_part_of_their_own(save):
    path = save(f"{FOLD}vt 0.5 1\n{SIDE}f 1/1 2/1 3/1\n")
    mapped, bare = nt.read_scene(path)
    assert mapped.mesh.per_corner("uvs").tolist() == [[0.5, 1]] * 3
    assert (bare.mesh.uvs, bare.mesh.face_count) == (None, 1)
    assert nt.read_mesh(path).per_corner("uvs").tolist() == [[0, 0]] * 4 + [[0.5, 1]] * 3


def test_a_whole_file_keeps_its_numbering(save):
    mesh = nt.read_mesh(save(f"{FOLD}v 9 9 9\ng a\n{SIDE}g b\n{TOP}g a\nf 3 2 1"))
    assert mesh.indices.tolist() == [1, 4, 5, 2, 0, 1, 2, 3, 2, 1, 0]
    assert (mesh.vertex_count, mesh.normals, mesh.uv_origin) == (7, None, "bottom-left")


@pytest.mark.parametrize("keyword", ["norm", "map_Kn", "map_Bump", "map_bump", "bump"])
def test_normal_textures_and_their_options(save, keyword):
    image = save("", "maps/brick wall 2.png")
    options = "-bm 0.5 -s 2 3 1 -o 0.25 -imfchan l -clamp on"
    found = material(save, f"\t{keyword} {options} maps\\brick wall 2.png # tiles\r")
    assert (found.normal_texture.path, found.normal_scale) == (image, 0.5)
    assert found.normal_texture.uv_transform.tolist() == [[2, 0, 0.25], [0, 3, 0], [0, 0, 1]]
    assert found.normal_texture.wrap == ("edge", "edge")


def test_norm_wins_over_bump_and_options_may_follow_the_name(save):
    image = save("", "01 n.png")
    found = material(save, "norm -boost 1 01 n.png -bm 2\nbump height.png")
    assert (found.normal_texture.path, found.normal_scale) == (image, 2)


def test_a_bump_beside_a_normal_map_is_another_texture(save):
    image = save("", "height.png")
    ((slot, texture),) = material(save, "map_Kn n.png\nbump height.png").other_textures
    assert (slot, texture.path) == ("bump", image)


def test_a_far_file_keeps_its_digits_about_an_origin(save):
    points = np.array([[0, 0, 0], [1.001, 0, 0], [0, 2.003, 0.007]]) + np.array([5e5, -4.6e6, 100])
    path = save("".join(f"v {x:.3f} {y:.9e} {z} 1 0 0\n" for x, y, z in points) + "f 1 2 3")
    (part,) = nt.read_scene(path)
    np.testing.assert_allclose(part.mesh.positions + part.matrix[:3, 3], points, rtol=0, atol=1e-6)
    np.testing.assert_array_equal(nt.read_mesh(path).positions, points.astype(np.float32))


def test_a_file_a_little_way_out_has_no_matrix(save):
    (part,) = nt.read_scene(save("v 200.1 0 0\nv 201.1 0 0\nv 200.1 1 0\nf 1 2 3"))
    assert (part.matrix == np.eye(4)).all() and part.mesh.positions[0, 0] == np.float32(200.1)


def test_a_colour_texture_replaces_kd_only_if_it_is_there(save):
    statements = "Kd 0 0.5 \\\n 2\nd 0.25\nmap_Kd C:\\Users\\art\\c.png"
    lost = material(save, statements)
    assert (lost.color, lost.color_texture.path) == ((0, 0.5, 1, 0.25), None)
    image = save("", "c.png")
    found = material(save, statements)
    assert (found.color, found.color_texture.path) == ((1, 1, 1, 0.25), image)


@pytest.mark.parametrize("name", ["Material #25", "#ff8000", "two words", "a\\b"])
def test_awkward_material_names(save, name):
    found = material(save, "Kd 0.5", name)
    assert (found.name, found.color) == (name, (0.5, 0.5, 0.5, 1))


def test_a_bad_colour_names_its_library(save):
    with pytest.raises(nt.FileError, match=r"m\.mtl: Kd of the material 'paint': '0,5'"):
        material(save, "Kd 0,5 0,5 0,5")


@pytest.mark.parametrize(
    "line", ["my lib.mtl", '"my lib.mtl"', "gone.mtl my lib.mtl", ".\\my lib.mtl # paints"]
)
def test_library_names(save, line):
    save(b"\xef\xbb\xbfnewmtl r\xf6d\rKd 1 0 0\r", "my lib.mtl")
    path = save(f"mtllib {line}\n{FOLD}usemtl röd\n{TOP}".encode("latin-1"))
    assert nt.read_scene(path)[0].material.color == (1, 0, 0, 1)


@pytest.mark.parametrize("name", ["../secret.png", "link.png", "{root}/secret.png"])
def test_files_outside_the_folder_need_the_flag(save, tmp_path, name):
    secret = save("", "secret.png")
    save(f"newmtl m\nmap_Kd {name.format(root=tmp_path)}", "asset/m.mtl")
    path = save(f"mtllib m.mtl\n{FOLD}usemtl m\n{TOP}", "asset/model.obj")
    (path.parent / "link.png").symlink_to(secret)
    assert nt.read_scene(path)[0].material.color_texture.path is None
    assert nt.read_scene(path, allow_outside=True)[0].material.color_texture.path == secret


def test_public_files_agree_with_a_plain_reading(shared):
    paths = sorted(shared.glob("assets/obj/*/*.obj"))
    assert len(paths) >= 16
    for path in paths:
        lines = [
            line.split() for line in path.read_text("latin-1").replace("\\\n", " ").split("\n")
        ]
        positions = np.array([w[1:4] for w in lines if w[:1] == ["v"]], float).astype(np.float32)
        numbers = [int(c.split("/")[0]) for w in lines if w[:1] == ["f"] for c in w[1:]]
        expected = positions[[n - 1 if n > 0 else n for n in numbers]]
        np.testing.assert_array_equal(nt.read_mesh(path).per_corner("positions"), expected)
        in_parts = corners(nt.read_scene(path), "positions")
        np.testing.assert_array_equal(np.sort(in_parts, axis=0), np.sort(expected, axis=0))
