"""Short dense descriptions of the nodes, made without labels: of their features, position and role."""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse


def multiply(A: sparse.csr_array, X: np.ndarray) -> np.ndarray:
    """A X in float32, for X of any number of axes. Several times faster than SciPy on wide blocks."""
    block = np.require(X.reshape(len(X), -1), np.float32, ["C", "W", "E"])
    out = np.zeros((A.shape[0], block.shape[1]), np.float32)
    _multiply(A.indptr.astype(np.int64), A.indices.astype(np.int32), A.data.astype(np.float32), block, out)
    return out.reshape(A.shape[0], *X.shape[1:])


def unit_rows(X: Any) -> Any:
    """X with each row scaled to length one; a row of zeros stays so."""
    squares = X.power(2).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)
    scale = 1 / np.sqrt(np.where(squares > 1e-24, squares, np.inf))
    return sparse.csr_array(sparse.diags_array(scale) @ X) if sparse.issparse(X) else X * scale[:, None]


def scale_features(X: sparse.csr_array) -> sparse.csr_array:
    n = X.shape[0]
    counts = np.bincount(X.indices, minlength=X.shape[1])
    idf = 1 + np.log((1 + n) / (1 + counts))
    return unit_rows(sparse.csr_array((X.data * idf[X.indices], X.indices, X.indptr), X.shape)).astype(
        np.float32
    )


def principal_axes(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k largest singular values of a tall X that are not zero, and their right singular vectors."""
    values, vectors = np.linalg.eigh((X.T @ X).astype(float))
    keep = np.flatnonzero(values > 1e-6 * values.max(initial=0) + 1e-12)[::-1][:k]
    return np.sqrt(values[keep]).astype(np.float32), vectors[:, keep].astype(np.float32)


def orthonormal(X: np.ndarray) -> np.ndarray:
    values, vectors = principal_axes(X, X.shape[1])
    return X @ (vectors / values)


def topics(X: sparse.csr_array, k: int, rng: np.random.Generator, steps: int = 3) -> np.ndarray:
    """The first k principal components of sparse X, by subspace iteration."""
    mean, transposed = X.mean(axis=0).astype(np.float32), X.T.tocsr()
    basis = rng.standard_normal((X.shape[1], min(k, X.shape[1])), np.float32)
    for _ in range(steps):
        basis = orthonormal(multiply(transposed, multiply(X, basis) - mean @ basis))
    Z = multiply(X, basis) - mean @ basis
    return Z @ principal_axes(Z, k)[1]


def positions(
    W: sparse.csr_array, k: int, rng: np.random.Generator, rounds: int = 4, tau: float = 0.1, power: float = 1
) -> np.ndarray:
    """The k leading eigenvectors of the normalised adjacency, each times its eigenvalue."""
    n, degree = W.shape[0], W.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(degree + tau * degree.mean()))
    L = sparse.csr_array(scale @ W @ scale)
    U, cut = rng.standard_normal((n, min(k, n)), np.float32), 0.0
    for _ in range(rounds):
        # A Chebyshev polynomial stays small on [−1, cut] and grows fastest above it.
        M = sparse.csr_array((4 * L - 2 * (cut - 1) * sparse.eye_array(n)) / (cut + 1))
        previous, U = U, multiply(M, U) / 2
        for _ in range(3):
            previous, U = U, multiply(M, U) - previous
        U = orthonormal(U)
        values, vectors = np.linalg.eigh(U.T @ multiply(L, U))
        cut = max(float(values[0]), 0.0)
    return U @ (vectors * np.maximum(values, 0) ** power)


def roles(W: sparse.csr_array) -> np.ndarray:
    degree = np.diff(W.indptr)
    mean = sparse.csr_array((np.repeat(1 / np.maximum(degree, 1), degree), W.indices, W.indptr), W.shape)
    own = np.log1p(degree)
    around = mean @ own
    R = np.column_stack([own, around, np.sqrt(np.maximum(mean @ own**2 - around**2, 0)), mean @ around])
    R = (R - R.mean(axis=0)) / (R.std(axis=0) + 1e-3)
    return (R * [1, 0.5, 0.25, 0.25]).astype(np.float32)


def gaussian_map(Z: np.ndarray, k: int, rng: np.random.Generator, width: float = 1.0) -> np.ndarray:
    """Rows whose dot products approximate a Gaussian kernel on Z's, through k landmarks (Nyström)."""
    marks = rng.permutation(len(Z))[:k]
    Z = Z / np.float32(np.sqrt(width * Z.var(axis=0).sum()) + 1e-12)
    half = np.einsum("ij,ij->i", Z, Z) / 2
    K = Z @ Z[marks].T
    K -= half[:, None]
    K -= half[marks]
    np.exp(K, out=K)
    root = np.linalg.cholesky(K[marks].astype(float) + 1e-2 * np.eye(len(marks)))
    return K @ np.linalg.inv(root).T.astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _multiply(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, X: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        row = out[i]
        for e in range(indptr[i], indptr[i + 1]):
            other, w = X[indices[e]], data[e]
            for c in range(len(row)):
                row[c] += w * other[c]
