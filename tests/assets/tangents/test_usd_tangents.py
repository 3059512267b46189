import zipfile

import numpy as np
import pytest
from pxr import Sdf, Usd, UsdUtils

import nexttan as nt
from nexttan.cli import main
from tests.gltf_files import PNG
from tests.usd_files import (
    POINTS,
    ST,
    TANGENTS,
    bound,
    material,
    prim,
    primvar,
    quads,
    write,
)

ALONG, UP = TANGENTS[:, :3].tolist(), [[0, 1, 0]] * 8


@pytest.fixture
def add(tmp_path):
    def run(*prims, meta="", **options):
        source = write(tmp_path / "a.usda", *prims, meta=meta)
        return nt.assets.add_tangents(source, tmp_path / "b.usda", **options), tmp_path / "b.usda"

    return run


def outcomes(report):
    return [(p.name, p.reason or p.action) for p in report.primitives]


def text_without_tangents(path):
    layer = Sdf.Layer.OpenAsAnonymous(str(path))
    paths = []
    layer.Traverse("/", paths.append)
    for found in paths:
        if found.name in ("primvars:tangents", "primvars:binormals"):
            layer.GetPrimAtPath(found.GetPrimPath()).RemoveProperty(layer.GetObjectAtPath(found))
    return layer.ExportToString()


def test_each_side_of_a_mirror_keeps_its_frame(add):
    report, out = add(quads(), quads("", name="Bare"))
    assert outcomes(report) == [("/Quads", "added"), ("/Bare", "no UVs")]
    assert primvar(out, "/Quads", "tangents").tolist() == ALONG
    assert primvar(out, "/Quads", "binormals").tolist() == UP
    assert np.array_equal(nt.read_scene(out)[0].mesh.tangents, TANGENTS)


def test_left_handed_faces_and_slivers_keep_the_prims_order_of_corners(add):
    bent = "normal3f[] normals = [(0,0,1), (0,0,1), (0,0,1), (.6,0,.8), (0,0,1), (0,0,1)]"
    hand = 'uniform token orientation = "leftHanded"'
    _, out = add(quads(ST, bent, hand, sizes=[4, 1, 4], indices=[0, 3, 4, 1, 0, 1, 4, 5, 2]))
    expected = [[1, 0, 0], [0.8, 0, -0.6], *[[1, 0, 0]] * 3, *[[-1, 0, 0]] * 4]
    assert primvar(out, "/Quads", "tangents") == pytest.approx(np.array(expected), abs=1e-6)
    assert primvar(out, "/Quads", "binormals") == pytest.approx(np.array([[0, 1, 0]] * 9), abs=1e-6)


def test_names_come_from_the_flags_or_else_the_material(add, tmp_path):
    look = material("M", inputs='string inputs:frame:tangentsPrimvarName = "T"')
    _, out = add(quads(ST, bound("M")), look)
    assert primvar(out, "/Quads", "T").tolist() == ALONG
    assert np.array_equal(nt.read_mesh(out).tangents, TANGENTS)

    flags = ["--tangent-primvar", "studio:tangent", "--binormal-primvar", ""]
    assert main(["tangents", str(tmp_path / "a.usda"), "-o", str(out), *flags]) == 0
    assert np.array_equal(primvar(out, "/Quads", "studio:tangent"), TANGENTS)
    assert primvar(out, "/Quads", "binormals") is None


@pytest.mark.parametrize("name", ["", "two words", "st", "binormals", "a:indices", 3])
def test_bad_names(add, name, tmp_path):
    with pytest.raises(nt.InputError, match="name"):
        add(quads(), tangent_primvar=name)
    assert not (tmp_path / "b.usda").exists()


def test_what_is_left_alone_and_why(add):
    old = "float4[] primvars:tangents = [(0,1,0,1)]"
    prims = quads(ST, old, name="Has"), quads(), quads(ST, bound("M"), name="Other")
    report, _ = add(*prims, material("M", uvs="uv2"), normal_mapped_only=True)
    assert [reason for _, reason in outcomes(report)] == [
        "already has tangents",
        "no normal map",
        "no primvar 'uv2', which its material uses",
    ]


def test_overwrite_beats_indexed_tangents_in_a_layer_that_stays_as_it_is(add, tmp_path):
    old = "float4[] primvars:tangents = [(0,1,0,1)]\nint[] primvars:tangents:indices = [0]"
    before = write(tmp_path / "geometry.usda", quads(ST, old)).read_text()
    report, out = add(meta="subLayers = [@./geometry.usda@]", overwrite=True)
    assert outcomes(report) == [("/Quads", "replaced")]
    assert primvar(out, "/Quads", "tangents").tolist() == ALONG
    assert (tmp_path / "geometry.usda").read_text() == before
    assert "points" not in out.read_text()


def test_instances_get_tangents_at_their_source_if_it_is_in_the_file(add, tmp_path):
    write(tmp_path / "prop.usda", prim("Xform", "Prop", quads()))
    link = "instanceable = true\nreferences = "
    report, out = add(
        prim("Xform", "Source", quads()).replace("def", "class", 1),
        *(prim("Xform", name, meta=link + "</Source>") for name in "AB"),
        prim("Xform", "C", meta=link + "@prop.usda@</Prop>"),
    )
    assert outcomes(report) == [
        ("/A/Quads", "added"),
        ("/C/Quads", "it is instanced from prop.usda; add tangents to that file"),
    ]
    assert primvar(out, "/B/Quads", "tangents").tolist() == ALONG


def test_a_deforming_mesh_gets_a_sample_for_each_of_its_own(add):
    turned = "[(0,0,0), (0,1,0), (0,2,0), (-1,0,0), (-1,1,0), (-1,2,0)]"
    source = quads(points=f".timeSamples = {{1: {POINTS}, 2: {turned}}}").replace("def", "class", 1)
    _, out = add(source, prim("Mesh", "Late", meta="references = </Quads> (offset = 10)"))
    assert primvar(out, "/Late", "tangents", 11).tolist() == ALONG
    assert primvar(out, "/Late", "tangents", 12).tolist() == [[0, 1, 0]] * 4 + [[0, -1, 0]] * 4


def test_links_resolve_from_another_folder(tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)
    write(tmp_path / "geometry.usda", quads(ST, bound("M")))
    source = write(tmp_path / "a.usda", material("M"), meta="subLayers = [@geometry.usda@]")
    (tmp_path / "out").mkdir()
    report = nt.assets.add_tangents(source, tmp_path / "out/a.usdc")
    (part,) = nt.read_scene(tmp_path / "out/a.usdc", allow_outside=True)
    assert part.material.normal_texture.path == tmp_path / "normal.png"
    assert np.array_equal(part.mesh.tangents, TANGENTS)
    assert "outside its folder (2)" in report.notes[-1]


@pytest.mark.parametrize(("form", "magic"), [("usda", b"#usda"), ("usdc", b"PXR-USDC")])
def test_in_place_keeps_the_form_and_leaves_the_hosts_stage_alone(tmp_path, form, magic):
    path = tmp_path / "a.usd"
    layer = Sdf.Layer.FindOrOpen(str(write(tmp_path / "a.usda", quads())))
    layer.Export(str(path), args={"format": form})
    host = Usd.Stage.Open(str(path))
    nt.assets.add_tangents(path, path)
    assert not host.GetPrimAtPath("/Quads").HasAttribute("primvars:tangents")
    assert path.read_bytes().startswith(magic)
    assert np.array_equal(nt.read_mesh(path).tangents, TANGENTS)


def test_a_package_keeps_its_files_aligned(tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)
    source, packed = (
        write(tmp_path / "a.usda", quads(ST, bound("M")), material("M")),
        tmp_path / "a.usdz",
    )
    UsdUtils.CreateNewUsdzPackage(str(source), str(packed))
    with zipfile.ZipFile(packed) as package:
        names = package.namelist()
    nt.assets.add_tangents(packed, packed)
    assert primvar(packed, "/Quads", "tangents").tolist() == ALONG
    with zipfile.ZipFile(packed) as package:
        assert package.namelist() == names
    assert packed.read_bytes().index(b"#usda") % 64 == packed.read_bytes().index(PNG) % 64 == 0
    with pytest.raises(nt.FileError, match=r"must end in \.usdz"):
        nt.assets.add_tangents(packed, source)


def test_nothing_else_changes_in_public_files(shared, tmp_path):
    for path in sorted((shared / "assets" / "usd").rglob("*.usd*")):
        source, out = tmp_path / path.name, tmp_path / "out.usdc"
        source.write_bytes(path.read_bytes())
        nt.assets.add_tangents(source, out)
        Sdf.Layer.OpenAsAnonymous(str(source)).Export(str(tmp_path / "same.usdc"))
        assert text_without_tangents(out) == text_without_tangents(tmp_path / "same.usdc")
        for part in nt.read_scene(out):
            if part.mesh.uvs is not None:
                assert np.array_equal(part.mesh.tangents, nt.tangents(part.mesh)), path
