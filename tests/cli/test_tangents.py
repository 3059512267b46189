"""``nexttan tangents``, and through it the handling of many files that all commands share."""

import json
from pathlib import Path

import pytest

import nexttan as nt
from nexttan.cli import main
from tests import shapes

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"


@pytest.fixture(autouse=True)
def assets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    for name in ("a.obj", "deep/a.OBJ", "deep/b[1].obj", "._a.obj", "notes.txt"):
        Path("in", name).write_text(TRIANGLE)


@pytest.fixture
def run(capsys):
    return lambda line: (main(["tangents", *line.split()]), *capsys.readouterr())


def written():
    return sorted(path.as_posix() for path in Path().rglob("*.glb"))


def test_one_file(run):
    assert run("in/a.obj -o a.glb") == (
        0,
        f"{Path('in/a.obj')} -> a.glb\n"
        "  added tangents in 1 primitive: 1 triangle, 0 vertices added, 0 corners repaired\n",
        "",
    )
    assert nt.read_mesh("a.glb").tangents.tolist() == [[1, 0, 0, 1]] * 3


def test_area_weights(run):
    mesh = shapes.shell(7, 5)
    nt.write_mesh("a.obj", mesh)
    assert run("a.obj --method area -o a.glb")[0] == 0
    found = nt.read_mesh("a.glb").tangents
    nt.testing.assert_within_angle(found, nt.tangents(mesh, method="area"), 0.01)
    assert nt.analysis.angular_error(found, nt.tangents(mesh)).max() > 1


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("in -o out", ["out/a.glb", "out/deep/a.glb", "out/deep/b[1].glb"]),
        ("in/**/a.* -o out -j 2", ["out/a.glb", "out/deep/a.glb"]),
        ("in/a.obj in/deep/b[1].obj in/../in/a.obj -o out", ["out/a.glb", "out/b[1].glb"]),
        ("in/a.obj -o out/", ["out/a.glb"]),
        ("in/a.obj -o in", ["in/a.glb"]),
    ],
)
def test_where_outputs_go(run, line, expected):
    assert run(line)[0] == 0
    assert written() == expected


def test_a_link_gets_its_own_output_but_cannot_hide_an_input(run):
    nt.write_mesh("a.glb", nt.read_mesh("in/a.obj"))
    Path("link.glb").symlink_to("a.glb")
    assert "is an input" in run("a.glb -o link.glb")[2]
    assert "2 done" in run("*.glb -o out")[1]
    assert "1 done" in run("*.glb --in-place")[1]


def test_a_second_run_does_not_read_the_first_ones_output(run):
    assert run("in -o in/out") == run("in -o in/out")
    assert len(written()) == 3


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_bad_file_does_not_stop_the_rest(run, jobs):
    Path("in/broken.obj").write_text("v 1 2\n")
    status, out, err = run(f"in gone.obj -o out --jobs {jobs}")
    assert (status, out.splitlines()[-1], len(written())) == (1, "5 files: 3 done, 2 failed", 3)
    broken, gone = err.splitlines()
    assert broken.startswith(f"nexttan: {Path('in/broken.obj')}: line 1: too few numbers")
    assert gone.startswith("nexttan: gone.obj: ")


def test_json(run):
    status, out, _ = run("in/a.obj gone.obj -o out --json")
    report = json.loads(out)
    good, bad = report["files"]
    assert (status, report["failed"], good["error"], bad["report"]) == (1, 1, None, None)
    assert Path(good["destination"]) == Path("out/a.glb")
    assert good["report"]["primitives"][0]["action"] == "added"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in/a.obj in/deep/a.OBJ -o out", "would both be written to"),
        ("in/a.obj -o in/deep/../a.obj", "is an input"),
        ("in -o all.glb", "several inputs need a folder"),
        ("in/*.gltf -o out", "found no"),
        ("in/a.obj --in-place", "must end in .gltf or .glb"),
        ("in/a.obj -o a.glb --max-bytes 10", "max_bytes is 10"),
        ("gone.obj -o a.glb", "gone.obj"),
        ("x" * 300 + ".obj -o a.glb", "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_are_one_line_and_write_nothing(run, line, message):
    status, out, err = run(line)
    assert (status, out, err.count("\n"), written()) == (2, "", 1, [])
    assert message in err


def test_in_place_and_overwrite(run):
    nt.write_mesh("a.glb", nt.read_mesh("in/a.obj"))
    assert run("a.glb -o a.glb")[0] == 2
    assert "alone" in run("a.glb --in-place --normal-mapped-only")[1]
    assert nt.read_mesh("a.glb").tangents is None
    assert "added" in run("a.glb --in-place")[1]
    assert "alone" in run("a.glb --in-place")[1]
    assert "replaced" in run("a.glb --in-place --overwrite --max-bytes 1M")[1]


def test_names_from_a_file_reach_neither_the_terminal_nor_the_disk(run):
    Path("in/a.obj").write_text(f"{TRIANGLE}g ../\x1b]0;x\x07\nf 1 2 3\n")
    out = run("in/a.obj -o out/")[1]
    assert "left ../\\x1b]0;x\\x07 alone: no UVs" in out
    assert written() == ["out/a.glb"]
