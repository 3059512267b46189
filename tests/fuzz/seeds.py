"""The inputs that each fuzzer starts from. Each function takes a folder to work in."""

import struct

import numpy as np

import nexttan as nt
from tests import fbx_files, scan_files, shapes
from tests.compressed_files import DATA
from tests.fuzz.gltf_mutator import split_glb
from tests.fuzz.texture_files import ktx2_seeds
from tests.gltf_files import INDICES, NORMALS, POSITIONS, TANGENTS, UVS, Builder

#: One input holds an OBJ file and then its material library.
MATERIALS_FOLLOW = b"\n#materials\n"

_OBJ = b"""\
mtllib a.mtl "b c.mtl"
o body # a comment
v 0 0 0 1
v 1.5e0 -0 +.0
v 1 1 1E-3 0.5 0.5 0.5
v 0.333333333333333333333333 1. \\
 3.4028235e38
v -1 0.5 1e-46
vt 0 0
vt 1
vt 1 1 0
vn 0 0 1
vn 0 0 0
g arm left
usemtl Material #25
s 1
f 1/1/1 2/2/1 3/3/2
s off
usemtl plain
f -1//1 -2//1 -3//1 -4//1 -5//1
o other
f 1/1 3/2 5/3 2/1
f 1 2 3
l 1 2
"""
_MATERIALS = b"""\
newmtl Material #25
Kd 0.5 0.25 1
d -halo 0.5
map_Kd -s 2 2 1 -o 0.5 0 -clamp on a.mtl
map_Bump -bm 2 textures\\normal map.png
newmtl plain
Kd spectral a.rfl
norm "a.obj" -mm 0 1
"""


def obj(folder):
    whole = _OBJ + MATERIALS_FOLLOW + _MATERIALS
    nt.write_mesh(folder / "cube.obj", shapes.cube(quads=True))
    return [
        whole,
        b"\xef\xbb\xbf" + _OBJ.replace(b"\n", b"\r\n"),
        _OBJ.replace(b"\n", b"\r"),
        _OBJ + "\N{NO-BREAK SPACE}v 0 0 0".encode(),
        (folder / "cube.obj").read_bytes(),
    ]


def gltf(folder):
    builders = [Builder().primitive(), _textured(), _morphing(), _instanced(), _quantised()]
    paths = [builder.write(folder / f"{k}.glb") for k, builder in enumerate(builders)]
    return [path.read_bytes() for path in (*paths, DATA / "khr.glb", DATA / "draco.glb")]


def _textured():
    built = Builder()
    moved = {"KHR_texture_transform": {"texCoord": 1, "rotation": 1, "scale": [1, 2]}}
    normal = {"index": built.texture(), "scale": 2, "extensions": moved}
    colour = {
        "baseColorFactor": [1, 1, 0, 1],
        "baseColorTexture": {"index": built.texture("a.png")},
    }
    built.json["textures"][0]["sampler"] = built.add("samplers", {"wrapS": 33071})
    built.add("materials", {"name": "m", "normalTexture": normal, "pbrMetallicRoughness": colour})
    built.json["nodes"] = [
        {"children": [1], "scale": [-1, 1, 1], "rotation": [0, 1, 0, 0], "translation": [1, 2, 3]},
        {"mesh": 0, "name": "n", "matrix": np.eye(4).ravel().tolist()},
    ]
    return built.primitive(INDICES, {"material": 0}, TEXCOORD_1=UVS, TANGENT=TANGENTS[:6])


def _morphing():
    built = Builder()
    target = {"POSITION": built.sparse(POSITIONS), "NORMAL": built.sparse(POSITIONS, NORMALS)}
    shared = built.interleaved(POSITION=POSITIONS, TEXCOORD_0=UVS)
    built.primitive(INDICES, {"targets": [target]}, **shared)
    return built.primitive(INDICES[:3], **shared, NORMAL=None)


def _instanced():
    built = Builder().primitive(None, {"mode": 5}).primitive(np.uint8(INDICES), {"mode": 6})
    attributes = {"TRANSLATION": built.accessor(POSITIONS), "SCALE": built.accessor(POSITIONS + 1)}
    built.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    return built


def _quantised():
    built = Builder()
    built.uses("KHR_mesh_quantization")
    matrices = built.accessor(np.eye(4, dtype=np.float32).reshape(1, 16))
    built.add("skins", {"joints": [0], "inverseBindMatrices": matrices})
    return built.primitive(
        np.uint32(INDICES),
        POSITION=np.int16(POSITIONS),
        NORMAL=built.accessor(np.int8(127 * NORMALS), normalized=True),
        TEXCOORD_0=built.accessor(np.uint16(65535 * UVS), normalized=True),
        JOINTS_0=np.zeros((6, 4), np.uint8),
    )


def dds(folder):
    normals = nt.from_height(np.random.default_rng(0).random((7, 9)), depth=0.1)
    files = []
    for signed in (False, True):
        nt.write_normal_map(folder / "seed.dds", normals, signed=signed, mips=signed)
        files.append((folder / "seed.dds").read_bytes())
    header, blocks = files[0][:128], files[0][148:]
    files += [header.replace(b"DX10", code) + blocks for code in (b"ATI2", b"BC5S", b"DXT5")]
    return [*files, header + struct.pack("<5I", 77, 3, 0, 1, 0) + blocks]


def mesh(_folder):
    """Each kernel on some shapes, in the layout that mesh.c reads."""
    meshes = [shapes.cube(), shapes.cube(smooth=True, quads=True), shapes.sphere(6, 4)]
    meshes.append(shapes.wave(4, 4, height=0.5, quads=True))
    return [bytes([kernel, 3, 0]) + _mesh_bytes(m) for kernel in range(5) for m in meshes]


def _mesh_bytes(mesh):
    values = np.concatenate([mesh.positions, mesh.normals, mesh.uvs], axis=None)
    polygons = mesh.face_sizes is not None
    faces = np.split(mesh.indices.ravel(), np.cumsum(mesh.face_sizes)[:-1] if polygons else 1)
    return (
        bytes([2 * polygons, len(mesh.positions) - 1])
        + np.uint8(np.rint(4 * values + 4)).tobytes()
        + b"".join(bytes([len(face) - 3] * polygons + face.tolist()) for face in faces)
    )


def meshopt(_folder):
    """Each stream that gltfpack made for the tests, in the layout that meshopt.c reads."""
    modes = ["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filters = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]
    seeds = []
    for name in ("ext.glb", "khr.glb"):
        document, binary = split_glb((DATA / name).read_bytes())
        for view in document["bufferViews"]:
            for stream in view.get("extensions", {}).values():
                mode, kind = (
                    modes.index(stream["mode"]),
                    filters.index(stream.get("filter", "NONE")),
                )
                stride = stream["byteStride"] // (2 if mode else 4) - 1
                data = binary[stream.get("byteOffset", 0) :][: stream["byteLength"]]
                seeds.append(struct.pack("<3BH", mode, kind, stride, stream["count"]) + data)
    return seeds


def fbx(_folder):
    element, uv_element = fbx_files.element, fbx_files.uv_element
    scene, model = fbx_files.tile(UpAxis=2, FrontAxis=1, UnitScaleFactor=1.0)
    scene.templates["Model"] = {"RotationActive": 1, "PreRotation": (0, 0, 90)}
    scene.texture(scene.material(model), "NormalMap", "n.png", b"\x89PNG", UVSet="b", WrapModeU=1)
    child = scene.model("child", model, InheritType=2, Lcl_Scaling=(1, 2, -1))
    scene.mesh(
        child,
        fbx_files.node("Edges", np.array([0, 1, 2], np.int32)),
        element("Smoothing", "Smoothing", [1, 0, 1], "ByEdge"),
        element("Material", "Materials", [0, 1, 1], "ByPolygon"),
        element("Color", "Colors", [[1, 0, 0, 1]], "AllSame"),
        uv_element(mapping="ByVertice"),
        uv_element(name="b", number=1, indices=[0, 1, 2, 0, 2, -1, 0, 1]),
        element("Tangent", "Tangents", [[1, 0, 0]] * 3, "ByPolygon"),
        faces=[[0, 1, 2], [0, 2, 3], [0, 1]],
    )
    scene.material(child, "plain", DiffuseColor=(1, 0, 0))
    scene.texture(scene.material(child), "Bump", "maps\\b.png", UVSet="b", Scaling=(2, 2, 1))
    return [scene.bytes(form) for form in fbx_files.FORMS]


def scan(_folder):
    plys = [scan_files.ply(form) for form in scan_files.FORMS]
    mixed = scan_files.ply("ascii", [[0, 1, 4], [0, 1, 2, 3]])
    return [*plys, mixed, scan_files.stl("binary"), scan_files.stl("ascii")]


SEEDS = {
    "fbx": fbx,
    "scan": scan,
    "obj": obj,
    "obj_text": obj,
    "gltf": gltf,
    "dds": dds,
    "ktx2": ktx2_seeds,
    "mesh": mesh,
    "meshopt": meshopt,
}
