"""Envelope spectra of many overlapping bands, all cut from one whitened FFT."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from ballpass.validation import FloatArray

# Share of each end that is faded out, since whitening would turn the jump there into a click.
_TAPER = 0.02
# Resonances widen with frequency, so narrow bands are only needed at the low end.
_BANDS_PER_WIDTH = 11
# Spectra of fewer bins than this are interpolated, as their lines lie only a few bins apart.
_INTERPOLATE_BELOW = 4000
# Whitening stops at 100 dB, before it reaches single-precision rounding.
_DYNAMIC_RANGE = 1e-10
# SciPy transforms this many single-precision rows in little more than the time of one.
_BATCH = 4


@dataclass(frozen=True, eq=False)
class Spectra:
    """Power spectra, one per row, from 0 Hz. A line's points add up to its squared amplitude."""

    power: FloatArray
    step: float
    """Hz from one point to the next."""
    resolution: float
    """Hz between independent points: one over the duration."""
    limits: NDArray[np.intp]
    """For each row, how many of its points hold data."""


@dataclass(frozen=True, eq=False)
class BandScan:
    """For each band, how its envelope is modulated."""

    bands: FloatArray
    """Low and high edge in Hz, shape (bands, 2). The first band is the whole spectrum."""
    envelopes: Spectra
    """Spectra of each envelope over its mean, so that amplitudes are depths of modulation."""
    kurtosis: FloatArray
    """Of each band's waveform: 3 for Gaussian noise, more for impacts."""
    raw: Spectra
    """The signal's own spectrum, at an arbitrary scale."""
    whitened: NDArray[np.complexfloating]
    """The lines that the bands were cut from, at the step of ``raw``."""

    def repeatability(self, band: int, period: float, tolerance: float) -> float:
        """How well a band's waveform correlates with itself ``period`` s later, give or take."""
        first, stop = np.rint(self.bands[band] / self.raw.step).astype(int)
        power = np.abs(self.whitened[first:stop]) ** 2
        size = fft.next_fast_len(2 * power.size, real=True)
        correlation = np.abs(fft.rfft(power, size))
        lag = period * self.raw.step * size
        near = correlation[int(lag * (1 - tolerance)) : int(lag * (1 + tolerance)) + 2]
        return float(near.max(initial=0) / correlation[0])


def scan_bands(
    x: FloatArray, fs: float, *, highest: float, narrowest: float, smoothing: float
) -> BandScan:
    """Demodulate half-overlapping bands whose width halves down to ``narrowest`` Hz.

    The spectrum is first divided by its RMS over every ``smoothing`` Hz. That levels resonances and
    leaves a strong tone no more weight than its neighbourhood, while a periodic train of impacts,
    which has lines everywhere, keeps its shape. Envelope spectra end at ``highest`` Hz.
    """
    size = 128 * fft.next_fast_len(-(-x.size // 128), real=True)
    edge = max(2, int(_TAPER * x.size))
    spectrum = fft.rfft(_taper(x, size, edge))[:-1]
    raw_power = np.abs(spectrum) ** 2
    step, resolution = fs / size, fs / (x.size - 2 * edge)
    spectrum *= _whitening_gain(raw_power, int(smoothing / step))

    top = min(int(highest / step), spectrum.size // 2)
    interpolation = 2 if top < _INTERPOLATE_BELOW else 1
    widths = [spectrum.size]
    while widths[-1] % 4 == 0 and widths[-1] * step >= 2 * narrowest:
        widths.append(widths[-1] // 2)
    levels = [sliding_window_view(spectrum, w)[:: w // 2][:_BANDS_PER_WIDTH] for w in widths]
    bands = np.array(
        [
            (row * width // 2, row * width // 2 + width)
            for width, level in zip(widths, levels, strict=True)
            for row in range(len(level))
        ]
    )
    # A band carries modulation up to its width, but above half of that only faintly.
    limits = np.minimum(top, (bands[:, 1] - bands[:, 0]) // 2) * interpolation
    power = np.zeros((len(bands), top * interpolation), np.float32)
    kurtosis = np.empty(len(bands))
    first = 0
    for level in levels:
        rows, points = slice(first, first + len(level)), limits[first]
        first = rows.stop
        # The spare length keeps the envelope's aliases above the part that is used.
        length = fft.next_fast_len(level.shape[1] + points // interpolation, real=True)
        envelope = np.abs(fft.ifft(_padded(level, length), overwrite_x=True)[: len(level)])
        envelope = envelope[:, edge * length // size : (x.size - edge) * length // size]
        count = envelope.shape[1]
        envelope *= count / np.maximum(envelope.sum(axis=1, keepdims=True), 1e-30)
        squared = envelope * envelope
        mean_square = np.maximum(squared.sum(axis=1) / count, 1)
        kurtosis[rows] = 1.5 * np.vecdot(squared, squared) / count / mean_square**2
        envelope -= 1
        lines = np.abs(fft.rfft(_padded(envelope, interpolation * length))[: len(level), :points])
        np.multiply(lines, lines * (4 / (count * length * interpolation)), out=power[rows, :points])
    return BandScan(
        bands * step,
        Spectra(power, step / interpolation, resolution, limits),
        kurtosis,
        Spectra(raw_power[None], step, resolution, np.array([raw_power.size])),
        spectrum,
    )


def _padded(rows: np.ndarray, length: int) -> np.ndarray:
    """Rows filled up with zeros to ``length``, and with a spare one if that completes a batch."""
    padded = np.zeros((len(rows) + (len(rows) % _BATCH == _BATCH - 1), length), rows.dtype)
    padded[: len(rows), : rows.shape[1]] = rows
    return padded


def _taper(x: FloatArray, size: int, edge: int) -> FloatArray:
    """Centred, scaled to a peak of 1, faded at the ends and padded."""
    centred = x - x.mean()
    scale = float(max(centred.max(), -centred.min())) or 1.0
    tapered = np.zeros(size, np.float32)
    np.divide(centred, scale, out=tapered[: x.size], casting="same_kind")
    ramp = np.sin(np.linspace(0, np.pi / 2, edge, dtype=np.float32)) ** 2
    tapered[:edge] *= ramp
    tapered[x.size - edge : x.size] *= ramp[::-1]
    return tapered


def _whitening_gain(power: FloatArray, block: int) -> FloatArray:
    block = min(max(block, 16), power.size // 4)
    count = power.size // block
    level = power[: count * block].reshape(count, block).mean(axis=1)
    level = np.maximum(level, max(_DYNAMIC_RANGE * level.max(), 1e-20))
    between = level[:-1, None] + np.diff(level)[:, None] * (np.arange(block, dtype="f4") / block)
    smooth = np.full(power.size, level[-1])
    smooth[: block // 2] = level[0]
    smooth[block // 2 : block // 2 + between.size] = between.ravel()
    return 1 / np.sqrt(smooth)
