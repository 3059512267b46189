"""Writes a mesh as OBJ text."""

from collections.abc import Iterator

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._progress import steps
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._mesh_arrays import face_sizes
from nexttan._maps._miscoding import undo_miscoding
from nexttan.io._files import PathLike, replacing

_LINES_AT_ONCE = 1 << 14


def write_obj(path: PathLike, mesh: Mesh) -> None:
    """Polygons and all three index arrays are kept. The format has no place for tangents."""
    with replacing(path) as temporary, temporary.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(_value_lines("v", _vertex_rows(mesh)))
        if mesh.uvs is not None:
            uvs = mesh.uvs
            if mesh.uv_origin == "top-left":
                uvs = np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])
            file.writelines(_value_lines("vt", uvs))
        if mesh.normals is not None:
            file.writelines(_value_lines("vn", mesh.normals))
        file.writelines(_face_lines(mesh))


def _vertex_rows(mesh: Mesh) -> Floats:
    """A position has one colour, in sRGB: that of its last corner."""
    if mesh.colors is None:
        return mesh.positions
    colors = np.ones_like(mesh.positions)
    colors[mesh.indices] = np.nan_to_num(mesh.per_corner("colors")[:, :3], nan=1)
    return np.hstack([mesh.positions, undo_miscoding("linearized", colors)])


def _value_lines(keyword: str, values: Floats) -> Iterator[str]:
    line = keyword + " %.9g" * values.shape[1] + "\n"  # nine digits tell any two floats apart
    for rows in steps(len(values), _LINES_AT_ONCE, None):
        yield line * len(values[rows]) % tuple(values[rows].ravel().tolist())


def _face_lines(mesh: Mesh) -> Iterator[str]:
    corner, fields = " %d", [mesh.indices]
    for values, own in (mesh.uvs, mesh.uv_indices), (mesh.normals, mesh.normal_indices):
        corner += "/" if values is None else "/%d"
        if values is not None:
            fields.append(mesh.indices if own is None else own)
    corner = corner.rstrip("/")

    sizes, start = face_sizes(mesh), 0
    for faces in steps(mesh.face_count, _LINES_AT_ONCE, None):
        stop = start + int(sizes[faces].sum())
        numbers = np.column_stack([field[start:stop] for field in fields]) + 1
        lines = "".join(f"f{corner * size}\n" for size in sizes[faces].tolist())
        yield lines % tuple(numbers.ravel().tolist())
        start = stop
