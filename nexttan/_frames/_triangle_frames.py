"""The frames at the corners of some triangles, and the normals that they give in between."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan import _core
from nexttan._base._checks import Floats, Mask, reals, vectors
from nexttan._base._rows import Array, map_rows
from nexttan._frames._engines import BASES, Basis


class ShadingFrames(NamedTuple):
    """What a vertex shader passes on. In a basis without tangents, T and B are dP/du and dP/dv."""

    tangents: Floats
    bitangents: Floats
    normals: Floats
    signs: Floats

    @classmethod
    def of(cls, packed: Floats) -> "ShadingFrames":
        """Views of (..., 10) values."""
        return cls(packed[..., 0:3], packed[..., 3:6], packed[..., 6:9], packed[..., 9])


class TriangleFrames(NamedTuple):
    """All that it takes to apply a map as an engine does."""

    packed: Floats
    """(triangles, 3, 10): T, B, N and the sign."""
    basis: Basis
    matrices: Floats | None = None
    """(triangles, 3, 3): from the space of `packed` to the world, unless that is the world."""
    other_bases: tuple[tuple[Basis, Mask], ...] = ()
    """The triangles that are not in `basis`."""

    @classmethod
    def joined(cls, members: Sequence["TriangleFrames"]) -> "TriangleFrames":
        """Those of several surfaces, with their triangles numbered in turn."""
        if len(members) == 1:
            return members[0]
        counts, bases = [len(m.packed) for m in members], [m.basis for m in members]
        matrices = None
        if any(member.matrices is not None for member in members):
            matrices = np.concatenate([member._all_matrices() for member in members])
        others = [basis for basis in dict.fromkeys(bases) if basis != bases[0]]
        masks = tuple((basis, np.repeat(np.array(bases) == basis, counts)) for basis in others)
        return cls(np.concatenate([m.packed for m in members]), bases[0], matrices, masks)

    def to_world(
        self, m: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
    ) -> Floats:
        """The unit normals that decoded texels, y up, shade with at these places."""
        return self._shade(m, triangles, weights, False, out)

    def to_tangent(
        self, world: ArrayLike, triangles: ArrayLike, weights: ArrayLike, out: Floats | None = None
    ) -> Floats:
        """The inverse of `to_world`. A frame that has no inverse gives flat."""
        return self._shade(world, triangles, weights, True, out)

    def _shade(
        self,
        normals: ArrayLike,
        triangles: ArrayLike,
        weights: ArrayLike,
        inverse: bool,
        out: Floats | None,
    ) -> Floats:
        inputs = {"normals": vectors("normals", normals), **place_rows(triangles, weights)}

        def in_basis(basis: Basis, out: Floats | None = None) -> Floats:
            options = self.packed, self.matrices, len(self.packed), BASES.index(basis), inverse
            return map_rows(_core.change_space_at, inputs, *options, out=out)

        others = [(in_basis(basis), mask) for basis, mask in self.other_bases]
        result = in_basis(self.basis, out)
        for values, mask in others:
            np.copyto(result, values, where=mask[inputs["triangles"]])
        return result

    def _all_matrices(self) -> Floats:
        same = np.broadcast_to(np.eye(3, dtype=np.float32), (len(self.packed), 3, 3))
        return same if self.matrices is None else self.matrices


def place_rows(triangles: ArrayLike, weights: ArrayLike) -> dict[str, Array]:
    numbers = reals("triangles", triangles, np.int32)
    return {"triangles": numbers[..., None], "weights": vectors("weights", weights)}
