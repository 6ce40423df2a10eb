"""Paper 1's equations, one by one, on every coefficient."""

import numpy as np
import pywt
from scipy.special import erfcx

from ballpass.dsp.mixture import MAX_ITERATIONS, START_SPREAD, TOLERANCE


def noise_level(y):
    """Equations 11 and 12."""
    return np.median(np.abs(y - np.median(y))) / 0.6745


def soft(y, threshold):
    """Equation 15."""
    return np.sign(y) * np.maximum(np.abs(y) - threshold, 0)


def lapgauss(y, deviation, noise):
    """Equation 22 as printed, which overflows beyond about 37 noise deviations."""
    ratio, scaled = noise / deviation, np.abs(y) / (np.sqrt(2) * noise)
    bracket = erfcx(ratio - scaled) + erfcx(ratio + scaled)
    return np.exp(-(y**2) / (2 * noise**2)) * bracket / (2 * np.sqrt(2) * deviation)


def responsibilities(y, weights, deviations, noise):
    """Equations 18 and 26."""
    parts = np.array([k * lapgauss(y, s, noise) for k, s in zip(weights, deviations, strict=True)])
    return parts / parts.sum(axis=0)


def prior_deviation(variance, noise):
    """Equation 30."""
    return np.sqrt(np.maximum(variance - noise**2, noise**2 / 250))


def fit(y, noise):
    """Equations 26 to 30. The paper leaves the start and the stop open."""
    weights = np.array([0.5, 0.5])
    deviations = prior_deviation(np.mean(y**2), noise) * np.array([START_SPREAD, 1 / START_SPREAD])
    for _ in range(MAX_ITERATIONS):
        before = np.append(deviations, weights[0])
        q = responsibilities(y, weights, deviations, noise)
        weights = q.mean(axis=1)
        deviations = prior_deviation(q @ y**2 / q.sum(axis=1), noise)
        if np.abs(np.append(deviations, weights[0]) / before - 1).max() < TOLERANCE:
            break
    return weights, deviations


def shrink(y, weights, deviations, noise):
    """Equation 17."""
    p = responsibilities(y, weights, deviations, noise)
    return sum(p[i] * soft(y, np.sqrt(2) * noise**2 / deviations[i]) for i in range(2))


def denoise(x, wavelet, level, shrink_approximation):
    approximation, *details = pywt.wavedec(x, wavelet, level=level)
    noise = noise_level(details[-1])

    def estimate(y):
        return shrink(y, *fit(y, noise), noise)

    if shrink_approximation:
        approximation = estimate(approximation - approximation.mean()) + approximation.mean()
    return pywt.waverec([approximation, *map(estimate, details)], wavelet)[: x.size]
