"""A short vector for each node, made without labels, in which nodes are close if they tend to share a class."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from tlnet.memo import once
from tlnet.network import Network
from tlnet.structure.propagation import normalized_adjacency
from tlnet.structure.scaling import scaled_features, unit_rows

# A large network gets fewer columns than WIDTH, down to OWN_WIDTH, to stay within MAX_ENTRIES.
WIDTH, OWN_WIDTH, MAX_ENTRIES = 64, 16, 6_400_000
ALPHA, STEPS, OWN_WEIGHT = 0.9, 12, 0.5


@once
def profiles(network: Network) -> np.ndarray:
    """The features' main components propagated over the edges, and beside them a few that are not, with less weight.

    Without features, the leading eigenvectors of the adjacency are propagated. A row is the longer, the more the
    nodes around it agree.
    """
    W, X = network.adjacency, scaled_features(network, idf=True)
    width = min(WIDTH, max(OWN_WIDTH, MAX_ENTRIES // network.n_nodes))
    own = _positions(W, width) if X is None else _sketch(X, 2 * width)
    own = _components(own, 2 * width)
    L = normalized_adjacency(W + sparse.eye_array(network.n_nodes) * (W.data.mean() if W.nnz else 1))
    L, smooth = (ALPHA * L).astype(np.float32), own
    for _ in range(STEPS):
        smooth = L @ smooth + (1 - ALPHA) * own
    smooth = _components(smooth, width)
    if X is None:
        return smooth
    return np.hstack([smooth, OWN_WEIGHT * np.linalg.norm(smooth, axis=1)[:, None] * unit_rows(own[:, :OWN_WIDTH])])


def _components(Z: np.ndarray, k: int) -> np.ndarray:
    """The first k principal components."""
    Z = Z - Z.mean(axis=0, dtype=float).astype(np.float32)
    return Z @ np.linalg.eigh(Z.T @ Z)[1][:, : -k - 1 : -1]


def _sketch(X: sparse.csr_array, k: int) -> np.ndarray:
    """X in about its k main directions."""
    if X.shape[1] <= k:
        return X.toarray().astype(np.float32)
    U, values, _ = randomized_svd(X, k, n_iter=3, random_state=0)
    return (U * values).astype(np.float32)


def _positions(W: sparse.csr_array, k: int) -> np.ndarray:
    """About the leading eigenvectors of the normalised adjacency, by subspace iteration."""
    n, degree = W.shape[0], W.sum(axis=1)
    if not W.nnz:
        return np.zeros((n, 1), np.float32)
    # Without a little added to every degree, each tiny component would claim an eigenvector of its own.
    scale = sparse.diags_array(1 / np.sqrt(degree + degree.mean() / 2))
    step = (scale @ W @ scale + sparse.eye_array(n) / 2).tocsr().astype(np.float32)
    U = np.random.default_rng(0).standard_normal((n, min(k, n)), np.float32)
    for _ in range(6):
        U = np.linalg.qr(step @ (step @ (step @ (step @ U))))[0]
    return U
