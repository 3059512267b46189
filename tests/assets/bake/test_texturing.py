"""The high mesh's materials under new UVs, and maps that go into the low asset."""

import dataclasses
import json
import platform
import sys
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import bake_asset
from nexttan.cli import main
from nexttan.io._scene import textures_of
from nexttan.io.images.oiio import image_bytes, parse_image, read_image
from nexttan.io.scenes.gltf import write_parts
from nexttan.testing import assert_within_angle
from tests import shapes, validator
from tests.baking.models import PLANE, changed, ramp, shaded, side_of, together, turned_over, unit

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.integers(0, 256, (8, 8, 4), np.uint8)
BUMPS = unit(RANDOM.normal(size=(8, 8, 3)) * [0.3, 0.3, 0] + [0, 0, 1])
#: Its map is the plane's, turned a quarter anticlockwise.
TURNED = dataclasses.replace(PLANE, uvs=PLANE.uvs[:, ::-1] * [-1, 1] + [1, 0])
LEFT = changed(PLANE, uv_scale=[0.5, 1])
RIGHT = changed(LEFT, move=[2, 0, 0], uv_move=[0.5, 0])


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nt.write_mesh("low.obj", TURNED)


def texture(texels, **options):
    return nt.Texture("a", data=image_bytes(texels, "a.png"), **options)


def write_high(mesh=PLANE, matrix=None, **material):
    matrix = np.eye(4) if matrix is None else matrix
    write_parts("high.glb", [nt.Part("a", mesh, matrix, nt.Material("paint", **material))])


def write_textured():
    channels = {"occlusion": "r", "roughness": "g", "metalness": "b"}
    packed = texture(NOISE[::-1, :, :3])
    others = [(slot, dataclasses.replace(packed, channel=c)) for slot, c in channels.items()]
    write_high(
        color_texture=texture(NOISE),
        normal_texture=texture(nt.encode(BUMPS, dtype="uint16")),
        other_textures=(*others, ("emission", texture(NOISE[..., 1:]))),
        metalness=1,
        emission=(1, 1, 1),
    )


def bake(**options):
    return bake_asset("low.obj", "high.glb", "m.png", **{"size": 8} | options)


def test_every_texture_comes_through_new_uvs_unchanged():
    write_textured()
    report = bake(maps=["normal", "color", "material"])
    assert [str(baked.path) for baked in report.maps] == [
        "m.png",
        "m_color.png",
        "m_material.png",
        "m_emission.png",
    ]
    assert report.warnings == ()
    assert np.array_equal(read_image("m_color.png"), np.rot90(NOISE))
    assert np.array_equal(read_image("m_material.png"), np.rot90(NOISE[::-1, :, :3]))
    assert np.array_equal(read_image("m_emission.png"), np.rot90(NOISE[..., 1:]))
    turned = np.rot90(BUMPS)[..., [1, 0, 2]] * [-1, 1, 1]
    assert_within_angle(nt.read_normal_map("m.png"), turned, 0.5)
    bake(high_normal_map=False)
    assert_within_angle(nt.read_normal_map("m.png"), [0, 0, 1], 0.5)


def test_a_finer_texture_is_filtered_and_only_colour_in_linear_light():
    board = np.repeat(
        (np.indices((64, 64)).sum(axis=0) % 2 * 255).astype(np.uint8)[..., None], 3, 2
    )
    rough = ("roughness", texture(board, channel="g"))
    write_high(
        color_texture=texture(board), other_textures=(rough,), color=(1, 0.5, 0, 1), roughness=0.5
    )
    bake(size=5, maps=["color", "material"])
    assert np.abs(read_image("m_color.png") - np.array([188, 137, 0])).max() <= 1
    assert np.abs(read_image("m_material.png") - np.array([255, 64, 0])).max() <= 1


@pytest.mark.parametrize("mapped", [False, True])
def test_textures_follow_a_mirrored_node_and_a_transform(mapped):
    matrix = np.array([[-1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    shift = np.array([[1, 0, 0.25], [0, 1, 0], [0, 0, 1]])
    normal = texture(nt.encode(BUMPS, dtype="uint16")) if mapped else None
    mesh = dataclasses.replace(PLANE, uv_origin="top-left", uvs=PLANE.uvs * [1, -1] + [0, 1])
    write_high(
        mesh,
        matrix,
        color_texture=texture(NOISE, uv_transform=shift),
        normal_texture=normal,
        normal_scale=0.5,
    )
    nt.write_mesh("low.obj", PLANE)
    bake(maps=["normal", "color"])
    assert np.array_equal(read_image("m_color.png"), np.roll(NOISE, -2, axis=1)[:, ::-1])
    expected = BUMPS[:, ::-1] * [-0.5, 0.5, 1] if mapped else [0, 0, 1]
    assert_within_angle(nt.read_normal_map("m.png"), expected, 0.5)


def write_high_obj(statements):
    nt.write_mesh("high.obj", PLANE)
    Path("high.obj").write_text("mtllib a.mtl\nusemtl a\n" + Path("high.obj").read_text())
    Path("a.mtl").write_text(f"newmtl a\n{statements}")


def test_a_high_normal_map_has_the_green_of_its_own_target():
    write_high_obj("norm n.png")
    nt.write_normal_map("n.png", [[[0, 0.6, 0.8]]], green="down")
    nt.write_mesh("low.obj", PLANE)
    bake_asset("low.obj", "high.obj", "m.png", size=2, high_target="unreal")
    assert_within_angle(nt.read_normal_map("m.png"), [0, 0.6, 0.8], 0.5)


def test_a_missing_normal_map_is_a_warning_and_a_missing_colour_an_error():
    write_high_obj("norm gone.png\nmap_Kd lost.png")
    (warning,) = bake_asset("low.obj", "high.obj", "m.png", size=2).warnings
    assert "normal map is left out" in warning and "gone.png" in warning
    with pytest.raises(nt.FileError, match=r"lost\.png: is missing"):
        bake_asset("low.obj", "high.obj", "m.png", size=2, maps=["color"])


def test_a_lod_does_not_replace_the_map_that_it_shares_with_its_source():
    write_high_obj("norm n.png")
    nt.write_normal_map("n.png", BUMPS)
    with pytest.raises(nt.FileError, match="is an input"):
        bake_asset("high.obj", "high.obj", "n.png", size=2)


def test_an_id_depends_on_the_name_alone():
    def ids(*parts, **options):
        write_parts("high.glb", parts)
        bake(maps=["id"], **options)
        return read_image("m_id.png")[[-1, 0], 0].tolist()

    steel = nt.Material("steel")
    halves = (changed(PLANE, scale=[0.5, 1, 1], move=[x, 0, 0]) for x in (0, 0.5))
    bolt, lid = (
        nt.Part(n, mesh, material=steel) for n, mesh in zip(("bolt", "lid"), halves, strict=True)
    )
    first, second = ids(bolt, lid)
    assert first != second and ids(lid, bolt) == [first, second] and ids(lid) == [second] * 2
    assert len(set(map(tuple, ids(bolt, lid, id_by="material")))) == 1


def test_other_parts_occlude_unless_told_not_to():
    write_parts("low.glb", [nt.Part("floor_LP", PLANE)])
    nt.write_mesh("floor_hi.obj", PLANE)
    nt.write_mesh("roof_HP.obj", turned_over(ramp(0, lift=0.1, margin=50)))
    words = [
        "bake",
        "low.glb",
        "floor_hi.obj",
        "roof_HP.obj",
        "--size",
        "4",
        "--maps",
        "ao",
        "-o",
        "m.png",
    ]
    assert main(words) == 0 and read_image("m_ao.png").max() == 0
    assert main([*words, "--ao-self-only"]) == 0 and read_image("m_ao.png").min() == 255
    assert not Path("m.png").exists()


@pytest.mark.parametrize(
    ("lows", "highs", "suffixes", "outcome"),
    [
        ("a_lo b_LP", "a_HI b_hp_bolts", None, "paired"),
        ("a-game b-GAME", "a.sculpt b.sculpt", ("-game", ".sculpt"), "paired"),
        ("a_LOD1 b_LOD1", "a_LOD0 b_LOD0", ("_lod1", "_lod0"), "paired"),
        ("a-low b-low", "a-high b-high", None, "warned"),
        ("DoorLow LidLow", "DoorHigh LidHigh", None, "warned"),
        ("door_low lid_low", "dor_high lids_high", None, "warned"),
        ("a_game b_game", "a_sculpt b_sculpt", None, "warned"),
        ("a_lock b_logo", "hinge hip", None, "quiet"),
        ("Cube.001 Cube.002", "Cube.003 Cube.004", None, "quiet"),
        ("arm_left leg_left", "arm_left leg_left", None, "quiet"),
    ],
)
def test_how_names_pair(lows, highs, suffixes, outcome):
    write_parts(
        "low.glb", list(map(nt.Part, lows.split(), [LEFT, changed(RIGHT, move=[-2, 0, 0])]))
    )
    write_parts(
        "high.glb", list(map(nt.Part, highs.split(), [ramp(0, lift=0.1), ramp(0, lift=0.2)]))
    )
    report = bake_asset(
        "low.glb", "high.glb", "m.png", size=2, front=1, height="h.exr", suffixes=suffixes
    )
    assert read_image("h.exr")[0, 0, 0] == pytest.approx(
        0.1 if outcome == "paired" else 0.2, abs=1e-4
    )
    assert ["--suffixes" in text for text in report.warnings] == [True] * (outcome == "warned")


def test_names_ranges_and_the_error_are_reported(capsys):
    nt.write_mesh("low.obj", together(PLANE, changed(PLANE, move=[2, 0, 0], uv_move=[1, 0])))
    nt.write_mesh("high.obj", together(ramp(0.5), changed(ramp(0), move=[2, 0, 0])))
    words = [
        "bake",
        "low.obj",
        "high.obj",
        "--size",
        "4",
        "--maps",
        "normal,position",
        "--tile",
        "all",
        "-o",
        "m.dds",
    ]
    assert main([*words, "--json", "--report", "page.html"]) == 0
    maps = json.loads(capsys.readouterr().out)["maps"]
    names = "m.1001.dds m_position.1001.png m.1002.dds m_position.1002.png"
    assert [baked["path"] for baked in maps] == names.split()
    assert maps[1]["range"] == maps[3]["range"] == [[0, 0, 0], [3, 1, 0.5]]
    assert (
        np.abs(
            read_image("m_position.1002.png")[-1, 0] - 255 * np.array([2.125 / 3, 0.125, 0])
        ).max()
        <= 0.5
    )
    assert Path("page.html").read_text().count("degrees from the high one") >= 2
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert "black is 0, 0, 0 and white is 3, 1, 0.5" in printed and "mean 0.00" in printed


def test_a_triangle_across_a_border_is_in_both_tiles():
    nt.write_mesh("low.obj", changed(PLANE, uv_scale=[2, 1]))
    nt.write_mesh("high.obj", PLANE)
    report = bake_asset("low.obj", "high.obj", "m.png", size=8, tile="all")
    assert [(baked.tile, baked.covered) for baked in report.maps] == [(1001, 64), (1002, 64)]


def test_a_mask_is_read_from_an_image_that_no_output_replaces():
    tilted = dataclasses.replace(PLANE, normals=[[0.6, 0, 0.8]] * 4)
    nt.write_mesh("low.obj", tilted)
    nt.write_mesh("high.obj", ramp(0, lift=0.4, margin=1))
    Path("mask.png").write_bytes(image_bytes(np.uint8([[255], [0]]), "mask.png"))
    options = {"size": 2, "deskew_mask": "mask.png", "height": "h.exr", "front": 1}
    bake_asset("low.obj", "high.obj", "m.png", **options)
    np.testing.assert_allclose(read_image("h.exr")[..., 0], [[0.4, 0.4], [0.5, 0.5]], atol=1e-5)
    with pytest.raises(nt.FileError, match="is an input"):
        bake_asset("low.obj", "high.obj", "mask.png", **options)


@pytest.mark.parametrize("low", ["low.obj", "low.glb"])
def test_maps_go_into_their_slots_and_the_rest_beside(low):
    write_textured()
    old = texture(NOISE, uv_transform=np.diag([3.0, 3, 1]))
    material = nt.Material("old", (1, 0, 0, 1), old, old, 0.3, roughness=0.2)
    write_parts("low.glb", [nt.Part("a", TURNED, material=material)])
    names = ["normal", "color", "material", "ao", "curvature"]
    report = bake_asset(low, "high.glb", "out.glb", size=8, maps=names)
    assert {str(baked.path) for baked in report.maps} == {"out.glb", "out_curvature.png"}
    (part,) = nt.read_scene("out.glb")
    new, slots = part.material, textures_of(part.material)
    assert (new.color, new.normal_scale, new.roughness, new.metalness) == ((1, 1, 1, 1), 1, 1, 1)
    assert all(each.uv_transform is None for each in slots.values())
    images = {slot: parse_image(each.data, slot) for slot, each in slots.items()}
    assert np.array_equal(images["color"], np.rot90(NOISE))
    assert np.array_equal(images["emission"], np.rot90(NOISE[..., 1:]))
    assert np.array_equal(images["roughness"][..., 1], np.rot90(NOISE[::-1, :, 1]))
    assert images["occlusion"].min() == 255


def test_blender_applies_the_map_of_a_scaled_node_before_the_scale():
    matrix = np.diag([-2, 1, 0.5, 1])
    write_parts("low.glb", [nt.Part("cube", shapes.cube(smooth=True, quads=True), matrix)])
    nt.write_mesh("high.obj", nt.Transform(matrix).mesh(shapes.cube()))
    bake_asset("low.glb", "high.obj", "out.glb", size=48, bits=16)
    (part,) = nt.read_scene("out.glb")
    assert np.array_equal(part.matrix, matrix)
    points, normals = shaded(
        part.mesh, nt.read_normal_map(part.material.normal_texture), "mikktspace"
    )
    assert_within_angle(normals, side_of(points), 0.05)


def test_shipped_tangents_that_are_unusable_are_replaced_in_the_asset():
    broken = dataclasses.replace(PLANE, tangents=[[0, 1, 0, 1]] * 5 + [[0.6, 0.8, 0, 1]])
    write_parts("low.glb", [nt.Part("a", broken)], add_tangents=False)
    Path("low.glb").write_bytes(
        Path("low.glb").read_bytes().replace(np.float32([0.6, 0.8]).tobytes(), bytes(8))
    )
    nt.write_mesh("high.obj", ramp(-1))
    bake_asset("low.glb", "high.obj", "out.glb", size=4)
    (part,) = nt.read_scene("out.glb")
    normals = shaded(part.mesh, nt.read_normal_map(part.material.normal_texture), "mikktspace")[1]
    assert_within_angle(normals, [1, 0, 1], 0.5)


@pytest.mark.validator
@pytest.mark.parametrize("name", ["Fox/Fox.gltf", "MorphStressTest/MorphStressTest.gltf"])
def test_a_character_keeps_its_rig(shared, name):
    low = shared / "assets/gltf" / name
    bake_asset(low, low, "out.gltf", size=16, maps=["normal", "ao"], rays=4)
    before, after = (json.loads(Path(path).read_text()) for path in (low, "out.gltf"))
    for key in "nodes", "scenes":
        assert after[key] == before[key]
    for key in "skins", "animations":
        assert [each.get("name") for each in after.get(key, [])] == [
            each.get("name") for each in before.get(key, [])
        ]
    for old, new in zip(
        *(file["meshes"][0]["primitives"] for file in (before, after)), strict=True
    ):
        assert {*old["attributes"], "TANGENT"} <= set(new["attributes"])
        assert len(old.get("targets", [])) == len(new.get("targets", []))
    for old, new in zip(nt.read_scene(low), nt.read_scene("out.gltf"), strict=True):
        assert set(textures_of(new.material)) == {*textures_of(old.material), "normal", "occlusion"}
    assert validator.codes(validator.validate("out.gltf")) <= validator.codes(
        validator.validate(low)
    )


def test_a_stage_stays_a_stage(shared):
    pytest.importorskip("pxr")
    (low,) = (shared / "assets/usd/TexturedCube").glob("*.usd*")
    output = f"out{low.suffix}"
    bake_asset(low, low, output, size=16, target="unreal")
    (part,) = nt.read_scene(output, allow_outside=True)
    assert part.mesh.tangents is not None and part.material.green == "up"
    assert_within_angle(nt.read_normal_map(part.material.normal_texture), [0, 0, 1], 0.5)


@pytest.mark.parametrize(("maps", "kept"), [("normal", True), ("normal,color", False)])
def test_a_new_glb_keeps_vertex_colours_unless_colour_is_baked(maps, kept):
    painted = dataclasses.replace(PLANE, colors=PLANE.positions)
    write_parts("both.glb", [nt.Part("a_low", painted), nt.Part("a_high", PLANE)])
    bake_asset("both.glb", "both.glb", "out.glb", size=2, maps=maps)
    mesh = nt.read_mesh("out.glb")
    assert (mesh.colors is not None) == kept
    assert not kept or np.array_equal(
        mesh.per_corner("colors")[:, :3], mesh.per_corner("positions")
    )


def test_an_obj_gets_a_material_with_the_targets_green():
    nt.write_mesh("low.obj", PLANE)
    nt.write_mesh("high.obj", ramp(0, -0.75))
    bake_asset("low.obj", "high.obj", "out.obj", size=2, target="unreal")
    (part,) = nt.read_scene("out.obj")
    normals = nt.read_normal_map(part.material.normal_texture, green="down")
    assert_within_angle(normals, [0, 0.6, 0.8], 0.5)


def test_a_layout_of_channels_reaches_the_normal_map_alone():
    nt.write_mesh("low.obj", PLANE)
    nt.write_mesh("high.obj", ramp(0, -0.75))
    bake_asset("low.obj", "high.obj", "m.png", size=1, channels="z,-y,x", maps=["normal", "object"])
    assert np.abs(read_image("m.png") - np.array([230, 51, 128])).max() <= 1
    assert np.abs(read_image("m_object.png") - np.array([128, 204, 230])).max() <= 1


def test_a_udim_set_is_read_from_one_stage_and_written_into_another():
    usd = pytest.importorskip("tests.usd_files")
    uvs = usd.ST.replace(usd.UVS, "[(0,0), (1,0), (2,0), (0,1), (1,1), (2,1)]")
    tilts = {1001: [0.6, 0, 0.8], 1002: [0, -0.6, 0.8]}
    for tile, tilt in tilts.items():
        nt.write_normal_map(f"old.{tile}.png", np.tile(tilt, (4, 4, 1)))
    mapped = usd.quads(uvs, usd.bound("M")) + usd.material("M", "old.<UDIM>.png")
    Path("high.usda").write_text("#usda 1.0\n" + mapped)
    Path("low.usda").write_text("#usda 1.0\n" + usd.quads(uvs))
    with pytest.raises(nt.FileError, match="whole UDIM set"):
        bake_asset("high.usda", "high.usda", "out.usda", size=4)
    bake_asset("low.usda", "high.usda", "out.usda", size=4, tile="all")
    (part,) = nt.read_scene("out.usda")
    tiles = dict(part.material.normal_texture.tiles)
    for tile, tilt in tilts.items():
        assert_within_angle(nt.read_normal_map(tiles[tile]), tilt, 1)


def test_only_the_normal_map_is_compressed():
    nt.write_mesh("low.obj", PLANE)
    nt.write_mesh("high.obj", ramp(0, -0.75))
    assert (
        main(
            [
                "bake",
                "low.obj",
                "high.obj",
                "--size",
                "4",
                "--maps",
                "normal,id",
                "--compression",
                "none",
                "-o",
                "m.ktx2",
            ]
        )
        == 0
    )
    assert_within_angle(nt.read_normal_map("m.ktx2"), [0, 0.6, 0.8], 0.5)
    assert Path("m_id.png").exists()


def test_linux_on_arm_is_told_why_there_are_no_rays(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    assert main(["bake", "low.obj", "low.obj", "-o", "m.png"]) == 2
    assert "no wheel for Linux on Arm" in capsys.readouterr().err


def test_the_report_names_the_files_that_an_asset_links_to(tmp_path, capsys):
    nt.write_mesh(low := tmp_path / "low.obj", PLANE)
    (folder := tmp_path / "out").mkdir()
    assert main(["bake", str(low), str(low), "--size", "8", "-o", str(folder / "a.obj")]) == 0
    said, beside = capsys.readouterr().out, set(folder.iterdir()) - {folder / "a.obj"}
    assert {path.suffix for path in beside} == {".png", ".mtl"}
    assert all(path.name in said for path in beside)
