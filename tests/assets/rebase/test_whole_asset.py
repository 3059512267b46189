"""Every use of an asset shades after a rebase as it did before, or is named."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames._map_frame import MapFrame
from nexttan._maps._raster import Raster, tile_coordinates
from nexttan._rebasing import _rewrite
from nexttan._rebasing._rewrite import Change
from nexttan.analysis import angular_error
from nexttan.assets import rebase_asset
from nexttan.assets._rebase._coding import Rebaser
from nexttan.assets._rebase._edit import rebase_maps
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._scene import normal_slots, textures_of
from nexttan.io._textures import texture_map
from nexttan.io.asset import open_asset
from nexttan.io.scenes.gltf import write_parts
from nexttan.testing import assert_mikktspace, assert_within_angle
from tests import shapes
from tests.image_files import write_image
from tests.normal_models import rolling_normals

MAP = rolling_normals(48, 64)
SHELL = shapes.shell(7, 5).with_tangents()
STEP = 0.01
IDENTITY = np.eye(4)
PLAIN = "float4 inputs:scale = (2, 2, 2, 1)\nfloat4 inputs:bias = (-1, -1, -1, 0)\n"
RAW = 'token inputs:sourceColorSpace = "raw"'


def twisted(mesh, degrees=25):
    """With tangents that are turned about their normals."""
    t, n = mesh.tangents[:, :3], mesh.per_corner("normals")
    angle = np.radians(degrees)
    turned = np.cos(angle) * t + np.sin(angle) * np.cross(n, t)
    return replace(mesh, tangents=np.column_stack([turned, mesh.tangents[:, 3]]))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nt.write_normal_map("map.png", MAP, bits=16)
    nt.write_normal_map("other.png", MAP[::-1], bits=16)


def asset(edit=lambda root: None, mesh=None, matrices=(IDENTITY,)):
    """a.gltf, in which texture 0 is the normal map, and texture 1 is other.png."""
    material = nt.Material("paint", normal_texture=nt.Texture("map.png", Path("map.png")))
    mesh = mesh or twisted(SHELL)
    parts = [nt.Part(f"n{k}", mesh, matrix, material) for k, matrix in enumerate(matrices)]
    write_parts("a.gltf", parts, add_tangents=False)
    root = json.loads(Path("a.gltf").read_text())
    root["textures"].append({"source": len(root["images"])})
    root["images"].append({"uri": "other.png"})
    edit(root)
    Path("a.gltf").write_text(json.dumps(root))
    return "a.gltf"


def variant(root):
    root["materials"].append({"name": "rust", "normalTexture": {"index": 1}})
    root["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "old"}]}}
    mappings = {"mappings": [{"material": 1, "variants": [0]}]}
    root["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": mappings}


def second_scene(root):
    root["materials"].append({"name": "rust", "normalTexture": {"index": 1}})
    root["meshes"].append({"primitives": [root["meshes"][0]["primitives"][0] | {"material": 1}]})
    root["nodes"].append({"mesh": 1, "scale": [1, 2, 1]})
    root["scenes"].append({"nodes": [1]})


def clearcoat(root, **info):
    texture = {"clearcoatNormalTexture": {"index": 1, "scale": 0.5, **info}}
    root["materials"][0]["extensions"] = {"KHR_materials_clearcoat": texture}


def clearcoat_on_other_uvs(root):
    attributes = root["meshes"][0]["primitives"][0]["attributes"]
    uvs = nt.read_scene("a.gltf")[0].mesh.uvs[:, ::-1].astype("<f4").tobytes()
    Path("uvs.bin").write_bytes(uvs)
    root["bufferViews"].append({"buffer": len(root["buffers"]), "byteLength": len(uvs)})
    root["buffers"].append({"uri": "uvs.bin", "byteLength": len(uvs)})
    accessor = {"componentType": 5126, "type": "VEC2", "count": len(uvs) // 8}
    attributes["TEXCOORD_1"] = len(root["accessors"])
    root["accessors"].append(accessor | {"bufferView": len(root["bufferViews"]) - 1})
    clearcoat(root, texCoord=1)


def anisotropy(root, **fields):
    root["materials"][0]["extensions"] = {"KHR_materials_anisotropy": fields}


def at_texels(use, texture, image, target):
    mesh = use.geometry.on_uvs(texture.uv_set).mesh
    surface = MapFrame(target).mesh_surface(mesh, use.matrix)
    raster = Raster(tile_coordinates(surface.uvs, mesh.uv_origin, 1001), image.shape[1::-1])
    (band,) = raster.fragments()
    return surface.to_world(image.reshape(-1, 3)[band.texels], band.triangles, band.weights)


def shading_of(opened, target):
    return np.concatenate(
        [
            at_texels(use, texture, nt.strength(texture_map(texture).normals(green), k), target)
            for use in opened.instances
            for _, texture, k, green in normal_slots(use.material)
        ]
    )


def shading(path, target="blender"):
    with open_asset(path, DEFAULT_LIMITS) as opened:
        return shading_of(opened, target)


@pytest.mark.parametrize("edit", [variant, second_scene, clearcoat, clearcoat_on_other_uvs])
def test_every_map_follows_the_tangents(edit):
    report = rebase_asset(asset(edit), "b.glb", tangents="mikktspace", target="threejs")
    assert report.passed and all("UV sets" in note for note in report.notes)
    assert [each.change > 5 for each in report.maps] == [True, True]
    assert_mikktspace(nt.read_scene("b.glb")[0].mesh)
    assert_within_angle(shading("b.glb", "threejs"), shading("a.gltf"), STEP)


def test_an_open_asset_is_rebased_in_memory():
    change = Change(MapFrame(), MapFrame(tangents="mikktspace"), False, None, 16, 0.5)
    with open_asset(asset(variant), DEFAULT_LIMITS) as opened:
        files, before = set(Path().iterdir()), shading_of(opened, "blender")
        maps, notes = rebase_maps(opened, Rebaser(change))
        assert ([each.materials for each in maps], notes) == ([("paint",), ("rust",)], [])
        assert_within_angle(opened.shown[0].mesh.tangents[:, :3], SHELL.tangents[:, :3], STEP)
        assert_within_angle(shading_of(opened, "blender"), before, STEP)
    assert set(Path().iterdir()) == files


def test_an_anisotropy_texture_turns_with_the_tangents():
    def directions(path):
        with open_asset(path, DEFAULT_LIMITS) as opened:
            (use,) = opened.uses
            texture = textures_of(use.material)["anisotropy"]
            texels = texture_map(texture).texels
            assert (texels[..., 2:] == (12345, 777)).all()
            flat = (texels[..., :3] / 65535 * 2 - 1) * (1, 1, 0)
            return at_texels(use, texture, flat, "orthonormal")

    write_image("other.png", np.tile(np.uint16([52428, 58982, 12345, 777]), (48, 64, 1)))
    source = asset(lambda root: anisotropy(root, anisotropyTexture={"index": 1}))
    report = rebase_asset(source, "b.glb", from_target="orthonormal", tangents="mikktspace")
    assert [each.slot for each in report.maps] == ["normal", "anisotropy"]
    assert report.maps[1].change > 20 and not report.maps[1].below_horizon
    assert_within_angle(directions("b.glb"), directions(source), STEP)
    assert len(rebase_asset(source, "b.glb", target="threejs").maps) == 1
    assert not report.notes
    mirrored = replace(SHELL, tangents=SHELL.tangents * (1, 1, 1, -1))
    source = asset(lambda root: anisotropy(root, anisotropyTexture={"index": 1}), mirrored)
    assert "anisotropy rotation" in rebase_asset(source, "b.glb", tangents="mikktspace").notes[0]


def tiling_variant(root):
    variant(root)
    repeats = {"KHR_texture_transform": {"scale": [8, 8]}}
    root["materials"][1]["normalTexture"]["extensions"] = repeats


def missing_variant(root):
    variant(root)
    Path("other.png").unlink()


@pytest.mark.parametrize(
    ("edit", "options", "cause", "passes"),
    [
        (anisotropy, {}, "the anisotropy of 'paint'", True),
        (tiling_variant, {}, "other.png", False),
        (missing_variant, {}, "other.png", False),
        (variant, {"material": "paint"}, "other.png", True),
        (clearcoat, {"normal_map": "map.png"}, "other.png", True),
    ],
)
def test_tangents_stay_under_what_is_not_rebased(edit, options, cause, passes):
    source = asset(edit)
    report = rebase_asset(source, "b.gltf", tangents="mikktspace", target="threejs", **options)
    assert report.passed == passes
    assert any("stay as they are" in note and cause in note for note in report.notes)
    old, new = (nt.read_scene(path)[0] for path in (source, "b.gltf"))
    np.testing.assert_array_equal(new.mesh.tangents, old.mesh.tangents)
    expected = nt.rebase(MAP, old.mesh, target="threejs").normals
    assert_within_angle(texture_map(new.material.normal_texture).normals("up"), expected, STEP)


def test_a_bare_mesh_is_read_as_its_engine_draws_it():
    source = asset(mesh=replace(SHELL, tangents=None))
    assert angular_error(shading(source, "threejs"), shading(source, "derivative")).max() > 2
    assert not rebase_asset(source, "b.glb", from_target="threejs").notes
    assert_within_angle(shading("b.glb", "threejs"), shading(source, "derivative"), STEP)
    rebase_asset(source, "n.png", from_target="threejs", normal_map="map.png")
    assert_within_angle(nt.read_normal_map("n.png"), MAP, STEP)


def test_a_given_map_fills_an_empty_slot():
    nt.write_mesh("plain.glb", SHELL)
    rebase_asset("plain.glb", "b.glb", normal_map="map.png", target="threejs")
    assert_within_angle(shading("b.glb", "threejs"), shading(asset(mesh=SHELL)), STEP)


def test_instances_count_once_unless_they_are_stretched():
    turns = [np.diag([k, k, k, 1.0]) @ np.eye(4)[[1, 2, 0, 3]] for k in range(1, 20)]
    (only,) = rebase_asset(asset(matrices=[np.eye(4), *turns]), "n.png", target="threejs").maps
    assert (only.unchecked, only.conflicts) == (0, 0)
    stretched = asset(matrices=[np.eye(4), np.diag([1, 5, 1, 1.0])])
    assert rebase_asset(stretched, "n.png", target="threejs").maps[0].conflicts


def test_a_mesh_that_a_scale_of_0_hides_is_rebased_too():
    source = asset(lambda root: root["nodes"][0].update(scale=[0, 0, 0]))
    rebase_asset(source, "n.png", tangents="mikktspace")
    expected = nt.rebase(MAP, twisted(SHELL), tangents="mikktspace").normals
    assert_within_angle(nt.read_normal_map("n.png"), expected, STEP)


@pytest.mark.parametrize("options", [{"target": "derivative"}, {"onto": "hard.glb"}])
def test_far_from_the_origin_nothing_changes(options):
    nt.write_mesh("hard.glb", replace(SHELL, normals=None, tangents=None))
    far = np.eye(4)
    far[:3, 3] = 500_000, 100, 5_400_000
    for name, matrix in ("near.png", np.eye(4)), ("far.png", far):
        rebase_asset(asset(matrices=[matrix]), name, **options)
    assert_within_angle(nt.read_normal_map("far.png"), nt.read_normal_map("near.png"), STEP)


def test_no_output_lands_on_a_file_that_either_asset_reads():
    source = asset(lambda root: root["materials"][0].update(occlusionTexture={"index": 1}))
    nt.write_mesh("bare.obj", SHELL)
    for path, options in (source, {}), ("bare.obj", {"normal_map": "map.png", "onto": source}):
        with pytest.raises(nt.FileError, match=r"other\.png: is an input"):
            rebase_asset(path, "other.png", **options)


def test_margins_do_not_depend_on_the_strips(monkeypatch):
    small, image = replace(twisted(SHELL), uvs=SHELL.uvs * 0.6 + 0.2), rolling_normals(200, 64)
    whole = nt.rebase(image, small, tangents="mikktspace", padding=4).normals
    monkeypatch.setattr(_rewrite, "_STRIP_ROWS", 1)
    in_strips = nt.rebase(image, small, tangents="mikktspace", padding=4).normals
    np.testing.assert_array_equal(in_strips, whole)


@pytest.fixture
def usd():
    pytest.importorskip("pxr")
    from tests import usd_files

    return usd_files


def stage(usd, file="map.png", texture=PLAIN + RAW, width=1, meta="", **shape):
    """Two quads that meet at an angle, across `width` UDIM tiles."""
    uvs = [(u * width / 2, v) for v in (0, 1) for u in range(3)]
    st = f'texCoord2f[] primvars:st = {uvs} (interpolation = "vertex")'
    shape = {"points": "= [(0,0,0), (1,0,0), (2,1,1), (0,1,0), (1,1,0), (2,2,1)]"} | shape
    mesh, material = (
        usd.quads(st, usd.bound("M"), **shape),
        usd.material("M", file, texture=texture),
    )
    return usd.write(Path("a.usda"), mesh, material, meta=meta)


def udim_stage(usd):
    Path("map.png").rename("n.1001.png")
    Path("other.png").rename("n.1002.png")
    return stage(usd, "n.<UDIM>.png", width=2)


def test_a_udim_set_goes_through_whole(usd):
    source = udim_stage(usd)
    report = rebase_asset(source, "out.png", target="threejs")
    assert [each.path.name for each in report.maps] == ["out.1001.png", "out.1002.png"]
    for tile, image in (1001, MAP), (1002, MAP[::-1]):
        expected = nt.rebase(image, nt.read_mesh(source), target="threejs", tile=tile).normals
        assert_within_angle(nt.read_normal_map(f"out.{tile}.png"), expected, STEP)
    rebase_asset(source, "one.png", target="threejs", tile=1002)
    assert Path("one.png").read_bytes() == Path("out.1002.png").read_bytes()
    with pytest.raises(nt.FileError, match="with a UDIM set"):
        rebase_asset(source, "out.glb")
    Path("n.1002.png").unlink()
    assert "missing" in rebase_asset(source, "out.png").maps[1].skipped


def test_a_udim_set_goes_back_into_its_stage(usd):
    source = udim_stage(usd)
    rebase_asset(source, "out.png", target="threejs")
    rebase_asset(source, "b.usda", target="threejs")
    tiles = dict(nt.read_scene("b.usda")[0].material.normal_texture.tiles)
    assert list(tiles) == [1001, 1002]
    for tile, texture in tiles.items():
        assert texture.path.read_bytes() == Path(f"out.{tile}.png").read_bytes()


@pytest.mark.parametrize("output", ["b.glb", "b.usda"])
def test_an_unusual_unpacking_is_read_as_the_material_shows_it(usd, output):
    expected = shading(stage(usd))
    write_image("half.png", np.uint16(np.round((MAP + 1) / 4 * 65535)))
    source = stage(usd, "half.png", PLAIN.replace("2, 2, 2", "4, 4, 4") + RAW)
    rebase_asset(source, output, target="threejs")
    assert_within_angle(shading(output, "threejs"), expected, STEP)
    assert "scale 2, bias -1" in rebase_asset(source, "n.png", target="threejs").notes[0]


def test_units_and_the_up_axis_are_converted_between_files(usd):
    source = stage(usd, meta='metersPerUnit = 0.01\nupAxis = "Z"')
    rebase_asset(source, "b.glb", target="threejs")
    x, y, z = nt.read_mesh(source).positions.max(axis=0) / 100
    np.testing.assert_allclose(np.ptp(nt.read_mesh("b.glb").positions, axis=0), (x, z, y), 1e-5)
    rebase_asset(source, "n.png", onto="b.glb")
    assert_within_angle(nt.read_normal_map("n.png"), MAP, STEP)


def test_instances_stay_instances_in_a_new_gltf(usd):
    source = Path("a.usda")

    copies = [
        usd.prim("Xform", name, meta="instanceable = true\nreferences = </Proto>") for name in "AB"
    ]
    usd.write(source, usd.prim("Xform", "Proto", usd.quads()).replace("def", "class", 1), *copies)
    rebase_asset(source, "b.gltf", normal_map="map.png", target="threejs", tolerance=180)
    root = json.loads(Path("b.gltf").read_text())
    assert [node["mesh"] for node in root["nodes"]] == [0, 0]


def test_a_material_that_cannot_be_read_is_named(usd):
    surface = usd.node("Surface", "ND_standard_surface_surfaceshader", normal="Noise")
    unread = usd.materialx(surface, usd.node("Noise", "ND_noise3d_vector3"))
    meshes = [usd.quads(usd.ST, usd.bound(name), name=f"On{name}") for name in "MN"]
    source = usd.write(Path("a.usda"), *meshes, unread, usd.material("N", "map.png"))
    report = rebase_asset(source, "n.png", target="threejs")
    assert [bool(each.skipped) for each in report.maps] == [False, True] and not report.passed
