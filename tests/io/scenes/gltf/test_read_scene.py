import codecs

import numpy as np
import pytest

from nexttan import read_scene
from nexttan._geometry._transform import Transform
from tests.gltf_files import INDICES, NORMALS, PNG, POSITIONS, UVS, Builder

QUARTER_TURN = [0, 0, np.sqrt(0.5), np.sqrt(0.5)]


def test_nodes_compose_and_only_the_default_scene_is_read(tmp_path):
    built = Builder().primitive()
    shift = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]
    built.json["nodes"] = [
        {"mesh": 0, "name": "hidden"},
        {
            "children": [2, 3],
            "translation": [0, 0, 5],
            "rotation": QUARTER_TURN,
            "scale": [2, 3, 4],
        },
        {"mesh": 0, "name": "shifted", "matrix": shift},
        {"mesh": 0, "name": "plain"},
    ]
    built.json |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}]}
    shifted, plain = read_scene(built.write(tmp_path / "a.glb"))
    assert (shifted.name, plain.name) == ("shifted", "plain")
    expected = [[0, -3, 0, 0], [2, 0, 0, 2], [0, 0, 4, 5], [0, 0, 0, 1]]
    np.testing.assert_allclose(shifted.matrix, expected, atol=1e-12)
    assert shifted.mesh is plain.mesh
    assert plain.mesh.uv_origin == "top-left"
    assert np.array_equal(plain.mesh.per_corner("uvs"), UVS[INDICES])


@pytest.mark.parametrize("absent", [("scene",), ("scene", "scenes"), ("scene", "scenes", "nodes")])
def test_files_without_scenes(tmp_path, absent):
    built = Builder().primitive()
    built.json = {key: value for key, value in built.json.items() if key not in absent}
    (part,) = read_scene(built.write(tmp_path / "a.gltf"))
    assert np.array_equal(part.mesh.positions, POSITIONS)


def test_a_long_chain_of_nodes(tmp_path):
    built = Builder().primitive()
    chain = [{"children": [i + 1], "translation": [1, 0, 0]} for i in range(2000)]
    built.json["nodes"] = [*chain, {"mesh": 0}]
    assert read_scene(built.write(tmp_path / "a.glb"))[0].matrix[0, 3] == 2000


def test_gpu_instances(tmp_path):
    built = Builder().primitive()
    attributes = {
        "TRANSLATION": built.accessor(np.float32([[1, 2, 3], [4, 5, 6]])),
        "ROTATION": built.accessor(np.float32([[0, 0, 0, 1], QUARTER_TURN])),
    }
    built.json["nodes"][0] |= {
        "scale": [2, 2, 2],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}},
    }
    placed = [part.matrix @ [1, 0, 0, 1] for part in read_scene(built.write(tmp_path / "a.glb"))]
    np.testing.assert_allclose(placed, [[4, 4, 6, 1], [8, 12, 12, 1]], atol=1e-6)


def test_a_mirrored_node_mirrors_the_frame(tmp_path):
    built = Builder().primitive(TANGENT=np.float32([[1, 0, 0, 1]] * 6))
    built.json["nodes"][0]["scale"] = [-1, 1, 1]
    (part,) = read_scene(built.write(tmp_path / "a.glb"))
    assert Transform(part.matrix).mesh(part.mesh).tangents.tolist() == [[-1, 0, 0, -1]] * 12


def test_invalid_tangents_and_matrices_are_read_as_they_are(tmp_path):
    built = Builder().primitive(TANGENT=np.float32([[np.nan, 0, 7, 0]] * 6))
    built.json["nodes"][0]["scale"] = [0, np.inf, 1]
    (part,) = read_scene(built.write(tmp_path / "a.glb"))
    np.testing.assert_array_equal(part.mesh.tangents, [[np.nan, 0, 7, 0]] * 12)
    assert not np.isfinite(part.matrix).all()


def test_normalised_integers_and_flat_normals(tmp_path):
    built = Builder()
    uvs = built.accessor(np.int8([[-128, 127]] * 6), normalized=True)
    built.primitive(NORMAL=None, TEXCOORD_0=uvs, TANGENT=np.ones((6, 4), np.float32))
    (part,) = read_scene(built.write(tmp_path / "a.glb"))
    assert part.mesh.uvs.tolist() == [[-1, 1]] * 6
    assert np.array_equal(part.mesh.per_corner("normals"), NORMALS[INDICES])
    assert part.mesh.tangents is None


def test_materials(tmp_path):
    built = Builder()
    transform = {"texCoord": 1, "offset": [1, 2], "rotation": np.pi / 2, "scale": [3, 4]}
    normal = {
        "index": built.texture(),
        "scale": 0.5,
        "extensions": {"KHR_texture_transform": transform},
    }
    built.json["textures"][0]["sampler"] = built.add("samplers", {"wrapS": 33071, "wrapT": 33648})
    pbr = {"baseColorTexture": {"index": built.texture("gone.png"), "texCoord": 1}}
    built.add("materials", {"name": "brick", "normalTexture": normal, "pbrMetallicRoughness": pbr})
    for _ in range(2):
        built.primitive(INDICES, {"material": 0}, TEXCOORD_1=2 * UVS)
    first, second = read_scene(built.write(tmp_path / "a.gltf"))
    material = first.material
    assert material is second.material
    assert np.array_equal(first.mesh.uvs, 2 * UVS)
    assert (material.name, material.normal_scale) == ("brick", 0.5)
    assert (material.normal_texture.data, material.normal_texture.wrap) == (
        PNG,
        ("edge", "mirror"),
    )
    # A quarter turn counter-clockwise takes +u up the image, which is -v.
    np.testing.assert_allclose(material.normal_texture.uv_transform @ [1, 0, 1], [1, -1, 1])
    color = material.color_texture
    assert (color.name, color.path, color.data) == ("gone.png", None, None)


@pytest.mark.parametrize("uri", ["../above.png", "..%2Fabove.png", "..\\above.png", "link.png"])
def test_an_outside_image_needs_the_flag(tmp_path, uri):
    (tmp_path / "in").mkdir()
    (tmp_path / "above.png").write_bytes(PNG)
    (tmp_path / "in" / "link.png").symlink_to(tmp_path / "above.png")
    built = Builder()
    material = built.add("materials", {"normalTexture": {"index": built.texture(uri)}})
    path = built.primitive(INDICES, {"material": material}).write(tmp_path / "in" / "a.gltf")
    assert read_scene(path)[0].material.normal_texture.path is None
    assert read_scene(path, allow_outside=True)[0].material.normal_texture.path.read_bytes() == PNG


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(", ", ",\r\n\t").encode(),
        lambda text: text.replace('"count": 6', '"count": 6.0').replace("5126", "5126.0").encode(),
    ],
)
def test_files_as_editors_save_them(tmp_path, resave):
    path = Builder().primitive().write(tmp_path / "a.gltf")
    path.write_bytes(resave(path.read_text()))
    assert np.array_equal(read_scene(path)[0].mesh.per_corner("positions"), POSITIONS[INDICES])


def test_primitives_that_share_a_vertex_buffer_get_only_their_own_vertices(tmp_path):
    built = Builder()
    positions = np.arange(9000, dtype=np.float32).reshape(-1, 3)
    shared = built.interleaved(POSITION=positions, NORMAL=-positions, TEXCOORD_0=positions[:, :2])
    triangles = np.arange(150, dtype=np.uint16).reshape(-1, 3)[:, ::-1] * 20
    for triangle in triangles:
        built.primitive(triangle, **shared)
    parts = read_scene(built.write(tmp_path / "a.glb"), max_bytes=300_000)
    for part, triangle in zip(parts, triangles, strict=True):
        assert part.mesh.vertex_count == 3
        assert np.array_equal(part.mesh.per_corner("normals"), -positions[triangle])


def test_a_json_chunk_padded_with_zeros(tmp_path):
    built = Builder().primitive()
    built.json["extras"] = "spare"
    path = built.write(tmp_path / "a.glb")
    path.write_bytes(path.read_bytes().replace(b', "extras": "spare"}', b"}".ljust(20, b"\0")))
    assert np.array_equal(read_scene(path)[0].mesh.positions, POSITIONS)
