"""Paper 1's denoiser, EM included, beside soft thresholding with PyWavelets."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pywt

import ballpass as bp
from benchmarks.timing import Race, race


def soft_threshold(x):
    """The universal threshold on three levels of db5 details."""
    approximation, *details = pywt.wavedec(x, "db5", level=3)
    threshold = np.median(np.abs(details[-1])) / 0.6745 * np.sqrt(2 * np.log(x.size))
    shrunk = [pywt.threshold(band, threshold, "soft") for band in details]
    return pywt.waverec([approximation, *shrunk], "db5")


def races() -> Iterator[Race]:
    for seconds, target in [(1, 2), (100, 3)]:
        test = bp.simulate_paper1(duration=seconds)
        ours = partial(bp.denoise, test.signal, wavelet="db5", level=3)
        peer = partial(soft_threshold, test.signal)
        assert np.std(ours().signal - test.impacts) <= np.std(peer() - test.impacts)
        yield race(f"denoise, {test.signal.size:,} samples", ours, "PyWavelets", peer, target)


if __name__ == "__main__":
    for result in races():
        print(result)
