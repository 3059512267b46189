"""Primitives compressed with Draco, which DracoPy decodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._errors import InputError, import_extra
from nexttan.io.scenes.gltf._accessors import (
    COMPONENTS,
    INDEX_COMPONENTS,
    SHAPES,
    as_rows,
    element_size,
)
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._json import Entry
from nexttan.io.scenes.gltf._primitives import STRIP, TRIANGLES

EXTENSION = "KHR_draco_mesh_compression"


def decode_primitives(document: Document) -> list[Entry]:
    """Store each primitive's data plainly, and give the accessors that now hold it."""
    root = document.root
    compressed = [p for p in document.primitives() if EXTENSION in p.child("extensions")]
    if not compressed:
        return []
    editor = Editor(document)
    jobs: dict[object, tuple[Entry, list[Entry]]] = {}
    for primitive in compressed:
        stream = primitive.take_extension(EXTENSION)
        view = stream.index("bufferView", root, "bufferViews")
        editor.release_view(view)
        accessors = _accessors(root, primitive, stream)
        has_fallback = all("bufferView" in accessor for accessor in accessors)
        if has_fallback and EXTENSION not in root.array("extensionsRequired"):
            continue
        key = view, *stream.child("attributes").data, *(a.path for a in accessors)
        if key not in jobs:
            size = sum(accessor.integer("count") * element_size(accessor) for accessor in accessors)
            document.spend(size, primitive.path)
        jobs.setdefault(key, (stream, []))[1].append(primitive)

    for stream, twins in jobs.values():
        _decode(document, editor, twins, stream)
    editor.finish()
    document.codecs.append("Draco")
    return [a for stream, twins in jobs.values() for a in _accessors(root, twins[0], stream)]


def _accessors(root: Entry, primitive: Entry, stream: Entry) -> list[Entry]:
    """Those that the stream fills."""
    places = [(primitive.child("attributes"), name) for name in stream.child("attributes").data]
    places += [(primitive, "indices")] if "indices" in primitive else []
    return [owner.follow(key, root, "accessors") for owner, key in places]


def _decode(document: Document, editor: Editor, twins: list[Entry], stream: Entry) -> None:
    """Fill primitives that share their stream and their accessors."""
    root, first = document.root, twins[0]
    mesh = _mesh(document, stream)
    ids, table = stream.child("attributes"), first.child("attributes")
    accessors = {name: table.follow(name, root, "accessors") for name in ids.data}
    attributes = {name: _attribute(mesh, ids, name, accessors[name]) for name in accessors}
    _mend_rounding(attributes)
    vertex_count = max(map(len, attributes.values()), default=0)
    for name, values in attributes.items():
        _spend_excess(document, accessors[name], len(values))
        accessor = editor.refilled(accessors[name], as_rows(values))
        editor.assign(accessor, [(twin.data["attributes"], name) for twin in twins])

    faces = np.asarray(getattr(mesh, "faces", ()), np.uint32).reshape(-1)  # a point cloud has none
    if len(faces):
        accessor = _indices(document, editor, first, faces, vertex_count)
        editor.assign(accessor, [(twin.data, "indices") for twin in twins])
        for twin in twins:
            if twin.data.get("mode") == STRIP:  # Draco holds a list, whatever it was given
                twin.data["mode"] = TRIANGLES


def _mesh(document: Document, stream: Entry) -> Any:
    draco = import_extra("DracoPy", "draco")
    view = stream.follow("bufferView", document.root, "bufferViews")
    data = bytes(document.view_bytes(view))
    try:
        return draco.decode(data)
    except (draco.FileTypeException, ValueError, RuntimeError) as error:
        raise InputError(f"{view.path} is damaged: Draco cannot decode it") from error


def _attribute(mesh: Any, ids: Entry, name: str, accessor: Entry) -> NDArray[Any]:
    """The values in the accessor's own type."""
    found = mesh.get_attribute_by_unique_id(ids.integer(name))
    if found is None or found["data"] is None:
        raise ids.wrong(name, "the id of an attribute in the Draco data")
    values: NDArray[Any] = found["data"]
    if SHAPES[accessor.option("type", SHAPES)] != (1, values.shape[1]):
        raise accessor.wrong("type", f"{values.shape[1]} wide, as it is in the Draco data")
    component = COMPONENTS[accessor.option("componentType", COMPONENTS)]
    if component.kind == "f":
        return values.astype(component)

    # DracoPy gives signed integers as floats, and as fractions if Draco has them as normalised.
    limits = np.iinfo(component)
    if values.dtype.kind == "f":
        fractions = accessor.flag("normalized") and np.abs(values).max() < 2
        values = np.rint(values * np.float64(limits.max if fractions else 1))
    if not limits.min <= values.min() <= values.max() <= limits.max:
        raise accessor.wrong("componentType", "wide enough for the Draco data")
    return values.astype(component)


@np.errstate(all="ignore")
def _mend_rounding(attributes: dict[str, NDArray[Any]]) -> None:
    """glTF wants colours up to 1 and weights that sum to 1. Draco's rounded floats miss both."""
    floats = {name: values for name, values in attributes.items() if values.dtype.kind == "f"}
    if "COLOR_0" in floats:
        np.clip(floats["COLOR_0"], 0, 1, out=floats["COLOR_0"])
    sets = [name for name in attributes if name.startswith("WEIGHTS_")]
    if sets and floats.keys() >= set(sets):
        totals = sum(floats[name].sum(axis=1, dtype=np.float64, keepdims=True) for name in sets)
        for name in sets:
            np.divide(floats[name], totals, out=floats[name], where=totals > 0)


def _indices(
    document: Document, editor: Editor, primitive: Entry, faces: NDArray[Any], vertex_count: int
) -> Json:
    old = Entry({"componentType": 5123, "count": 0, "type": "SCALAR"}, primitive.path)
    if "indices" in primitive:
        old = primitive.follow("indices", document.root, "accessors")
    _spend_excess(document, old, len(faces))
    width = old.option("componentType", INDEX_COMPONENTS)
    return editor.indices(faces, vertex_count, at_least=width)


def _spend_excess(document: Document, accessor: Entry, count: int) -> None:
    """Some exporters state the counts from before compression. Viewers go by the stream."""
    excess = max(count - accessor.integer("count"), 0)
    document.spend(excess * element_size(accessor), accessor.path)
