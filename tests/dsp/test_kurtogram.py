import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ballpass as bp
from ballpass.dsp import kurtogram as module

FS = 12_000


def noise(size):
    return np.random.default_rng(size).normal(size=size)


def bursts(size, carrier):
    """A carrier whose Gaussian envelope peaks ten times a second."""
    time = np.arange(size) / FS
    envelope = np.exp(-0.5 * ((time % 0.1 - 0.05) / 0.002) ** 2)
    return envelope, envelope * np.cos(2 * np.pi * carrier * time)


def test_axes_describe_the_map():
    result = bp.kurtogram(noise(20_000), FS, levels=3)
    np.testing.assert_allclose(2**result.levels, [1, 2, 3, 4, 6, 8])
    np.testing.assert_allclose(result.frequencies, np.arange(125, 6000, 250))
    assert result.kurtosis.shape == (6, 24)
    row, column = np.unravel_index(result.kurtosis.argmax(), (6, 24))
    low, high = result.band
    assert low < result.frequencies[column] < high
    assert high - low == pytest.approx(FS / 2 / 2 ** result.levels[row])


@given(st.floats(300, 5700), st.integers(20_000, 60_000))
def test_finds_the_band_of_the_bursts(carrier, size):
    low, high = bp.kurtogram(3 * bursts(size, carrier)[1] + noise(size), FS).band
    skirt = module.SKIRT * (high - low)
    assert low - skirt < carrier < high + skirt
    assert high - low <= 1000


def test_kurtosis_is_that_of_the_envelope():
    envelope, x = bursts(120_000, 3500)
    result = bp.kurtogram(x, FS, levels=3)
    expected = np.mean(envelope**4) / np.mean(envelope**2) ** 2 - 2
    assert result.kurtosis[4, 13] == pytest.approx(expected, rel=0.01)


def test_noise_scores_zero_and_a_tone_minus_one():
    size = 120_011
    x = noise(size) + 300 * np.sin(2 * np.pi * 1000.37 / FS * np.arange(size)) + 1e4
    result = bp.kurtogram(x, FS, levels=5)
    assert result.kurtosis.max() < 0.3  # The ends of the tone are no impact.
    assert np.abs(result.kurtosis[-1, result.frequencies > 1500]).max() < 0.3
    np.testing.assert_allclose(result.kurtosis[:, 16], -1, atol=0.01)


def test_pieces_give_the_same_map_as_the_whole(monkeypatch):
    x = 3 * bursts(300_007, 2200)[1] + noise(300_007)
    x[100_032] += 40  # Where two pieces meet.
    in_pieces = bp.kurtogram(x, FS, levels=4).kurtosis
    monkeypatch.setattr(module, "_PIECE", x.size)
    whole = bp.kurtogram(x, FS, levels=4).kurtosis
    np.testing.assert_allclose(in_pieces + 2, whole + 2, rtol=0.02)


@given(st.integers(256, 5000), st.floats(-25, 25))
def test_short_signals_get_fewer_levels_in_any_unit(size, exponent):
    result = bp.kurtogram((noise(size) * 10**exponent).astype(np.float32), FS)
    assert result.levels[-1] == int(np.log2(size)) - 7
    np.testing.assert_allclose(result.kurtosis, bp.kurtogram(noise(size), FS).kurtosis, atol=1e-3)


@pytest.mark.parametrize(("size", "fs", "levels"), [(255, FS, 1), (999, None, 1), (999, FS, 0)])
def test_bad_input_is_refused(size, fs, levels):
    with pytest.raises(bp.BallpassError):
        bp.kurtogram(noise(size), fs, levels=levels)
