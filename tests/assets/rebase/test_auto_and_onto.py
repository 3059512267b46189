from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.assets import rebase_asset
from nexttan.cli import main
from nexttan.io._textures import texture_map
from nexttan.io.images.oiio import read_image
from nexttan.io.scenes.gltf import write_parts
from tests import fbx_files
from tests.frames.bakes import HARD_CUBE, SMOOTH_CUBE, cube_map, stored_as
from tests.image_files import write_image

pytestmark = pytest.mark.usefixtures("in_tmp_path")

INSIDE = np.s_[24:104, 16:68]  # of one side's island


def painted(mesh, normals, name="paint"):
    path = Path(f"{name}.png")
    nt.write_normal_map(path, normals)
    material = nt.Material(name, normal_texture=nt.Texture(path.name, path))
    return nt.Part(name, mesh.with_tangents(), material=material)


def error(normals, expected):
    return angular_error(normals, expected)[INSIDE].max()


def map_of(path):
    return texture_map(nt.read_scene(path)[0].material.normal_texture).normals("up")


@pytest.mark.parametrize(("basis", "axes"), [("vertex", "x,y"), ("derivative", "x,-y")])
def test_auto_gives_what_a_bake_for_the_target_does(basis, axes, capsys):
    write_parts("a.glb", [painted(SMOOTH_CUBE, stored_as(cube_map(basis), axes))])
    assert main(["rebase", "a.glb", "--from", "auto", "-o", "b.glb"]) == 0
    assert f"fits the {basis} basis" in capsys.readouterr().out
    assert error(map_of("b.glb"), cube_map()) < 1.5


def test_auto_takes_a_loose_map_and_says_when_it_cannot_tell():
    nt.write_mesh("a.obj", SMOOTH_CUBE)
    nt.write_normal_map("n.png", cube_map("normalized"))
    rebase_asset("a.obj", "out.png", normal_map="n.png", from_target="auto", target="godot")
    assert error(nt.read_normal_map("out.png"), cube_map("vertex")) < 1.5
    nt.write_normal_map("n.png", np.tile([0.0, 0, 1], (64, 64, 1)))
    report = rebase_asset("a.obj", "out.png", normal_map="n.png", from_target="auto")
    assert "cannot be told" in report.notes[0]


def test_auto_refuses_what_one_rebase_cannot_mend():
    other = painted(SMOOTH_CUBE, cube_map("vertex"), "other")
    world = nt.bake(SMOOTH_CUBE, HARD_CUBE, 64, space="object").normals
    for normals, message in (
        (stored_as(cube_map(), "y,x"), "nexttan fix"),
        (world, "fits no frame"),
        (cube_map(), "different frames"),
    ):
        write_parts("a.glb", [painted(SMOOTH_CUBE, normals), other])
        with pytest.raises(nt.FileError, match=message):
            rebase_asset("a.glb", "b.glb", from_target="auto")
    assert not Path("b.glb").exists()


def test_packed_data_and_swapped_channels_go_through_a_rebase():
    nt.write_mesh("a.obj", SMOOTH_CUBE)
    texels = nt.encode(cube_map("vertex"))[..., [1, 0, 2]]
    texels[..., 2] = np.arange(256)
    write_image("n.png", texels)
    options = {"normal_map": "n.png", "from_target": "godot", "target": "blender"}
    rebase_asset("a.obj", "out.png", input_channels="y,x,data", **options)
    np.testing.assert_array_equal(read_image("out.png")[..., 2], texels[..., 2])
    assert error(nt.read_normal_map("out.png", channels="y,x,data"), cube_map()) < 2


@pytest.mark.parametrize("has_material", [True, False])
def test_onto_writes_the_new_asset_itself(has_material):
    write_parts("old.glb", [painted(SMOOTH_CUBE, cube_map())])
    material = nt.Material("paint", color=(1, 0, 0, 1)) if has_material else None
    write_parts("new.gltf", [nt.Part("hard", HARD_CUBE, material=material)])
    rebase_asset("old.glb", "out.gltf", onto="new.gltf")
    (part,) = nt.read_scene("out.gltf")
    assert part.name == "hard" and part.mesh.tangents is not None
    assert not has_material or part.material.color == (1, 0, 0, 1)
    assert error(map_of("out.gltf"), [0, 0, 1]) < 1


def test_onto_keeps_its_inputs_and_refuses_two_maps_for_one_material():
    write_parts(
        "old.glb", [painted(SMOOTH_CUBE, cube_map(name), name) for name in ("vertex", "usd")]
    )
    write_parts("new.glb", [nt.Part("hard", HARD_CUBE, material=nt.Material("c"))])
    with pytest.raises(nt.FileError, match="is an input"):
        rebase_asset("old.glb", "old.glb", onto="new.glb", material="vertex")
    with pytest.raises(nt.FileError, match="one material"):
        rebase_asset("old.glb", "out.glb", onto="new.glb")


def test_a_format_that_states_no_green_gets_the_targets():
    fbx_files.tile()[0].save(Path("a.fbx"))
    nt.write_normal_map("n.png", np.tile([0, 0.6, 0.8], (8, 8, 1)))
    before = set(Path().glob("*.png"))
    report = rebase_asset("a.fbx", "b.fbx", normal_map="n.png", target="unreal")
    assert report.maps[0].image.green == "down"
    assert angular_error(map_of("b.fbx"), [0, -0.6, 0.8]).max() < 1
    (image,) = set(Path().glob("*.png")) - before
    assert f"new image files go with it: {image}" in report.notes


def test_a_new_texture_file_takes_a_compression():
    nt.write_mesh("a.obj", SMOOTH_CUBE)
    nt.write_normal_map("n.png", cube_map("vertex"))
    line = "rebase a.obj --map n.png --from godot --to blender --compression none -o out.ktx2"
    assert main(line.split()) == 0
    assert texture_map(nt.Texture("out", Path("out.ktx2"))).compression == "none"
    assert error(nt.read_normal_map("out.ktx2"), cube_map()) < 1.5
