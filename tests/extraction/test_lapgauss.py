import numpy as np
import pytest
from scipy.stats import kurtosis

import ballpass as bp


def test_the_offset_goes_to_the_residual():
    test = bp.simulate("outer", snr_db=5, harmonics=0)
    result = bp.extract(test.signal + 9.81, test.fs, method="lapgauss")
    np.testing.assert_allclose(result.source, test.signal + 9.81)
    assert result.residual.mean() == pytest.approx(9.81 + test.signal.mean(), abs=0.01)
    assert np.corrcoef(result.signal, test.impacts)[0, 1] > 0.93


def test_says_when_nothing_is_left():
    x = np.random.default_rng(0).uniform(size=20_000)
    result = bp.extract(x, 20_000, method="lapgauss", level=3)
    assert not result.signal.any()
    assert "no impacts" in result.note


@pytest.mark.parametrize(
    ("name", "fs", "rate"),
    [("cwru/105_DE", 12_000, 162.2), ("mfpt/InnerRaceFault_vload_1", 48_828, 118.9)],
)
def test_real_inner_race_impacts_survive(shared, name, fs, rate):
    x = np.load(shared / "recordings" / f"{name}.npy")
    impacts = bp.extract(x, fs, method="lapgauss").signal
    before, after = bp.envelope_spectrum(x, fs), bp.envelope_spectrum(impacts, fs)
    line = np.argmax(after.amplitudes * (after.frequencies > 60))
    assert after.frequencies[line] == pytest.approx(rate, rel=0.015)
    assert after.amplitudes[line] > 0.9 * before.amplitudes[line]
    assert kurtosis(impacts) > 1.2 * kurtosis(x)
