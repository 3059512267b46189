"""Meshes from files and to files, whatever the format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._wording import some_of
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._pieces import join
from nexttan._geometry._transform import Transform
from nexttan.io._files import PathLike, blaming
from nexttan.io._formats import WRITERS, for_output
from nexttan.io._limits import DECODED_BYTES, ReadLimits
from nexttan.io._scene import Part, Use
from nexttan.io.asset import open_asset

Named = TypeVar("Named", Part, Use)


def read_scene(
    path: PathLike, *, max_bytes: int = MAX_BYTES, allow_outside: bool = False
) -> list[Part]:
    """The parts of a scene file, each with a name, mesh, matrix and material.

    Parameters
    ----------
    path : path
        A glTF, GLB, OBJ, USD, FBX, PLY or STL file.
    max_bytes : int
        The most that the file may hold or decode to.
    allow_outside : bool
        Whether files that it names may lie outside its own folder.

    Raises
    ------
    FileError
        If the file is missing, damaged or past a limit.

    Examples
    --------
    >>> nt.write_mesh("sail.obj", nt.Mesh([[0, 0, 0], [1, 0, 0], [0, 2, 0]]))
    >>> [(part.name, part.mesh.face_count) for part in nt.read_scene("sail.obj")]
    [('sail', 1)]
    """
    with open_asset(path, ReadLimits(max_bytes, allow_outside)) as asset:
        return [use.part() for use in asset.posed]


def read_mesh(
    path: PathLike,
    *,
    name: str | None = None,
    max_bytes: int = MAX_BYTES,
    allow_outside: bool = False,
) -> Mesh:
    """All that `read_scene` finds, or the parts called `name`, as one mesh in world space.

    Where only some parts have UVs, colours, normals or tangents, the rest get UVs of (0, 0), white,
    and computed normals and tangents. A whole OBJ file keeps its own numbering.

    Parameters
    ----------
    path : path
        A glTF, GLB, OBJ, USD, FBX, PLY or STL file.
    name : str, optional
        ``"body"`` also selects ``"body/arm"``.
    max_bytes : int
        The most that the file may hold or decode to.
    allow_outside : bool
        Whether files that it names may lie outside its own folder.

    Raises
    ------
    FileError
        If the file is missing, damaged or past a limit, or has no such part.
    """
    limits = ReadLimits(max_bytes, allow_outside)
    with open_asset(path, limits) as asset, blaming(path):
        if name is None and (whole := asset.whole_mesh()) is not None:
            return whole
        parts = [use.part() for use in named_parts(asset.posed, name)]
        check_instances(parts, limits)
        return world_mesh(parts)


def write_mesh(path: PathLike, mesh: Mesh) -> None:
    """Write a .obj, .gltf or .glb file. If that fails, a file already there is left whole.

    OBJ keeps polygons and every float, but has no tangents. glTF keeps tangents, but has only
    triangles. UVs are turned to the format's origin. A mesh without normals is written without
    them, and glTF draws such a mesh flat; `Mesh.with_tangents` gives it smooth ones.

    Parameters
    ----------
    path : path
        Its suffix chooses the format.
    mesh : Mesh
        With at least one face.

    Raises
    ------
    InputError
        If the mesh has no faces, or has tangents without a direction.
    FileError
        If the file cannot be written.
    """
    mesh = checked_mesh(mesh)
    if not mesh.face_count:
        raise InputError("mesh has no faces, so there is nothing to write")
    for_output(path, WRITERS)(path, mesh)


def named_parts(parts: list[Named], name: str | None) -> list[Named]:
    """One or more of `parts`: all, or those called `name` or ``name/...``."""
    if not parts:
        raise InputError("has no meshes with faces")
    if name is None:
        return parts
    if found := [part for part in parts if f"{part.name}/".startswith(f"{name}/")]:
        return found
    names = some_of(repr(part.name) for part in parts)
    raise InputError(f"has no part named {name!r}; it has {names}")


def check_instances(parts: Sequence[Part | Use], limits: ReadLimits) -> None:
    """Instances share their mesh, until a job needs each of them in the world."""
    rows = sum(part.mesh.vertex_count + part.mesh.corner_count for part in parts)
    try:
        limits.check_size(DECODED_BYTES * rows)
    except InputError as error:
        raise InputError(f"with every instance placed it {error}") from None


def world_mesh(parts: list[Part]) -> Mesh:
    """The parts placed in the world and joined."""
    return join([_placed(part) for part in parts])


def _placed(part: Part) -> Mesh:
    if np.array_equal(part.matrix, np.eye(4)):
        return part.mesh
    try:
        return Transform(part.matrix).mesh(part.mesh)
    except InputError as error:
        raise InputError(f"the part {part.name!r}: {error}") from error
