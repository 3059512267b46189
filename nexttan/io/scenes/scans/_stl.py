"""STL. trimesh takes a binary file of the wrong length for text, and skips an unfinished solid."""

import re

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError, import_extra
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._welding import weld_points
from nexttan.io._limits import ReadLimits
from nexttan.io.scenes.scans._loading import PADDING, about_origin, loaded

_HEADER_BYTES, _TRIANGLE_BYTES = 84, 50
#: How many times over trimesh holds a text file.
_TEXT_COPIES = 6
_FIRST_WORD = re.compile(rb"(?:\xef\xbb\xbf)?\s*solid", re.IGNORECASE)


def read_stl(data: bytes, limits: ReadLimits) -> tuple[Mesh, Doubles]:
    """The mesh, and the origin that its positions are measured from.

    The file repeats a vertex for each of its triangles. Here equal ones are one.
    """
    load = import_extra("trimesh.exchange.stl", "scans").load_stl
    if not _is_text(data, limits):
        data = data[: _binary_size(data)[1]]
    elif b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    result = loaded(load, data, "is it damaged?")
    solids = [each["vertices"] for each in result.get("geometry", {"": result}).values()]
    del result  # its faces only count the corners, and take more memory than the mesh will
    if not solids:
        raise InputError("has no triangles")
    if any(len(solid) % 3 for solid in solids):
        raise InputError("has a facet without three vertices")
    corners, origin = about_origin(solids.pop() if len(solids) == 1 else np.concatenate(solids))
    firsts = weld_points(corners)
    is_first = firsts == np.arange(len(firsts), dtype=np.uint32)
    numbers = np.cumsum(is_first, dtype=np.uint32)
    numbers -= 1
    return Mesh(corners[is_first], numbers[firsts]), origin


def _binary_size(data: bytes) -> tuple[int, int]:
    """The triangles that a binary file states, and the bytes that it then has."""
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    return count, _HEADER_BYTES + _TRIANGLE_BYTES * count


def _is_text(data: bytes, limits: ReadLimits) -> bool:
    """Refuses a file that is whole neither as binary nor as text."""
    count, needed = _binary_size(data)
    if len(data) >= needed and not data[needed:].strip(PADDING):
        return False
    if not _FIRST_WORD.match(data) or b"\0" in data[:1024]:  # a binary header may say "solid" too
        raise InputError(
            f"has {len(data):,} bytes, but a binary STL of {count:,} triangles has {needed:,}; "
            f"is it {'cut short' if len(data) < needed else 'damaged'}?"
        )
    if b"endsolid" not in re.split(rb"[\r\n]", data[-1024:].rstrip(PADDING))[-1].lower():
        raise InputError("does not end in endsolid; is it cut short?")
    limits.check_size(_TEXT_COPIES * len(data))
    return True
