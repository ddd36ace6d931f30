"""Ridge regression for all copies of the labels at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse

from tlnet.classifiers.auto.folds import Folds
from tlnet.structure.products import multiply

PENALTY = 2.0
N_STEPS = 12

Linear = Callable[[np.ndarray], np.ndarray]


def ridge(Z: Any, folds: Folds) -> np.ndarray:
    """How far each class's chance lies above its share, for each node and then for each held-out node.

    Z is (nodes, d): dense and centred, or sparse and centred here without being filled in.
    """
    known, shown = Z[folds.rows], folds.shown
    targets = folds.labels - folds.labels.sum(axis=2, keepdims=True) * folds.share
    mean = Z.mean(axis=0).astype(np.float32) if sparse.issparse(Z) else np.zeros(Z.shape[1], np.float32)
    if sparse.issparse(Z):
        forward, back = centred_products(known, mean)
        coefficients = least_squares(lambda w: forward(w) * shown[..., None], back, targets)
    else:
        coefficients, whole = np.tensordot(known.T, targets, 1), known.T @ known
        for f, rows in enumerate(shown.T):
            # Of the nodes shown and the nodes hidden, only the fewer need multiplying.
            few = known[rows if rows.mean() < 0.5 else ~rows]
            gram = few.T @ few if rows.mean() < 0.5 else whole - few.T @ few
            factor = linalg.cho_factor(gram + PENALTY * np.eye(len(gram)), check_finite=False)
            coefficients[:, f] = linalg.cho_solve(factor, coefficients[:, f], check_finite=False)
    held_out = np.empty(folds.truth.shape, np.float32)
    for f in np.unique(folds.copy):
        held_out[folds.copy == f] = Z[folds.hidden[folds.copy == f]] @ coefficients[:, f]
    return np.concatenate([Z @ coefficients[:, 0], held_out]) - folds.of_copies(np.tensordot(mean, coefficients, 1))


def centred_products(X: sparse.csr_array, mean: np.ndarray) -> tuple[Linear, Linear]:
    """The maps w → (X − mean) w and r → (X − mean)ᵀ r."""
    transposed = X.T.tocsr()
    return (
        lambda w: multiply(X, w) - np.tensordot(mean, w, 1),
        lambda r: multiply(transposed, r) - np.multiply.outer(mean, r.sum(axis=0)),
    )


def least_squares(forward: Linear, back: Linear, targets: np.ndarray, penalty: float = PENALTY) -> np.ndarray:
    """Towards the w that minimises ‖forward(w) − targets‖² + penalty ‖w‖², by conjugate gradients.

    `back` is the transpose of `forward`. The steps are few and fixed: stopping early only regularises more.
    """

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("i...,i...->...", a, b) + np.float32(1e-20)

    residual = back(targets)
    w, direction, size = np.zeros_like(residual), residual.copy(), dot(residual, residual)
    for _ in range(N_STEPS):
        image = back(forward(direction)) + penalty * direction
        step = size / dot(direction, image)
        w += step * direction
        residual -= step * image
        previous, size = size, dot(residual, residual)
        direction = residual + size / previous * direction
    return w
