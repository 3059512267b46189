"""`nexttan bake` and the function behind it."""

import dataclasses
import json

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import bake_asset
from nexttan.cli import main
from nexttan.io.images.oiio import read_image
from nexttan.io.scenes.gltf import write_parts
from nexttan.testing import assert_mikktspace, assert_within_angle
from tests import shapes, validator
from tests.baking.models import PLANE, changed, ramp, shaded, side_of, together

LEFT = changed(PLANE, uv_scale=[0.5, 1])
RIGHT = changed(LEFT, uv_move=[0.5, 0])


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nt.write_mesh("low.obj", PLANE)
    nt.write_mesh("high.obj", ramp(0, -0.75))


def run(options="", files="low.obj high.obj"):
    return main(["bake", *files.split(), "--size", "8", *options.split()])


def embedded(part, tmp_path):
    (tmp_path / "embedded.png").write_bytes(part.material.normal_texture.data)
    return nt.read_normal_map("embedded.png")


def test_an_image_has_the_targets_green_and_glb_is_always_up(tmp_path):
    assert run("-o map.png --target unreal") == run("-o out.glb --target unreal") == 0
    assert read_image("map.png")[0, 0, 1] == 51
    assert_within_angle(embedded(nt.read_scene("out.glb")[0], tmp_path), [0, 0.6, 0.8], 0.4)


def test_options_reach_the_files_and_the_report(capsys):
    assert run("-o map.png --size 6x2 --bits 16 --height h.exr --front 1 --back 2 --json") == 0
    assert (read_image("map.png").shape, read_image("map.png").dtype) == ((2, 6, 3), np.uint16)
    np.testing.assert_allclose(read_image("h.exr")[:, 0, 0], [-0.5625, -0.1875], atol=1e-5)
    counts = {"covered": 12, "missed": 0, "overlapped": 0}
    where = {"path": "map.png", "material": None, "tile": 1001, "green": "up"}
    report = json.loads(capsys.readouterr().out)
    assert report["maps"][0].pop("error")["worst"] < 0.01
    expected = where | {"front": 1, "back": 2, "name": "normal", "range": None} | counts
    assert report == {"maps": [expected], "warnings": [], "files": []}


@pytest.mark.parametrize("target", ["blender", "threejs", "derivative"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_a_placed_cube_is_flat_in_a_new_glb(tmp_path, target, scale):
    matrix = np.diag([*scale, 1.0])
    low = nt.Part("cube_low", shapes.cube(smooth=True, quads=True), matrix)
    write_parts("both.glb", [low, nt.Part("cube_high", shapes.cube(), matrix)])
    assert run(f"-o out.glb --target {target} --size 48 --bits 16", "both.glb both.glb") == 0
    (part,) = nt.read_scene("out.glb")
    points, normals = shaded(part.mesh, embedded(part, tmp_path), nt.TARGETS[target].basis)
    assert_within_angle(normals, side_of(points / np.abs(scale)), 0.05)
    if target == "derivative":
        assert part.mesh.tangents is None
    else:
        assert_mikktspace(part.mesh)


def test_only_an_image_warns_of_the_cut(capsys):
    nt.write_mesh("low.obj", shapes.plane(quads=True))
    assert run("-o out.glb") == 0 and capsys.readouterr().err == ""
    assert run("-o map.png") == 0 and "warning: quads and polygons (1)" in capsys.readouterr().err


def write_materials(*names):
    parts = [nt.Part("a", PLANE, material=nt.Material(name, (1, 0, 0, 1))) for name in names]
    parts[1] = dataclasses.replace(parts[1], mesh=changed(PLANE, move=[2, 0, 0]))
    write_parts("low.glb", parts)
    nt.write_mesh("high.obj", together(ramp(-1), changed(ramp(0, -1), move=[2, 0, 0])))


def test_each_material_gets_a_map(tmp_path):
    write_materials("wood", "iron")
    assert bake_asset("low.glb", "high.obj", "map.png", size=4).warnings == ()
    bake_asset("low.glb", "high.obj", "out.glb", size=4)
    parts = nt.read_scene("out.glb")
    for part, name, tilt in zip(parts, ["wood", "iron"], [[1, 0, 1], [0, 1, 1]], strict=True):
        assert_within_angle(nt.read_normal_map(f"map_{name}.png"), tilt, 0.4)
        assert_within_angle(embedded(part, tmp_path), tilt, 0.4)
        assert (part.material.name, part.material.color) == (name, (1, 0, 0, 1))
    shared = bake_asset("low.glb", "high.obj", "one.png", size=4, per_material=False)
    assert [baked.overlapped for baked in shared.maps] == [16]


def test_any_material_names_give_distinct_files_in_the_folder():
    write_materials("../a b", "A/B", "", "a_b_2", "x" * 999)
    names = [str(baked.path) for baked in bake_asset("low.glb", "high.obj", "m.png", size=1).maps]
    assert names[:4] == ["m_a_b.png", "m_A_B_2.png", "m_default.png", "m_a_b_2_4.png"]


def write_tiles():
    nt.write_mesh("low.obj", together(PLANE, changed(PLANE, move=[2, 0, 0], uv_move=[1, 2])))
    nt.write_mesh("high.obj", together(ramp(-1), changed(ramp(0, -1), move=[2, 0, 0])))


def test_all_tiles(tmp_path, capsys):
    write_tiles()
    assert run("-o map.png --tile all") == run("-o out.glb --tile all") == 0
    assert capsys.readouterr().err == ""
    parts = nt.read_scene("out.glb")
    for part, tile, tilt in zip(parts, [1001, 1022], [[1, 0, 1], [0, 1, 1]], strict=True):
        assert_within_angle(nt.read_normal_map(f"map.{tile}.png"), tilt, 0.4)
        assert_within_angle(embedded(part, tmp_path), tilt, 0.4)
    assert run("-o map.png") == 0 and "other tiles in use: 1022" in capsys.readouterr().err


@pytest.mark.parametrize("move", [[0, -1], [-3, 2], [12, 0]])
@pytest.mark.parametrize("tile", [1001, "all"])
def test_a_layout_in_a_square_that_is_no_tile_is_a_repeat_of_the_first(tmp_path, move, tile):
    low, high = changed(PLANE, uv_move=move), shapes.wave()
    expected = nt.bake(PLANE, high, 8).normals
    assert_within_angle(nt.bake(low, high, 8).normals, expected, 0.01)
    nt.write_mesh("low.glb", low)
    nt.write_mesh("high.obj", high)
    assert bake_asset("low.glb", "high.obj", "out.glb", size=8, tile=tile).warnings == ()
    (part,) = nt.read_scene("out.glb")
    assert part.material.normal_texture.wrap == ("repeat", "repeat")
    assert_within_angle(embedded(part, tmp_path), expected, 0.4)


def test_warnings_name_their_material():
    write_materials("wood", "iron")
    warnings = bake_asset("low.glb", "high.obj", "m.png", size=4, tile=1002).warnings
    assert [warning.split(":")[0] for warning in warnings] == ["wood", "iron"] * 2


def test_swapped_files_are_told_of(capsys):
    nt.write_mesh("high.obj", shapes.plane(3, 3))
    assert run("-o m.png", "high.obj low.obj") == 0
    assert "9 times as many corners" in capsys.readouterr().err


def test_a_bake_that_finds_nothing_exits_with_1():
    assert run("-o m.png --tile 1002") == run("-o m.png --front 0 --back 0") == 1


@pytest.mark.parametrize("one_file", [False, True])
def test_parts_see_only_their_namesakes(one_file):
    lows = [nt.Part("Door_low", LEFT), nt.Part("set/bolt_LOW.001", RIGHT)]
    highs = [nt.Part("bolt_high", ramp(0, lift=0.2)), nt.Part("door_high_a", ramp(0, lift=0.1))]
    write_parts("high.glb", highs + lows * one_file)
    write_parts("low.glb", lows)
    files = "high.glb high.glb" if one_file else "low.glb high.glb"
    assert run("-o m.png --height h.exr --front 1", files) == 0
    np.testing.assert_allclose(read_image("h.exr")[0, :, 0], [0.1] * 4 + [0.2] * 4, atol=1e-5)
    assert run("-o m.png --height h.exr --front 1 --no-match-names", files) == 0
    np.testing.assert_allclose(read_image("h.exr"), 0.2, atol=1e-5)


@pytest.mark.parametrize(
    ("lows", "highs", "warning"),
    [
        ("a_low b_lower", "a_high b_high", "baked against everything: 'b_lower'"),
        ("a_low a_low", "a_high screws", "left out: 'screws'"),
    ],
)
def test_parts_without_a_namesake_are_told_of(lows, highs, warning):
    write_parts("low.glb", list(map(nt.Part, lows.split(), [LEFT, RIGHT])))
    write_parts("high.glb", [nt.Part(name, PLANE) for name in highs.split()])
    (told,) = bake_asset("low.glb", "high.glb", "m.png", size=4).warnings
    assert told.endswith(warning)


def test_a_part_without_uvs_is_kept_but_not_baked():
    write_parts("low.glb", [nt.Part("bare", nt.Mesh(np.eye(3))), nt.Part("mapped", PLANE)])
    report = bake_asset("low.glb", "high.obj", "out.glb", size=4)
    assert report.warnings == ("low parts with no UVs are not baked: 'bare'",)
    assert {part.name for part in nt.read_scene("out.glb")} == {"bare", "mapped"}


@pytest.mark.parametrize("output", ["m.png", "m.glb"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_cage_file_is_placed_like_the_low_one(output, mirror):
    matrix = np.diag([mirror, 1, 1, 1.0])
    write_parts("low.glb", [nt.Part("a", PLANE, matrix)])
    write_parts("cage.glb", [nt.Part("a", changed(PLANE, move=[0.3, 0, 0.4]), matrix)])
    nt.write_mesh("high.obj", ramp(0, lift=0.2, margin=3))
    assert run(f"-o {output} --cage cage.glb --height h.exr", "low.glb high.obj") == 0
    np.testing.assert_allclose(read_image("h.exr"), 0.25, atol=1e-5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("low.obj high.obj -o out.usda", "must end in .png"),
        ("low.obj gone.obj -o m.png", "gone.obj"),
        ("bare.glb high.obj -o m.png", "bare.glb: has no UVs"),
        ("low.obj bare.glb -o bare.glb", "is an input"),
        ("low.obj high.obj -o gone/m.png", "does not exist"),
        ("low.obj high.obj -o m.png --bits 32", "bits is 32"),
        ("low.obj high.obj -o m.glb --space object", "only tangent-space"),
        ("low.obj high.obj -o m.glb --signed", "three unsigned channels"),
        ("low.obj high.obj -o m.png --height h.png", "must end in .exr"),
        ("low.obj high.obj -o m.exr --height m.exr", "both the normals and the heights"),
        ("low.obj high.obj -o m.png --cage bare.glb", "cage has 1 faces"),
        ("low.obj high.obj -o m.png --tile 7", "tile is 7"),
        ("low.obj high.obj -o m.png --size 99999", "at most 32,768"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(tmp_path, capsys, words, message):
    nt.write_mesh("bare.glb", nt.Mesh(np.eye(3)))
    before = set(tmp_path.iterdir())
    assert main(["bake", *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert set(tmp_path.iterdir()) == before


def test_a_stop_during_the_second_map_leaves_no_first(tmp_path):
    def stop_at_the_end(done, total):
        if done == total:
            raise KeyboardInterrupt

    write_tiles()
    with pytest.raises(KeyboardInterrupt):
        bake_asset("low.obj", "high.obj", "m.png", size=4, tile="all", progress=stop_at_the_end)
    assert {path.name for path in tmp_path.iterdir()} == {"low.obj", "high.obj"}


@pytest.mark.validator
@pytest.mark.parametrize("output", ["out.glb", "out.gltf"])
def test_the_validator_accepts_it(shared, output):
    folder = shared / "assets/obj/Blub"
    bake_asset(
        folder / "blub_control_mesh.obj", folder / "blub_quadrangulated.obj", output, size=64
    )
    assert validator.codes(validator.validate(output)) == set()


def test_a_new_glb_tells_what_it_leaves_out(shared):
    low = shared / "assets/gltf/MorphStressTest/MorphStressTest.gltf"
    bake_asset(low, low, "itself.glb", size=8)  # now it has tangents, which this basis cannot have
    for output, count in ("out.glb", 1), ("map.png", 0):
        warnings = bake_asset("itself.glb", low, output, size=8, target="derivative").warnings
        assert sum("without the mesh's morph targets, animation" in w for w in warnings) == count


def with_material(tmp_path, statements):
    (tmp_path / "a.mtl").write_text(f"newmtl paint\n{statements}\nnewmtl unused\nmap_d a.png")
    low = tmp_path / "low.obj"
    low.write_text("mtllib a.mtl\nusemtl paint\n" + low.read_text())


@pytest.mark.parametrize(("statement", "count"), [("map_Ks", 1), ("map_Kd", 0), ("norm", 0)])
def test_a_glb_tells_of_an_objs_other_textures(tmp_path, statement, count):
    assert run("-o a.png") == 0
    with_material(tmp_path, f"{statement} a.png")
    assert len(bake_asset("low.obj", "high.obj", "out.glb", size=4).warnings) == count


def test_a_bake_replaces_the_normal_map_but_not_the_colours(tmp_path):
    assert run("-o color.png") == run("-o normal.png") == 0
    with_material(tmp_path, "map_Kd color.png\nnorm normal.png")
    assert (run("-o color.png"), run("-o normal.png")) == (2, 0)


def test_an_engine_that_computes_no_tangents_is_told_of():
    (warning,) = bake_asset("low.obj", "high.obj", "m.png", size=4, target="threejs").warnings
    assert "threejs computes none" in warning
    assert bake_asset("low.obj", "high.obj", "out.glb", size=4, target="threejs").warnings == ()
    assert bake_asset("out.glb", "high.obj", "m.png", size=4, target="threejs").warnings == ()


@pytest.mark.parametrize(
    "statements", ["map_Pr a.tif", "norm a.tif\nmap_Ks a.tif", "newmtl b\nnorm a.tif"]
)
@pytest.mark.parametrize("options", ["-o a.tif", "-o m.png --height a.tif"])
@pytest.mark.parametrize("files", ["low.obj high.obj", "high.obj low.obj"])
def test_no_output_replaces_a_file_that_an_input_reads(tmp_path, statements, options, files):
    (tmp_path / "a.tif").write_bytes(b"kept")
    with_material(tmp_path, statements)
    assert run(options, files) == 2 and (tmp_path / "a.tif").read_bytes() == b"kept"


def test_the_high_meshs_normal_map_is_not_replaced(tmp_path):
    assert run("-o normal.png") == 0
    with_material(tmp_path, "norm normal.png")
    assert run("-o normal.png", "high.obj low.obj") == 2
