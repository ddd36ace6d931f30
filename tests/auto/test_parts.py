"""AutoClassifier's mathematics, each part against a small dense or general-purpose version."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime, minimize
from scipy.special import log_softmax
from sklearn.linear_model import Ridge

from tlnet import Network
from tlnet.auto import descriptions
from tlnet.auto.blend import Guess, blend, fit_weights, weighted_sum
from tlnet.auto.folds import Folds
from tlnet.auto.learners import Nearest
from tlnet.auto.perceptron import N_COPIES, Perceptron
from tlnet.auto.ridge import PENALTY, dense_ridge, sparse_ridge
from tlnet.auto.views import views
from tlnet.datasets import generate
from tlnet.structure.scaling import scale_features

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("n_rows", [12, 60])
def test_ridge_equals_one_scikit_learn_fit_for_each_trial(n_rows):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n_rows, 30), density=0.3, rng=rng, format="csr", dtype=np.float32)
    mean, shown = X.mean(axis=0), rng.random((n_rows, 4)) < 0.8
    Z, targets = X.toarray() - mean, rng.standard_normal((n_rows, 4, 3), np.float32) * shown[..., None]
    fits = [Ridge(PENALTY, fit_intercept=False).fit(Z[rows], targets[rows, t]) for t, rows in enumerate(shown.T)]
    expected = np.stack([fit.coef_.T for fit in fits], axis=1)
    np.testing.assert_allclose(dense_ridge(Z, targets, shown), expected, atol=1e-4)
    np.testing.assert_allclose(sparse_ridge(X, mean, targets, shown), expected, atol=3e-3)


def test_weights_and_evidence_match_a_general_optimiser_and_an_integral():
    rng = np.random.default_rng(0)
    Y = np.eye(3)[rng.integers(3, size=80)]
    X = rng.normal(size=(3, 80, 3)) + np.array([1.0, 0.5, -1.0])[:, None, None] * Y
    mean, covariance = np.full(3, 0.5), 0.2 * np.eye(3) + 0.1

    def loss(w, k=3):
        away = w - mean[:k]
        fit = np.vdot(Y, log_softmax(np.tensordot(w, X[:k], 1), axis=1))
        return away @ np.linalg.solve(covariance[:k, :k], away) / 2 - fit

    w, *_ = fit_weights(X, Y, Guess(mean, covariance), np.zeros(3))
    np.testing.assert_allclose(w, minimize(loss, mean, bounds=[(0, None)] * 3).x, atol=5e-3)
    assert w[2] == 0

    grid = np.linspace(0, 3, 600)
    area = np.trapezoid([np.exp(-loss(np.array([x]), 1)) for x in grid], grid)
    *_, log_evidence = fit_weights(X[:1], Y, Guess(mean[:1], covariance[:1, :1]), np.zeros(1))
    assert log_evidence == pytest.approx(np.log(area / np.sqrt(2 * np.pi * covariance[0, 0])), abs=0.02)


def test_each_trials_weights_are_close_to_a_new_fit_without_its_fold():
    rng, net = np.random.default_rng(0), generate(150, n_classes=3)
    folds, guess = Folds(net, 0), Guess(np.full(2, 0.5), np.eye(2))
    scores = [folds.fixed(rng.normal(size=(150, 3)) + signal * net.indicator) for signal in (1, 0.5)]
    weights, X = blend(folds, scores, [guess]), np.stack([part.held_out for part in scores])
    kept = [trial.shown for trial in folds.trials]
    exact = np.array([fit_weights(X[:, rows], folds.truth[rows], guess, guess.mean)[0] for rows in kept])
    assert np.abs(weights - exact).max() < 0.3 * np.abs(exact[0] - exact).max()
    total = weighted_sum(folds, scores, weights)
    np.testing.assert_allclose(total.held_out[-1], weights[-1] @ X[:, -1], rtol=1e-5)


def test_the_perceptrons_slopes_are_those_of_its_loss():
    rng = np.random.default_rng(0)
    X, offset, Y = rng.normal(size=(20, 2)), rng.normal(size=(20, 3)), rng.dirichlet(np.ones(3), 20)
    model, sees = Perceptron(X, offset, Y, rng), rng.random((N_COPIES, 20, 1)) < 0.7
    W, V = model.W, model.V = rng.normal(size=model.W.shape), rng.normal(size=model.V.shape) / 5

    def loss(W, V):
        copies = zip(np.hsplit(W, N_COPIES), V, sees, strict=True)
        return -sum(np.vdot(Y * rows, log_softmax(np.maximum(X @ w, 0) @ v + offset, axis=1)) for w, v, rows in copies)

    by_W, by_V = model.slopes(X, offset, Y, sees)
    np.testing.assert_allclose(by_W.ravel(), approx_fprime(W.ravel(), lambda w: loss(w.reshape(W.shape), V)), atol=1e-3)
    np.testing.assert_allclose(by_V.ravel(), approx_fprime(V.ravel(), lambda v: loss(W, v.reshape(V.shape))), atol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_eigenvectors_hold_the_extreme_one(sign):
    net = Network.from_networkx(nx.stochastic_block_model([50, 50], [[0.3, 0.02], [0.02, 0.3]][::sign], seed=0))
    W = net.adjacency
    degree = W.sum(axis=1) + 0.15 * W.sum() / 100
    values, vectors = np.linalg.eigh(sign * W.toarray() / np.sqrt(np.outer(degree, degree)))
    assert abs(descriptions.eigenvectors(net, 8, sign)[:, -1] @ vectors[:, -1]) == pytest.approx(values[-1], rel=1e-3)


def test_topics_hold_the_first_principal_component():
    net = generate(300, n_features=400, topical=0.7)
    X = scale_features(net.features)
    first = np.linalg.svd(X.toarray() - X.mean(axis=0), compute_uv=False)[0]
    assert np.linalg.norm(descriptions.topics(net)[:, 0]) == pytest.approx(first, rel=0.01)


def test_the_nearest_label_on_a_path_with_a_gap():
    W = sparse.diags_array([1.0, 1, 1, 1, 1, 0, 1], offsets=1)
    net = Network(W, ["a", None, None, None, None, "b", None, None])
    lifts = Nearest("nearest", 1, net.adjacency).lifts(Folds(net, 0))
    assert lifts.nodes[:, 0].tolist() == [0.5, 0.5, 0.5, -0.5, -0.5, -0.5, 0, 0]


def test_a_held_out_nodes_label_does_not_reach_its_own_views(monkeypatch):
    monkeypatch.setattr("tlnet.auto.views.MANY_LABELS", 0)
    base, rng = generate(400, 250, 3, n_features=200), np.random.default_rng(0)
    X = sparse.hstack([base.features, rng.normal(size=(400, 3))])
    net = Network(sparse.triu(base.adjacency), base.labels, X, directed=True).keep_labels(range(30))
    fold = np.where(net.known, np.arange(400) % 5, -1)
    monkeypatch.setattr("tlnet.auto.folds.folds", lambda *_: fold)
    # Everything in the first fold gets another label.
    other = net.with_labels((base.labels + (fold == 0)) % 3).keep_labels(range(30))
    first, second = ({view.name: view.scores(Folds(n, 0)).held_out for view in views(n)} for n in (net, other))
    assert {"self-trained", "nearest label", "measurements", "labels of similar nodes"} < set(first)
    for name in first:
        # All rows share one scale, which any label may nudge.
        a, b = (np.sinh(scores[name][:6] / (1.5 if name == "self-trained" else 1)) for scores in (first, second))
        np.testing.assert_allclose(a * np.linalg.norm(b), b * np.linalg.norm(a), atol=0.05, rtol=0.01, err_msg=name)
    assert np.abs(first["topics"][6:] - second["topics"][6:]).max() > 0.3
