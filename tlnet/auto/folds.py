"""Cross-validation for the views: one trial shows every known label, and each other trial hides one fold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tlnet.evaluation.splits import folds
from tlnet.network import Network


class Scores(NamedTuple):
    """A row for every node, given all the labels; and a row for each known node, given the other folds' labels."""

    nodes: np.ndarray
    held_out: np.ndarray

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> "Scores":
        return Scores(function(self.nodes), function(self.held_out))


@dataclass
class Trial:
    """Some of the known labels, and the nodes to score with them.

    Attributes
    ----------
    shown : (known,) which of the known nodes show their labels
    labels : (known, classes) those labels, zero where hidden
    scored : the positions of the nodes to score
    share, prior : (classes,) the classes' shares of the labels shown, as they are and smoothed
    """

    shown: np.ndarray
    labels: np.ndarray
    scored: np.ndarray | slice

    def __post_init__(self) -> None:
        counts = self.labels.sum(axis=0)
        self.share, self.prior = counts / counts.sum(), (counts + 1) / (counts + 1).sum()

    @property
    def targets(self) -> np.ndarray:
        """The labels less their mean: what a regression is fitted to."""
        return self.labels - self.labels.sum(axis=1, keepdims=True) * self.share


class Folds:
    """The trials of one network.

    Attributes
    ----------
    known : (known,) the positions of the labelled nodes, fold by fold
    held_out : the same, or none of them if there is only one or `hold_out` is false
    fold, truth : each held-out node's fold, and its classes in a row that sums to one
    teachable : the held-out nodes with a class that their trial shows. Every view misses the others.
    """

    def __init__(self, network: Network, seed: int, hold_out: bool = True) -> None:
        # Each trial's labels are spread over the whole network, so a large one gets fewer.
        fold = folds(network, 10 if network.indicator.size < 300_000 else 5, seed)
        self.n_nodes, self.known = network.n_nodes, np.argsort(fold, kind="stable")[(fold < 0).sum() :]
        fold, Y = fold[self.known], network.indicator[self.known]
        if not Y.any(axis=1).all():
            # Where a node is known to have no label, "none" is one more class.
            Y = np.column_stack([Y, ~Y.any(axis=1)])
        sizes = Y.sum(axis=1, keepdims=True)
        # A node with many labels says more in all than a node with one, but less about each.
        labels = (Y / np.sqrt(sizes) / np.sqrt(sizes).mean()).astype(np.float32)
        held = np.full(len(fold), hold_out and len(fold) > 1)
        self.held_out, self.fold, self.truth = self.known[held], fold[held], (Y / sizes)[held]
        self.trials = [Trial(fold >= 0, labels, slice(None))]
        for f in np.unique(self.fold):
            self.trials.append(Trial(fold != f, labels * (fold != f)[:, None], self.known[fold == f]))
        self.teachable = (self.truth * self.each(lambda trial: trial.share).held_out).any(axis=1)

    def gather(self, parts: Iterable[np.ndarray]) -> Scores:
        """The scores that are made of one array for each trial, with a row for each node that it scores."""
        nodes, *rest = parts
        return Scores(nodes, np.concatenate([nodes[:0], *rest]))

    def each(self, row: Callable[[Trial], np.ndarray]) -> Scores:
        """The scores in which all the nodes of a trial have the same row."""
        sizes = [self.n_nodes, *np.bincount(self.fold)]
        return self.gather(np.tile(row(trial), (size, 1)) for trial, size in zip(self.trials, sizes, strict=True))

    def labels(self) -> np.ndarray:
        """(nodes, trials × classes): what every trial shows, side by side, so that one product spreads it all."""
        Y = np.zeros((self.n_nodes, len(self.trials), self.truth.shape[1]), np.float32)
        Y[self.known] = np.stack([trial.labels for trial in self.trials], axis=1)
        return Y.reshape(self.n_nodes, -1)

    def fixed(self, Z: np.ndarray) -> Scores:
        """A description that no label went into, as scores."""
        return Scores(Z, Z[self.held_out])

    def pick(self, values: np.ndarray) -> Scores:
        """From values laid out as `labels`, each trial's for the nodes that it scores."""
        values = values.reshape(self.n_nodes, len(self.trials), -1)
        return Scores(values[:, 0].copy(), values[self.held_out, 1 + self.fold])
