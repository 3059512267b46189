import os
import sys

import numpy as np
import pytest
from pxr import Sdf, Usd, UsdGeom, UsdUtils

import nexttan as nt
from tests.gltf_files import PNG
from tests.usd_files import (
    ST,
    TANGENTS,
    UVS,
    bound,
    material,
    prim,
    quads,
    subset,
    write,
)

CORNER_UVS = [[0, 0], [1, 0], [1, 1], [0, 1], [1, 0], [0, 0], [0, 1], [1, 1]]
SQUARE = "[(0,0), (1,0), (1,1), (0,1)]"


@pytest.fixture
def read(tmp_path):
    return lambda *prims, **options: nt.read_scene(write(tmp_path / "a.usda", *prims), **options)


def primvar(kind, name, values, interpolation, indices=None):
    text = f'{kind}[] primvars:{name} = {values} (interpolation = "{interpolation}")'
    return text if indices is None else f"{text}\nint[] primvars:{name}:indices = {indices}"


@pytest.mark.parametrize(
    "uvs",
    [
        ST,
        primvar("float2", "st", UVS, "varying"),
        primvar("texCoord2h", "UVMap", UVS, "vertex"),
        primvar("texCoord2d", "st", list(map(tuple, CORNER_UVS)), "faceVarying"),
        primvar("texCoord3f", "st", [(*uv, 0) for uv in CORNER_UVS], "faceVarying"),
        primvar("texCoord2f", "st", SQUARE, "faceVarying", [0, 1, 2, 3, 1, 0, 3, 2]),
        primvar("texCoord2f", "st", SQUARE, "vertex", [0, 1, 0, 3, 2, 3]),
        ST + "\nint[] primvars:st:indices = None",
    ],
)
def test_every_form_of_uvs_reads_alike(read, uvs):
    (part,) = read(quads(uvs))
    assert (part.name, part.mesh.uv_origin, part.material) == ("/Quads", "bottom-left", None)
    assert part.mesh.per_corner("uvs").tolist() == CORNER_UVS
    assert np.array_equal(nt.tangents(part.mesh), TANGENTS)


def test_normals_uniform_inherited_and_in_order_of_strength(read):
    plain = 'normal3f[] normals = [(1,0,0), (0,1,0)] (interpolation = "uniform")'
    above = primvar("normal3f", "normals", "[(0,0,-1)]", "constant")
    own, inherited = read(quads(plain), prim("Xform", "Group", above, quads(plain)))
    assert own.mesh.per_corner("normals").tolist() == [[1, 0, 0]] * 4 + [[0, 1, 0]] * 4
    assert inherited.mesh.per_corner("normals").tolist() == [[0, 0, -1]] * 8


def test_without_normals_polygons_are_flat_and_subdivision_cages_smooth(read):
    roof = {"points": "= [(0,0,0), (1,0,1), (2,0,0), (0,1,0), (1,1,1), (2,1,0)]"}
    flat, smooth = read(
        quads('uniform token subdivisionScheme = "none"', **roof), quads(name="Cage", **roof)
    )
    assert flat.mesh.per_corner("normals")[1] == pytest.approx(np.array([-1, 0, 1]) / 2**0.5)
    assert smooth.mesh.per_corner("normals")[1] == pytest.approx([0, 0, 1])


def test_a_left_handed_mesh_reads_as_its_right_handed_twin(read):
    uvs = primvar("texCoord2f", "st", SQUARE, "faceVarying", [0, 3, 2, 1, 1, 2, 3, 0])
    hand = 'uniform token orientation = "leftHanded"'
    (part,) = read(quads(uvs, hand, indices=[0, 3, 4, 1, 1, 4, 5, 2]))
    assert part.mesh.indices.tolist() == [0, 1, 4, 3, 1, 2, 5, 4]
    assert part.mesh.per_corner("uvs").tolist() == CORNER_UVS
    assert part.mesh.per_corner("normals").tolist() == [[0, 0, 1]] * 8


def test_holes_slivers_and_what_is_not_drawn_are_left_out(read):
    uvs = primvar("texCoord2f", "st", SQUARE, "faceVarying", [0, 0, 0, 1, 2, 3, 1, 0, 3, 2])
    faces = {"sizes": [2, 4, 4], "indices": [0, 1, 0, 1, 4, 3, 1, 2, 5, 4]}
    (part,) = read(
        quads(uvs, "int[] holeIndices = [1]", **faces),
        prim("Xform", "Hidden", 'token visibility = "invisible"', quads()),
        quads('uniform token purpose = "proxy"', name="Proxy"),
        quads(name="Off", meta="active = false"),
        prim("Mesh", "Empty"),
    )
    assert part.mesh.per_corner("uvs").tolist() == CORNER_UVS[4:]


def moved(kind, value):
    return f'double3 xformOp:{kind}{value}\nuniform token[] xformOpOrder = ["xformOp:{kind}"]'


def test_transforms_compose_at_their_first_sample(tmp_path):
    slide = moved("translate", ".timeSamples = {3: (0,0,5), 9: (0,0,7)}")
    path = write(
        tmp_path / "a.usda", prim("Xform", "G", slide, quads(ST, moved("scale", " = (-1,1,1)")))
    )
    mesh = nt.read_mesh(path, name="/G")
    assert mesh.positions[5].tolist() == [-2, 1, 5]
    assert nt.normals(mesh, per="face").tolist() == [[0, 0, 1]] * 2


def test_instances_share_a_mesh_but_not_their_materials(read):
    link = "instanceable = true\nreferences = </Source>"
    a, b = read(
        prim("Xform", "Source", quads()).replace("def", "class", 1),
        prim("Xform", "A", bound("M"), meta=link),
        prim("Xform", "B", moved("translate", " = (4,0,0)"), meta=link),
        material("M"),
    )
    assert (a.name, b.name, a.material.name, b.material) == ("/A/Quads", "/B/Quads", "M", None)
    assert a.mesh is b.mesh
    assert b.matrix[:3, 3].tolist() == [4, 0, 0]


def instancer(*lines, target="/Scatter/Hidden/Item"):
    item = prim("Xform", "Item", moved("scale", " = (2,2,2)"), quads())
    return prim(
        "PointInstancer",
        "Scatter",
        moved("translate", " = (0,0,1)"),
        f"rel prototypes = <{target}>",
        "point3f[] positions = [(10,0,0), (20,0,0), (30,0,0)]",
        *lines,
        f'over "Hidden" {{\n{item}\n}}',
    )


def test_a_point_instancer(read):
    parts = read(instancer("int[] protoIndices = [0, 0, 0]", "int64[] invisibleIds = [1]"))
    assert [(p.matrix @ [1, 0, 0, 1]).tolist() for p in parts] == [[12, 0, 1, 1], [32, 0, 1, 1]]


def test_subsets_and_their_materials(read, tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)
    second = primvar("texCoord2f", "detail", "[(7,7)]", "constant")
    texture = 'float4 inputs:scale = (1, 1, 2, 1)\ntoken inputs:wrapS = "clamp"'
    transform = "float inputs:rotation = 90\nfloat2 inputs:scale = (2, 3)\n"
    rest, right = read(
        quads(ST, second, bound("A"), subset("Right", [1], "B"), "uniform bool doubleSided = 1"),
        material("A", file="gone.png"),
        material(
            "B",
            ".\\normal.png",
            "detail",
            texture,
            transform + "float2 inputs:translation = (1, 0)",
        ),
    )
    assert (rest.name, right.name) == ("/Quads", "/Quads")
    assert rest.mesh.per_corner("uvs").tolist() == CORNER_UVS[:4]
    assert right.mesh.per_corner("uvs").tolist() == [[7, 7]] * 4
    assert (rest.material.normal_texture.path, rest.material.normal_scale) == (None, 1)
    assert (right.material.normal_scale, right.material.double_sided) == (0.5, True)
    found = right.material.normal_texture
    assert (found.path, found.wrap) == (tmp_path / "normal.png", ("edge", "repeat"))
    assert found.uv_transform @ [1, 1, 1] == pytest.approx([-2, 2, 1])


@pytest.mark.parametrize(
    ("lines", "signs"),
    [
        ([primvar("float4", "tangents", "[(1,0,0,-1)]", "constant")], [-1] * 8),
        ([primvar("vector3f", "tangents", "[(1,0,0)]", "constant")], TANGENTS[:, 3].tolist()),
        (
            [
                primvar("vector3f", "tangents", "[(1,0,0)]", "constant"),
                primvar("vector3f", "binormals", "[(0,-1,0), (0,1,0)]", "uniform"),
            ],
            [-1] * 4 + [1] * 4,
        ),
    ],
)
def test_stored_tangents(read, lines, signs):
    assert read(quads(ST, *lines))[0].mesh.tangents.tolist() == [[1, 0, 0, s] for s in signs]


def test_a_package_holds_its_texture(tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)
    source = write(tmp_path / "a.usda", quads(ST, bound("M")), material("M"))
    assert UsdUtils.CreateNewUsdzPackage(str(source), str(tmp_path / "a.usdz"))
    assert nt.read_scene(tmp_path / "a.usdz")[0].material.normal_texture.data == PNG


def test_files_outside_the_folder_need_the_flag(tmp_path):
    (tmp_path / "normal.png").write_bytes(PNG)
    write(tmp_path / "geometry.usda", quads())
    write(tmp_path / "in/middle.usda", meta="subLayers = [@../geometry.usda@]")
    path = write(tmp_path / "in/a.usda", meta="subLayers = [@middle.usda@]")
    with pytest.raises(nt.FileError, match=r"'\.\./geometry.usda' is outside"):
        nt.read_scene(path)
    assert len(nt.read_scene(path, allow_outside=True)) == 1

    write(path, quads(ST, bound("M")), material("M", "../normal.png"))
    found = [nt.read_scene(path, allow_outside=flag)[0].material for flag in (False, True)]
    assert [m.normal_texture.path for m in found] == [None, tmp_path / "normal.png"]


def test_a_mended_layer_is_read_again(tmp_path):
    write(tmp_path / "b.usda", quads(indices=[9] * 8))
    path = write(tmp_path / "a.usda", meta="subLayers = [@b.usda@]")
    with pytest.raises(nt.FileError) as kept:
        nt.read_scene(path)
    write(tmp_path / "b.usda", quads())
    assert kept.traceback
    assert len(nt.read_scene(path)) == 1


def test_a_materialx_reference_does_not_stop_the_geometry(read, tmp_path):
    (tmp_path / "look.mtlx").write_text('<materialx version="1.38"/>')
    assert len(read(quads(), prim("", "Looks", meta="references = @look.mtlx@</MaterialX>"))) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def {", "parse error"),
        (quads()[:-40], "USD says: .*a.usda"),
        (quads(indices=[0, 1, 4, 3, 1, 2, 5, 6]), r"/Quads: faceVertexIndices\[7\] is 6"),
        (quads(sizes=[4, 3]), "sums to 7"),
        (quads(points="= [(0,0,nan)" + ", (0,0,0)" * 5 + "]"), r"points\[0, 2\] is nan"),
        (quads(f"texCoord2f[] primvars:st = {UVS}"), "'constant'; should that be 'vertex'"),
        (quads(primvar("texCoord2f", "st", SQUARE, "constant", [4])), r"indices\[0\] is 4"),
        (quads(primvar("string", "st", '["a"]', "constant")), "wrong type"),
        (quads(primvar("float", "st", [1] * 6, "vertex")), "must hold 2-vectors"),
        (quads(ST, subset("S", [2], "M")), "but there are 2 faces"),
        (prim("", "A", meta="references = @gone.usda@"), "gone.usda"),
        (prim("", "A", meta="references = @studio://props/a.usd@"), "--allow-outside"),
        (instancer("int[] protoIndices = [0, 0, 1]"), r"protoIndices\[2\] is 1"),
        (instancer("int[] protoIndices = [0]"), "differ in count"),
        (instancer("int[] protoIndices = [0, 0, 0]", target="/Scatter"), "instances itself"),
        (instancer("int[] protoIndices = [0, 0, 0]", target="/Gone"), "does not exist"),
    ],
    ids=lambda text: text[-24:],
)
def test_refusals_are_one_quiet_line(read, capfd, text, message):
    with pytest.raises(nt.FileError, match=message) as caught:
        read(text)
    assert "\n" not in str(caught.value)
    assert "nexttan=" not in str(caught.value)
    assert "pxrReserved" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", [".usdc", ".usdz", ".usd"])
def test_files_that_are_cut_short_empty_or_absent(tmp_path, suffix, capfd):
    source, path = write(tmp_path / "a.usda", quads()), tmp_path / f"b{suffix}"
    with pytest.raises(nt.FileError, match="No such file"):
        nt.read_scene(path)
    if suffix == ".usdz":
        UsdUtils.CreateNewUsdzPackage(str(source), str(path))
    else:
        Sdf.Layer.FindOrOpen(str(source)).Export(str(path))
    for size in (path.stat().st_size // 2, 0):
        os.truncate(path, size)
        with pytest.raises(nt.FileError, match=path.name):
            nt.read_scene(path)
    assert capfd.readouterr() == ("", "")


def test_a_damaged_package_is_refused_or_reads_as_before(tmp_path, capfd):
    path = tmp_path / "a.usdz"
    UsdUtils.CreateNewUsdzPackage(str(write(tmp_path / "a.usda", quads())), str(path))
    sound = path.read_bytes()
    for place in [*range(70), *range(len(sound) - 130, len(sound))]:
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 0x41]) + sound[place + 1 :])
        try:
            nt.assets.add_tangents(path, tmp_path / "b.usdz")
        except nt.FileError as error:
            assert "\n" not in str(error)
        else:
            assert np.array_equal(nt.read_mesh(tmp_path / "b.usdz").tangents, TANGENTS)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["b.usda", "b.usdc", "b.usdz"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\n")
    for path in tmp_path / name, write(tmp_path / "a.usda", meta=f"subLayers = [@{name}@]"):
        with pytest.raises(nt.FileError, match=f"{name}.* is a Git LFS pointer"):
            nt.read_scene(path)


def test_a_token_that_is_not_utf8(tmp_path):
    path = write(tmp_path / "a.usda", quads())
    path.write_bytes(path.read_bytes().replace(b'"vertex"', b'"\x89ertex"'))
    with pytest.raises(nt.FileError, match=r"a\.usda: holds text that is not UTF-8"):
        nt.read_scene(path)


def test_instances_count_towards_max_bytes(read):
    with pytest.raises(nt.FileError, match="max_bytes"):
        read(instancer("int[] protoIndices = [0, 0, 0]"), max_bytes=10_000)


def test_without_pxr_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr.Usd", None)
    with pytest.raises(ImportError, match=r"\[usd\]"):
        nt.read_scene("a.usd")


def test_public_files_lie_within_the_bounds_that_usd_computes(shared):
    paths = sorted((shared / "assets" / "usd").rglob("*.usd*"))
    assert len(paths) == 3
    for path in paths:
        stage, boxes = Usd.Stage.Open(str(path)), UsdGeom.BBoxCache(0, ["default"])
        for part in nt.read_scene(path):
            box = boxes.ComputeWorldBound(stage.GetPrimAtPath(part.name)).ComputeAlignedRange()
            points = nt.read_mesh(path, name=part.name).positions
            assert points.min(axis=0) == pytest.approx(np.array(box.min), abs=1e-5)
            assert points.max(axis=0) == pytest.approx(np.array(box.max), abs=1e-5)
