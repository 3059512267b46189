"""One image on its way through a rebase: decoded, rewritten and encoded again."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._base._progress import Progress
from nexttan._maps._blend import strength
from nexttan._maps._conventions import Green
from nexttan._maps._texels import Channels
from nexttan._rebasing._layout import Layout
from nexttan._rebasing._rewrite import Change, RowReader, rewrite
from nexttan.assets._maps._files import describe_map, doubts, stored_like, with_depth
from nexttan.assets._rebase._plan import Job
from nexttan.assets._rebase._report import RebasedMap, Tally
from nexttan.io._limits import DEFAULT_LIMITS, ReadLimits
from nexttan.io._textures import in_its_asset, texture_bytes, texture_label, texture_map
from nexttan.io.images._formats import parse_texels
from nexttan.io.images._normal_maps import Storage, StoredMap, bands
from nexttan.io.images.oiio import Texels, image_bytes, rescaled

#: If more than this share of a map points into its surface, the map is not what it was taken for.
#: Bakes have well under 1%, and a map read in the wrong space has about half.
_MOST_INWARD = 0.2


class NewImage(NamedTuple):
    report: RebasedMap
    data: bytes
    notes: list[Note]


class Rebaser(NamedTuple):
    """The options of `rebase_asset` that bear on each image."""

    change: Change
    limits: ReadLimits = DEFAULT_LIMITS
    storage: Storage = Storage()
    signed: bool | None = None
    from_green: Green | None = None
    input_channels: Channels | None = None
    input_signed: bool | None = None

    def green_of(self, stated: Green | None) -> Green:
        """How a map is read, whose material states that."""
        before = self.change.before
        return self.from_green or (stated if before.space == "tangent" else None) or before.green

    def stored(self, job: Job) -> StoredMap:
        channels = self.input_channels or (3 if self.change.before.space == "object" else None)
        with in_its_asset(job.slot.texture.path):
            return texture_map(
                job.slot.texture, channels=channels, signed=self.input_signed, limits=self.limits
            )

    def image(
        self,
        job: Job,
        layouts: tuple[Layout, Layout],
        path: Path | None,
        green: Green,
        progress: Progress | None,
    ) -> NewImage:
        """The file for `path`, or else a PNG to go into the asset."""
        texture, name = job.slot.texture, path or Path("map.png")
        tally = Tally(self.change, holds_normals=not job.is_anisotropy)

        def rewritten(read: RowReader) -> Floats:
            return rewrite(read, *layouts, self.change, tally.add, progress)

        if job.is_anisotropy:
            with in_its_asset(texture.path):
                data = texture_bytes(texture, limits=self.limits)
                texels = parse_texels(data, texture_label(texture), limits=self.limits)
            texels = _turned(texels, rewritten)
            with in_its_asset(path):
                storage, data = Storage(8 * texels.itemsize), image_bytes(texels, name)
            return NewImage(tally.report(job, describe_map(name, texels, None, storage)), data, [])

        stored = self.stored(job)
        from_green = self.green_of(job.slot.green)
        normals = rewritten(lambda rows: stored.normals(from_green, rows))
        self._check_outward(texture.name, tally.inward_share)
        storage = self.storage._replace(green=green)
        if path is not None:
            channels, signed = stored_like(
                stored._replace(signed=stored.signed and not stored.evaluated),
                texture_label(texture),
                path,
                bits=storage.bits,
                channels=storage.channels or (3 if self.change.after.space == "object" else None),
                signed=self.signed,
                compression=storage.compression,
            )
            storage = storage._replace(channels=channels, signed=signed)
        storage = with_depth(storage, stored, name)
        written = describe_map(name, normals, stored.packed, storage)
        misread = stored.evaluated or (texture.scale and stored.signed != storage.signed)
        misread = misread or (texture.color_space == "auto" and written.type == "uint8")
        unpacking = "scale 1, bias 0" if storage.signed else "scale 2, bias -1"
        text = f"{name.name} must be read raw, with {unpacking}, and not as {texture.name} is"
        notes = [Note("unpacking-changed", text)] if misread and path else []
        notes += (Note("channel-lost", f"{texture.name}: {lost}") for lost in written.notes)
        notes += (Note("blue-in-doubt", f"{texture.name}: {doubt}") for doubt in doubts(stored))
        with in_its_asset(path):
            data = storage.file_bytes(normals, name, stored.packed)
        return NewImage(tally.report(job, written), data, notes)

    def _check_outward(self, name: str, share: float) -> None:
        if share > _MOST_INWARD:
            doubt = "is it in object space (--from-space object), or no normal map?"
            if self.change.before.space == "object":
                doubt = "is it in object space, and in these axes (--from-axes)?"
            raise InputError(f"{name}: {share:.0%} of it points into the surface; {doubt}")


def _turned(texels: Texels, rewritten: Callable[[RowReader], Floats]) -> Texels:
    """An anisotropy texture. Red and green are a direction in the tangent plane; the rest stays."""
    texels = rescaled(texels, np.uint8 if texels.dtype == np.uint8 else np.uint16)
    if texels.shape[2] < 3:  # grey, perhaps with alpha
        texels = texels[..., [0, 0, 0, 1][: texels.shape[2] + 2]]

    def read(rows: slice) -> Floats:
        directions = rescaled(texels[rows, :, :3], np.float32) * 2 - 1
        directions[..., 2] = 0
        return strength(directions, 1)

    turned, result = rewritten(read), texels.copy()
    for rows in bands(*texels.shape[:2]):
        result[rows, :, :2] = rescaled(turned[rows, :, :2] / 2 + 0.5, texels.dtype)
    return result
