"""Edits change their own records, and all others keep their bytes."""

import difflib
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture, textures_of
from nexttan.io.asset import open_asset
from nexttan.io.images._formats import parse_texels
from nexttan.io.images.oiio import image_bytes
from nexttan.io.scenes.fbx._document import FbxDocument
from tests.fbx_files import FORMS, SQUARE_UVS, Scene, element, node, tile, uv_element

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OLD, NEW = (image_bytes(np.full((4, 4, 3), (r, 128, 250), np.uint8), "a.png") for r in (128, 160))
both_dialects = pytest.mark.parametrize("form", FORMS[:2])


def stored_records(path):
    """The path of each record, and the bytes of its name and values."""
    document = FbxDocument(path, ReadLimits())
    data, version = document.dialect.data, document.dialect.version
    header = (25 if version >= 7500 else 13) * data.startswith(b"Kaydara")

    def walk(parent, trail):
        for child in parent.children:
            yield (*trail, child.name), data[child.start + header : child.body]
            yield from walk(child, (*trail, child.name))

    return list(walk(document.root, ()))


def edit(source, destination, change, **options):
    with open_asset(source, ReadLimits()) as asset:
        change(asset)
        return asset.save(destination, **options)


def set_normal_map(asset, number=0, **options):
    asset.set_texture(asset.uses[number].material, "normal", Texture("new", data=NEW), **options)


def normal_maps(path):
    textures = (part.material.normal_texture for part in nt.read_scene(path, allow_outside=True))
    return [texture.data or texture.path.read_bytes() for texture in textures]


@pytest.mark.parametrize("form", FORMS)
def test_the_file_is_the_one_that_was_made_with_tangents(tmp_path, form):
    def scene(*layers):
        scene = Scene()
        mirrored = uv_element([[1, 0], [0, 0], [0, 1], [1, 1], [0, 0], [0, 0]])
        scene.mesh(scene.model(), mirrored, *layers, faces=[[0, 1, 2, 3], [0, 2]])
        return scene

    nt.assets.add_tangents(scene().save(tmp_path / "a.fbx", form), "b.fbx")
    assert_array_equal(nt.read_mesh("b.fbx").tangents, [[-1, 0, 0, -1]] * 4)
    expected = scene(
        element("Binormal", "Binormals", [[0, 1, 0]] * 6, name="map1"),
        element("Tangent", "Tangents", [[-1, 0, 0]] * 4 + [[1, 0, 0]] * 2, name="map1"),
    ).save(tmp_path / "c.fbx", form)
    for (trail, ours), theirs in zip(
        *map(stored_records, (tmp_path / "b.fbx", expected)), strict=True
    ):
        assert trail == theirs[0] and (
            ours == theirs[1] or trail[-1] in (b"Binormals", b"Tangents")
        )
    if form != "ascii":
        assert (tmp_path / "b.fbx").stat().st_size % 16 == expected.stat().st_size % 16


def test_public_files_gain_tangents_and_lose_nothing(shared, tmp_path):
    files = [f for f in (shared / "formats/fbx").glob("*_7*.fbx") if "instancing" not in f.name]
    assert len(files) > 20
    for file in files:
        shutil.copy(file, "a.fbx")
        report = nt.assets.add_tangents("a.fbx", "b.fbx")
        after = iter(stored_records(tmp_path / "b.fbx"))
        assert all(record in after for record in stored_records(file)), file.name
        if all(each.action == "skipped" for each in report.primitives):
            assert (tmp_path / "b.fbx").read_bytes() == file.read_bytes(), file.name
        nt.assets.add_tangents("a.fbx", "b.fbx", overwrite=True)
        for part in nt.read_scene("b.fbx"):
            if part.mesh.uvs is not None:
                assert_allclose(part.mesh.tangents, nt.tangents(part.mesh), atol=1e-3)


def test_text_only_gains_lines_and_keeps_its_line_breaks(tmp_path):
    before = tile()[0].bytes("ascii").replace(b"\n", b"\r\n")
    (tmp_path / "a.fbx").write_bytes(before)
    nt.assets.add_tangents("a.fbx", "a.fbx")
    after = (tmp_path / "a.fbx").read_bytes()
    changes = difflib.SequenceMatcher(None, before.splitlines(True), after.splitlines(True))
    assert {kind for kind, *_ in changes.get_opcodes()} == {"equal", "insert"}
    assert after.count(b"\n") == after.count(b"\r\n")
    nt.assets.add_tangents("a.fbx", "a.fbx", overwrite=True)
    assert (tmp_path / "a.fbx").read_bytes() == after


@both_dialects
def test_tangents_go_into_the_layer_of_the_normal_maps_uv_set(tmp_path, form):
    scene = Scene()
    model = scene.model()
    first = uv_element(), element("Tangent", "Tangents", [[7, 0, 0]] * 4)
    scene.mesh(model, *first, uv_element(np.fliplr(SQUARE_UVS), "swapped", number=1))
    scene.texture(scene.material(model), "NormalMap", "n.png", OLD, UVSet="swapped")
    nt.assets.add_tangents(scene.save(tmp_path / "a.fbx", form), "b.fbx")
    with open_asset("b.fbx", ReadLimits()) as asset:
        assert_array_equal(asset.uses[0].mesh.tangents, [[0, 1, 0, -1]] * 4)
        assert_array_equal(asset.uses[0].geometry.read("map1").tangents, [[7, 0, 0, 1]] * 4)


@both_dialects
def test_new_normals(tmp_path, form):
    tilted = np.array([[0, 0.6, 0.8]] * 4, np.float32)
    path = tile()[0].save(tmp_path / "a.fbx", form)
    edit(path, path, lambda asset: asset.set_normals(asset.uses[0].geometry, tilted))
    assert_array_equal(nt.read_mesh(path).per_corner("normals"), tilted)


def two_tiles(content):
    """Their materials show one image, which only the first embeds."""
    scene, model = tile()
    scene.texture(scene.material(model), "NormalMap", "n.png", content, Scaling=(2, 2, 1))
    other = scene.model("other")
    scene.mesh(other, uv_element())
    scene.texture(scene.material(other, "rust"), "NormalMap", "n.png")
    return scene


@both_dialects
@pytest.mark.parametrize("is_embedded", [True, False])
@pytest.mark.parametrize("changed", [[0], [1], [0, 1]], ids=str)
def test_a_new_image_reaches_only_its_slots(tmp_path, form, is_embedded, changed):
    two_tiles(OLD if is_embedded else None).save(tmp_path / "a.fbx", form)
    (tmp_path / "n.png").write_bytes(OLD)
    (tmp_path / "out").mkdir()
    edit("a.fbx", "out/b.fbx", lambda asset: [set_normal_map(asset, k) for k in changed])
    assert normal_maps("out/b.fbx") == [NEW if k in changed else OLD for k in range(2)]
    assert nt.read_scene("out/b.fbx")[0].material.normal_texture.uv_transform[0, 0] == 2
    assert len(list((tmp_path / "out").iterdir())) == (1 if is_embedded else 2)
    assert (tmp_path / "n.png").read_bytes() == OLD
    if changed == [0, 1]:
        assert is_embedded or b"C:\\art" not in (tmp_path / "out/b.fbx").read_bytes()
        assert len(stored_records(tmp_path / "out/b.fbx")) == len(
            stored_records(tmp_path / "a.fbx")
        )


@both_dialects
def test_links_resolve_from_the_outputs_folder(tmp_path, form):
    two_tiles(None).save(tmp_path / "a.fbx", form)
    (tmp_path / "n.png").write_bytes(OLD)
    for folder in "out", "copy":
        (tmp_path / folder).mkdir()
    assert "outside its folder" in nt.assets.add_tangents("a.fbx", "out/b.fbx").notes[-1]
    assert normal_maps("out/b.fbx") == [OLD, OLD]
    edit("a.fbx", "copy/b.fbx", lambda asset: asset.set_file(tmp_path / "n.png", NEW), alone=True)
    assert (normal_maps("a.fbx"), normal_maps("copy/b.fbx")) == ([OLD, OLD], [NEW, NEW])


@both_dialects
@pytest.mark.parametrize("start", ["no material", "no map", "a placed map"])
def test_a_baked_map_lies_on_the_uvs_at_full_strength(tmp_path, form, start):
    scene, model = tile()
    if start != "no material":
        material = scene.material(model, BumpFactor=0.0)
    if start == "a placed map":
        scene.texture(material, "NormalMap", "n.png", OLD, Scaling=(2, 2, 1))
    edit(scene.save(tmp_path / "a.fbx", form), "b.fbx", lambda a: set_normal_map(a, baked=True))
    read = nt.read_scene("b.fbx")[0].material
    assert normal_maps("b.fbx") == [NEW]
    assert (read.normal_scale, read.normal_texture.uv_transform) == (1, None)


def test_a_packed_channel_becomes_a_grey_image_or_is_refused(tmp_path):
    def set_roughness(asset):
        asset.set_texture(None, "roughness", Texture("orm", data=NEW, channel="g"), baked=True)

    edit(tile(creator="Blender")[0].save(tmp_path / "a.fbx"), "b.fbx", set_roughness)
    image = textures_of(nt.read_scene("b.fbx")[0].material)["roughness"].path
    assert_array_equal(parse_texels(image.read_bytes(), image), np.full((4, 4, 1), 128))
    with pytest.raises(nt.FileError, match="has no input for roughness"):
        edit(tile()[0].save(tmp_path / "a.fbx"), "c.fbx", set_roughness)
    assert not (tmp_path / "c.fbx").exists()


def test_an_embedded_image_is_replaced_whole(tmp_path):
    path = two_tiles(OLD).save(tmp_path / "a.fbx")
    edit(path, path, lambda asset: asset.set_image(*asset.images, NEW))
    assert normal_maps(path) == [NEW, NEW]


def test_gltf_gets_mikktspaces_tangents_where_the_shipped_ones_are_zero(tmp_path):
    scene = Scene()
    shipped = [[0, 0, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0]]
    layers = element("Normal", "Normals", [[0, 0, 1]] * 4), element("Tangent", "Tangents", shipped)
    scene.mesh(scene.model(), uv_element(), *layers)
    notes = nt.assets.add_tangents(scene.save(tmp_path / "a.fbx"), "a.glb").notes
    assert "tangents that have no direction are now MikkTSpace's" in notes[-1]
    written = {tuple(row[:3]) for row in nt.read_scene("a.glb")[0].mesh.tangents.tolist()}
    assert written == {(1, 0, 0), (0, 1, 0)}


def test_gltf_names_what_it_leaves_out(tmp_path):
    scene, model = tile()
    scene.add("Deformer", "", "Skin")
    scene.add("Deformer", "", "BlendShape")
    scene.add("AnimationCurve", "", "", node("Default", 0.0))
    scene.mesh(model, uv_element(), uv_element(name="lightmap", number=1))
    notes = nt.assets.add_tangents(scene.save(tmp_path / "a.fbx"), "a.glb").notes
    assert "skins, morph targets, animation, other UV sets" in notes[0]


@both_dialects
def test_a_rebase_keeps_the_shading_under_new_tangents(tmp_path, form):
    scene = Scene()
    model = scene.model()
    along_v = element("Tangent", "Tangents", [[0, 1, 0]] * 4)
    scene.mesh(model, uv_element(), along_v, element("Binormal", "Binormals", [[-1, 0, 0]] * 4))
    scene.texture(scene.material(model), "NormalMap", "n.png", NEW)
    nt.assets.rebase_asset(scene.save(tmp_path / "a.fbx", form), "b.fbx", tangents="mikktspace")
    (before,), (after,) = nt.read_scene("a.fbx"), nt.read_scene("b.fbx")
    assert_array_equal(after.mesh.tangents, [[1, 0, 0, 1]] * 4)
    x, y, z = nt.read_normal_map(before.material.normal_texture)[1, 1]
    assert_allclose(nt.read_normal_map(after.material.normal_texture)[1, 1], [-y, x, z], atol=0.01)


@both_dialects
def test_a_bake_goes_back_into_the_low_file(tmp_path, form):
    high = Scene()
    high.mesh(high.model(), positions=[[x, y, 0.1 * x - 0.05] for x, y in SQUARE_UVS])
    files = tile()[0].save(tmp_path / "low.fbx", form), high.save(tmp_path / "high.fbx", form)
    nt.assets.bake_asset(*files, "baked.fbx", size=8, bits=16, front=1, back=1)
    (part,) = nt.read_scene("baked.fbx")
    assert_array_equal(part.mesh.tangents, [[1, 0, 0, 1]] * 4)
    tilt = np.array([-0.1, 0, 1]) / 1.01**0.5
    assert_allclose(nt.read_normal_map(part.material.normal_texture)[4, 4], tilt, atol=1e-3)
