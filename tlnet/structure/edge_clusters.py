"""Edge clustering and social features (Tang and Liu 2009; Wang and Sukthankar 2013, slides 8–10).

An edge is a vector with ones at its two ends, and a centroid is the sum of its cluster's edges. The cosine
between edge (u, v) and centroid c is then (SF[u, c] + SF[v, c]) / (√2 ‖SF[:, c]‖), where SF counts each node's
edges in each cluster. So an edge is only ever compared with the clusters that touch one of its ends.
"""

from numbers import Integral

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from tlnet.network import Network


def cluster_edges(
    network: Network, n_clusters: int = 1000, *, max_iter: int = 10, random_state: int | None = None
) -> pd.DataFrame:
    """k-means on the edges under cosine similarity: one row an edge, with its ends `u`, `v` and its `cluster`.

    Clusters grow from random seed edges. A component that holds no seed joins the smallest cluster, whole.
    There are never more clusters than edges. Weights play no part.

    Examples
    --------
    >>> bow_tie = Network(sparse.coo_array(([1] * 6, ([0, 0, 1, 2, 2, 3], [1, 2, 2, 3, 4, 4])), shape=(5, 5)))
    >>> cluster_edges(bow_tie, 2, random_state=0).shape
    (6, 3)
    """
    u, v, cluster, _ = _k_means(network, n_clusters, max_iter, random_state)
    table = pd.DataFrame(
        {"u": network.nodes[np.minimum(u, v)], "v": network.nodes[np.maximum(u, v)], "cluster": cluster}
    )
    return table.iloc[np.lexsort((np.maximum(u, v), np.minimum(u, v)))].reset_index(drop=True)


def social_features(
    network: Network, n_clusters: int = 1000, *, max_iter: int = 10, random_state: int | None = None
) -> sparse.csr_array:
    """SF, nodes × clusters: how many of each node's edges lie in each cluster of `cluster_edges`."""
    u, v, cluster, k = _k_means(network, n_clusters, max_iter, random_state)
    ends = (np.r_[u, v], np.r_[cluster, cluster])
    return sparse.csr_array((np.ones(2 * len(u)), ends), shape=(network.n_nodes, k))


def _k_means(
    network: Network, n_clusters: int, max_iter: int, random_state: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    if not isinstance(n_clusters, Integral) or n_clusters < 1:
        raise ValueError(f"n_clusters must be a whole number, at least 1, not {n_clusters!r}.")
    W = network.adjacency
    degree, (rows, columns) = np.diff(W.indptr), W.tocoo().coords
    # Each edge is listed under its busier end u, so that only the other end's few clusters are walked.
    owned = (degree[rows] > degree[columns]) | ((degree[rows] == degree[columns]) & (rows < columns))
    u, v = rows[owned], columns[owned]
    k = max(1, min(int(n_clusters), len(u)))
    if not len(u):
        return u, v, np.zeros(0, np.int32), k
    cluster = np.full(len(u), -1, np.int32)
    cluster[_seeds(u, v, k, np.random.default_rng(random_state))] = np.arange(k)
    for _ in range(max_iter):
        if _reassign(u, v, cluster, W.indptr, k) <= 0.002 * len(u):
            break
    _spread_to_the_rest(u, v, cluster, W.indptr, W.indices)
    sizes, left = np.bincount(cluster[cluster >= 0], minlength=k), cluster < 0
    if left.any():
        # Dealt out in turn, smallest cluster first, so that unrelated components do not all share one.
        component = np.unique(network.components[u[left]], return_inverse=True)[1]
        cluster[left] = np.argsort(sizes, kind="stable")[component % k]
    return u, v, cluster, k


def _seeds(u: np.ndarray, v: np.ndarray, k: int, rng: np.random.Generator) -> list[int]:
    """k random edges that share no node, as far as that is possible, so that no hub is split among many seeds."""
    apart, others, taken = list[int](), list[int](), set[int]()
    for e in rng.choice(len(u), min(len(u), 10 * k), replace=False).tolist():
        if u[e] in taken or v[e] in taken:
            others.append(e)
        elif len(apart) < k:
            apart.append(e)
            taken.update((u[e], v[e]))
        else:
            break
    return (apart + others)[:k]


@njit(cache=True, nogil=True)
def _reassign(u: np.ndarray, v: np.ndarray, cluster: np.ndarray, indptr: np.ndarray, k: int) -> int:
    """One k-means iteration: compute the centroids, move each edge to its nearest, and count the moves."""
    # SF by rows: node i's clusters are ids[indptr[i] : ends[i]], with their similarities in `share`.
    ids, share, ends = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32), indptr[:-1].copy()
    for e in range(len(u)):
        if cluster[e] >= 0:
            for i in (u[e], v[e]):
                ids[ends[i]] = cluster[e]
                ends[i] += 1
    at_u, norm = np.zeros(k, np.float32), np.zeros(k)
    for i in range(len(ends)):
        distinct = indptr[i]
        for p in range(indptr[i], ends[i]):
            c = ids[p]
            ids[distinct] = c
            distinct += at_u[c] == 0
            at_u[c] += 1
        ends[i] = distinct
        for p in range(indptr[i], distinct):
            share[p], at_u[ids[p]] = at_u[ids[p]], 0
            norm[ids[p]] += share[p] ** 2
    for c in range(k):
        norm[c] = norm[c] ** -0.5 if norm[c] else 0
    for i in range(len(ends)):
        for p in range(indptr[i], ends[i]):
            share[p] *= norm[ids[p]]

    moved, e = 0, 0
    while e < len(u):
        i, best_of_u, top_of_u = u[e], -1, np.float32(0)
        for p in range(indptr[i], ends[i]):
            at_u[ids[p]] = share[p]
            if share[p] > top_of_u:
                best_of_u, top_of_u = ids[p], share[p]
        while e < len(u) and u[e] == i:
            best, top = best_of_u, top_of_u
            for p in range(indptr[v[e]], ends[v[e]]):
                # A tie goes to the quieter end, whose few links say more about this one.
                if share[p] + at_u[ids[p]] >= top:
                    best, top = ids[p], share[p] + at_u[ids[p]]
            moved += best != cluster[e]
            cluster[e] = best
            e += 1
        for p in range(indptr[i], ends[i]):
            at_u[ids[p]] = 0
    return moved


@njit(cache=True, nogil=True)
def _spread_to_the_rest(
    u: np.ndarray, v: np.ndarray, cluster: np.ndarray, indptr: np.ndarray, indices: np.ndarray
) -> None:
    """Edges too far from any seed for the iterations to reach join the nearest cluster, breadth first."""
    nearest, queue = np.full(len(indptr) - 1, -1), np.empty(len(indptr) - 1, np.int32)
    head = tail = 0
    for e in range(len(u)):
        for i in (u[e], v[e]):
            if cluster[e] >= 0 and nearest[i] < 0:
                nearest[i], queue[tail] = cluster[e], i
                tail += 1
    while head < tail:
        for j in indices[indptr[queue[head]] : indptr[queue[head] + 1]]:
            if nearest[j] < 0:
                nearest[j], queue[tail] = nearest[queue[head]], j
                tail += 1
        head += 1
    for e in range(len(u)):
        if cluster[e] < 0:
            cluster[e] = nearest[u[e]]
