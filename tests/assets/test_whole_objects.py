"""An OBJ or USD object has one frame in every command, however its faces are shared out."""

from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import bake_asset, check_asset, preview_asset, rebase_asset
from nexttan.testing import assert_within_angle
from tests import usd_files as usd
from tests.baking.models import ramp, unit
from tests.engines.renderers import Shot, debian_blender

#: A flat strip of two quads. u runs along x on the left one, and 45 degrees up on the right one.
POINTS = [(0, 0, 0), (1, 0, 0), (2, 1, 0), (0, 1, 0), (1, 1, 0), (2, 2, 0)]
UVS = [(0, 0), (0.5, 0), (1, 0), (0, 1), (0.5, 1), (1, 1)]
STRIP = nt.Mesh(POINTS, np.reshape(usd.CORNERS, (2, 4)), uvs=UVS, normals=[(0, 0, 1)] * 6)
SLOPE = unit(np.array([-0.75, 0, 1]))


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nt.write_mesh("high.obj", ramp(0.75, margin=2))
    nt.write_normal_map("normal.png", whole_bake(), bits=16)


def whole_bake(**options):
    """Of the strip as one mesh, which knows of no materials."""
    return nt.bake(STRIP, ramp(0.75, margin=2), 64, **options).normals


def strip_obj(left, right):
    lines = ["mtllib a.mtl", "vn 0 0 1"]
    lines += [f"v {x} {y} {z}\nvt {u} {v}" for (x, y, z), (u, v) in zip(POINTS, UVS, strict=True)]
    for label, corners in (left, usd.CORNERS[:4]), (right, usd.CORNERS[4:]):
        lines += [label, "f " + " ".join(f"{k + 1}/{k + 1}/1" for k in corners)]
    Path("a.mtl").write_text("newmtl A\nnorm normal.png\nnewmtl B\nnorm normal.png\n")
    Path("a.obj").write_text("\n".join(lines))
    return "a.obj"


def strip_usd():
    st = f'texCoord2f[] primvars:st = {UVS} (interpolation = "vertex")'
    mesh = usd.quads(st, usd.bound("A"), usd.subset("Right", [1], "B"), points=f"= {POINTS}")
    return usd.write(Path("a.usda"), mesh, usd.material("A"), usd.material("B"))


@pytest.fixture(params=["materials", "groups", "usd"])
def low(request):
    if request.param == "usd":
        return strip_usd()
    return strip_obj("g l\nusemtl A", "usemtl B" if request.param == "materials" else "g r")


def assert_shows_the_slope(path, **options):
    views = preview_asset(path, size=48, mips=False, **options)
    errors = nt.analysis.angular_error(views.shading[views.covered], SLOPE)
    assert np.percentile(errors, 90) < 0.1  # the image's border wraps


def test_bake(low):
    bake_asset(low, "high.obj", "map.png", size=64, bits=16, per_material=False)
    baked = nt.read_normal_map("map.png")
    assert_within_angle(baked, whole_bake(), 0.01)
    # On the border the tangent lies between its two sides', and so x and y share the slope.
    turns = np.degrees(np.arctan2(baked[:, 31:33, 1], -baked[:, 31:33, 0]))
    assert 10 < turns.min() < turns.max() < 35


def test_preview(low):
    assert_shows_the_slope(low)


def test_rebase(low):
    rebase_asset(low, "object.png", space="object")
    assert_within_angle(nt.read_normal_map("object.png"), SLOPE, 0.01)


def test_check(low):
    assert [finding.code for finding in check_asset(low).findings] == ["tangents-missing"]


@pytest.mark.parametrize("ready", ["ready.glb", "ready.usda"])
def test_check_takes_the_whole_objects_tangents_for_mikktspaces(ready):
    low = strip_obj("usemtl A", "usemtl B") if ready == "ready.glb" else strip_usd()
    nt.assets.add_tangents(low, ready)
    assert check_asset(ready).findings == ()
    assert check_asset(ready, tangents="mikktspace").findings == ()


def test_separate_objects_have_separate_frames():
    bake_asset(strip_obj("o l", "o r"), "high.obj", "map.png", size=64, bits=16)
    assert_within_angle(nt.read_normal_map("map.png")[:, :32], SLOPE, 0.01)


@pytest.mark.parametrize("target", ["blender", "unity"])
def test_the_commands_agree_on_when_quads_are_cut(low, target):
    """Blender finds its tangents before it cuts, and other engines after."""
    frame = {"target": target, "quads": "shortest"}
    bake_asset(low, "high.obj", "map.png", size=64, bits=16, per_material=False, **frame)
    assert_within_angle(nt.read_normal_map("map.png"), whole_bake(**frame), 0.01)
    assert_shows_the_slope(low, normal_map="map.png", **frame)
    was = {"from_target": target, "from_quads": "shortest", "space": "object"}
    rebase_asset(low, "object.png", normal_map="map.png", **was)
    assert_within_angle(nt.read_normal_map("object.png"), SLOPE, 0.01)
    assert_within_angle(nt.rebase(whole_bake(**frame), STRIP, **was).normals, SLOPE, 0.01)


@pytest.mark.heavy
@pytest.mark.parametrize("command", ["bake", "rebase"])
def test_blender_recomputes_the_frame_that_a_glb_was_written_for(low, command):
    if command == "bake":
        bake_asset(low, "high.obj", "out.glb", size=64, bits=16)
    else:
        rebase_asset(low, "out.glb")
    (render,) = debian_blender([Shot(Path("out.glb").resolve(), (0, 0, 5), 2)])
    errors = nt.analysis.angular_error(render.normals[render.covered], SLOPE)
    assert np.percentile(errors, 90) < 0.5


def test_groups_keep_their_names_in_a_glb_unless_they_touch():
    def names():
        bake_asset("a.obj", "high.obj", "out.glb", size=4)
        return [part.name for part in nt.read_scene("out.glb")]

    strip_obj("o strip\ng l", "g r")
    assert names() == ["strip", "strip"]
    strip_obj("g l", "v 5 0 0\nv 6 0 0\nv 5 1 0\ng r\nf 7/1/1 8/2/1 9/4/1\ng l")
    assert names() == ["l", "r"]
