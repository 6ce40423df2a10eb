"""Cyclic extraction: one impact shape, learned together with the impacts' near-periodic timing."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ballpass.dsp.cyclic.separation import STRETCH, Separated, separate_trains
from ballpass.errors import ArgumentError
from ballpass.extraction.methods import MIN_SAMPLES
from ballpass.extraction.result import Extraction, ImpactTrain
from ballpass.validation import as_positive, as_sample_rate, as_signal

# Slip and a misread speed put a calculated rate up to 2% off. The search reaches a little further.
RATE_TOLERANCE = 0.025
# A gap must hold a few cycles of ringing, and a rhythm takes a few impacts to show.
MIN_GAP_SAMPLES = 16
MIN_IMPACTS = 4
# With no rate given, far more rhythms are tried, so more impacts are needed to single one out.
MIN_IMPACTS_UNAIDED = 12
# Two bearings with four elements each.
MAX_RATES = 8


class Fault(Protocol):
    @property
    def frequency(self) -> float: ...


@runtime_checkable
class Diagnosis(Protocol):
    """Anything that lists faults with their impact rates in Hz, as ``diagnose`` returns."""

    @property
    def faults(self) -> Sequence[Fault]: ...


def extract(
    x: ArrayLike, fs: float, *, rate: float | Sequence[float] | Diagnosis | None = None
) -> Extraction:
    """DOC"""
    samples, fs = as_signal(x, min_length=MIN_SAMPLES), as_sample_rate(fs)
    rates = _as_rates(rate, fs, samples.size)
    sought = [(fs / hz * (1 - RATE_TOLERANCE), fs / hz * (1 + RATE_TOLERANCE)) for hz in rates]
    any_period = (MIN_GAP_SAMPLES, min(samples.size, STRETCH) / MIN_IMPACTS_UNAIDED)
    found, harmonics = separate_trains(samples, sought or [any_period])
    trains = tuple(_in_units(train, fs) for train in found)
    signal = sum((train.signal for train in trains), np.zeros_like(samples))
    residual = samples - harmonics
    residual -= signal
    return Extraction(
        "cyclic",
        fs,
        signal,
        residual,
        harmonics,
        trains=trains,
        settings={"rate": rates or None},
        note="" if trains else "No impacts",
    )


def _as_rates(rate: object, fs: float, size: int) -> tuple[float, ...]:
    if rate is None:
        return ()
    if isinstance(rate, Diagnosis):
        rate = [fault.frequency for fault in rate.faults]
    given = np.ravel(np.array(rate, dtype=object))
    return tuple(as_positive(value, "rate") for value in given)


def _in_units(train: Separated, fs: float) -> ImpactTrain:
    times, amplitudes, probabilities = np.concatenate(train.impacts, axis=1)
    return ImpactTrain(
        rate=fs / float(np.mean(train.periods)),
        signal=train.waveform,
        shape=train.shape,
        resonance=abs(train.pole) * fs / (2 * np.pi),
        damping=-train.pole.real / abs(train.pole),
        jitter=train.jitter,
        times=times / fs,
        amplitudes=amplitudes,
        probabilities=probabilities,
        log_likelihood_ratio=train.evidence,
    )
