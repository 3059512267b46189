import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.cli import main
from nexttan.io.images.oiio import full_scale, read_image
from tests import shapes
from tests.frames.test_heights import hills, worst_share
from tests.image_files import write_image

pytestmark = pytest.mark.usefixtures("in_tmp_path")

HILLS = 2 * hills(64, 96)


def run(line, status=0):
    assert main(["map", *line.split()]) == status


def grey(path):
    texels = read_image(path)[..., 0]
    return texels / full_scale(texels.dtype)


@pytest.mark.parametrize("name", ["h.png", "h.exr", "h.tif"])
def test_heights_and_the_printed_depth_give_the_map_back(name, capsys):
    nt.write_normal_map("n.png", nt.from_height(HILLS), green="down")
    run(f"to-height n.png --green down -o {name}")
    printed = capsys.readouterr().out
    depth = float(printed.split("stands ")[1].split()[0])
    assert (grey(name).min(), grey(name).max()) == (0, 1)
    assert worst_share(grey(name) * depth, HILLS) < 0.01
    run(f"from-height {name} --depth {depth} -o again.png")
    assert angular_error(nt.read_normal_map("again.png"), nt.from_height(HILLS)).max() < 1


def test_the_flat_code_of_8_bits_does_not_add_up_to_a_ramp():
    heights = np.zeros((256, 256))
    heights[100:140, 100:140] = 1
    nt.write_normal_map("n.png", nt.from_height(heights, wrap="edge"))
    report = nt.assets.map_to_height("n.png", "h.png", wrap="edge")
    assert worst_share(grey("h.png") * report.depth, heights) < 0.01


def test_a_mesh_gives_heights_in_its_own_unit(capsys):
    nt.write_mesh("sheet.obj", shapes.plane())
    heights = hills(96, 96) / 100
    nt.write_normal_map("n.png", nt.from_height(heights, extent=1), bits=16)
    run("to-height n.png --mesh sheet.obj -o h.png --json")
    assert "depth" in json.dumps(json.loads(capsys.readouterr().out))
    report = nt.assets.map_to_height("n.png", "h.png", mesh="sheet.obj")
    assert report.depth == pytest.approx(np.ptp(heights), rel=0.05)


def test_other_tangents_than_those_of_the_mesh():
    sheet = shapes.plane().with_tangents()
    nt.write_mesh("sheet.glb", replace(sheet, tangents=sheet.tangents[:, [1, 0, 2, 3]]))
    heights = hills(96, 96) / 100
    nt.write_normal_map("n.png", nt.from_height(heights, extent=1), bits=16)
    run("to-height n.png --mesh sheet.glb --tangents area -o area.png")
    run("to-height n.png --mesh sheet.glb -o shipped.png")
    area, shipped = (grey(name) * np.ptp(heights) for name in ("area.png", "shipped.png"))
    assert worst_share(area, heights) < 0.05 < worst_share(shipped, heights)


def test_what_cannot_hold_heights_is_refused_and_nothing_is_written(capsys):
    nt.write_normal_map("n.png", nt.from_height(HILLS))
    before = Path("n.png").read_bytes()
    for options in ("-o h.dds", "-o h.png --bits 32", "--in-place", "-o n.png"):
        run(f"to-height n.png {options}", 2)
    assert [path.name for path in Path().iterdir()] == ["n.png"]
    assert Path("n.png").read_bytes() == before


def test_from_height_smooths_on_request():
    heights = 100 + 4 * hills(128, 128)
    write_image("h.png", np.round(heights).astype("u1")[..., None])
    run("from-height h.png --depth 100 --smooth --bits 16 -o n.png")
    assert angular_error(nt.read_normal_map("n.png"), nt.from_height(heights / 2.55)).mean() < 1.5
