import dataclasses
import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

import nexttan as nt
from nexttan._frames._engines import BASES
from nexttan._geometry._gpu_mesh import triangle_mesh
from nexttan._geometry._pieces import join
from nexttan._maps import _raster
from nexttan._maps._raster import Raster
from nexttan.analysis import angular_error
from nexttan.testing import assert_within_angle, meshes
from tests import shapes
from tests.baking.models import monkey_low
from tests.matrices import MIRROR_X
from tests.normal_models import assert_same_bytes, assert_unit, random_normals, shade

MAP = random_normals((40, 60), max_tilt=50)
FLAT = np.broadcast_to(np.float32([0, 0, 1]), MAP.shape)
CUBE = shapes.cube(smooth=True, quads=True)
EXACT = 1e-3  # degrees


def shading(image, mesh, basis="mikktspace", quads="mikktspace"):
    """The world normal at each covered texel of a mesh without overlaps, by the tests' model."""
    if mesh.tangents is None:
        mesh = replace(mesh, tangents=nt.tangents(mesh))
    mesh = triangle_mesh(mesh, quads)
    (band,) = Raster(mesh.per_corner("uvs").reshape(-1, 3, 2), image.shape[1::-1]).fragments()
    return shade(mesh, basis, image.reshape(-1, 3)[band.texels], band.triangles, band.weights)


@pytest.mark.parametrize(("old", "new"), list(itertools.permutations(BASES, 2)))
def test_shading_survives_a_change_of_basis(old, new):
    mesh = shapes.shell(7, 5, quads=True)
    result = nt.rebase(MAP, mesh, from_target=old, target=new)
    before = shading(MAP, mesh, old)
    assert angular_error(shading(MAP, mesh, new), before).max() > 3
    assert_within_angle(shading(result.normals, mesh, new), before, EXACT)
    assert result.errors.max() < EXACT
    assert not result.conflicts.any()


@pytest.mark.parametrize(("dtype", "step"), [("uint8", 2 / 255), ("uint16", 2 / 65535)])
def test_stored_maps_agree_within_their_quantisation(dtype, step):
    rebased = nt.rebase(MAP, CUBE, target="threejs").normals
    stored = nt.decode(nt.encode(rebased, dtype=dtype))
    # Half a step on each axis, which this cube's skewed frames stretch by up to a half.
    bound = 1.5 * np.degrees(3**0.5 * step / 2)
    assert_within_angle(shading(stored, CUBE, "normalized"), shading(MAP, CUBE), bound)


def test_to_object_space_in_any_axes_and_back():
    result = nt.rebase(MAP, CUBE, from_target="godot", space="object", axes="x,-z,y")
    x, y, z = shading(MAP, CUBE, "vertex").T
    assert_within_angle(result.normals[result.covered], np.stack([x, -z, y], -1), EXACT)
    back = nt.rebase(result.normals, CUBE, from_space="object", from_axes="x,-z,y", target="godot")
    assert_within_angle(back.normals[back.covered], MAP[back.covered], EXACT)
    assert_unit(back.normals)


def test_blenders_two_bakes_rebase_into_each_other(shared):
    with np.load(shared / "vectors/bake/monkey.npz") as file:
        bake = dict(file)
    mesh = monkey_low(bake)
    tangent, world = nt.decode(bake["tangent_map"]), nt.decode(bake["object_map"])
    for result, expected in (
        (nt.rebase(tangent, mesh, space="object"), world),
        (nt.rebase(world, mesh, from_space="object"), tangent),
    ):
        errors = angular_error(result.normals, expected)[result.covered & bake["covered"]]
        assert len(errors) > 0.999 * bake["covered"].sum()
        assert np.median(errors) < 0.004
        assert np.percentile(errors, 99) < 0.03


def test_from_averaged_or_shipped_tangents_to_mikktspace():
    mesh = shapes.shell(7, 5)
    averaged = replace(mesh, tangents=nt.tangents(mesh, method="average"))
    result = nt.rebase(MAP, mesh, from_tangents="average")
    assert_within_angle(shading(result.normals, mesh), shading(MAP, averaged), EXACT)
    assert angular_error(result.normals, MAP).max() > 3
    wrong_sign = replace(mesh, tangents=nt.tangents(mesh) * (1, 1, 1, -1))
    result = nt.rebase(MAP, wrong_sign, tangents="mikktspace")
    assert_within_angle(result.normals, MAP * (1, -1, 1), EXACT)


def test_onto_other_normals_a_flat_map_keeps_hard_faces():
    result = nt.rebase(FLAT, shapes.cube(quads=True), onto=CUBE)
    assert_within_angle(shading(result.normals, CUBE), shading(FLAT, shapes.cube()), EXACT)


def test_onto_another_cut():
    mesh = shapes.shell(5, 4, quads=True)
    result = nt.rebase(MAP, mesh, from_quads="fixed", quads="shortest")
    before = shading(MAP, mesh, quads="fixed")
    assert angular_error(shading(MAP, mesh, quads="shortest"), before).max() > 3
    assert_within_angle(shading(result.normals, mesh, quads="shortest"), before, EXACT)


def test_onto_a_reordered_copy_in_other_units_pairs_the_stacked_halves(monkeypatch):
    monkeypatch.setattr(_raster, "BAND_SIZE", 500)
    hard, smooth = (
        nt.Transform(np.eye(3, 4) + np.eye(3, 4, 3) * 2).mesh(shapes.cube(smooth=smooth))
        for smooth in (False, True)
    )
    mirror = nt.Transform(MIRROR_X)
    onto = nt.Transform(100 * np.eye(3)).mesh(join([mirror.mesh(smooth), smooth]))
    onto = replace(onto, uvs=onto.uvs * (1, -1) + (0, 1), uv_origin="top-left")
    result = nt.rebase(MAP, join([hard, mirror.mesh(hard)]), onto=onto)
    expected = nt.rebase(MAP, hard, onto=smooth)
    both = result.covered & expected.covered
    assert both.sum() > 0.95 * expected.covered.sum()
    assert_within_angle(result.normals[both], expected.normals[both], 0.01)
    assert not result.conflicts.any()


@pytest.mark.parametrize("shift", [(0, 0), (1, 0), (-3, 7)])
def test_mirrored_halves_conflict_only_in_object_space(shift):
    half = shapes.wave(4, 4)
    other = nt.Transform(MIRROR_X).mesh(replace(half, uvs=half.uvs + shift))
    mesh = join([other, half] if any(shift) else [half, other])
    assert not nt.rebase(MAP, mesh, target="threejs").conflicts.any()
    result = nt.rebase(MAP, mesh, space="object", tolerance=20)
    world = shading(MAP, half).reshape(MAP.shape)
    assert_within_angle(result.normals, world, EXACT)
    apart = angular_error(world, world * (-1, 1, 1))
    np.testing.assert_allclose(result.errors, apart, atol=EXACT)
    np.testing.assert_array_equal(result.conflicts, apart > 20)


def test_faces_past_the_limit_are_said_to_be_unchecked():
    for copies, unchecked in ((16, False), (17, True)):
        assert nt.rebase(MAP, join([shapes.plane()] * copies)).unchecked.all() == unchecked


def test_a_frame_without_an_inverse_shows_in_the_errors():
    broken = replace(shapes.plane(), tangents=np.full((6, 4), np.nan))
    result = nt.rebase(MAP, shapes.plane(), onto=broken)
    np.testing.assert_allclose(result.errors, angular_error(MAP, FLAT), atol=EXACT)
    assert not result.conflicts.any()


@pytest.mark.parametrize("scale", [(4, 1), (1, -2), (1e30, 1)])
def test_a_tiling_map_is_refused_however_fine_the_mesh(scale):
    mesh = shapes.wave(16, 16)
    with pytest.raises(nt.InputError, match="the map repeats"):
        nt.rebase(MAP, replace(mesh, uvs=mesh.uvs * scale), target="threejs")


def test_an_island_across_the_border_wraps_and_a_udim_does_not():
    mesh = shapes.shell(7, 5)
    expected = nt.rebase(MAP, mesh, space="object").normals
    moved = replace(mesh, uvs=mesh.uvs + np.array([2.5, 1.5]))
    rolled = nt.rebase(np.roll(MAP, (20, 30), (0, 1)), moved, space="object")
    assert_within_angle(np.roll(rolled.normals, (20, 30), (0, 1)), expected, 0.01)
    quarter = nt.rebase(MAP, moved, space="object", tile=1013).covered
    assert quarter[:20, 30:].all()
    assert quarter.sum() == 20 * 30


def test_margins_follow_their_island_and_the_rest_of_an_atlas_stays():
    square = shapes.plane()
    mesh = replace(square, uvs=0.4 + square.uvs / 5, tangents=np.tile([0, 1, 0, 1], (6, 1)))
    image = np.tile(np.float32([0.6, 0, 0.8]), (50, 50, 1))
    for padding in (0, 5):
        expected = image.copy()
        expected[20 - padding : 30 + padding, 20 - padding : 30 + padding] = 0, 0.6, 0.8
        result = nt.rebase(image, mesh, tangents="mikktspace", padding=padding)
        assert_within_angle(result.normals, expected, EXACT)
    assert_within_angle(nt.rebase(MAP, CUBE).normals, MAP, EXACT)


@pytest.mark.parametrize("space", ["tangent", "object"])
def test_a_nan_stays_in_its_texel(space):
    image = MAP.copy()
    row, column = np.argwhere(nt.rebase(MAP, CUBE).covered)[0]
    image[row, column], image[0, 0] = np.nan, 0
    result = nt.rebase(image, CUBE, target="threejs", space=space)
    assert np.argwhere(np.isnan(result.normals).any(-1)).tolist() == [[row, column]]


@settings(max_examples=40)
@given(meshes())
def test_awkward_meshes_give_a_unit_map_or_a_reason(mesh):
    try:
        result = nt.rebase(MAP, mesh, target="derivative", quads="fixed")
    except nt.InputError as error:
        assert "the map repeats" in str(error) or "no face covers" in str(error)
    else:
        assert_unit(result.normals)
        assert np.isfinite(result.errors).all()


def test_progress_same_bytes_and_pickling(every_runtime):
    image, calls = random_normals((600, 500)), []
    result = nt.rebase(image, CUBE, target="threejs", progress=lambda *call: calls.append(call))
    assert len(calls) > 1
    assert calls[-1] == (600, 600)
    assert_same_bytes(every_runtime(lambda: nt.rebase(image, CUBE, target="threejs").normals))
    copies = dataclasses.astuple(pickle.loads(pickle.dumps(result)))
    np.testing.assert_equal(copies, dataclasses.astuple(result))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"normals": MAP[0]}, "must be .height, width, 3."),
        ({"normals": MAP[:0]}, "size of normals"),
        ({"normals": nt.encode(MAP)}, "decode them first"),
        ({"mesh": nt.Mesh(np.eye(3))}, "no UVs"),
        ({"mesh": nt.Mesh(np.zeros((0, 3)), uvs=np.zeros((0, 2)))}, "no face covers"),
        ({"mesh": "cube.obj"}, "must be an nt.Mesh"),
        ({"from_target": "maya"}, "from_target is 'maya'"),
        ({"from_axes": "x,z,y"}, "from_space meant to be 'object'"),
        ({"space": "object", "axes": "x,x,y"}, "once each"),
        ({"tile": 1002}, "no face covers"),
        ({"padding": -1}, "padding is -1"),
        ({"onto": nt.Mesh(np.eye(3))}, "with UVs"),
        ({"onto": replace(CUBE, uvs=1 - CUBE.uvs)}, "has other UVs"),
        ({"onto": nt.Transform(np.eye(3)[[1, 2, 0]]).mesh(CUBE)}, "lies another way"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.rebase(**{"normals": MAP, "mesh": CUBE, **options})
