"""Bakes between files that differ in units or axes, or that lie far from the origin."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import add_tangents, bake_asset
from nexttan.io.images.oiio import read_image
from nexttan.io.scenes.gltf import write_parts
from nexttan.testing import assert_within_angle
from tests.baking.models import PLANE, changed, ramp

UTM = np.array([500_000.3, 4_600_000.7, 100.1])
RAMP, TILT = ramp(0, 0.1, lift=0.05), [0, -0.1, 1]
# Takes metres with Y up to centimetres with Z up.
TO_STAGE = 100 * np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_obj(name, mesh, offset=0, linear=None):
    points = mesh.positions.astype(float) @ (np.eye(3) if linear is None else linear).T + offset
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in points]
    lines += [f"vt {u} {v}" for u, v in mesh.uvs]
    lines += [f"f {a}/{a} {b}/{b} {c}/{c}" for a, b, c in mesh.indices.reshape(-1, 3) + 1]
    Path(name).write_text("\n".join(lines))


def write_stage(name, mesh):
    pytest.importorskip("pxr")
    points, uvs = (list(map(tuple, a.tolist())) for a in (mesh.positions @ TO_STAGE.T, mesh.uvs))
    Path(name).write_text(f"""#usda 1.0
(
    metersPerUnit = 0.01
    upAxis = "Z"
)
def Mesh "a" {{
    point3f[] points = {points}
    int[] faceVertexCounts = {[3] * mesh.face_count}
    int[] faceVertexIndices = {mesh.indices.tolist()}
    texCoord2f[] primvars:st = {uvs} (interpolation = "vertex")
}}
""")


def baked(low, high, **options):
    """The warnings and the mean height of a bake that finds the ramp."""
    report = bake_asset(low, high, "m.png", size=8, bits=16, height="h.exr", **options)
    assert_within_angle(nt.read_normal_map("m.png"), TILT, 0.01)
    return report.warnings, pytest.approx(read_image("h.exr").mean(), rel=1e-3)


def assert_is_the_plane_in_metres(path):
    points = nt.read_mesh(path).positions
    np.testing.assert_allclose([points.min(0), points.max(0)], [[0, 0, 0], [1, 1, 0]], atol=1e-6)


def test_heights_are_in_the_low_files_units_and_a_glb_in_metres():
    write_stage("low.usda", PLANE)
    write_stage("high.usda", RAMP)
    nt.write_mesh("low.glb", PLANE)
    nt.write_mesh("high.glb", RAMP)
    nt.write_mesh("cage.glb", changed(PLANE, move=[0, 0, 0.2]))
    assert baked("low.glb", "high.usda") == ((), 0.1)
    assert baked("low.usda", "high.glb", cage="cage.glb") == ((), 10)
    bake_asset("low.usda", "high.glb", "out.glb", size=4)
    assert_is_the_plane_in_metres("out.glb")


@pytest.mark.parametrize(
    ("linear", "fit", "height"),
    [(TO_STAGE, "centimetres and Z up", 10), (None, "metres and Y up", 0.1)],
)
def test_an_obj_is_taken_as_it_fits(linear, fit, height):
    write_obj("low.obj", PLANE, linear=linear)
    write_stage("high.usda", RAMP)
    (warning,), found = baked("low.obj", "high.usda")
    assert warning.startswith("low.obj") and f" {fit}" in warning and found == height
    bake_asset("low.obj", "high.usda", "out.glb", size=4)
    assert_is_the_plane_in_metres("out.glb")


@pytest.mark.parametrize("low", ["low.obj", "low.glb"])
@pytest.mark.parametrize("high", ["high.obj", "high.glb"])
def test_far_from_the_origin_nothing_degrades(low, high):
    matrix = np.eye(4)
    matrix[:3, 3] = UTM
    for name, mesh in ("low", PLANE), ("high", RAMP):
        write_obj(f"{name}.obj", mesh, UTM)
        write_parts(f"{name}.glb", [nt.Part(name, mesh, matrix)])
    assert baked(low, high) == ((), 0.1)
    bake_asset(low, high, "baked.glb", size=4)
    add_tangents(low, "tangents.glb")
    for (part,) in map(nt.read_scene, ["baked.glb", "tangents.glb"]):
        corner = (part.mesh.positions + part.matrix[:3, 3]).min(axis=0)
        np.testing.assert_allclose(corner, UTM, rtol=0, atol=1e-5)


def test_meshes_far_from_the_origin_bake_as_they_do_at_it():
    far = [changed(mesh, move=[2**22, 0, 0]) for mesh in (PLANE, RAMP)]
    np.testing.assert_allclose(nt.bake(*far, 8).height, nt.bake(PLANE, RAMP, 8).height, atol=1e-5)


@pytest.mark.parametrize("files", [("many.glb", "one.glb"), ("one.glb", "many.glb")])
def test_instances_are_paid_for(files):
    mesh = nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 16, 16)
    nt.write_mesh("one.glb", mesh)
    write_parts("many.glb", [nt.Part(f"copy{k}", mesh) for k in range(20)])
    with pytest.raises(nt.FileError, match=r"many\.glb: with every instance placed"):
        bake_asset(*files, "m.png", size=4, max_bytes=1_000_000)


def test_a_posed_skin_is_told_of(shared):
    shutil.copytree(shared / "assets/gltf/Fox", "fox", copy_function=shutil.copyfile)
    document = json.loads(Path("fox/Fox.gltf").read_text())
    document["nodes"][document["skins"][0]["joints"][5]]["translation"] = [0, 50, 0]
    Path("fox/posed.gltf").write_text(json.dumps(document))
    warnings = bake_asset("fox/Fox.gltf", "fox/posed.gltf", "m.png", size=4).warnings
    assert any(text.startswith("posed.gltf: ") and "bind pose" in text for text in warnings)
