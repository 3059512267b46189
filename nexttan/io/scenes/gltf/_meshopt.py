"""bufferViews compressed with meshopt. csrc/core/meshopt/ decodes them."""

import numpy as np

from nexttan import _core
from nexttan._base._errors import InputError
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._editor import Editor
from nexttan.io.scenes.gltf._json import Entry

EXTENSIONS = ("KHR_meshopt_compression", "EXT_meshopt_compression")

# The strides that each allows, in the order of the core's enums.
_WORDS = range(4, 257, 4)
_MODES = {"ATTRIBUTES": _WORDS, "TRIANGLES": (2, 4), "INDICES": (2, 4)}
_FILTERS = {
    "NONE": _WORDS, "OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "EXPONENTIAL": _WORDS, "COLOR": (4, 8)
}  # fmt: skip


def is_fallback(buffer: Entry) -> bool:
    """Whether a buffer is only there for readers that cannot decode, and so need not exist."""
    return any(buffer.extension(name).flag("fallback") for name in EXTENSIONS)


def decode_views(document: Document) -> list[Entry]:
    """Put each view's content in place of its stream, and give the accessors of filtered ones."""
    root = document.root
    compressed = {
        index: (view, view.take_extension(name))
        for index, view in enumerate(root.items("bufferViews"))
        for name in EXTENSIONS
        if name in view.child("extensions")
    }
    if not compressed:
        return []
    for view, _ in compressed.values():
        document.spend(view.integer("byteLength"), view.path)

    editor = Editor(document)
    fallbacks = {index for index, buffer in enumerate(root.items("buffers")) if is_fallback(buffer)}
    for index, (view, stream) in compressed.items():
        editor.replace_view(index, _decode(document, view, stream))
        fallbacks.add(view.index("buffer", root, "buffers"))
        for key in ("buffer", "byteOffset", "byteLength"):
            view.data[key] = stream.integer(key, 0)
    _drop_unused_buffers(document, fallbacks)
    editor.finish()
    document.codecs.append("meshopt")

    filtered = {i for i, (_, s) in compressed.items() if s.text("filter", "NONE") != "NONE"}
    stored = (accessor for accessor in root.items("accessors") if "bufferView" in accessor)
    return [accessor for accessor in stored if accessor.integer("bufferView") in filtered]


def _decode(document: Document, view: Entry, stream: Entry) -> memoryview:
    mode = stream.option("mode", _MODES)
    filter = stream.option("filter", _FILTERS if mode == "ATTRIBUTES" else ["NONE"], "NONE")
    strides = _FILTERS[filter] if mode == "ATTRIBUTES" else _MODES[mode]
    stride, count = stream.integer("byteStride"), stream.integer("count")
    if stride not in strides:
        rule = "a multiple of 4 up to 256" if strides is _WORDS else " or ".join(map(str, strides))
        raise stream.wrong("byteStride", rule)
    if mode == "TRIANGLES" and count % 3:
        raise stream.wrong("count", "a multiple of 3")
    if view.integer("byteLength") != count * stride:
        raise view.wrong("byteLength", f"{count * stride:,}, which is what it decodes to")

    data = np.frombuffer(document.view_bytes(stream), np.uint8)
    out = np.empty(count * stride, np.uint8)
    kinds = list(_MODES).index(mode), list(_FILTERS).index(filter)
    if not _core.meshopt_decode(data, len(data), *kinds, count, stride, out):
        raise InputError(f"{view.path} is damaged: it is not {count:,} elements of meshopt {mode}")
    return out.data


def _drop_unused_buffers(document: Document, candidates: set[int]) -> None:
    root = document.root
    views = root.items("bufferViews")
    unused = candidates - {view.index("buffer", root, "buffers") for view in views}
    kept = [index for index in range(len(document.buffers)) if index not in unused]
    numbers = {old: new for new, old in enumerate(kept)}
    for view in views:
        view.data["buffer"] = numbers[view.integer("buffer")]
    root.data["buffers"] = [root.data["buffers"][index] for index in kept]
    document.buffers = [document.buffers[index] for index in kept]
