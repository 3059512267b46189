"""What is wrong with a map's values, whatever it is put on.

The test is the length of the stored vectors: the right reading makes them unit length.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._progress import steps
from nexttan._base._vectors import dots, unit
from nexttan._frames._map_frame import MapFrame
from nexttan._geometry._transform import Transform, is_sound
from nexttan._maps._miscoding import MISCODINGS, Miscoding, undo_miscoding
from nexttan._maps._texels import decode
from nexttan.assets._check._commands import rebase_lone_map, to_png
from nexttan.assets._check._faults import Diagnosis, Fix
from nexttan.assets._check._findings import Code, Finding, Severity
from nexttan.assets._check._lots import Lot
from nexttan.assets._check._map_fixes import LimitTilt, Rebase, RebuildZ, Renormalize, Undo
from nexttan.assets._check._maps import LoadedMap
from nexttan.assets._check._repairs import turns
from nexttan.assets._check._request import Request
from nexttan.io._scene import Texture, image_key

_SAMPLES = 1 << 16
_UNIT, _OFF_UNIT = 0.03, 0.1  # lengths this near 1 fit a reading; this far, they are wrong
_BELOW = -0.05  # z that rounding and lossy compression do not explain
_OFF_CENTRE = 0.25  # the median x and y of a tangent-space map are nearer 0 than this
#: The mean cosine between an object-space map and its mesh's normals is at least this.
_FOLLOWS = 0.75
_SOME_BELOW = 0.01  # of the texels
_UNSEEN = 0.5  # degrees, on average
_EXPORT_AGAIN = "bake or export the map again"
_UNMANAGED = "export the map again as data, without colour management"
#: Where the sRGB curve puts a flat normal, and the degrees from there and from +z.
_SRGB_FLAT, _NEAR_FLAT, _SRGB_TILT = (0.471, 0.471, 1), 6, 33.7

_MISCODED: dict[Miscoding, tuple[Code, str]] = {
    "srgb": ("srgb-encoded", "were sRGB-encoded like colours, so flat is near (188, 188, 255)"),
    "linearized": ("srgb-encoded", "were decoded from sRGB, so flat is near (55, 55, 255)"),
    "unsigned-z": ("z-unsigned", "hold z from 0 to 1 in blue, which shaders read from -1 to 1"),
}


class SampledMap(NamedTuple):
    """`vectors` is a sample of the texels in use, from -1 to 1 and not normalised."""

    request: Request
    texture: Texture
    loaded: LoadedMap
    lots: Sequence[Lot]
    vectors: Floats

    @classmethod
    def of(
        cls, request: Request, texture: Texture, loaded: LoadedMap, lots: Sequence[Lot]
    ) -> "SampledMap":
        return cls(request, texture, loaded, lots, _sample(loaded))

    def diagnosis(
        self,
        code: Code,
        severity: Severity,
        text: str,
        advice: str,
        fix: Fix | None = None,
        degrees: float | None = None,
    ) -> Diagnosis:
        """About every texel."""
        count = self.loaded.size[0] * self.loaded.size[1]
        message = f"its {count:,} texels {text}"
        if degrees is not None:
            degrees = round(degrees, 1)
            message += f"; normals are off by {degrees:.1f} degrees on average"
        finding = Finding(code, severity, message, advice, (self.loaded.name,), count, degrees)
        return Diagnosis(finding, ((fix,),) if fix else (), frozenset([image_key(self.texture)]))


def texel_faults(image: SampledMap) -> tuple[list[Diagnosis], bool]:
    """The faults, and whether the map decodes to the normals that were meant."""
    if not len(image.vectors):
        return [_not_a_map(image)], False
    if not image.loaded.stored.layout.has_z:
        x, y = image.vectors[:, 0], image.vectors[:, 1]
        if not _is_centred(image.vectors) or np.mean(x * x + y * y > 1.2) > 0.1:
            return [_not_a_map(image)], False
        return [_two_channels(image)], True
    if found := _miscoded(image) or _wrong_kind(image) or _white_blue(image):
        return [found], found.finding.code in ("z-unsigned", "two-channels")  # x and y are right
    return list(_stray_texels(image)), True


def _miscoded(image: SampledMap) -> Diagnosis | None:
    """Only texels that two readings disagree about can tell them apart."""
    if image.loaded.stored.signed:
        return None
    stored = image.vectors
    for miscoding in MISCODINGS:
        meant = 2 * undo_miscoding(miscoding, (stored + 1) / np.float32(2)) - 1
        if miscoding == "unsigned-z":
            is_so = _is_centred(stored) and _fits_better(meant, stored)
        else:
            is_so = not _is_centred(stored) and _is_plainly_a_map(meant)
        if is_so:
            code, text = _MISCODED[miscoding]
            fix, errors = Undo(image.texture, miscoding), turns(stored, meant)
            severity: Severity = "error"
            if code == "z-unsigned":  # it leaves gentle slopes nearly as they are
                severity = "warning" if np.percentile(errors, 99) > 2 else "info"
            return image.diagnosis(code, severity, text, _UNMANAGED, fix, float(errors.mean()))
    if np.mean(turns(stored, _SRGB_FLAT) < _NEAR_FLAT) > 0.5 and stored.std(axis=0).max() > 0.005:
        text = "were sRGB-encoded like colours and then normalised, so flat is near (178, 178, 233)"
        return image.diagnosis("srgb-encoded", "error", text, _UNMANAGED, degrees=_SRGB_TILT)
    return None


def _wrong_kind(image: SampledMap) -> Diagnosis | None:
    vectors = image.vectors
    upright = vectors[:, 2] > np.hypot(vectors[:, 0], vectors[:, 1])  # within 45 degrees of +z
    is_unit = np.mean(_length_errors(vectors) < _UNIT) > 0.7
    turned_away = np.mean(vectors[:, 2] < _BELOW) > 0.1 and upright.mean() < 0.5
    if is_unit:
        if not turned_away and (np.median(vectors[:, 2]) > 0.5 or _is_centred(vectors)):
            return _object_space_panel(image)
        if vectors.std(axis=0).max() > 0.1:  # one plain colour is unit length by chance
            text = f"are unit vectors, but only {upright.mean():.0%} are within 45 degrees of +z"
            advice = "bake it in tangent space" if image.lots else rebase_lone_map(image.request)
            text += ": an object-space map"
            return image.diagnosis("object-space", "error", text, advice, _following(image).fix)
    elif _is_centred(vectors) and np.median(vectors[:, 2]) > 0.25 and not turned_away:
        return None
    return _not_a_map(image)


def _object_space_panel(image: SampledMap) -> Diagnosis | None:
    """On a mesh that mostly faces +z, only the other faces tell the two spaces apart."""
    if not image.lots or np.mean(image.vectors[:, 2] < _BELOW) < _SOME_BELOW:
        return None
    fix, with_normals, with_z = _following(image)
    if fix is None or 1 - with_normals > (1 - with_z) / 2:
        return None
    text = "follow the mesh's normals far more closely than +z: an object-space map"
    return image.diagnosis("object-space", "error", text, "bake it in tangent space", fix)


class _Following(NamedTuple):
    """The rebase from object space, if one fits, and the texels' mean cosines."""

    fix: Fix | None
    with_normals: float
    with_z: float


def _following(image: SampledMap) -> _Following:
    """Each channel holds the axis of the mesh's normals that it follows, if it follows one."""
    fits = {}
    moments = sum((_moments(image.loaded, lot) for lot in image.lots), np.zeros((3, 3, 3)))
    *spaces, upright = moments / max(len(image.lots), 1)
    for is_placed, agreement in zip((False, True), spaces, strict=True):
        for order in itertools.permutations(range(3)):
            cosines = agreement[range(3), order]
            axes = ",".join(
                "-" * int(c < 0) + "xyz"[k] for c, k in zip(cosines, order, strict=True)
            )
            fits[axes, is_placed] = np.abs(cosines).sum() - 0.001 * is_placed
    axes, is_placed = best = max(fits, key=fits.__getitem__)
    source = MapFrame(image.request.frame.target, "object", axes=axes)
    fix = Rebase(image.texture, source, is_placed) if fits[best] > _FOLLOWS else None
    return _Following(fix, fits[best], upright[2, 2])


def _moments(loaded: LoadedMap, lot: Lot) -> Doubles:
    """The mean product of each channel and each axis of the normals, stored and placed, and +z."""
    samples, texture = lot.samples(), lot.first.texture
    assert texture
    texels = np.nan_to_num(loaded.read(texture, samples.uvs(), lot.surface.uv_origin, "up"))
    own = unit(samples.surface.frames_at(np.arange(len(texels)), samples.weights).normals)
    placed = own.copy()
    for owner, each in enumerate(lot.uses):
        if is_sound(each.use.matrix):
            rows = slice(*np.searchsorted(samples.owners, [owner, owner + 1]))
            placed[rows] = Transform(each.use.matrix).normals(own[rows].astype(np.float32))
    upright = np.outer(texels.sum(axis=0), (0, 0, 1))
    sums: Doubles = np.stack([texels.T @ own, texels.T @ placed, upright])
    return sums / max(len(texels), 1)


def _not_a_map(image: SampledMap) -> Diagnosis:
    text = "are not unit vectors around +z, so this is no tangent-space normal map"
    return image.diagnosis("not-a-normal-map", "error", text, "use the normal map in its place")


def _two_channels(image: SampledMap) -> Diagnosis:
    stored, format = image.loaded.stored, image.request.format
    layout, path = stored.layout, image.request.as_typed(image.texture).path
    text = "hold x in alpha and y in green" if layout.places[0] == 3 else "hold only x and y"
    is_for_gpu = stored.compression is not None
    advice = "store z in blue, or have the shader rebuild it"
    if 2 in layout.data:
        text += ", with other data in blue"
        advice = "have the shader rebuild z, or move that data to another image"
    elif is_for_gpu and path and image.request.is_named(image.texture):
        advice = to_png(path)
    text += ", so the shader must rebuild z"
    severity: Severity = "info" if is_for_gpu or image.request.channels else "warning"
    if format and format.demands_blue and not image.request.is_named(image.texture):
        severity, text = "error", f"{text}, which no glTF viewer does"
    fix = None if image.request.channels else RebuildZ(image.texture)  # a stated layout stays
    return image.diagnosis("two-channels", severity, text, advice, fix)


def _white_blue(image: SampledMap) -> Diagnosis | None:
    """Blue is constant where x and y are long enough to need a shorter z."""
    vectors = image.vectors
    if vectors[:, 2].min() < 0.99 or np.mean(_length_errors(vectors) > _OFF_UNIT) < 0.01:
        return None
    degrees = float(turns(vectors, decode(vectors[:, :2], signed=True)).mean())
    severity: Severity = "warning" if degrees >= _UNSEEN else "info"
    text, fix = "hold only x and y, under a full blue", RebuildZ(image.texture)
    found = image.diagnosis("two-channels", severity, text, _EXPORT_AGAIN, fix, degrees)
    return found._replace(is_safe=False)  # some filters mean (x, y, 1), and leave it to the shader


def _stray_texels(image: SampledMap) -> Iterator[Diagnosis]:
    lengths, z = np.sqrt(dots(image.vectors, image.vectors)), image.vectors[:, 2]
    if np.mean(z < _BELOW) > 0.001:
        degrees = float(turns(image.vectors[z < _BELOW], (0, 0, 1)).max()) - 90
        text = f"have z < 0, up to {degrees:.1f} degrees below the surface"
        found = image.diagnosis(
            "z-negative", "warning", "", _EXPORT_AGAIN, LimitTilt(image.texture, 89)
        )
        yield _counted(image, lambda v: v[..., 2] < _BELOW, found, text, degrees)._replace(
            is_safe=False
        )

    texels = image.loaded.stored.texels
    is_broken = not np.isfinite([texels.min(), texels.max()]).all()
    if np.mean(np.abs(lengths - 1) > _OFF_UNIT) > 0.05 or is_broken:
        # Filtering shortens texels by uneven amounts, and does no harm until z is dropped.
        low, median, high = np.percentile(lengths, (5, 50, 95))
        is_filtered = high <= 1 + 1.5 * _OFF_UNIT and high - low > _OFF_UNIT and not is_broken
        text = f"are over {_OFF_UNIT:.0%} off unit length (the median length is {median:.2f})"
        if is_filtered:
            text += "; as after filtering, which is harmless until z is dropped"
        text += "; some are not finite" * is_broken
        fix = None if is_broken or not image.loaded.stored.is_sure else Renormalize(image.texture)
        severity: Severity = "info" if is_filtered else "warning"
        found = image.diagnosis("not-unit-length", severity, "", _EXPORT_AGAIN, fix)
        yield _counted(image, lambda v: ~(_length_errors(v) <= _OFF_UNIT), found, text, None)


def _counted(
    image: SampledMap,
    is_wrong: Callable[[Floats], Mask],
    found: Diagnosis,
    text: str,
    degrees: float | None,
) -> Diagnosis:
    """With the number of all the texels in use that are wrong, and the first's place."""
    loaded, (width, height) = image.loaded, image.loaded.size
    count, position = 0, None
    for band in steps(height, max(1, _SAMPLES // width), None):
        vectors, used = _vectors(loaded, np.arange(height)[band, None], np.arange(width))
        rows, columns = np.nonzero(used & is_wrong(vectors))
        if len(rows) and position is None:
            position = int(columns[0]), band.start + int(rows[0])
        count += len(rows)
    message = f"{count:,} of its {width * height:,} texels {text}"
    details = replace(
        found.finding, message=message, count=count, degrees=degrees, position=position
    )
    return found._replace(finding=details)


def _sample(loaded: LoadedMap) -> Floats:
    """Scattered, since a grid would fall in step with a pattern."""
    width, height = loaded.size
    places = np.arange(width * height)
    if width * height > _SAMPLES:
        places = np.sort(np.random.default_rng(0).integers(width * height, size=_SAMPLES))
    vectors, used = _vectors(loaded, *np.divmod(places, width))
    sample: Floats = vectors[used & np.isfinite(vectors).all(axis=1)].clip(-4, 4)
    return sample


def _vectors(
    loaded: LoadedMap, rows: NDArray[np.intp], columns: NDArray[np.intp]
) -> tuple[Floats, Mask]:
    """Texels as x, y and z, and which are in use: covered, and not a baker's background."""
    (width, height), stored = loaded.size, loaded.stored
    vectors, has_z = stored.vectors((rows, columns)), stored.layout.has_z
    if not has_z:
        vectors = np.concatenate([vectors[..., :2], np.zeros_like(vectors[..., :1])], axis=-1)
    down, across = loaded.covered.shape
    used = loaded.covered[rows * down // height, columns * across // width]
    x, y, z = np.moveaxis(vectors, -1, 0)
    if not has_z:
        return vectors, used & ~((x < -0.95) & (y < -0.95))
    with np.errstate(over="ignore", invalid="ignore"):
        is_grey = (np.abs(x - y) < 0.04) & (np.abs(x - z) < 0.04)
    return vectors, used & ~(is_grey & (np.abs(x - 3**-0.5) > 0.1))


def _length_errors(vectors: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        errors: Floats = np.abs(np.sqrt(dots(vectors, vectors)) - 1)
    return errors


def _is_centred(vectors: Floats) -> bool:
    return bool(np.abs(np.median(vectors[:, :2], axis=0)).max() < _OFF_CENTRE)


def _is_plainly_a_map(vectors: Floats) -> bool:
    x, y, z = np.median(vectors, axis=0)
    is_short = np.mean(dots(vectors, vectors) < (1 + 2 * _OFF_UNIT) ** 2) > 0.95
    return bool(max(abs(x), abs(y)) < 0.1 and z > 0.5 and is_short)


def _fits_better(meant: Floats, stored: Floats) -> bool:
    telling = np.hypot(stored[:, 0], stored[:, 1]) > 0.25
    if telling.sum() < max(16, 0.002 * len(stored)):
        return False
    ours, plain = (np.median(_length_errors(v[telling])) for v in (meant, stored))
    return bool(ours < _UNIT / 2 and ours < plain / 4)
