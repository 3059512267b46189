"""The uses of an asset as the checks take them: each under one image, in its own space."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._matrices import scales_unevenly
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._transform import Transform, is_sound
from nexttan.assets._check._draft import Draft
from nexttan.assets._drawing import by_image, joined_by_node, nearest_geometry
from nexttan.assets._tiles import tiled
from nexttan.io._scene import NormalSlot, Texture, Use, image_key, normal_slots


@dataclass(frozen=True, eq=False)
class CheckedUse:
    """A geometry under one of its material's images, however often it is placed."""

    number: int
    """Among the asset's instances."""
    use: Use
    """Only the faces under that image, on its UV set."""
    in_node: Geometry
    """The same faces, as a piece of all that their node shows."""
    slot: NormalSlot | None
    layer: int
    """0 for the material's first image. A clearcoat's and a KTX2 alternative come after."""
    drawn_with: Hashable
    """Equal for those that are drawn together in one space, so that they can meet."""
    frame: MapFrame
    """As it was asked for."""
    instances: Sequence[Use] = ()
    """All that show the same geometry and material."""

    @property
    def texture(self) -> Texture | None:
        return self.slot.texture if self.slot else None

    @property
    def image(self) -> Hashable:
        """The key of the image that it reads, or None."""
        return image_key(self.slot.texture) if self.slot and self.has_uvs else None

    @property
    def has_uvs(self) -> bool:
        return self.use.mesh.uvs is not None

    @property
    def has_tangents(self) -> bool:
        return self.use.mesh.tangents is not None

    @cached_property
    def stretch(self) -> Doubles | None:
        """Its uneven scale, if the engine applies a map after that. It neither moves nor mirrors,
        so that float32 loses nothing and corners keep their order."""
        is_after = not self.frame.engine.scaling.startswith("result")
        if self.image is None or not (is_after and scales_unevenly(self.use.matrix)):
            return None
        linear = self.use.matrix[:3, :3]
        linear = linear / np.abs(linear).max() / 8  # cannot overflow
        return np.column_stack([np.sign(np.linalg.det(linear)) * linear, np.zeros(3)])

    @cached_property
    def inverted_at(self) -> list[str]:
        """The names of the instances that mirror, if the engine draws those with green inverted."""
        if not self.frame.as_drawn(self.use.geometry).engine.mirror_inverts_green:
            return []
        return [
            e.name for e in self.instances if is_sound(e.matrix) and Transform(e.matrix).mirrors
        ]

    @cached_property
    def nearest(self) -> Geometry:
        """Its faces alone or in their node: whichever gives tangents nearer to the shipped ones."""
        return nearest_geometry(self.frame, self.use.geometry, self.in_node)

    def triangles(self, frame: MapFrame) -> Mesh:
        is_shipped = frame.tangents == "shipped"
        return frame.triangles(self.use.geometry if is_shipped else self.nearest)

    def in_world(self, point: NDArray[np.floating]) -> tuple[float, ...] | None:
        """To a millionth of the mesh's size, however far from the origin it is."""
        matrix, points = self.use.matrix, self.use.mesh.positions
        with np.errstate(all="ignore"):
            world = matrix[:3] @ np.append(point, 1)
            extent = np.subtract(points.max(), points.min(), dtype=np.float64)
            size = np.abs(matrix[:3, :3]).max() * extent
        if not np.isfinite([*world, size]).all():
            return None
        digits = 6 - int(np.ceil(np.log10(size or 1)))
        return tuple(round(x, digits) + 0.0 for x in world.tolist())


def checked_uses(draft: Draft, numbers: Collection[int] | None = None) -> list[CheckedUse]:
    """Each geometry under each image of each material, or only those of the instances `numbers`.

    What the default scene shows is drawn together. The rest may stand in for it or each other.
    """
    instances, shown = draft.instances, len(draft.asset.shown) if draft.asset else 0
    firsts: dict[object, int] = {}
    alike: dict[int, list[Use]] = {}
    for number, use in enumerate(instances):
        if (numbers is None or number in numbers) and use.mesh.face_count:
            first = firsts.setdefault((use.geometry, use.material), number)
            alike.setdefault(first, []).append(use)
    names = {instances[number].name for number in firsts.values()}
    joined = joined_by_node(use for use in instances if use.name in names)
    found, turns = list[CheckedUse](), Counter[Geometry]()
    for number in firsts.values():
        use = instances[number]
        in_node = joined.get(use.geometry, use.geometry)
        place: tuple[object, ...] = (use.matrix.tobytes(),)
        if number >= shown:
            turns[use.geometry] += 1
            place += (in_node.whole or in_node, turns[use.geometry])
        whole = CheckedUse(number, use, in_node, None, 0, place, draft.request.frame, alike[number])
        found += _layers(whole, draft.request.tile)
    if firsts and not found and numbers is None:
        raise InputError(f"has no UVs in tile {draft.request.tile}")
    return found


def _layers(whole: CheckedUse, tile: int | None) -> Iterator[CheckedUse]:
    use, geometries = whole.use, (whole.use.geometry, whole.in_node)
    slots = normal_slots(use.material)
    slots += [s._replace(texture=other) for s in slots for other in s.texture.alternatives]
    for layer, slot in enumerate(slots):
        cuts = (by_image(each, slot.texture, tile) for each in geometries)
        for (faces, texture), (in_node, _) in zip(*cuts, strict=True):
            yield replace(
                whole,
                use=replace(use, geometry=faces),
                in_node=in_node,
                slot=slot._replace(texture=texture),
                layer=layer,
            )
    if not slots:
        pieces = (tiled(replace(use, geometry=each), Texture(""), tile) for each in geometries)
        for alone, in_node in zip(*pieces, strict=True):
            yield replace(whole, use=alone.use, in_node=in_node.use.geometry)
