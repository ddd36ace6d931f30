"""The kinds of view. Each turns one sort of evidence into scores, for all nodes and for the held-out ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from sklearn.base import clone

from tlnet.auto.folds import Folds, Scores, Trial
from tlnet.auto.ridge import dense_ridge, sparse_ridge, standardized
from tlnet.auto.self_training import self_train
from tlnet.network import Network

# Past this many rows × columns × classes, a classifier learns from a sample of the rows.
MAX_WORK = 30_000_000


@dataclass
class View:
    """One kind of evidence. `odds` says how likely it is to be the best kind, before any label is seen."""

    name: str
    odds: float

    def lifts(self, folds: Folds) -> Scores:
        """How far each class's chance lies above its share of the labels."""
        raise NotImplementedError

    def scores(self, folds: Folds) -> Scores:
        """The lifts on the scale that all views share."""
        lifts, prior = self.lifts(folds), folds.each(lambda trial: trial.prior)
        return Scores(*np.split(standardized(np.vstack(lifts), np.vstack(prior), folds.n_nodes), [folds.n_nodes]))


@dataclass
class Regression(View):
    """Ridge regression on a description Z of the nodes, dense or sparse, with rows about one long."""

    Z: Any

    def fit(self, folds: Folds) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients, (columns, trials, classes), and the intercepts."""
        targets = np.stack([trial.targets for trial in folds.trials], axis=1)
        shown, Z = np.column_stack([trial.shown for trial in folds.trials]), self.Z[folds.known]
        # The known nodes' mean, drawn towards that of all nodes where they are few.
        centre = ((Z.sum(axis=0) + 10 * self.Z.mean(axis=0)) / (Z.shape[0] + 10)).astype(np.float32)
        w = sparse_ridge(Z, centre, targets, shown) if sparse.issparse(Z) else dense_ridge(Z - centre, targets, shown)
        return w, -np.tensordot(centre, w, 1)

    def lifts(self, folds: Folds) -> Scores:
        w, b = self.fit(folds)
        return folds.gather(self.Z[trial.scored] @ w[:, t] + b[t] for t, trial in enumerate(folds.trials))


@dataclass
class SelfTrained(Regression):
    """A regression that self-training revises. Each trial trains itself, so that none hears a hidden label."""

    network: Network

    def scores(self, folds: Folds) -> Scores:
        (w, b), prior = self.fit(folds), np.stack([trial.prior for trial in folds.trials])
        start = standardized(np.tensordot(self.Z, w, 1) + b, prior)
        return folds.pick(1.5 * self_train(self.network, start, prior, folds.labels().reshape(start.shape)))


@dataclass
class Classifier(View):
    """Any scikit-learn classifier on a dense description Z of the nodes."""

    Z: np.ndarray
    model: Any

    def lifts(self, folds: Folds) -> Scores:
        step = 1 + folds.truth.size * max(self.Z.shape[1], 100) // MAX_WORK

        def lift(trial: Trial) -> np.ndarray:
            rows, classes = np.nonzero(trial.labels[::step])
            chances = np.tile(trial.share, (len(Z := self.Z[trial.scored]), 1))
            if len(np.unique(classes)) > 1:
                model = clone(self.model).fit(self.Z[folds.known[step * rows]], classes)
                chances *= 0
                chances[:, model.classes_] = model.predict_proba(Z)
            return chances - trial.share

        return folds.gather(map(lift, folds.trials))


@dataclass
class Votes(View):
    """The classes' parts of the labels that `spread` brings to a node.

    Faint votes say less than strong ones: `doubt` times a typical node's votes go to the classes' shares.
    """

    spread: Callable[[np.ndarray], np.ndarray]
    doubt: float

    def lifts(self, folds: Folds) -> Scores:
        votes = folds.pick(self.spread(folds.labels())).map(lambda part: part.clip(0))
        totals = votes.nodes.sum(axis=1)
        doubt = self.doubt * (np.median(totals[totals > 0]) if totals.any() else 1)

        def lift(part: np.ndarray, share: np.ndarray) -> np.ndarray:
            total = part.sum(axis=1, keepdims=True)
            return (part - total * share) / (total + doubt)

        return Scores(*map(lift, votes, folds.each(lambda trial: trial.share)))


@dataclass
class Nearest(View):
    """The label of the known node that is the fewest edges away, however many those are."""

    W: sparse.csr_array

    def lifts(self, folds: Folds) -> Scores:
        def lift(trial: Trial) -> np.ndarray:
            # The extra row of zeros is for the nodes that no label reaches.
            targets = np.zeros((folds.n_nodes + 1, len(trial.share)), np.float32)
            targets[folds.known], origins = trial.targets, folds.known[trial.shown]
            *_, nearest = dijkstra(self.W, indices=origins, unweighted=True, min_only=True, return_predecessors=True)
            return targets[nearest[trial.scored].clip(-1)]

        return folds.gather(map(lift, folds.trials))
