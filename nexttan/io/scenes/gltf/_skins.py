"""Where a skin puts its meshes. glTF ignores the transform of a skinned mesh's own node.

In the bind pose every joint moves its vertices by the same matrix, which is then the placement.
Tangents and normal maps belong to that pose, so a skin in another one is named, and is
applied only for those who ask.
"""

from functools import cached_property

import numpy as np

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._geometry._matrices import product
from nexttan.io.scenes.gltf._accessors import FLOAT, read_components, read_floats
from nexttan.io.scenes.gltf._document import Document
from nexttan.io.scenes.gltf._json import Entry, quoted
from nexttan.io.scenes.gltf._nodes import all_nodes

#: How far joints may disagree, as a share of the skeleton's size. Exporters round in float32.
_TOLERANCE = 1e-3


class SkinPlacer:
    """Adds to `notes` for each skin that is posed."""

    def __init__(self, document: Document, notes: list[Note]) -> None:
        self._document, self._root, self._notes = document, document.root, notes
        self._placements: dict[str, Doubles] = {}
        #: The joints' matrices of each skin that is posed.
        self._poses: dict[str, Doubles] = {}

    def matrix(self, node: Entry, world: Doubles) -> Doubles:
        """What places the mesh of a node whose own world matrix is `world`."""
        if "skin" not in node or not self._weighted(node):
            return world
        skin = node.follow("skin", self._root, "skins")
        if skin.path not in self._placements:
            self._placements[skin.path] = self._placement(skin)
        return self._placements[skin.path]

    def pose(self, node: Entry) -> Doubles | None:
        """What each joint does to a node's mesh before `matrix` places it, if they differ."""
        if "skin" not in node or not self._weighted(node):
            return None
        path = node.follow("skin", self._root, "skins").path
        if path not in self._poses or not np.isfinite(self._poses[path]).all():
            return None
        placement = self._placements[path]
        if np.linalg.det(placement) == 0:
            return None
        undone = np.linalg.inv(placement).astype(np.float64)
        return product(undone, self._poses[path])

    def _placement(self, skin: Entry) -> Doubles:
        paths = [f"nodes[{index}]" for index in skin.indices("joints", self._root, "nodes")]
        if not paths:
            raise skin.wrong("joints", "an array of at least one node")
        ranks, worlds = map(np.array, zip(*map(self._nodes.__getitem__, paths), strict=True))
        matrices = product(worlds, self._inverse_binds(skin, len(paths)))
        with np.errstate(invalid="ignore"):
            order, size = np.argsort(ranks), float(np.ptp(worlds[:, :3, 3], axis=0).max())
        if _differ(matrices, size) and (used := self._used_joints(skin, len(paths))).any():
            order = order[used[order]]
            if _differ(matrices[order], size):
                text = (
                    f"the skin {quoted(skin.text('name', skin.path))} is posed; its meshes are "
                    "read in their bind pose, and placed by their first joint"
                )
                self._notes.append(Note("skin-posed", text))
                self._poses[skin.path] = matrices
        placement: Doubles = matrices[order[0]]
        return placement

    def _inverse_binds(self, skin: Entry, count: int) -> Doubles:
        if "inverseBindMatrices" not in skin:
            return np.eye(4)
        accessor = skin.follow("inverseBindMatrices", self._root, "accessors")
        accessor.option("type", ["MAT4"])
        accessor.option("componentType", [FLOAT])
        if accessor.integer("count") < count:
            raise accessor.wrong("count", f"at least {count}, the joints of {skin.path}")
        columns = read_components(self._document, accessor, slice(count))
        return columns.reshape(-1, 4, 4).swapaxes(1, 2).astype(np.float64)

    def _used_joints(self, skin: Entry, count: int) -> Mask:
        """Those with some weight. A rig's controls have none, and may stand anywhere."""
        used = np.zeros(count, bool)
        pairs = {
            (
                table.index(key, self._root, "accessors"),
                table.index(weights, self._root, "accessors"),
            )
            for node in self._wearers[skin.path]
            for table in self._weighted(node)
            for key in table.data
            if (weights := key.replace("JOINTS_", "WEIGHTS_")) != key and weights in table
        }
        for pair in sorted(pairs):
            joints, shares = (self._read(self._root.item("accessors", index)) for index in pair)
            if len(joints) != len(shares):
                raise InputError(f"the joints and weights in accessors{list(pair)} differ in count")
            used |= np.isin(np.arange(count), joints[shares > 0])
        return used

    def _read(self, accessor: Entry) -> Floats:
        self._document.spend(16 * accessor.integer("count"), accessor.path)
        return read_floats(self._document, accessor, 4)

    def _weighted(self, node: Entry) -> list[Entry]:
        """The attributes of those primitives of a node that have joints."""
        primitives = node.follow("mesh", self._root, "meshes").items("primitives")
        return [table for p in primitives if "JOINTS_0" in (table := p.child("attributes"))]

    @cached_property
    def _nodes(self) -> dict[str, tuple[int, Doubles]]:
        """Each one's rank, with parents first, and its world matrix."""
        return {n.path: (rank, world) for rank, (n, world) in enumerate(all_nodes(self._root))}

    @cached_property
    def _wearers(self) -> dict[str, list[Entry]]:
        wearers: dict[str, list[Entry]] = {}
        for node in self._root.items("nodes"):
            if "skin" in node and "mesh" in node:
                wearers.setdefault(node.follow("skin", self._root, "skins").path, []).append(node)
        return wearers


@np.errstate(all="ignore")  # invalid transforms are passed on, to be reported
def _differ(matrices: Doubles, size: float) -> bool:
    gaps, scale = np.abs(matrices - matrices[0]), np.abs(matrices[0, :3, :3]).max()
    turns, shifts = gaps[:, :3, :3].max(), gaps[:, :3, 3].max()
    return bool(turns > _TOLERANCE * scale or shifts > _TOLERANCE * (size or scale))
