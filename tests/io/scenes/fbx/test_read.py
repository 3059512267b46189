"""Meshes and their places, against closed forms and against the OBJ that each program exported."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Space
from nexttan.io.asset import open_asset
from tests.fbx_files import FORMS, SQUARE, SQUARE_UVS, Scene, element, node, tile, uv_element

ROOF = {
    "positions": [[0, 0, 0], [0, 1, 0], [-1, 0, -1], [1, 0, -1]],
    "faces": [[0, 1, 2], [1, 0, 3]],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.fbx"


def mesh_of(path, *elements, form="7400<", **shape):
    scene = Scene()
    scene.mesh(scene.model(), *elements, **shape)
    return nt.read_mesh(scene.save(path, form))


@pytest.mark.parametrize("form", FORMS)
def test_polygons_and_every_mapping(path, form):
    mesh = mesh_of(
        path,
        element("Normal", "Normals", [[0, 0, 1], [9, 9, 9], [0, 1, 0]], "ByPolygon"),
        uv_element(indices=[3, 2, 1, 0, 0, 0, 1, -1, 2]),
        element("Color", "Colors", [[1, 0.5, 0, 0.5]], "AllSame"),
        form=form,
        faces=[[0, 1, 2, 3], [0, 1], [3, 2, 1]],
    )
    assert_array_equal(mesh.positions, SQUARE)
    assert (mesh.indices.tolist(), mesh.face_sizes.tolist()) == ([0, 1, 2, 3, 3, 2, 1], [4, 3])
    assert_array_equal(mesh.per_corner("normals"), [[0, 0, 1]] * 4 + [[0, 1, 0]] * 3)
    assert_array_equal(mesh.per_corner("uvs"), [*SQUARE_UVS[::-1], [1, 0], [0, 0], [1, 1]])
    assert_allclose(mesh.per_corner("colors"), [[1, 0.214041, 0, 0.5]] * 7, atol=1e-6)
    assert_array_equal(mesh_of(path, uv_element(mapping="ByVertice"), form=form).uvs, SQUARE_UVS)


@pytest.mark.parametrize(
    ("mapping", "flags", "is_smooth"),
    [
        ("ByPolygon", [3, 6], True),
        ("ByPolygon", [1, 2], False),
        ("ByPolygon", [0, 0], False),
        ("ByEdge", [1, 0, 0, 0, 0], True),
        ("ByEdge", [0, 1, 1, 1, 1], False),
    ],
)
def test_smoothing_stands_in_for_normals(path, mapping, flags, is_smooth):
    edges = node("Edges", np.array([0, 1, 2, 4, 5], np.int32))
    mesh = mesh_of(path, edges, element("Smoothing", "Smoothing", flags, mapping), **ROOF)
    left, right, up = [-(0.5**0.5), 0, 0.5**0.5], [0.5**0.5, 0, 0.5**0.5], [0, 0, 1]
    expected = [up, up, left, up, up, right] if is_smooth else [left] * 3 + [right] * 3
    assert_allclose(mesh.per_corner("normals"), expected, atol=1e-6)


def test_tangents_are_those_of_the_normal_maps_uv_set_with_the_binormals_sign(path):
    scene = Scene()
    model = scene.model()
    scene.mesh(
        model,
        element("Normal", "Normals", [[0, 0, 1]] * 4),
        uv_element(),
        element("Tangent", "Tangents", [[1, 0, 0]] * 4),
        uv_element(np.fliplr(SQUARE_UVS), "swapped", number=1),
        element("Tangent", "Tangents", [[0, 1, 0]] * 4, number=1),
        element("Binormal", "Binormals", [[1, 0, 0]] * 4, number=1),
    )
    assert_array_equal(nt.read_mesh(scene.save(path)).tangents, [[1, 0, 0, 1]] * 4)
    material = scene.material(model)
    scene.texture(material, "NormalMap", "n.png", b"n", UVSet="swapped")
    scene.texture(material, "EmissiveColor", "e.png", b"e", UVSet="default")
    (part,) = nt.read_scene(scene.save(path))
    assert_array_equal(part.mesh.tangents, [[0, 1, 0, -1]] * 4)
    assert_array_equal(part.mesh.per_corner("uvs"), np.fliplr(SQUARE_UVS))
    assert part.material.normal_texture.uv_set is None
    assert dict(part.material.other_textures)["emission"].uv_set == "map1"


def test_instances_share_a_mesh_and_have_their_own_materials(path):
    scene = Scene()
    a, b = scene.model("a"), scene.model("b", Lcl_Translation=(5, 0, 0))
    scene.connect(scene.mesh(a, element("Material", "Materials", [1, 0], "ByPolygon"), **ROOF), b)
    for model, name in (a, "red"), (a, "green"), (b, "blue"), (b, "white"):
        scene.material(model, name)
    parts = nt.read_scene(scene.save(path))
    found = [(p.name, p.material.name, p.mesh.positions[-1, 0], p.matrix[0, 3]) for p in parts]
    assert found == [
        ("a", "red", 1, 0),
        ("a", "green", -1, 0),
        ("b", "blue", 1, 5),
        ("b", "white", -1, 5),
    ]
    assert parts[0].mesh is parts[2].mesh


@pytest.mark.parametrize(("mode", "scales"), [(0, [2, 3, 1]), (1, [3, 2, 1]), (2, [1, 1, 1])])
def test_the_three_ways_to_inherit_scale(path, mode, scales):
    scene = Scene()
    parent = scene.model("parent", Lcl_Scaling=(2, 3, 1), GeometricTranslation=(9, 9, 9))
    turned = {"Lcl_Rotation": (0, 0, 90), "Lcl_Translation": (1, 1, 0)}
    scene.mesh(scene.model("child", parent, InheritType=mode, **turned))
    (part,) = nt.read_scene(scene.save(path))
    assert_array_equal(part.matrix[:3, :3], np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]) * scales)
    assert_array_equal(part.matrix[:3, 3], [2, 3, 0])


@pytest.mark.parametrize(
    ("stated", "x"),
    [
        ({}, [1, 0, 0]),
        ({"RotationActive": 1}, [0, 1, 0]),
        ({"RotationActive": 1, "RotationSpaceForLimitOnly": 1}, [1, 0, 0]),
    ],
)
def test_a_pre_rotation_counts_only_when_active(path, stated, x):
    scene = Scene()
    scene.templates["Model"] = {"RotationActive": 0, "PreRotation": (0, 0, 90)}
    scene.mesh(scene.model(**stated))
    assert_array_equal(nt.read_scene(scene.save(path))[0].matrix[:3, 0], x)


def test_a_chain_of_models_may_be_deeper_than_the_stack(path):
    scene, model = Scene(), 0
    for _ in range(1500):
        model = scene.model("bone", model, Lcl_Translation=(1, 0, 0))
    scene.mesh(model)
    assert nt.read_scene(scene.save(path, "ascii"))[0].matrix[0, 3] == 1500


def test_units_and_axes_are_the_files_own_until_it_becomes_gltf(path):
    z_up = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "UnitScaleFactor": 2.54}
    tile(**z_up)[0].save(path)
    with open_asset(path, ReadLimits()) as asset:
        assert asset.space == Space(0.0254, "z")
    assert_array_equal(nt.read_mesh(path).positions, SQUARE)
    nt.assets.add_tangents(path, path.with_suffix(".glb"))
    assert_allclose(nt.read_mesh(path.with_suffix(".glb")).positions[2], [0.0254, 0, -0.0254])
    tile(UpAxis=0, CoordAxis=1, CoordAxisSign=-1)[0].save(path)
    assert_array_equal(nt.read_mesh(path).positions[[1, 3]], [[0, 1, 0], [-1, 0, 0]])


@pytest.mark.parametrize("form", FORMS[:2])
def test_far_positions_keep_their_digits(path, form):
    far, scene = np.array(SQUARE) / 7 + [512_345.678, 6_123_456.789, 10], Scene()
    scene.mesh(scene.model(), positions=far)
    (part,) = nt.read_scene(scene.save(path, form))
    assert_allclose(part.mesh.positions + part.matrix[:3, 3], far, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\xef\xbb\xbf" + text.rstrip(),
        lambda text: text.replace(b",", b" ,\n  "),
        lambda text: text.replace(b"\n", b' ; a } "comment" {\n').replace(
            b'{ ; a } "comment" {', b"{"
        ),
        lambda text: text.replace(b"\n", b" ; }\n"),
        lambda text: text.replace(b"1.0", b"+10E-1"),
    ],
)
def test_text_as_people_save_it(path, change):
    path.write_bytes(change(tile()[0].bytes("ascii")))
    mesh = nt.read_mesh(path)
    assert (mesh.positions.tolist(), mesh.per_corner("uvs").tolist()) == (SQUARE, SQUARE_UVS)


@pytest.mark.parametrize("word", [b"nan", b"-nan(ind)", b"-1.#IND", b"1.#INF", b"inf"])
def test_a_tangent_that_is_no_number_is_read_as_it_is(path, word):
    mesh_of(path, uv_element(), element("Tangent", "Tangents", [[7, 0, 0]] * 4), form="ascii")
    path.write_bytes(path.read_bytes().replace(b"7.0", word, 1))
    assert np.isnan(nt.read_mesh(path).tangents[:, 0]).tolist() == [True, False, False, False]


def corners(parts):
    """Each corner's place and UV, which an OBJ file numbers in its own way."""
    rows = []
    for part in parts:
        points = part.mesh.per_corner("positions") @ part.matrix[:3, :3].T + part.matrix[:3, 3]
        has_uvs = part.mesh.uvs is not None
        uvs = part.mesh.per_corner("uvs") if has_uvs else np.zeros((len(points), 2))
        rows.append(np.hstack([points, uvs]))
    return np.concatenate(rows)


def test_every_public_file_agrees_with_its_obj(shared):
    files = sorted((shared / "formats/fbx").glob("*.fbx"))
    twins = {f: f.with_name(re.sub(r"_\d{4}_\w+", "", f.stem) + ".obj") for f in files}
    pairs = {file: twin for file, twin in twins.items() if twin.exists()}
    assert len(pairs) >= 18
    for file, twin in pairs.items():
        ours = corners(nt.read_scene(file))
        theirs = corners(nt.read_scene(twin))
        assert ours.shape == theirs.shape, file.name
        for a, b in (ours, theirs), (theirs, ours):
            gap = max(np.abs(b - row).max(axis=1).min() for row in a[:: len(a) // 100 + 1])
            assert gap < 1e-5 * max(np.abs(theirs).max(), 10), file.name


@pytest.mark.parametrize("name", ["blender340_tangent_sign_7400", "max_tangent_sign_7700"])
def test_shipped_signs_are_those_of_the_uvs(shared, name):
    parts = nt.read_scene(shared / f"formats/fbx/{name}_binary.fbx")
    shipped = np.concatenate([part.mesh.tangents[:, 3] for part in parts])
    assert_array_equal(shipped, np.concatenate([nt.tangents(p.mesh)[:, 3] for p in parts]))
    assert set(shipped) == {-1, 1}
