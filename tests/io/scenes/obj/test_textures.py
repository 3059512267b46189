"""What the images of an MTL file turn out to be."""

import sys
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import add_tangents
from nexttan.io.images.oiio import image_bytes

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
HEIGHTS = np.arange(256, dtype=np.uint8).reshape(16, 16, 1)
NORMALS = np.full((16, 16, 3), [128, 128, 255], np.uint8)
ON_BLACK = NORMALS * (HEIGHTS > 40)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.obj").write_text(f"mtllib a.mtl\nusemtl m\n{TRIANGLE}")


def write(keyword, name, texels):
    Path(name).write_bytes(image_bytes(texels, name))
    Path("a.mtl").write_text(f"newmtl m\n{keyword} {name}\n")


def converted():
    notes = add_tangents("a.obj", "a.glb").notes
    return nt.read_scene("a.glb")[0].material.normal_texture is not None, " ".join(notes)


@pytest.mark.parametrize("keyword", ["bump", "map_Bump"])
@pytest.mark.parametrize("name", ["h.png", "h.jpg", "h.tga"])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_grey_bump_is_no_normal_map(keyword, name, channels):
    write(keyword, name, HEIGHTS.repeat(channels, axis=2))
    is_mapped, notes = converted()
    assert not is_mapped and f"{name} is grey" in notes
    assert [slot for slot, _ in nt.read_scene("a.obj")[0].material.other_textures] == [
        keyword.lower()
    ]


@pytest.mark.parametrize("keyword", ["bump", "map_Kn"])
@pytest.mark.parametrize("texels", [NORMALS, ON_BLACK, NORMALS.astype(np.uint16) * 257])
def test_a_normal_map_reaches_the_glb(keyword, texels):
    write(keyword, "n.png", texels)
    assert converted() == (True, "")


@pytest.mark.parametrize(
    ("texels", "is_mapped", "is_unseen"),
    [(NORMALS, True, False), (HEIGHTS, False, False), (HEIGHTS.repeat(3, axis=2), True, True)],
)
def test_without_a_decoder_what_cannot_be_told_is_said(monkeypatch, texels, is_mapped, is_unseen):
    write("bump", "b.png", texels)
    monkeypatch.setitem(sys.modules, "OpenImageIO", None)
    found, notes = converted()
    assert (found, "unseen" in notes) == (is_mapped, is_unseen)


@pytest.mark.parametrize("keyword", ["bump", "norm", "map_Kd"])
@pytest.mark.parametrize("name", ["a.obj", "a.mtl", "n.png"])
def test_a_git_lfs_pointer_is_named(keyword, name):
    write(keyword, "n.png", NORMALS)
    Path(name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    with pytest.raises(nt.FileError, match=f"{name}: is a Git LFS pointer"):
        converted()
