"""Ridge regression for many sets of targets at once. scikit-learn's would start afresh for each fold of each view."""

from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

PENALTY = 2.0


def dense_ridge(Z: np.ndarray, targets: np.ndarray, shown: np.ndarray, penalty: float = PENALTY) -> np.ndarray:
    """For each t, the w that minimises ‖Z w − targets[:, t]‖² + penalty ‖w‖² over the rows `shown[:, t]`.

    Z is (rows, d), `targets` (rows, trials, classes) and zero where not shown, and the result (d, trials, classes).
    """
    if len(Z) < Z.shape[1]:
        # With fewer rows than columns, the dual problem is the smaller one.
        dual, kernel = np.zeros_like(targets), Z @ Z.T + penalty * np.eye(len(Z))
        for t, rows in enumerate(shown.T):
            dual[rows, t] = _solve(kernel[np.ix_(rows, rows)], targets[rows, t])
        return np.tensordot(Z.T, dual, 1)
    w, gram = np.tensordot(Z.T, targets, 1), Z.T @ Z + penalty * np.eye(Z.shape[1])
    for t, rows in enumerate(shown.T):
        hidden = Z[~rows]
        w[:, t] = _solve(gram - hidden.T @ hidden, w[:, t])
    return w


def sparse_ridge(
    X: Any, mean: np.ndarray, targets: np.ndarray, shown: np.ndarray, penalty: float = PENALTY, n_steps: int = 15
) -> np.ndarray:
    """As `dense_ridge` for Z = X − mean, which is never formed, by conjugate gradients.

    The steps are few and fixed: stopping early only regularises more.
    """
    mask = shown.repeat(targets.shape[2], axis=1)

    def back(residuals: np.ndarray) -> np.ndarray:
        return (X.T @ residuals - np.outer(mean, residuals.sum(axis=0))).ravel()

    def normal(flat: np.ndarray) -> np.ndarray:
        w = flat.reshape(len(mean), -1)
        return back((X @ w - mean @ w) * mask) + penalty * flat

    b = back(targets.reshape(mask.shape))
    w, _ = cg(LinearOperator((b.size, b.size), normal, dtype=np.float32), b, rtol=1e-3, maxiter=n_steps)
    return w.reshape(len(mean), *targets.shape[1:])


def standardized(lift: np.ndarray, prior: np.ndarray, n: int | None = None) -> np.ndarray:
    """Rises above the classes' shares, in units of their spread over the first n rows, with long tails drawn in."""
    # A small lift adds lift / prior to the log odds. The power is lower, as rare classes' lifts are noisy.
    z = lift / prior**0.75
    spread = z[:n].std(axis=(0, -1), keepdims=True)
    return np.arcsinh(z / np.where(spread > 1e-6, spread, np.inf))


def _solve(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return linalg.cho_solve(linalg.cho_factor(A, check_finite=False), B, check_finite=False)
