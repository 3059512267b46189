"""Every public glTF asset, and the tangents that Khronos ships."""

import numpy as np
import pytest

from nexttan import read_scene
from nexttan.assets import add_tangents
from nexttan.io.scenes.gltf import write_parts
from nexttan.testing import assert_within_angle
from tests.gltf_files import File, assert_only_tangents_changed
from tests.validator import ERROR, codes, validate

COMPRESSED = ("BoxMetaDraco.gltf", "pirate.glb")  # tests/io/gltf/test_compression.py has these


@pytest.fixture
def assets(shared):
    paths = [p for p in sorted((shared / "assets").rglob("*.gl*")) if p.name not in COMPRESSED]
    assert len(paths) > 25
    return paths


def test_only_tangents_change(assets, tmp_path):
    for index, path in enumerate(assets):
        out = tmp_path / f"{index}{('.glb', '.gltf')[index % 2]}"
        add_tangents(path, out, overwrite=True)
        after = File(out)
        assert_only_tangents_changed(File(path), after)
        for primitive in after.primitives:
            if primitive.get("mode", 4) >= 4 and "TEXCOORD_0" in primitive["attributes"]:
                tangents, normals = (
                    after.accessor(primitive["attributes"][n]) for n in ("TANGENT", "NORMAL")
                )
                assert np.abs(np.linalg.norm(tangents[:, :3], axis=1) - 1).max() < 1e-4, path
                assert np.abs((tangents[:, :3] * normals).sum(axis=1)).max() <= 0.0101, path


@pytest.mark.validator
@pytest.mark.parametrize(("name", "overwrite"), [("out.glb", False), ("out.gltf", True)])
def test_the_validator_finds_nothing_new(assets, tmp_path, name, overwrite):
    for path in assets:
        add_tangents(path, tmp_path / name, overwrite=overwrite)
        issues = validate(tmp_path / name)
        assert "MESH_PRIMITIVE_GENERATED_TANGENT_SPACE" not in codes(issues), path
        if errors := codes(issues, ERROR):
            assert errors <= codes(validate(path), ERROR), path


@pytest.mark.validator
def test_scenes_written_anew_are_valid(assets, tmp_path):
    for path in assets:
        write_parts(tmp_path / "out.glb", read_scene(path))
        found = codes(validate(tmp_path / "out.glb"))
        assert found <= {"IMAGE_FEATURES_UNSUPPORTED"}, path  # images are carried as they are


def test_the_mirror_test_gets_the_tangents_that_it_ships(shared, tmp_path):
    (path,) = (shared / "assets").rglob("NormalTangentMirrorTest.gltf")
    report = add_tangents(path, tmp_path / "out.glb", overwrite=True)
    assert [p.action for p in report.primitives] == ["replaced"]
    shipped, ours = (
        np.float64(File(p).per_corner("TANGENT")) for p in (path, tmp_path / "out.glb")
    )
    assert np.array_equal(shipped[:, 3], ours[:, 3])
    assert_within_angle(ours[:, :3], shipped[:, :3], 0.01)
