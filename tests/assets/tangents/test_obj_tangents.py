import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import nexttan as nt
from tests.validator import codes, validate

VECTORS = Path(__file__).parents[2] / "data" / "mikktspace"
POINTS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
QUAD = "f 1/1 2/2 3/3 4/4\n"


@pytest.fixture
def textured(tmp_path):
    """Three parts: normal-mapped, plain, and without UVs. The colour map lies outside."""
    folder = tmp_path / "asset"
    folder.mkdir()
    Image.new("RGB", (2, 2), (128, 128, 255)).save(folder / "n.png")
    Image.new("RGB", (2, 2), "red").save(tmp_path / "c.png")
    (folder / "m.mtl").write_text("newmtl m\nmap_Kd ..\\c.png\nmap_Bump -bm 0.5 -s 2 2 n.png\n")
    (folder / "m.obj").write_text(
        f"mtllib m.mtl\n{POINTS}g plain\n{QUAD}g mapped\nusemtl m\n{QUAD}g bare\nf 1 2 3\n"
    )
    return folder / "m.obj"


def corner_rows(mesh, tangents):
    return {tuple(row) for row in np.hstack([mesh.per_corner("positions"), tangents]).tolist()}


@pytest.mark.parametrize("name", ["sphere_quads", "twisted_quads", "wave_quads", "mirrored"])
def test_tangents_are_the_references_on_the_uncut_faces_across_groups(tmp_path, name):
    vector = np.load(VECTORS / f"{name}.npz")
    fields = {key: vector[key] for key in ("uvs", "normals", "face_sizes")}
    mesh = nt.Mesh(vector["positions"], vector["indices"], **fields)
    nt.write_mesh(tmp_path / "m.obj", mesh)
    lines = (tmp_path / "m.obj").read_text().splitlines()
    (tmp_path / "m.obj").write_text("".join(f"g {i % 3}\n{x}\n" for i, x in enumerate(lines)))

    report = nt.assets.add_tangents(tmp_path / "m.obj", tmp_path / "m.glb")
    assert [primitive.action for primitive in report.primitives] == ["added"] * 3
    written = nt.read_mesh(tmp_path / "m.glb")
    found = np.array(list(corner_rows(written, written.tangents)))
    expected = np.array(list(corner_rows(mesh, vector["tangents"])))
    expected = expected[np.linalg.norm(expected[:, 3:6], axis=1) > 0.5]
    for row in expected[:: len(expected) // 200 + 1]:
        assert np.abs(found - row).max(axis=1).min() < 1e-5


def test_objects_are_shaded_apart(tmp_path):
    """The second triangle's u runs along (1, 1), and the two share an edge."""
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 1 0\nvt 0 0\nvt 0 1\nvt 1 0\nvt -1 2\nvn 0 0 1\n"
    text += "o a\nf 1/1/1 2/3/1 3/2/1\no b\nf 1/1/1 3/2/1 4/4/1\n"
    (tmp_path / "m.obj").write_text(text)
    nt.assets.add_tangents(tmp_path / "m.obj", tmp_path / "m.glb")
    a, b = nt.read_scene(tmp_path / "m.glb")
    np.testing.assert_allclose(a.mesh.tangents, [[1, 0, 0, 1]] * 3, atol=1e-6)
    np.testing.assert_allclose(b.mesh.tangents, [[0.5**0.5, 0.5**0.5, 0, 1]] * 3, atol=1e-6)


def test_textures_are_embedded_but_from_outside_only_with_the_flag(textured, tmp_path):
    out = tmp_path / "out.glb"
    (note,) = nt.assets.add_tangents(textured, out).notes
    assert "c.png is outside the asset's folder" in note
    material = nt.read_scene(out)[1].material
    assert material.normal_texture.data == (textured.parent / "n.png").read_bytes()
    assert (material.normal_scale, material.color_texture) == (0.5, None)

    assert nt.assets.add_tangents(textured, out, allow_outside=True).notes == ()
    assert nt.read_scene(out)[1].material.color_texture.data == (tmp_path / "c.png").read_bytes()


def test_parts_left_alone_are_listed_with_the_reason(textured, tmp_path):
    report = nt.assets.add_tangents(textured, tmp_path / "out.gltf", normal_mapped_only=True)
    assert [(p.name, p.action, p.reason, p.triangles) for p in report.primitives] == [
        ("plain", "skipped", "no normal map", 2),
        ("mapped", "added", "", 2),
        ("bare", "skipped", "no UVs", 1),
    ]
    parts = nt.read_scene(tmp_path / "out.gltf")
    assert [part.mesh.tangents is not None for part in parts] == [False, True, False]
    assert pickle.loads(pickle.dumps(report)) == report


def test_repairs_and_a_missing_library_are_reported(tmp_path):
    text = f"mtllib gone.mtl\n{POINTS}o good\n{QUAD}o flat\nvn 1 0 0\nf 1/1/1 2/1/1 3/1/1\n"
    (tmp_path / "m.obj").write_text(text)
    report = nt.assets.add_tangents(tmp_path / "m.obj", tmp_path / "m.glb")
    assert [primitive.corners_repaired for primitive in report.primitives] == [0, 3]
    assert report.notes == ("gone.mtl was not found",)


@pytest.mark.parametrize("library", ["", "mtllib m.mtl\n"])
def test_a_material_that_nothing_defines_is_reported(tmp_path, library):
    (tmp_path / "m.mtl").write_text("newmtl Stone\nKd 1 0 0\n")
    (tmp_path / "m.obj").write_text(f"{library}{POINTS}usemtl stone\n{QUAD}")
    report = nt.assets.add_tangents(tmp_path / "m.obj", tmp_path / "m.glb")
    assert report.notes == ("no .mtl defines the material stone, so it is white",)


def test_textures_count_towards_max_bytes(textured, tmp_path):
    with (textured.parent / "n.png").open("ab") as image:
        image.write(bytes(50_000))
    with pytest.raises(nt.FileError, match=r"textures have 50,... bytes, but max_bytes is 40,000"):
        nt.assets.add_tangents(textured, tmp_path / "out.glb", max_bytes=40_000)


def test_obj_cannot_hold_the_result(textured):
    with pytest.raises(nt.FileError, match=r"must end in \.gltf or \.glb"):
        nt.assets.add_tangents(textured, textured)


def test_stopping_through_progress_writes_nothing(textured, tmp_path):
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nt.assets.add_tangents(textured, tmp_path / "out.glb", progress=stop)
    assert not (tmp_path / "out.glb").exists()


def test_every_public_obj_with_uvs_goes_through(shared, tmp_path):
    paths = [p for p in shared.glob("assets/obj/*/*.obj") if b"\nvt " in p.read_bytes()]
    assert len(paths) >= 12
    for path in paths:
        report = nt.assets.add_tangents(path, tmp_path / "out.glb")
        assert {primitive.action for primitive in report.primitives} == {"added"}
        before, after = nt.read_mesh(path), nt.read_mesh(tmp_path / "out.glb")
        assert after.face_count == before.corner_count - 2 * before.face_count
        along_normal = (after.tangents[:, :3] * after.per_corner("normals")).sum(axis=1)
        assert np.abs(along_normal).max() < 1e-3


@pytest.mark.validator
def test_the_validator_accepts_every_result(shared, textured, tmp_path):
    for path in [textured, *sorted(shared.glob("assets/obj/*/*.obj"))]:
        nt.assets.add_tangents(path, tmp_path / "out.glb", allow_outside=True)
        # Spot's own PNG draws this warning, and is embedded as it is.
        assert codes(validate(tmp_path / "out.glb")) <= {"IMAGE_FEATURES_UNSUPPORTED"}, path
