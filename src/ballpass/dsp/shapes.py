"""From a noisy average of whitened patches to one impact's waveform, as the sensor saw it."""

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ballpass.validation import FloatArray

# Quiet samples kept around a shape, where a start between two samples spills over.
MARGIN = 6

# Samples below this share of a shape's mean power are not worth their cost, even without noise.
NEGLIGIBLE = 2e-3

# Noise never gives five lines this multiple of its own power.
CLEAR = 5.0


def unwhiten(
    average: FloatArray, variance: float, whitener: FloatArray
) -> tuple[FloatArray, float]:
    """Undo ``whitener`` on a waveform that holds white noise; also the noise variance left.

    A Wiener gain keeps the inverse from amplifying frequencies that hold only noise.
    """
    size = fft.next_fast_len(2 * average.size + 4 * whitener.size, real=True)
    spectrum = fft.rfft(average, size)
    five_lines = 2 * int(2.5 * size / average.size) + 1
    power = uniform_filter1d(np.abs(spectrum) ** 2, five_lines, mode="mirror")
    # A mean of five lines is rough, so the noise is overstated a little.
    noise = 1.3 * variance * average.size
    expected = np.maximum(power - noise, 0)
    response = fft.rfft(whitener, size)
    passed = np.abs(response) ** 2
    # In the notch of a harmonic, chance would look like a huge impact. So the shape is taken to
    # be no stronger anywhere than where it shows clearly.
    clear = expected >= min(CLEAR * noise, expected.max())
    ceiling = np.max((expected / uniform_filter1d(passed, five_lines, mode="mirror"))[clear])
    expected = np.minimum(expected, ceiling * passed)
    gain = expected / (expected + noise) / response
    restored = fft.irfft(spectrum * gain, size)[: average.size]
    return restored, variance * float(np.mean(np.abs(gain) ** 2))


def trimmed_shape(
    average: FloatArray, variance: float, whitener: FloatArray, *, longest: int
) -> FloatArray:
    """The part of ``average`` that stands above its noise, unwhitened, with room to grow."""
    white, white_noise = unwhiten(average, variance, np.ones(1))
    worth = _running_worth(white, white_noise)
    end = int(np.argmax(worth - np.minimum.accumulate(worth)))
    first = int(np.argmin(worth[: end + 1]))
    # Whitening shortens any ringing that the background shares, so the sensor's may last longer.
    restored, noise = unwhiten(average, variance, whitener)
    length = max(end - first, int(_running_worth(restored[first:], noise).argmax()))
    waveform = restored[first : first + min(length, longest)]
    return np.pad(waveform, (max(waveform.size // 10, MARGIN), max(waveform.size // 4, MARGIN)))


def _running_worth(waveform: FloatArray, noise: float) -> FloatArray:
    """By Mallows' rule, a sample is worth keeping if its square exceeds twice its noise."""
    power = waveform**2
    return np.concatenate([[0], np.cumsum(power - 2 * noise - NEGLIGIBLE * power.mean())])
