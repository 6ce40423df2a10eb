"""The envelope spectrum, in the signal's own amplitude unit."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from ballpass.errors import ArgumentError
from ballpass.validation import FloatArray, as_number, as_sample_rate, as_signal

Band = tuple[float, float]
"""The lower and upper edge of a frequency band, Hz."""

# A modulation shows only if the band holds the carrier and a sideband on each side.
MIN_BAND_LINES = 3


@dataclass(frozen=True, eq=False, repr=False)
class EnvelopeSpectrum:
    """How strongly the vibration within ``band`` swells and fades at each frequency."""

    frequencies: FloatArray
    """Hz, evenly spaced from zero to the width of the band or a little more."""
    amplitudes: FloatArray
    """Peak amplitudes in the signal's unit. The envelope's mean is removed."""
    band: Band
    fs: float

    def __repr__(self) -> str:
        peak = np.argmax(self.amplitudes)
        return (
            f"<EnvelopeSpectrum of {self.band[0]:g} to {self.band[1]:g} Hz: "
            f"strongest line {self.amplitudes[peak]:.3g} at {self.frequencies[peak]:.2f} Hz>"
        )


def envelope_spectrum(x: ArrayLike, fs: float, *, band: Band | None = None) -> EnvelopeSpectrum:
    """The amplitude spectrum of the envelope ``|analytic signal|`` of one band of ``x``.

    A carrier ``A (1 + m cos(2 pi f t)) cos(2 pi c t)`` shows a line of height ``A m`` at ``f``.
    The envelope is Hann-windowed, and each peak is corrected for falling between two lines.

    Parameters
    ----------
    x : array, shape (n,)
        The recording, in any unit.
    fs : float
        Sample rate in Hz.
    band : (low, high) in Hz, optional
        The band to demodulate. By default, everything up to ``fs / 2``.

    Examples
    --------
    >>> t = np.arange(12_000) / 12_000
    >>> x = 2 * (1 + 0.25 * np.cos(2 * np.pi * 107 * t)) * np.cos(2 * np.pi * 3000 * t)
    >>> envelope_spectrum(x, 12_000, band=(2000, 4000))
    <EnvelopeSpectrum of 2000 to 4000 Hz: strongest line 0.5 at 107.00 Hz>
    """
    samples = as_signal(x, min_length=16)
    fs = as_sample_rate(fs)
    low, high = as_band(band, fs)
    spectrum, size = padded_spectrum(samples)
    lines = spectrum[math.ceil(low / fs * size) : math.floor(high / fs * size) + 1]
    if lines.size < MIN_BAND_LINES:
        raise ArgumentError(
            f"The band {low:g} to {high:g} Hz is too narrow for {samples.size / fs:g} s of signal. "
            "Widen it, or use a longer recording."
        )
    # Shifting the band down to 0 Hz keeps its envelope, which then needs far fewer samples.
    count = fft.next_fast_len(2 * (lines.size - 1), real=True)
    envelope = np.abs(fft.ifft(lines, count, norm="forward"))
    amplitudes = _line_amplitudes(envelope, max(round(count * samples.size / size), 2))
    amplitudes *= 2 / size
    return EnvelopeSpectrum(np.arange(amplitudes.size) * (fs / size), amplitudes, (low, high), fs)


def as_band(band: Band | None, fs: float) -> Band:
    """Return the edges of a band that lies between 0 Hz and half the sample rate."""
    if band is None:
        return 0.0, fs / 2
    try:
        low, high = band
    except (TypeError, ValueError):
        raise ArgumentError(f"band must be a pair (low, high) in Hz, not {band!r}.") from None
    low, high = as_number(low, "The band's low edge"), as_number(high, "The band's high edge")
    if not 0 <= low < high <= fs / 2:
        raise ArgumentError(
            f"band must rise from low to high within 0 to {fs / 2:g} Hz (half the sample rate), "
            f"not ({low:g}, {high:g})."
        )
    return low, high


def padded_spectrum(samples: FloatArray) -> tuple[np.ndarray, int]:
    """The real FFT of the samples less their mean, zero-padded to a fast length, and that length."""
    size = fft.next_fast_len(samples.size, real=True)
    return fft.rfft(samples - samples.mean(), size), size


def _line_amplitudes(envelope: FloatArray, recorded: int) -> FloatArray:
    """The amplitude spectrum of the first ``recorded`` samples; the rest are padding."""
    window = np.sin(np.linspace(0, np.pi, recorded, endpoint=False, dtype=envelope.dtype)) ** 2
    weight = window.sum()
    part = envelope[:recorded]
    amplitudes = np.abs(fft.rfft((part - part @ window / weight) * window, envelope.size))
    return amplitudes * (2 / weight)
