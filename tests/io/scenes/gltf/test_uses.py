"""What an open glTF file shows, what it hides, and where."""

import re

import numpy as np
import pytest

import nexttan as nt
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io.asset import open_asset
from tests import shapes
from tests.gltf_files import PNG, Builder, File

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def opened(built, tmp_path):
    return open_asset(built.write(tmp_path / "a.glb"), ReadLimits())


def moved(x=0, y=0, z=0):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def test_every_scene_variant_and_level_of_detail_is_a_use(tmp_path):
    built = Builder()
    mappings = [{"material": 1, "variants": [0]}, {"material": 0, "variants": [1]}]
    variants = {"KHR_materials_variants": {"mappings": mappings}}
    built.primitive(fields={"material": 0, "extensions": variants})
    bare = {k: built.json["meshes"][0]["primitives"][0][k] for k in ("attributes", "indices")}
    built.json["meshes"] += [{"primitives": [bare], "name": name} for name in ("b", "c", "spare")]
    built.json["materials"] = [{"name": name} for name in ("own", "variant", "far")]
    built.json["materials"][1]["extensions"] = {"MSFT_lod": {"ids": [2]}}
    built.json["nodes"] = [
        {"name": "shown", "mesh": 0},
        {"name": "elsewhere", "mesh": 1, "translation": [1, 0, 0]},
        {"name": "in no scene", "mesh": 2, "translation": [2, 0, 0]},
    ]
    built.json["scenes"] = [{"nodes": [0]}, {"nodes": [0, 1]}, {"nodes": [1]}]
    with opened(built, tmp_path) as asset:
        assert len(asset.shown) == 1
        found = [(u.name, u.material and u.material.name, u.matrix[0, 3]) for u in asset.instances]
        assert len({use.geometry for use in asset.uses}) == len(asset.holders) == 4
    assert found == [
        ("shown", "own", 0),
        ("shown", "variant", 0),
        ("shown", "far", 0),
        ("elsewhere", None, 1),
        ("in no scene", None, 2),
        ("spare", None, 0),
    ]


def rigged(second_joint=(0, 1, 0), weights=(0.5, 0.5, 0, 0)):
    """An armature 3 cm off the origin, whose joints were bound at (0, 0, 0) and (0, 1, 0)."""
    built = Builder().primitive(
        JOINTS_0=np.uint8([[0, 1, 0, 0]] * 6), WEIGHTS_0=np.float32([weights] * 6)
    )
    binds = np.float32([moved().T, moved(y=-1).T])
    built.json["skins"] = [{"joints": [2, 3], "inverseBindMatrices": built.accessor(binds)}]
    built.json["nodes"] = [
        {"children": [1, 2], "translation": [0.03, 0, 0]},
        {"mesh": 0, "skin": 0, "translation": [5, 5, 5], "scale": [2, 2, 2]},
        {"children": [3]},
        {"translation": list(second_joint)},
    ]
    return built


@pytest.mark.parametrize(
    ("options", "matrix", "notes"),
    [
        ({}, moved(0.03), []),
        ({"second_joint": (0, 3, 0), "weights": (1, 0, 0, 0)}, moved(0.03), []),
        ({"second_joint": (0, 3, 0), "weights": (0, 1, 0, 0)}, moved(0.03, 2), []),
        ({"second_joint": (0, 3, 0)}, moved(0.03), ["skin-posed"]),
    ],
)
def test_a_skinned_mesh_is_placed_by_the_joints_that_weigh(tmp_path, options, matrix, notes):
    with opened(rigged(**options), tmp_path) as asset:
        np.testing.assert_allclose(asset.shown[0].matrix, matrix, atol=1e-12)
        assert [note.code for note in asset.notes] == notes


def test_too_few_bind_matrices_are_refused(tmp_path):
    built = rigged()
    built.json["skins"][0]["joints"].append(0)
    with pytest.raises(nt.FileError, match=r"count is 2, but must be at least 3"):
        nt.read_scene(built.write(tmp_path / "a.glb"))


def test_a_real_rig_in_its_bind_pose_is_not_called_posed(shared):
    with open_asset(next((shared / "assets/gltf/Fox").glob("*.gl*")), ReadLimits()) as asset:
        np.testing.assert_allclose(asset.shown[0].matrix, np.eye(4), atol=1e-3)
        assert not asset.notes


def forest(tmp_path, count):
    mesh = shapes.sphere(64, 33)
    built = Builder().primitive(
        mesh.indices, POSITION=mesh.positions, NORMAL=None, TEXCOORD_0=mesh.positions[:, :2].copy()
    )
    built.json["nodes"] = [{"mesh": 0, "translation": [k, 0, 0]} for k in range(count)]
    built.json["scenes"][0]["nodes"] = list(range(count))
    return built.write(tmp_path / "a.glb")


def test_instances_share_their_mesh(tmp_path):
    parts = nt.read_scene(forest(tmp_path, 1000))
    assert len(parts) == 1000
    assert parts[0].mesh.face_count >= 4096
    assert all(part.mesh is parts[0].mesh for part in parts)


def follow_advice(job, *paths):
    with pytest.raises(nt.FileError, match="would let it pass") as refusal:
        job(*paths, max_bytes=paths[0].stat().st_size + 1)
    advice = re.search(r"max_bytes of ([\d,]+)", str(refusal.value))[1]
    return job(*paths, max_bytes=int(advice.replace(",", "")))


def test_advice_on_max_bytes_holds_for_the_whole_job(tmp_path):
    source = forest(tmp_path, 1000)
    assert len(follow_advice(nt.read_scene, source)) == 1000
    assert follow_advice(nt.assets.add_tangents, source, "b.glb").primitives[0].action == "added"


def test_advice_on_max_bytes_allows_for_linked_images(tmp_path):
    built = Builder().primitive()
    built.texture("large.png")
    (tmp_path / "large.png").write_bytes(PNG + bytes(10**6))
    follow_advice(nt.assets.add_tangents, built.write(tmp_path / "a.gltf"), "b.glb")
    assert len(File("b.glb").image(0)) > 10**6


@pytest.mark.parametrize("name", ["a.gltf", "a.bin"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    Builder().primitive().write(tmp_path / "a.gltf", "a.bin")
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\nsize 1\n")
    with pytest.raises(nt.FileError, match=f"{name}.* is a Git LFS pointer"):
        nt.read_scene("a.gltf")


def test_a_posed_skin_is_read_as_it_is_drawn_and_gets_the_tangents_of_its_bind_pose(tmp_path):
    built, right = Builder(), np.uint8([[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]] * 2)
    built.primitive(JOINTS_0=right, WEIGHTS_0=np.float32([[1, 0, 0, 0]] * 6))
    quarter = [0, -(0.5**0.5), 0, 0.5**0.5]  # x goes to z, and z to -x
    built.json["skins"], built.json["scenes"] = [{"joints": [1, 2]}], [{"nodes": [0, 1, 2]}]
    built.json["nodes"] = [{"mesh": 0, "skin": 0}, {}, {"rotation": quarter}]
    built.write(tmp_path / "a.glb")
    nt.assets.add_tangents(tmp_path / "a.glb", tmp_path / "b.glb")
    with open_asset(tmp_path / "b.glb", DEFAULT_LIMITS) as asset:
        rest = asset.parts[0].mesh
    posed = nt.read_mesh(tmp_path / "b.glb")
    moves = np.isin(rest.indices, [2, 5])[:, None]
    assert np.array_equal(np.abs(rest.tangents[:, 0]), np.ones(12))
    pairs = [(rest.per_corner(name), posed.per_corner(name)) for name in ("positions", "normals")]
    for before, after in (*pairs, (rest.tangents[:, :3], posed.tangents[:, :3])):
        x, y, z = before.T
        assert np.allclose(after, np.where(moves, np.column_stack([-z, y, x]), before), atol=1e-6)
