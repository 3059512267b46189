"""Figures of how large the error is, and where."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError, import_extra
from nexttan._geometry._mesh import Mesh
from nexttan.analysis._encodings import (
    FOR_A_MAP,
    FOR_ANY_DIRECTION,
    AnyEncoding,
    Codec,
    label,
    max_tilt,
    stores_frames,
)
from nexttan.analysis._figure import listed, log_degrees, new_figure, panels, style_chart
from nexttan.analysis._measure import (
    ErrorReport,
    FramePart,
    error_by_tilt,
    measure,
    part_of,
    report_on,
)
from nexttan.analysis._samples import any_tangents, chosen_samples, from_angles
from nexttan.codec import Encoding, FrameEncoding
from nexttan.codec._frame_encoding import FRAME_BITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = "magma"


def plot_sphere(encodings: Codec | Sequence[Codec], *, part: FramePart = "shaded") -> Figure:
    """The mean error around each direction, on one colour scale.

    Each encoding gets two equal-area discs: the upper hemisphere with +Z at its centre, and the
    lower with -Z. Both have +X to the right and +Y up. Grey is outside the domain.

    Parameters
    ----------
    encodings
        An `Encoding`, a `FrameEncoding` or another object with ``encode`` and ``decode``, or a
        list of them.
    part : {"shaded", "normal", "tangent"}
        Which error of a frame to draw.

    Raises
    ------
    InputError
        If `encodings` is empty or holds something else.
    ImportError
        Without the "plots" extra.
    """
    chosen: list[Codec] = listed("encodings", encodings, FOR_ANY_DIRECTION)
    discs = [
        [_disc_errors(encoding, part, lower) for lower in (False, True)] for encoding in chosen
    ]
    # The scale ignores each encoding's worst fifth, or the rim of `xy` would darken all the rest.
    top = 1.15 * max(float(np.nanpercentile(pair, 80)) for pair in discs)
    figure, grid = panels(len(chosen), 3.1, 2.0)
    for axes, encoding, pair in zip(grid, chosen, discs, strict=True):
        for centre, pole, errors in zip(
            (-1.04, 1.04), ("+Z", "\N{MINUS SIGN}Z"), pair, strict=True
        ):
            turn = np.linspace(0, 2 * np.pi, 100)
            (disc,) = axes.fill(centre + np.cos(turn), np.sin(turn), color="0.9", lw=0, zorder=0)
            extent = (centre - 1, centre + 1, -1, 1)
            image = axes.imshow(
                errors,
                _COLOURS,
                vmin=0,
                vmax=top,
                extent=extent,
                origin="lower",
                interpolation="nearest",
            )
            image.set_clip_path(disc)
            axes.text(centre, -1.06, pole, ha="center", va="top", color="0.35")
        axes.set(xlim=(-2.1, 2.1), ylim=(-1.3, 1.02), title=label(encoding))
        axes.set_axis_off()
    figure.colorbar(image, ax=grid, label="mean error", format="{x:g}°", extend="max", shrink=0.9)
    return figure


def plot_tilt(
    encodings: AnyEncoding | Sequence[AnyEncoding],
    normals: ArrayLike | None = None,
    *,
    tangents: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    mesh: Mesh | None = None,
    part: FramePart = "shaded",
) -> Figure:
    """The mean and the worst error against tilt from +Z.

    Parameters
    ----------
    encodings
        Anything that `measure` takes, or a list of such.
    normals : (..., 3) array_like, optional
        The vectors to measure. The default is an even spread over each encoding's domain.
    tangents : (..., 4) array_like, optional
        With these, whole frames are measured.
    mask : array_like, optional
        True or nonzero for each of `normals` that counts.
    mesh : Mesh, optional
        Its UVs say which texels count. Without `normals`, its own corners are measured.
    part : {"shaded", "normal", "tangent"}
        Which error of a frame to draw.

    Raises
    ------
    InputError
        If there is nothing to draw, or `measure` refuses the arguments.
    ImportError
        Without the "plots" extra.
    """
    chosen: list[AnyEncoding] = listed("encodings", encodings, FOR_A_MAP)
    figure, mean, worst = _mean_and_worst("tilt from +Z")
    widest = 0.0
    for encoding in chosen:
        profile = error_by_tilt(
            encoding, normals, tangents=tangents, mask=mask, mesh=mesh, part=part, samples=400_000
        )
        mean.plot(profile.tilt, profile.mean, label=label(encoding))
        worst.plot(profile.tilt, profile.worst)
        widest = max(widest, profile.tilt[-1])
    step = 30 if widest > 90 else 15
    ticks = range(0, math.ceil(widest) + step, step)
    mean.set_xticks(ticks, [f"{tick}°" for tick in ticks])
    return _finish(figure, mean)


def plot_bits(
    encodings: Codec | str | Sequence[Codec | str],
    normals: ArrayLike | None = None,
    *,
    tangents: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    mesh: Mesh | None = None,
    part: FramePart = "shaded",
) -> Figure:
    """The mean and the worst error against the bits that a vector or a frame takes.

    Each encoding is measured at every size that it can have. One that has a single size is a point.

    Parameters
    ----------
    encodings
        An `Encoding`, a `FrameEncoding`, another object with ``encode`` and ``decode``, or for a
        map the name of a block format; or a list of them.
    normals : (..., 3) array_like, optional
        The vectors to measure. The default is an even spread over each encoding's domain.
    tangents : (..., 4) array_like, optional
        With these, whole frames are measured.
    mask : array_like, optional
        True or nonzero for each of `normals` that counts.
    mesh : Mesh, optional
        Its UVs say which texels count. Without `normals`, its own corners are measured.
    part : {"shaded", "normal", "tangent"}
        Which error of a frame to draw.

    Raises
    ------
    InputError
        If `encodings` is empty or holds something else, or the size of a code cannot be told.
    ImportError
        Without the "plots" extra.
    """
    chosen: list[Codec | str] = listed("encodings", encodings, (*FOR_ANY_DIRECTION, str))
    has_frames = any(map(stores_frames, chosen))
    figure, mean, worst = _mean_and_worst("bits per frame" if has_frames else "bits per vector")
    most = 0.0
    for encoding in chosen:
        sizes = _every_size(encoding)
        samples = chosen_samples(encoding, normals, tangents, mask, mesh, 50_000)
        reports = [part_of(report_on(sized, samples), part) for sized in sizes]
        bits, name = [report.bits for report in reports], label(encoding)
        if math.isnan(bits[0]):
            raise InputError(f"{name} gives codes of unknown size; they must be an array or bytes")
        name = re.sub(r" \d+x\d+", "", name) if len(sizes) > 1 else name
        style = ".-" if len(sizes) > 1 else "o"
        mean.plot(bits, [report.mean for report in reports], style, label=name)
        worst.plot(bits, [report.worst for report in reports], style)
        most = max(most, bits[-1])
    mean.set_xticks(range(0, math.ceil(most) + 1, 8 * math.ceil(most / 64)))
    return _finish(figure, mean)


def plot_map(reports: ErrorReport | Sequence[ErrorReport]) -> Figure:
    """Where in a map the error is: a panel for each report from `measure`, on one colour scale.

    A large map is shrunk by taking the worst of each patch, so that no bad texel is averaged away.
    The scale is a square root, which keeps small errors visible beside large ones. Grey
    texels are not in use.

    Parameters
    ----------
    reports : ErrorReport or list of ErrorReport
        The errors to draw. Each must have been measured on a map.

    Raises
    ------
    InputError
        If a report is not of a map.
    ImportError
        Without the "plots" extra.
    """
    chosen = listed("reports", reports, (ErrorReport,))
    for report in chosen:
        if report.errors.ndim != 2:
            raise InputError(
                f"the errors of {label(report.encoding)} have shape {report.errors.shape}; "
                "measure a map of shape (height, width, 3)"
            )
    images = [_worst_of_patches(report.errors, 256) for report in chosen]
    top = max(float(np.nanpercentile(image, 99.5)) for image in images) or 1.0
    scale = import_extra("matplotlib.colors", "plots").PowerNorm(0.5, 0, top)
    aspect = float(np.clip(images[0].shape[0] / images[0].shape[1], 0.3, 2))
    figure, grid = panels(
        len(chosen), 3.1, 3.0 * aspect + 0.6, xticks=[], yticks=[], facecolor="0.9"
    )
    for axes, report, errors in zip(grid, chosen, images, strict=True):
        image = axes.imshow(errors, _COLOURS, scale, interpolation="nearest")
        axes.set_title(label(report.encoding))
        axes.set_xlabel(f"mean {report.mean:.3g}°, worst {report.worst:.3g}°")
    figure.colorbar(image, ax=grid, label="error", format="{x:g}°", extend="max", shrink=0.8)
    return figure


def _every_size(encoding: Codec | str) -> Sequence[Codec | str]:
    if isinstance(encoding, Encoding):
        return [replace(encoding, bits=bits) for bits in range(2, 17)]
    if isinstance(encoding, FrameEncoding) and encoding.name != "10-10-10-2":
        return [replace(encoding, bits=bits) for bits in FRAME_BITS]
    return [encoding]


def _disc_errors(
    encoding: Codec, part: FramePart, lower: bool, cells: int = 48, samples: int = 12
) -> Floats:
    """One hemisphere in Lambert's equal-area projection, with NaN outside the domain."""
    side = cells * samples
    # Jitter keeps the grid of samples from beating against the grid of codes.
    jitter = np.random.default_rng(0).random((2, side, side), np.float32)
    y, x = (np.indices((side, side), np.float32) + jitter) * (2 / side) - 1
    radius = np.hypot(x, y)
    from_pole = 2 * np.arcsin(np.minimum(radius, 1) / math.sqrt(2))
    tilt = np.pi - from_pole if lower else from_pole
    inside = (radius < 1) & (tilt < math.radians(max_tilt(encoding)))

    errors = np.zeros((side, side), np.float32)
    if inside.any():
        normals = from_angles(tilt[inside], np.arctan2(y, x)[inside])
        report = measure(encoding, normals, tangents=any_tangents(encoding, normals))
        errors[inside] = part_of(report, part).errors
    total, count = (a.reshape(cells, samples, cells, samples).sum((1, 3)) for a in (errors, inside))
    return np.where(count, total / np.maximum(count, 1), np.nan).astype(np.float32)


def _worst_of_patches(errors: Floats, most: int) -> Floats:
    patch = math.ceil(max(errors.shape) / most)
    for axis in (0, 1):
        errors = np.fmax.reduceat(errors, np.arange(0, errors.shape[axis], patch), axis)
    return errors


def _mean_and_worst(xlabel: str) -> tuple[Figure, Axes, Axes]:
    figure = new_figure(10, 3.8)
    mean, worst = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, title in ((mean, "mean error"), (worst, "worst error")):
        axes.set(title=title, xlabel=xlabel)
        style_chart(axes)
    return figure, mean, worst


def _finish(figure: Figure, mean: Axes) -> Figure:
    # Errors of exactly zero, as on a flat map, have no logarithm.
    if any(np.any(line.get_ydata()) for line in mean.lines):
        log_degrees(mean)
    figure.axes[1].legend(
        *mean.get_legend_handles_labels(), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    return figure
