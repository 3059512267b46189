"""`fix_asset` mends what it can prove, keeps all else, and does nothing a second time."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.assets import check_asset, fix_asset, fix_assets
from nexttan.io.images._formats import parse_texels
from tests import fbx_files, shapes, usd_files
from tests.assets.check.planting import (
    BUMPS,
    FLAT,
    SHEET,
    SMOOTH_CUBE,
    asset,
    baked_cube,
    codes,
    corners,
    map_error,
    mend,
    obj,
    only,
    stored,
    to_srgb,
    usd_inputs,
)
from tests.frames.bakes import cube_map
from tests.gltf_files import Builder, File, encoded
from tests.image_files import write_image

pytestmark = pytest.mark.usefixtures("in_tmp_path")

DOWN = BUMPS * (1, -1, 1)


def files(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def texels_of(path):
    return parse_texels(Path(path).read_bytes(), path)


def mended(report):
    return [finding.code for fix in report.fixes for finding in fix.findings]


def wrong_signs():
    attributes = corners(SHEET)
    attributes["TANGENT"][:, 3] *= -1
    return attributes


def test_one_fault_behind_another_is_mended_and_a_second_run_changes_nothing():
    path = asset(corners(SHEET) | {"TANGENT": None}, np.uint8(255 * to_srgb(DOWN / 2 + 0.5) + 0.5))
    report = fix_asset(path, path)
    assert sorted(mended(report)) == ["green-inverted", "srgb-encoded", "tangents-missing"]
    assert report.passed and map_error(BUMPS) < 1 and texels_of("map.png").dtype == np.uint8
    assert pickle.loads(pickle.dumps(report)) == report
    before, again = files(), fix_asset(path, path)
    assert (again.fixes, again.written, files()) == ((), (), before)


def test_it_says_by_how_many_degrees():
    tilt = np.degrees(2 * np.abs(np.arcsin(BUMPS[..., 1])))
    (fix,) = fix_asset(asset(normals=DOWN), "b.gltf", dry_run=True).fixes
    assert (fix.action, fix.degrees) == ("inverted green", pytest.approx(tilt.mean(), abs=1.5))
    assert not Path("b.gltf").exists()


def test_a_map_alone_changes_if_only_it_is_wrong():
    before = asset(normals=DOWN).read_bytes()
    report = fix_asset("a.gltf", "a.gltf")
    assert [path.name for path in report.written] == ["map.png"]
    assert Path("a.gltf").read_bytes() == before


@pytest.mark.parametrize("normals", [BUMPS, DOWN])
def test_a_copy_stands_alone_and_leaves_the_input(normals):
    path, out = asset(normals=normals), Path("out")
    before = files()
    out.mkdir()
    assert fix_asset(path, out / "a.gltf").passed
    assert files() == before | files(out)
    for name in before:
        name.unlink()
    assert codes(out / "a.gltf") == [] and map_error(BUMPS, out / "map.png") < 0.5


def test_only_mends_no_other_finding():
    path = asset(corners(SHEET) | {"TANGENT": None}, DOWN)
    report = fix_asset(path, path, only=["green-inverted"])
    assert (mended(report), codes(path), report.passed) == (
        ["green-inverted"],
        ["tangents-missing"],
        False,
    )


def test_faults_that_cancel_are_mended_together_or_not_at_all():
    path = asset(wrong_signs(), DOWN)
    before = files()
    assert not fix_asset(path, path, only=["tangent-sign"]).fixes
    assert not fix_asset(path, path, ignore=["tangent-sign"]).fixes and files() == before
    (fix,) = fix_asset(path, path).fixes
    assert (len(fix.findings), fix.most_degrees, codes(path)) == (2, 0, [])


@pytest.mark.parametrize("normals", [None, np.tile([0, 0.6, 0.8], (8, 8, 1))])
def test_signs_stay_under_a_map_whose_green_may_cancel_them(normals):
    path = asset(wrong_signs(), normals)
    assert not fix_asset(path, path).fixes and "tangent-sign" in codes(path)


def test_signs_are_mended_under_a_map_that_they_do_not_change():
    path = asset(wrong_signs(), FLAT)
    assert fix_asset(path, path).passed


def test_zero_tangents_are_mended_although_they_shade_flat_and_so_fit_the_mesh():
    attributes = corners(shapes.plane(2, 2))
    attributes["TANGENT"][:, :3] = 0
    path = asset(attributes)
    assert mended(fix_asset(path, path)) == ["tangent-invalid"]


def test_an_ignored_finding_is_not_mended_through_its_seams():
    path = asset(corners(SMOOTH_CUBE), baked_cube() * (1, -1, 1))
    assert not fix_asset(path, path, ignore=["green-inverted"]).fixes


def test_what_may_be_meant_is_mended_only_if_asked_for():
    normals = BUMPS.copy()
    normals[40:50, 20:30] = np.cos(0.5), 0, -np.sin(0.5)
    write_image("map.png", stored(normals))
    report = fix_asset("map.png", "map.png")
    assert (report.fixes, report.findings[0].fixable) == ((), False)
    assert fix_asset("map.png", "map.png", only="z-negative").passed


@pytest.mark.parametrize("channels", [3, 4])
def test_packed_data_keeps_every_bit(channels):
    data = np.random.default_rng(0).integers(60, 256, (*BUMPS.shape[:2], 2), np.uint8)
    sound = np.dstack([stored(BUMPS)[..., :2], data])[..., :channels]
    write_image("map.png", sound ^ np.uint8([0, 255, 0, 0])[:channels])
    report = fix_asset("map.png", "map.png")
    assert (mended(report), [f.code for f in report.findings]) == (
        ["green-inverted"],
        ["two-channels"],
    )
    assert report.maps[0].layout == "x,y,data" and not report.findings[0].fix.startswith("nexttan")
    np.testing.assert_array_equal(texels_of("map.png"), sound)


def test_swapped_channels_are_not_blamed_on_green():
    write_image("map.png", stored(BUMPS[..., [1, 0, 2]]))
    assert "a guess" in mend("map.png", "xy-swapped", "error").message
    np.testing.assert_array_equal(texels_of("map.png"), stored(BUMPS))


def test_a_lossy_image_is_not_compressed_again_without_a_note():
    nt.write_normal_map("map.jpg", BUMPS, green="down")
    assert fix_asset("map.jpg", "map.png").notes == ()
    assert map_error(nt.read_normal_map("map.jpg", green="down")) < 0.5
    (note,) = fix_asset("map.jpg", "map.jpg").notes
    assert "compressed again" in note and codes("map.jpg") == []


def test_a_jpeg_that_is_compressed_again_keeps_its_grain():
    grain = nt.from_height(np.random.default_rng(0).random((64, 64)))
    nt.write_normal_map("map.jpg", grain, green="down")
    meant = nt.read_normal_map("map.jpg", green="down")
    assert fix_asset("map.jpg", "map.jpg").fixes
    assert nt.analysis.angular_error(nt.read_normal_map("map.jpg"), meant).mean() < 0.7


def cancelling_in_a_jpeg(texels):
    write_image("map.jpg", texels)
    path = Path(asset(wrong_signs(), FLAT))
    path.write_text(path.read_text().replace("map.png", "map.jpg"))
    return path


def test_a_jpeg_is_not_compressed_again_for_faults_that_cancel_unless_asked():
    path = cancelling_in_a_jpeg(stored(DOWN))
    before = files()
    assert not fix_asset(path, path).fixes and files() == before
    assert [finding.fixable for finding in check_asset(path).findings] == [False, False]
    assert fix_asset(path, path, only=["tangent-sign", "green-inverted"]).passed


def test_faults_that_cancel_are_mended_in_a_jpeg_that_must_change_anyway():
    path = cancelling_in_a_jpeg(np.uint8(255 * to_srgb(DOWN / 2 + 0.5) + 0.5))
    assert fix_asset(path, path).passed


def test_an_embedded_jpeg_becomes_a_png():
    nt.write_normal_map("map.jpg", BUMPS, green="down")
    Path("map.png").write_bytes(Path("map.jpg").read_bytes())
    report = fix_asset(path := asset(normals=None, name="a.glb"), path)
    np.testing.assert_array_equal(
        parse_texels(File(path).image(0), "new"), texels_of("map.jpg") ^ np.uint8([0, 255, 0])
    )
    assert "now a PNG" in report.notes[0]


def test_an_embedded_uncompressed_dds_stays_one_without_a_note():
    nt.write_normal_map("map.dds", BUMPS, green="down", compression="none")
    scene, model = fbx_files.tile()
    scene.texture(scene.material(model), "NormalMap", "map.dds", Path("map.dds").read_bytes())
    report = fix_asset(path := scene.save(Path("a.fbx")), path)
    assert mended(report) == ["green-inverted"] and not report.notes
    assert nt.read_scene(path)[0].material.normal_texture.data.startswith(b"DDS ")


@pytest.mark.parametrize("folder", [None, "out"])
def test_a_shared_image_is_mended_once(folder):
    paths = [asset(wrong_signs(), DOWN, name=name) for name in ("a.gltf", "b.gltf")]
    verdict = fix_assets(".", folder)
    assert verdict.passed and [each.item for each in verdict.files] == paths
    assert [path.name for path in Path(folder or ".").glob("*.png")] == ["map.png"]
    assert map_error(BUMPS, Path(folder or ".", "map.png")) < 0.5


def test_a_shared_image_stays_if_another_asset_needs_it_so():
    asset(normals=DOWN)
    material = usd_files.material("M", "map.png", texture=usd_inputs((2, -2, 2), (-1, 1, -1)))
    usd_files.write(Path("b.usda"), material, usd_files.quads(usd_files.ST, usd_files.bound("M")))
    before = files()
    finding = fix_assets(".", None).files[0].result.findings[0]
    assert (finding.code, finding.fixable, files()) == ("green-inverted", False, before)


def test_a_folders_pictures_are_copied_but_never_mended():
    Path("in").mkdir()
    write_image("in/sky.png", np.full((8, 8, 3), (188, 188, 255), np.uint8))
    write_image("in/rust.png", np.full((8, 8, 3), (200, 60, 30), np.uint8))
    assert fix_assets("in", "out").passed
    assert sorted(files("out").values()) == sorted(files("in").values())


def test_an_image_stays_if_its_material_makes_up_for_it():
    write_image("map.png", np.dstack([stored(BUMPS)[..., :2], np.uint8(255 * BUMPS[..., 2])]))
    material = usd_files.material("M", "map.png", texture=usd_inputs((2, 2, 1), (-1, -1, 0)))
    path = usd_files.write(
        Path("a.usda"), material, usd_files.quads(usd_files.ST, usd_files.bound("M"))
    )
    assert not fix_asset(path, path).fixes and "not-checked" in codes(path)
    hollow = baked_cube() * (-1, -1, 1)
    assert codes(asset(corners(SMOOTH_CUBE), hollow, texture={"scale": -1})) == []


def test_a_read_only_image_gets_no_fix():
    path = asset(normals=DOWN)
    Path("map.png").chmod(0o444)
    finding = only(path, "green-inverted", "error")
    assert not finding.fixable and "map.png: is read-only" in finding.fix
    assert fix_asset(path, "b.glb").passed


def test_a_material_that_reads_its_map_wrongly():
    nt.write_normal_map("map.png", BUMPS)
    material = usd_files.material("M", "map.png", texture=usd_inputs(None, None, "sRGB"))
    quads = usd_files.quads(usd_files.ST, usd_files.bound("M"))
    path = usd_files.write(Path("a.usda"), material, quads)
    assert fix_asset(path, path, ignore="seam").passed
    texture = nt.read_scene(path)[0].material.normal_texture
    assert (texture.scale, texture.bias, texture.color_space) == ((2, 2, 2), (-1, -1, -1), "raw")


@pytest.mark.parametrize(("length", "severity"), [(0, "error"), (3, "warning")])
def test_normals_that_are_not_unit(length, severity):
    attributes = corners(shapes.plane(2, 2))
    attributes["NORMAL"][:3] *= length
    path = asset(attributes)
    assert mend(path, "normal-invalid", severity).count == 1
    np.testing.assert_allclose(nt.read_mesh(path).per_corner("normals")[:3], [[0, 0, 1]] * 3)


def tube():
    """Its normals are those of each side alone, where the UV seam splits it."""
    mesh = nt.mapping.parametric_mesh(
        lambda u, v: (np.sin(2 * np.pi * u), v, np.cos(2 * np.pi * u)), 12, 4
    )
    angles = 2 * np.pi * mesh.uvs[:, 0].clip(1 / 24, 23 / 24)
    return replace(mesh, normals=np.c_[np.sin(angles), 0 * angles, np.cos(angles)]), mesh


def test_normals_that_break_only_along_a_uv_seam():
    grit = nt.from_height(np.random.default_rng(0).random((64, 64)), depth=0.5)
    finding = mend(path := asset(corners(tube()[0]), grit), "normal-split", "warning")
    assert (finding.count, finding.degrees) == (4, 30)
    mesh = nt.read_mesh(path)
    outward = mesh.per_corner("positions") * (1, 0, 1)
    assert angular_error(mesh.per_corner("normals"), outward).max() < 0.01


def test_hard_uv_borders_are_no_fault_under_a_map_that_was_baked_for_them():
    broken, smooth = tube()
    broken = replace(broken, uvs=0.1 + 0.8 * broken.uvs)
    assert codes(asset(corners(broken), nt.bake(broken, smooth, 256).normals)) == []


def test_a_turned_texture_is_folded_into_the_uvs():
    turn = {"extensions": {"KHR_texture_transform": {"rotation": np.pi / 2}}}
    path = asset(corners(shapes.plane()), np.tile([0.6, 0, 0.8], (8, 8, 1)), texture=turn)
    mend(path, "texture-turned", "warning", target="threejs")
    camera = nt.preview.Camera(0, 0, fov=0)
    views = nt.assets.preview_asset(path, target="threejs", camera=camera, size=16)
    assert angular_error(views.shading[8, 8], [0, -0.6, 0.8]) < 0.5


def test_a_map_for_an_engine_that_inverts_green_under_a_mirror():
    mirror = {"scale": [-1, 1, 1]}
    only(asset(node=mirror), "transform-mirrored", "warning", target="threejs")
    assert codes(asset(normals=DOWN, node=mirror), target="threejs") == []
    assert codes("a.gltf") == ["green-inverted"]


def test_missing_tangents_keep_a_map_that_was_baked_without_them():
    path = asset(corners(SMOOTH_CUBE) | {"TANGENT": None}, baked_cube("derivative"))
    report = fix_asset(path, path, target="threejs")
    assert mended(report) == ["tangents-missing"] and report.passed
    assert np.median(angular_error(nt.read_normal_map("map.png"), baked_cube("threejs"))) < 1


def test_an_fbx_with_a_map_beside_it(shared):
    source = shared / "formats/fbx/blender_282_suzanne_7400_binary.fbx"
    nt.write_normal_map("map.png", BUMPS, green="down")
    report = fix_asset(
        source, "a.fbx", normal_map="map.png", only=["green-inverted", "tangents-missing"]
    )
    assert sorted(mended(report)) == ["green-inverted", "tangents-missing"]
    assert nt.read_mesh("a.fbx").tangents is not None and map_error(BUMPS, "a_map.png") < 0.5


def test_many_parts_under_one_map():
    document = json.loads(asset(corners(SMOOTH_CUBE), baked_cube("derivative")).read_text())
    document["meshes"] *= 120
    document["nodes"] = [{"mesh": k, "translation": [3 * k, 0, 0]} for k in range(120)]
    document["scenes"] = [{"nodes": list(range(120))}]
    Path("a.gltf").write_text(json.dumps(document))
    assert len(mend("a.gltf", "seam", "warning").where) == 120


def test_a_page_shows_before_and_after():
    fix_asset(asset(normals=DOWN), "a.gltf", report="page.html")
    assert "green-inverted" in Path("page.html").read_text()


def test_the_page_of_a_dry_run_says_so():
    fix_asset(asset(normals=DOWN), "a.gltf", dry_run=True, report="page.html")
    assert "what would change" in Path("page.html").read_text("utf-8")


def test_the_commands_on_a_page_name_the_copy_and_not_the_input():
    source = obj(SHEET, BUMPS, green="down")
    Path("out").mkdir()
    report = fix_asset(source, "out/a.obj", report="page.html")
    (left,), page = report.findings, re.sub("<.*?>", "", Path("page.html").read_text("utf-8"))
    assert (mended(report), left.code) == (["green-inverted"], "tangents-missing")
    assert str(Path("out/a.obj")) in left.fix and left.fix in page
    assert "nexttan tangents a.obj" not in page


def test_a_baseline_excuses_only_what_it_has():
    path = asset(corners(SHEET) | {"TANGENT": None})
    old = {"code": "tangents-missing", "severity": "warning", "where": ["thing"]}

    def passes(**changes):
        file = {"path": "moved/a.gltf", "findings": [old | changes]}
        Path("old.json").write_text(json.dumps({"files": [file]}))
        return check_asset(path, baseline="old.json").passed

    assert passes() and passes(severity="error")
    assert not (passes(severity="info") or passes(where=["other"]) or passes(code="seam"))


def test_a_thin_bevel_is_rebased_although_its_seams_then_jump_the_more():
    normals = nt.rebase(cube_map(), SMOOTH_CUBE, from_target="mikktspace", target="derivative")
    path = asset(corners(SMOOTH_CUBE), normals.normals)
    assert fix_asset(path, path).fixes
    errors = angular_error(nt.read_normal_map("map.png"), cube_map())[normals.covered]
    assert errors.mean() < 0.5


def askew(signs=1):
    """Valid tangents that are 9 degrees from MikkTSpace's."""
    attributes = corners(SHEET)
    t, n = attributes["TANGENT"][:, :3], attributes["NORMAL"]
    t[:] = np.cos(0.15) * t + np.sin(0.15) * np.cross(n, t)
    attributes["TANGENT"][:, 3] *= signs
    return attributes


#: `BUMPS`, as a baker writes it for those.
FOR_ASKEW = BUMPS @ [[np.cos(0.15), -np.sin(0.15), 0], [np.sin(0.15), np.cos(0.15), 0], [0, 0, 1]]


def test_a_pair_that_cancels_is_mended_without_moving_a_tangent_or_a_texel():
    attributes = askew(-1)
    path = asset(attributes, FOR_ASKEW * (1, -1, 1))
    before = texels_of("map.png")
    report = fix_asset(path, path)
    assert report.passed and [fix.degrees for fix in report.fixes] == [0]
    np.testing.assert_array_equal(nt.read_mesh(path).tangents, askew()["TANGENT"])
    np.testing.assert_array_equal(texels_of("map.png")[..., 1], 255 - before[..., 1])


def test_only_the_invalid_tangents_are_replaced_if_the_rest_are_a_bakers_own():
    attributes = askew()
    attributes["TANGENT"][:3] = 0
    path = asset(attributes, FOR_ASKEW)
    assert mended(fix_asset(path, path)) == ["tangent-invalid"]
    tangents = nt.read_mesh(path).tangents
    np.testing.assert_array_equal(tangents[3:], askew()["TANGENT"][3:])
    np.testing.assert_allclose(tangents[:3], nt.tangents(SHEET)[:3], atol=1e-5)


def test_usd_tangents_keep_their_direction_when_their_signs_are_mended():
    nt.write_normal_map("map.png", FLAT)
    rows = ", ".join(["(0.8, 0.6, 0, -1)"] * 4 + ["(-0.8, 0.6, 0, 1)"] * 4)
    tangents = f'float4[] primvars:tangents = [{rows}] (interpolation = "faceVarying")'
    quads = usd_files.quads(usd_files.ST, tangents, usd_files.bound("M"))
    material = usd_files.material("M", "map.png", texture=usd_inputs())
    path = usd_files.write(Path("a.usda"), material, quads)
    assert fix_asset(path, path, only="tangent-sign").fixes
    expected = [[0.8, 0.6, 0, 1]] * 4 + [[-0.8, 0.6, 0, -1]] * 4
    np.testing.assert_allclose(nt.read_scene(path)[0].mesh.tangents, expected)


def with_webp(fallback, webp, *, linked):
    built, images = Builder(), []
    for suffix, normals in (("png", fallback), ("webp", webp)):
        data = encoded(stored(normals), f".{suffix}")
        Path(f"map.{suffix}").write_bytes(data)
        images += [
            built.add("images", {"uri": f"map.{suffix}"}) if linked else built.image(data, suffix)
        ]
    texture = {"source": images[0], "extensions": {"EXT_texture_webp": {"source": images[1]}}}
    built.uses("EXT_texture_webp")
    material = built.add("materials", {"normalTexture": {"index": built.add("textures", texture)}})
    return built.primitive(None, {"material": material}, **corners(SHEET)).write(Path("a.gltf"))


def test_a_linked_webp_is_mended_beside_its_fallback_without_loss():
    report = fix_asset(path := with_webp(DOWN, DOWN, linked=True), path)
    assert report.passed and not report.notes
    np.testing.assert_array_equal(texels_of("map.webp"), texels_of("map.png"))
    assert map_error(BUMPS, "map.webp") < 0.5


@pytest.mark.parametrize("fallback", [BUMPS, DOWN])
def test_a_wrong_embedded_webp_gives_way_to_its_fallback(fallback):
    report = fix_asset(path := with_webp(fallback, DOWN, linked=False), path)
    assert report.passed and "now has only a PNG" in " ".join(report.notes)
    texture = nt.read_scene(path)[0].material.normal_texture
    assert not texture.alternatives and map_error(BUMPS, texture) < 0.5


def test_an_image_that_is_also_a_colour_stays_and_the_finding_says_why():
    document = json.loads((path := asset(normals=DOWN)).read_text())
    document["materials"][0]["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0}}
    path.write_text(json.dumps(document))
    before, report = files(), fix_asset(path, path)
    assert files() == before
    assert "the image is also the color texture" in report.failures[0].fix


def test_a_udim_set_is_not_lost_in_a_glb():
    nt.write_normal_map("map.1001.png", BUMPS)
    material = usd_files.material("M", "map.<UDIM>.png", texture=usd_inputs())
    quads = usd_files.quads(usd_files.ST, usd_files.bound("M"))
    path = usd_files.write(Path("a.usda"), material, quads)
    with pytest.raises(nt.FileError, match="glTF cannot hold a UDIM set"):
        fix_asset(path, "a.glb")
    assert not Path("a.glb").exists()


def test_a_map_is_not_rebased_while_it_is_under_an_srgb_curve():
    path = asset(askew(), np.uint8(255 * to_srgb(FOR_ASKEW / 2 + 0.5) + 0.5))
    assert not fix_asset(path, path, tangents="mikktspace", only="tangent-mismatch").fixes
    assert fix_asset(path, path, tangents="mikktspace").passed
    assert angular_error(nt.read_normal_map("map.png"), BUMPS).mean() < 0.6
