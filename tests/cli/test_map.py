import json
import sys

import numpy as np
import OpenImageIO
import pytest
from PIL import Image

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.cli import main
from nexttan.io._limits import ReadLimits
from nexttan.io.images._normal_maps import read_stored_map
from nexttan.io.images.oiio import read_image
from tests.image_files import write_image
from tests.normal_models import random_normals, rolling_normals, unit

NORMALS = rolling_normals(16, 32)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs ``nexttan map ...`` beside base.png, checks the status, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    nt.write_normal_map("base.png", NORMALS, bits=16)

    def run(line, status=0):
        found = main(["map", *line.split()])
        out, err = capfd.readouterr()
        assert (found, bool(err)) == (status, bool(status)), err
        return err if status else out

    return run


def worst(path, expected, **options):
    return angular_error(nt.read_normal_map(path, **options), expected).max()


def test_flipping_green_keeps_every_other_stored_value(run):
    texels = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    write_image("a.png", texels)
    assert "7 x 5, uint8, 3 channels, green down" in run("convert a.png -o b.tga --to-green down")
    np.testing.assert_array_equal(read_image("b.tga"), texels ^ np.uint8([0, 255, 0, 0]))
    run("convert b.tga -o c.png --from-green down --to-green up --bits 16")
    np.testing.assert_array_equal(read_image("c.png"), 257 * texels.astype(int))
    assert "alpha" in run("convert a.png -o d.jpg")


def test_renormalising_keeps_alpha(run):
    write_image("a.png", np.uint8([[[128, 128, 200, 17]]]))
    run("convert a.png --in-place --renormalize")
    assert read_image("a.png").tolist() == [[[128, 128, 255, 17]]]


@pytest.mark.parametrize(
    ("options", "dtype"), [("b.tif", "uint16"), ("b.exr", "float32"), ("b.tga", "uint8")]
)
def test_depth_is_kept_where_it_fits(run, options, dtype):
    run(f"convert base.png -o {options}")
    assert read_image(options).dtype == dtype
    assert worst(options, NORMALS) < (0.39 if dtype == "uint8" else 0.002)


@pytest.mark.parametrize("command", ["convert --to-green down", "blend --detail base.png"])
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.png", {"channels": 2}),
        ("a.tga", {"channels": "dxt5nm"}),
        ("a.dds", {"signed": True}),
        ("a.exr", {"signed": True}),
    ],
)
def test_a_file_keeps_the_layout_that_its_shader_expects(run, command, name, layout):
    nt.write_normal_map(name, NORMALS, **layout)
    run(f"{command} {name} --in-place --input-range signed --max-tilt 90")
    stored = read_stored_map(name, signed=True, limits=ReadLimits(1 << 20))
    assert layout.items() <= stored._asdict().items()


def test_the_layout_changes_on_request(run):
    nt.write_normal_map("a.tif", NORMALS, bits=32, channels=2, signed=True)
    for options in ("--no-signed", "--bits 16"):
        run(f"convert a.tif -o b.tif --input-range signed --channels 3 {options}")
        assert worst("b.tif", NORMALS, signed=False, channels=3) < 0.005


def test_resizing_rebuilds_z_before_averaging(run):
    xy = np.uint8([[[250, 128], [128, 160]], [[100, 128], [128, 20]]])
    write_image("a.png", np.dstack([xy, np.zeros((2, 2), np.uint8)]))
    run("convert a.png -o b.exr --size 1")
    assert worst("b.exr", nt.decode(xy).sum((0, 1))) < 0.05


def test_a_batch_goes_on_past_a_bad_file(run, tmp_path):
    (tmp_path / "broken.png").write_bytes(b"no")
    assert "broken.png" in run("convert *.png -o out --format dds --size 32x16 -j 2", status=1)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["base.dds"]
    assert worst("out/base.dds", NORMALS) < 2


def test_blend_tiles_and_scales_the_detail(run):
    detail = random_normals((8, 8), max_tilt=40)
    nt.write_normal_map("detail.exr", detail, green="down")
    flags = "--detail detail.exr --detail-green down --detail-tile 4x2 --detail-strength 0.5"
    run(f"blend base.png {flags} -o b.png")
    assert worst("b.png", nt.rnm(NORMALS, np.tile(unit(detail * [0.5, 0.5, 1]), (2, 4, 1)))) < 0.005


def test_a_detail_finer_than_the_base_is_averaged_not_aliased(run):
    ridges = unit([[[1, 0, 1], [-1, 0, 1], [0, 0, 1]]])
    nt.write_normal_map("detail.exr", np.tile(ridges, (3, 8, 1)))
    run("blend base.png --detail detail.exr --detail-tile 4 -o b.png")
    assert worst("b.png", NORMALS) < 0.005


def test_a_mask_chooses_where(run):
    nt.write_normal_map("detail.exr", [[[0.6, 0, 0.8]]])
    write_image("mask.png", np.uint8([[0] * 16 + [255] * 16]))
    run("blend base.png --detail detail.exr --mask mask.png --method lerp -o b.png")
    expected = np.where(np.arange(32)[:, None] < 16, NORMALS, [0.6, 0, 0.8])
    assert worst("b.png", expected) < 0.005


def test_error_gives_a_table_and_a_picture(run):
    costs = json.loads(run("error base.png --json"))["files"][0]["report"]
    row = next(cost for cost in costs if cost["encoding"] == "xyz 3x8 unsigned")
    normals = nt.read_normal_map("base.png")
    errors = angular_error(np.floor(normals * 127.5 + 128) - 127.5, normals)
    assert (row["bits"], row["mean"]) == (24, pytest.approx(errors.mean(), rel=1e-3))
    assert f"{row['worst']:.3f}" in run("error base.png -o where.png")
    with Image.open("where.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 100


def test_from_height_in_physical_units(run):
    ramp = np.tile(np.uint8([[[0], [85], [170], [255]]]), (4, 1, 3))
    write_image("ramp.png", ramp.transpose(1, 0, 2))  # grey as RGB, rising toward the bottom
    run("from-height ramp.png -o n.exr --depth 4.5 --extent 8 --wrap edge --green down")
    assert worst("n.exr", [0, 0.6, 0.8], green="down") < 0.001


@pytest.mark.parametrize(("dtype", "stored"), [(np.int16, "int16"), (np.int32, "int")])
def test_elevations_in_signed_integers_are_taken_as_they_are(run, dtype, stored):
    metres = np.tile(np.array([[[-30], [0], [30]]], dtype), (2, 1, 1))
    assert OpenImageIO.ImageBuf(metres).write("ground.tif", stored)
    run("from-height ground.tif -o n.exr --depth 1 --extent 120x80 --wrap edge")
    assert worst("n.exr", [-0.6, 0, 0.8]) < 0.001


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("convert base.png -o base.png", "is an input"),
        ("from-height base.png --depth 1 --extent 2,5 -o b.png", "write 1.5 for a fraction"),
        ("blend *.png --detail base.png --weight 2 -o out", "--weight is 2.0"),
        ("convert base.png -o b.png --format dds", "--format is dds"),
        ("convert base.png --in-place --format dds", "--in-place"),
        ("convert base.png -o b.png --size 40000", "32,768"),
        ("convert base.png -o b.png --size 30000", "max_bytes"),
        ("convert base.png -o b.tga --bits 16", "written with 8"),
        ("convert base.png -o b.gif", "names no format"),
        ("blend base.png --detail nothing.png -o b.png", "nothing.png"),
        ("blend base.png --detail base.png --weight 2 -o b.png", "at most 1"),
        ("blend base.png --detail base.png --mask base.png -o b.png", "a mask is grey"),
        ("blend other.png --detail base.png -o base.png", "is not replaced"),
        ("from-height base.png --depth 1 -o b.png", "a height map is grey"),
        ("error base.png -o b.exr", "the picture must be"),
    ],
)
def test_bad_usage_is_one_line_and_writes_nothing(run, tmp_path, line, message):
    printed = run(line, status=2)
    assert message in printed
    assert printed.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["base.png"]


def test_a_missing_extra_is_named_before_the_work(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert '".[plots]", or ".[all]"' in run("error absent.png -o where.png", 2)
