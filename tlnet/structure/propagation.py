"""Label propagation (Fang, Yin and Zhu 2013, III-A): the affinity W, Algorithm 1 and the operator P."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from tlnet.memo import once
from tlnet.network import Network
from tlnet.structure.solvers import Chebyshev, Triangular, choose_solver

MAX_DENSE_NODES = 15_000
EXACT_NORM_NODES = 5_000
ROUGH_SOLVE_NODES = 50_000


def affinity_matrix(network: Network, affinity: str = "edges", sigma: float | None = None) -> sparse.csr_array:
    """The affinity W.

    "binary" is the paper's 0/1 matrix, and "edges" the network's weights: the same if it has none.
    "gaussian" is Eq. (3), with its missing square, on the existing edges: each weight is multiplied by
    exp(−‖xᵢ − xⱼ‖² / 2σ²). σ defaults to the median distance between the ends of an edge.
    """
    W, X = network.adjacency, network.features
    if affinity == "edges":
        return W
    if affinity == "binary":
        return sparse.csr_array((np.ones(W.nnz), W.indices, W.indptr), shape=W.shape)
    if affinity != "gaussian":
        raise ValueError(f'affinity must be "edges", "binary" or "gaussian", not {affinity!r}.')
    if X is None:
        raise ValueError('The Gaussian affinity needs node features; use affinity="edges".')
    if sigma is not None and not sigma > 0:
        raise ValueError(f"sigma must be positive, not {sigma!r}.")
    if not W.nnz:
        return W
    blocks = zip(*(np.array_split(ends, 1 + W.nnz // 200_000) for ends in W.tocoo().coords), strict=True)
    squared = np.concatenate([(X[i] - X[j]).power(2).sum(axis=1) for i, j in blocks])
    if sigma is None:
        # Where most linked nodes are identical the median is zero, and only the others can set a scale.
        sigma = np.median(np.sqrt(squared)) or (np.median(np.sqrt(squared[squared > 0])) if squared.any() else 1)
    return sparse.csr_array((W.data * np.exp(-squared / (2 * sigma**2)), W.indices, W.indptr), shape=W.shape)


def normalized_adjacency(W: sparse.csr_array) -> sparse.csr_array:
    """L = D^(−1/2) W D^(−1/2), which the paper calls the Laplacian. An isolated node has a row of zeros."""
    degree = W @ np.ones(W.shape[0])
    scale = 1 / np.sqrt(np.where(degree > 0, degree, 1))
    data = W.data * np.repeat(scale, np.diff(W.indptr)) * scale[W.indices]
    return sparse.csr_array((data, W.indices, W.indptr), shape=W.shape)


def algorithm_1(W: sparse.csr_array, Y0: Any, alpha: float, tol: float, max_iter: int) -> Iterator[np.ndarray]:
    """Label propagation: yields Ŷ⁽⁰⁾, Ŷ⁽¹⁾, … until no entry moves by more than `tol`.

    The numbers are the paper's lines. Line 1 is `affinity_matrix`, which gives W, and line 4 chooses α.
    """
    L = normalized_adjacency(W)  # 2, 3
    Y = Y0 = np.asarray(Y0, dtype=float)
    yield Y
    for _ in range(max_iter):  # 5
        previous, Y = Y, alpha * (L @ Y) + (1 - alpha) * Y0  # 6, which is Eq. (4)
        yield Y
        if np.abs(Y - previous).max() <= tol:
            return  # 7
    warnings.warn(f"Algorithm 1 had not settled after {max_iter} iterations.", ConvergenceWarning, stacklevel=2)


class Propagation:
    """P = (I − αL)⁻¹ of Eq. (9), as an operator: `P @ X` solves for X's columns and never forms P.

    `solver` is "direct" (a sparse factor), "iterative" (Chebyshev steps) or "auto".

    Examples
    --------
    >>> P = Propagation(Network([[0, 1], [1, 0]]), alpha=0.5)
    >>> (P @ np.array([3.0, 0.0])).round(6)
    array([4., 2.])
    """

    def __init__(
        self,
        network: Network,
        alpha: float = 0.9,
        affinity: str = "edges",
        sigma: float | None = None,
        solver: str = "auto",
    ) -> None:
        if not 0 <= alpha < 1:
            raise ValueError(f"alpha must lie in [0, 1), not {alpha!r}.")
        self.alpha, self.n = alpha, network.n_nodes
        self.W = affinity_matrix(network, affinity, sigma)
        self.L = normalized_adjacency(self.W)
        self.key = network.fingerprint, alpha, affinity, sigma  # the same for any two equal operators
        self.solver: Triangular | Chebyshev = choose_solver(network, self.L, alpha, solver)

    @staticmethod
    @once
    def of(network: Network, alpha: float = 0.9, affinity: str = "edges", sigma: float | None = None) -> "Propagation":
        """The network's P, set up once for all its splits."""
        return Propagation(network, alpha, affinity, sigma)

    def solve(self, X: Any, tol: float | None = None, reach: int = 0) -> np.ndarray:
        """P X for X of shape (n,) or (n, columns), in float32 if X is and in float64 otherwise.

        `tol` bounds the relative error of an iterative solve: by default 1e-10 in float64, and in float32 1e-4, or
        2e-3 past `ROUGH_SOLVE_NODES`, where the solves are most of a fit.
        Entries far from where X is non-zero are smaller than that; they are resolved up to `reach` edges away.
        """
        X = X.toarray() if sparse.issparse(X) else np.asarray(X)
        if X.shape[0] != self.n:
            raise ValueError(f"P is {self.n} × {self.n} and cannot multiply shape {X.shape}.")
        single = X.dtype == np.float32
        block = np.require(X.reshape(self.n, -1), np.float32 if single else np.float64, ["C", "W", "E"])
        default = 1e-10 if not single else 1e-4 if self.n <= ROUGH_SOLVE_NODES else 2e-3
        return self.solver.solve(block, tol or default, reach).reshape(X.shape)

    def __matmul__(self, X: Any) -> np.ndarray:
        return self.solve(X)

    def closed_form(self, Y0: Any) -> np.ndarray:
        """Eq. (8), the limit of Algorithm 1: (1 − α) P Ŷ⁽⁰⁾."""
        return (1 - self.alpha) * self.solve(Y0)

    def iterate(self, Y0: Any, tol: float = 1e-9, max_iter: int = 10_000) -> Iterator[np.ndarray]:
        """`algorithm_1` on this network."""
        return algorithm_1(self.W, Y0, self.alpha, tol, max_iter)

    def toarray(self, dtype: Any = np.float64) -> np.ndarray:
        """P itself, for a toy or for PICA. Refused past `MAX_DENSE_NODES` nodes."""
        self._check_dense()
        P = np.empty((self.n, self.n), dtype)
        for start, columns in self._columns(dtype):
            P[start : start + columns.shape[1]] = columns.T
        return P

    @cached_property
    def squared_norm(self) -> float:
        """‖P‖², the constant in J. It costs n solves, so past `EXACT_NORM_NODES` it is estimated.

        For z of random signs, ‖P z‖² has the mean ‖P‖² (Hutchinson's estimator).
        """
        if self.n <= EXACT_NORM_NODES:
            return sum(float(np.vdot(columns, columns)) for _, columns in self._columns(np.float64))
        signs = np.random.default_rng(0).integers(2, size=(self.n, 16), dtype=np.int8) * np.float32(2) - 1
        return float(np.square(self.solve(signs)).sum(dtype=float)) / signs.shape[1]

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """All of P's eigenvalues, largest first: 1 / (1 − α λ) for each eigenvalue λ of L."""
        self._check_dense()
        return 1 / (1 - self.alpha * np.linalg.eigvalsh(self.L.toarray())[::-1])

    def _check_dense(self) -> None:
        if self.n > MAX_DENSE_NODES:
            raise ValueError(
                f"P is dense: {self.n:,} nodes would need {8 * self.n**2 / 1e9:,.1f} GB, and the limit is "
                f"{MAX_DENSE_NODES:,} nodes. TrICA and LabelSpreading use P without forming it."
            )

    def _columns(self, dtype: Any, width: int = 64) -> Iterator[tuple[int, np.ndarray]]:
        for start in range(0, self.n, width):
            yield start, self.solve(np.eye(self.n, min(width, self.n - start), -start, dtype))
