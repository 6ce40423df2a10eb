"""Paper 1's claims, measured: each function returns one section of docs/papers.md."""

from functools import partial

import numpy as np

import ballpass as bp
from ballpass.dsp.lapgauss import PAPER
from ballpass.dsp.mixture import Mixture, fit_mixture
from ballpass.extraction.quality import fidelity, impulsiveness
from benchmarks.claims import table, verdicts
from benchmarks.timing import best_times

SEEDS = range(10)
RATE = 135.1


def simulation() -> str:
    tests = [bp.simulate_paper1(seed=seed) for seed in SEEDS]
    estimators = {
        "The noisy input": lambda test: test.signal,
        "The paper's setting": lambda test: bp.denoise(test.signal, **PAPER).signal,
        "`denoise` with its defaults": lambda test: bp.denoise(test.signal).signal,
        "`cyclic`, given the rate": lambda test: (
            bp.extract(test.signal, test.fs, method="cyclic", rate=RATE).signal
        ),
        "Zeros": lambda test: 0 * test.signal,
    }
    figures = []
    for estimator in estimators.values():
        runs = [_scores(estimator(test), test) for test in tests]
        figures.append((*np.mean(runs, axis=0)[:2], sum(found for *_, found in runs)))
    noisy, paper, *_ = figures
    rows = (
        [name, f"{snr:.1f}", f"{rmse:.3f}", f"{found} of {len(tests)}"]
        for name, (snr, rmse, found) in zip(estimators, figures, strict=True)
    )
    claims = verdicts(
        ("The input is at -16.1 dB", f"{noisy[0]:.1f} dB", [abs(noisy[0] + 16.08) < 0.3]),
        (
            "Denoising reaches -4.5 dB, an RMSE of 0.533",
            f"{paper[0]:.1f} dB, {paper[1]:.3f}; zeros score 0 dB",
            [paper[0] > -5.0],
        ),
        (
            "The envelope spectrum shows the rate after denoising, and not before",
            f"After: {paper[2]} runs; before: {noisy[2]}",
            [paper[2] > len(tests) / 2, noisy[2] < len(tests) / 2],
        ),
    )
    return f"""### Simulation

`simulate_paper1()`, mean of {len(tests)} seeds. The last column counts the runs whose strongest
envelope line is within 1 Hz of {RATE} Hz. The paper's setting is db5 with three levels and only
the details shrunk. Its printed impulse has lost a sine and its period a digit; we use 7.4 ms.

{table(["Estimate", "SNR (dB)", "RMSE", "Rate found"], rows)}

{claims}

With three levels at 51.2 kHz the 1,500 Hz resonance lies in the approximation band, which the
paper's setting passes unchanged, noise included."""


def mixture() -> str:
    tests = [bp.simulate_paper1(seed=seed) for seed in SEEDS]
    # The density needs some noise; this is far below the narrow component.
    clean = np.mean([_parameters(fit_mixture(test.impacts, 0.005)) for test in tests], axis=0)
    noisy = np.mean([_parameters(fit_mixture(test.signal, 2.0)) for test in tests], axis=0)
    cases = [
        ("impacts", (0.416, 0.488, 0.049), clean),
        ("noisy signal", (0.25, 0.447, 0.186), noisy),
    ]
    claims = [
        (
            f"The {name}: {_listed(printed)}",
            _listed(fitted),
            list(np.isclose(fitted, printed, rtol=0.25)),
        )
        for name, printed, fitted in cases
    ]
    return f"""### Mixture fit

The weight of the wide Laplace component, then both standard deviations, fitted to the samples.
A figure agrees if it is within 25%. In noise this strong the likelihood is nearly flat, so the fit
depends on where EM starts, which the paper does not say.

{verdicts(*claims)}"""


def growth() -> str:
    sizes = [16_384, 65_536, 262_144, 1_048_576]
    test = bp.simulate_paper1(duration=sizes[-1] / 51_200)
    methods = ["lapgauss", "kurtogram", "emd", "stft", "fixed-dictionary"]
    times = {
        method: best_times(
            *(partial(bp.extract, test.signal[:size], test.fs, method=method) for size in sizes),
            seconds=0.3,
        )
        for method in methods
    }
    powers = {method: np.polyfit(np.log(sizes), np.log(times[method]), 1)[0] for method in methods}
    rows = ([f"`{m}`", *(f"{1e3 * t:.1f}" for t in times[m]), f"{powers[m]:.2f}"] for m in methods)
    leads = [times[method][-1] / times["lapgauss"][-1] for method in methods[1:]]
    own = times["lapgauss"][1]
    claims = verdicts(
        ("The cost is O(N)", f"Power {powers['lapgauss']:.2f}", [powers["lapgauss"] < 1.15]),
        (
            "It is cheaper than spectral kurtosis, EMD, time-frequency and sparse methods",
            f"They take {min(leads):.1f} to {max(leads):.0f} times as long on the longest input",
            [lead > 1 for lead in leads],
        ),
        ("A run takes under 1 s", f"{1e3 * own:.1f} ms for {sizes[1]:,} samples", [own < 1]),
    )
    return f"""### Cost against length

Milliseconds for `extract` by number of samples, and the power of the length that fits them. Over
this range N log N has a power of 1.09, so timing cannot tell it from N.

{table(["Method", *(f"{size:,}" for size in sizes), "Power"], rows)}

{claims}"""


def _scores(estimate: np.ndarray, test) -> tuple[float, float, bool]:
    spikiness = impulsiveness(estimate, test.fs)
    found = spikiness is not None and abs(spikiness.envelope_peak_hz - RATE) < 1
    rmse = np.sqrt(np.mean((estimate - test.impacts) ** 2))
    return fidelity(estimate, test.impacts).snr_db, rmse, found


def _parameters(fit: Mixture) -> tuple[float, float, float]:
    return (fit.weights[0], *fit.deviations)


def _listed(values) -> str:
    return ", ".join(f"{value:.3f}" for value in values)
