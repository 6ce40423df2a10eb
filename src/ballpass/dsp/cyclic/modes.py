"""Fitting an impact's shape with damped sinusoids that start together.

A mode with pole ``p`` and phasor ``c`` is ``2 Re(c exp(p (t - onset)))`` from the onset on. Modes
are built in the frequency domain, so the onset may fall between samples.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from ballpass.dsp.cyclic.frames import Spectra, power_of
from ballpass.dsp.cyclic.shape import shrink_shape
from ballpass.validation import FloatArray

# Richer shapes are described as briefly without modes, and each mode slows the fit.
_MAX_MODES = 4
# Nats that a mode's four parameters cost. A mode fitted to noise gains about half as much.
_MODE_COST = 12.0
# Nepers per gap that a mode loses at the least. What rings for longer is a tone.
_LEAST_DECAY = 0.3
# The onset is sought where the shape has spent these shares of its energy.
_ONSET_SHARES = np.array([0.002, 0.01, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4])
# Little is left once the modes are out, so chance must seldom pass for a remainder.
_REMAINDER_MARGIN = 2.5
# Each locked tone blinds the fit to one harmonic, so they may take this share at the most.
_MOST_LOCKED = 0.1


@dataclass(frozen=True, eq=False)
class Modes:
    """The sample where the modes start, their poles (nepers and radians per sample) and phasors."""

    onset: float
    poles: Spectra
    phasors: Spectra

    def spectrum(self, length: int, *, beyond_nyquist: bool = False) -> Spectra:
        """The modes' sum as the real FFT of ``length`` samples, or as many lines above those."""
        s, upper, lower, delay = self._terms(fft.rfftfreq(length) + 0.5 * beyond_nyquist)
        phasors = self.phasors.astype(np.complex64)
        return (phasors @ upper + phasors.conj() @ lower) * delay

    def slopes(self, length: int) -> Spectra:
        """The spectrum's derivatives by the onset, and by both parts of phasors and poles."""
        s, upper, lower, delay = self._terms(fft.rfftfreq(length))
        phasors = self.phasors.astype(np.complex64)[:, None]
        rising, falling = phasors * upper, phasors.conj() * lower
        rows = [-s * (rising + falling).sum(axis=0, keepdims=True)]
        for one, other in (upper, lower), (rising * upper, falling * lower):
            rows += [one + other, 1j * (one - other)]
        return np.concatenate(rows) * delay

    def moved(self, step: FloatArray, gap: int) -> "Modes":
        """These modes, with their parameters changed in the order of ``slopes``."""
        real, imaginary, decays, angles = step[1:].reshape(4, -1)
        decays = np.clip(self.poles.real + decays, -2, -_LEAST_DECAY / gap)
        angles = np.clip(self.poles.imag + angles, np.pi / gap, np.pi)
        onset = float(np.clip(self.onset + step[0], 1, 0.7 * gap))
        return Modes(onset, decays + 1j * angles, self.phasors + real + 1j * imaginary)

    def strongest(self) -> complex:
        """The pole of the mode that holds the most energy."""
        energies = power_of(self.phasors) / -self.poles.real - (self.phasors**2 / self.poles).real
        return complex(self.poles[np.argmax(energies)])

    def _terms(self, frequencies: FloatArray) -> tuple[Spectra, Spectra, Spectra, Spectra]:
        angles = (2 * np.pi * frequencies).astype(np.float32)
        s, poles = 1j * angles, self.poles.astype(np.complex64)[:, None]
        phases = angles * np.float32(self.onset)
        return s, 1 / (s - poles), 1 / (s - poles.conj()), np.cos(phases) - 1j * np.sin(phases)


class Observation:
    """A shape seen through a filter (``response``, a real FFT) and white ``noise`` of that power.

    The offset and the ``locked`` frequencies (cycles per sample) were removed from the signal as
    tones, so they say nothing about the shape.
    """

    def __init__(
        self, average: FloatArray, noise: float, response: Spectra, locked: FloatArray
    ) -> None:
        self.noise, self.gap, self.length = noise, average.size, 2 * (response.size - 1)
        self._response = response
        phases = (
            2 * np.pi * np.outer(np.arange(self.gap), locked[: int(_MOST_LOCKED * self.gap / 2)])
        )
        waves = np.column_stack([np.ones(self.gap), np.cos(phases), np.sin(phases)])
        basis, sizes, _ = np.linalg.svd(waves, full_matrices=False)
        self._blind = basis[:, sizes > 0.2 * sizes[0]]
        self.average = self._visible(average)

    def view(self, spectra: Spectra) -> FloatArray:
        """How shapes with these spectra would appear."""
        return self._visible(fft.irfft(spectra * self._response)[..., : self.gap])

    def left_by(self, modes: Modes) -> FloatArray:
        return self.average - self.view(modes.spectrum(self.length))

    def _visible(self, shapes: FloatArray) -> FloatArray:
        return shapes - (shapes @ self._blind) @ self._blind.T


def fit_modes(seen: Observation, start: Modes | None) -> tuple[Modes, FloatArray, float]:
    """Modes, what stands out besides them, and the nats that both cost.

    Without a ``start`` to refine, modes are added for as long as they shorten the description.
    """
    modes, rest = _refine(start or _first_mode(seen), seen)
    remainder = shrink_shape(rest, seen.noise, margin=_REMAINDER_MARGIN)
    while start is None and modes.poles.size < _MAX_MODES:
        _, pole, gain = _best_match(rest, np.array([round(modes.onset)]))
        if gain < _MODE_COST * seen.noise:
            break
        more = Modes(modes.onset, np.append(modes.poles, pole), np.append(modes.phasors, 0))
        more, less = _refine(more, seen)
        smaller = shrink_shape(less, seen.noise, margin=_REMAINDER_MARGIN)
        if smaller.total_cost + _MODE_COST >= remainder.total_cost:
            break
        modes, rest, remainder = more, less, smaller
    return modes, remainder.shape, remainder.cost + _MODE_COST * modes.poles.size


def _first_mode(seen: Observation) -> Modes:
    energy = np.cumsum(shrink_shape(seen.average, seen.noise).shape ** 2)
    onsets = np.unique(np.searchsorted(energy, _ONSET_SHARES * energy[-1]))
    onset, pole, _ = _best_match(seen.average, onsets)
    return Modes(onset, np.array([pole]), np.zeros(1, complex))


def _best_match(shape: FloatArray, onsets: np.ndarray) -> tuple[int, complex, float]:
    """Onset and pole, from a grid, of the damped sinusoid nearest ``shape``; half its energy."""
    size, length = shape.size, fft.next_fast_len(2 * shape.size, real=True)
    decays = np.geomspace(1 / size, 0.5, 9)
    envelopes = np.exp(np.maximum(-np.outer(decays, np.arange(size)), -30))
    envelopes /= np.linalg.norm(envelopes, axis=1, keepdims=True)
    matches = np.stack(
        [power_of(fft.rfft(envelopes[:, : size - at] * shape[at:], length)) for at in onsets]
    )[:, :, 1:]
    onset, decay, line = np.unravel_index(np.argmax(matches), matches.shape)
    pole = -decays[decay] + 2j * np.pi * (line + 1) / length
    return int(onsets[onset]), complex(pole), float(matches[onset, decay, line])


def _refine(modes: Modes, seen: Observation) -> tuple[Modes, FloatArray]:
    """Levenberg-Marquardt, which stops once a step gains less than the noise or the misfit allow.

    Returns the modes and what they leave.
    """
    rest, damping = seen.left_by(modes), 1e-3
    for _ in range(12):
        slopes = seen.view(modes.slopes(seen.length))
        normal, gradient = slopes @ slopes.T, slopes @ rest
        ridge = np.diag(np.diag(normal) + 1e-30)
        for _ in range(6):
            trial = modes.moved(np.linalg.solve(normal + damping * ridge, gradient), seen.gap)
            trial_rest = seen.left_by(trial)
            gain = rest @ rest - trial_rest @ trial_rest
            if gain > 0:
                modes, rest, damping = trial, trial_rest, max(damping / 5, 1e-5)
                break
            damping *= 8
        if gain < max(0.3 * seen.noise, 0.01 * (rest @ rest - seen.gap * seen.noise)):
            break
    return modes, rest
