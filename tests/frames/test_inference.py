import pickle
from dataclasses import replace

import numpy as np
import pytest

import nexttan as nt
from nexttan._frames._evidence import Evidence
from nexttan._frames._inference import infer
from nexttan._frames._map_points import MapUse
from nexttan._frames._readings import ORIENTATIONS, Reading
from nexttan._geometry._objects import Geometry
from tests import shapes
from tests.baking.models import monkey_low
from tests.frames.bakes import (
    HARD_CUBE,
    SMOOTH_CUBE,
    bevelled_cube,
    cube_map,
    from_slopes,
    in_8_bits,
    ring,
    stored_as,
    waves,
)
from tests.normal_models import hemispheres

BUMPS = from_slopes(waves(128, 12, 0.35))


def told(normals, mesh=None, **stated):
    found = nt.infer_frame(normals, mesh, **stated)
    return found.verdict, found.best


@pytest.mark.parametrize("basis", ["vertex", "normalized", "orthonormal", "derivative"])
def test_the_basis_of_a_smooth_cube_with_a_thin_bevel_is_found(basis):
    found = nt.infer_frame(cube_map(basis), SMOOTH_CUBE)
    assert (found.verdict, found.best, found.green) == ("other", Reading(basis), "up")
    assert found.degrees > 3 and found.confidence > 0.8 and not found.is_guess
    assert told(cube_map(basis), SMOOTH_CUBE, target=basis) == ("stated", Reading(basis))


def test_a_right_bake_is_not_blamed_and_the_readings_are_ranked():
    found = nt.infer_frame(cube_map(), SMOOTH_CUBE, target="blender")
    assert (found.verdict, found.best, found.degrees) == ("stated", found.stated, 0)
    readings, misfits = zip(*found.ranking, strict=True)
    assert readings[0] == found.best and list(misfits[1:]) == sorted(misfits[1:])
    assert {each.axes for each in readings} == set(ORIENTATIONS)
    assert {"vertex", "derivative"} < {each.basis for each in readings}
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("axes", ORIENTATIONS[1:])
def test_a_bake_tells_all_eight_orientations_apart(axes):
    found = nt.infer_frame(stored_as(cube_map(), axes), SMOOTH_CUBE)
    assert (found.verdict, found.best, found.is_guess) == ("other", Reading(axes=axes), False)


def test_wrong_green_and_a_wrong_basis_are_found_together():
    normals = stored_as(cube_map("vertex"), "x,-y")
    assert told(normals, SMOOTH_CUBE) == ("other", Reading("vertex", axes="x,-y"))
    assert told(normals, SMOOTH_CUBE, target="godot", green="down")[0] == "stated"


@pytest.mark.parametrize("axes", ["x,y", "x,-y", "-x,y"])
def test_the_bevels_of_a_prop_with_hard_edges_show_red_and_green(axes):
    normals = in_8_bits(nt.bake(HARD_CUBE, bevelled_cube(0.06), 512).normals)
    verdict = "stated" if axes == "x,y" else "other"
    assert told(stored_as(normals, axes), HARD_CUBE) == (verdict, Reading(axes=axes))


@pytest.mark.parametrize("rise", [0, 0.1])
def test_a_high_mesh_that_bulges_far_from_the_low_one_is_not_taken_for_dents(rise):
    ball = shapes.sphere(128, 64)
    radii = 1.4 + rise * np.prod(np.sin(5 * ball.positions + 1), axis=1, keepdims=True)
    high = nt.Mesh(ball.positions * radii, ball.indices)
    normals = in_8_bits(nt.bake(SMOOTH_CUBE, high, 256, front=1, back=1).normals)
    assert told(normals, SMOOTH_CUBE) == ("stated" if rise else "undecided", Reading())
    if rise:
        found = nt.infer_frame(stored_as(normals, "x,-y"), SMOOTH_CUBE)
        assert (found.best, found.is_guess) == (Reading(axes="x,-y"), True)


def test_the_cut_of_twisted_quads_is_found():
    low, high = shapes.wave(5, 5, height=0.2, quads=True), shapes.wave(60, 60, height=0.2)
    for rule, other in (("fixed", "shortest"), ("shortest", "fixed")):
        normals = nt.bake(low, high, 128, target="mikktspace", quads=rule).normals
        found = nt.infer_frame(normals, low, quads=other)
        assert found.verdict == "other" and found.best.quads != other
        assert told(normals, low, quads=rule)[0] == "stated"


def test_a_wrong_tangent_sign_is_blamed_unless_green_cancels_it():
    sound = shapes.wave(4, 4, height=0.02).with_tangents()
    mesh = replace(sound, tangents=sound.tangents * (1, 1, 1, -1))
    assert told(BUMPS, mesh) == ("other", Reading(tangents="mikktspace"))
    found = nt.infer_frame(stored_as(BUMPS, "x,-y"), mesh)
    assert (found.verdict, found.green) == ("stated", "down")


def test_a_frame_that_is_none_of_the_known_ones_is_not_given_the_nearest():
    beyond = 1.6 * cube_map("vertex") - 0.6 * cube_map("mikktspace")
    assert told(in_8_bits(beyond), SMOOTH_CUBE) == ("none-fits", Reading())


def test_object_space_and_noise_fit_no_reading():
    world = nt.bake(SMOOTH_CUBE, HARD_CUBE, 128, space="object").normals
    noise = in_8_bits(np.random.default_rng(0).normal((0, 0, 1), 0.3, (128, 128, 3)))
    for normals, mesh in ((world, SMOOTH_CUBE), (noise, None), (noise, SMOOTH_CUBE)):
        assert told(normals, mesh) == ("none-fits", Reading())


@pytest.mark.parametrize(
    ("axes", "named"),
    [("x,-y", "x,-y"), ("-x,y", "x,-y"), ("y,x", "y,x"), ("y,-x", "y,-x"), ("-y,x", "y,-x")],
)
def test_a_lone_map_gets_the_commoner_of_bumps_and_dents_as_a_guess(axes, named):
    found = nt.infer_frame(stored_as(BUMPS, axes))
    assert (found.verdict, found.best.axes, found.is_guess) == ("other", named, True)
    assert found.green == ("down" if named == "x,-y" else "undecided")


def test_the_degrees_are_those_between_the_shading_normals():
    flipped = stored_as(BUMPS, "x,-y")
    expected = np.degrees(2 * np.abs(np.arcsin(BUMPS[..., 1]))).mean()
    assert nt.infer_frame(flipped).degrees == pytest.approx(expected, rel=0.03)
    weak = MapUse(Geometry.of(shapes.plane()), strength=0.1)
    slopes = 0.1 * BUMPS[..., 1] / BUMPS[..., 2]
    found = infer(Evidence(flipped, [weak], Reading()))
    assert found.degrees == pytest.approx(np.degrees(2 * np.abs(slopes)).mean(), rel=0.03)


def test_flat_maps_and_single_strokes_cannot_be_told():
    stroke = np.tile([0.0, 0, 1], (64, 64, 1))
    stroke[:, :16] = 0, 0.34, 0.94
    for normals in (stroke, stroke[:1, :1], stroke[:, 16:], stroke[:1], 0 * stroke):
        for mesh in (None, shapes.torus(8, 6), HARD_CUBE):
            found = nt.infer_frame(normals, mesh)
            assert (found.verdict, found.confidence, found.best) == ("undecided", 0, Reading())


def test_a_map_from_heights_on_stretched_uvs_is_not_taken_for_the_derivative_basis():
    sheet = shapes.plane(4, 4)
    assert told(BUMPS, replace(sheet, positions=sheet.positions * (2, 1, 1)))[0] == "stated"


def test_a_bake_for_the_derivative_basis_is_found_under_stretched_uvs():
    normals = nt.bake(ring(32, 16, 0), ring(160, 80, 0.012), 256, target="derivative").normals
    assert told(normals, ring(32, 16, 0)) == ("other", Reading("derivative"))


def test_inverted_red_is_told_by_a_fit_that_is_better_everywhere():
    normals = nt.bake(ring(12, 8, 0), ring(160, 80, 0.012), 256).normals
    found = nt.infer_frame(stored_as(normals, "-x,y"), ring(12, 8, 0))
    assert (found.best.axes, found.is_guess) == ("-x,y", False)


def test_swapped_ribs_are_found_although_their_signs_are_a_guess():
    slopes = np.zeros((128, 128, 2))
    slopes[..., 0] = 0.5 * np.sin(np.arange(128) / 3)
    found = nt.infer_frame(stored_as(from_slopes(slopes), "y,x"), shapes.plane(4, 4))
    assert (found.best.axes, found.is_guess) == ("y,x", True)
    assert told(from_slopes(slopes), shapes.plane(4, 4))[0] == "undecided"


def test_a_map_that_tiles_is_judged_as_a_lone_one():
    mesh = replace(SMOOTH_CUBE, uvs=SMOOTH_CUBE.uvs * 5)
    assert nt.infer_frame(stored_as(BUMPS, "x,-y"), mesh) == nt.infer_frame(
        stored_as(BUMPS, "x,-y")
    )


@pytest.mark.parametrize("origin", ["bottom-left", "top-left"])
@pytest.mark.parametrize(
    "linear", [[[0, -1], [1, 0]], [[1, 0], [0, -1]], [[0.4, 0.3], [-0.3, 0.4]]]
)
def test_a_turned_or_mirrored_texture_is_no_fault_of_the_image(origin, linear):
    matrix = np.eye(3)
    matrix[:2] = np.c_[linear, 0.5 - np.dot(linear, (0.5, 0.5))]
    use = MapUse(Geometry.of(replace(shapes.plane(), uv_origin=origin)), matrix)
    evidence = Evidence(BUMPS, [use], Reading())
    assert evidence.is_baked
    assert evidence.misfit(Reading()) < evidence.misfit(Reading(axes="x,-y")) / 4


def test_layers_with_different_greens_are_mixed():
    relief, pores = waves(512, 5, 0.25), waves(512, 150, 0.15, seed=2)
    assert nt.infer_frame(from_slopes(relief + pores)).green == "up"
    found = nt.infer_frame(from_slopes(relief + pores * (1, -1)))
    assert (found.verdict, found.green) == ("undecided", "mixed")
    assert "fine detail has green down" in found.reason


def test_rivets_against_scratches_are_mixed():
    normals = from_slopes(waves(512, 100, 0.05) * (1, -1))
    normals[:128, :128] = hemispheres(128, 4)
    found = nt.infer_frame(normals)
    assert (found.verdict, found.green) == ("undecided", "mixed")


def test_one_turned_decal_does_not_convict_the_map():
    normals = np.tile([0.0, 0, 1], (512, 512, 1))
    normals[:64, :64] = stored_as(hemispheres(64, 1), "y,-x")
    assert told(normals) == ("undecided", Reading())


def test_with_a_mesh_the_broad_relief_decides_against_inverted_pores(shared):
    saved = np.load(shared / "vectors/bake/monkey.npz")
    baked, mesh = nt.decode(saved["tangent_map"]), monkey_low(saved)
    pored = nt.rnm(baked, from_slopes(waves(512, 150, 0.2) * (1, -1)))
    found = nt.infer_frame(pored, mesh)
    assert (found.verdict, found.green) == ("stated", "mixed")
    for axes in ("x,-y", "-x,y"):
        assert told(stored_as(pored, axes), mesh) == ("other", Reading(axes=axes))


@pytest.mark.parametrize(
    "name",
    [
        "NormalTangentMirrorTest/NormalTangentMirrorTest.gltf",
        "PolyHavenTeaSet/tea_set_01_1k.gltf",
        "PolyHavenWoodenStool/painted_wooden_stool_1k.gltf",
        "SketchfabCat/scene.gltf",
    ],
)
def test_sound_public_assets_keep_their_reading(shared, name):
    part = nt.read_scene(shared / "assets/gltf" / name)[0]
    assert told(nt.read_normal_map(part.material.normal_texture), part.mesh)[0] == "stated"


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_the_size_of_the_mesh_and_stray_nans_do_not_matter(scale):
    normals = cube_map("vertex").copy()
    normals[40:44, 40:44] = np.nan
    mesh = replace(
        SMOOTH_CUBE.with_tangents(), positions=SMOOTH_CUBE.with_tangents().positions * scale
    )
    assert told(normals, mesh) == ("other", Reading("vertex"))


def test_collapsed_meshes_leave_the_image_to_speak():
    for name in ("positions", "uvs"):
        mesh = replace(HARD_CUBE, **{name: 0 * getattr(HARD_CUBE, name)})
        assert told(BUMPS, mesh) == ("stated", Reading())


def test_the_result_is_the_same_on_every_runtime(every_runtime):
    normals = cube_map()[::4, ::4]
    assert len(set(every_runtime(lambda: nt.infer_frame(normals, SMOOTH_CUBE)))) == 1


def test_bad_arguments_are_named():
    with pytest.raises(nt.InputError, match="no UVs"):
        nt.infer_frame(BUMPS, replace(HARD_CUBE, uvs=None))
    with pytest.raises(nt.InputError, match="decode them first"):
        nt.infer_frame(nt.encode(BUMPS))
    with pytest.raises(nt.InputError, match="green"):
        nt.infer_frame(BUMPS, green="left")
