"""Under a cap of 2 GB, a small file that asks for much is refused at once, with the limit named."""

import os
import re
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import nexttan as nt
from tests.gltf_files import Builder

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS"),
]

# The kernel stops it after 2 s of processor time, imports included, however busy the machine is.
CAPPED_COMMAND = """
import resource, runpy
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
runpy.run_module("nexttan", run_name="__main__")
"""


def refusal(*arguments):
    """The one line with which the capped command refuses."""
    command = [sys.executable, "-c", CAPPED_COMMAND, *map(str, arguments)]
    single = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
    done = subprocess.run(command, capture_output=True, text=True, env=single, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    return done.stderr


def with_counts(count, *, stored):
    built = Builder().primitive(None)
    for accessor in built.json["accessors"]:
        accessor["count"] = count
        if not stored:
            del accessor["bufferView"]
    return built


def huge_accessor(path):
    with_counts(3 * 10**9, stored=True).write(path)


def huge_unstored_accessor(path):
    with_counts(3 * 10**9, stored=False).write(path)


def megabytes_that_claim_gigabytes(path):
    built = with_counts(3_999_999, stored=False)
    built.view(bytes(4_000_000))
    (first,) = built.json["meshes"][0]["primitives"]
    for _ in range(7):
        copied = built.add("accessors", built.json["accessors"][0])
        built.primitive(None, **first["attributes"] | {"POSITION": copied})
    built.write(path)


def huge_meshopt_view(path):
    built = Builder().primitive()
    stream = {"buffer": 0, "byteLength": 64, "byteStride": 12, "count": 2**28, "mode": "ATTRIBUTES"}
    built.json["bufferViews"][0] |= {
        "byteLength": 12 * 2**28,
        "extensions": {"EXT_meshopt_compression": stream},
    }
    built.write(path)


def deep_json(path):
    path.write_text('{"asset": {"version": "2.0"}, "extras":' + "[" * 10**6 + "]" * 10**6 + "}")


def cycle_of_nodes(path):
    built = Builder().primitive()
    built.json["nodes"] = [{"mesh": 0, "children": [(k + 1) % 20_000]} for k in range(20_000)]
    built.write(path)


def doubling_nodes(path):
    built = Builder().primitive()
    built.json["nodes"] = [{"children": [k + 1, k + 1]} for k in range(60)] + [{"mesh": 0}]
    built.write(path)


def huge_polygon(path):
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf" + " 1/1 2/1 3/1" * 100_000)


@pytest.mark.parametrize(
    ("make", "suffix", "limit"),
    [
        (huge_accessor, ".glb", r"ends at byte 36,000,000,000, but bufferViews\[0\] has 72"),
        (huge_unstored_accessor, ".glb", "the limit .* is 1,048,576"),
        (
            megabytes_that_claim_gigabytes,
            ".glb",
            "100 times its size; the limit .* is 536,870,912",
        ),
        (huge_meshopt_view, ".glb", "the limit .* is 536,870,912"),
        (deep_json, ".gltf", "the limit of 200 levels"),
        (cycle_of_nodes, ".gltf", "is in a cycle, but nodes must form trees"),
        (doubling_nodes, ".gltf", "nodes must form trees"),
        (huge_polygon, ".obj", "from 3 to 10,000 corners"),
    ],
)
def test_assets(tmp_path, make, suffix, limit):
    make(path := tmp_path / f"a{suffix}")
    assert re.search(limit, refusal("tangents", path, "-o", tmp_path / "out.glb"))
    with pytest.raises(nt.FileError, match=limit):
        nt.read_mesh(path)


@pytest.mark.parametrize(
    "command",
    ["check IN", "preview IN -o OUT", "bake IN IN -o OUT", "rebase IN -o OUT --to threejs"],
)
def test_every_command_has_the_same_limits(tmp_path, command):
    megabytes_that_claim_gigabytes(path := tmp_path / "a.glb")
    files = {"IN": path, "OUT": tmp_path / "out.png"}
    assert "536,870,912" in refusal(*(files.get(word, word) for word in command.split()))


def png_with_side(data, side):
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def tga_with_side(data, side):
    return data[:12] + struct.pack("<HH", side, side) + data[16:]


def jpg_with_side(data, side):
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", side, side) + data[at + 4 :]


def tif_with_side(data, side):
    for tag in (256, 257, 278):  # width, height, rows in a strip
        data = re.sub(
            struct.pack("<HHI", tag, 3, 1) + b"..",
            lambda m: m[0][:8] + struct.pack("<H", side),
            data,
            flags=re.S,
        )
    return data


def exr_with_side(data, side):
    window = struct.pack("<4i", 0, 0, side - 1, side - 1)
    return data.replace(struct.pack("<4i", 0, 0, 7, 7), window) + bytes(8 * side)


def dds_with_side(data, side):
    return data[:12] + struct.pack("<II", side, side) + data[20:]


@pytest.mark.parametrize("side", [16_384, 32_768, 60_000])
@pytest.mark.parametrize(
    "resized",
    [png_with_side, tga_with_side, jpg_with_side, tif_with_side, exr_with_side, dds_with_side],
)
def test_images(tmp_path, resized, side):
    path = tmp_path / f"a.{resized.__name__[:3]}"
    nt.write_normal_map(path, np.tile([0, 0, 1], (8, 8, 1)))
    path.write_bytes(resized(path.read_bytes(), side))
    limit = "32,768" if side > 32_768 else "but needs" if path.suffix == ".dds" else "max_bytes"
    assert limit in refusal("map", "convert", path, "-o", tmp_path / "out.png")
