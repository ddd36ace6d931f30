"""The weighted-vote relational neighbour classifier."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tlnet.classifiers.relaxation import DECAY, RelaxationClassifier, converged, starting_point
from tlnet.network import Network
from tlnet.structure.rows import towards


def wvrn(G: Network, max_iter: int, tol: float) -> Iterator[np.ndarray]:
    """Slide 6. Yields P, the nodes × classes scores, at the start and after each iteration."""
    (W, P, known), beta = starting_point(G), 1.0
    yield P
    for _ in range(max_iter):
        vote = W @ P  # the weighted mean of the neighbours' scores
        previous, P = P, towards(vote, P, beta)  # β · vote + (1 − β) · P
        P[known], beta = previous[known], DECAY * beta
        yield P
        if converged(P, previous, tol):
            return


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
        return self._run(wvrn(target, self.max_iter, self.tol))
