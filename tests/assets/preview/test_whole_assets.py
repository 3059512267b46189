"""The preview of instances, far places, up axes, UDIM sets and USD's materials."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan.assets import preview_asset
from nexttan.cli import main
from nexttan.io.images.oiio import read_image
from nexttan.io.scenes.gltf import write_parts
from nexttan.preview import Camera, _visibility
from tests import shapes, usd_files
from tests.assets.check.planting import usd_inputs
from tests.gltf_files import Builder
from tests.normal_models import rolling_normals
from tests.preview.mapped import mapped_part

pytestmark = pytest.mark.usefixtures("in_tmp_path")

FRONT = Camera(0, 0, fov=0)
RIGHT, UP = (0.6, 0, 0.8), (0, 0.6, 0.8)


def stage(file="map.png", uvs="[(0,0), (1,0), (2,0), (0,1), (1,1), (2,1)]", meta="", **inputs):
    material = usd_files.material("M", file, texture=usd_inputs(**inputs))
    quads = usd_files.quads(usd_files.ST.replace(usd_files.UVS, uvs), usd_files.bound("M"))
    return usd_files.write(Path("a.usda"), material, quads, meta=meta)


def both_quads(path, **options):
    return preview_asset(path, camera=FRONT, size=(32, 16), **options).shading[8, 8::16]


def at(*place):
    matrix = np.eye(4)
    matrix[:3, 3] = place
    return matrix


@pytest.mark.parametrize(("row", "first"), [(0, 1001), (2, 1021)])
def test_a_udim_set_is_drawn_whole(row, first):
    nt.write_normal_map(f"map.{first}.png", [[RIGHT], [UP]] * 2 + [[RIGHT]] * 4, bits=16)
    nt.write_normal_map(f"map.{first + 1}.png", [[UP]] * 7 + [[RIGHT]], bits=16)
    path = stage("map.<UDIM>.png", str([(u, v + row) for v in (0, 1) for u in (0, 1, 2)]))
    shading = preview_asset(path, camera=FRONT, size=(32, 16), mips=False).shading
    assert_allclose(shading[10, 8::16], [RIGHT, UP], atol=1e-4)


def test_a_signed_float_map_needs_no_scale_and_bias():
    nt.write_normal_map("map.exr", [[(-0.6, 0, 0.8)]], signed=True)
    assert_allclose(
        both_quads(stage("map.exr", scale=None, bias=None))[0], (-0.6, 0, 0.8), atol=1e-4
    )


def test_a_material_that_cannot_be_read_is_noted():
    path = stage()
    path.write_text(path.read_text().replace('"UsdUVTexture"', '"StudioNoise"'))
    assert "StudioNoise" in preview_asset(path, size=8).notes[0]


def test_the_default_camera_has_the_files_up_axis():
    path = stage(meta='upAxis = "Z"')
    default, z_up, y_up = (
        preview_asset(path, size=16, camera=camera).covered
        for camera in (None, Camera(up="z"), Camera())
    )
    assert np.array_equal(default, z_up) and not np.array_equal(default, y_up)


def test_the_command_has_the_files_up_axis_unless_it_is_told():
    def sheet(*flags):
        command = ["preview", "a.usda", "-o", "s.png", "--views", "front", "--size", "16"]
        assert main([*command, "--zoom", "0.9", *flags]) == 0
        return read_image("s.png").tobytes()

    stage(meta='upAxis = "Z"')
    assert sheet() == sheet("--up", "z") != sheet("--up", "y")


def test_utm_coordinates_change_nothing():
    part = mapped_part(shapes.wave(), rolling_normals(16, 16))
    write_parts("near.glb", [part])
    write_parts("far.glb", [dataclasses.replace(part, matrix=at(500_000, 30, 4_000_000))])
    near, far = (preview_asset(name, size=48) for name in ("near.glb", "far.glb"))
    assert np.array_equal(near.covered, far.covered)
    assert_allclose(far.shading, near.shading, atol=1e-4)
    assert_allclose(far.geometric, near.geometric, atol=1e-4)


def test_instances_hide_each_other_across_shares_of_triangles(monkeypatch):
    part = mapped_part(shapes.torus(16, 8), rolling_normals(16, 16))
    write_parts(
        "a.glb",
        [dataclasses.replace(part, matrix=at(k / 4, 0, z)) for k, z in enumerate((0, 1, -1, 0.5))],
    )
    at_once = preview_asset("a.glb", size=16)
    monkeypatch.setattr(_visibility, "_TRIANGLES_AT_ONCE", 1)
    assert np.array_equal(preview_asset("a.glb", size=16).position, at_once.position)


def test_the_sheet_may_not_replace_any_texture():
    nt.write_normal_map("rough.png", [[UP]])
    builder, before = Builder(), Path("rough.png").read_bytes()
    rough = {"metallicRoughnessTexture": {"index": builder.texture("rough.png")}}
    builder.primitive(
        fields={"material": builder.add("materials", {"pbrMetallicRoughness": rough})}
    )
    path = builder.write(Path("a.gltf"))
    with pytest.raises(nt.FileError, match="a file that one reads"):
        preview_asset(path, "rough.png", size=8)
    assert Path("rough.png").read_bytes() == before
