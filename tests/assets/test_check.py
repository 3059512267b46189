"""Each fault is planted in a good asset, reported, and mended by the command that is named."""

import functools
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.assets import check_asset
from nexttan.assets._checking._findings import CODES
from nexttan.cli import main
from tests import shapes, usd_files
from tests.gltf_files import Builder, File
from tests.image_files import write_image
from tests.normal_models import hemispheres, unit

pytestmark = pytest.mark.usefixtures("in_tmp_path")

BUMPS = hemispheres(128, 4)
FLAT = np.tile([0.0, 0, 1], (16, 16, 1))
SMOOTH_CUBE, HARD_CUBE = shapes.cube(smooth=True), shapes.cube()
#: Its UV sheet has no seam, so any map will do.
SHEET = shapes.wave(4, 4, height=0.02)


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def corners(mesh):
    """glTF attributes with one vertex a corner, in arrays that a test may spoil."""
    return {
        "POSITION": mesh.per_corner("positions").copy(),
        "NORMAL": mesh.per_corner("normals").copy(),
        "TEXCOORD_0": np.float32(mesh.per_corner("uvs") * (1, -1) + (0, 1)),
        "TANGENT": nt.tangents(mesh) if mesh.tangents is None else mesh.tangents.copy(),
    }


def stored(normals, bits=8):
    return np.round((normals + 1) / 2 * (2**bits - 1)).astype(f"uint{bits}")


def asset(attributes=None, normals=BUMPS, *, name="a.gltf", node=(), texture=()):
    """The map is in map.png, and a GLB embeds it. With `normals` None, it is left as it is."""
    if normals is not None:
        write_image("map.png", normals if normals.dtype.kind == "u" else stored(normals))
    builder = Builder()
    image = {"uri": "map.png"}
    if name.endswith(".glb"):
        image = {"bufferView": builder.view(Path("map.png").read_bytes()), "mimeType": "image/png"}
    index = builder.add("textures", {"source": builder.add("images", image)})
    material = builder.add("materials", {"normalTexture": {"index": index, **dict(texture)}})
    builder.json["nodes"][0].update(node, name="thing")
    builder.primitive(None, {"material": material}, **(attributes or corners(SHEET)))
    return builder.write(Path(name))


def obj(mesh, normals, **storage):
    nt.write_normal_map("map.png", normals, **storage)
    nt.write_mesh("a.obj", mesh)
    Path("a.mtl").write_text("newmtl paint\nnorm map.png\n")
    Path("a.obj").write_text("mtllib a.mtl\nusemtl paint\n" + Path("a.obj").read_text())
    return Path("a.obj")


@functools.cache
def baked_cube(target="blender", **options):
    return nt.bake(SMOOTH_CUBE, HARD_CUBE, (384, 256), target=target, **options).normals


def codes(path, **options):
    return [finding.code for finding in check_asset(path, **options).findings]


def only(path, code, severity, **options):
    report = check_asset(path, **options)
    assert [(f.code, f.severity) for f in report.findings] == [(code, severity)]
    assert report.passed == (severity == "info")
    return report.findings[0]


def run(fix):
    program, *words = shlex.split(fix)
    assert (program, main(words)) == ("nexttan", 0)


def mend(path, code, severity, **options):
    finding = only(path, code, severity, **options)
    run(finding.fix)
    assert codes(path, **options) == []
    return finding


def map_error(expected, path="map.png"):
    return angular_error(nt.read_normal_map(path), expected).max()


@pytest.mark.parametrize("target", ["blender", "threejs", "godot", "orthonormal", "derivative"])
def test_good_assets_have_no_findings(target):
    assert codes(asset(), target=target) == []
    assert codes(asset(corners(HARD_CUBE)), target=target) == []
    assert codes(asset(corners(shapes.torus()), FLAT), target=target) == []
    assert codes(asset(corners(SMOOTH_CUBE), baked_cube(target)), target=target) == []


def test_mirrored_uvs_and_mirrored_nodes_are_no_fault():
    folded = replace(SHEET, uvs=np.abs(2 * SHEET.uvs - 1))
    assert codes(asset(corners(folded), node={"scale": [-1, 1, 1]})) == []


def test_the_docs_list_every_code():
    page = (Path(__file__).parents[2] / "docs/checks.md").read_text()
    rows = [line.split("`")[1] for line in page.splitlines() if line.startswith("| `")]
    assert [row for row in rows if row in CODES] == list(CODES)


# Meshes


@pytest.mark.parametrize(("scale", "severity"), [(0, "warning"), (1e300, "error")])
def test_a_singular_transform(scale, severity):
    builder = Builder().primitive()
    builder.json["nodes"][0].update(name="thing", scale=[1, scale, 1])
    builder.json["scenes"][0]["nodes"] = [
        builder.add("nodes", {"children": [0], "scale": [1, scale or 1, 1]})
    ]
    assert only(builder.write(Path("a.glb")), "transform-singular", severity).where == ("thing",)


def test_normals_against_the_winding():
    attributes = corners(HARD_CUBE)
    for values in attributes.values():
        values[:6] = values[5::-1].copy()
    path = asset(attributes, node={"translation": [10, 0, 0]})
    finding = only(path, "normal-against-winding", "warning")
    assert (finding.count, finding.degrees, finding.position[0]) == (2, 180, 11)


def test_missing_uvs():
    path = asset(corners(SHEET) | {"TEXCOORD_0": None, "TANGENT": None})
    assert only(path, "uv-missing", "error").count == 32


def test_degenerate_uvs():
    attributes = corners(HARD_CUBE)
    attributes["TEXCOORD_0"][:6] = 0.01
    assert only(asset(attributes), "uv-degenerate", "warning").count == 2


def test_a_fault_too_small_to_see_is_only_information():
    attributes = corners(shapes.plane(16, 16))
    attributes["TEXCOORD_0"][:3] = 0
    assert only(asset(attributes), "uv-degenerate", "info").count == 1


def test_a_hard_edge_without_a_uv_split():
    def roof(u, v):
        return u, v, -np.abs(u - 0.5)

    gable = nt.mapping.parametric_mesh(roof, 2, 1)
    facing = unit(np.repeat([[-1.0, 0, 1], [1, 0, 1]], 6, axis=0))
    low = nt.Mesh(gable.per_corner("positions"), uvs=gable.per_corner("uvs"), normals=facing)
    rounded = replace(
        gable, normals=unit(np.float32(gable.positions - (0.5, 0, 0)) * (2, 0, 0) + (0, 0, 1))
    )
    path = asset(corners(low), nt.bake(low, rounded, 64).normals)
    finding = only(path, "hard-edge-unsplit", "warning")
    assert (finding.count, finding.degrees, finding.position) == (1, 90, (0.5, 0.5, 0))
    only(asset(corners(low), FLAT), "hard-edge-unsplit", "info")  # nothing to mix


@pytest.mark.parametrize("name", ["a.gltf", "a.glb", "-it's here.gltf"])
def test_missing_tangents(name):
    path = asset(corners(SHEET) | {"TANGENT": None}, name=name)
    only(path, "tangents-missing", "info", tangents="mikktspace")
    finding = mend(path, "tangents-missing", "warning")
    assert (finding.count, finding.where) == (32, ("thing",))


def test_missing_tangents_in_other_formats():
    run(only(obj(SHEET, BUMPS), "tangents-missing", "info").fix)
    assert check_asset("a.glb").maps and codes("a.glb") == []
    prims = usd_files.quads(usd_files.ST, usd_files.bound("M")), usd_files.material("M", "map.png")
    mend(usd_files.write(Path("a.usda"), *prims), "tangents-missing", "info", ignore="seam")


@pytest.mark.parametrize(
    "tangent", [(np.nan, 0, 0, 1), (0, 0, 0, 1), (2, 0, 0, 1), (0, 0, 1, 1), (1, 0, 0, 0)]
)
def test_an_invalid_tangent(tangent):
    path = asset(name="a.glb")
    good = corners(SHEET)["TANGENT"]
    bad = np.float32([tangent, *good[1:]])
    path.write_bytes(path.read_bytes().replace(good.tobytes(), bad.tobytes()))
    assert mend(path, "tangent-invalid", "error").count == 1


def test_a_wrong_tangent_sign():
    attributes = corners(SHEET)
    attributes["TANGENT"][:, 3] *= -1
    finding = mend(asset(attributes), "tangent-sign", "error")
    assert (finding.count, finding.degrees) == (32, 180)
    assert "cancel" not in finding.message


def test_signs_mixed_within_a_triangle():
    attributes = corners(HARD_CUBE)
    attributes["TANGENT"][[0, 7, 8], 3] *= -1
    assert mend(asset(attributes, FLAT), "tangent-sign-mixed", "warning").count == 2


def turned_tangents(degrees):
    attributes = corners(shapes.plane(2, 2))
    attributes["TANGENT"][:, :2] = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return attributes


@pytest.mark.parametrize(("tangents", "severity"), [("shipped", "info"), ("mikktspace", "warning")])
def test_tangents_that_are_not_mikktspaces(tangents, severity):
    assert codes(asset(turned_tangents(4)), tangents=tangents) == []
    path = asset(turned_tangents(30), np.tile([0.6, 0, 0.8], (16, 16, 1)) * (0.3, 1, 1.23))
    before = nt.read_normal_map("map.png")[0, 0]
    finding = mend(path, "tangent-mismatch", severity, tangents=tangents)
    assert (finding.count, finding.degrees) == (8, 30)
    Path("new.png").write_bytes(File(path).image(0))
    assert map_error((before[0] * 0.75**0.5, before[0] / 2, before[2]), "new.png") < 0.7


@pytest.mark.parametrize("degrees", [-23, 10, 23, 45, 90, 180])
def test_a_map_that_was_baked_for_turned_tangents_is_not_green_inverted(degrees):
    mesh, angle = SMOOTH_CUBE.with_tangents(), np.radians(degrees)
    t = mesh.tangents.copy()
    t[:, :3] = np.cos(angle) * t[:, :3] + np.sin(angle) * np.cross(
        corners(mesh)["NORMAL"], t[:, :3]
    )
    turned = replace(mesh, tangents=t)
    normals = nt.bake(turned, HARD_CUBE, (384, 256)).normals
    only(asset(corners(turned), normals), "tangent-mismatch", "info")


def test_a_tiling_map_is_not_rebased_for_new_tangents():
    attributes = turned_tangents(30)
    attributes["TEXCOORD_0"] *= 5
    assert mend(asset(attributes), "tangent-mismatch", "info").fix.startswith("nexttan tangents")


# Maps


def test_hemispheres_with_green_inverted_are_reported_as_green_down():
    write_image("map.png", stored(BUMPS * (1, -1, 1)))
    assert check_asset("map.png").maps[0].green == "down"
    assert codes("map.png", green="down") == codes("map.png", target="unreal") == []
    finding = mend("map.png", "green-inverted", "error")
    mean = np.degrees(2 * np.abs(np.arcsin(BUMPS[..., 1]))).mean()
    assert finding.degrees == pytest.approx(mean, abs=0.5)
    assert map_error(BUMPS) < 0.5
    only("map.png", "green-inverted", "error", green="down")


@pytest.mark.parametrize("name", ["a.gltf", "a.glb"])
def test_green_inverted_in_an_asset(name):
    mend(asset(normals=BUMPS * (1, -1, 1), name=name), "green-inverted", "error", target="unreal")


def test_a_wrong_sign_and_inverted_green_are_said_to_cancel():
    attributes = corners(SHEET)
    attributes["TANGENT"][:, 3] *= -1
    path = asset(attributes, BUMPS * (1, -1, 1))
    findings = check_asset(path).findings
    assert [finding.code for finding in findings] == ["tangent-sign", "green-inverted"]
    for finding in findings:
        assert "cancel on screen" in finding.message
        run(finding.fix)
    assert codes(path) == []


def test_green_is_found_in_broad_smooth_relief():
    y, x = np.mgrid[0 : 2 * np.pi : 512j, 0 : 2 * np.pi : 512j]
    slopes = 0.4 * np.cos(x) * np.sin(y), -0.4 * np.sin(x) * np.cos(y), np.ones_like(x)
    for green in ("up", "down"):
        nt.write_normal_map("map.png", unit(np.dstack(slopes)), green=green)
        assert check_asset("map.png").maps[0].green == green


def test_each_usd_material_states_its_own_green():
    prims = []
    for green, y in (("up", 2), ("down", -2)):
        nt.write_normal_map(f"{green}.png", BUMPS, green=green)
        unpacking = f"float4 inputs:scale = (2, {y}, 2, 1)"
        prims.append(usd_files.material(green, f"{green}.png", texture=unpacking))
        prims.append(usd_files.quads(usd_files.ST, usd_files.bound(green), name=f"on_{green}"))
    path, ignore = usd_files.write(Path("a.usda"), *prims), ["tangents-missing", "seam"]
    assert codes(path, ignore=ignore) == []
    assert only(path, "green-inverted", "error", green="up", ignore=ignore).where == ("down.png",)


def test_green_is_undecided_where_the_map_cannot_tell():
    ridges = unit(np.dstack(np.broadcast_arrays(0, np.sin(np.arange(64) / 3)[:, None], [1] * 64)))
    noise = unit(np.random.default_rng(0).normal((0, 0, 1), 0.1, (128, 128, 3)))
    for normals in (FLAT, FLAT[:1, :1], ridges, noise):
        write_image("map.png", stored(normals))
        report = check_asset("map.png")
        assert (report.maps[0].green, report.findings) == ("undecided", ())


@pytest.mark.parametrize("target", ["blender", "threejs", "godot", "derivative"])
@pytest.mark.parametrize("turn", [0, 0.3, np.pi / 4])
def test_the_curl_of_a_meshs_own_frames_is_not_taken_for_inverted_green(target, turn):
    cos, sin = np.cos(turn), np.sin(turn)
    low = replace(SMOOTH_CUBE, uvs=(SMOOTH_CUBE.uvs - 0.5) @ [[cos, sin], [-sin, cos]] * 0.68 + 0.5)
    normals = nt.bake(low, HARD_CUBE, 256, target=target).normals
    assert codes(asset(corners(low), normals), target=target) == codes("map.png") == []
    findings = check_asset(asset(corners(low), normals * (1, -1, 1)), target=target).findings
    assert findings[0].code == "green-inverted"
    run(findings[0].fix)
    assert codes("a.gltf", target=target) == []


def test_only_the_texels_in_islands_vote():
    normals = np.tile(BUMPS * (1, -1, 1), (4, 4, 1))
    normals[-128:, :128] = BUMPS
    path = asset(corners(replace(SHEET, uvs=SHEET.uvs / 4)), normals)
    assert [check_asset(each).maps[0].green for each in (path, "map.png")] == ["up", "down"]


def to_srgb(v):
    return np.where(v < 0.0031308, 12.92 * v, 1.055 * v ** (1 / 2.4) - 0.055)


def from_srgb(v):
    return np.where(v < 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("name", ["map.png", "a.glb"])
@pytest.mark.parametrize(
    ("spoil", "code", "severity"),
    [
        (to_srgb, "srgb-encoded", "error"),
        (from_srgb, "srgb-encoded", "error"),
        (lambda v: v * (1, 1, 2) - (0, 0, 1), "z-unsigned", "warning"),
        (lambda v: v * (1, 1, 0) + (0, 0, 1), "two-channels", "warning"),
        (lambda v: v * (1, 1, 0), "two-channels", None),
        (lambda v: v * 0.7 + 0.15, "not-unit-length", "warning"),
    ],
)
def test_miscoded_values(name, spoil, code, severity):
    asset(normals=np.uint8(np.round(255 * spoil((BUMPS + 1) / 2))), name="a.glb")
    mend(name, code, severity or ("error" if name == "a.glb" else "warning"))
    if name == "a.glb":
        Path("map.png").write_bytes(File(name).image(0))
    assert angular_error(nt.read_normal_map("map.png"), BUMPS).mean() < 0.5


@pytest.mark.parametrize(
    ("name", "storage"),
    [
        ("m.png", {"bits": 16}),
        ("m.jpg", {}),
        ("m.tga", {"dither": True}),
        ("m.exr", {}),
        ("m.exr", {"signed": True}),
        ("m.dds", {}),
        ("m.dds", {"signed": True}),
        ("m.png", {"channels": "dxt5nm"}),
    ],
)
def test_green_is_found_and_mended_however_the_map_is_stored(name, storage):
    nt.write_normal_map(name, BUMPS, green="down", **storage)
    others = [code for code in codes(name) if code != "green-inverted"]
    assert others == ["two-channels"] * (name == "m.dds" or "channels" in storage)
    mend(name, "green-inverted", "error", ignore=others)


def test_two_channels_are_no_fault_in_bc5():
    nt.write_normal_map("m.dds", BUMPS)
    run(only("m.dds", "two-channels", "info").fix)
    assert codes("m.png") == []


def test_texels_with_negative_z():
    normals = BUMPS.copy()
    normals[40:50, 20:30] = np.cos(0.5), 0, -np.sin(0.5)
    write_image("map.png", stored(normals))
    finding = mend("map.png", "z-negative", "warning")
    assert (finding.count, finding.position) == (100, (20, 40))
    assert finding.degrees == pytest.approx(np.degrees(0.5), abs=0.4)


def test_texels_that_are_not_finite():
    values = np.float32((BUMPS + 1) / 2)
    values[5, 7], values[6, 8] = np.nan, np.inf
    write_image("map.exr", values)
    finding = only("map.exr", "not-unit-length", "warning")
    assert (finding.count, finding.position) == (2, (7, 5))


def test_a_bakers_black_background_is_no_fault():
    texels = stored(BUMPS)
    texels[:, 64:] = 0
    write_image("map.png", texels)
    assert codes("map.png") == []


@pytest.mark.parametrize("axes", ["x,y,z", "x,-z,y", "-x,z,y"])
def test_an_object_space_map(axes):
    path = asset(corners(SMOOTH_CUBE), baked_cube(space="object", axes=axes))
    assert "MESH" in only("map.png", "object-space", "error").fix
    mend(path, "object-space", "error")
    Path("new.png").write_bytes(File(path).image(0))
    assert np.median(angular_error(nt.read_normal_map("new.png"), baked_cube())) < 0.6


@pytest.mark.parametrize("colour", [(200, 60, 30), (90, 140, 60), (255, 128, 0), (250, 250, 200)])
def test_a_picture_is_not_a_normal_map(colour):
    shades = np.random.default_rng(0).uniform(0.5, 1, (32, 32, 1))
    assert only(asset(normals=np.uint8(shades * colour)), "not-a-normal-map", "error").count == 1024


def test_an_asset_does_not_pass_for_want_of_an_extra(monkeypatch):
    path = asset()
    monkeypatch.setitem(sys.modules, "OpenImageIO", None)
    with pytest.raises(ImportError, match=r"\[images\]"):
        codes(path)


def test_a_height_map_is_not_a_normal_map():
    write_image("height.png", np.uint8(255 * BUMPS[..., 2:]))
    run(only("height.png", "not-a-normal-map", "error").fix)
    assert codes("height_normal.png") == []


@pytest.mark.parametrize(
    ("data", "reason"), [(b"\xabKTX 20\xbb\r\n\x1a\n", "KTX2"), (b"\x89PNG", ""), (None, "missing")]
)
def test_an_unreadable_map_is_reported_and_the_mesh_is_still_checked(data, reason):
    if data:
        Path("map.png").write_bytes(data)
    assert reason in only(asset(normals=None), "not-checked", "info").message
    assert codes(asset(corners(SHEET) | {"TANGENT": None}, None))[0] == "tangents-missing"


# Shading


@pytest.mark.parametrize("name", ["a.gltf", "a.glb"])
@pytest.mark.parametrize(
    ("baked", "shown"), [("blender", "threejs"), ("threejs", "unity"), ("derivative", "blender")]
)
def test_a_map_baked_for_another_engine_has_seams(name, baked, shown):
    path = asset(corners(SMOOTH_CUBE), baked_cube(baked), name=name)
    finding = mend(path, "seam", "warning", target=shown)
    assert finding.count >= 2 and finding.degrees > 4
    assert sorted(np.abs(finding.position)) == [0, 1, 1]  # the middle of an edge


def test_seams_from_tangents_that_the_map_was_not_baked_for():
    attributes = corners(SMOOTH_CUBE)
    t, n = attributes["TANGENT"][:, :3], attributes["NORMAL"]
    t[:] = np.cos(0.3) * t + np.sin(0.3) * np.cross(n, t)
    turned = replace(SMOOTH_CUBE, tangents=attributes["TANGENT"])
    for_turned = nt.bake(turned, HARD_CUBE, (384, 256)).normals
    for normals, tangents, command in (
        (baked_cube(), "shipped", "tangents"),
        (for_turned, "mikktspace", "rebase"),
    ):
        path = asset(attributes, normals)
        options = {"tangents": tangents}
        fix = only(path, "seam", "warning", ignore="tangent-mismatch", **options).fix
        assert fix.startswith(f"nexttan {command}")
        run(fix)
        assert codes(path, **options) == []


def test_a_seam_has_the_angle_that_was_planted():
    normals = np.tile([0.0, 0, 1], (64, 64, 1))
    normals[:, :16] = 0, np.sin(np.radians(20)), np.cos(np.radians(20))
    tube = nt.mapping.parametric_mesh(
        lambda u, v: (np.sin(2 * np.pi * u), v, np.cos(2 * np.pi * u)), 32, 3
    )
    tube = replace(tube, uvs=0.1 + 0.8 * tube.uvs)
    finding = only(asset(corners(tube), normals), "seam", "warning")
    assert (finding.count, finding.degrees) == (3, pytest.approx(20, abs=0.5))
    assert "bake again" in finding.fix

    tiled = replace(tube, uvs=tube.uvs * 3 - (0.2, 0))
    assert "tiles" in only(asset(corners(tiled), normals), "seam", "info").message


def test_a_seam_in_an_obj_is_mended_in_a_new_image():
    options = {"target": "unreal", "ignore": "tangents-missing"}
    path = obj(SMOOTH_CUBE, baked_cube("threejs"), green="down")
    run(only(path, "seam", "warning", **options).fix)
    assert codes(path, normal_map="a_rebased.png", **options) == []


def test_a_map_can_be_given_beside_its_mesh():
    path = asset(corners(SMOOTH_CUBE))
    before = path.read_bytes()
    nt.write_normal_map("baked.png", baked_cube("threejs"), green="down")
    run(only(path, "seam", "warning", normal_map="baked.png", target="unreal").fix)
    assert codes(path, normal_map="baked_rebased.png", target="unreal") == []
    assert path.read_bytes() == before


def test_a_shading_normal_below_the_surface():
    """Vertex normals lean by 40 degrees, and a tenth of the map by 70 more."""
    lean, tilt = np.radians([40, 70])
    sheet = shapes.plane(2, 2)
    sheet = replace(sheet, normals=np.tile([np.sin(lean), 0, np.cos(lean)], (9, 1)))
    normals = np.tile([0.0, 0, 1], (40, 40, 1))
    normals[:, :4] = np.sin(tilt), 0, np.cos(tilt)
    assert codes(asset(corners(sheet), normals, texture={"scale": 0.3})) == []
    finding = mend(asset(corners(sheet), normals), "normal-below-surface", "warning")
    assert (finding.count, finding.degrees) == (4, pytest.approx(20, abs=0.5))


# Arguments


def test_a_file_without_faces_is_not_checked():
    only(Builder().primitive(fields={"mode": 0}).write(Path("a.glb")), "not-checked", "info")


def test_progress_reaches_its_total():
    steps = []
    check_asset(asset(), progress=lambda *step: steps.append(step))
    assert steps == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    "options", [{"target": "maya"}, {"green": "left"}, {"ignore": ["seams"]}, {"max_bytes": -1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(nt.InputError, match=next(iter(options))):
        check_asset(asset(), **options)
