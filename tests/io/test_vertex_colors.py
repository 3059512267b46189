"""Vertex colours are linear RGBA, whatever the file stores."""

import numpy as np
import pytest

import nexttan as nt
from tests import usd_files as usd
from tests.gltf_files import Builder

GREY = ((128 / 255 + 0.055) / 1.055) ** 2.4
ROWS = [[1, 0, 0, 1], [GREY, GREY, GREY, 1], [1, 1, 1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "v 0 0 0 1 0 0\nv 1 0 0 .50196 .50196 .50196 1\nv 0 1 0 1\n",
        "v 0 0 0 255 0 0\nv 1 0 0 128 128 128\nv 0 1 0 255 255 255\n",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\n# mask first\n#MRGB 00ff0000ff808080\r\n#MRGB ffFFFFFF\n",
    ],
)
def test_an_objs_are_srgb_and_reach_a_glb(tmp_path, text):
    (tmp_path / "a.obj").write_text(text + "f 1 2 3\no Other\nf 3 2 1")
    nt.assets.add_tangents(tmp_path / "a.obj", tmp_path / "a.glb")
    for name in "a.obj", "a.glb":
        found = nt.read_mesh(tmp_path / name).per_corner("colors")
        assert np.allclose(found, ROWS + ROWS[::-1], atol=1e-5)


def test_write_mesh_keeps_them_in_an_obj(tmp_path):
    mesh = nt.Mesh(np.eye(3), [0, 1, 2], colors=ROWS, color_indices=[2, 1, 0])
    nt.write_mesh(tmp_path / "a.obj", mesh)
    assert np.allclose(nt.read_mesh(tmp_path / "a.obj").per_corner("colors"), ROWS[::-1], atol=1e-5)


def test_a_gltfs_may_be_normalised_integers(tmp_path):
    file = Builder()
    file.primitive(COLOR_0=file.accessor(np.uint8([[255, 51, 0, 102]] * 6), normalized=True))
    file.write(tmp_path / "a.glb")
    assert np.allclose(nt.read_mesh(tmp_path / "a.glb").colors, [1, 0.2, 0, 0.4])


def test_a_display_color_counts_unless_a_material_replaces_it(tmp_path):
    faces = 'color3f[] primvars:displayColor = [(1,0,0), (0,.5,0)] (interpolation = "uniform")'
    mirror = 'float3 xformOp:scale = (-1,1,1)\nuniform token[] xformOpOrder = ["xformOp:scale"]'
    bound = usd.quads(faces, usd.bound("M"), name="Bound")
    path = usd.write(tmp_path / "a.usda", usd.quads(faces, mirror), bound, usd.material("M"))
    expected = np.repeat([[1, 0, 0, 1], [0, 0.5, 0, 1], [1] * 4, [1] * 4], 4, axis=0)
    assert np.array_equal(nt.read_mesh(path).per_corner("colors"), expected)
