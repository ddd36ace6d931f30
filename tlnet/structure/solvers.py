"""Two ways to solve (I − αL) X = B for all the columns of B at once, and the choice between them."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from tlnet.network import Network
from tlnet.structure.compiled import compiled
from tlnet.structure.rows import in_bands, towards

# Eliminating trees and chains adds no fill, and leaves at most two nodes for each independent cycle.
# Up to this many cycles even a dense remainder factors in a moment; past it, trying may take minutes.
MAX_DIRECT_CYCLES = 5_000
# Each iterative step carries a value one edge further, and needs a few more to settle there.
SETTLING_STEPS = 5


class Triangular:
    """The exact solve, by a sparse factor I − αL = T D Tᵀ with T unit lower triangular."""

    def __init__(self, L: sparse.csr_array, alpha: float) -> None:
        system = (sparse.eye_array(L.shape[0]) - alpha * L).tocsc()
        # The matrix is symmetric positive definite: with no pivoting, SuperLU's U is D Tᵀ.
        lu = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        T = sparse.tril(lu.L, -1, format="csc")
        self.order = np.argsort(lu.perm_c).astype(np.int32)
        self.indptr, self.below, self.data = T.indptr, self.order[T.indices], T.data
        self.inverse_D = 1 / lu.U.diagonal()

    def solve(self, B: np.ndarray, tol: float, reach: int) -> np.ndarray:
        X = B.copy()
        data, inverse_D = self.data.astype(B.dtype), self.inverse_D.astype(B.dtype)
        _substitute(self.order, self.indptr, self.below, data, inverse_D, X)
        return X


class Chebyshev:
    """Algorithm 1 with Chebyshev acceleration. L's eigenvalues lie in [−1, 1], so the rate is known."""

    def __init__(self, L: sparse.csr_array, alpha: float) -> None:
        self.alpha_L, self.alpha = in_bands(alpha * L), alpha

    def steps(self, tol: float) -> int:
        """How many steps bring the error of each column under `tol` times its norm."""
        rate = self.alpha / (1 + math.sqrt(1 - self.alpha**2))
        return max(1, math.ceil(math.log(tol / 2) / math.log(rate))) if rate else 1

    def solve(self, B: np.ndarray, tol: float, reach: int) -> np.ndarray:
        alpha_L = sparse.coo_array((self.alpha_L.data.astype(B.dtype), self.alpha_L.coords), self.alpha_L.shape)
        previous, X, omega = np.zeros_like(B), B.copy(), 2.0
        for _ in range(max(self.steps(tol) - 1, reach and reach + SETTLING_STEPS)):
            omega = 1 / (1 - self.alpha**2 * omega / 4)
            step = alpha_L @ X
            step += B
            previous, X = X, towards(step, previous, omega)
        return X


def choose_solver(network: Network, L: sparse.csr_array, alpha: float, solver: str) -> Triangular | Chebyshev:
    """The direct solver where it is safe to try and its factor is cheaper to apply; else the iterative one."""
    if solver not in ("auto", "direct", "iterative"):
        raise ValueError(f'solver must be "auto", "direct" or "iterative", not {solver!r}.')
    n, iterative = L.shape[0], Chebyshev(L, alpha)
    # There are edges − nodes + components cycles; the components are counted only if they could decide.
    spare = MAX_DIRECT_CYCLES - (network.n_edges - n)
    safe = 3 * n <= MAX_DIRECT_CYCLES or (spare > 0 and network.components.max() < spare)
    if solver == "iterative" or (solver == "auto" and not safe):
        return iterative
    direct = Triangular(L, alpha)
    cheaper = 2 * len(direct.data) <= iterative.steps(1e-4) * (L.nnz + n)
    return direct if cheaper or solver == "direct" else iterative


@compiled
def _substitute(
    order: np.ndarray,
    indptr: np.ndarray,
    below: np.ndarray,
    data: np.ndarray,
    inverse_D: np.ndarray,
    X: np.ndarray,
) -> None:
    """Forward and back substitution for all columns at once, which is about ten times faster than SuperLU's."""
    width = X.shape[1]
    for j in range(len(order)):
        row = X[order[j]]
        for e in range(indptr[j], indptr[j + 1]):
            other, t = X[below[e]], data[e]
            for c in range(width):
                other[c] -= t * row[c]
    for j in range(len(order) - 1, -1, -1):
        row, scale = X[order[j]], inverse_D[j]
        for c in range(width):
            row[c] *= scale
        for e in range(indptr[j], indptr[j + 1]):
            other, t = X[below[e]], data[e]
            for c in range(width):
                row[c] -= t * other[c]
