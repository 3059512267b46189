"""The fixes that change a map's texels. Channels that hold other data stay as they are."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._frames._map_frame import MapFrame
from nexttan._frames._readings import Axes, Reading
from nexttan._maps._conventions import Green
from nexttan._maps._miscoding import Miscoding, undo_miscoding
from nexttan._maps._texels import encode
from nexttan._rebasing._layout import Layout
from nexttan._rebasing._rewrite import Band, Change, rewrite
from nexttan.assets._check._checked_use import CheckedUse, checked_uses
from nexttan.assets._check._commands import convert
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._repairs import repaired
from nexttan.assets._rebase._layouts import Layouts
from nexttan.assets._rebase._plan import User
from nexttan.io._scene import Texture, image_key
from nexttan.io.images._normal_maps import StoredMap, bands
from nexttan.io.images.oiio import Texels, full_scale, rescaled

_PADDING, _TOLERANCE = 16, 2
#: Of a map's texels: where faces that overlap need different values, no map serves them all.
_MOST_CONFLICTS = 0.02


@dataclass(frozen=True)
class _MapFix:
    image: Texture = field(compare=False)
    key: Hashable = field(init=False, repr=False)
    numbers = frozenset[int]()

    def __post_init__(self) -> None:
        vars(self)["key"] = image_key(self.image)

    def apply(self, draft: Draft) -> None:
        draft.set_map(self.image, self.mended(draft.stored(self.image)))

    def mended(self, stored: StoredMap) -> StoredMap:
        raise NotImplementedError

    def command(self, draft: Draft) -> str | None:
        return None


@dataclass(frozen=True)
class Reorient(_MapFix):
    """Red and green hold `axes`, and are to hold x and a y for `green`. Nothing is rounded."""

    axes: Axes
    green: Green

    def mended(self, stored: StoredMap) -> StoredMap:
        places, texels = stored.layout.places[:2], stored.texels.copy()
        signs = np.array(stored.layout.signs[:2])
        for place, column in zip(places, self._matrix().T * np.outer(signs, signs), strict=True):
            source = int(np.flatnonzero(column)[0])
            plane = stored.texels[..., places[source]]
            middle = 0 if stored.signed else full_scale(plane.dtype)
            texels[..., place] = plane if column[source] > 0 else middle - plane
        return stored._replace(texels=texels)

    def command(self, draft: Draft) -> str | None:
        if green := Reading(axes=self.axes).green:
            return convert(draft, self.image, "--from-green", green, "--to-green", self.green)
        return None

    def action(self) -> str:
        (red, swap), (_, green) = self._matrix()
        if swap:
            return f"put x and y back into red and green, which held {self.axes}"
        return "inverted " + " and ".join(["red"] * int(red < 0) + ["green"] * int(green < 0))

    def _matrix(self) -> Floats:
        signs = np.array([1, 1 if self.green == "up" else -1], np.float32)
        return Reading(axes=self.axes).matrix * signs


@dataclass(frozen=True)
class Undo(_MapFix):
    miscoding: Miscoding

    def mended(self, stored: StoredMap) -> StoredMap:
        places = [place for place in stored.layout.places if place < 3]  # alpha has no curve

        def undone(rows: slice) -> Floats:
            return undo_miscoding(
                self.miscoding, rescaled(stored.texels[rows][..., places], np.float32)
            )

        return _with_channels(stored, places, undone)

    def command(self, draft: Draft) -> str | None:
        return convert(draft, self.image, "--undo", self.miscoding)

    def action(self) -> str:
        return "stored z from -1 to 1" if self.miscoding == "unsigned-z" else "undid the sRGB curve"


@dataclass(frozen=True)
class Retag(_MapFix):
    """A map that is written again is always tagged linear."""

    def mended(self, stored: StoredMap) -> StoredMap:
        return stored

    def action(self) -> str:
        return "tagged it as linear"


@dataclass(frozen=True)
class Renormalize(_MapFix):
    def mended(self, stored: StoredMap) -> StoredMap:
        return _with_normals(stored, partial(stored.normals, "up"))

    def command(self, draft: Draft) -> str | None:
        return convert(draft, self.image, "--renormalize")

    def action(self) -> str:
        return "brought every texel to unit length"


@dataclass(frozen=True)
class LimitTilt(_MapFix):
    degrees: int

    def mended(self, stored: StoredMap) -> StoredMap:
        return _with_normals(stored, partial(stored.normals, "up"), max_tilt=self.degrees)

    def command(self, draft: Draft) -> str | None:
        return convert(draft, self.image, "--max-tilt", str(self.degrees))

    def action(self) -> str:
        return f"limited the tilt to {self.degrees} degrees"


@dataclass(frozen=True)
class RebuildZ(_MapFix):
    """The map becomes x, y and z in red, green and blue."""

    def mended(self, stored: StoredMap) -> StoredMap:
        layout, texels = stored.layout, stored.texels
        if stored.compression or {0, 1, 2} & set(layout.data):
            raise InputError("has no channel free for z")
        flat = stored._replace(channels=2) if layout.has_z else stored
        keeps_alpha = texels.shape[2] == 4 and 3 not in layout.places
        room = texels if keeps_alpha else np.zeros((*texels.shape[:2], 3), texels.dtype)
        return _with_normals(stored._replace(texels=room, channels=3), partial(flat.normals, "up"))

    def action(self) -> str:
        return "rebuilt z in blue"


@dataclass(frozen=True)
class Rebase(_MapFix):
    """From the frame that the map was made in into the one that it is drawn in.

    An object-space map is in the world's axes if `is_placed`, and else in each mesh's own.
    """

    source: MapFrame
    is_placed: bool = False

    def apply(self, draft: Draft) -> None:
        uses = [each for each in checked_uses(draft) if each.image == self.key]
        rebase_map(draft, uses, uses, self.source, is_placed=self.is_placed)

    def action(self) -> str:
        source = self.source
        if source.space == "object":
            return f"took it from object space, with the axes {source.axes}, into tangent space"
        return f"rebased it from the {source.basis} basis with {source.tangents} tangents"


def rebase_map(
    draft: Draft,
    olds: Sequence[CheckedUse],
    news: Sequence[CheckedUse],
    source: MapFrame | None,
    *,
    is_placed: bool = False,
) -> None:
    """Make a map shade on `news` as it did on `olds`: in `source`, or as it was drawn there."""
    request, slot = draft.request, olds[0].slot
    assert slot
    green, stored = request.green(slot), draft.stored(slot.texture)
    change = Change(source or request.frame, request.frame, False, None, _PADDING, _TOLERANCE)
    layouts = Layouts(change)

    def layout(uses: Sequence[CheckedUse], frame: MapFrame, like: Layout | None) -> Layout:
        users = [_user(each, is_placed) for each in uses]
        return Layout(layouts.sheets(users, frame, None, as_drawn=frame is not source), like)

    def count(band: Band) -> None:
        counts.update(wrong=int(np.sum(band.errors > _TOLERANCE)), covered=len(band.errors))

    old, counts = layout(olds, change.before, None), Counter[str]()
    read = partial(stored.normals, green if change.before.space == "tangent" else "up")
    normals = rewrite(read, old, layout(news, change.after, old), change, count, None)
    if counts["wrong"] > _MOST_CONFLICTS * counts["covered"]:
        raise InputError("faces that share texels need different values")
    draft.set_map(slot.texture, _with_normals(stored, normals.__getitem__, green))


def _user(checked: CheckedUse, is_placed: bool) -> User:
    assert checked.slot
    matrix = checked.use.matrix if is_placed else np.eye(4)
    use = replace(checked.use, geometry=repaired(checked), matrix=matrix)
    slot = checked.slot._replace(texture=replace(checked.slot.texture, uv_set=None))
    return User(checked.number, use, slot)


def _with_normals(
    stored: StoredMap,
    normals: Callable[[slice], Floats],
    green: Green = "up",
    max_tilt: float | None = None,
) -> StoredMap:
    layout = stored.layout
    places, options = list(layout.places), {"green": green, "max_tilt": max_tilt}

    def encoded(rows: slice) -> Floats:
        return encode(normals(rows), dtype=np.float32, channels=str(layout), **options)[..., places]  # type: ignore[arg-type]

    return _with_channels(stored, places, encoded)


def _with_channels(
    stored: StoredMap, places: list[int], values: Callable[[slice], Floats]
) -> StoredMap:
    """Bytes become 16 bits, so that a second fix does not round twice."""
    is_bytes = stored.texels.dtype == np.uint8
    texels: Texels = rescaled(stored.texels, np.uint16) if is_bytes else stored.texels.copy()
    for rows in bands(*texels.shape[:2]):
        texels[rows][..., places] = rescaled(values(rows), texels.dtype)
    return stored._replace(texels=texels)
