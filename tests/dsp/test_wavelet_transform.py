import numpy as np
import pytest
import pywt
from hypothesis import example, given
from hypothesis import strategies as st

from ballpass.dsp.wavelet_transform import WaveletTransform

ORTHOGONAL = [name for name in pywt.wavelist(kind="discrete") if pywt.Wavelet(name).orthogonal]
pytestmark = pytest.mark.filterwarnings("ignore:Level value")


def assert_equals_pywavelets(name, size, level, dtype):
    x = np.random.default_rng(size).normal(size=size).astype(dtype)
    tolerance = 1e3 * np.finfo(dtype).eps
    expected = pywt.wavedec(x, name, level=level)
    transform = WaveletTransform(x, pywt.Wavelet(name), level)
    for gain, (ours, theirs) in enumerate(zip(transform.bands, expected[::-1], strict=True), 1):
        np.testing.assert_allclose(ours, theirs, atol=tolerance)
        ours /= gain
        theirs /= gain
    rebuilt = transform.invert()
    assert rebuilt.dtype == dtype
    np.testing.assert_allclose(rebuilt, pywt.waverec(expected, name)[:size], atol=tolerance)


def test_every_orthogonal_wavelet_equals_pywavelets():
    for name in ORTHOGONAL:
        assert_equals_pywavelets(name, 10_007, 5, np.float64)


@given(
    st.sampled_from(ORTHOGONAL),
    st.integers(2, 40) | st.integers(2, 20_000),
    st.integers(1, 8),
    st.sampled_from([np.float32, np.float64]),
)
@example("coif17", 3, 6, np.float64)
@example("haar", 4096, 8, np.float64)
def test_any_length_and_depth_equals_pywavelets(name, size, level, dtype):
    assert_equals_pywavelets(name, size, level, dtype)
