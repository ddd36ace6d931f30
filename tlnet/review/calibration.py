"""What a method's scores mean as probabilities, learned from known nodes that it was not shown.

A logistic model takes terms that rise with the score, and weights for them that are not negative and are the same
for all classes. So the probabilities keep the order of the scores within each node. The scores come as strengths,
which are not negative; a row of zeros says that there is no evidence, and becomes the class prior.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from tlnet.network import Network

# The held-out nodes that a calibration needs, and the most pairs of a node and a class that it learns from.
ENOUGH_NODES = {"single-label": 2_000, "multi-label": 400}
MAX_PAIRS = 100_000
BLOCK = 5_000


class Calibration:
    """Probabilities from strengths, given the `strengths` that the known nodes at `rows` got while held out."""

    def __init__(self, network: Network, prior: np.ndarray, rows: np.ndarray, strengths: np.ndarray) -> None:
        self.network, self.prior = network, prior
        useful = np.flatnonzero(strengths.any(axis=1))
        useful = useful[:: 1 + len(useful) * len(prior) // MAX_PAIRS]
        self._fit(strengths[useful], rows[useful])

    def probabilities(self, strengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The (rows, classes) probabilities of the nodes at these positions."""
        proba = np.empty(strengths.shape)
        for start in range(0, len(strengths), BLOCK):
            block = slice(start, start + BLOCK)
            proba[block] = self._chances(strengths[block], rows[block])
        proba[~strengths.any(axis=1)] = self.prior
        return proba

    def n_labels(self, proba: np.ndarray) -> np.ndarray:
        """How many labels each node gets."""
        return np.ones(len(proba), dtype=int)

    def _fit(self, strengths: np.ndarray, rows: np.ndarray) -> None:
        raise NotImplementedError

    def _chances(self, strengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class SingleLabelCalibration(Calibration):
    """A softmax that makes each node's shares of strength sharper or flatter: temperature scaling, with more terms.

    With nothing to learn from, the probabilities are the shares themselves.
    """

    def _fit(self, strengths: np.ndarray, rows: np.ndarray) -> None:
        # The only known node of a class cannot be got right while it is hidden, which says nothing of the method.
        learnable = self.network.indicator[rows] @ self.network.indicator.sum(axis=0) > 1
        terms, Y = self._terms(strengths[learnable]), self.network.indicator[rows[learnable]]

        def loss(z: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(z.reshape(Y.shape), axis=1)
            return -log_p[Y].sum(), (np.exp(log_p) - Y).ravel()

        self.weights = np.array([1.0, 0, 0])
        if len(Y):
            self.weights = _fit_weights(terms.reshape(3, -1).T, loss, self.weights, [1e-3, 0, 0], spread=1.0)

    def _chances(self, strengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
        z = np.tensordot(self.weights, self._terms(strengths), 1)
        if (self.prior > 0).sum() > 1:
            return softmax(np.where((self.prior > 0) | (strengths > 0), z, -np.inf), axis=1)
        # A few labels of one class do not rule out the others: Laplace's rule of succession.
        n, n_classes = self.network.known.sum(), len(self.prior)
        return (n * softmax(z, axis=1) + 1) / (n + n_classes)

    @staticmethod
    def _terms(strengths: np.ndarray) -> np.ndarray:
        """(3, nodes, classes) terms that rise with the share: two set weak classes apart, and one the near ties."""
        share = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-300)
        ratio = share / np.maximum(share.max(axis=1, keepdims=True), 1e-300)
        return np.stack([np.log(share + 1e-6), np.log(share + 0.01), 2 * ratio**2])


class MultiLabelCalibration(Calibration):
    """The chance of each label from its score and its node, and the cut on these chances with the best Micro-F1."""

    N_RISING, N_CONTEXT = 5, 6

    def n_labels(self, proba: np.ndarray) -> np.ndarray:
        """How many labels each node gets: at least one, if every known node has one."""
        return np.maximum((proba >= self.cut).sum(axis=1), self.fewest)

    def _fit(self, strengths: np.ndarray, rows: np.ndarray) -> None:
        Y, self.surroundings = self.network.indicator[rows], _surroundings(self.network)
        self.fewest = self.network.indicator[self.network.known.to_numpy()].sum(axis=1).min(initial=1)
        # With nothing to learn from, the chance passes one half where a score is half its node's best.
        self.weights, self.cut = np.zeros(self.N_RISING + self.N_CONTEXT), 0.5
        self.weights[[0, self.N_RISING]] = 4, -2
        if not len(Y):
            return
        rising, context = self._terms(strengths, rows)
        X, y = np.hstack([rising.reshape(self.N_RISING, -1).T, context.repeat(Y.shape[1], axis=0)]), Y.ravel()

        def loss(z: np.ndarray) -> tuple[float, np.ndarray]:
            return np.maximum(z, 0).sum() + np.log1p(np.exp(-np.abs(z))).sum() - z @ y, expit(z) - y

        lowest = [1e-3] + [0] * (self.N_RISING - 1) + [-np.inf] * self.N_CONTEXT
        self.weights = _fit_weights(X, loss, self.weights, lowest, spread=2.0)
        # For calibrated chances the best cut is half the best F1: iterate to it.
        proba = expit(X @ self.weights).reshape(Y.shape)
        first = (proba == proba.max(axis=1, keepdims=True)) & bool(self.fewest)
        for _ in range(10):
            chosen = (proba >= self.cut) | first
            self.cut = proba[chosen].sum() / (chosen.sum() + proba.sum())

    def _chances(self, strengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not self.network.known.any():
            # The strengths are a source's shares, and each of a node's labels is taken as one draw from them.
            return 1 - (1 - np.minimum(strengths, 1)) ** max(self.prior.sum(), 1)
        rising, context = self._terms(strengths, rows)
        shift = context @ self.weights[self.N_RISING :]
        return expit(np.tensordot(self.weights[: self.N_RISING], rising, 1) + shift[:, None])

    def _terms(self, strengths: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(N_RISING, nodes, classes) terms that rise with the score, and (nodes, N_CONTEXT) terms of the node."""
        top = np.maximum(strengths.max(axis=1, keepdims=True), 1e-300)
        ratio = strengths / top
        spread = np.maximum(ratio.sum(axis=1, keepdims=True), 1)
        rising = [ratio, np.square(np.square(ratio)), np.log(ratio + 0.01), ratio / spread, np.sqrt(strengths)]
        return np.stack(rising), np.hstack([np.ones_like(top), self.surroundings[rows], np.log(spread), np.sqrt(top)])


def calibrate(
    network: Network, prior: np.ndarray, held_out: Callable[[int], tuple[np.ndarray, np.ndarray]]
) -> Calibration:
    """The calibration that suits the network. `held_out(n)` gives the positions and strengths of n nodes or more."""
    if network.multilabel:
        return MultiLabelCalibration(network, prior, *held_out(ENOUGH_NODES["multi-label"]))
    return SingleLabelCalibration(network, prior, *held_out(ENOUGH_NODES["single-label"]))


def _surroundings(network: Network) -> np.ndarray:
    """For each node: its log degree, the square of that, and the log of how many labels its known neighbours have."""
    W, known = network.adjacency, network.known.to_numpy()
    degree, counts = np.diff(W.indptr), network.indicator.sum(axis=1)
    weight, usual = W.data.mean() if W.nnz else 1.0, counts[known].mean() if counts.any() else 1.0
    typical = (W @ counts + weight * usual) / (W @ known + weight)
    return np.column_stack([np.log1p(degree), np.log1p(degree) ** 2 / 4, np.log(typical)])


def _fit_weights(
    X: np.ndarray,
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    lowest: list[float],
    spread: float,
) -> np.ndarray:
    """The weights w, none under `lowest`, that minimise `loss(X @ w)` under a Gaussian prior around `start`."""
    scale = np.sqrt(np.mean(X**2, axis=0) + 1e-6)
    X = np.asfortranarray(X / scale)

    def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
        (value, slope), away = loss(X @ w), (w / scale - start) / spread
        return (value + away @ away / 2) / len(X), (slope @ X + away / scale / spread) / len(X)

    bounds = [(low, np.inf) for low in lowest]
    return minimize(objective, start * scale, jac=True, method="L-BFGS-B", bounds=bounds).x / scale
