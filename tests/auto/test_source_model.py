import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel

from tlnet import Network, memo
from tlnet.auto import source_model as module
from tlnet.auto.source_model import calibrate, common_topics, kernel_ridge, ranked_roles, source_model
from tlnet.datasets import generate
from tlnet.structure.propagation import normalized_adjacency


def lent(source, target):
    return source_model(source, target.with_labels(None), np.arange(len(source.classes)), 0)


def accuracy(source, target):
    return np.mean(lent(source, target).chances.argmax(axis=1) == target.indicator.argmax(axis=1))


def test_kernel_ridge_with_every_landmark_is_the_dense_fit_without_each_fold():
    rng = np.random.default_rng(0)
    there, here, Y = rng.normal(size=(30, 3)), rng.normal(size=(9, 3)), rng.normal(size=(20, 2))
    rows, fold, both = np.arange(5, 25), np.arange(20) % 5, np.vstack([there, here])
    root = np.linalg.inv(np.linalg.cholesky(rbf_kernel(both, gamma=0.5) + 0.01 * np.eye(39))).T
    F = rbf_kernel(both, gamma=0.5) @ root
    X = F[rows] - F[rows].mean(axis=0)

    def dense(shown, scored):
        w = np.linalg.solve(X[shown].T @ X[shown] + module.PENALTY * 0.5 * np.eye(39), X[shown].T @ Y[shown])
        return (scored - scored.mean(axis=0)) @ w

    held_out, scores = kernel_ridge(there, here, rows, Y, fold, 0.5, rng)
    assert scores - scores.mean(axis=0) == pytest.approx(dense(fold >= 0, F[30:]), abs=1e-6)
    for f in range(6):
        assert held_out[:, f] - held_out[:, f].mean(axis=0) == pytest.approx(dense(fold != f, F[:30]), abs=1e-6)


@pytest.mark.parametrize("linked", [False, True])
def test_common_topics_lead_with_the_first_eigenvector_of_the_summed_covariances(linked):
    nets = [generate(80, n_features=20, random_state=seed) for seed in (0, 1)]
    X = [net.features.astype(np.float32) for net in nets]
    L = [normalized_adjacency(net.adjacency) for net in nets]
    centred = [x.toarray() - x.mean(axis=0) for x in X]
    between = [(M + M @ M).toarray() * (1 - np.eye(80)) if linked else np.eye(80) for M in L]
    first = np.linalg.eigh(sum(x.T @ M @ x for x, M in zip(centred, between, strict=True)))[1][:, -1]
    for T, x in zip(common_topics(X, L if linked else None, np.random.default_rng(0)), centred, strict=True):
        assert abs(np.corrcoef(T[:, -1], x @ first)[0, 1]) == pytest.approx(1, abs=1e-5)


def test_calibration_finds_the_true_factor_and_no_skill_in_misleading_scores():
    rng = np.random.default_rng(0)
    x = rng.normal(size=8000)
    y = rng.random(8000) < expit(1.5 * x)
    scores, Y = np.column_stack([-x, x]) / 2, np.column_stack([~y, y]).astype(float)
    factor, skill = calibrate(scores, Y)
    assert factor == pytest.approx(1.5, abs=0.1)
    assert skill == pytest.approx(1 - log_loss(y, expit(1.5 * x)) / np.log(2), abs=0.005)
    assert calibrate(-scores, Y)[1] == 0


@given(st.integers(0, 1000), st.booleans())
def test_roles_depend_on_neither_order_nor_weights(seed, directed):
    rng = np.random.default_rng(seed)
    A, order = rng.random((25, 25)) < 0.1, rng.permutation(25)
    moved = Network((A * rng.uniform(1, 1000, A.shape))[order][:, order], directed=directed)
    assert np.array_equal(ranked_roles(moved, directed), ranked_roles(Network(A, directed=directed), directed)[order])


def test_roles_carry_over_to_a_larger_and_denser_network():
    def by_degree(n, edges):
        W = generate(n, edges, random_state=n).adjacency
        degree = W.sum(axis=1)
        return Network(W, np.digitize(degree, np.quantile(degree, [1 / 3, 2 / 3]), right=True))

    assert accuracy(by_degree(200, 1500), by_degree(900, 25_000)) > 0.85


def test_roles_tell_payers_from_payees_if_both_networks_are_directed():
    def payments(n):
        rng = np.random.default_rng(n)
        A = sparse.csr_array((np.ones(4 * n), (rng.integers(n // 2, size=4 * n), rng.integers(n // 2, n, 4 * n))))
        A.resize(n, n)
        return Network(A, np.arange(n) < n // 2, directed=True)

    assert accuracy(payments(200), payments(400)) > 0.95


def test_measurements_carry_over_in_other_units():
    def shops(seed, unit):
        x = np.random.default_rng(seed).normal(size=(400, 2))
        features = (x + 10) * [unit, 1 / unit]
        return Network(sparse.csr_array((400, 400)), np.hypot(*x.T) > 1.1, features, feature_names=["rent", "area"])

    assert accuracy(shops(0, 1), shops(1, 1000)) > 0.85


def test_shuffled_labels_give_no_model():
    source, target = (generate(400, n_features=100, random_state=s).declare(feature_space="words") for s in (0, 1))
    assert accuracy(source, target) > 0.9
    for seed in range(3):
        assert lent(source.with_labels(np.random.default_rng(seed).permutation(source.labels)), target) is None


@pytest.mark.parametrize("homophily", [0.5, 0.9])
def test_random_features_give_no_model_though_propagated_they_mark_the_sources_communities(homophily):
    source, target = (
        generate(500, n_features=100, topical=0, homophily=homophily, random_state=s).declare(feature_space="words")
        for s in (0, 1)
    )
    assert lent(source, target) is None


def test_classes_that_only_the_neighbours_features_tell():
    def exposed(seed):
        W, x = generate(500, random_state=seed, tail=50).adjacency, np.random.default_rng(seed).normal(size=(500, 1))
        return Network(W, (W @ x).ravel() > 0, x, feature_names=["dose"])

    assert accuracy(exposed(0), exposed(1)) > 0.9


def test_a_target_that_is_mostly_one_class_is_not_forced_into_the_sources_balance(monkeypatch):
    source, target = (
        generate(1000, 0, n_features=100, topical=0.4, random_state=s).declare(feature_space="words") for s in (0, 1)
    )
    target = target.subnetwork((target.labels == 3) | (target.nodes % 8 == 0))
    kept = accuracy(source, target)
    monkeypatch.setattr(module, "LABEL_SHIFT", (2, 3))
    monkeypatch.setattr(memo, "_store", {})
    assert kept > accuracy(source, target) + 0.1
