"""The two baselines that look at no edges and no features."""

from typing import Any

import numpy as np

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network


class _Uninformed(NetworkClassifier):
    def _n_labels(self, proba: np.ndarray | None = None) -> np.ndarray:
        """With nothing to tell nodes apart, each gets the usual number of labels."""
        return np.full(self.network_.n_nodes if proba is None else len(proba), round(self.prior_.sum()))


class Prior(_Uninformed):
    """Ranks the classes by their frequency among the known nodes: the majority class comes first.

    Examples
    --------
    >>> Prior().fit(Network(np.zeros((4, 4)), labels=["a", "b", "b", None])).predict().tolist()
    ['a', 'b', 'b', 'b']
    """

    def _score(self, target: Network, source: Any) -> np.ndarray:
        return np.where(target.known.to_numpy()[:, None], target.indicator, self.prior_.to_numpy())

    def _reached(self, target: Network) -> np.ndarray:
        return np.zeros(target.n_nodes, dtype=bool)


class Random(_Uninformed):
    """Ranks the classes at random for each node (Wang and Sukthankar 2013, slide 18).

    Examples
    --------
    >>> Random(random_state=0).fit(Network(np.zeros((3, 3)), labels=["a", "b", None])).scores_.shape
    (3, 2)
    """

    def __init__(self, *, random_state: int | None = None) -> None:
        self.random_state = random_state

    def _score(self, target: Network, source: Any) -> np.ndarray:
        noise = np.random.default_rng(self.random_state).random(target.indicator.shape)
        return np.where(target.known.to_numpy()[:, None], target.indicator, noise)
