"""Paper 2's chain, arranged so that impacts keep the sensor's own shape and unit.

AR and MED reshape whatever passes through them. Here they only find the impacts and whiten the
noise; the shapes are learned from the signal itself, less its tones.
"""

from dataclasses import dataclass, replace

import numpy as np

from ballpass.dsp.ar import whiten
from ballpass.dsp.med import Deconvolution, med
from ballpass.dsp.ringing import ringing_length
from ballpass.dsp.shift_coding import ShiftCodes
from ballpass.dsp.shift_ksvd import MAX_SHAPE, ImpactModel, improve, seed_shape, unit_whitener
from ballpass.dsp.tones import separate_tones
from ballpass.dsp.variations import Variations, learn_variations
from ballpass.extraction.result import Extraction
from ballpass.extraction.stretch import TRAINING_SAMPLES, blocks, training_stretch
from ballpass.validation import FloatArray, as_count, as_positive

# Impacts are claimed within this many iterations; the rest only refine the shapes.
SETTLING = 5

# Before any impact is found their spacing is unknown, so the first AR model stays short.
SEED_AR_ORDER = 32

# A gain in log-likelihood that chance does not give, in nats.
CLEAR_GAIN = 20.0

# Learning ends when two iterations add less than this share to the gain so far.
STALLED = 0.005

# MED raises the kurtosis of n Gaussian samples by less than this many standard errors, sqrt(24/n).
SPIKY = 8.0

# A change in the tones below this share of the impacts' energy cannot matter to them.
SETTLED_TONES = 5e-3

# Real tones wander and never quite settle, so a block's are refitted only this often.
TONE_ROUNDS = 2


@dataclass(frozen=True)
class _Options:
    atom_length: int | None
    ar_order: int | None
    taps: int
    iterations: int


@dataclass(frozen=True, eq=False)
class _Fit:
    """A model of one stretch, which is ``tones + impacts + background``."""

    samples: FloatArray
    tones: FloatArray
    model: ImpactModel
    codes: ShiftCodes
    impacts: FloatArray
    scores: tuple[float, ...]

    @classmethod
    def of(
        cls,
        samples: FloatArray,
        tones: FloatArray,
        model: ImpactModel,
        scores: tuple[float, ...] = (),
    ) -> "_Fit":
        codes, impacts = model.code(samples - tones)
        return cls(samples, tones, model, codes, impacts, (*scores, model.score(codes)))

    @property
    def background(self) -> FloatArray:
        return self.samples - self.tones - self.impacts

    def refitted_tones(self) -> FloatArray:
        return separate_tones(self.samples, 1, impacts=self.impacts).harmonics

    def agrees_with(self, tones: FloatArray) -> bool:
        change = tones - self.tones
        return bool(change @ change <= SETTLED_TONES * (self.impacts @ self.impacts))


def extract(
    x: FloatArray,
    fs: float,
    *,
    atom_length: int | None = None,
    training: tuple[float, float] | None = None,
    ar_order: int | None = None,
    taps: int = 24,
    shapes: int = 3,
    atoms: int = 12,
    iterations: int = 14,
    penalty: float = 2.5,
) -> Extraction:
    """Separate harmonics, find impacts by AR and MED, learn them by K-SVD and code them.

    Parameters
    ----------
    atom_length : int, optional
        The most samples that an impact may ring. By default, until it sinks into the noise.
    training : (start, end) in seconds, optional
        Where to learn. By default, an impulsive stretch of at most 65,536 samples.
    ar_order : int, optional
        Of the background. By default AIC chooses it, below the spacing of the impacts.
    taps : int
        Of the MED filter.
    shapes : int
        The most kinds of impact to learn. Each must raise the likelihood clearly.
    atoms : int
        The most further atoms, for the ways in which single impacts differ.
    iterations : int
        The most K-SVD iterations per shape.
    penalty : float
        Split Bregman's penalty on those atoms, in multiples of the noise RMS.
    """
    stretch = training_stretch(x, fs, training)
    room = (stretch.stop - stretch.start) // 4
    if atom_length is not None:
        atom_length = as_count(atom_length, "atom_length", minimum=8, maximum=min(MAX_SHAPE, room))
    options = _Options(
        atom_length,
        None if ar_order is None else as_count(ar_order, "ar_order", minimum=0, maximum=room),
        as_count(taps, "taps", minimum=2, maximum=room),
        as_count(iterations, "iterations"),
    )
    shapes, atoms = as_count(shapes, "shapes"), as_count(atoms, "atoms", minimum=0)
    penalty = as_positive(penalty, "penalty")

    offset, scale = x.mean(dtype=float), float(x.max()) - float(x.min())
    fit, deconvolution = _learn((x[stretch] - offset) / scale, shapes, options)
    variations = learn_variations(fit.model, fit.codes, atoms=atoms) if fit.model.shapes else None
    impacts, harmonics = np.empty_like(x), np.empty_like(x)
    history = {"med_kurtosis": deconvolution.kurtosis, "log_likelihood": np.array(fit.scores)}
    for block, kept in blocks(x.size, max(TRAINING_SAMPLES, fit.samples.size)):
        coded = fit if block == stretch else _apply(fit.model, (x[block] - offset) / scale)
        found, predictable, changes = _parts(coded, variations, penalty)
        impacts[block][kept], harmonics[block][kept] = (
            scale * found[kept],
            scale * predictable[kept] + offset,
        )
        history.setdefault("bregman_gap", changes)

    waveforms = [shape.waveform for shape in fit.model.shapes]
    if variations:
        waveforms += list(variations.sensor[1:])
        history["ksvd_error"] = variations.errors
    dictionary = _unit_rows(waveforms) if waveforms else None
    return Extraction(
        "ksvd",
        fs,
        signal=impacts,
        residual=x - impacts - harmonics,
        harmonics=harmonics,
        atoms=dictionary,
        filter=deconvolution.filter,
        history=history,
        settings={
            "atom_length": None if dictionary is None else dictionary.shape[1],
            "training": (stretch.start / fs, stretch.stop / fs),
            "ar_order": fit.model.whitener.size - 1,
            "taps": options.taps,
            "shapes": len(fit.model.shapes),
            "atoms": len(waveforms) - len(fit.model.shapes),
            "iterations": len(fit.scores) - 1,
            "penalty": penalty,
        },
        note="" if waveforms else "No impacts were found: noise alone explains the signal as well.",
    )


def _learn(samples: FloatArray, shapes: int, options: _Options) -> tuple[_Fit, Deconvolution]:
    """Add one shape at a time, from what the earlier ones leave, while that explains more."""
    # A faint fixed dither gives noise-free signals the background that the model needs.
    samples = samples + 1e-7 * np.random.default_rng(0).standard_normal(samples.size)
    tones = separate_tones(samples, 1).harmonics
    fit = _without_impacts(samples, tones, options, SEED_AR_ORDER)
    first = _deconvolve(fit, options)
    found = _with_another_shape(fit, first.signal, options)
    if found is None:
        # AR can predict long ringing so well that it hides the impacts; then loudness finds them.
        unwhitened = _without_impacts(samples, tones, options, 0)
        found = _with_another_shape(unwhitened, unwhitened.background, options)
    while found is not None:
        fit, found = found, None
        if len(fit.model.shapes) < shapes:
            left = _deconvolve(fit, options)
            if left.kurtosis[-1] > 3 + SPIKY * np.sqrt(24 / samples.size):
                found = _with_another_shape(fit, left.signal, options)
    return fit, first


def _deconvolve(fit: _Fit, options: _Options) -> Deconvolution:
    return med(whiten(fit.background, fit.model.whitener), taps=options.taps, iterations=10)


def _with_another_shape(fit: _Fit, spikes: FloatArray, options: _Options) -> _Fit | None:
    """Learn one more shape from where ``spikes`` is large; None unless it clearly helps."""
    known = fit.model.shapes
    after = (options.atom_length or ringing_length(fit.background)) // 2
    seed = seed_shape(fit.background, fit.model.whitener, spikes, before=options.taps, after=after)
    if seed is None:
        return None
    model = replace(fit.model, shapes=[*known, seed])
    trial = _converge(_Fit.of(fit.samples, fit.tones, model, fit.scores), options, not known)
    if len(trial.model.shapes) <= len(known):
        return None
    # The first shape must not win by its tones or by a longer AR model.
    order = max(trial.model.whitener.size - 1, SEED_AR_ORDER)
    rival = fit if known else _without_impacts(fit.samples, trial.tones, options, order)
    return trial if trial.scores[-1] > rival.scores[-1] + CLEAR_GAIN else None


def _without_impacts(
    samples: FloatArray, tones: FloatArray, options: _Options, highest: int
) -> _Fit:
    whitener = unit_whitener(samples - tones, options.ar_order, highest)
    return _Fit.of(samples, tones, ImpactModel([], whitener))


def _converge(fit: _Fit, options: _Options, refit_tones: bool) -> _Fit:
    best = fit
    for iteration in range(options.iterations):
        tones = fit.tones
        if refit_tones and 2 <= iteration < SETTLING + TONE_ROUNDS:
            tones = fit.refitted_tones()
            refit_tones = iteration < SETTLING or not fit.agrees_with(tones)
        model = improve(
            fit.model,
            fit.codes,
            fit.samples - tones - fit.impacts,
            settling=iteration < SETTLING,
            length=options.atom_length,
            ar_order=options.ar_order,
        )
        fit = _Fit.of(fit.samples, tones, model, fit.scores)
        if not model.shapes:
            return fit
        if iteration <= SETTLING or fit.scores[-1] > best.scores[-1]:
            best = fit
        least = max(CLEAR_GAIN / 4, STALLED * (fit.scores[-1] - fit.scores[0]))
        if iteration > SETTLING + 1 and fit.scores[-1] < fit.scores[-3] + least:
            break
    return best


def _apply(model: ImpactModel, samples: FloatArray) -> _Fit:
    """Code one block, whose tones are its own, since a machine's speed wanders."""
    fit = _Fit.of(samples, separate_tones(samples, 1).harmonics, model)
    for _ in range(TONE_ROUNDS if model.shapes else 0):
        tones = fit.refitted_tones()
        if fit.agrees_with(tones):
            break
        fit = _Fit.of(samples, tones, model)
    return fit


def _parts(
    fit: _Fit, variations: Variations | None, penalty: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The impacts, all that is predictable, and split Bregman's convergence."""
    extra, changes = variations.code(fit.codes, penalty) if variations else (0, np.zeros(0))
    background, whitener = fit.background - extra, fit.model.whitener
    predictable = background - whiten(background, whitener / whitener[0])
    predictable[: whitener.size - 1] = 0
    return fit.impacts + extra, fit.tones + predictable, changes


def _unit_rows(waveforms: list[FloatArray]) -> FloatArray:
    length = max(waveform.size for waveform in waveforms)
    return np.array([np.pad(w, (0, length - w.size)) / (np.linalg.norm(w) or 1) for w in waveforms])
