"""Names from a file put no escape code on the terminal, and choose no output's place."""

import sys

import pytest

from nexttan.cli import main
from tests.gltf_files import Builder

ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e\x7f"
NAME = f"../../escaped/{ESCAPES}"
FILE_STEM = "a" if sys.platform == "win32" else f"a{ESCAPES}\n"

#: Each command that reads an asset, with the options that make it write.
COMMANDS = [["tangents", "-o", "out/"], ["tangents", "-o", "out/a.gltf"]]


def gltf_with_names(folder):
    built = Builder()
    material = {"name": NAME, "normalTexture": {"index": built.texture(f"{NAME}.png")}}
    built.primitive(fields={"material": built.add("materials", material)})
    built.primitive(TEXCOORD_0=None)
    built.uses(NAME)
    for table in ("nodes", "meshes", "scenes", "images", "accessors", "bufferViews"):
        built.json[table][0]["name"] = NAME
    return built.write(folder / f"{FILE_STEM}.gltf", uri="../in/b.bin")


def gltf_with_a_bad_name(folder):
    built = Builder().primitive()
    built.json["meshes"][0]["primitives"][0]["attributes"][NAME] = NAME
    return built.write(folder / f"{FILE_STEM}.glb")


def obj_with_names(folder):
    (folder / "a.mtl").write_text(f"newmtl {NAME}\nmap_Bump {NAME}.png\n", "utf-8")
    labels = "".join(f"{keyword} {NAME}\n" for keyword in ("mtllib", "o", "g", "usemtl"))
    faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\ng b\nf 1 2 3\n"
    path = folder / f"{FILE_STEM}.obj"
    path.write_text(f"mtllib a.mtl\n{labels}{faces}", "utf-8")
    return path


def obj_with_a_bad_name(folder):
    path = folder / f"{FILE_STEM}.obj"
    path.write_text(f"v 0 0 {ESCAPES}\n", "utf-8")
    return path


@pytest.mark.parametrize("as_json", [[], ["--json"]], ids=["text", "json"])
@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
@pytest.mark.parametrize(
    "make", [gltf_with_names, gltf_with_a_bad_name, obj_with_names, obj_with_a_bad_name]
)
def test_names(tmp_path, monkeypatch, capfd, make, command, as_json):
    work = tmp_path / "deep/down"
    for folder in (work / "in", work / "out", tmp_path / "escaped", tmp_path / "deep/escaped"):
        folder.mkdir(parents=True)
    monkeypatch.chdir(work)
    source = make(work / "in")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    status = main([command[0], str(source), *command[1:], *as_json])
    printed = "".join(capfd.readouterr())
    assert (status == 2) == ("bad" in make.__name__), printed
    assert printed.replace("\n", "").isprintable()
    assert printed
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert path.parent == work / "out" or path.read_bytes() == before[path]
        assert path in before or path.name.startswith("a")
