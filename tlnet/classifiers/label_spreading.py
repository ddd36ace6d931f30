"""Label spreading: Algorithm 1 as a classifier."""

from typing import Any

import numpy as np

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network
from tlnet.structure.propagation import Propagation


class LabelSpreading(NetworkClassifier):
    """Each class spreads from its known nodes; `scores_` is the closed form, Eq. (8).

    `alpha` is how much a node listens to its neighbours; see `affinity_matrix` for `affinity` and `sigma`.

    Zhou, Bousquet, Lal, Weston and Schölkopf (2004); Fang, Yin and Zhu (2013), III-A.

    Examples
    --------
    >>> path = Network(np.eye(4, k=1), labels=["red", None, None, "blue"])
    >>> LabelSpreading().fit(path).predict().tolist()
    ['red', 'red', 'blue', 'blue']
    """

    def __init__(self, alpha: float = 0.9, *, affinity: str = "edges", sigma: float | None = None) -> None:
        self.alpha, self.affinity, self.sigma = alpha, affinity, sigma

    def _score(self, target: Network, source: Any) -> np.ndarray:
        P = Propagation.of(target, self.alpha, self.affinity, self.sigma)
        return np.maximum(P.closed_form(target.indicator), 0)
