import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ballpass.dsp.split_fft import inverse_magnitude, real_spectrum


@given(st.integers(4, 6000), st.floats(0, 1), st.floats(0, 1))
def test_agrees_with_the_plain_transforms(size, one, other):
    x = np.random.default_rng(size).standard_normal(size).astype(np.float32)
    first, last = sorted(round(share * (size // 2)) for share in (one, other))
    lines = real_spectrum(x, first, last + 1)
    np.testing.assert_allclose(lines, np.fft.rfft(x)[first : last + 1], atol=1e-5 * size**0.5)
    envelope = np.abs(np.fft.ifft(lines, size, norm="forward"))
    np.testing.assert_allclose(inverse_magnitude(lines, size), envelope, atol=1e-5 * size)
