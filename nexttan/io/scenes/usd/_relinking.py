"""Points a layer's asset paths at where a saved asset finds their files."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, UsdUtils

from nexttan._base._notes import Note
from nexttan.io._files import suffix_of
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes.usd._layer_files import exported
from nexttan.io.scenes.usd._paths import UDIM, is_plain_path, link_to, tile_names


class Relinker:
    """A layer that is copied keeps its bytes, unless one of its own links has to change."""

    def __init__(self, delivery: Delivery, new_images: Collection[str]) -> None:
        self.notes: list[Note] = []
        self._delivery = delivery
        self._placed = {delivery.folder / name: delivery.folder / name for name in new_images}

    def relink(self, layer: Any, old: Path, new: Path) -> bool:
        """For a layer that moves from the folder `old` to `new`. Whether any link changed."""
        changed = set()

        def moved(name: str) -> str:
            outer, inner = Ar.SplitPackageRelativePathOuter(name)
            if (link := self._moved(outer, old, new)) == outer:
                return name
            changed.add(name)
            return str(Ar.JoinPackageRelativePath(link, inner)) if inner else link

        UsdUtils.ModifyAssetPaths(layer, moved, keepEmptyPathsInArrays=True)
        return bool(changed)

    def _moved(self, name: str, old: Path, new: Path) -> str:
        if not name or not is_plain_path(name) or (Path(name).anchor and not self._delivery.copies):
            return name
        relative = name.replace("\\", "/")
        source = Path(os.path.normpath(old / relative))
        if not (name.startswith(".") or "<" in name or os.path.lexists(source)):
            # A bare name is left to the resolver's search path, which has the root layer's folder.
            source = Path(os.path.normpath(self._delivery.home / relative))
            if not os.path.lexists(source):
                return name
        target = self._place(source)
        is_right = target == Path(os.path.normpath(new / relative)) and not Path(name).anchor
        return name if is_right else link_to(target, new)

    def _place(self, file: Path) -> Path:
        if file not in self._placed:
            self._placed[file] = self._delivery.folder / self._delivery.name_for(file)  # for cycles
            self._placed[file] = self._first_place(file)
        return self._placed[file]

    def _first_place(self, file: Path) -> Path:
        delivery = self._delivery
        if UDIM in file.name:
            tiles = [str(n) for n, name in tile_names(str(file)).items() if os.path.lexists(name)]
            return delivery.place_set(file, tiles, UDIM)
        if delivery.can_copy(file) and suffix_of(file) == ".mtlx":
            text = f"the files that {file.name} names are not looked for, and so not copied"
            self.notes.append(Note("file-not-copied", text))
        if delivery.can_copy(file) and suffix_of(file) in (".usd", ".usda", ".usdc"):
            layer = Sdf.Layer.OpenAsAnonymous(str(file))
            if layer and self.relink(layer, file.parent, self._placed[file].parent):
                with exported(layer, suffix_of(file), like=file) as changed:
                    return delivery.place(file, changed.read_bytes())
        return delivery.place(file)
