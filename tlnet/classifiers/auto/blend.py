"""One weight a view, the same for all classes, learned from held-out nodes and a few guesses.

The chance of a class is the softmax of the weighted sum of the views. A handful of labels cannot fix a dozen
weights, but can choose among guesses at them. So the prior is a mixture of Gaussians, one around each guess.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from tlnet.classifiers.auto.views import OWN_FEATURES, PRIOR

# How far a weight may stray from its guess, and all of them together, as standard deviations.
SPREAD, COMMON_SPREAD = 0.2, 0.5
# The odds that the nodes' own features lead, against all the views that use edges.
FEATURE_ODDS = 3.0
# Among those, the far-reaching views lead most often and role and side least; any other has odds of one.
ODDS = {"propagated features": 2.0, "propagated labels": 2.0, "role": 0.3, "side": 0.3}


@dataclass
class Guess:
    """Weights by view, the odds on them before any label is seen, and the source they come from, if any.

    A view that is missing gets zero, except the class prior, which gets one as in Bayes' rule.
    `rounds` finds the weights of the self-training that should follow, if any should.
    """

    weights: dict[str, float]
    odds: float
    source: str | None = None
    rounds: Callable[[], np.ndarray] | None = None

    def gaussian(self, names: list[str], leeway: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance. The views' common scale is less certain than their proportions."""
        mean = np.array([self.weights.get(name, float(name == PRIOR)) for name in names])
        along = COMMON_SPREAD * mean * [not name.endswith(PRIOR) for name in names]
        return mean, np.diag((SPREAD * leeway) ** 2 + 1e-6) + np.outer(along, along)


def default_guesses(names: list[str], weight: float = 1.0, all_odds: float = 1.0) -> list[Guess]:
    """For each view, the guess that it leads alone with this `weight`. The odds sum to `all_odds`."""
    own = [name for name in names if name in OWN_FEATURES]
    odds = {name: ODDS.get(name, 1.0) for name in names if name not in (PRIOR, *own)}
    odds |= {name: FEATURE_ODDS * (sum(odds.values()) or 1) / len(own) for name in own}
    unit = all_odds / (sum(odds.values()) or 1)
    return [Guess({name: weight}, unit * odds[name]) for name in odds] or [Guess({}, all_odds)]


def blend(
    names: list[str], X: np.ndarray, Y: np.ndarray, guesses: list[Guess], leeway: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, averaged over the guesses, and the chance of each guess given the held-out nodes.

    `leeway`, from 0 to 1 for each view, scales how far its weight may stray from a guess.
    """
    w, fits, log_odds = np.zeros(len(names)), [], []
    for guess in guesses:
        w, log_evidence = fit_weights(X, Y, *guess.gaussian(names, leeway), start=w)
        fits.append(w)
        log_odds.append(np.log(guess.odds + 1e-12) + log_evidence)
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
