"""Operations on the rows of a tall matrix, which the papers' equations are written in."""

from typing import Any

import numpy as np
from scipy import sparse

from tlnet.structure.compiled import compiled

BAND = 2**16


def precision(n_entries: int) -> Any:
    """Double precision for a small matrix. For a large one single, which halves the time and the memory."""
    return np.float64 if n_entries <= 20_000 else np.float32


def normalized(X: np.ndarray) -> np.ndarray:
    """X, changed in place so that each row sums to one. A row of zeros stays so."""
    totals = X @ np.ones(X.shape[1], X.dtype)
    X /= np.where(totals > 0, totals, 1)[:, None]
    return X


def towards(X: np.ndarray, start: np.ndarray, share: float) -> np.ndarray:
    """share · X + (1 − share) · start, written over X."""
    X -= start
    X *= share
    X += start
    return X


def in_bands(A: sparse.csr_array) -> sparse.coo_array:
    """The same matrix, with its entries listed band of columns by band of columns.

    A @ X then reads one band of X's rows at a time, which fits in the processor's cache. On a million nodes that
    more than doubles its speed.
    """
    entries = A.tocoo(copy=False)
    if A.shape[1] <= BAND:
        return entries
    order = np.argsort((entries.col // BAND).astype(np.uint16), kind="stable")
    return sparse.coo_array((entries.data[order], (entries.row[order], entries.col[order])), A.shape)


def intersection(A: sparse.csr_array, B: np.ndarray) -> np.ndarray:
    """Like the product A B with a minimum for the multiplication: Σⱼ min(Aᵢⱼ, Bⱼ꜀), for entries of zero or more."""
    return _intersection(A.indptr, A.indices, A.data, np.ascontiguousarray(B))


@compiled
def _intersection(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, B: np.ndarray) -> np.ndarray:
    out = np.zeros((len(indptr) - 1, B.shape[1]), B.dtype)
    for i in range(len(out)):
        for e in range(indptr[i], indptr[i + 1]):
            a, j = data[e], np.uint32(indices[e])
            for c in range(B.shape[1]):
                out[i, c] += min(a, B[j, c])
    return out
