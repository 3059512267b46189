"""Each variant gets tangents of its own, as USD itself composes them."""

import pytest

import nexttan as nt
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io.asset import open_asset
from nexttan.io.scenes.usd._variants import MAX_COMBINATIONS
from tests.gltf_files import PNG
from tests.usd_files import (
    ST,
    TANGENTS,
    block,
    bound,
    material,
    prim,
    primvar,
    quads,
    shape,
    switch,
    write,
)

FINE, COARSE = shape(), shape(sizes=[3], indices=[1, 2, 5])
EXPECTED = {"fine": TANGENTS[:, :3].tolist(), "coarse": [[-1, 0, 0]] * 3}
OLD = 'vector3f[] primvars:tangents = [(0,1,0)] (interpolation = "constant")'


def mesh(*lines):
    return prim("Mesh", "Quads", *lines)


def on_the_mesh(*lines):
    lods = switch("Mesh", "Quads", "lod", ST, *lines, fine=block(FINE), coarse=block(COARSE))
    return prim("Xform", "A", lods)


def on_an_ancestor(*lines, **variants):
    return switch("Xform", "A", "lod", *lines, **variants)


LAYOUTS = {
    "mesh": on_the_mesh(),
    "ancestor": on_an_ancestor(fine=block(mesh(FINE, ST)), coarse=block(mesh(COARSE, ST))),
    "shared uvs": on_an_ancestor(mesh(ST), fine=block(mesh(FINE)), coarse=block(mesh(COARSE))),
    "payloads": on_an_ancestor(
        **{lod: block(meta=f"payload = @./{lod}.usda@</A>") for lod in EXPECTED}
    ),
    "one overrides": on_an_ancestor(fine=block(), coarse=block(mesh(COARSE))).replace(
        "(variants", "(references = @./fine.usda@</A>\nvariants", 1
    ),
}


@pytest.fixture
def add(tmp_path):
    write(tmp_path / "fine.usda", prim("Xform", "A", mesh(FINE, ST)))
    write(tmp_path / "coarse.usda", prim("Xform", "A", mesh(COARSE, ST)))

    def run(text, where="root", **options):
        path, inner = tmp_path / "a.usda", write(tmp_path / "inner.usda", text)
        if where == "reference":
            write(path, prim("Xform", "A", meta="references = @./inner.usda@</A>"))
        elif where == "sublayer":
            write(path, meta="subLayers = [@./inner.usda@]")
        else:
            inner.rename(path)
        return nt.assets.add_tangents(path, path, **options), path

    return run


@pytest.mark.parametrize("where", ["root", "sublayer", "reference"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_level_of_detail_gets_its_own(add, layout, where):
    report, path = add(LAYOUTS[layout], where)
    assert [(p.name, p.action) for p in report.primitives] == [
        ("/A/Quads", "added"),
        ("/A/Quads{lod=coarse}", "added"),
    ]
    assert primvar(path, "/A/Quads", "tangents").tolist() == EXPECTED["fine"]
    for lod, expected in EXPECTED.items():
        assert primvar(path, "/A/Quads", "tangents", lod=lod).tolist() == expected


@pytest.mark.parametrize("where", ["root", "sublayer", "reference"])
def test_sets_inside_sets_and_beside_them(add, where):
    flipped = 'texCoord2f[] primvars:st = [(1,0), (0,0), (1,0), (1,1), (0,1), (1,1)] (interpolation = "vertex")'  # noqa: E501
    sides = {"front": block(ST), "back": block(flipped)}
    lods = {"fine": FINE, "coarse": COARSE}
    text = on_an_ancestor(
        **{lod: block(switch("Mesh", "Quads", "side", s, **sides)) for lod, s in lods.items()}
    )
    _, path = add(text, where)
    for lod, expected in EXPECTED.items():
        assert primvar(path, "/A/Quads", "tangents", lod=lod, side="front").tolist() == expected
        assert (-primvar(path, "/A/Quads", "tangents", lod=lod, side="back")).tolist() == expected


@pytest.mark.parametrize("where", ["root", "reference"])
def test_overwrite_mends_tangents_that_lie_outside_the_variants(add, where):
    _, path = add(on_the_mesh(OLD), where, overwrite=True)
    for lod, expected in EXPECTED.items():
        assert primvar(path, "/A/Quads", "tangents", lod=lod).tolist() == expected


def test_tangents_that_no_variant_can_override_are_named(add):
    report, path = add(on_the_mesh(OLD), "sublayer", overwrite=True)
    assert ["would override them" in p.reason for p in report.primitives] == [True, True]
    assert "tangents" not in path.read_text()


def test_a_variant_without_uvs_gets_none(add):
    report, path = add(on_an_ancestor(fine=block(mesh(FINE, ST)), coarse=block(mesh(COARSE))))
    assert [p.reason for p in report.primitives] == ["", "no UVs"]
    assert primvar(path, "/A/Quads", "tangents", lod="coarse") is None


def looks():
    return switch("Mesh", "Quads", "look", FINE, ST, a=block(bound("A")), b=block(bound("B")))


def test_hidden_uses_and_files(tmp_path):
    for name in "a.png", "b.png", "rough.png":
        (tmp_path / name).write_bytes(PNG)
    unknown = prim("Shader", "Other", "asset inputs:map = @rough.png@")
    others = [quads(ST, 'token visibility = "invisible"', name="Unseen")]
    others += [quads(ST, 'token purpose = "proxy"', name="Proxy")]
    write(tmp_path / "looks.usda", material("A", "a.png"), material("B", "b.png", inputs=unknown))
    path = write(tmp_path / "a.usda", looks(), *others, meta="subLayers = [@looks.usda@]")
    with open_asset(path, DEFAULT_LIMITS) as asset:
        uses = [(use.name, use.material and use.material.name) for use in asset.uses]
        assert uses == [
            ("/Quads", "A"),
            ("/Unseen", None),
            ("/Proxy", None),
            ("/Quads{look=b}", "B"),
        ]
        assert asset.uses[0].geometry is asset.uses[3].geometry
        assert asset.files == set(tmp_path.iterdir())
        assert "variants" in asset.left_out()[0].text
    with pytest.raises(nt.FileError, match="is an input"):
        nt.assets.add_tangents(path, tmp_path / "looks.usda")


def test_combinations_have_a_limit_and_like_sets_switch_together(add):
    def props(name):
        choices = {"a": block(), "b": block()}
        return "".join(switch("Xform", f"P{n}", name.format(n), **choices) for n in range(8))

    assert not add(props("lod"))[0].notes
    assert f"only {MAX_COMBINATIONS} combinations" in add(props("set{}"))[0].notes[0]


def test_in_place_through_a_link_keeps_the_real_asset_whole(tmp_path):
    write(tmp_path / "real/geometry.usda", quads())
    real = write(tmp_path / "real/a.usda", meta="subLayers = [@./geometry.usda@]")
    (link := tmp_path / "link.usda").symlink_to(real)
    nt.assets.add_tangents(link, link)
    assert link.is_symlink()
    assert primvar(real, "/Quads", "tangents").tolist() == EXPECTED["fine"]


def test_a_link_into_a_store_finds_its_layers_beside_itself(tmp_path):
    write(tmp_path / "geometry.usda", quads())
    blob = write(tmp_path / "store/1f3c.usda", meta="subLayers = [@./geometry.usda@]")
    (link := tmp_path / "a.usda").symlink_to(blob)
    nt.assets.add_tangents(link, link)
    assert primvar(link, "/Quads", "tangents").tolist() == EXPECTED["fine"]
