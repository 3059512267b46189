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

BAKE = {"size": 256, "bits": 16, "front": 1, "back": 1}
WRONG_MAP = {"seam", "green-inverted", "red-inverted"}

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


def rounded_cube():
    def surface(longitude, latitude):
        directions = shapes.sphere_point(longitude, latitude)
        bumps = 1.03 + 0.02 * np.sin(11 * directions + 1).prod(axis=-1)
        return directions * (bumps / np.linalg.norm(directions, 12, axis=-1))[:, None]

    ranges = {"u_range": (-np.pi, np.pi), "v_range": (-np.pi / 2, np.pi / 2)}
    return nt.mapping.parametric_mesh(surface, 160, 80, **ranges)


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


def codes(path, target, **options):
    findings = nt.assets.check_asset(path, target=target, **options).findings
    return {finding.code for finding in findings if finding.severity != "info"}


@each_of(UNDER_NODES)
def test_a_bake_passes_the_check(target, case, tmp_path):
    low = write_case(tmp_path, ".glb", case)
    write_parts("high.glb", [nt.Part("part", rounded_cube(), np.diag([*case.scale, 1.0]))])
    nt.assets.bake_asset(low, "high.glb", "a.png", target=target, **BAKE)
    assert not codes(low, target, normal_map="a.png") & WRONG_MAP


def test_the_check_finds_the_seams_that_only_the_engines_scaling_opens(tmp_path):
    low = write_case(tmp_path, ".glb", UNEVEN)
    write_parts("high.glb", [nt.Part("part", rounded_cube(), np.diag([*UNEVEN.scale, 1.0]))])
    nt.assets.bake_asset(low, "high.glb", "a.png", target="unity", **BAKE)
    assert "seam" not in codes(low, "unity", normal_map="a.png")
    assert "seam" in codes(low, "filament", normal_map="a.png")


@pytest.mark.parametrize("has_tangents", [True, False])
@pytest.mark.parametrize("target", ["gltf", "threejs"])
def test_the_check_turns_with_a_texture_where_the_engine_does(target, has_tangents, tmp_path):
    """The texture is mirrored, and so are its image and its texels."""
    case = Case(turn=(0, 1, -1), has_tangents=has_tangents)
    write_parts("high.glb", [nt.Part("part", rounded_cube())])
    low = write_case(tmp_path, ".glb", case._replace(turn=None))
    made_for = "derivative" if (target, has_tangents) == ("threejs", False) else target
    nt.assets.bake_asset(low, "high.glb", "a.png", target=made_for, **BAKE)
    path = write_case(tmp_path, ".glb", case, nt.read_normal_map("a.png")[::-1] * (1, -1, 1))
    assert bool(codes(path, target) & WRONG_MAP) == (target == "threejs" and has_tangents)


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
