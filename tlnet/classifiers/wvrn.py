"""The weighted-vote relational neighbour classifier."""

from typing import Any

import numpy as np

from tlnet.classifiers.relaxation import RelaxationClassifier
from tlnet.network import Network


class WvRN(RelaxationClassifier):
    """A node's score for a class is the weighted mean of its neighbours' (slide 6), with β starting at 1.

    More iterations are not better: they blur the scores towards one vector for each component.

    Macskassy and Provost (2003); Wang and Sukthankar (2013).

    Examples
    --------
    >>> path = Network(np.eye(3, k=1), labels=[{"red", "green"}, None, {"green"}])
    >>> WvRN().fit(path).scores_.loc[1].to_dict()
    {'green': 1.0, 'red': 0.5}
    """

    def __init__(self, *, max_iter: int = 15, tol: float = 1e-4, keep_history: bool = False) -> None:
        self.max_iter, self.tol, self.keep_history = max_iter, tol, keep_history

    def _score(self, target: Network, source: Any) -> np.ndarray:
        return self._relax(target, beta=1.0)
