"""A map without a mesh, findings in the picture, back faces, and many drawings of one asset."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._objects import Geometry
from nexttan.assets import preview_asset
from nexttan.assets._preview._easel import Easel
from nexttan.cli import main
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._scene import Use
from nexttan.io.scenes.gltf import write_parts
from nexttan.preview import Camera, _visibility
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.gltf_files import Builder
from tests.preview.mapped import mapped_part

pytestmark = pytest.mark.usefixtures("in_tmp_path")

FRONT, BEHIND = Camera(0, 0, fov=0), Camera(180, 0, fov=0)
RIGHT, UP = (0.6, 0, 0.8), (0, 0.6, 0.8)
CARD = nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1)


@pytest.mark.parametrize("target", ["blender", "threejs", "usd"])
def test_a_lone_map_lies_on_a_card_of_its_own_shape(target):
    nt.write_normal_map("map.png", [[RIGHT] * 8 + [UP] * 8] * 8, bits=16)
    views = preview_asset("map.png", target=target, camera=FRONT, size=40, mips=False)
    assert_within_angle(views.shading[20, [10, 30]], [RIGHT, UP], 0.01)
    wide, high = (views.covered.any(axis=axis).sum() for axis in (0, 1))
    assert abs(wide - 2 * high) <= 2 and views.notes == ()


def test_a_lone_map_on_a_sphere_takes_the_targets_green():
    nt.write_normal_map("map.png", [[UP]], bits=16, green="down")
    views = preview_asset("map.png", target="unreal", shape="sphere", camera=FRONT, size=41)
    assert_within_angle(views.shading[20, 20], UP, 0.1)
    assert_allclose(np.linalg.norm(views.position[views.covered], axis=1), 1, atol=0.01)
    assert views.front[views.covered].all()


def test_a_maps_layout_can_be_given():
    nt.write_normal_map("map.png", [[RIGHT]], bits=16)
    views = preview_asset("map.png", input_channels="y,x,z", camera=FRONT, size=8)
    assert_within_angle(views.shading[4, 4], UP, 0.01)


def test_a_lone_map_is_not_drawn_over():
    nt.write_normal_map("map.png", [[UP]])
    with pytest.raises(nt.InputError, match="is an input"):
        preview_asset("map.png", "map.png")


def write_faulty_card():
    """Its upper left triangle, whose middle is at (1/3, 2/3), has no area in UV."""
    positions = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 0, 0), (1, 1, 0), (0, 1, 0)]
    mesh = nt.Mesh(positions, uvs=[(0, 0), (1, 0), (1, 1), (0, 0), (0, 0), (0, 0)])
    matrix = np.eye(4)
    matrix[:3, 3] = 5, 0, 0
    write_parts("a.glb", [mapped_part(mesh, [[(0, 0, 1)]], matrix=matrix)])


@pytest.mark.parametrize("camera", [FRONT, Camera(40, 25)])
def test_a_finding_is_marked_where_it_is_seen(camera):
    write_faulty_card()
    grown = np.diag([2.0, 2, 2])
    views = preview_asset("a.glb", mark_findings=True, camera=camera, size=99, transform=grown)
    ((x, y, in_sight, _),) = [mark for mark in views.marks if "uv-degenerate" in mark[3]]
    assert in_sight
    assert_allclose(views.position[int(y), int(x)], (10 + 2 / 3, 4 / 3, 0), atol=0.04)
    assert preview_asset("a.glb", size=8).marks == ()


def test_findings_out_of_the_picture_are_named():
    write_faulty_card()
    camera = Camera(0, 0, center=(5.9, 0.1, 0), zoom=20)
    views = preview_asset("a.glb", mark_findings=True, camera=camera, size=16)
    assert views.marks == () and "uv-degenerate" in views.notes[-1]


def test_the_command_lists_its_marks(capsys):
    write_faulty_card()
    assert (
        main(
            ["preview", "a.glb", "--mark-findings", "--views", "lit", "--size", "32", "-o", "a.png"]
        )
        == 0
    )
    assert "1. " in (printed := capsys.readouterr().out) and "uv-degenerate" in printed


@pytest.mark.parametrize(
    ("target", "double_sided", "expected"),
    [
        ("threejs", True, (-0.6, 0, -0.8)),
        ("playcanvas", True, (0.6, 0, -0.8)),
        ("threejs", False, RIGHT),
    ],
)
def test_a_back_face(target, double_sided, expected):
    part = mapped_part(CARD, [[RIGHT]])
    material = dataclasses.replace(part.material, double_sided=double_sided)
    write_parts("a.glb", [dataclasses.replace(part, material=material)])
    views = preview_asset("a.glb", target=target, camera=BEHIND, size=8)
    assert_within_angle(views.shading[4, 4], expected, 0.01)
    assert_allclose(views.angle[4, 4], np.degrees(np.arccos(0.8)), atol=0.01)


def test_a_posed_skin_is_drawn_posed_unless_findings_are_marked(tmp_path):
    built, right = Builder(), np.uint8([[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]] * 2)
    built.primitive(JOINTS_0=right, WEIGHTS_0=np.float32([[1, 0, 0, 0]] * 6))
    built.json["skins"], built.json["scenes"] = [{"joints": [1, 2]}], [{"nodes": [0, 1, 2]}]
    built.json["nodes"] = [{"mesh": 0, "skin": 0}, {}, {"translation": [2, 0, 0]}]
    path = built.write(tmp_path / "a.glb")
    for mark_findings, width in ((False, 4), (True, 2)):
        views = preview_asset(path, camera=FRONT, size=64, mark_findings=mark_findings)
        assert_allclose(views.position[..., 0].max(), width, atol=0.1)
        assert any("is posed" in note for note in views.notes) == mark_findings


def test_an_easel_tells_what_is_in_sight():
    easel = Easel([Use("ball", Geometry.of(shapes.sphere(32, 16)))], MapFrame(), DEFAULT_LIMITS)
    points = [(0, 0, 1), (0, 0, -1), (9, 0, 0)]
    places, in_sight = easel.draw(Camera(0, 0), (64, 32)).locate(points)
    assert_allclose(places[:2], [(32, 16)] * 2, atol=0.01)
    assert in_sight.tolist() == [True, False, False]
    assert easel.draw(BEHIND, 32).locate(points)[1].tolist() == [False, True, False]


@pytest.mark.parametrize("camera", [Camera(), Camera(10, 5, fov=120, zoom=3)])
def test_instances_that_share_a_tree_look_like_copies(camera, monkeypatch):
    geometry, random, uses = Geometry.of(shapes.torus(32, 12)), np.random.default_rng(1), []
    for _ in range(12):
        matrix = np.eye(4)
        matrix[:3] = random.normal(size=(3, 4)) * (1, 1, 1, 3) + (0, 0, 0, 1e4)
        uses.append(Use("ring", geometry, matrix))
    easel = Easel(uses, MapFrame(), DEFAULT_LIMITS)
    shared = easel.draw(camera, 64).views
    monkeypatch.setattr(_visibility, "_INSTANCED", range(0))
    monkeypatch.setattr(
        type(easel.draw(camera, 1).lens), "pixels_around", lambda *_: np.arange(4096)
    )
    copied = easel.draw(camera, 64).views
    assert shared.covered.sum() > 300 and (shared.front == copied.front).all()
    assert_allclose(shared.shading, copied.shading, atol=1e-3)
