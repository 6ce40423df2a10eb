"""Paper 2's claims, measured: each function returns one section of docs/papers.md."""

from dataclasses import astuple
from functools import cache
from itertools import product

import numpy as np

import ballpass as bp
from ballpass.extraction.methods import METHODS
from ballpass.extraction.quality import Fidelity, fidelity, impulsiveness
from benchmarks import labelled
from benchmarks.claims import table, verdicts
from benchmarks.timing import best_times

SEEDS = range(3)
FAULTS = ("outer", "inner", "ball")
RIVALS = ("wavelet", "fixed-dictionary", "segmented-ksvd", "sliding-ksvd")

# CWRU's drive-end records of an outer-race fault: damage in inches, load in horsepower.
CWRU = {
    130: (0.007, 0),
    131: (0.007, 1),
    132: (0.007, 2),
    133: (0.007, 3),
    197: (0.014, 0),
    234: (0.021, 0),
    237: (0.021, 3),
}


@cache
def _mean_score(method: str, fault: str, snr_db: float) -> Fidelity:
    tests = (bp.simulate_paper2(fault, snr_db=snr_db, seed=seed) for seed in SEEDS)
    scores = [fidelity(bp.extract(t.signal, t.fs, method=method).signal, t.impacts) for t in tests]
    return Fidelity(*np.mean([astuple(score) for score in scores], axis=0))


def _cell(score: Fidelity) -> str:
    return f"{score.norm_ratio:.0%}, {score.correlation:.2f}, {score.snr_db:.1f} dB"


def noise() -> str:
    levels, methods = (-15, -10, -5, 0, 5, 10), ("ksvd", "ksvd-literal", "ksvd-alone")
    rows = (
        [f"{snr} dB", *(_cell(_mean_score(m, "inner", snr)) for m in methods)] for snr in levels
    )
    chain, literal, alone = (_mean_score(method, "inner", -5) for method in methods)
    low, middle, high = (_mean_score("ksvd-alone", "inner", snr).norm_ratio for snr in (-10, 0, 10))
    test = bp.simulate_paper2()
    (seconds,) = best_times(lambda: bp.extract(test.signal, test.fs), seconds=0.5)
    claims = verdicts(
        *(
            (
                f"The chain recovers the impacts with about 90% accuracy at -5 dB: `{method}`",
                _cell(score),
                [0.85 <= score.norm_ratio <= 1.15 and score.correlation >= 0.9],
            )
            for method, score in (("ksvd", chain), ("ksvd-literal", literal))
        ),
        (
            "K-SVD alone loses accuracy quickly below 0 dB",
            f"{high:.0%} at 10 dB, {middle:.0%} at 0 dB, {low:.0%} at -10 dB",
            [middle - low > 2 * abs(high - middle)],
        ),
        (
            "K-SVD alone is under 80% at about -5 dB",
            f"{alone.norm_ratio:.0%}",
            [alone.norm_ratio < 0.8],
        ),
        ("One second of signal needs at most 12.2 s", f"{seconds:.3f} s", [seconds <= 12.2]),
    )
    return f"""### Accuracy against noise

`simulate_paper2()`, mean of {len(SEEDS)} seeds. Each cell holds the paper's accuracy (the norm
ratio), the correlation with the true impacts, and the output SNR. Noise of the right size has an
accuracy of 100% too, so a claim about accuracy is also checked for a correlation of 0.9.

{table(["Input SNR", *(f"`{method}`" for method in methods)], rows)}

{claims}"""


def rivals() -> str:
    scores = {m: [_mean_score(m, fault, -5) for fault in FAULTS] for m in METHODS}
    snr = {method: np.array([score.snr_db for score in row]) for method, row in scores.items()}

    def beats(claim: str, winner: str, *others: str) -> tuple[str, str, list[bool]]:
        margins = np.array([snr[winner] - snr[other] for other in others])
        measured = f"By {margins.min():+.1f} to {margins.max():+.1f} dB"
        return claim, measured, list((margins > 0).all(axis=1))

    learned = np.array([snr[m] - snr[fixed] for m in RIVALS[2:] for fixed in RIVALS[:2]])
    behind = np.array([snr[method] - snr["wavelet"] for method in RIVALS[1:]])
    rows = ([f"`{method}`", *map(_cell, row)] for method, row in scores.items())
    claims = verdicts(
        beats("The chain beats the four rivals: `ksvd`", "ksvd", *RIVALS),
        beats("The chain beats the four rivals: `ksvd-literal`", "ksvd-literal", *RIVALS),
        beats("The chain beats MED alone and K-SVD alone: `ksvd`", "ksvd", "med", "ksvd-alone"),
        beats("K-SVD alone beats MED alone", "ksvd-alone", "med"),
        (
            "Learned dictionaries beat the fixed transforms",
            f"By {learned.min():+.1f} to {learned.max():+.1f} dB",
            list((learned > 0).all(axis=1)),
        ),
        (
            "Wavelets do worst of the five",
            f"The other rivals lead by {behind.min():+.1f} to {behind.max():+.1f} dB",
            list((behind > 0).all(axis=1)),
        ),
    )
    return f"""### Methods on three faults

At -5 dB, with the same cells. The paper's five are `ksvd`,
{", ".join(f"`{m}`" for m in RIVALS)}.
Verdicts go by output SNR, and a method has to win on all three faults. `lapgauss` and `kurtogram`
get the harmonics too; the other rivals get the signal without them, as in the paper.

{table(["Method", *(fault.capitalize() for fault in FAULTS)], rows)}

{claims}"""


def other_signals() -> str:
    """Not a claim of the paper: how far the chain's result carries."""
    rows = []
    for fs in (12_000, 20_000, 51_200):
        scores, spacings = [], []
        cases = product(("outer", "inner"), (600, 1200, 1800), (0.15, 0.3), (0.03, 0.08))
        for seed, (fault, rpm, share, damping) in enumerate(cases):
            modes = [(share * min(fs, 25_000), damping)]
            test = bp.simulate(
                fault, fs=fs, duration=1, rpm=rpm, resonances=modes, harmonics=4, seed=seed
            )
            scores.append(fidelity(bp.extract(test.signal, fs).signal, test.impacts))
            spacings.append(fs / test.trains[0].rate)
        snrs = np.array([score.snr_db for score in scores])
        good = np.array(
            [s.snr_db >= 9 and s.correlation >= 0.93 and 0.9 <= s.norm_ratio <= 1.1 for s in scores]
        )
        missed = "-" if good.all() else f"{np.array(spacings)[~good].max():.0f} samples"
        levels = (f"{np.median(snrs):.1f} dB", f"{snrs.min():.1f} dB")
        rows.append([f"{fs:,} Hz", f"{good.sum()} of {good.size}", *levels, missed])
    return f"""### Other signals

`ksvd` on `simulate()` at -5 dB with harmonics four times the impacts: outer and load-modulated
inner faults at three speeds, two resonances and two dampings, with slip and jitter. A result is
good with 9 dB, a correlation of 0.93 and a norm ratio of 0.9 to 1.1. At a fixed SNR, the fewer
samples lie between two impacts, the less each impact rises above the noise.

{table(["Sample rate", "Good", "Median SNR", "Lowest", "Widest spacing that missed"], rows)}"""


def cwru() -> str:
    records = {record.file: record for record in labelled.load()}
    rows, found, kurtoses = [], [], {}
    for number, (inches, load) in CWRU.items():
        record = records[f"cwru/{number}_DE.npy"]
        x, expected = record.samples[: round(2 * record.fs)], record.bearing.bpfo * record.rpm / 60
        result = bp.compare(x, record.fs, methods=["ksvd", "ksvd-alone", "med"])
        chain = result.rows[0]
        peak = chain.envelope_peak_hz or 0
        found.append(abs(peak / expected - 1) < 0.01)
        kurtoses[number] = [row.kurtosis or 0 for row in result.rows]
        raw = impulsiveness(x, record.fs).envelope_peak_hz
        kept = chain.extraction.signal.var() / x.var()
        rows.append(
            [number, inches, load, *(f"{hz:.1f}" for hz in (expected, raw, peak)), f"{kept:.0%}"]
        )
    header = ["Record", "Inches", "hp", "BPFO (Hz)", "Peak, raw", "Peak, `ksvd`", "Power kept"]
    ours, alone, med = kurtoses[130]
    claims = verdicts(
        ("Record 130 shows impacts at 107.4 Hz", f"{rows[0][5]} Hz", found[:1]),
        (
            "Other sizes and loads show their impacts too",
            f"The peak is within 1% of BPFO in {sum(found[1:])} of {len(found) - 1}",
            found[1:],
        ),
        (
            "On record 130 the chain is clearer than K-SVD or MED alone",
            f"Kurtosis {ours:.1f}, against {alone:.1f} and {med:.1f}",
            [ours > alone, ours > med],
        ),
    )
    return f"""### CWRU recordings

The first 2 s of outer-race records from the Case Western Reserve University Bearing Data Center.
"Peak" is the strongest envelope line in Hz. The true impacts are unknown here, and kurtosis, our
stand-in for clarity, favours MED, which turns ringing into spikes.

{table(header, rows)}

{claims}"""
