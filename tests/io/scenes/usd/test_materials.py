import numpy as np
import pytest
from pxr import UsdUtils

import nexttan as nt
from tests.gltf_files import PNG
from tests.usd_files import ST, bound, material, materialx, node, prim, quads, write

IMAGE = node("Image", "ND_image_vector3", "asset inputs:file = @normal.png@")
TURN = node("Turn", "ND_normalmap_float", "float inputs:scale = 0.5", **{"in": "Image"})


@pytest.fixture
def read(tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)

    def run(*prims, target="M"):
        path = write(tmp_path / "a.usda", quads(ST, bound(target)), *prims)
        return nt.read_scene(path)[0].material

    return run


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (" ", ((1, 1, 1), (0, 0, 0), "auto")),
        ('token inputs:sourceColorSpace = "sRGB"', ((1, 1, 1), (0, 0, 0), "srgb")),
        (
            "float4 inputs:scale = (2, -2, 2, 1)\nfloat4 inputs:bias = (-1, 1, -1, 0)\n"
            'token inputs:sourceColorSpace = "raw"',
            ((2, -2, 2), (-1, 1, -1), "raw"),
        ),
    ],
)
def test_scale_bias_and_colour_space_are_stated_with_their_defaults(read, lines, expected):
    texture = read(material("M", texture=lines)).normal_texture
    assert (texture.scale, texture.bias, texture.color_space) == expected


@pytest.mark.parametrize(
    ("surface", "wire"),
    [
        ("ND_standard_surface_surfaceshader", "normal"),
        ("ND_open_pbr_surface_surfaceshader", "geometry_normal"),
        ("ND_gltf_pbr_surfaceshader", "normal"),
    ],
)
def test_materialx_surfaces(read, tmp_path, surface, wire):
    found = read(materialx(node("Surface", surface, **{wire: "Turn"}), TURN, IMAGE))
    texture = found.normal_texture
    assert (texture.path, texture.color_space) == (tmp_path / "normal.png", "raw")
    assert (texture.scale, texture.bias) == ((1, 1, 2), (-0.5, -0.5, -1))
    assert (found.normal_scale, found.green, found.unread) == (0.5, "up", "")


@pytest.mark.parametrize(
    ("kind", "lines", "moved"),
    [
        ("ND_tiledimage_vector3", "uvtiling = (2, 3)\nuvoffset = (0.5, 0)", [1.5, 3]),
        ("ND_gltf_normalmap_vector3_1_0", "scale = (2, 3)\noffset = (0.5, 0.25)", [2.5, 0.75]),
    ],
)
def test_materialx_images_place_their_uvs(read, kind, lines, moved):
    inputs = (f"float2 inputs:{line}" for line in lines.splitlines())
    image = node("Image", kind, "asset inputs:file = @normal.png@", *inputs)
    last = "Image" if "gltf" in kind else "Turn"
    found = read(materialx(node("Surface", "ND_gltf_pbr_surfaceshader", normal=last), TURN, image))
    assert (found.normal_texture.uv_transform @ [1, 1, 1])[:2] == pytest.approx(np.array(moved))


def test_a_coat_and_a_roughness_map_are_other_textures(read):
    wires = {"coat_normal": "Turn", "specular_roughness": "Image"}
    surface = node("Surface", "ND_standard_surface_surfaceshader", **wires)
    found = read(materialx(surface, TURN, IMAGE))
    assert found.normal_texture is None
    assert list(dict(found.other_textures)) == ["clearcoat_normal", "roughness"]


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ([node("Surface", "PxrSurface")], "PxrSurface"),
        ([node("Surface", "UsdPreviewSurface", normal="N"), node("N", "Noise")], "Noise"),
        ([node("Surface", "ND_gltf_pbr_surfaceshader", normal="Image"), IMAGE], "tangent space"),
    ],
)
def test_what_cannot_be_read_says_why(read, nodes, reason):
    found = read(materialx(*nodes))
    assert found.normal_texture is None
    assert reason in found.unread


@pytest.mark.parametrize("target", ["Looks", "Looks/Materials/Wood"])
def test_a_material_in_a_mtlx_file_is_unread(read, tmp_path, target):
    (tmp_path / "look.mtlx").write_text('<materialx version="1.38"/>')
    found = read(prim("", "Looks", meta="references = @look.mtlx@</MaterialX>"), target=target)
    assert ".mtlx" in found.unread


def test_udim_sets_in_a_folder_and_in_a_package(read, tmp_path):
    for tile in 1001, 1012:
        (tmp_path / f"n.{tile}.png").write_bytes(PNG)
    tiles = read(material("M", "./n.<UDIM>.png")).normal_texture.tiles
    assert [(n, t.path.name, t.scale) for n, t in tiles] == [
        (n, f"n.{n}.png", (2, 2, 2)) for n in (1001, 1012)
    ]
    UsdUtils.CreateNewUsdzPackage(str(tmp_path / "a.usda"), str(tmp_path / "a.usdz"))
    tiles = nt.read_scene(tmp_path / "a.usdz")[0].material.normal_texture.tiles
    assert [(n, t.data) for n, t in tiles] == [(1001, PNG), (1012, PNG)]


def test_purpose_is_inherited_unless_a_prim_has_its_own(tmp_path):
    own = quads(ST, 'uniform token purpose = "render"', name="Own")
    path = write(tmp_path / "a.usda", prim("Xform", "G", 'token purpose = "proxy"', quads(), own))
    assert [part.name for part in nt.read_scene(path)] == ["/G/Own"]
