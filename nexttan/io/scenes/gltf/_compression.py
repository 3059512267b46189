"""Compressed geometry. All code past `decompress` sees plain accessors only."""

from nexttan.io.scenes.gltf import _draco, _meshopt
from nexttan.io.scenes.gltf._accessors import element_size, read_components
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry

_EXTENSIONS = (_draco.EXTENSION, *_meshopt.EXTENSIONS)


def decompress(document: Document) -> None:
    """Make the document what it would be had it never been compressed. `codecs` names those met."""
    for accessor in _meshopt.decode_views(document) + _draco.decode_primitives(document):
        _measure_bounds(document, accessor)
    if document.codecs:
        document.root.drop_extension_names(_EXTENSIONS)


def _measure_bounds(document: Document, accessor: Entry) -> None:
    """Bounds must be exact, but those of lossy data are often from before the loss."""
    if ("min" in accessor or "max" in accessor) and accessor.integer("count"):
        document.spend(accessor.integer("count") * element_size(accessor), accessor.path)
        values = read_components(document, accessor)
        accessor.data.update(min=values.min(axis=0).tolist(), max=values.max(axis=0).tolist())
