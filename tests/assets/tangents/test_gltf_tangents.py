"""Tangents added to small glTF files whose right answers are known in closed form."""

import pickle

import numpy as np
import pytest

from nexttan.assets import add_tangents
from tests.gltf_files import (
    INDICES,
    NORMALS,
    POSITIONS,
    TANGENTS,
    UVS,
    Builder,
    File,
    assert_only_tangents_changed,
)
from tests.validator import ERROR, codes, validate

WRONG = np.float32([[0, -1, 0, -1]] * 6)
#: u runs up the quads and v to the right, so the tangent is +Y and the image's up is -X.
TURNED_UVS = POSITIONS[:, [1, 0]].copy()


@pytest.fixture(params=["plain", pytest.param("validated", marks=pytest.mark.validator)])
def run(request, tmp_path):
    """Adds tangents to what was built, checks that nothing else changed, and gives the result."""

    def run(builder, **options):
        source, out = builder.write(tmp_path / "in.gltf"), tmp_path / "out.glb"
        report = add_tangents(source, out, **options)
        assert_only_tangents_changed(File(source), File(out))
        if request.param == "validated":
            before, after = validate(source), validate(out)
            assert not codes(before, ERROR)
            assert codes(after) <= codes(before)
            unused = [
                {i["pointer"] for i in x if i["code"] == "UNUSED_OBJECT"} for x in (before, after)
            ]
            assert unused[1] <= unused[0]
        return File(out), report

    return run


def test_an_upright_triangle(run):
    built = Builder().primitive(
        None, POSITION=POSITIONS[[0, 1, 3]], NORMAL=NORMALS[:3], TEXCOORD_0=UVS[[0, 1, 3]]
    )
    out, report = run(built)
    assert out.per_corner("TANGENT").tolist() == [[1, 0, 0, 1]] * 3
    assert "indices" not in out.primitives[0]
    assert pickle.loads(pickle.dumps(report)) == report


def test_a_mirror_seam_is_split_with_every_attribute_and_keeps_its_slots(run):
    built = Builder()
    colors = built.accessor(
        np.arange(18, dtype=np.uint8).reshape(6, 3), normalized=True, name="paint", extras={"a": 1}
    )
    built.primitive(COLOR_0=colors, _ID=np.float32(range(6)))
    out, report = run(built)
    assert np.array_equal(out.per_corner("TANGENT"), TANGENTS)
    (done,) = report.primitives
    assert (done.action, done.triangles, done.vertices_added, done.corners_repaired) == (
        "added",
        4,
        2,
        0,
    )
    attributes = built.json["meshes"][0]["primitives"][0]["attributes"]
    assert out.primitives[0]["attributes"] == attributes | {"TANGENT": len(built.json["accessors"])}
    assert np.array_equal(out.accessor(attributes["POSITION"])[:6], POSITIONS)
    assert out.json["accessors"][colors].items() >= {"name": "paint", "extras": {"a": 1}}.items()


@pytest.mark.parametrize("uvs", [UVS, TURNED_UVS], ids=["split", "whole"])
def test_interleaved_tangents_are_replaced_and_their_bytes_dropped(run, uvs):
    built = Builder()
    built.primitive(
        **built.interleaved(POSITION=POSITIONS, TANGENT=WRONG, NORMAL=NORMALS, TEXCOORD_0=uvs)
    )
    out, report = run(built)
    assert (report.primitives[0].action, report.primitives[0].reason) == (
        "skipped",
        "already has tangents",
    )
    out, report = run(built, overwrite=True)
    assert report.primitives[0].action == "replaced"
    expected = TANGENTS if uvs is UVS else [[0, 1, 0, 1]] * 12
    assert np.array_equal(out.per_corner("TANGENT"), expected)
    assert len(out.json["accessors"]) == len(built.json["accessors"])


def test_accessors_packed_into_one_view_survive_their_neighbours_split(run):
    built = Builder()
    view = built.view(np.vstack([POSITIONS, POSITIONS + 1, NORMALS]).tobytes(), byteStride=12)
    first, second, normals = (
        built.accessor(values, bufferView=view, byteOffset=72 * i)
        for i, values in enumerate([POSITIONS, POSITIONS + 1, NORMALS])
    )
    built.primitive(POSITION=first, NORMAL=normals)
    built.primitive(None, {"mode": 0}, POSITION=second, NORMAL=normals, TEXCOORD_0=None)
    out, report = run(built)
    assert out.primitives[1] == built.json["meshes"][0]["primitives"][1]
    assert report.primitives[1].reason == "points, not triangles"


def test_primitives_that_share_vertices_still_share_them(run):
    built = Builder()
    shared = built.interleaved(POSITION=POSITIONS, NORMAL=NORMALS, TEXCOORD_0=UVS)
    right = built.accessor(INDICES[6:])
    built.primitive(INDICES[:6], **shared).primitive(right, **shared).primitive(right, **shared)
    out, report = run(built)
    assert out.primitives[0]["attributes"] == out.primitives[1]["attributes"]
    assert out.primitives[1] == out.primitives[2]
    assert np.array_equal(np.vstack([out.per_corner("TANGENT", i) for i in (0, 1)]), TANGENTS)
    assert sum(p.vertices_added for p in report.primitives) == 2


def test_quantised_and_sparse_attributes(run):
    built = Builder()
    built.uses("KHR_mesh_quantization")
    built.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    built.primitive(
        POSITION=np.int16(POSITIONS * 100),
        NORMAL=built.accessor(np.int8(NORMALS * 127), normalized=True),
        TEXCOORD_0=built.accessor(np.uint8(UVS * 255), normalized=True),
    )
    built.primitive(POSITION=built.sparse(POSITIONS, POSITIONS * np.float32([1, 0, 1])))
    out, _ = run(built)
    for index in (0, 1):
        np.testing.assert_allclose(out.per_corner("TANGENT", index), TANGENTS, atol=1e-6)


@pytest.mark.parametrize(
    ("mode", "order", "uvs", "expected", "mode_after"),
    [
        (5, [3, 0, 4, 1, 5, 2], UVS, TANGENTS, 4),
        (5, [3, 0, 4, 1, 5, 2], TURNED_UVS, [[0, 1, 0, 1]] * 12, 5),
        (6, [1, 2, 5, 4, 3, 0], UVS, TANGENTS[::-1], 4),
    ],
)
@pytest.mark.parametrize("has_indices", [True, False])
def test_strips_and_fans(run, mode, order, uvs, expected, mode_after, has_indices):
    built = Builder()
    if has_indices:
        built.primitive(np.uint8(order), {"mode": mode}, TEXCOORD_0=uvs)
    else:
        built.primitive(None, {"mode": mode}, POSITION=POSITIONS[order], TEXCOORD_0=uvs[order])
    out, _ = run(built)
    assert np.array_equal(out.per_corner("TANGENT"), expected)
    assert out.primitives[0]["mode"] == mode_after


@pytest.mark.parametrize(
    ("count", "dtype", "component"),
    [
        (253, np.uint8, 5121),
        (254, np.uint8, 5123),
        (65533, np.uint16, 5123),
        (65534, np.uint16, 5125),
    ],
)
def test_indices_widen_before_they_reach_the_restart_value(run, count, dtype, component):
    arrays = {"POSITION": POSITIONS, "NORMAL": NORMALS, "TEXCOORD_0": UVS}
    padded = {name: np.resize(a, (count, a.shape[1])) for name, a in arrays.items()}
    out, _ = run(Builder().primitive(INDICES.astype(dtype), **padded))
    assert out.json["accessors"][out.primitives[0]["indices"]]["componentType"] == component
    tangents = out.accessor(out.primitives[0]["attributes"]["TANGENT"])
    assert np.array_equal(np.abs(tangents).sum(axis=1), [2] * (count + 2))  # unused ones too
    assert not tangents[:, 2].any()


def test_missing_normals_are_flat_in_the_base_and_in_a_target(run):
    built = Builder()
    fold = np.float32([[-1, 0, -1] if x == 2 else [0, 0, 0] for x in POSITIONS[:, 0]])
    targets = [{"POSITION": built.accessor(fold)}]
    out, _ = run(built.primitive(INDICES, {"targets": targets}, NORMAL=None, TEXCOORD_0=TURNED_UVS))
    assert out.per_corner("NORMAL").tolist() == [[0, 0, 1]] * 12
    morphed = out.per_corner("NORMAL") + out.per_corner("NORMAL", target=0)
    assert morphed.tolist() == [[0, 0, 1]] * 6 + [[1, 0, 0]] * 6


def test_one_split_serves_the_base_and_every_target(run):
    built = Builder()
    turn = POSITIONS[:, [1, 0, 2]] * np.float32([-1, 1, 1]) - POSITIONS  # a quarter, about +Z
    lift = np.float32([[0, 1, 0] if x == 2 else [0, 0, 0] for x in POSITIONS[:, 0]])
    targets = [{"POSITION": built.accessor(turn)}, {"POSITION": built.sparse(lift)}]
    out, report = run(built.primitive(INDICES, {"targets": targets}))
    base, half = out.per_corner("TANGENT")[:, :3], np.sqrt(0.5)
    for target, left, right in [(0, [0, 1, 0], [0, -1, 0]), (1, [1, 0, 0], [-half, -half, 0])]:
        morphed = base + out.per_corner("TANGENT", target=target)
        np.testing.assert_allclose(morphed, [left] * 6 + [right] * 6, atol=1e-6)
    assert report.primitives[0].vertices_added == 2
    for index in out.primitives[0]["targets"][1].values():
        assert "bufferView" not in out.json["accessors"][index]  # still sparse


def test_a_target_that_tears_a_vertex_splits_it(run):
    built = Builder()
    straight = np.float32(POSITIONS[:, :2] * [1, -1])
    targets = [{"TEXCOORD_0": built.accessor(UVS - straight)}]
    out, report = run(built.primitive(INDICES, {"targets": targets}, TEXCOORD_0=straight))
    morphed = out.per_corner("TANGENT")[:, :3] + out.per_corner("TANGENT", target=0)
    assert np.array_equal(morphed, TANGENTS[:, :3])
    assert "cannot morph a tangent's sign" in report.notes[0]


def test_constant_uvs_are_repaired_and_counted(run):
    normals = np.float32([[1, 0, 0]] * 6)
    out, report = run(Builder().primitive(NORMAL=normals, TEXCOORD_0=0 * UVS))
    tangents = out.per_corner("TANGENT")
    np.testing.assert_allclose(np.linalg.norm(tangents[:, 1:3], axis=1), 1, atol=1e-6)
    assert report.primitives[0].corners_repaired == 12


@pytest.mark.parametrize("how", ["normal", "transform", "clearcoat", "anisotropy", "variant"])
def test_the_normal_textures_uv_set_is_used(run, how):
    built = Builder()
    info = {"index": built.texture(), "texCoord": 1}
    moved = {"index": 0, "extensions": {"KHR_texture_transform": {"texCoord": 1}}}
    extension, material = {
        "normal": (None, {"normalTexture": info}),
        "variant": ("KHR_materials_variants", {"normalTexture": info}),
        "transform": ("KHR_texture_transform", {"normalTexture": moved}),
        "clearcoat": ("KHR_materials_clearcoat", {"clearcoatNormalTexture": info}),
        "anisotropy": ("KHR_materials_anisotropy", {"anisotropyTexture": info}),
    }[how]
    if extension:
        built.uses(extension)
    nested = how in ("clearcoat", "anisotropy")
    fields = {
        "material": built.add(
            "materials", {"extensions": {extension: material}} if nested else material
        )
    }
    if how == "variant":
        built.json["extensions"] = {extension: {"variants": [{"name": "rough"}]}}
        fields = {"extensions": {extension: {"mappings": [fields | {"variants": [0]}]}}}
    plain = {"TANGENT": WRONG}  # the validator wants tangents under anisotropy
    built.primitive(INDICES, fields, TEXCOORD_0=TURNED_UVS, TEXCOORD_1=UVS, **plain).primitive()
    out, report = run(built, normal_mapped_only=True, overwrite=True)
    assert np.array_equal(out.per_corner("TANGENT"), TANGENTS)
    assert [p.reason for p in report.primitives] == ["", "no normal map"]


def test_what_is_left_alone_is_listed_with_its_reason(run):
    built = Builder().primitive(TEXCOORD_0=None).primitive(INDICES, {"mode": 1})
    built.json["meshes"][0]["name"] = "wall"
    out, report = run(built)
    assert [(p.name, p.reason) for p in report.primitives] == [
        ("wall/0", "no UVs"),
        ("wall/1", "lines, not triangles"),
    ]
    assert out.json["accessors"] == built.json["accessors"]


def test_an_unknown_extension_still_finds_its_data(run):
    built = Builder().primitive()
    built.uses("ACME_notes")
    notes = {"view": built.view(b"secret!"), "accessor": built.accessor(np.float32([1, 2, 3]))}
    built.json |= {"extensions": {"ACME_notes": notes}, "extras": ["\u00e9\ud800", 1e-300, None]}
    out, _ = run(built)
    assert out.view(notes["view"]) == b"secret!"
    assert out.accessor(notes["accessor"]).ravel().tolist() == [1, 2, 3]


def test_progress_counts_triangles_and_can_stop_the_call(tmp_path):
    source, seen = Builder().primitive().primitive().write(tmp_path / "in.glb"), []
    with pytest.raises(ZeroDivisionError):
        add_tangents(source, tmp_path / "out.glb", progress=lambda *_: 1 / 0)
    assert list(tmp_path.iterdir()) == [source]
    add_tangents(source, tmp_path / "out.glb", progress=lambda *step: seen.append(step))
    assert seen == [(4, 8), (8, 8)]
