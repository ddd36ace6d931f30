"""Copies of the known labels, each hiding some, so that views are judged on nodes they were not shown."""

from typing import Self

import numpy as np

from tlnet.network import Network

N_FOLDS = 10
ENOUGH_NODES = 1_500
MAX_CELLS = 3_000_000


class Folds:
    """Copy 0 of the labels makes the predictions; each other copy is scored on nodes that it hides.

    Attributes
    ----------
    rows : (m,) the positions of the labelled nodes
    shown : (m, copies) which of them each copy shows
    labels : (m, copies, classes) their labels, zero where hidden
    hidden, copy, truth : for each held-out node, its position, the copy that scores it, and its classes
    share, prior : (copies, classes) the classes' shares of the labels shown, as they are and smoothed
    """

    def __init__(self, network: Network, rows: np.ndarray, shown: np.ndarray, scored: np.ndarray) -> None:
        Y = network.indicator[rows]
        if (network.known.to_numpy() & ~network.indicator.any(axis=1)).any():
            # Where a node is known to have no label, "none" is one more class.
            Y = np.column_stack([Y, ~Y.any(axis=1)])
        sizes = Y.sum(axis=1, keepdims=True)
        self.n_nodes, self.rows, self.shown = network.n_nodes, rows, shown
        # A node with many labels says more in all than a node with one, but less about each.
        self.labels = (Y / np.sqrt(sizes) / np.sqrt(sizes).mean()).astype(np.float32)[:, None] * shown[..., None]
        held_out, self.copy = np.nonzero(scored)
        self.hidden, self.truth = rows[held_out], (Y / sizes)[held_out]
        counts = self.labels.sum(axis=0)
        self.share = counts / counts.sum(axis=1, keepdims=True)
        self.prior = (counts + 1) / (counts + 1).sum(axis=1, keepdims=True)

    @classmethod
    def cross_validation(cls, network: Network, rng: np.random.Generator) -> Self:
        """Copy 0 shows every label and copy f all but fold f. Large networks use only the first folds."""
        rows = np.flatnonzero(network.known)
        m, affordable = len(rows), affordable_copies(network)
        parts = min(m, max(N_FOLDS if affordable == N_FOLDS else N_FOLDS // 2, m // ENOUGH_NODES))
        used = min(parts, max(affordable, 500 * parts // m), -(-ENOUGH_NODES * parts // m)) if m > 1 else 0
        # Dealt out class by class, so that every copy keeps the classes in proportion.
        fold = np.empty(m, dtype=int)
        fold[np.lexsort((rng.random(m), network.indicator[rows].argmax(axis=1)))] = 1 + np.arange(m) % parts
        hides = fold[:, None] == np.arange(1 + used)
        return cls(network, rows, ~hides, hides)

    @classmethod
    def rehearsal(cls, network: Network, n_shown: int, rng: np.random.Generator, copies: int = 0) -> Self:
        """Each copy shows only `n_shown` random labels, at most half of all, and is scored on others."""
        rows = rng.permutation(np.flatnonzero(network.known))[: 2 * ENOUGH_NODES]
        n_shown, copies = min(n_shown, len(rows) // 2), copies or affordable_copies(network)
        rank = rng.random((len(rows), copies)).argsort(axis=0)
        return cls(network, rows, rank < n_shown, (rank >= n_shown) & (rank < n_shown + ENOUGH_NODES // copies))

    def teachable(self, covered: np.ndarray | bool = False) -> np.ndarray:
        """The held-out nodes with a class that their copy shows, or that is `covered` by a source.

        Any other node is missed by every view, and says nothing about which is best.
        """
        return (self.truth * ((self.share > 0) | covered)[self.copy]).any(axis=1)

    def of_copies(self, values: np.ndarray) -> np.ndarray:
        """From (copies, classes) values, a row for each node and then for each held-out node."""
        return values[np.r_[np.zeros(self.n_nodes, dtype=int), self.copy]]

    def of_nodes(self, scores: np.ndarray) -> np.ndarray:
        """The same rows from (nodes, copies, classes) scores."""
        return np.concatenate([scores[:, 0], scores[self.hidden, self.copy]])


def affordable_copies(network: Network) -> int:
    """How many copies to make: each one is spread over the whole network."""
    return int(np.clip(MAX_CELLS // network.indicator.size, 2, N_FOLDS))
