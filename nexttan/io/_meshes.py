"""Meshes from files and to files, whatever the format."""

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._wording import some_of
from nexttan._geometry._mesh import Mesh, checked_mesh
from nexttan._geometry._pieces import join
from nexttan._geometry._transform import Transform
from nexttan.io._files import PathLike, blaming, checked_max_bytes
from nexttan.io._formats import READERS, WRITERS, for_input, for_output
from nexttan.io._scene import Part


def read_scene(
    path: PathLike, *, max_bytes: int = MAX_BYTES, allow_outside: bool = False
) -> list[Part]:
    """The parts of a glTF, GLB, OBJ or USD file, each with a name, mesh, matrix and material.

    Parameters
    ----------
    max_bytes : int
        The most that the file may hold or decode to.
    allow_outside : bool
        Whether files that it names may lie outside its own folder.

    Examples
    --------
    >>> nt.write_mesh("sail.obj", nt.Mesh([[0, 0, 0], [1, 0, 0], [0, 2, 0]]))
    >>> [(part.name, part.mesh.face_count) for part in nt.read_scene("sail.obj")]
    [('sail', 1)]
    """
    max_bytes = checked_max_bytes(max_bytes)
    return for_input(path, READERS).parts(path, max_bytes=max_bytes, allow_outside=allow_outside)


def read_mesh(
    path: PathLike,
    *,
    name: str | None = None,
    max_bytes: int = MAX_BYTES,
    allow_outside: bool = False,
) -> Mesh:
    """All that `read_scene` finds, or the parts called `name`, as one mesh in world space.

    ``name="body"`` also selects ``"body/arm"``. Where only some parts have UVs, normals or
    tangents, the rest get UVs of (0, 0) and computed normals and tangents. A whole OBJ file keeps
    its own numbering of vertices and faces.
    """
    max_bytes = checked_max_bytes(max_bytes)
    whole = for_input(path, READERS).whole
    if whole is not None and name is None:
        return whole(path, max_bytes=max_bytes)
    parts = read_scene(path, max_bytes=max_bytes, allow_outside=allow_outside)
    with blaming(path):
        return world_mesh(named_parts(parts, name))


def write_mesh(path: PathLike, mesh: Mesh) -> None:
    """Write a .obj, .gltf or .glb file. If that fails, a file already there is left whole.

    OBJ keeps polygons and every float, but has no tangents. glTF keeps tangents, but has only
    triangles. UVs are turned to the format's origin.
    """
    mesh = checked_mesh(mesh)
    if not mesh.face_count:
        raise InputError("mesh has no faces, so there is nothing to write")
    for_output(path, WRITERS)(path, mesh)


def named_parts(parts: list[Part], name: str | None) -> list[Part]:
    """One or more of `parts`: all, or those called `name` or ``name/...``."""
    if not parts:
        raise InputError("has no meshes with faces")
    if name is None:
        return parts
    if found := [part for part in parts if f"{part.name}/".startswith(f"{name}/")]:
        return found
    names = some_of(repr(part.name) for part in parts)
    raise InputError(f"has no part named {name!r}; it has {names}")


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
