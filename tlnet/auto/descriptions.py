"""Short descriptions of the nodes, made without labels: of their features, their position and their role.

Everything here is float32, and linear in the nodes and edges. Random sketches have a fixed seed: they only
approximate something definite, and one result then serves every fit.
"""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.utils.extmath import randomized_range_finder

from tlnet.memo import once
from tlnet.network import Network
from tlnet.structure.propagation import Propagation
from tlnet.structure.scaling import measurements, scaled_features, unit_rows

N_TOPICS = 128
# The most numbers in one description; past a few hundred thousand nodes, descriptions get narrower.
MAX_ENTRIES = 64_000_000


@once
def measured(network: Network) -> np.ndarray:
    """Which features are measurements, and do not mark or count a word."""
    return np.zeros(0, dtype=bool) if network.features is None else measurements(network.features)


@once
def topics(network: Network) -> np.ndarray:
    """About the first principal components of the TF-IDF features, the largest first; none if nothing varies."""
    if network.features is None:
        return np.zeros((network.n_nodes, 0), np.float32)
    X, k = compact(_weighted_features(network)), width(network, N_TOPICS)
    if min(X.shape) > k:
        X = X @ randomized_range_finder(X.T, size=k, n_iter=2, random_state=0)
    Z = X.toarray() if sparse.issparse(X) else X
    Z = Z - Z.mean(axis=0, dtype=float).astype(np.float32)
    return Z @ _principal_axes(Z)[1]


@once
def topics_around(network: Network, weights: tuple[float, ...], power: int = 1) -> np.ndarray:
    """The topics of a node, of its neighbours, of theirs and so on, summed with these weights."""
    L, total = Propagation.of(network).L.astype(np.float32), weights[-1] * topics(network)
    for weight in weights[-2::-1]:
        total = L @ total + weight * topics(network)
    return sharpened(total, power)


@once
def propagated_topics(network: Network) -> np.ndarray:
    return sharpened(propagated(network, topics(network)))


def topics_side_by_side(network: Network) -> np.ndarray:
    """A node's topics, and beside them its neighbours' mean in each direction."""
    T = topics(network)
    return centred(np.hstack([unit_rows(T), *(unit_rows(averaging(A) @ T) for A in directions(network))]))


@once
def main_topics(network: Network) -> tuple[float, float]:
    """The first eight topics' share of the features' variance, and their correlation along the edges."""
    X, T = _weighted_features(network), topics(network)[:, :8].astype(float)
    main, whole = np.vdot(T, T), np.square(X.data, dtype=float).sum() - len(T) * np.square(X.mean(axis=0)).sum()
    return float(main / max(whole, main)), float(np.vdot(T, averaging(network.adjacency) @ T) / main)


@once
def eigenvectors(network: Network, k: int, sign: int = 1) -> np.ndarray:
    """About the k leading eigenvectors of the normalised adjacency, each times its eigenvalue if positive.

    These are alike across most edges. With `sign=-1` they are the last ones, which flip across most edges.
    Subspace iteration needs only their span, roughly, which SciPy's `eigsh` takes four times as long to pin down.
    """
    n, W, degree = network.n_nodes, network.adjacency, network.adjacency.sum(axis=1)
    # Without a little added to every degree, each tiny component would claim an eigenvector of its own.
    scale = sparse.diags_array(1 / np.sqrt(degree + 0.15 * degree.mean()), format="csr")
    L = (sign * scale @ W @ scale).astype(np.float32)
    U, cut = np.random.default_rng(0).random((n, min(width(network, k), n)), np.float32) - 0.5, 0.0
    for _ in range(4):
        # The fourth Chebyshev polynomial stays small on the unwanted [−1, cut] and grows fastest above it.
        step = (L + (1 - cut) / 2 * sparse.eye_array(n, dtype=np.float32, format="csr")) * (4 / (1 + cut))
        previous, U = U, step @ U / 2
        for _ in range(3):
            previous, U = U, np.subtract(step @ U, previous, out=previous)
        spreads, axes = _principal_axes(U)
        U = U @ (axes / spreads)
        values, vectors = np.linalg.eigh(U.T @ (L @ U))
        cut = max(float(values[0]), 0.0)
    return U @ (vectors * np.maximum(values, 0))


@once
def landmarks(network: Network) -> np.ndarray:
    """The log of how much likelier than chance a walk from each node is to visit each of a few random nodes."""
    degree, k = network.adjacency.sum(axis=1), width(network, 384)
    chosen = np.unique(np.random.default_rng(0).choice(network.n_nodes, k, p=degree / degree.sum()))
    start = np.zeros((network.n_nodes, len(chosen)), np.float32)
    start[chosen, np.arange(len(chosen))] = 1
    P, scale = Propagation.of(network), np.sqrt(degree.sum() / np.where(degree > 0, degree, np.inf)).astype(np.float32)
    visits = (P.solve(start, 0.05) - start).clip(0) * scale[:, None] * ((1 - P.alpha) * scale[chosen])
    return centred(unit_rows(np.log1p(visits)))


@once
def roles(network: Network) -> np.ndarray:
    """In each direction: how connected a node is, then its neighbours, how much these differ, and theirs."""
    columns = []
    for A in directions(network):
        own, mean = np.log1p(np.diff(A.indptr)), averaging(A)
        around = mean @ own
        columns += [own, around, np.sqrt(np.abs(mean @ own**2 - around**2)), mean @ around]
    R = np.column_stack(columns)
    emphasis = np.resize([1, 0.5, 0.25, 0.25], len(columns))
    return ((R - R.mean(axis=0)) / (R.std(axis=0) + 0.01) * emphasis).astype(np.float32)


def lengths(network: Network) -> np.ndarray:
    """How many features a node has, which scaling its row hides, and how many its neighbours have."""
    own = np.zeros(network.n_nodes) if network.features is None else np.log1p(np.diff(network.features.indptr))
    own = (own - np.median(own)).astype(np.float32)
    return np.column_stack([own, averaging(network.adjacency) @ own])


@once
def structure(network: Network) -> np.ndarray:
    """More than `roles` tells, for trees to choose from: the extremes among a node's neighbours, and where it lies."""
    W, E = network.adjacency, eigenvectors(network, 32) if network.n_edges else np.zeros((network.n_nodes, 1))
    own = np.column_stack([np.log1p(np.diff(W.indptr)), lengths(network)[:, 0]]).astype(np.float32)
    linked, extremes = np.diff(W.indptr) > 0, np.zeros((2, *own.shape), np.float32)
    extremes[:, linked] = [f.reduceat(own[W.indices], W.indptr[:-1][linked]) for f in (np.minimum, np.maximum)]
    # The sum of λ³ u² is the diagonal of L³, which counts the triangles at a node.
    triangles = E**2 @ np.linalg.norm(E, axis=0)
    close, importance = closeness(network) @ own, np.log1p(averaging(W).sum(axis=0))
    return np.column_stack([*extremes, close, importance, triangles, unit_rows(E[:, -16:])]).astype(np.float32)


def closeness(network: Network) -> sparse.csr_array:
    """As `averaging`, but neighbours with few other links count more than hubs, which say little about a node."""
    W = network.adjacency
    return averaging(W @ sparse.diags_array(1 / np.diff(W.indptr).clip(1)))


def gaussian_map(Z: np.ndarray, k: int, gamma: float = 1.0) -> np.ndarray:
    """Rows whose dot products approximate exp(−γ ‖zᵢ − zⱼ‖²) for Z `centred`, through k landmark nodes."""
    k = min(k, len(Z), max(32, MAX_ENTRIES // len(Z)))
    return centred(Nystroem(gamma=gamma, n_components=k, random_state=0).fit_transform(centred(Z))) if Z.size else Z


def directions(network: Network) -> list[sparse.csr_array]:
    """The arcs out of each node and into it; or, if they have no direction, the edges."""
    return [network.arcs, network.arcs.T.tocsr()] if network.directed else [network.adjacency]


def averaging(A: sparse.csr_array) -> sparse.csr_array:
    """The matrix that takes the mean over each node's neighbours in A."""
    total = A.sum(axis=1)
    return (sparse.diags_array(1 / np.where(total > 0, total, 1), format="csr") @ A).astype(np.float32)


def propagated(network: Network, X: np.ndarray) -> np.ndarray:
    """P X, roughly. Where degrees are high, each step of the solver costs more and a few reach everywhere."""
    return Propagation.of(network).solve(X, 0.001 if network.n_edges < 4 * network.n_nodes else 0.05)


def compact(X: sparse.csr_array) -> Any:
    """X, or a dense copy if products with that are faster."""
    return X.toarray() if X.nnz > 0.1 * X.shape[0] * X.shape[1] else X


def width(network: Network, wanted: int) -> int:
    """As many columns as are wanted, if memory allows."""
    return min(wanted, max(32, MAX_ENTRIES // network.n_nodes // 32 * 32))


def centred(Z: np.ndarray) -> np.ndarray:
    """Z with columns of mean zero, and rows of mean squared length one unless they are all alike."""
    Z = Z - Z.mean(axis=0, dtype=float).astype(np.float32)
    spread = np.sqrt(np.einsum("ij,ij->i", Z, Z).mean(dtype=float))
    Z *= 1 / spread if spread > 1e-4 else 0
    return Z


def sharpened(Z: np.ndarray, power: int = 1) -> np.ndarray:
    """Z's directions, each principal axis stretched by a power of its spread: few labels fix only the main ones."""
    Z = centred(unit_rows(Z))
    spreads, axes = _principal_axes(Z)
    return centred(unit_rows(Z @ (axes * (spreads / spreads.max(initial=1e-9)) ** power)))


def _weighted_features(network: Network) -> sparse.csr_array:
    """The scaled features, with any words weighted by rarity."""
    return scaled_features(network, idf=not measured(network).all())


def _principal_axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The singular values of Z that stand clear of rounding, largest first, and their right vectors."""
    if Z.shape[1] > len(Z):
        _, values, vectors = linalg.svd(Z, full_matrices=False)
        values, vectors = values[::-1] ** 2, vectors[::-1].T
    else:
        values, vectors = np.linalg.eigh((Z.T @ Z).astype(float))
    keep = np.flatnonzero(values > 1e-6 * values.max(initial=0) + 1e-10)[::-1]
    return np.sqrt(values[keep]).astype(np.float32), vectors[:, keep].astype(np.float32)
