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
from scipy.sparse.csgraph import connected_components, dijkstra

from tlnet.network import Network
from tlnet.structure.prefetch import LOOK_AHEAD, ahead, prefetch


def cluster_edges(
    network: Network, n_clusters: int = 1000, *, max_iter: int = 10, random_state: int | None = None
) -> pd.DataFrame:
    """k-means on the edges under cosine similarity: one row an edge, with its ends `u`, `v` and its `cluster`.

    Clusters grow from random seed edges. Edges that none reaches join the nearest, and a component that holds no
    seed joins a small cluster, whole. There are never more clusters than edges. Weights play no part.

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
    # Room for SF, made once. A cluster lies beside its share, and a row's end beside its start, so that one
    # trip to memory brings both.
    pairs, bounds = np.empty((W.nnz, 2), np.int32), np.repeat(W.indptr[:-1, None], 2, axis=1)
    room = bounds[:, 0], bounds[:, 1], pairs[:, 0], pairs.view(np.float32)[:, 1]
    for _ in range(max_iter):
        if _reassign(u, v, cluster, k, *room) <= 0.002 * len(u):
            break
    if (left := np.flatnonzero(cluster < 0)).size:
        _place_the_rest(u, v, cluster, left, k)
    return u, v, cluster, k


def _place_the_rest(u: np.ndarray, v: np.ndarray, cluster: np.ndarray, left: np.ndarray, k: int) -> None:
    """Give a cluster to the edges `left`, which were too far from any seed for the iterations to reach."""
    nodes, ends = np.unique(np.r_[u[left], v[left]], return_inverse=True)
    first, second = ends.astype(np.int32).reshape(2, -1)
    rest = sparse.csr_array((np.ones(len(left)), (first, second)), shape=(len(nodes), len(nodes)))
    touching, placed = np.full(max(u.max(), v.max()) + 1, -1), cluster >= 0
    touching[u[placed]] = touching[v[placed]] = cluster[placed]
    # Components with no seed are dealt out in turn, smallest cluster first, so that they do not all share one.
    by_size = np.argsort(np.bincount(cluster[placed], minlength=k), kind="stable")
    chosen = by_size[connected_components(rest, directed=False)[1] % k]
    if (border := np.flatnonzero(touching[nodes] >= 0)).size:
        nearest = dijkstra(rest, False, border, return_predecessors=True, min_only=True)[2]
        chosen[nearest >= 0] = touching[nodes[nearest[nearest >= 0]]]
    cluster[left] = chosen[first]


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
def _reassign(
    u: np.ndarray,
    v: np.ndarray,
    cluster: np.ndarray,
    k: int,
    indptr: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
    share: np.ndarray,
) -> int:
    """One k-means iteration: compute the centroids, move each edge to its nearest, and count the moves."""
    # SF by rows: node i's clusters are ids[indptr[i] : ends[i]], with their similarities in `share`.
    for i in range(len(ends)):
        ends[i] = indptr[i]
    for e in range(len(u)):
        prefetch(ends, ahead(v, e, 2 * LOOK_AHEAD))
        prefetch(ids, ends[ahead(v, e, LOOK_AHEAD)])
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
            far, near = ahead(v, e, LOOK_AHEAD), indptr[ahead(v, e, LOOK_AHEAD // 2)]
            prefetch(indptr, far)
            prefetch(ids, near)
            prefetch(ids, near + 7)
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
