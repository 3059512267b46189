"""Another format as glTF."""

import numpy as np
import pytest

import nexttan as nt
from tests.gltf_files import File

POST = """#usda 1.0
(
    metersPerUnit = 0.01
    upAxis = "Z"
)
def Mesh "post" {
    point3f[] points = [(0, 0, 0), (100, 0, 0), (0, 0, 200)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = "vertex")
    double3 xformOp:translate = (50000000.1, 500000000, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
"""


def test_a_far_stage_comes_out_exact_in_metres_with_y_up(tmp_path):
    pytest.importorskip("pxr")
    (tmp_path / "a.usda").write_text(POST)
    nt.assets.add_tangents(tmp_path / "a.usda", tmp_path / "a.glb")
    out = File(tmp_path / "a.glb")
    rows = np.reshape(out.json["nodes"][0]["matrix"], (4, 4))[:, :3]
    world = out.per_corner("POSITION") @ rows[:3] + rows[3]
    expected = np.add([500_000.001, 0, -5e6], [[0, 0, 0], [1, 0, 0], [0, 2, 0]])
    np.testing.assert_allclose(world, expected, rtol=0, atol=1e-8)
