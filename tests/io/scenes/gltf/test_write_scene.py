from dataclasses import replace

import numpy as np
import pytest

import nexttan as nt
from nexttan import read_scene
from nexttan.io._scene import Material, Part, Texture
from nexttan.io.scenes.gltf import write_parts
from tests.gltf_files import INDICES, NORMALS, PNG, POSITIONS, TANGENTS, UVS, File, decoded
from tests.image_files import write_image
from tests.validator import codes, validate

V_UP = nt.Mesh(
    POSITIONS, [[0, 1, 4, 3], [1, 2, 5, 4]], uvs=UVS * [1, -1] + [0, 1], normals=3 * NORMALS
)
V_DOWN = nt.Mesh(
    POSITIONS, INDICES, uvs=UVS, normals=NORMALS, tangents=TANGENTS, uv_origin="top-left"
)
BUMPY = Material("bumpy", normal_texture=Texture("n", data=PNG, wrap=("edge", "mirror")))
SHEAR = np.array([[1.0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_v_is_flipped_and_the_frame_stays_right(tmp_path, name):
    write_parts(tmp_path / name, [Part("wall", V_UP, material=BUMPY)])
    out = File(tmp_path / name)
    x, y, _ = out.per_corner("POSITION").T
    assert np.array_equal(out.per_corner("TEXCOORD_0"), np.stack([x % 2, 1 - y], axis=1))
    assert np.array_equal(out.per_corner("TANGENT"), TANGENTS)
    assert out.per_corner("NORMAL").tolist() == [[0, 0, 1]] * 12
    assert out.image(0) == PNG


def test_a_scene_comes_back(tmp_path):
    matrix = np.array([[0.0, -2, 0, 1], [3, 0, 0, 2], [0, 0, -1, 3], [0, 0, 0, 1]])
    parts = [
        Part("a", V_DOWN, matrix, BUMPY),
        Part("b", V_DOWN, material=BUMPY),
        Part("c", V_DOWN, SHEAR),
    ]
    write_parts(tmp_path / "a.glb", parts)
    a, b, c = read_scene(tmp_path / "a.glb")
    assert np.array_equal(a.matrix, matrix)
    assert a.mesh is b.mesh
    assert a.material.normal_texture.wrap == ("edge", "mirror")
    assert np.array_equal(a.mesh.tangents, TANGENTS)
    assert np.array_equal(c.mesh.per_corner("positions"), POSITIONS[INDICES] @ SHEAR[:3, :3].T)


def test_a_uv_transform_reaches_the_same_texels_after_the_flip(tmp_path):
    transform = np.array([[1.2, 2.4, 0.1], [-1.6, 1.8, 0.2], [0, 0, 1]])
    material = Material("m", color_texture=Texture("c", data=PNG, uv_transform=transform))
    write_parts(tmp_path / "a.glb", [Part("a", V_UP, material=material)])
    flipped = read_scene(tmp_path / "a.glb")[0].material.color_texture.uv_transform
    u, v, _ = transform @ [0.3, 0.1, 1]
    np.testing.assert_allclose(flipped @ [0.3, 0.9, 1], [u, 1 - v, 1])


@pytest.mark.parametrize(
    ("slot", "texture", "reason"),
    [
        ("color", Texture("t"), "was not found"),
        ("color", Texture("t", data=b"\0"), "is neither PNG nor JPEG"),
        ("color", Texture("t", data=PNG, bias=(0.5, 0, 0)), "has a scale or a bias"),
        ("normal", Texture("t", data=b"\0"), "cannot be made a PNG"),
        ("normal", Texture("t", tiles=((1001, Texture("u", data=PNG)),)), "is a UDIM set"),
        ("normal", Texture("t", data=PNG, uv_set="st1"), "is on the UV set 'st1'"),
    ],
)
def test_a_texture_that_cannot_be_carried_is_named(tmp_path, slot, texture, reason):
    material = Material("m", **{f"{slot}_texture": texture})
    (note,) = write_parts(tmp_path / "a.glb", [Part("a", V_UP, material=material)])
    assert note.text.startswith(f"the texture 't' {reason}")
    assert note.text.endswith("so it is left out")
    assert "images" not in File(tmp_path / "a.glb").json


TILTED = np.array([0.48, -0.6, 0.64])
USUAL = {"scale": (2, 2, 2), "bias": (-1, -1, -1)}


@pytest.mark.parametrize(
    ("name", "stored", "reading", "green", "noted"),
    [
        ("n.png", (TILTED + 1) / 2, USUAL, "up", []),
        ("n.tga", (TILTED + 1) / 2, {}, "up", []),
        ("n.png", (TILTED * [1, -1, 1] + 1) / 2, {}, "down", []),
        ("n.exr", TILTED, {"scale": (1, 1, 1), "bias": (0, 0, 0)}, "up", []),
        (
            "n.png",
            TILTED * [0.5, 0.5, 1] + [0.5, 0.5, 0],
            {"scale": (2, 2, 1), "bias": (-1, -1, 0)},
            "up",
            ["texture-evaluated"],
        ),
        (
            "n.png",
            1.055 * ((TILTED + 1) / 2) ** (1 / 2.4) - 0.055,
            USUAL | {"color_space": "srgb"},
            "up",
            ["texture-evaluated"],
        ),
    ],
)
def test_a_normal_map_shows_what_it_did(tmp_path, name, stored, reading, green, noted):
    texels = np.float32(stored) if name == "n.exr" else np.uint8(np.round(255 * stored))
    write_image(tmp_path / name, np.tile(texels, (2, 2, 1)))
    x, _, z = reading.get("scale", (2, 2, 2))
    texture = Texture(name, tmp_path / name, **reading)
    material = Material("m", normal_texture=texture, normal_scale=x / z, green=green)
    notes = write_parts(tmp_path / "a.glb", [Part("a", V_UP, material=material)])
    assert [note.code for note in notes] == noted

    out = File(tmp_path / "a.glb")
    assert out.json["images"][0]["mimeType"] == "image/png"
    scale = out.json["materials"][0]["normalTexture"]["scale"]
    shown = (2 * decoded(out.image(0))[0, 0] - 1) * [scale, scale, 1]
    np.testing.assert_allclose(shown / np.linalg.norm(shown), TILTED, atol=0.02)


def test_a_sheared_part_far_from_the_origin_keeps_its_shape(tmp_path):
    matrix = np.array([[1, 0.5, 0, 500_000.001], [0, 1, 0, 5e6], [0, 0, 1, 0], [0, 0, 0, 1]])
    matrix[:3, :3] /= 1000
    write_parts(tmp_path / "a.glb", [Part("a", V_UP, matrix)])
    (part,) = read_scene(tmp_path / "a.glb")
    world = part.mesh.positions @ part.matrix[:3, :3].T + part.matrix[:3, 3]
    expected = V_UP.positions @ matrix[:3, :3].T + matrix[:3, 3]
    np.testing.assert_allclose(
        np.unique(world, axis=0), np.unique(expected, axis=0), rtol=0, atol=1e-8
    )


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (
            Part("a", replace(V_DOWN, tangents=0 * TANGENTS)),
            r"part 'a': tangents\[0\] .* no direction",
        ),
        (Part("a", V_DOWN, np.full((4, 4), np.nan)), r"matrix\[0, 0\] is nan"),
    ],
)
def test_what_gltf_cannot_hold_is_refused(tmp_path, part, message):
    with pytest.raises(nt.FileError, match=message):
        write_parts(tmp_path / "a.gltf", [part])
    assert not list(tmp_path.iterdir())


@pytest.mark.validator
@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_awkward_parts_are_valid(tmp_path, name):
    parts = [
        Part("no uvs", nt.Mesh(POSITIONS, INDICES), material=BUMPY),
        Part("zero normals", replace(V_UP, normals=0 * NORMALS), material=BUMPY),
        Part("no normals", replace(V_DOWN, normals=None, tangents=2 * TANGENTS), SHEAR),
        Part("spare vertices", replace(V_DOWN, indices=INDICES[:3], tangents=TANGENTS[:3])),
        Part("empty", nt.Mesh([])),
    ]
    for some in (parts, []):
        write_parts(tmp_path / name, some)
        assert not codes(validate(tmp_path / name))
