"""An open USD file. Its geometries are its mesh prims, and their material subsets."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pxr import Tf, Usd, UsdGeom, UsdUtils

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan.io._files import PathLike
from nexttan.io._scene import Space, Use
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder
from nexttan.io.scenes.usd._links import named_files
from nexttan.io.scenes.usd._new_textures import SlotWriter
from nexttan.io.scenes.usd._save import new_images, save
from nexttan.io.scenes.usd._stage import compose, usd_error
from nexttan.io.scenes.usd._tangents import TangentWriter
from nexttan.io.scenes.usd._uses import UseReader


class UsdFile(SceneFile):
    def load(self) -> None:
        self._opened = compose(self.path, self.limits)
        self._reader = UseReader(self._opened, self.geometry, self.notes)
        stage = self._opened.stage
        has_units = UsdGeom.StageHasAuthoredMetersPerUnit(stage)
        metres = UsdGeom.GetStageMetersPerUnit(stage) if has_units else None
        self.space = Space(metres, "z" if UsdGeom.GetStageUpAxis(stage) == "Z" else "y")

    def shown(self) -> list[Use]:
        return self._reader.shown

    def hidden(self) -> list[Use]:
        return self._reader.hidden()

    def holders(self) -> list[TangentHolder]:
        return self._tangents.holders()

    def files(self) -> set[Path]:
        return self._files

    def left_out(self) -> list[str]:
        def moves(prim: Any) -> bool:
            return any(each.GetNumTimeSamples() > 1 for each in prim.GetAuthoredAttributes())

        stage = self._opened.stage
        prims = list(stage.Traverse())
        prims += [prim for top in stage.GetPrototypes() for prim in Usd.PrimRange(top)]
        materials = {use.material for use in self.shown() if use.material}
        kinds = {prim.GetTypeName() for prim in prims}
        found = {
            "skins": "Skeleton" in kinds,
            "morph targets": "BlendShape" in kinds,
            "animation": any(map(moves, prims)),
            "other textures": any(m.other_textures or m.unread for m in materials),
            "variants": any(prim.HasVariantSets() for prim in prims),
        }
        return [name for name, has in found.items() if has]

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        files: dict[str, bytes] = {}
        if edits.textures:
            images = new_images(self._opened, path)
            textures, files = SlotWriter(self._opened, self._reader, images), images.files
            textures.plan(edits.textures)
        notes, written = self._tangents.write(edits.tangents, progress)
        if edits.textures:
            textures.write()
        return Saved(notes + save(self._opened, path, files), written)

    def close(self) -> None:
        """While a layer is held, USD hands it to whoever opens that file, without reading it."""
        vars(self).pop("_tangents", None)
        if "_reader" in vars(self):
            self._reader.close()
            self._opened.stage, self._opened.layers = None, []

    @contextmanager
    def reading(self) -> Iterator[None]:
        # While it lives, USD does not print them.
        warnings = UsdUtils.CoalescingDiagnosticDelegate()
        with super().reading():
            try:
                yield
            except Exception as error:
                # USD would hand a later call the layers that a traceback keeps open, unread.
                traceback.clear_frames(error.__traceback__)
                raise _in_own_words(error) from None
            finally:
                del warnings

    @cached_property
    def _files(self) -> set[Path]:
        return self._opened.files | named_files(self._opened.layers)

    @cached_property
    def _tangents(self) -> TangentWriter:
        return TangentWriter(self._opened, self._reader, self.names)


def _in_own_words(error: Exception) -> Exception:
    if isinstance(error, Tf.ErrorException):
        try:
            return usd_error(error)
        except UnicodeDecodeError as garbled:
            error = garbled
    if isinstance(error, UnicodeDecodeError):  # pxr decodes the file's text as it hands it over
        near = error.object[max(0, error.start - 20) : error.end + 20]
        return InputError(f"holds text that is not UTF-8, in {near!r}")
    return error
