"""The check for functions that take a whole mesh and no loose arrays."""

from nexttan._errors import InputError
from nexttan._mesh import Mesh, as_mesh


def checked_mesh(mesh: Mesh) -> Mesh:
    if not isinstance(mesh, Mesh):
        raise InputError(f"mesh is of type {type(mesh).__name__}, but must be a Mesh")
    return as_mesh(mesh)
