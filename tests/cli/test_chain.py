"""What one of bake, rebase, check and preview writes, the others take as it was meant."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import bake_asset, check_asset, preview_asset
from nexttan.cli import main
from nexttan.io.scenes.gltf import write_parts
from tests import shapes

CUBE = shapes.cube(smooth=True)

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def run(line):
    return main(line.split())


def assert_flat(path, **options):
    views = preview_asset(path, size=48, mips=False, **options)
    assert np.percentile(views.angle[views.covered], 95) < 0.5


@pytest.mark.parametrize("target", ["blender", "threejs", "derivative"])
def test_a_bake_under_an_uneven_scale_has_no_seams(target):
    matrix = np.diag([3, 1, 0.4, 1])
    write_parts("low.glb", [nt.Part("box", CUBE.with_tangents(), matrix)])
    nt.write_mesh("high.obj", nt.Transform(matrix).mesh(shapes.cube()))
    assert bake_asset("low.glb", "high.obj", "map.png", size=256, target=target).warnings == ()
    assert_flat("low.glb", normal_map="map.png", target=target)
    assert check_asset("low.glb", normal_map="map.png", target=target).findings == ()
    nt.write_normal_map("wrong.png", nt.read_normal_map("map.png")[..., [1, 0, 2]])
    findings = check_asset("low.glb", normal_map="wrong.png", target=target).findings
    assert "seam" in [finding.code for finding in findings]


def test_a_udim_set_goes_through_one_tile_at_a_time(capsys):
    sides = np.arange(24)[:, None] // 4
    uvs = CUBE.uvs + sides % 2 * (1, 0)  # every other side goes into tile 1002
    nt.write_mesh("low.obj", replace(CUBE, uvs=uvs))
    nt.write_mesh("high.obj", shapes.cube())
    assert run("bake low.obj high.obj -o map.png --tile all --size 256") == 0
    assert run("check low.obj --map map.1002.png") == 1
    assert run("check low.obj --map map.1002.png --tile 1002") == 0
    assert run("rebase low.obj --map map.1002.png --tile 1002 --to godot -o new.png") == 0
    assert_flat("low.obj", normal_map="new.png", tile=1002, target="godot")
    found = check_asset("low.obj", normal_map="new.png", tile=1002, target="godot").findings
    assert [(finding.code, finding.count) for finding in found] == [("tangents-missing", 6)]
    capsys.readouterr()
    assert run("rebase low.obj --map map.1002.png --tile 1002 -o new.glb") == 2
    assert run("check low.obj --tile 1003") == run("preview low.obj --tile 1003 -o s.png") == 2
    assert capsys.readouterr().err.count("low.obj: has no UVs in tile 1003") == 2


@pytest.mark.parametrize("options", ["-o m.png --max-tilt 80", "-o m.png --channels 2", "-o m.dds"])
def test_object_space_is_never_cut_to_a_hemisphere(options, capsys):
    nt.write_mesh("a.obj", CUBE)
    nt.write_normal_map("flat.png", np.tile([0.0, 0, 1], (8, 8, 1)))
    assert run(f"bake a.obj a.obj --size 8 --space object {options}") == 2
    assert run(f"rebase a.obj --map flat.png --space object {options}") == 2
    assert capsys.readouterr().err.count("points every way") == 2
    with pytest.raises(nt.FileError, match="points every way"):
        nt.bake(CUBE, CUBE, 8, space="object").save("m.png", max_tilt=80)
    assert not list(Path().glob("m.*"))
