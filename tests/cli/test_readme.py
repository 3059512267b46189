"""The README's first three commands, on an FBX delivery and a scan with Z up."""

import re
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import main
from tests import fbx_files, scan_files
from tests.assets.check.planting import BUMPS
from tests.toolchain import ROOT

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def run(command, *more):
    line = re.search(rf"\| `nexttan ({command} .*?)`", (ROOT / "README.md").read_text("utf-8"))[1]
    return main([*line.split(), *more])


def test_a_delivery_is_checked_and_fixed():
    scene, model = fbx_files.tile()
    scene.texture(scene.material(model), "NormalMap", "tile.png")
    Path("delivery").mkdir()
    scene.save(Path("delivery/tile.fbx"))
    nt.write_normal_map("delivery/tile.png", BUMPS, green="up")
    assert run("check") == 1
    assert "green-inverted" in Path("check.html").read_text("utf-8")
    assert run("fix") == 0
    nt.testing.assert_within_angle(nt.read_normal_map("mended/tile.png", green="down"), BUMPS, 0.5)


def test_a_scan_is_baked():
    fbx_files.tile(UnitScaleFactor=100.0, UpAxis=1)[0].save(Path("low.fbx"))
    x, y, _ = np.transpose(fbx_files.SQUARE)
    ramp = np.stack([x, -0.1 * y, y], axis=1)  # z = y / 10, once Y is up
    Path("high.ply").write_bytes(scan_files.ply("binary_little_endian", [[0, 1, 2, 3]], ramp))
    assert run("bake", "--size", "16") == 0
    found = nt.read_normal_map("crate.png", green="down")
    nt.testing.assert_within_angle(found, [0, -0.1, 1], 0.5)
