"""Label spreading: Algorithm 1 as a classifier."""

from typing import Any

import numpy as np

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network
from tlnet.structure.propagation import Propagation

EXACT_WORK = 1_000_000
# Beyond this many edges a score is too small for a float.
MAX_REACH = 1_000


class LabelSpreading(NetworkClassifier):
    """Each class spreads from its known nodes; `scores_` is the closed form, Eq. (8).

    `alpha` is how much a node listens to its neighbours; see `affinity_matrix` for `affinity` and `sigma`.
    `tol` is the relative error of an iterative solve: by default 1e-10, or 5e-3 past a million edges × classes.

    Zhou, Bousquet, Lal, Weston and Schölkopf (2004); Fang, Yin and Zhu (2013), III-A.

    Examples
    --------
    >>> path = Network(np.eye(4, k=1), labels=["red", None, None, "blue"])
    >>> LabelSpreading().fit(path).predict().tolist()
    ['red', 'red', 'blue', 'blue']
    """

    def __init__(
        self,
        alpha: float = 0.9,
        *,
        affinity: str = "edges",
        sigma: float | None = None,
        tol: float | None = None,
    ) -> None:
        self.alpha, self.affinity, self.sigma, self.tol = alpha, affinity, sigma, tol

    def _score(self, target: Network, source: Any) -> np.ndarray:
        P, reach = Propagation.of(target, self.alpha, self.affinity, self.sigma), _farthest(target)
        tol = self.tol or (1e-10 if target.n_edges * len(target.classes) <= EXACT_WORK else 5e-3)
        # Single precision would round to zero the scores of nodes far from every label.
        dtype = np.float32 if tol >= 1e-5 and reach <= 20 else np.float64
        scores = P.solve(target.indicator * dtype(1 - self.alpha), tol, reach)
        return np.maximum(scores, 0, out=scores)

    def _strengths(self) -> np.ndarray:
        # The scores grow with the share of known nodes, which is smaller when some are held out to calibrate.
        return super()._strengths() / self.network_.known.mean()


def _farthest(target: Network) -> int:
    """How many edges lie between the known nodes and the farthest node that they can reach, up to `MAX_REACH`."""
    W, seen = target.adjacency, target.known.to_numpy(copy=True)
    frontier = np.flatnonzero(seen)
    for distance in range(MAX_REACH):
        met = np.zeros_like(seen)
        met[W[frontier].indices] = True
        if not len(frontier := np.flatnonzero(met & ~seen)):
            return distance
        seen |= met
    return MAX_REACH
