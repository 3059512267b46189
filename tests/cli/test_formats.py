"""Every command on USD, Draco and meshopt input, against the same model as a plain GLB."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from pxr import UsdUtils

import nexttan as nt
from nexttan.cli import main
from tests import usd_files as usd
from tests.compressed_files import DATA, rig

Y, X = np.mgrid[1:-1:64j, -1:1:64j]
DOME = np.dstack([X, Y, 1 + X * Y])
TILT = np.array([0.36, 0.48, 0.8])
GREEN_DOWN = usd.UNPACKED.replace("(2, 2, 2,", "(2, -2, 2,").replace("(-1, -1, -1,", "(-1, 1, -1,")

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def run(line):
    return main(shlex.split(line))


def as_usd(mesh, path):
    def rows(values):
        return list(map(tuple, values.tolist()))

    uvs = mesh.uvs * [1, -1] + [0, 1]
    text = usd.quads(
        f'texCoord2f[] primvars:st = {rows(uvs)} (interpolation = "vertex")',
        f"normal3f[] normals = {rows(mesh.normals)}",
        usd.bound("M"),
        points=f"= {rows(mesh.positions)}",
        indices=mesh.indices.tolist(),
        sizes=[3] * mesh.face_count,
    )
    return usd.write(path, text, usd.material("M", "./normal.png"))


@pytest.fixture(params=["a.usda", "a.usdz", "draco.glb", "ext.glb"])
def model(request):
    """The wave of `rig`, which is also in plain.glb, beside a map of a dome."""
    name, mesh = request.param, nt.read_mesh(rig(Path("plain.glb")))
    nt.write_normal_map("map.png", DOME[::2, ::2])
    if name.endswith(".glb"):
        return shutil.copy(DATA / name, name)
    nt.write_normal_map("normal.png", np.array([[[0, 0, 1]]]))
    as_usd(mesh, Path("a.usda"))
    UsdUtils.CreateNewUsdzPackage("a.usda", "a.usdz")
    return name


def assert_same_normals(a, b):
    """Within what quantising a normal to 8 bits does, but for a few at edges."""
    assert np.percentile(nt.analysis.angular_error(a, b), 95) < 1.5


def test_tangents(model, capsys):
    out = "out" + Path(model).suffix
    assert run(f"tangents {model} -o {out}") == 0
    assert ("output is uncompressed" in capsys.readouterr().out) == model.endswith(".glb")
    mesh = nt.read_mesh(out)
    x = mesh.per_corner("positions")[:, 0]
    side = np.sign(x.reshape(-1, 3).mean(axis=1)).repeat(3)
    assert np.array_equal(mesh.tangents[:, 3], side)
    slope = np.stack([np.ones_like(x), 0 * x, 0.9 * np.cos(3 * x)], axis=1)
    assert_same_normals(mesh.tangents[:, :3], side[:, None] * slope)


def test_check(model):
    def codes(path):
        return [finding.code for finding in nt.assets.check_asset(path).findings]

    assert codes(model) == codes("plain.glb") != []
    assert run(f"check {model} --ignore tangents-missing") == 0


def test_preview(model):
    assert run(f"preview {model} -o sheet.png --size 32") == 0
    assert Path("sheet.png").is_file()
    ours, plain = (
        nt.assets.preview_asset(path, normal_map="map.png", size=64)
        for path in (model, "plain.glb")
    )
    both = ours.covered & plain.covered
    assert both.sum() > 0.97 * plain.covered.sum() > 0
    assert_same_normals(ours.shading[both], plain.shading[both])


@pytest.mark.parametrize(
    "line",
    [
        "bake {0} {0} --size 32 --space object --padding 0 -o {1}",
        "rebase {0} --map map.png --from-space object --tolerance 180 -o {1}",
    ],
    ids=["bake", "rebase"],
)
def test_maps(model, line):
    assert run(line.format(model, "ours.png")) == run(line.format("plain.glb", "plain.png")) == 0
    ours, plain = map(nt.read_normal_map, ["ours.png", "plain.png"])
    assert np.ptp(plain[8:24, 4:28, :2]) > 0.5  # the island is not flat
    for image in ours, plain:  # mirrored halves share texels, and gltfpack changes which is first
        image[..., 0] = abs(image[..., 0])
    assert_same_normals(ours, plain)


@pytest.mark.parametrize("name", ["draco.glb", "ext.glb"])
def test_a_rebased_gltf_says_that_it_is_uncompressed(name, capsys):
    shutil.copy(DATA / name, name)
    assert run(f"rebase {name} --to threejs --tolerance 180 -o out.glb") == 0
    assert "output is uncompressed" in capsys.readouterr().out
    assert nt.read_mesh("out.glb").tangents.shape == (3 * 512, 4)


def tile(*lines, texture=""):
    uvs = "texCoord2f[] primvars:st = [(0,0), (.5,0), (1,0), (0,1), (.5,1), (1,1)]"
    mesh = usd.quads(f'{uvs} (interpolation = "vertex")', usd.bound("M"), *lines)
    return usd.write(Path("a.usda"), mesh, usd.material("M", texture=texture))


def test_the_fix_for_a_usd_files_tangents_works():
    nt.write_normal_map("normal.png", DOME)
    path = tile("float4[] primvars:tangents = [(0,0,0,1)]")
    (finding,) = nt.assets.check_asset(path).findings
    assert run(finding.fix.removeprefix("nexttan ")) == 0
    assert nt.assets.check_asset(path).findings == ()


@pytest.mark.parametrize(
    ("green", "texture"), [("up", ""), ("down", GREEN_DOWN)], ids=["up", "down"]
)
def test_a_usd_material_states_its_green(green, texture):
    nt.write_normal_map("normal.png", DOME, green=green)
    path = tile(texture=texture)
    for target in "blender", "unreal":
        assert "green-inverted" not in [
            f.code for f in nt.assets.check_asset(path, target=target).findings
        ]

    nt.write_normal_map("normal.png", np.tile(TILT, (8, 8, 1)), green=green)
    views = nt.assets.preview_asset(path, size=16)
    assert_same_normals(views.shading[views.covered], TILT)
    assert run("rebase a.usda --space object -o object.png") == 0
    assert_same_normals(nt.read_normal_map("object.png"), TILT)
    assert run("rebase a.usda -o a.glb") == 0
    views = nt.assets.preview_asset("a.glb", size=16)
    assert_same_normals(views.shading[views.covered], TILT)
    assert run("rebase a.usda --tangents average -o again.png") == 0
    assert_same_normals(nt.read_normal_map("again.png", green=green), TILT)


def test_rebase_gives_usd_subsets_one_frame_and_prims_their_own():
    """Two quads that meet in position, normal and UV, but whose u runs in different directions."""
    points = "= [(0,0,0), (1,0,0), (2,1,0), (0,1,0), (1,1,0), (2,2,0)]"
    uvs = "texCoord2f[] primvars:st = [(0,0), (.5,0), (1,0), (0,1), (.5,1), (1,1)]"
    uvs += ' (interpolation = "vertex")'
    whole = [usd.quads(uvs, usd.subset("Right", [1], "M"), points=points), usd.material("M")]
    apart = [
        usd.quads(uvs, name=name, points=points, sizes=[4], indices=indices)
        for name, indices in [("Left", usd.CORNERS[:4]), ("Right", usd.CORNERS[4:])]
    ]
    nt.write_normal_map("normal.png", np.tile(TILT, (16, 16, 1)))
    for prims in whole, apart:
        nt.assets.add_tangents(usd.write(Path("bare.usda"), *prims), "ready.usda")
        for name in "bare", "ready":
            assert run(f"rebase {name}.usda --map normal.png --space object -o {name}.png") == 0
        assert Path("bare.png").read_bytes() == Path("ready.png").read_bytes()


def two_greens(normals, files=("up.png", "down.png")):
    """A tile whose left half is green up and whose right half is green down."""
    for green in "down", "up":
        nt.write_normal_map(f"{green}.png", normals, green=green)
    uvs = "texCoord2f[] primvars:st = [(0,0), (.5,0), (1,0), (0,1), (.5,1), (1,1)]"
    subset = usd.subset("Right", [1], "Down")
    mesh = usd.quads(f'{uvs} (interpolation = "vertex")', usd.bound("Up"), subset)
    materials = usd.material("Up", files[0]), usd.material("Down", files[1], texture=GREEN_DOWN)
    return usd.write(Path("a.usda"), mesh, *materials)


def assert_shows(path, expected):
    views = nt.assets.preview_asset(path, size=24)
    assert_same_normals(views.shading[views.covered], expected)


@pytest.mark.parametrize("only", ["", "--material Up", "--material Down"])
def test_each_usd_material_has_its_own_green(only):
    assert_shows(two_greens(np.tile(TILT, (8, 8, 1))), TILT)
    assert run(f"rebase a.usda -o a.glb {only}") == 0
    assert_shows("a.glb", TILT)


def test_rebased_images_keep_their_materials_greens():
    two_greens(np.tile(TILT, (8, 8, 1)))
    assert run("rebase a.usda --tangents average -o n.png") == 0
    assert run("rebase a.usda --to unreal -o u.png") == 0
    for name, green in ("n_Up", "up"), ("n_Down", "down"), ("u_Up", "down"), ("u_Down", "down"):
        assert_same_normals(nt.read_normal_map(f"{name}.png", green=green), TILT)


def test_one_image_under_two_greens_is_read_both_ways():
    path = two_greens(np.tile(TILT, (8, 8, 1)), files=["up.png"] * 2)
    assert run("rebase a.usda -o a.glb") == 0
    for each in path, "a.glb":
        views = nt.assets.preview_asset(each, size=24)
        y = np.where(views.position[views.covered][:, :1] < 1, TILT, TILT * (1, -1, 1))
        assert_same_normals(views.shading[views.covered], y)
    two_greens(DOME, files=["up.png"] * 2)
    assert nt.assets.check_asset(path).findings[0].code == "green-inverted"
    assert nt.assets.check_asset(two_greens(DOME)).passed


def test_a_tiling_map_that_is_left_alone_is_still_green_up_in_gltf():
    path = two_greens(np.tile(TILT, (8, 8, 1)))
    path.write_text(
        path.read_text().replace("(1,0), (0,1), (.5,1), (1,1)", "(4,0), (0,1), (.5,1), (4,1)")
    )
    assert run("rebase a.usda -o a.glb") == 1
    assert_shows("a.glb", TILT)


@pytest.mark.parametrize("line", ["bake a.usda a.usda --size 4 -o a.glb", "rebase a.usda -o a.glb"])
def test_a_new_gltf_tells_what_the_usd_file_had(line, capsys):
    nt.write_normal_map("normal.png", DOME)
    path = tile()
    assert run(line) == 0 and "without" not in "".join(capsys.readouterr())
    tile("double3 xformOp:translate.timeSamples = {0: (0,0,0), 1: (1,0,0)}")
    rough = "float inputs:roughness.connect = </M/Map.outputs:rgb>\nnormal3f inputs:normal"
    path.write_text(
        path.read_text().replace("normal3f inputs:normal", rough) + 'def Skeleton "S" {}'
    )
    assert run(line) == 0
    said = "".join(capsys.readouterr())
    assert "without the mesh's skins, animation;" in said
    assert "'normal.png' has its roughness in another channel than glTF reads" in said
