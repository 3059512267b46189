"""A new image goes where it was meant to, and leaves nothing stale."""

from dataclasses import replace

import numpy as np
import pytest

import nexttan as nt
from nexttan._geometry._objects import TangentRule
from nexttan.io._limits import ReadLimits
from nexttan.io.asset import open_asset
from tests.gltf_files import PNG, POSITIONS, Builder, File, decoded, encoded

NEW = encoded(np.full((2, 2, 3), 200, np.uint8))
KINDS = {"EXT_texture_webp": "webp", "EXT_texture_avif": "avif", "KHR_texture_basisu": "ktx2"}


def edited(built, tmp_path, edit):
    with open_asset(built.write(tmp_path / "a.glb"), ReadLimits()) as asset:
        edit(asset)
        notes = asset.save(tmp_path / "b.glb").notes
    return File(tmp_path / "b.glb"), [note.code for note in notes]


def set_normal_map(asset):
    asset.set_texture(asset.uses[0].material, "normal", nt.Texture("new", data=NEW))


def with_alternative(extension, has_fallback=True, data=b"stale bytes"):
    """A normal map under the extension, and after it an image for the colour."""
    built = Builder().primitive(fields={"material": 0})
    texture = {"extensions": {extension: {"source": built.image(data, KINDS[extension], name="x")}}}
    if has_fallback:
        texture["source"] = built.image(PNG)
    else:
        built.json["extensionsRequired"] = [extension]
    built.add("textures", texture)
    color = {"baseColorTexture": {"index": built.texture()}}
    built.add("materials", {"normalTexture": {"index": 0}, "pbrMetallicRoughness": color})
    built.uses(extension)
    return built


@pytest.mark.parametrize("has_fallback", [False, True])
@pytest.mark.parametrize("extension", KINDS)
def test_a_new_map_is_its_textures_only_source(tmp_path, extension, has_fallback):
    out, notes = edited(with_alternative(extension, has_fallback), tmp_path, set_normal_map)
    assert out.json["textures"] == [{"source": 0}, {"source": 1}]
    assert [out.image(k) for k in range(len(out.json["images"]))] == [NEW, PNG]
    assert out.json["images"][0]["mimeType"] == "image/png"
    assert not {"extensionsUsed", "extensionsRequired"} & out.json.keys()
    assert b"stale" not in out.path.read_bytes()
    assert notes == ["image-source-dropped"]


def test_images_keep_their_numbers_under_an_unknown_extension(tmp_path):
    built = with_alternative("EXT_texture_webp")
    built.uses("EXT_texture_webp", "EXT_lights_image_based")
    out, notes = edited(built, tmp_path, set_normal_map)
    assert out.json["textures"] == [{"source": 1}, {"source": 2}]
    assert notes == ["image-source-dropped", "image-unused"]


def test_another_slot_with_the_same_texture_keeps_it(tmp_path):
    built = with_alternative("EXT_texture_webp")
    built.json["materials"][0]["occlusionTexture"] = {"index": 0}
    out, _ = edited(built, tmp_path, set_normal_map)
    material, textures = out.json["materials"][0], out.json["textures"]
    assert textures[material["occlusionTexture"]["index"]] == built.json["textures"][0]
    assert textures[material["normalTexture"]["index"]] == {"source": 3}
    assert [out.image(k) for k in range(4)] == [b"stale bytes", PNG, PNG, NEW]
    assert out.json["extensionsUsed"] == ["EXT_texture_webp"]


def test_a_packed_copy_is_not_taken_for_the_normal_map(tmp_path):
    built = Builder().primitive(fields={"material": 0})
    packed = {"MSFT_packing_occlusionRoughnessMetallic": {"normalTexture": {"index": 1}}}
    built.add("materials", {"normalTexture": {"index": built.texture()}, "extensions": packed})
    built.texture()
    out, notes = edited(built, tmp_path, set_normal_map)
    assert (out.image(0), out.image(1), notes) == (NEW, PNG, ["packed-map-stale"])


def test_a_first_map_and_its_tangents_follow_the_uvs_of_the_mesh(tmp_path):
    built = Builder().primitive(fields={"material": 0}, TEXCOORD_1=POSITIONS[:, [1, 0]].copy())
    color = {"baseColorTexture": {"index": built.texture(), "texCoord": 1}}
    built.add("materials", {"pbrMetallicRoughness": color})

    def edit(asset):
        set_normal_map(asset)
        asset.set_tangents(asset.uses[0].geometry, TangentRule())

    out, _ = edited(built, tmp_path, edit)
    assert out.json["materials"][0]["normalTexture"] == {"index": 1, "texCoord": 1}
    assert out.per_corner("TANGENT")[:, :3].tolist() == [[0, 1, 0]] * 12


def test_one_material_cannot_take_two_maps(tmp_path):
    built = Builder()
    variants = {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}}
    built.primitive(fields={"material": 0})
    built.primitive(fields={"material": 1, "extensions": variants})
    built.json["materials"] = [
        {"normalTexture": {"index": built.texture(), "texCoord": uv_set}} for uv_set in (0, 1)
    ]

    def edit(asset):
        for use, data in zip(asset.uses[::2], (NEW, PNG), strict=True):
            asset.set_texture(use.material, "normal", replace(nt.Texture("new"), data=data))

    with pytest.raises(nt.FileError, match="need different normal textures"):
        edited(built, tmp_path, edit)


@pytest.mark.parametrize("name", ["images[0]", "x"])
@pytest.mark.parametrize("is_used", [False, True])
def test_any_image_can_be_converted_by_its_place_or_name(tmp_path, name, is_used):
    webp = encoded(np.tile(np.uint8([128, 200, 230]), (4, 4, 1)), ".webp")
    built = with_alternative("EXT_texture_webp", data=webp)
    if not is_used:
        del built.json["textures"][0]["extensions"]
    source = built.write(tmp_path / "a.glb")
    nt.assets.convert_map(source, source, image=name, to_green="down")
    out = File(source)
    assert out.json["images"][0]["mimeType"] == "image/png"
    expected = decoded(webp)[..., :3] * [1, -1, 1] + [0, 1, 0]
    np.testing.assert_allclose(decoded(out.image(0))[..., :3], expected, atol=1e-6)
    assert out.json["textures"][0] == {"source": 0 if is_used else 1}
    assert len(out.json["images"]) == 3 - is_used
