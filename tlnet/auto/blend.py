"""One weight a view, the same for all classes, learned from the held-out nodes.

The chance of a class is the softmax of the weighted sum of the views. A handful of labels cannot fix twenty
weights, but can choose among guesses at them. So the prior is a mixture of Gaussians, one for each view: around the
guess that it leads alone.
"""

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from tlnet.auto.folds import Folds, Scores

# With more held-out nodes than this, all guesses end at the same weights, and one is enough.
FEW_NODES = 300
# Bayes' rule would give the log prior a weight of one, but the views already lean towards rare classes.
PRIOR_WEIGHT = 1.15
# The most pairs of a node and a class that weights are fitted to.
MAX_PAIRS = 100_000


def blend(folds: Folds, scores: list[Scores], odds: list[float]) -> np.ndarray:
    """The weights of the `scores`: the log prior's first, and then those of the views, which have these `odds`."""
    X, Y = examples(folds, scores)
    # The more labels, the further a weight may stray from its guess.
    covariance = np.eye(len(X)) * (0.05 * (1 + len(Y)) ** 0.3) ** 2
    leaders, chances = np.eye(len(X))[1:], np.divide(odds, sum(odds))
    if len(Y) > FEW_NODES or not odds:
        leaders, chances = (chances @ leaders)[None], np.ones(1)
    w, fits, log_odds = np.zeros(len(X)), [], np.log(chances)
    for i, leader in enumerate(leaders):
        w, log_evidence = fit_weights(
            X, Y, np.r_[PRIOR_WEIGHT, leader[1:]], covariance + np.outer(leader, leader) / 6, start=w
        )
        fits.append(w)
        log_odds[i] += log_evidence
    return softmax(log_odds) @ fits


def examples(folds: Folds, scores: list[Scores]) -> tuple[np.ndarray, np.ndarray]:
    """The X and Y of `fit_weights`: some of the held-out nodes' scores, and their classes."""
    rows = np.flatnonzero(folds.teachable)[:: 1 + folds.truth.size // MAX_PAIRS]
    return np.stack([part.held_out[rows] for part in scores]), folds.truth[rows]


def weighted_sum(scores: list[Scores], weights: np.ndarray) -> Scores:
    nodes, held_out = (sum(map(np.multiply, weights.astype(np.float32), part)) for part in zip(*scores, strict=True))
    return Scores(np.asarray(nodes), np.asarray(held_out))


def fit_weights(
    X: np.ndarray, Y: np.ndarray, mean: np.ndarray, covariance: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """The likeliest weights that are not negative, by Newton's method, and Laplace's log evidence.

    X is (views, nodes, classes); each row of Y, (nodes, classes), sums to one.
    """
    precision, flat = np.linalg.inv(covariance), X.reshape(len(X), Y.size).astype(float)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = (w @ flat).reshape(Y.shape)
        z -= z.max(axis=1, keepdims=True)
        p = np.exp(z)
        total = p.sum(axis=1, keepdims=True)
        return (w - mean) @ precision @ (w - mean) / 2 - np.vdot(Y, z) + np.log(total).sum(), p / total

    w, (value, p) = start, loss(start)
    for _ in range(50):
        weighted = flat * p.ravel()
        expected = weighted.reshape(X.shape) @ np.ones(Y.shape[1])
        root = np.linalg.cholesky(weighted @ flat.T - expected @ expected.T + precision)
        gradient = flat @ (p - Y).ravel() + precision @ (w - mean)
        # The best non-negative point of the quadratic model is a non-negative least-squares problem.
        step = nnls(root.T, root.T @ w - np.linalg.solve(root, gradient))[0] - w
        if -gradient @ step < 1e-4:
            break
        while (trial := loss(w + step))[0] > value + 1e-9:
            step /= 2
        w, (value, p) = w + step, trial
    return w, -value - np.log(np.diag(root)).sum() - np.linalg.slogdet(covariance)[1] / 2
