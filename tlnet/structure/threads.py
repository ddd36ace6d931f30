"""Running a compiled loop over the rows of a sparse matrix on several cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

# Starting a thread pays only for about this many multiplications.
WORK_PER_THREAD = 1_000_000

thread_pools = cache(ThreadpoolController)


def over_rows(kernel: Callable[..., Any], matrix: Any, width: int, *arguments: Any) -> list[Any]:
    """Call `kernel(indptr, indices, data, *arguments, start, stop)` on bands of rows with equally many entries.

    A row is computed the same way in any band, so the result does not depend on the number of threads. That
    number is BLAS's, so `OMP_NUM_THREADS`, threadpoolctl and joblib's workers limit both together.
    """
    parts, n = (matrix.indptr, matrix.indices, matrix.data, *arguments), matrix.shape[0]
    threads = matrix.nnz * width // WORK_PER_THREAD
    if threads > 1:
        threads = min(threads, *[pool["num_threads"] for pool in thread_pools().info()] or [1])
    if threads <= 1:
        return [kernel(*parts, 0, n)]
    shares = np.linspace(0, matrix.nnz, threads + 1)[1:-1].astype(matrix.indptr.dtype)
    cuts = [0, *np.searchsorted(matrix.indptr, shares).tolist(), n]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [
            pool.submit(kernel, *parts, start, stop) for start, stop in zip(cuts[1:], cuts[2:], strict=False)
        ]
        return [kernel(*parts, cuts[0], cuts[1]), *(other.result() for other in others)]
