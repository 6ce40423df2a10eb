"""What every public function owes its caller, whatever it computes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ballpass as bp
from ballpass.extraction.methods import METHODS

FS = 12_000
SIGNALS = [bp.simulate(fs=FS, duration=0.5, snr_db=3, seed=seed).signal for seed in range(4)]

# Each gives an array in the unit of its input.
CALLS = {
    "denoise": lambda x: bp.denoise(x).signal,
    "envelope_spectrum": lambda x: bp.envelope_spectrum(x, FS, band=(1000, 2500)).amplitudes,
    "med": lambda x: bp.med(x).signal,
    "ksvd": lambda x: bp.ksvd(x.reshape(-1, 20), atoms=8).errors,
    "kurtogram": lambda x: bp.kurtogram(x, FS).kurtosis * np.ptp(x),
    "diagnose": lambda x: bp.diagnose(x, FS, rpm=1797, bearing="6205").spectrum.depths * np.ptp(x),
    **{f"extract {m}": lambda x, m=m: bp.extract(x, FS, method=m).signal for m in METHODS},
}


@pytest.mark.parametrize("name", CALLS)
def test_threads_get_the_answers_of_single_calls_and_leave_the_input_alone(name):
    signals = [x.copy() for x in SIGNALS]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(CALLS[name], signals))
    np.testing.assert_array_equal(signals, SIGNALS)
    for x, result in zip(signals, together, strict=True):
        np.testing.assert_allclose(result, CALLS[name](x), rtol=1e-6, atol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", CALLS)
def test_the_unit_carries_through(name, dtype, scale):
    x = SIGNALS[0].astype(dtype)
    plain, scaled = CALLS[name](x), CALLS[name](x * scale) / scale
    assert np.linalg.norm(scaled - plain) < 0.01 * np.linalg.norm(plain)
