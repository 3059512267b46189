"""Each fault of shading is planted in a good asset, reported, and mended by the command named."""

from dataclasses import replace

import numpy as np
import pytest

import nexttan as nt
from tests import shapes
from tests.assets.check.planting import (
    HARD_CUBE,
    SMOOTH_CUBE,
    asset,
    baked_cube,
    codes,
    corners,
    mend,
    obj,
    only,
    run,
)

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize("name", ["a.gltf", "a.glb"])
@pytest.mark.parametrize(
    ("baked", "shown"), [("blender", "threejs"), ("threejs", "unity"), ("derivative", "blender")]
)
def test_a_map_baked_for_another_engine_has_seams(name, baked, shown):
    path = asset(corners(SMOOTH_CUBE), baked_cube(baked), name=name)
    finding = mend(path, "seam", "warning", target=shown)
    assert finding.count >= 2 and finding.degrees > 4
    assert sorted(np.abs(finding.position)) == [0, 1, 1]  # the middle of an edge


def test_seams_from_tangents_that_the_map_was_not_baked_for():
    attributes = corners(SMOOTH_CUBE)
    t, n = attributes["TANGENT"][:, :3], attributes["NORMAL"]
    t[:] = np.cos(0.3) * t + np.sin(0.3) * np.cross(n, t)
    turned = replace(SMOOTH_CUBE, tangents=attributes["TANGENT"])
    for_turned = nt.bake(turned, HARD_CUBE, (384, 256)).normals
    for normals, tangents, command in (
        (baked_cube(), "shipped", "tangents"),
        (for_turned, "mikktspace", "fix"),
    ):
        path = asset(attributes, normals)
        options = {"tangents": tangents}
        fix = only(path, "seam", "warning", ignore="tangent-mismatch", **options).fix
        assert fix.startswith(f"nexttan {command}")
        run(fix)
        assert codes(path, **options) == []


def test_a_seam_has_the_angle_that_was_planted():
    normals = np.tile([0.0, 0, 1], (64, 64, 1))
    normals[:, :16] = 0, np.sin(np.radians(20)), np.cos(np.radians(20))
    tube = nt.mapping.parametric_mesh(
        lambda u, v: (np.sin(2 * np.pi * u), v, np.cos(2 * np.pi * u)), 32, 3
    )
    tube = replace(tube, uvs=0.1 + 0.8 * tube.uvs)
    finding = only(asset(corners(tube), normals), "seam", "warning")
    assert (finding.count, finding.degrees) == (3, pytest.approx(20, abs=0.5))
    assert "bake again" in finding.fix

    tiled = replace(tube, uvs=tube.uvs * 3 - (0.2, 0))
    assert "repeats" in only(asset(corners(tiled), normals), "seam", "info").message


@pytest.mark.parametrize(("texels", "severity"), [(4, "info"), (32, "warning")])
def test_a_seam_on_a_crease_fails_only_between_broad_faces(texels, severity):
    """Each side of a square tube is so many texels wide, and one side leans by 20 degrees."""
    normals = np.tile([0.0, 0, 1], (256, 256, 1))
    normals[:, : 32 + 2 * texels] = 0, np.sin(np.radians(20)), np.cos(np.radians(20))
    tube = nt.mapping.parametric_mesh(
        lambda u, v: (np.sin(2 * np.pi * u), v, np.cos(2 * np.pi * u)), 4, 1
    )
    tube = replace(tube, uvs=0.125 + tube.uvs * (texels / 64, 0.75))
    findings = nt.assets.check_asset(asset(corners(tube), normals)).findings
    assert [each.severity for each in findings if each.code == "seam"] == [severity]


def test_a_seam_in_an_obj_is_mended_in_its_image():
    options = {"target": "unreal", "ignore": "tangents-missing"}
    path = obj(SMOOTH_CUBE, baked_cube("threejs"), green="down")
    before = path.read_bytes()
    mend(path, "seam", "warning", **options)
    assert path.read_bytes() == before


def test_a_map_can_be_given_beside_its_mesh():
    path = asset(corners(SMOOTH_CUBE))
    before = path.read_bytes()
    nt.write_normal_map("baked.png", baked_cube("threejs"), green="down")
    mend(path, "seam", "warning", normal_map="baked.png", target="unreal")
    assert path.read_bytes() == before


def test_a_shading_normal_below_the_surface():
    """Vertex normals lean by 40 degrees, and a tenth of the map by 70 more."""
    lean, tilt = np.radians([40, 70])
    sheet = shapes.plane(2, 2)
    sheet = replace(sheet, normals=np.tile([np.sin(lean), 0, np.cos(lean)], (9, 1)))
    normals = np.tile([0.0, 0, 1], (40, 40, 1))
    normals[:, :4] = np.sin(tilt), 0, np.cos(tilt)
    assert codes(asset(corners(sheet), normals, texture={"scale": 0.3})) == []
    finding = mend(asset(corners(sheet), normals), "normal-below-surface", "warning")
    assert (finding.count, finding.degrees) == (4, pytest.approx(20, abs=0.5))
