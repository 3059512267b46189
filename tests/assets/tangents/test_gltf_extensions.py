"""What new tangents do to the extensions that count vertices, or rest on tangents."""

import numpy as np
import pytest

from nexttan.assets import add_tangents
from tests.gltf_files import INDICES, NORMALS, POSITIONS, Builder, File

ONE_QUAD = INDICES[:6]


def run(built, tmp_path, **options):
    report = add_tangents(built.write(tmp_path / "in.glb"), tmp_path / "out.glb", **options)
    return File(tmp_path / "out.glb"), report.notes


def outlined_edges(file):
    """For each edge of each triangle, whether its two vertices are a line of the outline."""
    primitive = file.primitives[0]
    lines = file.accessor(primitive["extensions"]["CESIUM_primitive_outline"]["indices"])
    lines = set(map(frozenset, lines.reshape(-1, 2).tolist()))
    triangles = file.corners(primitive).reshape(-1, 3).tolist()
    edges = [frozenset(edge) for a, b, c in triangles for edge in [(a, b), (b, c), (c, a)]]
    assert lines <= set(edges)
    return [edge in lines for edge in edges]


@pytest.mark.parametrize("lines", [[4, 1], [0, 1, 1, 2, 2, 5, 5, 4, 4, 3, 3, 0], [0, 3]])
def test_an_outline_follows_a_split(tmp_path, lines):
    built = Builder()
    outline = {"CESIUM_primitive_outline": {"indices": built.accessor(np.uint16(lines))}}
    out, notes = run(built.primitive(fields={"extensions": outline}), tmp_path)
    assert len(out.accessor(out.primitives[0]["attributes"]["POSITION"])) == 8
    assert outlined_edges(out) == outlined_edges(File(tmp_path / "in.glb"))
    assert (notes, out.spare_bytes()) == ((), 0)


def test_an_accessor_that_an_extension_shares_is_not_freed(tmp_path):
    built = Builder()
    normals = built.accessor(NORMALS)
    edges = {"EXT_mesh_primitive_edge_visibility": {"silhouetteNormals": normals}}
    out, notes = run(built.primitive(fields={"extensions": edges}, NORMAL=normals), tmp_path)
    assert out.accessor(normals).tolist() == NORMALS.tolist()
    assert not notes


@pytest.mark.parametrize("indices", [INDICES, ONE_QUAD])
def test_a_manifold_is_removed_and_named_if_it_is_split(tmp_path, indices):
    built = Builder()
    positions = built.accessor(POSITIONS)
    whole = {"attributes": {"POSITION": positions}, "indices": built.accessor(indices)}
    built.json["meshes"][0]["extensions"] = {"EXT_mesh_manifold": {"manifoldPrimitive": whole}}
    built.uses("EXT_mesh_manifold")
    out, notes = run(built.primitive(indices, POSITION=positions), tmp_path)
    is_split = indices is INDICES
    assert ("extensions" in out.json["meshes"][0]) == ("extensionsUsed" in out.json) != is_split
    assert ["EXT_mesh_manifold is removed" in note for note in notes] == [True] * is_split
    assert out.primitives[0]["attributes"]["POSITION"] == positions
    assert not out.spare_bytes()


@pytest.mark.parametrize(
    ("name", "content", "indices", "is_named"),
    [
        ("ACME_vertex_wear", {}, INDICES, True),
        ("ACME_vertex_wear", {}, ONE_QUAD, False),
        ("EXT_mesh_features", {"featureIds": [{"featureCount": 6}]}, INDICES, True),
        ("EXT_mesh_features", {"featureIds": [{"attribute": 0}]}, INDICES, False),
    ],
)
def test_an_extension_that_a_split_may_outdate_is_named(tmp_path, name, content, indices, is_named):
    built = Builder().primitive(indices, {"extensions": {name: content}})
    out, notes = run(built, tmp_path)
    assert out.primitives[0]["extensions"] == {name: content}
    assert [name in note for note in notes] == [True] * is_named


@pytest.mark.parametrize(
    ("tangent", "turn"), [([1, 0, 0, 1], None), ([0.8, 0.6, 0, 1], 37), ([1, 0, 0, -1], 180)]
)
@pytest.mark.parametrize("layer", ["anisotropy", "clearcoat"])
def test_a_look_that_rests_on_replaced_tangents_is_named(tmp_path, layer, tangent, turn):
    built = Builder().primitive(ONE_QUAD, {"material": 0}, TANGENT=np.float32([tangent] * 6))
    coat = {"clearcoatNormalTexture": {"index": built.texture()}}
    extensions = {f"KHR_materials_{layer}": coat if layer == "clearcoat" else {}}
    built.add("materials", {"name": "steel", "extensions": extensions})
    _, notes = run(built, tmp_path, overwrite=True)
    assert len(notes) == bool(turn)
    assert all(layer in note and f"up to {turn} degrees" in note for note in notes)
