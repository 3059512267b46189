"""Names from a file put no escape code on the terminal, and choose no output's place."""

import sys

import pytest

from nexttan.cli import main
from tests import usd_files
from tests.gltf_files import PNG, Builder, data_uri

ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e\x7f"
NAME = f"../../escaped/{ESCAPES}"
FILE_STEM = "a" if sys.platform == "win32" else f"a{ESCAPES}\n"

#: Each command that reads an asset, which is IN. Into an image, two write a file a material.
COMMANDS = [
    "tangents IN -o out/",
    "tangents IN -o out/a.gltf",
    "check IN",
    "preview IN -o out/ --size 16 --views lit",
    "bake IN IN -o out/a.png --size 8",
    "bake IN IN -o out/a.gltf --size 8",
    "rebase IN -o out/a.png --to threejs",
    "rebase IN -o out/a.gltf --to threejs",
]


def gltf_with_two_maps(folder):
    built = Builder()
    for name, image in ((NAME, PNG), (f"../{NAME}", PNG + b"another")):
        material = {"name": name, "normalTexture": {"index": built.texture(data_uri(image))}}
        built.primitive(fields={"material": built.add("materials", material)})
    for item in (item for table in ("nodes", "meshes", "images") for item in built.json[table]):
        item["name"] = NAME
    return built.write(folder / f"{FILE_STEM}.glb")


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


def usd_with_names(folder):
    """A prim's name is an identifier, but what it points to is free text."""
    quoted = "".join(f"\\x{byte:02x}" for byte in NAME.encode())
    return usd_files.write(
        folder / f"{FILE_STEM}.usda",
        usd_files.material("M", file="../../escaped/\u202e.png", uvs=quoted),
        usd_files.quads(usd_files.ST, usd_files.bound("M")),
    )


def usd_with_a_bad_name(folder):
    return usd_files.write(folder / f"{FILE_STEM}.usda", usd_files.quads(name=NAME))


SOUND = [gltf_with_two_maps, gltf_with_names, obj_with_names, usd_with_names]
BAD = [gltf_with_a_bad_name, obj_with_a_bad_name, usd_with_a_bad_name]


@pytest.fixture
def run_safely(tmp_path, monkeypatch, capfd):
    """Runs a command on the file that `make` writes, and gives its status and its files."""
    work = tmp_path / "deep/down"
    for folder in (work / "in", work / "out", tmp_path / "escaped", tmp_path / "deep/escaped"):
        folder.mkdir(parents=True)
    monkeypatch.chdir(work)

    def run(command, make):
        source = str(make(work / "in"))
        before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        status = main([source if word == "IN" else word for word in command.split()])
        printed = "".join(capfd.readouterr())
        assert printed and printed.replace("\n", "").isprintable(), ascii(printed)
        assert all(path.read_bytes() == data for path, data in before.items())
        written = {path for path in tmp_path.rglob("*") if path.is_file()} - before.keys()
        assert all(path.parent == work / "out" and path.name.startswith("a") for path in written)
        return status, written

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_does_its_work_whatever_the_names(run_safely, command):
    status, written = run_safely(command, gltf_with_two_maps)
    assert status == 0 or command == "check IN"
    assert bool(written) == (" -o " in command)
    if "a.png" in command:
        assert len(written) == 2


@pytest.mark.heavy
@pytest.mark.parametrize("options", ["", "--json"])
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("make", SOUND + BAD)
def test_names_in_reports_and_errors(run_safely, make, command, options):
    status, written = run_safely(f"{command} {options}", make)
    if make in BAD:
        assert status != 0 and not written
    elif command == "tangents IN -o out/":
        assert status != 2 and written
