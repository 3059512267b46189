"""Small FBX files, written without nexttan. A record is (name, values, children)."""

import base64
import struct
import zlib

import numpy as np

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
SQUARE_UVS = [[0, 0], [1, 0], [1, 1], [0, 1]]
#: "ascii", or the version of a binary file and its byte order.
FORMS = ["ascii", "7400<", "7500<", "7500>"]


class Id(int):
    pass


def node(name, *contents):
    children = [each for each in contents if isinstance(each, tuple)]
    return name, [each for each in contents if not isinstance(each, tuple)], children


def properties(stated):
    def values(value):
        return [float(v) for v in value] if isinstance(value, tuple) else [value]

    return node("Properties70", *(node("P", k, "", "", "", *values(v)) for k, v in stated.items()))


def element(kind, array, values, mapping="ByPolygonVertex", *, indices=None, name="", number=0):
    is_whole = array in ("Materials", "Smoothing")
    own = [] if indices is None else [node(f"{array}Index", np.array(indices, np.int32))]
    return node(
        f"LayerElement{kind}",
        number,
        node("Version", 101),
        node("Name", name),
        node("MappingInformationType", mapping),
        node("ReferenceInformationType", "IndexToDirect" if own else "Direct"),
        node(array, np.array(values, np.int32 if is_whole else float)),
        *own,
    )


def uv_element(values=SQUARE_UVS, name="map1", **options):
    return element("UV", "UV", values, name=name, **options)


class Scene:
    def __init__(self, creator="tests", **settings):
        self.creator, self.settings = creator, settings
        self.objects, self.connections, self.templates = [], [], {}

    def add(self, kind, name, subkind, *children, to=None, input=None):
        number = Id(1000 + len(self.objects))
        self.objects.append(node(kind, number, [kind, name], subkind, *children))
        if to is not None:
            self.connect(number, to, input)
        return number

    def connect(self, source, owner, input=None):
        values = ["OP", source, Id(owner), input] if input else ["OO", source, Id(owner)]
        self.connections.append(node("C", *values))

    def model(self, name="tile", parent=0, **stated):
        stated = {key.replace("_", " "): value for key, value in stated.items()}
        return self.add("Model", name, "Mesh", properties(stated), to=parent)

    def mesh(self, model, *elements, positions=SQUARE, faces=((0, 1, 2, 3),)):
        """Each element goes into the layer of its own number."""
        layers = {}
        for kind, values, _ in elements:
            if kind.startswith("LayerElement"):
                entry = node("LayerElement", node("Type", kind), node("TypedIndex", values[0]))
                layers.setdefault(values[0], []).append(entry)
        corners = [index for face in faces for index in (*face[:-1], ~face[-1])]
        return self.add(
            "Geometry",
            "",
            "Mesh",
            node("Vertices", np.array(positions, float)),
            node("PolygonVertexIndex", np.array(corners, np.int32)),
            *elements,
            *(node("Layer", number, *entries) for number, entries in layers.items()),
            to=model,
        )

    def material(self, model, name="paint", **stated):
        return self.add("Material", name, "", properties(stated), to=model)

    def texture(self, material, input, file, content=None, absolute=None, **stated):
        names = absolute or f"C:\\art\\{file}", file
        texture = self.add(
            "Texture",
            file,
            "",
            properties(stated),
            *map(node, ("FileName", "RelativeFilename"), names),
            to=material,
            input=input,
        )
        embedded = [node("Content", content)] if content else []
        names = map(node, ("Filename", "RelativeFilename"), names)
        self.add("Video", file, "Clip", *names, *embedded, to=texture)
        return texture

    def tree(self, version):
        templates = (
            node("ObjectType", kind, node("PropertyTemplate", "", properties(stated)))
            for kind, stated in self.templates.items()
        )
        return [
            node("FBXHeaderExtension", node("FBXVersion", version), node("Creator", self.creator)),
            node("GlobalSettings", properties(self.settings)),
            node("Definitions", node("Count", len(self.objects)), *templates),
            node("Objects", *self.objects),
            node("Connections", *self.connections),
        ]

    def bytes(self, form="7400<"):
        if form == "ascii":
            return "".join(map(as_text, self.tree(7500))).encode()
        return as_binary(self.tree(int(form[:4])), int(form[:4]), form[4])

    def save(self, path, form="7400<"):
        path.write_bytes(self.bytes(form))
        return path


def tile(**settings):
    """A scene with a flat square that has UVs and normals, and its model."""
    scene = Scene(**settings)
    model = scene.model()
    scene.mesh(model, element("Normal", "Normals", [[0, 0, 1]] * 4), uv_element())
    return scene, model


def as_text(record, indent=""):
    def spelled(value):
        if isinstance(value, np.ndarray):
            numbers = ",".join(map(repr, value.ravel().tolist()))
            return f"*{value.size} {{\n{indent}\ta: {numbers}\n{indent}}}"
        if isinstance(value, bytes):
            return f',\n "{base64.b64encode(value).decode()}"'
        value = "::".join(value) if isinstance(value, list) else value
        return f'"{value}"' if isinstance(value, str) else repr(value)

    name, values, children = record
    inner = "".join(as_text(child, indent + "\t") for child in children)
    body = f" {{\n{inner}{indent}}}" if children else ""
    return f"{indent}{name}: {', '.join(map(spelled, values))}{body}\n"


def as_binary(records, version, order="<"):
    header = struct.Struct(order + ("QQQB" if version >= 7500 else "IIIB"))

    def packed(value):
        if isinstance(value, np.ndarray):
            code = "d" if value.dtype.kind == "f" else "i"
            data = value.astype(order + code).tobytes()
            data = zlib.compress(data) if (is_deflated := value.size > 8) else data
            return (
                code.encode()
                + struct.pack(order + "III", value.size, is_deflated, len(data))
                + data
            )
        value = "\0\1".join(value[::-1]) if isinstance(value, list) else value
        if isinstance(value, str | bytes):
            code, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
            return code + struct.pack(order + "I", len(data)) + data
        code, kind = {Id: "Lq", int: "Ii", float: "Dd"}[type(value)]
        return code.encode() + struct.pack(order + kind, value)

    def run(records, start):
        out = b""
        for name, values, children in records:
            data = b"".join(map(packed, values))
            body = start + len(out) + header.size + len(name) + len(data)
            inner = run(children, body) if children else b""
            out += header.pack(body + len(inner), len(values), len(data), len(name))
            out += name.encode() + data + inner
        return out + bytes(header.size)

    stated = struct.pack(order + "I", version)
    data = b"Kaydara FBX Binary  \0\x1a" + bytes([order == ">"]) + stated + run(records, 27)
    data += b"\xfa" * 16
    return data + bytes(20 - len(data) % 16) + stated + bytes(120) + b"\xf8" * 16
