"""An open USD file. Its geometries are its mesh prims, and their material subsets."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pxr import Sdf, Tf, Usd, UsdGeom, UsdUtils

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan._geometry._objects import Geometry
from nexttan.io._files import PathLike
from nexttan.io._scene import Space, Use, has_rare_textures
from nexttan.io.scenes._delivery import Delivery
from nexttan.io.scenes._scene_file import Edits, Saved, SceneFile, TangentHolder
from nexttan.io.scenes.usd._links import named_files
from nexttan.io.scenes.usd._new_images import NewImages
from nexttan.io.scenes.usd._new_normals import plan_normals
from nexttan.io.scenes.usd._new_textures import SlotWriter
from nexttan.io.scenes.usd._save import new_images, save
from nexttan.io.scenes.usd._stage import compose, usd_error
from nexttan.io.scenes.usd._tangents import TangentWriter
from nexttan.io.scenes.usd._uses import UseReader


class UsdFile(SceneFile):
    makes = ("tangents", "normals", "textures", "baked", "decodings", "files", "alone")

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
            "other textures": any(has_rare_textures(m) or m.unread for m in materials),
            "variants": any(prim.HasVariantSets() for prim in prims),
        }
        return [name for name, has in found.items() if has]

    def obstacle(self, edits: Edits) -> str:
        try:
            self._planned_normals(edits)
            self._planned_slots(edits, NewImages(lambda *_: True, "./", self.limits))
        except InputError as error:
            return str(error)
        return ""

    def why_skipped(self, holder: Geometry) -> str:
        return self._tangents.why_skipped(holder)

    def write(self, path: PathLike, edits: Edits, progress: Progress | None) -> Saved:
        """All is planned first, since an edit composes the stages again."""
        delivery = Delivery(self, path, edits, self._opened.path.parent)
        images = new_images(self._opened, path) if edits.textures or edits.decodings else None
        slots, normals = images and self._planned_slots(edits, images), self._planned_normals(edits)
        notes, written = self._tangents.write(edits, progress)
        with Sdf.ChangeBlock():
            for step in normals.values():
                step()
        if slots:
            slots.write()
        return Saved(notes + save(self._opened, delivery, images), written, delivery.written)

    def _planned_slots(self, edits: Edits, images: NewImages) -> SlotWriter:
        slots = SlotWriter(self._opened, self._reader, images)
        if edits.textures or edits.decodings:
            slots.plan(edits)
        return slots

    def _planned_normals(self, edits: Edits) -> dict[Any, Callable[[], None]]:
        steps: dict[Any, Callable[[], None]] = {}
        for whole, normals in edits.normals.items():
            for prim in self._tangents.prims(whole):
                if geometry := self._reader.prim_mesh(prim):
                    steps |= plan_normals(prim, geometry, normals)
        return steps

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
