import struct
import zlib

import numpy as np
import pytest

import nexttan as nt
from tests.fbx_files import FORMS, Scene, as_binary, as_text, element, node, tile, uv_element


@pytest.fixture
def refused(tmp_path):
    def refused(data, message, **options):
        (tmp_path / "a.fbx").write_bytes(data)
        with pytest.raises(nt.FileError, match=f"a.fbx: .*{message}"):
            nt.read_scene(tmp_path / "a.fbx", **options)

    return refused


@pytest.mark.parametrize("form", FORMS[:3])
def test_a_file_that_is_cut_short(refused, form):
    data = tile()[0].bytes(form)
    end = len(data) - (2 if form == "ascii" else 180)  # nothing depends on the footer
    for size in [*range(50, end, 23), data.index(b"Connections")]:
        refused(data[:size], "(cut short|out of place)")


@pytest.mark.parametrize(
    "data", [b"; FBX 6.1.0 project file\nObjects: {}", as_binary([node("Objects")], 6100)]
)
def test_version_6_is_named(refused, data):
    refused(data, "is FBX 6.1, and only version 7 is read.*convert it with: blender -b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"1.0,1.0,0.0", b"1,0,1,0,0,0", r"line 17: the array has more than its 12 numbers"),
        (b"1.0,1.0,0.0,", b"", "fewer than its 12 numbers"),
        (b"*12", b"*999999999999", "fewer than its 999,999,999,999 numbers"),
        (b"1.0,1.0,0.0", b"1.0,one,0.0", "line 17: 'one' is not a number"),
        (b"1.0,1.0,0.0", b"1.0 1.0,0.0", "'1.0' is not a number with a comma before it"),
        (b"1.0,1.0,0.0", b"1.0,nan,0.0", r"the mesh 'tile': positions\[2"),
        (b"0,1,2,-4", b"0,1,2,-5", "PolygonVertexIndex reaches 4"),
        (b"0,1,2,-4", b"0,1,4294967298,-4", "'4294967298' is not an index"),
        (b"ByPolygonVertex", b"ByGuess", "the mapping 'ByGuess'"),
        (b"FBXVersion", b"Version", "is not an FBX file"),
    ],
)
def test_bad_text(refused, old, new, message):
    refused(tile()[0].bytes("ascii").replace(old, new, 1), message)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (uv_element(indices=[0, 1, 2, 4]), "the index of UV reaches 4"),
        (uv_element(indices=[0, 1, 2]), "UV has 3 entries for 4 corners"),
        (element("Normal", "Normals", [0, 0, 1, 0]), "not rows of 3"),
        (element("Smoothing", "Smoothing", [1], "ByEdge"), "does not fit its Edges"),
    ],
)
def test_a_layer_that_does_not_fit(refused, layer, message):
    scene = Scene()
    scene.mesh(scene.model(), layer)
    refused(scene.bytes(), message)


def test_a_decimal_comma_in_a_property(refused):
    scene = Scene()
    scene.mesh(scene.model(Lcl_Translation=(1.5, 2, 3)))
    refused(scene.bytes("ascii").replace(b"1.5", b"1,5"), "'Lcl Translation' of the model 'tile'")


def test_a_model_that_is_its_own_ancestor(refused):
    scene = Scene()
    a = scene.model("a")
    scene.connect(a, scene.model("b", a))
    scene.mesh(a)
    refused(scene.bytes(), "is its own ancestor")


def test_nesting_is_capped(refused):
    tree = node("FBXVersion", 7500)
    for _ in range(70):
        tree = node("Deep", tree)
    refused(as_binary([tree], 7400), "nested over 64 deep")
    refused(as_text(tree).encode(), "nested over 64 deep")


def test_inflation_and_records_count_towards_max_bytes(refused):
    scene = Scene()
    scene.mesh(scene.model(), positions=np.zeros((100_000, 3)))
    refused(scene.bytes(), "with its arrays it decodes to 2,4.*max_bytes", max_bytes=1_000_000)
    stated = struct.pack("<II", 300_000, 1)
    refused(
        scene.bytes().replace(stated, struct.pack("<II", 12, 1)), "does not hold the 12 numbers"
    )
    refused(scene.bytes().replace(stated, struct.pack("<II", 3 * 10**8, 1)), "times its size")
    refused(b"FBXVersion: 7500\n" + b"a:" * 10_000, "with its records", max_bytes=1_000_000)


def test_a_damaged_array(refused):
    data = tile()[0].bytes()
    packed = zlib.compress(np.array([[0.0, 0, 1]] * 4).tobytes())
    refused(data.replace(packed, packed[:-1] + b"!"), "an array is damaged")
