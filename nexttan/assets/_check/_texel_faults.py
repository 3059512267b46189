"""What is wrong with a map's values, whatever it is put on.

The test is the length of the stored vectors: the right reading makes them unit length.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Floats, Mask
from nexttan._base._progress import steps
from nexttan._base._vectors import dots
from nexttan._frames._green import GreenVote
from nexttan._geometry._angles import angular_error
from nexttan._maps._miscoding import MISCODINGS, Miscoding, undo_miscoding
from nexttan._maps._texels import decode
from nexttan.assets._check._findings import Code, Finding, Severity
from nexttan.assets._check._fixes import convert, rebase, rebase_lone_map
from nexttan.assets._check._maps import LoadedMap
from nexttan.assets._check._request import Request
from nexttan.io._scene import Texture
from nexttan.io.images._formats import format_named
from nexttan.io.images.oiio import rescaled

_SAMPLES = 1 << 16
_UNIT, _OFF_UNIT = 0.03, 0.1  # lengths this near 1 fit a reading; this far, they are wrong
_BELOW = -0.05  # z that rounding and lossy compression do not explain
_OFF_CENTRE = 0.25  # the median x and y of a tangent-space map are nearer 0 than this

_MISCODED: dict[Miscoding, tuple[Code, str]] = {
    "srgb": ("srgb-encoded", "were sRGB-encoded like colours, so flat is near (188, 188, 255)"),
    "linearized": ("srgb-encoded", "were decoded from sRGB, so flat is near (55, 55, 255)"),
    "unsigned-z": ("z-unsigned", "hold z from 0 to 1 in blue, which shaders read from -1 to 1"),
}


class _Map(NamedTuple):
    """`vectors` is a sample of the texels in use, from -1 to 1 and not normalised."""

    request: Request
    texture: Texture
    loaded: LoadedMap
    vectors: Floats

    def finding(
        self, code: Code, severity: Severity, text: str, fix: str, turns: Floats | None = None
    ) -> Finding:
        """About every texel."""
        count = self.loaded.size[0] * self.loaded.size[1]
        message = f"its {count:,} texels {text}"
        degrees = None if turns is None else round(float(turns.mean()), 1)
        if degrees is not None:
            message += f"; normals are off by {degrees:.1f} degrees on average"
        return Finding(code, severity, message, fix, (self.loaded.name,), count, degrees)

    def conversion(self, *options: str) -> str:
        return convert(self.request, self.texture, *options, signed=self.loaded.stored.signed)


def texel_faults(
    request: Request, texture: Texture, loaded: LoadedMap
) -> tuple[list[Finding], bool]:
    """The findings, and whether the map decodes to the normals that were meant."""
    image = _Map(request, texture, loaded, _sample(loaded))
    if not len(image.vectors):
        return [_not_a_map(image)], False
    if loaded.stored.channels != 3:
        x, y = image.vectors[:, 0], image.vectors[:, 1]
        if not _is_centred(image.vectors) or np.mean(x * x + y * y > 1.2) > 0.1:
            return [_not_a_map(image)], False
        return [_two_channels(image)], True
    if finding := _miscoded(image) or _wrong_kind(image) or _white_blue(image):
        return [finding], finding.code in ("z-unsigned", "two-channels")  # x and y are right
    return list(_stray_texels(image)), True


def green_fault(
    request: Request, texture: Texture, loaded: LoadedMap, vote: GreenVote
) -> list[Finding]:
    if vote.green in ("undecided", request.green):
        return []
    image = _Map(request, texture, loaded, _sample(loaded))
    normals = image.vectors
    if loaded.stored.channels != 3:
        normals = decode(normals[:, :2], signed=True)
    degrees = _turns(normals, normals * (1, -1, 1))
    text = f"are green {vote.green} where green {request.green} is expected, {vote.evidence}"
    fix = image.conversion("--from-green", vote.green, "--to-green", request.green)
    return [image.finding("green-inverted", "error", text, fix, degrees)]


def _miscoded(image: _Map) -> Finding | None:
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
            fix, turns = image.conversion("--undo", miscoding), _turns(stored, meant)
            severity: Severity = "error"
            if code == "z-unsigned":  # it leaves gentle slopes nearly as they are
                severity = "warning" if np.percentile(turns, 99) > 2 else "info"
            return image.finding(code, severity, text, fix, turns)
    return None


def _wrong_kind(image: _Map) -> Finding | None:
    vectors = image.vectors
    upright = vectors[:, 2] > np.hypot(vectors[:, 0], vectors[:, 1])  # within 45 degrees of +z
    is_unit = np.mean(_length_errors(vectors) < _UNIT) > 0.7
    turned_away = np.mean(vectors[:, 2] < _BELOW) > 0.1 and upright.mean() < 0.5
    if is_unit:
        if not turned_away and np.median(vectors[:, 2]) > 0.5:
            return None
        if not turned_away and _is_centred(vectors):  # steep, but a tangent-space map
            return None
        if vectors.std(axis=0).max() > 0.1:  # one plain colour is unit length by chance
            text = f"are unit vectors, but only {upright.mean():.0%} are within 45 degrees of +z"
            fix = _object_space_fix(image)
            return image.finding("object-space", "error", f"{text}: an object-space map", fix)
    elif _is_centred(vectors) and np.median(vectors[:, 2]) > 0.25 and not turned_away:
        return None
    return _not_a_map(image)


def _object_space_fix(image: _Map) -> str:
    """Each channel holds the axis of the mesh's normals that it follows best."""
    if not image.loaded.users:
        return rebase_lone_map(image.request, "--from-space", "object")
    texels, normals = [], []
    for texture, surface in image.loaded.users:
        centres, origin = surface.uvs.mean(axis=1), surface.uv_origin
        texels.append(image.loaded.read(texture, centres, origin, "up"))
        normals.append(surface.frames.normals.mean(axis=1))
    agreement = np.nan_to_num(np.concatenate(texels)).T @ np.concatenate(normals)
    order = max(
        itertools.permutations(range(3)), key=lambda o: np.abs(agreement[range(3), o]).sum()
    )
    axes = ",".join("-" * int(agreement[k, axis] < 0) + "xyz"[axis] for k, axis in enumerate(order))
    return rebase(image.request, "--from-space", "object", f"--from-axes={axes}")


def _not_a_map(image: _Map) -> Finding:
    text = "are not unit vectors around +z, so this is no tangent-space normal map"
    return image.finding("not-a-normal-map", "error", text, "use the normal map in its place")


def _two_channels(image: _Map) -> Finding:
    is_packed = image.loaded.stored.channels == "dxt5nm"
    image_format = image.texture.path and format_named(image.texture.path)
    text = "hold x in alpha and y in green" if is_packed else "hold only x and y"
    text += ", so the shader must rebuild z"
    severity: Severity = "info" if image_format and image_format.blocks else "warning"
    format = image.request.format
    if format and format.demands_blue and not image.request.is_named(image.texture):
        severity, text = "error", f"{text}, which no glTF viewer does"
    return image.finding("two-channels", severity, text, image.conversion("--channels", "3"))


def _white_blue(image: _Map) -> Finding | None:
    """Blue is constant where x and y are long enough to need a shorter z."""
    vectors = image.vectors
    if vectors[:, 2].min() < 0.99 or np.mean(_length_errors(vectors) > _OFF_UNIT) < 0.01:
        return None
    degrees = _turns(vectors, decode(vectors[:, :2], signed=True))
    fix = image.conversion("--input-channels", "2", "--channels", "3")
    return image.finding(
        "two-channels", "warning", "hold only x and y, under a full blue", fix, degrees
    )


def _stray_texels(image: _Map) -> Iterator[Finding]:
    lengths, z = np.sqrt(dots(image.vectors, image.vectors)), image.vectors[:, 2]
    if np.mean(z < _BELOW) > 0.001:
        degrees = float(angular_error(image.vectors[z < _BELOW], (0, 0, 1)).max()) - 90
        text = f"have z < 0, up to {degrees:.1f} degrees below the surface"
        fix = image.conversion("--max-tilt", "89")
        yield _counted(
            image, lambda v: v[..., 2] < _BELOW, "z-negative", "warning", text, fix, degrees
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
        fix = image.conversion("--renormalize")
        if is_broken:
            text, fix = f"{text}; some are not finite", "bake or export the map again"
        severity: Severity = "info" if is_filtered else "warning"
        yield _counted(
            image,
            lambda v: ~(_length_errors(v) <= _OFF_UNIT),
            "not-unit-length",
            severity,
            text,
            fix,
            None,
        )


def _counted(
    image: _Map,
    is_wrong: Callable[[Floats], Mask],
    code: Code,
    severity: Severity,
    text: str,
    fix: str,
    degrees: float | None,
) -> Finding:
    """A finding with the number of all the texels in use that are wrong, and the first's place."""
    loaded, (width, height) = image.loaded, image.loaded.size
    count, position = 0, None
    for band in steps(height, max(1, _SAMPLES // width), None):
        vectors, used = _vectors(loaded, np.arange(height)[band, None], np.arange(width))
        rows, columns = np.nonzero(used & is_wrong(vectors))
        if len(rows) and position is None:
            position = int(columns[0]), band.start + int(rows[0])
        count += len(rows)
    message = f"{count:,} of its {width * height:,} texels {text}"
    return Finding(code, severity, message, fix, (loaded.name,), count, degrees, position)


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
    values = rescaled(stored.texels[rows, columns], np.float32)
    vectors = values if stored.signed else 2 * values - 1
    if stored.channels != 3:
        vectors = vectors[..., [3, 1, 1] if stored.channels == "dxt5nm" else [0, 1, 1]] * (1, 1, 0)
    vectors = vectors[..., :3].astype(np.float32)
    down, across = loaded.covered.shape
    used = loaded.covered[rows * down // height, columns * across // width]
    x, y, z = np.moveaxis(vectors, -1, 0)
    if stored.channels != 3:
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


def _turns(a: Floats, b: Floats) -> Floats:
    return angular_error(*(np.where(v.any(axis=1, keepdims=True), v, (0, 0, 1)) for v in (a, b)))
