import json
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import main
from nexttan.io.images.oiio import read_image
from nexttan.preview import Camera
from tests import shapes
from tests.normal_models import rolling_normals


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs ``nexttan preview ...`` beside a.obj and map.png, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    nt.write_mesh("a.obj", shapes.shell(24, 8))
    nt.write_normal_map("map.png", rolling_normals(16, 16))

    def run(line, status=0):
        found = main(["preview", "--size", "24", *line.split()])
        out, err = capfd.readouterr()
        assert (found, bool(err)) == (status, bool(status)), err
        return err if status else out

    return run


def test_it_draws_a_sheet_and_says_what_is_on_it(run):
    assert run("a.obj -o sheet.png --map map.png --target unreal").splitlines() == [
        "a.obj -> sheet.png",
        "  a.obj: unreal (mikktspace basis), map map.png, green down, strength 1",
        "  note: 1 part has no tangents, so MikkTSpace's are shown",
    ]
    assert min(read_image("sheet.png").shape[:2]) > 3 * 256


def test_every_option_reaches_the_function(run):
    run(
        "a.obj -o command.png --views lit --size 32x24 --part a --target godot --tangents average "
        "--map map.png --green down --strength 2 --no-mips --detail map.png --detail-green up "
        "--detail-tile 3x2 --detail-strength 0.5 --camera -50 10 --center 1 0 0 --zoom 1.5 "
        "--fov 50 --up z --light 20 -10 --roughness 0.5 --scale -1 2 1 --rotate 90 90 0"
    )
    nt.assets.preview_asset(
        *("a.obj", "function.png"),
        **{"views": "lit", "size": (32, 24), "name": "a", "target": "godot", "tangents": "average"},
        **{"normal_map": "map.png", "green": "down", "strength": 2, "mips": False},
        **{
            "detail": "map.png",
            "detail_green": "up",
            "detail_tile": (3, 2),
            "detail_strength": 0.5,
        },
        camera=Camera(-50, 10, center=(1, 0, 0), zoom=1.5, fov=50, up="z"),
        light=(20, -10),
        roughness=0.5,
        transform=[[0, 2, 0], [0, 0, -1], [1, 0, 0]],
    )
    command, function = (np.int16(read_image(f"{name}.png")) for name in ("command", "function"))
    assert np.abs(command - function).max() <= 1


def test_a_position_is_taken_as_check_prints_it(run):
    run("a.obj -o exponent.png --views lit --center -2.5e-05 -1e+00 -.5")
    run("a.obj -o plain.png --views lit, --center -0.000025 -1 -0.5")
    assert np.array_equal(read_image("exponent.png"), read_image("plain.png"))


def test_a_batch_names_its_sheets_apart_from_textures(run):
    nt.write_mesh("a.glb", shapes.plane())
    files = json.loads(run("a.obj a.glb -o . --no-map --views lit --json"))["files"]
    assert [file["destination"] for file in files] == ["a.obj.preview.png", "a.glb.preview.png"]
    assert files[1]["report"]["caption"] == "a.glb: blender (mikktspace basis), no map"
    assert Path("a.glb.preview.png").is_file()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.obj -o map.png --map map.png", "is an input"),
        ("a.obj -o map.png --detail map.png", "is an input"),
        ("a.obj -o s.png --map gone.png", "gone.png"),
        ("a.obj -o s.png --map map.png --no-map", "not allowed with"),
        ("a.obj -o s.png --views lit,depth", "'depth'"),
        ("a.obj -o s.png --scale 0 1 1", "singular"),
        ("a.obj -o s.png --camera 0 100", "elevation"),
        ("a.obj -o s.png --size 1.5", "whole number"),
        ("a.obj -o s.png --size 5000", "size is 5,000 x 5,000"),
        ("a.obj --in-place", "-o"),
        ("map.png --map map.png -o s.png", "is an image"),
    ],
)
def test_bad_usage_is_one_line_and_writes_nothing(run, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    error = run(line, status=2)
    assert message in error and error.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_assets_own_texture_is_not_replaced(run):
    Path("a.obj").write_text("mtllib a.mtl\nusemtl m\n" + Path("a.obj").read_text())
    Path("a.mtl").write_text("newmtl m\nnorm map.png\n")
    assert "is an input" in run("a.obj -o map.png", status=2)
