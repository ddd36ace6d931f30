"""Short descriptions of the nodes, made without labels: of their features, their position and their role.

Everything here is float32, and linear in the nodes and edges.
"""

import numpy as np
from scipy import sparse

from tlnet.structure.products import multiply
from tlnet.structure.scaling import unit_rows


def centred(Z: np.ndarray) -> np.ndarray:
    """Z with columns of mean zero, and rows of mean squared length one unless they are all alike."""
    Z = Z - Z.mean(axis=0, dtype=float).astype(np.float32)
    spread = np.sqrt(np.einsum("ij,ij->i", Z, Z).mean(dtype=float))
    Z *= 1 / spread if spread > 1e-4 else 0
    return Z


def principal_axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The singular values of a tall Z that stand clear of rounding, largest first, and their vectors."""
    values, vectors = np.linalg.eigh((Z.T @ Z).astype(float))
    keep = np.flatnonzero(values > 1e-6 * values.max(initial=0) + 1e-10)[::-1]
    return np.sqrt(values[keep]).astype(np.float32), vectors[:, keep].astype(np.float32)


def sharpened(Z: np.ndarray) -> np.ndarray:
    """Z with each principal axis stretched by its own spread, as few labels can fix only the main ones."""
    values, vectors = principal_axes(Z)
    return centred(unit_rows(Z @ (vectors * values)))


def topics(X: sparse.csr_array, k: int, rng: np.random.Generator) -> np.ndarray:
    """About the first k principal components of X, by subspace iteration; X is never centred in memory."""
    mean, transposed = X.mean(axis=0).astype(np.float32), X.T.tocsr()
    basis = np.eye(X.shape[1], dtype=np.float32) if X.shape[1] <= k else _noise(X.shape[1], k, rng)
    for _ in range(0 if X.shape[1] <= k else 3):
        basis = _orthonormal(multiply(transposed, multiply(X, basis) - mean @ basis))
    Z = multiply(X, basis) - mean @ basis
    return Z @ principal_axes(Z)[1]


def positions(W: sparse.csr_array, k: int, rng: np.random.Generator, sign: int = 1) -> np.ndarray:
    """About the k leading eigenvectors of the normalised adjacency, each times its eigenvalue if positive.

    These are alike across most edges. With `sign=-1` they are the last ones, which flip across most edges.
    """
    n, degree = W.shape[0], W.sum(axis=1)
    # Without a little added to every degree, each tiny component would claim an eigenvector of its own.
    scale = sparse.diags_array(1 / np.sqrt(degree + 0.15 * degree.mean()), format="csr")
    L = (sign * scale @ W @ scale).astype(np.float32)
    U, cut = _noise(n, min(k, n), rng), 0.0
    for _ in range(4):
        # The fourth Chebyshev polynomial stays small on the unwanted [−1, cut] and grows fastest above it.
        step = (L + (1 - cut) / 2 * sparse.eye_array(n, dtype=np.float32, format="csr")) * (4 / (1 + cut))
        previous, U = U, multiply(step, U) / 2
        for _ in range(3):
            previous, U = U, np.subtract(multiply(step, U), previous, out=previous)
        U = _orthonormal(U)
        values, vectors = np.linalg.eigh(U.T @ multiply(L, U))
        cut = max(float(values[0]), 0.0)
    return U @ (vectors * np.maximum(values, 0))


def roles(W: sparse.csr_array) -> np.ndarray:
    """How connected each node is, then its neighbours, how much these differ, and their neighbours."""
    degree = np.diff(W.indptr)
    average = sparse.csr_array((np.repeat(1 / np.maximum(degree, 1), degree), W.indices, W.indptr), W.shape)
    own = np.log1p(degree)
    around = average @ own
    R = np.column_stack([own, around, np.sqrt(np.abs(average @ own**2 - around**2)), average @ around])
    return ((R - R.mean(axis=0)) / (R.std(axis=0) + 0.01) * [1, 0.5, 0.25, 0.25]).astype(np.float32)


def gaussian_map(Z: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Rows whose dot products approximate exp(−‖zᵢ − zⱼ‖²), through k landmark nodes (Nyström's method)."""
    landmarks, squares = rng.permutation(len(Z))[:k], np.einsum("ij,ij->i", Z, Z)
    K = Z @ (2 * Z[landmarks].T)
    K -= squares[:, None]
    K -= squares[landmarks]
    # The floor keeps far pairs from becoming subnormal numbers, on which arithmetic is very slow.
    np.exp(np.clip(K, -20, 0, out=K), out=K)
    root = np.linalg.cholesky(K[landmarks] + 0.01 * np.eye(len(landmarks)))
    return K @ np.linalg.inv(root).T.astype(np.float32)


def _noise(n: int, k: int, rng: np.random.Generator) -> np.ndarray:
    return rng.random((n, k), np.float32) - 0.5


def _orthonormal(Z: np.ndarray) -> np.ndarray:
    values, vectors = principal_axes(Z)
    return Z @ (vectors / values)
