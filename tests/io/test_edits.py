"""An edit shows at once, is the same once saved, and is refused beforehand if it cannot be made."""

import json
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._objects import TangentRule
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._scene import Decoding, Texture, textures_of
from nexttan.io.asset import open_asset
from nexttan.io.images.oiio import image_bytes
from tests import usd_files as usd
from tests.gltf_files import Builder, File
from tests.validator import codes, validate

OLD, NEW, ORM = (
    image_bytes(np.uint8([[texel]]), "a.png")
    for texel in ([128, 128, 255], [90, 128, 250], [10, 20, 30])
)
UP = f'normal3f[] normals = {[(0, 0, 2)] * 6} (interpolation = "vertex")'
OBJ = (
    "# two quads\r\nmtllib a.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 2 0 0\r\nv 0 1 0\r\nv 1 1 0\r\n"
    "v 2 1 0\r\nvt 0 0\r\nvt 1 0\r\nvt 0 1\r\nvt 1 1\r\nvn 0 0 2 # long\r\nusemtl M\r\n"
    "f 1/1/1 2/2/1 5/4/1 4/3/1\r\nf 2/2/-1 3/1/-1 6/3/-1 5/4/-1 # last\r\n"
)
FORMATS = pytest.mark.parametrize("suffix", [".gltf", ".usda", ".obj"])
TURN = {"extensions": {"KHR_texture_transform": {"rotation": np.pi / 2}}}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/maps").mkdir(parents=True)
    Path("out").mkdir()
    Path("in/maps/n.png").write_bytes(OLD)


def source(suffix, normal=(), **material):
    """Two quads under the normal map in/maps/n.png."""
    path = Path("in/a" + suffix)
    if suffix == ".usda":
        usd.write(Path("in/looks.usda"), usd.material("M", "./maps/n.png"))
        usd.write(path, usd.quads(usd.ST, UP, usd.bound("M")), meta="subLayers = [@./looks.usda@]")
    elif suffix == ".obj":
        path.write_bytes(OBJ.encode())
        Path("in/a.mtl").write_text("newmtl M\nKd .5 .5 .5\nnorm -bm 0.5 maps/n.png # map\nNs 9\n")
    else:
        file = Builder()
        file.uses("KHR_texture_transform")
        info = {"index": file.texture("maps/n.png"), "scale": 0.5, **dict(normal)}
        index = file.add("materials", {"normalTexture": info, **material})
        file.primitive(fields={"material": index})
        file.write(path, uri="a.bin")
    return path


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def image_of(texture):
    return texture.data or texture.path.read_bytes()


@FORMATS
@pytest.mark.parametrize("last", [[0, 0, 1], [0, 0.6, 0.8]])
def test_new_normals_split_only_what_differs_and_tangents_follow(suffix, last):
    with open_asset(source(suffix), DEFAULT_LIMITS) as asset:
        untouched, (use,) = asset.copy(), asset.uses
        half = use.mesh.corner_count // 2
        normals = np.float32([[0.6, 0, 0.8]] * half + [last] * half)
        if asset.holds_tangents():
            asset.set_tangents(use.geometry, TangentRule())
        asset.set_normals(asset.uses[0].geometry, normals)
        assert untouched.uses[0].mesh is use.mesh
        shown = asset.uses[0].mesh
        asset.save("out/b" + suffix, alone=True)
    for mesh in shown, nt.read_scene("out/b" + suffix)[0].mesh:
        assert np.array_equal(mesh.per_corner("normals"), normals)
        assert np.array_equal(mesh.per_corner("uvs"), use.mesh.per_corner("uvs"))
        assert suffix == ".obj" or np.allclose(mesh.tangents[0], [0.8, 0, -0.6, 1])


@pytest.mark.parametrize(
    ("first", "changes"),
    [
        ([0, 0, 1], {"vn 0 0 2": "vn 0 0 1"}),
        ([0, 0, 2], {"f 2": "vn 0 0 1\r\nf 2", "/-1": "/2"}),
    ],
)
def test_an_objs_text_changes_only_where_it_must(first, changes):
    with open_asset(path := source(".obj"), DEFAULT_LIMITS) as asset:
        asset.set_normals(asset.uses[0].geometry, np.float32([first] * 4 + [[0, 0, 1]] * 4))
        asset.save(path)
    expected = OBJ
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert path.read_bytes() == expected.encode()


@pytest.mark.parametrize("corner", ["{}", "{}//1"])
def test_a_new_vn_line_renumbers_those_of_later_objects(corner):
    faces = ("f " + " ".join(map(corner.format, face)) for face in ("123", "321"))
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\no A\n{}\no B\n{}\no C\nvn 1 0 0\nf 1//2 2//2 3//2"
    Path("a.obj").write_text(text.format(*faces))
    with open_asset("a.obj", DEFAULT_LIMITS) as asset:
        expected = [part.mesh.per_corner("normals").copy() for part in asset.parts]
        expected[1][1:] = [[0, 1, 0], [0, -1, 0]]
        asset.set_normals(asset.uses[1].geometry, expected[1])
        asset.save("a.obj")
    found = [part.mesh.per_corner("normals") for part in nt.read_scene("a.obj")]
    assert np.array_equal(found, expected)


@pytest.mark.parametrize(("others", "number"), [({}, 0), ({"emissiveTexture": {"index": 0}}, 1)])
def test_a_fold_turns_the_uvs_and_the_tangents_and_no_other_texture(others, number):
    nt.assets.add_tangents(source(".gltf", TURN, **others), "in/b.gltf")
    with open_asset("in/b.gltf", DEFAULT_LIMITS) as asset:
        before = asset.uses[0].mesh.per_corner("uvs")
        asset.fold_transform(asset.uses[0].material)
        (shown,) = asset.parts
        asset.save("out/b.gltf", alone=True)
    turned = np.column_stack([before[:, 1], -before[:, 0]])
    for part in shown, *nt.read_scene("out/b.gltf"):
        assert part.material.normal_texture.uv_transform is None
        assert np.allclose(part.mesh.per_corner("uvs"), turned, atol=1e-6)
        assert np.allclose(part.mesh.tangents[0, :3], [0, -1, 0], atol=1e-6)  # v runs down
    file = File("out/b.gltf")
    (material,) = file.json["materials"]
    assert material["normalTexture"].get("texCoord", 0) == number
    assert material.get("emissiveTexture") == others.get("emissiveTexture")
    assert np.array_equal(file.per_corner("TEXCOORD_0"), before) == bool(others)


def test_tangents_under_a_turned_map_get_a_note():
    for normal, count in (TURN, 1), ({}, 0):
        notes = nt.assets.add_tangents(source(".gltf", normal), "b.glb").notes
        assert sum("turned or mirrored" in note for note in notes) == count


def test_usd_tangents_are_said_to_be_ignored_by_preview_shaders():
    (note,) = nt.assets.add_tangents(source(".usda"), "in/b.usda").notes
    assert "UsdPreviewSurface" in note


def test_a_decoding_is_stated_in_usd():
    decoding = Decoding((1.0, -1.0, 2.0), (-0.5, 0.5, -1.0), "srgb")
    with open_asset(source(".usda"), DEFAULT_LIMITS) as asset:
        asset.set_decoding(asset.uses[0].material, "normal", decoding)
        (shown,) = asset.parts
        asset.save("in/b.usda")
    for material in shown.material, nt.read_scene("in/b.usda")[0].material:
        texture = material.normal_texture
        assert (texture.scale, texture.bias, texture.color_space) == decoding
        assert (material.normal_scale, material.green) == (0.5, "down")


@pytest.mark.parametrize(
    ("suffix", "edit", "reason"),
    [
        (".obj", lambda a, use: a.set_tangents(use.geometry, TangentRule()), "hold tangents"),
        (".gltf", lambda a, use: a.set_decoding(use.material, "normal", Decoding()), "scale"),
        (
            ".gltf",
            lambda a, u: a.set_texture(u.material, "roughness", Texture("", data=NEW)),
            "one",
        ),
        (".usda", lambda a, u: a.set_texture(u.material, "sheen", Texture("", data=NEW)), "sheen"),
    ],
)
def test_what_a_format_cannot_do_is_said_first_and_never_ignored(suffix, edit, reason):
    with open_asset(path := source(suffix), DEFAULT_LIMITS) as asset:
        before, trial = contents("in"), asset.copy()
        edit(trial, asset.uses[0])
        assert (asset.obstacle(), reason in trial.obstacle()) == ("", True)
        with pytest.raises(nt.FileError, match=reason):
            trial.save(path)
    assert contents("in") == before


@FORMATS
def test_in_place_a_changed_image_is_all_that_is_written(suffix):
    with open_asset(path := source(suffix), DEFAULT_LIMITS) as asset:
        before = contents("in")
        asset.replace_image(asset.uses[0].material.normal_texture, NEW)
        assert asset.uses[0].material.normal_texture.data == NEW
        asset.save(path)
    assert contents("in") == before | {"maps/n.png": NEW}


@FORMATS
@pytest.mark.parametrize("folder", ["in", "out"])
def test_a_copy_has_the_changed_image_and_replaces_nothing(suffix, folder):
    with open_asset(source(suffix), DEFAULT_LIMITS) as asset:
        before = contents("in")
        asset.set_file(Path("in/maps/n.png"), NEW)
        assert asset.save(f"{folder}/b{suffix}", alone=True).notes == []
    assert contents("in").items() >= before.items()
    path = nt.read_scene(f"{folder}/b{suffix}")[0].material.normal_texture.path
    assert (path.read_bytes(), path.name == "n.png") == (NEW, folder == "out")


@FORMATS
def test_a_copy_that_fails_leaves_nothing(suffix, monkeypatch):
    def replace(path, target, real=Path.replace):
        if target.stem == "b" and target.suffix == suffix:
            raise OSError(28, "No space left on device")
        return real(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with open_asset(source(suffix), DEFAULT_LIMITS) as asset, pytest.raises(nt.FileError):
        asset.save("out/b" + suffix, alone=True)
    assert list(Path("out").iterdir()) == []


@pytest.mark.parametrize("allowed", [False, True])
def test_a_copy_brings_the_files_of_extensions_but_outside_ones_only_if_allowed(allowed):
    path, sounds = source(".gltf"), [{"uri": "a.mp3"}, {"uri": "../far.mp3"}]
    path.write_text(json.dumps(File(path).json | {"extensions": {"KHR_audio": {"audio": sounds}}}))
    for name in "in/a.mp3", "far.mp3":
        Path(name).write_text(name)
    with open_asset(path, ReadLimits(allow_outside=allowed)) as asset:
        notes = asset.save("out/b.gltf", alone=True).notes
    assert contents("out").keys() - {"b.gltf", "b.bin", "maps/n.png"} == {
        "a.mp3",
        *["far.mp3"] * allowed,
    }
    assert [note.code for note in notes] == ["file-not-copied"] * (not allowed)


def test_a_udim_set_is_renamed_as_one_and_an_unbound_material_comes_along():
    for name in "t.1001.png", "t.1002.png", "spare.png":
        Path("in", name).write_bytes(OLD)
    Path("out/t.1002.png").write_bytes(NEW)
    looks = usd.material("M", "./t.<UDIM>.png"), usd.material("Spare", "./spare.png")
    path = usd.write(Path("in/a.usda"), usd.quads(usd.ST, usd.bound("M")), *looks)
    with open_asset(path, DEFAULT_LIMITS) as asset:
        assert "spare.png" in {file.name for file in asset.files}
        asset.save("out/a.usda", alone=True)
    tiles = nt.read_scene("out/a.usda")[0].material.normal_texture.tiles
    assert [(number, image_of(tile)) for number, tile in tiles] == [(1001, OLD), (1002, OLD)]
    assert contents("out").items() >= {"t.1002.png": NEW, "spare.png": OLD}.items()


@pytest.mark.parametrize(
    ("suffix", "saved_as"),
    [(".gltf", ".glb"), (".usda", ".usda"), (".obj", ".obj"), (".obj", ".glb"), (".usda", ".glb")],
)
@pytest.mark.parametrize("has_material", [True, False])
def test_baked_maps_show_as_they_are(suffix, saved_as, has_material):
    factors = {"baseColorFactor": [0.5] * 3 + [1], "roughnessFactor": 0.2, "metallicFactor": 0}
    path = source(suffix, TURN, pbrMetallicRoughness=factors)
    if not has_material and suffix == ".usda":
        usd.write(path, usd.quads())
    elif not has_material:
        nt.write_mesh(path, nt.read_mesh(path))
    channels = {"occlusion": "r", "roughness": "g", "metalness": "b"}
    images = {"color": OLD, "normal": NEW, "emission": OLD} | dict.fromkeys(channels, ORM)
    with open_asset(path, DEFAULT_LIMITS) as asset:
        for slot, data in images.items():
            new = Texture(slot, data=data, channel=channels.get(slot), wrap=("edge", "edge"))
            asset.set_texture(asset.uses[0].material, slot, new, baked=True)
        (shown,) = asset.parts
        asset.save("out/b" + saved_as, alone=True)
    for m in shown.material, nt.read_scene("out/b" + saved_as)[0].material:
        factors = *m.color, *m.emission, m.roughness, m.metalness, m.normal_scale
        assert set(factors) == {m.occlusion_strength} == {1}
        assert {
            slot: (image_of(t), t.channel, t.uv_transform, t.wrap)
            for slot, t in textures_of(m).items()
        } == {slot: (images[slot], channels.get(slot), None, ("edge", "edge")) for slot in images}


@pytest.mark.parametrize(("texel", "is_carried"), [([9, 9, 9], True), ([9, 90, 9], False)])
def test_a_new_gltf_file_carries_a_roughness_map_only_if_green_has_it(texel, is_carried):
    path = source(".obj")
    Path("in/r.png").write_bytes(image_bytes(np.uint8([[texel]]), "r.png"))
    Path("in/a.mtl").write_text("newmtl M\nmap_Pr r.png\nKe 4 2 0\n")
    notes = nt.assets.add_tangents(path, "b.glb").notes
    material = nt.read_scene("b.glb")[0].material
    assert ("roughness" in textures_of(material), not notes) == (is_carried, is_carried)
    assert (material.metalness, material.emission) == (0, (4, 2, 0))


def test_a_texture_shows_its_fallback_and_what_viewers_prefer():
    file = Builder()
    sources = {"KHR_texture_basisu": {"source": file.image(b"ktx", "ktx2")}}
    index = file.add("textures", {"source": file.image(OLD), "extensions": sources})
    info = {"normalTexture": {"index": index, **TURN}}
    file.primitive(fields={"material": file.add("materials", info)})
    file.write(Path("a.glb"))
    texture = nt.read_scene("a.glb")[0].material.normal_texture
    (preferred,) = texture.alternatives
    assert (texture.data, preferred.data) == (OLD, b"ktx")
    assert np.array_equal(preferred.uv_transform, texture.uv_transform)


@pytest.mark.validator
def test_a_folded_and_baked_file_is_valid_gltf():
    with open_asset(source(".gltf", TURN, emissiveTexture={"index": 0}), DEFAULT_LIMITS) as asset:
        (use,) = asset.uses
        asset.fold_transform(use.material)
        asset.set_normals(use.geometry, np.float32([[0.6, 0, 0.8]] * 6 + [[0, 0, 1]] * 6))
        asset.set_tangents(use.geometry, TangentRule())
        asset.set_texture(use.material, "color", Texture("c", data=NEW), baked=True)
        asset.save("out/b.glb")
    assert codes(validate("out/b.glb")) == set()
    assert nt.read_scene("out/b.glb")[0].material.color_texture.uv_set is None
