"""Good assets pass the check, and its arguments are heeded."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import check_asset
from nexttan.assets._check._findings import CODES
from tests import shapes
from tests.assets.check.planting import (
    FLAT,
    HARD_CUBE,
    SHEET,
    SMOOTH_CUBE,
    asset,
    baked_cube,
    codes,
    corners,
    only,
)
from tests.gltf_files import Builder

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize("target", ["blender", "threejs", "godot", "orthonormal", "derivative"])
def test_good_assets_have_no_findings(target):
    assert codes(asset(), target=target) == []
    assert codes(asset(corners(HARD_CUBE)), target=target) == []
    assert codes(asset(corners(shapes.torus()), FLAT), target=target) == []
    assert codes(asset(corners(SMOOTH_CUBE), baked_cube(target)), target=target) == []


def test_mirrored_uvs_and_mirrored_nodes_are_no_fault():
    folded = replace(SHEET, uvs=np.abs(2 * SHEET.uvs - 1))
    assert codes(asset(corners(folded), node={"scale": [-1, 1, 1]})) == []


def test_the_docs_list_every_code():
    page = (Path(__file__).parents[3] / "docs/checks.md").read_text()
    rows = [line.split("`")[1] for line in page.splitlines() if line.startswith("| `")]
    assert [row for row in rows if row in CODES] == list(CODES)


def test_a_file_without_faces_is_not_checked():
    only(Builder().primitive(fields={"mode": 0}).write(Path("a.glb")), "not-checked", "info")


def test_progress_reaches_its_total():
    steps = []
    check_asset(asset(), progress=lambda *step: steps.append(step))
    assert steps == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    "options", [{"target": "maya"}, {"green": "left"}, {"ignore": ["seams"]}, {"max_bytes": -1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(nt.InputError, match=next(iter(options))):
        check_asset(asset(), **options)
