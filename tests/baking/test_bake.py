"""What nt.bake writes: frames, texels, padding and warnings."""

import dataclasses

import numpy as np
import pytest

import nexttan as nt
from nexttan._maps import _raster
from nexttan.analysis import angular_error
from nexttan.testing import assert_within_angle
from tests import shapes
from tests.baking.models import PLANE, centres, changed, monkey_low, ramp, shaded, side_of, together

BASES = ["mikktspace", "vertex", "normalized", "orthonormal", "derivative"]


@pytest.mark.parametrize("space", ["tangent", "object"])
def test_the_monkey_agrees_with_blender(shared, space):
    saved = np.load(shared / "vectors/bake/monkey.npz")
    low = monkey_low(saved)
    high = nt.Mesh(saved["high_positions"], saved["high_indices"], normals=saved["high_normals"])
    result = nt.bake(low, high, 512, space=space, front=0.06, back=0.06, padding=0)
    theirs, both = nt.decode(saved[f"{space}_map"]), result.covered & saved["covered"]
    errors = angular_error(result.normals, theirs)[both]
    assert (result.covered != saved["covered"]).sum() < 0.001 * saved["covered"].sum()
    assert np.median(errors) < 0.01
    assert (errors < 1).mean() > 0.999
    assert result.warnings == ()

    unaided = nt.bake(low, high, 512, space=space)
    assert (angular_error(unaided.normals, theirs)[both] < 1).mean() > 0.98


def test_blub_bakes_with_no_settings(shared):
    low = nt.read_mesh(shared / "assets/obj/Blub/blub_control_mesh.obj")
    high = nt.read_mesh(shared / "assets/obj/Blub/blub_quadrangulated.obj")
    result = nt.bake(low, high, 256)
    assert result.missed.sum() < 0.005 * result.covered.sum()
    assert (result.normals[result.covered, 2] > 0).mean() > 0.995


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("basis", BASES)
def test_a_smooth_cube_is_flat_in_its_own_basis_alone(basis, mirrored):
    low = shapes.cube(smooth=True)
    if mirrored:
        low = changed(low, uv_scale=[-1, 1], uv_move=[1, 0])
    result = nt.bake(low, shapes.cube(), (96, 80), target=basis)
    points, normals = shaded(low, result.normals, basis)
    assert_within_angle(normals, side_of(points), 0.01)
    assert np.abs(result.height).max() < 1e-5
    other = "orthonormal" if basis != "orthonormal" else "mikktspace"
    assert angular_error(shaded(low, result.normals, other)[1], side_of(points)).max() > 3


@pytest.mark.parametrize("uv_origin", ["bottom-left", "top-left"])
def test_a_wave_has_its_own_normals_and_heights(uv_origin):
    low = PLANE
    if uv_origin == "top-left":
        low = dataclasses.replace(low, uvs=low.uvs * [1, -1] + [0, 1], uv_origin=uv_origin)
    result = nt.bake(low, shapes.wave(96, 96), (40, 24))
    x, y = 2 * np.pi * np.array(centres(40, 24))
    slopes = 0.2 * np.pi * np.array([np.cos(x) * np.cos(y), -np.sin(x) * np.sin(y)])
    assert_within_angle(result.normals, np.dstack([*-slopes, np.ones_like(x)]), 0.1)
    np.testing.assert_allclose(result.height, 0.1 * np.sin(x) * np.cos(y), atol=3e-4)
    assert result.normals.dtype == result.height.dtype == np.float32
    assert result.covered.all() and not result.missed.any() and result.warnings == ()


def test_shipped_tangents_are_used_unless_told_otherwise():
    low = dataclasses.replace(PLANE, tangents=[[0, 1, 0, 1]] * 6)
    assert_within_angle(nt.bake(low, ramp(-1), 2).normals, [0, -1, 1], 0.01)
    assert_within_angle(nt.bake(low, ramp(-1), 2, tangents="mikktspace").normals, [1, 0, 1], 0.01)


@pytest.mark.parametrize("broken", [[0, 0, 0, 1], [np.nan, 0, 0, 1], [1, 0, 0, 0]])
def test_unusable_shipped_tangents_are_replaced(broken):
    low = dataclasses.replace(PLANE, tangents=[broken] * 6)
    assert_within_angle(nt.bake(low, ramp(-1, -1), 2).normals, [1, 1, 1], 0.01)


@pytest.mark.parametrize(
    ("axes", "expected"), [("x,y,z", [2, 3, 6]), ("x,-z,y", [2, -6, 3]), ("-Z+X+Y", [-6, 2, 3])]
)
def test_object_space_has_the_chosen_axes(axes, expected):
    result = nt.bake(PLANE, ramp(-1 / 3, -1 / 2), 4, space="object", axes=axes)
    assert_within_angle(result.normals, expected, 0.01)


@pytest.mark.parametrize(
    ("options", "green"),
    [({}, 204), ({"target": "unreal"}, 51), ({"target": "unreal", "space": "object"}, 204)],
)
def test_it_saves_with_the_targets_green(tmp_path, options, green):
    result = nt.bake(PLANE, ramp(0, -0.75), 2, **options)
    assert_within_angle(result.normals, [0, 0.6, 0.8], 0.01)
    result.save(tmp_path / "map.png")
    assert nt.encode(nt.read_normal_map(tmp_path / "map.png"))[0, 0, 1] == green


@pytest.mark.parametrize(("quads", "middle"), [("fixed", -0.5), ("shortest", 0.0)])
def test_quads_are_cut_by_the_rule_with_a_warning(quads, middle):
    corners = [[0, 0, 0], [1, 0, 0], [1, 1, 1], [0, 1, 0]]
    low = nt.Mesh(corners, [[0, 1, 2, 3]], uvs=np.array(corners)[:, :2], normals=[[0, 0, 1]] * 4)
    result = nt.bake(low, ramp(0), 1, quads=quads)
    assert result.height[0, 0] == pytest.approx(middle, abs=1e-5)
    assert len(result.warnings) == 1 and f"rule {quads!r}" in result.warnings[0]


@pytest.mark.parametrize("samples", [2, 3])
def test_supersampling_is_the_mean_of_a_larger_bake(samples, monkeypatch):
    monkeypatch.setattr(_raster, "BAND_SIZE", 170)  # bands end inside texels
    low, high = changed(PLANE, uv_scale=0.77, uv_move=0.1), shapes.wave()
    result = nt.bake(low, high, (9, 7), samples=samples)
    fine = nt.bake(low, high, (9 * samples, 7 * samples), padding=0)

    def sums(image):
        kept = image.reshape(*fine.covered.shape, -1) * fine.covered[..., None]
        return kept.reshape(7, samples, 9, samples, -1).sum(axis=(1, 3))[result.covered]

    assert sums(fine.covered).min() >= 1 and sums(fine.covered).sum() == fine.covered.sum()
    assert_within_angle(result.normals[result.covered], sums(fine.normals), 0.001)
    means = (sums(fine.height) / sums(fine.covered))[:, 0]
    np.testing.assert_allclose(result.height[result.covered], means, atol=1e-6)


def two_islands():
    """Far apart on the map, and tilted by 45 degrees toward +x and toward +y."""
    first = changed(PLANE, uv_scale=0.15, uv_move=[0.05, 0.4])
    second = changed(PLANE, move=[2, 0, 0], uv_scale=0.15, uv_move=[0.8, 0.3])
    return together(first, second), together(ramp(-1), changed(ramp(0, -1), move=[2, 0, 0]))


@pytest.mark.parametrize("size", [256, (200, 120)])
@pytest.mark.parametrize("padding", [1, 16])
def test_no_background_bleeds_into_islands_at_any_mip_level(size, padding):
    result = nt.bake(*two_islands(), size, padding=padding)
    for level in nt.texture.mip_chain(result.normals):
        # Any mixture of the two islands has x + y = z, and flat has not.
        np.testing.assert_allclose(level[..., 0] + level[..., 1], level[..., 2], atol=1e-5)
        if min(level.shape[:2]) >= 7:
            edges = nt.texture.sample(
                level, [[0.05, 0.4], [0.2, 0.55], [0.8, 0.3], [0.95, 0.45]], wrap="edge"
            )
            assert_within_angle(edges, [[1, 0, 1]] * 2 + [[0, 1, 1]] * 2, 0.5)


def test_without_padding_the_background_is_flat():
    result = nt.bake(*two_islands(), 64, padding=0)
    assert (result.normals[~result.covered] == [0, 0, 1]).all()
    assert not result.height[~result.covered].any()


def test_a_tile_holds_only_its_own_triangles():
    low, high = two_islands()
    low = dataclasses.replace(low, uvs=low.uvs + np.repeat([[0, 0], [1, 1]], 6, axis=0))
    for tile, other, expected in ((1001, 1012, [1, 0, 1]), (1012, 1001, [0, 1, 1])):
        result = nt.bake(low, high, 32, tile=tile)
        assert_within_angle(result.normals, expected, 0.01)
        assert result.warnings == (
            f"2 of 4 triangles have UVs outside tile {tile}, which are not baked; "
            f"other tiles in use: {other}",
        )
    empty = nt.bake(low, high, 32, tile=1002)
    assert (empty.normals == [0, 0, 1]).all() and "no texel is covered" in empty.warnings[0]


def test_overlapping_uvs_show_the_first_face_with_a_warning():
    stacked = together(PLANE, changed(PLANE, move=[2, 0, 0], uv_scale=[0.5, 1]))
    result = nt.bake(stacked, two_islands()[1], 8, samples=2)
    assert_within_angle(result.normals, [1, 0, 1], 0.01)
    assert np.array_equal(result.overlapped, centres(8, 8)[0] < 0.5)
    assert result.warnings[0].startswith("UVs overlap on 32 of 64 texels")


def test_every_runtime_gives_the_same_bytes(every_runtime):
    low, high = shapes.sphere(8, 6), shapes.sphere(24, 12)

    def run():
        result = nt.bake(changed(low, uv_scale=0.9), high, 128, samples=2)
        return result.normals.tobytes() + result.height.tobytes()

    assert len(set(every_runtime(run))) == 1


def test_progress_is_told_and_can_stop_it(monkeypatch):
    monkeypatch.setattr(_raster, "BAND_SIZE", 32)
    told = []
    nt.bake(PLANE, PLANE, 8, progress=lambda *report: told.append(report))
    assert told == [(4, 8), (8, 8)]
    with pytest.raises(ZeroDivisionError):
        nt.bake(PLANE, PLANE, 8, progress=lambda *_: 1 / 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"low": "low.obj"}, "low is a str, but must be an nt.Mesh"),
        ({"low": nt.Mesh(np.eye(3))}, "low has no UVs"),
        ({"high": nt.Mesh(np.empty((0, 3)))}, "high has no faces"),
        ({"high": changed(PLANE, scale=1e20)}, "high has a coordinate of 1e\\+20"),
        ({"size": (4, 0)}, "size is 0"),
        ({"size": 32769}, "at most 32,768"),
        ({"samples": 17}, "samples is 17"),
        ({"padding": -1}, "padding is -1"),
        ({"front": -1}, "front is -1"),
        ({"back": float("nan")}, "back is nan"),
        ({"tile": 1}, "tile is 1"),
        ({"space": "world"}, "space is 'world'"),
        ({"target": "Unreal"}, "target is 'Unreal'"),
        ({"quads": "beauty"}, "quads is 'beauty'"),
        ({"axes": "x,-y,z"}, "only an object-space map"),
        ({"space": "object", "axes": "x,x,z"}, "once each"),
        ({"cage": shapes.plane(2, 2)}, "cage has 8 faces"),
        ({"cage": PLANE, "front": 1}, "front cannot be given with a cage"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(nt.InputError, match=message):
        nt.bake(**{"low": PLANE, "high": PLANE, "size": 4} | options)
