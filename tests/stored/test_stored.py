"""What users stored with any release opens whole. record.py says how the files were made."""

import json
import pickle
import shutil

import numpy as np
import pytest

import nexttan as nt
from tests.stored import record
from tests.stored.record import HEIGHT, UP

RELEASES = sorted(record.STORED.iterdir())
MAPS = [
    path
    for release in RELEASES
    for path in sorted(release.iterdir())
    if path.name in record.MAP_FILES
]
REPORTS = [
    (release, name)
    for release in RELEASES
    for name in json.loads((release / "reports.json").read_text())
]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request):
    return request.param


@pytest.fixture
def values(stored):
    return pickle.loads((stored / "values.pickle").read_bytes())


@pytest.fixture
def arrays(stored):
    with np.load(stored / "arrays.npz") as file:
        return dict(file)


def assert_holds(now, then, *, compare=lambda a, b: a == b, place=""):
    """Later releases may add fields."""
    if isinstance(then, dict):
        assert now.keys() >= then.keys(), place
        for key in then:
            assert_holds(now[key], then[key], compare=compare, place=f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) >= len(then), place
        for k, each in enumerate(then):
            assert_holds(now[k], each, compare=compare, place=f"{place}[{k}]")
    else:
        assert compare(now, then), place


def test_pickled_values_show_what_they_did(stored, values):
    assert_holds(record.described(values), json.loads((stored / "values.json").read_text()))
    assert all(map(repr, values.values()))


def test_pickled_names_are_todays(stored):
    names, today = pickle.loads((stored / "names.pickle").read_bytes()), record.public_names()
    assert all(value is today[name] for name, value in names.items() if callable(value))
    assert names["nexttan.TARGETS"]["unreal"] == today["nexttan.TARGETS"]["unreal"]


def test_pickled_values_still_work(values):
    assert values["transform"].inverse.points([1, 2, 3]).tolist() == [1, 1, 1]
    assert nt.tangents(values["mesh"]).shape == (24, 4)
    assert values["encoding"].decode(values["encoding"].encode(UP)).tolist() == [0, 0, 1]
    for name, make, options in [
        ("window", nt.patch.Window, {}),
        ("window of normals", nt.patch.Window.of_normals, {"radius": 2}),
    ]:
        window = values[name]
        window.scroll((1, 1))
        fresh = make(values["frame"], 0.1, 0.1, 4, 4, HEIGHT, origin=window.origin, **options)
        np.testing.assert_array_equal(window.canvas, fresh.canvas)


def test_codes_and_blocks_decode_to_the_same_bits(arrays):
    encodings = [key.split()[1:] for key in arrays if key.startswith("codes")]
    assert encodings
    for name, bits in encodings:
        decoded = nt.codec.Encoding(name, int(bits)).decode(arrays[f"codes {name} {bits}"])
        np.testing.assert_array_equal(decoded, arrays[f"decoded {name} {bits}"])
    for _, name, bits in (key.split() for key in arrays if key.startswith("frames")):
        frames = nt.codec.FrameEncoding(name, int(bits)).decode(arrays[f"frames {name} {bits}"])
        np.testing.assert_array_equal(np.dstack(frames), arrays[f"decoded frames {name}"])
    for signed in (False, True):
        decoded = nt.codec.decode_bc5(arrays[f"blocks {signed}"], (8, 8), signed=signed)
        np.testing.assert_array_equal(decoded, arrays[f"texels {signed}"])


def test_a_canvas_is_restored(arrays):
    patch = nt.frame(UP, [1, 0, 0]), 0.1, 0.1, 4, 4
    window = nt.patch.Window(*patch, None, origin=(1, -2), canvas=arrays["canvas"])
    np.testing.assert_array_equal(window.unrolled(), arrays["unrolled"])


@pytest.mark.parametrize("path", MAPS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_maps_read_as_the_normals_that_were_written(path):
    stated = {k: v for k, v in record.MAP_FILES[path.name].items() if k in ("green", "signed")}
    normals = nt.read_normal_map(path, **stated)
    worst = 3 if path.suffix in (".dds", ".jpg", ".ktx2") else 0.5
    assert nt.analysis.angular_error(normals, record.directions()).max() < worst


@pytest.mark.parametrize("name", ["mesh.obj", "mesh.gltf", "mesh.glb", "tangents.glb"])
def test_meshes_read_as_the_surface_that_was_written(stored, name):
    mesh = nt.read_mesh(stored / name)
    (u, v), (x, y, z) = mesh.per_corner("uvs").T, mesh.per_corner("positions").T
    assert mesh.corner_count - 2 * mesh.face_count == 8
    v = 1 - v if mesh.uv_origin == "top-left" else v
    np.testing.assert_allclose([x, y, z], record.wave(u, v), atol=1e-6)


def test_assets_keep_their_tangents_and_maps(stored):
    assert nt.read_mesh(stored / "tangents.usda").tangents.tolist() == [[1, 0, 0, 1]] * 4
    (part,) = nt.read_scene(stored / "baked.glb")
    assert part.mesh.tangents.tolist() == [[1, 0, 0, 1]] * 6
    assert part.material.normal_texture.data.startswith(b"\x89PNG")


@pytest.mark.parametrize(("stored", "name"), REPORTS)
def test_json_reports_keep_every_field_and_its_type(stored, name, tmp_path, monkeypatch):
    def kind(value):
        return float if type(value) is int else type(value)

    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))
    then = json.loads((stored / "reports.json").read_text())[name]
    now = record.json_report(record.COMMANDS[name])
    assert_holds(now, then, compare=lambda a, b: kind(a) is kind(b))
