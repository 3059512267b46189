"""Stanford PLY. trimesh reads a text file that is cut short without a word, so rows are counted."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError, import_extra
from nexttan._geometry._mesh import Mesh
from nexttan.io._limits import ReadLimits
from nexttan.io.scenes._colors import linear_colors
from nexttan.io.scenes.scans._loading import about_origin, loaded

#: What trimesh keeps for each line of a text file.
_LINE_BYTES = 256
_HEADER_END = re.compile(rb"(?<=[\r\n])end_header[ \t]*(?:\r\n|\r|\n)")
_ELEMENT = re.compile(rb"element (\S+) (\d{1,18})")
_STATEMENT = re.compile(rb"format \w+ \S+|property (?:list \w+ )?\w+ \S+|" + _ELEMENT.pattern)
_UV_NAMES = ("s", "t"), ("u", "v"), ("texture_u", "texture_v")
_RGB, _DIFFUSE = ("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue")
_COLOR_NAMES = (*_RGB, "alpha"), _RGB, _DIFFUSE
_MIXED = "its faces differ in size, which is read only in an ASCII PLY"


def read_ply(data: bytes, limits: ReadLimits) -> tuple[Mesh, Doubles]:
    """The mesh, and the origin that its positions are measured from."""
    load = import_extra("trimesh.exchange.ply", "scans").load_ply
    header, body = _plain(data)
    _check_counts(header, body, limits)
    is_text, data = _is_text(header), header + body
    del body
    advice = "is it damaged or cut short?" if is_text else f"it is cut short, or {_MIXED}"
    result = loaded(load, data, advice, fix_texture=False, skip_materials=True)
    vertex, face = (result["metadata"]["_ply_raw"].get(name) for name in ("vertex", "face"))
    if face is None or face.get("data") is None:
        raise InputError("ends before its faces; is it cut short?")
    indices, sizes = _lists(face, "vertex_indices", "vertex_index")
    if indices is None:
        raise InputError("its faces have no vertex_indices")
    if is_text and list(result["metadata"]["_ply_raw"])[-1] == "face":
        _check_last_face(data, face)
    positions, origin = about_origin(result["vertices"])
    uvs, corner_uvs = _columns(vertex, *_UV_NAMES), _lists(face, "texcoord")[0]
    if has_corner_uvs := corner_uvs is not None and len(corner_uvs) == 2 * len(indices):
        uvs = np.reshape(np.asarray(corner_uvs), (-1, 2))
    normals = result.get("vertex_normals")
    colors, color_indices = _columns(vertex, *_COLOR_NAMES), None
    if colors is None and (colors := _columns(face, *_COLOR_NAMES)) is not None:
        color_indices = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
    mesh = Mesh(
        positions,
        indices,
        face_sizes=sizes,
        uvs=uvs,
        uv_indices="corner" if has_corner_uvs else None,
        normals=normals if normals is not None and normals.any() else None,
        colors=None if colors is None else linear_colors(colors),
        color_indices=color_indices,
    )
    return mesh, origin


def _plain(data: bytes) -> tuple[bytes, bytes]:
    """The header and the rest, without the comments and line breaks that trimesh trips on."""
    end = _HEADER_END.search(data, 0, 1 << 20)
    if b"ply" not in data[:8].lower() or end is None:
        raise InputError("has no PLY header, or is cut short inside it")
    lines = [b"ply"]
    for number, line in enumerate(data[: end.start()].splitlines()[1:], 2):
        if _STATEMENT.fullmatch(plain := b" ".join(line.split())):
            lines.append(plain)
        elif plain and not plain.lower().startswith((b"comment", b"obj_info")):
            raise InputError(f"line {number}: {line[:60]!r} is not a line of a PLY header")
    header, body = b"\n".join([*lines, b"end_header\n"]), data[end.end() :]
    return header, body.replace(b"\r", b"\n") if _is_text(header) and b"\n" not in body else body


def _is_text(header: bytes) -> bool:
    return b"\nformat ascii" in header


def _check_counts(header: bytes, body: bytes, limits: ReadLimits) -> None:
    counts = {name: int(count) for name, count in _ELEMENT.findall(header)}
    if counts.get(b"tristrips"):
        raise InputError("has triangle strips, which are not read; save it with faces")
    if not counts.get(b"face") or not counts.get(b"vertex"):
        raise InputError(
            f"is a point cloud: it has {counts.get(b'vertex', 0):,} points and no faces; "
            "reconstruct a surface from it first"
        )
    if _is_text(header):
        lines, stated = body.count(b"\n") + (not body.endswith(b"\n")), sum(counts.values())
        if lines < stated:
            raise InputError(f"has {lines:,} of its {stated:,} rows; is it cut short?")
        limits.check_size(_LINE_BYTES * lines + 4 * len(body))


def _check_last_face(data: bytes, face: dict[str, Any]) -> None:
    """A list that lacks numbers is taken for a shorter one."""
    numbers, needed = data[-(1 << 20) :].rstrip().rpartition(b"\n")[2].split(), 0
    for kind in face["properties"].values():
        is_list = "$LIST" in kind and needed < len(numbers) and numbers[needed].isdigit()
        needed += 1 + (int(numbers[needed][:9]) if is_list else 0)
    if len(numbers) < needed:
        raise InputError("its last face lacks numbers; is it cut short?")


def _lists(element: dict[str, Any], *names: str) -> tuple[NDArray[Any] | None, NDArray[Any]]:
    """The first of these list properties that it has: all its numbers, and each list's length."""
    name = next((name for name in names if name in element["properties"]), None)
    if name is None:
        return None, np.empty(0, np.uint32)
    rows, count = _property(element, name), element["length"]
    if rows.dtype == object:
        return np.concatenate(list(rows)), np.array([len(row) for row in rows])
    if rows.dtype.names:  # in a binary file, each is taken to be as long as the first
        lengths, rows = (rows[field] for field in rows.dtype.names)
        if (lengths != lengths[0]).any():
            raise InputError(_MIXED)
    return rows.ravel(), np.full(count, rows.size // count, np.uint32)


def _columns(element: dict[str, Any], *choices: tuple[str, ...]) -> NDArray[Any] | None:
    """The first of these sets of properties that it has, side by side."""
    for names in choices:
        if all(name in element["properties"] for name in names):
            columns = np.column_stack([_property(element, name) for name in names])
            if columns.dtype.kind not in "iuf" or columns.shape[1] != len(names):
                raise InputError(f"its {names[0]} is not one number in every row")
            return columns
    return None


def _property(element: dict[str, Any], name: str) -> NDArray[Any]:
    rows = element["data"]
    values = rows.get(name) if isinstance(rows, dict) else rows[name]
    if values is not None and element["length"] == 1:  # trimesh squeezes an only row
        values = np.reshape(values, (1, -1)) if values.dtype.kind in "iuf" else values
    if values is None or len(values) != element["length"]:
        raise InputError(f"lacks {name} in some of its rows; is it cut short?")
    return np.asarray(values)
