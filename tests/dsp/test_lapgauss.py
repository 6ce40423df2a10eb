import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import ballpass as bp
from ballpass.dsp.lapgauss import PAPER
from tests.dsp import naive_lapgauss as naive


def snr_db(truth, estimate):
    return 10 * np.log10(np.sum(truth**2) / np.sum((estimate - truth) ** 2))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("noise_rms", [2, 0.5])
@pytest.mark.parametrize(("level", "everything"), [(3, False), (3, True), (6, True)])
def test_agrees_with_the_literal_equations(seed, noise_rms, level, everything):
    x = bp.simulate_paper1(noise_rms=noise_rms, seed=seed).signal
    expected = naive.denoise(x, "db5", level, everything)
    result = bp.denoise(x, level=level, noise="white", shrink_approximation=everything)
    assert np.std(result.signal - expected) < 0.01 * np.std(expected)


def test_paper_setting_shrinks_three_detail_bands():
    test = bp.simulate_paper1()
    result = bp.denoise(test.signal, **PAPER)
    assert list(result.bands) == ["d1", "d2", "d3"]
    assert result.noise_level == pytest.approx(2, rel=0.02)
    # The approximation keeps an eighth of the noise, which is a gain of 9 dB.
    assert snr_db(test.impacts, result.signal) == pytest.approx(-16 + 9, abs=0.3)


def test_default_beats_silence_on_paper_1_and_shows_the_rate():
    scores = []
    for seed in range(10):
        test = bp.simulate_paper1(seed=seed)
        estimate = bp.denoise(test.signal).signal
        scores.append(snr_db(test.impacts, estimate))
        spectrum = bp.envelope_spectrum(estimate, test.fs)
        assert spectrum.frequencies[spectrum.amplitudes.argmax()] == 135
    assert np.mean(scores) > 0.5


@pytest.mark.parametrize("numerator, denominator", [([1, 1], [1, -0.8]), ([1], [1, -0.999])])
def test_coloured_noise_is_removed(numerator, denominator):
    test = bp.simulate("inner", harmonics=0)
    noise = lfilter(numerator, denominator, test.noise)
    x = test.impacts + (noise - noise.mean()) / noise.std()
    assert snr_db(test.impacts, bp.denoise(x).signal) > 7
    assert snr_db(test.impacts, bp.denoise(x, noise="white").signal) < 1


def test_noise_alone_leaves_next_to_nothing():
    white = np.random.default_rng(0).normal(size=50_000)
    for noise in white, lfilter([1], [1, -0.9], white):
        assert bp.denoise(noise).signal.std() < 0.05 * noise.std()


@pytest.mark.parametrize("noise_rms", [0.3, 0.05, 1e-3])
def test_a_clean_signal_is_not_made_worse(noise_rms):
    test = bp.simulate_paper1(noise_rms=noise_rms)
    estimate = bp.denoise(test.signal).signal
    assert snr_db(test.impacts, estimate) > snr_db(test.impacts, test.signal)


def test_impacts_in_exact_silence_come_back():
    x = np.zeros(5000)
    x[100::700] = 1
    np.testing.assert_allclose(bp.denoise(x).signal, x, atol=0.01)


@given(st.floats(-15, 15), st.floats(-1000, 1000), st.sampled_from([np.float32, np.float64]))
def test_unit_and_offset_carry_through(exponent, offset, dtype):
    x, scale = bp.simulate_paper1(duration=0.2, noise_rms=0.5).signal, 10**exponent
    plain = bp.denoise(x).signal
    moved = bp.denoise(((x + offset) * scale).astype(dtype)).signal
    assert moved.dtype == dtype
    assert np.sqrt(np.mean((moved / scale - offset - plain) ** 2)) < 0.01 * plain.std()


@given(st.integers(2, 3000), st.sampled_from(["haar", "db5", "sym8", "coif17", "dmey"]))
def test_any_length_and_wavelet_leaves_the_input_alone(size, wavelet):
    x = np.random.default_rng(size).normal(size=size)
    before = x.copy()
    estimate = bp.denoise(x, wavelet=wavelet).signal
    assert estimate.shape == x.shape
    assert estimate.std() < 1.1 * x.std()
    np.testing.assert_array_equal(x, before)


def test_extra_memory_is_under_twice_the_input():
    x = bp.simulate_paper1(duration=10).signal
    bp.denoise(x)
    tracemalloc.start()
    bp.denoise(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * x.nbytes


def test_threads_get_the_same_answers():
    signals = [bp.simulate_paper1(seed=seed).signal for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for x, result in zip(signals, pool.map(bp.denoise, signals), strict=True):
            np.testing.assert_array_equal(result.signal, bp.denoise(x).signal)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wavelet": "bior2.2"}, "not orthogonal"),
        ({"wavelet": "morl"}, "Unknown discrete wavelet"),
        ({"wavelet": ""}, "Unknown discrete wavelet"),
        ({"level": 0}, "from 1 to 9"),
        ({"level": 10}, "from 1 to 9"),
        ({"noise": "pink"}, "auto, white"),
        ({"shrink_approximation": "no"}, "True or False"),
    ],
)
def test_bad_options_say_what_to_do(options, message):
    with pytest.raises(bp.BallpassError, match=message):
        bp.denoise(np.arange(1000.0), **options)
