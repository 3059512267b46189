"""What an encoding costs, over the sphere or over given normals."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Floats, Mask, choice, finite, whole_number
from nexttan._frames._shading import to_world
from nexttan._geometry._angles import angular_error, refuse_zero
from nexttan._geometry._mesh import Mesh
from nexttan.analysis._encodings import AnyEncoding as AnyEncoding
from nexttan.analysis._encodings import is_decoded, label, max_tilt, round_trip
from nexttan.analysis._samples import UP, MeasuredVectors, chosen_samples, from_angles
from nexttan.codec import FrameEncoding

FramePart = Literal["shaded", "normal", "tangent"]

#: The texels that a frame is shaded with: they lean 45 degrees along each tangent axis, both ways.
_LEANING_TEXELS = ((1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1))


@dataclass(frozen=True, eq=False)
class ErrorReport:
    """What `measure` found. Angles are in degrees.

    For frames, the figures are those of the shaded normal.

    Attributes
    ----------
    encoding
        What was measured, or "decoded" for arrays that were decoded already.
    bits
        The storage for one direction or frame; NaN if that cannot be told.
    mean, median, p95, p99, worst
        The mean, median, 95th and 99th percentile, and largest error.
    outside
        How many directions were outside the encoding's domain, and were moved to its edge.
    errors
        Each direction's error, in the shape of the normals' leading axes; NaN where unused.
    normal, tangent
        For frames, the same figures for the normal alone and for the tangent alone.
    """

    encoding: AnyEncoding
    bits: float
    mean: float
    median: float
    p95: float
    p99: float
    worst: float
    outside: int
    errors: Floats = field(repr=False)
    normal: ErrorReport | None = field(default=None, repr=False)
    tangent: ErrorReport | None = field(default=None, repr=False)


if TYPE_CHECKING:

    class _FrameReport(ErrorReport):
        normal: ErrorReport
        tangent: ErrorReport


class TiltProfile(NamedTuple):
    """Error in bands of tilt from +Z, all in degrees. Bands without a direction are left out."""

    tilt: Doubles
    mean: Doubles
    worst: Doubles


@overload
def measure(
    encoding: FrameEncoding,
    normals: ArrayLike | None = ...,
    *,
    tangents: ArrayLike | None = ...,
    mask: ArrayLike | None = ...,
    mesh: Mesh | None = ...,
    samples: int = ...,
) -> _FrameReport: ...
@overload
def measure(
    encoding: AnyEncoding,
    normals: ArrayLike | None = ...,
    *,
    tangents: ArrayLike,
    mask: ArrayLike | None = ...,
    mesh: Mesh | None = ...,
    samples: int = ...,
) -> _FrameReport: ...
@overload
def measure(
    encoding: AnyEncoding,
    normals: ArrayLike | None = ...,
    *,
    tangents: None = ...,
    mask: ArrayLike | None = ...,
    mesh: Mesh | None = ...,
    samples: int = ...,
) -> ErrorReport: ...
def measure(
    encoding: AnyEncoding,
    normals: ArrayLike | None = None,
    *,
    tangents: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    mesh: Mesh | None = None,
    samples: int = 1_000_000,
) -> ErrorReport:
    """The angles between directions and what they become when encoded and decoded.

    Parameters
    ----------
    encoding
        An `Encoding`, a `FrameEncoding`, or any other object with ``encode`` and ``decode``. It
        may also be an array of normals that are already decoded, or such a tuple of normals and
        tangents. A map can take a block format: "bc5", "bc5-signed", "bc1", "bc3nm", "bc7",
        "eac-rg11", or "astc-4x4" and its other block sizes up to "astc-12x12".
    normals : (..., 3) or (..., 4) array_like, optional
        Vectors, such as a decoded map. One that the encoding cannot hold is moved to the edge of
        its domain first. The move counts as error, and the report says how many moved. A fourth
        component, such as a tangent's sign, is left out.
    tangents : (..., 4) array_like, optional
        With these, whole frames are measured.
    mask : array_like, optional
        True or nonzero for each of `normals` that counts.
    mesh : Mesh, optional
        With a map in `normals`, only the texels under the mesh's UVs count. Without `normals`,
        the mesh's own normals or frames are measured, one for each corner.
    samples : int
        Without `normals` or a mesh, how many directions to spread evenly over the domain.

    Raises
    ------
    InputError
        If a vector that counts is zero or not finite, nothing counts, or a block format has no map.
    ImportError
        For a block format other than BC5, without the "textures" extra.

    Examples
    --------
    >>> report = nt.analysis.measure(nt.codec.Encoding("octahedral", 8))
    >>> report.bits, round(report.mean, 2), round(report.worst, 1)
    (16, 0.34, 0.9)
    """
    return report_on(encoding, chosen_samples(encoding, normals, tangents, mask, mesh, samples))


def report_on(encoding: AnyEncoding, samples: MeasuredVectors) -> ErrorReport:
    """`measure`, for arguments that are checked."""
    normals, tangents, used = samples
    held, moved = move_inside(normals, max_tilt(encoding))
    stored = round_trip(encoding, held, tangents)
    outside = int(np.count_nonzero(moved if used is None else moved & used))

    def report(errors: Floats) -> ErrorReport:
        name = label(encoding) if is_decoded(encoding) else encoding
        return summary(name, stored.bits, errors, outside, used)

    stored_normals = _sound("decoded normals", stored.normals, normals, used)
    normal = report(angular_error(normals, stored_normals))
    if tangents is None or stored.tangents is None:
        return normal
    stored_tangents = _sound("decoded tangents", stored.tangents, tangents, used)
    shaded = report(_shading_error((normals, tangents), (stored_normals, stored_tangents)))
    return replace(shaded, normal=normal, tangent=report(angular_error(tangents, stored_tangents)))


def summary(
    encoding: AnyEncoding, bits: float, errors: Floats, outside: int = 0, used: Mask | None = None
) -> ErrorReport:
    counted = errors
    if used is not None:
        counted, errors = errors[used], np.where(used, errors, np.float32(np.nan))
    median, p95, p99 = map(float, np.percentile(counted, [50, 95, 99]))
    mean, worst = float(counted.mean(dtype=np.float64)), float(counted.max())
    return ErrorReport(encoding, bits, mean, median, p95, p99, worst, outside, errors)


def part_of(report: ErrorReport, part: FramePart) -> ErrorReport:
    """The report on one part of a frame. Lone directions have only the one report."""
    return (report, report.normal, report.tangent)[
        choice("part", part, get_args(FramePart))
    ] or report


def error_by_tilt(
    encoding: AnyEncoding,
    normals: ArrayLike | None = None,
    *,
    tangents: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    mesh: Mesh | None = None,
    part: FramePart = "shaded",
    bands: int = 90,
    samples: int = 1_000_000,
) -> TiltProfile:
    """The mean and the worst error in bands of the normal's tilt from +Z.

    Parameters
    ----------
    encoding
        Anything that `measure` takes.
    normals : (..., 3) array_like, optional
        The vectors to measure, such as a decoded map.
    tangents : (..., 4) array_like, optional
        With these, whole frames are measured.
    mask : array_like, optional
        True or nonzero for each of `normals` that counts.
    mesh : Mesh, optional
        Its UVs say which texels count. Without `normals`, its own corners are measured.
    part : {"shaded", "normal", "tangent"}
        Which error of a frame to give.
    bands : int
        How many equal bands the tilts from 0 to 180 degrees are cut into.
    samples : int
        Without `normals` or a mesh, how many directions to spread evenly over the tilts.

    Raises
    ------
    InputError
        If a vector that counts is zero or not finite, nothing counts, or a block format has no map.

    Examples
    --------
    >>> profile = nt.analysis.error_by_tilt(nt.codec.Encoding("xy", 8), bands=6)
    >>> profile.tilt.tolist(), profile.mean.round(1).tolist()
    ([15.0, 45.0, 75.0], [0.2, 0.2, 0.7])
    """
    bands = whole_number("bands", bands, minimum=1, maximum=100_000)
    given = chosen_samples(encoding, normals, tangents, mask, mesh, samples, equal_area=False)
    errors = part_of(report_on(encoding, given), part).errors
    counted = ~np.isnan(errors)
    errors, tilts = errors[counted], angular_error(given.normals, UP)[counted]
    width = 180 / bands
    band = np.minimum(tilts / width, bands - 1).astype(np.intp)

    counts, worst = np.bincount(band, minlength=bands), np.zeros(bands, np.float32)
    np.maximum.at(worst, band, errors)
    used = np.flatnonzero(counts)
    mean = np.bincount(band, errors)[used] / counts[used]
    return TiltProfile((used + 0.5) * width, mean, worst[used].astype(np.float64))


def move_inside(normals: Floats, limit: float) -> tuple[Floats, Mask]:
    """The normals with none tilted past `limit`, and which of them had to move."""
    if limit == 180 or not (outside := angular_error(normals, UP) > limit).any():
        return normals, np.zeros(normals.shape[:-1], bool)
    moved = normals.copy()
    x, y, _ = normals[outside].T
    moved[outside] = from_angles(math.radians(limit), np.arctan2(y, x))
    return moved, outside


def _sound(name: str, decoded: Floats, given: Floats, used: Mask | None) -> Floats:
    """What was decoded, checked wherever it counts."""
    if used is not None:
        decoded = np.where(used[..., None], decoded, given)
    refuse_zero(name, finite(name, decoded)[..., :3])
    return decoded


def _shading_error(given: tuple[Floats, Floats], stored: tuple[Floats, Floats]) -> Floats:
    """The largest angle between the normals that two frames make of `_LEANING_TEXELS`."""
    frames = [_normalised(*frame) for frame in (given, stored)]
    errors = [angular_error(*(to_world(m, *frame) for frame in frames)) for m in _LEANING_TEXELS]
    return np.asarray(np.max(errors, axis=0))


def _normalised(normals: Floats, tangents: Floats) -> tuple[Floats, Floats]:
    n, t = (
        v / np.linalg.norm(v, axis=-1, keepdims=True)
        for v in (normals.astype(float), tangents[..., :3].astype(float))
    )
    signs = np.where(tangents[..., 3:] < 0, -1.0, 1.0)
    return n.astype(np.float32), np.concatenate([t, signs], axis=-1, dtype=np.float32)
