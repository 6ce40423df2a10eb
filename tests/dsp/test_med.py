import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import ballpass as bp


def naive_filter(x, taps, iterations):
    hankel = np.lib.stride_tricks.sliding_window_view(x - x.mean(), taps)
    weights = np.eye(taps)[taps // 2]
    for _ in range(iterations):
        weights = np.linalg.lstsq(hankel, (hankel @ weights) ** 3)[0]
        weights /= np.linalg.norm(weights)
    return weights[::-1]


def ringing_spikes(size=6000):
    spikes = 1.0 * (np.arange(size) % 150 == 70)
    drive = spikes + 0.02 * np.random.default_rng(0).normal(size=size)
    return spikes, lfilter([1], [1, -1.6, 0.95], drive)


@given(st.integers(500, 3000), st.integers(2, 45), st.integers(1, 5))
def test_equals_the_plain_iteration(size, taps, iterations):
    x = np.random.default_rng(size).laplace(5, size=size)
    result = bp.med(x, taps=taps, iterations=iterations)
    np.testing.assert_allclose(result.filter, naive_filter(x, taps, iterations), atol=1e-6)
    output = np.convolve(x - x.mean(), result.filter, "valid")
    np.testing.assert_allclose(result.signal, np.pad(output, (taps - 1, 0)), atol=1e-9)
    assert result.kurtosis.size == iterations + 1
    assert result.kurtosis[-1] == pytest.approx(np.mean(output**4) / np.mean(output**2) ** 2)


def test_undoes_a_resonance():
    spikes, x = ringing_spikes()
    result = bp.med(x)
    match = np.correlate(result.signal, spikes[:-40], "valid")
    assert np.abs(match).max() > 0.95 * np.linalg.norm(spikes) * np.linalg.norm(result.signal)
    assert np.all(np.diff(result.kurtosis) > -1e-6)


@pytest.mark.parametrize(("scale", "dtype"), [(1e-120, np.float64), (1e20, np.float32)])
def test_the_filter_does_not_depend_on_the_unit(scale, dtype):
    _, x = ringing_spikes()
    result = bp.med((scale * x).astype(dtype))
    assert result.signal.dtype == dtype
    np.testing.assert_allclose(result.filter, bp.med(x).filter, atol=1e-4)


def test_a_singular_covariance_still_gives_a_filter():
    lone = np.zeros(500)
    lone[:2] = 1, -1
    for x in np.sin(0.3 * np.arange(5000)), lone, lone[::-1]:
        result = bp.med(x)
        assert np.linalg.norm(result.filter) == pytest.approx(1)
        assert np.isfinite(result.signal).all()


@pytest.mark.parametrize("options", [{"taps": 1}, {"taps": 600}, {"iterations": 0}, {"taps": 2.5}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(bp.BallpassError):
        bp.med(np.arange(1000.0), **options)
