"""Each fault of a map is planted in a good asset, reported, and mended by the command named."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.assets import check_asset
from tests import usd_files
from tests.assets.check.planting import (
    BUMPS,
    FLAT,
    HARD_CUBE,
    SHEET,
    SMOOTH_CUBE,
    asset,
    baked_cube,
    codes,
    corners,
    map_error,
    mend,
    only,
    run,
    stored,
    to_srgb,
    usd_inputs,
)
from tests.gltf_files import File
from tests.image_files import write_image
from tests.normal_models import unit

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def test_hemispheres_with_green_inverted_are_reported_as_green_down():
    write_image("map.png", stored(BUMPS * (1, -1, 1)))
    assert check_asset("map.png").maps[0].green == "down"
    assert codes("map.png", green="down") == codes("map.png", target="unreal") == []
    finding = mend("map.png", "green-inverted", "error")
    mean = np.degrees(2 * np.abs(np.arcsin(BUMPS[..., 1]))).mean()
    assert finding.degrees == pytest.approx(mean, abs=0.5)
    assert map_error(BUMPS) < 0.5
    only("map.png", "green-inverted", "error", green="down")


@pytest.mark.parametrize("name", ["a.gltf", "a.glb"])
def test_green_inverted_in_an_asset(name):
    mend(asset(normals=BUMPS * (1, -1, 1), name=name), "green-inverted", "error", target="unreal")


def test_a_wrong_sign_and_inverted_green_are_said_to_cancel():
    attributes = corners(SHEET)
    attributes["TANGENT"][:, 3] *= -1
    path = asset(attributes, BUMPS * (1, -1, 1))
    findings = check_asset(path).findings
    assert [finding.code for finding in findings] == ["tangent-sign", "green-inverted"]
    for finding in findings:
        assert "cancel on screen" in finding.message
        run(finding.fix)
    assert codes(path) == []


def test_green_is_found_in_broad_smooth_relief():
    y, x = np.mgrid[0 : 2 * np.pi : 512j, 0 : 2 * np.pi : 512j]
    slopes = 0.4 * np.cos(x) * np.sin(y), -0.4 * np.sin(x) * np.cos(y), np.ones_like(x)
    for green in ("up", "down"):
        nt.write_normal_map("map.png", unit(np.dstack(slopes)), green=green)
        assert check_asset("map.png").maps[0].green == green


def test_each_usd_material_states_its_own_green():
    prims = []
    for green, y in (("up", 2), ("down", -2)):
        nt.write_normal_map(f"{green}.png", BUMPS, green=green)
        unpacking = usd_inputs((2, y, 2), (-1, -y / 2, -1))
        prims.append(usd_files.material(green, f"{green}.png", texture=unpacking))
        prims.append(usd_files.quads(usd_files.ST, usd_files.bound(green), name=f"on_{green}"))
    path, ignore = usd_files.write(Path("a.usda"), *prims), ["tangents-missing", "seam"]
    assert only(path, "material-scale-bias", "info", ignore=ignore).where == ("down.png",)
    ignore.append("material-scale-bias")
    assert only(path, "green-inverted", "error", green="up", ignore=ignore).where == ("down.png",)


def test_green_is_undecided_where_the_map_cannot_tell():
    ridges = unit(np.dstack(np.broadcast_arrays(0, np.sin(np.arange(64) / 3)[:, None], [1] * 64)))
    noise = unit(np.random.default_rng(0).normal((0, 0, 1), 0.1, (128, 128, 3)))
    for normals in (FLAT, FLAT[:1, :1], ridges, noise):
        write_image("map.png", stored(normals))
        assert check_asset("map.png").maps[0].green == "undecided"
        assert codes("map.png") == ["frame-unknown"] * (normals is noise)


@pytest.mark.parametrize("target", ["blender", "threejs", "godot", "derivative"])
@pytest.mark.parametrize("turn", [0, 0.3, np.pi / 4])
def test_the_curl_of_a_meshs_own_frames_is_not_taken_for_inverted_green(target, turn):
    cos, sin = np.cos(turn), np.sin(turn)
    low = replace(SMOOTH_CUBE, uvs=(SMOOTH_CUBE.uvs - 0.5) @ [[cos, sin], [-sin, cos]] * 0.68 + 0.5)
    normals = nt.bake(low, HARD_CUBE, 256, target=target).normals
    assert codes(asset(corners(low), normals), target=target) == codes("map.png") == []
    findings = check_asset(asset(corners(low), normals * (1, -1, 1)), target=target).findings
    assert findings[0].code == "green-inverted"
    run(findings[0].fix)
    assert codes("a.gltf", target=target) == []


def test_only_the_texels_in_islands_vote():
    normals = np.tile(BUMPS * (1, -1, 1), (4, 4, 1))
    normals[-128:, :128] = BUMPS
    path = asset(corners(replace(SHEET, uvs=SHEET.uvs / 4)), normals)
    assert [check_asset(each).maps[0].green for each in (path, "map.png")] == ["up", "down"]


def from_srgb(v):
    return np.where(v < 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("name", ["map.png", "a.glb"])
@pytest.mark.parametrize(
    ("spoil", "code", "severity"),
    [
        (to_srgb, "srgb-encoded", "error"),
        (from_srgb, "srgb-encoded", "error"),
        (lambda v: v * (1, 1, 2) - (0, 0, 1), "z-unsigned", "warning"),
        (lambda v: v * (1, 1, 0) + (0, 0, 1), "two-channels", "warning"),
        (lambda v: v * (1, 1, 0), "two-channels", None),
        (lambda v: v * 0.7 + 0.15, "not-unit-length", "warning"),
    ],
)
def test_miscoded_values(name, spoil, code, severity):
    asset(normals=np.uint8(np.round(255 * spoil((BUMPS + 1) / 2))), name="a.glb")
    mend(name, code, severity or ("error" if name == "a.glb" else "warning"))
    if name == "a.glb":
        Path("map.png").write_bytes(File(name).image(0))
    assert angular_error(nt.read_normal_map("map.png"), BUMPS).mean() < 0.5


@pytest.mark.parametrize(
    ("name", "storage"),
    [
        ("m.png", {"bits": 16}),
        ("m.jpg", {}),
        ("m.tga", {"dither": True}),
        ("m.exr", {}),
        ("m.exr", {"signed": True}),
        ("m.dds", {}),
        ("m.dds", {"signed": True}),
        ("m.png", {"channels": "dxt5nm"}),
    ],
)
def test_green_is_found_and_mended_however_the_map_is_stored(name, storage):
    nt.write_normal_map(name, BUMPS, green="down", **storage)
    others = [code for code in codes(name) if code != "green-inverted"]
    assert others == ["two-channels"] * (name == "m.dds" or "channels" in storage)
    mend(name, "green-inverted", "error", ignore=others)


def test_two_channels_are_no_fault_in_bc5():
    nt.write_normal_map("m.dds", BUMPS)
    run(only("m.dds", "two-channels", "info").fix)
    assert codes("m.png") == []


def test_texels_with_negative_z():
    normals = BUMPS.copy()
    normals[40:50, 20:30] = np.cos(0.5), 0, -np.sin(0.5)
    write_image("map.png", stored(normals))
    finding = mend("map.png", "z-negative", "warning")
    assert (finding.count, finding.position) == (100, (20, 40))
    assert finding.degrees == pytest.approx(np.degrees(0.5), abs=0.4)


def test_texels_that_are_not_finite():
    values = np.float32((BUMPS + 1) / 2)
    values[5, 7], values[6, 8] = np.nan, np.inf
    write_image("map.exr", values)
    finding = only("map.exr", "not-unit-length", "warning")
    assert (finding.count, finding.position) == (2, (7, 5))


def test_a_bakers_black_background_is_no_fault():
    texels = stored(BUMPS)
    texels[:, 64:] = 0
    write_image("map.png", texels)
    assert codes("map.png") == []


@pytest.mark.parametrize("axes", ["x,y,z", "x,-z,y", "-x,z,y"])
def test_an_object_space_map(axes):
    path = asset(corners(SMOOTH_CUBE), baked_cube(space="object", axes=axes))
    assert "MESH" in only("map.png", "object-space", "error").fix
    mend(path, "object-space", "error")
    Path("new.png").write_bytes(File(path).image(0))
    assert np.median(angular_error(nt.read_normal_map("new.png"), baked_cube())) < 0.6


def test_an_object_space_map_of_a_panel_that_mostly_faces_z():
    def rolled(u, v):
        turn = np.maximum(u - 0.7, 0) * 10
        return np.minimum(u, 0.7) + 0.1 * np.sin(turn), v, 0.1 * np.cos(turn)

    panel = nt.mapping.parametric_mesh(rolled, 40, 2)
    gentle = unit(BUMPS * (0.2, 0.2, 1))
    path = asset(corners(panel), nt.rebase(gentle, panel, space="object").normals)
    mend(path, "object-space", "error")
    Path("new.png").write_bytes(File(path).image(0))
    assert np.median(angular_error(nt.read_normal_map("new.png"), gentle)) < 0.6

    steep = gentle.copy()
    steep[:, -8:] = 0.96, 0, -0.28
    assert "object-space" not in codes(asset(corners(panel), steep))


@pytest.mark.parametrize("colour", [(200, 60, 30), (90, 140, 60), (255, 128, 0), (250, 250, 200)])
def test_a_picture_is_not_a_normal_map(colour):
    shades = np.random.default_rng(0).uniform(0.5, 1, (32, 32, 1))
    assert only(asset(normals=np.uint8(shades * colour)), "not-a-normal-map", "error").count == 1024


def test_an_asset_does_not_pass_for_want_of_an_extra(monkeypatch):
    path = asset()
    monkeypatch.setitem(sys.modules, "OpenImageIO", None)
    with pytest.raises(ImportError, match=r"\[images\]"):
        codes(path)


def test_a_height_map_is_not_a_normal_map():
    write_image("height.png", np.uint8(255 * BUMPS[..., 2:]))
    run(only("height.png", "not-a-normal-map", "error").fix)
    assert codes("height_normal.png") == []


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"version https://git-lfs.github.com/spec/v1", "LFS"), (b"\x89PNG", ""), (None, "missing")],
)
def test_an_unreadable_map_is_reported_and_the_mesh_is_still_checked(data, reason):
    if data:
        Path("map.png").write_bytes(data)
    assert reason in only(asset(normals=None), "map-unreadable", "error").message
    assert "tangents-missing" in codes(asset(corners(SHEET) | {"TANGENT": None}, None))


def test_an_srgb_map_that_was_normalised_afterwards_is_still_found():
    gentle = nt.strength(BUMPS, 0.2)
    nt.write_normal_map("map.png", 2 * to_srgb(gentle / 2 + 0.5) - 1)
    assert not only("map.png", "srgb-encoded", "error").fixable
