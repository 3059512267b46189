"""Makes compressed glTF with other people's encoders. Run it to remake tests/data/compressed/."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.gltf_files import Builder

DATA = Path(__file__).parent / "data" / "compressed"

#: gltfpack's options for each stored file. Together they use every mode, filter and version.
PACKED = {"ext": "-cc -ce ext", "khr": "-cz -ce khr -vpf -vn 12 -vc 12", "plain": "-vpn"}


def rig(path, side=17):
    """A normal-mapped, skinned, morphing, turning wave with mirrored UVs; and some lines."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    zero, one = np.zeros_like(x), np.ones_like(x)
    normals = np.stack([-0.9 * np.cos(3 * x), zero, one], 1)
    first = (np.arange(side - 1) + side * np.arange(side - 1)[:, None]).reshape(-1, 1)
    file = Builder()
    attributes = {
        "POSITION": np.float32(np.stack([x, y, 0.3 * np.sin(3 * x)], 1)),
        "NORMAL": np.float32(normals / np.linalg.norm(normals, axis=1, keepdims=True)),
        "TEXCOORD_0": np.float32(np.stack([0.125 + 0.75 * abs(x), 0.5 - 0.25 * y], 1)),
        "COLOR_0": np.float32(np.stack([abs(x), abs(y), abs(x * y), 1 - abs(x) / 2], 1)),
        "JOINTS_0": np.uint8([[0, 1, 2, 0]] * len(x)),
        "WEIGHTS_0": np.float32(np.stack([3 + x, 3 + y, 3 - x - y, zero], 1) / 9),
    }
    target = {"POSITION": file.accessor(np.float32(np.stack([zero, zero, 0.1 * y * y], 1)))}
    material = file.add("materials", {"normalTexture": {"index": file.texture()}})
    corners = np.uint32(first + np.array([0, 1, side + 1, 0, side + 1, side])).ravel()
    file.primitive(corners, {"material": material, "targets": [target]}, **attributes)

    lines = {
        "attributes": {"POSITION": file.accessor(attributes["POSITION"][:side] + np.float32(1))},
        "indices": file.accessor(np.uint16(np.arange(side).repeat(2)[1:-1])),
        "mode": 1,
    }
    file.json["nodes"] = [{"mesh": 0, "skin": 0}, {"children": [2, 3]}, {}, {}]
    file.json["nodes"].append({"mesh": file.add("meshes", {"primitives": [lines]})})
    file.json["scenes"][0]["nodes"] = [0, 1, 4]
    file.add("skins", {"joints": [1, 2, 3]})
    turns = np.random.default_rng(0).normal(size=(8, 4))
    sampler = {
        "input": file.accessor(np.float32(np.arange(8) / 30)),
        "output": file.accessor(np.float32(turns / np.linalg.norm(turns, axis=1, keepdims=True))),
    }
    channel = {"sampler": 0, "target": {"node": 2, "path": "rotation"}}
    file.add("animations", {"samplers": [sampler], "channels": [channel]})
    return file.write(path)


def node(*arguments):
    """What a script prints. Its packages are found through NODE_PATH."""
    return subprocess.run(["node", *arguments], stdout=subprocess.PIPE, check=True).stdout


def gltfpack(source, out, options):
    folder = node("-p", "path.dirname(require.resolve('gltfpack'))").decode().strip()
    node(Path(folder, "cli.js"), "-i", source, "-o", out, *options.split())
    return out


def reference_views(path):
    """The meshopt bufferViews of a GLB, end to end, as the decoder in three.js gives them."""
    return node(Path(__file__).with_name("meshopt_views.js"), path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        source = rig(Path(scratch, "rig.glb"))
        for name, options in PACKED.items():
            gltfpack(source, DATA / f"{name}.glb", options)
        views = {n: np.frombuffer(reference_views(DATA / f"{n}.glb"), "u1") for n in ("ext", "khr")}
        np.savez_compressed(DATA / "views.npz", **views)
        node(Path(__file__).with_name("draco.js"), source, DATA / "draco.glb")
        node(Path(__file__).with_name("draco.js"), DATA / "plain.glb", DATA / "draco_quantized.glb")
        (DATA / "plain.glb").unlink()
