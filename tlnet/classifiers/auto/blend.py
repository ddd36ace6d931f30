"""One weight a view, the same for all classes, learned from held-out nodes and a few guesses.

The chance of a class is the softmax of the weighted sum of the views. A handful of labels cannot fix a dozen
weights, but can choose among guesses at them. So the prior is a mixture of Gaussians, one around each guess.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from tlnet.classifiers.auto.views import OWN_FEATURES, PRIOR

O = dict(sd=0.2, scale=0.5, pm=0.8, ps=0.3, own=3.0, lead=1.0, rest=0.0, role=0.3, prop=2.0)


@dataclass
class Guess:
    """Weights by view (zero where missing), and the odds on them before any label is seen."""

    weights: dict[str, float]
    odds: float

    def gaussian(self, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance. The views' common scale is less certain than their proportions."""
        mean, is_prior = np.array([self.weights.get(name, 0.0) for name in names]), np.equal(names, PRIOR)
        along = O["scale"] * mean * ~is_prior
        return mean, np.diag(np.where(is_prior, O["ps"], O["sd"]) ** 2) + np.outer(along, along)


def default_guesses(names: list[str]) -> list[Guess]:
    """For each view, the guess that it leads alone. Most of the odds go to the nodes' own features."""
    own = [name for name in names if name in OWN_FEATURES]
    odds = {
        name: O["role"] if name == "role" else O["prop"] if name.startswith("prop") else 1.0
        for name in names
        if name not in (PRIOR, *own)
    }
    odds |= dict.fromkeys(own, O["own"] * max(1, sum(odds.values())) / max(1, len(own)))
    total = sum(odds.values())
    return [
        Guess(dict.fromkeys(odds, O["rest"]) | {PRIOR: O["pm"], name: O["lead"]}, odds[name] / total)
        for name in odds
    ] or [Guess({PRIOR: 1.0}, 1.0)]


def blend(
    names: list[str], X: np.ndarray, Y: np.ndarray, guesses: list[Guess]
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, averaged over the guesses, and the chance of each guess given the held-out nodes."""
    w, fits, log_odds = np.zeros(len(names)), [], []
    for guess in guesses:
        w, log_evidence = fit_weights(X, Y, *guess.gaussian(names), start=w)
        fits.append(w)
        log_odds.append(np.log(guess.odds) + log_evidence)
    chances = softmax(log_odds)
    return chances @ fits, chances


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
