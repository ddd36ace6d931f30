"""Known nodes that were scored with their labels hidden: which to hide, and the answers that they got."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from tlnet.evaluation.splits import folds
from tlnet.network import Network

N_FOLDS = 5


def folds_to_hide(target: Network, enough: int | None = None) -> list[np.ndarray]:
    """The positions of the known nodes, a fifth at a time; with `enough`, only until that many are listed."""
    fold_of, n_known = folds(target, N_FOLDS), int(target.known.sum())
    return [
        np.flatnonzero(fold_of == fold)
        for fold in range(min(N_FOLDS, n_known))
        if fold * n_known < (enough or n_known) * N_FOLDS and target.indicator[fold_of != fold].any()
    ]


def best_classes(scores: np.ndarray, prior: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """A mask of each row's best class, or its `counts` best. Ties go to the commoner class.

    Examples
    --------
    >>> best_classes(np.array([[0.9, 0.1], [0.0, 0.0]]), prior=np.array([0.3, 0.7])).tolist()
    [[True, False], [False, True]]
    """
    by_prior, chosen = np.argsort(-prior, kind="stable"), np.zeros(scores.shape, dtype=bool)
    scores = scores.take(by_prior, axis=1)
    if counts is None:
        chosen[np.arange(len(scores)), by_prior[scores.argmax(axis=1)]] = True
    else:
        ranked = by_prior[np.argsort(-scores, axis=1, kind="stable")]
        np.put_along_axis(chosen, ranked, np.arange(len(prior)) < counts[:, None], axis=1)
    return chosen


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model answered for some nodes.

    Attributes
    ----------
    rows : the positions of these nodes in `network`
    proba, chosen : (rows, classes) arrays, their calibrated probabilities and a mask of the labels they were given
    """

    network: Network
    rows: np.ndarray
    proba: np.ndarray
    chosen: np.ndarray

    @cached_property
    def confidence(self) -> np.ndarray:
        """The F1 that each answer expects of itself: for one label, its probability."""
        size = self.chosen.sum(axis=1) + self.proba.sum(axis=1)
        f1 = 2 * (self.proba * self.chosen).sum(axis=1) / np.maximum(size, 1e-300)
        # A node that is given no label is right if it has none.
        return np.where(self.chosen.any(axis=1), f1, (1 - self.proba).prod(axis=1))

    def only(self, mask: np.ndarray) -> Self:
        """Those of the nodes that this mask over all nodes selects."""
        keep = mask[self.rows]
        return type(self)(self.network, self.rows[keep], self.proba[keep], self.chosen[keep])


class HeldOut(Answers):
    """The answers for known nodes, given while their labels were hidden."""

    @cached_property
    def truth(self) -> np.ndarray:
        """A (rows, classes) mask of the known labels."""
        return self.network.indicator[self.rows]

    def predict_proba(self) -> pd.DataFrame:
        """`proba` by node id and class."""
        return pd.DataFrame(self.proba, self.network.nodes[self.rows], self.network.classes, copy=True)

    def predict(self) -> pd.Series | pd.DataFrame:
        """`chosen` in the form of a classifier's `predict`."""
        nodes, classes = self.network.nodes[self.rows], self.network.classes
        if self.network.multilabel:
            return pd.DataFrame(self.chosen, nodes, classes, copy=True)
        return pd.Series(classes.take(self.chosen.argmax(axis=1)), nodes, name="label")
