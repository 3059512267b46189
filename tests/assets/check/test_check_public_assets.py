"""The verdicts on public files, whose names and histories say what is right."""

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import check_asset
from nexttan.cli import main


def padded(image, covered):
    for _ in range(4):
        for shift in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            image = np.where(covered[..., None], image, np.roll(image, shift, (0, 1)))
            covered = covered | np.roll(covered, shift, (0, 1))
    return image


def problems(path, **options):
    return {f.code for f in check_asset(path, **options).findings if f.severity != "info"}


@pytest.mark.parametrize("target", ["blender", "threejs", "godot"])
def test_the_mirror_test_passes(shared, target):
    path = shared / "assets/gltf/NormalTangentMirrorTest/NormalTangentMirrorTest.gltf"
    report = check_asset(path, target=target)
    assert (report.findings, report.maps[0].green) == ((), "up")


def test_the_cat_has_wrong_signs_that_its_green_hides(shared):
    findings = check_asset(shared / "assets/gltf/SketchfabCat/scene.gltf").findings
    errors = [finding for finding in findings if finding.severity == "error"]
    assert [f.code for f in errors] == ["tangent-sign", "green-inverted", "green-inverted"]
    assert all("cancel on screen" in finding.message for finding in errors)


@pytest.mark.parametrize(
    ("name", "green"),
    [
        ("Concrete024/Concrete024_1K-JPG_NormalGL.jpg", "up"),
        ("Concrete024/Concrete024_1K-JPG_NormalDX.jpg", "down"),
        ("Facade006/Facade006_1K-PNG_NormalGL.png", "up"),
        ("Facade006/Facade006_1K-PNG_NormalDX.png", "down"),
        ("RockWall08/rock_wall_08_nor_dx_1k.jpg", "down"),
        ("ConcreteFloor01/concrete_floor_01_nor_gl_1k.exr", "up"),
    ],
)
def test_tiling_maps_get_the_green_of_their_names(shared, name, green):
    report = check_asset(shared / "assets/maps" / name, green=green)
    assert (report.maps[0].green, report.passed) == (green, True)


def test_the_atlas_does_not_get_the_wrong_green(shared):
    report = check_asset(shared / "assets/maps/WoodenBookshelf/wooden_bookshelf_worn_nor_gl_1k.jpg")
    assert report.maps[0].green != "down" and report.passed


def test_blenders_own_bake(shared, tmp_path):
    bake = np.load(shared / "vectors/bake/monkey.npz")
    for name, expected in (("tangent_map", set()), ("object_map", {"object-space"})):
        nt.write_normal_map(tmp_path / "map.png", nt.decode(bake[name]), bits=16)
        assert problems(tmp_path / "map.png") == expected


def test_blenders_bake_has_seams_only_until_it_is_padded(shared, tmp_path):
    bake = np.load(shared / "vectors/bake/monkey.npz")
    low = nt.Mesh(
        bake["low_positions"][bake["low_indices"].ravel()],
        uvs=bake["low_uvs"],
        normals=bake["low_normals"],
        tangents=bake["low_tangents"],
    )
    nt.write_mesh(tmp_path / "low.glb", low)
    normals = nt.decode(bake["tangent_map"])
    for image, expected in ((normals, {"seam"}), (padded(normals, bake["covered"]), set())):
        nt.write_normal_map(tmp_path / "map.png", image)
        assert problems(tmp_path / "low.glb", normal_map=tmp_path / "map.png") == expected


@pytest.mark.heavy
def test_no_false_alarm_on_any_other_mesh(shared):
    suffixes = (".gltf", ".glb", ".obj")
    paths = [p for p in sorted((shared / "assets").rglob("*")) if p.suffix in suffixes]
    found = {p.name: problems(p) for p in paths if "SketchfabCat" not in p.parts}
    without_tangents = [
        *("ClearCoatTest.gltf", "sphere_no_tangents.gltf", "NormalTangentTest.glb"),
        *("NormalTangentTest.gltf", "tea_set_01_1k.gltf", "painted_wooden_stool_1k.gltf"),
    ]
    assert len(found) > 40
    flagged = {name: codes for name, codes in found.items() if codes}
    assert flagged.pop("SheenCloth.gltf") == {"texture-turned"}  # its scale is (30, -30)
    assert flagged == {name: {"tangents-missing"} for name in without_tangents}


@pytest.mark.heavy
def test_no_false_alarm_on_any_other_image(shared, capsys):
    patterns = [str(shared / f"assets/**/*.{suffix}") for suffix in ("png", "jpg", "exr", "dds")]
    assert main(["check", *patterns]) == 1
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    flagged = [words[1] for words in lines if words[0] in ("error", "warning")]
    assert flagged == ["green-inverted:"] * 5  # three named DirectX, and the cat's two
