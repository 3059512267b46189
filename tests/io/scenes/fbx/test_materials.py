import numpy as np
import pytest
from numpy.testing import assert_allclose

import nexttan as nt
from nexttan.io._scene import textures_of
from nexttan.io.images.oiio import image_bytes
from tests.fbx_files import FORMS, tile


def material_of(scene, path, form="7400<", **options):
    return nt.read_scene(scene.save(path, form), **options)[0].material


@pytest.mark.parametrize("form", FORMS[:2])
def test_factors_and_an_embedded_texture(tmp_path, form):
    scene, model = tile(creator="Blender (stable FBX IO)")
    stated = {"ShininessExponent": 25.0, "ReflectionFactor": 0.25, "BumpFactor": 0.5}
    stated |= {"EmissiveColor": (1, 0.5, 0), "EmissiveFactor": 2.0}
    material = scene.material(model, DiffuseColor=(1, 0, 0), Opacity=0.75, **stated)
    placed = {"Scaling": (2, 3, 1), "Translation": (0.5, 0, 0), "Rotation": (0, 0, 90)}
    scene.texture(material, "NormalMap", "maps\\n.png", b"\0normals", WrapModeV=1, **placed)
    read = material_of(scene, tmp_path / "a.fbx", form)
    assert (read.name, read.color, read.normal_scale) == ("paint", (1, 0, 0, 0.75), 0.5)
    assert (read.roughness, read.metalness, read.emission) == (0.5, 0.25, (2, 1, 0))
    texture = read.normal_texture
    assert (texture.name, texture.data, texture.wrap) == ("n.png", b"\0normals", ("repeat", "edge"))
    assert_allclose(texture.uv_transform, [[0, -3, 0.5], [2, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("input", "slot"),
    [
        ("DiffuseColor", "color"),
        ("Maya|TEX_normal_map", "normal"),
        ("Maya|normalCamera", "normal"),
        ("3dsMax|main|norm_map", "normal"),
        ("3dsMax|Parameters|roughness_map", "roughness"),
        ("Maya|TEX_ao_map", "occlusion"),
        ("ShininessExponent", "ShininessExponent"),
    ],
)
def test_slots(tmp_path, input, slot):
    scene, model = tile()
    scene.texture(scene.material(model), input, "a.png", b"image")
    assert list(textures_of(material_of(scene, tmp_path / "a.fbx"))) == [slot]


@pytest.mark.parametrize(("texel", "slot"), [([128, 128, 255], "normal"), ([90], "bump")])
def test_the_image_decides_what_a_bump_input_holds(tmp_path, texel, slot):
    scene, model = tile()
    image = image_bytes(np.full((2, 2, len(texel)), texel, np.uint8), "a.png")
    scene.texture(scene.material(model), "Bump", "a.png", image)
    assert list(textures_of(material_of(scene, tmp_path / "a.fbx"))) == [slot]


def test_a_stack_of_normal_maps_is_not_taken_for_one(tmp_path):
    scene, model = tile()
    stack = scene.add("LayeredTexture", "stack", "", to=scene.material(model), input="NormalMap")
    scene.texture(stack, None, "a.png", b"a")
    assert material_of(scene, tmp_path / "a.fbx").normal_texture.data == b"a"
    scene.texture(stack, None, "b.png", b"b")
    read = material_of(scene, tmp_path / "a.fbx")
    assert read.normal_texture is None and "'stack'" in read.unread


@pytest.mark.parametrize(
    ("name", "file"),
    [("maps\\n.png", "maps/n.png"), ("..\\..\\gone\\n.png", "n.png"), ("D:\\n.png", "a.fbm/n.png")],
)
def test_paths_from_windows(tmp_path, name, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    scene, model = tile()
    scene.texture(scene.material(model), "NormalMap", name)
    assert material_of(scene, tmp_path / "a.fbx").normal_texture.path == tmp_path / file


def test_a_file_outside_the_folder_needs_allow_outside(tmp_path):
    (tmp_path / "n.png").touch()
    (tmp_path / "in").mkdir()
    scene, model = tile()
    scene.texture(scene.material(model), "NormalMap", "gone.png", absolute=str(tmp_path / "n.png"))
    texture = material_of(scene, tmp_path / "in/a.fbx").normal_texture
    assert (texture.path, texture.outside) == (None, True)
    texture = material_of(scene, tmp_path / "in/a.fbx", allow_outside=True).normal_texture
    assert texture.path == tmp_path / "n.png"


@pytest.mark.parametrize(
    ("name", "slots"),
    [
        ("blender_293_embedded_textures_7400_binary", {"color", "roughness", "metalness"}),
        ("maya_textured_cube_7500_ascii", {"color", "emission"}),
    ],
)
def test_public_files_with_embedded_textures(shared, name, slots):
    textures = textures_of(nt.read_scene(shared / f"formats/fbx/{name}.fbx")[0].material)
    assert slots <= textures.keys()
    assert all(texture.data.startswith(b"\x89PNG") for texture in textures.values())
