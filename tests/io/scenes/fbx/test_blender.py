"""Blender imports what is written. NEXTTAN_BPY names an environment that has a current one."""

import json
import os
import shlex
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.io._limits import ReadLimits
from nexttan.io._scene import Texture
from nexttan.io.asset import open_asset
from nexttan.io.images.oiio import image_bytes
from tests.toolchain import missing, program, run

pytestmark = pytest.mark.heavy

SCRIPT = Path(__file__).with_name("in_blender.py")


def debian_blender(*arguments):
    blender = program("blender")
    options = "-b", "--factory-startup", "--python-exit-code", "1", "-P", SCRIPT, "--"
    run(blender, *options, *arguments, env={"PATH": str(Path(blender).parent)})


def current_python():
    python = Path(os.environ.get("NEXTTAN_BPY", ""), "bin", "python")
    return python if python.is_file() else missing("bpy")


def current_blender(*arguments):
    run(current_python(), "-I", SCRIPT, "--", *arguments)


def give_normal_map(source, destination):
    image = Texture("map", data=image_bytes(np.full((3, 5, 3), 200, np.uint8), "map.png"))
    nt.assets.add_tangents(source, destination, overwrite=True)
    with open_asset(destination, ReadLimits()) as asset:
        asset.set_texture(asset.uses[0].material, "normal", image, baked=True)
        asset.save(destination)


def imported(blender, *paths):
    blender("read", *paths)
    return [json.loads(path.with_suffix(".json").read_text()) for path in paths]


@pytest.mark.parametrize("blender", [debian_blender, current_blender])
def test_a_rig_survives_tangents_and_a_new_map(tmp_path, blender):
    source, written = tmp_path / "monkey.fbx", tmp_path / "written.fbx"
    blender("make", source)
    give_normal_map(source, written)
    before, after = imported(blender, source, written)
    assert "Bone" in before["bones"] and "grin" in before["shapes"] and [0.75] in before["weights"]
    assert np.abs(np.subtract(before["posed"], before["rest"])).max() > 1
    assert after == before | {"normal maps": [[5, 3]]}
    assert nt.read_mesh(written).tangents is not None


def test_mayas_text_with_an_embedded_map(shared, tmp_path):
    source, written = tmp_path / "cube.fbx", tmp_path / "written.fbx"
    source.write_bytes((shared / "formats/fbx/maya_textured_cube_7500_ascii.fbx").read_bytes())
    give_normal_map(source, written)
    before, after = imported(current_blender, source, written)
    assert after == before | {"normal maps": [[5, 3]]}
    assert not list(tmp_path.glob("*.png"))


def test_the_suggested_line_converts_version_6(shared, tmp_path):
    old = tmp_path / "it's a $cube.fbx"
    old.write_bytes((shared / "formats/fbx/maya_cube_6100_binary.fbx").read_bytes())
    with pytest.raises(nt.FileError) as refusal:
        nt.read_mesh(old)
    words = shlex.split(str(refusal.value).partition("convert it with: ")[2])
    run(current_python(), "-I", "-c", *words[words.index("--python-expr") + 1 :])
    mesh = nt.read_mesh(old.with_suffix(".glb"))
    assert (mesh.face_count, mesh.tangents.shape) == (12, (36, 4))
