"""One weight a view, the same for all classes: a softmax regression with a Gaussian prior."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import log_softmax


def fit_weights(
    X: np.ndarray, Y: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> tuple[np.ndarray, float]:
    """The likeliest non-negative weights for X (views, nodes, classes), and the log evidence (Laplace)."""
    precision, flat = np.linalg.inv(covariance), X.reshape(len(X), -1)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax((w @ flat).reshape(Y.shape), axis=1)
        return (w - mean) @ precision @ (w - mean) / 2 - np.vdot(Y, log_p), np.exp(log_p)

    w = np.zeros(len(X))
    value, p = loss(w)
    for _ in range(30):
        expected = np.einsum("vnc,nc->vn", X, p)
        hessian = (flat * p.ravel()) @ flat.T - expected @ expected.T + precision
        gradient = flat @ (p - Y).ravel() + precision @ (w - mean)
        root = np.linalg.cholesky(hessian)
        step = nnls(root.T, root.T @ w - np.linalg.solve(root, gradient))[0] - w
        if -gradient @ step < 1e-3:
            break
        while (trial := loss(w + step))[0] > value + 1e-9:
            step /= 2
        w, (value, p) = w + step, trial
    return w, -value - np.log(np.diag(root)).sum() - np.linalg.slogdet(covariance)[1] / 2
