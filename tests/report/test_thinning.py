import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ballpass.report.thinning import thin


@given(size=st.integers(1, 5000), points=st.integers(2, 300), seed=st.integers(0, 99))
def test_the_extremes_survive_within_the_budget(size, points, seed):
    values = np.random.default_rng(seed).normal(size=size)
    kept = thin(values, points)
    assert kept.size <= points
    assert (np.diff(kept) > 0).all()
    assert {values.argmin(), values.argmax()} <= set(kept)


def test_every_one_sample_impact_survives_even_the_last():
    values = np.random.default_rng(0).normal(size=1_000_003)
    impacts = np.arange(values.size - 1, 0, -9973)
    values[impacts] = 20 * (-1) ** np.arange(impacts.size)
    assert set(impacts) <= set(thin(values, 1000))
