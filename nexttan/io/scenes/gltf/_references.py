"""Where glTF and its registered extensions hold the numbers of accessors."""

from collections.abc import Iterator, Sequence
from typing import Any

_MESH, _PRIMITIVE = "meshes * extensions", "meshes * primitives *"
_EDGES = f"{_PRIMITIVE} extensions EXT_mesh_primitive_edge_visibility"

#: A star stands for every member of an array or an object.
_PATHS = (
    "skins * inverseBindMatrices",
    "animations * samplers * input",
    "animations * samplers * output",
    f"{_PRIMITIVE} indices",
    f"{_PRIMITIVE} attributes *",
    f"{_PRIMITIVE} targets * *",
    f"{_PRIMITIVE} extensions CESIUM_primitive_outline indices",
    f"{_EDGES} visibility",
    f"{_EDGES} silhouetteNormals",
    f"{_EDGES} lineStrings * indices",
    f"{_MESH} EXT_mesh_manifold manifoldPrimitive indices",
    f"{_MESH} EXT_mesh_manifold manifoldPrimitive attributes *",
    f"{_MESH} EXT_mesh_manifold mergeIndices",
    f"{_MESH} EXT_mesh_manifold mergeValues",
    f"{_MESH} EXT_mesh_primitive_restart primitiveGroups * indices",
    "nodes * extensions EXT_mesh_gpu_instancing attributes *",
)  # The MPEG extensions name only timed accessors of their own, which no primitive frees.


def accessor_references(document: dict[str, Any]) -> Iterator[int]:
    """An accessor's index for each use of it, in a document or in a part of one."""
    return (index for path in _PATHS for index in _numbers_at(document, path.split()))


def _numbers_at(value: Any, path: Sequence[str]) -> Iterator[int]:
    if not path:
        if type(value) is int or (type(value) is float and value.is_integer()):
            yield int(value)
    elif isinstance(value, dict):
        for member in value.values() if path[0] == "*" else [value.get(path[0])]:
            yield from _numbers_at(member, path[1:])
    elif isinstance(value, list) and path[0] == "*":
        for member in value:
            yield from _numbers_at(member, path[1:])
