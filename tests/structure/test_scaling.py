import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import tlnet
from tlnet.structure.scaling import measurements, scale_features

N = 400


def accuracy(X, y):
    net = tlnet.Network(sparse.csr_array((N, N)), y, np.column_stack([X, np.ones(N)]))
    return (tlnet.ICA(random_state=0).fit(net.keep_labels(range(100))).predict() == y)[100:].mean()


@pytest.mark.parametrize("n_words", [0, 300])
def test_an_amount_that_is_mostly_zero_keeps_its_size(n_words):
    rng = np.random.default_rng(0)
    y = rng.choice(3, N, p=[0.6, 0.2, 0.2])
    spending = np.array([0, 100, 9000])[y] * rng.uniform(0.8, 1.2, N)
    X = np.column_stack([spending, rng.poisson(0.02, (N, n_words)) * rng.integers(1, 3, (N, n_words))])
    assert measurements(sparse.csr_array(X)).tolist() == [True] + [False] * n_words
    assert accuracy(X, y) > (0.95 if n_words == 0 else 0.8)


@pytest.mark.parametrize("stray", [999_999, -999_999, 1e300])
def test_a_stray_value_does_not_flatten_its_column(stray):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=N)
    age = 30 + 25 * y + rng.normal(0, 5, N)
    age[[3, 200]] = stray
    assert accuracy(age, y) > 0.96


def test_a_long_tail_is_scaled_like_its_logarithm():
    logs = np.random.default_rng(0).normal(5, 2, (N, 1))
    assert np.corrcoef(scale_features(sparse.csr_array(np.exp(logs))).toarray().T, logs.T)[0, 1] > 0.99


@given(seed=st.integers(0, 999), unit=st.sampled_from([1e-6, 0.3, 1e9]))
def test_units_and_the_order_of_nodes_change_nothing(seed, unit):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(3, 1, 50), rng.lognormal(0, 2, 50) * (rng.random(50) < 0.4), rng.random(50) < 0.3])
    order, scaled = rng.permutation(50), scale_features(sparse.csr_array(X)).toarray()
    np.testing.assert_allclose(scale_features(sparse.csr_array(unit * X[order])).toarray(), scaled[order], atol=1e-5)


def test_a_small_vocabulary_is_words_and_a_lone_count_is_a_measurement():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.4, (N, 30)).astype(float))
    assert not measurements(counts).any() and measurements(counts[:, :2]).all()
    assert not measurements(sparse.random_array((N, 500), density=0.02, format="csr", rng=0)).any()
