"""The fixes that change a mesh or a material. Each names instances by their numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._vectors import unit
from nexttan._geometry._normals import with_unit_normals
from nexttan._geometry._objects import TangentRule
from nexttan._geometry._shipped import Signs
from nexttan._geometry._welding import weld_points
from nexttan.assets._check._checked_use import checked_uses
from nexttan.assets._check._commands import on_file
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._edges import Corners, Edges
from nexttan.assets._check._map_fixes import rebase_map
from nexttan.io._scene import Decoding, Use, is_turned, normal_slots
from nexttan.io.asset import Asset, TangentHolder


@dataclass(frozen=True)
class _AssetFix:
    numbers: frozenset[int]
    image = None

    def command(self, draft: Draft) -> str | None:
        return None

    def _uses(self, draft: Draft) -> Iterator[tuple[Asset, Use]]:
        assert draft.asset
        instances = draft.asset.instances
        return ((draft.asset, instances[number]) for number in sorted(self.numbers))


@dataclass(frozen=True)
class NewTangents(_AssetFix):
    """With `rebases`, the maps that were baked for the old ones follow. With `signs`, only those
    and the invalid tangents are new."""

    rebases: bool = False
    signs: Signs | None = None

    def apply(self, draft: Draft) -> None:
        asset, holders = draft.asset, self._holders(draft)
        assert asset
        if obstacle := next((holder.obstacle for holder in holders if holder.obstacle), ""):
            raise InputError(obstacle)
        numbers = {
            n for n, use in enumerate(asset.instances) if asset.holder_of(use.geometry) in holders
        }
        olds = checked_uses(draft) if self.rebases else []
        for holder in holders:
            asset.set_tangents(holder.geometry, self._rule(draft))
        news = checked_uses(draft) if self.rebases else []
        for image in dict.fromkeys(
            e.image for e in olds if e.number in numbers and e.image is not None
        ):
            old, new = ([each for each in uses if each.image == image] for uses in (olds, news))
            made_in = replace(draft.request.frame, tangents="shipped")
            rebase_map(draft, old, new, made_in if old[0].has_tangents else None)

    def command(self, draft: Draft) -> str | None:
        """`nexttan tangents` does every mesh of a file, and only by MikkTSpace's own rule."""
        assert draft.asset
        if self.rebases or self._rule(draft) != TangentRule():
            return None
        own, possible = self._holders(draft), {h for h in draft.asset.holders if not h.obstacle}
        if own == {holder for holder in possible if not holder.occupant}:
            return on_file(draft.request, ["tangents"], [])
        return on_file(draft.request, ["tangents"], ["--overwrite"]) if own == possible else None

    def action(self) -> str:
        if self.signs == "kept":
            return "replaced the invalid tangents"
        if self.signs:
            return f"{self.signs} the tangents' signs"
        return "computed the tangents" + ", and rebased the maps onto them" * self.rebases

    def _rule(self, draft: Draft) -> TangentRule:
        return draft.request.frame.tangent_rule._replace(signs=self.signs)

    def _holders(self, draft: Draft) -> set[TangentHolder]:
        return {asset.holder_of(use.geometry) for asset, use in self._uses(draft)}


@dataclass(frozen=True)
class UnitNormals(_AssetFix):
    def apply(self, draft: Draft) -> None:
        for asset, use in self._uses(draft):
            asset.set_normals(use.geometry, with_unit_normals(use.mesh).per_corner("normals"))

    def action(self) -> str:
        return "brought the normals to unit length"


@dataclass(frozen=True, eq=False)
class JoinNormals(_AssetFix):
    """Gives the corners on both sides of some edges their mean normal. Tangents follow."""

    #: For each corner to change: its instance's number, its position and normal, and the new one.
    owners: np.ndarray = field(repr=False)
    olds: Floats = field(repr=False)
    news: Floats = field(repr=False)

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    @classmethod
    def across(cls, corners: Corners, edges: Edges) -> "JoinNormals":
        ends = np.concatenate([edges.starts, edges.ends]).ravel()
        owners, olds = corners.owners(ends), np.empty((len(ends), 6), np.float32)
        for lot, own, local in corners.by_lot(ends):
            olds[own] = np.hstack([lot.points(local), lot.surface.own_normals_at(local)])
        places = np.column_stack([corners.objects[owners], weld_points(olds[:, :3])])
        vertices = np.unique(places, axis=0, return_inverse=True)[1].ravel()
        distinct = np.unique(np.column_stack([vertices, olds[:, 3:]]), axis=0)
        sums = np.zeros((len(ends), 3))
        np.add.at(sums, distinct[:, 0].astype(np.intp), distinct[:, 1:])
        numbers = np.array([each.number for each in corners.uses], np.intp)[owners]
        return cls(
            frozenset(numbers.tolist()), numbers, olds, unit(sums[vertices]).astype(np.float32)
        )

    def apply(self, draft: Draft) -> None:
        for number, (asset, use) in zip(sorted(self.numbers), self._uses(draft), strict=True):
            own, normals = self.owners == number, with_unit_normals(use.mesh).per_corner("normals")
            rows = np.vstack(
                [self.olds[own], np.hstack([use.mesh.per_corner("positions"), normals])]
            )
            pairs = weld_points(rows[:, :3]).astype(np.int64) << 32 | weld_points(
                rows[:, 3:].round(4)
            )
            _, firsts, kinds = np.unique(pairs, return_index=True, return_inverse=True)
            news = np.vstack([self.news[own], normals])
            matches = firsts[kinds[own.sum() :]]
            asset.set_normals(
                use.geometry, np.where(matches[:, None] < own.sum(), news[matches], normals)
            )
            if use.mesh.tangents is not None:
                asset.set_tangents(use.geometry, draft.request.frame.tangent_rule)

    def action(self) -> str:
        return "joined the normals across the UV seams"


@dataclass(frozen=True)
class FoldTransform(_AssetFix):
    def apply(self, draft: Draft) -> None:
        for material, asset in {use.material: asset for asset, use in self._uses(draft)}.items():
            if material and material.normal_texture and is_turned(material.normal_texture):
                asset.fold_transform(material)

    def action(self) -> str:
        return "folded the texture's transform into the UVs"


@dataclass(frozen=True)
class SetDecoding(_AssetFix):
    """The parts of `Decoding` that are None stay as the material has them."""

    slot: str
    unpacking: tuple[tuple[float, float, float], tuple[float, float, float]] | None

    def apply(self, draft: Draft) -> None:
        for material, asset in {use.material: asset for asset, use in self._uses(draft)}.items():
            assert material
            old = next(each.texture for each in normal_slots(material) if each.slot == self.slot)
            scale, bias = self.unpacking or (old.scale or (1, 1, 1), old.bias or (0, 0, 0))
            color_space = old.color_space if self.unpacking else "raw"
            asset.set_decoding(material, self.slot, Decoding(scale, bias, color_space))

    def action(self) -> str:
        return (
            "set the material's scale and bias"
            if self.unpacking
            else "made the material read it raw"
        )
