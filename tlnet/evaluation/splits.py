"""Which labels a method is shown, and which nodes it is scored on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from tlnet.network import Network

Split = tuple[np.ndarray, np.ndarray]


def folds(network: Network, n_folds: int, random_state: int | None = None) -> np.ndarray:
    """For holding known nodes out: each node's fold from 0 to `n_folds` − 1, or −1 if it is unknown.

    The nodes are dealt out class by class, so that every fold keeps the classes in proportion. Within a class they
    go in the order of their surroundings, so that reordering a file changes no fold; or at random, given a seed.
    """
    Y, W, known = network.indicator, network.adjacency, np.flatnonzero(network.known)
    if random_state is None:
        order = Y @ np.sqrt(Y.sum(axis=0))
        if network.features is not None:
            order += np.arcsinh(network.features @ np.sin(np.arange(1, 1 + len(network.feature_names)))) ** 2
        for _ in range(3):
            order += np.log1p(W @ (1 + order)) / np.e
    else:
        order = np.random.default_rng(random_state).random(network.n_nodes)
    fold = np.full(network.n_nodes, -1)
    if len(known):
        fold[known[np.lexsort((order[known].round(8), Y[known].argmax(axis=1)))]] = np.arange(len(known)) % n_folds
    return fold


class NetworkSplitter(BaseCrossValidator):
    """A scikit-learn splitter over the labelled nodes of a `Network`, or over the rows of any array."""

    def __init__(self, labelled: float | None, n_splits: int, random_state: int | None) -> None:
        self.labelled, self.n_splits, self.random_state = labelled, n_splits, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yields the positions of the nodes to show and of the nodes to score."""
        if self.labelled is not None and not 0 < self.labelled < 1:
            raise ValueError(f"labelled is a share between 0 and 1, such as 0.1 for 10%, not {self.labelled!r}.")
        nodes = np.flatnonzero(X.known) if isinstance(X, Network) else np.arange(np.shape(X)[0])
        if len(nodes) < 2 or self.n_splits < 1:
            raise ValueError(f"Cannot make {self.n_splits} splits of {len(nodes)} labelled nodes.")
        count = None if self.labelled is None else min(max(1, round(self.labelled * len(nodes))), len(nodes) - 1)
        return self._splits(nodes, count)

    def _splits(self, nodes: np.ndarray, count: int | None) -> Iterator[Split]:
        raise NotImplementedError


class RandomSplits(NetworkSplitter):
    """Show a random share of the labels and score all the rest (Fang, Yin and Zhu 2013, V-C).

    Split s shows the first `round(labelled * n)` of `default_rng([s, random_state]).permutation(n)`. With the seed 0,
    that generator is `default_rng(s)`.
    """

    def __init__(self, labelled: float = 0.1, n_splits: int = 10, random_state: int | None = 0) -> None:
        super().__init__(labelled, n_splits, random_state)

    def _splits(self, nodes: np.ndarray, count: int | None) -> Iterator[Split]:
        for shuffled in _shuffles(nodes, self.n_splits, self.random_state):
            yield shuffled[:count], shuffled[count:]


class PerClassSplits:
    """Show `per_class` random labels of each class and score all the rest, as much of the literature on Cora does.

    A class with no more nodes than that keeps one back for scoring. In a multi-label network a node counts for
    each of its classes, so that some classes end with more.
    """

    def __init__(self, per_class: int = 20, n_splits: int = 10, random_state: int | None = 0) -> None:
        self.per_class, self.n_splits, self.random_state = per_class, n_splits, random_state

    def split(self, network: Network) -> Iterator[Split]:
        """Yields the positions of the nodes to show and of the nodes to score."""
        if self.per_class < 1 or self.per_class % 1:
            raise ValueError(f"per_class must be a whole number, at least 1, not {self.per_class!r}.")
        for shuffled in _shuffles(np.flatnonzero(network.known), self.n_splits, self.random_state):
            Y = network.indicator[shuffled]
            show = (Y & (Y.cumsum(axis=0) <= np.clip(Y.sum(axis=0) - 1, 1, self.per_class))).any(axis=1)
            yield shuffled[show], shuffled[~show]


def _shuffles(nodes: np.ndarray, n: int, seed: int | None) -> Iterator[np.ndarray]:
    return (np.random.default_rng(None if seed is None else [s, seed]).permutation(nodes) for s in range(n))


class NetworkCV(NetworkSplitter):
    """Network cross-validation (Neville, Gallagher, Eliassi-Rad and Wang 2011).

    The test folds are disjoint. For each, the `labelled` share of all nodes is drawn from the other folds;
    a method infers every other node and is scored on the fold alone. With `labelled=None` all the other
    folds are shown, which is ordinary cross-validation.

    Examples
    --------
    >>> [(len(shown), len(scored)) for shown, scored in NetworkCV(0.1, n_splits=2).split(np.zeros(100))]
    [(10, 50), (10, 50)]
    """

    def __init__(self, labelled: float | None = 0.1, n_splits: int = 10, random_state: int | None = 0) -> None:
        super().__init__(labelled, n_splits, random_state)

    def _splits(self, nodes: np.ndarray, count: int | None) -> Iterator[Split]:
        if not 2 <= self.n_splits <= len(nodes):
            raise ValueError(f"n_splits must lie between 2 and the {len(nodes)} labelled nodes.")
        rng = np.random.default_rng(self.random_state)
        for fold in np.array_split(rng.permutation(nodes), self.n_splits):
            others = rng.permutation(np.setdiff1d(nodes, fold, assume_unique=True))
            if count is not None and count > len(others):
                raise ValueError(f"{self.n_splits} folds leave too few nodes to label {self.labelled:.0%} of all.")
            yield others[:count], fold
