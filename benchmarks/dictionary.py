"""K-SVD beside dictlearn, and the time and growth of paper 2's chain."""

from collections.abc import Iterator

import numpy as np

import ballpass as bp
from ballpass.dsp.hankel import hankel
from ballpass.dsp.omp import omp
from ballpass.extraction.quality import fidelity
from benchmarks.timing import Race, best_times, race

# Paper 2 reports this for one second of its signal, on its own computer; the aim is 0.2 s.
PAPER_SECONDS = 12.2


def races() -> Iterator[Race]:
    yield _dictionary_race()
    yield from _chain_races()


def _dictionary_race() -> Race:
    from dictlearn import DictionaryLearning

    test = bp.simulate_paper2(harmonics=0)
    patches = hankel(test.signal, 64, hop=8)[:2000].copy()

    def ours() -> np.ndarray:
        return bp.ksvd(patches, atoms=128, sparsity=3, iterations=10).dictionary

    def peer() -> np.ndarray:
        learner = DictionaryLearning(
            128, fit_algorithm="aksvd", n_nonzero_coefs=3, max_iter=10, random_state=0
        )
        return learner.fit(patches).components_

    def error(dictionary: np.ndarray) -> float:
        return np.std(patches - omp(patches, dictionary, sparsity=3).reconstruct(dictionary))

    assert error(ours()) <= 1.01 * error(peer()), (error(ours()), error(peer()))
    return race("ksvd, 2,000 patches of 64, 128 atoms", ours, "dictlearn aksvd (Numba)", peer, 2)


def _chain_races() -> Iterator[Race]:
    tests = [bp.simulate_paper2(duration=seconds) for seconds in (1, 10, 100)]
    for test in tests:
        score = fidelity(bp.extract(test.signal, test.fs).signal, test.impacts)
        assert score.snr_db >= 9 and score.correlation >= 0.93, score
        assert 0.9 <= score.norm_ratio <= 1.1, score
    one, ten, hundred = best_times(*(lambda t=t: bp.extract(t.signal, t.fs) for t in tests))
    yield Race("ksvd chain, 1 s", "paper 2, as reported", one, PAPER_SECONDS, PAPER_SECONDS / 0.2)
    yield Race("ksvd chain, 10 s", "ten times 1 s", ten, 10 * one, 1)
    yield Race("ksvd chain, 100 s", "13 times 10 s", hundred, 13 * ten, 1)


if __name__ == "__main__":
    for result in races():
        print(result)
