"""Run in Blender: gives the active mesh the corner attributes "tangent" and "tangent_sign"."""

import bpy
import numpy as np
from numpy.typing import DTypeLike, NDArray

import nexttan as nt


def column(
    items: bpy.types.bpy_prop_collection, key: str, dtype: DTypeLike, *width: int
) -> NDArray:
    """One property of every item. With Blender's own dtype, that is a plain copy."""
    values = np.empty((len(items), *width), dtype)
    items.foreach_get(key, values.reshape(-1))
    return values


def tangents_of(mesh: bpy.types.Mesh) -> NDArray[np.float32]:
    """(loops, 4): the tangent and its sign, for the active UV map."""
    if bpy.app.version < (4, 1):
        mesh.calc_normals_split()
    return nt.tangents(
        column(mesh.vertices, "co", np.float32, 3),
        column(mesh.uv_layers.active.data, "uv", np.float32, 2),
        column(mesh.loops, "vertex_index", np.int32),
        normals=column(mesh.loops, "normal", np.float32, 3),
        face_sizes=column(mesh.polygons, "loop_total", np.int32),
        uv_indices="corner",
        normal_indices="corner",
    )


def store(mesh: bpy.types.Mesh, name: str, kind: str, key: str, values: NDArray) -> None:
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])
    mesh.attributes.new(name, kind, "CORNER").data.foreach_set(key, values.ravel())


def main() -> None:
    active = bpy.context.active_object
    if not active or active.type != "MESH" or active.mode != "OBJECT" or not active.data.uv_layers:
        raise RuntimeError("select a mesh that has a UV map, in Object Mode")
    tangents = tangents_of(active.data)
    store(active.data, "tangent", "FLOAT_VECTOR", "vector", tangents[:, :3])
    store(active.data, "tangent_sign", "FLOAT", "value", tangents[:, 3])


if __name__ == "__main__":
    main()
