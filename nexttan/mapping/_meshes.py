"""What the functions that take a whole mesh have in common."""

from nexttan._checks import Indices
from nexttan._errors import InputError
from nexttan._mesh import Mesh, as_mesh, core_mesh


def checked_mesh(mesh: Mesh) -> Mesh:
    if not isinstance(mesh, Mesh):
        raise InputError(f"mesh is of type {type(mesh).__name__}, but must be a Mesh")
    return as_mesh(mesh)


def face_starts(mesh: Mesh) -> Indices | None:
    """Each face's first corner and then the corner count, or None for triangles."""
    return core_mesh(mesh)[3]  # type: ignore[return-value]
