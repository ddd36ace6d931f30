"""Edge clustering and social features (Tang and Liu 2009; Wang and Sukthankar 2013, slides 8–10).

An edge is a vector with ones at its two ends, and a centroid is the sum of its cluster's edges. The cosine
between edge (u, v) and centroid c is then (SF[u, c] + SF[v, c]) / (√2 ‖SF[:, c]‖), where SF counts each node's
edges in each cluster. So an edge is only ever compared with the clusters that touch one of its ends.
"""

from numbers import Integral

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from tlnet.network import Network
from tlnet.structure.compiled import compiled

# k-means stops when no more than this share of the edges has moved.
SETTLED = 0.002
# An outlying edge has under this share of the median cosine with its centroid, and its ends have few edges there.
OUTLYING, FEW_TIES = 0.25, 8


def cluster_edges(
    network: Network, n_clusters: int = 1000, *, max_iter: int = 10, random_state: int | None = None
) -> pd.DataFrame:
    """k-means on the edges under cosine similarity: one row an edge, with its ends `u`, `v` and its `cluster`.

    Clusters grow from random seed edges. Edges that none reaches join the nearest, and a component that holds no
    seed joins a small cluster, whole. Outlying edges are pooled in one cluster.
    There are never more clusters than edges. Weights play no part.

    Examples
    --------
    >>> bow_tie = Network(sparse.coo_array(([1] * 6, ([0, 0, 1, 2, 2, 3], [1, 2, 2, 3, 4, 4])), shape=(5, 5)))
    >>> cluster_edges(bow_tie, 2, random_state=0).shape
    (6, 3)
    """
    u, v, cluster, _ = edge_k_means(network, n_clusters, max_iter, random_state)
    table = pd.DataFrame(
        {"u": network.nodes[np.minimum(u, v)], "v": network.nodes[np.maximum(u, v)], "cluster": cluster}
    )
    return table.iloc[np.lexsort((np.maximum(u, v), np.minimum(u, v)))].reset_index(drop=True)


def social_features(
    network: Network, n_clusters: int = 1000, *, max_iter: int = 10, random_state: int | None = None
) -> sparse.csr_array:
    """SF, nodes × clusters: how many of each node's edges lie in each cluster of `cluster_edges`."""
    SF = edge_k_means(network, n_clusters, max_iter, random_state)[-1]
    return SF.sorted_indices().astype(float)


def edge_k_means(
    network: Network, n_clusters: int, max_iter: int, random_state: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, sparse.csr_array]:
    """The three steps of slide 9. Returns each edge's ends u and v, its cluster, and SF."""
    if not isinstance(n_clusters, Integral) or n_clusters < 1:
        raise ValueError(f"n_clusters must be a whole number, at least 1, not {n_clusters!r}.")
    # Represent each edge by its two ends: E is nodes × edges.
    u, v = _edges(network.adjacency)
    ends, starts = np.column_stack([u, v]).ravel(), np.arange(0, 2 * len(u) + 1, 2, dtype=np.int32)
    E = sparse.csc_array((np.ones(len(ends), bool), ends, starts), shape=(network.n_nodes, len(u))).tocsr()
    k = max(1, min(int(n_clusters), len(u)))

    # k-means. The cluster of an edge that no cluster has reached yet is −1.
    cluster = np.full(len(u), -1, np.int32)
    seeds = _seeds(u, v, k, np.random.default_rng(random_state))
    cluster[seeds] = np.arange(len(seeds))
    for _ in range(max_iter):
        centroids = _unit_columns(_count(E, cluster, k))
        previous, cluster = cluster, _nearest(u, v, centroids.indptr, centroids.indices, centroids.data, k)
        if np.count_nonzero(cluster != previous) <= SETTLED * len(u):
            break
    if (left := np.flatnonzero(cluster < 0)).size:
        _place_the_rest(u, v, cluster, left, k)
    _pool_outliers(u, v, cluster, _count(E, cluster, k))

    # Count each node's edges in each cluster.
    return u, v, cluster, _count(E, cluster, k)


def _edges(W: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each edge, listed under the busier end u, so that `_nearest` walks only v's few clusters."""
    degree, (rows, columns) = np.diff(W.indptr), W.tocoo().coords
    owned = (degree[rows] > degree[columns]) | ((degree[rows] == degree[columns]) & (rows < columns))
    return rows[owned], columns[owned]


def _count(E: sparse.csr_array, cluster: np.ndarray, k: int) -> sparse.csr_array:
    """Nodes × clusters: E with the columns of each cluster's edges added up."""
    columns = cluster.take(E.indices)
    repeated = sparse.csr_array((np.float32(columns >= 0), np.maximum(columns, 0), E.indptr), (E.shape[0], k))
    return repeated @ sparse.eye_array(k, dtype=np.float32, format="csr")  # adds up repeats without sorting them


def _unit_columns(X: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((X.data / _column_lengths(X).take(X.indices), X.indices, X.indptr), X.shape)


def _column_lengths(X: sparse.csr_array) -> np.ndarray:
    return np.sqrt(np.bincount(X.indices, X.data**2, X.shape[1])).astype(X.dtype)


def _pool_outliers(u: np.ndarray, v: np.ndarray, cluster: np.ndarray, SF: sparse.csr_array) -> None:
    """Our improvement: edges far from their own centroid, which would only blur it, all join the smallest cluster."""
    if len(u):
        SF.sort_indices()
        ties = SF[u, cluster] + SF[v, cluster]
        cosine = ties / _column_lengths(SF)[cluster]
        cluster[(cosine < OUTLYING * np.median(cosine)) & (ties <= FEW_TIES)] = np.bincount(cluster).argmin()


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


@compiled
def _nearest(
    u: np.ndarray, v: np.ndarray, indptr: np.ndarray, clusters: np.ndarray, share: np.ndarray, k: int
) -> np.ndarray:
    """For each edge, the cluster c with the largest centroids[u, c] + centroids[v, c]; −1 if none touches it."""
    nearest, at_u, e = np.empty(len(u), np.int32), np.zeros(k, share.dtype), 0
    while e < len(u):
        # Row u of the centroids is spread out once, for all of u's edges.
        i, best_of_u, top_of_u = u[e], -1, np.float32(0)
        for p in range(indptr[i], indptr[i + 1]):
            at_u[clusters[p]] = share[p]
            if share[p] > top_of_u:
                best_of_u, top_of_u = clusters[p], share[p]
        while e < len(u) and u[e] == i:
            best, top = best_of_u, top_of_u
            for p in range(indptr[v[e]], indptr[v[e] + 1]):
                # A tie goes to the quieter end, whose few links say more about this one.
                if share[p] + at_u[clusters[p]] >= top:
                    best, top = clusters[p], share[p] + at_u[clusters[p]]
            nearest[e] = best
            e += 1
        for p in range(indptr[i], indptr[i + 1]):
            at_u[clusters[p]] = 0
    return nearest
