"""The discrete wavelet transform, equal to PyWavelets' in its default "symmetric" mode."""

import numpy as np
import pywt

from ballpass.dsp.jit import kernel
from ballpass.errors import ArgumentError
from ballpass.validation import FloatArray

# Coefficients computed at a time: few enough that every pass over them stays in the L1 cache.
_BLOCK = 1024
# Taps applied in one pass. A fixed number lets the compiler unroll them and vectorise the pass.
_PASS = 10


def as_wavelet(wavelet: object) -> pywt.Wavelet:
    """Return an orthogonal wavelet, given as a ``pywt.Wavelet`` or by name."""
    advice = "Use an orthogonal one, such as 'haar', 'db5', 'sym8' or 'coif3'."
    try:
        found = wavelet if isinstance(wavelet, pywt.Wavelet) else pywt.Wavelet(str(wavelet))
    except (TypeError, ValueError):
        raise ArgumentError(f"Unknown discrete wavelet {wavelet!r}. {advice}") from None
    if not found.orthogonal:
        raise ArgumentError(
            f"Wavelet {found.name!r} is not orthogonal, so it would colour the noise. {advice}"
        )
    return found


class WaveletTransform:
    """The bands of a signal, to be changed in place and then inverted, once.

    Fresh memory costs a long signal more time than the arithmetic, so all levels share one and a
    half times its size: each level lives where the approximation two levels up is not needed.
    """

    def __init__(self, samples: FloatArray, wavelet: pywt.Wavelet, level: int) -> None:
        self._wavelet, self._size = wavelet, samples.size
        dtype, taps = samples.dtype, wavelet.dec_len
        filters = _padded(wavelet.dec_lo, wavelet.dec_hi, dtype)
        count = (samples.size + taps - 1) // 2
        output = np.empty(2 * count + _BLOCK, dtype)
        # The finest details end the output, so the last merge never overtakes what it has to read.
        spare, detail = output[:-count], output[-count:]
        home = np.empty(count + 1, dtype)
        self._homes = [output]  # Where each level's inverse is written.
        self.bands: list[FloatArray] = []
        """The details from the finest on, then the approximation."""
        for depth in range(level):
            if depth:
                count = (count + taps - 1) // 2
                space = spare if spare.size > 2 * count else np.empty(2 * count + 1, dtype)
                self._homes.append(home)
                spare = home
                home, detail = space[: count + 1], space[count + 1 : 2 * count + 1]
            _split(samples, filters, taps, home[:count], detail)
            self.bands.append(detail)
            samples = home[:count]
        self.bands.append(samples)

    def invert(self) -> FloatArray:
        """The signal that the bands now describe. They are overwritten."""
        *details, samples = self.bands
        wavelet = self._wavelet
        filters = _padded(wavelet.rec_lo, wavelet.rec_hi, samples.dtype)
        for detail, home in zip(details[::-1], self._homes[::-1], strict=True):
            merged = home[: 2 * detail.size - wavelet.rec_len + 2]
            _merge(samples, detail, filters, merged)
            samples = merged
        return samples[: self._size]


def _padded(low: list[float], high: list[float], dtype: np.dtype) -> FloatArray:
    """Both filters reversed, and filled up with zeros to whole passes."""
    zeros = [0.0] * (-len(low) % _PASS)
    return np.array([low[::-1] + zeros, high[::-1] + zeros], dtype)


@kernel
def _stretch(values: FloatArray, first: int, size: int) -> FloatArray:
    """``size`` values from ``first`` on, mirrored at the ends."""
    if first >= 0 and first + size <= values.size:
        return values[first : first + size]
    mirrored = np.empty(size, values.dtype)
    for i in range(size):
        index = first + i
        while index < 0 or index >= values.size:
            index = -1 - index if index < 0 else 2 * values.size - 1 - index
        mirrored[i] = values[index]
    return mirrored


@kernel
def _split(
    samples: FloatArray,
    filters: FloatArray,
    taps: int,
    approximation: FloatArray,
    detail: FloatArray,
) -> None:
    """Filter with both rows of ``filters``, and keep every second value."""
    zero = samples.dtype.type(0)
    for start in range(0, detail.size, _BLOCK):
        low, high = approximation[start : start + _BLOCK], detail[start : start + _BLOCK]
        stretch = _stretch(samples, 2 * start + 2 - taps, 2 * low.size + filters.shape[1] - 2)
        for tap in range(0, filters.shape[1], _PASS):
            source = stretch[tap:]
            low_taps, high_taps = filters[0, tap:], filters[1, tap:]
            for i in range(low.size):
                low_sum, high_sum = (low[i], high[i]) if tap else (zero, zero)
                for k in range(_PASS):
                    low_sum += low_taps[k] * source[2 * i + k]
                    high_sum += high_taps[k] * source[2 * i + k]
                low[i], high[i] = low_sum, high_sum


@kernel
def _merge(
    approximation: FloatArray,
    detail: FloatArray,
    filters: FloatArray,
    samples: FloatArray,
) -> None:
    """Put a zero after each coefficient, filter both bands, and add them."""
    zero = samples.dtype.type(0)
    for start in range(0, samples.size // 2, _BLOCK):
        target = samples[2 * start : 2 * (start + _BLOCK)]
        size = (target.size + filters.shape[1]) // 2 - 1
        lows, highs = _stretch(approximation, start, size), _stretch(detail, start, size)
        for tap in range(0, filters.shape[1], _PASS):
            low, high = lows[tap // 2 :], highs[tap // 2 :]
            low_taps, high_taps = filters[0, tap:], filters[1, tap:]
            for i in range(target.size // 2):
                even, odd = (target[2 * i], target[2 * i + 1]) if tap else (zero, zero)
                for k in range(_PASS // 2):
                    even += low_taps[2 * k + 1] * low[i + k] + high_taps[2 * k + 1] * high[i + k]
                    odd += low_taps[2 * k] * low[i + k] + high_taps[2 * k] * high[i + k]
                target[2 * i], target[2 * i + 1] = even, odd
