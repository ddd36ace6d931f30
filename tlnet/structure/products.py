"""Sparse matrices times thin dense ones, row by row and on several cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that `thread_pools` sees it.
from numba import njit
from threadpoolctl import ThreadpoolController

from tlnet.structure.prefetch import LOOK_AHEAD, ahead, prefetch

# Starting a thread pays only for about this many multiplications.
WORK_PER_THREAD = 1_000_000
# Visiting a row costs about as much as this many of its entries.
ROW_COST = 4

thread_pools = cache(ThreadpoolController)
_lent = ContextVar("threads taken from BLAS", default=0)


def n_threads() -> int:
    """As many as BLAS may use, so `OMP_NUM_THREADS`, threadpoolctl and joblib's workers limit both together."""
    return _lent.get() or min((pool["num_threads"] for pool in thread_pools().info()), default=1)


@contextmanager
def threads_for_rows() -> Iterator[None]:
    """Lend BLAS's threads to `over_rows`.

    Our dense products are small. NumPy's and SciPy's idle BLAS threads spin between them and crowd each other
    out, which can make a fit several times slower on two cores than on one.
    """
    token = _lent.set(n_threads())
    try:
        with thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        _lent.reset(token)


class Rows(NamedTuple):
    """The three arrays of a CSR matrix, which is all that a compiled loop needs."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray


def over_rows(kernel: Callable[..., Any], matrix: Any, width: int, *arguments: Any) -> list[Any]:
    """Call `kernel(indptr, indices, data, *arguments, start, stop)` on equally costly bands of rows.

    A row is computed the same way in any band, so the result does not depend on the number of threads.
    """
    parts, n = (matrix.indptr, matrix.indices, matrix.data, *arguments), len(matrix.indptr) - 1
    useful = len(matrix.data) * width // WORK_PER_THREAD
    if useful < 2 or (threads := min(useful, n_threads())) < 2:
        return [kernel(*parts, 0, n)]
    stride = 1 + n // 1024
    cost = matrix.indptr[::stride] + ROW_COST * np.arange(0, n + 1, stride)
    cuts = [0, *(stride * np.searchsorted(cost, cost[-1] * np.arange(1, threads) / threads)).tolist(), n]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(kernel, *parts, *band) for band in pairwise(cuts[1:])]
        return [kernel(*parts, *cuts[:2]), *(other.result() for other in others)]


def multiply(A: Any, X: np.ndarray, dtype: Any = np.float32) -> np.ndarray:
    """A X for a CSR matrix A and an X of any number of axes. Faster than SciPy on wide blocks."""
    block = np.require(X.reshape(len(X), X[0].size), dtype, ["C", "W", "E"])
    out = np.empty((A.shape[0], block.shape[1]), dtype)
    # Fixed types, so that the loop is compiled only once.
    parts = (
        np.require(part, kind, ["C", "W"])
        for part, kind in ((A.indptr, np.int32), (A.indices, np.int32), (A.data, dtype))
    )
    over_rows(_multiply, Rows(*parts), block.shape[1], block, out)
    return out.reshape(A.shape[0], *X.shape[1:])


@njit(cache=True, nogil=True, fastmath=True)
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    X: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for i in range(np.uint32(start), np.uint32(stop)):
        for c in range(X.shape[1]):
            out[i, c] = 0
        add_row_product(indptr, indices, data, i, X, out, i, data.dtype.type(1))


@njit(cache=True, inline="always", fastmath=True)
def add_row_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    i: int,
    X: np.ndarray,
    out: np.ndarray,
    to: int,
    scale: float,
) -> None:
    """out[to] += scale · A[i] X. Unsigned indices spare numba a check for negative ones."""
    last, zero = indptr[i + 1] - 1, data.dtype.type(0)
    for e in range(indptr[i], last + 1):
        prefetch(X, ahead(indices, e, LOOK_AHEAD))
    # Two entries at a time, so that `out` is read and written half as often.
    for e in range(indptr[i], last + 1, 2):
        j, k = np.uint32(indices[e]), np.uint32(indices[min(e + 1, last)])
        to_j, to_k = scale * data[e], scale * data[e + 1] if e < last else zero
        for c in range(X.shape[1]):
            out[to, c] += to_j * X[j, c] + to_k * X[k, c]
