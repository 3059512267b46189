"""Each rule of the engine table, against a closed form. tests/engines has the real engines."""

import dataclasses

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._surface import Surface
from nexttan._frames._triangle_frames import TriangleFrames
from nexttan._geometry._objects import Geometry
from nexttan.io._scene import Use
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.normal_models import assert_same_bytes, random_normals, shade, unit

CARD = nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1)
TORUS = shapes.torus(7, 5).with_tangents()
MIRROR, STRETCH = np.diag([-1.0, 1, 1, 1]), np.eye(4)
STRETCH[:3, :3] = [[1.5, 0.3, 0], [0, 1, 0.2], [0.1, 0, 0.6]]
QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])  # the image's u is the mesh's -v

_random = np.random.default_rng(0)
PLACES = _random.integers(TORUS.face_count, size=200), _random.dirichlet((1, 1, 1), 200)
TEXELS = random_normals(200, max_tilt=60)


def drawn(target, mesh, matrix=None, uv_transform=None):
    use = Use("", Geometry.of(mesh), np.eye(4) if matrix is None else matrix)
    return MapFrame(target).as_drawn(use.geometry).surface(use, uv_transform)


def on_card(m, *given):
    return drawn(*given).to_world(m, 0, (0.2, 0.3, 0.5))


@pytest.mark.parametrize(
    ("target", "basis", "carry"),
    [
        ("blender", "mikktspace", np.linalg.inv(STRETCH[:3, :3]).T),
        ("babylon", "vertex", STRETCH[:3, :3]),
    ],
)
def test_some_engines_scale_only_after_the_map(target, basis, carry, every_runtime):
    surface = drawn(target, TORUS, STRETCH)
    first, *others = every_runtime(lambda: surface.to_world(TEXELS, *PLACES))
    assert_within_angle(first, unit(shade(TORUS, basis, TEXELS, *PLACES) @ carry.T), 1e-3)
    for other in others:
        assert_same_bytes([first, other])


@pytest.mark.parametrize("target", nt.TARGETS)
def test_every_row_inverts_and_keeps_the_true_normals(target):
    surface = drawn(target, TORUS, MIRROR @ STRETCH, QUARTER_TURN)
    world = surface.to_world(TEXELS, *PLACES)
    assert_within_angle(surface.to_tangent(world, *PLACES), TEXELS, 1e-2)
    plain = drawn("mikktspace", TORUS, MIRROR @ STRETCH)
    assert_same_bytes([surface.frames.normals, plain.frames.normals])
    assert_same_bytes([surface.mesh.tangents, plain.mesh.tangents])


@pytest.mark.parametrize("target", nt.TARGETS)
def test_a_mirroring_node(target):
    y = -0.6 if target in ("threejs", "playcanvas", "gltf", "filament") else 0.6
    shading = on_card((0.48, 0.6, 0.64), target, CARD.with_tangents(), MIRROR)
    assert_within_angle(shading, (-0.48, y, 0.64), 1e-3)


@pytest.mark.parametrize("origin", ["bottom-left", "top-left"])
@pytest.mark.parametrize(
    ("target", "has_tangents", "turns"),
    [
        *(("gltf", True, True), ("usd", True, True), ("blender", True, False)),
        *(("threejs", True, False), ("threejs", False, True), ("cesium", False, True)),
    ],
)
def test_a_turned_texture(target, has_tangents, turns, origin):
    card, turn = CARD, QUARTER_TURN
    if origin == "top-left":
        card, turn = dataclasses.replace(CARD, uvs=CARD.uvs * (1, -1), uv_origin=origin), turn.T
    card = card.with_tangents() if has_tangents else card
    expected = (0.6, -0.48, 0.64) if turns else (0.48, 0.6, 0.64)
    assert_within_angle(on_card((0.48, 0.6, 0.64), target, card, None, turn), expected, 1e-3)


@pytest.mark.parametrize("target", ["gltf", "derivative", "usd"])
def test_a_texture_scaled_to_nothing_leaves_the_normal(target):
    shading = on_card((0.6, 0, 0.8), target, CARD, None, np.diag([0.0, 0, 1]))
    assert_within_angle(shading, (0, 0, 1), 1e-3)


@pytest.mark.parametrize(("target", "y"), [("usd", 0.6), ("cesium", -0.6)])
def test_cesium_has_no_sign_for_mirrored_uvs_without_tangents(target, y):
    card = dataclasses.replace(CARD, uvs=CARD.uvs * (-1, 1))
    assert_within_angle(on_card((0.48, 0.6, 0.64), target, card), (-0.48, y, 0.64), 1e-3)


def test_a_map_is_made_for_tangents_that_a_bare_mesh_will_get():
    bare = Geometry.of(dataclasses.replace(TORUS, tangents=None))
    for target in ("threejs", "filament"):
        made = MapFrame(target).surface(Use("", bare))
        assert_same_bytes([made.packed_frames, drawn(target, TORUS).packed_frames])
    assert MapFrame("threejs").as_drawn(bare) == MapFrame("derivative")
    assert MapFrame("filament").as_drawn(bare) == MapFrame("filament", tangents="average")


def test_joined_surfaces_keep_their_own_matrices_and_bases():
    members = [drawn("babylon", TORUS, matrix) for matrix in (None, STRETCH, MIRROR @ STRETCH)]
    bare = drawn("babylon", dataclasses.replace(TORUS, tangents=None), STRETCH)
    mixed = TriangleFrames.joined([each.shading for each in (*members, bare)])
    for whole, parts in ((Surface.joined(members), members), (mixed, [*members, bare])):
        for number, part in enumerate(parts):
            found = whole.to_world(TEXELS, PLACES[0] + number * TORUS.face_count, PLACES[1])
            assert_within_angle(found, part.to_world(TEXELS, *PLACES), 1e-4)
