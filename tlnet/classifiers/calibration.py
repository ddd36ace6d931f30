"""What a method's multi-label scores mean, learned from known nodes that it was not shown.

Scores rank a node's classes but do not say how many it has. A logistic model maps each score, in the
context of its node, to the chance of the label; a cut on those chances then gives the number.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tlnet.evaluation.splits import folds
from tlnet.network import Network

N_FOLDS = 5
ENOUGH_NODES = 400
MAX_PAIRS = 100_000
N_RISING, N_CONTEXT = 5, 6

# The scores of all nodes, the network that the method was shown, and a mask of the nodes to learn from.
Trial = tuple[np.ndarray, Network, np.ndarray]


def held_out_folds(target: Network) -> Iterator[np.ndarray]:
    """Masks of known nodes to hide, a fifth at a time, until enough have been hidden."""
    fold_of, n_known = folds(target, N_FOLDS), target.known.sum()
    for fold in range(min(N_FOLDS, n_known)):
        if fold * n_known < ENOUGH_NODES * N_FOLDS and target.indicator[fold_of != fold].any():
            yield fold_of == fold


class Calibration:
    """Chances that rise with the score within each node, and the cut on them with the best Micro-F1."""

    def __init__(self, target: Network, trials: list[Trial]) -> None:
        self.fewest = min(1, target.indicator[target.known.to_numpy()].sum(axis=1).min())
        # With nothing to learn from, the chance passes one half where a score is half its node's best.
        self.weights, self.cut = np.zeros(N_RISING + N_CONTEXT), 0.5
        self.weights[[0, N_RISING]] = 4, -2
        designs, truths = [], []
        for scores, shown, mask in trials:
            rows = np.flatnonzero(mask)
            rows = rows[:: 1 + len(rows) * scores.shape[1] // MAX_PAIRS]
            rising, context = _describe(scores[rows], _surroundings(shown)[rows])
            designs.append(np.hstack([rising.reshape(N_RISING, -1).T, context.repeat(scores.shape[1], axis=0)]))
            truths.append(target.indicator[rows])
        if sum(map(len, truths)):
            X, Y = np.concatenate(designs), np.concatenate(truths)
            self.weights = _fit_logistic(X, Y.ravel(), self.weights)
            self.cut = self._best_cut(expit(X @ self.weights).reshape(Y.shape), Y)

    def probabilities(self, scores: np.ndarray, network: Network) -> np.ndarray:
        """The chance of each label, from the (nodes, classes) scores of a method fitted on `network`."""
        surroundings, out = _surroundings(network), np.empty(scores.shape)
        for start in range(0, len(scores), 5_000):
            rows = slice(start, start + 5_000)
            rising, context = _describe(scores[rows], surroundings[rows])
            shift = context @ self.weights[N_RISING:]
            out[rows] = expit(np.tensordot(self.weights[:N_RISING], rising, 1) + shift[:, None])
        return out

    def n_labels(self, proba: np.ndarray) -> np.ndarray:
        """How many labels each node gets: at least one, if every known node has one."""
        return np.maximum((proba >= self.cut).sum(axis=1), self.fewest)

    def _best_cut(self, proba: np.ndarray, Y: np.ndarray) -> float:
        """For calibrated chances the best cut is half the best F1: iterate to it."""
        cut, first = 0.5, (proba == proba.max(axis=1, keepdims=True)) & bool(self.fewest)
        for _ in range(10):
            chosen = (proba >= cut) | first
            cut = proba[chosen].sum() / (chosen.sum() + proba.sum())
        return float(cut)


def _surroundings(network: Network) -> np.ndarray:
    """For each node: how connected it is, and how many labels its known neighbours have."""
    W, known = network.adjacency, network.known.to_numpy()
    degree, counts = np.diff(W.indptr), network.indicator.sum(axis=1)
    weight = W.data.mean() if W.nnz else 1.0
    typical = (W @ counts + weight * counts[known].mean()) / (W @ known + weight)
    return np.column_stack([np.log1p(degree), np.log1p(degree) ** 2 / 4, np.log(typical)])


def _describe(scores: np.ndarray, surroundings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N_RISING, nodes, classes) terms that rise with the score, and (nodes, N_CONTEXT) terms of the node."""
    top = np.maximum(scores.max(axis=1, keepdims=True), 1e-300)
    ratio = scores / top
    spread = np.maximum(ratio.sum(axis=1, keepdims=True), 1)
    rising = np.stack([ratio, np.square(np.square(ratio)), np.log(ratio + 0.01), ratio / spread, np.sqrt(scores)])
    return rising, np.hstack([np.ones_like(top), surroundings, np.log(spread), np.sqrt(top)])


def _fit_logistic(X: np.ndarray, y: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Logistic weights, drawn gently towards `start`; those of the rising terms stay positive."""
    scale = np.sqrt(np.mean(X**2, axis=0) + 1e-6)
    X = np.asfortranarray(X / scale)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z, away = X @ w, w / scale - start
        value = np.maximum(z, 0).sum() + np.log1p(np.exp(-np.abs(z))).sum() - z @ y + away @ away / 8
        return value / len(y), ((expit(z) - y) @ X + away / scale / 4) / len(y)

    bounds = [(1e-3, None)] + [(0, None)] * (N_RISING - 1) + [(None, None)] * N_CONTEXT
    return minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=bounds).x / scale
