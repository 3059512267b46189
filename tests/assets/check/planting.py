"""Good assets to plant faults in, and the steps of finding and mending one."""

import functools
import shlex
from pathlib import Path

import numpy as np

import nexttan as nt
from nexttan.analysis import angular_error
from nexttan.assets import check_asset
from nexttan.cli import main
from tests import shapes
from tests.gltf_files import Builder
from tests.image_files import write_image
from tests.normal_models import hemispheres

BUMPS = hemispheres(128, 4)
FLAT = np.tile([0.0, 0, 1], (16, 16, 1))
SMOOTH_CUBE, HARD_CUBE = shapes.cube(smooth=True), shapes.cube()
#: Its UV sheet has no seam, so any map will do.
SHEET = shapes.wave(4, 4, height=0.02)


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


def to_srgb(v):
    return np.where(v < 0.0031308, 12.92 * v, 1.055 * v ** (1 / 2.4) - 0.055)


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


def usd_inputs(scale=(2, 2, 2), bias=(-1, -1, -1), color_space="raw"):
    """Those of a UsdUVTexture. None leaves one out."""
    lines = [
        scale and f"float4 inputs:scale = {(*scale, 1)}",
        bias and f"float4 inputs:bias = {(*bias, 0)}",
        color_space and f'token inputs:sourceColorSpace = "{color_space}"',
    ]
    return "\n".join(filter(None, lines))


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
