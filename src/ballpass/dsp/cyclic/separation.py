"""Separating trains of impacts from a recording of any length, one stretch at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import fft

from ballpass.dsp.cyclic.fit import (
    LEAST_EVIDENCE,
    Fit,
    Periods,
    find_leads,
    follow,
    learn,
    refiltered,
)
from ballpass.dsp.cyclic.train import RING_GAPS, Train
from ballpass.dsp.cyclic.variation import impact_variation
from ballpass.validation import FloatArray

# Work is done on stretches of at most this many samples, or gaps if those are longer.
STRETCH = 2**18
_STRETCH_GAPS = 64
# The shapes are learned from the clearest of this many stretches, spread over the recording.
_SCOUTED = 8
# Tones that leave less than this share of the RMS have left only rounding errors.
_ROUNDING = 1e-5


@dataclass(eq=False)
class Separated:
    """One train over the whole recording. Amplitudes are multiples of ``shape``."""

    waveform: FloatArray
    shape: FloatArray
    pole: complex
    jitter: float
    evidence: float = 0
    impacts: list[FloatArray] = field(default_factory=list)
    """Per stretch, rows of times, amplitudes and probabilities."""
    periods: list[float] = field(default_factory=list)


def separate_trains(x: FloatArray, sought: Sequence[Periods]) -> tuple[list[Separated], FloatArray]:
    """At most one train per range of periods, clearest first, and the offset and tones."""
    longest = max(longest for _, longest in sought)
    count = math.ceil(x.size / max(STRETCH, _STRETCH_GAPS * longest))
    cores = [
        slice(a, b) for a, b in pairwise(x.size * index // count for index in range(count + 1))
    ]
    overlap = math.ceil(min(RING_GAPS * longest, x.size / count / 8))
    offset = float(x.mean(dtype=float))
    scale = max(float(x.max()) - offset, offset - float(x.min()))

    def padded(core: slice) -> slice:
        return slice(max(0, core.start - overlap), min(x.size, core.stop + overlap))

    def samples(core: slice) -> FloatArray:
        return (x[padded(core)].astype(float) - offset) / scale

    picks = np.unique(np.linspace(0, count - 1, _SCOUTED).round().astype(int))
    scouted = ((cores[pick], *find_leads(samples(cores[pick]), sought)) for pick in picks)
    taught, noise_alone, leads = max(scouted, key=lambda s: s[2][0].surprise if s[2] else 0)
    learned = learn(noise_alone, leads, sought)

    results, onsets = [], []
    for train in learned.trains:
        shape, onset = _from_onset(train, learned.signal.taps)
        jitter = math.hypot(train.walk, train.scatter, train.scatter) / train.period
        results.append(Separated(np.zeros_like(x), shape * scale, train.modes.strongest(), jitter))
        onsets.append(onset)
    tones = np.empty_like(x)
    for core in cores:
        fit = learned if core == taught else follow(samples(core), learned)
        first = padded(core).start
        inside = slice(core.start - first, core.stop - first)
        tones[core] = (fit.x - fit.toneless.samples)[inside] * scale + offset
        own = sum(max(train.evidence, 0) for train in fit.trains)
        for train, wave, result, onset, teacher in zip(
            fit.trains, _complete_waveforms(fit), results, onsets, learned.trains
        ):
            if train.evidence <= LEAST_EVIDENCE:
                continue
            result.waveform[core] = wave[inside] * scale
            result.evidence += train.evidence * (
                min(1, fit.evidence / own) if fit is learned else 1
            )
            times = first + train.starts + onset
            earliest = result.impacts[-1][0, -1] + train.period / 2 if result.impacts else 0
            kept = (times >= max(earliest, core.start - train.period / 2, 0)) & (times < core.stop)
            size = np.linalg.norm(
                refiltered(train.shape, fit.signal.taps, learned.signal.taps)
            ) / np.linalg.norm(teacher.shape)
            rows = [times, size * train.posterior.amplitudes, train.posterior.probabilities]
            result.impacts.append(np.array(rows)[:, kept])
            result.periods.append(train.period)
    return results, tones


def _complete_waveforms(fit: Fit) -> list[FloatArray]:
    waves = fit.waveforms()
    left = fit.toneless.samples - np.sum(waves, axis=0)
    for train, wave in zip(fit.trains, waves, strict=True):
        folded = train.folded(fit.grid)
        extra = folded * _share(folded, left) if True else 0
        extra += impact_variation(
            left - extra, train.starts, train.posterior.amplitudes, train.period
        )
        wave += extra
        left -= extra
    return waves


def _share(wave, left):
    energy = float(wave @ wave) + 1e-30
    share = float(wave @ left) / energy
    return np.clip(share, 0, 1) * (share**2 * energy > 9 * left.var())


def _from_onset(train: Train, taps: FloatArray) -> tuple[FloatArray, float]:
    """The shape as the sensor gave it, from its onset until it has died away, and that onset."""
    energy = np.cumsum(train.shape.astype(float) ** 2)
    onset = min(train.modes.onset, float(np.searchsorted(energy, 0.02 * energy[-1])))
    raw = refiltered(train.shape, taps, np.ones(1))
    shape = fft.irfft(
        fft.rfft(raw, 2 * raw.size) * np.exp(2j * np.pi * fft.rfftfreq(2 * raw.size) * onset)
    )[: raw.size - math.ceil(onset)]
    energy = np.cumsum(shape**2)
    return shape[: 1 + np.searchsorted(energy, 0.999 * energy[-1])], onset
