"""An asset that is reached through a symbolic link is the real one, with the real one's files."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._scene import Texture
from nexttan.io.asset import open_asset
from tests import fbx_files, shapes

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OLD, NEW = [0, 0.6, 0.8], [0.6, 0, 0.8]


def give_map(path, normal):
    nt.write_normal_map("n.png", np.tile(normal, (4, 4, 1)))
    with open_asset(path, DEFAULT_LIMITS) as asset:
        texture = Texture("n.png", data=Path("n.png").read_bytes())
        asset.set_texture(asset.uses[0].material, "normal", texture)
        asset.save(path)


def normal_of(path):
    return nt.read_normal_map(nt.read_scene(path)[0].material.normal_texture)[0, 0]


@pytest.fixture(params=["a.fbx", "a.obj"])
def real(request):
    path = Path("real", request.param)
    for folder in "real", "links":
        Path(folder).mkdir()
    if path.suffix == ".fbx":
        fbx_files.tile()[0].save(path)
    else:
        nt.write_mesh(path, shapes.plane())
    return path


def link_to(file):
    link = Path("links", file.name)
    link.symlink_to(file.resolve())
    return link


@pytest.mark.parametrize("has_map", [True, False])
def test_new_files_go_beside_the_real_one(real, has_map):
    link = link_to(real)
    if has_map:
        give_map(real, OLD)
        assert_allclose(normal_of(link), OLD, atol=0.01)
    give_map(link, NEW)
    assert (list(link.parent.iterdir()), link.is_symlink()) == ([link], True)
    assert_allclose(normal_of(real), NEW, atol=0.01)


def test_a_store_of_hashed_files_has_the_siblings_beside_the_link(real):
    give_map(real, OLD)
    for number, file in enumerate(list(real.parent.iterdir())):
        hashed = file.rename(file.with_stem(str(number)))
        if file == real:
            Path("links", file.name).symlink_to(hashed.resolve())
        else:
            hashed.rename(Path("links", file.name))
    assert_allclose(normal_of(Path("links", real.name)), OLD, atol=0.01)


def test_a_stage_whose_names_lead_to_the_same_files_from_both_places():
    usd = pytest.importorskip("tests.usd_files")
    for folder in "real", "links":
        Path(folder).mkdir()
    nt.write_normal_map("old.png", np.tile(OLD, (4, 4, 1)))
    prims = usd.quads(usd.ST, usd.bound("M")), usd.material("M", "../old.png")
    link = link_to(usd.write(Path("real/a.usda"), *prims))
    give_map(link, NEW)
    assert list(link.parent.iterdir()) == [link]
    assert_allclose(normal_of("real/a.usda"), NEW, atol=0.01)
