"""What single impacts add to their common shape.

Real impacts differ: the damage moves against the sensor, and no two elements strike it alike. The
differences are modelled as Gaussian, with power ``size[impact] * pattern[lag, frequency]`` on top
of steady noise, and recovered by the Wiener gain for each time and frequency.
"""

import numpy as np

from ballpass.dsp.cyclic.frames import OVERLAP, frame_centres, from_frames, power_of, to_frames
from ballpass.validation import FloatArray

_Z = 4.0
W = 4


def impact_variation(residual, starts, amplitudes, period):
    window = int(np.clip(2 ** round(np.log2(period / W)), 16, 256))
    spectra = to_frames(residual, window)
    power = power_of(spectra)
    centres = frame_centres(len(power), window)
    impact = np.clip(np.searchsorted(starts, centres) - 1, 0, starts.size - 1)
    count = int(np.clip(round(period * OVERLAP / window), 4, 48))
    lag = np.clip(((centres - starts[impact]) / period * count).astype(np.intp), 0, count - 1)
    member = (
        (lag == np.arange(count)[:, None])
        & (centres > window / 2)
        & (centres < residual.size - window / 2)
    )
    squares = amplitudes**2 / np.mean(amplitudes**2)
    prior = sizes = 0.3 + 0.7 * squares
    for turn in range(2):
        frame_sizes = sizes[impact].astype(np.float32)
        weights = member * (frame_sizes / (1 + 0.3 * frame_sizes))
        total = weights.sum(axis=1, keepdims=True) + 1e-9
        mean = weights @ power / total
        if turn == 0:
            loudness = np.log(mean + 1e-30).mean(axis=1)
            quiet = member[np.argsort(loudness)[: max(2, count // 4)]].any(axis=0) / (
                0.3 + frame_sizes
            )
            quiet /= quiet.sum()
            noise = quiet @ power + 1e-30
            error = np.sqrt(
                (weights**2).sum(axis=1, keepdims=True) / total**2 * 0.45 + 1.5 * quiet @ quiet
            )
            tame = np.log(2 + power / noise)
            base = quiet @ tame
            sd = np.sqrt(quiet @ (tame - base) ** 2)
            excess = _smooth((weights @ tame / total - base) / (sd + 1e-9))
            keep = np.maximum(0, 1 - (_Z * error / np.maximum(excess, 1e-9)) ** 2)
            keep = np.minimum(1, 2 * _smooth(keep))
            if not keep.any():
                return np.zeros_like(residual)
            power /= noise
            mean /= noise
        pattern = (
            keep * np.maximum(mean - 1, 0) / (weights @ frame_sizes / total[:, 0] + 1e-9)[:, None]
        )
        pattern = pattern.astype(np.float32)
        share = pattern / (1 + pattern)
        probe = share / (1 + pattern)
        information = np.bincount(impact, (share**2).sum(axis=1)[lag], starts.size) + 1e-9
        measured = (
            np.bincount(impact, np.einsum("ij,ij->i", probe[lag], power - 1), starts.size)
            / information
        )
        design = np.column_stack([np.ones_like(squares), squares])
        root = np.sqrt(information) / prior
        base = np.maximum(
            design @ np.linalg.lstsq(design * root[:, None], measured * root)[0], 0.05
        )
        sizes = np.maximum(base + (measured - base) * information / (information + 8), 0.3 * base)
    variance = sizes[impact].astype(np.float32)[:, None] * pattern[lag]
    return from_frames(spectra * (variance / (1 + variance)), residual.size)


def _smooth(table):
    table = (np.roll(table, 1, axis=0) + 2 * table + np.roll(table, -1, axis=0)) / 4
    padded = np.pad(table, ((0, 0), (1, 1)), mode="edge")
    return (padded[:, :-2] + 2 * table + padded[:, 2:]) / 4
