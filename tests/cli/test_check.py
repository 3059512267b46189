import json
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.cli import main
from tests.assets.check.planting import (
    BUMPS,
    SHEET,
    SMOOTH_CUBE,
    asset,
    baked_cube,
    corners,
    stored,
)
from tests.image_files import write_image

PICTURE = np.full((8, 8, 3), (200, 60, 30), np.uint8)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs ``nexttan ...``, checks the status, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    nt.write_normal_map("up.png", BUMPS)
    nt.write_normal_map("down.png", BUMPS, green="down")

    def run(line, status):
        found = main(line.split())
        out, err = capfd.readouterr()
        assert found == status, out + err
        assert status != 2 or (not out and err.count("\n") == 1)
        return out + err

    return run


def test_only_errors_and_warnings_fail(run):
    assert "no findings" in run("check up.png", 0)
    assert "error green-inverted" in run("check down.png", 1)
    run("check down.png --green down", 0)
    run("check down.png --ignore seam --ignore green-inverted", 0)
    nt.write_normal_map("m.dds", BUMPS)
    assert "info two-channels" in run("check m.dds", 0)


def test_json(run):
    Path("bad.glb").write_bytes(b"glTF")
    printed = run("check up.png down.png bad.glb --json", 1)
    report = json.JSONDecoder().raw_decode(printed)[0]
    good, wrong, bad = report["files"]
    maps = [{"name": "up.png", "width": 128, "height": 128, "green": "up", "layout": "x,y,z"}]
    assert good == {"path": "up.png", "findings": [], "maps": maps, "strict": False, "error": None}
    fields = "code severity message fix where count degrees position fixable known"
    assert list(wrong["findings"][0]) == fields.split()
    assert (bad["findings"], report["failed"]) == ([], 1) and "bad.glb" in bad["error"]


def test_a_folders_other_images_are_passed_over(run):
    Path("down.png").unlink()
    write_image("wall_colour.png", PICTURE)
    assert "passed over: wall_colour.png\n2 files: 1 done, 1 passed over" in run("check .", 0)
    run("check wall_colour.png", 1)
    write_image("wall_nor_gl_1k.png", PICTURE)
    assert run("check .", 1).endswith("3 files: 2 done (1 with problems), 1 passed over\n")


def test_a_fix_that_undoes_itself_is_printed_once(run):
    asset(corners(SMOOTH_CUBE), baked_cube() * (1, -1, 1))
    printed = run("check a.gltf", 1)
    assert "warning seam" in printed and "fix: that of green-inverted, above" in printed
    assert printed.count("nexttan map convert map.png --in-place") == 1


def test_names_from_files_stay_text(run):
    path = asset(corners(SMOOTH_CUBE) | {"TANGENT": None}, baked_cube())
    path.write_text(path.read_text().replace("thing", r"{degrees}\u001b[2J"))
    assert r"in:  {degrees}\x1b[2J" in run("check a.gltf", 1)


def test_an_image_is_judged_once_through_its_asset(run):
    Path("up.png").unlink(), Path("down.png").unlink()
    asset()
    assert "2 files: 1 done, 1 covered by an asset" in run("check . --target unreal", 0)
    assert "no findings" in run("fix . --in-place --target unreal", 0)
    run("check map.png --target unreal", 1)


def test_strict_fails_on_what_was_not_checked(run):
    Path("down.png").rename("hero.blend")
    Path("notes.txt").touch()
    assert "3 files: 2 done, 1 passed over" in run("check .", 0)
    assert ".blend files are not read" in run("check . --strict", 1)


def test_a_map_outside_the_folder_is_not_checked(run):
    Path("in").mkdir()
    path = asset(name="in/a.gltf")
    path.write_text(path.read_text().replace("map.png", "../up.png"))
    assert "--allow-outside" in run("check in", 0)
    run("check in --strict", 1)
    run("check in --strict --allow-outside", 0)


def test_a_baseline_fails_only_on_what_is_new(run):
    Path("old.json").write_text(run("check . --json", 1))
    assert "green-inverted (known)" in run("check . --baseline old.json", 0)
    Path("down.png").rename("new.png")
    run("check . --baseline old.json", 1)


def test_fix_says_what_it_changed_and_what_is_left(run):
    attributes = corners(SHEET)
    attributes["TEXCOORD_0"][:6] = 0
    asset(attributes, BUMPS * (1, -1, 1))
    assert "would fix green-inverted: inverted green" in run("fix a.gltf --dry-run", 1)
    printed = run("fix a.gltf -o out/", 1)
    assert "fixed green-inverted" in printed and "warning uv-degenerate" in printed
    (file,) = json.loads(run("fix down.png --in-place --json", 0))["files"]
    assert (file["written"], file["fixes"][0]["action"]) == (["down.png"], "inverted green")


def test_a_map_that_is_tagged_srgb(run):
    nt.write_normal_map("m.ktx2", BUMPS, compression="none", channels="x,y,z,1", mips=False)
    linear = Path("m.ktx2").read_bytes()
    tagged, descriptor = bytearray(linear), int.from_bytes(linear[48:52], "little")
    tagged[12], tagged[descriptor + 14] = 43, 2  # R8G8B8A8_SRGB, and the transfer function
    Path("m.ktx2").write_bytes(tagged)
    assert "error srgb-tagged" in run("check m.ktx2", 1)
    run("fix m.ktx2 --in-place", 0)
    assert Path("m.ktx2").read_bytes()[12] == linear[12] == 37


def test_a_stated_layout_is_heeded_and_kept(run):
    write_image("m.png", stored(BUMPS[..., [1, 0, 2]]))
    assert "channels y,x,z" in run("check m.png --input-channels y,x,z", 0)
    assert "inverted green" in run("fix m.png --in-place --input-channels=-y,x,z", 0)
    run("check m.png --input-channels y,x,z --green down", 0)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check nothing.glb", "nothing.glb"),
        ("check nothing.ktx2", "nothing.ktx2"),
        ("check up.png --baseline down.png", "--json"),
        ("check up.png --report page.txt", ".html"),
        ("fix a.glb", "--in-place"),
        ("fix a.glb -o a.glb", "is an input"),
        ("fix a.glb -o a.png", ".glb"),
        ("fix a.glb -o none/a.glb", "does not exist"),
        ("check empty.png", "empty.png"),
        ("check notes.txt", "must end in"),
        ("check up.png --map down.png", "needs a mesh"),
        ("check a.glb --map nothing.png", "nothing.png"),
        ("check up.png --max-bytes 10", "max"),
        ("map convert a.glb --in-place --image other", "images[0]"),
        ("map convert up.png --in-place --image other", ".gltf"),
        ("map convert m.dds -o m.png --undo unsigned-z", "has no z"),
    ],
)
def test_bad_input(run, line, cause):
    Path("empty.png").touch()
    nt.write_normal_map("m.dds", BUMPS)
    before = asset(name="a.glb").read_bytes()
    assert cause in run(line, 2)
    assert Path("a.glb").read_bytes() == before
