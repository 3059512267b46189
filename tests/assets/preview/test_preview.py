import dataclasses
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan.assets import preview_asset
from nexttan.io.images.oiio import read_image
from nexttan.io.scenes.gltf import write_parts
from nexttan.preview import Camera
from tests import shapes
from tests.normal_models import degrees_between, rolling_normals, unit
from tests.preview.mapped import mapped_part

FRONT = Camera(0, 0, fov=0)
RIGHT, UP, FLAT = (0.6, 0, 0.8), (0, 0.6, 0.8), (0, 0, 1)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def moved(x):
    return np.eye(4) + x * np.eye(4, k=3)


def row_of_cards(path, count, **options):
    """The shading in the middle of each of `count` cards that stand side by side."""
    views = preview_asset(path, camera=FRONT, size=(16 * count, 16), **options)
    return views.shading[8, 8::16], views


@pytest.fixture
def cards():
    card = shapes.plane()
    right = mapped_part(card, [[RIGHT]], name="right")
    parts = [
        right,
        mapped_part(card, [[UP]], name="up", matrix=moved(1), scale=2),
        dataclasses.replace(right, name="again", matrix=moved(2)),
        nt.Part("bare", nt.Mesh(card.positions, card.indices), moved(3)),
    ]
    write_parts("cards.glb", parts)
    return "cards.glb"


def test_each_part_has_its_own_place_map_and_strength(cards):
    shading, views = row_of_cards(cards, 4)
    assert_allclose(shading, [RIGHT, unit((0, 1.2, 0.8)), RIGHT, FLAT], atol=1e-4)
    assert views.caption.endswith("2 maps, green up, strength 1 to 2")
    assert views.notes == ("1 part has no UVs, and so no tangents and no map",)


def test_maps_and_strength_can_be_switched_off_or_replaced(cards):
    nt.write_normal_map("up.png", [[UP]], bits=16)
    for options, expected in [
        ({"normal_map": False}, [FLAT] * 3),
        ({"strength": 1}, [RIGHT, UP, RIGHT]),
        ({"normal_map": "up.png"}, [UP] * 3),
        ({"normal_map": False, "detail": Path("up.png")}, [UP] * 3),
        ({"normal_map": False, "detail": "up.png", "detail_green": "down"}, [(0, -0.6, 0.8)] * 3),
    ]:
        assert_allclose(row_of_cards(cards, 4, **options)[0], [*expected, FLAT], atol=1e-4)


def test_one_part_can_be_drawn_alone(cards):
    assert_allclose(row_of_cards(cards, 1, name="up", strength=1)[0], [UP], atol=1e-4)
    with pytest.raises(nt.FileError, match="no part named 'down'"):
        preview_asset(cards, name="down")


def test_green_is_the_targets_unless_the_format_says(cards):
    nt.write_normal_map("up.png", [[UP]], bits=16)

    def lean(**options):
        return np.sign(row_of_cards(cards, 1, name="up", **options)[0][0, 1])

    assert lean(target="unreal") == 1
    assert lean(target="unreal", normal_map="up.png") == -1
    assert lean(target="unreal", normal_map="up.png", green="up") == 1
    assert lean(green="down") == -1


def test_a_mirrored_node_shades_as_the_mirror_image():
    part = mapped_part(shapes.wave(), rolling_normals(16, 16))
    write_parts("a.glb", [part, dataclasses.replace(part, matrix=np.diag([-1.0, 1, 1, 1]))])
    views = preview_asset("a.glb", camera=FRONT, size=(64, 32))
    assert np.array_equal(views.front, views.covered) and views.angle.max() > 30
    assert_allclose(views.shading[:, ::-1] * (-1, 1, 1), views.shading, atol=1e-4)
    (note,) = preview_asset("a.glb", target="threejs", size=8).notes
    assert note.startswith("1 part has a mirroring transform")


def test_a_texture_transform_and_its_wrap_move_the_lookup():
    slide = np.array([[1, 0, 0.75], [0, 1, 0], [0, 0, 1]])
    for wrap, expected in (("repeat", RIGHT), ("edge", UP)):
        sampler = {"uv_transform": slide, "wrap": (wrap, wrap)}
        write_parts("a.glb", [mapped_part(shapes.plane(), [[RIGHT] * 4 + [UP] * 4], **sampler)])
        assert_allclose(row_of_cards("a.glb", 1)[0], [expected], atol=1e-4)


def test_a_missing_map_is_noted_but_a_given_one_must_be_there():
    nt.write_mesh("a.obj", shapes.plane())
    Path("a.obj").write_text("mtllib a.mtl\nusemtl m\n" + Path("a.obj").read_text())
    Path("a.mtl").write_text("newmtl m\nnorm gone.png\n")
    shading, views = row_of_cards("a.obj", 1)
    assert_allclose(shading, [FLAT])
    assert "a map is drawn as flat: gone.png: is missing" in views.notes[-1]
    with pytest.raises(nt.FileError, match=r"^gone\.png"):
        preview_asset("a.obj", normal_map="gone.png")


def test_threejs_derives_its_frame_where_a_file_has_no_tangents():
    nt.write_mesh("a.glb", shapes.shell())
    nt.write_normal_map("right.png", [[RIGHT]])
    as_threejs, derived, mikktspace = (
        preview_asset("a.glb", normal_map="right.png", size=16, **options)
        for options in (
            {"target": "threejs"},
            {"target": "derivative"},
            {"target": "threejs", "tangents": "mikktspace"},
        )
    )
    assert as_threejs.notes == ("1 part has no tangents, so threejs uses the derivative basis",)
    assert np.array_equal(as_threejs.shading, derived.shading)
    assert degrees_between(as_threejs.shading, mikktspace.shading).max() > 3


@pytest.mark.parametrize("fault", [(1, 0, 0, -1), (0, 1, 0, 1), (0, 0, 0, 1), (0, np.inf, 0, 1)])
def test_it_says_when_blender_would_not_use_the_tangents_shown(fault):
    meshes = shapes.wave().with_tangents(), shapes.plane().with_tangents()
    write_parts("a.glb", [mapped_part(mesh, [[UP]]) for mesh in meshes])
    sound, faulty = (np.float32([tangent] * 4).tobytes() for tangent in ((1, 0, 0, 1), fault))
    Path("a.glb").write_bytes(faulty.join(Path("a.glb").read_bytes().rsplit(sound, 1)))
    (note,) = preview_asset("a.glb", size=8).notes
    assert note.startswith("1 part has tangents that are not MikkTSpace's, which Blender drops")
    for options in ({"tangents": "mikktspace"}, {"target": "godot"}, {"normal_map": False}):
        assert preview_asset("a.glb", size=8, **options).notes == ()


def test_a_part_scaled_to_nothing_is_left_out(cards):
    nt.write_mesh("a.gltf", shapes.plane())
    text = Path("a.gltf").read_text()
    Path("a.gltf").write_text(text.replace('"mesh"', '"scale": [0, 0, 0], "mesh"'))
    with pytest.raises(nt.FileError, match=r"has nothing to draw; a is left out: .* singular"):
        preview_asset("a.gltf")


def test_the_sheet_is_written_whole_or_not_at_all(cards):
    preview_asset(cards, "sheet.png", size=16, views=["lit", "angle"])
    assert read_image("sheet.png").shape[1] > 512
    for destination, message in (("a.tga", r"one of \.png"), ("no/a.png", "does not exist")):
        with pytest.raises(nt.FileError, match=message):
            preview_asset(cards, destination, size=16, views="lit")
    assert sorted(path.name for path in Path().iterdir()) == ["cards.glb", "sheet.png"]


def test_khronos_mapped_domes_bulge_however_they_are_turned_or_mirrored(shared):
    path = shared / "assets/gltf/NormalTangentMirrorTest/NormalTangentMirrorTest.gltf"

    def share_that_bulges(**options):
        views = preview_asset(path, camera=FRONT, size=400, **options)
        mapped = (views.angle > 10) & (views.geometric[..., 2] > 0.9999)
        domes = np.all([np.roll(mapped, by, axis) for by in range(-3, 4) for axis in (0, 1)], 0)
        x, y = views.shading[..., 0], views.shading[..., 1]
        assert domes.sum() > 1000  # without their rims, where the normal snaps back
        return np.mean(((np.gradient(x, axis=1) > 0) & (np.gradient(y, axis=0) < 0))[domes])

    assert share_that_bulges() > 0.99
    assert share_that_bulges(green="down") < 0.01
