"""Compressed geometry. All code past `decompress` sees plain accessors only."""

from nexttan._errors import InputError
from nexttan.io.gltf._document import Document

_CODECS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}


def decompress(document: Document) -> None:
    """Refuse a document that holds compressed data, since there is no decoder."""
    for owner in document.primitives() + document.root.items("bufferViews"):
        for extension, codec in _CODECS.items():
            if extension in owner.child("extensions"):
                raise InputError(
                    f"{owner.path} is compressed with {codec} ({extension}), which nexttan "
                    "cannot decode; export the file again without compression"
                )
