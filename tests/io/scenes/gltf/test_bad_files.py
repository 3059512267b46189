"""Whatever is wrong with a file, the answer is one line that names it."""

import copy
import json
import tracemalloc

import numpy as np
import pytest

import nexttan as nt
from nexttan import read_scene
from tests.gltf_files import INDICES, POSITIONS, UVS, Builder

ABSENT = object()


def add_tangents(path, **options):
    return nt.assets.add_tangents(path, path.with_name("out.glb"), **options)


@pytest.fixture(params=[read_scene, add_tangents])
def refuses(request):
    def refuses(path, message, **options):
        before = set(path.parent.iterdir())
        with pytest.raises(nt.FileError, match=message) as caught:
            request.param(path, **options)
        assert str(caught.value).startswith(f"{path}: ")
        assert str(caught.value).isprintable()
        assert set(path.parent.iterdir()) == before

    return refuses


def change(document, place, value):
    *parents, last = place
    for key in parents:
        document = document[key]
    if value is ABSENT:
        del document[last]
    else:
        document[last] = value


def places(value, place=()):
    if place:
        yield place
    if isinstance(value, (dict, list)) and not {"min", "max"} & set(place):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*place, key))


def rich_file(path):
    built = Builder()
    transform = {"KHR_texture_transform": {"texCoord": 0, "rotation": 1, "scale": [1, 2]}}
    built.add("materials", {"normalTexture": {"index": built.texture(), "extensions": transform}})
    built.texture("a.png")
    built.json["nodes"] = [{"children": [1], "scale": [1, 1, 1]}, {"mesh": 0, "name": "n"}]
    fields = {"material": 0, "mode": 4, "targets": [{"POSITION": built.sparse(POSITIONS)}]}
    built.primitive(
        INDICES, fields, **built.interleaved(POSITION=POSITIONS, TEXCOORD_0=UVS), NORMAL=None
    )
    return built.write(path)


@pytest.mark.parametrize("value", [ABSENT, None, "\x1b\0", -1, 0, 2**62, float("inf"), [[]], {}])
def test_any_value_anywhere_is_read_or_refused(tmp_path, value):
    path = rich_file(tmp_path / "a.gltf")
    clean = json.loads(path.read_text())
    refusals = []
    for place in places(clean):
        document = copy.deepcopy(clean)
        change(document, place, value)
        path.write_text(json.dumps(document))
        for function in (read_scene, add_tangents):
            try:
                function(path)
            except nt.FileError as error:
                refusals.append(str(error))
    assert refusals
    assert all(message.isprintable() for message in refusals)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("asset", "version"), "1.0", r"asset\.version is '1\.0', but must be 2\.x"),
        (("accessors", 1, "count"), ABSENT, r"accessors\[1\]\.count is missing"),
        (("accessors", 1, "count"), "6", r"accessors\[1\]\.count is '6', but must be a whole"),
        (("accessors", 1, "count"), 5, r"primitives\[0\] differ in count"),
        (("accessors", 0, "count"), 10**9, r"accessors\[0\] ends at byte 12,000,000,000"),
        (("accessors", 0, "type"), "VEC2", r"accessors\[0\]\.type is 'VEC2', but .* VEC3"),
        (("accessors", 3, "count"), 11, "11 corners, which is not a multiple of 3"),
        (("bufferViews", 0, "byteOffset"), 200, r"bufferViews\[0\] ends at byte 272"),
        (("bufferViews", 0, "byteStride"), 4, "byteStride is 4, but must be at least 12"),
        (("buffers", 0, "byteLength"), 999, r"buffers\[0\] is cut short"),
        (("buffers", 0, "uri"), "data:;base64,a?", "invalid base64"),
        (("buffers", 0, "uri"), "gone.bin", r"buffers\[0\]\.uri 'gone\.bin': No such file"),
        (("buffers", 0, "uri"), ".", "is a folder"),
        (("buffers", 0, "uri"), "../a.bin", "outside the asset's folder"),
        (("buffers", 0, "uri"), "scheme:a.bin", "not a local file"),
        (("meshes", 0, "primitives", 0, "indices"), 9, "indices is 9, but accessors has 4"),
        (("nodes", 0, "children"), [0], r"nodes\[0\] is in a cycle"),
        (("nodes",), [{"children": [1]}, {"children": [0]}], "is in a cycle"),
        (("nodes",), [{"children": [1, 1]}, {}], "one parent each"),
    ],
)
def test_the_cause_is_named(refuses, tmp_path, place, value, message):
    path = Builder().primitive().write(tmp_path / "a.gltf")
    document = json.loads(path.read_text())
    change(document, place, value)
    path.write_text(json.dumps(document))
    refuses(path, message)


def test_bad_numbers_in_a_buffer(refuses, tmp_path):
    path = tmp_path / "a.glb"
    refuses(Builder().primitive(INDICES + 1).write(path), "is 6, but there are 6 vertices")
    refuses(Builder().primitive(TEXCOORD_0=UVS * np.nan).write(path), "TEXCOORD_0 .* is nan")


def test_a_glb_cut_anywhere(refuses, tmp_path):
    path = Builder().primitive().write(tmp_path / "a.glb")
    whole = path.read_bytes()
    for size in [*range(24), *range(24, len(whole), 50)]:
        path.write_bytes(whole[:size])
        refuses(path, "cut short")


@pytest.mark.parametrize("depth", [201, 1_000_000])
def test_deep_nesting(refuses, tmp_path, depth):
    path = tmp_path / "a.gltf"
    path.write_text('{"extras":' + "[" * depth + "]" * depth + "}")
    refuses(path, "limit of 200 levels")


def test_a_small_file_that_declares_much_is_refused_before_allocating(refuses, tmp_path):
    def unstored(count, primitives):
        built = Builder().primitive(None)
        for accessor in built.json["accessors"]:
            accessor["count"] = count
            del accessor["bufferView"]
        (first,) = built.json["meshes"][0]["primitives"]
        for _ in range(primitives - 1):
            copied = built.add("accessors", built.json["accessors"][0])
            built.primitive(None, **first["attributes"] | {"POSITION": copied})
        return built.write(tmp_path / "a.glb")

    tracemalloc.start()
    try:
        refuses(unstored(30_000_000, 1), "stores none, but the limit .* is 1,048,576")
        refuses(unstored(999_999, 20), "over 100 times its size; the limit .* is 536,870,912")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_instances_count_against_the_budget(tmp_path):
    built = Builder().primitive()
    assert len(read_scene(built.write(tmp_path / "a.glb"), max_bytes=100_000)) == 1
    built.json |= {"nodes": [{"mesh": 0}] * 100, "scenes": [{"nodes": list(range(100))}]}
    with pytest.raises(nt.FileError, match="max_bytes is 100,000"):
        read_scene(built.write(tmp_path / "a.glb"), max_bytes=100_000)
