import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballpass.dsp.mixture import Mixture, fit_mixture, lapgauss_density, shrink
from ballpass.dsp.noise_level import estimate_noise
from ballpass.errors import ArgumentError
from tests.dsp import naive_lapgauss as naive


def draw(weight, wide, narrow, size=50_000):
    rng = np.random.default_rng(0)
    deviations = np.where(rng.random(size) < weight, wide, narrow)
    return rng.laplace(scale=deviations / np.sqrt(2)) + rng.normal(size=size)


@given(st.floats(0.03, 100), st.floats(0.01, 100))
def test_density_is_equation_22(ratio, noise):
    y = noise * np.linspace(-30, 30, 601)
    expected = naive.lapgauss(y, ratio * noise, noise)
    np.testing.assert_allclose(lapgauss_density(y, ratio * noise, noise), expected, rtol=1e-8)


def test_density_is_a_laplace_convolved_with_a_gaussian():
    y, step = np.linspace(-30, 30, 6001, retstep=True)
    laplace = np.exp(-np.sqrt(2) * np.abs(y) / 2) / (np.sqrt(2) * 2)
    gauss = np.exp(-(y**2) / (2 * 0.7**2)) / (np.sqrt(2 * np.pi) * 0.7)
    expected = np.convolve(laplace, gauss, "same") * step
    np.testing.assert_allclose(lapgauss_density(y, 2, 0.7), expected, atol=1e-5)


def test_log_density_has_a_laplace_tail_where_equation_22_overflows():
    near, far = lapgauss_density([1e3, 1e4], 2, 1, log=True)
    assert (near - far) / 9e3 == pytest.approx(np.sqrt(2) / 2)


def test_mixture_density_has_unit_area_and_the_summed_variance():
    y, step = np.linspace(-80, 80, 8001, retstep=True)
    density = Mixture((0.25, 0.75), (4, 1), noise=2).density(y)
    assert density.sum() * step == pytest.approx(1)
    assert density @ y**2 * step == pytest.approx(0.25 * 16 + 0.75 + 4)


@given(st.integers(0, 99), st.floats(-12, 12), st.floats(-1, 1), st.floats(0, 3))
def test_noise_estimate_is_the_mad(seed, exponent, centre, outlier_exponent):
    y = np.random.default_rng(seed).normal(centre, size=20_000)
    y[::100] *= 10**outlier_exponent
    y *= 10**exponent
    assert estimate_noise(y) == pytest.approx(naive.noise_level(y), rel=3e-3, abs=0)


def test_fit_recovers_the_parameters():
    fit = fit_mixture(draw(0.1, 12, 1), noise=1)
    assert fit.weights == pytest.approx((0.1, 0.9), abs=0.01)
    assert fit.deviations == pytest.approx((12, 1), rel=0.06)


@pytest.mark.parametrize("truth", [(0.4, 1, 0.1), (0.05, 4, 0.3), (0.5, 3, 2)])
def test_fit_and_shrinkage_equal_the_equations(truth):
    y = draw(*truth, size=10_000)
    weights, deviations = naive.fit(y, 1)
    fit = fit_mixture(y, 1)
    assert fit.weights == pytest.approx(weights, abs=0.005)
    assert fit.deviations == pytest.approx(deviations, rel=0.02)
    expected = naive.shrink(y, fit.weights, fit.deviations, 1)
    np.testing.assert_allclose(shrink(y, fit), expected, atol=0.005)


@given(st.floats(0, 1), st.floats(0.06, 1e6), st.floats(0.06, 1e3))
def test_shrinkage_keeps_the_sign_and_never_grows(weight, wide, narrow):
    y = np.geomspace(1e-3, 1e9, 500) * np.resize([1, -1], 500)
    gain = shrink(y, Mixture((weight, 1 - weight), (wide, narrow), noise=1)) / y
    assert np.all((gain >= 0) & (gain <= 1 + 1e-12))
    assert gain[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: fit_mixture([1, 2], noise=0),
        lambda: fit_mixture([1, np.nan], noise=1),
        lambda: lapgauss_density([1], -1, 1),
        lambda: shrink([1], Mixture((0.5, 0.7), (2, 1), 1)),
        lambda: shrink([1], Mixture((0.5, 0.5), (2, np.nan), 1)),
    ],
)
def test_impossible_parameters_are_refused(call):
    with pytest.raises(ArgumentError):
        call()
