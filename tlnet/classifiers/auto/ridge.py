"""Ridge regression for all copies of the labels at the price of one."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from tlnet.structure.embedding import multiply


def ridge(Z: Any, rows: np.ndarray, targets: np.ndarray, shown: np.ndarray, penalty: float) -> np.ndarray:
    known = Z[rows]
    m, d = known.shape
    if sparse.issparse(Z):
        mean = Z.mean(axis=0).astype(np.float32)
        along = known @ mean
        K = (known @ known.T).toarray() - along - along[:, None] + mean @ mean
    elif m <= d:
        K = known @ known.T
    else:
        gram = known.T @ known + np.float32(penalty) * np.eye(d, dtype=np.float32)
        right = (known.T @ targets.reshape(m, -1)).reshape(d, *targets.shape[1:])
        for f in range(shown.shape[1]):
            hidden = known[~shown[:, f]]
            right[:, f] = linalg.cho_solve(
                linalg.cho_factor(gram - hidden.T @ hidden, check_finite=False),
                right[:, f],
                check_finite=False,
            )
        return (Z @ right.reshape(d, targets[0].size)).reshape(-1, *targets.shape[1:])
    inverse = linalg.inv(
        K + np.float32(penalty) * np.eye(m, dtype=np.float32), assume_a="pos", check_finite=False
    )
    dual = (inverse @ targets.reshape(m, -1)).reshape(targets.shape)
    for f in range(1, shown.shape[1]):
        hidden = ~shown[:, f]
        dual[:, f] -= inverse[hidden].T @ np.linalg.solve(inverse[np.ix_(hidden, hidden)], dual[hidden, f])
    dual = dual.reshape(m, -1)
    if sparse.issparse(Z):
        w = known.T @ dual - np.outer(mean, dual.sum(axis=0))
        return (multiply(Z, w) - mean @ w).reshape(-1, *targets.shape[1:])
    return (Z @ (known.T @ dual)).reshape(-1, *targets.shape[1:])
