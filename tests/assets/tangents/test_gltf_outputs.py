"""Where the files go, and what their URIs resolve to."""

import errno
import os
from pathlib import Path

import numpy as np
import pytest

import nexttan as nt
from nexttan.assets import add_tangents
from tests.gltf_files import (
    PNG,
    TANGENTS,
    Builder,
    File,
    assert_only_tangents_changed,
    chunk,
    data_uri,
)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def textured(tmp_path):
    """An asset in in/, with an image beside it and another above it."""
    (tmp_path / "in").mkdir()
    (tmp_path / "out").mkdir()
    (tmp_path / "in" / "br\u00fcck 50%.png").write_bytes(PNG)
    (tmp_path / "above.png").write_bytes(PNG + b"above")
    built = Builder().primitive()
    built.texture("br%C3%BCck%2050%25.png")
    built.texture("../above.png")
    return built


@pytest.mark.parametrize("source", ["a.gltf", "a.glb"])
@pytest.mark.parametrize("name", ["in/b.gltf", "out/b #1.gltf", "out/b.glb", "b.GLB"])
def test_uris_resolve_from_the_output(textured, tmp_path, source, name):
    source = textured.write(tmp_path / "in" / source, "my%20data.bin")
    before = contents(source.parent)
    add_tangents(source, tmp_path / name)
    assert_only_tangents_changed(File(source), File(tmp_path / name))
    assert contents(source.parent).items() >= before.items()


def test_an_outside_image_is_embedded_only_when_allowed(textured, tmp_path):
    source, out = textured.write(tmp_path / "in" / "a.gltf"), tmp_path / "out" / "a.glb"
    report = add_tangents(source, out)
    assert ["uri" in image for image in File(out).json["images"]] == [False, True]
    assert b"above" not in File(out).buffers[0]
    assert "outside the asset's folder" in report.notes[0]
    add_tangents(source, out, allow_outside=True)
    assert ["uri" in image for image in File(out).json["images"]] == [False, False]


def test_in_place_leaves_a_buffer_that_another_asset_shares(tmp_path):
    built = Builder().primitive()
    source, other = (built.write(tmp_path / name, "a.bin") for name in ("a.gltf", "b.gltf"))
    report = add_tangents(source, source)
    assert np.array_equal(File(source).per_corner("TANGENT"), TANGENTS)
    assert_only_tangents_changed(File(other), File(source))
    assert "a.bin exists and is left alone" in report.notes[0]


def test_a_second_run_writes_the_same_files(tmp_path):
    source = Builder().primitive().write(tmp_path / "a.glb")
    add_tangents(source, tmp_path / "b.gltf")
    first = contents(tmp_path)
    add_tangents(source, tmp_path / "b.gltf")
    assert contents(tmp_path) == first
    assert first.keys() == {"a.glb", "b.gltf", "b.bin"}


def test_unknown_chunks_survive_or_are_reported(tmp_path):
    source = Builder().primitive().write(tmp_path / "a.glb", chunks=chunk(b"ACME", b"mine"))
    add_tangents(source, tmp_path / "b.glb")
    assert File(tmp_path / "b.glb").chunks[b"ACME"] == b"mine"
    assert "ACME" in add_tangents(source, tmp_path / "b.gltf").notes[0]


def test_an_extensions_own_file_still_resolves(textured, tmp_path):
    (tmp_path / "in" / "lamp.ies").write_text("IESNA")
    textured.json["extensions"] = {"EXT_lights_ies": {"lights": [{"uri": "lamp.ies"}]}}
    add_tangents(textured.write(tmp_path / "in" / "a.gltf"), tmp_path / "b.gltf")
    out = File(tmp_path / "b.gltf")
    assert out.resolve(out.json["extensions"]["EXT_lights_ies"]["lights"][0]["uri"]) == b"IESNA"


@pytest.mark.parametrize("labels", [{}, {"name": "second"}])
@pytest.mark.parametrize("name", ["b.glb", "b.gltf"])
def test_several_buffers(tmp_path, labels, name):
    built = Builder().primitive()
    (tmp_path / "more.bin").write_bytes(np.float32([7]).tobytes())
    first = {"uri": data_uri(built.data), "byteLength": len(built.data)}
    built.json["buffers"] = [first, {"uri": "more.bin", "byteLength": 4, **labels}]
    built.accessor(
        np.float32([7]), bufferView=built.add("bufferViews", {"buffer": 1, "byteLength": 4})
    )
    source = built.write(tmp_path / "a.gltf")
    add_tangents(source, tmp_path / name)
    out = File(tmp_path / name)
    assert_only_tangents_changed(File(source), out)
    assert out.json["buffers"][-1].items() >= labels.items()


@pytest.mark.parametrize("failing", [".gltf", ".bin"])
def test_a_full_disk_leaves_the_old_output_whole(tmp_path, monkeypatch, failing):
    source, out = Builder().primitive().write(tmp_path / "a.glb"), tmp_path / "b.gltf"
    out.write_text("old")
    before, rename = contents(tmp_path), Path.replace

    def replace(path, target):
        if path.suffix == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(nt.FileError, match="No space left"):
        add_tangents(source, out)
    assert contents(tmp_path) == before


def test_the_destination_must_be_gltf(tmp_path):
    with pytest.raises(nt.FileError, match=r"b\.obj: the name must end in \.gltf or \.glb"):
        add_tangents(Builder().primitive().write(tmp_path / "a.glb"), tmp_path / "b.obj")


def test_a_nan_that_json_cannot_store_is_named(tmp_path):
    source = Builder().primitive().write(tmp_path / "a.gltf")
    source.write_text(source.read_text().replace("{", '{"extras": {"mass": [1, NaN]},', 1))
    with pytest.raises(nt.FileError, match=r"extras\.mass\[1\] is NaN or infinite"):
        add_tangents(source, tmp_path / "b.glb")
    assert not (tmp_path / "b.glb").exists()


def linked_asset(folder):
    folder.mkdir()
    built = Builder().primitive(fields={"material": 0})
    built.add("materials", {"normalTexture": {"index": built.texture("n.png")}})
    (folder / "n.png").write_bytes(PNG)
    return built.write(folder / "real.gltf", "data.bin")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_in_place_through_a_link_edits_the_real_asset(tmp_path):
    real, link = linked_asset(tmp_path / "store"), tmp_path / "link.gltf"
    link.symlink_to(real)
    assert not add_tangents(link, link).notes
    assert link.is_symlink()
    assert {path.name for path in tmp_path.iterdir()} == {"store", "link.gltf"}
    assert File(real).json["buffers"][0]["uri"] == "real.bin"
    assert len(File(real).per_corner("TANGENT")) == 12
    assert File(real).image(0) == PNG


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_into_a_blob_store_finds_the_files_beside_it(tmp_path):
    link = linked_asset(tmp_path / "view")
    link.symlink_to(link.rename(tmp_path / "3fa9"))
    add_tangents(link, link)
    assert len(File(link).per_corner("TANGENT")) == 12
    assert File(link).image(0) == PNG


@pytest.mark.parametrize("name", ["data.bin", "n.png"])
def test_an_output_that_the_asset_reads_is_refused(tmp_path, name):
    source = linked_asset(tmp_path / "a")
    victim = (source.parent / name).rename(source.parent / "b.glb")
    source.write_text(source.read_text().replace(name, victim.name))
    before = victim.read_bytes()
    with pytest.raises(nt.FileError, match="a file that one reads"):
        add_tangents(source, victim)
    assert victim.read_bytes() == before
