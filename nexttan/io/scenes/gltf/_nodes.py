"""The node hierarchy: which meshes a scene shows, and where."""

from collections.abc import Iterator

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._geometry._matrices import product
from nexttan.io.scenes.gltf._accessors import read_floats
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry

#: Each transform's attribute when instanced, and its default.
_TRANSFORMS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def check_hierarchy(root: Entry) -> None:
    """Require the nodes to form trees, so that a walk meets each once."""
    parents = _parents(root)
    rooted: set[int] = set()
    for node in parents:
        trail = set()
        while node in parents and node not in rooted:
            if node in trail:
                raise InputError(f"nodes[{node}] is in a cycle, but nodes must form trees")
            trail.add(node)
            node = parents[node]
        rooted |= trail


def shown_nodes(root: Entry) -> list[tuple[Entry, Doubles]]:
    """Each node of the default scene with its world matrix, parents first."""
    if not root.array("scenes"):
        return all_nodes(root)
    scene = root.item("scenes", root.index("scene", root, "scenes") if "scene" in root else 0)
    return list(_placed(root, scene.indices("nodes", root, "nodes")))


def all_nodes(root: Entry) -> list[tuple[Entry, Doubles]]:
    """The same for those of any scene, or of none."""
    parents = _parents(root)
    return list(_placed(root, [k for k in range(len(root.array("nodes"))) if k not in parents]))


def _placed(root: Entry, tops: list[int]) -> Iterator[tuple[Entry, Doubles]]:
    pending = [(index, np.eye(4)) for index in reversed(tops)]
    seen = set()
    while pending:
        index, parent = pending.pop()
        if index in seen:
            raise InputError(f"nodes[{index}] is in the scene twice, but nodes must form trees")
        seen.add(index)
        node = root.item("nodes", index)
        world = product(parent, _local_matrix(node))
        yield node, world
        pending += [(child, world) for child in reversed(node.indices("children", root, "nodes"))]


def instance_count(root: Entry, node: Entry) -> int:
    """How many times a node draws its mesh."""
    counts = {accessor.integer("count") for accessor in _instancing(root, node).values()}
    if len(counts) > 1:
        raise InputError(f"the instance attributes of {node.path} differ in count")
    return counts.pop() if counts else 1


def instance_matrices(document: Document, node: Entry, world: Doubles) -> list[Doubles]:
    """The world matrix of each instance."""
    accessors = _instancing(document.root, node)
    if not accessors:
        return [world]
    count = instance_count(document.root, node)
    transforms = [
        read_floats(document, accessors[name], len(default)).astype(np.float64)
        if name in accessors
        else np.tile(np.array(default, np.float64), (count, 1))
        for name, default in _TRANSFORMS.items()
    ]
    return list(product(world, _compose(*transforms)))


def _instancing(root: Entry, node: Entry) -> dict[str, Entry]:
    attributes = node.extension("EXT_mesh_gpu_instancing").child("attributes")
    return {name: attributes.follow(name, root, "accessors") for name in attributes.data}


def _parents(root: Entry) -> dict[int, int]:
    parents: dict[int, int] = {}
    for index, node in enumerate(root.items("nodes")):
        for child in node.indices("children", root, "nodes"):
            if child in parents:
                raise InputError(
                    f"nodes[{child}] is a child of both nodes[{parents[child]}] and {node.path}, "
                    "but nodes must form trees, with one parent each and no cycle"
                )
            parents[child] = index
    return parents


def _local_matrix(node: Entry) -> Doubles:
    if "matrix" in node:
        return np.array(node.numbers("matrix", [0] * 16)).reshape(4, 4).T
    return _compose(*(np.array(node.numbers(k.lower(), v)) for k, v in _TRANSFORMS.items()))


@np.errstate(all="ignore")  # invalid transforms are passed on, to be reported
def _compose(translation: Doubles, rotation: Doubles, scale: Doubles) -> Doubles:
    x, y, z, w = rotation.T
    matrix = np.zeros((*translation.shape[:-1], 4, 4))
    columns = [
        [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
        [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
        [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrix[..., :3, :3] = np.array(columns).T * scale[..., None, :]
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix
