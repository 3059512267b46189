"""`bake`, `rebase` and `check` follow the same rules as `preview`, which tests/engines proves."""

import numpy as np
import pytest

import nexttan as nt
from nexttan.io.scenes.gltf import write_parts
from tests import shapes
from tests.engines.scenes import Case, write_case
from tests.normal_models import degrees_between

pytestmark = pytest.mark.usefixtures("in_tmp_path")

MIRROR, UNEVEN = Case(scale=(-1, 1, 1)), Case(scale=(1.5, 1, 0.6))
TURNED, BARE = Case(turn=(90, 1, 1)), Case(has_tangents=False)

#: Each rule, in an engine that has it.
UNDER_NODES = {
    "threejs, mirror": ("threejs", MIRROR),
    "gltf, mirror": ("gltf", MIRROR),
    **{
        f"{target}, uneven": (target, UNEVEN)
        for target in ("blender", "babylon", "playcanvas", "cesium", "filament", "usd")
    },
}
RULES = UNDER_NODES | {
    "gltf, turned": ("gltf", TURNED),
    "usd, turned": ("usd", TURNED),
    "threejs, turned and bare": ("threejs", TURNED._replace(has_tangents=False)),
    "cesium, bare": ("cesium", BARE),
}


def each_of(rules):
    return pytest.mark.parametrize(("target", "case"), rules.values(), ids=rules)


def views(path, target, **options):
    return nt.assets.preview_asset(path, target=target, size=48, mips=False, **options)


def error(seen, expected):
    return np.percentile(degrees_between(seen.shading, expected)[seen.covered], 95)


def bake_flat(case, target, folder):
    """The smooth cube of `case`, and a map with which `target` shades its sides flat."""
    low = write_case(folder, ".glb", case)
    write_parts("high.glb", [nt.Part("part", shapes.cube(), np.diag([*case.scale, 1.0]))])
    nt.assets.bake_asset(low, "high.glb", "baked.png", target=target, size=192, bits=16)
    return low


@each_of(UNDER_NODES)
def test_a_bake_is_flat_in_the_preview(target, case, tmp_path):
    seen = views(bake_flat(case, target, tmp_path), target, normal_map="baked.png")
    assert error(seen, seen.geometric) < 0.3


@each_of(UNDER_NODES)
def test_a_bake_has_no_seams_in_the_check(target, case, tmp_path):
    """A sphere has one seam, from pole to pole."""
    low = write_case(tmp_path, ".glb", case)
    write_parts("high.glb", [nt.Part("part", shapes.sphere(64, 32), np.diag([*case.scale, 1.0]))])
    nt.assets.bake_asset(low, "high.glb", "baked.png", target=target, size=192, bits=16, back=2)
    report = nt.assets.check_asset(low, normal_map="baked.png", target=target)
    assert [finding for finding in report.findings if finding.code == "seam"] == []


@each_of(RULES)
def test_a_rebase_from_the_engine_keeps_its_preview(target, case, tmp_path):
    path = write_case(tmp_path, ".glb", case)
    nt.assets.rebase_asset(path, "b.glb", from_target=target, target="orthonormal", bits=16)
    assert error(views("b.glb", "orthonormal"), views(path, target).shading) < 0.3


@each_of({name: rule for name, rule in RULES.items() if rule[0] != "usd"})
def test_a_rebase_to_the_engine_keeps_the_preview(target, case, tmp_path):
    path = write_case(tmp_path, ".glb", case)
    nt.assets.rebase_asset(path, "b.glb", from_target="orthonormal", target=target, bits=16)
    assert error(views("b.glb", target), views(path, "orthonormal").shading) < 0.3
