import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nexttan as nt
from nexttan.preview import Camera, render
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.normal_models import assert_same_bytes, rolling_normals, unit

FRONT = Camera(0, 0, fov=0)
TILT = unit([[(0.3, 0.5, 0.8)]])
BASES = ["mikktspace", "vertex", "normalized", "orthonormal", "derivative"]


def seen(views, name):
    assert views.covered.any()
    return getattr(views, name)[views.covered]


def assert_all(views, name, expected, atol=1e-6):
    values = seen(views, name)
    assert_allclose(values, np.broadcast_to(expected, values.shape), atol=atol)


@pytest.mark.parametrize("target", BASES)
def test_a_card_shows_its_frame_and_its_map(target):
    views = render(shapes.plane(), TILT, target=target, size=24)
    for name, expected in {
        "tangent": (1, 0, 0),
        "bitangent": (0, 1, 0),
        "normal": (0, 0, 1),
        "geometric": (0, 0, 1),
        "sign": 1,
        "front": True,
        "map": TILT[0],
        "shading": TILT[0],
    }.items():
        assert_all(views, name, expected)
        assert not getattr(views, name)[~views.covered].any()
    assert_all(views, "angle", np.degrees(np.arccos(TILT[0, 0, 2])), atol=1e-4)


@pytest.mark.parametrize("target", BASES)
def test_a_mirrored_island_has_the_other_sign(target):
    card = shapes.plane()
    mirrored = dataclasses.replace(card, uvs=card.uvs * (-1, 1))
    views = render(mirrored, TILT, target=target, size=16)
    assert_all(views, "sign", -1)
    assert_all(views, "shading", TILT[0] * (-1, 1, 1))


@pytest.mark.parametrize("origin", ["bottom-left", "top-left"])
def test_the_image_is_upright(origin):
    card, image = shapes.plane(), unit([[(-1, 1, 2), (1, 1, 2)], [(-1, -1, 2), (1, -1, 2)]])
    if origin == "top-left":
        card = dataclasses.replace(card, uvs=card.uvs * (1, -1) + (0, 1), uv_origin=origin)
    views = render(card, image, wrap="edge", camera=FRONT, size=40)
    assert_allclose(views.shading[4::31, 4::31], image, atol=1e-6)


def test_a_sphere_has_its_closed_form_frame():
    views = render(shapes.sphere(128, 64), size=64)
    away_from_poles = views.covered & (np.abs(views.position[..., 1]) < 0.9)
    outward = unit(views.position[away_from_poles])
    east = np.cross((0, 1, 0), outward)
    assert_within_angle(views.normal[away_from_poles], outward, 1e-3)
    assert_within_angle(views.tangent[away_from_poles], east, 1.5)
    assert_within_angle(views.bitangent[away_from_poles], np.cross(outward, east), 1.5)
    assert 0.5 < np.median(seen(views, "angle")) < 1.5  # its facets span 2.8 degrees


def test_back_faces_are_drawn_and_marked_and_lit_as_two_sided():
    front, back = (render(shapes.plane(), camera=Camera(turn, 0), size=16) for turn in (0, 180))
    assert_all(back, "front", False)
    assert_all(back, "shading", (0, 0, 1))
    assert_allclose(back.lit, front.lit, atol=1e-5)


def test_normals_against_the_winding_point_behind():
    card = shapes.plane()
    assert_all(render(dataclasses.replace(card, normals=-card.normals), size=16), "angle", 180)


@pytest.mark.parametrize("target", BASES)
def test_a_node_with_scale_minus_one_shows_the_mirror_image(target):
    options = {"normal_map": rolling_normals(32, 32), "target": target, "size": 48}
    plain = render(shapes.shell(), camera=Camera(25, 30), light=(-40, 20), **options)
    mirrored = render(
        shapes.shell(),
        transform=np.diag([-1, 1, 1]),
        camera=Camera(-25, 30),
        light=(40, 20),
        **options,
    )
    assert_array_equal(mirrored.covered[:, ::-1], plain.covered)
    assert_array_equal(mirrored.front[:, ::-1], plain.front)
    assert_array_equal(mirrored.sign[:, ::-1], -plain.sign)
    assert_allclose(mirrored.shading[:, ::-1] * (-1, 1, 1), plain.shading, atol=1e-4)
    assert_allclose(mirrored.lit[:, ::-1], plain.lit, atol=1e-3)


def test_a_stretched_sphere_has_an_ellipsoids_normals():
    scale = np.array([3, 1, 0.5])
    views = render(shapes.sphere(128, 64), transform=nt.Transform(np.diag(scale)), size=32)
    gradient = seen(views, "position") / scale**2
    assert_within_angle(seen(views, "shading"), gradient, 0.3)


def test_the_map_its_strength_and_a_detail_switch_on_one_at_a_time():
    def leaning(degrees):
        return [[(np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees)))]]

    steeper = np.tan(np.radians(35)) / np.tan(np.radians(20))
    options = {}
    for more, degrees in [
        ({}, 0),
        ({"normal_map": leaning(20)}, 20),
        ({"strength": steeper}, 35),
        ({"detail": leaning(10)}, 45),
        ({"detail_strength": -1}, 25),
        ({"normal_map": None}, -10),
    ]:
        options |= more
        assert_all(render(shapes.plane(), size=8, **options), "shading", leaning(degrees)[0])


def test_a_detail_repeats():
    options = {"camera": FRONT, "size": 64}
    detail = rolling_normals(8, 8)
    tiled = render(shapes.plane(), detail=detail, detail_tile=(3, 2), **options)
    whole = render(shapes.plane(), np.tile(detail, (2, 3, 1)), **options)
    assert_allclose(tiled.shading, whole.shading, atol=1e-5)


def test_ridges_finer_than_a_pixel_fade_unless_mips_are_off():
    ridges = np.tile([(0.6, 0, 0.8), (-0.6, 0, 0.8)], (256, 128, 1))
    assert seen(render(shapes.plane(), ridges, size=32), "angle").max() < 1e-3
    assert seen(render(shapes.plane(), ridges, size=32, mips=False), "angle").max() > 30


def test_tangents_are_the_meshs_own_unless_others_are_asked_for():
    turned = dataclasses.replace(shapes.plane(), tangents=np.tile([0, 1, 0, -1], (6, 1)))
    assert_all(render(turned, size=8), "tangent", (0, 1, 0))
    assert_all(render(turned, size=8, tangents="mikktspace"), "tangent", (1, 0, 0))


def test_a_lost_tangent_is_shown_as_zero():
    lost = dataclasses.replace(shapes.plane(), tangents=np.full((6, 4), np.nan))
    views = render(lost, TILT, size=8)
    assert_all(views, "tangent", 0)
    assert_all(views, "shading", (0, 0, 1))


def test_a_mesh_without_uvs_has_normals_but_no_frame():
    bare = nt.Mesh(shapes.plane().positions, shapes.plane().indices)
    views = render(bare, size=8)
    assert_all(views, "shading", (0, 0, 1))
    assert not views.tangent.any() and not views.sign.any()
    with pytest.raises(nt.InputError, match="no UVs"):
        render(bare, TILT)


def test_the_highlight_is_where_the_lamp_is_mirrored():
    views = render(shapes.sphere(64, 32), camera=FRONT, light=(60, 0), roughness=0.2, size=101)
    glare = views.lit[..., 0] > 0.99
    assert_within_angle(views.shading[glare].mean(0), (0.5, 0, 0.75**0.5), 1)


@pytest.mark.parametrize("fov", [0, 30, 150])
@pytest.mark.parametrize("size", [(64, 64), (96, 32), (32, 96)])
def test_the_camera_fits_everything_in(fov, size):
    covered = render(shapes.shell(), camera=Camera(fov=fov), size=size).covered
    assert covered.shape == size[::-1]
    assert not (covered[[0, -1]].any() or covered[:, [0, -1]].any())
    assert fov > 30 or max(covered.any(0).mean(), covered.any(1).mean()) > 0.8


@pytest.mark.parametrize(
    ("camera", "toward", "up"),
    [
        (Camera(90, 0), (1, 0, 0), (0, 1, 0)),
        (Camera(0, 90), (0, 1, 0), (0, 0, -1)),
        (Camera(0, 0, up="z"), (0, -1, 0), (0, 0, 1)),
        (Camera(90, 0, up="z"), (1, 0, 0), (0, 0, 1)),
    ],
)
def test_the_camera_orbits(camera, toward, up):
    at = render(shapes.cube(), camera=camera, size=33).position
    assert_allclose(at[16, 16], toward, atol=1e-5)
    assert_allclose(unit(at[8, 16] - at[16, 16]), up, atol=1e-5)
    assert_allclose(unit(at[16, 24] - at[16, 16]), np.cross(up, toward), atol=1e-5)


def test_the_camera_zooms_in_on_a_point():
    wide, close = (
        render(shapes.plane(), camera=Camera(0, 0, zoom=zoom, center=(0.3, 0.6, 0)), size=33)
        for zoom in (1, 4)
    )
    assert_allclose(close.position[16, 16], (0.3, 0.6, 0), atol=1e-6)
    assert_allclose(close.position[16, 24], wide.position[16, 18], atol=1e-6)


@pytest.mark.parametrize(("scale", "offset"), [(1e-15, 0), (1e15, 0), (1, 1e6)])
def test_neither_size_nor_place_matters(scale, offset):
    cube, options = shapes.cube(smooth=True), {"normal_map": rolling_normals(16, 16), "size": 32}
    moved = dataclasses.replace(cube, positions=cube.positions * scale + offset).with_tangents()
    assert_allclose(render(moved, **options).lit, render(cube, **options).lit, atol=1e-3)


def test_a_mesh_without_area_is_an_empty_picture():
    assert not render(nt.Mesh(np.ones((3, 3))), size=8).covered.any()


def test_every_runtime_draws_the_same(every_runtime):
    def draw():
        return render(shapes.torus(), rolling_normals(16, 16), size=160).shading

    assert_same_bytes(every_runtime(draw))


def test_progress_rises_to_its_total():
    calls = []
    render(shapes.plane(), size=300, progress=lambda *call: calls.append(call))
    assert len(calls) > 2 and calls == sorted(calls) and calls[-1][0] == calls[-1][1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mesh": "a.glb"}, "must be an nt.Mesh"),
        ({"mesh": nt.Mesh(np.zeros((0, 3)))}, "no faces"),
        ({"normal_map": [0, 0, 1]}, r"must be \(height, width, 3\)"),
        ({"normal_map": np.full((2, 2, 3), 128, np.uint8)}, "decode"),
        ({"detail": np.full((2, 2, 3), np.nan)}, r"detail\[0, 0, 0\] is nan"),
        ({"size": 4096}, "at most 2,048"),
        ({"camera": (30, 20)}, "must be an nt.preview.Camera"),
        ({"light": (0, 1, 0)}, r"must be \(azimuth, elevation\)"),
        ({"roughness": 0}, "at least 0.02"),
        ({"transform": np.diag([1, 0, 1])}, "singular"),
        ({"transform": [np.eye(4)] * 2}, "stack"),
        ({"target": "doom"}, "one of"),
        ({"strength": np.inf}, "finite"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(nt.InputError, match=message):
        render(**{"mesh": shapes.plane(), "size": 8} | options)


@pytest.mark.parametrize(
    "options", [{"elevation": 91}, {"zoom": 0}, {"fov": 180}, {"up": "x"}, {"center": (1, 2)}]
)
def test_a_bad_camera_is_named(options):
    with pytest.raises(nt.InputError, match=next(iter(options))):
        Camera(**options)
