"""Minimum entropy deconvolution."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from ballpass.validation import FloatArray, as_count, as_signal


@dataclass(frozen=True, eq=False, repr=False)
class Deconvolution:
    """A signal after the FIR filter that makes it most impulsive."""

    signal: FloatArray
    """As long as the input. The first ``taps - 1`` samples, where the filter fills, are zero."""
    filter: FloatArray
    """Taps of unit norm: ``signal[taps - 1:]`` is ``np.convolve(x - x.mean(), filter, "valid")``."""
    kurtosis: FloatArray
    """The output's kurtosis (3 for Gaussian noise) at the start and after each iteration."""


def med(x: ArrayLike, *, taps: int = 30, iterations: int = 30) -> Deconvolution:
    """Find the FIR filter that maximises the kurtosis of its output."""
    taps = as_count(taps, "taps", minimum=2)
    iterations = as_count(iterations, "iterations")
    samples = as_signal(x, min_length=2 * taps)
    rows = np.ascontiguousarray(sliding_window_view(samples - samples.mean(), taps), dtype=float)
    inverse = np.linalg.pinv(rows.T @ rows, hermitian=True)
    weights = np.eye(taps)[taps // 2]
    history = []
    for step in range(iterations + 1):
        output = rows @ weights
        power = output * output
        history.append(np.mean(power * power) / np.mean(power) ** 2)
        if step < iterations:
            weights = inverse @ (rows.T @ (power * output))
            weights /= np.linalg.norm(weights)
    signal = np.concatenate([np.zeros(taps - 1), output]).astype(samples.dtype)
    return Deconvolution(signal, weights[::-1].copy(), np.array(history))
