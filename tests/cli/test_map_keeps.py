"""The map commands on a user's only copy: what they were not asked to change stays."""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest
from PIL import Image, PngImagePlugin

import nexttan as nt
from nexttan.assets._maps._error import BLOCK_ENCODINGS, COMMON_ENCODINGS
from nexttan.cli import main
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io.images._normal_maps import OtherImageError, read_stored_map
from nexttan.io.images.oiio import read_image
from tests.image_files import write_image
from tests.normal_models import random_normals, rolling_normals

NORMALS = rolling_normals(16, 32)
COLOURS = np.float32(NORMALS / 2 + 0.5)
NOISE = np.random.default_rng(0).integers(0, 256, (16, 32, 3), np.uint8)
EDITS = ["convert --to-green down", "convert --renormalize", "blend --detail ../detail.png"]


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    nt.write_normal_map(tmp_path / "detail.png", [[[0.1, 0, 1]]])
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def run(line, status=0):
        found = main(["map", *line.split()])
        out, err = capfd.readouterr()
        assert (found, bool(err)) == (status, bool(status)), err
        return err if status else out

    return run


def save_pages(name, pages):
    writer = oiio.ImageOutput.create(name)
    assert writer.open(name, tuple(spec for spec, _ in pages))
    for number, (spec, texels) in enumerate(pages):
        assert not number or writer.open(name, spec, "AppendSubimage")
        assert writer.write_image(texels)
    assert writer.close()


def pages_of(name):
    reader, pages = oiio.ImageInput.open(name), []
    while reader.seek_subimage(len(pages), 0):
        pages.append((oiio.ImageSpec(reader.spec()), reader.read_image("double")))
    reader.geterror(), reader.close()
    return pages


def save_render(name="a.exr", further=("Z", "id"), parts=2):
    """Half colours beside float depth and 32-bit ids, in a data window, and a second part."""
    spec = oiio.ImageSpec(32, 16, 3 + len(further), "float")
    spec.channelnames, spec.alpha_channel = ("R", "G", "B", *further), -1
    spec.channelformats = ("half",) * 3 + ("float", "uint")[: len(further)]
    spec.x, spec.y, spec.full_width, spec.full_height = 3, 5, 64, 64
    other = oiio.ImageSpec(32, 16, 3, "half")
    other.roi_full = spec.roi_full
    spec.attribute("name", "normals"), other.attribute("name", "beauty")
    spec.attribute("Copyright", "ours"), spec.attribute("compression", "piz")
    extra = np.dstack([NOISE[..., 0] * 1000.123, (NOISE[..., 1] + 2.0**31) / (2**32 - 1)])
    pages = [(spec, np.dstack([COLOURS, extra[..., : len(further)]])), (other, NOISE / 7)]
    save_pages(name, pages[:parts])


def save_book():
    specs = oiio.ImageSpec(32, 16, 3, "uint8"), oiio.ImageSpec(8, 4, 1, "uint16")
    specs[0].attribute("Copyright", "ours")
    save_pages("a.tif", list(zip(specs, (COLOURS, NOISE[:4, :8, :1] / 777), strict=True)))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.exr", save_render),
        ("a.exr", lambda: save_render(further=("Z",), parts=1)),
        ("a.tif", save_book),
    ],
    ids=["parts", "depth", "pages"],
)
def test_further_channels_parts_and_pages_stay(run, edit, name, save):
    save()
    before = pages_of(name)
    assert "left out" not in run(f"{edit} {name} --in-place")
    after = pages_of(name)
    for page, ((old, was), (new, now)) in enumerate(zip(before, after, strict=True)):
        for field in ("channelnames", "roi", "roi_full"):
            assert getattr(new, field) == getattr(old, field)
        for attribute in ("name", "Copyright", "compression"):
            assert new.getattribute(attribute) == old.getattribute(attribute)
        assert list(map(str, new.channelformats)) == list(map(str, old.channelformats))
        np.testing.assert_array_equal(now[..., 0 if page else 3 :], was[..., 0 if page else 3 :])
    if "green" in edit:
        assert nt.read_normal_map(name, green="down") == pytest.approx(NORMALS, abs=0.01)


@pytest.mark.parametrize(
    ("name", "save", "words"),
    [("a.exr", save_render, "'Z', 'id'"), ("a.tif", save_book, "1 more page")],
)
def test_what_cannot_go_along_is_named_or_in_place_refused(run, name, save, words):
    save()
    data = Path(name).read_bytes()
    assert words in run(f"convert {name} -o b.png")
    assert words in run(f"convert {name} --size 8 -o small{name}")
    assert words in run(f"convert {name} --size 8 --in-place", 2)
    assert Path(name).read_bytes() == data


def test_stale_mip_levels_are_not_dropped_in_place(run):
    assert oiio.ImageBufAlgo.make_texture(oiio.MakeTxTexture, oiio.ImageBuf(COLOURS), "a.tif")
    assert "would lose its mip levels" in run("convert a.tif --to-green down --in-place", 2)
    assert "left out its mip levels" in run("convert a.tif --to-green down -o b.tif")


@pytest.mark.parametrize("edit", EDITS)
def test_a_png_keeps_its_text_and_a_jpeg_its_exif(run, edit):
    image, text, exif = Image.fromarray(nt.encode(NORMALS)), PngImagePlugin.PngInfo(), Image.Exif()
    text.add_text("Licence", "CC0")
    exif[0x8298] = "ours"
    image.save("a.png", pnginfo=text, dpi=(254, 254)), image.save("a.jpg", exif=exif)
    run(f"{edit} a.png a.jpg --in-place")
    with Image.open("a.png") as png:
        assert (png.info["Licence"], png.info["dpi"]) == ("CC0", (254, 254))
    assert pages_of("a.jpg")[0][0].getattribute("Copyright") == "ours"


OTHERS = {
    "colour.png": NOISE,
    "roughness.png": NOISE[..., 0],
    "orm.png": NOISE // np.uint8([8, 2, 255]) + np.uint8([220, 60, 0]),
    "flat.png": np.full((4, 4, 3), (204, 128, 230), np.uint8),
    "black.png": np.zeros((4, 4, 3), np.uint8),
    "sky.png": NOISE // 8 + np.uint8([70, 140, 220]),
    "slate.png": NOISE[..., :1] // 4 + np.uint8([96, 96, 160]),
    "positions.exr": np.float32(NOISE) - 128,
}


@pytest.mark.parametrize("edit", EDITS)
def test_in_a_folder_other_images_are_passed_over_and_counted(run, edit):
    for name, texels in OTHERS.items():
        write_image(name, texels)
    nt.write_normal_map("wall.png", NORMALS)
    before = {name: Path(name).read_bytes() for name in OTHERS}
    assert run(f"{edit} . --in-place").endswith("9 files: 1 done, 8 passed over, 0 failed\n")
    report = json.loads(run(f"{edit} *.* --in-place --json"))
    assert [file["source"] for file in report["files"]] == ["wall.png"]
    assert (report["passed_over"], report["passed_over_files"]) == (8, sorted(OTHERS))
    assert before == {name: Path(name).read_bytes() for name in OTHERS}


def test_an_image_that_is_named_outright_is_not_judged(run):
    write_image("colour.png", NOISE), write_image("roughness.png", NOISE[..., 0])
    assert "1 done, 1 passed over" in run("convert . colour.png --in-place --to-green down")
    np.testing.assert_array_equal(read_image("colour.png"), NOISE ^ np.uint8([0, 255, 0]))
    assert "1 done, 1 passed over" in run("from-height . --depth 1 -o ../out")
    assert "0 done, 2 passed over" in run("error .")


def test_every_kind_of_normal_map_in_a_folder_is_converted(run):
    island = nt.encode(NORMALS)
    island[:, 8:] = 0
    write_image("island.png", island)
    nt.write_normal_map("flat.png", np.tile([0, 0, 1], (4, 4, 1)))
    nt.write_normal_map("object.png", random_normals((16, 16), max_tilt=180))
    nt.write_normal_map("xy.png", NORMALS, channels=2)
    nt.write_normal_map("packed.tga", NORMALS, channels="dxt5nm")
    nt.write_normal_map("signed.dds", NORMALS, signed=True)
    nt.write_normal_map("signed.exr", NORMALS, signed=True)
    assert "7 done, 0 failed" in run("convert . --in-place --to-green down --input-range signed")


def test_a_miscoded_map_is_judged_as_it_will_be_once_mended(run):
    write_image("a.png", np.uint8(255 * (1.055 * COLOURS ** (1 / 2.4) - 0.055) + 0.5))
    assert "1 done, 0 failed" in run("convert . --in-place --undo srgb")
    assert nt.read_normal_map("a.png") == pytest.approx(NORMALS, abs=0.03)


def test_public_images_are_told_apart_as_their_names_say(shared):
    wrong = []
    for path in (shared / "assets").rglob("*"):
        if path.suffix in (".png", ".jpg", ".exr", ".dds"):
            is_map = re.search("(?i)normal(s|gl|dx|_256)?$|_nor_", path.stem)
            try:
                read_stored_map(path, limits=DEFAULT_LIMITS).require_normals(path)
            except nt.FileError as error:
                assert isinstance(error, OtherImageError) or "is grey" in str(error)
                wrong += [path.name] * bool(is_map)
            else:
                wrong += [path.name] * (not is_map)
    assert wrong == []


def test_error_measures_each_map_of_an_asset(run):
    nt.write_normal_map("a.png", NORMALS), nt.write_normal_map("b.png", NORMALS[:4])
    Path("m.mtl").write_text("newmtl a\nnorm a.png\nnewmtl b\nnorm b.png\nnewmtl c\nnorm a.png\n")
    faces = "".join(f"usemtl {name}\nf 1 2 3\n" for name in "abc")
    Path("m.obj").write_text("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces)
    rows = json.loads(run("error m.obj --json"))["files"][0]["report"]
    costs = partial(nt.assets.map_error, encodings=(*COMMON_ENCODINGS, *BLOCK_ENCODINGS))
    lone = [(name, c.mean) for name in ("a.png", "b.png") for c in costs(name)]
    assert [(row["map"], row["mean"]) for row in rows] == lone
    assert "--image" in run("error m.obj -o where.png", 2)
    assert "is an input" in run("error m.obj --image b.png -o a.png", 2)
    assert "a.png" not in run("error *.obj --image b.png")
    texture = nt.read_scene("m.obj")[0].material.normal_texture
    np.testing.assert_array_equal(nt.read_normal_map(texture), nt.read_normal_map("a.png"))
