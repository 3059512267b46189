import zipfile
from dataclasses import replace

import pytest
from pxr import Usd, UsdShade, UsdUtils

import nexttan as nt
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._scene import Texture
from nexttan.io.asset import open_asset
from nexttan.io.scenes.usd import _save
from tests.gltf_files import PNG
from tests.usd_files import (
    ST,
    block,
    bound,
    material,
    materialx,
    node,
    prim,
    quads,
    switch,
    write,
)

NEW = Texture("new", data=PNG + b"new")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)
    return lambda *prims, meta="": write(tmp_path / "a.usda", *prims, meta=meta)


def put(path, out, texture=NEW, use=0):
    """Gives the material of the first part of the output."""
    with open_asset(path, DEFAULT_LIMITS) as asset:
        asset.set_texture(asset.uses[use].material, "normal", texture)
        asset.save(out)
    return nt.read_scene(out, allow_outside=True)[0].material


@pytest.mark.parametrize("out", ["a.usda", "b.usdc", "out/b.usda"])
def test_a_new_image_lies_beside_the_layer_and_replaces_no_file(source, tmp_path, out):
    (tmp_path / "out").mkdir()
    write(tmp_path / "looks.usda", material("M"))
    path = source(quads(ST, bound("M")), meta="subLayers = [@./looks.usda@]")
    found = put(path, tmp_path / out).normal_texture
    assert (found.path.parent, found.path.read_bytes()) == ((tmp_path / out).parent, NEW.data)
    assert (tmp_path / "normal.png").read_bytes() == PNG


def test_a_signed_map_that_becomes_a_png_gets_its_unpacking(source):
    path = source(quads(ST, bound("M")), material("M", texture="float4 inputs:scale = (1,-1,1,3)"))
    found = put(path, path).normal_texture
    assert (found.scale, found.bias, found.color_space) == ((2, -2, 2), (-1, 1, -1), "raw")
    assert "(2, -2, 2, 3)" in path.read_text()


@pytest.mark.parametrize("is_bound", [True, False])
def test_an_empty_slot_gets_a_texture_node(source, is_bound):
    surface = prim("Shader", "S", 'uniform token info:id = "UsdPreviewSurface"\ntoken outputs:s')
    plain = prim("Material", "M", "token outputs:surface.connect = </M/S.outputs:s>", surface)
    path = source(quads(ST, bound("M") * is_bound), plain)
    assert put(path, path).normal_texture.path.read_bytes() == NEW.data

    stage = Usd.Stage.Open(str(path))
    look = UsdShade.MaterialBindingAPI(stage.GetPrimAtPath("/Quads")).ComputeBoundMaterial()[0]
    image = look.ComputeSurfaceSource()[0].GetInput("normal").GetConnectedSource()[0]
    values = [image.GetInput(name).Get() for name in ("scale", "bias", "sourceColorSpace")]
    assert values == [(2, 2, 2, 1), (-1, -1, -1, 0), "raw"]
    assert image.GetInput("st").GetConnectedSource()[0].GetInput("varname").Get() == "st"


def test_materialx_keeps_its_nodes(source):
    nodes = [
        node("Surface", "ND_gltf_pbr_surfaceshader", normal="Turn"),
        node("Turn", "ND_normalmap_float", "float inputs:scale = 0.5", **{"in": "Image"}),
        node("Image", "ND_image_vector3", "asset inputs:file = @normal.png@"),
    ]
    path = source(quads(ST, bound("M")), materialx(*nodes))
    found = put(path, path)
    assert (found.normal_texture.path.read_bytes(), found.normal_scale) == (NEW.data, 0.5)


def test_a_variant_alone_gets_it(source, tmp_path):
    (tmp_path / "other.png").write_bytes(PNG)
    files = {
        name: block(prim("Shader", "Map", f"asset inputs:file = @{name}.png@"))
        for name in ("normal", "other")
    }
    write(tmp_path / "base.usda", material("M"))
    look = switch("Material", "M", "look", **files)
    look = look.replace("(variants", "(references = @base.usda@</M>\nvariants", 1)
    write(tmp_path / "looks.usda", look)
    path = source(quads(ST, bound("M")), meta="subLayers = [@looks.usda@]")
    put(path, path, use=1)
    with open_asset(path, DEFAULT_LIMITS) as asset:
        assert [u.material.normal_texture.path.read_bytes() for u in asset.uses] == [PNG, NEW.data]


def test_a_node_that_another_material_reads_is_refused(source, tmp_path):
    twin = prim("Material", "N", "token outputs:surface.connect = </M/Surface.outputs:surface>")
    path = source(quads(ST, bound("M")), quads(ST, bound("N"), name="B"), material("M"), twin)
    with pytest.raises(nt.FileError, match="shares its texture node"):
        put(path, tmp_path / "b.usda")


def test_a_package_takes_a_udim_set(source, tmp_path):
    path, packed = source(quads(ST, bound("M")), material("M")), tmp_path / "a.usdz"
    UsdUtils.CreateNewUsdzPackage(str(path), str(packed))
    tiles = (1001, NEW), (1002, replace(NEW, data=PNG + b"second"))
    found = put(packed, packed, Texture("set", tiles=tiles)).normal_texture
    assert [(n, tile.data) for n, tile in found.tiles] == [(n, tile.data) for n, tile in tiles]
    assert packed.read_bytes().index(NEW.data) % 64 == 0
    with zipfile.ZipFile(packed) as package:
        assert package.read(package.namelist()[1]) == PNG


def test_a_failure_leaves_no_new_file(source, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    path = source(quads(ST, bound("M")), material("M"))
    monkeypatch.setattr(_save.shutil, "copyfile", fail)
    with pytest.raises(nt.FileError, match="No space"):
        put(path, tmp_path / "b.usda")
    assert {file.name for file in tmp_path.iterdir()} == {"a.usda", "normal.png"}
