"""The inner loop of Algorithm 2: relational features, and one pass over the nodes in a given order.

`state` is a (nodes, classes) 0/1 array of everyone's current labels; a node with none has a row of zeros.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import sparse

from tlnet.structure.prefetch import ahead, prefetch

AGGREGATES = ("count", "mode", "proportion")


def relational_features(W: sparse.csr_array, state: np.ndarray, nodes: np.ndarray, aggregate: str) -> np.ndarray:
    """For each of `nodes`, a summary of its neighbours' current labels, weighted by the edges.

    "count" sums them, "proportion" divides that by the weight of the neighbours that have a label, and
    "mode" marks the commonest (tied classes share the mark).
    """
    out = np.empty((len(nodes), state.shape[1]))
    _aggregate_all(W.indptr, W.indices, W.data, state, nodes, AGGREGATES.index(aggregate), out)
    return out


def sweep(
    W: sparse.csr_array,
    state: np.ndarray,
    order: np.ndarray,
    aggregate: str,
    classify: Callable[[np.ndarray, np.ndarray], np.ndarray],
    scores: np.ndarray,
    multilabel: bool,
) -> int:
    """Relabel the nodes in `order`, each seeing its neighbours' newest labels. Returns how many changed.

    `classify(nodes, relational)` gives their log-odds, which are kept in `scores`. A node waits only for its
    earlier neighbours, so the order splits into a few waves of unlinked nodes: one call for each wave gives
    exactly what one call for each node would.
    """
    wave = _waves(W.indptr, W.indices, order)
    changed = 0
    for nodes in np.split(order[np.argsort(wave, kind="stable")], np.cumsum(np.bincount(wave))[:-1]):
        scores[nodes] = classify(nodes, relational_features(W, state, nodes, aggregate))
        changed += relabel(state, nodes, scores, multilabel)
    return changed


def linear_sweep(
    W: sparse.csr_array,
    state: np.ndarray,
    order: np.ndarray,
    aggregate: str,
    classify: tuple[np.ndarray, np.ndarray],
    scores: np.ndarray,
    multilabel: bool,
) -> int:
    """`sweep` compiled, for a classifier whose log-odds are `fixed[node] + relational @ weights`."""
    how = AGGREGATES.index(aggregate)
    return _linear_sweep(W.indptr, W.indices, W.data, state, order, how, *classify, scores, multilabel)


@njit(cache=True, nogil=True)
def relabel(state: np.ndarray, nodes: np.ndarray, scores: np.ndarray, multilabel: bool) -> int:
    """Give each of `nodes` the labels that its scores call for. Returns how many changed."""
    changed = 0
    for i in nodes:
        changed += _relabel(state, i, scores, multilabel)
    return changed


@njit(cache=True, inline="always")
def _relabel(state: np.ndarray, i: int, scores: np.ndarray, multilabel: bool) -> bool:
    """The best class and, in a multi-label network, every other that is likelier than not."""
    best, changed = 0, False
    for c in range(state.shape[1]):
        if scores[i, c] > scores[i, best]:
            best = c
    for c in range(state.shape[1]):
        label = c == best or (multilabel and scores[i, c] > 0)
        changed |= label != state[i, c]
        state[i, c] = label
    return changed


@njit(cache=True, inline="always")
def _aggregate(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    state: np.ndarray,
    i: int,
    how: int,
    out: np.ndarray,
) -> None:
    for c in range(len(out)):
        out[c] = 0.0
    total = 0.0
    for e in range(indptr[i], indptr[i + 1]):
        j, has_label = indices[e], False
        for c in range(len(out)):
            out[c] += data[e] * state[j, c]
            has_label |= state[j, c]
        total += data[e] * has_label
    if how == 1 and total > 0:
        most, total = 0.0, 0.0
        for c in range(len(out)):
            most = max(most, out[c])
        for c in range(len(out)):
            out[c] = out[c] == most
            total += out[c]
    if how > 0 and total > 0:
        for c in range(len(out)):
            out[c] /= total


@njit(cache=True, nogil=True)
def _aggregate_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    state: np.ndarray,
    nodes: np.ndarray,
    how: int,
    out: np.ndarray,
) -> None:
    for row in range(len(nodes)):
        _aggregate(indptr, indices, data, state, nodes[row], how, out[row])


@njit(cache=True, nogil=True)
def _linear_sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    state: np.ndarray,
    order: np.ndarray,
    how: int,
    fixed: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    multilabel: bool,
) -> int:
    changed, relational = 0, np.empty(state.shape[1])
    for position, i in enumerate(order):
        # In three stages, since each address is found through the one before.
        far, nearer, near = ahead(order, position, 12), ahead(order, position, 8), ahead(order, position, 3)
        prefetch(indptr, far)
        prefetch(indices, indptr[nearer])
        prefetch(data, indptr[nearer])
        prefetch(fixed, nearer)
        prefetch(scores, nearer)
        prefetch(state, nearer)
        for e in range(indptr[near], indptr[near + 1]):
            prefetch(state, indices[e])
        _aggregate(indptr, indices, data, state, i, how, relational)
        for c in range(len(relational)):
            scores[i, c] = fixed[i, c]
        for r in range(len(relational)):
            if relational[r] != 0:
                for c in range(len(relational)):
                    scores[i, c] += relational[r] * weights[r, c]
        changed += _relabel(state, i, scores, multilabel)
    return changed


@njit(cache=True, nogil=True)
def _waves(indptr: np.ndarray, indices: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each node of `order`, one more than the latest wave among its neighbours that come before it."""
    wave = np.full(len(indptr) - 1, -1)
    for i in order:
        wave[i] = 0
        for j in indices[indptr[i] : indptr[i + 1]]:
            wave[i] = max(wave[i], wave[j] + 1)
    return wave[order]
