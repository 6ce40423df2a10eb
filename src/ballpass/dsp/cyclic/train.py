"""Expectation-maximisation for one train of impacts in white noise of unit power.

The train is one shape convolved with impulses. The E-step infers the impulses from a matched
filter; the M-step averages the signal around them.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from ballpass.dsp.cyclic import chain
from ballpass.dsp.cyclic.amplitudes import Likelihood, Posterior, Prior
from ballpass.dsp.cyclic.background import Whitened
from ballpass.dsp.cyclic.frames import Spectra, power_of
from ballpass.dsp.cyclic.grid import Grid
from ballpass.dsp.cyclic.modes import Modes, Observation, fit_modes
from ballpass.dsp.cyclic.repetition import Repetition, follow_beat
from ballpass.dsp.cyclic.shape import first_shape, shrink_shape
from ballpass.validation import FloatArray

# Ringing is followed for this many gaps.
RING_GAPS = 8
# The share of a gap that the shape's window keeps ahead of its loudest part.
_LEAD = 0.17
# Jitter starts high, as a share of the gap, since a clock that is too stiff locks on wrongly.
_FIRST_WALK, _FIRST_SCATTER = 0.012, 0.006
# Share of a gap by which times that come from an envelope may be off.
_ROUGH_REACH = 0.12
# Lattice steps in radians of ringing. Rounding to them costs from 0.3% to 1% of the energy.
_FINEST_STEP, _COARSEST_STEP = 0.2, 0.35
# A tone at which the impulses add up to this share of their sum cannot be told from the shape.
_LOCKED = 0.15
# Nats that one impact's time and amplitude can cost. More is an error of rounding.
_MOST_COST = 15.0


@dataclass(eq=False)
class Train:
    """The current belief about one train. Methods take the signal less all other trains."""

    shape: FloatArray
    """One whitened impact. Its first ``gap`` samples decide the timing."""
    period: float
    starts: FloatArray
    """Where each copy of ``shape`` begins."""
    walk: float
    scatter: float

    def __post_init__(self) -> None:
        self.gap = min(int(self.period), self.shape.size)
        self.prior = Prior(np.ones(self.starts.size))
        self.modes: Modes | None = None
        self.impulses: Spectra | None = None
        self.posterior: Posterior
        self.impulses_beyond_nyquist: Spectra
        self.log_ratio = self.shape_cost = self._weight = 0.0

    @classmethod
    def seeded(cls, white: FloatArray, repetition: Repetition) -> "Train":
        """A first guess, from the peaks of the envelope."""
        period = repetition.period
        starts = repetition.beats(white.size) - _LEAD * period
        rough = first_shape(white, starts, int(period), repetition.band)
        shape = shrink_shape(rough, 1 / starts.size).shape
        return cls(shape, period, starts, _FIRST_WALK * period, _FIRST_SCATTER * period)

    @property
    def evidence(self) -> float:
        """The log-likelihood ratio over noise, less what the shape costs to describe."""
        return self.log_ratio - self.shape_cost

    def cost(self, left: FloatArray, grid: Grid) -> float:
        """Nats that the shape, times and amplitudes cost, given what all trains have ``left``."""
        head = grid.waveform(self.impulses * grid.spectrum(self.shape[: self.gap]))
        gain = float((left + head / 2) @ head)
        return self.shape_cost + float(
            np.clip(gain - self.log_ratio, 0, _MOST_COST * self.starts.size)
        )

    def moved(self, shape: FloatArray) -> "Train":
        """A train like this one for another stretch, where ``locate`` has yet to find it."""
        train = Train(
            shape,
            self.period,
            self.starts,
            _FIRST_WALK * self.period / 2,
            _FIRST_SCATTER * self.period / 2,
        )
        train.gap, train.modes = self.gap, self.modes
        return train

    def spectrum(self, signal: Whitened) -> Spectra:
        """The whitened waveform's spectrum."""
        return (0 if self.impulses is None else self.impulses) * signal.grid.spectrum(self.shape)

    def folded(self, grid: Grid) -> FloatArray:
        """What the modes' sharp onsets add when no filter keeps them from aliasing."""
        beyond = (
            self.modes.spectrum(grid.length, beyond_nyquist=True) * self.impulses_beyond_nyquist
        )
        return grid.waveform(beyond[::-1].conj())

    def centre(self) -> None:
        """Slide the window so that the shape's loudest part comes just after its start."""
        width = max(2, self.gap // 8)
        running = np.cumsum(np.concatenate([self.shape, self.shape[:width]]) ** 2)
        loudest = int(np.argmax(running[width:] - running[:-width]))
        self.shape = np.roll(self.shape, int(_LEAD * self.gap) - loudest)

    def locate(self, signal: Whitened) -> None:
        """Find the impacts afresh, anywhere in the signal, from the matched filter's peaks."""
        matched = signal.grid.waveform(self._matched(signal))
        width = max(1, self.gap // 48)
        cells = np.abs(matched[: matched.size // width * width]).reshape(-1, width)
        peaks = cells.T.copy().max(axis=0) ** 2
        places = width * np.arange(peaks.size) + (width - 1) / 2
        strength = np.log(2 + peaks / (peaks.mean() + 1e-30))
        self.starts = follow_beat(places, strength, self.period, matched.size)
        self.prior = Prior(np.ones(self.starts.size))

    def expect(self, signal: Whitened, *, rough: bool = False, learn_jitter: bool = True) -> None:
        """The E-step. ``rough`` looks further from the present times."""
        self._cover(signal.grid.size)
        origins, moves, step, width = self._lattice(_ROUGH_REACH * self.period * rough)
        matched = signal.grid.read(self._matched(signal), origins, step, width)
        shares = self._shares_inside(signal)
        likelihood = Likelihood(self.prior, matched, self._energy() * shares)

        walk, scatter = self.walk / step, self.scatter / step
        if learn_jitter:
            walk, scatter = chain.refine_jitter(likelihood.values, moves, walk, scatter)
        places, log_ratio = chain.posterior(likelihood.values, moves, walk, scatter)
        impulses, self.posterior, self.prior, scale = likelihood.given(places)

        self.shape = self.shape * np.float32(scale)
        self.walk, self.scatter = walk * step, scatter * step
        self.starts = origins + step * (places @ np.arange(width, dtype=np.float32))
        count = np.arange(origins.size) - (origins.size - 1) / 2
        self.period = float(
            np.clip(count @ self.starts / (count @ count), 0.9 * self.gap, 1.15 * self.gap)
        )
        self.impulses, self.impulses_beyond_nyquist = signal.grid.write(impulses, origins, step)
        self.log_ratio = log_ratio + likelihood.log_scale
        self._weight = float(self.posterior.squares @ shares) + 1e-9

    def maximise(self, signal: Whitened) -> None:
        """The quick M-step: the mean of the segments, weighted by the posterior and shrunk."""
        shrunk = shrink_shape(self._average(signal), 1 / self._weight)
        self.shape, self.shape_cost = shrunk.shape, shrunk.cost

    def maximise_modes(self, signal: Whitened, *, afresh: bool = False) -> None:
        """The exact M-step: modes that ring on under later impacts, plus a shrunk remainder."""
        assert self.impulses is not None
        gap, grid = self.gap, signal.grid
        length = 2 * fft.next_fast_len(RING_GAPS * gap // 2, real=True)
        # The mean segment also holds its neighbours, at the lags where the impulses correlate.
        power = power_of(self.impulses)
        lags = (np.arange(length) + 3 * gap // 2) % length - 3 * gap // 2
        echoes = grid.circle(power)[lags] / np.float32(self._weight)
        echoes = np.where(np.abs(lags) > gap // 2, echoes, lags == 0)
        whitening = fft.rfft(signal.taps.astype(np.float32), length)
        at_tones = power[np.rint(signal.tones * grid.length).astype(np.intp)]
        locked = signal.tones[at_tones > _LOCKED**2 * power[0]]
        seen = Observation(
            self._average(signal), 1 / self._weight, whitening * fft.rfft(echoes), locked
        )
        self.modes, remainder, self.shape_cost = fit_modes(seen, None if afresh else self.modes)
        self.shape = fft.irfft(self.modes.spectrum(length) * whitening)[:-gap]
        self.shape[:gap] += remainder

    def _average(self, signal: Whitened) -> FloatArray:
        assert self.impulses is not None
        sums = signal.grid.circle(signal.spectrum * self.impulses.conj())
        return sums[: self.gap] / np.float32(self._weight)

    def _matched(self, signal: Whitened) -> Spectra:
        """The matched filter's output, without what earlier impacts still ring."""
        spectrum = signal.spectrum
        if self.impulses is not None and self.shape.size > self.gap:
            tail = np.where(np.arange(self.shape.size) < self.gap, 0, self.shape)
            spectrum = spectrum - self.impulses * signal.grid.spectrum(tail)
        return spectrum * signal.grid.spectrum(self.shape[: self.gap]).conj()

    def _energy(self) -> float:
        return float(self.shape[: self.gap] @ self.shape[: self.gap]) + 1e-9

    def _cover(self, size: int) -> None:
        """Keep one row for each impact that reaches into the signal, and no others."""
        extra = self.period * np.arange(1, 3)
        starts = np.concatenate(
            [self.starts[0] - extra[::-1], self.starts, self.starts[-1] + extra]
        )
        inside = (starts > -0.7 * self.period) & (starts < size - 0.1 * self.period)
        expected = np.pad(self.prior.expected, 2, mode="edge")[inside]
        self.starts = starts[inside]
        self.prior = Prior(expected, self.prior.spread, self.prior.presence)

    def _lattice(self, least_reach: float) -> tuple[FloatArray, np.ndarray, float, int]:
        """Origins, moves, step and width of a lattice around the present times.

        Rows are a period plus whole steps apart, so a clock with no jitter is exactly on it.
        """
        power = power_of(fft.rfft(self.shape[: self.gap])) + 1e-20
        angles = 2 * np.pi * fft.rfftfreq(self.gap)
        ringing = max(math.sqrt(power @ angles**2 / power.sum()), angles[1])
        step = (
            float(np.clip(1.5 / math.sqrt(self._energy()), _FINEST_STEP, _COARSEST_STEP)) / ringing
        )
        # An impact may have been placed a whole cycle of its ringing off.
        reach = max(least_reach, 4 * math.hypot(self.walk, self.scatter) + 8 / ringing)
        half = math.ceil(min(reach, self.period / 3) / step)
        ticks = self.starts[0] + self.period * np.arange(self.starts.size)
        shifts = np.rint((self.starts - ticks) / step).astype(np.int64) - half
        return ticks + shifts * step, np.diff(shifts, prepend=shifts[0]), step, 2 * half + 1

    def _shares_inside(self, signal: Whitened) -> FloatArray:
        """The share of each impact's energy that falls on whitened samples."""
        running = np.cumsum(self.shape[: self.gap].astype(float) ** 2) / self._energy()
        lags = np.arange(1, self.gap + 1)
        before_end = np.interp(signal.grid.size - self.starts, lags, running)
        before_start = np.interp(signal.taps.size - 1 - self.starts, lags, running, left=0)
        return np.maximum(before_end - before_start, 1e-3)
