"""The files that a bake writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nexttan._baking._error import Deviation
from nexttan._baking._result import Bake, check_room, map_bytes
from nexttan._baking._settings import BakeSettings, MapName
from nexttan._baking.passes._pass import ValueRange
from nexttan._base._errors import FileError, InputError
from nexttan._maps._channel_layout import as_layout
from nexttan._maps._conventions import Green
from nexttan.assets._bake._asset import Carrier, EmbeddedMap
from nexttan.assets._bake._plan import PlannedMap
from nexttan.io._export import EXPORTS
from nexttan.io._files import PathLike, blaming, refuse_input, replacing, require_folder
from nexttan.io._formats import SCENE_FORMATS, for_input, for_output
from nexttan.io.images._formats import WRITTEN_SUFFIXES, written_format
from nexttan.io.images._normal_maps import Storage
from nexttan.io.images.oiio import image_bytes

_FLOAT_SUFFIXES = dict.fromkeys((".exr", ".tif", ".tiff"))


@dataclass(frozen=True)
class BakedMap:
    """One map: where it went, the distances of its rays, and counts of its texels.

    Attributes
    ----------
    path
        The file that holds the map.
    material, tile
        The material and the UDIM tile that it is for.
    green
        Which way its green points.
    front, back
        How far outside the low mesh the rays started, and how far inside they ended.
    covered, missed, overlapped
        How many texels the masks of these names in `nt.Bake` mark.
    name
        The kind of map, such as "normal" or "ao".
    range
        What black and white stand for in each channel, if it has units and is stored as integers.
    error
        For a normal map: how far the mapped low mesh is from the high one.
    """

    path: Path
    material: str | None
    tile: int
    green: Green
    front: float
    back: float
    covered: int
    missed: int
    overlapped: int
    name: MapName = "normal"
    range: ValueRange | None = None
    error: Deviation | None = None


class Outputs:
    """The outputs. They take their names when `written` is left, and only if all went well."""

    def __init__(
        self,
        low: PathLike,
        destination: PathLike,
        height: PathLike | None,
        storage: Storage,
        settings: BakeSettings,
    ) -> None:
        scenes = (*EXPORTS, *for_input(low, SCENE_FORMATS).written_as)
        kinds = dict.fromkeys(WRITTEN_SUFFIXES, False) | dict.fromkeys(scenes, True)
        self.is_asset = for_output(destination, kinds)
        self.written = ExitStack()
        self.embedded: list[EmbeddedMap] = []
        self._destination, self._height, self._storage = Path(destination), height, storage
        self._image = self._destination.with_suffix(".png") if self.is_asset else self._destination
        # Wrong options and missing folders are better found before the bake than after it.
        if height is not None:
            for_output(height, _FLOAT_SUFFIXES)
        is_plain = (
            as_layout(storage.channels or 3) == as_layout(3)
            and storage.bits != 32
            and not storage.signed
        )
        if self.is_asset and not (settings.space == "tangent" and is_plain):
            raise InputError(
                "an asset takes only tangent-space maps with three unsigned channels of 8 or 16 "
                "bits; bake to an image instead"
            )
        check_room(destination, settings.space, storage)
        storage.file_bytes([[[0.0, 0.0, 1.0]]], self._image)
        for path in filter(None, (destination, height)):
            require_folder(path)

    def expect(
        self, plan: list[PlannedMap], names: Sequence[MapName], carrier: Carrier, inputs: set[Path]
    ) -> None:
        """Learn what is to come, and refuse it if it would replace an input or another output."""
        self._names, self._green, self._embeds = names, carrier.green, carrier.takes
        if self._height is not None and Path(self._height).resolve() == self._destination.resolve():
            raise FileError(f"{self._height}: is named for both the normals and the heights")
        if self.is_asset:
            refuse_input(self._destination, inputs)
        taken: set[str] = set()
        for path in (path for planned in plan for path in self._images(planned)):
            refuse_input(path, inputs)
            if (key := str(path.resolve()).casefold()) in taken:
                raise FileError(f"{path}: two maps would have this name; rename a material or file")
            taken.add(key)

    def add(self, planned: PlannedMap, result: Bake) -> list[BakedMap]:
        """Store the maps of one tile."""
        if self._height is not None:
            self._write(planned.path(self._height), image_bytes(result.height, self._height))
        masks = result.covered, result.missed, result.overlapped
        material = None if planned.material is None else planned.material.name
        counts = (int(np.count_nonzero(mask)) for mask in masks)
        place = self._destination, material, planned.tile
        common = BakedMap(*place, self._green, result.front, result.back, *counts)  # type: ignore[arg-type]
        return [self._add(planned, result, replace(common, name=name)) for name in self._names]

    def staged(self, path: PathLike) -> Path:
        """Where to write what is to have this name in the end."""
        with blaming(path):
            return self.written.enter_context(replacing(path))

    def _add(self, planned: PlannedMap, result: Bake, baked: BakedMap) -> BakedMap:
        name, path = baked.name, self._image_path(planned, baked.name)
        storage = self._storage._replace(green=baked.green)
        if path.suffix != self._image.suffix:
            storage = Storage(green=baked.green)
        data = map_bytes(result, name, storage, path)
        if self._embeds(name):
            self.embedded.append(EmbeddedMap(planned, name, data, self._destination.stem))
        else:
            self._write(path, data)
            baked = replace(baked, path=path)
        if name == "normal":
            return replace(baked, error=result.error)
        is_float = np.dtype(Storage(storage.bits).type(path)).kind == "f"
        ends = None if is_float else dict(result.ranges).get(name)
        return replace(baked, range=ends, green=baked.green if name == "bent" else "up")

    def _images(self, planned: PlannedMap) -> Iterator[Path]:
        names = self._names
        yield from (self._image_path(planned, name) for name in names if not self._embeds(name))
        if self._height is not None:
            yield planned.path(self._height)

    def _image_path(self, planned: PlannedMap, name: MapName) -> Path:
        """A format that is compressed for normals has the other maps beside it as PNG."""
        if name == "normal":
            return planned.path(self._image)
        path = planned.path(self._image, f"_{name}")
        return path.with_suffix(".png") if written_format(path).blocks else path

    def _write(self, path: Path, data: bytes) -> None:
        staged = self.staged(path)
        with blaming(path):
            staged.write_bytes(data)
