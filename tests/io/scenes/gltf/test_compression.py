"""Draco and meshopt. Expected values are the source scene, and what the reference decodes."""

import json
import struct
import sys

import DracoPy
import numpy as np
import pytest

import nexttan as nt
from nexttan import _core
from nexttan.cli import main
from nexttan.io._limits import DEFAULT_LIMITS
from nexttan.io._textures import image_uvs
from nexttan.io.scenes.gltf._load import load
from tests import gltf_files
from tests.compressed_files import DATA, gltfpack, reference_views, rig
from tests.gltf_files import Builder, File, chunk
from tests.validator import codes, validate

STORED = ["ext.glb", "khr.glb", "draco.glb", "draco_quantized.glb"]
DRACO = "KHR_draco_mesh_compression"


def parts_of(path):
    """A GLB's JSON and binary chunk. `File` cannot open one whose fallback buffer is absent."""
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:end]), data[end + 8 :]


def write_glb(path, document, binary):
    body = chunk(b"JSON", json.dumps(document).encode(), b" ") + chunk(b"BIN\0", binary)
    path.write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)
    return path


def streams(document):
    views = enumerate(document["bufferViews"])
    return {
        index: stream for index, view in views for stream in view.get("extensions", {}).values()
    }


def assert_decodes_to(path, expected):
    document = load(path, DEFAULT_LIMITS)
    for index, stream in streams(parts_of(path)[0]).items():
        ours = bytes(document.view_bytes(document.root.item("bufferViews", index)))
        theirs, expected = expected[: len(ours)], expected[len(ours) :]
        if stream.get("filter", "NONE") in ("NONE", "EXPONENTIAL"):
            assert ours == theirs, stream
        else:
            kind = ("u" if stream["filter"] == "COLOR" else "i") + str(stream["byteStride"] // 4)
            a, b = (np.frombuffer(data, kind).astype(int) for data in (ours, theirs))
            assert np.abs(a - b).max() <= 1, stream
    assert not expected


def test_meshopt_views_match_the_reference_decoder():
    seen = set()
    with np.load(DATA / "views.npz") as expected:
        for name in ("ext", "khr"):
            assert_decodes_to(DATA / f"{name}.glb", expected[name].tobytes())
            found = streams(parts_of(DATA / f"{name}.glb")[0]).values()
            seen |= {stream.get("filter", stream["mode"]) for stream in found}
    modes = {"ATTRIBUTES", "TRIANGLES", "INDICES"}
    assert seen == modes | {"OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"}


@pytest.mark.parametrize("name", STORED)
@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_the_wave_gets_its_tangents_and_the_output_is_plain(name, suffix, tmp_path, capsys):
    out = tmp_path / f"out{suffix}"
    assert main(["tangents", str(DATA / name), "-o", str(out)]) == 0
    assert "compression; the output is uncompressed" in capsys.readouterr().out
    written = File(out)
    assert "compression" not in json.dumps(written.json)
    assert (len(written.buffers), written.spare_bytes()) == (1, 0)

    (part,), mesh = nt.read_scene(out), nt.read_mesh(out)
    x, y, z = mesh.per_corner("positions").T
    assert mesh.face_count == 512
    assert z == pytest.approx(0.3 * np.sin(3 * x), abs=1e-3)
    uvs = mesh.per_corner("uvs")
    assert part.material.normal_texture.uv_transform is None
    assert uvs == pytest.approx(np.stack([0.125 + 0.75 * abs(x), 0.5 - 0.25 * y], 1), abs=1e-3)
    side = np.sign(x.reshape(-1, 3).mean(axis=1)).repeat(3)
    along = np.stack([side, 0 * x, side * 0.9 * np.cos(3 * x)], 1)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    assert mesh.tangents == pytest.approx(np.column_stack([along, side]), abs=0.02)


def test_unpacked_uvs_show_the_same_place_of_another_texture(tmp_path):
    document, binary = parts_of(DATA / "ext.glb")
    (material,) = document["materials"]
    packing = material["normalTexture"]["extensions"]["KHR_texture_transform"]
    own = {"KHR_texture_transform": {"offset": [3, 4], "scale": [5, 6]}}
    material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0, "extensions": own}}
    (part,) = nt.read_scene(write_glb(tmp_path / "a.glb", document, binary))
    stored = (part.mesh.uvs - packing["offset"]) / packing["scale"]
    shown = image_uvs(part.material.color_texture, part.mesh.uvs)
    assert shown == pytest.approx(stored * [5, 6] + [3, 4], abs=1e-5)


@pytest.mark.validator
@pytest.mark.parametrize("name", [*STORED, "BoxMetaDraco.gltf", "pirate.glb"])
def test_the_validator_finds_nothing_new(name, shared, tmp_path):
    (path,) = [DATA / name] if name in STORED else (shared / "assets").rglob(name)
    nt.assets.add_tangents(path, tmp_path / "out.glb")
    before = codes(validate(path)) - {"MESH_PRIMITIVE_GENERATED_TANGENT_SPACE"}
    assert codes(validate(tmp_path / "out.glb")) <= before


def test_the_public_draco_box_keeps_its_types(shared, tmp_path):
    (path,) = (shared / "assets").rglob("BoxMetaDraco.gltf")
    nt.assets.add_tangents(path, tmp_path / "out.glb")
    box = File(tmp_path / "out.glb")
    assert np.abs(box.per_corner("POSITION")) == pytest.approx(0.5)
    faces, vertices = box.per_corner("_FEATURE_ID_0"), box.per_corner("_FEATURE_ID_1")
    assert (faces.dtype, vertices.dtype) == (np.uint8, np.uint16)
    assert (len(np.unique(faces)), len(np.unique(vertices))) == (12, 8)  # its featureCounts
    assert list(box.primitives[0]["extensions"]) == ["EXT_mesh_features"]


def test_the_public_pirate_faces_the_way_of_its_normals(shared):
    (path,) = (shared / "assets").rglob("pirate.glb")
    mesh = nt.read_mesh(path)
    flat = nt.normals(mesh.positions, mesh.indices, per="face").repeat(3, axis=0)
    assert mesh.face_count == 5010
    assert np.median((flat * mesh.per_corner("normals")).sum(axis=1)) > 0.9


@pytest.mark.heavy
@pytest.mark.parametrize(
    "options",
    ["-c", "-cc", "-cz", "-cf", "-c -noq", "-cc -vi", "-cz -vpf -vtf -vnf", "-cz -vp 16 -vn 16"],
)
def test_what_gltfpack_writes_today(options, shared, tmp_path):
    names = ("tea_set_01_1k.gltf", "Fox.gltf", "MorphStressTest.gltf", "SheenCloth.gltf")
    sources = [next((shared / "assets").rglob(name)) for name in names]
    for source in [*sources, rig(tmp_path / "rig.glb", side=260)]:  # past 16-bit indices
        packed = gltfpack(source, tmp_path / "packed.glb", options)
        assert_decodes_to(packed, reference_views(packed))
        nt.assets.add_tangents(packed, tmp_path / "out.glb", overwrite=True)
        before = codes(validate(packed)) - {"MESH_PRIMITIVE_GENERATED_TANGENT_SPACE"}
        assert codes(validate(tmp_path / "out.glb")) <= before, source


def test_a_meshopt_fallback_file_need_not_exist(tmp_path):
    document, binary = parts_of(DATA / "khr.glb")
    document["buffers"][1]["uri"] = "gone.fallback.bin"
    assert nt.read_mesh(write_glb(tmp_path / "a.glb", document, binary)).face_count == 512


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mode": "STRIPS"}, "mode is 'STRIPS', but must be one of"),
        ({"filter": "QUATERNION"}, "byteStride is 12, but must be 8"),
        ({"byteStride": 0}, "a multiple of 4 up to 256"),
        ({"count": 2**40}, "which is what it decodes to"),
        ({"byteLength": 40}, r"bufferViews\[\d\] is damaged"),
        ({"byteOffset": 2**20}, "ends at byte"),
        ({"buffer": 1}, r"but buffers\[1\] has 0"),
    ],
)
def test_inconsistent_meshopt_is_refused(change, message, tmp_path):
    document, binary = parts_of(DATA / "khr.glb")
    next(iter(streams(document).values())).update(change)
    with pytest.raises(nt.FileError, match=message):
        nt.read_scene(write_glb(tmp_path / "a.glb", document, binary))


def test_a_huge_meshopt_view_is_refused_before_it_is_allocated(tmp_path):
    document, binary = parts_of(DATA / "khr.glb")
    index, stream = next(iter(streams(document).items()))
    stream["count"], document["bufferViews"][index]["byteLength"] = 2**27, 12 * 2**27
    with pytest.raises(nt.FileError, match="max_bytes"):
        nt.read_scene(write_glb(tmp_path / "a.glb", document, binary))


@pytest.mark.parametrize("name", ["ext.glb", "khr.glb"])
def test_damaged_meshopt_streams_stay_inside_their_arrays(name):
    """The sanitizers watch this. A stream of another length is always found out."""
    document, binary = parts_of(DATA / name)
    random = np.random.default_rng(0)
    for stream in streams(document).values():
        data = np.frombuffer(binary, np.uint8, stream["byteLength"], stream.get("byteOffset", 0))
        mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"].index(stream["mode"])
        filters = [None, "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]
        form = mode, filters.index(stream.get("filter")), stream["count"], stream["byteStride"]
        out = np.empty(stream["count"] * stream["byteStride"], np.uint8)
        assert _core.meshopt_decode(data, len(data), *form, out)
        for size in range(len(data) if mode != 1 else 1 + stream["count"] // 3):
            assert not _core.meshopt_decode(data[:size].copy(), size, *form, out)
        for _ in range(300):
            garbled = data.copy()
            garbled[random.integers(len(data), size=2)] = random.integers(256, size=2)
            _core.meshopt_decode(garbled, len(data), *form, out)


def draco_quads(fallback=False):
    """The two quads of `Builder`, compressed without loss."""
    arrays = {"POSITION": gltf_files.POSITIONS, "TEXCOORD_0": gltf_files.UVS}
    data = DracoPy.encode(
        gltf_files.POSITIONS,
        gltf_files.INDICES.reshape(-1, 3),
        quantization_bits=0,
        preserve_order=True,
        generic_attributes={7: gltf_files.UVS},
    )
    file = Builder()
    position = DracoPy.decode(data).get_attribute_by_type(0)["unique_id"]
    stream = {"bufferView": file.view(data), "attributes": {"POSITION": position, "TEXCOORD_0": 7}}
    file.primitive(
        file.accessor(gltf_files.INDICES, stored=fallback),
        {"extensions": {DRACO: stream}},
        **{name: file.accessor(values, stored=fallback) for name, values in arrays.items()},
    )
    file.uses(DRACO)
    return file, stream


def test_a_draco_strip_with_stale_counts_and_a_twin(tmp_path):
    file, _ = draco_quads()
    primitives = file.json["meshes"][0]["primitives"]
    primitives[0]["mode"] = 5
    primitives.append(primitives[0])
    for accessor in file.json["accessors"][:3]:
        accessor["count"] = 3
    nt.assets.add_tangents(file.write(tmp_path / "a.glb"), tmp_path / "b.glb")
    out = File(tmp_path / "b.glb")
    assert out.primitives[0] == out.primitives[1]
    assert np.array_equal(out.per_corner("TANGENT"), gltf_files.TANGENTS)


def test_without_dracopy_only_a_fallback_is_read(tmp_path, monkeypatch):
    path = draco_quads(fallback=True)[0].write(tmp_path / "a.glb")
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    nt.assets.add_tangents(path, tmp_path / "b.glb")
    assert np.array_equal(File(tmp_path / "b.glb").per_corner("TANGENT"), gltf_files.TANGENTS)
    assert b"DRACO" not in (tmp_path / "b.glb").read_bytes()
    with pytest.raises(ImportError, match=r"\[draco\]"):
        nt.read_scene(DATA / "draco.glb")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file, _: file["bufferViews"][0].update(byteLength=30), "Draco cannot decode"),
        (lambda _, stream: stream["attributes"].update(POSITION=99), "the id of an attribute"),
        (lambda _, stream: stream["attributes"].update(COLOR_0=7), "COLOR_0 is missing"),
        (lambda file, _: file["accessors"][1].update(type="VEC2"), "must be 3 wide"),
        (lambda file, _: file["accessors"][1].update(count=2**28), "max_bytes"),
    ],
)
def test_inconsistent_draco_is_refused(spoil, message, tmp_path):
    file, stream = draco_quads()
    spoil(file.json, stream)
    with pytest.raises(nt.FileError, match=message):
        nt.read_scene(file.write(tmp_path / "a.glb"))
