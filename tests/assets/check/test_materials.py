"""The check sees every map of every material, as the material reads it, or says that it did not."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pxr import Usd

import nexttan as nt
from nexttan._geometry._objects import TangentRule
from nexttan.assets import check_asset
from nexttan.assets._check._draft import open_draft
from nexttan.assets._check._examine import examine
from nexttan.assets._check._request import Request
from tests import shapes, usd_files
from tests.assets.check.planting import (
    BUMPS,
    SHEET,
    SMOOTH_CUBE,
    asset,
    baked_cube,
    codes,
    corners,
    mend,
    only,
    usd_inputs,
)

pytestmark = pytest.mark.usefixtures("in_tmp_path")

#: What the two mirrored quads of `usd_files` have under any map.
OF_THE_QUADS = ("tangents-missing", "seam")


def with_inverted_map(attributes=None):
    """The document of a sound asset, with a green-down map as texture 1 that nothing uses yet."""
    nt.write_normal_map("down.png", BUMPS, green="down")
    document = json.loads(asset(attributes).read_text())
    document["images"].append({"uri": "down.png"})
    document["textures"].append({"source": 1})
    return document


def saved(document):
    Path("a.gltf").write_text(json.dumps(document))
    return "a.gltf"


def with_variant(document, texture):
    document["materials"].append({"normalTexture": {"index": texture}})
    document["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "worn"}]}}
    mappings = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    document["meshes"][0]["primitives"][0]["extensions"] = mappings
    return saved(document)


def stage(file="map.png", **inputs):
    material = usd_files.material("M", file, texture=usd_inputs(**inputs))
    quads = usd_files.quads(usd_files.ST, usd_files.bound("M"))
    return usd_files.write(Path("a.usda"), material, quads)


def test_a_variants_map_is_checked():
    path = with_variant(with_inverted_map(), 1)
    assert only(path, "green-inverted", "error").where == ("down.png",)


def test_a_second_scenes_map_is_checked():
    document = with_inverted_map()
    document["materials"].append({"normalTexture": {"index": 1}})
    document["meshes"].append({"primitives": [document["meshes"][0]["primitives"][0].copy()]})
    document["meshes"][1]["primitives"][0]["material"] = 1
    document["nodes"].append({"mesh": 1})
    document["scenes"].append({"nodes": [1]})
    assert only(saved(document), "green-inverted", "error").where == ("down.png",)


def test_a_variant_neither_doubles_a_fault_nor_hides_a_seam():
    path = asset(corners(SMOOTH_CUBE), baked_cube("derivative"))
    alone = check_asset(path).findings
    assert "seam" in [finding.code for finding in alone]
    assert check_asset(with_variant(json.loads(path.read_text()), 0)).findings == alone


@pytest.mark.parametrize("uv_set", [0, 1])
def test_a_clearcoat_map_is_checked_on_its_own_uvs(uv_set):
    attributes = corners(SHEET)
    document = with_inverted_map(attributes | {"TEXCOORD_1": 0 * attributes["TEXCOORD_0"]})
    coat = {"clearcoatNormalTexture": {"index": 1, "texCoord": uv_set, "scale": 0.5}}
    document["materials"][0]["extensions"] = {"KHR_materials_clearcoat": coat}
    assert codes(saved(document)) == ["green-inverted"] + ["uv-degenerate"] * uv_set


def test_an_anisotropy_map_is_named_as_not_checked():
    document = with_inverted_map()
    anisotropy = {"anisotropyStrength": 1, "anisotropyTexture": {"index": 1}}
    document["materials"][0]["extensions"] = {"KHR_materials_anisotropy": anisotropy}
    assert "anisotropy map down.png" in only(saved(document), "not-checked", "info").message


def test_a_material_that_cannot_be_read_is_not_checked():
    path = stage()
    path.write_text(path.read_text().replace('"UsdUVTexture"', '"StudioNoise"'))
    assert "StudioNoise" in only(path, "not-checked", "info").message


def test_a_materialx_map_is_checked():
    nt.write_normal_map("map.png", BUMPS, green="down")
    text = stage().read_text().replace("outputs:surface.connect", "outputs:mtlx:surface.connect")
    text = text.replace('"UsdPreviewSurface"', '"ND_UsdPreviewSurface_surfaceshader"')
    text = text.replace('"UsdUVTexture"', '"ND_UsdUVTexture"')
    text = text.replace('"UsdPrimvarReader_float2"', '"ND_UsdPrimvarReader_vector2"')
    Path("a.usda").write_text(text)
    only("a.usda", "green-inverted", "error", ignore=OF_THE_QUADS)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({}, {}),
        ({"scale": None, "bias": None}, {"material-scale-bias": "error"}),
        ({"bias": None}, {"material-scale-bias": "error"}),
        ({"bias": (0, 0, 0)}, {"material-scale-bias": "error"}),
        ({"scale": (1, 1, 2), "bias": (-0.5, -0.5, -1)}, {"material-scale-bias": "info"}),
        ({"color_space": "sRGB"}, {"material-color-space": "error"}),
        ({"color_space": None}, {"material-color-space": "error"}),
    ],
)
def test_it_reports_what_usds_own_validator_does(inputs, expected):
    validation = pytest.importorskip("pxr.UsdValidation")
    nt.write_normal_map("map.png", BUMPS)
    path = stage(**inputs)
    found = check_asset(path, ignore=OF_THE_QUADS).findings
    assert {finding.code: finding.severity for finding in found} == expected

    registry, opened = validation.ValidationRegistry(), Usd.Stage.Open(str(path))
    validator = registry.GetOrLoadValidatorByName("usdShadeValidators:NormalMapTextureValidator")
    names = [error.GetName() for error in validator.Validate(opened.GetPrimAtPath("/M/Surface"))]
    theirs = {"material-color-space" if "ColorSpace" in n else "material-scale-bias" for n in names}
    assert theirs == set(expected)


def test_a_flat_texel_without_scale_and_bias_is_35_degrees_off():
    nt.write_normal_map("map.png", BUMPS)
    finding = only(
        stage(scale=None, bias=None), "material-scale-bias", "error", ignore=OF_THE_QUADS
    )
    assert finding.degrees == pytest.approx(np.degrees(np.arctan(0.5**0.5)), abs=0.05)


def test_a_signed_float_map_needs_no_unpacking_and_bears_none():
    nt.write_normal_map("map.exr", BUMPS, signed=True)
    assert codes(stage("map.exr", scale=None, bias=None), ignore=OF_THE_QUADS) == []
    mend(path := stage("map.exr"), "material-scale-bias", "error", ignore=OF_THE_QUADS)
    texture = nt.read_scene(path)[0].material.normal_texture
    assert (texture.scale, texture.bias) == ((1, 1, 1), (0, 0, 0))


def test_a_udim_set_is_checked_whole():
    nt.write_normal_map("map.1001.png", BUMPS)
    nt.write_normal_map("map.1002.png", BUMPS, green="down")
    path = stage("map.<UDIM>.png")
    path.write_text(
        path.read_text().replace(usd_files.UVS, "[(0,0), (1,0), (2,0), (0,1), (1,1), (2,1)]")
    )
    assert only(path, "green-inverted", "error", ignore=OF_THE_QUADS).where == ("map.1002.png",)
    assert codes(path, tile=1001, ignore=OF_THE_QUADS) == []
    Path("map.1002.png").unlink()
    assert "map.1002.png" in only(path, "map-unreadable", "error", ignore=OF_THE_QUADS).where[0]


def test_a_mesh_without_tangents_is_judged_as_the_engine_draws_it():
    path = asset(corners(SMOOTH_CUBE) | {"TANGENT": None}, baked_cube("derivative"))
    assert codes(path, target="threejs") == ["tangents-missing"]
    assert "seam" in codes(path, target="godot")


def test_a_position_far_from_the_origin_keeps_its_digits():
    far, plane = [500_000.25, 4_000_000.5, 30], shapes.plane()
    attributes = corners(replace(plane, normals=-plane.normals))
    near, away = (
        check_asset(asset(attributes, node={"translation": place})).findings[0].position
        for place in ([0, 0, 0], far)
    )
    np.testing.assert_allclose(np.subtract(away, far), near, atol=1e-5)


def test_an_open_asset_is_checked_with_its_edits():
    request = Request.of(asset(corners(SHEET) | {"TANGENT": None}))
    with open_draft(request) as draft:
        assert [each.finding.code for each in examine(draft).diagnoses] == ["tangents-missing"]
        draft.asset.set_tangents(draft.asset.uses[0].geometry, TangentRule())
        assert examine(draft).diagnoses == []
