"""Each fault of a mesh is planted in a good asset, reported, and mended by the command named."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import check_asset
from tests import shapes, usd_files
from tests.assets.check.planting import (
    BUMPS,
    FLAT,
    HARD_CUBE,
    SHEET,
    SMOOTH_CUBE,
    asset,
    codes,
    corners,
    map_error,
    mend,
    obj,
    only,
    run,
)
from tests.gltf_files import Builder, File
from tests.normal_models import unit

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize(("scale", "severity"), [(0, "warning"), (1e300, "error")])
def test_a_singular_transform(scale, severity):
    builder = Builder().primitive()
    builder.json["nodes"][0].update(name="thing", scale=[1, scale, 1])
    builder.json["scenes"][0]["nodes"] = [
        builder.add("nodes", {"children": [0], "scale": [1, scale or 1, 1]})
    ]
    assert only(builder.write(Path("a.glb")), "transform-singular", severity).where == ("thing",)


def test_normals_against_the_winding():
    attributes = corners(HARD_CUBE)
    for values in attributes.values():
        values[:6] = values[5::-1].copy()
    path = asset(attributes, node={"translation": [10, 0, 0]})
    finding = only(path, "normal-against-winding", "warning")
    assert (finding.count, finding.degrees, finding.position[0]) == (2, 180, 11)


def test_missing_uvs():
    path = asset(corners(SHEET) | {"TEXCOORD_0": None, "TANGENT": None})
    assert only(path, "uv-missing", "error").count == 32


def test_degenerate_uvs():
    attributes = corners(HARD_CUBE)
    attributes["TEXCOORD_0"][:6] = 0.01
    assert only(asset(attributes), "uv-degenerate", "warning").count == 2


def test_a_fault_too_small_to_see_is_only_information():
    attributes = corners(shapes.plane(16, 16))
    attributes["TEXCOORD_0"][:3] = 0
    assert only(asset(attributes), "uv-degenerate", "info").count == 1


def test_a_hard_edge_without_a_uv_split():
    def roof(u, v):
        return u, v, -np.abs(u - 0.5)

    gable = nt.mapping.parametric_mesh(roof, 2, 1)
    facing = unit(np.repeat([[-1.0, 0, 1], [1, 0, 1]], 6, axis=0))
    low = nt.Mesh(gable.per_corner("positions"), uvs=gable.per_corner("uvs"), normals=facing)
    rounded = replace(
        gable, normals=unit(np.float32(gable.positions - (0.5, 0, 0)) * (2, 0, 0) + (0, 0, 1))
    )
    path = asset(corners(low), nt.bake(low, rounded, 64).normals)
    finding = only(path, "hard-edge-unsplit", "warning")
    assert (finding.count, finding.degrees, finding.position) == (1, 90, (0.5, 0.5, 0))
    only(asset(corners(low), FLAT), "hard-edge-unsplit", "info")  # nothing to mix


@pytest.mark.parametrize("name", ["a.gltf", "a.glb", "-it's here.gltf"])
def test_missing_tangents(name):
    path = asset(corners(SHEET) | {"TANGENT": None}, name=name)
    only(path, "tangents-missing", "info", tangents="mikktspace")
    finding = mend(path, "tangents-missing", "warning")
    assert (finding.count, finding.where) == (32, ("thing",))


def test_missing_tangents_in_other_formats():
    run(only(obj(SHEET, BUMPS), "tangents-missing", "info").fix)
    assert check_asset("a.glb").maps and codes("a.glb") == []
    prims = usd_files.quads(usd_files.ST, usd_files.bound("M")), usd_files.material("M", "map.png")
    mend(usd_files.write(Path("a.usda"), *prims), "tangents-missing", "info", ignore="seam")


@pytest.mark.parametrize(
    "tangent", [(np.nan, 0, 0, 1), (0, 0, 0, 1), (2, 0, 0, 1), (0, 0, 1, 1), (1, 0, 0, 0)]
)
def test_an_invalid_tangent(tangent):
    path = asset(name="a.glb")
    good = corners(SHEET)["TANGENT"]
    bad = np.float32([tangent, *good[1:]])
    path.write_bytes(path.read_bytes().replace(good.tobytes(), bad.tobytes()))
    assert mend(path, "tangent-invalid", "error").count == 1


def test_a_wrong_tangent_sign():
    attributes = corners(SHEET)
    attributes["TANGENT"][:, 3] *= -1
    finding = mend(asset(attributes), "tangent-sign", "error")
    assert (finding.count, finding.degrees) == (32, 180)
    assert "cancel" not in finding.message


def test_signs_mixed_within_a_triangle():
    attributes = corners(HARD_CUBE)
    attributes["TANGENT"][[0, 7, 8], 3] *= -1
    assert mend(asset(attributes, FLAT), "tangent-sign-mixed", "warning").count == 2


def turned_tangents(degrees):
    attributes = corners(shapes.plane(2, 2))
    attributes["TANGENT"][:, :2] = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return attributes


@pytest.mark.parametrize(("tangents", "severity"), [("shipped", "info"), ("mikktspace", "warning")])
def test_tangents_that_are_not_mikktspaces(tangents, severity):
    assert codes(asset(turned_tangents(4)), tangents=tangents) == []
    path = asset(turned_tangents(30), np.tile([0.6, 0, 0.8], (16, 16, 1)) * (0.3, 1, 1.23))
    before = nt.read_normal_map("map.png")[0, 0]
    finding = mend(path, "tangent-mismatch", severity, tangents=tangents)
    assert (finding.count, finding.degrees) == (8, 30)
    Path("new.png").write_bytes(File(path).image(0))
    assert map_error((before[0] * 0.75**0.5, before[0] / 2, before[2]), "new.png") < 0.7


@pytest.mark.parametrize("degrees", [-23, 10, 23, 45, 90, 180])
def test_a_map_that_was_baked_for_turned_tangents_is_not_green_inverted(degrees):
    mesh, angle = SMOOTH_CUBE.with_tangents(), np.radians(degrees)
    t = mesh.tangents.copy()
    t[:, :3] = np.cos(angle) * t[:, :3] + np.sin(angle) * np.cross(
        corners(mesh)["NORMAL"], t[:, :3]
    )
    turned = replace(mesh, tangents=t)
    normals = nt.bake(turned, HARD_CUBE, (384, 256)).normals
    only(asset(corners(turned), normals), "tangent-mismatch", "info")


def test_a_tiling_map_is_not_rebased_for_new_tangents():
    attributes = turned_tangents(30)
    attributes["TEXCOORD_0"] *= 5
    assert mend(asset(attributes), "tangent-mismatch", "info").fix.startswith("nexttan tangents")
