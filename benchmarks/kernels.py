"""MED, the kurtogram and the envelope spectrum, each beside its fastest peers.

The kurtogram's peers are optional: ``pip install pysdkit`` and ``pip install --no-deps openconmo``.
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import fft, linalg, signal, stats

import ballpass as bp
from benchmarks.timing import Race, race

FS = 12_000
RESONANCE = 3_300


def races() -> Iterator[Race]:
    test = bp.simulate("outer", fs=FS, duration=10, resonances=[(RESONANCE, 0.05)], jitter=0)
    yield from _med_races(bp.simulate_paper2(harmonics=0).signal)
    yield from _kurtogram_races(test.signal)
    yield _envelope_race(test.signal)


def numpy_med(x, taps, iterations):
    """A Hankel matrix and one Cholesky factor."""
    hankel = np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(x, taps))
    factor = linalg.cho_factor(hankel.T @ hankel)
    weights = np.eye(taps)[taps // 2]
    for _ in range(iterations):
        output = hankel @ weights
        weights = linalg.cho_solve(factor, hankel.T @ (output * output * output))
        weights /= np.linalg.norm(weights)
    return hankel @ weights


def _med_races(x) -> Iterator[Race]:
    for taps in (30, 100):
        ours = partial(bp.med, x, taps=taps, iterations=30)
        peer = partial(numpy_med, x, taps, 30)
        assert stats.kurtosis(ours().signal[taps - 1 :]) >= 0.99 * stats.kurtosis(peer())
        yield race(f"med, {x.size:,} samples, {taps} taps", ours, "NumPy", peer, 2)


def openconmo_band(x):
    from openconmo.kurtogram import fast_kurtogram

    *_, centre, width = fast_kurtogram(x.copy(), FS, nlevel=7)  # It changes its input.
    return centre - width / 2, centre + width / 2


def pysdkit_band(x):
    from pysdkit.utils import fast_kurtogram

    _, best = fast_kurtogram(x, 7, FS)
    return best["fc"] - best["bw"] / 2, best["fc"] + best["bw"] / 2


def _kurtogram_races(x) -> Iterator[Race]:
    ours = partial(bp.kurtogram, x, FS, levels=7)
    low, high = ours().band
    assert low < RESONANCE < high
    for name, peer in [("openconmo", openconmo_band), ("PySDKit", pysdkit_band)]:
        try:
            peer_low, peer_high = peer(x)
        except ImportError as error:
            print(f"Skipped the kurtogram race against {name}: {error}", file=sys.stderr)
            continue
        assert low < peer_high and peer_low < high
        yield race(f"kurtogram, {x.size:,} samples, 7 levels", ours, name, partial(peer, x), 5)


def _envelope_race(x) -> Race:
    band = (2000, 4000)
    sections = signal.butter(4, band, "bandpass", fs=FS, output="sos")

    def peer():
        envelope = np.abs(signal.hilbert(signal.sosfiltfilt(sections, x)))
        return np.abs(fft.rfft(envelope - envelope.mean())) * (2 / x.size)

    ours = partial(bp.envelope_spectrum, x, FS, band=band)
    assert ours().amplitudes.argmax() == peer().argmax()
    # The peer reads a line that falls between two bins up to 36% low.
    assert 0.95 < ours().amplitudes.max() / peer().max() < 1.6
    return race(f"envelope_spectrum, {x.size:,} samples", ours, "SciPy", peer, 3)


if __name__ == "__main__":
    for result in races():
        print(result)
