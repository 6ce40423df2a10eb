"""Where the neighbouring impacts say that an impact should be, if they keep a rhythm.

A weak impact fits about as well a cycle of its ringing earlier or later. Its neighbours decide.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.special import logsumexp

from ballpass.dsp.cyclic import chain
from ballpass.dsp.cyclic.repetition import follow_beat
from ballpass.validation import FloatArray

# Gaps within this share of each other count as alike, and this share of all gaps must be.
_ALIKE, _LEAST_ALIKE = 0.06, 0.25
_LEAST_GAPS = 12
# Share of a gap on either side of a beat within which its impact is sought.
_REACH = 0.15
# The chance that a beat has an impact. Outside the load zone some have none.
_PRESENCE = 0.95
# Impacts off the beat stay possible, at this share of their density without a rhythm.
_OFF_BEAT = 0.03
# Nats by which the rhythm must beat impacts that come at random.
_LEAST_GAIN = 20.0
_FIRST_JITTER, _JITTER_STEPS = 0.006, 3


def rhythm_odds(
    starts: NDArray[np.intp],
    odds: FloatArray,
    log_ratios: Callable[[NDArray[np.intp]], FloatArray],
) -> FloatArray | None:
    """Better prior odds of an impact at each place, or None if the impacts keep no rhythm.

    ``odds``, shape (samples, phases), are those of impacts at random, and ``starts`` the impacts
    found with them. ``log_ratios`` gives the log-likelihood ratio of an impact at each phase of
    the samples passed to it.
    """
    period = _common_gap(np.diff(starts))
    if period is None:
        return None
    size, phases = odds.shape
    reach = max(int(_REACH * period), 2)
    found = uniform_filter1d(np.bincount(starts, minlength=size) * 1.0, 2 * int(period / 40) + 3)
    beats = np.rint(follow_beat(np.arange(size, dtype=float), found, period, size)).astype(np.intp)
    beats = beats[(beats >= reach) & (beats < size - reach)]
    samples = beats[:, None] + np.arange(-reach, reach)
    logs = log_ratios(samples).reshape(beats.size, -1)

    # Each row is scaled down by its best, to stay in range.
    tops = np.maximum(logs.max(axis=1, keepdims=True), 0)
    likelihood = _PRESENCE * np.exp(logs - tops) + (1 - _PRESENCE) * np.exp(-tops) + 1e-20
    likelihood = likelihood.astype(np.float32)
    ahead = np.rint(phases * (beats - period * np.arange(beats.size))).astype(np.int64)
    moves = np.diff(ahead, prepend=ahead[0])
    walk = scatter = _FIRST_JITTER * period * phases
    for _ in range(_JITTER_STEPS):
        walk, scatter = chain.refine_jitter(likelihood, moves, walk, scatter)
    places, total = chain.posterior(likelihood, moves, walk, scatter)

    density = float(odds[0, 0])
    at_random = np.logaddexp(logsumexp(logs, axis=1) + np.log(density), 0).sum()
    if total + tops.sum() < at_random - density * logs.size + _LEAST_GAIN:
        return None
    # An impact's own likelihood is left out, since the caller weighs that itself.
    expected = places / likelihood
    expected *= _PRESENCE / (1 - _PRESENCE) / expected.sum(axis=1, keepdims=True)
    better = _OFF_BEAT * odds
    better[samples] += expected.reshape(*samples.shape, phases)
    return better


def _common_gap(gaps: NDArray[np.intp]) -> float | None:
    """The mean of the largest group of like gaps."""
    if gaps.size < _LEAST_GAPS:
        return None
    gaps = np.sort(gaps)
    ends = np.searchsorted(gaps, gaps * (1 + 2 * _ALIKE), side="right")
    first = int(np.argmax(ends - np.arange(gaps.size)))
    alike = gaps[first : ends[first]]
    return float(alike.mean()) if alike.size >= _LEAST_ALIKE * gaps.size else None
