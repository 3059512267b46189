"""What an encoding costs, over the sphere or over given normals."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Floats, finite, whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_MEASURED_DIRECTIONS
from nexttan._geometry._angles import angular_error, refuse_zero
from nexttan._maps._texels import directions
from nexttan.codec import Encoding
from nexttan.codec._block_formats import MAP_FORMATS

#: An `Encoding`, or the name of a block format, which compresses whole maps.
AnyEncoding = Encoding | str

_UP = np.array([0, 0, 1], np.float32)


@dataclass(frozen=True, eq=False)
class ErrorReport:
    """What `measure` found. Angles are in degrees."""

    encoding: AnyEncoding
    #: The storage for one direction. Only ASTC has fractions of a bit.
    bits: float
    mean: float
    median: float
    p95: float
    p99: float
    worst: float
    #: How many directions were outside the encoding's domain, and were moved to its edge.
    outside: int
    #: Each direction's error, in the shape of the normals' leading axes.
    errors: Floats = field(repr=False)


class TiltProfile(NamedTuple):
    """Error in bands of tilt from +Z, all in degrees. Bands without a direction are left out."""

    tilt: Doubles
    mean: Doubles
    worst: Doubles


def measure(
    encoding: AnyEncoding, normals: ArrayLike | None = None, *, samples: int = 1_000_000
) -> ErrorReport:
    """The angles between directions and what they become when encoded and decoded.

    Parameters
    ----------
    encoding
        A `nexttan.codec.Encoding`; or, for a map, a block format: "bc5", "bc5-signed", "bc1",
        "bc3nm", "bc7", "eac-rg11", or "astc-4x4" and its other block sizes up to "astc-12x12".
    normals
        Vectors ``(..., 3)``, such as a decoded map. One that the encoding cannot hold is moved to
        the edge of its domain first; the move counts as error, and the report says how many moved.
    samples
        Without `normals`, how many directions to spread evenly over the encoding's domain.

    Raises
    ------
    InputError
        If a normal is zero or not finite, or a block format is given no map.
    ImportError
        For a block format other than BC5, without the "textures" extra.

    Examples
    --------
    >>> report = nt.analysis.measure(nt.codec.Encoding("octahedral", 8))
    >>> report.bits, round(report.mean, 2), round(report.worst, 1)
    (16, 0.34, 0.9)
    """
    if normals is None:
        given = _spiral(_sample_count(samples), _sampled_tilt(encoding), equal_area=True)
    else:
        given = checked_normals(normals)
    stored, outside = round_trip(encoding, given)
    return summary(encoding, _bits(encoding), angular_error(given, stored), outside)


def summary(encoding: AnyEncoding, bits: float, errors: Floats, outside: int = 0) -> ErrorReport:
    median, p95, p99 = map(float, np.percentile(errors, [50, 95, 99]))
    mean, worst = float(errors.mean(dtype=np.float64)), float(errors.max())
    return ErrorReport(encoding, bits, mean, median, p95, p99, worst, outside, errors)


def error_by_tilt(
    encoding: AnyEncoding,
    normals: ArrayLike | None = None,
    *,
    bands: int = 90,
    samples: int = 1_000_000,
) -> TiltProfile:
    """`measure`, with the tilts from 0 to 180 degrees cut into `bands` equal bands.

    >>> profile = nt.analysis.error_by_tilt(nt.codec.Encoding("xy", 8), bands=6)
    >>> profile.tilt.tolist(), profile.mean.round(1).tolist()
    ([15.0, 45.0, 75.0], [0.2, 0.2, 0.7])
    """
    bands = whole_number("bands", bands, minimum=1, maximum=100_000)
    if normals is None:
        normals = _spiral(_sample_count(samples), _sampled_tilt(encoding), equal_area=False)
    errors = measure(encoding, normals).errors.ravel()
    width = 180 / bands
    band = np.minimum(angular_error(normals, _UP).ravel() / width, bands - 1).astype(np.intp)

    counts, worst = np.bincount(band, minlength=bands), np.zeros(bands, np.float32)
    np.maximum.at(worst, band, errors)
    used = np.flatnonzero(counts)
    mean = np.bincount(band, errors)[used] / counts[used]
    return TiltProfile((used + 0.5) * width, mean, worst[used].astype(np.float64))


def checked_normals(normals: ArrayLike) -> Floats:
    """At least one finite vector."""
    given = directions("normals", normals)
    if given.size == 0:
        raise InputError(f"normals has shape {given.shape}, so there is nothing to measure")
    return finite("normals", given)


def max_tilt(encoding: AnyEncoding) -> float:
    """The domain of any encoding, in degrees from +Z."""
    if isinstance(encoding, Encoding):
        return encoding.max_tilt
    if not isinstance(encoding, str) or encoding not in MAP_FORMATS:
        raise InputError(
            f"encoding is {encoding!r}, but must be an nt.codec.Encoding, 'bc5' or 'bc5-signed', "
            "or another block format: 'bc1', 'bc3nm', 'bc7', 'eac-rg11', 'astc-4x4' to 'astc-12x12'"
        )
    return MAP_FORMATS[encoding].max_tilt


def round_trip(encoding: AnyEncoding, normals: Floats) -> tuple[Floats, int]:
    """The normals as they come back from storage, and how many were outside its domain."""
    held, outside = _move_inside(normals, max_tilt(encoding))
    if isinstance(encoding, Encoding):
        return encoding.decode(encoding.encode(held)), outside
    return MAP_FORMATS[encoding].round_trip(held), outside


def _bits(encoding: AnyEncoding) -> float:
    if isinstance(encoding, Encoding):
        return encoding.bits * encoding.components
    return MAP_FORMATS[encoding].blocks.bits


def from_angles(tilt: ArrayLike, azimuth: ArrayLike) -> Floats:
    """Unit vectors from their angles in radians, which broadcast."""
    across = np.sin(tilt)
    parts = np.broadcast_arrays(across * np.cos(azimuth), across * np.sin(azimuth), np.cos(tilt))
    return np.stack(parts, axis=-1, dtype=np.float32)


def _move_inside(normals: Floats, limit: float) -> tuple[Floats, int]:
    refuse_zero("normals", normals)
    if limit == 180 or not (outside := angular_error(normals, _UP) > limit).any():
        return normals, 0
    moved = normals.copy()
    x, y, _ = normals[outside].T
    moved[outside] = from_angles(math.radians(limit), np.arctan2(y, x))
    return moved, int(outside.sum())


def _sample_count(samples: int) -> int:
    return whole_number("samples", samples, minimum=1, maximum=MAX_MEASURED_DIRECTIONS)


def _sampled_tilt(encoding: AnyEncoding) -> float:
    limit = max_tilt(encoding)
    if not isinstance(encoding, Encoding):
        name = encoding.upper().removesuffix("-SIGNED")
        raise InputError(f"{name}'s error depends on each texel's neighbours, so it needs a map")
    return math.radians(limit)


def _spiral(count: int, limit: float, *, equal_area: bool) -> Floats:
    """A golden-angle spiral from +Z to the tilt `limit`, even in area or else in tilt."""
    index = np.arange(count)
    share = (index + 0.5) / count
    tilt = np.arccos(1 - share * (1 - math.cos(limit))) if equal_area else share * limit
    return from_angles(tilt, index * (math.pi * (3 - math.sqrt(5))))
