"""The files that a bake writes."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nexttan._baking._result import Bake, check_room
from nexttan._base._errors import FileError, InputError
from nexttan._maps._conventions import Green, MapSpace
from nexttan.assets._bake._plan import PlannedMap
from nexttan.io._files import PathLike, blaming, refuse_input, replacing, require_folder
from nexttan.io._formats import for_output
from nexttan.io.images._formats import WRITTEN_SUFFIXES
from nexttan.io.images._normal_maps import Storage
from nexttan.io.images.oiio import image_bytes

#: Whether each suffix stands for an asset, not an image.
_IS_ASSET = {**dict.fromkeys(WRITTEN_SUFFIXES, False), ".gltf": True, ".glb": True}
_FLOAT_SUFFIXES = dict.fromkeys((".exr", ".tif", ".tiff"))


@dataclass(frozen=True)
class BakedMap:
    """One map: where it went, the distances of its rays, and counts of its texels."""

    path: Path
    material: str | None
    tile: int
    green: Green
    front: float
    back: float
    covered: int
    missed: int
    overlapped: int


class Outputs:
    """The outputs. They take their names when `written` is left, and only if all went well."""

    def __init__(
        self, destination: PathLike, height: PathLike | None, storage: Storage, space: MapSpace
    ) -> None:
        self.is_asset = for_output(destination, _IS_ASSET)
        self.written = ExitStack()
        self.embedded: list[tuple[PlannedMap, bytes]] = []
        self._destination, self._height, self._storage = Path(destination), height, storage
        if height is not None:
            for_output(height, _FLOAT_SUFFIXES)
        is_plain = storage.channels in (None, 3) and storage.bits != 32 and not storage.signed
        if self.is_asset and not (space == "tangent" and is_plain):
            raise InputError(
                "glTF has only tangent-space maps with three unsigned channels of 8 or 16 bits; "
                "bake to an image instead"
            )
        self._image_name = (
            self._destination.with_suffix(".png") if self.is_asset else self._destination
        )
        # Wrong options and missing folders are better found before the bake than after it.
        check_room(destination, space, storage)
        storage.file_bytes([[[0.0, 0.0, 1.0]]], self._image_name)
        for path in filter(None, (destination, height)):
            require_folder(path)

    def refuse_clashes(self, plan: list[PlannedMap], inputs: set[Path]) -> None:
        if self._height is not None and Path(self._height).resolve() == self._destination.resolve():
            raise FileError(f"{self._height}: is named for both the normals and the heights")
        for planned in plan:
            refuse_input(self._path(planned), inputs)
            if self._height is not None:
                refuse_input(planned.path(self._height), inputs)

    def add(self, planned: PlannedMap, result: Bake) -> BakedMap:
        green: Green = "up" if self.is_asset else result.green
        path = self._path(planned)
        storage = self._storage._replace(green=green)
        data = storage.file_bytes(result.normals, planned.path(self._image_name))
        if self.is_asset:
            self.embedded.append((planned, data))
        else:
            self._write(path, data)
        if self._height is not None:
            self._write(planned.path(self._height), image_bytes(result.height, self._height))
        masks = result.covered, result.missed, result.overlapped
        material = None if planned.material is None else planned.material.name
        counts = (int(np.count_nonzero(mask)) for mask in masks)
        return BakedMap(path, material, planned.tile, green, result.front, result.back, *counts)

    def _path(self, planned: PlannedMap) -> Path:
        return self._destination if self.is_asset else planned.path(self._destination)

    def _write(self, path: Path, data: bytes) -> None:
        with blaming(path):
            self.written.enter_context(replacing(path)).write_bytes(data)
