"""Builds and reads glTF files for tests, sharing no code with the package."""

import base64
import json
import struct
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import numpy as np

DTYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNoaPgPAAODAgAApfuJAAAAAElFTkSuQmCC"
)

# Two quads facing +Z that share an edge, with u = 0, 1, 0 across them and V down.
POSITIONS = np.float32([[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [1, 1, 0], [2, 1, 0]])
UVS = np.float32([[0, 1], [1, 1], [0, 1], [0, 0], [1, 0], [0, 0]])
NORMALS = np.float32([[0, 0, 1]] * 6)
INDICES = np.uint16([0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4])
TANGENTS = np.float32([[1, 0, 0, 1]] * 6 + [[-1, 0, 0, -1]] * 6)


class Builder:
    """A document with one buffer, one node and one mesh."""

    def __init__(self):
        self.data = b""
        self.json = {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": []}],
        }

    def add(self, table, item):
        self.json.setdefault(table, []).append(item)
        return len(self.json[table]) - 1

    def view(self, data, **fields):
        self.data += bytes(-len(self.data) % 4)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **fields}
        self.data += data
        return self.add("bufferViews", view)

    def accessor(self, values, stored=True, **fields):
        rows = values.reshape(len(values), -1)
        accessor = {
            "componentType": next(k for k, v in DTYPES.items() if values.dtype == v),
            "type": next(k for k, v in WIDTHS.items() if v == rows.shape[1]),
            "count": len(values),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        if stored and "bufferView" not in fields:
            raw = np.ascontiguousarray(rows).view(np.uint8)
            padding = -raw.shape[1] % 4 if values.ndim == 2 else 0
            stride = {"byteStride": raw.shape[1] + padding} if padding else {}
            accessor["bufferView"] = self.view(
                np.pad(raw, [(0, 0), (0, padding)]).tobytes(), **stride
            )
        return self.add("accessors", accessor | fields)

    def sparse(self, values, base=None):
        changed = np.flatnonzero((values != (0 if base is None else base)).any(axis=1))
        sparse = {
            "count": len(changed),
            "indices": {
                "bufferView": self.view(np.uint16(changed).tobytes()),
                "componentType": 5123,
            },
            "values": {"bufferView": self.view(values[changed].tobytes())},
        }
        stored = {} if base is None else {"bufferView": self.view(base.tobytes())}
        return self.accessor(values, stored=False, sparse=sparse, **stored)

    def interleaved(self, **arrays):
        rows = np.hstack(list(arrays.values()))
        view = self.view(rows.tobytes(), byteStride=4 * rows.shape[1])
        starts = np.cumsum([0] + [4 * a.shape[1] for a in arrays.values()]).tolist()
        return {
            name: self.accessor(values, bufferView=view, byteOffset=start)
            for (name, values), start in zip(arrays.items(), starts, strict=False)
        }

    def primitive(self, indices=INDICES, fields=(), **attributes):
        """The two quads, but for the attributes given as arrays, accessors or None."""
        attributes = {"POSITION": POSITIONS, "NORMAL": NORMALS, "TEXCOORD_0": UVS} | attributes
        primitive = {
            "attributes": {k: self._index(v) for k, v in attributes.items() if v is not None},
            **({} if indices is None else {"indices": self._index(indices)}),
            **dict(fields),
        }
        self.json["meshes"][0]["primitives"].append(primitive)
        return self

    def texture(self, uri=None):
        image = {"uri": uri} if uri else {"bufferView": self.view(PNG), "mimeType": "image/png"}
        return self.add("textures", {"source": self.add("images", image)})

    def image(self, data, kind="png", **fields):
        image = {"bufferView": self.view(data), "mimeType": f"image/{kind}"}
        return self.add("images", image | fields)

    def uses(self, *extensions):
        self.json["extensionsUsed"] = list(extensions)

    def write(self, path, uri=None, chunks=b""):
        """A .glb; or a .gltf with its buffer at `uri`, by default a data URI."""
        buffer = {"byteLength": len(self.data)}
        document = {"buffers": [buffer]} | self.json
        if path.suffix == ".glb":
            path.write_bytes(glb(document, self.data, chunks))
            return path
        buffer["uri"] = uri or data_uri(self.data)
        if uri:
            (path.parent / unquote(uri)).write_bytes(self.data)
        path.write_text(json.dumps(document))
        return path

    def _index(self, value):
        return value if isinstance(value, int) else self.accessor(value)


def glb(document, data, chunks=b""):
    body = chunk(b"JSON", json.dumps(document).encode(), b" ") + chunk(b"BIN\0", data) + chunks
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def chunk(kind, data, padding=b"\0"):
    data += padding * (-len(data) % 4)
    return struct.pack("<I", len(data)) + kind + data


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def encoded(texels, suffix=".png"):
    """The bytes of a PNG or a lossless WebP file."""
    import OpenImageIO

    with TemporaryDirectory() as folder:
        path = Path(folder, "image" + suffix)
        image = OpenImageIO.ImageBuf(np.ascontiguousarray(texels))
        image.specmod().attribute("compression", "lossless:10")
        assert image.write(str(path))
        return path.read_bytes()


def decoded(data):
    """The texels of a PNG or WebP file, from 0 to 1."""
    import OpenImageIO

    with TemporaryDirectory() as folder:
        path = Path(folder, "image.webp" if data.startswith(b"RIFF") else "image.png")
        path.write_bytes(data)
        image = OpenImageIO.ImageInput.open(str(path))
        texels = image.read_image("float")
        image.close()
        return texels


class File:
    """A file as it was written."""

    def __init__(self, path):
        self.path, self.chunks = Path(path), {}
        data = self.path.read_bytes()
        at = 12 if data[:4] == b"glTF" else len(data)
        while at < len(data):
            size, kind = struct.unpack_from("<I4s", data, at)
            self.chunks[kind] = data[at + 8 : at + 8 + size]
            at += 8 + size
        self.json = json.loads(self.chunks.get(b"JSON", data))
        self.buffers = [
            (self.resolve(b["uri"]) if "uri" in b else self.chunks[b"BIN\0"])[: b["byteLength"]]
            for b in self.json.get("buffers", [])
        ]
        self.primitives = [p for mesh in self.json.get("meshes", []) for p in mesh["primitives"]]

    def resolve(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.split(",")[1])
        return (self.path.parent / unquote(uri)).read_bytes()

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]

    def image(self, index):
        image = self.json["images"][index]
        return self.resolve(image["uri"]) if "uri" in image else self.view(image["bufferView"])

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        shape, dtype = (
            (accessor["count"], WIDTHS[accessor["type"]]),
            DTYPES[accessor["componentType"]],
        )
        values = (
            self._array(accessor, shape, dtype)
            if "bufferView" in accessor
            else np.zeros(shape, dtype)
        )
        if sparse := accessor.get("sparse"):
            index_type = DTYPES[sparse["indices"]["componentType"]]
            rows = self._array(sparse["indices"], (sparse["count"], 1), index_type)[:, 0]
            values[rows] = self._array(sparse["values"], (sparse["count"], shape[1]), dtype)
        return values

    def corners(self, primitive):
        if "indices" in primitive:
            order = self.accessor(primitive["indices"])[:, 0]
        else:
            order = np.arange(len(self.accessor(primitive["attributes"]["POSITION"])))
        count = len(order) - 2
        if primitive.get("mode") == 5:
            return order[[(i, i + 1 + i % 2, i + 2 - i % 2) for i in range(count)],].ravel()
        if primitive.get("mode") == 6:
            return order[[(i + 1, i + 2, 0) for i in range(count)],].ravel()
        return order

    def per_corner(self, name, primitive=0, target=None):
        primitive = self.primitives[primitive]
        table = primitive["attributes"] if target is None else primitive["targets"][target]
        return self.accessor(table[name])[self.corners(primitive)]

    def spare_bytes(self):
        """How many bytes of the buffers belong to no accessor and no image."""
        used = [np.zeros(len(buffer), bool) for buffer in self.buffers]

        def mark(owner, count, size):
            view = self.json["bufferViews"][owner["bufferView"]]
            start = view.get("byteOffset", 0) + owner.get("byteOffset", 0)
            rows = start + view.get("byteStride", size) * np.arange(count)
            used[view["buffer"]][rows[:, None] + np.arange(size)] = True

        for accessor in self.json.get("accessors", []):
            size = WIDTHS[accessor["type"]] * int(DTYPES[accessor["componentType"]][1])
            if "bufferView" in accessor:
                mark(accessor, accessor["count"], size)
            if sparse := accessor.get("sparse"):
                index_size = int(DTYPES[sparse["indices"]["componentType"]][1])
                mark(sparse["indices"], sparse["count"], index_size)
                mark(sparse["values"], sparse["count"], size)
        for image in self.json.get("images", []):
            if "bufferView" in image:
                mark(image, 1, len(self.view(image["bufferView"])))
        # Padding is not spare: a word counts only if none of it is used.
        words = [np.pad(flags, (0, -len(flags) % 4)).reshape(-1, 4) for flags in used]
        return 4 * sum(int((~flags.any(axis=1)).sum()) for flags in words)

    def _array(self, owner, shape, dtype):
        size = np.dtype(dtype).itemsize
        stride = self.json["bufferViews"][owner["bufferView"]].get("byteStride", size * shape[1])
        data = self.view(owner["bufferView"])
        return np.ndarray(shape, dtype, data, owner.get("byteOffset", 0), (stride, size)).copy()


def assert_only_tangents_changed(before, after):
    """Every corner, every other accessor and all other JSON are as they were, with none spare."""
    edited = {"accessors", "bufferViews", "buffers", "meshes", "images"}
    assert before.json.keys() == after.json.keys()
    for key in before.json.keys() - edited:
        assert before.json[key] == after.json[key]
    for index in range(len(before.json.get("images", []))):
        assert before.image(index) == after.image(index)

    of_primitives = set()
    for index, (old, new) in enumerate(zip(before.primitives, after.primitives, strict=True)):
        for key in old.keys() - {"attributes", "indices", "targets", "mode"}:
            assert old[key] == new[key]
        of_primitives.add(old.get("indices"))
        for target, table in [(None, old["attributes"]), *enumerate(old.get("targets", []))]:
            of_primitives.update(table.values())
            for name in table.keys() - {"TANGENT"}:
                expected = before.per_corner(name, index, target)
                assert after.per_corner(name, index, target).tobytes() == expected.tobytes()
    for index in set(range(len(before.json["accessors"]))) - of_primitives:
        assert after.accessor(index).tobytes() == before.accessor(index).tobytes()
    assert after.spare_bytes() <= before.spare_bytes()
