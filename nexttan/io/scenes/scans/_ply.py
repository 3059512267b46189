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
from nexttan.io.scenes.scans._ply_binary import Columns, Lists, binary_elements

#: What trimesh keeps for each line of a text file.
_LINE_BYTES = 256
_HEADER_END = re.compile(rb"(?<=[\r\n])end_header[ \t]*(?:\r\n|\r|\n)")
_ELEMENT = re.compile(rb"element (\S+) (\d{1,18})")
_STATEMENT = re.compile(rb"format \w+ \S+|property (?:list \w+ )?\w+ \S+|" + _ELEMENT.pattern)
_UV_NAMES = ("s", "t"), ("u", "v"), ("texture_u", "texture_v")
_RGB, _DIFFUSE = ("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue")
_COLOR_NAMES = (*_RGB, "alpha"), _RGB, _DIFFUSE
_NORMAL_NAMES = "nx", "ny", "nz"


def read_ply(data: bytes, limits: ReadLimits) -> tuple[Mesh, Doubles]:
    """The mesh, and the origin that its positions are measured from."""
    header, body = _plain(data)
    _check_counts(header, body, limits)
    elements = (_text_elements if _is_text(header) else binary_elements)(header, body)
    vertex, face = elements["vertex"], elements["face"]
    points, corners = (
        _columns(vertex, ("x", "y", "z")),
        _lists(face, "vertex_indices", "vertex_index"),
    )
    if points is None:
        raise InputError("its vertices have no x, y and z")
    if corners is None:
        raise InputError("its faces have no vertex_indices")
    (positions, origin), (indices, sizes) = about_origin(points), corners
    uvs, corner_uvs = _columns(vertex, *_UV_NAMES), _lists(face, "texcoord")
    has_corner_uvs = corner_uvs is not None and len(corner_uvs.values) == 2 * len(indices)
    if corner_uvs and has_corner_uvs:
        uvs = corner_uvs.values.reshape(-1, 2)
    normals = _columns(vertex, _NORMAL_NAMES)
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


def _text_elements(header: bytes, body: bytes) -> dict[str, Columns]:
    load, data = import_extra("trimesh.exchange.ply", "scans").load_ply, header + body
    result = loaded(
        load, data, "is it damaged or cut short?", fix_texture=False, skip_materials=True
    )
    raw = result["metadata"]["_ply_raw"]
    if raw.get("face", {}).get("data") is None:
        raise InputError("ends before its faces; is it cut short?")
    if list(raw)[-1] == "face":
        _check_last_face(data, raw["face"])
    return {
        kind: {name: _text_column(raw[kind], name) for name in raw[kind]["properties"]}
        for kind in ("vertex", "face")
    }


def _check_last_face(data: bytes, face: dict[str, Any]) -> None:
    """A list that lacks numbers is taken for a shorter one."""
    numbers, needed = data[-(1 << 20) :].rstrip().rpartition(b"\n")[2].split(), 0
    for kind in face["properties"].values():
        is_list = "$LIST" in kind and needed < len(numbers) and numbers[needed].isdigit()
        needed += 1 + (int(numbers[needed][:9]) if is_list else 0)
    if len(numbers) < needed:
        raise InputError("its last face lacks numbers; is it cut short?")


def _text_column(element: dict[str, Any], name: str) -> NDArray[Any] | Lists:
    rows, count = element["data"].get(name), element["length"]
    if rows is not None and count == 1 and rows.dtype.kind in "iuf":  # trimesh squeezes an only row
        rows = np.reshape(rows, (1, -1))
    if rows is None or len(rows) != count:
        raise InputError(f"lacks {name} in some of its rows; is it cut short?")
    if "$LIST" not in element["properties"][name]:
        return np.asarray(rows)
    if rows.dtype == object:
        return Lists(np.concatenate(list(rows)), np.array([len(row) for row in rows]))
    return Lists(rows.ravel(), np.full(count, rows.size // count, np.uint32))


def _lists(element: Columns, *names: str) -> Lists | None:
    """The first of these list properties that it has."""
    return next((each for each in map(element.get, names) if isinstance(each, Lists)), None)


def _columns(element: Columns, *choices: tuple[str, ...]) -> NDArray[Any] | None:
    """The first of these sets of properties that it has, side by side."""
    for names in choices:
        found = [each for each in map(element.get, names) if isinstance(each, np.ndarray)]
        if len(found) == len(names):
            columns = np.column_stack(found)
            if columns.dtype.kind not in "iuf" or columns.shape[1] != len(names):
                raise InputError(f"its {names[0]} is not one number in every row")
            return columns
    return None
