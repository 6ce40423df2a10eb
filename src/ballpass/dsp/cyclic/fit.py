"""Fitting trains of impacts, tones and noise together to one stretch of a recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from ballpass.dsp.cyclic.background import (
    Toneless,
    Whitened,
    whitened,
    with_clusters_restored,
    without_tones,
)
from ballpass.dsp.cyclic.frames import Spectra
from ballpass.dsp.cyclic.grid import Grid
from ballpass.dsp.cyclic.repetition import Repetition, find_repetitions
from ballpass.dsp.cyclic.train import RING_GAPS, Train
from ballpass.validation import FloatArray

Periods = tuple[float, float]
"""The shortest and longest period that a train may have."""

# The envelope must repeat more clearly than that of about one noise record in a thousand.
LEAST_SURPRISE = 7.0
# Nats by which impacts must beat tones and noise. Trains drawn out of noise stay well below.
LEAST_EVIDENCE = 30.0
# Nats that a tone's frequency, amplitude and phase cost.
_TONE_COST = 15.0
# The noise model's order stays below half a gap, where it cannot predict the next impact.
_LEAST_ORDER, _MOST_ORDER = 8, 48
# Two periods whose ratio is this near a whole number are the same train.
_SAME_TRAIN = 0.01
# With the period unknown, this many unrelated ones get a trial fit.
_RIVALS = 3


class Fit:
    """Trains, and the signal whitened against the noise that they leave."""

    def __init__(self, x: FloatArray, toneless: Toneless, grid: Grid, max_order: int) -> None:
        self.x, self.toneless, self.grid, self.max_order = x, toneless, grid, max_order
        self.signal = whitened(toneless, grid, max_order)
        self.trains: list[Train] = []
        self.evidence = 0.0
        self.clusters_restored = False

    def turns(self) -> Iterator[tuple[Train, Whitened]]:
        """Each train, with the signal less the others as they then stand."""
        for train in self.trains:
            others = [other.spectrum(self.signal) for other in self.trains if other is not train]
            yield train, self.signal.less(np.sum(others, axis=0)) if others else self.signal

    def unexplained(self) -> Whitened:
        signal = self.signal
        for train in self.trains:
            signal = signal.less(train.spectrum(signal))
        return signal

    def waveforms(self) -> list[FloatArray]:
        """Each train, as the sensor gave it."""
        whitening = self.grid.spectrum(self.signal.taps)
        return [self.grid.waveform(t.spectrum(self.signal) / whitening) for t in self.trains]

    def refit_background(self, *, tones: bool) -> None:
        """Estimate the noise, and perhaps the tones, from what the trains leave."""
        impacts = np.sum(self.waveforms(), axis=0)
        if tones:
            self.toneless = without_tones(self.x, impacts)
        old_taps = self.signal.taps
        self.signal = whitened(self.toneless, self.grid, self.max_order, impacts)
        for train in self.trains:
            train.shape = refiltered(train.shape, old_taps, self.signal.taps)


@dataclass(frozen=True, eq=False)
class Lead:
    """A view of the signal, and for each sought train the repetitions that its envelope shows."""

    fit: Fit
    repetitions: list[list[Repetition]]

    @property
    def surprise(self) -> float:
        return sum(found[0].surprise for found in self.repetitions if found)


def refiltered(shape: FloatArray, old_taps: FloatArray, new_taps: FloatArray) -> FloatArray:
    """Undo one whitening filter and apply another."""
    length = fft.next_fast_len(2 * shape.size + 1024, real=True)
    change: Spectra = fft.rfft(new_taps, length) / fft.rfft(old_taps, length)
    return fft.irfft(fft.rfft(shape, length) * change, length)[: shape.size].astype(np.float32)


def find_leads(x: FloatArray, sought: Sequence[Periods]) -> tuple[Fit, list[Lead]]:
    """The fit of tones and noise alone, and the views in which something repeats, best first."""
    grid = Grid(x.size, math.ceil((RING_GAPS + 3) * max(longest for _, longest in sought)))
    order = int(np.clip(min(math.sqrt(a * b) for a, b in sought) / 2, _LEAST_ORDER, _MOST_ORDER))
    toneless = without_tones(x)
    views = [toneless, with_clusters_restored(x, toneless)]
    fits = [Fit(x, view, grid, order) for view in views if view]
    leads = [Lead(fit, _repetitions(fit.signal, sought)) for fit in fits]
    return Fit(x, toneless, grid, order), sorted(
        (lead for lead in leads if lead.surprise), key=lambda lead: -lead.surprise
    )


def learn(noise_alone: Fit, leads: Sequence[Lead], sought: Sequence[Periods]) -> Fit:
    """Follow each lead in turn, and return the first fit that beats ``noise_alone``, or that."""
    for lead in leads:
        fit = lead.fit
        restored = fit.toneless is not noise_alone.toneless
        _acquire(fit, lead.repetitions, list(sought))
        if fit.trains:
            _settle(fit)
            fit.clusters_restored = restored
            fit.trains = [train for train in fit.trains if train.evidence > LEAST_EVIDENCE]
            fit.evidence = _log_likelihood(fit) - _log_likelihood(noise_alone)
            if fit.trains and fit.evidence > LEAST_EVIDENCE:
                return fit
    return noise_alone


def follow(x: FloatArray, learned: Fit) -> Fit:
    """Find the impacts of the ``learned`` trains in another stretch, keeping their shapes."""
    grid = Grid(x.size, learned.grid.length - learned.grid.size)
    toneless = without_tones(x)
    if learned.clusters_restored:
        toneless = with_clusters_restored(x, toneless) or toneless
    fit = Fit(x, toneless, grid, learned.max_order)
    fit.trains = [
        train.moved(refiltered(train.shape, learned.signal.taps, fit.signal.taps))
        for train in learned.trains
    ]
    for step in range(4):
        if step == 2:
            fit.refit_background(tones=True)
        for train, signal in fit.turns():
            if step == 0 or (step == 1 and len(fit.trains) > 1):
                train.locate(signal)
            train.expect(signal, rough=step < 2)
    return fit


def _log_likelihood(fit: Fit) -> float:
    """Of the whole model, less what its parts cost to describe."""
    left = fit.grid.waveform(fit.unexplained().spectrum).astype(float)
    compared = left[fit.max_order :]
    costs = _TONE_COST * fit.toneless.tones.size + sum(t.cost(left, fit.grid) for t in fit.trains)
    return compared.size * math.log(fit.signal.taps[0]) - float(compared @ compared) / 2 - costs


def _repetitions(signal: Whitened, sought: Sequence[Periods]) -> list[list[Repetition]]:
    """For each range, the clear repetitions that are not harmonics of a clearer one."""
    white = signal.grid.waveform(signal.spectrum)
    results = []
    for periods in sought:
        kept: list[Repetition] = []
        for found in find_repetitions(white, *periods):
            ratios = [max(found.period, k.period) / min(found.period, k.period) for k in kept]
            if found.surprise > LEAST_SURPRISE and all(
                abs(ratio / round(ratio) - 1) > _SAME_TRAIN for ratio in ratios
            ):
                kept.append(found)
        results.append(kept[:_RIVALS])
    return results


def _acquire(fit: Fit, repetitions: list[list[Repetition]], sought: list[Periods]) -> None:
    """Lock on to the clearest train, and seek each further one in what is left."""
    while any(repetitions):
        index = int(np.argmax([found[0].surprise if found else 0 for found in repetitions]))
        signal = fit.unexplained()
        rivals = [_lock_on(signal, found) for found in repetitions[index]]
        fit.trains.append(max(rivals, key=lambda train: train.evidence))
        del sought[index]
        repetitions = _repetitions(fit.unexplained(), sought) if sought else []


def _lock_on(signal: Whitened, repetition: Repetition) -> Train:
    train = Train.seeded(signal.grid.waveform(signal.spectrum), repetition)
    for step in range(4):
        if step == 2:
            train.centre()
            train.locate(signal)
        train.expect(signal, rough=step < 3, learn_jitter=step >= 2)
        train.maximise(signal)
    return train


def _settle(fit: Fit) -> None:
    """Refine everything in turn, ending on an E-step so that the likelihoods are current."""
    fit.refit_background(tones=False)
    for step in range(2):
        for train, signal in fit.turns():
            if step == 0 and len(fit.trains) > 1:
                train.locate(signal)
            train.expect(signal, rough=step == 0 and len(fit.trains) > 1)
            if step == 0:
                train.maximise(signal)
            else:
                train.maximise_modes(signal)
    for tones in (True, False):
        fit.refit_background(tones=tones)
        for step in range(2):
            for train, signal in fit.turns():
                train.expect(signal)
                train.maximise_modes(signal, afresh=tones and step == 1)
    for train, signal in fit.turns():
        train.expect(signal)
