"""Impacts as the band that the fast kurtogram picks."""

import numpy as np
from scipy import fft

from ballpass.dsp.kurtogram import SETTLING, band_gain, kurtogram
from ballpass.extraction.result import Extraction
from ballpass.validation import FloatArray


def extract(x: FloatArray, fs: float, *, levels: int = 7) -> Extraction:
    """Filter ``x``, without delay, to its most impulsive band of ``levels`` levels at most."""
    found = kurtogram(x, fs, levels=levels)
    low, high = found.band
    # Continuing the signal past both ends keeps the filter from ringing there.
    pad = min(round(SETTLING * fs / (high - low)), x.size - 1)
    extended = np.pad(x - x.mean(), pad, mode="reflect", reflect_type="odd")
    size = fft.next_fast_len(extended.size, real=True)
    frequencies = fft.rfftfreq(size, 1 / fs)
    # A band that starts at 0 Hz or ends at half the sample rate has no edge there to soften.
    centre = (low + high) / 2
    frequencies = frequencies.clip(centre if low == 0 else 0, centre if high == fs / 2 else None)
    spectrum = fft.rfft(extended, size)
    spectrum *= band_gain((frequencies - centre) / (high - low))
    signal = fft.irfft(spectrum, size)[pad : pad + x.size]
    settings = {
        "levels": int(found.levels[-1]),
        "band": found.band,
        "kurtosis": float(found.kurtosis.max()),
    }
    return Extraction("kurtogram", fs, signal, x - signal, settings=settings)
