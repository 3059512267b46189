import re

import pytest

import nexttan as nt
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io.asset import open_asset
from tests.usd_files import ST, block, bound, material, prim, quads, switch, write

PROTOTYPE = prim("Xform", "P", quads(" ")).replace("def", "class", 1)


def instance(name, *lines):
    return prim("Xform", name, *lines, meta="instanceable = true\nreferences = </P>")


def test_instances_keep_what_each_inherits(tmp_path):
    uvs = "texCoord2f[] primvars:st = [(0.5, 0.5)]"
    props = instance("A"), instance("B", bound("M")), prim("Xform", "C", uvs, instance("D"))
    parts = nt.read_scene(write(tmp_path / "a.usda", PROTOTYPE, *props, material("M")))
    found = [(part.material is not None, part.mesh.uvs is not None) for part in parts]
    assert found == [(False, False), (True, False), (False, True)]


def test_a_damaged_mesh_in_another_variant_is_a_note(tmp_path):
    variants = {"sound": block(quads()), "broken": block(quads(ST, indices=[9] * 8))}
    path = write(tmp_path / "a.usda", switch("Xform", "Prop", "lod", **variants))
    with open_asset(path, DEFAULT_LIMITS) as asset:
        assert [use.name for use in asset.uses] == ["/Prop/Quads"]
        (note,) = asset.notes
    assert "/Prop/Quads{lod=broken}: faceVertexIndices[0] is 9" in note.text


@pytest.mark.parametrize("max_bytes", [10, 50_000])
def test_the_advice_on_max_bytes_holds(tmp_path, max_bytes):
    path = write(tmp_path / "a.usda", PROTOTYPE, *(instance(f"I{k}") for k in range(99)))
    with pytest.raises(nt.FileError, match="would let it pass") as refusal:
        nt.read_scene(path, max_bytes=max_bytes)
    advice = int(re.search(r"max_bytes of ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    assert len(nt.read_scene(path, max_bytes=advice)) == 99
    nt.assets.add_tangents(path, tmp_path / "b.glb", max_bytes=advice)
