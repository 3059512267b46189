"""The height image that has given slopes, by least squares.

This is Frankot and Chellappa, "A method for enforcing integrability in shape from shading
algorithms" (1988), with the central differences of `from_height` for derivatives. An axis that does
not tile is mirrored, so that it does.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan._base._checks import Doubles, Floats
from nexttan._base._progress import steps

Spectrum = NDArray[np.complex64]

#: Central differences cannot see a checkerboard, so noise would grow into one without this.
_DAMPING = 1e-4
_BAND_SIZE = 1 << 18


def integrate(right: Floats, down: Floats, tiles: tuple[bool, bool]) -> Floats:
    """Heights with a mean of zero, from their rise for each texel. `tiles` is for u and v."""
    across, along = (_frequencies(n, t) for n, t in zip(right.shape[::-1], tiles, strict=True))
    spectrum = _spectrum(right, tiles, odd_axis=0)
    spectrum *= np.sin(across).astype(np.float32)
    other = _spectrum(down, tiles, odd_axis=1)
    other *= np.sin(along).astype(np.float32)[:, None]
    spectrum += other
    del other
    gain_u, gain_v = (np.sin(w) ** 2 + _DAMPING * np.sin(w / 2) ** 4 for w in (across, along))
    for rows in _bands(spectrum):
        spectrum[rows] *= -1j / np.maximum(gain_u + gain_v[rows, None], 1e-30)
    spectrum[0, 0] = 0
    for lines, repeats in zip((spectrum, spectrum.T), tiles, strict=True):
        _transform(lines, np.fft.ifft if repeats else _unmirrored)
    return np.ascontiguousarray(spectrum.real)


def _frequencies(count: int, tiles: bool) -> Doubles:
    """In radians a texel."""
    return np.linspace(0, (2 if tiles else 1) * np.pi, count, endpoint=False, dtype=np.float64)


def _bands(lines: Spectrum) -> Any:
    return steps(len(lines), max(1, _BAND_SIZE // lines.shape[1]), None)


def _transform(lines: Spectrum, function: Callable[[Any], Any]) -> None:
    for band in _bands(lines):
        lines[band] = function(np.ascontiguousarray(lines[band]))


def _spectrum(slopes: Floats, tiles: tuple[bool, bool], odd_axis: int) -> Spectrum:
    spectrum = slopes.astype(np.complex64)
    for axis, lines in enumerate((spectrum, spectrum.T)):
        if tiles[axis]:
            _transform(lines, np.fft.fft)
        elif axis == odd_axis:
            lines[:, [0, -1]] /= 2  # beside its mirror image, an edge has half its own slope
            _transform(lines, lambda band: _mirrored(band, -1))
        else:
            _transform(lines, lambda band: _mirrored(band, 1))
    return spectrum


def _mirrored(lines: Spectrum, sign: int) -> Any:
    """The first half of the spectrum of each line and its mirror image."""
    return np.fft.fft(np.hstack([lines, sign * lines[:, ::-1]]))[:, : lines.shape[1]]


def _unmirrored(halves: Spectrum) -> Any:
    """The inverse of `_mirrored` with a sign of 1."""
    count = halves.shape[1]
    rest = halves * np.exp(-1j * _frequencies(count, tiles=False)).astype(np.complex64)
    return np.fft.ifft(np.hstack([halves, 0 * rest[:, :1], rest[:, :0:-1]]))[:, :count]
