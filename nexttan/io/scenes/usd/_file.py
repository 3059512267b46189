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
from nexttan.io._scene import Space, Use, image_paths, textures_of
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder
from nexttan.io.scenes.usd._save import save
from nexttan.io.scenes.usd._stage import compose, usd_error
from nexttan.io.scenes.usd._tangents import TangentWriter
from nexttan.io.scenes.usd._uses import UseReader


class UsdFile(SceneFile):
    def load(self) -> None:
        self._open = compose(self.path, self.limits)
        self._reader = UseReader(self._open, self.geometry)
        stage = self._open.stage
        has_units = UsdGeom.StageHasAuthoredMetersPerUnit(stage)
        metres = UsdGeom.GetStageMetersPerUnit(stage) if has_units else None
        self.space = Space(metres, "z" if UsdGeom.GetStageUpAxis(stage) == "Z" else "y")

    def shown(self) -> list[Use]:
        return self._shown

    def holders(self) -> list[TangentHolder]:
        return self._tangents.holders()

    def files(self) -> set[Path]:
        textures = (
            t for material in self._reader.materials() for t in textures_of(material).values()
        )
        return self._open.files | {path for texture in textures for path in image_paths(texture)}

    def left_out(self) -> list[str]:
        def moves(prim: Any) -> bool:
            return any(each.GetNumTimeSamples() > 1 for each in prim.GetAuthoredAttributes())

        stage = self._open.stage
        prims = list(stage.Traverse())
        prims += [prim for top in stage.GetPrototypes() for prim in Usd.PrimRange(top)]
        kinds = {prim.GetTypeName() for prim in prims}
        found = {
            "skins": "Skeleton" in kinds,
            "morph targets": "BlendShape" in kinds,
            "animation": any(map(moves, prims)),
            "other textures": any(m.other_textures or m.unread for m in self._reader.materials()),
        }
        return [name for name, has in found.items() if has]

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        if edits.textures:
            raise InputError("new textures cannot be put into USD; write an image, or a .glb")
        notes, written = self._tangents.write(edits.tangents, progress)
        return Saved(notes + save(self._open, path), written)

    def close(self) -> None:
        if "_open" in vars(self):
            self._open.stage = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        warnings = (
            UsdUtils.CoalescingDiagnosticDelegate()
        )  # while it lives, USD does not print them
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
    def _shown(self) -> list[Use]:
        return self._reader.shown()

    @cached_property
    def _tangents(self) -> TangentWriter:
        return TangentWriter(self._open, self._reader, self.names)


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
