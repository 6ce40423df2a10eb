"""Hankel patches, OMP, K-SVD and split Bregman."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ballpass as bp
from ballpass.dsp.bregman import split_bregman
from ballpass.dsp.hankel import hankel, map_patches
from ballpass.dsp.omp import omp


def unit_atoms(generator, count, length):
    atoms = generator.standard_normal((count, length))
    return atoms / np.linalg.norm(atoms, axis=1, keepdims=True)


def naive_omp(patch, atoms, sparsity):
    chosen, fitted = [], 0 * patch
    for _ in range(sparsity):
        chosen.append(np.abs(atoms @ (patch - fitted)).argmax())
        fitted = np.linalg.lstsq(atoms[chosen].T, patch)[0] @ atoms[chosen]
    return fitted


@given(size=st.integers(2, 3000), length=st.integers(1, 200), share=st.floats(0, 1))
def test_unchanged_patches_average_back_to_the_signal(size, length, share):
    x = np.random.default_rng(size).standard_normal(size)
    hop = max(round(share * length), 1)
    np.testing.assert_allclose(map_patches(x, lambda rows: rows, length, hop=hop), x, atol=1e-12)


def test_hankel_rows_are_shifted_copies():
    np.testing.assert_array_equal(hankel(np.arange(7), 3, hop=2), [[0, 1, 2], [2, 3, 4], [4, 5, 6]])


@given(seed=st.integers(0, 1000), sparsity=st.integers(1, 8))
def test_omp_agrees_with_least_squares_at_every_step(seed, sparsity):
    generator = np.random.default_rng(seed)
    atoms, patches = unit_atoms(generator, 40, 16), generator.standard_normal((6, 16))
    expected = [naive_omp(patch, atoms, sparsity) for patch in patches]
    found = omp(patches, atoms, sparsity=sparsity).reconstruct(atoms)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_omp_stops_at_repeated_atoms_and_silent_patches():
    atoms = np.array([[1.0, 0, 0], [1, 0, 0], [1, 0, 0]])
    codes = omp([[2, 1, 0], [0, 0, 0]], atoms, sparsity=3)
    np.testing.assert_array_equal(codes.indices, [[0, -1, -1], [-1, -1, -1]])
    np.testing.assert_allclose(codes.reconstruct(atoms), [[2, 0, 0], [0, 0, 0]])


@pytest.mark.parametrize("scale", [1e-160, 1, 1e160])
def test_ksvd_recovers_a_planted_dictionary(scale):
    generator = np.random.default_rng(1)
    atoms = unit_atoms(generator, 30, 20)
    picks = np.array([generator.choice(30, 3, replace=False) for _ in range(1500)])
    patches = np.einsum("ps,psl->pl", generator.standard_normal(picks.shape), atoms[picks])
    learned = bp.ksvd(scale * patches, atoms=30, sparsity=3, iterations=40)
    assert np.mean(np.abs(atoms @ learned.dictionary.T).max(axis=1) > 0.99) >= 0.8
    np.testing.assert_allclose(np.linalg.norm(learned.dictionary, axis=1), 1)
    left = patches - learned.codes.reconstruct(learned.dictionary) / scale
    assert learned.errors[-1] / scale == pytest.approx(np.sqrt(np.mean(left**2)))
    assert learned.errors[-1] < learned.errors[0] / 2


def test_ksvd_is_repeatable_with_fewer_patches_than_atoms_and_spares_its_input():
    patches = np.random.default_rng(0).standard_normal((10, 8))
    patches[3] = 0
    before = patches.copy()
    first, second = bp.ksvd(patches, atoms=16), bp.ksvd(patches, atoms=16)
    np.testing.assert_array_equal(first.dictionary, second.dictionary)
    np.testing.assert_allclose(np.linalg.norm(first.dictionary, axis=1), 1)
    np.testing.assert_array_equal(patches, before)


@pytest.mark.parametrize(
    ("patches", "options", "message"),
    [
        (np.ones(8), {}, "one per row"),
        ([[1, 2], [3]], {}, "same length"),
        ([[1, np.nan, 2]], {}, "NaN"),
        (np.zeros((4, 8)), {}, "all zero"),
        (np.eye(8), {"sparsity": 9}, "sparsity"),
        (np.eye(8), {"atoms": 10**6}, "atoms"),
    ],
)
def test_ksvd_refuses_bad_input(patches, options, message):
    with pytest.raises(bp.BallpassError, match=message):
        bp.ksvd(patches, **options)


@given(seed=st.integers(0, 1000))
def test_split_bregman_meets_the_lasso_conditions(seed):
    generator = np.random.default_rng(seed)
    atoms, patches = unit_atoms(generator, 12, 24), generator.standard_normal((5, 24))
    weights = split_bregman(patches, atoms, penalty=0.7, adaptive=False, iterations=300).weights
    left = (patches - weights @ atoms) @ atoms.T
    assert np.abs(left).max() < 0.7 + 1e-6
    np.testing.assert_allclose(left[weights != 0], 0.7 * np.sign(weights[weights != 0]), atol=1e-6)


def test_the_adaptive_penalty_keeps_amplitudes():
    atoms = unit_atoms(np.random.default_rng(0), 16, 64)
    fixed, adaptive = (
        split_bregman([8 * atoms[3]], atoms, penalty=1, adaptive=choice) for choice in (False, True)
    )
    assert fixed.weights[0, 3] == pytest.approx(7, abs=0.02)
    assert adaptive.weights[0, 3] == pytest.approx(8, abs=0.03)
    assert np.count_nonzero(adaptive.weights) == 1
    assert adaptive.changes[-1] < adaptive.changes[0] / 100
