"""Stores one of everything that a user may keep, as the installed release writes it.

Run ``python -m tests.stored.record`` when a release stores something in a new way. It makes the
next folder of tests/data/stored/. The earlier folders never change.
"""

import contextlib
import inspect
import io
import json
import operator
import os
import pickle
from pathlib import Path

import numpy as np

import nexttan as nt
from nexttan.cli import main

STORED = Path(__file__).parents[1] / "data" / "stored"
UP = np.float32([0, 0, 1])
HEIGHT = operator.itemgetter((..., 0))  # a function that any release can unpickle

MAP_FILES = {
    "map.png": {},
    "map16.png": {"bits": 16, "green": "down"},
    "two.png": {"channels": 2},
    "map.tga": {"channels": "dxt5nm"},
    "map.jpg": {},
    "map.tif": {"bits": 32, "signed": True},
    "map.exr": {"bits": 16},
    "map.dds": {},
    "signed.dds": {"signed": True},
    "map.ktx2": {},
}
COMMANDS = {
    "tangents": "tangents mesh.obj -o tangents.glb",
    "usd": "tangents bare.usda -o tangents.usda",
    "bake": "bake flat.obj mesh.obj --size 16 -o baked.glb --padding 2",
    "rebase": "rebase baked.glb --to unreal -o rebased.png",
    "check": "check mesh.obj --map two.png",
    "convert": "map convert map.png --to-green down -o converted.png",
    "fix": "fix mesh.obj --map two.png --dry-run",
    "error": "map error map.png",
}
USDA = """#usda 1.0
def Mesh "Tile" {
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
}
"""


def wave(u, v):
    return u, v, u * u / 4


def directions():
    """Unit vectors within 45 degrees of +z, as a smooth 8 x 8 map."""
    x, y = np.meshgrid(np.linspace(-0.5, 0.5, 8), np.linspace(-0.4, 0.4, 8))
    return np.dstack([x, y, np.sqrt(1 - x * x - y * y)]).astype(np.float32)


def public_names():
    """Every public function, class and constant, by its path."""
    modules = [nt, *(m for name in nt.__all__ if inspect.ismodule(m := getattr(nt, name)))]
    found = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}
    return {k: v for k, v in found.items() if not inspect.ismodule(v)} | {"nexttan.dir": nt.dir}


def public_values():
    """What public functions and methods give, other than arrays and figures. Files go in "."."""
    mesh, normals = nt.mapping.parametric_mesh(wave, 2, 2), directions()
    frame, transform = nt.frame(UP, [1, 0, 0]), nt.Transform(np.diag([1, 2, 3]))
    frames = nt.codec.FrameEncoding("quaternion")
    joints = np.zeros((mesh.vertex_count, 1), int)
    window = nt.patch.Window(frame, 0.1, 0.1, 4, 4, HEIGHT, origin=(1, -2))
    nt.write_mesh("mesh.obj", mesh)
    nt.write_mesh("flat.obj", nt.mapping.parametric_mesh(lambda u, v: (u, v, 0), 1, 1))
    nt.write_normal_map("two.png", normals, channels=2)
    return {
        "errors": [nt.InputError("why"), nt.FileError("why")],
        "info": nt.info(),
        "mesh": mesh.with_tangents(),
        "frame": frame,
        "transform": transform,
        "tangent frames": nt.tangent_frames(mesh),
        "derivatives": nt.partial_derivatives(mesh),
        "triangles": nt.triangulate(mesh),
        "split": nt.split_vertices(mesh.indices, nt.tangents(mesh)),
        "skinned": nt.skin(mesh.positions, joints=joints, weights=joints + 1, matrices=[np.eye(4)]),
        "rays": transform.rays_to_object(UP, UP),
        "hits": transform.hits_to_world(UP, UP, -UP),
        "landings": nt.mapping.two_stage(mesh.positions, onto="sphere", along="centroid"),
        "bake": nt.bake(mesh, mesh, size=8),
        "rebased": nt.rebase(normals, mesh),
        "errors of bc5": nt.analysis.measure("bc5", normals),
        "errors by tilt": nt.analysis.error_by_tilt("bc5", normals),
        "encoding": nt.codec.Encoding("octahedral"),
        "refraction": nt.mapping.refract(-UP, UP, ior=1.5),
        "located": nt.patch.locate(frame, 0.1, 0.1, 4, 4, UP),
        "window": window,
        "window of normals": nt.patch.Window.of_normals(frame, 0.1, 0.1, 4, 4, HEIGHT, radius=2),
        "window's samples": window.read(UP),
        "camera": nt.preview.Camera(),
        "views": nt.preview.render(mesh, size=8),
        "test frames": nt.testing.Frames(UP, UP, UP),
        "tangent report": nt.assets.add_tangents("mesh.obj", "tangents.glb"),
        "bake report": nt.assets.bake_asset("flat.obj", "mesh.obj", "baked.glb", size=8),
        "rebase report": nt.assets.rebase_asset("baked.glb", "rebased.png"),
        "check report": nt.assets.check_asset("mesh.obj", normal_map="two.png"),
        "parts": nt.read_scene("baked.glb"),
        "costs": nt.assets.map_error("two.png"),
        "plan": nt.TangentPlan(mesh),
        "inference": nt.infer_frame(normals, mesh),
        "frame encoding": frames,
        "decoded frames": frames.decode(frames.encode(UP, [1, 0, 0, -1])),
        "errors of frames": nt.analysis.measure(frames, samples=9),
        "height report": nt.assets.map_to_height("two.png", "heights.exr"),
        "batch report": nt.assets.check_assets(["mesh.obj"]),
        "fix report": nt.assets.fix_asset("two.png", "three.png"),
        "outcomes": nt.assets.run_batch(int, ["1", "x"]),
    }


def described(value):
    """All that a value shows in public, as JSON."""
    if isinstance(value, BaseException):
        return [type(value).__name__, *value.args]
    if type(value).__module__.startswith("nexttan"):
        shown = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
        fields = {k: v for k, v in shown.items() if not callable(v) and k != "inverse"}
        return described(fields)
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    if isinstance(value, dict):
        return {str(key): described(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(described, value))
    return value.hex() if isinstance(value, bytes) else str(value)


def json_report(command):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        main([*command.split(), "--json"])
    return json.loads(printed.getvalue())


def record_arrays():
    normals, arrays = directions(), {}
    for name in nt.codec.NAMES:
        for bits in (8, 11):
            encoding = nt.codec.Encoding(name, bits)
            codes = arrays[f"codes {name} {bits}"] = encoding.encode(normals)
            arrays[f"decoded {name} {bits}"] = encoding.decode(codes)
    tangents = np.dstack([np.cross([0, 1, 0], normals), np.sign(normals[..., 0])])
    for name in nt.codec.FRAME_NAMES:
        frames = nt.codec.FrameEncoding(name)
        codes = arrays[f"frames {name} {frames.bits}"] = frames.encode(normals, tangents)
        arrays[f"decoded frames {name}"] = np.dstack(frames.decode(codes))
    for signed in (False, True):
        blocks = arrays[f"blocks {signed}"] = nt.codec.encode_bc5(normals, signed=signed)
        arrays[f"texels {signed}"] = nt.codec.decode_bc5(blocks, (8, 8), signed=signed)
    window = nt.patch.Window(nt.frame(UP, [1, 0, 0]), 0.1, 0.1, 4, 4, HEIGHT, origin=(1, -2))
    arrays |= {"canvas": window.canvas, "unrolled": window.unrolled()}
    np.savez_compressed("arrays.npz", **arrays)


def record():
    values = public_values()
    Path("values.pickle").write_bytes(pickle.dumps(values, 4))
    Path("values.json").write_text(json.dumps(described(values), indent=1) + "\n")
    Path("names.pickle").write_bytes(pickle.dumps(public_names(), 4))
    record_arrays()
    for name, options in MAP_FILES.items():
        nt.write_normal_map(name, directions(), **options)
    for name in "mesh.gltf", "mesh.glb":
        nt.write_mesh(name, nt.mapping.parametric_mesh(wave, 2, 2))
    Path("bare.usda").write_text(USDA)
    reports = {name: json_report(command) for name, command in COMMANDS.items()}
    Path("reports.json").write_text(json.dumps(reports, indent=1) + "\n")


if __name__ == "__main__":
    folder = STORED / str(len(list(STORED.iterdir())) + 1)
    folder.mkdir()
    os.chdir(folder)
    record()
