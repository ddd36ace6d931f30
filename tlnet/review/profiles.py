"""A short vector for each node, made without labels, in which nodes are close if they tend to share a class."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from tlnet.memo import once
from tlnet.network import Network
from tlnet.structure.propagation import normalized_adjacency
from tlnet.structure.scaling import scaled_features

WIDTH = 32
ALPHA, STEPS = 0.8, 8


@once
def profiles(network: Network) -> np.ndarray:
    """(nodes, at most WIDTH): the features' main components, propagated over the edges and centred.

    Without features, the leading eigenvectors of the adjacency stand in for them.
    """
    W, X = network.adjacency, scaled_features(network, idf=True)
    own = _positions(W) if X is None else _components(X, 2 * WIDTH)
    own -= own.mean(axis=0)
    L = normalized_adjacency(W + sparse.eye_array(network.n_nodes) * (W.data.mean() if W.nnz else 1))
    L, smooth = (ALPHA * L).astype(np.float32), own
    for _ in range(STEPS):
        smooth = L @ smooth + (1 - ALPHA) * own
    smooth -= smooth.mean(axis=0)
    return smooth @ np.linalg.eigh(smooth.T @ smooth)[1][:, : -WIDTH - 1 : -1]


def _components(X: sparse.csr_array, k: int) -> np.ndarray:
    if X.shape[1] <= k:
        return X.toarray().astype(np.float32)
    U, values, _ = randomized_svd(X, k, n_iter=3, random_state=0)
    return (U * values).astype(np.float32)


def _positions(W: sparse.csr_array) -> np.ndarray:
    """About the leading eigenvectors of the normalised adjacency, by subspace iteration."""
    n, degree = W.shape[0], W.sum(axis=1)
    if not W.nnz:
        return np.zeros((n, 1), np.float32)
    # Without a little added to every degree, each tiny component would claim an eigenvector of its own.
    scale = sparse.diags_array(1 / np.sqrt(degree + degree.mean() / 2))
    step = (scale @ W @ scale + sparse.eye_array(n) / 2).tocsr().astype(np.float32)
    U = np.random.default_rng(0).standard_normal((n, min(WIDTH, n)), np.float32)
    for _ in range(6):
        U = np.linalg.qr(step @ (step @ (step @ (step @ U))))[0]
    return U
