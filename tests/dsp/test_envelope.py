import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ballpass as bp

FS = 12_000


def modulated(size, rate, carrier=3000.3):
    """Amplitude 2, modulated to a depth of 0.3."""
    phase = 2 * np.pi * np.arange(size) / FS
    return 2 * (1 + 0.3 * np.cos(rate * phase)) * np.cos(carrier * phase)


@given(st.integers(2000, 40_000), st.floats(60, 400), st.sampled_from([None, (2000, 4000)]))
@example(120_011, 107.36, None)
@example(12_000, 107.5, (2000, 4000))
@example(12_500, 100, (0, 6000))
def test_a_line_has_its_true_height_wherever_it_falls(size, rate, band):
    spectrum = bp.envelope_spectrum(modulated(size, rate), FS, band=band)
    assert spectrum.amplitudes.max() == pytest.approx(0.6, rel=0.025)
    peak = spectrum.frequencies[spectrum.amplitudes.argmax()]
    assert peak == pytest.approx(rate, abs=0.51 * FS / size)


@pytest.mark.parametrize("carrier", [400, 1500, 3000, 4500, 5600])
def test_the_carrier_can_be_anywhere(carrier):
    for size in 12_000, 12_500:
        spectrum = bp.envelope_spectrum(modulated(size, 96, carrier), FS)
        assert spectrum.amplitudes.max() == pytest.approx(0.6, rel=1e-3)


def test_what_lies_outside_the_band_does_not_show():
    x = modulated(24_001, 100) + 1000 * modulated(24_001, 37, carrier=500.2) + 1e6
    spectrum = bp.envelope_spectrum(x, FS, band=(2000, 4000))
    away = np.abs(spectrum.frequencies - 100) > 3
    assert spectrum.amplitudes[~away].max() == pytest.approx(0.6, rel=0.02)
    assert spectrum.amplitudes[away].max() < 0.01


@pytest.mark.parametrize(("scale", "dtype"), [(1e-60, float), (1e30, "f4"), (10_000, "i2")])
def test_amplitudes_follow_the_unit(scale, dtype):
    x = (scale * modulated(FS, 100)).astype(dtype)
    assert bp.envelope_spectrum(x, FS).amplitudes[100] / scale == pytest.approx(0.6, rel=1e-3)


@pytest.mark.parametrize("band", [(4000, 2000), (-1, 10), (10, 6001), (10, 10.5), 5, (1, np.nan)])
def test_impossible_bands_are_refused(band):
    with pytest.raises(bp.BallpassError, match="band"):
        bp.envelope_spectrum(modulated(FS, 100), FS, band=band)


def test_slow_imports_are_avoided():
    code = (
        "import sys, ballpass.dsp.envelope; assert not {'numba', 'scipy.signal'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
