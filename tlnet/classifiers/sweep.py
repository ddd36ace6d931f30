"""What a sweep of ICA asks of the edges: a summary of the neighbours' labels, and who must wait for whom."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from tlnet.structure.compiled import compiled
from tlnet.structure.rows import normalized

AGGREGATES = ("count", "mode", "proportion")


def relational_features(W: sparse.csr_array, Y: np.ndarray, nodes: np.ndarray, aggregate: str) -> np.ndarray:
    """For each of `nodes`, a summary of its neighbours' labels in the boolean nodes × classes array Y.

    "count" sums them, weighted by the edges. "proportion" divides that by the weight of the neighbours that have
    a label, and "mode" marks the commonest class (tied classes share the mark).

    Examples
    --------
    >>> star, Y = sparse.csr_array([[0.0, 3, 1]]), np.array([[0, 0], [1, 0], [0, 1]], dtype=bool)
    >>> relational_features(star, Y, np.array([0]), "proportion")
    array([[0.75, 0.25]])
    """
    counts = _count(W.indptr, W.indices, W.data, Y, nodes, aggregate == "proportion")
    if aggregate == "mode":
        return normalized(1.0 * ((counts > 0) & (counts == counts.max(axis=1, keepdims=True))))
    return counts


def waves(W: sparse.csr_array, order: np.ndarray) -> list[np.ndarray]:
    """The nodes of `order` in a few groups, each node in the group after that of its last earlier neighbour.

    A node's prediction depends only on its neighbours' labels. So predicting group by group gives exactly what
    predicting node by node in this order would, with far fewer calls of the classifier.

    Examples
    --------
    >>> path = sparse.csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> waves(path, np.array([0, 3, 1, 2]))
    [array([0, 3]), array([1]), array([2])]
    """
    nodes, ends = _waves(W.indptr, W.indices, order)
    return [nodes[start:end] for start, end in pairwise(ends.tolist())]


@compiled
def _count(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, Y: np.ndarray, nodes: np.ndarray, share: bool
) -> np.ndarray:
    counts = np.zeros((len(nodes), Y.shape[1]))
    for row, i in enumerate(nodes):
        labelled = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            j, weight, has_label = indices[e], data[e], False
            for c in range(Y.shape[1]):
                counts[row, c] += weight * Y[j, c]
                has_label |= Y[j, c]
            labelled += weight * has_label
        if share and labelled:
            for c in range(Y.shape[1]):
                counts[row, c] /= labelled
    return counts


@compiled
def _waves(indptr: np.ndarray, indices: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    wave, sizes = np.zeros(len(indptr) - 1, np.int32), np.zeros(len(order) + 1, np.int64)  # wave 0: not met yet
    for i in order:
        latest = 0
        for e in range(indptr[i], indptr[i + 1]):
            latest = max(latest, wave[indices[e]])
        wave[i] = latest + 1
        sizes[latest + 1] += 1
    # A counting sort. It leaves each wave in the order of the rows, which is the fastest to read.
    ends = np.cumsum(sizes[: wave.max() + 1])
    nodes, place = np.empty_like(order), ends.copy()
    for i in range(len(wave)):
        if wave[i]:
            nodes[place[wave[i] - 1]] = i
            place[wave[i] - 1] += 1
    return nodes, ends
