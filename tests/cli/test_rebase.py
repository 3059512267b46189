import json
import pickle
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import prepare_surface
from nexttan._maps._raster import Raster, tile_coordinates
from nexttan.analysis import angular_error
from nexttan.cli import main
from nexttan.io._textures import sample_texture, texture_map
from nexttan.io.images.oiio import read_image
from nexttan.io.scenes.gltf import write_parts
from nexttan.testing import assert_mikktspace, assert_valid_frames, assert_within_angle
from tests import shapes
from tests.gltf_files import File
from tests.image_files import write_image
from tests.matrices import MIRROR_X
from tests.normal_models import rolling_normals
from tests.validator import codes, validate

MAP = rolling_normals(128, 192)
CUBE = shapes.cube(smooth=True, quads=True)
STEP = 0.004  # degrees: twice what 16 bits can be off by
PLACES = 20  # on each triangle


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs ``nexttan rebase ...`` beside cube.obj and map.png, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    nt.write_normal_map("map.png", MAP, bits=16)
    nt.write_mesh("cube.obj", CUBE)

    def run(line, status=0):
        found = main(["rebase", *line.split()])
        out, err = capfd.readouterr()
        assert (found, bool(err)) == (status, status == 2), err
        return err or out

    return run


def part(mesh=CUBE, name="paint", image="map.png", matrix=None, scale=1, **placement):
    texture = nt.Texture(image, Path(image), **placement)
    material = nt.Material(name, normal_texture=texture, normal_scale=scale)
    return nt.Part(name, mesh, np.eye(4) if matrix is None else matrix, material)


def shading(path, target):
    """At random places on every mapped part, with filtered texels, as a renderer would."""
    found = []
    for each in nt.read_scene(path, allow_outside=True):
        surface = MapFrame(target).mesh_surface(each.mesh, each.matrix)
        triangles = np.arange(len(surface.faces))[:, None]
        weights = np.random.default_rng(0).dirichlet((4, 4, 4), PLACES)
        texture, uvs = each.material.normal_texture, surface.uvs_at(triangles, weights)
        m = sample_texture(texture, texture_map(texture).normals("up"), uvs, each.mesh.uv_origin)
        m = nt.strength(m, each.material.normal_scale)
        found.append(surface.to_world(m, triangles, weights).reshape(-1, 3))
    return np.concatenate(found)


def shading_at_texels(path, target):
    """At every covered texel's centre, for an asset with one map."""
    image = texture_map(nt.read_scene(path)[0].material.normal_texture).normals("up")
    surface = prepare_surface(nt.read_mesh(path), target)
    raster = Raster(tile_coordinates(surface.uvs, "top-left", 1001), image.shape[1::-1])
    return np.concatenate(
        [
            surface.to_world(image.reshape(-1, 3)[band.texels], band.triangles, band.weights)
            for band in raster.fragments()
        ]
    )


def test_an_image_takes_each_engines_green_and_keeps_its_depth_and_alpha(run):
    texels = np.dstack([read_image("map.png"), np.full(MAP.shape[:2], 1234, np.uint16)])
    write_image("alpha.png", texels)
    printed = run("cube.obj --map alpha.png --from threejs --to unreal -o out.png")
    assert "alpha.png -> out.png: uint16, green down" in printed
    assert "ships no tangents" in printed
    expected = nt.rebase(MAP, CUBE, from_target="normalized", target="mikktspace").normals
    assert_within_angle(nt.read_normal_map("out.png", green="down"), expected, STEP)
    assert (read_image("out.png")[..., 3] == 1234).all()
    run("cube.obj --map out.png --from unreal --to threejs -o back.png")
    covered = nt.rebase(MAP, CUBE).covered
    assert_within_angle(nt.read_normal_map("back.png")[covered], MAP[covered], 2 * STEP)


def test_object_space_is_that_of_the_placed_node(run):
    turn = np.eye(4)[[2, 0, 1, 3]] @ MIRROR_X
    write_parts("a.glb", [part(shapes.plane(), matrix=turn)])
    run("a.glb --space object --axes x,-z,y --to unreal -o world.exr")
    x, y, z = np.moveaxis(MAP @ turn[:3, :3].T, -1, 0)
    assert_within_angle(nt.read_normal_map("world.exr"), np.dstack([x, -z, y]), STEP)
    run("a.glb --map world.exr --from-space object --from-axes x,-z,y --bits 16 -o b.glb")
    assert_within_angle(shading("b.glb", "blender"), shading("a.glb", "blender"), 2 * STEP)


@pytest.mark.parametrize("output", ["b.glb", "b.gltf"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": 0.4},
        {"matrix": np.diag([-2.0, 1, 3, 1])},
        {"uv_transform": np.array([[0, 0.9, 3], [-0.9, 0, 1], [0, 0, 1]])},
        {"uv_transform": np.array([[1, 0, 1], [0, 1, 0], [0, 0, 1]]), "wrap": ("mirror", "edge")},
    ],
)
def test_an_asset_shades_the_same_in_the_other_engine(run, output, options):
    write_parts("a.glb", [part(**options)])
    run(f"a.glb --to threejs -o {output}")
    before = shading("a.glb", "blender")
    assert angular_error(shading("a.glb", "threejs"), before).max() > 2
    assert_within_angle(shading(output, "threejs"), before, 0.1)
    assert File(Path(output)).spare_bytes() <= 8
    assert not list(Path().glob(".*"))


def test_shipped_tangents_become_mikktspace_in_place(run):
    mesh = shapes.shell(7, 5).with_tangents(method="average")
    write_parts("a.glb", [part(mesh)])
    before = shading("a.glb", "blender")
    assert "keeps its old tangents" in run("a.glb --tangents mikktspace -o out.png")
    assert "always green up" in run("a.glb --tangents mikktspace --to unreal --in-place")
    assert_mikktspace(nt.read_mesh("a.glb"))
    assert np.percentile(angular_error(shading("a.glb", "blender"), before), 95) < 0.1


def test_an_asset_takes_area_tangents_with_the_map_that_suits_them(run):
    mesh = shapes.shell(7, 5).with_tangents()
    write_parts("a.glb", [part(mesh)])
    assert "--method area" in run("a.glb --tangents area -o out.png")
    run("a.glb --tangents area -o b.glb")
    assert_within_angle(nt.read_mesh("b.glb").tangents, nt.tangents(mesh, method="area"), 0.01)
    errors = angular_error(shading("b.glb", "blender"), shading("a.glb", "blender"))
    assert np.percentile(errors, 95) < 0.1


def test_an_obj_becomes_glb_and_its_groups_share_their_tangents(run):
    mesh = shapes.shell(7, 5, quads=True)
    nt.write_mesh("a.obj", mesh)
    lines = Path("a.obj").read_text().splitlines()
    lines.insert(next(k for k, line in enumerate(lines) if line.startswith("f ")), "usemtl paint")
    lines.insert(-16, "g tail")
    Path("a.obj").write_text("\n".join(["mtllib a.mtl", "o shell", *lines]))
    Path("a.mtl").write_text("newmtl paint\nnorm map.png")
    expected = nt.rebase(MAP, mesh, target="godot").normals
    run("a.obj --to godot -o out.png")
    assert_within_angle(nt.read_normal_map("out.png"), expected, STEP)
    run("a.obj --to godot -o out.glb")
    head, _ = nt.read_scene("out.glb")
    assert_within_angle(texture_map(head.material.normal_texture).normals("up"), expected, 0.01)


@pytest.mark.parametrize("quads", ["fixed", "shortest"])
def test_a_bare_obj_and_its_map_become_a_glb_with_the_cut_that_the_map_is_for(run, quads):
    mesh = replace(shapes.shell(7, 5, quads=True), normals=None, normal_indices=None)
    nt.write_mesh("a.obj", mesh)
    lines = Path("a.obj").read_text().splitlines()
    lines.insert(-16, "g tail")
    Path("a.obj").write_text("\n".join(["o shell", *lines]))
    run(f"a.obj --map map.png --to threejs --quads {quads} -o out.glb")
    run("out.glb --from threejs --space object -o world.png")
    expected = nt.rebase(MAP, mesh, space="object").normals
    assert_within_angle(nt.read_normal_map("world.png"), expected, 0.01)


def test_usd_becomes_glb(run, shared):
    pytest.importorskip("pxr")
    shutil.copytree(shared / "assets/usd/FancyTeapot", ".", dirs_exist_ok=True)
    run("FancyTeapot.usd --map map.png --to threejs -o out.glb")
    expected = nt.rebase(MAP, nt.read_mesh("FancyTeapot.usd"), target="threejs")
    (teapot,) = nt.read_scene("out.glb")
    found = texture_map(teapot.material.normal_texture).normals("up")
    assert_within_angle(found[expected.covered], expected.normals[expected.covered], STEP)
    assert_valid_frames(teapot.mesh)


def test_a_gltfs_own_map_is_green_up_whatever_it_was_made_for(run):
    write_parts("a.glb", [part()])
    run("a.glb --from unreal --to unity -o out.png")
    assert_within_angle(nt.read_normal_map("out.png"), MAP, STEP)
    run("a.glb --map map.png --from unreal --to unity -o out.png")
    assert_within_angle(nt.read_normal_map("out.png", green="down"), MAP, STEP)


def test_what_is_not_done_is_said(run):
    assert "both frames are the same" in run("cube.obj --map map.png -o out.png")
    assert "both frames" not in run("cube.obj --map map.png --green down -o out.png")


def test_the_file_at_fault_is_named(run):
    run("cube.obj --map map.png --space object -o world.png")
    printed = run("cube.obj --map world.png -o out.png", 2)
    assert re.search(r"world.png: \d+% of it points into the surface; is it in object", printed)
    nt.write_mesh("bare.obj", nt.Mesh(np.eye(3)))
    printed = run("cube.obj --map map.png --onto bare.obj -o out.png", 2)
    assert printed.startswith("nexttan: bare.obj: has no visible mesh with UVs")
    assert not list(Path().glob("out*"))


def test_onto_a_file_of_another_format(run):
    nt.write_mesh("hard.glb", shapes.cube(quads=True))
    run("cube.obj --map map.png --onto hard.glb -o out.png")
    expected = nt.rebase(MAP, CUBE, onto=shapes.cube(quads=True))
    found = nt.read_normal_map("out.png")
    assert_within_angle(found[expected.covered], expected.normals[expected.covered], STEP)


def test_several_maps_conflicts_and_a_tiling_map_are_reported(run):
    for name in ("b.png", "c.png"):
        nt.write_normal_map(name, MAP[::2] if name == "b.png" else MAP[::4])
    floor = replace(shapes.plane(), uvs=shapes.plane().uvs * 8)
    parts = [part(), part(shapes.cube(), "trim"), part(name="../up", image="b.png")]
    write_parts(
        "a.glb",
        [
            *parts,
            part(floor, "floor", "c.png"),
            part(matrix=np.diag([1e-9, 1, 1, 1])),
        ],
    )
    printed = run("a.glb --to threejs -o out.png", 1)
    assert "need different values" in printed
    assert "c.png: left alone: the map repeats across the mesh" in printed
    assert "one UV island repeats it 8 times" in printed
    assert sorted(path.name for path in Path().glob("out*")) == ["out_paint.png", "out_up.png"]

    (file,) = json.loads(run("a.glb --to threejs --material trim -o one.png --json", 1))["files"]
    (shared,) = file["report"]["maps"]
    assert (shared["materials"], shared["path"]) == (["paint", "trim"], "one.png")
    assert 0.8 * shared["covered"] < shared["conflicts"] <= shared["covered"]
    run("a.glb --to threejs --material trim -o one.png --tolerance 20")
    report = nt.assets.rebase_asset("a.glb", "b.glb", target="threejs")
    assert pickle.loads(pickle.dumps(report)) == report
    assert File(Path("b.glb")).image(2) == Path("c.png").read_bytes()


def test_a_failure_at_the_second_map_writes_neither(run):
    Path("bad.png").write_bytes(Path("map.png").read_bytes()[:100])
    write_parts("a.glb", [part(), part(name="b", image="bad.png")])
    before = set(Path().iterdir())
    for output in ("out.png", "out.gltf"):
        assert "bad.png" in run(f"a.glb --to threejs -o {output}", 2)
    assert set(Path().iterdir()) == before


def test_a_batch_keeps_gltf_and_goes_on_past_a_bad_file(run, capfd):
    write_parts("a.glb", [part()])
    assert main(["rebase", "a.glb", "cube.obj", "--to", "godot", "-o", "out"]) == 1
    assert "2 files: 1 done, 1 failed" in capfd.readouterr().out
    run("a.glb --to godot -o out --format tga")
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.glb", "a.tga"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("map.png -o out.png", "A tiling map has no mesh"),
        ("cube.obj -o out.png", "has no normal map; name the image"),
        ("cube.obj --map lost.png -o out.png", "lost.png: No such file"),
        ("cube.obj --map map.png -o map.png", "map.png: is an input"),
        ("cube.obj --map map.png --in-place", "must end in"),
        ("cube.obj map.png -o out.png", "the image with normal_map (--map)"),
        ("cube.obj --map map.png --bits 32 -o out.glb", "out.glb: with 32 bits"),
        ("cube.obj --map map.png --space object -o out.dds", "needs three channels"),
        ("cube.obj --map map.png --space object --max-tilt 80 -o out.png", "no max_tilt"),
        ("cube.obj --map map.png --from-space object -o out.png", "in these axes"),
        ("cube.obj --map map.png -o no/out.glb", "does not exist"),
        ("cube.obj --map map.png --space object -o out.glb", "with object space, write an image"),
        ("cube.obj --map map.png --green down -o out.glb", "with green down"),
        ("cube.obj --map map.png --material oak -o out.png", "no material named 'oak'"),
        ("cube.obj --map map.png --tile 7 -o out.png", "tile is 7"),
        ("cube.obj --map map.png --to maya -o out.png", "invalid choice"),
    ],
)
def test_refusals(run, line, message):
    assert message in run(line, 2)
    assert sorted(path.name for path in Path().iterdir()) == ["cube.obj", "map.png"]


def test_a_public_tiling_map_is_refused(run, shared):
    shutil.copytree(shared / "assets/gltf/SheenCloth", "cloth")
    assert "the map repeats" in run("cloth/SheenCloth.gltf --to threejs -o out.png", 2)


@pytest.mark.validator
@pytest.mark.parametrize("output", ["out.glb", "out.gltf"])
def test_a_public_asset_stays_valid_and_shades_the_same(tmp_path, shared, output):
    shutil.copytree(shared / "assets/gltf/PolyHavenTeaSet", tmp_path, dirs_exist_ok=True)
    source, rebased = tmp_path / "tea_set_01_1k.gltf", tmp_path / output
    nt.assets.rebase_asset(source, rebased, target="threejs", bits=16)
    assert codes(validate(rebased)) <= codes(validate(source))
    before, after = shading_at_texels(source, "blender"), shading_at_texels(rebased, "threejs")
    assert angular_error(shading_at_texels(source, "threejs"), before).max() > 2
    assert_within_angle(after, before, STEP)

    # Between texels too, by area: many of its triangles are thinner than a texel.
    errors = angular_error(shading(rebased, "threejs"), shading(source, "blender"))
    a, b, c = np.moveaxis(prepare_surface(nt.read_mesh(source)).positions, 1, 0)
    areas = np.repeat(np.linalg.norm(np.cross(b - a, c - a), axis=1), PLACES)
    assert areas[errors >= 0.1].sum() < 0.01 * areas.sum()


def test_one_format_keeps_its_layout(run):
    nt.write_normal_map("two.png", MAP, channels=2)
    nt.write_normal_map("packed.png", MAP, channels="dxt5nm")
    nt.write_normal_map("signed.exr", MAP, signed=True)
    nt.write_normal_map("signed.dds", MAP, signed=True)
    run("cube.obj --map two.png --to unreal -o a.png")
    assert not read_image("a.png")[..., 2].any()
    run("cube.obj --map packed.png --to unreal -o a.png")
    assert (read_image("a.png")[..., 0] == 255).all()
    run("cube.obj --map signed.exr --input-range signed --to unreal -o a.exr")
    np.testing.assert_allclose(read_image("a.exr"), MAP * (1, -1, 1), atol=1e-4)
    run("cube.obj --map signed.exr --input-range signed --no-signed -o a.exr")
    np.testing.assert_allclose(read_image("a.exr"), (MAP + 1) / 2, atol=1e-4)
    assert "bc5-signed" in run("cube.obj --map signed.dds --to unreal -o a.dds")
    for options in "-o a.tga", "--channels 3 -o a.png", "--space object -o a.png":
        run(f"cube.obj --map two.png {options}")
        assert read_image(options.split()[-1])[..., 2].any()
