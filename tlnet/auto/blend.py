"""One weight a view, the same for all classes, learned from the held-out nodes.

The chance of a class is the softmax of the weighted sum of the views. A handful of labels cannot fix twenty
weights, but can choose among guesses at them. So the prior is a mixture of Gaussians, one for each view: around the
guess that it leads alone.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import log_softmax, softmax

from tlnet.auto.folds import Folds, Scores

# With more held-out nodes than this, all guesses end at the same weights, and one is enough.
FEW_NODES = 300
# Bayes' rule would give the log prior a weight of one, but the views already lean towards rare classes.
PRIOR_WEIGHT = 1.15
# The most pairs of a node and a class that weights are fitted to.
MAX_PAIRS = 100_000


class Guess(NamedTuple):
    """A Gaussian prior on the weights, and the odds on it."""

    mean: np.ndarray
    covariance: np.ndarray
    odds: float = 1.0


def guesses(odds: list[float], n_labels: int) -> list[Guess]:
    """For the log prior and views with these `odds`: the guesses that each view leads alone."""
    leaders, chances = np.eye(1 + len(odds))[1:], np.divide(odds, sum(odds))
    if n_labels > FEW_NODES or not odds:
        leaders, chances = (chances @ leaders)[None], np.ones(1)
    # The more labels, the further a weight may stray from its guess. The leader's is the least certain.
    spread = np.eye(1 + len(odds)) * (0.05 * (1 + n_labels) ** 0.3) ** 2
    return [
        Guess(np.r_[PRIOR_WEIGHT, leader[1:]], spread + np.outer(leader, leader) / 6, chance)
        for leader, chance in zip(leaders, chances, strict=True)
    ]


def blend(folds: Folds, scores: list[Scores], guesses: list[Guess]) -> np.ndarray:
    """(trials, scores) weights: each guess's fit, averaged by how well it explains the held-out nodes.

    A trial's weights leave out the nodes that it scores, or the held-out scores would be better than any others.
    """
    rows = np.flatnonzero(folds.teachable)[:: 1 + folds.truth.size // MAX_PAIRS]
    X, Y = np.stack([part.held_out[rows] for part in scores], dtype=float), folds.truth[rows]
    left_out = np.arange(len(folds.trials))[:, None] == 1 + folds.fold[rows]
    w, fits, log_odds = np.zeros(len(X)), [], []
    for guess in guesses:
        w, hessian, log_evidence = fit_weights(X, Y, guess, start=w)
        # Taking a fold out moves the best weights by about one Newton step, which is far cheaper than a new fit.
        log_p, free = log_softmax(np.tensordot(w, X, 1), axis=1), w > 1e-9
        slopes = left_out @ np.einsum("vnc,nc->nv", X, np.exp(log_p) - Y)
        steps = np.zeros_like(slopes)
        steps[:, free] = np.linalg.solve(hessian[np.ix_(free, free)], slopes[:, free].T).T
        fits.append(np.maximum(w + steps, 0))
        gained = (slopes * steps).sum(axis=1) / 2 - left_out @ (Y * log_p).sum(axis=1)
        log_odds.append(np.log(guess.odds) + log_evidence + gained)
    return np.einsum("gt,gtv->tv", softmax(log_odds, axis=0), fits).astype(np.float32)


def weighted_sum(folds: Folds, scores: list[Scores], weights: np.ndarray) -> Scores:
    """The sum of the scores, each row with the weights of its own trial."""
    nodes = sum(w[0] * part.nodes for w, part in zip(weights.T, scores, strict=True))
    held_out = sum(w[1 + folds.fold, None] * part.held_out for w, part in zip(weights.T, scores, strict=True))
    return Scores(np.asarray(nodes), np.asarray(held_out))


def fit_weights(X: np.ndarray, Y: np.ndarray, guess: Guess, start: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The likeliest weights that are not negative, by Newton's method; the Hessian there; and Laplace's log evidence.

    X is (views, nodes, classes); each row of Y, (nodes, classes), sums to one.
    """
    mean, precision, flat = guess.mean, np.linalg.inv(guess.covariance), X.reshape(len(X), Y.size)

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
    return w, root @ root.T, -value - np.log(np.diag(root)).sum() + np.linalg.slogdet(precision)[1] / 2
